//! Pairs of built-in shapes, which have inner balls and the `f32` solvers, against the same pairs
//! on the general path.

use graze3d::nalgebra::Vector3;
use graze3d::{Object, Scene};

use crate::model::Form;
use crate::random::Random;
use crate::twins::{forms, twins};

/// Gives the built-in pair and its twin, and a way to put the second of each at a multiple of the
/// distance at which they part.
fn each_pair(check: impl Fn(&mut dyn FnMut(f32) -> [[Object; 2]; 2])) {
    for seed in 0..crate::rounds(40) {
        let random = &mut Random(seed);
        let (mut forms, size) = (forms(random), [1e-3, 1.0, 1e3][random.below(3)]);
        // This one does not hold its own origin.
        forms.push(Form::Points(
            (0..12).map(|_| (random.direction() * 0.3).add_scalar(0.2).into()).collect(),
        ));
        for form in &forms {
            let partner = &forms[random.below(forms.len())];
            let _note = crate::Note(format!("{seed} {form:?} {partner:?}"));
            let ([first, first_twin], [mut second, mut second_twin]) = (
                twins(form, size, seed, random),
                twins(partner, size, seed + random.below(2) as u64 * 7, random),
            );
            // Along an axis, an inner ball can reach the surface.
            let way =
                if seed % 5 == 0 { Vector3::ith(random.below(3), 1.0) } else { random.direction() };
            let mut place = |distance: f32| {
                for object in [&mut second, &mut second_twin] {
                    object.set_position(first.position() + way * distance).unwrap();
                }
                [[first.clone(), second.clone()], [first_twin.clone(), second_twin.clone()]]
            };
            let (mut inside, mut outside) = (0.0, 8.0 * size);
            for _ in 0..16 {
                let middle = (inside + outside) / 2.0;
                let [_, [a, b]] = place(middle);
                *(if a.intersects(&b) { &mut inside } else { &mut outside }) = middle;
            }
            check(&mut |share| place(share * outside));
        }
    }
}

#[test]
fn only_what_overlaps_touches() {
    each_pair(|place| {
        for share in [0.0, 0.3, 0.7, 0.95, 1.01, 1.2] {
            let [[first, second], [a, b]] = place(share);
            let is_clear = a.penetration(&b).map_or(a.distance(&b), |found| found.depth)
                > 1e-5 * a.scale().amax();
            if is_clear {
                assert_eq!(first.intersects(&second), a.intersects(&b), "{share}");
                assert_eq!(first.distance(&second) == 0.0, a.intersects(&b), "{share}");
                let mut scene = Scene::new();
                scene.insert(first, ());
                scene.insert(second, ());
                assert_eq!(scene.collisions().count(), usize::from(a.intersects(&b)), "{share}");
            }
        }
    });
}

#[test]
fn a_shallow_depth_or_a_narrow_gap_is_within_its_bound() {
    each_pair(|place| {
        for share in [0.9, 0.97, 0.99, 0.997, 1.01, 1.1] {
            let [own, general] = place(share).map(|[a, b]| match a.penetration(&b) {
                Some(found) => (-found.depth, found.error_bound),
                None => {
                    let found = a.closest_points(&b);
                    (found.distance, found.error_bound)
                }
            });
            assert!((own.0 - general.0).abs() <= own.1 + general.1, "{share} {own:?} {general:?}");
            assert!(own.1 <= 1e-3 * own.0.abs() + general.1, "{share} {own:?} {general:?}");
        }
    });
}
