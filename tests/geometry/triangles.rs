//! Points and rays against triangles, one at a time in `f64`, and surfaces to try that on.

use graze3d::Object;
use graze3d::shape::{HeightField, Mesh};

use crate::random::Random;
use crate::sites::to_world;
use crate::vector::Vector;

pub type Corners = [Vector; 3];

pub fn to_segment(point: Vector, start: Vector, end: Vector) -> f64 {
    let (edge, offset) = (end - start, point - start);
    let share = if start == end { 0.0 } else { offset.dot(edge) / edge.dot(edge) };
    (offset - edge * share.clamp(0.0, 1.0)).length()
}

pub fn to_edges(point: Vector, [a, b, c]: Corners) -> f64 {
    to_segment(point, a, b).min(to_segment(point, b, c)).min(to_segment(point, c, a))
}

/// Rounding tilts a sliver's cross product along its length, so that part is taken out.
pub fn front([a, b, c]: Corners) -> Vector {
    let longer = if (b - a).length() > (c - a).length() { b - a } else { c - a };
    (b - a).cross(c - a).across(longer.unit()).unit()
}

fn is_over(point: Vector, corners @ [a, b, c]: Corners) -> bool {
    let is_left =
        |(from, to): (Vector, Vector)| (to - from).cross(point - from).dot(front(corners));
    [(a, b), (b, c), (c, a)].into_iter().all(|edge| is_left(edge) > 0.0)
}

pub fn to_triangle(point: Vector, corners: Corners) -> f64 {
    match is_over(point, corners) {
        true => (point - corners[0]).dot(front(corners)).abs(),
        false => to_edges(point, corners),
    }
}

/// When the endless line passes through the triangle.
pub fn crossing(origin: Vector, direction: Vector, corners: Corners) -> Option<f64> {
    let t = (corners[0] - origin).dot(front(corners)) / direction.dot(front(corners));
    (t.is_finite() && is_over(origin + direction * t, corners)).then_some(t)
}

/// A few cells, which are flat, rough or steep. Some have holes, and some a sample that has been
/// moved far past all the others.
pub fn field(length: f32, random: &mut Random) -> HeightField {
    let samples = [2 + random.below(9), 2 + random.below(9)];
    let relief = [0.0, 0.1, 0.1, 2.0][random.below(4)] * length;
    let heights: Vec<_> =
        (0..samples[0] * samples[1]).map(|_| random.between(-relief, relief)).collect();
    let mut field = HeightField::new(samples, [2.0 * length, 1.4 * length], heights).unwrap();
    for _ in 0..random.below(2) * 5 {
        _ = field.cut_hole(samples.map(|count| random.below(count - 1)));
    }
    if random.below(4) == 0 {
        field.set_height(samples.map(|count| random.below(count)), 6.0 * length).unwrap();
    }
    field
}

/// The triangles of a [`field`], deformed into place from a far smaller mesh.
pub fn mesh(length: f32, random: &mut Random) -> Mesh {
    let field = field(length, random);
    let corners = (0..2 * field.heights().len()).filter_map(|part| field.triangle(part));
    let vertices: Vec<_> = corners.flatten().collect();
    let triangles = (0..vertices.len() as u32 / 3).map(|at| [0, 1, 2].map(|step| 3 * at + step));
    let mut mesh =
        Mesh::from_triangles(vertices.iter().map(|vertex| vertex * 1e-6), triangles).unwrap();
    mesh.deform(vertices).unwrap();
    mesh
}

/// The parts of a placed [`field`] or [`mesh`], with their corners in the world.
pub fn parts(object: &Object) -> Vec<(usize, Corners)> {
    let local: Vec<_> = match object.geometry().downcast_ref::<HeightField>() {
        Some(field) => (0..2 * field.heights().len()).map(|part| field.triangle(part)).collect(),
        None => {
            let vertices = object.geometry().downcast_ref::<Mesh>().unwrap().vertices();
            vertices.as_chunks().0.iter().copied().map(Some).collect()
        }
    };
    let placed = |(part, corners): (usize, Option<[_; 3]>)| {
        Some((part, corners?.map(|corner| to_world(object, corner))))
    };
    local.into_iter().enumerate().filter_map(placed).collect()
}

/// A corner, a point of an edge, or one inside.
pub fn spot([a, b, c]: Corners, random: &mut Random) -> Vector {
    let [u, v] = [(); 2].map(|()| f64::from(random.between(0.0, 1.0)));
    let [a, b, c] = [[a, b, c], [b, c, a], [c, a, b]][random.below(3)];
    let [u, v] = [[0.0, 0.0], [u, 0.0], [u, v], [u, v]][random.below(4)];
    a + (b - a + (c - b) * v) * u
}
