//! Carries manifolds from the placements at which they were computed to those of now.
//!
//! The work is on displacements, which are small, so a depth loses nothing far from the origin.

use nalgebra::Point3;
use wide::f32x4;

use crate::math::lanes::{by_axis, cross, dots, narrow, root, spread, sum, turned, wide};
use crate::math::tolerance::SKEW;
use crate::math::{Each, Placement};
use crate::query::Manifold;
use crate::shape::Instance;

/// The strain between two placements that both count as rigid.
const RIGID: f32 = 2.0 * SKEW as f32;

/// A matrix, by columns.
type Columns = [f32x4; 3];

/// All of a placement that a manifold depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    position: f32x4,
    columns: Columns,
    similarity: f32,
}

impl Pose {
    pub(super) fn of(instance: &Instance) -> Self {
        let Placement { position, columns, similarity, .. } = instance.placement;
        Self { position, columns, similarity }
    }

    #[inline]
    pub(super) fn is_that_of(&self, instance: &Instance) -> bool {
        let Placement { position, columns, .. } = &instance.placement;
        let [x, y, z] = [0, 1, 2].each(|axis| self.columns[axis].simd_eq(columns[axis]));
        (self.position.simd_eq(*position) & x & y & z).all()
    }
}

#[inline]
fn apply(matrix: &Columns, vector: f32x4) -> f32x4 {
    dots(matrix, &spread(vector))
}

/// `matrix` times the one with these `rows`.
#[inline]
fn times_rows(matrix: &Columns, rows: &[f32x4; 3]) -> Columns {
    let [x, y, z] = rows.each(spread);
    [0, 1, 2].each(|axis| dots(matrix, &[x[axis], y[axis], z[axis]]))
}

/// What has become of one object: its point `p` is now at `p + step + turn * (p - center)`.
struct Displacement {
    center: f32x4,
    step: f32x4,
    turn: Columns,
    /// At least how far `I + turn` is from a rotation, as after a change of scale.
    strain: f32,
}

impl Displacement {
    #[inline]
    fn between(then: &Pose, now: &Placement) -> Self {
        let change = [0, 1, 2].each(|axis| now.columns[axis] - then.columns[axis]);
        let (center, step) = (then.position, now.position - then.position);
        // turn = (now - then) * then⁻¹, which is exactly zero if the object has not turned.
        if (then.similarity, now.similarity) == (1.0, 1.0) {
            return Self { center, step, turn: times_rows(&change, &then.columns), strain: RIGID };
        }
        let [x, y, z] = then.columns;
        let cofactors = [cross(y, z), cross(z, x), cross(x, y)];
        let determinant = f32x4::splat(sum(x * cofactors[0]));
        let turn = times_rows(&change, &cofactors.each(|row| row / determinant));
        // The rows of a rotation are unit and at right angles.
        let whole = [0, 1, 2].each(|axis| turn[axis] + Placement::IDENTITY.columns[axis]);
        let strain =
            (dots(&whole, &whole) - f32x4::ONE).abs() + dots(&whole, &whole.each(turned)).abs();
        Self { center, step, turn, strain: sum(strain) }
    }
}

/// How a pair has moved. Points stay on the smaller object, and normals on the larger.
pub(super) struct Carry {
    is_first_smaller: bool,
    smaller: Displacement,
    larger_turn: Columns,
    /// A point `p` of the smaller has moved by `twist * (p - center) + slip` against the larger.
    /// These are the rows of `twist`, each with its element of `slip` in the last lane.
    relative: [f32x4; 3],
    /// The most that any point has. It is NaN if the numbers overflow, and then passes no limit.
    pub(super) distance: f32,
}

impl Carry {
    #[inline]
    pub(super) fn new(then: &[Pose; 2], now: [&Instance; 2]) -> Self {
        let radii = now.each(|instance| {
            if instance.geometry.is_half_space() { f32::INFINITY } else { instance.bounding_radius }
        });
        let is_first_smaller = radii[0] < radii[1];
        let sides = [!is_first_smaller, is_first_smaller].each(usize::from);
        let smaller = Displacement::between(&then[sides[0]], &now[sides[0]].placement);
        let larger = Displacement::between(&then[sides[1]], &now[sides[1]].placement);
        let slip = smaller.step - larger.step - apply(&larger.turn, smaller.center - larger.center);
        let [x, y, z] = [0, 1, 2].each(|axis| smaller.turn[axis] - larger.turn[axis]);
        let relative = by_axis([x, y, z, slip]);
        let squares = dots(&relative, &relative);
        // Two rotations differ by a matrix that stretches by its Frobenius norm over √2.
        let radius = radii[sides[0]];
        let moved = root(squares.to_array()[3]) + root(0.5 * sum(squares)) * radius;
        // Points that come from far away, as in a shift of the origin, bring their rounding along.
        let rounding = smaller.step.abs() * f32x4::splat(f32::EPSILON);
        let distance = moved + (smaller.strain + larger.strain) * radius + sum(rounding);
        Self { is_first_smaller, smaller, larger_turn: larger.turn, relative, distance }
    }

    /// Makes `now`, a copy of `then`, the manifold as it has moved. It drops the points that have
    /// left the `look_ahead`, which may be all.
    #[inline]
    pub(super) fn apply(&self, then: &Manifold, now: &mut Manifold, look_ahead: f32) {
        let normal = wide(then.normal.into());
        let normal = normal + apply(&self.larger_turn, normal);
        let normal = normal / f32x4::splat(root(sum(normal * normal)));
        now.normal = narrow(normal).into();
        // The way that moves the smaller out, and how far along it each point has gone.
        let out = if self.is_first_smaller { normal } else { -normal };
        let [x, y, z, lift] = apply(&self.relative, out).to_array();
        // The last lane works out the depth.
        let with = |vector: f32x4, last: f32| vector + f32x4::from_array([0.0, 0.0, 0.0, last]);
        let Displacement { center, step, turn, .. } = self.smaller;
        let (step, turn) =
            (with(step, -lift), [with(turn[0], -x), with(turn[1], -y), with(turn[2], -z)]);
        let mut all_stay = true;
        for (then, now) in then.points().iter().zip(&mut now.points) {
            let (start, own, other) = if self.is_first_smaller {
                (&then.first, &mut now.first, &mut now.second)
            } else {
                (&then.second, &mut now.second, &mut now.first)
            };
            let start = f32x4::from_array([start.x, start.y, start.z, then.depth]);
            let end = start + (step + apply(&turn, start - center));
            let depth = end.to_array()[3];
            *own = Point3::from(narrow(end));
            *other = Point3::from(narrow(end + out * f32x4::splat(depth)));
            now.depth = depth;
            all_stay &= depth >= -look_ahead;
        }
        if !all_stay {
            drop_parted(then, now, look_ahead);
        }
    }
}

/// A point that was past the look-ahead from the start, by the tolerance, stays until it gets further.
#[cold]
fn drop_parted(then: &Manifold, now: &mut Manifold, look_ahead: f32) {
    now.len = 0;
    for (index, then) in then.points().iter().enumerate() {
        let point = now.points[index];
        now.points[now.len] = point;
        now.len += usize::from(point.depth >= -look_ahead || point.depth >= then.depth);
    }
}
