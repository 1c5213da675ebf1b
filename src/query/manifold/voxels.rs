//! The manifolds of one convex object and voxels, with the cells near it joined into blocks.
//!
//! A flat floor is then one block however fine its cells are, and the faces between them are gone.
//! Where blocks hide each other in a way that is not plain, this gives up, and the rule for all
//! composites is applied to the cells.

use smallvec::SmallVec;

use super::axis::ALONG_FACE;
use super::buried::escape;
use super::facet::Facet;
use super::patches::{Emit, Patches};
use super::points::{Candidates, FacingPieces, Scale};
use super::surface::ContactSurface;
use crate::math::{Affine, Each, Mat3, Vec3, bits, clamp, max};
use crate::query::narrow::{TOO_CLOSE, separate};
use crate::query::pair::Pair;
use crate::shape::{
    Cell, CellRange, Convex, Core, Cuboid, Piece, Placed, Primitive, VoxelData, WIDEST_COVER,
};
use crate::solver::{Request, Separation};

/// The blocks that touch are compared two by two, so there may only be this many.
const MAX_TOUCHING: usize = 16;
/// How near a side of a block a point must be to lie on it, in cells.
const ON_SIDE: f64 = 1e-3;

/// A box of solid cells. Its sides are numbered twice their axis, plus 1 for the greater.
#[derive(Clone, Copy)]
struct Block {
    cells: CellRange,
    /// A bit for each side that the body reaches past. The others are only where the search ended.
    sides: u32,
    /// In cells. The other sides are moved so far out that no way out leads through them.
    corners: [[f64; 3]; 2],
}

/// A block that the body, which is first, touches.
#[derive(Clone, Copy)]
struct BlockContact {
    block: Block,
    separation: Separation,
    /// The side that the normal is that of, unless it is an edge's or a corner's.
    face: Option<usize>,
    /// Other cells carry on from the point.
    is_hidden: bool,
}

/// A convex body as the grid sees it.
struct Visitor<'a> {
    body: &'a Convex<'a>,
    whole: &'a Placed<'a>,
    grid: &'a VoxelData,
    /// The world's gradient of each coordinate in cells.
    gradients: Mat3,
    /// The cells in one unit of the world's, across each axis.
    density: Vec3,
    /// By side, the point of the core that reaches furthest into it.
    lowest: [Vec3; 6],
    /// In cells, the box around all that is within the cutoff.
    reach: [Vec3; 2],
    request: Request,
}

impl Pair<'_> {
    /// None, having given nothing, unless this is one convex object and voxels, and their contact is plain.
    #[inline(never)]
    pub(super) fn contacts_with_voxels(&self, cutoff: f64, emit: Emit<'_>) -> Option<()> {
        let side = usize::from(self.first.kind.voxels().is_some());
        let (own, whole) = ([&self.first, &self.second][side], [&self.second, &self.first][side]);
        let (grid, body) = (whole.kind.voxels()?, own.convex()?);
        if body.half_space_normal().is_some()
            || whole.filter.0.is_some()
            || grid.size.smallest() == 0.0
        {
            return None;
        }
        let visitor =
            Visitor::new(&body, whole, grid, Request { depth: true, ..self.request(cutoff) });
        let range = grid.range_in_cells(visitor.reach);
        let mut touches = SmallVec::<[BlockContact; MAX_TOUCHING]>::new();
        let is_plain = range[1][0] - range[0][0] <= WIDEST_COVER
            && grid.occupancy.cover(range, &mut |cells| {
                let found = visitor.touch(cells).filter(|_| touches.len() < MAX_TOUCHING);
                found.map(|touch| touches.extend(touch)).is_some()
            });
        if !is_plain {
            return None;
        }

        let scale = Scale::new(self, cutoff);
        let (mut patches, mut found) = (Patches::new(), Candidates::new());
        let (mut facet, mut other, mut held) = (Facet::new(), Facet::new(), None);
        for (index, touch) in touches.iter().enumerate() {
            let leader = leader(&touches, index)?;
            let normal = touches[leader].separation.normal;
            if held.replace(normal) != Some(normal) {
                facet.set(&body, -normal, &scale.focus);
            }
            let separation = if side == 0 { touch.separation } else { touch.separation.swapped() };
            let way = if side == 0 { normal } else { -normal };
            found.clear();
            visitor.with_convex(&touch.block, |block| {
                other.set(block, normal, &scale.focus);
                let facing = FacingPieces {
                    pieces: ordered(side, &body, block),
                    facets: ordered(side, &facet, &other),
                    normal: way,
                    slider: side,
                    has_corners: ordered(side, true, false),
                };
                if leader == index {
                    facing.clip_with_deepest(&scale, &separation, &mut found);
                } else {
                    facing.clip(&scale, f64::INFINITY, &mut found);
                }
            });
            let (first, mut second) = (Piece::whole(own, body), Piece::whole(whole, body));
            for candidate in &found {
                let point = candidate.points[1 - side] - normal * whole.margin;
                second.id = grid.part_of(nearest_cell(&touch.block, visitor.in_cells(point)));
                patches.add(way, core::slice::from_ref(candidate), ordered(side, &first, &second));
            }
        }
        patches.finish(self, emit);
        Some(())
    }
}

/// What is the body's and what is the grid's, in the order of a pair that has the body on `side`.
#[inline]
fn ordered<T>(side: usize, body: T, grid: T) -> [T; 2] {
    if side == 0 { [body, grid] } else { [grid, body] }
}

/// The touch whose normal the one at `index` takes: that of a face which its block lies behind, as
/// one tile of a floor does another's, or else its own. None if no normal stands.
fn leader(touches: &[BlockContact], index: usize) -> Option<usize> {
    let cover = |index: usize| {
        let touch = &touches[index];
        touches.iter().position(|other| {
            other.face.is_some_and(|face| {
                let [own, level] =
                    [touch, other].each(|touch| touch.block.corners[face % 2][face / 2]);
                let is_behind = if face % 2 == 1 { own <= level } else { own >= level };
                // A block with the same face needs no leader, unless its own point is hidden.
                is_behind && !other.is_hidden && (touch.face != other.face || touch.is_hidden)
            })
        })
    };
    match cover(index) {
        Some(leader) => cover(leader).is_none().then_some(leader),
        None => (!touches[index].is_hidden).then_some(index),
    }
}

fn nearest_cell(block: &Block, place: Vec3) -> Cell {
    let [low, high] = block.cells;
    [0, 1, 2].each(|axis| {
        clamp(place.to_array()[axis], low[axis].into(), (high[axis] - 1).into()) as u32
    })
}

impl<'a> Visitor<'a> {
    fn new(
        body: &'a Convex<'a>,
        whole: &'a Placed<'a>,
        grid: &'a VoxelData,
        request: Request,
    ) -> Self {
        let gradients = whole.frame.linear.inverse_transpose().scaled(grid.density);
        let density = gradients.column_lengths();
        let axes = gradients.scaled(density.map(f64::recip)).columns();
        let lowest = core::array::from_fn(|side| match body.core {
            Core::Point(point) => point,
            _ => body.support(if side % 2 == 0 { axes[side / 2] } else { -axes[side / 2] }),
        });
        let end = |end: usize| {
            let along = |axis: usize| {
                (lowest[2 * axis + end] - whole.frame.translation).dot(gradients.columns()[axis])
            };
            Vec3::from([0, 1, 2].each(along)) + grid.middle
        };
        let growth = density * (body.radius + whole.margin + request.cutoff);
        Self {
            body,
            whole,
            grid,
            gradients,
            density,
            lowest,
            reach: [end(1) - growth, end(0) + growth],
            request,
        }
    }

    #[inline]
    fn in_cells(&self, point: Vec3) -> Vec3 {
        self.gradients.project(point - self.whole.frame.translation) + self.grid.middle
    }

    #[inline]
    fn in_world(&self, place: Vec3) -> Vec3 {
        self.whole.frame.apply((place - self.grid.middle).times(self.grid.size))
    }

    #[inline]
    fn normal(&self, side: usize) -> Vec3 {
        let normal = self.gradients.columns()[side / 2] / self.density.to_array()[side / 2];
        if side % 2 == 1 { normal } else { Vec3::ZERO - normal }
    }

    fn block(&self, cells: CellRange) -> Block {
        let span =
            (self.reach[1] - self.reach[0]).zip(self.density, |cells, density| cells / density);
        let far = (self.density * (span.x + span.y + span.z)).to_array();
        let mut block = Block { cells, sides: 0, corners: cells.each(|cell| cell.each(f64::from)) };
        for (axis, far) in far.into_iter().enumerate() {
            for (end, outward) in [(0, -1.0), (1, 1.0)] {
                let corner = &mut block.corners[end][axis];
                if (self.reach[end].to_array()[axis] - *corner) * outward >= 0.0 {
                    block.sides |= 1 << (2 * axis + end);
                } else {
                    *corner += outward * far;
                }
            }
        }
        block
    }

    /// A block with one side is a half-space, which needs no clipping.
    fn with_convex<R>(&self, block: &Block, read: impl FnOnce(&Convex<'_>) -> R) -> R {
        const UNIT: &Primitive = &Primitive::Cuboid(Cuboid::UNIT);
        let [low, high] = block.corners.each(Vec3::from);
        let (core, place) = if block.sides.is_power_of_two() {
            let side = block.sides.ilog2() as usize;
            (Core::HalfSpace(self.normal(side)), [low, high][side % 2])
        } else {
            (Core::Local(UNIT), (low + high) * 0.5)
        };
        let linear = self.whole.frame.linear.scaled((high - low).times(self.grid.size));
        let frame = &Affine { linear, translation: self.in_world(place) };
        read(&Convex { core, radius: self.whole.margin, frame, similarity: 0.0 })
    }

    /// None to give up, and within that None if the body is clear of these cells.
    fn touch(&self, cells: CellRange) -> Option<Option<BlockContact>> {
        let block = self.block(cells);
        if block.sides == 0 {
            return self.buried().map(Some);
        }
        let found = self.over_face(&block).or_else(|| self.round_edge(&block)).or_else(|| {
            self.with_convex(&block, |convex| separate(self.body, convex, &self.request).ok())
        });
        let Some(mut separation) = found.filter(|found| found.upper <= self.request.cutoff) else {
            return Some(None);
        };
        let place = self.in_cells(separation.second);
        let slopes = self.whole.frame.linear.project(separation.normal).to_array();
        let lengths = self.whole.frame.linear.columns().each(Vec3::length_squared);
        // The sides that the point is on and that the normal leans out of.
        let sides = (0..3).fold(0, |sides, axis| {
            let end = usize::from(slopes[axis] > 0.0);
            let is_on = (place.to_array()[axis] - block.corners[end][axis]).abs() <= ON_SIDE;
            let leans = slopes[axis] * slopes[axis] > ALONG_FACE * ALONG_FACE * lengths[axis];
            sides | u32::from(is_on && leans) << (2 * axis + end)
        });
        if sides == 0
            || sides & !block.sides != 0
            || !self.carries_on(&block, place, -separation.lower)
        {
            return None;
        }
        let face = sides.is_power_of_two().then(|| sides.ilog2() as usize);
        separation.normal = face.map_or(separation.normal, |face| self.normal(face));
        let is_hidden = self.is_hidden(nearest_cell(&block, place), sides);
        Some(Some(BlockContact { block, separation, face, is_hidden }))
    }

    /// The separation along the block's best side, if the body's lowest point is at least as far
    /// inside each other side as it is deep. No other way out is then shorter.
    fn over_face(&self, block: &Block) -> Option<Separation> {
        let inside = |place: Vec3, side: usize| {
            let cells = place.to_array()[side / 2] - block.corners[side % 2][side / 2];
            (if side % 2 == 1 { -cells } else { cells }) / self.density.to_array()[side / 2]
        };
        let depths =
            bits(block.sides).map(|side| (inside(self.in_cells(self.lowest[side]), side), side));
        let (depth, side) =
            depths.reduce(|best, next| if next.0 < best.0 { next } else { best })?;
        let (first, normal) = (self.lowest[side], self.normal(side));
        let second = first + normal * depth;
        let place = self.in_cells(if depth > 0.0 { first } else { second });
        let value = -depth - self.body.radius - self.whole.margin;
        bits(block.sides & !(1 << side))
            .all(|other| inside(place, other) >= max(depth, 0.0))
            .then_some(Separation {
                first,
                second,
                normal,
                lower: value,
                upper: value,
                shared: None,
            })
    }

    /// The separation of a ball whose centre is clear of a block with square corners.
    fn round_edge(&self, block: &Block) -> Option<Separation> {
        let Core::Point(first) = self.body.core else { return None };
        let [low, high] = block.corners.each(Vec3::from);
        let second = self.in_world(self.in_cells(first).max(low).min(high));
        let distance = (first - second).length();
        let value = distance - self.body.radius - self.whole.margin;
        (self.whole.similarity > 0.0 && distance > TOO_CLOSE * self.request.tolerance).then(|| {
            let normal = (first - second) / distance;
            Separation { first, second, normal, lower: value, upper: value, shared: None }
        })
    }

    /// Whether the block is really solid for `depth` around `place`, where the search ended short.
    /// If not, there may be a shorter way out there.
    fn carries_on(&self, block: &Block, place: Vec3, depth: f64) -> bool {
        let radius = self.density * max(depth - self.body.radius - self.whole.margin, 0.0);
        let least = (place - radius).max(block.corners[0].into());
        let most = (place + radius).min(block.corners[1].into());
        let holds = |cells: CellRange| {
            let [low, high] = cells.each(|cell| Vec3::from(cell.each(f64::from)));
            max((low - least).largest(), (most - high).largest()) <= 0.0
        };
        holds(block.cells) || {
            let range = self.grid.range_in_cells([least, most]);
            range[1][0] - range[0][0] <= WIDEST_COVER
                && !self.grid.occupancy.cover(range, &mut |cells| !holds(cells))
        }
    }

    /// Whether a solid cell meets `cell` across any of these sides, or across an edge between them.
    fn is_hidden(&self, cell: Cell, sides: u32) -> bool {
        let mut some = sides;
        while some != 0 {
            let mut next = cell;
            for side in bits(some) {
                next[side / 2] = next[side / 2].wrapping_add_signed(2 * (side % 2) as i32 - 1);
            }
            if self.grid.occupancy.spans(next) && self.grid.occupancy.is_solid(next) {
                return true;
            }
            some = (some - 1) & sides;
        }
        false
    }

    /// For a body with solid cells all around it.
    #[cold]
    fn buried(&self) -> Option<BlockContact> {
        let cell_at = |point: Vec3| self.in_cells(point).to_array().each(|place| place as u32);
        let start = self.grid.placed(cell_at(self.body.center()), self.whole)?;
        let objects = core::slice::from_ref(self.whole);
        let surface =
            ContactSurface { objects, pieces: &[], weld: 0.0, is_composite: true, has_cells: true };
        let (separation, last) = escape(&surface, &start.piece(0), self.body)?;
        let side = (0..6).find(|&side| self.normal(side).dot(separation.normal) > 1.0 - 1e-9)?;
        let cells = [cell_at(last), cell_at(last).each(|index| index + 1)];
        let block =
            Block { cells, sides: 1 << side, corners: cells.each(|cell| cell.each(f64::from)) };
        Some(BlockContact { block, separation, face: Some(side), is_hidden: false })
    }
}
