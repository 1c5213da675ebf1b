//! The integrals of 1, of position and of its square over a body.

use core::f64::consts::{FRAC_PI_2, PI};
use core::iter::Sum;
use core::ops::{Add, AddAssign};

use super::{Affine, Mat3, Vec3};

/// A body's moments about its own centre, where they keep their precision however far off it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub(crate) volume: f64,
    pub(crate) center: Vec3,
    /// The integral of `r rᵀ`, with `r` from the centre.
    pub(crate) second: Mat3,
}

impl Moments {
    pub(crate) const ZERO: Self = Self { volume: 0.0, center: Vec3::ZERO, second: Mat3::ZERO };

    /// A body that is symmetric in each axis, by the means of its squared coordinates.
    pub(crate) fn symmetric(volume: f64, variance: Vec3) -> Self {
        Self { volume, center: Vec3::ZERO, second: Mat3::IDENTITY.scaled(variance * volume) }
    }

    /// Every point within `radius` of a segment.
    pub(crate) fn capsule([start, end]: [Vec3; 2], radius: f64) -> Self {
        let (axis, squared) = ((end - start).unit_or_up(), radius * radius);
        let length = (end - start).length();
        let (tube, ball) = (PI * squared * length, 4.0 / 3.0 * PI * squared * radius);
        let across = (tube / 4.0 + ball / 5.0) * squared;
        // The centre of a half ball is 3/8 of the radius from its base.
        let along = tube * length * length / 12.0
            + ball * (squared / 5.0 + length * (length / 4.0 + 3.0 / 8.0 * radius));
        let second = Mat3::IDENTITY * across + Mat3::outer(axis, axis) * (along - across);
        Self { volume: tube + ball, center: start.lerp(end, 0.5), second }
    }

    /// A convex profile, grown by `margin` and turned about y. Each corner, from the bottom up, is
    /// its distance from the axis, its height, and the latitude of the normal that follows it.
    pub(crate) fn of_revolution(profile: &[[f64; 3]], margin: f64) -> Self {
        /// Gauss-Legendre on 0 to 1. It is exact on a straight edge, whose integrands are quartic.
        const NODES: [(f64, f64); 3] = [
            (0.112_701_665_379_258_3, 5.0 / 18.0),
            (0.5, 8.0 / 18.0),
            (0.887_298_334_620_741_7, 5.0 / 18.0),
        ];
        /// This many pieces take an arc to the precision of `f32`.
        const PIECES: u32 = 12;
        let mut sum = RawMoments::ZERO;
        let mut add_disc = |radius: f64, y: f64, thickness: f64| {
            let volume = PI * radius * radius * thickness;
            let across = radius * radius / 4.0;
            let second = Mat3::IDENTITY.scaled(Vec3::new(across, y * y, across) * volume);
            sum += RawMoments { volume, first: Vec3::Y * (y * volume), second };
        };
        let mut latitude = -FRAC_PI_2;
        for (index, &[radius, y, next_latitude]) in profile.iter().enumerate() {
            let step = (next_latitude - latitude) / f64::from(PIECES);
            for piece in (0..PIECES).filter(|_| margin > 0.0) {
                for (at, weight) in NODES {
                    let (sine, cosine) = libm::sincos(latitude + (f64::from(piece) + at) * step);
                    add_disc(
                        radius + margin * cosine,
                        y + margin * sine,
                        margin * cosine * step * weight,
                    );
                }
            }
            latitude = next_latitude;
            let Some(&[next_radius, next_y, _]) = profile.get(index + 1) else { break };
            let (sine, cosine) = libm::sincos(latitude);
            for (at, weight) in NODES {
                let (out, up) = (radius + (next_radius - radius) * at, y + (next_y - y) * at);
                add_disc(out + margin * cosine, up + margin * sine, (next_y - y) * weight);
            }
        }
        sum.centered(Vec3::ZERO)
    }

    pub(crate) fn transformed(&self, frame: &Affine) -> Self {
        let growth = frame.linear.determinant().abs();
        Self {
            volume: self.volume * growth,
            center: frame.apply(self.center),
            second: frame.linear * self.second * frame.linear.transpose() * growth,
        }
    }
}

/// By the parallel axis theorem.
impl Add for Moments {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        if self.volume == 0.0 {
            return other;
        }
        let (volume, apart) = (self.volume + other.volume, other.center - self.center);
        let share = other.volume / volume;
        let second = self.second + other.second + Mat3::outer(apart, apart) * (self.volume * share);
        Self { volume, center: self.center + apart * share, second }
    }
}

/// Moments about the origin, which add up with signs. They may be those of a face or an edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawMoments {
    pub(crate) volume: f64,
    pub(crate) first: Vec3,
    pub(crate) second: Mat3,
}

impl RawMoments {
    pub(crate) const ZERO: Self = Self { volume: 0.0, first: Vec3::ZERO, second: Mat3::ZERO };

    /// A point, segment, triangle or tetrahedron whose measure is `volume`.
    pub(crate) fn simplex(corners: &[Vec3], volume: f64) -> Self {
        let count = corners.len() as f64;
        let sum = corners.iter().fold(Vec3::ZERO, |sum, &corner| sum + corner);
        let squares =
            corners.iter().fold(Mat3::outer(sum, sum), |all, &at| all + Mat3::outer(at, at));
        Self {
            volume,
            first: sum * (volume / count),
            second: squares * (volume / (count * (count + 1.0))),
        }
    }

    /// The tetrahedron between the origin and a triangle; negative if that faces the origin.
    pub(crate) fn cone([a, b, c]: [Vec3; 3]) -> Self {
        Self::simplex(&[Vec3::ZERO, a, b, c], a.dot((b - a).cross(c - a)) / 6.0)
    }

    /// The Minkowski sum of two sets that lie at right angles to each other.
    pub(crate) fn swept(&self, other: &Self) -> Self {
        let mixed = Mat3::outer(self.first, other.first);
        Self {
            volume: self.volume * other.volume,
            first: self.first * other.volume + other.first * self.volume,
            second: self.second * other.volume
                + other.second * self.volume
                + mixed
                + mixed.transpose(),
        }
    }

    /// `origin` is the point that these were taken about.
    pub(crate) fn centered(&self, origin: Vec3) -> Moments {
        if self.volume <= f64::MIN_POSITIVE {
            return Moments { center: origin, ..Moments::ZERO };
        }
        let center = self.first / self.volume;
        let second = self.second + Mat3::outer(center, center) * -self.volume;
        Moments { volume: self.volume, center: origin + center, second }
    }
}

impl AddAssign for RawMoments {
    fn add_assign(&mut self, other: Self) {
        self.volume += other.volume;
        self.first += other.first;
        self.second = self.second + other.second;
    }
}

impl Sum for RawMoments {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let mut sum = Self::ZERO;
        terms.for_each(|term| sum += term);
        sum
    }
}
