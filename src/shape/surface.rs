//! Meshes and height fields, seen alike: a tree whose leaves are packets of pieces.

use wide::f32x4;

use super::cloud::Cloud;
use super::height_field::Grid;
use super::mesh::Soup;
use crate::math::Vec3;
use crate::tree::{Box3, Boxes, EMPTY, Node, walk};

/// Marks a piece as a polygon or a polytope. Its corners in the packet span its box.
pub(crate) const CLOUD: u32 = 1 << 30;

/// Up to four triangles side by side. Points and segments are collapsed triangles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packet {
    /// By corner, then by axis. An unused lane repeats the first.
    pub(crate) corners: [[f32x4; 3]; 3],
    /// The pieces, with [`EMPTY`] in unused lanes.
    pub(crate) pieces: [u32; 4],
}

impl Packet {
    #[inline(always)]
    pub(super) fn new(triangles: [[[f32; 3]; 3]; 4], pieces: [u32; 4]) -> Self {
        let [a, b, c, d] = triangles;
        let lanes = |corner: usize, axis: usize| {
            f32x4::from_array([a[corner][axis], b[corner][axis], c[corner][axis], d[corner][axis]])
        };
        let corner = |corner: usize| [lanes(corner, 0), lanes(corner, 1), lanes(corner, 2)];
        Self { corners: [corner(0), corner(1), corner(2)], pieces }
    }

    #[inline(always)]
    pub(crate) fn triangle(&self, lane: usize) -> [[f32; 3]; 3] {
        let corner = |[x, y, z]: &[f32x4; 3]| {
            [x.as_array()[lane & 3], y.as_array()[lane & 3], z.as_array()[lane & 3]]
        };
        [corner(&self.corners[0]), corner(&self.corners[1]), corner(&self.corners[2])]
    }

    /// A bit for each lane in use.
    #[inline(always)]
    pub(crate) fn used(&self) -> u32 {
        (0..4).fold(0, |used, lane| used | u32::from(self.pieces[lane] != EMPTY) << lane)
    }

    #[inline(always)]
    pub(crate) fn boxes(&self) -> Boxes {
        let [a, b, c] = &self.corners;
        let low = |axis: usize| a[axis].fast_min(b[axis]).fast_min(c[axis]);
        let high = |axis: usize| a[axis].fast_max(b[axis]).fast_max(c[axis]);
        Boxes([[low(0), low(1), low(2)], [high(0), high(1), high(2)]])
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Surface<'a> {
    Mesh(&'a Soup),
    Field(&'a Grid),
}

impl<'a> Surface<'a> {
    #[inline(always)]
    pub(crate) fn root(self) -> u32 {
        match self {
            Self::Mesh(_) => 0,
            Self::Field(grid) => grid.root(),
        }
    }

    #[inline(always)]
    pub(crate) fn bounds(self) -> Box3 {
        match self {
            Self::Mesh(soup) => soup.bounds,
            Self::Field(grid) => grid.bounds(),
        }
    }

    /// A mesh's nodes and packets are stored, and a height field's are made when asked for.
    #[inline(always)]
    pub(crate) fn with_node<R>(self, index: u32, read: impl FnOnce(&Node) -> R) -> R {
        let made;
        read(match self {
            Self::Mesh(soup) => &soup.nodes[index as usize],
            Self::Field(grid) => {
                made = grid.node(index);
                &made
            }
        })
    }

    #[inline(always)]
    pub(crate) fn with_packet<R>(self, leaf: u32, read: impl FnOnce(&Packet) -> R) -> R {
        let (index, made) = ((leaf & !crate::tree::LEAF) as usize, core::cell::OnceCell::new());
        read(match self {
            Self::Mesh(soup) => &soup.packets[index],
            Self::Field(grid) => made.get_or_init(|| grid.packet(index)),
        })
    }

    /// Walks the tree with `test`. `visit` takes a packet and the limit, and gives the new limit.
    #[inline(always)]
    pub(crate) fn walk(
        self,
        mut limit: f32,
        test: impl Fn(&Boxes, f32) -> (f32x4, u32),
        mut visit: impl FnMut(&Packet, f32) -> f32,
    ) {
        walk(
            self.root(),
            limit,
            #[inline(always)]
            |index, limit| {
                self.with_node(
                    index,
                    #[inline(always)]
                    |node| {
                        let (keys, passed) = test(&node.boxes, limit);
                        (keys, passed, node.children)
                    },
                )
            },
            #[inline(always)]
            |leaf| {
                limit = self.with_packet(
                    leaf,
                    #[inline(always)]
                    |packet| visit(packet, limit),
                );
                limit
            },
        );
    }

    /// The caller's index of the part that `piece` belongs to.
    #[inline]
    pub(crate) fn part(self, piece: u32) -> usize {
        match self {
            Self::Mesh(soup) => soup.part_of(piece & !CLOUD),
            Self::Field(_) => piece as usize,
        }
    }

    /// The vertex numbers of a piece that is a triangle.
    #[inline]
    pub(crate) fn vertex_numbers(self, piece: u32) -> Option<[u32; 3]> {
        match self {
            Self::Mesh(soup) => soup.triangle(piece),
            Self::Field(grid) => Some(grid.vertex_numbers(piece as usize)),
        }
    }

    /// A piece that is marked [`CLOUD`].
    #[inline]
    pub(crate) fn cloud(self, piece: u32) -> Option<Cloud<'a>> {
        match self {
            Self::Mesh(soup) if piece & CLOUD != 0 => Some(soup.cloud(piece & !CLOUD)),
            _ => None,
        }
    }

    /// The local corners of a piece that is not marked [`CLOUD`].
    pub(crate) fn corners(self, piece: u32) -> [Vec3; 3] {
        match self {
            Self::Mesh(soup) => soup.corners(piece).map(Vec3::from),
            Self::Field(grid) => {
                grid.packet(piece as usize / 2).triangle(piece as usize % 2).map(Vec3::from)
            }
        }
    }
}
