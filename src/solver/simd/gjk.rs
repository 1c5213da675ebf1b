//! The distance in `f32`. A step is that of the `f64` simplex, with its three faces in three lanes.

use wide::f32x4;

use super::{SimdDifference, SimdRequest, SimdVertex, epa};
use crate::math::lanes::{by_axis, cross, dots, root, spread, sum, turned, widened};
use crate::math::{Each, max};
use crate::solver::simplex::{SLOTS, kept_slots};
use crate::solver::{SeparatingAxis, Separation};

const MAX_STEPS: usize = 24;

/// For each three-bit mask, 1 in the lanes that it names.
const LANES: [[f32; 4]; 8] = {
    let (mut lanes, mut mask) = ([[0.0; 4]; 8], 0);
    while mask < 8 {
        lanes[mask] = [(mask & 1) as f32, (mask >> 1 & 1) as f32, (mask >> 2) as f32, 0.0];
        mask += 1;
    }
    lanes
};

/// None if `f32` cannot settle it. `start` is a guess at the normal.
#[inline(always)]
pub(crate) fn separate(
    cores: &impl SimdDifference,
    start: f32x4,
    request: &SimdRequest,
) -> Option<Result<Separation, SeparatingAxis>> {
    let mut axis = start / f32x4::splat(root(sum(start * start)));
    // Against the axis but not unit, so that a support need not wait for a root and a division.
    let (mut way, scale) = (-axis, -(request.extent * request.extent).recip());
    let mut vertices = [SimdVertex::default(); 4];
    let (mut live, mut distance) = (0, f32::MAX);
    for _ in 0..MAX_STEPS {
        let vertex = cores.support(way);
        let lower = sum(axis * vertex.point) - request.radius - request.noise;
        if lower > request.cutoff {
            return Some(Err(SeparatingAxis { axis: widened(axis), lower: lower.into() }));
        }
        if is_settled(lower, distance - request.radius, request) {
            let witness = witness(&vertices, live);
            let upper = root(sum(witness.point * witness.point)) - request.radius;
            return is_settled(lower, upper, request).then_some(Ok(witness.separation(
                axis,
                lower,
                upper + if upper < 0.0 { request.noise } else { 0.0 },
            )));
        }

        let apex = vertex.point;
        let mut edges = [
            vertices[0].point - apex,
            vertices[1].point - apex,
            vertices[2].point - apex,
            f32x4::ZERO,
        ];
        let in_use = f32x4::from_array(LANES[live & 7]);
        let lanes = by_axis(edges).each(|axis| axis * in_use);
        let (squares, products, pulls) =
            (dots(&lanes, &lanes), dots(&lanes, &lanes.each(turned)), dots(&lanes, &spread(-apex)));
        let areas = squares * turned(squares) - products * products;
        let own = pulls * turned(squares) - turned(pulls) * products;
        let next = turned(pulls) * squares - pulls * products;
        let beyond = turned(turned(pulls)) * areas
            - own * turned(turned(products))
            - next * turned(products);
        let signs =
            [pulls, own, next, beyond].each(|values| values.simd_gt(f32x4::ZERO).to_bitmask());
        let keep = kept_slots(signs).0 as usize;

        let mut direction = apex;
        if signs[0] != 0 {
            if keep == 0 || keep == 7 {
                vertices[3] = vertex;
                return if live == 7 { epa::enclosed(cores, &vertices, request) } else { None };
            }
            let [first, second] = SLOTS[keep & 7].each(|slot| usize::from(slot & 3));
            edges[3] = cross(apex, edges[first]);
            direction = cross(edges[first], edges[second]);
        }
        let (height, length) = (sum(direction * apex), root(sum(direction * direction)));
        let nearer = height.abs() / length;
        // NaN fails here too.
        if !(nearer < distance && nearer > request.noise && length * scale < -1e-9) {
            return None;
        }
        let free = (!keep).trailing_zeros() as usize & 3;
        (vertices[free], live) = (vertex, keep | 1 << free);
        (axis, distance) = (direction / f32x4::splat(length.copysign(height)), nearer);
        way = (direction * f32x4::splat(scale)) ^ (f32x4::splat(height) & f32x4::splat(-0.0));
        if !request.depth && distance < request.radius - 2.0 * request.noise {
            let witness = witness(&vertices, live);
            let upper = root(sum(witness.point * witness.point)) - request.radius + request.noise;
            return (upper < -request.noise).then_some(Ok(witness.separation(
                axis,
                f32::NEG_INFINITY,
                upper,
            )));
        }
    }
    None
}

/// Whether the bounds agree on touching, and are as close as was asked. `lower` has the noise
/// taken off already.
#[inline]
fn is_settled(lower: f32, upper: f32, request: &SimdRequest) -> bool {
    let least = max(lower, -upper) - request.noise;
    max(upper - lower, request.noise) + request.noise <= request.max_error * least
}

/// A point of the simplex that is all but its nearest. However poor the weights, it is in the set.
#[inline(always)]
fn witness(vertices: &[SimdVertex; 4], live: usize) -> SimdVertex {
    if live == 7 {
        let corners = [vertices[0], vertices[1], vertices[2]];
        return SimdVertex::mix(
            corners,
            epa::weights(corners.each(|corner| corner.point)).each(|weight| max(weight, 0.0)),
        );
    }
    let ends = [live.trailing_zeros(), (live | 1).ilog2()].each(|slot| vertices[slot as usize & 3]);
    let edge = ends[1].point - ends[0].point;
    SimdVertex::mix(
        ends,
        [max(sum(ends[1].point * edge), 1e-30), max(-sum(ends[0].point * edge), 0.0)],
    )
}
