//! Every query on every pairing of geometry kinds, against a loop over their convex parts.

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::Point;
use graze3d::{Motion, Object, Ray};

use crate::kinds::{KINDS, Kind, Piece, Sample, random_field};
use crate::random::Random;

/// Covers the rounding of the parts' combined matrices.
const SLACK: f32 = 1e-4;

#[track_caller]
fn assert_agree(name: &str, actual: Option<f32>, expected: Option<f32>) {
    let agree = actual == expected
        || actual.zip(expected).is_some_and(|(a, b)| (a - b).abs() <= 1e-3 * b.abs() + SLACK);
    assert!(agree, "{name} is {actual:?}, but the parts give {expected:?}");
}

fn least(values: impl Iterator<Item = f32>) -> Option<f32> {
    values.min_by(f32::total_cmp)
}

fn named(sample: &Sample, part: usize, child: usize) -> Vec<Piece> {
    let is_named = |piece: &&Piece| (piece.part, piece.child) == (part, child);
    sample.pieces.iter().filter(is_named).cloned().collect()
}

fn over_pairs(
    [first, second]: [&[Piece]; 2],
    query: impl Fn(&Object, &Object) -> Option<f32>,
) -> Option<f32> {
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    least(pairs.filter_map(|(a, b)| query(&a.object, &b.object)))
}

#[track_caller]
fn assert_on(pieces: &[Piece], point: Point3<f32>, allowed: f32) {
    let away =
        least(pieces.iter().map(|piece| piece.object.nearest_point(point).unwrap().distance));
    let allowed = allowed + SLACK * (1.0 + point.coords.norm());
    assert!(away.is_some_and(|away| away <= allowed), "{point} is {away:?} from its part");
}

fn check_proximity(first: &Sample, second: &Sample) {
    let (a, b, all) = (&first.whole, &second.whole, [&first.pieces[..], &second.pieces]);
    let closest = a.closest_points(b);
    let own = named(first, closest.first_part, closest.first_child);
    let other = named(second, closest.second_part, closest.second_child);
    let distance = |a: &Object, b: &Object| Some(a.distance(b));
    assert_agree("the distance", Some(closest.distance), over_pairs(all, distance));
    assert_agree("the named distance", Some(a.distance(b)), over_pairs([&own, &other], distance));
    assert_agree("the span", Some((closest.first - closest.second).norm()), Some(closest.distance));
    assert_on(&own, closest.first, 0.0);
    assert_on(&other, closest.second, 0.0);

    let meet = closest.distance == 0.0;
    assert_eq!([a.intersects(b), a.common_point(b).is_some()], [meet; 2]);
    assert_eq!([a.penetration(b).is_some(), a.sweep(&Motion::default(), b).is_some()], [meet; 2]);
    let Some((found, common)) = a.penetration(b).zip(a.common_point(b)) else { return };
    assert_on(all[0], common, 0.0);
    assert_on(all[1], common, 0.0);
    let own = named(first, found.first_part, found.first_child);
    let other = named(second, found.second_part, found.second_child);
    let sunk = |a: &Object, b: &Object| a.penetration(b).map(|found| -found.depth);
    assert_agree("the depth", Some(-found.depth), over_pairs(all, sunk));
    assert_agree("the named depth", Some(-found.depth), over_pairs([&own, &other], sunk));
    assert_on(&own, found.first, found.error_bound);
    assert_on(&other, found.second, found.error_bound);
}

fn check_sweep(first: &Sample, second: &Sample, random: &mut Random) {
    let path = (second.whole.position() - first.whole.position()) * 1.5 + random.in_cube(2.0);
    let motion = Motion::linear(path).unwrap();
    let time = |a: &Object, b: &Object| a.sweep(&motion, b).map(|hit| hit.t);
    let hit = first.whole.sweep(&motion, &second.whole);
    let expected = over_pairs([&first.pieces, &second.pieces], time);
    assert_agree("the sweep", hit.map(|hit| hit.t), expected);
    let Some(hit) = hit else { return };
    let own = named(first, hit.moving_part, hit.moving_child);
    let other = named(second, hit.part, hit.child);
    assert_agree("the named sweep", Some(hit.t), over_pairs([&own, &other], time));
    if hit.t > 0.0 {
        assert_on(&own, hit.point - path * hit.t, 2e-3);
        assert_on(&other, hit.point, 0.0);
        assert!(hit.normal.dot(&path) <= 1e-3 * path.norm(), "{hit:?} faces along {path}");
    }
}

fn check_ray_and_point(sample: &Sample, random: &mut Random) {
    let origin = sample.whole.position() + random.in_cube(4.0);
    let mut direction = sample.whole.position() + random.in_cube(1.5) - origin;
    if random.below(4) == 0 {
        direction = Vector3::ith(direction.iamax(), direction[direction.iamax()]);
    }
    let ray = Ray::new(origin, direction).unwrap().with_max_t(random.between(0.5, 3.0)).unwrap();
    let first_hit = |pieces: &[Piece]| {
        let hits = pieces.iter().filter_map(|piece| piece.object.cast_ray(&ray));
        hits.min_by(|a, b| a.t.total_cmp(&b.t))
    };
    let hit = sample.whole.cast_ray(&ray);
    assert_agree("the ray", hit.map(|hit| hit.t), first_hit(&sample.pieces).map(|hit| hit.t));
    if let Some(hit) = hit {
        let expected = first_hit(&named(sample, hit.part, hit.child)).expect("the part is hit");
        assert_agree("the named ray", Some(hit.t), Some(expected.t));
        // An edge has many normals.
        let at_an_edge =
            hit.triangle.is_some_and(|hit| Vector3::from(hit.barycentric).min() < 1e-3);
        let is_alike = (hit.normal - expected.normal).norm() < 0.02;
        assert!(is_alike || at_an_edge, "{hit:?} is not {expected:?}");
        assert!((hit.point - (origin + direction * hit.t)).norm() < SLACK);
    }

    let nearest = sample.whole.nearest_point(origin).unwrap();
    let probe = Object::new(Point::new(origin).unwrap());
    let expected = least(sample.pieces.iter().map(|piece| piece.object.distance(&probe)));
    assert_agree("the nearest point", Some(nearest.distance), expected);
    assert_agree("its span", Some((nearest.point - origin).norm()), expected);
    assert_on(&named(sample, nearest.part, nearest.child), nearest.point, 0.0);
    assert_eq!(sample.whole.contains_point(origin), Ok(expected == Some(0.0)));
}

pub fn check_all(first: &Sample, second: &Sample, random: &mut Random) {
    check_proximity(first, second);
    check_sweep(first, second, random);
    for _ in 0..4 {
        check_ray_and_point(second, random);
    }
}

fn moved(mut sample: Sample, by: Vector3<f32>) -> Sample {
    let pieces = sample.pieces.iter_mut().map(|piece| &mut piece.object);
    for object in pieces.chain([&mut sample.whole]) {
        object.set_position(object.position() + by).unwrap();
    }
    sample
}

#[test]
fn every_pairing_of_kinds_matches_its_parts() {
    for round in 0..crate::rounds(12) {
        for (first, second) in KINDS.into_iter().flat_map(|a| KINDS.map(|b| (a, b))) {
            let _note = crate::Note(format!("{first:?} and {second:?}, round {round}"));
            let random = &mut Random(round << 16 | (first as u64) << 8 | second as u64);
            let apart = random.direction() * random.between(0.0, 7.0);
            let first = moved(Sample::new(first, random), apart);
            check_all(&first, &Sample::new(second, random), random);
        }
    }
}

#[test]
fn a_deep_mesh_tree_matches_its_triangles() {
    let random = &mut Random(1);
    for kind in [Kind::Convex, Kind::HalfSpace, Kind::Triangles, Kind::Compound].repeat(3) {
        let mesh = Sample::triangles(random, 700).placed(random);
        let other = moved(Sample::new(kind, random), random.in_cube(3.0));
        check_all(&other, &mesh, random);
    }
}

#[test]
fn an_edited_height_field_matches_its_triangles() {
    let random = &mut Random(2);
    for [columns, rows] in [[2, 2], [2, 37], [17, 17], [18, 9], [33, 3], [24, 21]] {
        let mut field = random_field(random, [columns, rows]);
        for kind in KINDS {
            let sample = [random.below(columns), random.below(rows)];
            field.set_height(sample, random.between(-3.0, 3.0)).unwrap();
            field.fill_hole([random.below(columns - 1), random.below(rows - 1)]).unwrap();
            let other = Sample::new(kind, random);
            check_all(&other, &Sample::field(field.clone()).placed(random), random);
        }
    }
}
