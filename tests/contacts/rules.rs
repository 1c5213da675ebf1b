//! No contact is deeper than a move that frees the body, and no join in a floor shows.

use graze3d::Motion;
use graze3d::shape::Compound;

use super::random::Random;
use super::*;

const SINK: f32 = 0.01;

/// `GRAZE3D_CONTACT_SEED` picks other placements.
fn seeded(seed: u64) -> Random {
    let offset =
        std::env::var("GRAZE3D_CONTACT_SEED").map_or(0, |text| text.parse().expect("a number"));
    Random(seed + 100 * offset)
}

/// Closed boxes of twelve triangles each in one mesh, by their centres and sizes.
pub(super) fn closed_boxes(boxes: &[([f32; 3], [f32; 3])]) -> Outcome<Mesh> {
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = boxes.iter().flat_map(|&(center, size)| {
        (0..8).map(move |id| {
            [0, 1, 2].map(|axis| center[axis] + size[axis] * ((id >> axis & 1) as f32 - 0.5))
        })
    });
    let quads = (0..boxes.len() as u32).flat_map(|n| sides.map(|side| side.map(|id| 8 * n + id)));
    Mesh::from_triangles(corners, quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]))
}

fn solid_boxes(boxes: &[([f32; 3], [f32; 3])]) -> Outcome<Compound> {
    let children = boxes.iter().map(|&(center, size)| at(Cuboid::new(size)?, center));
    Compound::new(children.collect::<Outcome<Vec<_>>>()?)
}

/// A flat disc of `count` triangles about the origin.
pub(super) fn fan(count: u32, radius: f32) -> Outcome<Mesh> {
    let rim = (0..count).map(|step| (TAU * step as f32 / count as f32).sin_cos());
    let vertices = [[0.0; 3]]
        .into_iter()
        .chain(rim.map(|(sine, cosine)| [radius * cosine, 0.0, radius * sine]));
    Mesh::from_triangles(vertices, (0..count).map(|step| [0, 1 + (step + 1) % count, 1 + step]))
}

fn bodies(random: &mut Random) -> Outcome<Vec<(&'static str, Geometry)>> {
    let table = [([0.0, 0.5, 0.0], [1.2, 0.1, 0.8]), ([0.0; 3], [0.2, 1.0, 0.2])];
    Ok(vec![
        ("ball", Sphere::new(0.5)?.into()),
        ("capsule", Capsule::new(0.3, 0.8)?.into()),
        ("box", Cuboid::new([1.0; 3])?.into()),
        ("plank", Cuboid::new([2.5, 0.15, 0.4])?.into()),
        ("barrel", Cylinder::new(0.4, 1.0)?.into()),
        ("spike", Cone::new(0.15, 1.2)?.into()),
        ("rock", Polytope::new((0..20).map(|_| random.direction() * 0.6))?.into()),
        ("table", solid_boxes(&table)?.into()),
        ("mesh", closed_boxes(&[([0.0; 3], [1.0; 3])])?.into()),
    ])
}

/// Upright, all but upright, or anyhow.
fn pose(random: &mut Random) -> UnitQuaternion<f32> {
    match random.below(4) {
        0 => UnitQuaternion::identity(),
        1 => yaw(random.between(0.0, TAU)),
        2 => UnitQuaternion::new(random.in_cube(0.02)) * yaw(random.between(0.0, TAU)),
        _ => random.orientation(),
    }
}

/// The normals that move `body` out, each with the depth of a point.
fn pushes(
    body: &Object,
    ground: &Object,
    look_ahead: f32,
    swapped: bool,
) -> Outcome<Vec<(Vector3<f32>, f32)>> {
    let (contacts, sign) = if swapped {
        (ground.contacts_within(body, look_ahead)?, -1.0)
    } else {
        (body.contacts_within(ground, look_ahead)?, 1.0)
    };
    let of = |manifold: &Manifold| {
        manifold
            .points()
            .iter()
            .map(|point| (manifold.normal * sign, point.depth))
            .collect::<Vec<_>>()
    };
    Ok(contacts.iter().flat_map(of).collect())
}

#[test]
fn contacts_free_a_sunk_body_and_are_no_deeper_than_it_is_sunk() -> Outcome {
    let mut random = seeded(11);
    let stairs: Vec<_> = (0..5u8)
        .map(f32::from)
        .map(|n| ([n * 0.6 - 1.2, n * 0.15, 0.0], [0.6, 1.0 + n * 0.3, 3.0]))
        .collect();
    let platform = Polytope::new(prism(12).map(|point| point * 3.0))?;
    let fans = |face: &[u32]| {
        face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]).collect::<Vec<_>>()
    };
    let (vertices, triangles) = grid(14, |x, z| 0.6 * (3.1 * x).sin() * (2.3 * z + x).cos());
    let grounds: [(&str, Geometry); 5] = [
        ("table", closed_boxes(&[([0.0; 3], [3.0, 1.0, 3.0])])?.into()),
        ("stairs of triangles", closed_boxes(&stairs)?.into()),
        ("stairs of boxes", solid_boxes(&stairs)?.into()),
        (
            "platform",
            Mesh::from_triangles(
                platform.vertices().iter().copied(),
                platform.faces().flat_map(fans),
            )?
            .into(),
        ),
        ("crags", Mesh::from_triangles(vertices, triangles)?.into()),
    ];
    let mut tried = 0;
    for (ground_name, ground) in grounds.map(|(name, ground)| (name, Object::new(ground))) {
        for (name, geometry) in bodies(&mut random)? {
            for round in 0..60 {
                let back = if round % 3 == 0 { random.direction() } else { Vector3::y() };
                let start = random.in_cube(1.8) + back * 6.0;
                let mut body = Object::builder(&geometry)
                    .position(start)
                    .orientation(pose(&mut random))
                    .build()?;
                let Some(hit) =
                    body.sweep(&Motion::linear(back * -9.0)?, &ground).filter(|hit| hit.t > 0.0)
                else {
                    continue;
                };
                let sunk = start - back * (9.0 * hit.t + SINK);
                body.set_position(sunk)?;
                let (swapped, case) =
                    (round % 2 == 1, format!("{name} on {ground_name}, round {round}"));
                for look_ahead in [0.0, 3.0 * SINK] {
                    let found = pushes(&body, &ground, look_ahead, swapped)?;
                    assert!(!found.is_empty() || !body.intersects(&ground), "{case}");
                    assert!(found.iter().all(|push| push.1 <= 1.5 * SINK), "{case}: {found:?}");
                }
                for _ in 0..8 {
                    let (found, mut way) =
                        (pushes(&body, &ground, 0.0, swapped)?, Vector3::zeros());
                    for (normal, depth) in found.iter().cycle().take(30 * found.len()) {
                        way += normal * (depth - normal.dot(&way)).max(0.0);
                    }
                    body.set_position(body.position() + way)?;
                }
                let left = body.penetration(&ground).map_or(0.0, |left| left.depth);
                let moved = (body.position().coords - sunk).norm();
                assert!(
                    left < 0.2 * SINK && moved < 4.0 * SINK,
                    "{case}: {left} left after {moved}"
                );
                tried += 1;
            }
        }
    }
    assert!(tried > 2000, "only {tried} placements");
    Ok(())
}

#[test]
fn a_flat_floor_gives_only_its_own_normal_however_it_is_made() -> Outcome {
    let tiles: Vec<_> = (0..25u8)
        .map(|n| {
            ([f32::from(n % 5) * 2.0 - 3.0, -0.25, f32::from(n / 5) * 2.0 - 3.0], [2.0, 0.5, 2.0])
        })
        .collect();
    let twice = [tiles.clone(), tiles.clone()].concat();
    let (vertices, triangles) = grid(40, |_, _| 0.0);
    let slivers =
        Object::builder(Mesh::from_triangles(vertices, triangles)?).scale([30.0, 1.0, 1.3]);
    let tile = Polytope::new(closed_boxes(&[([0.0; 3], tiles[0].1)])?.vertices().iter().copied())?;
    let hulls =
        tiles.iter().map(|&(center, _)| at(tile.clone(), center)).collect::<Outcome<Vec<_>>>()?;
    let floors = [
        ("a fan", Object::new(fan(200, 6.0)?)),
        ("slivers", slivers.build()?),
        ("closed tiles", Object::new(closed_boxes(&tiles)?)),
        ("duplicate tiles", Object::new(closed_boxes(&twice)?)),
        ("boxes", Object::new(solid_boxes(&tiles)?)),
        ("hulls", Object::new(Compound::new(hulls)?)),
    ];
    let mut random = seeded(12);
    for (floor_name, floor) in floors {
        for (name, geometry) in bodies(&mut random)? {
            for round in 0..45 {
                let mut body = Object::builder(&geometry).orientation(pose(&mut random)).build()?;
                // Its side, or else its lowest point, is often at a join.
                let low = body
                    .closest_points(&at(HalfSpace::new([0.0, 1.0, 0.0])?, [0.0, -9.0, 0.0])?)
                    .first;
                let [x, z] = [[0.0; 2], [body.aabb().max().x, 0.0], [low.x, low.z]][round % 3];
                let (spot, depth) =
                    (random.in_cube([1.0, 0.02, 0.002][round % 3]), random.between(-0.015, 0.02));
                body.set_position([spot.x - x, -low.y - depth, spot.z - z])?;
                let found = pushes(&body, &floor, 0.02, round % 2 == 1)?;
                let case =
                    format!("{name} on {floor_name}, round {round}, {depth} deep: {found:?}");
                assert!(found.iter().all(|push| (push.0 - Vector3::y()).norm() < 2e-3), "{case}");
                let deepest = found.iter().map(|push| push.1).fold(f32::MIN, f32::max);
                assert!((deepest - depth).abs() < 2e-4, "{case}");
            }
        }
    }
    Ok(())
}

#[test]
fn meshes_that_touch_exactly_give_one_normal() -> Outcome {
    let cube = closed_boxes(&[([0.0; 3], [1.0; 3])])?;
    for lower in
        [Object::new(cube.clone()), Object::new(closed_boxes(&[([0.0; 3], [4.0, 1.0, 4.0])])?)]
    {
        for [x, z] in [[0.0, 0.0], [0.25, 0.0], [0.25, -0.5]] {
            for (look_ahead, swapped) in [(0.0, false), (0.0, true), (0.02, false), (0.02, true)] {
                let found = pushes(&at(cube.clone(), [x, 1.0, z])?, &lower, look_ahead, swapped)?;
                assert!(
                    found.len() == 4 && found.iter().all(|&push| push == (Vector3::y(), 0.0)),
                    "{x}, {z}: {found:?}"
                );
            }
        }
    }
    Ok(())
}
