//! A turret fires 300 m/s bullets at drones that cross its line of fire. A bullet goes 5 m in a
//! frame, so a test of each frame's positions sees few hits. `test_motions` sees them all.

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Cuboid, Sphere};
use graze3d::{Error, Layers, Motion, Object, ObjectId, ResponseTable, Scene};

const FRAME: f32 = 1.0 / 60.0;
const MUZZLE_SPEED: f32 = 300.0;
/// Drones turn back this far to either side.
const RANGE: f32 = 12.0;
const DRONES: Layers = Layers::from_bits(1 << 1);

struct Body {
    velocity: Vector3<f32>,
    /// About the vertical, in radians a second.
    spin: f32,
    hits: u32,
}

#[derive(Default)]
struct Game {
    /// The bullets that have hit something in this frame.
    spent: Vec<ObjectId>,
    overlaps: u32,
}

fn main() -> Result<(), Error> {
    let mut table = ResponseTable::<Body, Game>::new();
    let (bullet, drone) = (table.new_class(), table.new_class());
    // Impacts come in order of time, so a bullet's first is the one that stops it.
    table.for_pair(bullet, drone)?.impact(|game, pair, _| {
        if !game.spent.contains(&pair.first.id) {
            game.spent.push(pair.first.id);
            pair.second.data.hits += 1;
        }
    });
    table.for_pair(bullet, drone)?.begin(|game, _| game.overlaps += 1);

    let (mut scene, mut drones) = (Scene::new(), Vec::new());
    for lane in 0..6 {
        let (x, speed) = (20.0 + 7.3 * lane as f32, 25.0 - 9.0 * lane as f32);
        let hull = Object::builder(Cuboid::new([0.6, 0.3, 0.8])?).position([x, 0.0, 0.0]);
        let body = Body { velocity: Vector3::z() * speed, spin: 4.0, hits: 0 };
        drones.push(scene.insert(hull.layers(DRONES).class(drone).build()?, body));
    }

    let (mut game, mut motions, shots) = (Game::default(), Vec::new(), 600);
    for frame in 0..shots + 30 {
        if frame < shots {
            // Lead the target by the time of flight.
            let target = drones[frame % drones.len()];
            if let Some((object, body)) = scene.get(target).zip(scene.data(target)) {
                let place = object.position().coords;
                let aim = place + body.velocity * place.norm() / MUZZLE_SPEED;
                let round = Object::builder(Sphere::new(0.01)?).collides_with(DRONES).class(bullet);
                scene.insert(
                    round.build()?,
                    Body { velocity: aim.normalize() * MUZZLE_SPEED, spin: 0.0, hits: 0 },
                );
            }
        }
        motions.clear();
        for (id, _, body) in scene.iter() {
            let motion = Motion::linear(body.velocity * FRAME)?;
            motions.push((id, motion.with_rotation(Vector3::y(), body.spin * FRAME)?));
        }
        scene.test_motions(motions.iter().copied(), &mut table, &mut game)?;

        // The scene has moved nothing, so the game now makes the step.
        scene.update_all(|id, object, body| {
            let place = object.position() + body.velocity * FRAME;
            if place.z.abs() > RANGE && body.spin != 0.0 {
                body.velocity.z = body.velocity.z.copysign(-place.z);
            }
            if (place - Point3::origin()).norm() > 100.0 {
                game.spent.push(id);
            }
            let turn = graze3d::rotation::from_axis_angle(Vector3::y(), body.spin * FRAME)?;
            object.set_orientation(turn * object.orientation())?;
            object.set_position(place)
        })?;
        scene.test(&mut table, &mut game);
        for id in game.spent.drain(..) {
            scene.remove(id);
        }
    }

    let hits: u32 = scene.iter().map(|(_, _, body)| body.hits).sum();
    println!("{shots} shots: {hits} impacts, of which a test of each frame saw {}", game.overlaps);
    assert!(hits > 3 * game.overlaps && hits as usize > shots / 2);
    Ok(())
}
