//! A level's triangles, and geometry on them that owes nothing to the library.

use std::collections::HashMap;

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Mesh, Part};

use crate::support::random::Random;
use crate::{BERTH, HALF_HEIGHT, RADIUS};

pub type Vector = Vector3<f64>;
pub type Triangle = [Vector; 3];

/// A level's triangles, by the square metres that they lie over.
pub struct Level {
    triangles: Vec<Triangle>,
    cells: HashMap<[i32; 2], Vec<usize>>,
}

fn corners(points: &[Vector]) -> [Vector; 2] {
    points.iter().fold([points[0]; 2], |[low, high], point| [low.inf(point), high.sup(point)])
}

fn cells([low, high]: [Vector; 2]) -> impl Iterator<Item = [i32; 2]> {
    let span = move |axis: usize| low[axis].floor() as i32..=high[axis].floor() as i32;
    span(0).flat_map(move |x| span(2).map(move |z| [x, z]))
}

/// Faces up, and is zero for a collapsed triangle.
pub fn normal([a, b, c]: &Triangle) -> Vector {
    let normal = (b - a).cross(&(c - a)).try_normalize(1e-12).unwrap_or_default();
    normal * normal.y.signum()
}

pub fn crosses(triangle @ [a, b, c]: &Triangle, from: Vector, to: Vector) -> bool {
    let [before, after] = [from, to].map(|end| (end - a).dot(&normal(triangle)));
    let sides =
        [(a, b), (b, c), (c, a)].map(|(p, q)| (p - from).cross(&(q - from)).dot(&(to - from)));
    before * after < 0.0
        && (sides.iter().all(|side| *side >= 0.0) || sides.iter().all(|side| *side <= 0.0))
}

/// By separating axes.
fn meets_box(triangle: &Triangle, [low, high]: [Vector; 2]) -> bool {
    let (middle, half) = ((low + high) / 2.0, (high - low) / 2.0);
    let axes = [Vector::x(), Vector::y(), Vector::z()];
    let edges = [0, 1, 2].map(|index| triangle[index] - triangle[(index + 1) % 3]);
    let crossed = edges.iter().flat_map(|edge| axes.map(|axis| axis.cross(edge)));
    axes.into_iter().chain([normal(triangle)]).chain(crossed).all(|axis| {
        let heights = Vector::from(triangle.map(|corner| (corner - middle).dot(&axis)));
        heights.min().max(-heights.max()) <= half.dot(&axis.abs())
    })
}

impl Level {
    pub fn new(mesh: &Mesh) -> Self {
        let faces = mesh.parts().flat_map(|part| match part {
            Part::Triangle(triangle) => vec![triangle],
            Part::Face(triangles) => triangles.to_vec(),
            Part::Polygon(ring) => ring[1..].windows(2).map(|to| [ring[0], to[0], to[1]]).collect(),
            _ => Vec::new(),
        });
        let vertex = |index: u32| mesh.vertices()[index as usize].coords.cast();
        let triangles: Vec<Triangle> = faces.map(|face| face.map(vertex)).collect();
        let mut level = Self { triangles, cells: HashMap::new() };
        for (index, triangle) in level.triangles.iter().enumerate() {
            cells(corners(triangle))
                .for_each(|cell| level.cells.entry(cell).or_default().push(index));
        }
        level
    }

    /// The triangles in the box that holds `points` with `half` to spare.
    pub fn near(&self, points: &[Vector], half: Vector) -> Vec<&Triangle> {
        let [low, high] = corners(points);
        let bounds = [low - half, high + half];
        let mut indices: Vec<_> =
            cells(bounds).filter_map(|cell| self.cells.get(&cell)).flatten().collect();
        indices.sort_unstable();
        indices.dedup();
        let triangles = indices.into_iter().map(|index| &self.triangles[*index]);
        triangles.filter(|triangle| meets_box(triangle, bounds)).collect()
    }

    /// A place with room to stand, above a random point of the floors.
    pub fn spawn(&self, random: &mut Random) -> Option<Vector> {
        let area = |[a, b, c]: &Triangle| (b - a).cross(&(c - a)).norm();
        let floors = || self.triangles.iter().filter(|triangle| normal(triangle).y > 0.8);
        let total: f64 = floors().map(area).sum();
        (0..1000).find_map(|_| {
            let mut left = total * f64::from(random.between(0.0, 1.0));
            let [a, b, c] = floors().find(|floor| {
                left -= area(floor);
                left <= 0.0
            })?;
            let [u, v] = [(); 2].map(|()| f64::from(random.between(0.0, 1.0)));
            let place = a.lerp(&b.lerp(c, v), u.sqrt()) + Vector::y() * (HALF_HEIGHT + 0.4);
            self.near(&[place], Vector::new(BERTH, HALF_HEIGHT, BERTH)).is_empty().then_some(place)
        })
    }

    /// Whether a surface cuts the walker's axis, or a cross through its middle.
    pub fn impales(&self, at: Vector) -> bool {
        let half = Vector::new(RADIUS, HALF_HEIGHT, RADIUS);
        let arms = [Vector::x(), Vector::y(), Vector::z()].map(|axis| axis.component_mul(&half));
        let cut =
            |triangle: &&Triangle| arms.iter().any(|arm| crosses(triangle, at - arm, at + arm));
        self.near(&[at], half).iter().any(cut)
    }

    /// Whether every way that the walker's middle could have gone passes through a surface. A slide
    /// bends, so besides the straight way those through one point of a grid are tried.
    pub fn parts(&self, from: Vector, to: Vector) -> bool {
        let spacing = (to - from).norm() / 4.0;
        let blocked =
            |near: &[&Triangle], from, to| near.iter().any(|face| crosses(face, from, to));
        if !blocked(&self.near(&[from, to], Vector::zeros()), from, to) {
            return false;
        }
        let near = self.near(&[from, to], Vector::repeat(2.0 * spacing));
        (0..125).all(|index| {
            let offset = Vector::from([1, 5, 25].map(|unit| f64::from(index / unit % 5 - 2)));
            let via = (from + to) / 2.0 + offset * spacing;
            blocked(&near, from, via) || blocked(&near, via, to)
        })
    }
}

/// Whether the floor ends or has a second storey near the way, so that an edge of it can block.
pub fn has_rim(level: &Level, near: &[&Triangle], way: [Vector; 2]) -> bool {
    let ([low, high], spare) = (corners(&way), Vector::new(BERTH, 2.0, BERTH));
    let bounds = [low - spare, high + spare];
    let edges = near.iter().flat_map(|&&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
    edges.filter(|&[a, b, _]| meets_box(&[a, b, b], bounds)).any(|[a, b, c]| {
        let middle = (a + b) / 2.0;
        let (beyond, give) = (middle + (middle - c).normalize() * 0.01, Vector::y() * 0.02);
        let carries_on = |face: &&Triangle| crosses(face, beyond + give, beyond - give);
        !level.near(&[beyond], give).iter().any(carries_on)
    })
}
