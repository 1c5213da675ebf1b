//! A convex shape as the solvers see it: placed, and split into a core and a radius.

use super::cloud::Cloud;
use super::polytope::Solid;
use super::segment::furthest_end;
use super::triangle::furthest_corner;
use super::{Capsule, Cone, Cuboid, Cylinder, Shape, Sphere};
use crate::math::tolerance::FLAT_TRIANGLE;
use crate::math::{Affine, Vec3, max};

/// The first four are already placed; the rest are in the local frame.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Core<'a> {
    Point(Vec3),
    Segment([Vec3; 2]),
    Triangle([Vec3; 3]),
    /// Its unit normal. It has no support, so every query deals with it before any solver.
    HalfSpace(Vec3),
    Cuboid(Cuboid),
    Cylinder(Cylinder),
    Cone(Cone),
    /// A sphere whose placement does not keep it round.
    Ellipsoid(Sphere),
    /// The same for a capsule.
    Stretched(Capsule),
    Polytope(&'a Solid),
    Cloud(Cloud<'a>),
    Mapped(&'a dyn Shape),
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
    #[inline(always)]
    pub(crate) fn point(point: Vec3) -> Self {
        Self { core: Core::Point(point), radius: 0.0, frame: &Affine::IDENTITY, similarity: 1.0 }
    }

    /// The core's furthest point along `direction`, which has any length.
    #[inline(always)]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        let local = || self.frame.linear.project(direction);
        self.frame.apply(match &self.core {
            Core::Point(point) => return *point,
            Core::Segment(ends) => return furthest_end(ends, direction),
            Core::Triangle(corners) => return furthest_corner(corners, direction),
            Core::Cuboid(cuboid) => cuboid.furthest(local()),
            Core::Cylinder(cylinder) => cylinder.furthest(local()),
            Core::Cone(cone) => cone.furthest(local()),
            Core::Polytope(polytope) => polytope.furthest(local()),
            _ => self.rare_support(local()),
        })
    }

    #[inline(never)]
    pub(super) fn rare_support(&self, direction: Vec3) -> Vec3 {
        match &self.core {
            Core::Ellipsoid(sphere) => sphere.furthest(direction),
            Core::Stretched(capsule) => capsule.furthest(direction),
            Core::Cloud(cloud) => cloud.furthest(direction),
            Core::Mapped(shape) => shape.furthest(direction),
            _ => Vec3::ZERO,
        }
    }

    /// [`Self::support`] for code that is not hot enough to inline it.
    pub(crate) fn furthest(&self, direction: Vec3) -> Vec3 {
        self.support(direction)
    }

    /// A point near the middle, to start a search from.
    #[inline(always)]
    pub(crate) fn center(&self) -> Vec3 {
        match &self.core {
            Core::Point(point) => *point,
            Core::Segment([a, b]) => (*a + *b) * 0.5,
            Core::Triangle([a, b, c]) => (*a + *b + *c) * (1.0 / 3.0),
            Core::Polytope(polytope) => {
                let [min, max] = polytope.bounds.corners();
                self.frame.apply((min + max) * 0.5)
            }
            Core::Cloud(_) | Core::Mapped(_) => self.sampled_center(),
            _ => self.frame.translation,
        }
    }

    fn sampled_center(&self) -> Vec3 {
        let slant = Vec3::new(0.6, 0.7, 0.4);
        self.frame.apply((self.rare_support(slant) + self.rare_support(-slant)) * 0.5)
    }

    /// The unit normal of a triangle or a polygon that has not collapsed, in the world's winding.
    pub(crate) fn plane_normal(&self) -> Option<Vec3> {
        let [a, b, c] = match &self.core {
            Core::Triangle(corners) => *corners,
            Core::Cloud(cloud) if cloud.is_polygon => {
                cloud.spanning_triangle().map(|corner| self.frame.apply(corner))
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
            Core::Cuboid(cuboid) => (0..8).map(|id| place(cuboid.corner(id))).for_each(visit),
            Core::Polytope(polytope) => polytope.points().map(place).for_each(visit),
            Core::Cloud(cloud) => cloud.points().map(place).for_each(visit),
            _ => return false,
        }
        true
    }

    /// At least the distance from `center` to any point of the core, and at most 2% more.
    pub(crate) fn reach_from(&self, center: Vec3) -> f64 {
        let mut reach = 0.0;
        if self.each_vertex(&mut |vertex| reach = max(reach, (vertex - center).length())) {
            return reach;
        }
        // Every direction is within 10.1 degrees of one of these.
        const COVERAGE: f64 = 0.984;
        let middle = |cell: usize| (cell % 8) as f64 / 4.0 - 0.875;
        for cell in 0..6 * 64 {
            let [out, across, along] = [0, 1, 2].map(|turn| Vec3::AXES[(cell / 64 + turn) % 3]);
            let sign = if cell < 3 * 64 { 1.0 } else { -1.0 };
            let direction =
                (out * sign + across * middle(cell) + along * middle(cell / 8)).unit_or_up();
            reach = max(reach, (self.furthest(direction) - center).dot(direction));
        }
        reach / COVERAGE
    }
}
