//! Rays at height fields and meshes, against each triangle in turn.

use graze3d::nalgebra::Vector3;
use graze3d::shape::{HeightField, Mesh};
use graze3d::{Object, Ray, Side};

use crate::random::Random;
use crate::sites::{columns, each_site};
use crate::triangles::{Corners, crossing, field, front, mesh, parts, spot, to_edges, to_triangle};
use crate::vector::{Vector, wide};

/// On both sides of where a direction is rescaled for `f32`, and near the limits.
const SPEEDS: [f64; 9] = [1e-28, 1e-9, 0.9e-3, 1.5e-3, 1.0, 1.0, 0.9e3, 1.5e3, 5e9];

fn check(surface: &Object, all: &[(usize, Corners)], ray: &Ray, front_only: bool, size: f64) {
    let (origin, direction) = (wide(ray.origin()), wide(ray.direction()));
    let (speed, mirror) = (direction.length(), f64::from(surface.scale().product().signum()));
    let is_front = |corners| front(corners).dot(direction) * mirror < 0.0;
    // A crossing within rounding of an edge or of an end may be taken or left.
    let slack = 1e-7 * size;
    let sure = |&(_, corners): &(usize, Corners)| {
        let t = crossing(origin, direction, corners)?;
        let is_within = t * speed > slack && (f64::from(ray.max_t()) - t) * speed > slack;
        let is_clear = to_edges(origin + direction * t, corners) > slack
            && front(corners).dot(direction).abs() > 1e-5 * speed;
        (is_within && is_clear && (is_front(corners) || !front_only)).then_some(t)
    };
    let first = all.iter().filter_map(sure).fold(f64::INFINITY, f64::min);
    let found = surface.cast_ray(&if front_only { ray.front_only() } else { *ray });
    let case = || format!("{first:e} {found:?} {ray:?} {surface:?}");
    let Some(hit) = found else { return assert!(first.is_infinite(), "{}", case()) };
    let (t, corners) = (f64::from(hit.t), all.iter().find(|one| one.0 == hit.part).unwrap().1);
    let (point, slack) = (origin + direction * t, 1e-6 * size + 2e-7 * t * speed);
    assert!(hit.t <= ray.max_t() && (t - first) * speed <= slack, "{}", case());
    assert!(to_triangle(point, corners) <= slack, "{}", case());
    let weights = hit.triangle.unwrap().barycentric.map(f64::from);
    let mixed = (corners[1] - corners[0]) * weights[1] + (corners[2] - corners[0]) * weights[2];
    assert!((corners[0] + mixed - point).length() <= 4.0 * slack, "{}", case());
    if t > 0.0
        && front(corners).dot(direction).abs() > 1e-5 * speed
        && to_edges(point, corners) > slack
    {
        let facing = front(corners) * -front(corners).dot(direction).signum();
        assert!((wide(hit.normal) - facing).length() < 1e-5, "{}", case());
        assert_eq!(hit.side == Some(Side::Front), is_front(corners), "{}", case());
        assert!(is_front(corners) || !front_only, "{}", case());
    }
}

/// Along an axis of the surface, steep, shallow or anyhow.
fn heading(surface: &Object, random: &mut Random) -> Vector {
    let (axes, wander) = (columns(surface), wide(random.direction()));
    let way = match random.below(7) {
        axis @ 0..3 => axes[axis],
        3 | 4 => axes[1].unit() + wander * 0.2,
        5 => wander.across(axes[1].unit()) + wander * 1e-3,
        _ => wander,
    };
    way.unit() * [1.0, -1.0][random.below(2)]
}

#[test]
fn a_ray_of_any_length_and_speed_stops_at_the_first_triangle() {
    each_site(500, |site, random| {
        let surface = match random.below(3) {
            0 => site.place(random, mesh),
            _ => site.place(random, field),
        };
        let (all, size) = (parts(&surface), f64::from(site.size));
        for _ in 0..20 {
            let aside = random.in_cube(site.size) * [0.0, 0.0, 0.3][random.below(3)];
            let target = spot(all[random.below(all.len())].1, random) + wide(aside);
            let (way, speed) = (heading(&surface, random), SPEEDS[random.below(SPEEDS.len())]);
            let back = size * [0.0, 0.05, 0.3, 3.0, 1e3][random.below(5)];
            let end = [f64::INFINITY, 1.0, 0.9, 1.1, 2.0][random.below(5)] * back.max(0.01 * size);
            let ray = Ray::new((target - way * back).narrow(), (way * speed).narrow()).unwrap();
            let ray = ray.with_max_t((end / speed) as f32).unwrap();
            check(&surface, &all, &ray, random.below(4) == 0, size);
        }
    });
}

#[test]
fn no_short_ray_leaks_through_an_inner_edge_or_vertex() {
    each_site(200, |site, random| {
        // In eighths, a ray can be aimed at an edge exactly.
        let heights: Vec<_> = (0..25).map(|_| random.below(3) as f32 / 8.0).collect();
        let field = HeightField::new([5; 2], [4.0; 2], heights).unwrap();
        let corners: Vec<_> = (0..32).map(|part| field.triangle(part).unwrap()).collect();
        let triangles = (0..32).map(|at| [0, 1, 2].map(|step| 3 * at + step));
        let mesh = Mesh::from_triangles(corners.concat(), triangles).unwrap();
        let (turn, is_placed) = (random.orientation(), random.below(2) == 0);
        for mut surface in [Object::new(field), Object::new(mesh)] {
            if is_placed {
                surface.set_scale(Vector3::new(1.0, 0.7, -1.3) * site.size).unwrap();
                surface.set_orientation(turn).unwrap();
                surface.set_position(site.center).unwrap();
            }
            for _ in 0..30 {
                let ends = corners[[10, 11, 12, 13, 18, 19, 20, 21][random.below(8)]];
                let (start, share) = (random.below(3), random.below(4) as f32 / 4.0);
                let target = ends[start].lerp(&ends[(start + 1) % 3], share);
                let [x, z] = [(); 2].map(|()| random.below(5) as f32 / 16.0 - 0.125);
                let step = Vector3::new(x, [0.5, -0.5][random.below(2)], z);
                let [from, to] =
                    [target + step, target - step].map(|at| surface.to_world(at).unwrap());
                let ray = Ray::between(from, to).unwrap();
                let hit = surface.cast_ray(&ray).unwrap_or_else(|| panic!("{ray:?} {surface:?}"));
                assert!((hit.t - 0.5).abs() < 2e-3, "{hit:?}");
                let speed = SPEEDS[random.below(SPEEDS.len())] as f32;
                let endless = Ray::new(from, (to - from).normalize() * speed).unwrap();
                assert!(surface.cast_ray(&endless).is_some(), "{endless:?} {surface:?}");
                if !is_placed {
                    let ending = surface.cast_ray(&Ray::between(from, target).unwrap());
                    let starting = surface.cast_ray(&Ray::between(target, to).unwrap());
                    assert_eq!([ending, starting].map(|hit| Some(hit?.t)), [Some(1.0), Some(0.0)]);
                }
            }
        }
    });
}

/// What counts as rounding must grow with a surface that an edit moves far from its origin.
#[test]
fn a_ray_that_ends_on_a_surface_hits_after_an_edit_has_raised_it() {
    let random = &mut Random(1);
    for _ in 0..50 {
        let height = random.between(1e6, 1e9);
        let mut field = HeightField::new([2; 2], [2.0; 2], [0.0; 4]).unwrap();
        let corners = [0, 1].map(|part| field.triangle(part).unwrap()).concat();
        let mut mesh = Mesh::from_triangles(corners.clone(), [[0, 1, 2], [3, 4, 5]]).unwrap();
        mesh.deform(corners.iter().map(|corner| corner + Vector3::y() * height)).unwrap();
        (0..4).for_each(|at| field.set_height([at % 2, at / 2], height).unwrap());
        for surface in [Object::new(field), Object::new(mesh)] {
            for _ in 0..20 {
                let (from, to) = (random.in_cube(1.0), random.in_cube(0.9));
                let ray = Ray::between(from, [to.x, height, to.z]).unwrap();
                assert_eq!(surface.cast_ray(&ray).map(|hit| hit.t), Some(1.0), "{ray:?}");
            }
        }
    }
}

#[test]
fn a_field_with_a_side_of_no_length_is_still_met() {
    for size in [[0.0, 2.0], [2.0, 0.0], [0.0, 0.0], [1e-44, 2.0]] {
        let field = Object::new(HeightField::new([3; 2], size, [0.5; 9]).unwrap());
        let down = |x: f32| field.cast_ray(&Ray::new([x, 2.0, x], [0.0, -1.0, 0.0]).unwrap());
        assert_eq!([0.0, 0.25].map(|x| Some(down(x)?.t)), [Some(1.5), None]);
        crate::near(field.nearest_point([0.0, 2.0, 0.0]).unwrap().distance, 1.5);
    }
}
