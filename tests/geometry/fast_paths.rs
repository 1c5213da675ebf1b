//! The closed forms for rays, points and boxes, against the same shape as a user's own, which has
//! only its support mapping.

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Cuboid, HalfSpace, HeightField, Mesh, Point, Polytope, Sphere};
use graze3d::{Accuracy, Object, Ray};

use crate::model::Form;
use crate::random::Random;
use crate::twins::{each_twin, twins};

#[test]
fn boxes_match_the_general_path() {
    each_twin(|[own, general], size, _| {
        let (own, general) = (own.aabb(), general.aabb());
        let error = (own.min() - general.min()).amax().max((own.max() - general.max()).amax());
        assert!(error <= 1e-5 * size, "{own:?} is not {general:?}");
    });
}

#[test]
fn points_match_the_general_path() {
    each_twin(|[own, general], size, random| {
        for _ in 0..10 {
            let far = own.position() + random.in_cube(size);
            let on = own.nearest_point(far).unwrap().point;
            for point in
                [far, on, on + random.in_cube(1e-5 * size), on + random.in_cube(0.01 * size)]
            {
                let [found, expected] = [own, general].map(|one| one.nearest_point(point).unwrap());
                let error = (found.distance - expected.distance).abs();
                assert!(
                    error <= found.error_bound + expected.error_bound,
                    "{found:?} {expected:?}"
                );
                assert!(
                    ((found.point - point).norm() - found.distance).abs()
                        <= found.error_bound + 3e-6 * size
                );
                let inside = own.contains_point(point).unwrap();
                assert_eq!(inside, found.distance == 0.0);
                assert_eq!(inside, own.intersects(&crate::at(Point::default(), point.into())));
            }
        }
    });
}

#[test]
fn a_nearest_point_in_f32_is_that_of_the_finest_accuracy() {
    let finest = Accuracy::default().with_max_error(1e-9).unwrap();
    let solids = [
        Form::Cuboid([1.0, 0.0, 0.3]),
        Form::Cone(0.02, 1.0),
        Form::Cone(0.5, 0.0),
        Form::Cone(0.4, 1.0),
        Form::Cylinder(0.0, 1.0),
        Form::Cylinder(0.4, 1.0),
        Form::Cuboid([1.0, 0.6, 0.3]),
        Form::Points(vec![[0.5, 0.0, 0.1], [-0.4, 0.3, 0.0], [0.0, -0.2, 0.6]]),
        Form::Points(vec![[0.5, 0.4, 0.1], [-0.5, 0.4, 0.1], [0.3, 0.55, 0.25]]),
    ];
    for seed in 0..crate::rounds(300) {
        let random = &mut Random(seed);
        let (form, size) =
            (&solids[random.below(solids.len())], [1e-6, 1e-3, 1.0, 1e3][random.below(4)]);
        let [own, _] = twins(form, size, seed, random);
        for reach in [0.3, 1.0, 1e3].repeat(20) {
            let point = own.position() + random.in_cube(reach * size);
            let (found, exact) = (
                own.nearest_point(point).unwrap(),
                own.with_accuracy(finest).nearest_point(point).unwrap(),
            );
            let (error, note) =
                ((found.distance - exact.distance).abs(), format!("{own:?} {found:?} {exact:?}"));
            assert!(error <= found.error_bound + exact.error_bound, "{note}");
            assert_eq!(found.distance == 0.0, exact.distance == 0.0, "{note}");
            // Under an even scale, both are closed forms.
            if seed % 3 == 0 && seed % 5 != 4 {
                assert!(error <= 3e-5 * exact.distance, "{note}");
                assert!(
                    (found.point - exact.point).amax() <= 2e-6 * (size + point.coords.amax()),
                    "{note}"
                );
            }
        }
    }
}

#[test]
fn rays_match_the_general_path() {
    each_twin(|[own, general], size, random| {
        for back in [0.0, 1.0, 3.0, 1e3].repeat(5) {
            let direction = random.direction() * size;
            let origin = own.position() + random.in_cube(0.6 * size) - direction * back;
            let ray = Ray::new(origin, direction).unwrap().with_max_t(back + 0.3).unwrap();
            let [found, expected] = [own, general].map(|one| one.cast_ray(&ray).map(|hit| hit.t));
            assert_eq!(found.is_some(), expected.is_some(), "{ray:?}");
            let error = found.zip(expected).map_or(0.0, |(a, b)| (a - b).abs());
            assert!(error <= 3e-4, "{found:?} is not {expected:?} for {ray:?}");
        }
    });
}

#[test]
fn a_ray_that_ends_on_a_hulls_vertex_or_runs_along_its_face_hits() {
    let random = &mut Random(1);
    let hull = Polytope::new((0..40).map(|_| random.direction())).unwrap();
    for &vertex in hull.vertices() {
        let ray = Ray::between(vertex * 2.0 + random.in_cube(0.1), vertex).unwrap();
        crate::near(Object::new(hull.clone()).cast_ray(&ray).unwrap().t, 1.0);
    }
    let cube = Polytope::new((0..8u8).map(|bits| [1, 2, 4].map(|bit| f32::from(bits & bit != 0))));
    for cube in [Object::new(cube.unwrap()), crate::at(Cuboid::new([1.0; 3]).unwrap(), [0.5; 3])] {
        for (y, z) in [(0.0, 0.5), (1.0, 0.5), (1.0, 1.0), (0.0, 0.0)] {
            let hit = cube.cast_ray(&Ray::new([-2.0, y, z], [1.0, 0.0, -0.0]).unwrap());
            assert_eq!(hit.map(|hit| hit.t), Some(2.0));
        }
    }
}

#[test]
fn a_half_space_answers_by_its_placed_plane() {
    let random = &mut Random(2);
    for _ in 0..200 {
        let (normal, turn, scale) =
            (random.direction(), random.orientation(), Vector3::new(-2.0, 0.5, 3.0));
        let floor =
            Object::builder(HalfSpace::new(normal * 7.0).unwrap()).orientation(turn).scale(scale);
        let floor = floor.position(random.in_cube(2.0)).margin(0.25).build().unwrap();
        let (normal, point) =
            ((turn * normal.component_div(&scale)).normalize(), Point3::from(random.in_cube(4.0)));
        let height = (point - floor.position()).dot(&normal) - 0.25;
        assert_eq!(floor.contains_point(point).unwrap(), height <= 0.0);
        assert!((floor.nearest_point(point).unwrap().distance - height.max(0.0)).abs() < 1e-5);
        let hit = floor.cast_ray(&Ray::new(point, -normal).unwrap()).unwrap();
        assert!((hit.t - height.max(0.0)).abs() < 1e-5 && (hit.normal - normal).norm() < 1e-5);
        assert_eq!(floor.cast_ray(&Ray::new(point, normal).unwrap()).is_some(), height <= 0.0);
    }
}

/// Holes, odd sizes and every reach, so that a search starts at each level and place of the tree.
#[test]
fn a_height_field_answers_as_the_mesh_of_its_triangles_from_any_start() {
    for seed in 0..crate::rounds(12) {
        let random = &mut Random(seed);
        let samples = [2 + random.below(40), 2 + random.below(40)];
        let heights: Vec<_> =
            (0..samples[0] * samples[1]).map(|_| random.between(-0.3, 0.3)).collect();
        let mut field = HeightField::new(samples, [20.0, 14.0], heights).unwrap();
        for _ in 0..seed % 2 * 9 {
            _ = field.cut_hole(samples.map(|count| random.below(count - 1)));
        }
        let corners: Vec<_> =
            (0..2 * samples[0] * samples[1]).filter_map(|part| field.triangle(part)).collect();
        let triangles = (0..corners.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner));
        let mesh = Mesh::from_triangles(corners.concat(), triangles).unwrap();
        let (field, mesh) = (Object::new(field), Object::new(mesh));
        for case in 0..150 {
            let (at, reach) = (
                random.in_cube(1.0).component_mul(&Vector3::new(11.0, 0.6, 8.0)),
                0.1 * (1 << (case % 8)) as f32,
            );
            let direction = if case % 3 == 0 {
                Vector3::y() * random.between(-1.0, 0.5)
            } else {
                random.direction()
            };
            let ray = Ray::new(at, direction).unwrap().with_max_t(reach).unwrap();
            let ray = if case % 5 == 0 { ray.front_only() } else { ray };
            let [own, other] = [&field, &mesh]
                .map(|one| one.cast_ray(&ray).map(|hit| (hit, hit.triangle.unwrap())));
            assert_eq!(own.is_some(), other.is_some(), "{seed} {ray:?}");
            if let Some((own, other)) = own.zip(other) {
                crate::near(own.0.t, other.0.t);
                crate::near_all(own.0.normal, other.0.normal.into());
                crate::near_all(own.1.barycentric, other.1.barycentric);
                assert_eq!(own.0.side, other.0.side);
            }
            let distance = crate::at(Point::default(), at.into()).distance(&mesh);
            let ball = crate::at(Sphere::new(reach).unwrap(), at.into());
            assert_eq!(ball.intersects(&field), distance <= reach);
            for one in [&field, &mesh] {
                crate::near(one.nearest_point(at).unwrap().distance, distance);
            }
        }
    }
}
