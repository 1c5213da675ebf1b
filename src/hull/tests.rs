//! Checks against brute force in integers, which shares no arithmetic with the hull.

use alloc::collections::BTreeSet;
use alloc::{vec, vec::Vec};

use nalgebra::{Point3, Vector3};

use super::predicates::{ExactPlane, turn};
use super::{ConvexHull, convex_hull};
use crate::random::Random;

type Exact = Vector3<i128>;

impl Random {
    fn within(&mut self, reach: i128) -> i128 {
        i128::from(self.bits()) % (2 * reach + 1) - reach
    }

    fn point(&mut self, reach: i128) -> Exact {
        Exact::from_fn(|_, _| self.within(reach))
    }
}

fn floats(points: &[Exact], scale: f32) -> Vec<Point3<f32>> {
    points.iter().map(|point| point.map(|value| value as f32 * scale).into()).collect()
}

fn faces(hull: &ConvexHull) -> impl Iterator<Item = &[u32]> {
    hull.starts.windows(2).map(|ends| &hull.corners[ends[0] as usize..ends[1] as usize])
}

/// A closed surface of strictly convex faces that hold every point, with no two in one plane, can
/// only be the hull.
fn check(points: &[Exact], scale: f32) -> ConvexHull {
    let hull = convex_hull(&floats(points, scale));
    assert!(hull.vertices.is_sorted_by(|first, second| first < second));
    let at = |corner: u32| points[hull.vertices[corner as usize] as usize];
    if hull.starts == [0] {
        let (start, end) = (at(0), at(hull.vertices.len() as u32 - 1));
        assert_eq!(hull.vertices.len(), if start == end { 1 } else { 2 });
        for point in points {
            assert_eq!((point - start).cross(&(end - start)), Exact::zeros());
            assert!((point - start).dot(&(point - end)) <= 0);
        }
        return hull;
    }
    let mut edges = BTreeSet::new();
    for face in faces(&hull) {
        let origin = at(face[0]);
        let normal = (at(face[1]) - origin).cross(&(at(face[2]) - origin));
        let height = |point: Exact| normal.dot(&(point - origin));
        assert!(points.iter().all(|&point| height(point) <= 0));
        let level = (0..hull.vertices.len() as u32).filter(|&vertex| height(at(vertex)) == 0);
        assert_eq!(level.collect::<BTreeSet<_>>(), face.iter().copied().collect());
        for (index, &from) in face.iter().enumerate() {
            let to = face[(index + 1) % face.len()];
            assert!(edges.insert((from, to)));
            let left = |point: Exact| {
                (at(to) - at(from)).cross(&(point - at(from))).dot(&normal.map(i128::signum))
            };
            assert!(face.iter().all(|&other| other == from || other == to || left(at(other)) > 0));
            assert!(points.iter().all(|&point| height(point) < 0 || left(point) >= 0));
        }
    }
    assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
    assert_eq!(hull.vertices.len() + faces(&hull).count(), edges.len() / 2 + 2);
    hull
}

#[test]
fn crowded_lattices_at_every_scale() {
    let mut random = Random(1);
    for round in 0..3000 {
        let reach = [1, 2, 5, 1000][round % 4];
        let points: Vec<_> = (0..=round % 61).map(|_| random.point(reach)).collect();
        check(&points, [1.0, f32::from_bits(1), 8_388_608.0][round % 3]);
    }
}

#[test]
fn slanted_points_lines_planes_and_boxes() {
    let mut random = Random(2);
    for round in 0..2000 {
        let origin = random.point(1 << 22);
        let axes: Vec<_> = (0..round % 4).map(|_| random.point(1 << 20)).collect();
        let mut points: Vec<_> = (0..=round % 43)
            .map(|_| axes.iter().fold(origin, |sum, axis| sum + axis * random.within(3)))
            .collect();
        check(&points, 1.0);
        points[0].x += 1;
        check(&points, 1.0);
    }
}

#[test]
fn a_grid_gives_a_cube() {
    let points: Vec<_> = (0..8000).map(|at| Exact::new(at % 20, at / 20 % 20, at / 400)).collect();
    let hull = check(&points, 1.0);
    assert_eq!(hull.vertices, [0, 19, 380, 399, 7600, 7619, 7980, 7999]);
    assert_eq!(hull.starts, [0, 4, 8, 12, 16, 20, 24]);
}

#[test]
fn a_cloud_large_enough_to_be_reordered() {
    let mut random = Random(4);
    check(&(0..17_000).map(|_| random.point(1000)).collect::<Vec<_>>(), 1.0);
}

#[test]
fn vertices_of_high_degree() {
    let mut random = Random(3);
    let ring = |y| (-60..=60).map(move |x| Exact::new(x, y, x * x));
    assert_eq!(check(&ring(0).chain(ring(7)).collect::<Vec<_>>(), 1.0).vertices.len(), 242);
    for _ in 0..40 {
        let mut points: Vec<_> = ring(0).collect();
        points.extend((0..8).map(|_| random.point(30) + Exact::new(0, 0, 1800)));
        check(&points, 1.0);
    }
}

#[test]
fn every_point_of_a_paraboloid_is_extreme() {
    let lift = |x: i128, y: i128| Exact::new(x, y, x * x + y * y);
    let points: Vec<_> = (0..625).map(|at| lift(at % 25 - 12, at / 25 - 12)).collect();
    assert_eq!(check(&points, 1.0).vertices.len(), 625);
}

#[test]
fn the_two_zeros_are_one_place() {
    let mut points = vec![Point3::new(0.0, 0.0, 0.0), Point3::new(-0.0, -0.0, 0.0)];
    assert_eq!(convex_hull(&points).vertices, [0]);
    points.extend([Point3::new(-0.0, 1.0, 0.0), Point3::new(1.0, -0.0, 0.0)]);
    assert_eq!(convex_hull(&points).vertices, [0, 2, 3]);
}

#[test]
fn a_denormal_step_off_a_huge_plane_is_seen() {
    let tiny = f32::from_bits(1);
    let corners = [[1e10, -1e10, 0.0], [0.0, 1e10, -1e10], [-1e10, 0.0, 1e10]].map(Point3::from);
    for step in [-1, 0, 1] {
        // The plane is x + y + z = 0.
        let point = Point3::new(0.3, -0.3, step as f32 * tiny);
        assert_eq!(ExactPlane::through(corners).side(point), step.cmp(&0));
        let diagonal = [[-1e10, -1e10, 0.0], [1e10, 1e10, 0.0], [0.0, step as f32 * tiny, 0.0]];
        assert_eq!(turn(diagonal.map(Point3::from), 2), step.cmp(&0));
        let hull = convex_hull(&[corners[0], corners[1], corners[2], point]);
        assert_eq!(faces(&hull).count(), if step == 0 { 2 } else { 4 });
    }
}
