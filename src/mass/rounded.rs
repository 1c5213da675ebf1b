//! The exact moments of a polytope with a margin, by Steiner's partition: the polytope, a prism on
//! each face, a wedge of a cylinder on each edge, and a sector of a ball on each vertex.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use nalgebra::Point3;

use crate::hull::convex_hull;
use crate::math::points::{edges, fan, vector_area};
use crate::math::{Affine, Each, Mat3, Moments, RawMoments, Vec3};
use crate::sort::sort_by_key;

/// `vertices` are in the local frame, and `margin` is in the world.
pub(super) fn moments(vertices: &[Point3<f32>], frame: &Affine, margin: f64) -> Moments {
    let hull = convex_hull(vertices);
    let local = |rank: u32| Vec3::from(vertices[hull.vertices[rank as usize] as usize]);
    let point = |rank: u32| frame.linear * (local(rank) - local(0));
    let (origin, count) = (frame.apply(local(0)), hull.vertices.len() as u32);
    if count < 3 {
        return Moments::capsule([origin, origin + point(count - 1)], margin);
    }
    // Mirroring turns every face's corners clockwise.
    let handedness = 1f64.copysign(frame.linear.determinant());
    let is_flat = hull.faces().len() == 2;
    let corner = |rank: u32| RawMoments::simplex(&[point(rank)], 1.0);

    let (mut sum, mut half_edges) = (RawMoments::ZERO, Vec::new());
    for face in hull.faces() {
        let local_normal = vector_area(face.iter().map(|&rank| local(rank)));
        let normal = (frame.linear.inverse_transpose() * local_normal).unit_or_up();
        let height = RawMoments::simplex(&[Vec3::ZERO, normal * margin], margin);
        for [a, b, c] in fan(face).map(|corners| corners.each(point)) {
            if !is_flat {
                sum += RawMoments::cone(if handedness > 0.0 { [a, b, c] } else { [a, c, b] });
            }
            sum += RawMoments::simplex(&[a, b, c], vector_area([a, b, c]).length()).swept(&height);
        }
        // A sector's solid angle is a full turn less the angles of the faces at its vertex.
        for ([before, at], &after) in edges(face).zip(face.iter().cycle().skip(2)) {
            let angle = angle_between(point(before) - point(at), point(after) - point(at));
            sum += corner(at).swept(&sector_by_angle(-angle, margin));
            half_edges.push(([before, at], normal));
        }
    }
    sum += (0..count).map(|rank| corner(rank).swept(&sector_by_angle(TAU, margin))).sum();

    sort_by_key(&mut half_edges, |entry| entry.0);
    for &([from, to], left) in half_edges.iter().filter(|([from, to], _)| from < to) {
        let right = half_edges[half_edges.partition_point(|entry| entry.0 < [to, from])].1;
        let along = (point(to) - point(from)).unit_or_up();
        let arc = Arc::new(along * handedness, left, right);
        let edge =
            RawMoments::simplex(&[point(from), point(to)], (point(to) - point(from)).length());
        sum += edge.swept(&arc.wedge(margin));
        sum += corner(from).swept(&arc.sector_by_side(-along, margin));
        sum += corner(to).swept(&arc.sector_by_side(along, margin));
    }
    sum.centered(origin)
}

fn angle_between(first: Vec3, second: Vec3) -> f64 {
    libm::atan2(first.cross(second).length(), first.dot(second))
}

/// By the divergence theorem, a sector's moments are a term in its solid angle and one for each of
/// its flat sides. This is the first.
fn sector_by_angle(solid_angle: f64, radius: f64) -> RawMoments {
    let volume = solid_angle * radius * radius * radius / 3.0;
    RawMoments {
        volume,
        first: Vec3::ZERO,
        second: Mat3::IDENTITY * (volume * radius * radius / 5.0),
    }
}

/// The integrals of 1, `n` and `n nᵀ` over the normals `n` of an edge.
struct Arc(RawMoments);

impl Arc {
    /// `start` turns to `end` counter-clockwise about `axis`, by half a turn at most.
    fn new(axis: Vec3, start: Vec3, end: Vec3) -> Self {
        let angle = angle_between(start, end);
        let at_end = |normal: Vec3| Mat3::outer(normal, axis.cross(normal)).symmetrized();
        let plane = Mat3::IDENTITY + Mat3::outer(axis, -axis);
        let second = (plane * angle + at_end(start) + at_end(end) * -1.0) * 0.5;
        Self(RawMoments { volume: angle, first: axis.cross(start - end), second })
    }

    /// The slice of a disc that the normals span.
    fn wedge(&self, radius: f64) -> RawMoments {
        let (RawMoments { volume, first, second }, squared) = (self.0, radius * radius);
        RawMoments {
            volume: volume * squared / 2.0,
            first: first * (squared * radius / 3.0),
            second: second * (squared * squared / 4.0),
        }
    }

    /// The term of a sector that has this arc as a side, and lies toward `inward` of it.
    fn sector_by_side(&self, inward: Vec3, radius: f64) -> RawMoments {
        let fourth = radius * radius * radius * radius;
        RawMoments {
            volume: 0.0,
            first: inward * (self.0.volume * fourth / 8.0),
            second: Mat3::outer(inward, self.0.first).symmetrized() * (fourth * radius / 15.0),
        }
    }
}
