//! A part that a query rejects is as if it were absent.

use graze3d::bounds::{Aabb, Frustum};
use graze3d::nalgebra::{Orthographic3, Point3};
use graze3d::shape::{Capsule, Compound, Cuboid, HeightField, Mesh, Sphere, Voxels};
use graze3d::{Error, Filter, Geometry, Motion, Mover, Object, ObjectId, Query, Ray, Scene};

use crate::floors::{closed, cuboid, tiles};
use crate::random::Random;
use crate::{UP, at, blocking, cases};

fn keeps(child: usize, part: usize) -> bool {
    !(child + part).is_multiple_of(3)
}

/// Objects with all their parts, each with a twin that has only those that are kept.
fn twins(random: &mut Random) -> Result<Vec<[Geometry; 2]>, Error> {
    let soup = |points: &[Point3<f32>], keeps: &dyn Fn(usize) -> bool| {
        let kept = (0..points.len() as u32 / 3).filter(|&part| keeps(part as usize));
        Mesh::from_triangles(points.to_vec(), kept.map(|at| [0, 1, 2].map(|n| 3 * at + n)))
    };
    let points: Vec<_> = (0..36).map(|_| Point3::from(random.in_cube(1.0))).collect();
    let mesh = soup(&points, &|_| true)?;

    let field = HeightField::new([4, 4], [3.0; 2], [(); 16].map(|()| random.between(-0.5, 0.5)))?;
    let corners: Vec<_> = (0..18).filter_map(|part| field.triangle(part)).flatten().collect();

    let ball = |random: &mut Random| at(Sphere::new(0.4)?, random.in_cube(1.0).into());
    let balls = [ball(random)?, ball(random)?, ball(random)?];
    let kept_mesh = Object::new(soup(&points, &|part| keeps(3, part))?);
    let cells = |keeps: &dyn Fn(usize) -> bool| {
        Voxels::new([4; 3], [0.5; 3], |[x, y, z]| y < 3 && keeps(x + 4 * y + 16 * z))
    };
    Ok(vec![
        [mesh.clone().into(), soup(&points, &|part| keeps(0, part))?.into()],
        [field.into(), soup(&corners, &|part| keeps(0, part))?.into()],
        [
            Compound::new(balls.iter().chain([&Object::new(mesh)]))?.into(),
            Compound::new(balls[1..].iter().chain([&kept_mesh]))?.into(),
        ],
        [cells(&|_| true)?.into(), cells(&|part| keeps(0, part))?.into()],
    ])
}

/// The objects that are found, and a number for each.
type Answer = Vec<(usize, f32)>;

/// The answer to every question, by its name.
fn answers<F: Filter<usize>>(
    scene: &Scene<usize>,
    query: &Query<'_, usize, F>,
    random: &mut Random,
) -> Result<Vec<(&'static str, Answer)>, Error> {
    let name = |id: ObjectId| *scene.data(id).expect("it is in the scene");
    let (point, path) = (Point3::from(random.in_cube(3.0)), random.in_cube(3.0));
    let shapes: [Geometry; 3] = [
        Capsule::new(0.2, 0.4)?.into(),
        Cuboid::new([0.5; 3])?.into(),
        closed(&[[[-0.2; 3], [0.2; 3]]])?.into(),
    ];
    let body = at(&shapes[random.below(3)], point.into())?;
    let (ray, straight) = (Ray::new(point, path - point.coords)?, Motion::linear(path)?);
    let turning = straight.with_rotation(UP, 1.0)?;
    let aabb = Aabb::new(point, point + path.abs() / 3.0)?;
    let (low, high) = (aabb.min(), aabb.max());
    let lens = Orthographic3::new(low.x, high.x, low.y, high.y, -high.z, -low.z);
    let frustum = Frustum::from_opengl_matrix(lens.to_homogeneous())?;
    let ids = |ids: graze3d::Found<ObjectId>| ids.map(|id| (name(id), 0.0)).collect();
    let each = |found: &mut dyn Iterator<Item = (ObjectId, f32)>| {
        let mut found: Vec<_> = found.map(|(id, value)| (name(id), value)).collect();
        found.sort_by_key(|found| found.0);
        found
    };
    let sweeps =
        |motion: Motion| each(&mut query.sweep_all(&body, &motion).map(|(id, hit)| (id, hit.t)));
    Ok(vec![
        ("ray", each(&mut query.cast_ray(&ray).into_iter().map(|(id, hit)| (id, hit.t)))),
        ("rays", each(&mut query.cast_ray_all(&ray).map(|(id, hit)| (id, hit.t)))),
        ("crossings", each(&mut query.crossings(&ray).map(|(id, hit)| (id, hit.t)))),
        ("straight", sweeps(straight)),
        ("turning", sweeps(turning)),
        ("overlapping", ids(query.overlapping(&body))),
        ("box", ids(query.overlapping_aabb(&aabb))),
        ("frustum", ids(query.in_frustum(&frustum))),
        ("containing", ids(query.containing_point(point)?)),
        (
            "nearest",
            each(&mut query.nearest(&body).into_iter().map(|(id, near)| (id, near.distance))),
        ),
        (
            "to point",
            each(
                &mut query
                    .nearest_to_point(point)?
                    .into_iter()
                    .map(|(id, near)| (id, near.distance)),
            ),
        ),
        (
            "k nearest",
            each(&mut query.nearest_all(&body, 9, 2.0)?.map(|(id, near)| (id, near.distance))),
        ),
        (
            "k to point",
            each(
                &mut query
                    .nearest_to_point_all(point, 9, 2.0)?
                    .map(|(id, near)| (id, near.distance)),
            ),
        ),
    ])
}

#[test]
fn every_query_answers_as_if_rejected_parts_were_absent() -> Result<(), Error> {
    let mut random = Random(1);
    for round in 0..cases(4) {
        let mut scenes = [Scene::new(), Scene::new()];
        for (name, twins) in twins(&mut random)?.into_iter().enumerate() {
            let (position, orientation) = (random.in_cube(1.5), random.orientation());
            for (scene, geometry) in scenes.iter_mut().zip(twins) {
                let object = Object::builder(geometry).position(position).orientation(orientation);
                scene.insert(object.margin([0.0, 0.1][round % 2]).build()?, name);
            }
        }
        // A convex object is its own part 0, which is rejected, and so is all of the last mesh.
        scenes[0].insert(Object::new(Sphere::new(2.0)?), 8);
        let unseen = scenes[0].insert(Object::new(closed(&[[[-1.0; 3], [1.0; 3]]])?), 9);
        let filtered = scenes[0]
            .query()
            .filter_parts(|_, child, part| keeps(child, part))
            .filter(|_, _| true)
            .filter_parts(|id, _, _| id != unseen);
        for _ in 0..40 {
            let seed = random.bits();
            let found = answers(&scenes[0], &filtered, &mut Random(seed))?;
            let right = answers(&scenes[1], &scenes[1].query(), &mut Random(seed))?;
            for ((what, found), (_, right)) in found.iter().zip(&right) {
                let agree =
                    |(a, b): (&(usize, f32), &(usize, f32))| a.0 == b.0 && (a.1 - b.1).abs() < 3e-3;
                let is_same = found.len() == right.len() && found.iter().zip(right).all(agree);
                assert!(is_same, "{what} with seed {seed}: {found:?} is not {right:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_rejected_tile_leaves_a_hole_with_real_sides() -> Result<(), Error> {
    let solids = tiles().into_iter().map(cuboid).collect::<Result<Vec<_>, Error>>()?;
    // The tile from 0 to 1 on both axes, as each kind counts it.
    type IsHole = fn(usize, usize) -> bool;
    let floors: [(Geometry, IsHole); 3] = [
        (Compound::new(solids)?.into(), |child, _| child == 78),
        (closed(&tiles())?.into(), |_, part| part / 12 == 78),
        (Voxels::new([12, 2, 12], [1.0; 3], |[_, y, _]| y == 0)?.into(), |_, part| {
            part == 6 * 24 + 6
        }),
    ];
    for (floor, is_hole) in floors {
        let mut scene = Scene::new();
        scene.insert(Object::new(floor), ());
        let holed = scene.query().filter_parts(|_, child, part| !is_hole(child, part));
        let (block, slide) =
            (at(Cuboid::new([0.5; 3])?, [0.5, 0.24, 0.5])?, blocking([1.0, 0.0, 0.0])?);
        assert_eq!(scene.query().sweep(&block, &slide), None);
        let (_, hit) = holed.sweep(&block, &slide).expect("the side of the hole");
        assert!((hit.t - 0.25).abs() < 1e-4 && hit.normal.x < -0.9999, "{hit:?}");

        let fall = Mover::default().move_and_slide(&holed, &block, [0.0, -2.0, 0.0])?;
        assert!((fall.translation - crate::Vector::new(0.0, -2.0, 0.0)).norm() < 1e-4, "{fall:?}");
        assert!(
            Mover::default().move_and_slide(&scene.query(), &block, [0.0, -2.0, 0.0])?.grounded
        );
    }
    Ok(())
}
