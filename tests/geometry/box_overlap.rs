//! Whether two boxes touch, against their separating axes in `f64`.

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::shape::Cuboid;
use graze3d::{Accuracy, Object};

use crate::random::Random;
use crate::sites::{columns, each_site};
use crate::vector::{Vector, ZERO, wide};

/// Stout, flat, long, or far larger than the other.
fn cuboid(length: f32, random: &mut Random) -> Cuboid {
    let mut side =
        || length * random.between(0.3, 1.0) * [0.0, 1e-3, 1e3, 1.0][random.below(12).min(3)];
    Cuboid::new([side(), side(), side()]).unwrap()
}

/// The widest gap along a separating axis, with the second box moved by `shift`.
fn gaps(pair: [&Object; 2]) -> impl Fn(Vector) -> f64 + use<> {
    let [own, other] = pair.map(columns);
    let mut axes = vec![];
    for at in 0..3 {
        axes.extend([own, other].map(|edges| edges[at].cross(edges[(at + 1) % 3])));
        axes.extend(other[..3].iter().map(|&edge| own[at].cross(edge)));
    }
    let reach = |object: &Object, axis: Vector| {
        let size: [f32; 3] = object.geometry().downcast_ref::<Cuboid>().unwrap().size().into();
        let sides = columns(object).into_iter().zip(size);
        sides.map(|(edge, side)| edge.dot(axis).abs() * f64::from(side) / 2.0).sum::<f64>()
    };
    let axes = axes.into_iter().map(Vector::unit).filter(|&axis| axis != ZERO);
    let axes: Vec<_> =
        axes.map(|axis| (axis, reach(pair[0], axis) + reach(pair[1], axis))).collect();
    move |shift| {
        let gap =
            |&(axis, reach): &(Vector, f64)| (other[3] - own[3] + shift).dot(axis).abs() - reach;
        axes.iter().map(gap).fold(f64::MIN, f64::max)
    }
}

#[test]
fn boxes_that_all_but_touch_are_told_apart() {
    let mut counts = [0; 2];
    each_site(2000, |site, random| {
        let (first, mut second) = (site.place(random, cuboid), site.place(random, cuboid));
        // Edges that are parallel or nearly so have cross products that are all rounding.
        let tilt = random.direction() * [0.0, 1e-7, 1e-5, 1e-3][random.below(4)];
        let spin = Vector3::y() * [0.0, 0.6][random.below(2)];
        if random.below(3) > 0 {
            let turn = first.orientation() * UnitQuaternion::new(tilt) * UnitQuaternion::new(spin);
            second.set_orientation(turn).unwrap();
        }
        let (way, gap) = (wide(random.direction() * site.size), gaps([&first, &second]));
        let (mut inside, mut outside) = (0.0, 1e4);
        for _ in 0..50 {
            let middle = (inside + outside) / 2.0;
            *(if gap(way * middle) > 0.0 { &mut outside } else { &mut inside }) = middle;
        }
        let tolerance = [f32::EPSILON, 1e-3][random.below(2)];
        let accuracy = Accuracy::default().with_tolerance(tolerance).unwrap();
        for step in [0.0, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.5].into_iter().flat_map(|s| [s, -s])
        {
            second
                .set_position((wide(site.center) + way * (inside * (1.0 + step))).narrow())
                .unwrap();
            let (gap, own) = (gaps([&first, &second])(ZERO), first.with_accuracy(accuracy));
            let touches = own.intersects(&second);
            assert_eq!(touches, own.distance(&second) == 0.0, "{gap} {first:?} {second:?}");
            assert_eq!(touches, second.with_accuracy(accuracy).intersects(&first));
            let sizes = [&first, &second].map(|one| (one.aabb().max() - one.aabb().min()).norm());
            let allowed = f64::from(tolerance * sizes[0].min(sizes[1]) + 1e-7 * site.size);
            assert!(if touches { gap <= allowed } else { gap > 0.0 }, "{gap} {first:?} {second:?}");
            counts[usize::from(touches)] += 1;
        }
    });
    assert!(counts[0] < 4 * counts[1] && counts[1] < 4 * counts[0], "{counts:?}");
}
