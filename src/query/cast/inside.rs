//! Whether a closed mesh surrounds a point.

use super::ray::Cast;
use super::ray_surface::{Course, Crossing, Sheared};
use super::wanted::Wanted;
use crate::math::tolerance::RESOLUTION;
use crate::math::{Vec3, bits};
use crate::shape::{Form, Instance, Piece, Placed, Surface};
use crate::solver::Travel;

/// No model's edges line up with these. Three vote, in case one still meets an edge or a crack.
const DIRECTIONS: [Vec3; 3] = [
    Vec3::new(0.372_194_561_3, 0.817_305_927_1, 0.439_861_273_9),
    Vec3::new(-0.791_482_036_7, -0.284_617_395_3, 0.540_928_417_1),
    Vec3::new(0.296_753_184_9, -0.513_049_762_3, -0.805_371_928_7),
];

/// Counts crossings rather than looking at normals, so winding and mirroring do not matter.
pub(crate) fn encloses(instance: &Instance, point: Vec3) -> bool {
    let whole = instance.placed(point);
    let extent = f64::from(instance.bounding_radius) + whole.frame.translation.abs().largest();
    let surrounds = |body: &Placed<'_>| {
        let Some(surface @ Surface::Mesh(_)) = body.surface() else { return false };
        // A leaf that is pressed flat has no inside.
        if body.frame.linear.checked_inverse_transpose().is_none() {
            return false;
        }
        let bare = Placed { margin: 0.0, ..*body };
        DIRECTIONS
            .iter()
            .filter(|&&direction| crossings(&bare, surface, direction, extent) % 2 == 1)
            .count()
            >= 2
    };
    match whole.form() {
        Form::Compound(compound) => compound.leaves(&whole).any(|leaf| surrounds(&leaf)),
        Form::Convex(_) | Form::Surface(_) | Form::Voxels(_) => surrounds(&whole),
    }
}

fn crossings(body: &Placed<'_>, surface: Surface<'_>, direction: Vec3, extent: f64) -> usize {
    let limit = 4.0 * extent;
    let travel = Travel {
        motion: direction,
        limit,
        tolerance: RESOLUTION * extent,
        max_error: 1e-3,
        size: extent,
    };
    let cast = Cast { origin: Vec3::ZERO, travel, wanted: Wanted::First, front_only: false };
    let line = cast.line_about(body).seen_through(&body.frame.linear.inverse_transpose());
    let course = Course::new(&line, &surface.bounds());
    let ray = Sheared::new(&line, &course);
    let mut count = 0;
    surface.walk(
        course.limit(limit),
        |boxes, key_limit| course.probe.test(boxes, key_limit),
        |packet, key_limit| {
            let crosses = |&lane: &usize| match ray.cross(packet, lane, limit) {
                Crossing::Miss => false,
                Crossing::At { .. } => true,
                // Only a triangle or a polygon has sides; a solid part is both entered and left.
                Crossing::Unsure => cast
                    .at_piece(&Piece::numbered(body, packet.pieces[lane]), limit)
                    .is_some_and(|hit| hit.side.is_some()),
            };
            count += bits(ray.candidates(packet)).filter(crosses).count();
            key_limit
        },
    );
    count
}
