//! The moments of a grid of voxels.

use alloc::vec::Vec;

use super::layer;
use crate::error::Error;
use crate::limits::{self, MAX_WEIGHED_VOXEL_FACES};
use crate::math::{Affine, Mat3, Moments, Vec3};
use crate::shape::solid::Shell;
use crate::shape::{Cell, Placed, VoxelData};

pub(super) fn moments(grid: &VoxelData, placed: &Placed<'_>) -> Result<Moments, Error> {
    // This frame takes the corners of cells to whole numbers.
    let cells =
        Affine { linear: Mat3::IDENTITY.scaled(grid.size), translation: grid.corner([0; 3]) };
    let frame = placed.frame.after(&cells);
    let margin = if placed.margin > 0.0 && grid.occupancy.solid_count > 0 {
        let (vertices, triangles) = boundary(grid)?;
        layer::moments(&vertices, [Shell::closed(triangles)].into(), &frame, placed.margin)
    } else {
        Moments::ZERO
    };
    Ok(in_cells(grid).transformed(&frame) + margin)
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
    let mut corners: Vec<Cell> = faces.as_flattened().into();
    corners.sort_unstable();
    corners.dedup();
    let quads = faces
        .iter()
        .map(|face| face.map(|corner| corners.partition_point(|&at| at < corner) as u32));
    let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Ok((corners.iter().map(|corner| corner.map(f64::from).into()).collect(), triangles))
}
