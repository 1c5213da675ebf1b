//! A convex shape as the solvers see it: placed, and split into a core and a radius.

use super::cloud::Cloud;
use super::local::compass;
use super::polytope::Solid;
use super::segment::furthest_end;
use super::triangle::furthest_corner;
use super::{Capsule, Cone, Cuboid, Cylinder, Shape, Sphere};
use crate::math::tolerance::FLAT_TRIANGLE;
use crate::math::{Affine, Vec3, max};
use crate::solver::{Corner, Feature, convex_outline};

/// The most corners of a face that contacts look at.
const MAX_CORNERS: usize = 32;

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
    fn rare_support(&self, direction: Vec3) -> Vec3 {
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

    /// The face, edge or corner of the core that looks most along the unit `direction`.
    pub(crate) fn feature(&self, direction: Vec3, feature: &mut Feature) {
        let (local, dual) = (self.frame.linear.project(direction), self.frame.linear.dual());
        let facing =
            || dual.project(direction).zip(dual.column_lengths(), |along, length| along / length);
        let numbered = |(point, id): (Vec3, u32)| Corner { point, id };
        match &self.core {
            Core::Point(point) => return feature.push(numbered((*point, 0))),
            Core::Segment(ends) => {
                return feature.extend(ends.iter().copied().zip(0..).map(numbered));
            }
            Core::Triangle(corners) if self.plane_normal().is_some() => {
                return feature.extend(corners.iter().copied().zip(0..).map(numbered));
            }
            Core::Triangle(corners) => {
                feature.extend(corners.iter().copied().zip(0..).map(numbered));
                return convex_outline(feature, direction);
            }
            Core::HalfSpace(_) => return,
            Core::Cuboid(cuboid) => cuboid.face(facing(), feature),
            Core::Cylinder(cylinder) => cylinder.face(facing(), local, feature),
            Core::Cone(cone) => cone.face(facing(), local, feature),
            Core::Ellipsoid(sphere) => feature.push(numbered((sphere.furthest(local), 0))),
            Core::Polytope(polytope) => polytope.face(local, direction, &dual, feature),
            Core::Cloud(cloud) if cloud.is_polygon => {
                thin_out(cloud.points().zip(0..cloud.indices.len() as u32).map(numbered), feature)
            }
            Core::Stretched(_) | Core::Cloud(_) | Core::Mapped(_) => {
                self.sample_face(direction, feature)
            }
        }
        feature.iter_mut().for_each(|corner| corner.point = self.frame.apply(corner.point));
        convex_outline(feature, direction);
    }

    /// Finds a flat face from the support alone, by tilting the direction all around. A corner
    /// stays put when the tilt is halved, while a point of a curved surface comes halfway back.
    fn sample_face(&self, direction: Vec3, feature: &mut Feature) {
        const TILT: f64 = 0.06;
        let linear = &self.frame.linear;
        // Tied to the shape, and to none of its axes, so that each corner keeps its id.
        let across = direction
            .cross(*linear * Vec3::new(0.53, 0.29, 0.79))
            .unit()
            .unwrap_or(direction.perpendicular());
        let along = direction.cross(across);
        let toward = |tilt: Vec3| self.rare_support(linear.project(direction + tilt));
        let top = toward(Vec3::ZERO);
        for ((cosine, sine), id) in compass().zip(1..) {
            let tilt = (across * cosine + along * sine) * TILT;
            let point = toward(tilt);
            let moved = (*linear * (toward(tilt * 2.0) - point)).length();
            if (*linear * (point - top)).length() >= 4.0 * moved {
                feature.push(Corner { point, id });
            }
        }
        feature.push(Corner { point: top, id: 17 });
    }
}

/// Keeps a well-spread few of very many corners, so that no face needs an allocation.
pub(super) fn thin_out(corners: impl Iterator<Item = Corner> + Clone, feature: &mut Feature) {
    let count = corners.clone().count();
    if count <= MAX_CORNERS {
        return feature.extend(corners);
    }
    let center = corners.clone().fold(Vec3::ZERO, |sum, corner| sum + corner.point) / count as f64;
    let best = |score: &dyn Fn(Vec3) -> f64| {
        corners.clone().max_by(|a, b| score(a.point - center).total_cmp(&score(b.point - center)))
    };
    let offset = |corner: Option<Corner>| corner.map_or(Vec3::ZERO, |corner| corner.point - center);
    let across = offset(best(&|offset| offset.length_squared())).unit_or_up();
    let wide = offset(best(&|offset| offset.cross(across).length_squared()));
    let along = across.cross(wide).cross(across).unit_or_up();
    feature.extend(
        compass().filter_map(|(cosine, sine)| {
            best(&|offset| offset.dot(across * cosine + along * sine))
        }),
    );
}
