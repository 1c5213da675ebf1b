//! What every kind of volume promises.

use super::*;
use crate::{Error, Ray};

macro_rules! for_every_volume {
    ($($check:ident),*) => {$(
        #[test]
        fn $check() {
            checks::$check::<Aabb>();
            checks::$check::<BoundingSphere>();
            checks::$check::<Obb>();
            checks::$check::<Dop14>();
            checks::$check::<Dop18>();
            checks::$check::<Dop26>();
        }
    )*};
}

for_every_volume!(
    holds_and_touches_at_every_scale,
    rays_enter_where_points_start_to_be_inside,
    grazing_rays_hit,
    classes_agree_with_the_outline,
    half_spaces_overlap_everything,
    bad_points_are_refused
);

mod checks {
    use super::*;

    pub(super) fn holds_and_touches_at_every_scale<V: BoundingVolume>() {
        let mut random = Random(1);
        for case in 0..660 {
            let (object, mut other) = (random.object(case), random.object(case));
            other.points.push(object.support(random.vector().unit_or_up()));
            let (first, second) = (V::fit(&object), V::fit(&other));
            assert!(first.is_bounded() && first.intersects(&second) && second.intersects(&first));
            let merged = first.merged(&second);
            for _ in 0..20 {
                let direction = random.vector().unit_or_up();
                let point = object.support(direction);
                assert!(first.holds(point) && merged.holds(point), "{case} {first:?}");
                assert!(merged.holds(other.support(direction)), "{case} {merged:?}");
            }
            let everything = Frustum::from_planes([[1e-20, 0.0, 0.0, 1e10]]).unwrap();
            assert_eq!(everything.classify(&first), Containment::Inside);
        }
    }

    pub(super) fn rays_enter_where_points_start_to_be_inside<V: BoundingVolume>() {
        let mut random = Random(2);
        for _ in 0..200 {
            let volume = V::fit(&Mock::new([(); 4].map(|()| random.vector()), 0.2));
            let [start, end] = [3.0, 1.0].map(|scale| (random.vector() * scale).to_f32());
            let ray = Ray::between(start, end).unwrap();
            let inside = |t: f64| volume.holds(ray.line().at(t));
            let stepped = (0..=200).map(|step| f64::from(step) / 200.0).find(|&t| inside(t));
            match volume.cast_ray(&ray).map(f64::from) {
                None => assert_eq!(stepped, None),
                Some(0.0) => assert!(inside(0.0)),
                Some(t) => assert!(inside(t + 1e-6) && !inside(t - 1e-6) && t <= 1.0),
            }
            let still = Ray::new(end, [0.0; 3]).unwrap();
            assert_eq!(volume.cast_ray(&still), volume.contains_point(end).unwrap().then_some(0.0));
        }
    }

    pub(super) fn grazing_rays_hit<V: BoundingVolume>() {
        let mut random = Random(3);
        for case in 0..300 {
            let points: Vec<_> = (0..=case % 4).map(|_| random.vector().to_f32()).collect();
            let volume = V::from_points(points.clone()).unwrap();
            for point in points {
                let start = (random.vector() * [3.0, 1e6][case / 4 % 2]).to_f32();
                assert!(volume.cast_ray(&Ray::between(start, point).unwrap()).is_some());
                assert_eq!(volume.contains_point(point), Ok(true));
            }
        }
    }

    pub(super) fn classes_agree_with_the_outline<V: BoundingVolume>() {
        let mut random = Random(4);
        for case in 0..60 {
            let points: Vec<_> = (0..2 + case % 5).map(|_| random.vector()).collect();
            let object = Mock::new(points, 0.0);
            let volume = V::fit(&object);
            let lines = outline(&volume);
            let normal = random.vector().unit_or_up();
            let [low, high] = cloud::range(lines.as_flattened(), normal);
            let class = |level: f64| {
                let plane = [normal.x, normal.y, normal.z, -level].map(|value| value as f32);
                Frustum::from_planes([plane]).unwrap().classify(&volume)
            };
            // Three circles fall short of their sphere by up to a fifth of its radius.
            let gap = if lines.len() == 96 { 0.13 * (high - low) } else { 1e-4 };
            assert_eq!(class(low - gap), Containment::Inside);
            assert_eq!(class(high + gap), Containment::Outside);
            if high - low > 1e-3 {
                assert_eq!([class(low + 1e-4), class(high - 1e-4)], [Containment::Crossing; 2]);
            }
            assert_ne!(class(object.support(normal).dot(normal) - 1e-6), Containment::Outside);
        }
    }

    pub(super) fn half_spaces_overlap_everything<V: BoundingVolume>() {
        let all = V::fit(&Mock::new([], 0.0));
        let point = V::from_points([[1e10, -1e10, 0.0]]).unwrap();
        for other in [&all, &point] {
            assert!(all.intersects(other) && other.intersects(&all));
            assert!(all.merged(other) == all && other.merged(&all) == all);
        }
        assert!(!all.is_bounded() && outline(&all).is_empty());
        assert_eq!(all.contains_point([1e10; 3]), Ok(true));
        assert_eq!(all.cast_ray(&Ray::new([1.0; 3], [0.0; 3]).unwrap()), Some(0.0));
        let frustum = Frustum::from_planes([[0.0, 1.0, 0.0, 0.0]]).unwrap();
        assert_eq!(frustum.classify(&all), Containment::Crossing);
    }

    pub(super) fn bad_points_are_refused<V: BoundingVolume>() {
        assert!(matches!(V::from_points([[0.0; 3]; 0]), Err(Error::Empty { .. })));
        let volume = V::from_points([[0.0; 3]]).unwrap();
        for bad in [f32::NAN, f32::INFINITY, -2e10] {
            let result = V::from_points([[0.0; 3], [0.0, bad, 0.0]]);
            assert!(matches!(result, Err(Error::BadElement { index: 1, .. })));
            assert!(volume.contains_point([0.0, 0.0, bad]).is_err());
        }
    }
}

#[test]
fn constructors_check_and_read_back() {
    let aabb = Aabb::new([1.0, 2.0, 3.0], [1.0, 4.0, 5.0]).unwrap();
    assert_eq!((aabb.min().y, aabb.max().z), (2.0, 5.0));
    let sphere = BoundingSphere::new([0.1, 0.2, 0.3], 0.7).unwrap();
    assert_eq!((sphere.center().y, sphere.radius()), (0.2, 0.7));
    for bad in [-1.0, f32::NAN, f32::INFINITY, 2e10] {
        assert!(Aabb::new([0.0; 3], [1.0, bad, 1.0]).is_err());
        assert!(BoundingSphere::new([0.0; 3], bad).is_err());
    }
    let half_space = Mock::new([], 0.0);
    assert_eq!(BoundingSphere::fit(&half_space).radius(), f32::INFINITY);
    assert_eq!(Obb::fit(&half_space).size().x, f32::INFINITY);
}

#[test]
fn outlines_have_the_edges_of_the_solid() {
    let cube = Mock::cuboid(Vec3::new(0.3, 0.7, 0.1), Mat3::IDENTITY, Vec3::splat(0.9));
    let ball = Mock::new([Vec3::ZERO], 1.0);
    let counts = |object: &Mock| {
        let (corners, edges, both) = (Dop14::fit(object), Dop18::fit(object), Dop26::fit(object));
        [outline(&corners).len(), outline(&edges).len(), outline(&both).len()]
    };
    assert_eq!(counts(&cube), [12; 3]);
    // Three faces meet at each corner, so by Euler's formula there are 3 * (faces - 2) edges.
    assert_eq!(counts(&ball), [36, 48, 72]);
    assert_eq!([outline(&Aabb::fit(&cube)).len(), outline(&Obb::fit(&cube)).len()], [12; 2]);
}

#[test]
fn oriented_boxes_overlap_when_an_edge_of_one_meets_the_other() {
    let mut random = Random(5);
    let meets = |edges: &Obb, solid: &Obb| {
        let ray = |[start, end]: [Vec3; 2]| Ray::between(start.to_f32(), end.to_f32()).unwrap();
        outline(edges).into_iter().any(|edge| solid.cast_ray(&ray(edge)).is_some())
    };
    for case in 0..3000 {
        let [first, mut second] = [(); 2].map(|()| Obb {
            center: random.vector(),
            axes: random.rotation(),
            half: random.vector().abs(),
        });
        if case % 4 == 0 {
            second.axes = first.axes;
        }
        assert_eq!(first.intersects(&second), meets(&first, &second) || meets(&second, &first));
    }
}
