//! Boxes.

use nalgebra::Vector3;
use wide::f32x4;

use super::built_in::{BuiltIn, Facing, Outline, centered};
use super::interval::RayEntry;
use super::projection::PointProjection;
use crate::error::Error;
use crate::limits;
use crate::math::lanes::wide;
use crate::math::{Affine, Each, Mat3, Moments, Vec3, max, min};
use crate::ray::Line;
use crate::shape::support::{Shape, support_from_f64};
use crate::solver::{Corner, Feature};
use crate::tree::Box3;

/// A solid box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cuboid {
    size: [f32; 3],
}

impl Cuboid {
    pub(crate) const UNIT: Self = Self { size: [1.0; 3] };

    /// The box with these full extents along x, y and z.
    ///
    /// # Errors
    /// If an extent is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn new(size: impl Into<Vector3<f32>>) -> Result<Self, Error> {
        let [x, y, z] =
            <[f32; 3]>::from(size.into()).each(|extent| limits::length("the size", extent));
        Ok(Self { size: [x?, y?, z?] })
    }

    /// The full extents.
    pub fn size(&self) -> Vector3<f32> {
        self.size.into()
    }

    #[inline]
    pub(crate) fn half(&self) -> Vec3 {
        Vec3::from(self.size) * 0.5
    }

    /// The map that takes the cube from -1 to 1 to this box under `frame`.
    #[inline]
    pub(crate) fn unit_frame(&self, frame: &Affine) -> Affine {
        Affine { linear: frame.linear.scaled(self.half()), ..*frame }
    }

    /// The corner on the positive side of each axis whose bit is set in `id`.
    pub(crate) fn corner(&self, id: u32) -> Vec3 {
        let sign = |axis: u32| f64::from((id >> axis & 1) as i32 * 2 - 1);
        self.half().times(Vec3::new(sign(0), sign(1), sign(2)))
    }

    /// [`BuiltIn::face`] under `frame`, for the world's `direction`, and twice its area along the
    /// normal that its corners run counter-clockwise about. None for a box without volume.
    #[inline]
    pub(crate) fn placed_face(
        &self,
        frame: &Affine,
        direction: Vec3,
    ) -> Option<([Corner; 4], Vec3)> {
        let edges @ [x, y, z] = frame.linear.scaled(self.half()).columns();
        let normals = [y.cross(z), z.cross(x), x.cross(y)];
        let heights = normals.each(|normal| normal.dot(direction));
        let squares = Vec3::from(normals.each(Vec3::length_squared));
        let axis = Vec3::from(heights)
            .zip(squares, |height, square| height * height / square)
            .largest_axis()
            % 3;
        let outward = heights[axis] * x.dot(normals[0]);
        let center = frame.translation + edges[axis] * 1f64.copysign(outward);
        let (across, along) = (edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
        let points = [
            center - across - along,
            center + across - along,
            center + across + along,
            center - across + along,
        ];
        let ids = face_ids(axis, outward > 0.0);
        let corners = [0, 1, 2, 3].each(|place| Corner { point: points[place], id: ids[place] });
        (outward != 0.0).then_some((corners, normals[axis] * 8.0))
    }
}

/// The corners of one of the two faces across `axis`, in order.
#[inline]
fn face_ids(axis: usize, is_positive: bool) -> [u32; 4] {
    let side = u32::from(is_positive) << axis;
    let (across, along) = (1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3));
    [side, side | across, side | across | along, side | along]
}

impl Shape for Cuboid {
    support_from_f64!();

    #[inline]
    fn support_f64(&self, direction: Vec3) -> Vec3 {
        self.half().zip(direction, f64::copysign)
    }
}

impl BuiltIn for Cuboid {
    #[inline]
    fn bounds(&self) -> Box3 {
        centered(self.half().to_f32())
    }

    #[inline]
    fn simd_scale(&self, _: bool) -> Option<([f32; 3], f32)> {
        Some((self.size.each(|size| size / 2.0), 0.0))
    }

    fn each_vertex(&self, visit: &mut dyn FnMut(Vec3)) -> bool {
        (0..8).map(|id| self.corner(id)).for_each(visit);
        true
    }

    #[inline(always)]
    fn project_point(&self, point: Vec3, scale: Vec3) -> Option<PointProjection> {
        let half = self.half().times(scale);
        if let Some(outside) = PointProjection::outside(point, point.max(-half).min(half)) {
            return Some(outside);
        }
        let excess = point.abs() - half;
        Some(PointProjection::inside(
            point,
            Vec3::AXES[excess.largest_axis()].facing(point),
            -excess.largest(),
        ))
    }

    #[inline(always)]
    fn ray_entry(&self, line: &Line) -> RayEntry {
        // A line in the plane of a face gives NaN, which each `max` and `min` here passes over.
        let far = self.half().zip(line.direction, f64::copysign);
        let times = |side: Vec3| (side - line.origin).zip(line.direction, |gap, step| gap / step);
        let (enter, leave) = (times(-far), times(far));
        let t = max(enter.x, max(enter.y, max(enter.z, 0.0)));
        if t > min(leave.x, min(leave.y, min(leave.z, line.limit))) {
            return RayEntry::Miss;
        }
        // The last of the faces that are entered at `t`, by a bit for each axis.
        const FACES: [Vec3; 8] =
            [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Y, Vec3::Z, Vec3::Z, Vec3::Z, Vec3::Z];
        let [x, y, z] = enter.to_array().each(|time| usize::from(time >= t));
        RayEntry::At { t, normal: FACES[x | y << 1 | z << 2].zip(-line.direction, f64::copysign) }
    }

    #[inline(always)]
    fn corners(&self, linear: &Mat3, _: f64) -> [Vec3; 2] {
        let half = linear.abs() * self.half();
        [-half, half]
    }

    #[inline]
    fn level_set(&self, point: f32x4) -> Option<f32> {
        let [x, y, z, _] = (point.abs() - wide(self.size) * f32x4::splat(0.5)).to_array();
        Some(max(max(x, y), z))
    }

    fn face(&self, toward: &Facing, feature: &mut Feature) -> bool {
        let facing = toward.cosines();
        let axis = facing.abs().largest_axis();
        let ids = face_ids(axis, facing.to_array()[axis] > 0.0);
        feature.extend_from_slice(&ids.each(|id| Corner { point: self.corner(id), id }));
        true
    }

    fn face_normal(&self, toward: &Facing) -> Option<Vec3> {
        let facing = toward.cosines();
        Some(Vec3::AXES[facing.abs().largest_axis()].facing(facing))
    }

    fn moments(&self, margin: f64) -> Option<Moments> {
        let size = Vec3::from(self.size);
        (margin == 0.0)
            .then(|| Moments::symmetric(size.x * size.y * size.z, size.times(size) / 12.0))
    }

    fn outline(&self) -> Outline<'_> {
        Outline::Vertices
    }
}
