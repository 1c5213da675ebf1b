//! Plain `f64` geometry that shares no code with either side, to judge where they disagree.

use graze3d::nalgebra::{Matrix3, Vector3};

pub type Point = Vector3<f64>;
pub type Triangle = [Point; 3];

fn edges([a, b, c]: Triangle) -> [[Point; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn point_to_segment(point: Point, [start, end]: [Point; 2]) -> f64 {
    let along = (point - start).dot(&(end - start)) / (end - start).norm_squared();
    (start.lerp(&end, if along > 0.0 { along.min(1.0) } else { 0.0 }) - point).norm()
}

/// Whether the line through `point` along `direction` passes through the triangle.
fn pierces(point: Point, direction: Point, triangle: Triangle) -> bool {
    let sides = edges(triangle).map(|[a, b]| (a - point).cross(&(b - point)).dot(&direction));
    sides.iter().all(|&side| side >= 0.0) != sides.iter().all(|&side| side <= 0.0)
}

fn normal([a, b, c]: Triangle) -> Point {
    (b - a).cross(&(c - a))
}

/// Where `origin + t * direction` meets the triangle, for `t` of 0 or more.
pub fn ray_to_triangle(origin: Point, direction: Point, triangle: Triangle) -> Option<f64> {
    let t = (triangle[0] - origin).dot(&normal(triangle)) / direction.dot(&normal(triangle));
    (t >= 0.0 && pierces(origin, direction, triangle)).then_some(t)
}

pub fn point_to_triangle(point: Point, triangle: Triangle) -> f64 {
    if pierces(point, normal(triangle), triangle) {
        return (point - triangle[0]).dot(&normal(triangle).normalize()).abs();
    }
    edges(triangle).map(|edge| point_to_segment(point, edge)).into_iter().fold(f64::MAX, f64::min)
}

pub fn segment_to_triangle([start, end]: [Point; 2], triangle: Triangle) -> f64 {
    if ray_to_triangle(start, end - start, triangle).is_some_and(|t| t <= 1.0) {
        return 0.0;
    }
    let to_edge = |edge: [Point; 2]| {
        let across = (end - start).cross(&(edge[1] - edge[0]));
        let along = (edge[0] - start).cross(&(edge[1] - edge[0])).dot(&across);
        let along = along / across.norm_squared();
        let inner = start.lerp(&end, if along > 0.0 { along.min(1.0) } else { 0.0 });
        point_to_segment(inner, edge).min(point_to_segment(edge[0], [start, end]))
    };
    let ends = [start, end].map(|point| point_to_triangle(point, triangle));
    edges(triangle).map(to_edge).into_iter().chain(ends).fold(f64::MAX, f64::min)
}

pub fn triangle_to_triangle(first: Triangle, second: Triangle) -> f64 {
    let one_way = |from, to| edges(from).map(|edge| segment_to_triangle(edge, to));
    one_way(first, second).into_iter().chain(one_way(second, first)).fold(f64::MAX, f64::min)
}

/// The point of the simplex that is nearest the origin, by trying each of its faces. Only the
/// corners of that face are kept.
pub fn point_on_simplex(simplex: &mut Vec<Point>) -> Point {
    let inside_face = |mask: usize| {
        let face: Vec<_> =
            (0..simplex.len()).filter(|at| mask >> at & 1 != 0).map(|at| simplex[at]).collect();
        let edge = |at: usize| face.get(at + 1).map_or(Point::zeros(), |corner| corner - face[0]);
        let edges = Matrix3::from_columns(&[0, 1, 2].map(edge));
        let unused =
            Matrix3::from_fn(|row, column| f64::from(row == column && row + 1 >= face.len()));
        let weights =
            (edges.transpose() * edges + unused).lu().solve(&-(edges.transpose() * face[0]))?;
        let point = if face.len() == 4 { Point::zeros() } else { face[0] + edges * weights };
        let is_solved = face.len() < 4 || (face[0] + edges * weights).norm() < 1e-9 * edges.norm();
        (weights.min() >= 0.0 && weights.sum() <= 1.0 && is_solved).then_some((point, face))
    };
    let faces = (1..1 << simplex.len()).filter_map(inside_face);
    let nearest;
    (nearest, *simplex) = faces.min_by(|a, b| a.0.norm().total_cmp(&b.0.norm())).expect("a corner");
    nearest
}
