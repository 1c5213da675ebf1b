//! Arbitrary bit patterns and values at the limits, through every constructor and setter and then
//! every query: no panic, no hang, no NaN out.

use std::fmt::Debug;
use std::sync::atomic::{AtomicU64, Ordering};

use graze3d::bounds::{Aabb, BoundingSphere, BoundingVolume, Dop14, Dop18, Dop26, Frustum, Obb};
use graze3d::limits::{MAX_COORDINATE, MAX_SCALE, MIN_SCALE};
use graze3d::nalgebra::{Point3, UnitVector3};
use graze3d::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, HalfSpace, HeightField, Hull, Mesh, Minkowski,
    Point, Polytope, Segment, Sphere, Triangle,
};
use graze3d::{Accuracy, Error, Geometry, Motion, Object, Ray, Scene, Shape, rotation};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::random::Random;

fn number() -> impl Strategy<Value = f32> {
    let limits =
        vec![MAX_COORDINATE, MAX_SCALE, MIN_SCALE, f32::MIN_POSITIVE, 1e-45, 0.0, 0.0, 1.0];
    let refused = vec![f32::NAN, f32::INFINITY, f32::MAX, MAX_COORDINATE.next_up()];
    let size = prop_oneof![
        2 => any::<u32>().prop_map(f32::from_bits),
        1 => prop::sample::select(refused),
        25 => (0..MAX_COORDINATE.to_bits()).prop_map(f32::from_bits),
        40 => prop::sample::select(limits),
        40 => 0.0f32..3.0,
    ];
    (size, any::<bool>()).prop_map(|(size, negative)| if negative { -size } else { size })
}

/// Deals out the generated numbers, over and over.
struct Dealer {
    numbers: Vec<f32>,
    random: Random,
}

/// Answers with any bits at all, and never the same twice.
#[derive(Debug)]
struct Nonsense(Vec<f32>, AtomicU64);

impl Shape for Nonsense {
    fn support(&self, _: UnitVector3<f32>) -> Point3<f32> {
        let mut random = Random(self.1.fetch_add(1, Ordering::Relaxed));
        [(); 3].map(|()| self.0[random.below(self.0.len())]).into()
    }
}

impl Dealer {
    fn one(&mut self) -> f32 {
        self.numbers[self.random.below(self.numbers.len())]
    }

    fn length(&mut self) -> f32 {
        if self.random.below(16) == 0 { self.one() } else { self.one().abs() }
    }

    fn many<const N: usize>(&mut self) -> [f32; N] {
        [(); N].map(|()| self.one())
    }

    fn points(&mut self, count: usize) -> Vec<[f32; 3]> {
        (0..count).map(|_| self.many()).collect()
    }

    fn shape(&mut self) -> Result<Box<dyn Shape>, Error> {
        let [a, b, c] = [(); 3].map(|()| self.length());
        let [p, q, r] = [(); 3].map(|()| self.many::<3>());
        Ok(match self.random.below(13) {
            0 => Box::new(Sphere::new(a)?),
            1 => Box::new(Cuboid::new([a, b, c])?),
            2 => Box::new(Cylinder::new(a, b)?),
            3 => Box::new(Cone::new(a, b)?),
            4 => Box::new(Capsule::new(a, b)?),
            5 => Box::new(Point::new(p)?),
            6 => Box::new(Segment::new(p, q)?),
            7 => Box::new(Triangle::new(p, q, r)?),
            8 => Box::new(Polytope::new(self.points(6))?),
            9 => Box::new(Polytope::from_indices(&self.points(5), [0, 4, 2, 2, 1])?),
            10 => Box::new(Minkowski::new(self.shape()?, self.shape()?)),
            11 => Box::new(Hull::new(self.shape()?, self.shape()?)),
            _ => Box::new(Nonsense([&p[..], &q, &[f32::NAN]].concat(), AtomicU64::new(0))),
        })
    }

    fn geometry(&mut self, depth: usize) -> Result<Geometry, Error> {
        Ok(match self.random.below(8) {
            0 => HalfSpace::new(self.many::<3>())?.into(),
            1 => {
                let builder = Mesh::builder(self.points(6)).triangles([[0, 1, 2], [2, 1, 3]]);
                builder.polygon(0..4).polytope(1..6).segment([0, 5]).point(4).build()?.into()
            }
            2 => HeightField::new([3, 2], [self.length(), self.length()], self.many::<6>())?.into(),
            3 if depth < 2 => {
                Compound::new([self.object(depth + 1), self.object(depth + 1)])?.into()
            }
            _ => self.shape()?.into(),
        })
    }

    fn object(&mut self, depth: usize) -> Object {
        let geometry = (0..20).find_map(|_| self.geometry(depth).ok());
        let mut object = Object::new(geometry.unwrap_or_else(|| Point::default().into()));
        for _ in 0..self.random.below(6) {
            let before = format!("{object:?} {:?} {:?}", object.scale(), object.orientation());
            if self.edit(&mut object).is_err() {
                let after = format!("{object:?} {:?} {:?}", object.scale(), object.orientation());
                assert_eq!(before, after, "a refused edit changed the object");
            }
        }
        object
    }

    fn edit(&mut self, object: &mut Object) -> Result<(), Error> {
        let ([a, b, c], triple) = (self.many(), self.many::<3>());
        match self.random.below(12) {
            0 | 1 => object.set_position(triple),
            2 | 3 => object.set_scale(triple),
            4 => object.set_margin(self.length()),
            5 => object.set_orientation(self.many::<4>()),
            6 => object.set_orientation(rotation::from_axis_angle(triple, a)?),
            7 => object.set_orientation(rotation::from_yaw_pitch_roll(a, b, c)?),
            8 => object.set_matrix(self.many::<16>()),
            9 => object.set_matrix_f64(self.many::<16>().map(|value| f64::from(value) * 0.3)),
            10 => object.deform(self.points(6)),
            _ => object.edit_heights(|field| field.set_height([1, 1], a)),
        }
    }
}

/// `Debug` prints every field, so this sees any NaN in any result.
#[track_caller]
fn sane(result: impl Debug) {
    let text = format!("{result:?}");
    assert!(!text.contains("NaN"), "{text}");
}

fn bound<V: BoundingVolume>(first: &Object, second: &Object, ray: Option<Ray>) {
    let (own, other) = (first.bounds::<V>(), second.bounds::<V>());
    sane((&own, own.merged(&other), own.intersects(&other), ray.map(|ray| own.cast_ray(&ray))));
}

fn query_everything(dealer: &mut Dealer) {
    let (first, second) = (dealer.object(0), dealer.object(0));
    let mut accuracy = Accuracy::default();
    if dealer.random.below(3) == 0 {
        accuracy = accuracy.with_max_error(dealer.length()).unwrap_or(accuracy);
        accuracy = accuracy.with_tolerance(dealer.length()).unwrap_or(accuracy);
    }
    let (point, other, length) = (dealer.many::<3>(), dealer.many::<3>(), dealer.length());
    let ray = match dealer.random.below(3) {
        0 => Ray::new(point, other).ok(),
        1 => Ray::between(point, first.position()).ok(),
        _ => Ray::new(point, other).and_then(|ray| ray.with_max_t(length)).ok(),
    };
    let straight = Motion::linear(other).unwrap_or_default();
    let turning = straight.with_rotation(point, dealer.one()).unwrap_or_default();
    let _note = crate::Note(format!("{first:?}\n{second:?}\n{accuracy:?} {ray:?} {turning:?}"));

    let a = first.with_accuracy(accuracy);
    sane((first.scale(), first.orientation(), first.geometry().local_aabb()));
    sane((first.to_local(point).ok(), first.to_world(point).ok()));
    sane((a.intersects(&second), a.distance(&second), a.common_point(&second)));
    sane(a.closest_points(&second));
    sane(a.penetration(&second).map(|found| (found, found.vector())));
    sane((a.contacts(&second), a.contacts_within(&second, length).ok()));
    sane(ray.map(|ray| a.cast_ray(&ray)));
    sane((a.sweep(&straight, &second), a.sweep(&straight.blocking_only(), &second)));
    sane(a.sweep_both(&turning, &second, &straight));
    sane((a.contains_point(point).ok(), a.nearest_point(point).ok()));
    sane(first.encloses_point(point).ok());
    bound::<Aabb>(&first, &second, ray);
    bound::<BoundingSphere>(&first, &second, ray);
    bound::<Obb>(&first, &second, ray);
    bound::<Dop14>(&first, &second, ray);
    bound::<Dop18>(&first, &second, ray);
    bound::<Dop26>(&first, &second, ray);

    let mut scene = Scene::new();
    scene.set_accuracy(accuracy);
    let id = scene.insert(second.clone(), ());
    for _ in 0..5 {
        scene.insert(dealer.object(0), ());
    }
    for _ in 0..2 {
        assert!(scene.collisions().count() <= scene.candidate_pairs().count());
        let query = scene.query();
        sane(ray.map(|ray| query.cast_ray_all(&ray).collect::<Vec<_>>()));
        sane((query.sweep(&first, &straight), query.overlapping(&first).count()));
        sane((query.nearest(&first), query.nearest_to_point(point).ok()));
        sane(query.containing_point(point).map(Iterator::count).ok());
        sane(Aabb::new(point, other).map(|aabb| query.overlapping_aabb(&aabb).count()).ok());
        let frustum = Frustum::from_opengl_matrix(dealer.many::<16>());
        sane(frustum.map(|frustum| query.in_frustum(&frustum).count()).ok());
        sane(scene.update(id, |object| dealer.edit(object)).ok());
    }
    assert_eq!((scene.len(), scene.remove(id).is_some()), (6, true));
}

proptest! {
    #![proptest_config(Config {
        cases: crate::rounds(300) as u32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn nothing_that_is_accepted_breaks_a_query(
        numbers in prop::collection::vec(number(), 1..40),
        seed: u64,
    ) {
        query_everything(&mut Dealer { numbers, random: Random(seed) });
    }
}
