//! The geometry that all k-DOPs share: bounds along a fixed list of directions.

use alloc::vec::Vec;

use super::cloud::range;
use super::span::{Slab, Span};
use super::{Aabb, Containment, Extent, Frustum, Volume, slack};
use crate::math::{Vec3, round_down, round_up};
use crate::ray::Ray;

/// Toward a cube's faces, then its corners, then its edges. Whole numbers keep products exact.
pub(super) const DIRECTIONS: [[f32; 3]; 13] = [
    [1.0, 0.0, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, 0.0, 1.0],
    [1.0, 1.0, 1.0],
    [1.0, 1.0, -1.0],
    [1.0, -1.0, 1.0],
    [1.0, -1.0, -1.0],
    [1.0, 1.0, 0.0],
    [1.0, -1.0, 0.0],
    [1.0, 0.0, 1.0],
    [1.0, 0.0, -1.0],
    [0.0, 1.0, 1.0],
    [0.0, 1.0, -1.0],
];

/// The object's support points against and along each of [`DIRECTIONS`].
pub(super) fn extremes(object: &dyn Extent) -> [[Vec3; 2]; 13] {
    DIRECTIONS.map(|direction| extremes_along(object, direction.into()))
}

fn extremes_along(object: &dyn Extent, direction: Vec3) -> [Vec3; 2] {
    let unit = direction.unit_or_up();
    [object.support(-unit), object.support(unit)]
}

/// Writes a bounded object's bounds along `directions`, which start with the world's axes.
pub(super) fn fit(object: &dyn Extent, directions: &[[f32; 3]], min: &mut [f32], max: &mut [f32]) {
    let mut magnitude = Vec3::ZERO;
    for (index, &direction) in directions.iter().enumerate() {
        let direction = Vec3::from(direction);
        let [low, high] = extremes_along(object, direction);
        magnitude = magnitude.max(low.abs()).max(high.abs());
        // A diagonal sum can cancel, and then rounding to `f32` does not cover its error.
        let give = if index < 3 { 0.0 } else { slack(direction.abs().dot(magnitude)) };
        min[index] = round_down(low.dot(direction) - give);
        max[index] = round_up(high.dot(direction) + give);
    }
}

/// A view of any k-DOP. The first three directions are the world's axes.
pub(super) struct Slabs<'a> {
    pub(super) directions: &'static [[f32; 3]],
    pub(super) min: &'a [f32],
    pub(super) max: &'a [f32],
}

impl Slabs<'_> {
    fn iter(&self) -> impl Iterator<Item = Slab> {
        let bounds = self.min.iter().zip(self.max);
        let slabs = self.directions.iter().zip(bounds);
        slabs.map(|(&direction, (&low, &high))| (direction.into(), low.into(), high.into()))
    }

    fn aabb(&self) -> Aabb {
        let head = |bounds: &[f32]| [bounds[0], bounds[1], bounds[2]];
        Aabb { min: head(self.min), max: head(self.max) }
    }

    pub(super) fn is_bounded(&self) -> bool {
        self.min.iter().chain(self.max).all(|value| value.is_finite())
    }

    pub(super) fn holds(&self, point: Vec3) -> bool {
        self.iter().all(|(axis, low, high)| (low..=high).contains(&axis.dot(point)))
    }

    pub(super) fn cast_ray(&self, ray: &Ray) -> Option<f32> {
        if !self.is_bounded() {
            return Some(0.0);
        }
        Span::entry(ray, self.aabb().magnitude(), self.iter())
    }

    pub(super) fn locate(&self, frustum: &Frustum) -> Containment {
        // Finding the corners is slow, and the box settles most cases.
        let aabb = self.aabb();
        let rough = aabb.locate(frustum);
        if rough != Containment::Crossing {
            return rough;
        }
        let edges = self.edges();
        // Clipping moves each corner outward by its own slack, which must not count as crossing.
        let magnitude = Vec3::splat(32.0 * aabb.magnitude().largest());
        frustum.locate(magnitude, |normal| range(edges.as_flattened(), normal))
    }

    pub(super) fn outline(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
        if !self.is_bounded() {
            return;
        }
        // Rounding the bounds splits a corner where many planes meet into several this close.
        let blur = 16.0 * f64::from(f32::EPSILON) * self.aabb().magnitude().largest();
        let same = |first: Vec3, second: Vec3| (first - second).abs().largest() <= blur;
        let mut drawn: Vec<[Vec3; 2]> = Vec::new();
        for [start, end] in self.edges() {
            let repeats = |&[from, to]: &[Vec3; 2]| {
                (same(from, start) && same(to, end)) || (same(from, end) && same(to, start))
            };
            if !same(start, end) && !drawn.iter().any(repeats) {
                drawn.push([start, end]);
                line(start, end);
            }
        }
    }

    /// What the volume keeps of each line where two planes meet: every edge, with repeats, and
    /// some lone corners.
    fn edges(&self) -> Vec<[Vec3; 2]> {
        let magnitude = Vec3::splat(self.aabb().magnitude().largest());
        let mut edges = Vec::new();
        for (index, (first, first_low, first_high)) in self.iter().enumerate() {
            for (second, second_low, second_high) in self.iter().skip(index + 1) {
                let direction = first.cross(second);
                // Each step moves one plane's dot product by 1 and leaves the other's alone.
                let first_step = second.cross(direction) / direction.length_squared();
                let second_step = direction.cross(first) / direction.length_squared();
                for along_first in [first_low, first_high] {
                    for along_second in [second_low, second_high] {
                        let origin = first_step * along_first + second_step * along_second;
                        let whole = Span { origin, direction, enter: f64::MIN, exit: f64::MAX };
                        edges.extend(whole.clipped(magnitude, self.iter()).map(|span| span.ends()));
                    }
                }
            }
        }
        edges
    }
}
