//! Rays that pass over few cells of a height field, as a probe for the ground does. Each cell's
//! two triangles are tested side by side, and no tree is walked.

use core::hint::select_unpredictable;

use wide::f64x2;

use super::ray_surface::{Crossed, Unsure};
use crate::math::lanes::MinMax;
use crate::math::tolerance::RESOLUTION;
use crate::math::{Each, Vec3, bits, clamp, max, min};
use crate::ray::Line;
use crate::shape::HeightFieldData;

/// Past this many cells, the tree is quicker.
const MAX_CELLS: usize = 9;

/// Unsure for a ray over many cells, and for one that meets the surface within rounding of an edge
/// or of its own ends.
#[inline]
pub(super) fn cross_few_cells(
    field: &HeightFieldData,
    line: &Line,
) -> Result<Option<Crossed>, Unsure> {
    // This is more than the slack that a search of the tree allows.
    let band = 4.0 * RESOLUTION * (line.origin.abs().largest() + f64::from(field.magnitude));
    let cells_between = |enter: f64, leave: f64| {
        let (start, end, pad) = (line.at(enter), line.at(leave), Vec3::splat(band));
        let [columns, rows] = field.cells_under(start.min(end) - pad, start.max(end) + pad);
        let count = (columns[1] - columns[0] + 1) * (rows[1] - rows[0] + 1);
        if count <= MAX_CELLS { Ok((columns, rows, count)) } else { Err(Unsure) }
    };
    let (columns, rows, count) = cells_between(0.0, line.limit).or_else(|_| {
        let [low, high] = field.bounds().corners();
        let [to_low, to_high] =
            [low.y - band, high.y + band].each(|y| (y - line.origin.y) / line.direction.y);
        let [enter, leave] =
            [min(to_low, to_high), max(to_low, to_high)].each(|t| clamp(t, 0.0, line.limit));
        cells_between(enter, leave)
    })?;
    let (mut found, mut cell) = (None, [columns[0], rows[0]]);
    // One loop has one end to mispredict, where two would have several.
    for _ in 0..count {
        cross_cell(field, cell, line, band, &mut found)?;
        let wraps = cell[0] == columns[1];
        cell = [select_unpredictable(wraps, columns[0], cell[0] + 1), cell[1] + usize::from(wraps)];
    }
    Ok(found)
}

/// Each lane sees its triangle from the square corner, along the sides of the cell.
#[inline]
fn cross_cell(
    field: &HeightFieldData,
    cell: [usize; 2],
    line: &Line,
    band: f64,
    found: &mut Option<Crossed>,
) -> Result<(), Unsure> {
    let (xs, zs, [a, b, c, d]) = field.cell(cell);
    let pair = |values: [f32; 2]| f64x2::from_array(values.each(f64::from));
    let ([x, y, z], band) = (line.origin.to_array().each(f64x2::splat), f64x2::splat(band));
    let [step_x, step_y, step_z] = line.direction.to_array().each(f64x2::splat);
    let per_side = |[near, far]: [f32; 2]| f64x2::ONE / (pair([far, near]) - pair([near, far]));
    let (per_x, per_z, corner) = (per_side(xs), per_side(zs), pair([a, d]));
    let (x, z) = (x - pair(xs), z - pair(zs));
    let (slope_x, slope_z) = ((pair([b, c]) - corner) * per_x, (pair([c, b]) - corner) * per_z);
    let height = y - corner - slope_x * x - slope_z * z;
    let approach = slope_x * step_x + slope_z * step_z - step_y;
    let last_height = height - approach * f64x2::splat(line.limit);
    let (lowest, highest) = (height.lane_min(last_height), height.lane_max(last_height));
    let thickness = band * (f64x2::ONE + slope_x.abs() + slope_z.abs());

    let t = height / approach;
    let (u, v) = ((x + step_x * t) * per_x, (z + step_z * t) * per_z);
    let inset = u.lane_min(v).lane_min(f64x2::ONE - u - v);
    let drift = (step_x * per_x).abs() + (step_z * per_z).abs();
    let doubt = band * (per_x.abs() + per_z.abs()) + drift * thickness / approach.abs();
    // A cell of no width gives NaN, which is neither a miss nor a hit.
    let misses = lowest.simd_gt(thickness) | highest.simd_lt(-thickness) | inset.simd_lt(-doubt);
    let number = field.cell_number(cell);
    if misses.all() || field.is_hole(number) {
        return Ok(());
    }
    let hits = lowest.simd_lt(-thickness) & highest.simd_gt(thickness) & inset.simd_gt(doubt);
    if !(hits | misses).all() {
        return Err(Unsure);
    }
    for half in bits(hits.to_bitmask()) {
        let [t, u, v, slope_x, slope_z, approach] =
            [t, u, v, slope_x, slope_z, approach].each(|lanes| lanes.as_array()[half & 1]);
        if found.is_none_or(|old| t < old.t) && (!line.front_only || approach > 0.0) {
            let weights = [Vec3::new(1.0 - u - v, v, u), Vec3::new(v, u, 1.0 - u - v)][half & 1];
            let (piece, front) = ((2 * number + half) as u32, Vec3::new(-slope_x, 1.0, -slope_z));
            let vertices = Some(field.vertex_numbers(piece as usize));
            *found = Some(Crossed { t: min(t, line.limit), piece, vertices, weights, front });
        }
    }
    Ok(())
}
