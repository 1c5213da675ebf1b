//! Clips a ray to the planes and quadrics that bound a shape, in its local frame.

use super::round::radial;
use crate::math::{Vec3, clamp, max, min, sqrt};
use crate::ray::Line;

/// Where a line first meets a convex shape.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RayEntry {
    Miss,
    /// The normal is outward, with any length. It is zero if the line starts inside.
    At {
        t: f64,
        normal: Vec3,
    },
    /// Only the general way can tell.
    Unsure,
}

impl From<Option<RayInterval>> for RayEntry {
    #[inline]
    fn from(interval: Option<RayInterval>) -> Self {
        interval.map_or(Self::Miss, |RayInterval { t, normal, .. }| Self::At { t, normal })
    }
}

/// The part of a line that is inside a convex shape, narrowed one bounding surface at a time.
#[derive(Clone, Copy, Debug)]
pub(super) struct RayInterval {
    t: f64,
    normal: Vec3,
    exit: f64,
}

impl RayInterval {
    #[inline]
    pub(super) fn whole(line: &Line) -> Self {
        Self { t: 0.0, normal: Vec3::ZERO, exit: line.limit }
    }

    #[inline(always)]
    fn narrowed(self, [t, exit]: [f64; 2], normal: Vec3) -> Option<Self> {
        let normal = if t >= self.t { normal } else { self.normal };
        let narrowed = Self { t: max(t, self.t), normal, exit: min(exit, self.exit) };
        (narrowed.t <= narrowed.exit).then_some(narrowed)
    }

    /// Keeps what is within `half` of the origin along the unit `axis`.
    #[inline(always)]
    pub(super) fn in_slab(self, line: &Line, axis: Vec3, half: f64) -> Option<Self> {
        let (start, step) = (line.origin.dot(axis), line.direction.dot(axis));
        if step.abs() < f64::MIN_POSITIVE {
            return (start.abs() <= half).then_some(self);
        }
        let far = half.copysign(step);
        self.narrowed([(-far - start) / step, (far - start) / step], axis * -1f64.copysign(step))
    }

    /// Keeps what is at most `slope` times as far from the y axis as it is below the origin. What
    /// is left so far must not be above the origin.
    #[inline]
    pub(super) fn in_cone(self, origin: Vec3, direction: Vec3, slope: f64) -> Option<Self> {
        let weighted = |vector: Vec3| Vec3 { y: -slope * slope * vector.y, ..vector };
        // Working from the closest approach keeps a distant origin from cancelling the rest.
        let middle = clamp(-origin.dot(direction) / direction.length_squared(), self.t, self.exit);
        let closest = origin + direction * middle;
        let (a, b, c) = (
            weighted(direction).dot(direction),
            weighted(direction).dot(closest),
            weighted(closest).dot(closest),
        );
        if a == 0.0 && b == 0.0 {
            return (c <= 0.0).then_some(self);
        }
        // A line that is steeper than the side always crosses it, if only at the apex.
        let discriminant = b * b - a * c;
        if discriminant < 0.0 && a > 0.0 {
            return None;
        }
        let sum = -(b + sqrt(max(discriminant, 0.0)).copysign(b));
        let roots = if sum == 0.0 { [0.0; 2] } else { [sum / a, c / sum] };
        let [low, high] = [min(roots[0], roots[1]), max(roots[0], roots[1])];
        let [enter, leave] = match (a >= 0.0, direction.y < 0.0) {
            (true, _) => [low, high],
            (false, true) => [high, f64::INFINITY],
            (false, false) => [f64::NEG_INFINITY, low],
        };
        let side = |toward: Vec3| radial(toward).0 + Vec3::Y * slope;
        let normal = side(closest + direction * max(enter, self.t - middle));
        // At the apex, rounding picks the side, and may pick the far one.
        let normal = if normal.dot(direction) > 0.0 { side(-direction) } else { normal };
        self.narrowed([middle + enter, middle + leave], normal)
    }

    /// Keeps what is within `radius` of the origin. A flattened line makes that a tube.
    #[inline(always)]
    pub(super) fn in_ball(self, origin: Vec3, direction: Vec3, radius: f64) -> Option<Self> {
        let squared_speed = direction.length_squared();
        if squared_speed < f64::MIN_POSITIVE {
            return (origin.length_squared() <= radius * radius).then_some(self);
        }
        // Working from the closest approach avoids the cancellation of the quadratic formula.
        let middle = -origin.dot(direction) / squared_speed;
        let closest = origin + direction * middle;
        let room = radius * radius - closest.length_squared();
        if room < 0.0 {
            return None;
        }
        let half = sqrt(room / squared_speed);
        // A tube without width is met at its axis, and still has a side that faces the line.
        let normal = closest - direction * half;
        let normal = if normal == Vec3::ZERO { -direction } else { normal };
        self.narrowed([middle - half, middle + half], normal)
    }
}
