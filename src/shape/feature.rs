//! The face, edge or corner that a convex shape turns toward a contact.

use super::convex::{Convex, Core};
use super::local::compass;
use super::support::Shape;
use crate::math::Vec3;
use crate::solver::{Corner, Feature, convex_outline};

/// The most corners of a face that contacts look at.
const MAX_CORNERS: usize = 32;

impl Convex<'_> {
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
