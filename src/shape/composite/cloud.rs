//! The convex hull of a few of a mesh's vertices, which is never built so that they can move.

use nalgebra::Point3;

use crate::math::Vec3;

/// A polygon or a polytope of a mesh. It has at least one index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cloud<'a> {
    pub(crate) vertices: &'a [Point3<f32>],
    pub(crate) indices: &'a [u32],
    pub(crate) is_polygon: bool,
}

impl Cloud<'_> {
    pub(crate) fn points(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.indices.iter().map(|&index| self.vertices[index as usize].into())
    }

    #[inline(never)]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        self.best(|point| point.dot(direction))
    }

    /// A point near the middle.
    pub(crate) fn center(&self) -> Vec3 {
        (self.support(Vec3::SLANT) + self.support(-Vec3::SLANT)) * 0.5
    }

    fn best(&self, score: impl Fn(Vec3) -> f64) -> Vec3 {
        let better = |best: (Vec3, f64), point: Vec3| {
            if score(point) > best.1 { (point, score(point)) } else { best }
        };
        self.points().fold((Vec3::ZERO, f64::NEG_INFINITY), better).0
    }

    /// Three well-spread corners, counter-clockwise if the polygon's corners are.
    pub(crate) fn spanning_triangle(&self) -> [Vec3; 3] {
        let start = self.best(|_| 0.0);
        let far = self.best(|point| (point - start).length_squared());
        let wide = self.best(|point| (far - start).cross(point - start).length_squared());
        let fan = self.points().zip(self.points().skip(1));
        let area = fan.fold(Vec3::ZERO, |sum, (a, b)| sum + (a - start).cross(b - start));
        if (far - start).cross(wide - start).dot(area) < 0.0 {
            [start, wide, far]
        } else {
            [start, far, wide]
        }
    }
}
