//! The nearest points of triangles, small polytopes and surfaces, against each face in turn.

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Polytope, Sphere, Triangle};
use graze3d::{Object, Scene};

use crate::random::Random;
use crate::sites::{Site, each_site, to_world};
use crate::triangles::{Corners, field, front, mesh, parts, spot, to_triangle};
use crate::vector::{Vector, wide};

fn to_nearest(point: Vector, faces: &[Corners]) -> f64 {
    faces.iter().map(|&face| to_triangle(point, face)).fold(f64::MAX, f64::min)
}

/// On a face, a hair off it, or far away.
fn point_near(faces: &[Corners], site: Site, random: &mut Random) -> [f32; 3] {
    let away = site.size * [0.0, 1e-5, 1e-2, 0.3, 2.0, 1e3][random.below(6)];
    (spot(faces[random.below(faces.len())], random) + wide(random.direction() * away)).narrow()
}

/// `height` is that of `point` above the object without its margin, and is negative inside.
#[track_caller]
fn assert_height(object: &Object, point: [f32; 3], height: f64, site: Site, random: &mut Random) {
    let (height, size) = (height - f64::from(object.margin()), f64::from(site.size));
    let found = object.nearest_point(point).unwrap();
    let case = || format!("{height} from {point:?}: {found:?} {object:?}");
    let error = f64::from(found.error_bound);
    assert!((f64::from(found.distance) - height.max(0.0)).abs() <= error, "{}", case());
    let span = (wide(found.point) - wide(point)).length();
    assert!((span - height.max(0.0)).abs() <= error + site.rounding(), "{}", case());

    // A ball that just reaches it or just fails to, and one that is well in.
    let slack = 1e-5 * (height.abs() + size);
    for radius in [height - slack, height + slack, height.max(0.0) + 0.1 * size] {
        let Ok(sphere) = Sphere::new(radius as f32) else { continue };
        let (ball, depth) = (crate::at(sphere, point), f64::from(sphere.radius()) - height);
        let pair = [[&ball, object], [object, &ball]][random.below(2)];
        assert_eq!(pair[0].intersects(pair[1]), depth > 0.0, "{radius} {}", case());
        let found = pair[0].penetration(pair[1]);
        assert_eq!(found.is_some(), depth > 0.0, "{radius} {}", case());
        if let Some(found) = found {
            let allowed = f64::from(found.error_bound) + 1e-9 * size;
            assert!((f64::from(found.depth) - depth).abs() <= allowed, "{found:?} {}", case());
        }
    }
}

#[test]
fn a_triangle_of_any_shape_gives_its_nearest_point() {
    each_site(1000, |site, random| {
        let mut corners = [Vector3::zeros(); 3];
        let triangle = site.place(random, |length, random| {
            let (a, b) = (random.in_cube(length), random.in_cube(length));
            // Needles and caps, on both sides of where a sliver goes another way.
            let width = [0.0, 1e-6, 1e-3, 0.01, 0.03, 1.0, 1.0][random.below(7)];
            let c = a.lerp(&b, [0.0, 0.4, 1.5][random.below(3)]) + random.in_cube(width * length);
            corners = [a, b, c];
            corners.rotate_left(random.below(3));
            Triangle::new(corners[0], corners[1], corners[2]).unwrap()
        });
        let faces = [corners.map(|corner| to_world(&triangle, corner))];
        for _ in 0..8 {
            let point = point_near(&faces, site, random);
            assert_height(&triangle, point, to_nearest(wide(point), &faces), site, random);
        }
    });
}

/// Round, flat, with wide faces, with faces that rounding has cracked, or off its own origin.
fn polytope(length: f32, random: &mut Random) -> Polytope {
    let (count, turn) = ([4, 7, 16, 32][random.below(4)], random.orientation());
    let kind = random.below(5);
    let prism = |at: usize| {
        let (sine, cosine) = (std::f32::consts::TAU * (at / 2) as f32 / 16.0).sin_cos();
        Vector3::new(cosine, (at % 2) as f32 - 0.5, sine)
    };
    let mut point = |at: usize| match kind {
        0 => random.direction(),
        1 => random.direction().component_mul(&Vector3::new(1.0, 1e-3, 1.0)),
        2 => prism(at),
        3 => turn * prism(at),
        _ => random.direction() + Vector3::x() * 3.0,
    };
    let count = if matches!(kind, 2 | 3) { 32 } else { count };
    Polytope::new((0..count).map(|at| Point3::from(point(at) * length))).unwrap()
}

#[test]
fn a_small_polytope_gives_its_nearest_point_and_the_way_out() {
    each_site(500, |site, random| {
        let mut hull = site.place(random, polytope);
        hull.set_margin([0.0, 0.0, 0.05 * site.size][random.below(3)]).unwrap();
        let shape = hull.geometry().downcast_ref::<Polytope>().unwrap();
        let corner = |index: u32| to_world(&hull, shape.vertices()[index as usize]);
        let fan = |face: &[u32]| -> Vec<Corners> {
            face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]].map(corner)).collect()
        };
        let faces: Vec<_> = shape.faces().flat_map(fan).collect();
        let outward = f64::from(hull.scale().product().signum());
        for _ in 0..12 {
            let point = point_near(&faces, site, random);
            let is_below =
                |&face: &Corners| (wide(point) - face[0]).dot(front(face)) * outward <= 0.0;
            let sign = if faces.iter().all(is_below) { -1.0 } else { 1.0 };
            assert_height(&hull, point, sign * to_nearest(wide(point), &faces), site, random);
        }
    });
}

#[test]
fn a_surface_gives_the_nearest_of_its_triangles() {
    each_site(400, |site, random| {
        let mut surface = match random.below(2) {
            0 => site.place(random, field),
            _ => site.place(random, mesh),
        };
        surface.set_margin([0.0, 0.0, 0.0, 0.05 * site.size][random.below(4)]).unwrap();
        let (numbers, faces): (Vec<_>, Vec<_>) = parts(&surface).into_iter().unzip();
        for _ in 0..10 {
            let point = point_near(&faces, site, random);
            let height = to_nearest(wide(point), &faces);
            assert_height(&surface, point, height, site, random);
            let found = surface.nearest_point(point).unwrap();
            let own = to_triangle(wide(point), faces[numbers.binary_search(&found.part).unwrap()]);
            assert!(own <= height.max(surface.margin().into()) + f64::from(found.error_bound));
        }
    });
}

#[test]
fn a_filter_hides_triangles_from_a_point_and_a_ball() {
    each_site(100, |site, random| {
        let surface = site.place(random, field);
        let all = parts(&surface);
        let keeps = |part: usize| part % 3 == all[0].0 % 3;
        let kept: Vec<_> = all.iter().filter(|one| keeps(one.0)).map(|one| one.1).collect();
        let mut scene = Scene::new();
        scene.insert(surface, ());
        let query = scene.query().filter_parts(|_, first, second| keeps(first + second));
        for _ in 0..10 {
            let point = point_near(&[all[random.below(all.len())].1], site, random);
            let height = to_nearest(wide(point), &kept);
            let (_, found) = query.nearest_to_point(point).unwrap().unwrap();
            assert!((f64::from(found.distance) - height).abs() <= found.error_bound.into());
            let slack = 1e-5 * (height as f32 + site.size);
            for radius in [height as f32 - slack, height as f32 + slack] {
                let Ok(sphere) = Sphere::new(radius) else { continue };
                let found = query.overlapping(&crate::at(sphere, point)).len();
                assert_eq!(found, usize::from(f64::from(radius) > height));
            }
        }
    });
}
