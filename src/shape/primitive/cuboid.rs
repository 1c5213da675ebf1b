//! Boxes.

use nalgebra::Vector3;
use wide::f32x4;

use super::built_in::{BuiltIn, Facing, Outline, centered};
use super::interval::RayEntry;
use super::projection::PointProjection;
use crate::error::Error;
use crate::limits;
use crate::math::lanes::{MinMax, wide};
use crate::math::{Affine, Each, Mat3, Moments, Placement, Vec3, max, min};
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

    /// [`BuiltIn::face`] under `frame`, for the world's `direction`. `is_similar` says that the frame
    /// keeps angles.
    #[inline(always)]
    pub(crate) fn placed_face(&self, frame: &Affine, is_similar: bool, direction: Vec3) -> BoxFace {
        let facing = if is_similar {
            frame.linear.project(direction)
        } else {
            squared_cosines(&frame.linear, direction)
        };
        let (axis, edges) =
            (facing.abs().largest_axis() % 3, frame.linear.scaled(self.half()).columns());
        let (outward, [across, along]) = (facing.to_array()[axis], [[1, 2], [2, 0], [0, 1]][axis]);
        BoxFace {
            center: frame.translation + edges[axis] * 1f64.copysign(outward),
            halves: [edges[across % 3], edges[along % 3]],
            ids: face_ids(axis, outward.is_sign_positive()),
        }
    }
}

/// Between `direction` and the normals of the cube under `linear`, with their signs.
#[inline(never)]
fn squared_cosines(linear: &Mat3, direction: Vec3) -> Vec3 {
    let cosine = |normal: Vec3| {
        normal.dot(direction) * normal.dot(direction).abs() / normal.length_squared()
    };
    Vec3::from(linear.cofactors().columns().each(cosine)) * 1f64.copysign(linear.determinant())
}

/// A face of a placed box. It is a parallelogram, which may have collapsed.
#[derive(Clone, Copy)]
pub(crate) struct BoxFace {
    pub(crate) center: Vec3,
    /// From the centre to the middles of the second and the third edge.
    pub(crate) halves: [Vec3; 2],
    pub(crate) ids: [u32; 4],
}

impl BoxFace {
    #[inline(always)]
    pub(crate) fn points(&self) -> [Vec3; 4] {
        let Self { center, halves: [across, along], .. } = *self;
        [
            center - across - along,
            center + across - along,
            center + across + along,
            center - across + along,
        ]
    }
}

/// The corners of one of the two faces across `axis`, in order.
#[inline]
fn face_ids(axis: usize, is_positive: bool) -> [u32; 4] {
    const NEGATIVE: [[u32; 4]; 3] = [[0, 2, 6, 4], [0, 4, 5, 1], [0, 1, 3, 2]];
    NEGATIVE[axis].each(|id| id | u32::from(is_positive) << axis)
}

/// For the box about the origin with these half-extents, whose signs do not matter. Never unsure.
#[inline(always)]
pub(crate) fn enter_box(half: Vec3, line: &Line) -> RayEntry {
    // A line in the plane of a face gives NaN, which each `max` and `min` here passes over.
    let far = half.zip(line.direction, f64::copysign);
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
    fn project_point(&self, point: Vec3, scale: Vec3, _: f64) -> Option<PointProjection> {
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
        enter_box(self.half(), line)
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

    #[inline]
    fn excess(&self, point: f32x4, _: &Placement) -> Option<(f32x4, f32)> {
        let half = wide(self.size) * f32x4::HALF;
        Some((point - point.lane_max(-half).lane_min(half), -self.level_set(point)?))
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
