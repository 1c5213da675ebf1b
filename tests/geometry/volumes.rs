//! The six bounding volumes, fitted to real objects.

use graze3d::bounds::{Aabb, BoundingSphere, BoundingVolume, Dop14, Dop18, Dop26, Obb};
use graze3d::{Object, Ray};

use crate::cases::{FAMILIES, Maker};
use crate::kinds::{KINDS, Kind, Sample};
use crate::oracle::Difference;
use crate::random::Random;
use crate::vector::{AXES, wide};

fn check<V: BoundingVolume>() {
    holds_every_convex_shape::<V>();
    let random = &mut Random(3);
    for (kind, other) in KINDS.into_iter().flat_map(|a| KINDS.map(|b| (a, b))) {
        let (sample, other) = (Sample::new(kind, random), Sample::new(other, random).whole);
        let volume: V = sample.whole.bounds();
        assert_eq!(volume.is_bounded(), kind != Kind::HalfSpace);
        assert!(!sample.whole.intersects(&other) || volume.intersects(&other.bounds()));
        let merged = volume.merged(&other.bounds());
        for _ in 0..10 {
            // A tiny ball stands for the surface point, which is rounded.
            let from = sample.whole.position() + random.direction() * 20.0;
            let point = sample.whole.nearest_point(from).unwrap().point;
            let ball = graze3d::shape::Sphere::new(1e-4).unwrap();
            let ball: V = Object::builder(ball).position(point).build().unwrap().bounds();
            assert!(volume.intersects(&ball) && merged.intersects(&ball), "{volume:?}, {point}");
            let ray = Ray::between(from, sample.whole.position()).unwrap();
            if let Some(hit) = sample.whole.cast_ray(&ray) {
                assert!(volume.cast_ray(&ray).is_some_and(|t| t <= hit.t + 1e-5));
            }
        }
    }
}

fn holds_every_convex_shape<V: BoundingVolume>() {
    for (family, seed) in (0..crate::rounds(30)).flat_map(|seed| FAMILIES.map(|f| (f, seed))) {
        let mut maker = Maker::new(family, seed);
        let (first, second) = maker.pair();
        let volume: V = first.object().bounds();
        if Difference::of(&first, &second).separation(0.0).upper <= 0.0 {
            assert!(volume.intersects(&second.object().bounds()), "{family:?}/{seed}");
        }
        for _ in 0..10 {
            let toward = maker.direction();
            let point = first.position + first.support(toward) + toward * first.margin;
            // The box of the floats on either side holds the exact point.
            let around = [f32::next_down, f32::next_up].map(|step| point.narrow().map(step));
            let corners = (0..8).map(|id| [0, 1, 2].map(|axis| around[id >> axis & 1][axis]));
            assert!(volume.intersects(&V::from_points(corners).unwrap()), "{family:?}/{seed}");
        }
    }
}

#[test]
fn boxes_and_spheres_hold_their_objects() {
    check::<Aabb>();
    check::<BoundingSphere>();
    check::<Obb>();
}

#[test]
fn dops_hold_their_objects() {
    check::<Dop14>();
    check::<Dop18>();
    check::<Dop26>();
}

#[test]
fn the_aabb_is_the_least_box() {
    for (family, seed) in (0..50).flat_map(|seed| FAMILIES.map(|family| (family, seed))) {
        let (model, _) = Maker::new(family, seed).pair();
        let aabb = model.object().aabb();
        let allowed = 1e-6 * (model.reach() + model.position.length()) + 1e-30;
        for (corner, sign) in [(aabb.min(), -1.0), (aabb.max(), 1.0)] {
            for axis in AXES.map(|axis| axis * sign) {
                let exact = (model.position + model.support(axis)).dot(axis) + model.margin;
                assert!((wide(corner).dot(axis) - exact).abs() <= allowed, "{family:?}/{seed}");
            }
        }
    }
}
