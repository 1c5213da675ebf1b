//! How a mesh is stored.
//!
//! A piece is what a query tests: a part, or one triangle of a face.

use alloc::vec::Vec;
use core::fmt;

use nalgebra::Point3;
use wide::f32x4;

use crate::shape::composite::cloud::Cloud;
use crate::shape::composite::packet::{CLOUD, Packet};
use crate::tree::{self, Box3, EMPTY, Item, LEAF, Node, Threads, is_leaf};

/// One part of a [`Mesh`](super::Mesh), as indices into its vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part<'a> {
    /// A single point.
    Point(u32),
    /// A line segment.
    Segment([u32; 2]),
    /// A triangle.
    Triangle([u32; 3]),
    /// A convex polygon with more than three corners.
    Polygon(&'a [u32]),
    /// The solid hull of more than three vertices.
    Polytope(&'a [u32]),
    /// Several triangles that count as one part, such as a face of an OBJ file.
    Face(&'a [[u32; 3]]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PieceKind {
    Point,
    Segment,
    Triangle,
    Polygon,
    Polytope,
}

#[derive(Clone)]
pub(crate) struct MeshData {
    pub(super) vertices: Vec<Point3<f32>>,
    /// Three vertices, repeated for a point or a segment; or a range of `cloud_indices`.
    pub(super) pieces: Vec<[u32; 3]>,
    /// By piece. Those past its end are triangles.
    pub(super) kinds: Vec<PieceKind>,
    /// The first piece of each part. Empty while every part is one piece.
    pub(super) part_starts: Vec<u32>,
    pub(super) cloud_indices: Vec<u32>,
    /// Copies of the vertices that no packet holds. With the packets, they undo a refused
    /// deformation, which would otherwise need a buffer for all the vertices.
    pub(super) spares: Vec<(u32, Point3<f32>)>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) packets: Vec<Packet>,
    pub(crate) bounds: Box3,
    /// That of `bounds`.
    pub(crate) magnitude: f32,
    /// What [`Self::refit`] returned when the tree was new.
    pub(super) built_cost: f32,
}

impl fmt::Debug for MeshData {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut mesh = formatter.debug_struct("Mesh");
        mesh.field("vertices", &self.vertices.len())
            .field("parts", &self.part_count())
            .finish_non_exhaustive()
    }
}

impl MeshData {
    pub(super) const EMPTY: Self = Self {
        vertices: Vec::new(),
        pieces: Vec::new(),
        kinds: Vec::new(),
        part_starts: Vec::new(),
        cloud_indices: Vec::new(),
        spares: Vec::new(),
        nodes: Vec::new(),
        packets: Vec::new(),
        bounds: Box3::EMPTY,
        magnitude: 0.0,
        built_cost: 0.0,
    };

    #[inline]
    fn kind(&self, piece: usize) -> PieceKind {
        self.kinds.get(piece).copied().unwrap_or(PieceKind::Triangle)
    }

    pub(crate) fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    pub(super) fn part_count(&self) -> usize {
        if self.part_starts.is_empty() { self.pieces.len() } else { self.part_starts.len() }
    }

    #[inline]
    pub(crate) fn part_of(&self, piece: u32) -> usize {
        self.part_starts
            .partition_point(|&start| start <= piece)
            .checked_sub(1)
            .unwrap_or(piece as usize)
    }

    pub(super) fn part(&self, index: usize) -> Part<'_> {
        let piece = self.part_starts.get(index).map_or(index, |&start| start as usize);
        if !self.part_starts.is_empty() {
            let end =
                self.part_starts.get(index + 1).map_or(self.pieces.len(), |&end| end as usize);
            if end > piece + 1 {
                return Part::Face(&self.pieces[piece..end]);
            }
        }
        let [a, b, c] = self.pieces[piece];
        match self.kind(piece) {
            PieceKind::Point => Part::Point(a),
            PieceKind::Segment => Part::Segment([a, b]),
            PieceKind::Triangle => Part::Triangle([a, b, c]),
            PieceKind::Polygon => Part::Polygon(self.cloud(piece as u32).indices),
            PieceKind::Polytope => Part::Polytope(self.cloud(piece as u32).indices),
        }
    }

    #[inline]
    pub(crate) fn triangle(&self, piece: u32) -> Option<[u32; 3]> {
        let piece = (piece & !CLOUD) as usize;
        (self.kind(piece) == PieceKind::Triangle).then(|| self.pieces[piece])
    }

    pub(crate) fn cloud(&self, piece: u32) -> Cloud<'_> {
        let [start, end, _] = self.pieces[piece as usize];
        Cloud {
            vertices: &self.vertices,
            indices: &self.cloud_indices[start as usize..end as usize],
            is_polygon: self.kind(piece as usize) == PieceKind::Polygon,
        }
    }

    /// What a packet holds for `piece`, which is marked [`CLOUD`] if it is one.
    #[inline]
    pub(crate) fn corners(&self, piece: u32) -> [[f32; 3]; 3] {
        if piece & CLOUD != 0 {
            return self.cloud_span(piece & !CLOUD);
        }
        let [a, b, c] = self.pieces[piece as usize];
        let vertex = |index: u32| self.vertices[index as usize].coords.data.0[0];
        [vertex(a), vertex(b), vertex(c)]
    }

    fn cloud_span(&self, piece: u32) -> [[f32; 3]; 3] {
        let aabb =
            Box3::of_points(self.cloud(piece).points().map(|point| point.to_f32())).to_aabb();
        [aabb.min, aabb.max, aabb.max]
    }

    /// Every piece, marked [`CLOUD`] if it is one.
    pub(crate) fn marked_pieces(&self) -> impl Iterator<Item = u32> {
        (0..self.pieces.len()).map(|piece| match self.kind(piece) {
            PieceKind::Polygon | PieceKind::Polytope => piece as u32 | CLOUD,
            _ => piece as u32,
        })
    }

    pub(super) fn build_tree(&mut self, threads: Threads) {
        let item = |piece: u32| Item::new(Box3::of_points(self.corners(piece)), piece);
        let mut items: Vec<Item> = self.marked_pieces().map(item).collect();
        self.nodes = tree::build(&mut items, 4, threads);
        let is_packet = |child: u32| is_leaf(child) && child != EMPTY;
        let count = self
            .nodes
            .iter()
            .flat_map(|node| node.children)
            .filter(|&child| is_packet(child))
            .count();
        self.packets = Vec::with_capacity(count);
        for leaf in self
            .nodes
            .iter_mut()
            .flat_map(|node| &mut node.children)
            .filter(|child| is_packet(**child))
        {
            let held = &items[tree::leaf_items(*leaf)];
            let pieces = core::array::from_fn(|lane| held.get(lane).map_or(EMPTY, |item| item.id));
            *leaf = LEAF | self.packets.len() as u32;
            self.packets.push(Packet { corners: [[f32x4::ZERO; 3]; 3], pieces });
        }
        self.built_cost = self.refit();
    }

    /// Brings packets and boxes up to date with the vertices. Returns the area of the tree's
    /// boxes over that of the pieces', which grows as neighbours drift apart.
    pub(super) fn refit(&mut self) -> f32 {
        let (mut tree_area, mut piece_area) = (0.0, 0.0);
        for index in (0..self.nodes.len()).rev() {
            for (lane, child) in self.nodes[index].children.into_iter().enumerate() {
                if child == EMPTY {
                    break;
                }
                let bounds = if is_leaf(child) {
                    let at = (child & !LEAF) as usize;
                    let pieces = self.packets[at].pieces;
                    let corners = |lane: usize| {
                        self.corners(if pieces[lane] == EMPTY { pieces[0] } else { pieces[lane] })
                    };
                    let packet =
                        Packet::new([corners(0), corners(1), corners(2), corners(3)], pieces);
                    self.packets[at] = packet;
                    piece_area += total(packet.boxes().areas());
                    packet.boxes().union()
                } else {
                    self.nodes[child as usize].boxes.union()
                };
                self.nodes[index].boxes.set(lane, &bounds);
                tree_area += f64::from(bounds.area());
            }
        }
        self.bounds = self.nodes[0].boxes.union();
        self.magnitude = self.bounds.magnitude();
        (tree_area / (piece_area + f64::from(self.bounds.area()) + f64::MIN_POSITIVE)) as f32
    }
}

/// In a fixed order, which a SIMD reduction does not promise.
#[inline]
fn total(lanes: f32x4) -> f64 {
    let [a, b, c, d] = lanes.to_array();
    ((a + b) + (c + d)).into()
}
