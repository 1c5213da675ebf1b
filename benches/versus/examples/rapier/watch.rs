//! Measures a simulation by Rapier's bodies alone, with no query of graze3d's.

use rapier3d::prelude::{Collider, PhysicsWorld, Ray, RigidBody, RigidBodyHandle, Vector};

const GRAVITY: f32 = 9.81;
/// A body this far under everything fixed has fallen off, and is taken away.
const FALLEN: f32 = 2.0;
/// A body that is slower than this, in metres a second, is at rest.
const STILL: f32 = 0.05;

/// Each but the counts is the greatest among the bodies.
#[derive(Clone, Copy)]
pub enum Figure {
    Drift,
    FinalSpeed,
    EnergyGain,
    Climb,
    Rise,
    VelocityChange,
    Moving,
    Tunnelled,
}

impl Figure {
    pub fn label(self) -> &'static str {
        match self {
            Self::Drift => "distance from the start, m",
            Self::FinalSpeed => "speed at the end, m/s",
            Self::EnergyGain => "energy gained, as height, m",
            Self::Climb => "height above the start, m",
            Self::Rise => "upward speed, m/s",
            Self::VelocityChange => "change of level velocity, m/s",
            Self::Moving => "bodies that still move",
            Self::Tunnelled => "bodies that went through a surface",
        }
    }
}

#[derive(Clone, Copy)]
struct State {
    center: Vector,
    velocity: Vector,
    /// The speed that has the kinetic energy, the turning included.
    speed: f32,
}

impl State {
    fn of(body: &RigidBody) -> Self {
        let speed = (2.0 * body.kinetic_energy() / body.mass()).sqrt();
        Self { center: body.center_of_mass(), velocity: body.linvel(), speed }
    }

    /// The height at which it would have this energy at rest.
    fn energy(&self) -> f32 {
        self.center.y + self.speed * self.speed / (2.0 * GRAVITY)
    }
}

pub struct Watch {
    /// Each body with its first state and its latest.
    bodies: Vec<(RigidBodyHandle, State, State)>,
    fixed: Vec<Collider>,
    bottom: f32,
    figures: [f32; 8],
}

impl Watch {
    pub fn new(world: &PhysicsWorld) -> Self {
        let bodies = world.bodies.iter().map(|(id, body)| (id, State::of(body), State::of(body)));
        let colliders = world.colliders.iter().map(|(_, collider)| collider);
        let fixed: Vec<_> = colliders.filter(|one| one.parent().is_none()).cloned().collect();
        let bottom = fixed.iter().map(|one| one.compute_aabb().mins.y).fold(f32::MAX, f32::min);
        Self { bodies: bodies.collect(), fixed, bottom, figures: [0.0; 8] }
    }

    pub fn get(&self, figure: Figure) -> f32 {
        self.figures[figure as usize]
    }

    pub fn observe(&mut self, world: &mut PhysicsWorld) {
        let figures = &mut self.figures;
        (figures[Figure::FinalSpeed as usize], figures[Figure::Moving as usize]) = (0.0, 0.0);
        self.bodies.retain_mut(|(id, first, latest)| {
            let now = State::of(&world.bodies[*id]);
            for (figure, value) in [
                (Figure::Drift, now.center.distance(first.center)),
                (Figure::FinalSpeed, now.speed),
                (Figure::EnergyGain, now.energy() - first.energy()),
                (Figure::Climb, now.center.y - first.center.y),
                (Figure::Rise, now.velocity.y),
                (Figure::VelocityChange, (now.velocity - first.velocity).with_y(0.0).length()),
            ] {
                let value = if value.is_nan() { f32::INFINITY } else { value };
                figures[figure as usize] = figures[figure as usize].max(value);
            }
            let path = Ray::new(latest.center, now.center - latest.center);
            let crossed = path.dir != Vector::ZERO
                && (self.fixed.iter())
                    .any(|one| one.shape().intersects_ray(one.position(), &path, 1.0));
            figures[Figure::Tunnelled as usize] += f32::from(crossed);
            figures[Figure::Moving as usize] += f32::from(now.speed > STILL);
            *latest = now;
            let stays = !crossed && now.center.y > self.bottom - FALLEN;
            if !stays {
                world.remove_body(*id);
            }
            stays
        });
    }
}
