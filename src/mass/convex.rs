//! The moments of a placed convex shape.

use alloc::vec::Vec;

use nalgebra::Point3;

use super::rounded;
use crate::hull::convex_hull;
use crate::math::points::{fan, mean, vector_area};
use crate::math::{Each, Moments, RawMoments, Vec3};
use crate::shape::{BuiltIn, Convex, Core, Placed, Primitive, Shape, dispatch};

/// Refining stops once the prisms over the hull's faces, up to the shape, hold this share of it.
const UNCERTAIN: f64 = 0.005;
/// A smooth surface fills about this much of such a prism.
const BULGE: f64 = 0.7;
/// These only stop a support mapping that is not convex: a ball takes 7 rounds and 3,000 points.
const MAX_ROUNDS: usize = 32;
const MAX_POINTS: usize = 1 << 14;

pub(super) fn moments(primitive: &Primitive, placed: &Placed<'_>) -> Moments {
    let Placed { frame, margin, similarity, .. } = placed;
    match placed.convex() {
        Some(Convex { core: Core::Point(point), radius, .. }) => {
            return Moments::capsule([point; 2], radius);
        }
        Some(Convex { core: Core::Segment(ends), radius, .. }) => {
            return Moments::capsule(ends, radius);
        }
        _ => {}
    }
    // A margin has a place in the local frame only if that keeps round things round.
    let local_margin = if *margin == 0.0 { 0.0 } else { margin / similarity };
    if local_margin.is_finite()
        && let Some(local) = dispatch!(primitive, shape => shape.moments(local_margin))
    {
        return local.transformed(frame);
    }
    let mut vertices = Vec::new();
    if dispatch!(primitive, shape => shape.each_vertex(&mut |vertex| vertices.push(vertex.to_point())))
    {
        return rounded::moments(&vertices, frame, *margin);
    }
    if *margin == 0.0 {
        let support = |direction| dispatch!(primitive, shape => shape.support_f64(direction));
        return from_support(&support).transformed(frame);
    }
    from_support(&|direction| placed.support(direction))
}

/// Grows a hull of support points, by those beyond the faces that hide the most volume. That rule
/// is the same under any affine map, so a needle is as well served as a ball.
fn from_support(support: &dyn Fn(Vec3) -> Vec3) -> Moments {
    let both_ways = |direction: Vec3| [support(direction), support(-direction)];
    let mut seeds: Vec<Vec3> = Vec3::AXES.into_iter().flat_map(both_ways).collect();
    // The axes may all find the two tips of a needle.
    let length = (0..3)
        .fold(Vec3::ZERO, |sum, axis| sum + (seeds[2 * axis] - seeds[2 * axis + 1]).facing(sum));
    seeds.extend(both_ways(length.perpendicular()));
    seeds.extend(both_ways(length.cross(length.perpendicular()).unit_or_up()));
    let origin = mean(&seeds);
    let mut points: Vec<Point3<f32>> =
        seeds.iter().map(|&seed| (seed - origin).to_point()).collect();

    let mut found = RawMoments::ZERO;
    for _ in 0..MAX_ROUNDS {
        let hull = convex_hull(&points);
        points = hull.vertices.iter().map(|&index| points[index as usize]).collect();
        let (mut inner, mut bulges, mut beyond) = (RawMoments::ZERO, RawMoments::ZERO, Vec::new());
        for corners in hull.faces().flat_map(fan) {
            let triangle = corners.each(|rank| Vec3::from(points[rank as usize]));
            let area = vector_area(triangle);
            let point = support(area.unit_or_up()) - origin;
            let prism = area.dot(point - triangle[0]);
            inner += RawMoments::cone(triangle);
            bulges += RawMoments::simplex(&triangle, BULGE * prism);
            beyond.push((prism, point.to_point()));
        }
        let (uncertain, count) = (bulges.volume / BULGE, points.len());
        if hull.faces().len() < 4 && uncertain <= 0.0 {
            break;
        }
        found = inner;
        found += bulges;
        if uncertain <= UNCERTAIN * inner.volume || count > MAX_POINTS {
            break;
        }
        let worthwhile = 0.9 * uncertain / beyond.len() as f64;
        points.extend(beyond.iter().filter(|entry| entry.0 >= worthwhile).map(|entry| entry.1));
    }
    found.centered(origin)
}
