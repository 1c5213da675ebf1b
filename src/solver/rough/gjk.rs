//! The distance in `f32`. A step is that of the `f64` simplex, with its three faces in three lanes.

use wide::f32x4;

use super::{Difference, Task, Vertex, epa};
use crate::math::lanes::{by_axis, cross, dots, root, spread, sum, turned, widened};
use crate::math::{Each, max};
use crate::solver::simplex::{SLOTS, kept_slots};
use crate::solver::{Clearance, Gap};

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
    cores: &impl Difference,
    start: f32x4,
    task: &Task,
) -> Option<Result<Gap, Clearance>> {
    let mut axis = start / f32x4::splat(root(sum(start * start)));
    // Against the axis but not unit, so that a support need not wait for a root and a division.
    let (mut way, scale) = (-axis, -(task.extent * task.extent).recip());
    let mut vertices = [Vertex::default(); 4];
    let (mut live, mut distance) = (0, f32::MAX);
    for _ in 0..MAX_STEPS {
        let vertex = cores.support(way);
        let lower = sum(axis * vertex.point) - task.radius - task.noise;
        if lower > task.cutoff {
            return Some(Err(Clearance { axis: widened(axis), lower: lower.into() }));
        }
        if is_settled(lower, distance - task.radius, task) {
            let witness = witness(&vertices, live);
            let upper = root(sum(witness.point * witness.point)) - task.radius;
            return is_settled(lower, upper, task).then_some(Ok(witness.gap(
                axis,
                lower,
                upper + if upper < 0.0 { task.noise } else { 0.0 },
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
                return if live == 7 { epa::enclosed(cores, &vertices, task) } else { None };
            }
            let [first, second] = SLOTS[keep & 7].each(|slot| usize::from(slot & 3));
            edges[3] = cross(apex, edges[first]);
            direction = cross(edges[first], edges[second]);
        }
        let (height, length) = (sum(direction * apex), root(sum(direction * direction)));
        let nearer = height.abs() / length;
        // NaN fails here too.
        if !(nearer < distance && nearer > task.noise && length * scale < -1e-9) {
            return None;
        }
        let free = (!keep).trailing_zeros() as usize & 3;
        (vertices[free], live) = (vertex, keep | 1 << free);
        (axis, distance) = (direction / f32x4::splat(length.copysign(height)), nearer);
        way = (direction * f32x4::splat(scale)) ^ (f32x4::splat(height) & f32x4::splat(-0.0));
        if !task.depth && distance < task.radius - 2.0 * task.noise {
            let witness = witness(&vertices, live);
            let upper = root(sum(witness.point * witness.point)) - task.radius + task.noise;
            return (upper < -task.noise).then_some(Ok(witness.gap(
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
#[inline(always)]
fn is_settled(lower: f32, upper: f32, task: &Task) -> bool {
    let least = max(lower, -upper) - task.noise;
    max(upper - lower, task.noise) + task.noise <= task.max_error * least
}

/// A point of the simplex that is all but its nearest. However poor the weights, it is in the set.
#[inline(always)]
fn witness(vertices: &[Vertex; 4], live: usize) -> Vertex {
    if live == 7 {
        let corners = [vertices[0], vertices[1], vertices[2]];
        return Vertex::mix(
            corners,
            epa::weights(corners.each(|corner| corner.point)).each(|weight| max(weight, 0.0)),
        );
    }
    let ends = [live.trailing_zeros(), (live | 1).ilog2()].each(|slot| vertices[slot as usize & 3]);
    let edge = ends[1].point - ends[0].point;
    Vertex::mix(ends, [max(sum(ends[1].point * edge), 1e-30), max(-sum(ends[0].point * edge), 0.0)])
}
