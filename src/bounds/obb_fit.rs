//! Choosing the axes of an oriented box from support points.
//!
//! The search starts from the placement's axes and from large triangles of support points, and
//! then turns each box about its own axes to fit the silhouette. Samples only suggest axes: every
//! box is measured on the object itself, so all of them contain it.

use smallvec::SmallVec;

use super::cloud::{best, range};
use super::{Extent, Obb, slabs};
use crate::math::{Each, Mat3, Vec3};

/// A box must be smaller by this share to win, so rounding never turns an exact fit.
const WORTHWHILE: f64 = 1e-6;
/// Three turns line a box up with a cuboid; the rest is for geometry with no clear axes.
const MAX_TURNS: usize = 12;
/// How often each side of a silhouette is split. It then has at most 16 corners.
const SILHOUETTE_DEPTH: u32 = 2;
/// Below this sine, a cross product's direction is mostly rounding.
const PARALLEL: f64 = 1e-12;

type Silhouette = SmallVec<[Vec3; 4 << SILHOUETTE_DEPTH]>;

/// A small box around a bounded object, before any allowance for rounding.
pub(super) fn enclose(object: &dyn Extent) -> Obb {
    let Mat3 { x, y, z } = object.axes();
    let placed = measure(object, frame(x, y));
    if fills(object, &placed) {
        return placed;
    }
    // Under shear, the result depends on which column is kept.
    let others = [frame(y, z), frame(z, x), Mat3::IDENTITY];
    let placed = others.into_iter().map(|axes| measure(object, axes)).fold(placed, smaller);
    let sampled = measure(object, from_triangles(object));
    smaller(settle(object, placed), settle(object, sampled))
}

/// The rotation with x along `first`, and y as near to `second` as that allows.
fn frame(first: Vec3, second: Vec3) -> Mat3 {
    let x = first.unit().unwrap_or(Vec3::X);
    let normal = x.cross(second.unit_or_up());
    let normal = if normal.length() > PARALLEL { normal } else { x.perpendicular() };
    let y = normal.cross(x).unit_or_up();
    Mat3::new(x, y, x.cross(y))
}

/// The least box with these axes.
fn measure(object: &dyn Extent, axes: Mat3) -> Obb {
    let side = |sign: f64| axes.columns().each(|axis| object.support(axis * sign).dot(axis));
    let (low, high) = (Vec3::from(side(-1.0)), Vec3::from(side(1.0)));
    Obb { center: axes * ((low + high) * 0.5), axes, half: (high - low).abs() * 0.5 }
}

/// In proportion to the surface area, which unlike volume also ranks flat boxes.
fn area(size: Vec3) -> f64 {
    size.x * size.y + size.y * size.z + size.z * size.x
}

fn beats(challenger: &Obb, holder: &Obb) -> bool {
    area(challenger.half) < area(holder.half) * (1.0 - WORTHWHILE)
}

fn smaller(holder: Obb, challenger: Obb) -> Obb {
    if beats(&challenger, &holder) { challenger } else { holder }
}

/// Whether the object reaches every corner of the box, so that no box is better.
fn fills(object: &dyn Extent, fitted: &Obb) -> bool {
    let signs = Obb { center: Vec3::ZERO, axes: fitted.axes, half: Vec3::splat(1.0) }.corners();
    signs.into_iter().zip(fitted.corners()).all(|(outward, corner)| {
        let gap = (corner - object.support(outward.unit_or_up())).dot(outward);
        gap <= WORTHWHILE * fitted.half.smallest()
    })
}

/// The axes that suit the samples best, among those that lie along an edge and a face of a large
/// double pyramid inside the object.
fn from_triangles(object: &dyn Extent) -> Mat3 {
    let pairs = slabs::extremes(object);
    let length = |[start, end]: [Vec3; 2]| (end - start).length_squared();
    let longer = |best, pair| if length(pair) > length(best) { pair } else { best };
    let [first, second] = pairs.into_iter().fold(pairs[0], longer);
    let mut samples = SmallVec::<[Vec3; 32]>::from_slice(pairs.as_flattened());

    // The fixed directions may see only the tips of a thin rod, so look across it as well.
    let across = frame(second - first, Vec3::Y);
    samples.extend([across.y, -across.y, across.z, -across.z].each(|way| object.support(way)));
    let third = best(&samples, |sample| (sample - first).cross(across.x).length_squared());
    let normal = frame(across.x, third - first).z;
    let apexes = [object.support(normal), object.support(-normal)];
    samples.extend(apexes);

    let base = [first, second, third];
    let sides = apexes.each(|apex| [0, 1, 2].each(|i| [base[i], base[(i + 1) % 3], apex]));
    let frames = [&base].into_iter().chain(sides.as_flattened()).flat_map(|corners| {
        [0, 1, 2]
            .each(|i| frame(corners[(i + 1) % 3] - corners[i], corners[(i + 2) % 3] - corners[i]))
    });
    cheapest(frames, |axes| area(axes.columns().each(|axis| width(&samples, axis)).into()))
}

/// Turns the box about each of its axes in turn, until none of the three helps.
fn settle(object: &dyn Extent, mut fitted: Obb) -> Obb {
    let mut untried = 3;
    for turn in 0..MAX_TURNS {
        let turned = measure(object, turned(object, &fitted, turn % 3));
        if beats(&turned, &fitted) {
            (fitted, untried) = (turned, 3);
        }
        untried -= 1;
        if untried == 0 {
            break;
        }
    }
    fitted
}

/// The best axes that keep axis `kept`. One of them runs along a side of the silhouette.
fn turned(object: &dyn Extent, fitted: &Obb, kept: usize) -> Mat3 {
    let [pivot, right, up] = [0, 1, 2].each(|i| fitted.axes.columns()[(kept + i) % 3]);
    let extremes = [right, up, -right, -up].each(|way| object.support(way));
    let mut corners = Silhouette::new();
    for i in 0..4 {
        trace(object, pivot, [extremes[i], extremes[(i + 1) % 4]], SILHOUETTE_DEPTH, &mut corners);
    }
    let depth = 2.0 * fitted.half.to_array()[kept];
    let sides = (0..corners.len()).map(|i| corners[(i + 1) % corners.len()] - corners[i]);
    let axes = cheapest(sides.map(|side| frame(pivot, side)), |axes| {
        area(Vec3::new(depth, width(&corners, axes.y), width(&corners, axes.z)))
    });
    // The pivot goes back to its own column, so that the next turn is about another axis.
    let [x, y, z] = [3, 4, 5].each(|i| axes.columns()[(i - kept) % 3]);
    Mat3::new(x, y, z)
}

/// Adds the silhouette's corners from `start` up to `end`, anticlockwise about `pivot`.
fn trace(
    object: &dyn Extent,
    pivot: Vec3,
    [start, end]: [Vec3; 2],
    depth: u32,
    corners: &mut Silhouette,
) {
    if depth > 0
        && let Some(outward) = (end - start).cross(pivot).unit()
    {
        let between = object.support(outward);
        if between != end && (between - start).dot(outward) > 0.0 {
            trace(object, pivot, [start, between], depth - 1, corners);
            return trace(object, pivot, [between, end], depth - 1, corners);
        }
    }
    corners.push(start);
}

fn width(points: &[Vec3], axis: Vec3) -> f64 {
    let [low, high] = range(points, axis);
    high - low
}

/// The first of the frames that cost least.
fn cheapest(frames: impl Iterator<Item = Mat3>, cost: impl Fn(&Mat3) -> f64) -> Mat3 {
    let priced = frames.map(|axes| (axes, cost(&axes)));
    priced
        .min_by(|first, second| first.1.total_cmp(&second.1))
        .map_or(Mat3::IDENTITY, |best| best.0)
}
