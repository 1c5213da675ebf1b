//! One small case of each hard kind, with values worked out from the geometry.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use graze3d::shape::{
    Capsule, Cone, Cuboid, Cylinder, HalfSpace, Hull, Minkowski, Point, Polytope, Segment, Sphere,
};
use graze3d::{Error, Motion, Object, Ray, Start};

use crate::vector::wide;
use crate::{at, near, near_all};

#[track_caller]
fn assert_sunk(first: &Object, second: &Object, depth: f32, normal: [f32; 3]) {
    let found = first.penetration(second).expect("they overlap");
    near(found.depth, depth);
    assert!((found.depth - depth).abs() <= found.error_bound + 2e-7 * depth, "{found:?}");
    assert!(wide(found.normal).dot(wide(normal)) > 0.999, "{found:?}");
}

#[test]
fn cubes_that_share_a_face_touch() -> Result<(), Error> {
    let cube = Cuboid::new([1.0; 3])?;
    let (lower, upper) = (Object::new(cube), at(cube, [0.25, 1.0, 0.0]));
    assert_sunk(&upper, &lower, 0.0, [0.0, 1.0, 0.0]);
    assert_eq!(upper.common_point(&lower).map(|point| point.y), Some(0.5));
    assert_eq!(at(cube, [0.25, 1.0 + 1.0 / 65536.0, 0.0]).distance(&lower), 1.0 / 65536.0);
    Ok(())
}

#[test]
fn concentric_shapes_leave_by_their_shortest_way() -> Result<(), Error> {
    let depth = |a: Object, b: Object| a.penetration(&b).expect("they overlap").depth;
    near(depth(Object::new(Sphere::new(1.0)?), Object::new(Sphere::new(2.0)?)), 3.0);
    near(depth(Object::new(Cuboid::new([4.0, 1.0, 3.0])?), Object::new(Sphere::new(1.0)?)), 1.5);
    // A squat cone is thinnest along its axis, and a tall one across its side.
    let cone = Cone::new(3.0, 4.0)?;
    near(depth(Object::new(cone), Object::new(cone)), 4.0);
    let tall = Cone::new(5.0, 12.0)?;
    near(depth(Object::new(tall), Object::new(tall)), 10.0 * 12.0 / 13.0);
    Ok(())
}

#[test]
fn coaxial_barrels_part_along_or_across_the_axis() -> Result<(), Error> {
    let barrel = Cylinder::new(0.5, 3.0)?;
    assert_sunk(&at(barrel, [0.0, 2.75, 0.0]), &Object::new(barrel), 0.25, [0.0, 1.0, 0.0]);
    let deep = at(barrel, [0.0, 0.5, 0.0]).penetration(&Object::new(barrel)).expect("they overlap");
    near(deep.depth, 1.0);
    assert!(deep.normal.y.abs() < 1e-3);
    Ok(())
}

#[test]
fn a_pebble_rests_on_a_huge_floor() -> Result<(), Error> {
    let floor = at(Cuboid::new([2e4, 2.0, 2e4])?, [0.0, -1.0, 0.0]);
    let pebble = Cylinder::new(0.01, 0.02)?;
    assert_sunk(&at(pebble, [700.0, 0.009, -30.0]), &floor, 0.001, [0.0, 1.0, 0.0]);
    near(at(pebble, [700.0, 0.011, -30.0]).distance(&floor), 0.001);
    Ok(())
}

#[test]
fn size_and_distance_from_the_origin_cost_no_accuracy() -> Result<(), Error> {
    for (unit, away) in [(2f32.powi(-30), 0.0), (2f32.powi(28), 0.0), (1.0, 1_048_576.0)] {
        let cone = at(Cone::new(unit, 2.0 * unit)?, [away, 0.0, 0.0]);
        let cube = Cuboid::new([unit; 3])?;
        near(at(cube, [away + unit / 4.0, 2.0 * unit, 0.0]).distance(&cone) / unit, 0.5);
        let sunk = at(cube, [away, 1.375 * unit, 0.0]).penetration(&cone).expect("they overlap");
        near(sunk.depth / unit, 0.125);
    }
    Ok(())
}

#[test]
fn scale_shear_and_mirroring_move_the_surface_but_not_the_margin() -> Result<(), Error> {
    let egg = Object::builder(Sphere::new(1.0)?).scale([3.0, 1.0, 1.0]).margin(0.5).build()?;
    near(egg.nearest_point([5.0, 0.0, 0.0])?.distance, 1.5);
    near(egg.nearest_point([0.0, 5.0, 0.0])?.distance, 3.5);

    let hanging = Object::builder(Cone::new(1.0, 2.0)?).scale([1.0, -2.0, 1.0]).build()?;
    near_all(hanging.nearest_point([0.5, -5.0, 0.0])?.point, [0.0, -2.0, 0.0]);

    // x gains y, so the right face lies in the plane x - y = 1.
    let columns = [[1.0, 0.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0; 4]];
    let leaning = Object::builder(Cuboid::new([2.0; 3])?).matrix(columns).build()?;
    let outward = [FRAC_1_SQRT_2, -FRAC_1_SQRT_2, 0.0];
    assert_sunk(&at(Sphere::new(1.0)?, [2.0, 0.0, 0.0]), &leaning, 1.0 - FRAC_1_SQRT_2, outward);
    let hit = leaning.cast_ray(&Ray::new([5.0, 0.5, 0.0], [-1.0, 0.0, 0.0])?).expect("a hit");
    near(hit.t, 3.5);
    near_all(hit.normal, outward);
    Ok(())
}

#[test]
fn margins_round_corners_and_add_to_depths() -> Result<(), Error> {
    let cube = Cuboid::new([2.0; 3])?;
    let padded = |position| Object::builder(cube).position(position).margin(0.25).build();
    let middle = padded([0.0; 3])?;
    near(padded([3.0, 3.0, 0.0])?.distance(&middle), SQRT_2 - 0.5);
    assert_sunk(&padded([2.25, 0.5, 0.0])?, &middle, 0.25, [1.0, 0.0, 0.0]);
    assert_sunk(&padded([2.0, 0.5, 0.0])?, &middle, 0.5, [1.0, 0.0, 0.0]);
    assert_sunk(&padded([1.5, 0.5, 0.0])?, &middle, 1.0, [1.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn sums_and_hulls_are_the_shapes_they_describe() -> Result<(), Error> {
    let (across, up) =
        (Segment::new([0.0; 3], [2.0, 0.0, 0.0])?, Segment::new([0.0; 3], [0.0, 2.0, 0.0])?);
    let corner = [3.0, 3.0, 0.0];
    near(Object::new(Minkowski::new(across, up)).nearest_point(corner)?.distance, SQRT_2);
    near(Object::new(Hull::new(across, up)).nearest_point(corner)?.distance, 2.0 * SQRT_2);
    let slab = Object::new(Minkowski::new(Minkowski::new(across, up), Sphere::new(0.5)?));
    assert_sunk(&at(Point::default(), [1.0, 1.0, 0.125]), &slab, 0.375, [0.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn shapes_without_volume_still_collide() -> Result<(), Error> {
    let (disc, needle) = (Object::new(Cylinder::new(1.0, 0.0)?), Capsule::new(0.0, 2.0)?);
    assert_sunk(&at(needle, [0.25, 0.875, 0.0]), &disc, 0.125, [0.0, 1.0, 0.0]);
    near(at(Sphere::new(0.0)?, [4.0, 4.0, 0.0]).distance(&disc), 5.0);
    let wire = Object::new(Cylinder::new(0.0, 2.0)?);
    let hit = wire.cast_ray(&Ray::new([-1.0, -1.0, 0.0], [1.0, 1.0, 0.0])?).expect("a hit");
    near_all(hit.normal, [-1.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn hulls_take_flat_collinear_repeated_tiny_and_single_points() -> Result<(), Error> {
    let grid = |[x, y, z]: [usize; 3], step: f32| {
        let points = (0..x * y * z).map(|at| [at % x, at / x % y, at / x / y]);
        Polytope::new(points.clone().chain(points).map(|point| point.map(|at| at as f32 * step)))
    };
    for (counts, corners, faces) in
        [([1; 3], 1, 0), ([9, 1, 1], 2, 0), ([9, 1, 9], 4, 2), ([9; 3], 8, 6)]
    {
        for step in [1.0, 2f32.powi(-60)] {
            let hull = grid(counts, step)?;
            assert_eq!((hull.vertices().len(), hull.faces().len()), (corners, faces));
            let away = Object::new(hull).nearest_point([-3.0 * step, -4.0 * step, 0.0])?;
            near(away.distance / step, 5.0);
        }
    }
    Ok(())
}

#[test]
fn rays_graze_run_parallel_start_inside_and_come_from_afar() -> Result<(), Error> {
    let cone = Object::new(Cone::new(1.0, 2.0)?);
    let t =
        |origin, direction| cone.cast_ray(&Ray::new(origin, direction).unwrap()).map(|hit| hit.t);
    near(t([-5.0, 0.0, 0.0], [2.0, 0.0, 0.0]).expect("a hit"), 2.25);
    near(t([-5.0, 0.0, 0.499], [1.0, 0.0, 0.0]).expect("a graze"), 5.0 - 0.000_999f32.sqrt());
    assert_eq!(t([-5.0, 0.0, 0.501], [1.0, 0.0, 0.0]), None);
    assert_eq!(t([-5.0, -1.0001, 0.0], [1.0, 0.0, 0.0]), None);
    assert_eq!(t([0.1, 0.0, 0.0], [1.0, 0.0, 0.0]), Some(0.0));
    assert_eq!(t([0.1, 0.0, 0.0], [0.0; 3]), Some(0.0));
    let far = cone.cast_ray(&Ray::new([0.25, 1e6, 0.0], [0.0, -1.0, 0.0])?).expect("a hit");
    near_all(far.point, [0.25, 0.5, 0.0]);
    near_all(far.normal, [2.0, 1.0, 0.0].map(|part| part / 5f32.sqrt()));
    Ok(())
}

#[test]
fn sweeps_stop_at_thin_walls_and_tell_how_they_started() -> Result<(), Error> {
    let (wall, cube) = (Object::new(Cuboid::new([0.0, 9.0, 9.0])?), Cuboid::new([1.0; 3])?);
    let sweep = |x: f32, motion: Motion| at(cube, [x, 0.0, 0.0]).sweep(&motion, &wall);
    let (ahead, along) = (Motion::linear([1e4, 0.0, 0.0])?, Motion::linear([0.0, 2.0, 0.0])?);
    let hit = sweep(-2500.5, ahead).expect("no tunnelling");
    assert_eq!((hit.t, hit.normal.x, hit.start), (0.25, -1.0, Start::Apart));
    assert_eq!(sweep(-0.5, along).map(|hit| (hit.t, hit.start)), Some((0.0, Start::Touching)));
    assert_eq!(sweep(-0.4, along).map(|hit| (hit.t, hit.start)), Some((0.0, Start::Overlapping)));
    assert_eq!(sweep(-0.5, along.blocking_only()), None);
    assert_eq!(sweep(-0.5, ahead.blocking_only()).map(|hit| hit.t), Some(0.0));
    assert_eq!(sweep(-0.501, along), None);
    Ok(())
}

#[test]
fn half_spaces_meet_endlessly_unless_opposed() -> Result<(), Error> {
    let floor = Object::new(HalfSpace::new([0.0, 2.0, 0.0])?);
    let ceiling = HalfSpace::new([0.0, -1.0, 0.0])?;
    near(at(ceiling, [9.0, 3.0, 0.0]).distance(&floor), 3.0);
    assert_sunk(&at(ceiling, [9.0, -3.0, 0.0]), &floor, 3.0, [0.0, 1.0, 0.0]);
    let wall = at(HalfSpace::new([1.0, 0.0, 0.0])?, [-5.0, 7.0, 0.0]);
    assert_eq!(wall.penetration(&floor).map(|found| found.depth), Some(f32::INFINITY));
    assert!(wall.common_point(&floor).is_some_and(|point| point.x <= -5.0 && point.y <= 0.0));
    let padded = Object::builder(floor.geometry()).margin(9.0).build()?;
    let found = wall.penetration(&padded).expect("they overlap");
    assert!(padded.contains_point(found.second)? && wall.contains_point(found.first)?);
    // Stretching x by 3 turns the plane x + y = 0 into x + 3y = 0.
    let ramp = Object::builder(HalfSpace::new([1.0, 1.0, 0.0])?).scale([3.0, 1.0, 1.0]);
    near(ramp.margin(1.0).build()?.nearest_point([1.0, 3.0, 0.0])?.distance, 10f32.sqrt() - 1.0);
    Ok(())
}

#[test]
fn a_ray_through_the_apex_of_a_cone_gets_a_normal_that_faces_it() -> Result<(), Error> {
    let cone = Object::new(Cone::new(0.25, 1.0)?);
    for (x, z) in [(1.0, 0.0), (-1.0, 0.0), (0.75, -0.5), (-0.25, 2.0)] {
        for y in [-0.5, 0.5, 2.0, 9.0] {
            let ray = Ray::between([x, y, z], [0.0, 0.5, 0.0])?;
            let facing = |hit: graze3d::RayHit| hit.normal.dot(&ray.direction()) <= 0.0;
            assert!(cone.cast_ray(&ray).is_none_or(facing), "{ray:?}");
        }
    }
    Ok(())
}
