//! Terrain as a grid of heights.

mod tree;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use nalgebra::Point3;
use wide::{f32x4, f64x2};

use super::edit_log::EditLog;
use super::packet::Packet;
use crate::error::Error;
use crate::limits::{self, MAX_COORDINATE, MAX_PARTS};
use crate::math::lanes::MinMax;
use crate::math::{Each, Vec3, clamp, max, min};
use crate::tree::{Box3, EMPTY};

/// A two-sided surface over a regular grid in the xz plane, centred on the origin. It takes
/// about 7 bytes a sample. A clone shares it until one of them is edited.
///
/// Samples are named `[column, row]`, along x and z, and numbered row by row. A cell is named
/// after its least sample. Cells are numbered row by row too, and cell `n` holds parts `2n` and
/// `2n + 1`, which meet on the diagonal that avoids the least sample. Their fronts face up.
#[derive(Clone)]
pub struct HeightField(pub(crate) Arc<HeightFieldData>);

#[derive(Clone)]
pub(crate) struct HeightFieldData {
    size: [f32; 2],
    /// The cells in a unit along x and z. It is finite even for a side of no length.
    density: f64x2,
    xs: Vec<f32>,
    zs: Vec<f32>,
    heights: Vec<f32>,
    holes: Vec<u64>,
    solid_cells: usize,
    /// The least and greatest height of each block of 2 by 2 cells, then of 4 by 4, and so on.
    ranges: Vec<Vec<[f32; 2]>>,
    /// The greatest size of any coordinate.
    pub(crate) magnitude: f32,
    pub(super) log: EditLog,
}

impl HeightField {
    /// A grid of `[columns, rows]` samples with the full extents `size` along x and z.
    /// `heights` go row by row.
    ///
    /// # Errors
    /// With fewer than 2 columns or rows, the wrong number of heights, or a number that is not
    /// finite or is past the [`limits`].
    pub fn new(
        samples: [usize; 2],
        size: [f32; 2],
        heights: impl IntoIterator<Item = f32>,
    ) -> Result<Self, Error> {
        let mut heights = Some(heights.into_iter());
        // Collecting here lets a slice's heights be copied in one go.
        HeightFieldData::new(samples, size, &mut |count| {
            heights.take().map_or_else(Vec::new, |all| all.take(count).collect())
        })
        .map(|grid| Self(Arc::new(grid)))
    }

    /// The number of columns and of rows.
    pub fn samples(&self) -> [usize; 2] {
        [self.0.xs.len(), self.0.zs.len()]
    }

    /// The full extents along x and z.
    pub fn size(&self) -> [f32; 2] {
        self.0.size
    }

    /// The heights, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.0.heights
    }

    /// The local corners of the triangle with this part index, unless it is a hole or out of range.
    pub fn triangle(&self, part: usize) -> Option<[Point3<f32>; 3]> {
        let exists = part < self.0.piece_count() && !self.0.is_hole(part / 2);
        exists.then(|| self.0.packet(part / 2).triangle(part % 2).each(Point3::from))
    }

    /// Whether `cell` is a hole. One outside the grid is not.
    pub fn is_hole(&self, cell: [usize; 2]) -> bool {
        number(cell, self.0.cells()).is_ok_and(|cell| self.0.is_hole(cell))
    }

    /// Moves one sample.
    ///
    /// # Errors
    /// If the sample is out of range, or the height is not finite or is past the [`limits`].
    pub fn set_height(&mut self, sample: [usize; 2], height: f32) -> Result<(), Error> {
        let index = number(sample, self.samples())?;
        limits::element("height", index, &[height])?;
        let grid = Arc::make_mut(&mut self.0);
        grid.note_edit(
            sample.each(|at| at.saturating_sub(1)),
            sample.each(|at| at + 1),
            Some(height),
        );
        grid.heights[index] = height;
        grid.update_ranges(sample);
        Ok(())
    }

    /// Removes both triangles of `cell`.
    ///
    /// # Errors
    /// If the cell is out of range, or is the last that is not a hole.
    pub fn cut_hole(&mut self, cell: [usize; 2]) -> Result<(), Error> {
        let cell = number(cell, self.0.cells())?;
        if !self.0.is_hole(cell) {
            if self.0.solid_cells == 1 {
                return Err(Error::Empty { name: "a height field with every cell cut out" });
            }
            Arc::make_mut(&mut self.0).toggle_hole(cell);
        }
        Ok(())
    }

    /// Puts the triangles of `cell` back.
    ///
    /// # Errors
    /// If the cell is out of range.
    pub fn fill_hole(&mut self, cell: [usize; 2]) -> Result<(), Error> {
        let cell = number(cell, self.0.cells())?;
        if self.0.is_hole(cell) {
            Arc::make_mut(&mut self.0).toggle_hole(cell);
        }
        Ok(())
    }
}

fn number([column, row]: [usize; 2], [columns, rows]: [usize; 2]) -> Result<usize, Error> {
    Ok(limits::index("column", column, columns)? + limits::index("row", row, rows)? * columns)
}

impl fmt::Debug for HeightField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for HeightFieldData {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut field = formatter.debug_struct("HeightField");
        field
            .field("samples", &[self.xs.len(), self.zs.len()])
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

impl HeightFieldData {
    fn new(
        [columns, rows]: [usize; 2],
        size: [f32; 2],
        take: &mut dyn FnMut(usize) -> Vec<f32>,
    ) -> Result<Self, Error> {
        if let Some(&actual) = [columns, rows].iter().find(|&&count| count < 2) {
            return Err(Error::WrongCount { name: "samples along a side", actual, expected: 2 });
        }
        let cells = (columns - 1).saturating_mul(rows - 1);
        limits::count("the number of triangles", cells.saturating_mul(2), MAX_PARTS)?;
        let size = [limits::length("the size", size[0])?, limits::length("the size", size[1])?];
        let expected = columns * rows;
        let mut heights = take(expected + 1);
        if heights.len() != expected {
            return Err(Error::WrongCount { name: "heights", actual: heights.len(), expected });
        }
        heights.shrink_to_fit();
        // Without an early exit, this pass is vectorised.
        if !heights.iter().fold(true, |fine, height| fine & (height.abs() <= MAX_COORDINATE)) {
            for (index, &height) in heights.iter().enumerate() {
                limits::element("height", index, &[height])?;
            }
        }
        let lines = |count: usize, extent: f32| {
            let cells = (count - 1) as f64;
            (0..count)
                .map(|line| ((line as f64 - cells / 2.0) * f64::from(extent) / cells) as f32)
                .collect()
        };
        let density = |count: usize, extent: f32| (count - 1) as f64 / max(extent.into(), 1e-100);
        let (xs, zs, holes) =
            (lines(columns, size[0]), lines(rows, size[1]), alloc::vec![0; cells.div_ceil(64)]);
        let mut grid = Self {
            size,
            density: f64x2::from_array([density(columns, size[0]), density(rows, size[1])]),
            xs,
            zs,
            heights,
            holes,
            solid_cells: cells,
            ranges: Vec::new(),
            magnitude: 0.0,
            log: EditLog::default(),
        };
        grid.build_ranges();
        Ok(grid)
    }

    #[inline]
    fn cells(&self) -> [usize; 2] {
        [self.xs.len() - 1, self.zs.len() - 1]
    }

    #[inline]
    pub(super) fn piece_count(&self) -> usize {
        2 * self.cells()[0] * self.cells()[1]
    }

    #[inline]
    pub(crate) fn is_hole(&self, cell: usize) -> bool {
        self.has_holes() && self.holes[cell / 64] >> (cell % 64) & 1 != 0
    }

    /// Due before a change to the cells between two samples, one of which may get a new `height`.
    fn note_edit(&mut self, least: [usize; 2], most: [usize; 2], height: Option<f32>) {
        let ([mut low, mut high], cells) = (self.ranges[self.ranges.len() - 1][0], self.cells());
        if let Some(height) = height {
            (low, high) = (min(low, height), max(high, height));
        }
        let corner = |[column, row]: [usize; 2], y: f32| {
            [self.xs[min(column, cells[0])], y, self.zs[min(row, cells[1])]]
        };
        self.log.note(&Box3::new(corner(least, low), corner(most, high)));
    }

    fn toggle_hole(&mut self, cell: usize) {
        let least = [cell % self.cells()[0], cell / self.cells()[0]];
        self.note_edit(least, least.each(|at| at + 1), None);
        self.solid_cells =
            if self.is_hole(cell) { self.solid_cells + 1 } else { self.solid_cells - 1 };
        self.holes[cell / 64] ^= 1 << (cell % 64);
    }

    #[inline]
    pub(super) fn packet(&self, cell: usize) -> Packet {
        let (across, number) = (self.cells()[0] as u32, cell as u32);
        let (column, row) = ((number % across) as usize, (number / across) as usize);
        let ([left, right], [back, front], [a, b, c, d]) = self.cell([column, row]);
        // As `HALVES` has them. The lanes past the second repeat the first.
        let lanes = |first: f32, second: f32| f32x4::from_array([first, second, first, first]);
        let corners = [
            [lanes(left, right), lanes(a, b), lanes(back, back)],
            [lanes(left, left), lanes(c, c), lanes(front, front)],
            [lanes(right, right), lanes(b, d), lanes(back, front)],
        ];
        Packet { corners, pieces: [2 * number, 2 * number + 1, EMPTY, EMPTY] }
    }

    /// The sides of a cell along x and z, and the heights of its corners.
    #[inline(always)]
    pub(crate) fn cell(&self, [column, row]: [usize; 2]) -> ([f32; 2], [f32; 2], [f32; 4]) {
        let (first, columns) = (row * self.xs.len() + column, self.xs.len());
        let heights = &self.heights[first..first + columns + 2];
        (
            [self.xs[column], self.xs[column + 1]],
            [self.zs[row], self.zs[row + 1]],
            [heights[0], heights[1], heights[columns], heights[columns + 1]],
        )
    }

    /// A point of the surface that is over or under `point`, or else on the rim. None at a hole.
    #[inline]
    pub(crate) fn point_under(&self, point: Vec3) -> Option<Vec3> {
        let cell = self.cells_under(point, point).each(|span| span[0]);
        let (xs, zs, heights) = self.cell(cell);
        let ([left, right], [back, front]) = (xs.each(f64::from), zs.each(f64::from));
        let (x, z) = (clamp(point.x, left, right), clamp(point.z, back, front));
        // A cell of no width gives NaN, which turns into 0.
        let (u, v) = (max((x - left) / (right - left), 0.0), max((z - back) / (front - back), 0.0));
        let [a, b, c, d] = heights.each(f64::from);
        let y = a + (b - a) * u + (c - a) * v + (a + d - b - c) * max(u + v - 1.0, 0.0);
        (!self.is_hole(self.cell_number(cell))).then_some(Vec3::new(x, y, z))
    }

    /// The first and last column, and row, that a box is over. Beside the grid, they are the nearest.
    #[inline]
    pub(crate) fn cells_under(&self, low: Vec3, high: Vec3) -> [[usize; 2]; 2] {
        let count = f64x2::from_array(self.cells().each(|count| f64::from(count as u32)));
        // This covers the rounding of the grid's lines.
        let pad = count * f64x2::splat(f32::EPSILON.into()) + self.density * f64x2::splat(1e-37);
        let cell = |point: Vec3, pad: f64x2| {
            let at =
                f64x2::from_array([point.x, point.z]) * self.density + (count * f64x2::HALF + pad);
            at.lane_max(f64x2::ZERO)
                .lane_min(count - f64x2::ONE)
                .to_array()
                .each(|at| at as i32 as usize)
        };
        let (first, last) = (cell(low, -pad), cell(high, pad));
        [0, 1].each(|side| [first[side], max(last[side], first[side])])
    }

    #[inline]
    pub(crate) fn cell_number(&self, [column, row]: [usize; 2]) -> usize {
        row * self.cells()[0] + column
    }

    #[inline]
    pub(crate) fn vertex_numbers(&self, part: usize) -> [u32; 3] {
        let (cell, columns) = (part / 2, self.xs.len());
        let first = cell as u32 + cell as u32 / (columns as u32 - 1);
        HALVES[part % 2].each(|at| first + (at % 2 + at / 2 * columns) as u32)
    }
}

/// The corners of a cell's two triangles: bit 0 is the far side in x, and bit 1 in z.
const HALVES: [[usize; 3]; 2] = [[0, 2, 1], [1, 2, 3]];
