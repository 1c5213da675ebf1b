//! Sweeps in a line, against values from geometry.

use graze3d::nalgebra::Point3;
use graze3d::shape::{Capsule, Compound, Cuboid, Cylinder, HalfSpace, HeightField, Mesh, Sphere};
use graze3d::{Error, Geometry, Motion, Mover, Object, Scene, Start, SweepHit};

use crate::random::Random;
use crate::{UP, Vector, at, blocking};

/// Each reaches 0.5 from its middle along every axis.
fn feet() -> Result<[Geometry; 4], Error> {
    let (ball, block) = (Sphere::new(0.5)?, Cuboid::new([1.0; 3])?);
    Ok([
        ball.into(),
        Capsule::new(0.25, 0.5)?.into(),
        block.into(),
        Cylinder::new(0.5, 1.0)?.into(),
    ])
}

/// Each has its top at y = 0.
fn floors() -> Result<[Object; 5], Error> {
    let slab = at(Cuboid::new([16.0, 2.0, 16.0])?, [0.0, -1.0, 0.0])?;
    Ok([
        Object::new(HalfSpace::new(UP)?),
        Object::new(Compound::new([slab.clone()])?),
        slab,
        Object::new(grid(|_, _| 0.0)?),
        Object::new(HeightField::new([9, 9], [16.0, 16.0], [0.0; 81])?),
    ])
}

fn grid_points(height: impl Fn(f32, f32) -> f32) -> Vec<[f32; 3]> {
    let point = |index: u16| [index % 17, index / 17].map(|step| f32::from(step) - 8.0);
    (0..17 * 17).map(point).map(|[x, z]| [x, height(x, z), z]).collect()
}

/// The windings are mixed.
fn grid_triangles() -> impl Iterator<Item = [u32; 3]> {
    let corners = (0..16 * 16).map(|cell| cell / 16 * 17 + cell % 16);
    corners.flat_map(|at| [[at, at + 1, at + 17], [at + 1, at + 17, at + 18]])
}

fn grid(height: impl Fn(f32, f32) -> f32) -> Result<Mesh, Error> {
    Mesh::from_triangles(grid_points(height), grid_triangles())
}

/// One surface, made in every way.
fn surfaces(height: fn(f32, f32) -> f32) -> Result<[(&'static str, Object); 5], Error> {
    let points = grid_points(height);
    let loose = grid_triangles().flatten().map(|index| points[index as usize]);
    let unwelded = Mesh::from_triangles(loose, (0..512).map(|at| [0, 1, 2].map(|n| 3 * at + n)))?;
    let mirrored = Object::builder(grid(|x, z| height(-x, z))?).scale([-1.0, 1.0, 1.0]).build()?;
    let mut deformed = Object::new(grid(|x, z| (x * z).sin())?);
    deformed.deform(points.iter().copied())?;
    let field = HeightField::new([17, 17], [16.0, 16.0], points.iter().map(|point| point[1]))?;
    Ok([
        ("open", Object::new(grid(height)?)),
        ("unwelded", Object::new(unwelded)),
        ("mirrored", mirrored),
        ("deformed", deformed),
        ("height field", Object::new(field)),
    ])
}

#[track_caller]
fn expect(hit: Option<SweepHit>, t: f32, normal: [f32; 3], start: Start) -> SweepHit {
    let hit = hit.expect("a hit");
    let right = (hit.t - t).abs() < 2e-4 && (hit.normal - Vector::from(normal)).norm() < 0.01;
    assert!(right && hit.start == start, "expected {t}, {normal:?} and {start:?}: {hit:?}");
    hit
}

fn each_foot_and_floor(
    height: f32,
    test: impl Fn(&Object, &Object) -> Result<(), Error>,
) -> Result<(), Error> {
    for foot in feet()? {
        let foot = at(foot, [0.3, 0.5 + height, 0.1])?;
        floors()?.iter().try_for_each(|floor| test(&foot, floor))?;
    }
    Ok(())
}

#[test]
fn a_start_apart_hits_when_the_gap_closes() -> Result<(), Error> {
    each_foot_and_floor(1.0, |foot, floor| {
        for motion in [Motion::linear([2.0, -4.0, 1.0])?, blocking([2.0, -4.0, 1.0])?] {
            let hit = expect(foot.sweep(&motion, floor), 0.25, UP, Start::Apart);
            assert!(hit.point.y.abs() < 1e-3);
            assert!((hit.point - Point3::new(0.8, 0.0, 0.35)).amax() < 0.501, "{hit:?}");
        }
        let rising = Motion::linear([-2.0, 4.0, 0.0])?;
        let hit = expect(floor.sweep(&rising, foot), 0.25, [0.0, -1.0, 0.0], Start::Apart);
        assert!((hit.point - Point3::new(0.3, 1.0, 0.1)).amax() < 0.501, "{hit:?}");
        assert!((hit.point.y - 1.0).abs() < 1e-3);
        expect(foot.sweep(&blocking([0.0, -1.0, 0.0])?, floor), 1.0, UP, Start::Apart);
        for miss in [[0.0, -0.99, 0.0], [5.0, 0.0, 0.0], UP, [0.0; 3]] {
            assert_eq!(foot.sweep(&Motion::linear(miss)?, floor), None);
        }
        Ok(())
    })
}

#[test]
fn a_start_in_contact_hits_at_once_unless_only_blocks_count() -> Result<(), Error> {
    for (height, start) in [(0.0, Start::Touching), (-0.05, Start::Overlapping)] {
        each_foot_and_floor(height, |foot, floor| {
            for free in [UP, [3.0, 0.0, 1.0], [3.0, 0.01, 0.0], [0.0; 3]] {
                expect(foot.sweep(&Motion::linear(free)?, floor), 0.0, UP, start);
                assert_eq!(foot.sweep(&blocking(free)?, floor), None, "{foot:?} {floor:?}");
                assert_eq!(floor.sweep(&blocking(-Vector::from(free))?, foot), None);
            }
            for pressing in [[0.0, -1.0, 0.0], [3.0, -0.01, 0.0], [0.0, -1e-6, 0.0]] {
                expect(foot.sweep(&blocking(pressing)?, floor), 0.0, UP, start);
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn both_objects_may_move() -> Result<(), Error> {
    each_foot_and_floor(1.0, |foot, floor| {
        let (down, up) = (Motion::linear([1.0, -1.0, 0.0])?, Motion::linear([0.0, 3.0, 0.0])?);
        let hit = expect(foot.sweep_both(&down, floor, &up), 0.25, UP, Start::Apart);
        assert!((hit.point.y - 0.75).abs() < 1e-3);
        assert_eq!(foot.sweep_both(&up, floor, &up), None);
        Ok(())
    })
}

#[test]
fn round_things_meet_where_their_radii_and_margins_add_up() -> Result<(), Error> {
    let ball =
        Object::builder(Sphere::new(1.0)?).position([-10.0, 3.0, 0.0]).margin(1.0).build()?;
    let hit = ball.sweep(&Motion::linear([12.0, 0.0, 0.0])?, &Object::new(Sphere::new(3.0)?));
    let hit = expect(hit, 0.5, [-0.8, 0.6, 0.0], Start::Apart);
    assert!((hit.point - Point3::new(-2.4, 1.8, 0.0)).norm() < 1e-5);

    let ball = at(Sphere::new(5.0)?, [-11.0, 4.0, 0.0])?;
    let hit = ball.sweep(&blocking([12.0, 0.0, 0.0])?, &Object::new(Cuboid::new([2.0; 3])?));
    let hit = expect(hit, 0.5, [-0.8, 0.6, 0.0], Start::Apart);
    assert!((hit.point - Point3::new(-1.0, 1.0, 0.0)).norm() < 1e-2);
    Ok(())
}

#[test]
fn half_spaces_meet_each_other() -> Result<(), Error> {
    let (floor, roof) = (Object::new(HalfSpace::new(UP)?), HalfSpace::new([0.0, -1.0, 0.0])?);
    let roof = at(roof, [0.0, 3.0, 0.0])?;
    expect(roof.sweep(&Motion::linear([9.0, -4.0, 0.0])?, &floor), 0.75, UP, Start::Apart);
    assert_eq!(roof.sweep(&Motion::linear([9.0, -2.0, 0.0])?, &floor), None);
    let wall = at(HalfSpace::new([1.0, 0.0, 0.0])?, [5.0; 3])?;
    let hit = expect(wall.sweep(&Motion::default(), &floor), 0.0, UP, Start::Overlapping);
    assert!(hit.point.iter().all(|coordinate| coordinate.is_finite()));
    Ok(())
}

#[test]
fn a_scene_gives_the_first_any_or_all() -> Result<(), Error> {
    let mut scene = Scene::new();
    let mut insert = |x, y| Ok(scene.insert(at(Cuboid::new([1.0; 3])?, [x, y, 0.0])?, ()));
    let [far, near, _, _]: [Result<_, Error>; 4] =
        [insert(6.0, 0.0), insert(3.0, 0.0), insert(2.0, 5.0), insert(12.0, 0.0)];
    let (far, near) = (far?, near?);
    let wall = scene.insert(at(HalfSpace::new([-1.0, 0.0, 0.0])?, [8.5, 0.0, 0.0])?, ());
    let (ball, motion) = (Object::new(Sphere::new(0.5)?), Motion::linear([10.0, 0.0, 0.0])?);
    let all: Vec<_> = scene.query().sweep_all(&ball, &motion).collect();
    assert_eq!(all.iter().map(|(id, _)| *id).collect::<Vec<_>>(), [near, far, wall]);
    for ((_, hit), t) in all.iter().zip([0.2, 0.5, 0.8]) {
        expect(Some(*hit), t, [-1.0, 0.0, 0.0], Start::Apart);
    }
    assert_eq!(scene.query().sweep(&ball, &motion), Some(all[0]));
    assert_eq!(scene.query().ignoring(near).sweep(&ball, &motion), Some(all[1]));
    assert!(scene.query().sweep_any(&ball, &motion).is_some_and(|any| all.contains(&any)));
    assert_eq!(scene.query().sweep_any(&ball, &Motion::linear([-9.0, 0.0, 0.0])?), None);
    Ok(())
}

#[test]
fn a_slide_crosses_separate_tiles_and_stops_at_a_raised_one() -> Result<(), Error> {
    let mut scene = Scene::new();
    for tile in 0..24 {
        let position = [(tile % 8) as f32, -0.5, (tile / 8) as f32 - 1.0];
        scene.insert(at(Cuboid::new([1.0; 3])?, position)?, ());
    }
    let raised = scene.insert(at(Cuboid::new([1.0, 1.0, 3.0])?, [8.0, -0.49, 0.0])?, ());
    for foot in feet()? {
        let foot = at(foot, [0.0, 0.5, 0.0])?;
        for across in [0.0, 0.5, -0.83] {
            assert_eq!(scene.query().sweep(&foot, &blocking([6.5, 0.0, across])?), None);
            let hit = scene.query().sweep(&foot, &blocking([10.0, 0.0, across])?);
            assert!(hit.is_some_and(|(id, hit)| id == raised && (0.699..0.75).contains(&hit.t)));
        }
    }
    Ok(())
}

/// Starts over vertices and edges as well as faces, and heads along edges as well as across them.
fn start_and_heading(random: &mut Random) -> ([f32; 2], Vector) {
    let mut coordinate = || {
        let value = random.between(-3.0, 3.0);
        if random.below(2) == 0 { value } else { (2.0 * value).round() / 2.0 }
    };
    let start = [coordinate(), coordinate()];
    (start, Vector::new(coordinate(), 0.0, coordinate()))
}

#[test]
fn flat_surfaces_have_no_ghost_edges() -> Result<(), Error> {
    let mut random = Random(1);
    for (name, surface) in surfaces(|_, _| 0.0)? {
        for (foot, sunk) in
            feet()?.iter().flat_map(|foot| [0.0, 1e-4, 0.02].map(|sunk| (foot, sunk)))
        {
            for _ in 0..40 {
                let ([x, z], heading) = start_and_heading(&mut random);
                let side = [1.0, -1.0][random.below(2)];
                let foot = at(foot.clone(), [x, side * (0.5 - sunk), z])?;
                let case = format!("{name}, {foot:?} along {heading:?}");
                assert_eq!(foot.sweep(&blocking(heading)?, &surface), None, "{case}");
                let pressing = heading - Vector::y() * side * 0.05;
                for motion in [Motion::linear(heading)?, blocking(pressing)?] {
                    let hit = foot.sweep(&motion, &surface).expect(&case);
                    assert!(hit.t == 0.0 && hit.normal.y * side > 0.9999, "{case}: {hit:?}");
                }
                let above = at(foot.geometry().clone(), [x, side * 0.625, z])?;
                let landing = Motion::linear(heading - Vector::y() * side * 0.25)?;
                expect(above.sweep(&landing, &surface), 0.5, [0.0, side, 0.0], Start::Apart);
            }
        }
    }
    Ok(())
}

/// No face of it is steeper than 0.11.
fn bowl(x: f32, z: f32) -> f32 {
    0.005 * (x * x + z * z)
}

#[test]
fn curved_surfaces_block_only_with_their_own_normals() -> Result<(), Error> {
    let (mut random, mut blocked) = (Random(2), 0);
    let shapes = [bowl, |x, z| -bowl(x, z)];
    for (height, (name, surface)) in shapes
        .into_iter()
        .flat_map(|height| surfaces(height).expect("a valid grid").map(|made| (height, made)))
    {
        for (foot, sunk) in
            feet()?.iter().flat_map(|foot| [0.0, 1e-4, 0.02].map(|sunk| (foot, sunk)))
        {
            for _ in 0..40 {
                let ([x, z], heading) = start_and_heading(&mut random);
                let mut foot = at(foot.clone(), [x, 0.9, z])?;
                let drop = foot.sweep(&Motion::linear([0.0, -1.0, 0.0])?, &surface).expect("lands");
                foot.set_position([x, 0.9 - drop.t - sunk, z])?;
                let hit = foot.sweep(&blocking(heading)?, &surface);
                let case = format!("{name}, {foot:?} along {heading:?}: {hit:?}");
                assert!(hit.is_none_or(|hit| hit.normal.xz().norm() < 0.11), "{case}");
                let climb = height(x + heading.x, z + heading.z) - height(x, z);
                assert!(hit.is_some() || climb < 0.03, "{case}");
                blocked += usize::from(hit.is_some());
            }
        }
    }
    assert!(blocked > 1000);
    Ok(())
}

#[test]
fn a_real_edge_still_blocks() -> Result<(), Error> {
    for (name, surface) in surfaces(|x, _| if x > 2.5 { 3.0 } else { 0.0 })? {
        for foot in feet()? {
            let motion = blocking([5.0, 0.0, 0.0])?;
            let hit = at(foot.clone(), [0.0, 0.49, 0.3])?.sweep(&motion, &surface).expect(name);
            assert!(hit.normal.x < -0.9 && (0.29..0.4).contains(&hit.t), "{name}: {hit:?}");
            let hit = at(foot, [-10.0, 0.0, 0.3])?.sweep(&motion, &surface).expect(name);
            assert!(hit.normal.x < -0.99 && (0.29..0.36).contains(&hit.t), "{name}: {hit:?}");
        }
    }
    Ok(())
}

#[test]
fn the_mover_meets_no_ghost_edges() -> Result<(), Error> {
    let mut random = Random(3);
    for (height, steepest) in [((|_, _| 0.0) as fn(f32, f32) -> f32, 1e-3), (bowl, 0.11)] {
        for (name, surface) in surfaces(height)? {
            let mut scene = Scene::new();
            scene.insert(surface, ());
            for (foot, sunk) in feet()?.iter().flat_map(|foot| [0.0, 0.02].map(|sunk| (foot, sunk)))
            {
                for _ in 0..30 {
                    let ([x, z], heading) = start_and_heading(&mut random);
                    let foot = at(foot.clone(), [x, height(x, z) + 0.5 - sunk, z])?;
                    let motion = heading - Vector::y() * 0.1;
                    let slide = Mover::default().move_and_slide(&scene.query(), &foot, motion)?;
                    let case = format!("{name}, {foot:?} along {heading:?}: {slide:?}");
                    let lost = (slide.translation - heading).xz().norm();
                    assert!(slide.grounded && lost < 0.1 * steepest, "{case}");
                    assert!(
                        slide.hits().iter().all(|hit| hit.normal.xz().norm() < steepest),
                        "{case}"
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn from_a_clear_start_every_hit_blocks() -> Result<(), Error> {
    let (mut random, mut hits) = (Random(4), 0);
    for case in 0..8_000 {
        let heights = [(); 16].map(|()| random.between(-0.3, 0.3));
        let patch = Object::new(HeightField::new([4, 4], [3.0, 3.0], heights)?);
        let start = random.direction().component_mul(&Vector::new(4.0, 1.0, 4.0));
        let mut foot = at(feet()?[case % 4].clone(), start.into())?;
        if random.below(2) == 0 {
            foot.set_orientation(random.orientation())?;
        }
        let path = (random.in_cube(1.0) - start) * 2.0;
        let plain = foot.sweep(&Motion::linear(path)?, &patch);
        let Some(plain) = plain.filter(|hit| hit.start == Start::Apart) else { continue };
        let block = foot.sweep(&blocking(path)?, &patch);
        let same = |hit: SweepHit| (hit.t - plain.t).abs() < 1e-3 && hit.normal.dot(&path) < 0.0;
        assert!(block.is_some_and(same), "case {case}: {plain:?} but {block:?}");
        hits += 1;
    }
    assert!(hits > 4_000);
    Ok(())
}

#[test]
fn a_point_far_from_its_own_origin_is_hit_as_exactly_as_any() -> Result<(), Error> {
    // The speck makes the ball one for the solver, not for a closed form. It grazes the point.
    let speck = Object::builder(Cuboid::new([1e-6; 3])?)
        .margin(0.05)
        .position([-2.0, 0.048, 0.0])
        .build()?;
    let point = graze3d::shape::Point::new([0.0, 0.0, 8.0])?;
    let point = Object::builder(point).position([0.0, 0.0, -8.0]).build()?;
    let t = speck.sweep(&Motion::linear([4.0, 0.0, 0.0])?, &point).expect("a graze").t;
    assert!((4.0 * t - (2.0 - 0.014)).abs() < 5e-5, "{t}");
    Ok(())
}
