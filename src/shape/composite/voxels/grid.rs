//! Where a grid's cells are, and each as a placed box.

use nalgebra::Vector3;

use super::occupancy::{Cell, CellRange, Occupancy};
use crate::error::Error;
use crate::limits::{self, MAX_VOXELS, MAX_VOXELS_A_SIDE};
use crate::math::{Affine, Each, Vec3, clamp, max};
use crate::shape::{Cuboid, EditLog, Kind, Placed, Primitive, Source};
use crate::tree::Box3;

#[derive(Clone)]
pub(crate) struct VoxelData {
    pub(crate) occupancy: Occupancy,
    /// The full extents of a cell.
    pub(crate) size: Vec3,
    /// The cells in one local unit; infinite along an axis on which they have no size.
    pub(crate) density: Vec3,
    /// The origin, in cells from the least corner.
    pub(crate) middle: Vec3,
    /// Around the solid cells, or the origin if there is none.
    pub(crate) bounds: Box3,
    /// One cell, about its centre.
    pub(crate) cuboid: Kind,
    pub(crate) log: EditLog,
}

impl VoxelData {
    pub(super) fn new(
        cells: [usize; 3],
        size: Vector3<f32>,
        is_solid: &mut dyn FnMut([usize; 3]) -> bool,
    ) -> Result<Self, Error> {
        if cells.contains(&0) {
            return Err(Error::Empty { name: "a side of the grid of voxels" });
        }
        let cuboid = Cuboid::new(size)?;
        for (count, size) in cells.into_iter().zip(size.iter()) {
            limits::count("the number of voxels along a side", count, MAX_VOXELS_A_SIDE)?;
            limits::length("the extent of the voxels", count as f32 * size)?;
        }
        let count = cells.into_iter().fold(1, usize::saturating_mul);
        limits::count("the number of voxels", count, MAX_VOXELS)?;
        let size = Vec3::from(cuboid.size());
        let mut grid = Self {
            occupancy: Occupancy::new(cells.each(|count| count as u32), is_solid),
            size,
            density: size.map(f64::recip),
            middle: cells.each(|count| count as f64 / 2.0).into(),
            bounds: Box3::EMPTY,
            cuboid: Kind::Convex(Primitive::Cuboid(cuboid)),
            log: EditLog::default(),
        };
        grid.measure();
        Ok(grid)
    }

    #[inline]
    pub(super) fn toggle(&mut self, cell: Cell) {
        self.log.note(&self.box_of([cell, cell.each(|index| index + 1)]));
        if self.occupancy.toggle(cell) {
            self.measure();
        }
    }

    #[inline(never)]
    fn measure(&mut self) {
        self.bounds = match self.occupancy.solid_count {
            0 => Box3::new([0.0; 3], [0.0; 3]),
            _ => self.box_of(self.occupancy.solid),
        };
    }

    #[inline]
    pub(crate) fn part_of(&self, [x, y, z]: Cell) -> u32 {
        x + self.occupancy.cells[0] * (y + self.occupancy.cells[1] * z)
    }

    #[inline]
    pub(crate) fn cell_of(&self, part: u32) -> Cell {
        let [across, up, _] = self.occupancy.cells;
        [part % across, part / across % up, part / across / up]
    }

    /// The least corner of `cell`, in the local frame. It is exact.
    #[inline]
    pub(crate) fn corner(&self, cell: Cell) -> Vec3 {
        (Vec3::from(cell.each(f64::from)) - self.middle).times(self.size)
    }

    #[inline]
    pub(crate) fn box_of(&self, [low, high]: CellRange) -> Box3 {
        Box3::around(self.corner(low), self.corner(high))
    }

    /// A range that holds the solid cells that touch a local box, which may be endless.
    #[inline]
    pub(crate) fn range_of(&self, corners: [Vec3; 2]) -> CellRange {
        self.range_in_cells(corners.each(|corner| corner.times(self.density) + self.middle))
    }

    /// The same for a box that is measured in cells from the least corner.
    #[inline]
    pub(crate) fn range_in_cells(&self, corners: [Vec3; 2]) -> CellRange {
        /// Covers the rounding, in cells.
        const SLACK: f64 = 1e-9;
        let [low, high] = self.occupancy.solid;
        let [start, end] = corners.each(Vec3::to_array);
        let [x, y, z] = [0, 1, 2].each(|axis| {
            if self.size.to_array()[axis] == 0.0 {
                return [low[axis], high[axis]];
            }
            let cut = |place: f64| clamp(place, low[axis].into(), high[axis].into()) as u32;
            let first = cut(start[axis] - SLACK);
            [first, max(first, cut(end[axis] + (1.0 + SLACK)))]
        });
        [[x[0], y[0], z[0]], [x[1], y[1], z[1]]]
    }

    /// Whether the filter of the placed grid `whole` keeps `cell`.
    #[inline]
    pub(crate) fn keeps(&self, cell: Cell, whole: &Placed<'_>) -> bool {
        whole
            .filter
            .keeps(Source { child: whole.child as usize, part: self.part_of(cell) as usize })
    }

    /// One cell of the placed grid `whole`, as a cuboid, unless the filter rejects it.
    #[inline]
    pub(crate) fn placed<'a>(&'a self, cell: Cell, whole: &Placed<'a>) -> Option<Placed<'a>> {
        let translation = whole.frame.apply(self.corner(cell) + self.size * 0.5);
        self.keeps(cell, whole).then(|| Placed {
            kind: &self.cuboid,
            frame: Affine { translation, ..whole.frame },
            part: self.part_of(cell),
            ..*whole
        })
    }
}
