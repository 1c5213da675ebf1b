//! A convex shape as the solvers see it: placed, and split into a core and a radius.

use crate::math::tolerance::FLAT_TRIANGLE;
use crate::math::{Affine, Each, Vec3, max};
use crate::shape::composite::Cloud;
use crate::shape::primitive::{
    BoxFace, BuiltIn, Cuboid, Primitive, dispatch, segment_support, triangle_support,
};
use crate::shape::support::Shape;

/// The first four are already placed; the rest are in the local frame.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Core<'a> {
    Point(Vec3),
    Segment([Vec3; 2]),
    Triangle([Vec3; 3]),
    /// Its unit normal. It has no support, so every query deals with it before any solver.
    HalfSpace(Vec3),
    Local(&'a Primitive),
    Cloud(Cloud<'a>),
}

/// Every point within `radius` of the core. A sphere is a point with a radius and a capsule a
/// segment, so their shallow contacts need no search inside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convex<'a> {
    pub(crate) core: Core<'a>,
    pub(crate) radius: f64,
    pub(crate) frame: &'a Affine,
    /// See [`Mat3::similarity`](crate::math::Mat3::similarity).
    pub(crate) similarity: f64,
}

impl Convex<'_> {
    #[inline]
    pub(crate) fn point(point: Vec3) -> Self {
        Self { core: Core::Point(point), radius: 0.0, frame: &Affine::IDENTITY, similarity: 1.0 }
    }

    /// The core's furthest point along `direction`, which has any length.
    #[inline(always)]
    pub(crate) fn support_inline(&self, direction: Vec3) -> Vec3 {
        let local = || self.frame.linear.project(direction);
        // The usual core is tested for first, which spares it a second jump table.
        if let Core::Local(primitive) = self.core {
            let local = local();
            return self.frame.apply(dispatch!(primitive, shape => shape.support_f64(local)));
        }
        match &self.core {
            Core::Point(point) => *point,
            Core::Segment(ends) => segment_support(ends, direction),
            Core::Triangle(corners) => triangle_support(corners, direction),
            Core::Cloud(cloud) => self.frame.apply(cloud.support(local())),
            Core::HalfSpace(_) | Core::Local(_) => self.frame.translation,
        }
    }

    /// The unit normal, if this is a half-space.
    #[inline]
    pub(crate) fn half_space_normal(&self) -> Option<Vec3> {
        if let Core::HalfSpace(normal) = self.core { Some(normal) } else { None }
    }

    #[inline]
    pub(crate) fn cuboid(&self) -> Option<&Cuboid> {
        if let Core::Local(Primitive::Cuboid(cuboid)) = self.core { Some(cuboid) } else { None }
    }

    /// The face that looks most along `direction`, if this is a box.
    #[inline(always)]
    pub(crate) fn box_face(&self, direction: Vec3) -> Option<BoxFace> {
        Some(self.cuboid()?.placed_face(self.frame, self.similarity > 0.0, direction))
    }

    /// [`Self::support_inline`] for code that is not hot enough to inline it.
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        self.support_inline(direction)
    }

    /// A point near the middle, to start a search from.
    #[inline(always)]
    pub(crate) fn center(&self) -> Vec3 {
        match &self.core {
            Core::Point(point) => *point,
            Core::Segment([a, b]) => (*a + *b) * 0.5,
            Core::Triangle([a, b, c]) => (*a + *b + *c) * (1.0 / 3.0),
            Core::Local(primitive) => dispatch!(primitive, shape => match shape.center() {
                Vec3::ZERO => self.frame.translation,
                center => self.frame.apply(center),
            }),
            Core::Cloud(cloud) => self.frame.apply(cloud.center()),
            Core::HalfSpace(_) => self.frame.translation,
        }
    }

    /// The unit normal of a triangle or a polygon that has not collapsed, in the world's winding.
    pub(crate) fn plane_normal(&self) -> Option<Vec3> {
        let [a, b, c] = match &self.core {
            Core::Triangle(corners) => *corners,
            Core::Cloud(cloud) if cloud.is_polygon => {
                cloud.spanning_triangle().each(|corner| self.frame.apply(corner))
            }
            _ => return None,
        };
        let normal = (b - a).cross(c - a);
        let edges = (b - a).length_squared() * (c - a).length_squared();
        normal.unit().filter(|_| normal.length_squared() > FLAT_TRIANGLE * edges)
    }

    /// Gives each of the core's vertices. Returns false, having given none, for a curved core.
    pub(crate) fn each_vertex(&self, visit: &mut dyn FnMut(Vec3)) -> bool {
        let place = |point: Vec3| self.frame.apply(point);
        match &self.core {
            Core::Point(point) => visit(*point),
            Core::Segment(ends) => ends.iter().copied().for_each(visit),
            Core::Triangle(corners) => corners.iter().copied().for_each(visit),
            Core::Cloud(cloud) => cloud.points().map(place).for_each(visit),
            Core::Local(primitive) => {
                let visit = &mut |vertex| visit(place(vertex));
                return dispatch!(primitive, shape => shape.each_vertex(visit));
            }
            Core::HalfSpace(_) => return false,
        }
        true
    }

    /// At least the distance from `center` to any point of the core, and at most 2% more.
    pub(crate) fn bounding_radius_about(&self, center: Vec3) -> f64 {
        let mut bounding_radius = 0.0;
        if self.each_vertex(&mut |vertex| {
            bounding_radius = max(bounding_radius, (vertex - center).length())
        }) {
            return bounding_radius;
        }
        // Every direction is within 10.1 degrees of one of these.
        const COVERAGE: f64 = 0.984;
        let middle = |cell: usize| (cell % 8) as f64 / 4.0 - 0.875;
        for cell in 0..6 * 64 {
            let [out, across, along] = [0, 1, 2].each(|turn| Vec3::AXES[(cell / 64 + turn) % 3]);
            let sign = if cell < 3 * 64 { 1.0 } else { -1.0 };
            let direction =
                (out * sign + across * middle(cell) + along * middle(cell / 8)).unit_or_up();
            bounding_radius =
                max(bounding_radius, (self.support(direction) - center).dot(direction));
        }
        bounding_radius / COVERAGE
    }
}
