//! The box of a ball or a cuboid is the least in `f32` that holds it.

use graze3d::Object;
use graze3d::shape::{Cuboid, Sphere};

use crate::sites::{columns, each_site};
use crate::vector::{AXES, Vector, wide};

/// `reach` gives how far the shape goes from its position along an axis.
#[track_caller]
fn assert_least(object: &Object, reach: impl Fn(Vector) -> f64) {
    let aabb = object.aabb();
    for (index, axis) in AXES.into_iter().enumerate() {
        let center = wide(object.position()).dot(axis);
        for (side, center) in [(aabb.max()[index], center), (-aabb.min()[index], -center)] {
            let exact = center + reach(axis);
            let is_least = f64::from(side.next_down()) < exact && exact <= f64::from(side);
            assert!(is_least, "{side:e} for {exact:e} of {object:?}");
        }
    }
}

#[test]
fn a_balls_box_is_the_least() {
    // Subnormal sums, sums that cancel, and sums that step over a power of two.
    let sizes = [0.0, 1e-45, 3e-39, f32::MIN_POSITIVE, 1e-8, 1.0f32.next_down(), 1.0, 0.1, 3.0];
    for (radius, center) in sizes.into_iter().flat_map(|radius| sizes.map(|at| (radius, at))) {
        // Beyond this, `f64` cannot give the exact sum.
        if radius.min(center) == 0.0 || radius.min(center) > 1e-9 * radius.max(center) {
            let ball = crate::at(Sphere::new(radius).unwrap(), [center, -center, 0.0]);
            assert_least(&ball, |_| radius.into());
        }
    }
    each_site(3000, |site, random| {
        let radius = site.size * random.between(0.01, 4.0);
        let mut ball = crate::at(Sphere::new(radius).unwrap(), site.center.into());
        ball.set_orientation(random.orientation()).unwrap();
        assert_least(&ball, |_| radius.into());
        ball.set_margin(site.size).unwrap();
        assert_least(&ball, |_| f64::from(radius) + f64::from(site.size));
    });
}

#[test]
fn a_ball_too_small_to_change_a_coordinate_still_has_room() {
    let aabb = crate::at(Sphere::new(1e-30).unwrap(), [1.0, -2.0, 1e10]).aabb();
    assert_eq!(aabb.min(), [1.0, -2.0, 1e10].map(f32::next_down).into());
    assert_eq!(aabb.max(), [1.0, -2.0, 1e10].map(f32::next_up).into());
}

#[test]
fn a_cuboids_box_is_the_least() {
    each_site(3000, |site, random| {
        let mut sides = [0.0; 3];
        let mut cuboid = site.place(random, |length, random| {
            sides = sides.map(|_| length * random.between(-0.2, 2.0).max(0.0));
            Cuboid::new(sides).unwrap()
        });
        cuboid.set_margin([0.0, 0.3 * site.size][random.below(2)]).unwrap();
        assert_least(&cuboid, |axis| {
            let edges = columns(&cuboid).into_iter().zip(sides);
            let width: f64 = edges.map(|(edge, side)| edge.dot(axis).abs() * f64::from(side)).sum();
            width / 2.0 + f64::from(cuboid.margin())
        });
    });
}
