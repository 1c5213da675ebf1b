//! The mid phase of a rotating sweep: the pairs of pieces that could touch, earliest first.

use wide::f32x4;

use super::relative::{RelativeMotion, RelativePose};
use super::slabs::{Counterpart, SlabProbe, SweptAxes};
use crate::math::lanes::spread;
use crate::math::{Each, bits};
use crate::query::midphase::DONE;
use crate::shape::{Form, Piece, Placed};
use crate::tree::{Box3, Boxes, LEAF, Node, Probe, STOP, is_leaf, walk};

/// The most that the sides turn, in radians, in an interval that is searched at once. The boxes
/// grow by an eighth of its square. Two trees take less, since their pairs multiply.
const SLICE: f64 = 0.25;
const SLICE_OF_TREES: f64 = 0.0625;

/// Takes two pieces and the interval to look at, and gives the new limit on the time.
pub(super) type VisitPieces<'v> = &'v mut dyn FnMut([&Piece<'_>; 2], &[RelativePose; 2]) -> f64;

pub(super) struct RotatingMidPhase<'a> {
    pub(super) motion: &'a RelativeMotion,
    /// Points that touch are within these of the pivots.
    pub(super) radii: [f64; 2],
    pub(super) close: f64,
    pub(super) poses: [RelativePose; 2],
    pub(super) limit: f64,
    pub(super) visit: VisitPieces<'a>,
}

/// A node or a leaf with its local box. A convex body is one leaf.
type BoundedNode = (u32, Box3);

fn root(body: &Placed<'_>) -> BoundedNode {
    let root = match body.form() {
        Form::Surface(surface) => surface.root(),
        Form::Voxels(grid) => grid.root(),
        Form::Convex(_) | Form::Compound(_) => LEAF,
    };
    (root, body.kind.bounds())
}

fn node(body: &Placed<'_>, index: u32) -> Node {
    match (body.surface(), body.kind.voxels()) {
        (Some(surface), _) => surface.with_node(index, |node| *node),
        (None, grid) => grid.map_or(Node::EMPTY, |grid| grid.node(index)),
    }
}

/// The probe for the tree of `side`, against all of the other side.
fn whole_probe(slabs: &SweptAxes<'_>, side: usize) -> SlabProbe {
    let other = slabs.bodies[1 - side];
    match other.convex() {
        Some(convex) => slabs.probe(side, Counterpart::Piece(&convex)),
        None => slabs.probe(side, Counterpart::Box(&other.kind.bounds())),
    }
}

impl RotatingMidPhase<'_> {
    /// Halves the interval until the boxes are tight, and drops each half in which the two bodies
    /// stay apart as wholes.
    pub(super) fn run(&mut self, bodies: [&Placed<'_>; 2]) {
        let [start, end] = self.poses;
        if start.t > self.limit {
            return;
        }
        let are_trees = bodies.each(|body| body.kind.is_composite());
        let slice = if are_trees == [true; 2] { SLICE_OF_TREES } else { SLICE };
        if self.motion.spin() * (end.t - start.t) <= slice {
            return self.bodies(bodies);
        }
        let side = usize::from(are_trees[1]);
        let bounds = bodies[side].kind.bounds();
        let boxes = Boxes([spread(bounds.min), spread(bounds.max)]);
        if whole_probe(&self.slabs(bodies), side).test(&boxes, self.key_limit()).1 != 0 {
            let middle = self.motion.pose((start.t + end.t) / 2.0);
            for half in [[start, middle], [middle, end]] {
                self.poses = half;
                self.run(bodies);
            }
        }
    }

    fn slabs<'b>(&self, bodies: [&'b Placed<'b>; 2]) -> SweptAxes<'b> {
        SweptAxes::new(bodies, self.motion, &self.poses, self.radii, self.close)
    }

    fn key_limit(&self) -> f32 {
        let [start, end] = &self.poses;
        if self.limit == DONE {
            return STOP;
        }
        Probe::limit((self.limit - start.t) / (end.t - start.t))
    }

    fn bodies(&mut self, bodies: [&Placed<'_>; 2]) {
        if let [Some(first), Some(second)] = bodies.each(Placed::convex) {
            return self.meet(0, &Piece::whole(bodies[0], first), &Piece::whole(bodies[1], second));
        }
        let slabs = self.slabs(bodies);
        for side in [1, 0] {
            if let Form::Compound(compound) = bodies[side].form() {
                let probe = whole_probe(&slabs, side);
                let test = |boxes: &Boxes, limit: f32| probe.test(boxes, limit);
                return compound.walk(bodies[side], self.key_limit(), &test, &mut |leaf| {
                    self.bodies(if side == 0 { [leaf, bodies[1]] } else { [bodies[0], leaf] });
                    self.key_limit()
                });
            }
        }
        match (0..2).find_map(|side| Some((side, bodies[side].convex()?))) {
            Some((side, convex)) => {
                let piece = Piece::whole(bodies[side], convex);
                self.against(&slabs, side, &piece, root(bodies[1 - side]).0);
            }
            None => self.descend(&slabs, bodies.each(root)),
        }
    }

    /// Opens the larger of two subtrees, until one is a leaf.
    fn descend(&mut self, slabs: &SweptAxes<'_>, at: [BoundedNode; 2]) {
        let width = |side: usize| {
            let [least, most] = at[side].1.corners();
            (most - least).times(slabs.bodies[side].frame.linear.column_lengths()).largest()
        };
        let side = (0..2)
            .find(|&side| is_leaf(at[side].0))
            .unwrap_or_else(|| usize::from(width(1) > width(0)));
        let probe = slabs.probe(side, Counterpart::Box(&at[1 - side].1));
        if is_leaf(at[side].0) {
            return self.each_piece(
                slabs.bodies[side],
                at[side].0,
                &probe,
                &mut |search, piece| search.against(slabs, side, piece, at[1 - side].0),
            );
        }
        let node = node(slabs.bodies[side], at[side].0);
        self.in_order(probe.test(&node.boxes, self.key_limit()), &mut |search, lane| {
            let mut below = at;
            below[side] = (node.children[lane], node.boxes.get(lane));
            search.descend(slabs, below);
        });
    }

    /// Searches a subtree of the other side against one piece of `side`.
    fn against(&mut self, slabs: &SweptAxes<'_>, side: usize, piece: &Piece<'_>, subtree: u32) {
        let (body, probe) =
            (slabs.bodies[1 - side], slabs.probe(1 - side, Counterpart::Piece(&piece.convex)));
        let open = |index: u32, limit: f32| {
            let node = node(body, index);
            let (keys, passed) = probe.test(&node.boxes, limit);
            (keys, passed, node.children)
        };
        walk(subtree, self.key_limit(), open, |leaf| {
            self.each_piece(body, leaf, &probe, &mut |search, other| {
                search.meet(side, piece, other)
            });
            self.key_limit()
        });
    }

    fn each_piece(
        &mut self,
        body: &Placed<'_>,
        leaf: u32,
        probe: &SlabProbe,
        visit: &mut dyn FnMut(&mut Self, &Piece<'_>),
    ) {
        if let Some(surface) = body.surface() {
            surface.with_packet(leaf, |packet| {
                let (keys, passed) = probe.test(&packet.boxes(), self.key_limit());
                self.in_order(
                    (keys, body.kept_lanes(surface, packet, passed)),
                    &mut |search, lane| visit(search, &Piece::lane(body, surface, packet, lane)),
                );
            });
        } else if let Some(grid) = body.kind.voxels()
            && let Some(cell) = grid.placed(grid.cell_of(leaf & !LEAF), body)
        {
            visit(self, &Piece::whole(&cell, cell.piece(0)));
        }
    }

    /// Gives the lanes that passed, least key first, while they are within the limit.
    fn in_order(
        &mut self,
        (keys, mut passed): (f32x4, u32),
        visit: &mut dyn FnMut(&mut Self, usize),
    ) {
        let keys = keys.to_array();
        while let Some(lane) = bits(passed).min_by(|&a, &b| keys[a].total_cmp(&keys[b]))
            && keys[lane] <= self.key_limit()
        {
            passed &= !(1 << lane);
            visit(self, lane);
        }
    }

    /// `piece` belongs to `side`.
    fn meet(&mut self, side: usize, piece: &Piece<'_>, other: &Piece<'_>) {
        let pieces = if side == 0 { [piece, other] } else { [other, piece] };
        self.limit = (self.visit)(pieces, &self.poses);
    }
}
