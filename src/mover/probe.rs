//! The moving body, and every question that it asks of the scene.
//!
//! Each place here is an offset from where the body started, so that it stays exact far from the
//! origin.

use smallvec::SmallVec;

use super::extents::Extents;
use super::{Mover, SlideHit};
use crate::error::Error;
use crate::math::lanes::wide;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, max};
use crate::motion::Motion;
use crate::object::Object;
use crate::query::{RayHit, Start, Wanted};
use crate::ray::Ray;
use crate::scene::{ObjectId, View};
use crate::shape::Instance;
use crate::tag::Layers;

/// The default skin, relative to the girth.
const SKIN: f64 = 0.02;
/// The least skin, in roundings of the position.
const LEAST_SKIN: f64 = 4.0;
/// A gap below this share of the skin is restored. Leaving the rest alone keeps a body at rest
/// from trembling.
pub(super) const WORN: f64 = 0.4;
/// The default step height and snap distance, relative to the height.
const STEP: f64 = 0.25;
/// A ramp built at the slope limit is within this many radians of it.
const SLOPE_SLACK: f64 = 2e-3;
/// A motion that closes on a surface by less than this slope may only graze it.
const GRAZING: f64 = 0.02;
/// A surface whose normal rises less than this is upright, and carries nothing.
pub(super) const UPRIGHT: f64 = 0.02;

pub(super) struct BodyProbe<'a> {
    view: &'a View<'a>,
    original: &'a Object,
    /// The layers that block the body, if not all do.
    solid: Option<Layers>,
    /// The body's id, if it passes through the objects that the scene does not pair it with.
    paired_as: Option<ObjectId>,
    /// Objects that the body passes through for now.
    pub(super) passed: SmallVec<[ObjectId; 4]>,
    /// A copy of the body, to put where it is tried.
    object: Object,
    /// The same, grown by the gap that counts as worn.
    shell: Instance,
    pub(super) origin: Vec3,
    pub(super) extents: Extents,
    pub(super) up: Vec3,
    /// The cosine of the slope limit.
    pub(super) flatness: f64,
    pub(super) skin: f64,
    pub(super) step_height: f64,
    pub(super) snap_distance: f64,
    /// The body's girth, or a few skins if that is more.
    pub(super) girth: f64,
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

/// An object that the body is in, or so near that its skin is worn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Overlap {
    pub(super) normal: Vec3,
    /// That of the bare body, so it is negative where only the skin is worn.
    pub(super) depth: f64,
    pub(super) hit: SlideHit,
}

pub(super) type Overlaps = SmallVec<[Overlap; 4]>;

impl<'a> BodyProbe<'a> {
    pub(super) fn new(
        mover: &Mover,
        view: &'a View<'a>,
        original: &'a Object,
    ) -> Result<Self, Error> {
        if original.geometry().is_half_space() {
            return Err(original.geometry().wrong("a bounded shape"));
        }
        let instance = &original.instance;
        let (origin, extents) = (instance.position(), Extents::of(instance, mover.up));
        let rounding =
            F32_ROUNDING * max(origin.abs().largest() + f64::from(instance.bounding_radius), 1e-3);
        let skin = max(mover.skin.map_or(SKIN * extents.girth, f64::from), LEAST_SKIN * rounding);
        let or_default = |length: Option<f32>| length.map_or(STEP * extents.height, f64::from);
        // A whole clone could allocate for its classes.
        let mut object = Object::new(original.geometry().clone());
        object.instance = instance.clone();
        let mut shell = instance.clone();
        shell.margin += (WORN * skin) as f32;
        shell.measure();
        Ok(Self {
            view,
            original,
            solid: None,
            paired_as: None,
            passed: SmallVec::new(),
            object,
            shell,
            origin,
            extents,
            up: mover.up,
            flatness: max(libm::cos(f64::from(mover.slope_limit) + SLOPE_SLACK), UPRIGHT),
            skin,
            step_height: or_default(mover.step_height),
            snap_distance: or_default(mover.snap_distance),
            girth: max(extents.girth, 4.0 * skin),
            noise: rounding + 0.01 * skin,
        })
    }

    /// A probe for another object, which stands in for the body.
    pub(super) fn with_stand_in(self, mover: &Mover, other: &'a Object) -> Result<Self, Error> {
        Ok(Self { original: self.original, ..Self::new(mover, self.view, other)? })
    }

    /// Lets the body pass through what it does not collide with, and its ignored pairs.
    pub(super) fn obeying_pairing(mut self) -> Self {
        self.solid = Some(self.original.collides_with());
        self.paired_as = self.own_slot().map(|slot| self.view.core.store().id(slot));
        self
    }

    /// The part of `vector` at right angles to up.
    pub(super) fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }

    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.flatness
    }

    /// The point of a hit, as a place.
    pub(super) fn place_of(&self, hit: &SlideHit) -> Vec3 {
        Vec3::from(hit.point) - self.origin
    }

    /// How far a hit is above the lowest point of the body when that is `at`.
    pub(super) fn height_of(&self, hit: &SlideHit, at: Vec3) -> f64 {
        (self.place_of(hit) - at).dot(self.up) - self.extents.foot
    }

    /// The object with this id, whether or not the body sees it.
    pub(super) fn object(&self, id: ObjectId) -> Option<&'a Object> {
        let store = self.view.core.store();
        Some(store.object(store.slot(id)?))
    }

    /// The body's slot, if it was borrowed from the scene.
    pub(super) fn own_slot(&self) -> Option<usize> {
        self.view.core.store().slot_holding(self.original)
    }

    fn sees(&self, id: ObjectId, slot: usize) -> bool {
        let other = self.view.core.store().object(slot);
        !core::ptr::eq(self.original, other)
            && self.solid.is_none_or(|layers| layers.intersects(other.layers()))
            && !self.passed.contains(&id)
            && self.paired_as.is_none_or(|own| !self.view.core.is_ignored([own, id]))
            && self.view.filter.is_none_or(|filter| filter(id, slot))
    }

    /// Sweeps the bare body, and backs off until it is a skin from the plane that it hit.
    ///
    /// A sweep that starts clear of everything first meets a real surface, never an internal edge,
    /// even among separate objects. It looks past the end of the motion, so that short motions do
    /// not wear the skin away.
    pub(super) fn cast(&mut self, from: Vec3, motion: Vec3) -> Option<Stop> {
        let (direction, length) = (motion.unit()?, motion.length());
        let path = length + self.girth;
        let sweep =
            Motion { translation: direction * path, fine_normal: true, ..Motion::default() };
        self.object.instance.placement.position = wide((self.origin + from).to_f32());
        let sees = |id, slot| self.sees(id, slot);
        let first_hit = |sweep: &Motion| {
            self.view.filtered(&sees).sweep_hit(&self.object, sweep, Wanted::First)
        };
        let (mut id, mut hit) = first_hit(&sweep)?;
        // Telling a block from a graze doubles the cost, and the skin makes it a rare question.
        if hit.start != Start::Apart || -direction.dot(hit.normal.into()) < GRAZING {
            (id, hit) = first_hit(&sweep.blocking_only())?;
        }
        let normal = Vec3::from(hit.normal).unit_or_up();
        let touch = f64::from(hit.t) * path * (1.0 - F32_ROUNDING);
        let closing = max(-normal.dot(direction), 1e-9);
        let free = touch - self.skin / closing;
        let hit =
            SlideHit { id, point: hit.point, normal: hit.normal, part: hit.part, child: hit.child };
        let share = if free * closing > self.noise { free / length } else { 0.0 };
        (free < length).then_some(Stop { share, normal, hit })
    }

    /// Whether a motion of the bare body touches one object, whatever else is in the way.
    pub(super) fn would_meet(&mut self, id: ObjectId, from: Vec3, motion: Vec3) -> bool {
        self.object.instance.placement.position = wide((self.origin + from).to_f32());
        let sees = |other, slot| other == id && self.sees(id, slot);
        let sweep = Motion { translation: motion, ..Motion::default() };
        self.view.filtered(&sees).sweep_hit(&self.object, &sweep, Wanted::Any).is_some()
    }

    pub(super) fn ray(&self, from: Vec3, along: Vec3) -> Option<(ObjectId, RayHit)> {
        let ray = Ray::new((self.origin + from).to_point(), along.to_vector()).ok()?;
        let sees = |id, slot| self.sees(id, slot);
        self.view.filtered(&sees).ray_hit(&ray.with_max_t(1.0).ok()?, Wanted::First)
    }

    pub(super) fn is_middle_in_solid(&self, at: Vec3) -> bool {
        self.ray(at + self.extents.middle, self.up * self.skin).is_some_and(|(_, hit)| hit.t == 0.0)
    }

    /// Whether the body's middle would pass through a surface between two places. It may leave a
    /// solid that it starts in, or a surface that it starts on.
    pub(super) fn crosses(&mut self, from: Vec3, to: Vec3) -> bool {
        let (kept, way) = (self.passed.len(), to - from);
        let crosses = loop {
            match self.ray(from + self.extents.middle, way) {
                Some((id, hit)) if f64::from(hit.t) * way.length() <= self.noise => {
                    self.passed.push(id);
                }
                hit => break hit.is_some(),
            }
        };
        self.passed.truncate(kept);
        crosses
    }

    /// The deepest overlap with each object, in the order of their ids.
    pub(super) fn overlaps(&mut self, at: Vec3) -> Overlaps {
        self.shell.placement.position = wide((self.origin + at).to_f32());
        let sees = |id, slot| self.sees(id, slot);
        let overlap = |id: ObjectId| {
            let found = self.view.with_pair(&self.shell, id, self.object(id)?, |pair| {
                Some(pair.penetration(&pair.deepest().ok()?))
            })?;
            let (point, part, child) = (found.second, found.second_part, found.second_child);
            Some(Overlap {
                normal: Vec3::from(found.normal).unit_or_up(),
                depth: f64::from(found.depth) - WORN * self.skin,
                hit: SlideHit { id, point, normal: found.normal, part, child },
            })
        };
        self.view.filtered(&sees).overlapping(&self.shell).filter_map(overlap).collect()
    }
}
