//! The `voxels/` rows, and `own/skeletons` for compounds that are posed anew each frame.

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::shape::{Capsule, Compound, Voxels};
use graze3d::{Motion, Object, Scene};
use parry3d::math::{IVector, Pose, Vector};
use parry3d::query::{self, ShapeCastOptions};
use parry3d::shape::SharedShape;

use crate::bodies;
use crate::contacts::{self, Under};
use crate::random::Random;
use crate::report::{Report, Timing, close, counting, geometric_mean, race, timed, timed_ours};
use crate::shapes::{self, Twin, placed, vector};

const CELLS: [usize; 3] = [96, 32, 96];
const ROUNDS: usize = 11;

/// Ground whose hills are `rise` cells high.
fn is_solid(rise: f32, [x, y, z]: [usize; 3]) -> bool {
    (y as f32) < 12.0 + rise * (0.17 * x as f32).sin() * (0.13 * z as f32).cos()
}

fn key(cell: [usize; 3]) -> IVector {
    IVector::from_array([0, 1, 2].map(|axis| cell[axis] as i32 - CELLS[axis] as i32 / 2))
}

fn own_grid(size: f32, rise: f32) -> Voxels {
    Voxels::new(CELLS, [size; 3], |cell| is_solid(rise, cell)).expect("a valid grid")
}

fn peer_grid(size: f32, rise: f32) -> parry3d::shape::Voxels {
    let cell =
        |part: usize| [part % CELLS[0], part / CELLS[0] % CELLS[1], part / CELLS[0] / CELLS[1]];
    let solid = (0..CELLS.iter().product()).map(cell).filter(|&cell| is_solid(rise, cell));
    parry3d::shape::Voxels::new(Vector::splat(size), &solid.map(key).collect::<Vec<_>>())
}

fn ground(name: &'static str, size: f32, rise: f32) -> Twin {
    Twin {
        name,
        ours: own_grid(size, rise).into(),
        theirs: SharedShape::new(peer_grid(size, rise)),
    }
}

fn cases<C>(count: usize, make: impl FnMut() -> C) -> Vec<C> {
    std::iter::repeat_with(make).take(ROUNDS * if counting() { 50 } else { count }).collect()
}

/// A point over ground of metre cells, at a height from `low` to `high`.
fn over(random: &mut Random, low: f32, high: f32) -> Vector3<f32> {
    Vector3::new(
        random.between(-40.0, 40.0),
        random.between(low, high),
        random.between(-40.0, 40.0),
    )
}

/// Sight lines in any direction, short ones that pick a cell, and ones straight down.
fn rays(hills: &Twin, random: &mut Random) -> (Timing, f64) {
    let land = Object::new(&hills.ours);
    let results = [(false, 200.0), (false, 8.0), (true, 200.0)].map(|(down, length)| {
        let rays = cases(1000, || {
            let origin = std::iter::repeat_with(|| over(random, -8.0, 6.0))
                .find(|&origin| land.contains_point(origin) == Ok(false))
                .expect("the search is endless");
            let (own, peer) =
                shapes::ray(origin, if down { -Vector3::y() } else { random.direction() });
            (own.with_max_t(length).expect("a valid length"), peer)
        });
        race(
            &rays,
            ROUNDS,
            |ray| land.cast_ray(&ray.0),
            |ray| hills.theirs.cast_local_ray_and_get_normal(&ray.1, length, true),
            |own, peer| close(own.map(|hit| hit.t), peer.map(|hit| hit.time_of_impact), 1.0),
        )
    });
    geometric_mean(&results)
}

/// The queries on a body near the ground that parry has for voxels.
fn body_rows(report: &mut Report, hills: &Twin) {
    let (land, shapes) = (Object::new(&hills.ours), shapes::all(&mut report.random()));
    let near = |body: &Twin, random: &mut Random| {
        placed(&body.ours, over(random, -8.0, 2.0), random.orientation())
    };
    report.measure("voxels/intersects", |random| {
        let each = shapes[..3].iter().map(|body| {
            race(
                &cases(300, || near(body, random)),
                ROUNDS,
                |case| case.0.intersects(&land),
                |case| {
                    query::intersection_test(
                        &case.1,
                        &*body.theirs,
                        &Pose::IDENTITY,
                        &*hills.theirs,
                    )
                },
                |own, peer| peer.as_ref().is_ok_and(|peer| *own == peer.intersecting),
            )
        });
        geometric_mean(&each.collect::<Vec<_>>())
    });
    report.measure("voxels/sweep", |random| {
        let each = shapes[..3].iter().map(|body| {
            let moves = cases(100, || {
                let start = std::iter::repeat_with(|| near(body, random))
                    .find(|it| !it.0.intersects(&land));
                let step = 2.0 * random.direction();
                (
                    start.expect("the search is endless"),
                    Motion::linear(step).expect("valid"),
                    vector(step),
                )
            });
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            race(
                &moves,
                ROUNDS,
                |(start, motion, _)| start.0.sweep(motion, &land).map(|hit| hit.t),
                |(start, _, step)| {
                    let (own, ground) = (&*body.theirs, &*hills.theirs);
                    let hit = query::cast_shapes(
                        &start.1,
                        *step,
                        own,
                        &Pose::IDENTITY,
                        Vector::ZERO,
                        ground,
                        options,
                    );
                    hit.ok().flatten().map(|hit| hit.time_of_impact)
                },
                |own, peer| close(*own, *peer, 1.0),
            )
        });
        geometric_mean(&each.collect::<Vec<_>>())
    });
    report.measure("voxels/nearest_point", |random| {
        race(
            &cases(100, || over(random, 2.0, 8.0)),
            ROUNDS,
            |&point| land.nearest_point(point).ok().map(|found| found.distance),
            |&point| Some(hills.theirs.distance_to_local_point(vector(point), true)),
            |own, peer| close(*own, *peer, 1.0),
        )
    });
}

fn edits(random: &mut Random) -> (Timing, f64) {
    let (mut own, mut peer) = (Object::new(own_grid(1.0, 6.0)), peer_grid(1.0, 6.0));
    race(
        &cases(1000, || (CELLS.map(|count| random.below(count)), random.below(2) == 0)),
        ROUNDS,
        |&(cell, solid)| own.edit_voxels(|it| if solid { it.fill(cell) } else { it.clear(cell) }),
        |&(cell, solid)| peer.set_voxel(key(cell), solid),
        |own, _| own.is_ok(),
    )
}

/// A frame of 200 running skeletons of 16 hitboxes, as compounds against separate objects.
fn skeletons(random: &mut Random) -> (Timing, f64) {
    let hitbox = Object::builder(Capsule::new(0.08, 0.25).expect("valid sizes"));
    let hitbox = hitbox.collides_with(graze3d::Layers::NONE).build().expect("a valid object");
    let rest: Vec<_> =
        (0..16).map(|_| random.in_cube(1.0).component_mul(&Vector3::new(0.4, 0.9, 0.2))).collect();
    let (mut joined, mut apart) = (Scene::new(), Scene::new());
    let mut crowd: Vec<_> = (0..200)
        .map(|_| {
            let bones = Compound::new([&hitbox; 16]).expect("some children");
            let whole = Object::builder(bones).collides_with(graze3d::Layers::NONE).build();
            let ids = [0; 16].map(|_| apart.insert(hitbox.clone(), ()));
            (joined.insert(whole.expect("a valid object"), ()), ids, over(random, 0.0, 0.0))
        })
        .collect();
    let mut bone = hitbox.clone();
    let frame = |frame: usize| {
        let pose = |(index, rest): (usize, &Vector3<f32>)| {
            let swing =
                UnitQuaternion::new(Vector3::x() * 0.6 * (0.2 * frame as f32 + index as f32).sin());
            (swing * rest, swing)
        };
        let pose: Vec<_> = rest.iter().enumerate().map(pose).collect();
        crowd.iter_mut().for_each(|(.., position)| position.z += 0.08);
        let as_compounds = timed_ours(|| {
            for &(id, _, position) in &crowd {
                joined.update(id, |whole| whole.set_position(position))?;
                joined.edit_compound(id, |bones| {
                    pose.iter().enumerate().try_for_each(|(index, &(offset, turn))| {
                        bone.set_position(offset)?;
                        bone.set_orientation(turn)?;
                        bones.set_child(index, &bone)
                    })
                })?;
            }
            Ok::<_, graze3d::Error>(joined.collisions().len())
        });
        let as_objects = timed(|| {
            for (_, ids, position) in &crowd {
                for (&id, &(offset, turn)) in ids.iter().zip(&pose) {
                    apart.update(id, |bone| {
                        bone.set_position(position + offset).and(bone.set_orientation(turn))
                    })?;
                }
            }
            Ok(apart.collisions().len())
        });
        assert_eq!(as_compounds.1, as_objects.1);
        [as_compounds.0, as_objects.0]
    };
    (Timing::of(&(0..if counting() { 3 } else { 101 }).map(frame).collect::<Vec<_>>()), 0.0)
}

pub fn run(report: &mut Report) {
    report.measure("own/skeletons", skeletons);
    if !report.wants_family("voxels/") {
        return;
    }
    let grounds =
        [ground("plain", 1.0, 0.0), ground("hills", 1.0, 6.0), ground("fine_hills", 0.25, 6.0)];
    report.measure("voxels/ray", |random| rays(&grounds[1], random));
    let bodies = bodies::convex(&mut report.random());
    let pairs = contacts::each_on(&Vec::from_iter(&bodies), &grounds.each_ref().map(Under::Ground));
    contacts::row(report, "voxels/contacts", &pairs);
    body_rows(report, &grounds[1]);
    report.measure("voxels/edit", edits);
    report.measure("voxels/build", |_| {
        race(&[(); 3], 3, |()| own_grid(1.0, 6.0), |()| peer_grid(1.0, 6.0), |_, _| true)
    });
}
