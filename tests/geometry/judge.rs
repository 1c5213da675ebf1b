//! Holds answers to the oracle's certificates, within the crate's promised tolerance: a thousandth
//! of the answer, plus a floor of four roundings of the sizes involved.

use graze3d::{Accuracy, Motion, Object, Ray};

use crate::model::Model;
use crate::oracle::{Difference, outside_by};
use crate::vector::{AXES, Vector, ZERO, wide};

pub const RELATIVE: f64 = 1e-3;
pub const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

pub type Verdict = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($fault:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($fault)*));
        }
    };
}

pub fn floor_of(first: &Model, second: &Model) -> f64 {
    let span = (first.reach() + second.reach()).max((first.position - second.position).length());
    ROUNDING * span + 1e-30
}

/// A user's support points are rounded in the local frame, and then stretched with it.
fn support_rounding(model: &Model) -> f64 {
    let stretch: f64 = model.columns.iter().map(|column| column.length()).sum();
    ROUNDING * stretch * Model { columns: AXES, margin: 0.0, ..model.clone() }.reach()
}

fn require_in(name: &str, model: &Model, point: Vector, shift: Vector, allowed: f64) -> Verdict {
    let allowed = allowed + ROUNDING * point.length();
    let outside = outside_by(model, point - shift, allowed / 8.0);
    require!(outside <= allowed, "{name}: {outside:e} outside, allowed {allowed:e}");
    Ok(())
}

fn unit_normal(normal: Vector) -> Result<Vector, String> {
    require!((normal.length() - 1.0).abs() < 1e-6, "normal: {normal:?} is not unit");
    Ok(normal.unit())
}

pub fn pair(first: &Model, second: &Model) -> Verdict {
    let (a, b, floor) = (first.object(), second.object(), floor_of(first, second));
    let difference = Difference::of(first, second);
    let truth = difference.separation(floor / 64.0);
    let (meet, closest) = (a.intersects(&b), a.closest_points(&b));
    let agreeing = [
        a.distance(&b) == 0.0,
        a.common_point(&b).is_some(),
        a.penetration(&b).is_some(),
        a.sweep(&Motion::default(), &b).is_some(),
    ];
    require!(agreeing == [meet; 4], "contradiction: intersects is {meet}, the rest {agreeing:?}");
    require!(a.distance(&b) == closest.distance, "contradiction: two distances");

    let (distance, bound) = (f64::from(closest.distance), f64::from(closest.error_bound));
    let (low, high) = (truth.lower.max(0.0), truth.upper.max(0.0));
    let (error, allowed) = ((low - distance).max(distance - high), floor + RELATIVE * high);
    require!(error <= allowed, "distance: {distance:e}, not {low:e}..{high:e} +- {allowed:e}");
    require!(error <= bound, "distance bound: {bound:e}, but the error is {error:e}");
    let rounding = 4.0 * floor + support_rounding(first) + support_rounding(second);
    require!(bound <= allowed + rounding, "loose distance bound: {bound:e} on {distance:e}");
    if meet {
        require!(truth.lower <= floor, "intersects: but {:e} apart", truth.lower);
        return overlap(&difference, [&a, &b], floor);
    }
    require!(truth.lower >= -floor || !difference.is_deeper_than(floor), "apart: but they overlap");
    let (on_first, on_second) = (wide(closest.first), wide(closest.second));
    let error = ((on_first - on_second).length() - distance).abs();
    require!(error <= floor + ROUNDING * on_first.length(), "closest: span off by {error:e}");
    require_in("closest", first, on_first, ZERO, allowed)?;
    require_in("closest", second, on_second, ZERO, allowed)
}

fn overlap(difference: &Difference<'_>, [a, b]: [&Object; 2], floor: f64) -> Verdict {
    let found = a.penetration(b).ok_or("penetration: none")?;
    let (depth, normal) = (f64::from(found.depth), unit_normal(wide(found.normal))?);
    let left = -difference.gap(normal) - depth;
    require!(left <= floor, "separates: the move leaves {left:e}, floor {floor:e}");

    // Other answers only say where to look: a way out counts for what the oracle measures.
    let fine = Accuracy::default().with_max_error(1e-5).unwrap();
    let other = b.with_accuracy(fine).penetration(a).map_or(ZERO, |found| -wide(found.normal));
    let shortest = (-difference.best_gap(&[normal, other], 120, f64::MAX)).max(0.0);
    let (error, allowed) = (depth - shortest, floor + RELATIVE * shortest);
    require!(error <= allowed, "depth: {depth:e}, but {shortest:e} will do, floor {floor:e}");
    let bound = f64::from(found.error_bound);
    require!(error <= bound, "depth bound: {bound:e}, but the error is {error:e}");

    let (on_first, on_second) = (wide(found.first), wide(found.second));
    let error = (on_first + normal * depth - on_second).length();
    require!(error <= floor + ROUNDING * on_first.length(), "points: span off by {error:e}");
    let common = wide(a.common_point(b).ok_or("common point: none")?);
    for (model, deepest) in [(difference.first, on_first), (difference.second, on_second)] {
        require_in("points", model, deepest, ZERO, allowed)?;
        require_in("common point", model, common, ZERO, floor)?;
    }
    Ok(())
}

/// A hit's time, normal and point.
type Hit = (f32, Vector, Option<Vector>);

pub fn ray(origin: &Model, target: &Model, direction: Vector) -> Verdict {
    let ray = Ray::new(origin.position.narrow(), direction.narrow()).unwrap();
    let hit = target.object().cast_ray(&ray.with_max_t(1.0).unwrap());
    cast(origin, target, direction, hit.map(|hit| (hit.t, wide(hit.normal), None)))
}

pub fn sweep(first: &Model, second: &Model, motion: Vector) -> Verdict {
    let hit = first.object().sweep(&Motion::linear(motion.narrow()).unwrap(), &second.object());
    cast(first, second, motion, hit.map(|hit| (hit.t, wide(hit.normal), Some(wide(hit.point)))))
}

fn differences<'a>([own, other]: [&'a [Model]; 2]) -> impl Iterator<Item = Difference<'a>> {
    own.iter().flat_map(move |first| other.iter().map(move |second| Difference::of(first, second)))
}

/// The pieces of `model` that hold `point`, of which there must be one.
fn holders(
    name: &str,
    model: &Model,
    point: Vector,
    shift: Vector,
    allowed: f64,
) -> Result<Vec<Model>, String> {
    let mut pieces = model.pieces();
    pieces.retain(|piece| require_in(name, piece, point, shift, allowed).is_ok());
    require!(!pieces.is_empty(), "{name}: more than {allowed:e} outside");
    Ok(pieces)
}

/// As for [`pair`], where either is a mesh and so has no one depth.
pub fn mesh_pair(first: &Model, second: &Model) -> Verdict {
    let (a, b, floor) = (first.object(), second.object(), floor_of(first, second));
    let (closest, meet) = (a.closest_points(&b), a.intersects(&b));
    let agreeing =
        [closest.distance == 0.0, a.common_point(&b).is_some(), a.penetration(&b).is_some()];
    require!(agreeing == [meet; 3], "contradiction: intersects is {meet}, the rest {agreeing:?}");
    let (distance, mut low, mut high) = (f64::from(closest.distance), f64::MAX, f64::MAX);
    for difference in differences([&first.pieces(), &second.pieces()]) {
        let truth = difference.separation(floor / 64.0);
        (low, high) = (low.min(truth.lower.max(0.0)), high.min(truth.upper.max(0.0)));
        require!(
            meet || truth.lower >= -floor || !difference.is_deeper_than(floor),
            "apart: but they overlap"
        );
    }
    let (error, allowed) = ((low - distance).max(distance - high), floor + RELATIVE * high);
    require!(error <= allowed, "distance: {distance:e}, not {low:e}..{high:e} +- {allowed:e}");
    require!(error <= closest.error_bound.into(), "distance bound: the error is {error:e}");
    let (on_first, on_second) = (wide(closest.first), wide(closest.second));
    let error = ((on_first - on_second).length() - distance).abs();
    require!(error <= floor + ROUNDING * on_first.length(), "closest: span off by {error:e}");
    require_in("closest", &first.pieces()[closest.first_part], on_first, ZERO, allowed)?;
    require_in("closest", &second.pieces()[closest.second_part], on_second, ZERO, allowed)
}

fn cast(first: &Model, second: &Model, motion: Vector, hit: Option<Hit>) -> Verdict {
    let (floor, speed) = (floor_of(first, second), motion.length());
    let pieces = [&first.pieces()[..], &second.pieces()];
    let until =
        |t: f64| differences(pieces).map(move |pair| Difference { path: motion * t, ..pair });
    let require_clear = |t: f64, hint: Vector| {
        let may_overlap = |pair: &Difference<'_>| hint == ZERO || pair.gap(hint) < -floor;
        let is_late = until(t).filter(may_overlap).any(|pair| pair.is_deeper_than(floor));
        require!(!is_late, "late: they overlap by {t}");
        Ok(())
    };
    let Some((t, normal, point)) = hit else { return require_clear(1.0, ZERO) };
    let (t, normal) = (f64::from(t), unit_normal(normal)?);
    require!((0.0..=1.0).contains(&t), "t: {t}");
    let slack = RELATIVE * (t * speed).min(first.reach() + second.reach());
    let leeway = slack / speed.max(1e-300) + ROUNDING * t;
    let touches = |pair: Difference<'_>| pair.separation(floor / 64.0).lower <= floor;
    require!(until((t + leeway).min(1.0)).any(touches), "early: still apart just after {t}");
    if t == 0.0 {
        return Ok(());
    }
    require_clear(t - leeway, normal)?;

    let (allowed, shift) = (floor + slack, motion * t);
    require!(normal.dot(motion) <= RELATIVE * speed, "normal: it faces along the motion");
    let point = point.unwrap_or(first.position + shift);
    let movers = holders("hit point", first, point, shift, allowed)?;
    let targets = holders("hit point", second, point, ZERO, allowed)?;
    let cut = |pair| -Difference { shift, ..pair }.widest_gap(normal, RELATIVE, 400, -allowed);
    let cut = differences([&movers, &targets]).map(cut).fold(f64::MAX, f64::min);
    require!(cut <= allowed, "normal: its plane cuts {cut:e}, allowed {allowed:e}");
    Ok(())
}
