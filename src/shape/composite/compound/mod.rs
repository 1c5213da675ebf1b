//! Rigid groups of placed shapes.

mod edit;
mod leaf_tree;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use leaf_tree::LeafTree;
use wide::f32x4;

use super::EditLog;
use crate::error::Error;
use crate::limits::{
    self, MAX_COMPOUND_DEPTH, MAX_COMPOUND_LEAVES, MAX_COORDINATE, MAX_PARTS, MAX_SCALE, MIN_SCALE,
};
use crate::math::tolerance::SIMILARITY;
use crate::math::{Affine, Vec3};
use crate::shape::{Geometry, Instance, Kind, Placed, Primitive, Source};
use crate::tree::{Box3, Boxes, Item, LEAF, Node, walk};

/// A polytope of no more vertices than this has a support about as quick as a primitive's.
const FEW_VERTICES: usize = 32;

/// Placed geometries of any bounded kind, moving as one. A clone shares them until one of them
/// is edited.
///
/// Results name a `child`, which counts the leaves depth first, through any compounds inside. A
/// child's margin adds to the object's, and like it is not scaled.
#[derive(Clone)]
pub struct Compound(pub(crate) Arc<CompoundData>);

/// A geometry with its placement and margin in a [`Compound`]. An [`Object`](crate::Object)
/// converts into one, leaving its layers and classes behind.
#[derive(Clone, Debug)]
pub struct Child(pub(crate) Instance);

impl Child {
    /// The geometry.
    pub fn geometry(&self) -> &Geometry {
        &self.0.geometry
    }

    /// The placement in the compound, column-major.
    pub fn matrix(&self) -> [f32; 16] {
        self.0.placement.matrix()
    }

    /// The margin.
    pub fn margin(&self) -> f32 {
        self.0.margin
    }

    fn compound(&self) -> Option<&CompoundData> {
        self.0.geometry.0.compound()
    }

    fn parts(&self) -> Result<usize, Error> {
        match &self.0.geometry.0 {
            Kind::HalfSpace(_) => Err(self.0.geometry.wrong("bounded to be in a compound")),
            Kind::Composite(composite) => Ok(composite.piece_count()),
            Kind::Convex(_) => Ok(1),
        }
    }

    /// How deep compounds nest in it, if there is room for one more around it.
    fn depth(&self) -> Result<usize, Error> {
        let deepest =
            |inner: &CompoundData| inner.children_by_depth.iter().rposition(|&count| count > 0);
        let depth = self.compound().and_then(deepest).map_or(0, |depth| depth + 1);
        limits::count("the depth of the compound", depth + 1, MAX_COMPOUND_DEPTH).map(|_| depth)
    }

    fn leaf_count(&self) -> usize {
        self.compound().map_or(1, CompoundData::leaf_count)
    }

    fn leaf(&self, index: usize) -> Leaf {
        let Instance { placement, margin, .. } = &self.0;
        match self.compound().map(|inner| &inner.leaves[index]) {
            None => Leaf::of(&self.0),
            Some(leaf) => Leaf::new(
                &leaf.geometry,
                placement.frame(Vec3::ZERO).after(&leaf.frame),
                f64::from(*margin) + leaf.margin,
            ),
        }
    }

    /// The box of [`Self::leaf`] without its margin, if that is within the limits.
    fn leaf_bounds(&self, index: usize) -> Result<Box3, Error> {
        let Some(inner) = self.compound() else { return self.checked_bounds() };
        let leaf = &inner.leaves[index];
        nested_bounds(&leaf.geometry, self.0.placement.frame(Vec3::ZERO).after(&leaf.frame))
    }

    /// The same for a child that is its own leaf. Its placement was checked when it was set.
    #[inline]
    fn checked_bounds(&self) -> Result<Box3, Error> {
        let corners = Placed { margin: 0.0, ..self.0.placed(Vec3::ZERO) }.corners();
        checked_box(corners, self.0.noise.into())
    }
}

/// A child that is no compound, placed in the outermost one.
#[derive(Clone, Debug)]
struct Leaf {
    geometry: Geometry,
    frame: Affine,
    /// See [`Mat3::similarity`](crate::math::Mat3::similarity). It is held to so much less that its
    /// product with that of the whole is within the skew that error bounds allow for.
    similarity: f64,
    margin: f64,
}

impl Leaf {
    /// For a child that is no compound.
    #[inline]
    fn of(Instance { geometry, placement, margin, .. }: &Instance) -> Self {
        let (frame, margin) = (placement.frame(Vec3::ZERO), f64::from(*margin));
        // A matrix that was rounded from a quaternion is close enough, and bones are posed so.
        if !placement.is_matrix() && placement.scale == [placement.similarity; 3] {
            let similarity = placement.similarity.into();
            return Self { geometry: geometry.clone(), frame, similarity, margin };
        }
        Self::new(geometry, frame, margin)
    }

    fn new(geometry: &Geometry, frame: Affine, margin: f64) -> Self {
        let similarity = frame.linear.similarity_within(SIMILARITY / 4.0);
        Self { geometry: geometry.clone(), frame, similarity, margin }
    }
}

#[derive(Clone)]
pub(crate) struct CompoundData {
    children: Vec<Child>,
    /// By child.
    first_leaves: Vec<u32>,
    leaves: Vec<Leaf>,
    tree: LeafTree,
    /// Without the margins, as are the tree's boxes.
    pub(crate) bounds: Box3,
    pub(crate) widest_margin: f64,
    /// How many children have each depth, so that an edit can lower the greatest.
    children_by_depth: [u32; MAX_COMPOUND_DEPTH],
    pub(super) parts: usize,
    pub(super) log: EditLog,
}

impl Compound {
    /// Groups `children`, which are usually objects placed in the compound's frame.
    ///
    /// # Errors
    /// If there is no child, one is a half-space, or the depth, the number of leaves or of parts,
    /// or a leaf's combined scale or extent is past the [`limits`].
    pub fn new(children: impl IntoIterator<Item = impl Into<Child>>) -> Result<Self, Error> {
        CompoundData::new(&mut children.into_iter().map(Into::into))
            .map(|data| Self(Arc::new(data)))
    }

    /// The children as they were given, with any compounds among them unexpanded.
    pub fn children(&self) -> &[Child] {
        &self.0.children
    }
}

impl fmt::Debug for Compound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Compound")
            .field("children", &self.0.children.len())
            .finish_non_exhaustive()
    }
}

impl CompoundData {
    fn new(given: &mut dyn Iterator<Item = Child>) -> Result<Self, Error> {
        let room = given.size_hint().0.min(MAX_COMPOUND_LEAVES);
        let (mut children, mut leaves, mut first_leaves) =
            (Vec::with_capacity(room), Vec::with_capacity(room), Vec::with_capacity(room));
        let (mut parts, mut children_by_depth) = (0, [0; MAX_COMPOUND_DEPTH]);
        for child in given {
            parts = limits::count(
                "the number of parts in the compound",
                parts + child.parts()?,
                MAX_PARTS,
            )?;
            children_by_depth[child.depth()?] += 1;
            let count = leaves.len() + child.leaf_count();
            limits::count("the number of leaves in the compound", count, MAX_COMPOUND_LEAVES)?;
            first_leaves.push(leaves.len() as u32);
            leaves.extend((0..child.leaf_count()).map(|leaf| child.leaf(leaf)));
            children.push(child);
        }
        if leaves.is_empty() {
            return Err(Error::Empty { name: "the compound" });
        }
        let mut items = Vec::with_capacity(leaves.len());
        for child in &children {
            for leaf in 0..child.leaf_count() {
                items.push(Item::new(child.leaf_bounds(leaf)?, items.len() as u32));
            }
        }
        let tree = LeafTree::new(items, leaves.iter().map(|leaf| leaf.margin));
        let (bounds, widest_margin) = (tree.bounds(), tree.widest_margin());
        Ok(Self {
            children,
            first_leaves,
            leaves,
            tree,
            bounds,
            widest_margin,
            children_by_depth,
            parts,
            log: EditLog::default(),
        })
    }

    /// The children, if they are the leaves.
    #[inline]
    pub(crate) fn unnested(&self) -> Option<&[Child]> {
        (self.children_by_depth[0] as usize == self.children.len()).then_some(&self.children)
    }

    /// The root is node 0, and a leaf of the tree is the number of one of the compound's.
    #[inline]
    pub(crate) fn node(&self, index: u32) -> &Node {
        &self.tree.nodes[index as usize]
    }

    /// See [`Kind::half_width`]. That of a lone leaf is its own, however it is turned, so that it
    /// touches what it would outside the compound.
    pub(crate) fn half_width(&self) -> f32 {
        match &self.leaves[..] {
            [only] => {
                only.geometry.0.half_width() * only.frame.linear.column_lengths().smallest() as f32
            }
            _ => self.bounds.width() / 2.0,
        }
    }

    #[inline]
    pub(crate) fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    #[inline]
    pub(crate) fn leaf_kind(&self, child: u32) -> &Kind {
        &self.leaves[child as usize].geometry.0
    }

    /// Every leaf, placed by the compound's own body.
    pub(crate) fn leaves<'a>(&'a self, whole: &Placed<'a>) -> impl Iterator<Item = Placed<'a>> {
        (0..self.leaves.len() as u32).map(|child| self.leaf(child, whole))
    }

    #[inline]
    pub(crate) fn leaf<'a>(&'a self, child: u32, whole: &Placed<'a>) -> Placed<'a> {
        let leaf = &self.leaves[child as usize];
        let frame = whole.frame.after(&leaf.frame);
        let similarity = match whole.similarity * leaf.similarity {
            0.0 => frame.linear.similarity(),
            product => product,
        };
        let (kind, margin) = (&leaf.geometry.0, whole.margin + leaf.margin);
        Placed { kind, frame, similarity, margin, child, part: 0, filter: whole.filter }
    }

    /// In the compound's frame, without the margin.
    #[inline]
    pub(crate) fn leaf_bounds(&self, child: u32) -> Box3 {
        self.tree.leaf_bounds(child as usize)
    }

    /// Walks the tree with `test`. `visit` takes a placed leaf that the filter keeps, and gives
    /// the new limit.
    pub(crate) fn walk(
        &self,
        whole: &Placed<'_>,
        mut limit: f32,
        test: &dyn Fn(&Boxes, f32) -> (f32x4, u32),
        visit: &mut dyn FnMut(&Placed<'_>) -> f32,
    ) {
        let open = |index: u32, limit: f32| {
            let node = self.node(index);
            let (keys, passed) = test(&node.boxes, limit);
            (keys, passed, node.children)
        };
        walk(0, limit, open, |leaf| {
            let child = leaf & !LEAF;
            // The parts of a leaf that has any are asked about one by one.
            if self.leaves[child as usize].geometry.0.is_composite()
                || whole.filter.keeps(Source { child: child as usize, part: 0 })
            {
                limit = visit(&self.leaf(child, whole));
            }
            limit
        });
    }
}

/// `noise` is how far a support point may be from the truth.
#[inline]
fn checked_box([min, max]: [Vec3; 2], noise: f64) -> Result<Box3, Error> {
    for corner in [min, max] {
        limits::coordinates("the extent of the compound", corner.to_f32())?;
    }
    // A user's support that is nonsense can make it NaN.
    let noise = Vec3::splat(if noise > 0.0 { noise } else { 0.0 });
    Ok(Box3::around(min - noise, max + noise))
}

/// The box of a leaf of a compound inside this one, whose `frame` is a product of placements.
fn nested_bounds(geometry: &Geometry, frame: Affine) -> Result<Box3, Error> {
    for scale in frame.linear.column_lengths().to_f32() {
        let name = "the combined scale of a compound's leaf";
        limits::within(name, scale, MIN_SCALE / 2.0, MAX_SCALE * 2.0)?;
    }
    let corners = quick_corners(geometry, &frame)
        .unwrap_or_else(|| Placed::new(&geometry.0, frame, 0.0).corners());
    checked_box(corners, geometry.noise() * frame.linear.stretch())
}

/// The corners of a box around the geometry's own box, if its support takes a search. Nesting
/// multiplies a leaf, so the two costs would multiply.
fn quick_corners(geometry: &Geometry, frame: &Affine) -> Option<[Vec3; 2]> {
    let searches = match geometry.0.primitive() {
        Some(Primitive::Polytope(polytope)) => polytope.vertices().len() > FEW_VERTICES,
        Some(Primitive::Custom(_)) | None => true,
        Some(_) => false,
    };
    if !searches {
        return None;
    }
    let [min, max] = geometry.0.bounds().grown(0.0).corners();
    let center = frame.apply((min + max) * 0.5);
    let half = frame.linear.abs() * ((max - min) * 0.5);
    // The tight box may be within the limit where this one is not.
    ((center.abs() + half).largest() <= MAX_COORDINATE.into())
        .then_some([center - half, center + half])
}
