//! A height field's quadtree. Only the heights of its blocks are stored, and nodes are made from
//! those when asked for.

use alloc::vec::Vec;

use wide::{f32x4, u32x4};

use super::HeightFieldData;
use crate::math::lanes::MinMax;
use crate::math::{Each, max, min};
use crate::tree::{Box3, Boxes, EMPTY, LEAF, Node};

/// A node holds two by two quarters, which are `1 << level` cells a side and may start anywhere.
/// Its id is its level in the bits above these, and the number of its first quarter.
const PLACE_BITS: u32 = 26;

#[inline]
fn merged(first: [f32; 2], second: [f32; 2]) -> [f32; 2] {
    [min(first[0], second[0]), max(first[1], second[1])]
}

impl HeightFieldData {
    /// How many blocks of `1 << shift` cells a side there are, along x and z.
    #[inline]
    fn blocks(&self, shift: usize) -> [usize; 2] {
        self.cells().each(|cells| ((cells - 1) >> shift) + 1)
    }

    /// The least and greatest height of a block at `level`.
    fn range(&self, level: usize, [column, row]: [usize; 2]) -> [f32; 2] {
        let [low, high] = self.quarter_ranges(level, [2 * column, 2 * row]).each(f32x4::to_array);
        (1..4).fold([low[0], high[0]], |range, lane| merged(range, [low[lane], high[lane]]))
    }

    pub(super) fn build_ranges(&mut self) {
        let (columns, [across, along]) = (self.xs.len(), self.blocks(1));
        let (mut finest, mut strip) = (Vec::with_capacity(across * along), Vec::new());
        for row in 0..along {
            let [a, b, c] = [0, 1, 2].each(|step| {
                &self.heights[min(2 * row + step, self.zs.len() - 1) * columns..][..columns]
            });
            strip.clear();
            strip.extend(
                a.iter().zip(b).zip(c).map(|((&a, &b), &c)| [min(min(a, b), c), max(max(a, b), c)]),
            );
            strip.resize(2 * across + 1, strip[columns - 1]);
            let (own, next) = (strip.as_chunks::<2>().0, strip[1..].as_chunks::<2>().0);
            finest.extend(
                own.iter().zip(next).map(|(own, next)| merged(merged(own[0], own[1]), next[1])),
            );
        }
        self.ranges.push(finest);
        while let Some(below) = self.ranges.last().filter(|level| level.len() > 1) {
            let across = self.blocks(self.ranges.len())[0];
            let mut level = Vec::with_capacity(self.blocks(self.ranges.len() + 1).iter().product());
            for rows in below.chunks(2 * across) {
                let pairs = rows[..across].chunks(2).zip(rows[rows.len() - across..].chunks(2));
                let ends = |pair: &[[f32; 2]]| merged(pair[0], pair[pair.len() - 1]);
                level.extend(pairs.map(|(near, far)| merged(ends(near), ends(far))));
            }
            self.ranges.push(level);
        }
        self.magnitude = self.bounds().magnitude();
    }

    /// Due after `sample` has moved.
    pub(super) fn update_ranges(&mut self, sample: [usize; 2]) {
        for level in 0..self.ranges.len() {
            let blocks = self.blocks(level + 1);
            let [columns, rows] = [0, 1].each(|axis| {
                let block = |cell: usize| min(cell >> (level + 1), blocks[axis] - 1);
                block(sample[axis].saturating_sub(1))..=block(sample[axis])
            });
            for row in rows {
                for column in columns.clone() {
                    self.ranges[level][row * blocks[0] + column] = self.range(level, [column, row]);
                }
            }
        }
        self.magnitude = self.bounds().magnitude();
    }

    /// The least and the greatest heights of the quarters from `[column, row]` on. One
    /// that lies outside the grid has no heights but those of its neighbours.
    #[inline(always)]
    fn quarter_ranges(&self, level: usize, [column, row]: [usize; 2]) -> [f32x4; 2] {
        let Some(below) = level.checked_sub(1) else {
            let line =
                |first: usize, count: usize| [0, 1, 2].each(|step| min(first + step, count - 1));
            let (columns, rows) = (line(column, self.xs.len()), line(row, self.zs.len()));
            let heights =
                rows.each(|row| columns.each(|column| self.heights[row * self.xs.len() + column]));
            let [a, b, c, d] = [0, 1, 2, 3].each(|corner: usize| {
                let at = |lane: usize| heights[lane / 2 + corner / 2][lane % 2 + corner % 2];
                f32x4::from_array([0, 1, 2, 3].each(at))
            });
            return [a.lane_min(b).lane_min(c.lane_min(d)), a.lane_max(b).lane_max(c.lane_max(d))];
        };
        let ([across, along], ranges) = (self.blocks(level), &self.ranges[below]);
        let four = [0, 1, 2, 3].each(|lane: usize| {
            ranges[min(row + lane / 2, along - 1) * across + min(column + lane % 2, across - 1)]
        });
        [0, 1].each(|side| f32x4::from_array(four.each(|range| range[side])))
    }

    pub(in super::super) fn root(&self) -> u32 {
        (self.ranges.len() as u32 - 1) << PLACE_BITS
    }

    /// The least subtree with every cell that `region` is over. It may be a single leaf.
    #[inline]
    pub(in super::super) fn subtree(&self, region: &Box3) -> u32 {
        let [low, high] = region.corners();
        let [columns, rows] = self.cells_under(low, high);
        let further = |level: usize| {
            max(
                (columns[1] >> level) - (columns[0] >> level),
                (rows[1] >> level) - (rows[0] >> level),
            )
        };
        let cell = self.cell_number([columns[0], rows[0]]);
        if further(0) == 0 && !self.is_hole(cell) {
            return LEAF | cell as u32;
        }
        let level = (further(0) | 1).ilog2() as usize;
        let level = level + usize::from(further(level) > 1);
        let first = (rows[0] >> level) * self.blocks(level)[0] + (columns[0] >> level);
        (level << PLACE_BITS | first) as u32
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Box3 {
        let ([low, high], [x, z]) = (self.ranges[self.ranges.len() - 1][0], self.cells());
        Box3::new([self.xs[0], low, self.zs[0]], [self.xs[x], high, self.zs[z]])
    }

    #[inline]
    pub(in super::super) fn has_holes(&self) -> bool {
        2 * self.solid_cells < self.piece_count()
    }

    pub(in super::super) fn node(&self, id: u32) -> Node {
        let (level, place) = ((id >> PLACE_BITS) as usize, id & ((1 << PLACE_BITS) - 1));
        let [across, along] = self.blocks(level);
        let (column, row) = ((place % across as u32) as usize, (place / across as u32) as usize);
        let lines = |lines: &[f32], block: usize| {
            [0, 1, 2].each(|step| lines[min((block + step) << level, lines.len() - 1)])
        };
        let (xs, zs) = (lines(&self.xs, column), lines(&self.zs, row));
        let heights = self.quarter_ranges(level, [column, row]);
        let side = |far: usize| {
            let ([left, right], [back, front]) = ([xs[far], xs[far + 1]], [zs[far], zs[far + 1]]);
            [
                f32x4::from_array([left, right, left, right]),
                heights[far],
                f32x4::from_array([back, back, front, front]),
            ]
        };
        let (first, [right, down], tag) = match level.checked_sub(1) {
            None => (place as usize, [1, across], LEAF),
            Some(below) => {
                let across = self.blocks(below)[0];
                (2 * (row * across + column), [2, 2 * across], (below as u32) << PLACE_BITS)
            }
        };
        let numbers = [0, right, down, down + right].each(|step| first + step);
        let children = u32x4::from_array(numbers.each(|number| number as u32)) | u32x4::splat(tag);
        let mut node = Node { boxes: Boxes([side(0), side(1)]), children: children.to_array() };
        let is_whole = column + 1 < across && row + 1 < along;
        if !is_whole || level == 0 && self.has_holes() {
            for (lane, number) in numbers.into_iter().enumerate() {
                let is_outside = column + lane % 2 >= across || row + lane / 2 >= along;
                if is_outside || level == 0 && self.is_hole(number) {
                    node.boxes.set(lane, &Box3::EMPTY);
                    node.children[lane] = EMPTY;
                }
            }
        }
        node
    }
}
