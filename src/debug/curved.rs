//! The lines of a curved convex shape, traced by turning the direction of its support.

use core::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use smallvec::SmallVec;

use super::Pen;
use crate::math::{Mat3, Vec3};
use crate::shape::Convex;
use crate::sort::sort_by;

/// Lines to a whole circle.
const STEPS: u32 = 32;
/// A flat or straight stretch has one normal. Turned this far off it, a direction finds one end.
const NUDGE: f64 = 1e-4;
/// The latitude that finds the rim of a flat top, or the pole of a round one.
const RIM: f64 = FRAC_PI_2 - NUDGE;

/// A shape whose surface is named by the latitude and longitude of its normal.
pub(super) struct Globe<'a> {
    pub(super) convex: &'a Convex<'a>,
    /// Takes a normal to the world. The poles are along y.
    pub(super) axes: Mat3,
}

impl Globe<'_> {
    pub(super) fn ball(&self, pen: Pen<'_>) {
        self.parallels(&[0.0], pen);
        self.meridians(4, 0.0, None, pen);
    }

    pub(super) fn capsule(&self, pen: Pen<'_>) {
        self.parallels(&[-NUDGE, NUDGE], pen);
        self.meridians(4, 0.0, Some(0.0), pen);
    }

    pub(super) fn cylinder(&self, pen: Pen<'_>) {
        if self.convex.radius > 0.0 {
            self.parallels(&[-RIM, RIM], pen);
        }
        self.capsule(pen);
    }

    /// `side` is the latitude of the normals between rim and apex.
    pub(super) fn cone(&self, side: f64, pen: Pen<'_>) {
        if self.convex.radius > 0.0 {
            self.parallels(&[side - NUDGE], pen);
        }
        self.parallels(&[-RIM], pen);
        self.meridians(8, 0.0, Some(side), pen);
    }

    /// Flat faces most often look along an axis, so lines pass on both sides of those normals.
    pub(super) fn unknown(&self, pen: Pen<'_>) {
        self.parallels(&[-RIM, -FRAC_PI_4, -NUDGE, NUDGE, FRAC_PI_4, RIM], pen);
        self.meridians(8, -NUDGE, Some(0.0), pen);
        self.meridians(4, NUDGE, Some(0.0), pen);
    }

    fn parallels(&self, latitudes: &[f64], pen: Pen<'_>) {
        for &latitude in latitudes {
            let mut around = (0..=STEPS).map(|step| (latitude, share(step % STEPS, STEPS)));
            self.trace(&mut around, pen);
        }
    }

    /// `straight` is a latitude at which the surface may run straight.
    fn meridians(&self, count: u32, first: f64, straight: Option<f64>, pen: Pen<'_>) {
        let mut latitudes: SmallVec<[f64; 20]> =
            (1..STEPS / 2).map(|step| share(step, STEPS) - FRAC_PI_2).collect();
        latitudes.extend([-RIM, RIM]);
        if let Some(straight) = straight {
            latitudes.retain(|latitude| (*latitude - straight).abs() > NUDGE);
            latitudes.extend([straight - NUDGE, straight + NUDGE]);
        }
        sort_by(&mut latitudes, f64::total_cmp);
        for longitude in (0..count).map(|step| first + share(step, count)) {
            self.trace(&mut latitudes.iter().map(|&latitude| (latitude, longitude)), pen);
        }
    }

    fn trace(&self, normals: &mut dyn Iterator<Item = (f64, f64)>, pen: Pen<'_>) {
        let mut previous: Option<Vec3> = None;
        for (latitude, longitude) in normals {
            let ((up, out), (sine, cosine)) = (libm::sincos(latitude), libm::sincos(longitude));
            let normal = (self.axes * Vec3::new(out * cosine, up, out * sine)).unit_or_up();
            let point = self.convex.support(normal) + normal * self.convex.radius;
            if let Some(previous) = previous.filter(|last| last.to_f32() != point.to_f32()) {
                pen(previous, point);
            }
            previous = Some(point);
        }
    }
}

/// The angle of `step` in a turn of `steps`.
fn share(step: u32, steps: u32) -> f64 {
    TAU * f64::from(step) / f64::from(steps)
}
