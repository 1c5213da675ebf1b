//! Mass properties, held to closed forms and to Monte Carlo integration.

use std::f32::consts::PI;

use graze3d::nalgebra::{Matrix3, Point3, Vector3};
use graze3d::shape::*;
use graze3d::{Geometry, MassProperties, Object};

use crate::random::Random;
use crate::solids::*;
use crate::{Note, rounds};

/// The volume, the centre, and the inertia at density 1.
type Expected = (f32, Point3<f32>, Matrix3<f32>);

fn weighed(object: &Object) -> Expected {
    let MassProperties { volume, center, inertia, .. } = object.mass_properties(1.0).unwrap();
    (volume, center, inertia)
}

#[track_caller]
fn check(object: &Object, (volume, center, inertia): Expected, share: f32) {
    let found = object.mass_properties(2.0).unwrap();
    let radius = (inertia.trace() / volume).sqrt();
    let errors = [
        (found.volume / volume - 1.0).abs(),
        (found.center - center).norm() / radius,
        (found.inertia / 2.0 - inertia).amax() / inertia.amax(),
    ];
    assert!(errors.iter().all(|&error| error <= share), "{errors:?} for {object:?}");
    assert_eq!(found.mass, 2.0 * found.volume);
    let axes = found.principal_axes.to_rotation_matrix().into_inner();
    let rebuilt = axes * Matrix3::from_diagonal(&found.principal_inertia) * axes.transpose();
    assert!((rebuilt - found.inertia).amax() <= 1e-5 * found.inertia.amax(), "{found:?}");
    assert!(found.principal_inertia.as_slice().is_sorted());
}

/// From each axis's squared radius of gyration.
fn upright(volume: f32, height: f32, gyration: [f32; 3]) -> Expected {
    (volume, [0.0, height, 0.0].into(), Matrix3::from_diagonal(&gyration.into()) * volume)
}

fn grown(geometry: impl Into<Geometry>, margin: f32) -> Object {
    Object::builder(geometry).margin(margin).build().unwrap()
}

/// Counts the points of a Halton sequence that the object encloses.
fn integrated(object: &Object) -> Expected {
    const POINTS: u32 = 40_000;
    let halton = |index: u32, base: u32| {
        let digits =
            std::iter::successors(Some(index), |rest| (*rest >= base).then_some(rest / base));
        digits
            .zip(1..)
            .map(|(rest, place)| (rest % base) as f32 / (base as f32).powi(place))
            .sum::<f32>()
    };
    let (low, size) = (object.aabb().min(), object.aabb().max() - object.aabb().min());
    let points = (1..=POINTS).map(|index| {
        low + size.component_mul(&Vector3::from([2, 3, 5].map(|base| halton(index, base))))
    });
    let inside = points.filter(|&point| object.encloses_point(point).unwrap());
    let inside: Vec<Vector3<f64>> = inside.map(|point| point.coords.cast()).collect();
    let (each, center) =
        (size.product() / POINTS as f32, inside.iter().sum::<Vector3<f64>>() / inside.len() as f64);
    let about =
        |arm: Vector3<f64>| Matrix3::identity() * arm.norm_squared() - arm * arm.transpose();
    let inertia: Matrix3<f64> = inside.iter().map(|point| about(point - center)).sum();
    (each * inside.len() as f32, center.cast::<f32>().into(), inertia.cast::<f32>() * each)
}

/// Turned, stretched, sheared and mirrored.
fn skewed(geometry: &Geometry, margin: f32, random: &mut Random) -> Object {
    let columns =
        Matrix3::identity() + Matrix3::from_columns(&[(); 3].map(|()| random.in_cube(0.3)));
    let linear = random.orientation().to_rotation_matrix() * columns * [1.0, -1.0][random.below(2)];
    let matrix = linear.to_homogeneous().append_translation(&random.in_cube(5.0));
    let elements: [f32; 16] = matrix.as_slice().try_into().unwrap();
    Object::builder(geometry).matrix(elements).margin(margin).build().unwrap()
}

/// The same shape, known only by its support.
fn opaque(shape: impl Shape) -> Geometry {
    Minkowski::new(shape, Sphere::new(0.0).unwrap()).into()
}

const STEP: [Block; 3] =
    [[[0.0; 3], [1.0; 3]], [[1.0, 0.0, 0.0], [2.0, 1.0, 1.0]], [[0.0, 1.0, 0.0], [1.0, 2.0, 1.0]]];

#[test]
fn primitives_match_the_tables() {
    let corners = blocks(&[[[-0.5, -1.0, -1.5], [0.5, 1.0, 1.5]]]);
    let brick = upright(6.0, 0.0, [13.0 / 12.0, 10.0 / 12.0, 5.0 / 12.0]);
    // A tube of volume 2π and a ball of 4π/3, whose halves are 1 from the middle.
    let (tube, ball) = (0.6, 0.4);
    let across = tube * (3.0 + 4.0) / 12.0 + ball * (0.4 + 1.0 + 0.75);
    let capsule = upright(10.0 * PI / 3.0, 0.0, [across, tube * 0.5 + ball * 0.4, across]);
    let (cone, cylinder) = (Cone::new(2.0, 4.0).unwrap(), Cylinder::new(2.0, 3.0).unwrap());
    let shapes: [(Box<dyn Shape>, Expected); 6] = [
        (Box::new(Sphere::new(2.0).unwrap()), upright(32.0 * PI / 3.0, 0.0, [1.6; 3])),
        (Box::new(Cuboid::new([1.0, 2.0, 3.0]).unwrap()), brick),
        (Box::new(Polytope::new(corners.concat()).unwrap()), brick),
        (Box::new(cylinder), upright(12.0 * PI, 0.0, [1.75, 2.0, 1.75])),
        (Box::new(cone), upright(16.0 * PI / 3.0, -1.0, [1.2; 3])),
        (Box::new(Capsule::new(1.0, 2.0).unwrap()), capsule),
    ];
    for (shape, expected) in shapes {
        let shape: std::sync::Arc<dyn Shape> = shape.into();
        check(&Object::new(shape.clone()), expected, 1e-6);
        check(&Object::new(opaque(shape)), expected, 3e-3);
    }
    check(&Object::new(mesh(&corners)), brick, 1e-6);
    check(&Object::new(Voxels::new([2, 4, 3], [0.5, 0.5, 1.0], |_| true).unwrap()), brick, 1e-6);

    let ends = [[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
    check(&grown(Polytope::new(ends).unwrap(), 1.0), capsule, 1e-6);
    check(&grown(Capsule::new(0.25, 2.0).unwrap(), 0.75), capsule, 1e-6);
    check(&grown(Cylinder::new(0.0, 2.0).unwrap(), 1.0), capsule, 1e-6);
    check(&grown(Cone::new(0.0, 2.0).unwrap(), 1.0), capsule, 1e-6);
    check(&grown(Cuboid::new([0.0, 2.0, 0.0]).unwrap(), 1.0), capsule, 1e-6);
    check(&grown(Mesh::builder(ends).segment([0, 1]).build().unwrap(), 1.0), capsule, 5e-3);
}

#[test]
fn a_rounded_box_is_the_sum_of_its_slabs_tubes_and_ball() {
    let (size, margin) = ([1.0f32, 2.0, 3.0], 0.5f32);
    let (disc, ball) = (PI * margin.powi(2), 4.0 / 3.0 * PI * margin.powi(3));
    // The volume, and the integral of the square of one coordinate.
    let along = |axis: usize| {
        let [a, b, c] = [0, 1, 2].map(|turn| size[(axis + turn) % 3]);
        let middle = b * c + 2.0 * margin * (b + c) + disc;
        let ends = [
            (2.0 * margin * b * c, margin / 2.0, margin.powi(2) / 3.0),
            (disc * (b + c), 4.0 * margin / (3.0 * PI), margin.powi(2) / 4.0),
            (ball, 3.0 * margin / 8.0, margin.powi(2) / 5.0),
        ];
        ends.iter().fold((middle * a, middle * a.powi(3) / 12.0), |sum, (volume, mean, square)| {
            (sum.0 + volume, sum.1 + volume * (a * a / 4.0 + a * mean + square))
        })
    };
    let (volume, [x, y, z]) = (along(0).0, [0, 1, 2].map(|axis| along(axis).1 / along(0).0));
    let expected = upright(volume, 0.0, [y + z, z + x, x + y]);
    let cube = Geometry::from(Cuboid::new([1.0; 3]).unwrap());
    let soup = blocks(&[[[-0.5; 3], [0.5; 3]]]);
    let voxels = Voxels::new([2; 3], [0.5; 3], |_| true).unwrap();
    for (geometry, share) in [(cube, 1e-5), (mesh(&soup).into(), 5e-3), (voxels.into(), 5e-3)] {
        for scale in [size, [-1.0, 2.0, 3.0]] {
            check(
                &Object::builder(&geometry).scale(scale).margin(margin).build().unwrap(),
                expected,
                share,
            );
        }
    }
}

#[test]
fn every_kind_matches_monte_carlo_under_shear_mirroring_and_margins() {
    let mut random = Random(1);
    let rock = Polytope::new((0..12).map(|_| random.direction())).unwrap();
    let (ball, cone) = (Sphere::new(0.7).unwrap(), Cone::new(0.8, 1.5).unwrap());
    let apart =
        Object::builder(rock.clone()).position([2.8, 0.0, 0.0]).margin(0.1).build().unwrap();
    let kinds: [Geometry; 11] = [
        ball.into(),
        Capsule::new(0.5, 1.0).unwrap().into(),
        Cuboid::new([1.0, 2.0, 0.8]).unwrap().into(),
        Cylinder::new(0.8, 1.0).unwrap().into(),
        cone.into(),
        rock.clone().into(),
        Hull::new(rock, cone).into(),
        mesh(&blocks(&STEP)).into(),
        mesh(&torus([12, 6], 0.5)).into(),
        Voxels::new([4; 3], [0.4; 3], |[x, y, z]| (x + 2 * y + z * z) % 3 != 0).unwrap().into(),
        Compound::new([Object::new(ball), apart]).unwrap().into(),
    ];
    for (geometry, _) in
        kinds.iter().flat_map(|kind| (0..rounds(1)).map(move |round| (kind, round)))
    {
        for margin in [0.0, 0.2] {
            let object = skewed(geometry, margin, &mut random);
            check(&object, integrated(&object), 0.015);
        }
    }
    let flat = Polytope::new([[0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.5]]).unwrap();
    for object in [grown(cone, 0.4), grown(Cylinder::new(1.0, 0.3).unwrap(), 0.4), grown(flat, 0.4)]
    {
        check(&object, integrated(&object), 0.01);
    }
}

#[test]
fn the_approximations_match_the_closed_forms_at_any_proportions() {
    let mut random = Random(2);
    for (size, margin) in
        [([1.0; 3], 1e-3), ([1.0, 1e-4, 1.0], 1e-4), ([1e-3, 1.0, 1e-3], 1e-3), ([1e-3; 3], 5.0)]
    {
        let _note = Note(format!("{size:?} {margin}"));
        let rock = Polytope::new(
            (0..20).map(|_| random.direction().component_mul(&Vector3::<f32>::from(size))),
        )
        .unwrap();
        let mut closed = Mesh::builder(rock.vertices().iter().copied());
        for face in rock.faces() {
            closed = closed.polygon(face.iter().copied());
        }
        for margin in [0.0, margin] {
            let placed = |geometry: Geometry| skewed(&geometry, margin, &mut Random(3));
            let exact = weighed(&placed(rock.clone().into()));
            check(&placed(opaque(rock.clone())), exact, 0.01);
            check(&placed(closed.clone().build().unwrap().into()), exact, 0.01);
        }
    }
}

#[test]
fn a_spoiled_or_far_off_mesh_weighs_the_same() {
    let ring = torus([24, 10], 0.4);
    let clean = weighed(&Object::new(mesh(&ring)));
    assert!((clean.0 / (2.0 * PI * PI * 0.16) - 0.93).abs() < 0.02);
    for (name, soup) in spoiled(&ring) {
        let _note = Note(name.into());
        check(&Object::new(mesh(&soup)), clean, 1e-5);
    }
    let (volume, center, inertia) = weighed(&Object::new(mesh(&blocks(&STEP))));
    assert_eq!((volume, center), (3.0, [5.0 / 6.0, 5.0 / 6.0, 0.5].into()));
    let away = Vector3::repeat(4e6);
    check(
        &Object::new(mesh(&moved(&blocks(&STEP), |at| at + away))),
        (volume, center + away, inertia),
        1e-6,
    );

    // Rounding bends each polygon into a thin solid.
    let (turn, cube) = (Random(4).orientation(), blocks(&STEP[..1]));
    let quads = cube
        .chunks(2)
        .map(|pair| [pair[0][0], pair[0][1], pair[0][2], pair[1][2]].map(|at| turn * at));
    let cube =
        quads.fold(MeshBuilder::default(), MeshBuilder::polygon_from_points).build().unwrap();
    assert!((weighed(&Object::new(cube)).0 - 1.0).abs() < 1e-5);
}

#[test]
fn a_cavity_subtracts_and_a_mirrored_piece_adds() {
    let volume = |soups: &[Soup]| weighed(&Object::new(mesh(&soups.concat()))).0;
    let small = |low: f32| flipped(&blocks(&[[[low, low, 0.25], [low + 0.5, low + 0.5, 0.75]]]), 1);
    assert_eq!(volume(&[blocks(&STEP), small(0.25)]), 2.875);
    assert_eq!(volume(&[blocks(&STEP), small(1.25)]), 3.125);
    let same_base = [[[0.0; 3], [1.0; 3]], [[0.0; 3], [1.0, 2.0, 1.0]]];
    assert_eq!(volume(&[blocks(&same_base)]), 3.0);
}

#[test]
fn pieces_that_touch_add_up_whichever_way_each_faces() {
    for seed in 0..rounds(40) {
        let (_note, mut random) = (Note(format!("{seed}")), Random(seed));
        let (turn, mut soup, mut cubes) = (random.orientation(), Soup::new(), Vec::new());
        for cell in (0..27u8).map(|index| [index % 3, index / 3 % 3, index / 9]) {
            if cell != [1; 3] && random.below(4) != 0 {
                continue;
            }
            let [low, high] = [0.0, 1.0].map(|side| cell.map(|at| f32::from(at) + side));
            // Swapping two ends mirrors the cube, and changes the diagonals of its faces.
            let (mut block, axis) = ([low, high], random.below(6));
            if axis < 3 {
                (block[0][axis], block[1][axis]) = (high[axis], low[axis]);
            }
            let cube = moved(&blocks(&[block]), |at| turn * at);
            soup.extend(match seed % 3 {
                0 => cube,
                1 => flipped(&cube, 2 + random.below(3)),
                _ => [flipped(&cube, 1), cube].concat(),
            });
            let center = turn * (Point3::from(low) + Vector3::repeat(0.5));
            let placed = Object::builder(Cuboid::new([1.0; 3]).unwrap()).orientation(turn);
            cubes.push(placed.position(center).build().unwrap());
        }
        let expected = weighed(&Object::new(Compound::new(cubes).unwrap()));
        check(&Object::new(mesh(&soup)), expected, 1e-5);
    }
    // Mirror images that overlap, and share the vertices in the mirror.
    let leaning = moved(&blocks(&STEP[..1]), |at| at - Vector3::x() * (0.375 * at.y + 0.25 * at.z));
    let twins = [moved(&leaning, |at| [-at.x, at.y, at.z].into()), leaning].concat();
    assert!((weighed(&Object::new(mesh(&twins))).0 - 2.0).abs() < 1e-6);
}

#[test]
fn flat_voxels_with_a_margin_weigh_as_a_flat_box() {
    for size in [[1.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.0, 1.0, 1e-12]] {
        let flat = Voxels::new([2; 3], size, |_| true).unwrap();
        let whole = Cuboid::new(size.map(|side| 2.0 * side)).unwrap();
        let expected = weighed(&skewed(&whole.into(), 0.01, &mut Random(5)));
        check(&skewed(&flat.into(), 0.01, &mut Random(5)), expected, 0.01);
    }
}

#[test]
fn what_has_no_volume_has_no_mass() {
    let flat: [Geometry; 5] = [
        Sphere::new(0.0).unwrap().into(),
        Cuboid::new([1.0, 0.0, 1.0]).unwrap().into(),
        Polytope::new([[-1.0, -1.0, -1.0], [1.0, 1.0, 1.0], [0.3, 0.1, 0.7]]).unwrap().into(),
        opaque(Cylinder::new(1.0, 0.0).unwrap()),
        Voxels::new([2; 3], [1.0; 3], |_| false).unwrap().into(),
    ];
    for geometry in flat {
        let object = Object::builder(geometry).position([1.0, 2.0, 3.0]).build().unwrap();
        assert_eq!(weighed(&object), (0.0, [1.0, 2.0, 3.0].into(), Matrix3::zeros()), "{object:?}");
    }
}

#[test]
fn errors_name_their_cause() {
    let cause = |geometry: Geometry, density| {
        Object::new(geometry).mass_properties(density).unwrap_err().to_string()
    };
    let ball = || Geometry::from(Sphere::new(1.0).unwrap());
    for density in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(cause(ball(), density).contains("density"));
    }
    let pierced = mesh(&torus([100, 40], 0.4)[1..].to_vec());
    let inside = Compound::new([Object::new(ball()), Object::new(pierced.clone())]).unwrap();
    for (geometry, name) in [
        (HalfSpace::new([0.0, 1.0, 0.0]).unwrap().into(), "half-space"),
        (HeightField::new([2, 2], [1.0, 1.0], [0.0; 4]).unwrap().into(), "height field"),
        (pierced.into(), "open mesh"),
        (inside.into(), "open mesh"),
        (Sphere::new(1e9).unwrap().into(), "inertia"),
    ] {
        assert!(cause(geometry, 1.0).contains(name), "{name}");
    }
}
