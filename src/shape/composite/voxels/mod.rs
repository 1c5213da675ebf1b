//! A dense grid of solid and empty boxes.

mod cover;
mod grid;
mod occupancy;
mod search;

use alloc::sync::Arc;
use core::fmt;

pub(crate) use cover::WIDEST_COVER;
pub(crate) use grid::VoxelData;
use nalgebra::Vector3;
pub(crate) use occupancy::{Cell, CellRange};

use crate::error::Error;
use crate::limits;
use crate::math::Each;

/// A grid of equal boxes, each solid or empty, centred on the origin. It takes about a bit a cell,
/// with each side rounded up to a multiple of 4. A clone shares it until one of them is edited.
///
/// Cells are named `[x, y, z]`, from the least corner. A result's `part` is
/// `x + cells[0] * (y + cells[1] * z)`, which [`Self::cell`] undoes.
///
/// A grid may have no solid cell. Nothing then touches or hits it, its distance from anything is
/// `f32::MAX`, and its bounds are those of its origin.
///
/// ```
/// use graze3d::shape::Voxels;
/// use graze3d::{Object, Ray};
///
/// let ground = Voxels::new([16; 3], [1.0; 3], |[_, y, _]| y < 8)?;
/// let down = Ray::new([0.5, 5.0, 0.5], [0.0, -1.0, 0.0])?;
/// let hit = Object::new(ground.clone()).cast_ray(&down);
/// assert_eq!(hit.and_then(|hit| ground.cell(hit.part)), Some([8, 7, 8]));
/// # Ok::<(), graze3d::Error>(())
/// ```
#[derive(Clone)]
pub struct Voxels(pub(crate) Arc<VoxelData>);

impl Voxels {
    /// A grid with this many `cells` along x, y and z, each with the full extents `cell_size`.
    /// `is_solid` is asked once for each cell, in the order of their parts.
    ///
    /// # Errors
    /// If a side has no cell, a size is negative or NaN, or the number of cells or the grid's
    /// extent is past the [`limits`].
    pub fn new(
        cells: [usize; 3],
        cell_size: impl Into<Vector3<f32>>,
        mut is_solid: impl FnMut([usize; 3]) -> bool,
    ) -> Result<Self, Error> {
        VoxelData::new(cells, cell_size.into(), &mut is_solid).map(|data| Self(Arc::new(data)))
    }

    /// The number of cells along x, y and z.
    pub fn cells(&self) -> [usize; 3] {
        self.0.occupancy.cells.each(|count| count as usize)
    }

    /// The full extents of one cell.
    pub fn cell_size(&self) -> Vector3<f32> {
        self.0.size.to_vector()
    }

    /// How many cells are solid.
    pub fn solid_count(&self) -> usize {
        self.0.occupancy.solid_count
    }

    /// The cell with this part index, solid or not, unless it is out of range.
    pub fn cell(&self, part: usize) -> Option<[usize; 3]> {
        (part < self.cells().iter().product())
            .then(|| self.0.cell_of(part as u32).each(|index| index as usize))
    }

    /// Whether `cell` is solid. One outside the grid is not.
    pub fn is_solid(&self, cell: [usize; 3]) -> bool {
        self.checked(cell).is_ok_and(|cell| self.0.occupancy.is_solid(cell))
    }

    /// Makes `cell` solid.
    ///
    /// # Errors
    /// If the cell is out of range.
    #[inline]
    pub fn fill(&mut self, cell: [usize; 3]) -> Result<(), Error> {
        self.set(cell, true)
    }

    /// Makes `cell` empty.
    ///
    /// # Errors
    /// If the cell is out of range.
    #[inline]
    pub fn clear(&mut self, cell: [usize; 3]) -> Result<(), Error> {
        self.set(cell, false)
    }

    fn set(&mut self, cell: [usize; 3], solid: bool) -> Result<(), Error> {
        let cell = self.checked(cell)?;
        if self.0.occupancy.is_solid(cell) != solid {
            Arc::make_mut(&mut self.0).toggle(cell);
        }
        Ok(())
    }

    #[inline]
    fn checked(&self, [x, y, z]: [usize; 3]) -> Result<Cell, Error> {
        let cells = self.cells();
        Ok([
            limits::index("the cell at x", x, cells[0])? as u32,
            limits::index("the cell at y", y, cells[1])? as u32,
            limits::index("the cell at z", z, cells[2])? as u32,
        ])
    }
}

impl fmt::Debug for Voxels {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Voxels").field("cells", &self.cells()))
            .field("cell_size", &self.0.size.to_f32())
            .finish_non_exhaustive()
    }
}
