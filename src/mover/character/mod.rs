//! A character controller: a mover with a velocity, and a memory of its last step.

mod advance;
pub(super) mod crowd;
mod jump;
pub(super) mod ride;
mod step;

use crowd::Neighbour;
use nalgebra::Vector3;
use ride::Anchor;
pub use step::{CharacterHit, CharacterStep, Footing};

use super::Mover;
use super::probe::BodyProbe;
use crate::error::Error;
use crate::limits;
use crate::math::{Vec3, max};
use crate::object::Object;
use crate::scene::{Filter, Query, View};
use crate::shape::Geometry;

/// Moves one body by a velocity, as a [`Mover`] does by a motion. It also rides what it stands on,
/// parts softly from other characters, and works out the velocity for the next step.
///
/// It remembers only its last step and its last ground. Clone or save it along with the scene to
/// roll back.
///
/// ```
/// use graze3d::nalgebra::Vector3;
/// use graze3d::shape::{Capsule, HalfSpace};
/// use graze3d::{Character, Footing, Mover, Object, Scene};
///
/// let mut scene = Scene::new();
/// scene.insert(Object::new(HalfSpace::new([0.0, 1.0, 0.0])?), "ground");
/// let mut body = Object::builder(Capsule::new(0.4, 1.0)?).position([0.0, 2.0, 0.0]).build()?;
///
/// let (mut character, mut velocity) = (Character::new(Mover::default()), Vector3::x());
/// while character.footing() != Footing::Ground {
///     velocity.y -= 10.0 / 60.0;
///     let step = character.advance(&scene.query(), &body, velocity, 1.0 / 60.0)?;
///     body.set_position(body.position() + step.translation)?;
///     velocity = step.velocity;
/// }
/// assert_eq!(velocity, Vector3::x());
/// # Ok::<(), graze3d::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Character {
    mover: Mover,
    parting_speed: Option<f32>,
    pub(crate) memory: Memory,
}

/// What one step leaves for the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Memory {
    pub(crate) footing: Footing,
    /// It left its anchor by a jump, so its velocity is relative to the world.
    pub(crate) jumped: bool,
    pub(crate) crushed: bool,
    pub(crate) anchor: Option<Anchor>,
    pub(crate) neighbour: Option<Neighbour>,
    /// The gradient of the slope that a jump is following, or 0.
    pub(crate) climb: f32,
}

impl Character {
    /// A character in the air, with these settings.
    pub fn new(mover: Mover) -> Self {
        Self { mover, ..Self::default() }
    }

    /// Sets the speed at which it leaves a character that it overlaps, in place of its own height
    /// a second.
    ///
    /// # Errors
    /// If it is negative, not finite or past [`limits::MAX_COORDINATE`].
    pub fn with_parting_speed(self, speed: f32) -> Result<Self, Error> {
        Ok(Self { parting_speed: Some(limits::length("the parting speed", speed)?), ..self })
    }

    /// The parting speed, or none if it follows the body's size.
    pub fn parting_speed(&self) -> Option<f32> {
        self.parting_speed
    }

    /// The settings.
    pub fn mover(&self) -> Mover {
        self.mover
    }

    /// Changes the settings and keeps the footing, as when up turns on the way round a planet.
    pub fn set_mover(&mut self, mover: Mover) {
        self.mover = mover;
    }

    /// The footing that the last step ended with.
    pub fn footing(&self) -> Footing {
        self.memory.footing
    }

    /// The last step's [`CharacterStep::ground_velocity`]. Add it to a jump to keep up with the
    /// ground.
    pub fn ground_velocity(&self) -> Vector3<f32> {
        let anchor = self.memory.anchor.filter(|_| self.footing() == Footing::Ground);
        anchor.map_or([0.0; 3], |anchor| anchor.velocity).into()
    }

    /// Works out how far `body` gets at `velocity` in the time `dt`. Move the platforms first, and
    /// afterwards add the step's translation to the body's position. Gravity is yours to add.
    ///
    /// The body is blocked by what `query` sees in the layers that it
    /// [`collides_with`](Object::collides_with). A body that is borrowed from the scene never meets
    /// itself, nor an object that it makes an [ignored pair](crate::Scene::ignore_pair) with. For a
    /// copy of one, the query must be [`ignoring`](Query::ignoring) those.
    ///
    /// It is first carried by its ground, and pushed out of whatever has moved into it. Then it
    /// moves as in [`Mover::move_and_slide`]. The velocity is relative to the ground, even in a
    /// fall from one part of that to another. One that rises from the ground is a jump, and is
    /// relative to the world until it lands. A jump clears a slope that it runs up by as much as a
    /// flat floor.
    /// With a `dt` of 0 the body is only carried and pushed.
    ///
    /// # Errors
    /// If `dt` is negative, `dt`, `velocity` or their product is not finite or is past
    /// [`limits::MAX_COORDINATE`], or the body is a half-space.
    pub fn advance<T, F: Filter<T>>(
        &mut self,
        query: &Query<'_, T, F>,
        body: &Object,
        velocity: impl Into<Vector3<f32>>,
        dt: f32,
    ) -> Result<CharacterStep, Error> {
        let velocity = velocity.into();
        query.view(|view| self.advance_in(view, body, velocity, dt))
    }

    /// Whether `body` has room to take another shape with its feet where they are, as in standing
    /// up from a crouch. If so, gives what to add to its position along with
    /// [`set_geometry`](Object::set_geometry). On a slope, a wider foot is lifted clear.
    ///
    /// # Errors
    /// If either shape is a half-space.
    pub fn fit<T, F: Filter<T>>(
        &self,
        query: &Query<'_, T, F>,
        body: &Object,
        geometry: impl Into<Geometry>,
    ) -> Result<Option<Vector3<f32>>, Error> {
        let geometry = geometry.into();
        query.view(|view| self.fit_in(view, body, geometry))
    }

    fn fit_in(
        &self,
        view: &View<'_>,
        body: &Object,
        geometry: Geometry,
    ) -> Result<Option<Vector3<f32>>, Error> {
        let mut other = body.clone();
        other.set_geometry(geometry);
        let probe = BodyProbe::new(&self.mover, view, body)?;
        let foot = probe.extents.foot;
        let mut probe = probe.with_stand_in(&self.mover, &other)?.obeying_pairing();
        let at = probe.up * (foot - probe.extents.foot);
        let lifted = lift_clear(&mut probe, at).map(|lift| at + probe.up * lift);
        let fits = |place: &Vec3| *place == at || lift_clear(&mut probe, *place) == Some(0.0);
        Ok(lifted.filter(fits).map(Vec3::to_vector))
    }
}

/// The lift that takes the body out of the floors that it is in, or none if it is in anything else.
fn lift_clear(probe: &mut BodyProbe<'_>, at: Vec3) -> Option<f64> {
    let overlaps = probe.overlaps(at);
    overlaps.iter().filter(|overlap| overlap.depth > probe.noise).try_fold(0.0, |most, overlap| {
        let lift = (overlap.depth + probe.skin) / overlap.normal.dot(probe.up);
        (probe.is_walkable(overlap.normal) && lift <= probe.girth).then(|| max(most, lift))
    })
}
