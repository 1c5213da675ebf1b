//! A small rigid-body world on top of a scene: gravity, contacts with friction, and hinges.

use std::collections::BTreeMap;

use graze3d::nalgebra::{Matrix3, Point3, UnitQuaternion, Vector3};
use graze3d::{ContactId, ContactOptions, ContactPair, Error, Layers, Object, ObjectId, Scene};

use super::impulses::{Limit, Row, State, advance};

/// The layer of everything fixed.
pub const GROUND: Layers = Layers::from_bits(0b01);
/// The layer of everything that moves.
pub const LOOSE: Layers = Layers::from_bits(0b10);
/// In seconds.
pub const STEP: f32 = 1.0 / 60.0;
pub const GRAVITY: f32 = 9.81;

const FRICTION: f32 = 0.8;
/// A rocking box's raised corners stay in its manifold, and stop it as they land.
const LOOK_AHEAD: f32 = 0.03;
/// Bodies at rest keep their manifolds until they have moved this far.
const REUSE: f32 = 0.001;

/// What the scene keeps with each object.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub velocity: Vector3<f32>,
    /// In radians a second about each of the world's axes.
    pub spin: Vector3<f32>,
    pub weightless: bool,
    pub colour: [f32; 3],
    /// Zero for a fixed body.
    inverse_mass: f32,
    /// About the local axes.
    inverse_inertia: Vector3<f32>,
}

/// Holds a wheel's centre to a point of its carrier, and its y axis to the axle.
#[derive(Clone, Debug)]
pub struct Hinge {
    pub carrier: ObjectId,
    pub wheel: ObjectId,
    /// In the carrier's frame, as is the unit `axle`.
    pub anchor: Point3<f32>,
    pub axle: Vector3<f32>,
    /// How fast the motor tries to turn the wheel about the axle.
    pub speed: f32,
    pub max_torque: f32,
}

/// Names one row from step to step. The last field counts the rows of one contact or hinge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Contact([ObjectId; 2], ContactId, usize),
    Hinge(ObjectId, usize),
}

#[derive(Clone, Debug)]
pub struct World {
    pub scene: Scene<Body>,
    pub hinges: Vec<Hinge>,
    /// The share of the last step's rows that found their impulse from the step before.
    pub warm_share: f32,
    impulses: BTreeMap<Key, f32>,
}

impl Default for World {
    fn default() -> Self {
        let options = ContactOptions::default().with_seamless(GROUND).with_look_ahead(LOOK_AHEAD);
        let options = options.and_then(|options| options.with_reuse(REUSE));
        let mut scene = Scene::new();
        scene.set_contact_options(options.expect("the distances are valid"));
        Self { scene, hinges: Vec::new(), warm_share: 0.0, impulses: BTreeMap::new() }
    }
}

impl World {
    pub fn add_fixed(&mut self, mut object: Object, colour: [f32; 3]) -> ObjectId {
        object.set_layers(GROUND);
        object.set_collides_with(LOOSE);
        self.scene.insert(object, Body { colour, ..Body::default() })
    }

    /// The body turns about its origin, with the inertia of its bounding box.
    pub fn add_loose(&mut self, mut object: Object, mass: f32, colour: [f32; 3]) -> ObjectId {
        let bounds = object.geometry().local_aabb();
        let squares = (bounds.max() - bounds.min()).map(|extent| extent * extent);
        let inverse_inertia = squares.map(|own| 12.0 / (mass * (squares.sum() - own)));
        let body = Body { colour, inverse_mass: 1.0 / mass, inverse_inertia, ..Body::default() };
        object.set_layers(LOOSE);
        self.scene.insert(object, body)
    }

    /// Examples remove nothing, so an id is always good.
    pub fn object(&self, id: ObjectId) -> &Object {
        self.scene.get(id).expect("the object is in this world")
    }

    pub fn body(&mut self, id: ObjectId) -> &mut Body {
        self.scene.data_mut(id).expect("the object is in this world")
    }

    /// Moves everything on by [`STEP`].
    pub fn step(&mut self) -> Result<(), Error> {
        let mut rows = Vec::new();
        for pair in &self.scene.contacts() {
            self.add_contact_rows(pair, &mut rows);
        }
        for hinge in &self.hinges {
            self.add_hinge_rows(hinge, &mut rows);
        }
        let mut states =
            self.scene.iter().map(|(id, object, body)| (id, state(object, body))).collect();

        // Starting from the last step's impulses is what lets a few iterations hold up a stack.
        let warm = rows.iter().filter(|(key, _)| self.impulses.contains_key(key)).count();
        self.warm_share = warm as f32 / rows.len().max(1) as f32;
        let (keys, mut rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        for (key, row) in keys.iter().zip(&mut rows) {
            row.impulse = self.impulses.get(key).copied().unwrap_or(0.0);
        }
        advance(&mut states, &mut rows, STEP);
        self.impulses = keys.into_iter().zip(rows.iter().map(|row| row.impulse)).collect();

        for (id, state) in states.into_iter().filter(|(_, state)| state.inverse_mass > 0.0) {
            (self.body(id).velocity, self.body(id).spin) = (state.velocity, state.spin);
            self.scene.update(id, |object| {
                object.set_position(object.position() + state.shift)?;
                object.set_orientation(UnitQuaternion::new(state.turn) * object.orientation())
            })?;
        }
        Ok(())
    }

    /// Each contact point pushes along the normal, and rubs along two tangents.
    fn add_contact_rows(&self, pair: ContactPair<'_>, rows: &mut Vec<(Key, Row)>) {
        let ids = [pair.first, pair.second];
        if ids.iter().filter_map(|&id| self.scene.data(id)).all(|body| body.inverse_mass == 0.0) {
            return;
        }
        let [first, second] = ids.map(|id| self.object(id));
        for manifold in pair.manifolds() {
            for point in manifold.points() {
                let arms = [point.first - first.position(), point.second - second.position()];
                let key = |index| Key::Contact(ids, point.id, index);
                let push = Row::along(ids, arms, manifold.normal);
                let rub = Limit::Friction { push: rows.len(), coefficient: FRICTION };
                rows.push((key(0), Row { error: Some(-point.depth), limit: Limit::Push, ..push }));
                for (tangent, index) in tangents(manifold.normal).into_iter().zip(1..) {
                    rows.push((key(index), Row { limit: rub, ..Row::along(ids, arms, tangent) }));
                }
            }
        }
    }

    /// Three rows hold the centre, two hold the axis, and one is the motor.
    fn add_hinge_rows(&self, hinge: &Hinge, rows: &mut Vec<(Key, Row)>) {
        let ids = [hinge.wheel, hinge.carrier];
        let [wheel, carrier] = ids.map(|id| self.object(id));
        let arm = carrier.orientation() * hinge.anchor.coords;
        let offset = wheel.position() - (carrier.position() + arm);
        let axis = wheel.orientation() * Vector3::y();

        let centre = [Vector3::x(), Vector3::y(), Vector3::z()].map(|direction| Row {
            error: Some(offset.dot(&direction)),
            ..Row::along(ids, [Vector3::zeros(), arm], direction)
        });
        let upright =
            tangents(hinge.axle).map(|tangent| carrier.orientation() * tangent).map(|tangent| {
                Row { error: Some(axis.dot(&tangent)), ..Row::about(ids, axis.cross(&tangent)) }
            });
        let motor = Row {
            speed: hinge.speed,
            limit: Limit::Force(hinge.max_torque),
            ..Row::about(ids, axis)
        };
        let keys = (0..).map(|index| Key::Hinge(hinge.wheel, index));
        rows.extend(keys.zip([motor].into_iter().chain(upright).chain(centre)));
    }
}

fn state(object: &Object, body: &Body) -> State {
    let axes = object.orientation().to_rotation_matrix().into_inner();
    let falls = body.inverse_mass > 0.0 && !body.weightless;
    State {
        velocity: body.velocity,
        spin: body.spin,
        acceleration: Vector3::y() * if falls { -GRAVITY } else { 0.0 },
        inverse_mass: body.inverse_mass,
        inverse_inertia: axes * Matrix3::from_diagonal(&body.inverse_inertia) * axes.transpose(),
        ..State::default()
    }
}

/// They turn smoothly with any normal that is likely, so that old impulses still fit.
fn tangents(normal: Vector3<f32>) -> [Vector3<f32>; 2] {
    let helper = if normal.z.abs() < 0.9 { Vector3::z() } else { Vector3::x() };
    let across = normal.cross(&helper).normalize();
    [across, normal.cross(&across)]
}
