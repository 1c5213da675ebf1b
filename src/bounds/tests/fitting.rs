//! How tight the fitted spheres and boxes are.

use super::*;

fn sorted(half: Vec3) -> Vec3 {
    let mut values = half.to_array();
    values.sort_by(f64::total_cmp);
    values.into()
}

#[test]
fn a_placed_cuboid_is_its_own_box() {
    let mut random = Random(6);
    for _ in 0..300 {
        let scale = random.vector().map(|value| libm::pow(100.0, value.abs()).copysign(value));
        let axes = random.rotation().scaled(scale);
        let object = Mock { axes, ..Mock::cuboid(random.vector(), axes, Vec3::splat(1.0)) };
        assert!((Obb::fit(&object).half - scale.abs()).abs().largest() < 1e-10);
    }
}

#[test]
fn diagonal_rods_slabs_and_bricks_are_found() {
    let mut random = Random(7);
    let sizes = [
        [0.05, 0.05, 5.0],
        [1e-4, 3e-4, 9.0],
        [0.01, 3.0, 5.0],
        [0.0, 2.0, 2.0],
        [1.0, 2.0, 3.0],
        [1.0; 3],
    ];
    for half in sizes.map(Vec3::from) {
        for _ in 0..300 {
            let fitted = Obb::fit(&Mock::cuboid(random.vector(), random.rotation(), half));
            let error = (sorted(fitted.half) - half * 1.01).largest();
            // The search stops once it gains less than a millionth of the area.
            assert!(error < 1e-5, "{half:?} {:?}", fitted.half);
        }
    }
}

#[test]
fn a_diagonal_capsule_is_found() {
    let mut random = Random(8);
    for _ in 0..200 {
        let tip = random.vector().unit_or_up() * 5.0;
        let half = sorted(Obb::fit(&Mock::new([-tip, tip], 0.1)).half);
        assert!(half.y < 0.105 && half.z < 5.1001, "{half:?}");
    }
}

#[test]
fn spheres_are_close_to_the_least() {
    let mut random = Random(9);
    for case in 0..300 {
        // A triangle on a great circle fixes the least sphere; the other points are inside it.
        let (center, turn) = (random.vector(), random.rotation());
        let rim = [0.0, 2.0, 4.0].map(|angle| Vec3::new(libm::cos(angle), libm::sin(angle), 0.0));
        let inner = (0..case % 20).map(|_| random.vector() * 0.57);
        let points: Vec<_> = inner.chain(rim).map(|point| center + turn * point).collect();
        let margin = [0.0, 0.5, 100.0][case % 3];
        let radius = f64::from(BoundingSphere::fit(&Mock::new(points, margin)).radius());
        assert!((1.0 - 1e-9..1.02).contains(&(radius / (1.0 + margin))), "{radius}");
    }
    let ball = BoundingSphere::fit(&Mock::new([Vec3::new(1.0, 2.0, 3.0)], 0.5));
    assert_eq!(ball, BoundingSphere::new([1.0, 2.0, 3.0], 0.5).unwrap());
}

#[test]
fn what_is_read_back_still_holds_the_object() {
    let mut random = Random(10);
    for case in 0..660 {
        let object = random.object(case);
        let (sphere, fitted) = (BoundingSphere::fit(&object), Obb::fit(&object));
        assert!(object.radius_about(sphere.center().into()) <= f64::from(sphere.radius()));
        let read = Obb {
            center: fitted.center().into(),
            axes: Mat3::from_quaternion(fitted.orientation().coords.data.0[0].map(f64::from)),
            half: Vec3::from(fitted.size()) * 0.5,
        };
        for axis in read.axes.columns() {
            assert!(read.holds(object.support(axis)) && read.holds(object.support(-axis)));
        }
    }
}
