//! The one trait that holds all that is particular to a convex shape.

use wide::f32x4;

use super::interval::RayEntry;
use super::projection::PointProjection;
use crate::math::lanes::spread;
use crate::math::{Affine, Each, Mat3, Moments, Placement, Vec3, max};
use crate::ray::Line;
use crate::shape::support::Shape;
use crate::solver::Feature;
use crate::tree::Box3;

/// A convex shape that the crate holds by its own type. Everything is in the shape's local frame
/// unless it says otherwise. Only [`Self::bounds`] is required: each default sends its query the
/// general way, through the support mapping.
pub(crate) trait BuiltIn: Shape {
    /// To `f32` rounding. No code of the user's runs.
    fn bounds(&self) -> Box3;

    /// The shape itself, where [`dispatch`](super::dispatch) may have given its `Arc`.
    #[inline]
    fn concrete(&self) -> &Self {
        self
    }

    /// At least the distance from the origin to any point.
    fn bounding_radius(&self) -> f64 {
        far_corner(&self.bounds()).length()
    }

    /// How far a support point may be from the truth.
    #[inline]
    fn noise(&self) -> f64 {
        0.0
    }

    /// A point near the middle, to start a search from.
    #[inline]
    fn center(&self) -> Vec3 {
        Vec3::ZERO
    }

    /// The shape as placed vertices and a local radius about them, if it is that simple under
    /// `frame`. `is_similar` says that the frame keeps round things round.
    #[inline]
    fn skeleton(&self, _frame: &Affine, _is_similar: bool) -> Option<(Skeleton, f32)> {
        None
    }

    /// For the `f32` solvers: the scale of [`Self::simd_support`]'s shape on each axis, and a
    /// local radius about it.
    #[inline]
    fn simd_scale(&self, _is_similar: bool) -> Option<([f32; 3], f32)> {
        None
    }

    /// The support point before [`Self::simd_scale`], each coordinate in all lanes. The default
    /// is the cube from -1 to 1, which flattens to a segment or a point.
    #[inline(always)]
    fn simd_support(&self, direction: f32x4) -> [f32x4; 3] {
        spread(direction).each(|axis| f32x4::ONE.copysign(axis))
    }

    /// Gives each vertex. Returns false, having given none, for a curved shape.
    fn each_vertex(&self, _visit: &mut dyn FnMut(Vec3)) -> bool {
        false
    }

    /// Adds, in order, the corners of the face, edge or vertex that looks most along a direction. Returns
    /// false, having added none, if the face must be found by sampling the support.
    fn face(&self, _toward: &Facing, _feature: &mut Feature) -> bool {
        false
    }

    /// The unit normal of [`Self::face`], if that is flat.
    fn face_normal(&self, _toward: &Facing) -> Option<Vec3> {
        None
    }

    /// The least and greatest corners of the shape's box under `linear`, whose
    /// [`similarity`](Mat3::similarity) is given.
    #[inline]
    fn corners(&self, linear: &Mat3, _similarity: f64) -> [Vec3; 2] {
        corners_by_support(&|direction| self.support_f64(direction), *linear)
    }

    /// A number that is negative inside and positive outside, and changes no faster than `point`
    /// moves.
    #[inline]
    fn level_set(&self, _point: f32x4) -> Option<f32> {
        None
    }

    /// At most the radius of a ball about the origin that is inside. Zero if there may be none.
    #[inline]
    fn inner_radius(&self) -> f32 {
        self.level_set(f32x4::ZERO).map_or(0.0, |level| max(-level, 0.0))
    }

    /// How far `point` is past the shape's nearest point, which is zero inside, and how deep it is at
    /// least. That point must be the nearest under `placement` too, which does not shear.
    #[inline]
    fn excess(&self, _point: f32x4, _placement: &Placement) -> Option<(f32x4, f32)> {
        None
    }

    /// Whether [`Self::project_point`] may be called with this `scale`.
    #[inline]
    fn may_project(&self, _scale: Vec3) -> bool {
        true
    }

    /// The surface point nearest `point` once the shape is scaled by the positive `scale`, if there
    /// is a closed form. A plane that has the shape further than the cutoff may stand in for it.
    #[inline]
    fn project_point(&self, _point: Vec3, _scale: Vec3, _cutoff: f64) -> Option<PointProjection> {
        None
    }

    /// Where `line` enters the shape.
    #[inline]
    fn ray_entry(&self, _line: &Line) -> RayEntry {
        RayEntry::Unsure
    }

    /// The moments of the shape grown by a local `margin`, if there is a closed form.
    fn moments(&self, _margin: f64) -> Option<Moments> {
        None
    }

    /// Which debug lines stand for the shape.
    fn outline(&self) -> Outline<'_> {
        Outline::Unknown
    }
}

/// The corner of `bounds` that is furthest from the origin, mirrored to positive coordinates.
pub(crate) fn far_corner(bounds: &Box3) -> Vec3 {
    let [min, max] = bounds.corners();
    max.max(-min)
}

pub(super) fn corners_by_support(support: &dyn Fn(Vec3) -> Vec3, linear: Mat3) -> [Vec3; 2] {
    let rows = linear.transpose().columns();
    [-1.0, 1.0].each(|sign| rows.each(|row| support(row * sign).dot(row)).into())
}

/// The box about the origin with these half-extents.
#[inline]
pub(super) fn centered([x, y, z]: [f32; 3]) -> Box3 {
    Box3::new([-x, -y, -z], [x, y, z])
}

/// A core of up to three vertices, already placed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Skeleton {
    Point(Vec3),
    Segment([Vec3; 2]),
    Triangle([Vec3; 3]),
}

/// A unit direction in the world, and the other object of a contact, as a placed shape sees them.
pub(crate) struct Facing {
    /// The direction for the support mapping.
    pub(crate) local: Vec3,
    /// Its dot product with a local normal is the direction's with that normal once placed.
    pub(crate) for_normals: Vec3,
    /// Carries a local normal to the world, unless the placement is a similarity.
    pub(crate) stretch: Option<Mat3>,
    /// The centre and the radius of a local ball that holds the smaller object.
    pub(crate) focus: Vec3,
    pub(crate) focus_radius: f64,
}

impl Facing {
    /// The direction's cosine with a local unit `normal` once placed.
    #[inline]
    pub(super) fn cosine(&self, normal: Vec3) -> f64 {
        let along = self.for_normals.dot(normal);
        self.stretch.map_or(along, |stretch| along / (stretch * normal).length())
    }

    /// [`Self::cosine`] for each local axis.
    #[inline]
    pub(super) fn cosines(&self) -> Vec3 {
        let lengths = |stretch: Mat3| {
            self.for_normals.zip(stretch.column_lengths(), |along, length| along / length)
        };
        self.stretch.map_or(self.for_normals, lengths)
    }
}

/// The debug lines that suit a shape.
pub(crate) enum Outline<'a> {
    Ball,
    Capsule,
    Cylinder,
    /// With the latitude of the normals between rim and apex.
    Cone(f64),
    /// The edges of the hull of [`BuiltIn::each_vertex`].
    Vertices,
    /// The edges of these faces, which index [`BuiltIn::each_vertex`].
    Faces(alloc::vec::Vec<&'a [u32]>),
    Unknown,
}
