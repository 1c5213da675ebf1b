//! Every entry and exit along a ray, and rays that skip back faces.

use graze3d::nalgebra::{Matrix4, Point3, Vector3};
use graze3d::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, HalfSpace, HeightField, Mesh, Polytope, Sphere,
    Voxels,
};
use graze3d::{Error, Geometry, Object, Ray, RayHit, Scene, Side};

use crate::floors::{closed, cuboid, fan};
use crate::random::Random;
use crate::{UP, Vector, at, cases};

const ALONG_X: [f32; 3] = [1.0, 0.0, 0.0];

/// Each time, negated for an exit.
fn signed(hits: impl Iterator<Item = RayHit>) -> Vec<f32> {
    hits.map(|hit| if hit.side == Some(Side::Front) { hit.t } else { -hit.t }).collect()
}

#[track_caller]
fn expect(object: &Object, ray: &Ray, times: &[f32]) {
    let found = signed(object.crossings(ray));
    let agree =
        found.len() == times.len() && found.iter().zip(times).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(agree, "{object:?} along {ray:?}: {found:?} is not {times:?}");
}

#[test]
fn a_ray_crosses_what_lies_between_its_ends() -> Result<(), Error> {
    let block = [[1.0, -1.0, -1.0], [3.0, 1.0, 1.0]];
    let objects = [
        cuboid(block)?,
        Object::new(closed(&[block])?),
        at(Sphere::new(1.0)?, [2.0, 0.0, 0.0])?,
        at(Voxels::new([4; 3], [0.5; 3], |_| true)?, [2.0, 0.0, 0.0])?,
        Object::builder(closed(&[block])?)
            .scale([1.0, -1.0, 1.0])
            .build()
            .and_then(|mirrored| Ok(Object::new(Compound::new([mirrored])?)))?,
    ];
    let ray = Ray::new([0.0; 3], ALONG_X)?;
    for object in &objects {
        expect(object, &ray, &[1.0, -3.0]);
        expect(object, &ray.front_only(), &[1.0]);
        expect(object, &ray.with_max_t(3.0)?, &[1.0, -3.0]);
        expect(object, &ray.with_max_t(2.5)?, &[1.0]);
        expect(object, &Ray::new([2.0, 0.0, 0.0], [2.0, 0.0, 0.0])?, &[-0.5]);
        expect(object, &Ray::new([2.0, 0.0, 0.0], [0.0; 3])?, &[]);
        assert!(object.crossings(&ray).all(|hit| hit.normal.x < -0.9999 && hit.point.x == hit.t));
    }
    let ground = Object::builder(HalfSpace::new(UP)?).margin(0.5).build()?;
    expect(&ground, &Ray::new([0.0, 2.0, 0.0], [1.0, -1.0, 0.0])?, &[1.5]);
    expect(&ground, &Ray::new([0.0, -2.0, 0.0], [1.0, 1.0, 0.0])?, &[-2.5]);
    let thick = Object::builder(closed(&[block])?).margin(0.25).build()?;
    expect(&thick, &ray, &[0.75, -1.25, 2.75, -3.25]);
    Ok(())
}

#[test]
fn what_is_flush_is_left_before_the_next_is_entered() -> Result<(), Error> {
    let blocks = [3.0, 2.0, 1.0].map(|x| [[x, -1.0, -1.0], [x + 1.0, 1.0, 1.0]]);
    let solids = blocks.into_iter().map(cuboid).collect::<Result<Vec<_>, Error>>()?;
    let (ray, times) = (Ray::new([0.0; 3], ALONG_X)?, [1.0, -2.0, 2.0, -3.0, 3.0, -4.0]);
    expect(&Object::new(closed(&blocks)?), &ray, &times);
    expect(&Object::new(Compound::new(&solids)?), &ray, &times);
    let mut scene = Scene::new();
    for solid in solids.into_iter().chain([at(Cuboid::new([0.0, 1.0, 1.0])?, [6.0, 0.0, 0.0])?]) {
        scene.insert(solid, ());
    }
    let found = signed(scene.query().crossings(&ray).map(|(_, hit)| hit));
    assert_eq!(found, [&times[..], &[6.0, -6.0]].concat());
    Ok(())
}

#[test]
fn shared_edges_and_vertices_are_crossed_once() -> Result<(), Error> {
    let mut random = Random(1);
    let point = |index: u16| [f32::from(index % 5) - 2.0, 0.0, f32::from(index / 5) - 2.0];
    let mut mixed = Mesh::builder((0..25).map(point));
    for cell in 0..16 {
        let at = cell / 4 * 5 + cell % 4;
        mixed = match cell % 3 {
            0 => mixed.polygon([at, at + 5, at + 6, at + 1]),
            _ => mixed.triangle([at, at + 5, at + 1]).triangle([at + 1, at + 5, at + 6]),
        };
    }
    let field = HeightField::new([5, 5], [4.0; 2], [0.0; 25])?;
    for sheet in [Geometry::from(mixed.build()?), field.into(), fan(64)?.into()] {
        for far in [0.0, 20_000.0] {
            let sheet = at(&sheet, [far, 0.0, far])?;
            for step in 0..81u8 {
                let [x, z] = [step % 9, step / 9].map(|step| far + f32::from(step) / 2.0 - 2.0);
                // Rounding decides whether a slanting ray meets the rim.
                let is_inner = (x - far).abs().max((z - far).abs()) < 2.0;
                let aside =
                    [Vector::zeros(), random.in_cube(4.0).map(f32::round) * f32::from(is_inner)];
                for aside in aside.map(|aside| Vector::new(aside.x, 2.0, aside.z)) {
                    let target = Point3::new(x, 0.0, z);
                    let count = sheet.crossings(&Ray::new(target + aside, -aside)?).len();
                    assert_eq!(count, 1, "{sheet:?} at {target:?} from {aside:?}");
                }
            }
        }
    }
    // Through corners, and along edges and faces.
    let steps = Object::new(closed(&[[[0.0; 3], [1.0; 3]], [[1.0, 0.0, 0.0], [2.0; 3]]])?);
    for _ in 0..cases(2000) {
        let [through, toward] = [(); 2].map(|()| random.in_cube(2.4).map(f32::round));
        let ray = Ray::new(Point3::from(through - toward * 8.0), toward)?;
        let sides: Vec<_> =
            steps.crossings(&ray).map(|hit| hit.side == Some(Side::Front)).collect();
        assert!(sides.chunks(2).all(|pair| pair == [true, false]), "{ray:?}: {sides:?}");
    }
    Ok(())
}

#[test]
fn a_ray_in_the_plane_between_two_cells_crosses_them_as_one() -> Result<(), Error> {
    let (mut random, size) = (Random(4), Vector::new(0.3, 0.25, 0.2));
    let block = Geometry::from(Voxels::new([4; 3], size, |_| true)?);
    let nested = Geometry::from(Compound::new([Object::new(&block)])?);
    for case in 0..cases(600) {
        let scale = [0.01, random.between(0.01, 9.0)][random.below(2)];
        let mut object = Object::builder([&block, &nested][case % 2]).scale([scale; 3]).build()?;
        if case % 3 == 0 {
            object.set_orientation(random.orientation())?;
        }
        let (axis, mut from) =
            (random.below(3), size.map(|it| it * (random.below(3) as f32 - 1.0)));
        from[axis] = -3.0;
        let origin = object.to_world(from)?;
        let ray = Ray::new(origin, object.orientation() * Vector::ith(axis, scale))?;
        expect(&object, &ray, &[3.0 - 2.0 * size[axis], -3.0 - 2.0 * size[axis]]);
        let [first, crossed] = [object.cast_ray(&ray), object.crossings(&ray).next()];
        let agree =
            |(a, b): (RayHit, RayHit)| (a.t - b.t).abs() + (a.normal - b.normal).norm() < 1e-5;
        assert!(first.zip(crossed).is_some_and(agree), "{first:?} is not {crossed:?}");
    }
    Ok(())
}

/// The times at which a ray meets triangles, negated for a back, by signed volumes in `f64`.
fn brute_force(triangles: &[[Point3<f32>; 3]], matrix: &Matrix4<f64>, ray: &Ray) -> Vec<f64> {
    let (origin, direction) = (ray.origin().cast::<f64>(), ray.direction().cast::<f64>());
    let cross = |triangle: &[Point3<f32>; 3]| {
        let [a, b, c] = triangle.map(|corner| matrix.transform_point(&corner.cast()) - origin);
        let volumes = Vector3::new(b.cross(&(c - b)), c.cross(&(a - c)), a.cross(&(b - a)))
            .map(|area| area.dot(&direction));
        let normal = (b - a).cross(&(c - a));
        let t = a.dot(&normal) / direction.dot(&normal);
        (volumes.min() * volumes.max() > 0.0 && t > 0.0).then(|| t * -volumes.sum().signum())
    };
    let mut times: Vec<_> = triangles.iter().filter_map(cross).collect();
    times.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    times
}

#[test]
fn meshes_agree_with_brute_force_far_from_the_origin() -> Result<(), Error> {
    let (mut random, mut total) = (Random(2), 0);
    for round in 0..cases(12) {
        let far = Vector::repeat([0.0, 20_000.0][round % 2]);
        // Each has a twin a millimetre off, which is less than `f32` resolves out there.
        let triangles: Vec<_> = (0..30)
            .map(|_| [(); 3].map(|()| Point3::from(random.in_cube(2.0))))
            .flat_map(|corners| [corners, corners.map(|corner| corner + Vector::repeat(1e-3))])
            .collect();
        let mesh = Mesh::from_triangles(
            triangles.concat(),
            (0..60).map(|at| [0, 1, 2].map(|n| 3 * at + n)),
        )?;
        let object = Object::builder(mesh)
            .orientation(random.orientation())
            .scale([1.0, 2.0, 0.5])
            .position(far)
            .build()?;
        let matrix = Matrix4::from_column_slice(&object.matrix()).cast::<f64>();
        for _ in 0..60 {
            let origin = far + random.direction() * [3.0, 20_000.0][random.below(2)];
            let ray = Ray::new(origin, (far + random.in_cube(1.0) - origin).normalize())?;
            let (found, right) =
                (signed(object.crossings(&ray)), brute_force(&triangles, &matrix, &ray));
            let agree = |(&found, &right): (&f32, &f64)| {
                (f64::from(found) - right).abs() <= 2e-7 * right.abs() + 1e-6
            };
            assert!(
                found.len() == right.len() && found.iter().zip(&right).all(agree),
                "{found:?} {right:?}"
            );
            let front = right.iter().find(|&&t| t > 0.0);
            let hit = object.cast_ray(&ray.front_only());
            assert!(
                hit.is_some() == front.is_some()
                    && hit.iter().map(|hit| &hit.t).zip(front).all(agree)
            );
            total += found.len();
        }
    }
    assert!(total > 3000, "{total}");
    Ok(())
}

#[test]
fn a_solid_holds_just_the_points_between_its_entries_and_exits() -> Result<(), Error> {
    let mut random = Random(3);
    let hull =
        Polytope::new((0..12).map(|_| Point3::from(random.in_cube(1.0))).collect::<Vec<_>>())?;
    let parts =
        [at(Sphere::new(0.6)?, [0.5, 0.0, 0.0])?, at(Cuboid::new([1.0; 3])?, [-0.3, 0.2, 0.0])?];
    let solids: [(Geometry, f32); 10] = [
        (Sphere::new(1.0)?.into(), 0.0),
        (Capsule::new(0.5, 1.0)?.into(), 0.0),
        (Cuboid::new([1.0, 2.0, 1.5])?.into(), 0.0),
        (Cylinder::new(0.8, 1.0)?.into(), 0.0),
        (Cone::new(0.8, 2.0)?.into(), 0.0),
        (hull.into(), 0.0),
        (Compound::new(parts)?.into(), 0.0),
        (Voxels::new([5; 3], [0.4; 3], |[x, y, z]| (x * x + y + 2 * z) % 5 < 3)?.into(), 0.0),
        (closed(&[[[-0.8; 3], [0.8; 3]]])?.into(), 0.1),
        (
            HeightField::new([3, 3], [2.0; 2], [0.0, 0.9, 0.0, 0.5, -0.7, 0.4, 0.0, 0.8, 0.1])?
                .into(),
            0.1,
        ),
    ];
    let mut total = 0;
    for (case, (geometry, margin)) in solids.iter().cycle().take(cases(300)).enumerate() {
        let object = Object::builder(geometry)
            .orientation(random.orientation())
            .scale([[1.0; 3], [1.5, -0.7, 1.0]][random.below(2)])
            .margin(margin + [0.0, 0.05][random.below(2)])
            .build()?;
        let origin = Point3::from(random.direction() * 3.0);
        let ray = Ray::new(origin, random.in_cube(0.5) - origin.coords)?;
        let hits: Vec<_> = object.crossings(&ray).collect();
        let case = format!("case {case}, {object:?}: {:?}", signed(hits.iter().copied()));
        assert_eq!(hits.is_empty(), object.cast_ray(&ray).is_none(), "{case}");
        let (mut depth, mut last) = (0, 0.0);
        for hit in &hits {
            let is_merged = geometry.downcast_ref::<Compound>().is_none();
            assert!(hit.t >= last && hit.normal.dot(&ray.direction()) < 1e-3, "{case}");
            // Just after the last crossing, in the middle, and just before this one.
            for t in [last + 1e-4, (last + hit.t) / 2.0, hit.t - 1e-4] {
                let inside = object.contains_point(origin + ray.direction() * t)?;
                assert!(inside == (depth > 0) || hit.t - last < 3e-4, "{t} in {case}");
            }
            (depth, last) = (depth + if hit.side == Some(Side::Front) { 1 } else { -1 }, hit.t);
            assert!(depth == 0 || depth == 1 || depth == 2 && !is_merged, "{case}");
        }
        assert!(
            depth == 0 && !object.contains_point(origin + ray.direction() * (last + 1e-4))?,
            "{case}"
        );
        total += hits.len();
    }
    assert!(total > 600, "{total}");
    Ok(())
}

#[test]
fn a_ray_for_fronts_passes_backs_but_not_solids() -> Result<(), Error> {
    let rooms = closed(&[[[-1.0; 3], [1.0; 3]], [[3.0, -1.0, -1.0], [5.0, 1.0, 1.0]]])?;
    let ray = Ray::new([0.0, 0.1, 0.0], [1.0, 0.05, 0.1])?.front_only();
    for (margin, scale) in [(0.0, 1.0), (0.0, -1.0), (0.25, 1.0), (0.25, -1.0)] {
        let object =
            Object::builder(rooms.clone()).margin(margin).scale([1.0, scale, 1.0]).build()?;
        for object in [Object::new(Compound::new([&object])?), object] {
            let hit = object.cast_ray(&ray).expect("the second room");
            assert!(
                (hit.t - 3.0 + margin).abs() < 1e-5 && hit.side == Some(Side::Front),
                "{hit:?}"
            );
        }
    }
    let field = Object::new(HeightField::new([3, 3], [2.0; 2], [0.0; 9])?);
    for (side, aside) in [(1.0, 0.0), (1.0, 0.3), (-1.0, 0.0), (-1.0, 0.3)] {
        let ray = Ray::new([0.2, side, 0.1], [aside, -side, 0.0])?.front_only();
        assert_eq!(field.cast_ray(&ray).is_some(), side > 0.0);
    }
    assert_eq!(Object::new(Sphere::new(1.0)?).cast_ray(&ray).map(|hit| hit.t), Some(0.0));
    Ok(())
}
