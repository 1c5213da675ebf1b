//! Frusta, against the camera that they describe.

use nalgebra::{Isometry3, Matrix4, Point3, Vector3};

use super::*;
use crate::Error;

#[test]
fn every_projection_sees_what_its_camera_sees() {
    let mut random = Random(11);
    let view = Isometry3::new(Vector3::new(3.0, -2.0, 5.0), Vector3::new(0.3, 1.1, -0.4));
    let near = 0.5;
    for (perspective, far) in [(true, 8.0), (true, f32::INFINITY), (false, 8.0)] {
        for (at_near, at_far) in [(-1.0, 1.0), (1.0, -1.0), (0.0, 1.0), (1.0, 0.0f32)] {
            let mut projection = Matrix4::from_diagonal(&[0.5, 0.25, 0.0, 1.0].into());
            if perspective {
                let shift = (at_near - at_far) / (1.0 / near - 1.0 / far);
                (projection.m33, projection.m34) = (shift / far - at_far, shift);
                (projection.m43, projection.m44) = (-1.0, 0.0);
            } else {
                let slope = (at_far - at_near) / (far - near);
                (projection.m33, projection.m34) = (-slope, at_near - slope * near);
            }
            let matrix = projection * view.to_homogeneous();
            let frustum = if at_near + at_far == 0.0 {
                Frustum::from_opengl_matrix(matrix).unwrap()
            } else {
                Frustum::from_zero_to_one_matrix(matrix).unwrap()
            };
            assert_eq!(frustum.planes().len(), if far.is_finite() { 6 } else { 5 });
            for case in 0..900 {
                let seen = (random.vector() * [1.0, 10.0, 1e8][case % 3]).to_point();
                let spread = if perspective { -seen.z } else { 1.0 };
                let shows = (near..=far).contains(&-seen.z)
                    && seen.x.abs() <= 2.0 * spread
                    && seen.y.abs() <= 4.0 * spread;
                let world: Point3<f32> = view.inverse_transform_point(&seen);
                let expected = if shows { Containment::Inside } else { Containment::Outside };
                assert_eq!(frustum.classify(&Aabb::new(world, world).unwrap()), expected);
            }
        }
    }
}

#[test]
fn touching_a_plane_counts() {
    fn check<V: BoundingVolume>() {
        let rod = V::from_points([[0.0, 1.0, 0.0], [0.0, 3.0, 0.0]]).unwrap();
        let class = |plane: [f32; 4]| Frustum::from_planes([plane]).unwrap().classify(&rod);
        assert_eq!(class([0.0, 3.0, 0.0, -3.0]), Containment::Inside);
        assert_eq!(class([0.0, 3.0, 0.0, -9.0]), Containment::Crossing);
        assert_eq!(class([0.0, 3.0, 0.0, -9.00001]), Containment::Outside);
    }
    check::<Aabb>();
    check::<BoundingSphere>();
    check::<Obb>();
    check::<Dop26>();
}

#[test]
fn bad_planes_and_matrices_are_refused() {
    assert!(matches!(Frustum::from_planes([[0.0; 4]; 0]), Err(Error::Empty { .. })));
    assert!(matches!(Frustum::from_planes([[0.0, 0.0, 0.0, 1.0]]), Err(Error::ZeroLength { .. })));
    let endless = core::iter::repeat([1.0; 4]);
    assert!(matches!(Frustum::from_planes(endless), Err(Error::TooMany { .. })));
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        assert!(Frustum::from_planes([[1.0, 0.0, 0.0, bad]]).is_err());
        assert!(matches!(Frustum::from_opengl_matrix([bad; 16]), Err(Error::OutOfRange { .. })));
    }
    let column = [0.1, 0.7, 0.3, 0.9];
    for flat in [[[0.0; 4]; 4], [column, [0.2, 0.6, 1.3, 0.4], [1.7, 0.3, 0.8, 0.1], column]] {
        assert!(matches!(Frustum::from_zero_to_one_matrix(flat), Err(Error::Singular { .. })));
    }
}
