//! Stands in for a face with very many corners, or a round one, by a polygon that needs no allocation.
//!
//! The polygon lies within the face. It has the face's support point, and follows its outline
//! closely where the other object is, so that a small body keeps its patch out to the rim.

use super::built_in::Facing;
use super::round::{COMPASS, compass, radial};
use crate::math::{Each, Vec3, max, min, sqrt};
use crate::solver::{Corner, Feature, MAX_CORNERS};
use crate::sort::sort_by;

/// Corners that are spread all around a face that has too many.
const SPREAD: usize = 16;
/// A face is refined near the other object if it is this many times as wide.
const WIDE: f64 = 3.0;
/// A rim's support point is a corner of its own if it stands out by this share of the radius.
const STANDS_OUT: f64 = 1e-4;

/// Adds a convex polygon whose `count` corners are in order.
#[inline]
pub(crate) fn add_polygon(
    count: usize,
    corner: impl Fn(usize) -> Corner,
    toward: &Facing,
    feature: &mut Feature,
) {
    if count <= MAX_CORNERS {
        feature.extend((0..count).map(corner));
    } else {
        add_thinned(count, &corner, toward, feature);
    }
}

fn add_thinned(
    count: usize,
    corner: &dyn Fn(usize) -> Corner,
    toward: &Facing,
    feature: &mut Feature,
) {
    let point = |place: usize| corner(place % count).point;
    let center = (0..4).fold(Vec3::ZERO, |sum, quarter| sum + point(quarter * count / 4)) / 4.0;
    // Along a convex outline a height has one peak, which a climb finds from anywhere.
    let climb = |mut place: usize, direction: Vec3, mut stride: usize| {
        let mut height = point(place).dot(direction);
        while stride > 0 {
            let [ahead, behind] = [place + stride, place + count - stride]
                .each(|at| (at % count, point(at).dot(direction)));
            match if ahead.1 >= behind.1 { ahead } else { behind } {
                higher if higher.1 > height => (place, height) = higher,
                _ => stride /= 2,
            }
        }
        place
    };
    let across = (point(0) - center).unit_or_up();
    let along = across.cross(point(count / 4) - center).cross(across).unit_or_up();
    let mut places = smallvec::SmallVec::<[usize; MAX_CORNERS]>::new();
    for (cosine, sine) in compass() {
        places.push(climb(
            places.last().copied().unwrap_or(0),
            across * cosine + along * sine,
            count / SPREAD,
        ));
    }
    let height = |place: usize| (point(place) - center).dot(toward.local);
    let top = climb(0, toward.local, count / 4);
    let size = places.iter().map(|&place| (point(place) - center).length()).fold(0.0, max);
    let least_gain = STANDS_OUT * size * toward.local.length();
    if places.iter().all(|&place| height(top) > height(place) + least_gain) {
        places.push(top);
    }
    if size > WIDE * toward.focus_radius {
        // The edges that lie beyond the other object, as seen from the middle.
        let offset = toward.focus - center;
        let (x, y) = (offset.dot(across), offset.dot(along));
        let (ahead, aside) =
            ((across * x + along * y).unit_or_up(), (along * x - across * y).unit_or_up());
        let is_near = |&place: &usize| {
            let [start, end] = [place, place + 1].each(|at| point(at) - center);
            let (from, to, reach) = (start.dot(aside), end.dot(aside), 1.5 * toward.focus_radius);
            (start + end).dot(ahead) > 0.0 && min(from, to) <= reach && max(from, to) >= -reach
        };
        let room = (MAX_CORNERS - places.len()) / 2;
        let stride = (0..count).filter(is_near).count().div_ceil(room).max(1);
        let edges = (0..count).filter(is_near).step_by(stride);
        places.extend(edges.flat_map(|place| [place, (place + 1) % count]));
    }
    sort_by(&mut places, Ord::cmp);
    places.dedup();
    feature.extend(places.into_iter().map(corner));
}

/// Adds the disc about the y axis at `height`. Its sixteen corners are fixed to the shape, so
/// their ids, from `first_id` on, are steady.
pub(super) fn add_disc(
    radius: f64,
    height: f64,
    first_id: u32,
    toward: &Facing,
    feature: &mut Feature,
) {
    let on_rim = |(cosine, sine): (f64, f64), id: u32| Corner {
        point: Vec3::new(radius * cosine, height, radius * sine),
        id,
    };
    feature.extend_from_slice(&core::array::from_fn::<_, 16, _>(|step| {
        on_rim(COMPASS[step], first_id + step as u32)
    }));

    let (lowest, tilt) = radial(toward.local);
    let least_gain = STANDS_OUT * radius * toward.local.length();
    // No corner is further than a thirty-second of a turn from the support point.
    if 0.02 * tilt * radius > least_gain {
        insert_on_rim(on_rim((lowest.x, lowest.z), Corner::SUPPORT), least_gain / tilt, feature);
    }
    let (outward, from_axis) = radial(toward.focus);
    if radius > WIDE * toward.focus_radius && from_axis + toward.focus_radius > 0.98 * radius {
        // A power of two of steps to the turn keeps these where they are as the other object moves.
        let steps = (min(32.0 * radius / toward.focus_radius, 1e6) as u32).next_power_of_two() / 2;
        let step = core::f64::consts::TAU / f64::from(steps);
        let nearest = libm::round(libm::atan2(outward.z, outward.x) / step) as i32;
        for number in nearest - 5..=nearest + 5 {
            let (sine, cosine) = libm::sincos(f64::from(number) * step);
            let id = 64 + number.rem_euclid(steps as i32) as u32;
            insert_on_rim(on_rim((cosine, sine), id), 1e-3 * step * step * radius, feature);
        }
    }
}

/// Puts `corner` in its place in a polygon about the y axis, unless a corner that is there
/// already reaches to within `least_gain` of it.
fn insert_on_rim(corner: Corner, least_gain: f64, rim: &mut Feature) {
    let (x, z) = (corner.point.x, corner.point.z);
    let reach = |place: usize| rim[place].point.x * x + rim[place].point.z * z;
    let nearest =
        (1..rim.len()).fold(0, |best, place| if reach(place) > reach(best) { place } else { best });
    if x * x + z * z - reach(nearest) > least_gain * sqrt(x * x + z * z) {
        let is_past = rim[nearest].point.x * z > rim[nearest].point.z * x;
        rim.insert(nearest + usize::from(is_past), corner);
    }
}
