//! The patch of a box or a capsule that lies partly over a face, against the overlap of their outlines.

use graze3d::nalgebra::{Matrix4, Vector2};

use super::random::Random;
use super::*;

type Flat = Vector2<f32>;

/// What is left of an outline or a segment inside a `window` that runs counter-clockwise.
fn overlap(mut points: Vec<Flat>, window: &[Flat]) -> Vec<Flat> {
    for (at, start) in window.iter().enumerate() {
        let edge = window[(at + 1) % window.len()] - start;
        let mut kept = vec![];
        for (at, &point) in points.iter().enumerate() {
            let next = points[(at + 1) % points.len()];
            let [own, other] = [point, next].map(|end| edge.perp(&(end - start)));
            kept.extend((own >= 0.0).then_some(point));
            kept.extend((own * other < 0.0).then(|| point.lerp(&next, own / (own - other))));
        }
        points = kept;
    }
    points
}

/// The greatest area that four of the points span.
fn widest(points: &[Flat]) -> f32 {
    let diagonals = || points.iter().flat_map(|a| points.iter().map(move |b| a - b));
    diagonals().flat_map(|a| diagonals().map(move |b| a.perp(&b) / 2.0)).fold(0.0, f32::max)
}

/// Local points as they are seen from above, counter-clockwise.
fn outline(object: &Object, points: impl IntoIterator<Item = [f32; 3]>) -> Outcome<Vec<Flat>> {
    let seen = points.into_iter().map(|point| Ok(object.to_world(point)?.xz().coords));
    let mut seen = seen.collect::<Outcome<Vec<_>>>()?;
    if seen.len() > 2 && (seen[1] - seen[0]).perp(&(seen[2] - seen[0])) < 0.0 {
        seen.reverse();
    }
    Ok(seen)
}

/// The manifold of two level objects once the whole is scaled, turned and moved, in either order.
/// Its points are checked to be `depth` deep, and come back as they would be seen before.
fn patch(pair: [&Object; 2], depth: f32, random: &mut Random, case: &str) -> Outcome<Vec<Flat>> {
    let size = [1e-3, 1.0, 1e3][random.below(3)];
    let turn = if random.below(2) == 0 { random.orientation() } else { UnitQuaternion::identity() };
    let map = turn.to_homogeneous().append_translation(&random.in_cube(3.0));
    let map = map.append_scaling(size);
    let mut pair = pair.map(Object::clone);
    for object in &mut pair {
        object.set_matrix(map * Matrix4::from_column_slice(&object.matrix()))?;
        object.set_margin(object.margin() * size)?;
    }
    let first = random.below(2);
    let contacts = pair[first].contacts_within(&pair[1 - first], 0.01 * size)?;
    let (manifold, back) = (only(&contacts, case), map.try_inverse().expect("it is similar"));
    let up = turn * Vector3::y() * [1.0, -1.0][first];
    assert!((manifold.normal - up).norm() < 1e-3, "{case}: {manifold:#?}");
    ids(&contacts);
    for point in manifold.points() {
        assert!((point.depth / size - depth).abs() < 1e-4, "{case}: {manifold:#?}");
        let across = point.second - point.first - up * point.depth;
        assert!(across.norm() < 5e-3 * size, "{case}: {manifold:#?}");
    }
    Ok(manifold
        .points()
        .iter()
        .map(|point| back.transform_point(&point.first).xz().coords)
        .collect())
}

fn are_among(points: &[Flat], corners: &[Flat], slack: f32) -> bool {
    points.iter().all(|point| corners.iter().any(|corner| (point - corner).norm() < slack))
}

#[test]
fn two_boxes_span_the_overlap_of_their_faces() -> Outcome {
    let (random, mut cut) = (&mut Random(51), 0);
    let square = [[-0.5, 0.0, -0.5], [0.5, 0.0, -0.5], [0.5, 0.0, 0.5], [-0.5, 0.0, 0.5]];
    for round in 0..4000 {
        let depth = [0.002, -0.002][round % 2];
        let mut placed = |up: f32| {
            let margin = [0.0, 0.0, 0.05][random.below(3)];
            let [x, z] = [(); 2].map(|()| [0.1, 1.0, 1.0, 3.0][random.below(4)]);
            let mut shear = Matrix4::identity();
            shear[(0, 2)] = [0.0, 0.0, 0.4][random.below(3)];
            let turn =
                yaw([0.0, random.between(0.0, TAU)][random.below(3).min(1)]).to_homogeneous();
            let shape = (turn * shear).prepend_nonuniform_scaling(&Vector3::new(x, 1.0, z * up));
            let place = random.in_cube(0.5);
            let place = Vector3::new(place.x, up * (0.5 + margin - depth / 2.0), place.z);
            let object = Object::builder(Cuboid::new([1.0; 3])?).margin(margin);
            object.matrix(shape.append_translation(&place)).build()
        };
        let (upper, lower) = (placed(1.0)?, placed(-1.0)?);
        let corners = overlap(outline(&upper, square)?, &outline(&lower, square)?);
        // The way out of a smaller overlap may be sideways.
        if widest(&corners) < 0.008 {
            continue;
        }
        let case = format!("round {round}: {corners:?}");
        let points = patch([&upper, &lower], depth, random, &case)?;
        // A corner that is all but on the other face stands for the crossings beside it.
        let is_on = |point: &Flat, object: &Object| {
            let point = [point.x, object.position().y, point.y];
            object.nearest_point(point).is_ok_and(|found| found.distance < 5e-3)
        };
        assert!(
            points.iter().all(|at| is_on(at, &upper) && is_on(at, &lower)),
            "{case} {points:?}"
        );
        assert!(widest(&points) > 0.5 * widest(&corners), "{case} {points:?}");
        cut += usize::from(corners.len() > 4 && are_among(&points, &corners, 1e-4));
    }
    assert!(cut > 300, "only {cut} overlaps had to be reduced");
    Ok(())
}

#[test]
fn a_lying_capsule_touches_where_its_axis_enters_and_leaves_a_face() -> Outcome {
    let (random, mut cut) = (&mut Random(52), 0);
    let lying = UnitQuaternion::from_axis_angle(&Vector3::z_axis(), FRAC_PI_2);
    for round in 0..3000 {
        let (sides, depth) = ([3, 4, 5, 12, 25][round % 5], [0.002, -0.002][round % 2]);
        let rim = prism(sides).step_by(2).map(<[f32; 3]>::from);
        let (face, rim): (Geometry, Vec<_>) = match sides {
            4 => (
                Cuboid::new([1.0; 3])?.into(),
                vec![[-0.5, 0.0, -0.5], [0.5, 0.0, -0.5], [0.5, 0.0, 0.5], [-0.5, 0.0, 0.5]],
            ),
            _ => (Polytope::new(prism(sides))?.into(), rim.collect()),
        };
        let table = Object::builder(face).position([0.0, -0.5, 0.0]);
        let table = table.scale([[2.0, -2.0][random.below(2)], 1.0, 1.5]).build()?;
        let (length, place) = (random.between(0.3, 3.0), random.in_cube(0.8));
        let capsule =
            Object::builder(Capsule::new(0.1, length)?).position([place.x, 0.1 - depth, place.z]);
        let capsule = capsule.orientation(yaw(random.between(0.0, TAU)) * lying).build()?;
        let axis = outline(&capsule, [-0.5, 0.5].map(|y| [0.0, y * length, 0.0]))?;
        let ends = overlap(axis.clone(), &outline(&table, rim)?);
        if ends.iter().all(|end| (end - ends[0]).norm() < 0.2) {
            continue;
        }
        let case = format!("round {round}: {ends:?}");
        let points = patch([&capsule, &table], depth, random, &case)?;
        assert_eq!(points.len(), 2, "{case} {points:?}");
        // Where the axis runs along an edge, the slack moves an end a long way.
        let is_exact = are_among(&points, &ends, 1e-4) && are_among(&ends, &points, 1e-4);
        assert!(is_exact || are_among(&ends, &points, 0.05), "{case} {points:?}");
        cut += usize::from(is_exact && !are_among(&ends, &axis, 1e-4));
    }
    assert!(cut > 1200, "only {cut} axes were cut");
    Ok(())
}
