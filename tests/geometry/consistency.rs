//! Answers that must agree with one another, over the hard families.

use graze3d::{Accuracy, Object};

use crate::cases::{FAMILIES, Maker};
use crate::judge::{ROUNDING, floor_of};
use crate::model::Model;
use crate::oracle::Difference;
use crate::vector::wide;

fn each_pair(usual: u64, check: impl Fn(&Model, &Model, f64)) {
    for (family, seed) in (0..crate::rounds(usual)).flat_map(|seed| FAMILIES.map(|f| (f, seed))) {
        let _note = crate::Note(format!("{family:?}/{seed}"));
        let (first, second) = Maker::new(family, 1 << 32 | seed).pair();
        check(&first, &second, floor_of(&first, &second));
    }
}

/// The distance or minus the depth, and its error bound.
fn separation(first: &Object, second: &Object, max_error: f32) -> (f64, f64) {
    let first = first.with_accuracy(Accuracy::default().with_max_error(max_error).unwrap());
    let closest = first.closest_points(second);
    let (value, bound) = (first.penetration(second))
        .map_or((closest.distance, closest.error_bound), |found| (-found.depth, found.error_bound));
    (value.into(), bound.into())
}

/// Both ranges hold the truth, so they overlap.
#[track_caller]
fn assert_compatible((first, own_bound): (f64, f64), (second, other_bound): (f64, f64)) {
    let allowed = own_bound + other_bound;
    assert!((first - second).abs() <= allowed, "{first:e} and {second:e}, allowed {allowed:e}");
}

#[test]
fn swapping_mirrors_the_answer() {
    each_pair(100, |first, second, floor| {
        let (a, b) = (first.object(), second.object());
        assert_compatible(separation(&a, &b, 1e-3), separation(&b, &a, 1e-3));
        assert_eq!(a.intersects(&b), b.intersects(&a));
        // Normals can tie, so the mirrored one is held to being a way out.
        if let Some(found) = b.penetration(&a).map(|found| found.swapped()) {
            let gap = Difference::of(first, second).gap(wide(found.normal).unit());
            assert!(gap + f64::from(found.depth) >= -floor);
        }
    });
}

#[test]
fn closed_forms_agree_with_the_general_path() {
    each_pair(100, |first, second, _| {
        let hidden = |model: &Model| Model { is_custom: true, ..model.clone() }.object();
        let general = separation(&hidden(first), &hidden(second), 1e-3);
        assert_compatible(separation(&first.object(), &second.object(), 1e-3), general);
    });
}

#[test]
fn moving_by_the_penetration_vector_leaves_them_touching() {
    each_pair(100, |first, second, floor| {
        let (mut a, b) = (first.object(), second.object());
        let Some(found) = a.penetration(&b) else { return };
        a.set_position(a.position() + found.vector()).unwrap();
        let rounding = 2.0 * floor + ROUNDING * wide(a.position()).length();
        let (after, _) = separation(&a, &b, 1e-3);
        assert!(after >= -rounding, "{:e} of overlap is left", -after);
        assert!(after <= f64::from(found.error_bound) + rounding, "they end {after:e} apart");
    });
}

#[test]
fn distance_bounds_tighten_with_the_accuracy() {
    each_pair(60, |first, second, floor| {
        let (a, b) = (first.object(), second.object());
        let finest = separation(&a, &b, 1e-7);
        for max_error in [0.3, 1e-2, 1e-4, 1e-6] {
            let (value, bound) = separation(&a, &b, max_error);
            assert_compatible((value, bound), finest);
            let allowed = f64::from(max_error) * value + 40.0 * floor;
            assert!(value <= 0.0 || bound <= allowed, "{bound:e} on {value:e} at {max_error}");
        }
    });
}

#[test]
fn depth_bounds_tighten_unless_very_many_ways_out_tie() {
    each_pair(40, |first, second, floor| {
        // Nearly concentric round shapes use up the search's vertices, and the bound says so.
        let may_tie = first.form.is_curved() || second.form.is_curved();
        for (max_error, at_worst) in [(1e-2, 0.03), (1e-3, 0.03), (1e-5, 0.004)] {
            let (value, bound) = separation(&first.object(), &second.object(), max_error);
            let allowed = if may_tie { at_worst } else { f64::from(max_error) } * -value;
            assert!(value >= 0.0 || bound <= allowed + 40.0 * floor, "{bound:e} on {value:e}");
        }
    });
}
