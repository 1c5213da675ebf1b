//! The depth of overlapping convex sets, by van den Bergen's expanding polytope algorithm (2001).
//!
//! A polytope grows inside the difference. Its nearest face bounds the depth from below, and the
//! support along any direction bounds it from above.

use super::nearest::area_normal;
use super::polytope::{EpaPolytope, INLINE_VERTICES, MAX_VERTICES};
use super::simplex::Simplex;
use super::{Difference, Request, SeparatingAxis, Separation, Vertex, gjk};
use crate::math::{Vec3, max, min};

/// A goal finer than this may allocate, and go on to [`MAX_VERTICES`].
const FINE_ERROR: f64 = 1e-4;

/// Measures an overlap, from a `simplex` that holds the origin or all but does, at `contact`.
#[inline(never)]
pub(super) fn expand(
    cores: &impl Difference,
    simplex: &Simplex,
    contact: Vertex,
    radius: f64,
    start: Vec3,
    request: &Request,
) -> Result<Separation, SeparatingAxis> {
    let mut polytope = EpaPolytope::new();
    simplex.vertices().for_each(|&vertex| polytope.vertices.push(vertex));
    let outside = if polytope.vertices.len() < 4 { contact.point.length() } else { 0.0 };
    // The two are known to touch, and no rounding of a user's support may undo that.
    let mut upper = min(outside - radius, request.tolerance);
    while polytope.vertices.len() < 4 {
        let outward = off_the_span(&polytope.vertices).facing(-start);
        let vertex = cores.support(outward);
        // The difference ends here: the cores only touch, or both are flat.
        if (vertex.point - contact.point).dot(outward) <= request.tolerance {
            let lower = min(-vertex.point.dot(outward) - radius, upper);
            return Ok(Separation::at(contact, -outward, lower, upper));
        }
        polytope.vertices.push(vertex);
    }
    polytope.close_tetrahedron();
    let max_vertices = if request.max_error < FINE_ERROR { MAX_VERTICES } else { INLINE_VERTICES };
    // The best bound is the second. A worse one is written to the first, which spares a branch.
    let mut bounds = [SeparatingAxis { axis: start, lower: f64::NEG_INFINITY }; 2];
    while let Some((index, face)) = polytope.nearest_face() {
        let vertex = cores.support(face.normal);
        let height = vertex.point.dot(face.normal);
        let here =
            SeparatingAxis { axis: -face.normal, lower: min(-height - radius, request.tolerance) };
        if here.lower > request.cutoff {
            return Err(here);
        }
        if face.distance > 0.0 {
            upper = -face.distance - radius;
        }
        if height - face.distance
            <= max(request.max_error * (face.distance + radius), request.tolerance)
        {
            let witness = polytope.point_on(index, face.normal * face.distance);
            return Ok(Separation::at(witness, here.axis, here.lower, upper));
        }
        bounds[usize::from(here.lower > bounds[1].lower)] = here;
        if polytope.vertices.len() == max_vertices || !polytope.add(vertex, index) {
            break;
        }
    }
    Ok(settle(cores, bounds[1].axis.unit_or_up(), radius, upper, request))
}

/// The difference, with the first core moved by a vector.
struct Moved<'a>(&'a dyn Difference, Vec3);

impl Difference for Moved<'_> {
    fn support(&self, direction: Vec3) -> Vertex {
        let vertex = self.0.support(direction);
        Vertex { point: vertex.point + self.1, ..vertex }
    }
}

/// The best answer once the polytope can grow no more, as with concentric round shapes. Moving
/// the first core just clear along `normal` gives closest points, and a normal that is no worse.
#[cold]
fn settle(
    cores: &dyn Difference,
    mut normal: Vec3,
    radius: f64,
    upper: f64,
    request: &Request,
) -> Separation {
    const ROUNDS: usize = 12;
    const JUST_CLEAR: f64 = 1e-4;
    let fine = Request { max_error: JUST_CLEAR, cutoff: f64::INFINITY, depth: false, ..*request };
    let mut witness = cores.support(-normal);
    let mut depth = -witness.point.dot(normal);
    for _ in 0..ROUNDS {
        let shift = normal * (depth * (1.0 + JUST_CLEAR) + 4.0 * request.tolerance);
        let Ok(separation) = gjk::separate(&Moved(cores, shift), 0.0, normal, &fine) else { break };
        witness =
            Vertex { point: separation.first - separation.second - shift, first: separation.first };
        let next = -cores.support(-separation.normal).point.dot(separation.normal);
        if next >= depth {
            break;
        }
        (normal, depth) = (separation.normal, next);
    }
    Separation::at(witness, normal, min(-depth - radius, upper), upper)
}

/// A unit vector square to the point, line or plane that `vertices` span.
fn off_the_span(vertices: &[Vertex]) -> Vec3 {
    match vertices {
        [a, b] => (b.point - a.point).perpendicular(),
        [a, b, c] => area_normal(b.point - a.point, c.point - a.point).unit_or_up(),
        _ => Vec3::Y,
    }
}
