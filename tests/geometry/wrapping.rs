//! A shape in a compound is the same shape.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use graze3d::nalgebra::{Point3, UnitVector3, Vector3};
use graze3d::shape::{Compound, Cone, Cuboid, HalfSpace, Hull, Mesh, Point, Polytope, Sphere};
use graze3d::{Accuracy, Error, Geometry, Object, Scene, Shape};

use crate::at;
use crate::random::Random;

fn geometries(random: &mut Random) -> Result<[Geometry; 6], Error> {
    let cloud: Vec<_> = (0..60).map(|_| random.direction()).collect();
    Ok([
        Point::new([0.0; 3])?.into(),
        Sphere::new(0.5)?.into(),
        Cuboid::new([3.0, 0.2, 0.2])?.into(),
        Hull::new(Cone::new(0.5, 2.0)?, Point::new([1.0; 3])?).into(),
        Mesh::from_triangles(cloud.iter().copied(), [[0, 1, 2], [2, 3, 4]])?.into(),
        Polytope::new(cloud)?.into(),
    ])
}

/// The gap that counts as touching follows the object's size, so it shows a change of size.
#[test]
fn wrapping_keeps_the_gap_that_counts_as_touching() -> Result<(), Error> {
    let (random, loose) = (&mut Random(1), Accuracy::default().with_tolerance(1e-2)?);
    for (round, geometry) in geometries(random)?.iter().cycle().take(240).enumerate() {
        let object = Object::builder(geometry).position(random.in_cube(3.0));
        let scale = [(); 3].map(|()| random.between(0.5, 2.0));
        let object = object.orientation(random.orientation()).scale(scale);
        let alone = object.margin([0.0, 0.1, 2.0, 1.0, 0.3][round % 5]).build()?;
        let once = Object::new(Compound::new([alone.clone()])?);
        let twice = Object::new(Compound::new([once.clone()])?);
        let lowest = alone.aabb().min().y;
        for gap in (0..40).map(|step| 1e-3 * 1.1f32.powi(step)) {
            let floor = match round % 4 {
                0 => at(HalfSpace::new([0.0, 1.0, 0.0])?, [0.0, lowest - gap, 0.0]),
                _ => at(Cuboid::new([40.0, 2.0, 40.0])?, [0.0, lowest - gap - 1.0, 0.0]),
            };
            let touches = |object: &Object, lift: f32| -> Result<bool, Error> {
                let mut scene = Scene::new();
                scene.set_accuracy(loose);
                scene.insert(object.clone(), ());
                let id = scene.insert(floor.clone(), ());
                scene.update(id, |it| it.set_position(it.position() + Vector3::y() * lift))?;
                Ok(scene.collisions().len() == 1)
            };
            let expected = touches(&alone, 1e-5)?;
            if expected == touches(&alone, -1e-5)? {
                for wrapped in [&once, &twice] {
                    assert_eq!(wrapped.with_accuracy(loose).intersects(&floor), expected);
                    assert_eq!(touches(wrapped, 0.0)?, expected, "{alone:?} at {gap}");
                }
            }
        }
    }
    Ok(())
}

#[test]
fn no_nested_leaf_is_lost_outside_its_box() -> Result<(), Error> {
    let random = &mut Random(2);
    for geometry in geometries(random)?.iter().cycle().take(120) {
        let mut place = |geometry: Geometry| {
            let object = Object::builder(geometry).position(random.in_cube(3.0));
            object.orientation(random.orientation()).scale([1.0, -2.0, 0.5]).build()
        };
        let leaf = place(geometry.clone())?;
        let middle = place(Compound::new([leaf.clone()])?.into())?;
        let outer = Object::new(Compound::new([middle.clone(), at(geometry, [99.0; 3])])?);
        for _ in 0..20 {
            let far_end = leaf.nearest_point(random.direction() * 100.0)?.point;
            assert!(outer.intersects(&at(Sphere::new(1e-3)?, middle.to_world(far_end)?.into())));
        }
    }
    Ok(())
}

#[derive(Debug)]
struct Counted(Arc<AtomicUsize>);

impl Shape for Counted {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        self.0.fetch_add(1, Ordering::Relaxed);
        direction.into_inner().into()
    }
}

/// Otherwise a small saved file of nested compounds over a long sum takes seconds to load.
#[test]
fn nesting_does_not_multiply_the_calls_of_a_support() -> Result<(), Error> {
    let (calls, random) = (Arc::new(AtomicUsize::new(0)), &mut Random(3));
    let mut geometry = Geometry::from(Counted(calls.clone()));
    for _ in 0..4 {
        let child = |_| Object::builder(&geometry).orientation(random.orientation()).build();
        geometry = Compound::new((0..8).map(child).collect::<Result<Vec<_>, _>>()?)?.into();
    }
    // Six sides of a box, for the shape and for the eight children that name it.
    assert!(calls.load(Ordering::Relaxed) <= 6 * 9);
    Ok(())
}
