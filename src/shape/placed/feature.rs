//! The face, edge or corner that a convex shape turns toward a contact.

use smallvec::SmallVec;

use super::convex::{Convex, Core};
use crate::math::{Each, Vec3, min};
use crate::shape::primitive::{BuiltIn, Facing, add_polygon, compass, dispatch};
use crate::solver::{Corner, Feature, convex_outline};
use crate::sort::sort_by;

/// A ball that holds the smaller object of a contact. A wide face is true to its rim there.
#[derive(Clone, Copy)]
pub(crate) struct Focus {
    pub(crate) center: Vec3,
    pub(crate) radius: f64,
}

impl Convex<'_> {
    /// Adds, in order, the corners of the face, edge or vertex of the core that looks most along the
    /// unit `direction`. Returns false if the
    /// corners may not lie in one plane.
    pub(crate) fn feature(&self, direction: Vec3, focus: &Focus, feature: &mut Feature) -> bool {
        let numbered = |point: Vec3, id: u32| Corner { point, id };
        let is_planar = match self.core {
            Core::Point(point) => {
                feature.push(numbered(point, 0));
                return true;
            }
            Core::Segment([a, b]) => {
                feature.extend_from_slice(&[numbered(a, 0), numbered(b, 1)]);
                return true;
            }
            Core::Triangle([a, b, c]) => {
                feature.extend_from_slice(&[numbered(a, 0), numbered(b, 1), numbered(c, 2)]);
                return true;
            }
            Core::HalfSpace(_) => return true,
            Core::Local(primitive) => {
                let toward = self.facing(direction, focus);
                if !dispatch!(primitive, shape => shape.face(&toward, feature)) {
                    self.sample_face(direction, feature);
                    return false;
                }
                true
            }
            Core::Cloud(cloud) if cloud.is_polygon => {
                let [a, b, c] = cloud.spanning_triangle();
                let mut outline: Feature =
                    cloud.points().zip(0..).map(|(point, id)| numbered(point, id)).collect();
                convex_outline(&mut outline, (b - a).cross(c - a).unit_or_up());
                add_polygon(
                    outline.len(),
                    |place| outline[place],
                    &self.facing(direction, focus),
                    feature,
                );
                false
            }
            Core::Cloud(_) => {
                self.sample_face(direction, feature);
                return false;
            }
        };
        feature.iter_mut().for_each(|corner| corner.point = self.frame.apply(corner.point));
        is_planar
    }

    /// The unit normal of the flat face that looks most along the unit `direction`, if there is one.
    pub(crate) fn face_normal(&self, direction: Vec3, focus: &Focus) -> Option<Vec3> {
        let Core::Local(primitive) = self.core else {
            return self
                .half_space_normal()
                .or_else(|| Some(self.plane_normal()?.facing(direction)));
        };
        let toward = self.facing(direction, focus);
        let normal = dispatch!(primitive, shape => shape.face_normal(&toward))?;
        (toward.stretch.unwrap_or_else(|| self.frame.linear.inverse_transpose()) * normal).unit()
    }

    #[inline]
    fn facing(&self, direction: Vec3, focus: &Focus) -> Facing {
        let (linear, origin) = (&self.frame.linear, focus.center - self.frame.translation);
        let local = linear.project(direction);
        if self.similarity > 0.0 {
            let shrink = self.similarity.recip();
            let focus_at = linear.project(origin) * (shrink * shrink);
            return Facing {
                local,
                for_normals: local * shrink,
                stretch: None,
                focus: focus_at,
                focus_radius: focus.radius * shrink,
            };
        }
        let stretch = linear.inverse_transpose();
        // A platform is scaled wide and left thin, and what counts is the scale along its face.
        let for_normals = stretch.project(direction);
        let across = stretch.columns().each(|gradient| gradient.cross(direction).length());
        Facing {
            local,
            for_normals,
            stretch: Some(stretch),
            focus: stretch.project(origin),
            focus_radius: focus.radius * Vec3::from(across).largest(),
        }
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
        sort_by(&mut samples, |a, b| a.1.total_cmp(&b.1));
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
