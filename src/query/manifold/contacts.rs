//! What a rigid-body solver needs to know about a contact.

use core::fmt;

use nalgebra::{Point3, Vector3};
use smallvec::SmallVec;

/// Names a contact point, so that a solver can find its impulse from the frame before.
///
/// It stays the same while the same corner or edges make the point, and is distinct among the
/// points of one [`Contacts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactId(pub(crate) u64);

impl ContactId {
    /// The id as a number, for an engine's own table of impulses. It may differ between releases.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

/// One point of a [`Manifold`], in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// The point on the first object.
    pub first: Point3<f32>,
    /// The point on the second object.
    pub second: Point3<f32>,
    /// How far they overlap along the normal. It is negative for a point that is yet to touch.
    pub depth: f32,
    /// The same from frame to frame.
    pub id: ContactId,
    /// The part of a mesh, a height field or voxels that holds `first`; otherwise 0.
    pub first_part: usize,
    /// The same for `second`.
    pub second_part: usize,
}

/// A patch of contact with one normal.
#[derive(Clone, Copy)]
pub struct Manifold {
    /// The unit direction that moves the first object out.
    pub normal: Vector3<f32>,
    /// The leaf of the first object, if it is a compound; otherwise 0.
    pub first_child: usize,
    /// The same for the second object.
    pub second_child: usize,
    pub(crate) points: [ContactPoint; 4],
    pub(crate) len: usize,
}

impl Manifold {
    /// `len` is from 1 to 4.
    #[inline]
    pub(crate) fn new(
        normal: Vector3<f32>,
        [first_child, second_child]: [usize; 2],
        len: usize,
        point: impl Fn(usize) -> ContactPoint,
    ) -> Self {
        let first = point(0);
        let later = |index: usize| if index < len { point(index) } else { first };
        let points = [first, later(1), later(2), later(3)];
        Self { normal, first_child, second_child, points, len }
    }

    /// From one to four points, well spread over the patch, with a deepest one among them.
    ///
    /// So that jitter does not change the choice, a point counts as deepest if it is within the
    /// query's accuracy and a four-thousandth of the patch's width of being so.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.len]
    }
}

impl PartialEq for Manifold {
    fn eq(&self, other: &Self) -> bool {
        let heading =
            |manifold: &Self| (manifold.normal, manifold.first_child, manifold.second_child);
        heading(self) == heading(other) && self.points() == other.points()
    }
}

impl fmt::Debug for Manifold {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Manifold").field("normal", &self.normal))
            .field("first_child", &self.first_child)
            .field("second_child", &self.second_child)
            .field("points", &self.points())
            .finish()
    }
}

/// All the [`Manifold`]s of two objects. A convex pair has at most one, and the coplanar parts
/// of a mesh share theirs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contacts(pub(crate) SmallVec<[Manifold; 4]>);

impl Contacts {
    #[inline]
    pub(super) fn one(manifold: Manifold) -> Self {
        let mut contacts = Self::default();
        contacts.0.push(manifold);
        contacts
    }

    /// The manifolds.
    pub fn iter(&self) -> core::slice::Iter<'_, Manifold> {
        self.0.iter()
    }

    /// How many manifolds there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no contact.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a> IntoIterator for &'a Contacts {
    type Item = &'a Manifold;
    type IntoIter = core::slice::Iter<'a, Manifold>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
