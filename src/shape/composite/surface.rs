//! Meshes and height fields, seen alike: a tree whose leaves are packets of pieces.

use wide::f32x4;

use super::cloud::Cloud;
use super::height_field::HeightFieldData;
use super::mesh::MeshData;
use super::packet::{CLOUD, Packet};
use crate::math::{Each, Vec3};
use crate::tree::{Box3, Boxes, Node, walk};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Surface<'a> {
    Mesh(&'a MeshData),
    Field(&'a HeightFieldData),
}

impl<'a> Surface<'a> {
    #[inline]
    pub(crate) fn root(self) -> u32 {
        match self {
            Self::Mesh(_) => 0,
            Self::Field(grid) => grid.root(),
        }
    }

    #[inline]
    pub(crate) fn bounds(self) -> Box3 {
        match self {
            Self::Mesh(data) => data.bounds,
            Self::Field(grid) => grid.bounds(),
        }
    }

    /// The greatest size of any coordinate.
    #[inline]
    pub(crate) fn magnitude(self) -> f32 {
        match self {
            Self::Mesh(data) => data.magnitude,
            Self::Field(grid) => grid.magnitude,
        }
    }

    /// The bounds, if the surface is sure to reach every side of them.
    pub(crate) fn tight_bounds(self) -> Option<Box3> {
        (!matches!(self, Self::Field(grid) if grid.has_holes())).then(|| self.bounds())
    }

    /// A subtree with every piece that `region` meets. It is only asked for that of a height field,
    /// which can so skip most of its tree.
    #[inline(always)]
    pub(crate) fn subtree(self, region: impl FnOnce() -> Option<Box3>) -> u32 {
        match self {
            Self::Mesh(_) => self.root(),
            Self::Field(grid) => region().map_or(self.root(), |region| grid.subtree(&region)),
        }
    }

    /// A mesh's nodes and packets are stored, and a height field's are made when asked for.
    #[inline(always)]
    pub(crate) fn with_node<R>(self, index: u32, read: impl FnOnce(&Node) -> R) -> R {
        let made;
        read(match self {
            Self::Mesh(data) => &data.nodes[index as usize],
            Self::Field(grid) => {
                made = grid.node(index);
                &made
            }
        })
    }

    #[inline(always)]
    pub(crate) fn with_packet<R>(self, leaf: u32, read: impl FnOnce(&Packet) -> R) -> R {
        let made;
        let index = (leaf & !crate::tree::LEAF) as usize;
        read(match self {
            Self::Mesh(mesh) => &mesh.packets[index],
            Self::Field(grid) => {
                made = grid.packet(index);
                &made
            }
        })
    }

    /// Walks the tree with `test`. `visit` takes a packet and the limit, and gives the new limit.
    #[inline(always)]
    pub(crate) fn walk(
        self,
        limit: f32,
        test: impl Fn(&Boxes, f32) -> (f32x4, u32),
        visit: impl FnMut(&Packet, f32) -> f32,
    ) {
        self.walk_from(self.root(), limit, test, visit);
    }

    /// [`Self::walk`] over a [`Self::subtree`].
    #[inline(always)]
    pub(crate) fn walk_from(
        self,
        root: u32,
        mut limit: f32,
        test: impl Fn(&Boxes, f32) -> (f32x4, u32),
        mut visit: impl FnMut(&Packet, f32) -> f32,
    ) {
        walk(
            root,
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
            Self::Mesh(data) => data.part_of(piece & !CLOUD),
            Self::Field(_) => piece as usize,
        }
    }

    /// The vertex numbers of a piece that is a triangle.
    #[inline]
    pub(crate) fn vertex_numbers(self, piece: u32) -> Option<[u32; 3]> {
        match self {
            Self::Mesh(data) => data.triangle(piece),
            Self::Field(grid) => Some(grid.vertex_numbers(piece as usize)),
        }
    }

    /// A piece that is marked [`CLOUD`].
    #[inline]
    pub(crate) fn cloud(self, piece: u32) -> Option<Cloud<'a>> {
        match self {
            Self::Mesh(data) if piece & CLOUD != 0 => Some(data.cloud(piece & !CLOUD)),
            _ => None,
        }
    }

    /// The local corners of a piece that is not marked [`CLOUD`].
    pub(crate) fn corners(self, piece: u32) -> [Vec3; 3] {
        match self {
            Self::Mesh(data) => data.corners(piece).each(Vec3::from),
            Self::Field(grid) => {
                grid.packet(piece as usize / 2).triangle(piece as usize % 2).each(Vec3::from)
            }
        }
    }
}
