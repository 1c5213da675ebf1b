//! Rays at boxes, capsules and triangles, against the distance from the shape along them.

use graze3d::shape::{Capsule, Cuboid, Triangle};
use graze3d::{Object, Ray};

use crate::random::Random;
use crate::sites::{Site, columns, each_site, to_world};
use crate::triangles::{crossing, spot, to_edges, to_segment, to_triangle};
use crate::vector::{Vector, wide};

/// The least of a convex function from 0 to `end`.
fn lowest(end: f64, value: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, end);
    for _ in 0..80 {
        let third = (high - low) / 3.0;
        match value(low + third) < value(high - third) {
            true => high -= third,
            false => low += third,
        }
    }
    value(low)
}

/// Casts at `target` and near it. `height` is convex, and about the distance from the shape.
/// Returns how many rays hit.
fn check_rays(
    object: &Object,
    height: impl Fn(Vector) -> f64,
    target: Vector,
    (site, random): (Site, &mut Random),
) -> usize {
    let way = match random.below(6) {
        axis @ 0..3 => columns(object)[axis].unit() * [1.0, -1.0][random.below(2)],
        3 => (columns(object)[1].unit() + wide(random.in_cube(1e-6))).unit(),
        _ => wide(random.direction()),
    };
    let back = f64::from(site.size) * [0.0, 0.3, 3.0, 3.0, 1e3][random.below(5)];
    let aside = random.direction() * site.size * [0.0, 1e-4, 0.3][random.below(3)];
    let speed = [1e-20, 1e-3, 1.0, 1.0, 1e9][random.below(5)];
    let ray = Ray::new((target + wide(aside) - way * back).narrow(), (way * speed).narrow());
    let end = [f64::INFINITY, back / speed, 0.9 * back / speed][random.below(3)];
    let ray = ray.unwrap().with_max_t(end as f32).unwrap();

    let at = |t: f64| wide(ray.origin()) + wide(ray.direction()) * t;
    let slack = 1e-6 * f64::from(site.size);
    let (found, far) = (object.cast_ray(&ray), (back + 20.0 * f64::from(site.size)) / speed);
    let Some(hit) = found else {
        let nearest = lowest(far.min(ray.max_t().into()), |t| height(at(t)));
        assert!(nearest > -slack, "it goes {nearest} in: {ray:?} {object:?}");
        return 0;
    };
    let (t, case) = (f64::from(hit.t), || format!("{hit:?} {ray:?} {object:?}"));
    let slack = slack + 2e-7 * t * speed;
    assert!(hit.t <= ray.max_t() && height(at(t)) <= slack, "{}", case());
    assert!(t == 0.0 || lowest(t, |t| height(at(t))) >= -slack, "{}", case());
    // Nothing of the shape is beyond the plane of the hit.
    let (normal, step) = (wide(hit.normal), 0.01 * f64::from(site.size));
    assert!((normal.length() - 1.0).abs() < 1e-6 && normal.dot(way) < 1e-3, "{}", case());
    assert!(t == 0.0 || height(at(t) + normal * step) >= 0.5 * step - slack, "{}", case());
    1
}

#[test]
fn a_ray_stops_where_it_enters_a_box() {
    let (mut hits, mut rays) = (0, 0);
    each_site(600, |site, random| {
        let mut sides = [0.0; 3];
        let cuboid = site.place(random, |length, random| {
            sides = sides.map(|_| length * random.between(-0.2, 2.0).max(0.0));
            Cuboid::new(sides).unwrap()
        });
        let edges = columns(&cuboid);
        let height = |point: Vector| {
            let beyond = |axis: usize| {
                let normal = edges[(axis + 1) % 3].cross(edges[(axis + 2) % 3]).unit();
                let half = edges[axis].dot(normal).abs() * f64::from(sides[axis]) / 2.0;
                (point - edges[3]).dot(normal).abs() - half
            };
            beyond(0).max(beyond(1)).max(beyond(2))
        };
        for _ in 0..8 {
            let target = sides.map(|side| side * random.between(-0.8, 0.8).clamp(-0.5, 0.5));
            hits += check_rays(&cuboid, height, to_world(&cuboid, target), (site, random));
            rays += 1;
        }
    });
    assert!(3 * hits > rays, "only {hits} hits");
}

#[test]
fn a_ray_stops_where_it_enters_a_capsule() {
    let (mut hits, mut rays) = (0, 0);
    each_site(600, |site, random| {
        let length = [0.0, 1e-6, 1.0, 1.0, 8.0][random.below(5)];
        let radius = [0.0, 0.01, 0.5, 0.5][random.below(4)];
        let margin = if radius == 0.0 || random.below(4) == 0 { 0.1 * site.size } else { 0.0 };
        let mut capsule = crate::at(Capsule::new(radius, length).unwrap(), site.center.into());
        capsule
            .set_scale([site.size, [site.size, -site.size][random.below(2)], site.size])
            .unwrap();
        capsule.set_margin(margin).unwrap();
        if random.below(3) > 0 {
            capsule.set_orientation(random.orientation()).unwrap();
        }
        let [start, end] = [-0.5, 0.5].map(|y| to_world(&capsule, [0.0, y * length, 0.0]));
        let radius = f64::from(radius) * f64::from(site.size) + f64::from(margin);
        for _ in 0..8 {
            let center = start + (end - start) * random.between(-0.5, 1.5).clamp(0.0, 1.0).into();
            let target = center + wide(random.direction()) * radius;
            let height = |point| to_segment(point, start, end) - radius;
            hits += check_rays(&capsule, height, target, (site, random));
            rays += 1;
        }
    });
    assert!(3 * hits > rays, "only {hits} hits");
}

#[test]
fn a_ray_stops_where_it_crosses_a_triangle() {
    let mut hits = 0;
    each_site(600, |site, random| {
        let mut local = [[0.0; 3]; 3];
        let triangle = site.place(random, |length, random| {
            local = local.map(|_| random.in_cube(length).into());
            local[2] = local[[0, 2, 2, 2, 2][random.below(5)]];
            Triangle::new(local[0], local[1], local[2]).unwrap()
        });
        let corners = local.map(|corner| to_world(&triangle, corner));
        for _ in 0..8 {
            let target = spot(corners, random);
            check_rays(&triangle, |point| to_triangle(point, corners), target, (site, random));
            // A triangle has no inside to show a miss by, so that needs the crossing itself.
            let origin = (target + wide(random.direction() * site.size)).narrow();
            let ray = Ray::new(origin, (target - wide(origin)).narrow()).unwrap();
            if let Some(t) = crossing(wide(origin), wide(ray.direction()), corners)
                && let point = wide(origin) + wide(ray.direction()) * t
                && to_edges(point, corners) > 1e-9 * f64::from(site.size)
            {
                crate::near(triangle.cast_ray(&ray).unwrap().t, t as f32);
                hits += 1;
            }
        }
    });
    assert!(hits > crate::rounds(600), "only {hits} hits");
}
