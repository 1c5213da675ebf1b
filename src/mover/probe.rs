//! The moving object's measures, and the questions that it asks of the scene.
//!
//! Every place here is an offset from where the object started, so that it stays exact far from
//! the origin.

use super::{Mover, SlideHit};
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, max, min, sqrt};
use crate::motion::Motion;
use crate::object::Object;
use crate::query::{RayHit, Wanted};
use crate::ray::Ray;
use crate::scene::View;

/// The default skin, relative to the girth.
const SKIN: f64 = 0.02;
/// The least skin, in roundings of the position.
const LEAST_SKIN: f64 = 4.0;
/// The default step height and snap distance, relative to the height.
const STEP: f64 = 0.25;
/// A ramp built at the slope limit is within this many radians of it.
const SLOPE_SLACK: f64 = 2e-3;
/// A surface whose normal rises less than this is upright, and carries nothing.
pub(super) const UPRIGHT: f64 = 0.02;

pub(super) struct Probe<'a> {
    pub(super) view: &'a View<'a>,
    object: Object,
    origin: Vec3,
    pub(super) up: Vec3,
    /// The cosine of the slope limit.
    flatness: f64,
    pub(super) skin: f64,
    pub(super) step_height: f64,
    pub(super) snap_distance: f64,
    /// Half the object's least width, but never next to nothing.
    pub(super) girth: f64,
    /// The height of its lowest point above its position.
    foot: f64,
    /// Its middle, from its position.
    pub(super) middle: Vec3,
    /// A gap this small is lost in the rounding of the position or of a sweep.
    pub(super) noise: f64,
}

/// Where a cast stops, a skin short of a surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    /// The share of the motion that was free.
    pub(super) share: f64,
    pub(super) normal: Vec3,
    pub(super) hit: SlideHit,
}

impl<'a> Probe<'a> {
    pub(super) fn new(mover: &Mover, view: &'a View<'a>, original: &Object) -> Self {
        let (instance, up) = (&original.instance, mover.up);
        let (origin, reach) = (instance.position(), f64::from(instance.bounding_radius));
        let body = instance.placed(origin);
        let ends = |axis: Vec3| [-axis, axis].map(|way| body.support(way).dot(axis));
        let axes = body.frame.linear.columns().map(Vec3::unit_or_up);
        let widths = Vec3::from(axes.map(ends).map(|[low, high]| high - low));
        let girth = max(widths.smallest(), widths.largest() / 20.0) / 2.0;
        let rounding = F32_ROUNDING * max(origin.abs().largest() + reach, 1e-3);
        let skin = max(mover.skin.map_or(SKIN * girth, f64::from), LEAST_SKIN * rounding);
        let ([foot, head], [low, high]) = (ends(up), body.corners());
        let or_default = |length: Option<f32>| length.map_or(STEP * (head - foot), f64::from);
        // A whole clone could allocate for its classes.
        let mut object = Object::new(original.geometry().clone());
        object.instance = instance.clone();
        Self {
            view,
            object,
            origin,
            up,
            flatness: max(libm::cos(f64::from(mover.slope_limit) + SLOPE_SLACK), UPRIGHT),
            skin,
            step_height: or_default(mover.step_height),
            snap_distance: or_default(mover.snap_distance),
            girth: max(girth, 4.0 * skin),
            foot,
            middle: (low + high) * 0.5,
            noise: rounding + 0.01 * skin,
        }
    }

    /// The object, moved to `at`.
    pub(super) fn placed(&mut self, at: Vec3) -> &Object {
        self.object.instance.placement.position = (self.origin + at).to_f32();
        &self.object
    }

    /// The part of `vector` at right angles to up.
    pub(super) fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }

    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.flatness
    }

    /// How far a hit is above the lowest point of the object when that is `at`.
    pub(super) fn height_of(&self, hit: &SlideHit, at: Vec3) -> f64 {
        (Vec3::from(hit.point) - self.origin - at).dot(self.up) - self.foot
    }

    /// Sweeps the bare object, and backs off until it is a skin from the plane that it hit.
    ///
    /// A sweep that starts clear of everything first meets a real surface, never an inner edge,
    /// even among separate objects. It looks past the end of the motion, so that short motions do
    /// not wear the skin away.
    pub(super) fn cast(&mut self, from: Vec3, motion: Vec3) -> Option<Stop> {
        let (direction, length) = (motion.unit()?, motion.length());
        let (view, path) = (self.view, length + self.girth);
        let sweep = Motion { translation: direction * path, ..Motion::default() }.blocking_only();
        let (id, hit) = view.sweep_hit(self.placed(from), &sweep, Wanted::First)?;
        let normal = Vec3::from(hit.normal).unit_or_up();
        let touch = f64::from(hit.t) * path * (1.0 - F32_ROUNDING);
        let closing = max(-normal.dot(direction), 1e-9);
        let free = touch - self.skin / closing;
        let hit =
            SlideHit { id, point: hit.point, normal: hit.normal, part: hit.part, child: hit.child };
        let share = if free * closing > self.noise { free / length } else { 0.0 };
        (free < length).then_some(Stop { share, normal, hit })
    }

    pub(super) fn ray(&self, from: Vec3, along: Vec3) -> Option<RayHit> {
        let ray = Ray::new((self.origin + from).to_point(), along.to_vector()).ok()?;
        Some(self.view.ray_hit(&ray.with_max_t(1.0).ok()?, Wanted::First)?.1)
    }

    /// The ground that a stop gives the object when that is `at`, if it gives any.
    pub(super) fn footing(&self, stop: &Stop, at: Vec3) -> Option<SlideHit> {
        if self.is_walkable(stop.normal) {
            return Some(stop.hit);
        }
        Some(SlideHit { normal: self.tread(stop, at)?.normal, ..stop.hit })
    }

    /// A round foot meets the brink of a step at a steep angle, and so does any foot on a bevel.
    /// Either carries it if there is a walkable top just beyond, within a step of the foot.
    fn tread(&self, stop: &Stop, at: Vec3) -> Option<RayHit> {
        let headroom = self.step_height + self.skin - self.height_of(&stop.hit, at);
        if stop.normal.dot(self.up) < UPRIGHT || headroom <= 0.0 || self.step_height == 0.0 {
            return None;
        }
        let inward = -self.level(stop.normal).unit()?;
        let above = Vec3::from(stop.hit.point) - self.origin + self.up * headroom;
        let run_per_rise = self.flatness / sqrt(1.0 - self.flatness * self.flatness);
        let widest_bevel = min(headroom * run_per_rise, 2.0 * self.girth);
        [self.skin, widest_bevel / 2.0, widest_bevel].into_iter().find_map(|run| {
            let down = self.up * -(headroom + 2.0 * self.skin);
            self.ray(above + inward * run, down).filter(|top| {
                top.t > 0.0
                    && self.is_walkable(top.normal.into())
                    && self.ray(above, inward * run).is_none()
            })
        })
    }
}
