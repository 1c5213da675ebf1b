//! Setters, getters, read-back and refusals.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use graze3d::limits::MAX_COMPOUND_DEPTH;
use graze3d::nalgebra::{Matrix4, Vector3};
use graze3d::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, HalfSpace, HeightField, Mesh, Minkowski, Polytope,
    Segment, Sphere,
};
use graze3d::{Accuracy, Error, Geometry, Motion, Object, Ray, Shape, rotation};

use crate::kinds::random_matrix;
use crate::random::Random;
use crate::{at, near, near_all};

const SHEAR: [f32; 16] =
    [2.0, 0.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 7.0, 8.0, 9.0, 1.0];

fn cube() -> Object {
    Object::new(Cuboid::new([2.0; 3]).unwrap())
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, words: &[&str]) {
    let message = result.expect_err("it is refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

#[test]
fn setters_commute_and_scale_comes_first() -> Result<(), Error> {
    let turn = rotation::from_axis_angle([0.0, 0.0, 5.0], FRAC_PI_2)?;
    let (mut first, mut second) = (cube(), cube());
    first.set_position([1.0, 2.0, 3.0])?;
    first.set_orientation(turn)?;
    first.set_scale([4.0, -1.0, 1.0])?;
    second.set_scale([4.0, -1.0, 1.0])?;
    second.set_orientation(turn)?;
    second.set_position([1.0, 2.0, 3.0])?;
    assert_eq!(first.matrix(), second.matrix());
    assert_eq!((first.orientation(), first.scale()), (turn, Vector3::new(4.0, -1.0, 1.0)));
    near_all(first.to_world([1.0, 1.0, 1.0])?, [2.0, 6.0, 4.0]);
    near_all(first.to_local([2.0, 6.0, 4.0])?, [1.0; 3]);
    near_all(first.aabb().max(), [2.0, 6.0, 4.0]);

    first.set_orientation([0.0, 0.0, 0.0, 1e-30])?;
    assert_eq!(first.orientation().w, 1.0);
    first.set_geometry(Sphere::new(3.0)?);
    assert!(first.contains_point([12.9, 2.0, 3.0])? && !first.contains_point([13.1, 2.0, 3.0])?);
    Ok(())
}

#[test]
fn a_shear_survives_a_move_but_not_a_turn_or_a_scale() -> Result<(), Error> {
    let (mut sheared, mut given) = (cube(), SHEAR);
    [given[3], given[7], given[11], given[15]] = [f32::NAN, 5.0, f32::INFINITY, 0.0];
    sheared.set_matrix(given)?;
    assert_eq!((sheared.matrix(), sheared.matrix_f64()), (SHEAR, SHEAR.map(f64::from)));
    assert_eq!(sheared.scale(), Vector3::new(2.0, 5.0, 1.0));
    sheared.set_position([0.0; 3])?;
    near_all(sheared.aabb().max(), [5.0, 4.0, 1.0]);

    let (mut turned, mut scaled) = (sheared.clone(), sheared.clone());
    turned.set_orientation(sheared.orientation())?;
    near_all(turned.aabb().max(), [2.0, 5.0, 1.0]);
    scaled.set_scale([1.0, 2.0, 3.0])?;
    near_all(scaled.aabb().max(), [1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn a_matrix_without_shear_splits_into_parts_that_rebuild_it() -> Result<(), Error> {
    let (random, mut object) = (&mut Random(4), cube());
    for _ in 0..300 {
        let scale = random.in_cube(2.0).map(|factor| factor + 0.1f32.copysign(factor));
        let matrix =
            random.orientation().to_homogeneous() * Matrix4::new_nonuniform_scaling(&scale);
        object.set_matrix(matrix)?;
        assert_eq!(object.scale().x < 0.0, scale.product() < 0.0);
        object.set_scale(object.scale())?;
        assert!((Matrix4::from_column_slice(&object.matrix()) - matrix).amax() < 1e-5);

        let (matrix, point) = (random_matrix(random), random.in_cube(3.0).into());
        object.set_matrix(matrix)?;
        near_all(object.to_world(point)?, matrix.transform_point(&point).into());
        near_all(object.to_local(matrix.transform_point(&point))?, point.into());
    }
    Ok(())
}

#[test]
fn geometry_reads_back() -> Result<(), Error> {
    let boxed: Box<dyn Shape> = Box::new(Arc::new(Capsule::new(0.5, 3.0)?));
    let geometry = Geometry::from(boxed);
    assert_eq!(geometry.downcast_ref::<Capsule>().map(Capsule::length), Some(3.0));
    assert!(geometry.downcast_ref::<Sphere>().is_none());
    near_all(geometry.local_aabb().min(), [-0.5, -2.0, -0.5]);

    let sum = Minkowski::new(Cone::new(1.0, 2.0)?, Segment::new([0.0; 3], [4.0, 0.0, 0.0])?);
    assert_eq!(Geometry::from(sum).downcast_ref(), Some(&sum));
    near_all(Geometry::from(sum).local_aabb().max(), [5.0, 1.0, 1.0]);
    assert_eq!(<[f32; 3]>::from(HalfSpace::new([0.0, 3.0, 4.0])?.normal()), [0.0, 0.6, 0.8]);

    let compound = Compound::new([Object::builder(sum).matrix(SHEAR).margin(0.5).build()?])?;
    let [child] = compound.children() else { panic!("one child was given") };
    assert_eq!((child.matrix(), child.margin()), (SHEAR, 0.5));
    assert_eq!(child.geometry().downcast_ref(), Some(&sum));
    Ok(())
}

#[test]
fn refusals_name_the_argument_and_the_value() {
    assert_says(Sphere::new(-0.1), &["radius", "-0.1"]);
    assert_says(Cylinder::new(1.0, f32::INFINITY), &["height", "inf"]);
    assert_says(Cuboid::new([1.0, f32::NAN, 1.0]), &["size", "NaN"]);
    assert_says(HalfSpace::new([0.0; 3]), &["normal", "length 0"]);
    assert_says(Polytope::new([[0.0; 3]; 0]), &["empty"]);
    assert_says(Polytope::new([[0.0; 3], [0.0, 3e12, 0.0]]), &["vertex 1", "3000000000000"]);
    assert_says(Polytope::from_indices(&[[0.0; 3]], [0, 8]), &["vertex 8"]);
    assert_says(Mesh::builder([[0.0; 3]]).build(), &["mesh", "empty"]);
    assert_says(Mesh::builder([[0.0; 3]]).segment([0, 77]).point(0).build(), &["vertex 77"]);
    assert_says(HeightField::new([2, 2], [1.0; 2], [0.0; 3]), &["3 heights", "4"]);
    assert_says(HeightField::new([2, 2], [1.0; 2], std::iter::repeat(0.0)), &["heights", "4"]);
    assert_says(HeightField::new([usize::MAX; 2], [1.0; 2], []), &["triangles", "limit"]);
    assert_says(Ray::new([0.0; 3], [f32::NAN; 3]), &["direction", "NaN"]);
    assert_says(Motion::linear([f32::NEG_INFINITY; 3]), &["motion", "-inf"]);
    assert_says(Accuracy::default().with_max_error(2.0), &["max_error", "2.0"]);
    assert_says(
        Object::builder(cube().geometry()).margin(-1.0).scale([0.0; 3]).build(),
        &["margin"],
    );
}

#[test]
fn a_refused_setter_changes_nothing() -> Result<(), Error> {
    let mut object = Object::builder(cube().geometry()).matrix(SHEAR).margin(0.5).build()?;
    let (mut flat, mut endless) = (SHEAR, SHEAR.map(f64::from));
    (flat[5], endless[13]) = (0.0, 1e300);
    assert_says(object.set_position([0.0, f32::NAN, 0.0]), &["position", "NaN"]);
    assert_says(object.set_scale([1.0, 1.0, 0.0]), &["scale", "0.0"]);
    assert_says(object.set_orientation([0.0; 4]), &["quaternion", "length 0"]);
    assert_says(object.set_margin(-2.0), &["margin", "-2.0"]);
    assert_says(object.set_matrix(flat), &["singular"]);
    assert_says(object.set_matrix_f64(endless), &["matrix", "1e300"]);
    assert_says(object.deform([[0.0; 3]]), &["convex", "mesh"]);
    assert_says(object.edit_heights(|_| Ok(())), &["convex", "height field"]);
    assert_says(object.nearest_point([f32::NAN; 3]), &["point", "NaN"]);
    assert_eq!((object.matrix(), object.margin()), (SHEAR, 0.5));
    object.set_position([1e9, -1e9, 1e9])
}

#[test]
fn compounds_have_limits() -> Result<(), Error> {
    assert_says(Compound::new(Vec::<Object>::new()), &["empty"]);
    assert_says(Compound::new([Object::new(HalfSpace::new([1.0; 3])?)]), &["half-space"]);
    let mut nested = cube();
    for _ in 0..MAX_COMPOUND_DEPTH {
        nested = at(Compound::new([nested])?, [1.0, 0.0, 0.0]);
    }
    near(nested.nearest_point([0.0; 3])?.distance, MAX_COMPOUND_DEPTH as f32 - 1.0);
    assert_says(Compound::new([nested]), &["depth", "17", "16"]);

    let many = Object::new(Compound::new(vec![cube(); 1000])?);
    assert_says(Compound::new(std::iter::repeat(&many)), &["leaves", "limit"]);
    let field = Object::new(HeightField::new([129, 129], [1.0; 2], vec![0.0; 129 * 129])?);
    assert_says(Compound::new(std::iter::repeat(&field)), &["parts", "limit"]);

    let speck = |geometry: Geometry| Object::builder(geometry).scale([1e-6; 3]).build();
    let inner = Compound::new([speck(cube().geometry().clone())?])?;
    assert_says(Compound::new([speck(inner.into())?]), &["combined scale"]);
    Ok(())
}
