//! Distances in `f64` by the plainest GJK, over every piece nearby. It takes from parry only the
//! shapes' support points and boxes, and nothing from graze3d.

use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::{Pose, Vector};
use parry3d::shape::{Shape, TypedShape};

use crate::exact::{Point, point_on_simplex};
use crate::random::Random;

fn wide(vector: Vector) -> Point {
    vector.to_array().map(f64::from).into()
}

fn support(shape: &dyn Shape, pose: &Pose, direction: Point) -> Point {
    let rotation = pose.rotation.to_array().map(f64::from);
    let rotation = graze3d::nalgebra::UnitQuaternion::new_normalize(rotation.into());
    let local = (rotation.inverse() * direction.normalize()).cast::<f32>();
    let shape = shape.as_support_map().expect("a convex shape");
    rotation * wide(shape.local_support_point(Vector::from_array(local.into())))
        + wide(pose.translation)
}

fn between_convex([first, second]: [(&dyn Shape, &Pose); 2]) -> f64 {
    let lowest =
        |along: Point| support(first.0, first.1, -along) - support(second.0, second.1, along);
    let mut simplex = vec![lowest(Point::x())];
    let mut nearest = simplex[0];
    for _ in 0..100 {
        if nearest.norm() == 0.0 {
            break;
        }
        let next = lowest(nearest);
        if nearest.dot(&(nearest - next)) <= 1e-6 * nearest.norm_squared() {
            break;
        }
        simplex.push(next);
        nearest = point_on_simplex(&mut simplex);
    }
    nearest.norm()
}

/// The distance from a convex `mover` to any `shape`, or `limit` if that is less.
pub fn gap(mover: (&dyn Shape, &Pose), (shape, pose): (&dyn Shape, &Pose), limit: f32) -> f32 {
    let near = mover.0.compute_aabb(&pose.inv_mul(mover.1)).loosened(limit);
    let mut least = limit;
    let mut meet = |piece: &dyn Shape, pose: &Pose| {
        if least > 0.0 {
            least = least.min(between_convex([mover, (piece, pose)]) as f32);
        }
    };
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => {
            mesh.bvh().intersect_aabb(&near).for_each(|index| meet(&mesh.triangle(index), pose));
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&near, &mut |_, triangle| meet(triangle, pose));
        }
        TypedShape::Compound(compound) => {
            let children =
                compound.bvh().intersect_aabb(&near).map(|at| &compound.shapes()[at as usize]);
            children.for_each(|(at, child)| meet(&**child, &(pose * at)));
        }
        TypedShape::HalfSpace(half) => {
            let normal = wide(pose.rotation * half.normal);
            let height = (support(mover.0, mover.1, -normal) - wide(pose.translation)).dot(&normal);
            least = (height as f32).clamp(0.0, limit);
        }
        _ => meet(shape, pose),
    }
    least
}

/// Whether something first touches at `t`, or never if there is none. `gap` is its distance by
/// time, and `slack` the error that a length may have.
pub fn is_first_contact(gap: impl Fn(f32) -> f32, t: Option<f32>, slack: f32) -> bool {
    let clear_until = t.unwrap_or(1.0) - 1e-3;
    (0..=16).all(|step| clear_until < 0.0 || gap(clear_until * step as f32 / 16.0) > 0.0)
        && t.is_none_or(|t| gap(t) < slack)
}

/// The convex piece of `shape` that we name by `part` and `child`, and its pose.
pub fn piece(shape: &dyn Shape, pose: &Pose, part: usize, child: usize) -> (Box<dyn Shape>, Pose) {
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => (Box::new(mesh.triangle(part as u32)), *pose),
        TypedShape::HeightField(field) => {
            let halves = field.triangles_at(part / 2 / field.ncols(), part / 2 % field.ncols());
            (Box::new([halves.0, halves.1][part % 2].expect("no holes")), *pose)
        }
        TypedShape::Compound(compound) => {
            let (at, child) = &compound.shapes()[child];
            (child.clone_dyn(), pose * at)
        }
        _ => (shape.clone_dyn(), *pose),
    }
}

/// The least overlap of two convex shapes along the directions of a random search, which starts
/// from `normal` with long strides.
pub fn depth([first, second]: [(&dyn Shape, &Pose); 2], normal: Point) -> f32 {
    let overlap = |along: Point| {
        (support(second.0, second.1, along) - support(first.0, first.1, -along)).dot(&along)
    };
    if let Some(half) = second.0.as_halfspace() {
        let normal = wide(second.1.rotation * half.normal);
        return (wide(second.1.translation) - support(first.0, first.1, -normal)).dot(&normal)
            as f32;
    }
    let (mut random, mut best) = (Random(0), (overlap(normal), normal));
    for step in 0..2000 {
        let along = (best.1 + random.in_cube(0.5f32.powi(step % 12 - 1)).cast()).normalize();
        best = if overlap(along) < best.0 { (overlap(along), along) } else { best };
    }
    best.0 as f32
}
