//! The mid phase for voxels, whose pieces are their solid cells, as cuboids.

use super::MidPhase;
use super::frame::{LocalFrame, carried};
use crate::math::{Affine, Each, Vec3, bits, max};
use crate::shape::{Piece, Placed, Surface, VoxelData};
use crate::tree::{Box3, LEAF, Node, is_leaf};

/// A tree that can be descended together with that of some voxels.
#[derive(Clone, Copy)]
pub(super) enum OtherTree<'a> {
    Voxels(&'a VoxelData),
    Surface(Surface<'a>),
}

/// Voxels, which come first, and another tree.
struct Descent<'a> {
    bodies: [&'a Placed<'a>; 2],
    grid: &'a VoxelData,
    other: OtherTree<'a>,
    frames: [LocalFrame; 2],
    /// The map to each frame from the other.
    from_other: [Affine; 2],
}

impl Descent<'_> {
    fn node(&self, side: usize, id: u32) -> Node {
        match [OtherTree::Voxels(self.grid), self.other][side] {
            OtherTree::Voxels(grid) => grid.node(id),
            OtherTree::Surface(surface) => surface.with_node(id, |node| *node),
        }
    }
}

fn whole<'a>(cell: &'a Placed<'a>) -> Piece<'a> {
    Piece::whole(cell, cell.piece(0))
}

impl MidPhase<'_> {
    /// Searches the voxels of `body` against one convex piece.
    pub(super) fn against_cells(&mut self, piece: &Piece<'_>, body: &Placed<'_>) {
        let Some(grid) = body.kind.voxels() else { return };
        let frame = LocalFrame::new(body);
        let (radius, mut range) = (piece.convex.radius + body.margin, grid.occupancy.solid);
        let is_endless = piece.convex.half_space_normal().is_some() || self.limit == f64::INFINITY;
        let probe = if is_endless || frame.is_blind {
            self.convex_probe(&frame, body, &piece.convex, body.margin).0
        } else {
            let (reach, motion) = match self.own_motion() {
                Some(motion) => (0.0, motion * max(self.limit, 0.0)),
                None => (max(self.limit, 0.0), Vec3::ZERO),
            };
            let corners = frame.core_corners(&piece.convex);
            range = grid.range_of(frame.swept(corners, radius + self.pad + reach, motion));
            self.box_probe(&frame, corners, radius, 1.0)
        };
        grid.walk(
            body,
            range,
            self.key_limit(radius),
            &|boxes, limit| probe.test(boxes, limit),
            &mut |cell| {
                self.meet(piece, &whole(cell));
                self.key_limit(radius)
            },
        );
    }

    /// Searches the voxels of the first body against the tree of the second.
    pub(super) fn cells_and_tree(
        &mut self,
        bodies: [&Placed<'_>; 2],
        grid: &VoxelData,
        other: OtherTree<'_>,
    ) {
        let frames = bodies.each(LocalFrame::new);
        let from_other = [0, 1].each(|side| frames[side].relative(&bodies[1 - side].frame));
        let root = match other {
            OtherTree::Voxels(grid) => grid.root(),
            OtherTree::Surface(surface) => surface.root(),
        };
        let at = [(grid.root(), grid.bounds), (root, bodies[1].kind.bounds())];
        self.descend_cells(&Descent { bodies, grid, other, frames, from_other }, at);
    }

    /// Opens the larger of two subtrees, each given with its local box.
    fn descend_cells(&mut self, descent: &Descent<'_>, at: [(u32, Box3); 2]) {
        let radius = descent.bodies[0].margin + descent.bodies[1].margin;
        let width = |side: usize| {
            let scale = descent.frames[side].spacing.largest() as f32;
            if is_leaf(at[side].0) { -1.0 } else { at[side].1.width() * scale }
        };
        let open = usize::from(width(1) > width(0));
        let corners = |side: usize| carried(&at[1 - side].1, &descent.from_other[side]);
        if is_leaf(at[open].0) {
            return self.leaves(descent, [at[0].0, at[1].0], corners(1), radius);
        }
        let probe = self.box_probe(&descent.frames[open], corners(open), radius, [-1.0, 1.0][open]);
        let node = descent.node(open, at[open].0);
        let (keys, mut passed) = probe.test(&node.boxes, self.key_limit(radius));
        let keys = keys.to_array();
        while let Some(lane) =
            bits(passed).reduce(|best, lane| if keys[lane] < keys[best] { lane } else { best })
            && keys[lane] <= self.key_limit(radius)
        {
            passed &= !(1 << lane);
            let mut below = at;
            below[open] = (node.children[lane], node.boxes.get(lane));
            self.descend_cells(descent, below);
        }
    }

    /// `corners` are those of the first leaf's box, in the second's frame.
    fn leaves(&mut self, descent: &Descent<'_>, leaves: [u32; 2], corners: [Vec3; 2], radius: f64) {
        let Descent { bodies: [first, second], grid, .. } = *descent;
        let Some(cell) = grid.placed(grid.cell_of(leaves[0] & !LEAF), first) else { return };
        let piece = whole(&cell);
        match descent.other {
            OtherTree::Voxels(grid) => {
                if let Some(cell) = grid.placed(grid.cell_of(leaves[1] & !LEAF), second) {
                    self.meet(&piece, &whole(&cell));
                }
            }
            OtherTree::Surface(surface) => surface.with_packet(leaves[1], |packet| {
                let probe = self.box_probe(&descent.frames[1], corners, radius, 1.0);
                self.each_lane(&probe, radius, (second, surface), packet, |search, lane| {
                    search.meet(&piece, &Piece::lane(second, surface, packet, lane))
                });
            }),
        }
    }
}
