//! Moving characters.
//!
//! `probe` asks the scene, `recover` gets the body clear of it, and `walk` moves it, with `stairs`
//! and `ground` for steps and `planes` for what a few surfaces allow. `character` adds the state.

mod character;
mod extents;
mod ground;
mod probe;
mod recover;
mod stairs;
mod walk;

use core::f32::consts::{FRAC_PI_2, FRAC_PI_4};

pub use character::{Character, CharacterHit, CharacterStep, Footing};
#[cfg(feature = "serde")]
pub(crate) use character::{Memory, crowd::Neighbour, ride::Anchor};
use nalgebra::{Point3, Vector3};
use smallvec::SmallVec;

use self::probe::BodyProbe;
use self::walk::{Walk, split};
use crate::error::Error;
use crate::math::Vec3;
use crate::object::Object;
use crate::scene::{Filter, ObjectId, Query, View};
use crate::{limits, rotation};

/// Moves a character through a scene: along walls, up steps and slopes, and down to the ground.
///
/// It holds only settings, so one mover serves any number of characters. The lengths that you do
/// not set follow the size of the object that is moved. Gravity is yours to add to the motion.
/// A [`Character`] adds velocities and moving ground.
///
/// ```
/// use graze3d::shape::{Capsule, HalfSpace};
/// use graze3d::{Mover, Object, Scene};
///
/// let mut scene = Scene::new();
/// scene.insert(Object::new(HalfSpace::new([0.0, 1.0, 0.0])?), "ground");
/// let mut player = Object::builder(Capsule::new(0.4, 1.0)?).position([0.0, 1.0, 0.0]).build()?;
///
/// let slide = Mover::default().move_and_slide(&scene.query(), &player, [0.5, -0.2, 0.0])?;
/// player.set_position(player.position() + slide.translation)?;
/// assert!(slide.grounded && (player.position().x - 0.5).abs() < 1e-6);
/// # Ok::<(), graze3d::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mover {
    pub(crate) up: Vec3,
    slope_limit: f32,
    skin: Option<f32>,
    step_height: Option<f32>,
    snap_distance: Option<f32>,
}

/// What came of [`Mover::move_and_slide`], in world space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// What to add to the object's position.
    pub translation: Vector3<f32>,
    /// Whether the object ends on something that it can stand on.
    pub grounded: bool,
    /// What it stands on, if it is grounded. This normal is always within the slope limit: on the
    /// brink of a step it is that of the tread, and between steep banks that of their crease.
    pub ground: Option<SlideHit>,
    /// Whether the object is inside something, with no room nearby. It has not been moved out.
    pub crushed: bool,
    hits: SlideHits,
}

type SlideHits = SmallVec<[SlideHit; 8]>;

impl Slide {
    /// The surfaces that stopped, turned, pushed or carried the object, in order. A stair that it
    /// walked up is there as its tread. Up to eight need no allocation.
    pub fn hits(&self) -> &[SlideHit] {
        &self.hits
    }
}

/// A surface that a [`Mover`] met, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlideHit {
    /// The object that was met.
    pub id: ObjectId,
    /// The point of it that was met.
    pub point: Point3<f32>,
    /// Its unit normal, facing the moving object.
    pub normal: Vector3<f32>,
    /// Its part, if it is a mesh, a height field or voxels; otherwise 0.
    pub part: usize,
    /// Its leaf, if it is a compound; otherwise 0.
    pub child: usize,
}

impl Default for Mover {
    fn default() -> Self {
        Self {
            up: Vec3::Y,
            slope_limit: FRAC_PI_4,
            skin: None,
            step_height: None,
            snap_distance: None,
        }
    }
}

impl Mover {
    /// Sets which way is up, in place of y. It is normalised for you.
    ///
    /// # Errors
    /// If it is zero or not finite.
    pub fn with_up(self, up: impl Into<Vector3<f32>>) -> Result<Self, Error> {
        Ok(Self { up: rotation::direction("the up direction", up.into())?, ..self })
    }

    /// Sets the steepest slope that can be stood on and walked up, in radians, in place of 45
    /// degrees.
    ///
    /// # Errors
    /// If it is not from 0 to a right angle.
    pub fn with_slope_limit(self, angle: f32) -> Result<Self, Error> {
        Ok(Self { slope_limit: limits::within("the slope limit", angle, 0.0, FRAC_PI_2)?, ..self })
    }

    /// Sets the gap that is kept around the object, in place of a hundredth of its least width.
    /// Either is raised to what `f32` can hold at the object's position: 0.0024 at 5,000.
    ///
    /// # Errors
    /// If it is negative, not finite or past [`limits::MAX_COORDINATE`].
    pub fn with_skin(self, skin: f32) -> Result<Self, Error> {
        Ok(Self { skin: Some(limits::length("the skin", skin)?), ..self })
    }

    /// Sets the highest step that is walked up, in place of a quarter of the object's height. With
    /// 0, a round foot still rides over an edge that it meets within the slope limit.
    ///
    /// # Errors
    /// If it is negative, not finite or past [`limits::MAX_COORDINATE`].
    pub fn with_step_height(self, height: f32) -> Result<Self, Error> {
        Ok(Self { step_height: Some(limits::length("the step height", height)?), ..self })
    }

    /// Sets how far a grounded object is pulled down to stay on the ground, in place of a quarter
    /// of its height; 0 turns that off. A motion that rises is never pulled down.
    ///
    /// # Errors
    /// If it is negative, not finite or past [`limits::MAX_COORDINATE`].
    pub fn with_snap_distance(self, distance: f32) -> Result<Self, Error> {
        Ok(Self { snap_distance: Some(limits::length("the snap distance", distance)?), ..self })
    }

    /// The unit up direction.
    pub fn up(&self) -> Vector3<f32> {
        self.up.to_vector()
    }

    /// The slope limit, in radians.
    pub fn slope_limit(&self) -> f32 {
        self.slope_limit
    }

    /// The skin, or none if it follows the object's size.
    pub fn skin(&self) -> Option<f32> {
        self.skin
    }

    /// The step height, or none if it follows the object's size.
    pub fn step_height(&self) -> Option<f32> {
        self.step_height
    }

    /// The snap distance, or none if it follows the object's size.
    pub fn snap_distance(&self) -> Option<f32> {
        self.snap_distance
    }

    /// Works out how far `object` gets when it tries to move by `motion` among what `query` sees.
    /// Nothing is changed. Everything that it sees is solid, so narrow it to some
    /// [`layers`](Query::layers) to pass through pickups. An object that is borrowed from the scene
    /// never meets itself; for a copy of one, the query must be [`ignoring`](Query::ignoring) it.
    ///
    /// An object that starts inside something is first moved out: by at most its own size, and
    /// never with its middle passing through a surface. Failing that it is
    /// [`crushed`](Slide::crushed), and if its middle is in a solid it does not move at all.
    ///
    /// On walkable ground the level part of the motion is kept whole, uphill and down, and the
    /// downward part is spent. A steeper slope is a wall to the level part, and the downward part
    /// slides down it. Getting onto a step may take the object up to two skins further than was
    /// asked.
    ///
    /// # Errors
    /// If a coordinate of `motion` is not finite or is past [`limits::MAX_COORDINATE`], or the
    /// object is a half-space.
    pub fn move_and_slide<T, F: Filter<T>>(
        &self,
        query: &Query<'_, T, F>,
        object: &Object,
        motion: impl Into<Vector3<f32>>,
    ) -> Result<Slide, Error> {
        let motion = motion.into();
        query.view(|view| self.slide(view, object, motion))
    }

    fn slide(
        &self,
        view: &View<'_>,
        object: &Object,
        motion: Vector3<f32>,
    ) -> Result<Slide, Error> {
        let motion = limits::coordinates("the motion", motion.into())?.into();
        let mut walk = Walk::new(BodyProbe::new(self, view, object)?);
        let (overlaps, (level, rise)) = (walk.probe.overlaps(Vec3::ZERO), split(self.up, motion));
        walk.make_room(&overlaps, &|_, _| true);
        walk.travel(level, rise, None, &|_, _| true);
        let Walk { at, ground, crushed, hits, .. } = walk;
        Ok(Slide { translation: at.to_vector(), grounded: ground.is_some(), ground, crushed, hits })
    }
}
