//! Exact orientation tests on `f32` points.
//!
//! Each is tried in `f64` with a bound on its error, and redone as a sum without rounding when the
//! bound leaves the sign in doubt (Shewchuk's method). A product of three `f32` numbers, denormal
//! or not, neither overflows nor underflows in `f64`.

use core::cmp::Ordering;

use nalgebra::Point3;

use crate::math::Vec3;

/// Bounds a determinant's error, as a share of the sum of its terms' sizes. A term meets at most
/// eight roundings of half an epsilon each; the rest covers the rounding of the bound itself.
const ROUNDING: f64 = 5.0 * f64::EPSILON;

/// The plane through three points, prepared for testing many others.
pub(super) struct Plane {
    corners: [Point3<f32>; 3],
    origin: Vec3,
    normal: Vec3,
    /// The most error in a height, for each unit of offset along each axis.
    doubt: Vec3,
}

impl Plane {
    #[inline]
    pub(super) fn through(corners: [Point3<f32>; 3]) -> Self {
        let origin = Vec3::from(corners[0]);
        let (first, second) = (Vec3::from(corners[1]) - origin, Vec3::from(corners[2]) - origin);
        let normal = first.cross(second);
        let (first, second) = (first.abs(), second.abs());
        let sizes = Vec3::new(
            first.y * second.z + first.z * second.y,
            first.z * second.x + first.x * second.z,
            first.x * second.y + first.y * second.x,
        );
        Self { corners, origin, normal, doubt: sizes * ROUNDING }
    }

    /// A rounded multiple of the height of `point` above the plane.
    #[inline]
    pub(super) fn rough_height(&self, point: Point3<f32>) -> f64 {
        self.normal.dot(Vec3::from(point) - self.origin)
    }

    /// `Greater` when the corners run counter-clockwise as seen from `point`.
    #[inline]
    pub(super) fn side(&self, point: Point3<f32>) -> Ordering {
        let doubt = self.doubt.dot((Vec3::from(point) - self.origin).abs());
        certain_sign(self.rough_height(point), doubt).unwrap_or_else(|| self.exact_side(point))
    }

    #[cold]
    fn exact_side(&self, point: Point3<f32>) -> Ordering {
        if self.corners.contains(&point) {
            return Ordering::Equal;
        }
        // Differences can round, so the determinant is expanded in the coordinates themselves.
        let [first, second, third] = self.corners;
        let mut sum = ExactSum::new();
        sum.add_determinant([second, third, point]);
        sum.add_determinant([third, first, point]);
        sum.add_determinant([first, second, point]);
        sum.add_determinant([second, first, third]);
        sum.sign()
    }
}

/// `Greater` when the corners run counter-clockwise as seen from the positive end of `axis`.
pub(super) fn turn(corners: [Point3<f32>; 3], axis: usize) -> Ordering {
    let [first, second, third] = corners.map(|corner| project(corner, axis).map(f64::from));
    let left = (second[0] - first[0]) * (third[1] - first[1]);
    let right = (second[1] - first[1]) * (third[0] - first[0]);
    certain_sign(left - right, (left.abs() + right.abs()) * ROUNDING).unwrap_or_else(|| {
        let mut sum = ExactSum::new();
        for (from, to) in [(first, second), (second, third), (third, first)] {
            sum.add(from[0] * to[1]);
            sum.add(-from[1] * to[0]);
        }
        sum.sign()
    })
}

/// The two coordinates other than `axis`, in right-handed order.
#[inline]
pub(super) fn project(point: Point3<f32>, axis: usize) -> [f32; 2] {
    [point[(axis + 1) % 3], point[(axis + 2) % 3]]
}

#[inline]
fn certain_sign(value: f64, doubt: f64) -> Option<Ordering> {
    if value > doubt {
        Some(Ordering::Greater)
    } else if value < -doubt {
        Some(Ordering::Less)
    } else {
        // No doubt means that every term is zero, as on any face square to an axis.
        (doubt == 0.0).then_some(Ordering::Equal)
    }
}

/// A sum held as non-zero parts whose bits do not overlap, smallest first.
struct ExactSum {
    /// An addition makes at most one more part, and four determinants take 48 additions.
    parts: [f64; 48],
    count: usize,
}

impl ExactSum {
    fn new() -> Self {
        Self { parts: [0.0; 48], count: 0 }
    }

    fn add(&mut self, mut carry: f64) {
        if carry == 0.0 {
            return;
        }
        let mut kept = 0;
        for index in 0..self.count {
            let part = self.parts[index];
            let sum = carry + part;
            let absorbed = sum - carry;
            let lost = (carry - (sum - absorbed)) + (part - absorbed);
            self.parts[kept] = lost;
            kept += usize::from(lost != 0.0);
            carry = sum;
        }
        self.parts[kept] = carry;
        self.count = kept + usize::from(carry != 0.0);
    }

    fn add_product(&mut self, first: f32, second: f32, third: f32) {
        // Two factors fill 48 bits. Each half of those leaves room for the 24 of the third.
        let pair = f64::from(first) * f64::from(second);
        let high = f64::from_bits(pair.to_bits() & (u64::MAX << 29));
        self.add(high * f64::from(third));
        self.add((pair - high) * f64::from(third));
    }

    fn add_determinant(&mut self, [first, second, third]: [Point3<f32>; 3]) {
        for (x, y, z) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            self.add_product(first[x], second[y], third[z]);
            self.add_product(-first[x], second[z], third[y]);
        }
    }

    fn sign(&self) -> Ordering {
        self.parts[..self.count].last().map_or(Ordering::Equal, |largest| largest.total_cmp(&0.0))
    }
}
