//! The objects of the frame workloads, and our scene of them.

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::{Class, Object, ObjectId, ResponseTable, Scene};

use crate::random::Random;
use crate::shapes::{self, Twin};

#[derive(Clone, Copy)]
pub struct Body {
    pub shape: usize,
    pub position: Vector3<f32>,
    pub orientation: UnitQuaternion<f32>,
    pub velocity: Vector3<f32>,
    spin: UnitQuaternion<f32>,
}

#[derive(Clone)]
pub struct Crowd {
    pub twins: Vec<Twin>,
    pub bodies: Vec<Body>,
    /// Half the side of the cube that they bounce around in.
    pub half: f32,
    /// One body in this many moves.
    pub stride: usize,
}

impl Crowd {
    pub fn new(count: usize, volume_each: f32, stride: usize, random: &mut Random) -> Self {
        let (twins, half) = (shapes::all(random), (volume_each * count as f32).cbrt() / 2.0);
        let body = |index: usize| Body {
            shape: index / stride % 6,
            position: random.in_cube(half),
            orientation: random.orientation(),
            velocity: random.direction() * 0.03,
            spin: UnitQuaternion::from_scaled_axis(random.direction() * 0.02),
        };
        Self { twins, bodies: (0..count).map(body).collect(), half, stride }
    }

    /// The game's own work, which is not timed.
    pub fn step(&mut self) {
        for body in self.bodies.iter_mut().step_by(self.stride) {
            for axis in 0..3 {
                if body.position[axis].abs() > self.half {
                    body.velocity[axis] = body.velocity[axis].copysign(-body.position[axis]);
                }
            }
            body.position += body.velocity;
            body.orientation = UnitQuaternion::new_normalize(*(body.spin * body.orientation));
        }
    }
}

/// What the responses of one frame add up to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub pairs: usize,
    pub depth: f32,
}

impl Tally {
    pub fn add(&mut self, depth: f32) {
        (self.pairs, self.depth) = (self.pairs + 1, self.depth + depth);
    }

    /// The greater of the relative differences.
    pub fn difference(&self, other: &Self) -> f64 {
        let pairs = self.pairs.abs_diff(other.pairs) as f32 / self.pairs as f32;
        pairs.max((self.depth - other.depth).abs() / self.depth.max(1.0)).into()
    }
}

/// Each object's data is the index of its body.
pub struct OwnScene {
    pub scene: Scene<usize>,
    pub ids: Vec<ObjectId>,
    table: ResponseTable<usize, Tally>,
    class: Class,
}

fn place(object: &mut Object, body: &Body) -> Result<(), graze3d::Error> {
    object.set_position(body.position)?;
    object.set_orientation(body.orientation)
}

impl OwnScene {
    pub fn new(crowd: &Crowd, with_depth: bool) -> Self {
        let mut table = ResponseTable::<usize, Tally>::new();
        let class = table.new_class();
        if with_depth {
            table.for_all().depth(|tally, _, penetration| tally.add(penetration.depth));
        } else {
            table.for_all().simple(|tally, _| tally.add(0.0));
        }
        let mut own = Self { scene: Scene::new(), ids: Vec::new(), table, class };
        own.ids = (0..crowd.bodies.len()).map(|index| own.insert(crowd, index)).collect();
        own
    }

    pub fn insert(&mut self, crowd: &Crowd, index: usize) -> ObjectId {
        let body = &crowd.bodies[index];
        let mut object =
            shapes::placed(&crowd.twins[body.shape].ours, body.position, body.orientation).0;
        object.set_class(self.class);
        self.scene.insert(object, index)
    }

    pub fn frame(&mut self, crowd: &Crowd) -> Tally {
        let bodies = &crowd.bodies[..];
        let placed = if crowd.stride == 1 {
            self.scene.update_all(|_, object, index| place(object, &bodies[*index]))
        } else {
            self.scene
                .update_many(self.ids.iter().copied().zip(bodies).step_by(crowd.stride), place)
        };
        placed.expect("valid placements");
        let mut tally = Tally::default();
        self.scene.test(&mut self.table, &mut tally);
        tally
    }

    pub fn par_frame(&mut self, crowd: &Crowd) -> Tally {
        let bodies = &crowd.bodies[..];
        self.scene
            .par_update_all(|_, object, index| place(object, &bodies[*index]))
            .expect("valid placements");
        let mut tally = Tally::default();
        self.scene.par_test(&mut self.table, &mut tally);
        tally
    }
}
