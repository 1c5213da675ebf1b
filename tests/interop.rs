//! Other maths libraries get in and out by plain arrays, and by mint.

use std::f32::consts::FRAC_PI_2;

use glam::{DMat4, Mat4, Quat, Vec3};
use graze3d::bounds::{Aabb, BoundingSphere, BoundingVolume, Frustum, Obb};
use graze3d::shape::{Cuboid, HalfSpace, Mesh, Point, Polytope, Segment, Sphere, Triangle};
use graze3d::{Error, Motion, Object, Ray, Scene, rotation};

const CORNERS: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];
const POSITION: Vec3 = Vec3::new(1.0, -2.0, 3.0);
const SCALE: Vec3 = Vec3::new(2.0, 0.5, 3.0);

fn turn() -> Quat {
    Quat::from_rotation_y(0.3) * Quat::from_rotation_x(-0.7) * Quat::from_rotation_z(1.1)
}

fn placement() -> Mat4 {
    Mat4::from_scale_rotation_translation(SCALE, turn(), POSITION)
}

#[track_caller]
fn near(actual: impl Into<[f32; 3]>, expected: Vec3) {
    let actual = Vec3::from_array(actual.into());
    assert!(actual.abs_diff_eq(expected, 1e-5), "{actual} is not {expected}");
}

#[test]
fn placements_mean_what_they_do_in_glam() -> Result<(), Error> {
    let object = Object::builder(Sphere::new(1.0)?).position(POSITION.to_array());
    let mut object = object.orientation(turn().to_array()).scale(SCALE.to_array()).build()?;
    assert!(Mat4::from_cols_array(&object.matrix()).abs_diff_eq(placement(), 1e-6));
    assert_eq!(Quat::from_array(object.orientation().coords.into()), turn());
    near(object.to_world([1.0; 3])?, placement().transform_point3(Vec3::ONE));
    near(object.to_local([1.0; 3])?, placement().inverse().transform_point3(Vec3::ONE));

    let angles = rotation::from_yaw_pitch_roll(0.3, -0.7, 1.1)?;
    assert!(Quat::from_array(angles.coords.into()).abs_diff_eq(turn(), 1e-6));
    let about_z = rotation::from_axis_angle([0.0, 0.0, 2.0], 1.1)?;
    assert!(Quat::from_array(about_z.coords.into()).abs_diff_eq(Quat::from_rotation_z(1.1), 1e-6));

    object.set_matrix(Mat4::IDENTITY.to_cols_array())?;
    object.set_matrix(placement().to_cols_array_2d())?;
    near(object.scale(), SCALE);
    near(object.position(), POSITION);
    object.set_matrix_f64(placement().as_dmat4().to_cols_array())?;
    assert_eq!(DMat4::from_cols_array(&object.matrix_f64()), placement().as_dmat4());
    Ok(())
}

#[test]
fn shapes_and_volumes_take_arrays() -> Result<(), Error> {
    let corners @ [x, y, z] = CORNERS.map(|corner| corner.to_array());
    near(Point::new(x)?.position(), Vec3::X);
    near(Segment::new(x, y)?.vertices()[1], Vec3::Y);
    near(Triangle::new(x, y, z)?.vertices()[2], Vec3::Z);
    near(Cuboid::new(SCALE.to_array())?.size(), SCALE);
    near(HalfSpace::new(z)?.normal(), Vec3::Z);
    near(Polytope::new(corners)?.vertices()[1], Vec3::Y);
    near(Polytope::from_indices(&corners, [2])?.vertices()[0], Vec3::Z);
    let mut mesh = Mesh::from_triangles(corners, [[0, 1, 2]])?;
    mesh.deform([z, x, y])?;
    near(mesh.vertices()[0], Vec3::Z);

    near(Aabb::new([0.0; 3], y)?.max(), Vec3::Y);
    near(BoundingSphere::new(x, 1.0)?.center(), Vec3::X);
    assert!(Obb::from_points(corners)?.contains_point(y)?);
    Ok(())
}

#[test]
fn queries_take_arrays() -> Result<(), Error> {
    let (mut scene, ball) = (Scene::new(), Object::new(Sphere::new(1.0)?));
    let ahead = Object::builder(ball.geometry()).position([0.0, 0.0, -5.0]).build()?;
    let id = scene.insert(ahead.clone(), ());
    let hit = ahead.cast_ray(&Ray::new([0.0; 3], Vec3::NEG_Z.to_array())?).expect("straight ahead");
    near(hit.point, Vec3::NEG_Z * 4.0);
    near(hit.normal, Vec3::Z);
    assert!(scene.cast_ray(&Ray::between([0.0; 3], [0.0, 0.0, -3.9])?).is_none());
    let swept = ball.sweep(&Motion::linear([0.0, 0.0, -6.0])?, &ahead).expect("in the way");
    near(swept.point, Vec3::NEG_Z * 4.0);
    near(ball.nearest_point([3.0, 0.0, 0.0])?.point, Vec3::X);
    assert!(scene.query().containing_point([0.0, 0.5, -5.0])?.eq([id]));

    scene.insert(Object::builder(ball.geometry()).position([0.0, 0.0, 5.0]).build()?, ());
    let camera = graze3d::nalgebra::Perspective3::new(1.0, FRAC_PI_2, 0.1, 100.0);
    let columns: [[f32; 4]; 4] = camera.to_homogeneous().into();
    let frustum = Frustum::from_opengl_matrix(Mat4::from_cols_array_2d(&columns).to_cols_array())?;
    assert!(scene.query().in_frustum(&frustum).eq([id]));
    Ok(())
}

#[cfg(feature = "mint")]
#[test]
fn glam_makes_the_round_trip_through_mint() -> Result<(), Error> {
    use graze3d::nalgebra::{Point3, Vector3};
    use mint::{ColumnMatrix4, Quaternion, RowMatrix4};

    let (point, vector) = (mint::Point3::<f32>::from, mint::Vector3::<f32>::from);
    let point_out = |point: Point3<f32>| Vec3::from(Into::<mint::Point3<f32>>::into(point));
    let vector_out = |vector: Vector3<f32>| Vec3::from(Into::<mint::Vector3<f32>>::into(vector));

    let mesh = Mesh::from_triangles(CORNERS.map(point), [[0, 1, 2]])?;
    let object = Object::builder(mesh).position(point(POSITION)).scale(vector(SCALE));
    let mut object = object.orientation(Quaternion::from(turn())).build()?;
    assert_eq!((point_out(object.position()), vector_out(object.scale())), (POSITION, SCALE));
    assert_eq!(Quat::from(Into::<Quaternion<f32>>::into(object.orientation())), turn());

    let [a, b, c] = CORNERS.map(|corner| placement().transform_point3(corner));
    let (middle, normal) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize());
    let hit = object.cast_ray(&Ray::new(point(middle + normal), vector(-normal))?).expect("a hit");
    near(point_out(hit.point), middle);
    near(vector_out(hit.normal), normal);

    let matrix_out = |object: &Object| Mat4::from(ColumnMatrix4::from(object.matrix()));
    object.set_matrix(ColumnMatrix4::from(placement()))?;
    assert_eq!(matrix_out(&object), placement());
    object.set_matrix(RowMatrix4::from(Mat4::from_translation(POSITION)))?;
    assert_eq!(matrix_out(&object), Mat4::from_translation(POSITION));
    object.set_matrix_f64(ColumnMatrix4::from(placement().as_dmat4()))?;
    assert_eq!(matrix_out(&object), placement());
    Ok(())
}

macro_rules! glam_goes_in_as_it_is {
    ($glam:ident, $feature:literal) => {
        #[cfg(feature = $feature)]
        #[test]
        fn $glam() -> Result<(), Error> {
            use ::$glam::{Affine3A, Mat4, Quat, Vec3, Vec3A};

            let (position, scale) = (Vec3::new(1.0, -2.0, 3.0), Vec3A::new(2.0, 0.5, 3.0));
            let turn = Quat::from_xyzw(0.1, 0.7, -0.5, 0.5);
            let affine = Affine3A::from_scale_rotation_translation(scale.into(), turn, position);
            let matrix = Mat4::from(affine);

            let ball = || Sphere::new(1.0).map(Object::builder);
            let parts = ball()?.position(position).orientation(turn).scale(scale).build()?;
            let mut objects =
                vec![parts, ball()?.matrix(matrix).build()?, ball()?.matrix(affine).build()?];
            objects.extend([ball()?.build()?, ball()?.build()?]);
            objects[3].set_matrix_f64(matrix.as_dmat4())?;
            objects[4].set_matrix_f64(affine.as_daffine3())?;
            for object in objects {
                assert!(Mat4::from_cols_array(&object.matrix()).abs_diff_eq(matrix, 1e-5));
                let (back, corner): (Quat, Vec3A) =
                    (object.orientation().into(), object.to_world(Vec3A::ONE)?.into());
                assert!(back.dot(turn).abs() > 1.0 - 1e-6);
                assert!(corner.abs_diff_eq(affine.transform_point3a(Vec3A::ONE), 1e-5));
            }

            let mesh = Object::new(Mesh::from_triangles(Vec3::AXES, [[0, 1, 2]])?);
            let hit = mesh.cast_ray(&Ray::new(Vec3::ONE, Vec3A::NEG_ONE)?).expect("its middle");
            let (point, normal): (Vec3, Vec3) = (hit.point.into(), hit.normal.into());
            assert!(point.abs_diff_eq(Vec3::ONE / 3.0, 1e-6));
            assert!(normal.abs_diff_eq(Vec3::ONE.normalize(), 1e-6));
            Ok(())
        }
    };
}
glam_goes_in_as_it_is!(glam032, "glam032");
glam_goes_in_as_it_is!(glam033, "glam033");
