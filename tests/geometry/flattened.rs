//! Nested scales can press a compound's leaf flatter than any one placement may be.

use graze3d::shape::{Compound, Cuboid, Mesh, Sphere};
use graze3d::{Error, Geometry, Motion, Object, Ray, rotation};

use crate::{at, near};

#[test]
fn a_leaf_that_is_pressed_flat_is_still_hit() -> Result<(), Error> {
    let corners = [[-2.0, 0.0, -2.0], [-2.0, 0.0, 2.0], [2.0, 0.0, 0.0]];
    let leaves: [Geometry; 3] = [
        Mesh::from_triangles(corners, [[0, 1, 2]])?.into(),
        Cuboid::new([2.0; 3])?.into(),
        Sphere::new(1.0)?.into(),
    ];
    let tilt = rotation::from_yaw_pitch_roll(0.3, 0.2, 0.4)?;
    let up = tilt * graze3d::nalgebra::Vector3::y();
    for (leaf, (factor, depth)) in
        leaves.iter().flat_map(|leaf| [(1e-9, 2), (1e-9, 5), (1e-3, 14)].map(|press| (leaf, press)))
    {
        let mut pancake = Object::builder(leaf).orientation(tilt).build()?;
        for _ in 0..depth {
            pancake =
                Object::builder(Compound::new([pancake])?).scale([1.0, factor, 1.0]).build()?;
        }
        pancake.set_orientation(tilt)?;
        let ball = at(Sphere::new(1.0)?, (up * 3.0).into());
        near(ball.distance(&pancake), 2.0);
        near(ball.sweep(&Motion::linear(up * -4.0)?, &pancake).expect("in the way").t, 0.5);
        near(pancake.cast_ray(&Ray::new(up * 3.0, -up)?).expect("in the way").t, 3.0);
        assert!(!pancake.encloses_point(up)? && pancake.intersects(&pancake));
    }
    Ok(())
}

#[test]
fn opposite_scales_at_the_limits_leave_a_leaf_that_is_found() -> Result<(), Error> {
    let corners = [[-2.0, 0.0, -2.0], [-2.0, 0.0, 2.0], [2.0, 0.0, 0.0]];
    let placed = |geometry: Geometry, scale: [f32; 3]| {
        Object::builder(geometry).scale(scale).orientation([0.0, 0.0, 1.0, 2.0]).build()
    };
    let leaf = placed(Mesh::from_triangles(corners, [[0, 1, 2]])?.into(), [1e-9, 1e9, 1e9])?;
    let whole = placed(Compound::new([leaf])?.into(), [1e9, 1e-9, 1e-9])?;
    // However it is stretched, the triangle holds the origin, where the ball ends.
    let ball = at(Sphere::new(1.0)?, [0.0, 3.0, 0.0]);
    assert!(ball.sweep(&Motion::linear([0.0, -3.0, 0.0])?, &whole).is_some_and(|hit| hit.t < 0.67));
    Ok(())
}
