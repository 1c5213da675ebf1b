//! The face, edge or corner that a convex shape turns toward a contact.

use smallvec::SmallVec;

use super::convex::{Convex, Core};
use crate::math::{Vec3, min};
use crate::shape::primitive::{BuiltIn, Facing, compass, dispatch, thin_out};
use crate::solver::{Corner, Feature, convex_outline};

impl Convex<'_> {
    /// The face, edge or corner of the core that looks most along the unit `direction`.
    pub(crate) fn feature(&self, direction: Vec3, feature: &mut Feature) {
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
            Core::Local(primitive) => {
                let (local, inverse_transpose) =
                    (self.frame.linear.project(direction), self.frame.linear.inverse_transpose());
                let toward = Facing { world: direction, local, inverse_transpose };
                if !dispatch!(primitive, shape => shape.face(&toward, feature)) {
                    return self.sample_face(direction, feature);
                }
            }
            Core::Cloud(cloud) if cloud.is_polygon => {
                thin_out(cloud.points().zip(0..cloud.indices.len() as u32).map(numbered), feature)
            }
            Core::Cloud(_) => return self.sample_face(direction, feature),
        }
        feature.iter_mut().for_each(|corner| corner.point = self.frame.apply(corner.point));
        convex_outline(feature, direction);
    }

    /// Finds a flat face from the support alone, by tilting the direction all around.
    fn sample_face(&self, direction: Vec3, feature: &mut Feature) {
        // Tied to the shape, and to none of its axes, so that each corner keeps its id.
        let across = direction
            .cross(self.frame.linear * Vec3::new(0.53, 0.29, 0.79))
            .unit()
            .unwrap_or(direction.perpendicular());
        let along = direction.cross(across);
        let bearings = || compass().map(|(cosine, sine)| across * cosine + along * sine);

        let top = self.support(direction);
        let mut samples = SmallVec::<[(Vec3, f64); 16]>::new();
        samples.extend(bearings().filter_map(|bearing| self.sample(direction, bearing, top)));
        samples.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let mut corners = SmallVec::<[Vec3; 17]>::from_slice(&[top]);
        for (point, blur) in samples {
            if corners.iter().all(|&corner| (corner - point).length() > blur) {
                corners.push(point);
            }
        }
        // Naming each corner for where it lies in the face makes its id independent of the tilt.
        feature.extend(bearings().zip(0..).map(|(bearing, id)| {
            let further = |a: Vec3, &b: &Vec3| if (b - a).dot(bearing) > 0.0 { b } else { a };
            Corner { point: corners.iter().fold(top, further), id }
        }));
        convex_outline(feature, direction);
    }

    /// The corner of the face toward `bearing`, unless that is `top`, and how far off it may be.
    ///
    /// A sharp corner stays put when the tilt is halved, while a point of a curved surface comes
    /// halfway back. It is followed until it jumps, across the face to another corner.
    fn sample(&self, direction: Vec3, bearing: Vec3, top: Vec3) -> Option<(Vec3, f64)> {
        const TILT: f64 = 0.06;
        /// What is left to go is about one step; this leaves room for uneven curvature.
        const STEPS_LEFT: f64 = 3.0;
        let tilted = |tilt: f64| self.support(direction + bearing * tilt);
        let (mut point, mut tilt) = (tilted(TILT), TILT / 2.0);
        let mut next = tilted(tilt);
        let mut step = min((tilted(2.0 * TILT) - point).length(), 2.0 * (next - point).length());
        if (point - top).length() <= STEPS_LEFT * step {
            return None;
        }
        while tilt > TILT / 64.0 && (next - point).length() < 0.75 * step {
            (step, point, tilt) = ((next - point).length(), next, tilt / 2.0);
            next = tilted(tilt);
        }
        Some((point, STEPS_LEFT * step))
    }
}
