//! Convex decompositions and simplified hulls, judged against solids whose distance is known.

use std::ops::ControlFlow;

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Decomposed, Decomposition, Mesh, Polytope};
use graze3d::{Error, Object, limits};

use crate::random::Random;
use crate::solids::*;
use crate::{Note, rounds};

const TABLE: [Block; 5] = [
    [[0.0, 0.9, 0.0], [2.0, 1.0, 1.0]],
    [[0.1, 0.0, 0.1], [0.2, 0.95, 0.2]],
    [[1.8, 0.0, 0.1], [1.9, 0.95, 0.2]],
    [[0.1, 0.0, 0.8], [0.2, 0.95, 0.9]],
    [[1.8, 0.0, 0.8], [1.9, 0.95, 0.9]],
];

fn within(tolerance: f32) -> Decomposition {
    Decomposition::default().with_tolerance(tolerance).unwrap()
}

fn decomposed(mesh: &Mesh, options: &Decomposition) -> Decomposed {
    mesh.decompose_with(options, |_| ControlFlow::Continue(())).unwrap()
}

fn hulls(found: &Decomposed) -> impl Iterator<Item = (&Polytope, Vector3<f32>)> {
    found.parts.children().iter().map(|child| {
        let offset = Vector3::from_column_slice(&child.matrix()[12..15]);
        (child.geometry().downcast_ref().expect("a polytope"), offset)
    })
}

/// Checks the limits, the cover and the reported error. Gives the result and the error seen.
#[track_caller]
fn judged(
    soup: &Soup,
    options: &Decomposition,
    distance: impl Fn(Point3<f32>) -> f32,
) -> (Decomposed, f32) {
    let (found, mut random) = (decomposed(&mesh(soup), options), Random(1));
    let rounding = 1e-6 * soup.as_flattened().iter().map(|at| at.coords.amax()).fold(0.0, f32::max);
    let whole = Object::new(found.parts.clone());
    for &[a, b, c] in soup {
        for point in
            [a, b, c, a.lerp(&b, random.between(0.0, 1.0)).lerp(&c, random.between(0.0, 1.0))]
        {
            let bare = whole.nearest_point(point).unwrap().distance;
            assert!(bare <= rounding, "{point} is {bare} outside the parts");
        }
    }
    assert!(found.parts.children().len() <= options.max_parts());
    let mut seen = 0f32;
    for (hull, offset) in hulls(&found) {
        let vertices = hull.vertices();
        assert!(vertices.len() <= options.max_vertices());
        for mixed in (0..400).map(|sample| sample % 4) {
            let mut point = vertices[random.below(vertices.len())];
            for _ in 0..mixed {
                point =
                    point.lerp(&vertices[random.below(vertices.len())], random.between(0.0, 1.0));
            }
            seen = seen.max(distance(point + offset));
        }
    }
    assert!(seen <= found.error + rounding, "{seen} is past the reported {}", found.error);
    (found, seen)
}

/// The number of parts, which must be within the tolerance.
#[track_caller]
fn parts(soup: &Soup, tolerance: f32, distance: impl Fn(Point3<f32>) -> f32) -> usize {
    let (found, _) = judged(soup, &within(tolerance), distance);
    assert!(found.error <= tolerance, "{} is past {tolerance}", found.error);
    found.parts.children().len()
}

fn to_surface(soup: &Soup) -> impl Fn(Point3<f32>) -> f32 + use<> {
    let surface = Object::new(mesh(soup));
    move |point| surface.nearest_point(point).unwrap().distance
}

/// To the solid of a clean closed mesh.
fn to_solid(soup: &Soup) -> impl Fn(Point3<f32>) -> f32 + use<> {
    let (solid, distance) = (Object::new(mesh(soup)), to_surface(soup));
    move |point| if solid.encloses_point(point).unwrap() { 0.0 } else { distance(point) }
}

/// Unit cubes on a lattice.
fn cubes(cells: &[[u8; 3]]) -> Vec<Block> {
    cells.iter().map(|cell| [0.0, 1.0].map(|side| cell.map(|at| f32::from(at) + side))).collect()
}

#[test]
fn blocky_solids_are_cut_exactly_at_any_size_place_and_angle() {
    let shape = cubes(&[[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0], [2, 1, 0]]);
    let (found, _) = judged(&blocks(&shape), &within(0.0), |at| distance_to_blocks(&shape, at));
    assert!(found.parts.children().len() == 3 && found.error < 4e-5, "{found:?}");

    let mut random = Random(2);
    for (scale, away) in [(1.0, 0.0), (1e-12, 0.0), (1e9, 0.0), (1.0, 5e3), (1e3, -1e6)] {
        let _note = Note(format!("{scale} {away}"));
        let (turn, away) = (random.orientation(), Vector3::repeat(away));
        let soup = moved(&blocks(&shape), |at| turn * at * scale + away);
        let distance =
            |at| scale * distance_to_blocks(&shape, turn.inverse() * (at - away) / scale);
        assert_eq!(parts(&soup, 0.02 * scale, distance), 3);
    }
}

#[test]
fn random_lattices_are_filled_and_stay_within_the_tolerance() {
    for seed in 0..rounds(6) {
        let (_note, mut random) = (Note(format!("{seed}")), Random(seed));
        let cells: Vec<_> = (0..20).map(|_| [(); 3].map(|()| random.below(3) as u8)).collect();
        let (shape, turn) = (cubes(&cells), random.orientation());
        let soup = moved(&blocks(&shape), |at| turn * at);
        let tolerance = [0.001, 0.05, 0.3][seed as usize % 3];
        let (found, _) =
            judged(&soup, &within(tolerance), |at| distance_to_blocks(&shape, turn.inverse() * at));
        assert!(
            found.error <= tolerance && found.parts.children().len() <= cells.len(),
            "{found:?}"
        );
        let whole = Object::new(found.parts);
        for [low, _] in shape.iter().cycle().take(400) {
            let inside = turn * (Point3::from(*low) + Vector3::repeat(0.5) + random.in_cube(0.49));
            assert!(whole.nearest_point(inside).unwrap().distance < 1e-5, "{inside} is not filled");
        }
    }
}

#[test]
fn overlapping_pieces_give_a_part_each() {
    let distance = |at| distance_to_blocks(&TABLE, at);
    assert_eq!(parts(&blocks(&TABLE), 0.005, distance), 5);
    let mirrored_legs = [blocks(&TABLE[..3]), flipped(&blocks(&TABLE[3..]), 1)].concat();
    assert_eq!(parts(&mirrored_legs, 0.005, distance), 5);
}

#[test]
fn a_surface_that_passes_through_itself_is_cut_to_the_tolerance() {
    let [a, b, c, d, e, f, g, h] = [
        [0.0, 0.0, 0.0],
        [1.535_247_2, -0.111_173_08, -1.302_313_2],
        [0.958_206_06, -0.751_741_77, 0.042_351_65],
        [2.429_926, -0.211_758_24, -0.984_675_8],
        [0.037_057_694, -1.889_942_3, -0.248_815_94],
        [1.217_609_9, 1.021_733_5, -0.757_035_73],
        [0.127_054_94, -0.052_939_56, -0.741_153_84],
        [1.249_373_7, -1.122_318_7, -2.567_568_8],
    ]
    .map(Point3::from);
    let crumpled = vec![
        [a, b, c],
        [a, d, b],
        [e, f, g],
        [e, g, h],
        [a, h, d],
        [a, e, h],
        [c, b, g],
        [c, g, f],
        [a, f, e],
        [a, c, f],
        [d, h, g],
        [d, g, b],
    ];
    let (found, _) =
        judged(&crumpled, &within(0.042).with_max_parts(24).unwrap(), to_solid(&crumpled));
    assert!(found.error <= 0.042, "{found:?}");
}

#[test]
fn a_spoiled_file_is_still_a_solid() {
    let ring = torus([24, 10], 0.4);
    for (name, soup) in spoiled(&ring) {
        let _note = Note(name.into());
        let (found, _) = judged(&soup, &within(0.1), to_solid(&ring));
        assert!(found.error <= 0.1 && found.parts.children().len() <= 10, "{found:?}");
    }
}

#[test]
fn a_cavity_stays_empty_though_no_face_of_the_hull_shows_it() {
    let (outer, inner) = ([[0.0; 3], [4.0; 3]], [[1.0; 3], [1.5; 3]]);
    let soup = [blocks(&[outer]), flipped(&blocks(&[inner]), 1)].concat();
    let (found, _) = judged(&soup, &within(0.1), to_solid(&soup));
    let whole = Object::new(found.parts);
    assert!(
        !whole.contains_point([1.25; 3]).unwrap() && whole.contains_point([2.9, 2.3, 2.7]).unwrap()
    );

    let (one, _) = judged(&soup, &within(0.1).with_max_parts(1).unwrap(), to_solid(&soup));
    assert!((0.25..0.26).contains(&one.error), "{one:?}");
}

#[test]
fn a_spike_thinner_than_any_sample_is_seen() {
    let shape = [[[0.0; 3], [1.0; 3]], [[0.0, 0.5, 0.0], [1e-4, 1.2, 1e-4]]];
    let joined = [blocks(&shape), vec![[[0.0; 3].into(), [0.0, 0.5, 0.0].into(), [0.0; 3].into()]]];
    assert!((2..=3).contains(&parts(&joined.concat(), 0.02, |at| distance_to_blocks(&shape, at))));
}

#[test]
fn open_meshes_are_sheets_unless_their_holes_are_small() {
    let bowl = ball([16, 6], 0.6);
    assert!(parts(&bowl, 0.2, to_surface(&bowl)) > 4);
    let open_box = blocks(&[[[0.0; 3], [1.0; 3]]])[..10].to_vec();
    assert_eq!(parts(&open_box, 0.01, to_surface(&open_box)), 5);
    let pierced = ball([16, 8], 0.93);
    assert_eq!(parts(&pierced, 0.05, |at| at.coords.norm() - 1.0), 1);
    // Facing in, it is a room with a door.
    assert!(parts(&flipped(&pierced, 1), 0.2, to_surface(&pierced)) > 4);
}

#[test]
fn flat_meshes_and_bare_edges_work() {
    let square = |x: f32, z: f32| grid([3, 3], move |u, v| [x + u, 0.0, z + v]);
    let corner = [square(0.0, 0.0), square(1.0, 0.0), square(0.0, 1.0)].concat();
    let turn = Random(3).orientation();
    for soup in [moved(&corner, |at| turn * at), corner] {
        assert!((2..=3).contains(&parts(&soup, 0.05, to_surface(&soup))));
    }
    let [a, b, c] = [[1.0, 2.0, 3.0], [2.0, 3.0, 3.5], [2.0, 0.0, 4.0]].map(Point3::from);
    for (soup, count) in
        [(vec![[a; 3]], 1), (vec![[a, b, b]], 1), (vec![[a; 3], [b; 3]], 2), (vec![[a, b, c]], 1)]
    {
        assert_eq!(parts(&soup, 0.001, to_surface(&soup)), count);
    }
    let wire = vec![[a, b, b], [b, c, c]];
    assert!(parts(&wire, 0.01, to_surface(&wire)) <= 3);
    assert_eq!(decomposed(&mesh(&vec![[a; 3]]), &Decomposition::default()).error, 0.0);
}

#[test]
fn every_kind_of_part_is_covered() {
    let rock = blocks(&[[[0.0; 3], [1.0; 3]]]).concat();
    let loose =
        [[3.0, 0.0, 0.0], [4.0, 1.0, 0.0], [4.0, 0.0, 0.0], [3.0, 1.0, 0.0], [7.0, 0.0, 0.0]];
    let mesh =
        Mesh::builder(loose).polygon(0..4).point(4).polytope_from_points(rock).build().unwrap();
    let found = decomposed(&mesh, &within(0.01));
    assert_eq!(found.parts.children().len(), 3);
    let whole = Object::new(found.parts);
    for point in [[0.5; 3], [3.5, 0.9, 0.0], [3.5, 0.1, 0.0], [7.0, 0.0, 0.0]] {
        assert!(whole.contains_point(point).unwrap());
    }
}

#[test]
fn a_limit_on_parts_still_covers_and_tells_the_error() {
    let ring = torus([32, 8], 0.25);
    let mut last = f32::MAX;
    for limit in [1, 3, 8] {
        let (found, seen) =
            judged(&ring, &within(0.0).with_max_parts(limit).unwrap(), to_solid(&ring));
        assert!(found.error < last && found.error < 2.0 * seen, "{found:?} {seen}");
        last = found.error;
    }
    let scattered: Vec<_> = (0..60).map(|at| [at % 4 * 2, at / 4 % 4 * 3, at / 16 * 2]).collect();
    let shape = cubes(&scattered);
    judged(&blocks(&shape), &within(0.01).with_max_parts(5).unwrap(), |at| {
        distance_to_blocks(&shape, at)
    });
}

#[test]
fn a_limit_on_parts_is_spent_about_as_well_as_a_tolerance_spends_it() {
    let lumpy = moved(&ball([32, 16], 1.0), |at| at * (1.0 + 0.1 * (5.0 * at.y).sin()));
    let options = |tolerance| within(tolerance).with_max_vertices(32).unwrap();
    let count = decomposed(&mesh(&lumpy), &options(0.08)).parts.children().len();
    let limited = decomposed(&mesh(&lumpy), &options(0.0).with_max_parts(count).unwrap());
    assert!(limited.error < 1.4 * 0.08, "{limited:?}");
}

#[test]
fn a_limit_on_vertices_keeps_the_tolerance() {
    let round = ball([24, 12], 1.0);
    for limit in [8, 32, 1024] {
        let options = within(0.2).with_max_vertices(limit).unwrap();
        let (found, _) = judged(&round, &options, |at| at.coords.norm() - 1.0);
        assert!(
            found.error <= 0.2 && (limit < 1024 || found.parts.children().len() == 1),
            "{limit} {found:?}"
        );
    }
}

#[test]
fn progress_rises_to_one_and_can_cancel() {
    let (ring, mut reports) = (mesh(&torus([16, 6], 0.3)), Vec::new());
    let report = |done| {
        reports.push(done);
        ControlFlow::Continue(())
    };
    ring.decompose_with(&within(0.1), report).unwrap();
    assert!(reports.is_sorted() && reports[0] == 0.0 && reports.last() == Some(&1.0));
    for stop in [1, 5, reports.len() - 2] {
        let mut calls = 0;
        let cancelled = ring.decompose_with(&within(0.1), |_| {
            calls += 1;
            if calls == stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!((cancelled.unwrap_err(), calls), (Error::Cancelled, stop));
    }
}

#[cfg(feature = "parallel")]
#[test]
fn threads_give_the_same_parts() {
    let ring = mesh(&torus([24, 8], 0.3));
    let bits = |found: Decomposed| {
        (found.error, hulls(&found).map(|(hull, _)| hull.vertices().to_vec()).collect::<Vec<_>>())
    };
    for options in [within(0.06), within(0.0).with_max_parts(4).unwrap()] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let shared =
            pool.install(|| ring.par_decompose_with(&options, |_| ControlFlow::Continue(())));
        assert_eq!(bits(shared.unwrap()), bits(decomposed(&ring, &options)));
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let usual = Decomposition::default();
    for (refused, name) in [
        (usual.with_tolerance(-1.0), "tolerance"),
        (usual.with_tolerance(f32::NAN), "tolerance"),
        (usual.with_max_parts(0), "max_parts"),
        (usual.with_max_parts(limits::MAX_DECOMPOSITION_PARTS + 1), "max_parts"),
        (usual.with_max_vertices(3), "max_vertices"),
    ] {
        assert!(refused.unwrap_err().to_string().starts_with(name));
    }
    assert!(Polytope::new([[0.0; 3]]).unwrap().simplified(3).is_err());
}

#[test]
fn a_simplified_hull_encloses_the_original_closely() {
    let mut random = Random(4);
    for round in 0..rounds(24) {
        let size = [[1.0; 3], [1.0, 0.0, 1.0], [1.0, 0.01, 0.02], [1e-9; 3], [1e8, 1e8, 1e6]];
        let size = Vector3::from(size[round as usize % 5]);
        let turn = if round % 3 == 0 { Default::default() } else { random.orientation() };
        let away = random.direction() * size.x * if round % 4 == 0 { 20.0 } else { 0.0 };
        let points = (0..300).map(|_| turn * random.direction().component_mul(&size) + away);
        let hull = Polytope::new(points).unwrap();
        for (budget, most) in [(4, 6.0), (7, 6.0), (8, 0.75), (32, 0.35), (100, 0.12)] {
            let _note = Note(format!("{round} {budget}"));
            let simple = hull.simplified(budget).unwrap();
            assert!(simple.vertices().len() <= budget);
            let (inner, outer) = (Object::new(hull.clone()), Object::new(simple.clone()));
            assert!(hull.vertices().iter().all(|&vertex| outer.contains_point(vertex).unwrap()));
            for &vertex in simple.vertices() {
                let out = inner.nearest_point(vertex).unwrap().distance / size.x;
                assert!(out <= most * 1.1, "{out}");
            }
        }
    }
}

#[test]
fn a_simplified_hull_keeps_its_flat_base() {
    let turn = Random(5).orientation();
    let dome = Polytope::new(moved(&ball([40, 10], 0.5), |at| turn * at).concat()).unwrap();
    let simple = dome.simplified(24).unwrap();
    assert!(simple.vertices().iter().all(|&vertex| (turn.inverse() * vertex).y < 1e-4));
}
