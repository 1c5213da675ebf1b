//! Carries manifolds from the placements at which they were computed to those of now.
//!
//! The work is on displacements, which are small, so a depth loses nothing far from the origin.

use nalgebra::Point3;
use wide::f32x4;

use crate::math::Each;
use crate::math::lanes::{cross, dots, root, spread, sum, wide};
use crate::query::Manifold;
use crate::shape::Instance;

/// A matrix, by columns.
type Columns = [f32x4; 3];

/// All of a placement that a manifold depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    columns: [[f32; 3]; 3],
    position: [f32; 3],
}

impl Pose {
    #[inline]
    pub(super) fn of(instance: &Instance) -> Self {
        Self { columns: instance.placement.columns, position: instance.placement.position }
    }
}

#[inline(always)]
fn apply(matrix: &Columns, vector: f32x4) -> f32x4 {
    dots(matrix, &spread(vector))
}

#[inline(always)]
fn length(vector: f32x4) -> f32 {
    root(sum(vector * vector))
}

#[inline(always)]
fn narrow(vector: f32x4) -> [f32; 3] {
    let [x, y, z, _] = vector.to_array();
    [x, y, z]
}

/// What has become of one object: its point `p` is now at `p + step + turn * (p - center)`.
struct Displacement {
    center: f32x4,
    step: f32x4,
    turn: Columns,
    /// How far `I + turn` is from a rotation, as after a change of scale.
    strain: f32,
}

impl Displacement {
    #[inline(always)]
    fn between(then: &Pose, now: &Pose) -> Self {
        let center = wide(then.position);
        let step = wide(now.position) - center;
        if then.columns == now.columns {
            return Self { center, step, turn: [f32x4::ZERO; 3], strain: 0.0 };
        }
        // turn = (now - then) * then⁻¹, and the rows of the inverse are cross products.
        let [x, y, z] = then.columns.each(wide);
        let change = [wide(now.columns[0]) - x, wide(now.columns[1]) - y, wide(now.columns[2]) - z];
        let rows = [cross(y, z), cross(z, x), cross(x, y)];
        let scale = f32x4::splat(1.0 / sum(x * rows[0]));
        let rows = rows.each(|row| spread(row * scale));
        let turn = [0, 1, 2].each(|axis| dots(&change, &rows.each(|row| row[axis])));

        let [x, y, z] = [0, 1, 2].each(|axis| turn[axis] + wide(UNIT[axis]));
        let [xx, yy, zz] = [x, y, z].each(|axis| (sum(axis * axis) - 1.0).abs());
        let strain = xx + yy + zz + sum(x * y).abs() + sum(y * z).abs() + sum(z * x).abs();
        Self { center, step, turn, strain }
    }
}

const UNIT: [[f32; 3]; 3] = crate::math::Placement::IDENTITY.columns;

/// How a pair has moved. Points stay on the smaller object, and normals on the larger.
pub(super) struct Carry {
    is_first_smaller: bool,
    smaller: Displacement,
    larger_turn: Columns,
    /// A point `p` of the smaller has moved by `slip + twist * (p - center)` against the larger.
    slip: f32x4,
    twist: Columns,
    /// The most that any has. It is NaN if the numbers overflow, and then passes no limit.
    pub(super) distance: f32,
}

impl Carry {
    #[inline(always)]
    pub(super) fn new(then: &[Pose; 2], now: [&Instance; 2]) -> Self {
        let radii = now.each(|instance| {
            if instance.geometry.is_half_space() { f32::INFINITY } else { instance.bounding_radius }
        });
        let is_first_smaller = radii[0] < radii[1];
        let sides = [!is_first_smaller, is_first_smaller].each(usize::from);
        let smaller = Displacement::between(&then[sides[0]], &Pose::of(now[sides[0]]));
        let larger = Displacement::between(&then[sides[1]], &Pose::of(now[sides[1]]));
        let slip = smaller.step - larger.step - apply(&larger.turn, smaller.center - larger.center);
        let twist = [0, 1, 2].each(|axis| smaller.turn[axis] - larger.turn[axis]);
        // Two rotations differ by a matrix that stretches by its Frobenius norm over √2.
        let spin = root(0.5 * sum(dots(&twist, &twist))) + smaller.strain + larger.strain;
        // Points that come from far away, as in a shift of the origin, bring their rounding along.
        let rounding = f32::EPSILON * sum(smaller.step.abs());
        let distance = length(slip) + spin * radii[sides[0]] + rounding;
        Self { is_first_smaller, smaller, larger_turn: larger.turn, slip, twist, distance }
    }

    /// Moves `manifold`, and drops the points that have left the `look_ahead`, which may be all.
    #[inline(always)]
    pub(super) fn apply(&self, manifold: &mut Manifold, look_ahead: f32) {
        let mut normal = wide(manifold.normal.into());
        let turn = apply(&self.larger_turn, normal);
        if turn.simd_ne(f32x4::ZERO).any() {
            normal = (normal + turn) / f32x4::splat(length(normal + turn));
            manifold.normal = narrow(normal).into();
        }
        // The way that moves the smaller out.
        let out = if self.is_first_smaller { normal } else { -normal };
        let mut len = 0;
        for index in 0..manifold.len {
            let point = &mut manifold.points[index];
            let (own, other) = if self.is_first_smaller {
                (&mut point.first, &mut point.second)
            } else {
                (&mut point.second, &mut point.first)
            };
            let then = wide((*own).into());
            let arm = spread(then - self.smaller.center);
            let depth = point.depth - sum(out * (self.slip + dots(&self.twist, &arm)));
            let now = then + (self.smaller.step + dots(&self.smaller.turn, &arm));
            *own = Point3::from(narrow(now));
            *other = Point3::from(narrow(now + out * f32x4::splat(depth)));
            let stays = depth >= -look_ahead || depth >= point.depth;
            point.depth = depth;
            if len < index {
                manifold.points[len] = manifold.points[index];
            }
            len += usize::from(stays);
        }
        manifold.len = len;
    }
}
