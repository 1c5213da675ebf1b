//! Rays and points against a polytope's face planes. `f32` picks the planes that matter, four at
//! a time, and `f64` decides.

use alloc::vec::Vec;

use wide::{f32x4, u32x4};

use super::planes::FacePlane;
use crate::math::lanes::{MinMax, by_axis, dots, greatest, spread, sum, wide};
use crate::math::tolerance::RESOLUTION;
use crate::math::{Each, Vec3, bits, max, min};
use crate::ray::Line;
use crate::shape::primitive::interval::RayEntry;
use crate::tree::Box3;

/// Past this many faces, GJK is quicker than a scan.
const MAX_FACES: usize = 384;
/// The last bits of a time, which hold its face's number.
const FACE_BITS: u32 = MAX_FACES.next_power_of_two() as u32 - 1;
/// How often a ray may move on to a later plane than `f32` picked.
const MAX_PASSES: usize = 4;

#[derive(Default)]
pub(super) struct Clipper {
    /// Four normals, and their offsets from `center`. Empty unless the polytope is solid and small.
    pub(super) blocks: Vec<([f32x4; 3], f32x4)>,
    pub(super) center: Vec3,
    /// More than the distance from `center` to any point.
    pub(super) radius: f64,
}

impl Clipper {
    pub(super) fn new(planes: &[FacePlane], bounds: &Box3) -> Self {
        if !(4..=MAX_FACES).contains(&planes.len()) {
            return Self::default();
        }
        let [low, high] = bounds.corners();
        let center = Vec3::from(((low + high) * 0.5).to_f32());
        let block = |four: &[FacePlane]| {
            let four = [0, 1, 2, 3].each(|lane| four[min(lane, four.len() - 1)]);
            let offsets = four.each(|plane| (plane.offset - plane.normal.dot(center)) as f32);
            (by_axis(four.each(|plane| wide(plane.normal.to_f32()))), f32x4::from_array(offsets))
        };
        let radius = 1.001 * (high - center).max(center - low).length();
        Self { blocks: planes.chunks(4).map(block).collect(), center, radius }
    }

    /// The greatest height of `point` above a face's plane.
    #[inline]
    pub(super) fn height(&self, point: f32x4) -> Option<f32> {
        let point = spread(point - wide(self.center.to_f32()));
        let heights = self.blocks.iter().map(|(normals, offsets)| dots(normals, &point) - *offsets);
        heights.reduce(f32x4::lane_max).map(greatest)
    }

    /// The face whose plane a ray seems to enter last, if it enters any. `direction` is unit.
    fn last_entered(&self, origin: Vec3, direction: Vec3) -> Option<usize> {
        let [origin, back] = [origin - self.center, -direction].each(|v| spread(wide(v.to_f32())));
        let (mut latest, mut faces) = (f32x4::ZERO, u32x4::from_array([0, 1, 2, 3]));
        for (normals, offsets) in &self.blocks {
            let approach = dots(normals, &back);
            let times = (dots(normals, &origin) - *offsets) / approach;
            let tagged = f32x4::from_bits(times.to_bits() & u32x4::splat(!FACE_BITS) | faces);
            latest = (tagged & approach.simd_gt(f32x4::splat(1e-12))).lane_max(latest);
            faces += u32x4::splat(4);
        }
        let latest = greatest(latest);
        (latest > 0.0).then_some((latest.to_bits() & FACE_BITS) as usize)
    }

    /// The ray is outside until it has passed every plane that it enters. It hits if it is then
    /// below all the others. One that passes within rounding of an edge is left unsure.
    pub(super) fn ray_entry(&self, planes: &[FacePlane], line: &Line) -> RayEntry {
        let speed = line.direction.length();
        if self.blocks.is_empty() || speed < 1e-100 {
            return RayEntry::Unsure;
        }
        let (pace, toward) = (speed.recip(), self.center - line.origin);
        let band =
            RESOLUTION * (line.origin.abs().largest() + self.center.abs().largest() + self.radius);
        // Starting nearby keeps a distant origin from swamping `f32`.
        let mut t = max((toward.dot(line.direction) * pace - self.radius) * pace, 0.0);
        let (mut entered, mut next) = (None, self.last_entered(line.at(t), line.direction * pace));
        for _ in 0..MAX_PASSES {
            if let Some(face) = next {
                let FacePlane { normal, offset } = planes[min(face, planes.len() - 1)];
                let (height, approach) =
                    (normal.dot(line.origin) - offset, -normal.dot(line.direction));
                if height <= band {
                    return RayEntry::Unsure;
                }
                if approach <= 0.0 || height - approach * line.limit > band {
                    return RayEntry::Miss;
                }
                (t, entered) = (height / approach, Some(face));
            }
            let Some((face, height)) = self.highest_near(planes, line.at(t), entered, band) else {
                let normal =
                    entered.map_or(Vec3::ZERO, |face| planes[min(face, planes.len() - 1)].normal);
                return RayEntry::At { t: min(t, line.limit), normal };
            };
            if height <= band {
                return RayEntry::Unsure;
            }
            if planes[face].normal.dot(line.direction) >= 0.0 {
                return RayEntry::Miss;
            }
            next = Some(face);
        }
        RayEntry::Unsure
    }

    /// A face other than `skipped` that `point` is not more than `band` below, and the height
    /// above it. It is one that the point is clearly above, if there is any.
    #[inline]
    fn highest_near(
        &self,
        planes: &[FacePlane],
        point: Vec3,
        skipped: Option<usize>,
        band: f64,
    ) -> Option<(usize, f64)> {
        let offset = wide((point - self.center).to_f32());
        let error = 8.0 * f32::EPSILON * (sum(offset.abs()) + self.radius as f32);
        let (offset, floor) = (spread(offset), f32x4::splat(-(error + band as f32 + 1e-37)));
        let (skipped, mut found) = (skipped.map(|face| min(face, planes.len() - 1)), None);
        for (chunk, blocks) in self.blocks.chunks(8).enumerate() {
            let below = blocks.iter().rev().fold(0, |below, (normals, offsets)| {
                below << 4 | (dots(normals, &offset) - *offsets).simd_lt(floor).to_bitmask()
            });
            for lane in bits(!below & u32::MAX >> (32 - 4 * blocks.len())) {
                let face = min(32 * chunk + lane, planes.len() - 1);
                let height = planes[face].normal.dot(point) - planes[face].offset;
                if Some(face) != skipped && height >= -band {
                    found = Some((face, height));
                    if height > band {
                        return found;
                    }
                }
            }
        }
        found
    }
}
