//! Finds the solid cells that a query needs.
//!
//! The pyramid is seen as a four-way tree whose nodes are made when asked for. Each word gives
//! three levels of it: its slabs along z, the rows of a slab, and the bits of a row.

use smallvec::SmallVec;
use wide::f32x4;

use super::grid::VoxelData;
use super::occupancy::{Cell, CellRange, below, ones, span};
use crate::math::{Each, Vec3, bits, max, min};
use crate::shape::Placed;
use crate::tree::{self, Boxes, LEAF, Node, STOP};

/// The nodes of one word: itself, then its 4 slabs, then its 16 rows.
const NODES: u32 = 21;
const FIRST_SLAB: u32 = 1;
const FIRST_ROW: u32 = 5;
/// A range of up to this many rows of 4 cells is read directly, which beats coming down the tree.
const FEW_ROWS: u32 = 64;

impl VoxelData {
    pub(crate) fn root(&self) -> u32 {
        self.occupancy.index(self.occupancy.top(), [0; 3]) as u32 * NODES
    }

    /// A leaf is a cell's part.
    pub(crate) fn node(&self, id: u32) -> Node {
        let (occupancy, place) = (&self.occupancy, id % NODES);
        let (level, block) = occupancy.locate(id / NODES);
        let word = occupancy.word(level, block);
        // The first bit of the node, how many each lane has, and the node of the first lane.
        let (first, count, next) = match place {
            ..FIRST_SLAB => (0, 16, FIRST_SLAB),
            FIRST_SLAB..FIRST_ROW => (16 * (place - FIRST_SLAB), 4, 4 * place + 1),
            _ => (4 * (place - FIRST_ROW), 1, 0),
        };
        let mut node = Node::EMPTY;
        for lane in 0..4 {
            let held = word & ((1 << count) - 1) << (first + count * lane);
            if held == 0 {
                continue;
            }
            let inner = below(block, first + lane);
            let (child, range) = if count > 1 {
                (id - place + next + lane, self.cells_of(level, block, span(held)))
            } else if level == 0 {
                (LEAF | self.part_of(inner), [inner, inner.each(|index| index + 1)])
            } else {
                let range = self.cells_of(level - 1, inner, span(occupancy.word(level - 1, inner)));
                (occupancy.index(level - 1, inner) as u32 * NODES, range)
            };
            node.children[lane as usize] = child;
            node.boxes.set(lane as usize, &self.box_of(range));
        }
        node
    }

    /// The cells that some bits of a block stand for, cut to the range of the solid ones.
    #[inline]
    fn cells_of(&self, level: usize, block: Cell, [low, high]: CellRange) -> CellRange {
        let [least, most] = self.occupancy.solid;
        let cell = |axis: usize, bit: u32| (4 * block[axis] + bit) << (2 * level);
        [
            [0, 1, 2].each(|axis| max(cell(axis, low[axis]), least[axis])),
            [0, 1, 2].each(|axis| min(cell(axis, high[axis]), most[axis])),
        ]
    }

    /// Gives the cells of the placed grid `whole` that pass `test`, nearest first. `visit` gives
    /// the new limit. Cells outside `range` may be left out.
    pub(crate) fn walk(
        &self,
        whole: &Placed<'_>,
        range: CellRange,
        mut limit: f32,
        test: &dyn Fn(&Boxes, f32) -> (f32x4, u32),
        visit: &mut dyn FnMut(&Placed<'_>) -> f32,
    ) {
        let [low, high] = range;
        if (0..3).any(|axis| low[axis] >= high[axis]) {
            return;
        }
        let blocks = low[0] / 4..high[0].div_ceil(4);
        if (blocks.end - blocks.start) * (high[1] - low[1]) * (high[2] - low[2]) > FEW_ROWS {
            let open = |id: u32, limit: f32| {
                let node = self.node(id);
                let (keys, passed) = test(&node.boxes, limit);
                (keys, passed, node.children)
            };
            return tree::walk(self.root(), limit, open, |leaf| {
                if let Some(cell) = self.placed(self.cell_of(leaf & !LEAF), whole) {
                    limit = visit(&cell);
                }
                limit
            });
        }
        let mut found = SmallVec::<[(f32, Cell); 4 * FEW_ROWS as usize]>::new();
        for (y, z) in (low[2]..high[2]).flat_map(|z| (low[1]..high[1]).map(move |y| (y, z))) {
            for block in blocks.clone() {
                let word = self.occupancy.word(0, [block, y / 4, z / 4]);
                let row = (word >> (y % 4 * 4 + z % 4 * 16)) as u32 & 0xF;
                if row != 0 {
                    let (keys, passed) = test(&self.row([4 * block, y, z]), limit);
                    let keyed = |lane| (keys.as_array()[lane], [4 * block + lane as u32, y, z]);
                    found.extend(bits(passed & row).map(keyed));
                }
            }
        }
        while let Some(nearest) =
            (0..found.len()).reduce(|a, b| if found[b].0 < found[a].0 { b } else { a })
            && found[nearest].0 <= limit
            && limit != STOP
        {
            if let Some(cell) = self.placed(found.swap_remove(nearest).1, whole) {
                limit = visit(&cell);
            }
        }
    }

    /// The boxes of `first` and the three cells after it along x.
    #[inline]
    fn row(&self, first: Cell) -> Boxes {
        let start = (Vec3::from(first.each(f64::from)) - self.middle).to_f32();
        let along = [f32x4::from_array([0.0, 1.0, 2.0, 3.0]), f32x4::ZERO, f32x4::ZERO];
        let size = self.size.to_f32();
        Boxes([(0.0, -1.0), (1.0, 1.0)].each(|(side, outward): (f32, f32)| {
            [0, 1, 2].each(|axis| {
                let place = (along[axis] + (start[axis] + side)) * size[axis];
                place + (place.abs() * f32::EPSILON + f32::MIN_POSITIVE) * outward
            })
        }))
    }

    /// The cell of the placed grid `whole` that reaches furthest along `direction`.
    pub(crate) fn outermost<'a>(
        &'a self,
        whole: &Placed<'a>,
        direction: Vec3,
    ) -> Option<Placed<'a>> {
        let slopes = whole.frame.linear.project(direction).times(self.size).to_array();
        let mut search = Outermost { grid: self, whole, slopes, best: None };
        search.open(self.occupancy.top(), [0; 3]);
        self.placed(search.best?.1, whole)
    }
}

/// A search that drops ties, of which a flat side has as many as it has cells.
struct Outermost<'a> {
    grid: &'a VoxelData,
    whole: &'a Placed<'a>,
    /// The gain in height for one cell along each axis.
    slopes: [f64; 3],
    best: Option<(f64, Cell)>,
}

impl Outermost<'_> {
    fn open(&mut self, level: usize, block: Cell) {
        let (grid, slopes) = (self.grid, self.slopes);
        let height = |index: u32| {
            let place = below([0; 3], index);
            let range = grid.cells_of(level, block, [place, place.each(|index| index + 1)]);
            let rise = |axis: usize| {
                slopes[axis] * f64::from(range[usize::from(slopes[axis] > 0.0)][axis])
            };
            (rise(0) + rise(1) + rise(2), index)
        };
        let mut parts: SmallVec<[(f64, u32); 64]> =
            ones(grid.occupancy.word(level, block)).map(height).collect();
        while let Some(next) =
            (0..parts.len()).reduce(|a, b| if parts[b].0 > parts[a].0 { b } else { a })
            && self.best.is_none_or(|(best, _)| parts[next].0 > best)
        {
            let (height, index) = parts.swap_remove(next);
            let inner = below(block, index);
            if level > 0 {
                self.open(level - 1, inner);
            } else if grid.keeps(inner, self.whole) {
                self.best = Some((height, inner));
            }
        }
    }
}
