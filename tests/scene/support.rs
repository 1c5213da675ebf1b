//! Objects and shapes that many tests use.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use graze3d::nalgebra::{Point3, UnitVector3, Vector3};
use graze3d::shape::{Mesh, Sphere};
use graze3d::{Layers, Object, ObjectBuilder, ObjectId, Ray, Scene, Shape};

pub const RED: Layers = Layers::from_bits(1);
pub const BLUE: Layers = Layers::from_bits(1 << 63);

/// A unit sphere on the x axis.
pub fn ball(x: f32) -> ObjectBuilder {
    Object::builder(Sphere::new(1.0).unwrap()).position([x, 0.0, 0.0])
}

pub fn slide<T>(scene: &mut Scene<T>, id: ObjectId, x: f32) {
    scene.update(id, |object| object.set_position([x, 0.0, 0.0])).unwrap();
}

/// The corners of a level square that is 4 wide.
pub fn square(height: f32) -> [[f32; 3]; 4] {
    [[-2.0, -2.0], [-2.0, 2.0], [2.0, 2.0], [2.0, -2.0]].map(|[x, z]| [x, height, z])
}

pub fn floor() -> Mesh {
    Mesh::from_triangles(square(0.0), [[0, 1, 2], [0, 2, 3]]).unwrap()
}

/// A ray down from a height of 10.
pub fn plumb(x: f32) -> Ray {
    Ray::new([x, 10.0, 0.0], [0.0, -1.0, 0.0]).unwrap()
}

/// The height of the scene's top at `x`.
pub fn height_at<T>(scene: &Scene<T>, x: f32) -> Option<f32> {
    scene.cast_ray(&plumb(x)).map(|(_, hit)| 10.0 - hit.t)
}

struct Planned;

/// Panics without a message.
pub fn fail() -> ! {
    resume_unwind(Box::new(Planned))
}

/// The result of `run`, unless it calls [`fail`]. Any other panic goes on.
pub fn survive<R>(run: impl FnOnce() -> R) -> Option<R> {
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(result) => Some(result),
        Err(cause) if cause.is::<Planned>() => None,
        Err(cause) => resume_unwind(cause),
    }
}

/// An octahedron with its tips at 1, which counts its support calls and can be made to panic.
#[derive(Clone, Debug, Default)]
pub struct Spy {
    calls: Arc<AtomicUsize>,
    broken: Arc<AtomicBool>,
}

impl Spy {
    /// The support calls since this was last asked.
    pub fn calls(&self) -> usize {
        self.calls.swap(0, Relaxed)
    }

    pub fn set_broken(&self, broken: bool) {
        self.broken.store(broken, Relaxed);
    }

    pub fn at(&self, x: f32) -> ObjectBuilder {
        Object::builder(self.clone()).position([x, 0.0, 0.0])
    }
}

impl Shape for Spy {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        if self.broken.load(Relaxed) {
            fail();
        }
        self.calls.fetch_add(1, Relaxed);
        let axis = direction.iamax();
        Vector3::ith(axis, 1f32.copysign(direction[axis])).into()
    }
}
