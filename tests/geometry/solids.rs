//! Meshes whose solids are known, and the ways that files spoil them.

use std::f32::consts::TAU;

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::Mesh;

/// Triangles by their corners, so nothing is welded.
pub type Soup = Vec<[Point3<f32>; 3]>;
/// The least and the greatest corner.
pub type Block = [[f32; 3]; 2];

pub fn mesh(soup: &Soup) -> Mesh {
    let triangles = (0..soup.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    Mesh::from_triangles(soup.as_flattened().iter().copied(), triangles).unwrap()
}

/// Twelve triangles each, facing out. The last four are those at the least and the greatest z.
pub fn blocks(blocks: &[Block]) -> Soup {
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let of = |block: &Block| {
        let corner = |id: usize| Point3::from([0, 1, 2].map(|axis| block[id >> axis & 1][axis]));
        sides
            .map(|side| side.map(corner))
            .into_iter()
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
    };
    blocks.iter().flat_map(of).collect()
}

pub fn distance_to_blocks(blocks: &[Block], point: Point3<f32>) -> f32 {
    let to = |[low, high]: &Block| (point - point.sup(&(*low).into()).inf(&(*high).into())).norm();
    blocks.iter().map(to).fold(f32::MAX, f32::min)
}

/// A surface over the unit square.
pub fn grid([across, along]: [u32; 2], at: impl Fn(f32, f32) -> [f32; 3]) -> Soup {
    let cell = |index: u32| {
        let (u, v) = (index % across, index / across);
        let [a, b, c, d] = [(u, v), (u, v + 1), (u + 1, v + 1), (u + 1, v)]
            .map(|(u, v)| Point3::from(at(u as f32 / across as f32, v as f32 / along as f32)));
        [[a, b, c], [a, c, d]]
    };
    (0..across * along).flat_map(cell).collect()
}

/// A ring of radius 1 about y. Its seams differ by a rounding, as `sin(TAU)` is not 0.
pub fn torus(cells: [u32; 2], thickness: f32) -> Soup {
    grid(cells, |u, v| {
        let out = 1.0 + thickness * (TAU * v).cos();
        [out * (TAU * u).cos(), thickness * (TAU * v).sin(), out * (TAU * u).sin()]
    })
}

/// The unit ball's surface from the bottom up to `top`, where 1 is all of it.
pub fn ball(cells: [u32; 2], top: f32) -> Soup {
    grid(cells, |u, v| {
        let (out, down) = (v * top * TAU / 2.0).sin_cos();
        [out * (TAU * (u % 1.0)).cos(), -down, out * (TAU * (u % 1.0)).sin()]
    })
}

pub fn moved(soup: &Soup, to: impl Fn(Point3<f32>) -> Point3<f32>) -> Soup {
    soup.iter().map(|corners| corners.map(&to)).collect()
}

/// With every `step`th triangle turned over.
pub fn flipped(soup: &Soup, step: usize) -> Soup {
    let mut soup = soup.clone();
    soup.iter_mut().step_by(step).for_each(|corners| corners.swap(1, 2));
    soup
}

/// The same closed surface, written in ways that must not change its solid.
pub fn spoiled(soup: &Soup) -> Vec<(&'static str, Soup)> {
    let [a, b, c] = soup[0];
    let middle = a + (b - a) / 2.0;
    let nudge = |index: usize| Vector3::repeat(2e-7 * (index % 3) as f32);
    let cracked =
        soup.iter().enumerate().map(|(index, corners)| corners.map(|at| at + nudge(index)));
    vec![
        ("clean", soup.clone()),
        ("inside out", flipped(soup, 1)),
        ("wound both ways", flipped(soup, 3)),
        ("repeated", [&soup[..], &soup[..5]].concat()),
        ("double-sided", [soup.clone(), flipped(soup, 1)].concat()),
        ("partly double-sided", [soup.clone(), flipped(&soup[..5].to_vec(), 1)].concat()),
        ("with collapsed triangles", [&soup[..], &[[a, a, b], [c, c, c]]].concat()),
        ("with a T-junction", [&soup[1..], &[[a, middle, c], [middle, b, c]]].concat()),
        ("cracked", cracked.collect()),
    ]
}
