//! The moments of a grid of voxels.

use alloc::{vec, vec::Vec};

use super::layer;
use crate::error::Error;
use crate::limits::{self, MAX_WEIGHED_VOXEL_FACES};
use crate::math::{Affine, Each, Mat3, Moments, Vec3};
use crate::shape::solid::Shell;
use crate::shape::{Cell, Placed, VoxelData};

/// Of a flat grid, as a share of its margin. It adds less than 0.3% to the layer.
const LEAST_THICKNESS: f64 = 1e-3;

pub(super) fn moments(grid: &VoxelData, placed: &Placed<'_>) -> Result<Moments, Error> {
    let margin = if placed.margin > 0.0 && grid.occupancy.solid_count > 0 {
        let (vertices, triangles) = boundary(grid)?;
        let frame = cell_frame(grid, placed, thickened(grid, placed));
        layer::moments(&vertices, [Shell::closed(triangles)].into(), &frame, placed.margin)
    } else {
        Moments::ZERO
    };
    Ok(in_cells(grid).transformed(&cell_frame(grid, placed, grid.size)) + margin)
}

/// Takes whole numbers to the corners of cells of this `size`. The solid ones keep their middle.
fn cell_frame(grid: &VoxelData, placed: &Placed<'_>, size: Vec3) -> Affine {
    let [low, high] = solid_corners(grid);
    let translation = grid.corner([0; 3]) - low.lerp(high, 0.5).times(size - grid.size);
    placed.frame.after(&Affine { linear: Mat3::IDENTITY.scaled(size), translation })
}

/// The size of a cell, but not so small that opposite faces coincide, since the layer could not
/// tell which is the nearer.
fn thickened(grid: &VoxelData, placed: &Placed<'_>) -> Vec3 {
    let [low, high] = solid_corners(grid);
    let stretch = placed.frame.linear.column_lengths().times(high - low);
    grid.size.max(stretch.map(|length| LEAST_THICKNESS * placed.margin / length))
}

fn solid_corners(grid: &VoxelData) -> [Vec3; 2] {
    grid.occupancy.solid.each(|cell| cell.each(f64::from).into())
}

/// Each run of solid cells along x is one box.
fn in_cells(grid: &VoxelData) -> Moments {
    let [low, high] = grid.occupancy.solid;
    let mut sum = Moments::ZERO;
    for (y, z) in (low[2]..high[2]).flat_map(|z| (low[1]..high[1]).map(move |y| (y, z))) {
        let mut start = low[0];
        for x in low[0]..=high[0] {
            if x < high[0] && grid.occupancy.is_solid([x, y, z]) {
                continue;
            }
            if x > start {
                let size = Vec3::new(f64::from(x - start), 1.0, 1.0);
                let center = Vec3::from([start, y, z].map(f64::from)) + size * 0.5;
                sum =
                    sum + Moments { center, ..Moments::symmetric(size.x, size.times(size) / 12.0) };
            }
            start = x + 1;
        }
    }
    sum
}

/// The faces between solid and empty cells, welded and facing out.
fn boundary(grid: &VoxelData) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), Error> {
    let moved = |mut cell: Cell, axis: usize, step: i32| {
        cell[axis % 3] = cell[axis % 3].wrapping_add_signed(step);
        cell
    };
    let mut faces: Vec<[Cell; 4]> = Vec::new();
    grid.occupancy.each_exposed(&mut |cell| {
        for (axis, step) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let next = moved(cell, axis, step);
            if faces.len() > MAX_WEIGHED_VOXEL_FACES
                || grid.occupancy.spans(next) && grid.occupancy.is_solid(next)
            {
                continue;
            }
            let (first, [across, along]) = if step > 0 { (next, [1, 2]) } else { (cell, [2, 1]) };
            let second = moved(first, axis + across, 1);
            faces.push([
                first,
                second,
                moved(second, axis + along, 1),
                moved(first, axis + along, 1),
            ]);
        }
    });
    limits::count(
        "the number of open faces of voxels with a margin",
        faces.len(),
        MAX_WEIGHED_VOXEL_FACES,
    )?;
    // A corner's coordinates are at most 2^16, so three fit in a word.
    let key = |[x, y, z]: Cell| u64::from(x) << 40 | u64::from(y) << 20 | u64::from(z);
    let mut keys: Vec<u64> = faces.as_flattened().iter().map(|&corner| key(corner)).collect();
    keys.sort_unstable();
    keys.dedup();
    let (mut vertices, mut triangles) = (vec![Vec3::ZERO; keys.len()], Vec::new());
    for face in faces {
        let [a, b, c, d] = face.each(|corner| {
            let rank = keys.partition_point(|&other| other < key(corner));
            vertices[rank] = corner.each(f64::from).into();
            rank as u32
        });
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    Ok((vertices, triangles))
}
