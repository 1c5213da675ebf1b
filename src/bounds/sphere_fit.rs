//! Choosing the centre of a bounding sphere from support points.

use smallvec::SmallVec;

use super::cloud::{best, radius_about};
use super::{Extent, slabs};
use crate::math::{Vec3, max};

/// A polytope settles in about six steps; only a curved rim would go on.
const MAX_STEPS: usize = 24;
/// A radius this close to the least is not worth another step.
const CLOSE_ENOUGH: f64 = 1.0 + 1e-6;

/// The points that a sphere rests on: four at most, and one that is being added.
type Rests = SmallVec<[Vec3; 5]>;

/// A centre and a radius. Samples only choose the centre; the object vouches for the radius.
pub(super) fn enclose(object: &dyn Extent) -> (Vec3, f64) {
    let samples = slabs::extremes(object);
    let samples = samples.as_flattened();
    // The middle of the box is the best centre for anything symmetric about a point.
    let (low, high) = samples
        .iter()
        .fold((samples[0], samples[0]), |(low, high), &sample| (low.min(sample), high.max(sample)));
    let middle = low.lerp(high, 0.5);
    let around_middle = object.radius_about(middle);

    let mut rests = Rests::from_slice(&samples[..1]);
    let (mut center, mut radius) = (samples[0], 0.0);
    for _ in 0..MAX_STEPS {
        let outlier = best(samples, |sample| (sample - center).length_squared());
        // The support point in a sample's own direction is at least as far away.
        let outlier = object.support((outlier - center).unit_or_up());
        if (outlier - center).length() <= radius * CLOSE_ENOUGH {
            break;
        }
        (center, radius, rests) = grown(&rests, outlier);
        // No sphere around the object is smaller than the least around some of its points.
        if around_middle <= radius * CLOSE_ENOUGH {
            return (middle, around_middle);
        }
    }
    let radius = object.radius_about(center);
    if radius < around_middle { (center, radius) } else { (middle, around_middle) }
}

/// The least sphere around `rests` and `outlier`, which must rest on the outlier.
fn grown(rests: &[Vec3], outlier: Vec3) -> (Vec3, f64, Rests) {
    let mut least = (outlier, f64::INFINITY, Rests::new());
    for subset in 1..1usize << rests.len() {
        let chosen = rests.iter().enumerate().filter(|(index, _)| subset >> index & 1 == 1);
        let mut chosen: Rests = chosen.map(|(_, &point)| point).collect();
        let edges: Rests = chosen.iter().map(|&point| point - outlier).collect();
        let Some(offset) = circumcenter(&edges) else { continue };
        let center = outlier + offset;
        let radius = max(radius_about(rests, center), offset.length());
        if radius < least.1 {
            chosen.push(outlier);
            least = (center, radius, chosen);
        }
    }
    least
}

/// The nearest point that is as far from the origin as from each of one to three points.
fn circumcenter(points: &[Vec3]) -> Option<Vec3> {
    let (weighted, divisor) = match *points {
        [only] => (only, 1.0),
        [first, second] => {
            let normal = first.cross(second);
            let across = second * first.length_squared() - first * second.length_squared();
            (across.cross(normal), normal.length_squared())
        }
        [first, second, third] => (
            second.cross(third) * first.length_squared()
                + third.cross(first) * second.length_squared()
                + first.cross(second) * third.length_squared(),
            first.dot(second.cross(third)),
        ),
        _ => return None,
    };
    let center = weighted / (2.0 * divisor);
    center.length_squared().is_finite().then_some(center)
}
