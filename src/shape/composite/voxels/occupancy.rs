//! Which cells are solid: a pyramid of 64-bit words, each a block of 4 by 4 by 4.
//!
//! A bit of the lowest level is a cell. A bit of any other says that a word below is not zero, so
//! the pyramid adds a 63rd to the size. Bit `x + 4 y + 16 z` stands for `[x, y, z]` in its block.

use alloc::vec;
use alloc::vec::Vec;

use crate::math::{Each, max, min};

pub(crate) type Cell = [u32; 3];

/// The least cell of a box of cells, and the one past its greatest on every axis.
pub(crate) type CellRange = [Cell; 2];

/// The bits of a word whose x, y or z is 0, and how far the bits of the next layer are from them.
pub(super) const FIRST_LAYER: [u64; 3] = [0x1111_1111_1111_1111, 0x000F_000F_000F_000F, 0xFFFF];
pub(super) const STRIDE: [u32; 3] = [1, 4, 16];

#[derive(Clone, Copy)]
struct Level {
    /// Where its words start.
    start: u32,
    blocks: [u32; 3],
}

#[derive(Clone)]
pub(crate) struct Occupancy {
    pub(crate) cells: Cell,
    pub(crate) solid_count: usize,
    /// The least range that holds every solid cell; all zero if there is none.
    pub(crate) solid: CellRange,
    /// From the lowest up to one of a single word.
    levels: Vec<Level>,
    words: Vec<u64>,
    /// How many solid cells each layer has along each axis, so that an edit can shrink `solid`.
    layers: [Vec<u32>; 3],
}

#[inline]
fn bit([x, y, z]: Cell) -> u64 {
    1 << (x % 4 + y % 4 * 4 + z % 4 * 16)
}

/// Where bit number `index` lies below `block`.
#[inline]
pub(super) fn below(block: Cell, index: u32) -> Cell {
    [0, 1, 2].each(|axis| 4 * block[axis] + index / STRIDE[axis] % 4)
}

/// The numbers of the set bits, lowest first.
#[inline]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let index = (word != 0).then_some(word.trailing_zeros())?;
        word &= word - 1;
        Some(index)
    })
}

/// The least range that holds the bits of a word that is not zero.
#[inline]
pub(super) fn span(word: u64) -> CellRange {
    let slab = (word | word >> 32) as u32;
    let slab = (slab | slab >> 16) & 0xFFFF;
    let row = slab | slab >> 8;
    let row = (row | row >> 4) & 0xF;
    [
        [row.trailing_zeros(), slab.trailing_zeros() / 4, word.trailing_zeros() / 16],
        [(row | 1).ilog2() + 1, (slab | 1).ilog2() / 4 + 1, (word | 1).ilog2() / 16 + 1],
    ]
}

impl Occupancy {
    pub(super) fn new(cells: Cell, is_solid: &mut dyn FnMut([usize; 3]) -> bool) -> Self {
        let (mut levels, mut blocks, mut count) = (Vec::new(), cells, 0);
        while levels.is_empty() || blocks != [1; 3] {
            blocks = blocks.each(|count| count.div_ceil(4));
            levels.push(Level { start: count, blocks });
            count += blocks.iter().product::<u32>();
        }
        let mut grid = Self {
            cells,
            solid_count: 0,
            solid: [[0; 3]; 2],
            levels,
            words: vec![0; count as usize],
            layers: cells.each(|count| vec![0; count as usize]),
        };
        for (y, z) in (0..cells[2]).flat_map(|z| (0..cells[1]).map(move |y| (y, z))) {
            let (start, mut in_row) = (grid.index(0, [0, y / 4, z / 4]), 0);
            for (x, layer) in (0..).zip(&mut grid.layers[0]) {
                let solid = is_solid([x as usize, y as usize, z as usize]);
                grid.words[start + x as usize / 4] |= bit([x, y, z]) * u64::from(solid);
                *layer += u32::from(solid);
                in_row += u32::from(solid);
            }
            grid.layers[1][y as usize] += in_row;
            grid.layers[2][z as usize] += in_row;
            grid.solid_count += in_row as usize;
        }
        for index in 0..count - 1 {
            if grid.words[index as usize] != 0 {
                let (level, block) = grid.locate(index);
                let above = grid.index(level + 1, block.each(|index| index / 4));
                grid.words[above] |= bit(block);
            }
        }
        grid.shrink([[0; 3], cells]);
        grid
    }

    /// The level of the single word.
    #[inline]
    pub(super) fn top(&self) -> usize {
        self.levels.len() - 1
    }

    /// The number of a block's word among those of all levels.
    #[inline]
    pub(super) fn index(&self, level: usize, [x, y, z]: Cell) -> usize {
        let Level { start, blocks } = self.levels[level];
        (start + x + blocks[0] * (y + blocks[1] * z)) as usize
    }

    /// Undoes [`Self::index`].
    #[inline]
    pub(super) fn locate(&self, index: u32) -> (usize, Cell) {
        let level = self.levels[1..].iter().take_while(|level| level.start <= index).count();
        let Level { start, blocks } = self.levels[level];
        let (x, rest) = ((index - start) % blocks[0], (index - start) / blocks[0]);
        (level, [x, rest % blocks[1], rest / blocks[1]])
    }

    #[inline]
    pub(super) fn word(&self, level: usize, block: Cell) -> u64 {
        self.words[self.index(level, block)]
    }

    /// For a cell of the grid.
    #[inline]
    pub(crate) fn is_solid(&self, cell: Cell) -> bool {
        self.word(0, cell.each(|index| index / 4)) & bit(cell) != 0
    }

    /// Whether a cell lies in the range of the solid ones. One before the grid has wrapped around.
    #[inline]
    pub(crate) fn spans(&self, cell: Cell) -> bool {
        let [low, high] = self.solid;
        let within = |axis: usize| cell[axis].wrapping_sub(low[axis]) < high[axis] - low[axis];
        within(0) & within(1) & within(2)
    }

    /// The side of the largest aligned block around `cell` that is known to be empty, which is a
    /// power of 4, or 0 if the cell is solid.
    #[inline(always)]
    pub(crate) fn empty_side(&self, cell: Cell) -> u32 {
        let mut block = cell.each(|index| index / 4);
        let word = self.word(0, block);
        if word != 0 {
            return u32::from(word & bit(cell) == 0);
        }
        let mut side = 4;
        for level in 1..self.levels.len() {
            block = block.each(|index| index / 4);
            if self.word(level, block) != 0 {
                break;
            }
            side *= 4;
        }
        side
    }

    /// Gives whether the range of the solid cells may have changed.
    #[inline]
    pub(super) fn toggle(&mut self, cell: Cell) -> bool {
        let block = cell.each(|index| index / 4);
        let index = self.index(0, block);
        let (before, after) = (self.words[index], self.words[index] ^ bit(cell));
        self.words[index] = after;
        if min(before, after) == 0 {
            self.toggle_above(block);
        }
        let change: i32 = if after > before { 1 } else { -1 };
        self.solid_count = self.solid_count.wrapping_add_signed(change as isize);
        let mut is_alone = false;
        for (layers, index) in self.layers.iter_mut().zip(cell) {
            let count = &mut layers[index as usize];
            let before = core::mem::replace(count, count.wrapping_add_signed(change));
            is_alone |= min(before, *count) == 0;
        }
        // Only a cell that is alone in one of its layers moves a side of the range.
        if is_alone {
            let [low, high] = if self.solid == [[0; 3]; 2] { [cell; 2] } else { self.solid };
            self.shrink([
                [0, 1, 2].each(|axis| min(low[axis], cell[axis])),
                [0, 1, 2].each(|axis| max(high[axis], cell[axis] + 1)),
            ]);
        }
        is_alone
    }

    /// Follows a lowest block that has become empty, or has ceased to be.
    fn toggle_above(&mut self, mut block: Cell) {
        for level in 1..self.levels.len() {
            let above = block.each(|index| index / 4);
            let index = self.index(level, above);
            let before = self.words[index];
            self.words[index] ^= bit(block);
            if before != 0 && self.words[index] != 0 {
                break;
            }
            block = above;
        }
    }

    /// Finds the range of the solid cells, given one that holds it.
    fn shrink(&mut self, [low, high]: CellRange) {
        for (axis, layers) in self.layers.iter().enumerate() {
            let mut used = (low[axis]..high[axis]).filter(|&layer| layers[layer as usize] != 0);
            [self.solid[0][axis], self.solid[1][axis]] =
                used.next().map_or([0; 2], |first| [first, used.next_back().unwrap_or(first) + 1]);
        }
    }

    /// The solid cells of a lowest block that have an empty neighbour across a face.
    fn exposed(&self, block: Cell) -> u64 {
        let word = self.word(0, block);
        let mut buried = word;
        for axis in 0..3 {
            let neighbour = |step: i32| {
                let mut next = block;
                next[axis] = next[axis].wrapping_add_signed(step);
                if next[axis] < self.levels[0].blocks[axis] { self.word(0, next) } else { 0 }
            };
            let (first, stride) = (FIRST_LAYER[axis], STRIDE[axis]);
            let last = first << (3 * stride);
            buried &= word << stride & !first | neighbour(-1) >> (3 * stride) & first;
            buried &= word >> stride & !last | neighbour(1) << (3 * stride) & last;
        }
        word & !buried
    }

    /// Gives every solid cell that is not buried among six others.
    pub(crate) fn each_exposed(&self, visit: &mut dyn FnMut(Cell)) {
        let count = self.levels[0].blocks.iter().product();
        for index in (0..count).filter(|&index| self.words[index as usize] != 0) {
            let (_, block) = self.locate(index);
            ones(self.exposed(block)).for_each(|index| visit(below(block, index)));
        }
    }
}
