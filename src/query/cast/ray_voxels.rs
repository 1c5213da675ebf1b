//! Rays against bare voxels: a walk from cell to cell (a DDA) that leaps over empty blocks.
//!
//! The walk is in the grid's own units. At each plane that the ray crosses, its place is worked
//! out anew and read as a fixed-point number, so no error builds up. Where it lies on more than one
//! plane, every cell that meets there is looked at, so no ray slips along a face or through an edge.

use super::ray_hit::ExactRayHit;
use super::ray_surface::Unsure;
use crate::math::{Each, Mat3, Vec3, bits, min};
use crate::ray::Line;
use crate::shape::{Cell, VoxelData};

/// Adding this to a place in any grid leaves [`FRACTION`] bits after the point.
const BIAS: f64 = (3 << 17) as f64;
const FRACTION: u32 = 34;
/// The error of a place, relative to the ray's distance from the grid's corner: 16 roundings.
const ROUNDING: f64 = 1.0 / (1u64 << 49) as f64;
/// Past this error, in cells, the walk cannot tell one cell from the next.
const MAX_ERROR: f64 = 1.0 / 64.0;
/// Stands for the reciprocal of zero.
const ENDLESS: f64 = 1e290;

/// Where the walk found a solid cell.
struct CellHit {
    t: f64,
    cell: Cell,
    /// The axis of the face that the ray came in by. None if it started inside.
    axis: Option<usize>,
}

struct VoxelWalk<'a> {
    grid: &'a VoxelData,
    keeps: Option<&'a dyn Fn(Cell) -> bool>,
    direction: [f64; 3],
}

/// For voxels without a margin. `line` is about their position. `inverse_transpose` is that of
/// their matrix, unless that is the identity. `keeps` is the filter on cells, if there is one.
#[inline(never)]
pub(crate) fn cast_at_cells(
    grid: &VoxelData,
    inverse_transpose: Option<&Mat3>,
    line: &Line,
    keeps: Option<&dyn Fn(Cell) -> bool>,
) -> Result<Option<ExactRayHit>, Unsure> {
    let local = inverse_transpose.map_or(*line, |matrix| line.seen_through(matrix));
    let origin = local.origin.times(grid.density) + grid.middle;
    let direction = local.direction.times(grid.density).to_array();
    let error = ROUNDING * (origin.abs().dot(Vec3::splat(1.0)) + 2.0 * grid.middle.largest());
    // Cells of no size make it infinite or NaN.
    if error.is_nan() || error > MAX_ERROR {
        return Err(Unsure);
    }
    let hit = VoxelWalk { grid, keeps, direction }.run(origin.to_array(), line.limit, error);
    Ok(hit.map(|CellHit { t, cell, axis }| {
        let normal = |axis: usize| {
            let outward = inverse_transpose
                .map_or(Vec3::AXES[axis], |matrix| matrix.columns()[axis].unit_or_up());
            // Subtracting from zero leaves no negative zero.
            if direction[axis] > 0.0 { Vec3::ZERO - outward } else { outward }
        };
        ExactRayHit {
            t: min(t, line.limit),
            normal: axis.map(normal),
            part: grid.part_of(cell) as usize,
            child: 0,
            side: None,
            triangle: None,
        }
    }))
}

impl VoxelWalk<'_> {
    #[inline]
    fn run(&self, origin: [f64; 3], limit: f64, error: f64) -> Option<CellHit> {
        let (occupancy, direction) = (&self.grid.occupancy, self.direction);
        let slack = 2 + (error * (1u64 << FRACTION) as f64) as i64;
        let thickness = slack as f64 / (1u64 << FRACTION) as f64;
        let backward = direction.each(|step| step < 0.0);
        let pace = direction.each(|step| if step == 0.0 { ENDLESS } else { step.recip() });

        let (mut t, mut crossed) = (0.0, 0u32);
        let mut end = limit + min(thickness * Vec3::from(pace).abs().smallest(), limit);
        for axis in 0..3 {
            let side = |far: bool| {
                f64::from(occupancy.solid[usize::from(far != backward[axis])][axis]) - origin[axis]
            };
            let give = thickness.copysign(pace[axis]);
            let enter =
                (side(false) - if direction[axis] == 0.0 { give } else { 0.0 }) * pace[axis];
            (t, crossed) = if enter > t { (enter, 1 << axis) } else { (t, crossed) };
            end = min(end, (side(true) + give) * pace[axis]);
        }

        while t <= end {
            let place = [0, 1, 2].each(|axis| {
                (origin[axis] + direction[axis] * t + BIAS)
                    .to_bits()
                    .wrapping_sub(BIAS.to_bits())
                    .cast_signed()
            });
            let [low, high] = [-slack, slack]
                .each(|slack| place.each(|place| ((place + slack) >> FRACTION) as u32));
            let ahead = [0, 1, 2].each(|axis| if backward[axis] { low[axis] } else { high[axis] });
            let planes =
                (0..3).fold(0, |planes, axis| planes | u32::from(low[axis] != high[axis]) << axis);
            let side = if planes & !crossed != 0 {
                match self.on_planes(t, ahead, planes) {
                    Ok(hit) => return Some(hit),
                    Err(side) => side,
                }
            } else if !occupancy.spans(ahead) {
                return None;
            } else {
                match self.empty_side(ahead) {
                    0 => return Some(CellHit { t, cell: ahead, axis: bits(crossed).next() }),
                    side => side,
                }
            };
            let [x, y, z] =
                [0, 1, 2].each(|axis| {
                    let plane = (ahead[axis] & side.wrapping_neg())
                        .wrapping_add(if backward[axis] { 0 } else { side });
                    (f64::from(plane.cast_signed()) - origin[axis]) * pace[axis]
                });
            t = min(min(x, y), z);
            crossed = if t == x {
                1
            } else if t == y {
                2
            } else {
                4
            };
        }
        None
    }

    /// See `Occupancy::empty_side`. A cell that the filter rejects is empty.
    #[inline(always)]
    fn empty_side(&self, cell: Cell) -> u32 {
        match self.grid.occupancy.empty_side(cell) {
            0 => u32::from(self.keeps.is_some_and(|keeps| !keeps(cell))),
            side => side,
        }
    }

    /// Looks at all the cells that meet where the ray lies on the `planes` of some axes. It gives
    /// the hit, or else the side of a block that is empty around each.
    #[inline(never)]
    fn on_planes(&self, t: f64, ahead: Cell, planes: u32) -> Result<CellHit, u32> {
        let cell = |behind: u32| {
            [0, 1, 2].each(|axis| {
                let back = if self.direction[axis] < 0.0 { 1 } else { -1 };
                ahead[axis].wrapping_add_signed(back * (behind >> axis & 1).cast_signed())
            })
        };
        // Bit `behind` is for the cell that is behind on those axes, and ahead on the others.
        let (mut solid, mut least) = (0u32, u32::MAX);
        for behind in (0..8).filter(|behind| behind & !planes == 0) {
            if self.grid.occupancy.spans(cell(behind)) {
                let side = self.empty_side(cell(behind));
                (solid, least) = (solid | u32::from(side == 0) << behind, min(least, side));
            }
        }
        let hit = |behind: usize| {
            let is_open = |&axis: &usize| {
                self.direction[axis] != 0.0 && solid >> (behind | 1 << axis) & 1 == 0
            };
            let squarer = |a: usize, b: usize| {
                if self.direction[b].abs() > self.direction[a].abs() { b } else { a }
            };
            CellHit {
                t,
                cell: cell(behind as u32),
                axis: bits(planes).filter(is_open).reduce(squarer),
            }
        };
        // A face that another cell hides is no way in.
        let rank = |hit: &CellHit| (hit.axis.is_none(), self.grid.part_of(hit.cell));
        bits(solid).map(hit).min_by_key(rank).ok_or(if least == u32::MAX { 1 } else { least })
    }
}
