//! Whether a closed mesh surrounds a point.

use super::ray_general::Cast;
use super::ray_hit::Side;
use super::ray_surface::{Course, Crossing, Sheared};
use super::wanted::Wanted;
use crate::math::tolerance::RESOLUTION;
use crate::math::{Each, Vec3, bits};
use crate::shape::{Form, Instance, Piece, Placed, Surface};
use crate::solver::Travel;

/// No model's edges line up with these. Three vote, in case one still meets an edge or a crack.
const DIRECTIONS: [Vec3; 3] = [
    Vec3::new(0.372_194_561_3, 0.817_305_927_1, 0.439_861_273_9),
    Vec3::new(-0.791_482_036_7, -0.284_617_395_3, 0.540_928_417_1),
    Vec3::new(0.296_753_184_9, -0.513_049_762_3, -0.805_371_928_7),
];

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
        is_inside(&|direction| winding_number(&bare, surface, direction, extent))
    };
    match whole.form() {
        Form::Compound(compound) => compound.leaves(&whole).any(|leaf| surrounds(&leaf)),
        Form::Convex(_) | Form::Surface(_) | Form::Voxels(_) => surrounds(&whole),
    }
}

/// An odd winding number is inside, whichever way the faces are wound. An even one other than zero
/// is where the mesh overlaps itself, or else comes of faces that are wound against their
/// neighbours. Only the first is the same in every direction.
fn is_inside(winding_number: &dyn Fn(Vec3) -> i32) -> bool {
    let [first, second] = [0, 1].each(|index| winding_number(DIRECTIONS[index]));
    let winding = if (first - second) % 2 == 0 { first } else { winding_number(DIRECTIONS[2]) };
    let octant =
        |signs: u32| Vec3::from([1, 2, 4].each(|bit| [1.0, -1.0][(signs & bit != 0) as usize]));
    let mut around = (0..8).flat_map(|signs| DIRECTIONS.each(|along| along.times(octant(signs))));
    // A ray with an odd count left through a crack, and says nothing.
    let agrees = |other: i32| other == winding || other % 2 != 0;
    winding % 2 != 0 || winding != 0 && around.all(|direction| agrees(winding_number(direction)))
}

/// The backs of faces that a ray from the origin crosses, less the fronts.
fn winding_number(body: &Placed<'_>, surface: Surface<'_>, direction: Vec3, extent: f64) -> i32 {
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
    let course = Course::new(&line, surface);
    let (probe, ray) = (course.probe(), Sheared::new(&course));
    let mut count = 0;
    surface.walk(
        course.limit(limit),
        |boxes, key_limit| probe.test(boxes, key_limit),
        |packet, key_limit| {
            let sign = |is_front: bool| if is_front { -1 } else { 1 };
            let crossing = |lane: usize| match ray.frame.cross(&line, packet, lane, limit) {
                Crossing::Miss => 0,
                Crossing::At { .. } => {
                    let [a, b, c] = packet.triangle(lane).each(Vec3::from);
                    sign((b - a).cross(c - a).dot(line.direction) < 0.0)
                }
                // Only a triangle or a polygon has sides; a solid part is both entered and left.
                Crossing::Unsure => cast
                    .at_piece(&Piece::numbered(body, packet.pieces[lane]), limit)
                    .and_then(|hit| hit.side)
                    .map_or(0, |side| sign(side == Side::Front)),
            };
            count += bits(ray.candidates(packet)).map(crossing).sum::<i32>();
            key_limit
        },
    );
    count
}
