//! Ten robots of ten overlapping parts, each robot in a space that does not collide with itself.
//! While they are apart, a frame costs a few box tests and no narrow-phase test, though every part
//! moves. `--picture` draws them with their spaces' boxes to `target/robots.png`.

mod support;

use std::error::Error;

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Capsule, Cuboid, Sphere};
use graze3d::{Geometry, Object, Scene, debug, rotation};
use support::picture::{Camera, Picture};

const ROBOTS: usize = 10;
const FRAMES: u32 = 300;

/// A part hangs from a joint, and swings about it as the robot walks.
#[derive(Clone, Copy)]
struct Part {
    robot: usize,
    joint: Point3<f32>,
    /// How far its middle is below the joint.
    drop: f32,
    swing: f32,
}

fn parts(robot: usize) -> Result<Vec<(Geometry, Part)>, graze3d::Error> {
    let part = |joint: [f32; 3], drop, swing| Part { robot, joint: joint.into(), drop, swing };
    let mut parts = vec![
        (Cuboid::new([0.8, 1.0, 0.5])?.into(), part([0.0, 1.7, 0.0], 0.0, 0.05)),
        (Sphere::new(0.3)?.into(), part([0.0, 2.2, 0.0], -0.24, 0.2)),
    ];
    for side in [-1.0, 1.0] {
        let (shoulder, hip) = ([0.5 * side, 2.1, 0.0], [0.22 * side, 1.3, 0.0]);
        parts.extend([
            (Capsule::new(0.13, 0.7)?.into(), part(shoulder, 0.35, 0.7 * side)),
            (Sphere::new(0.18)?.into(), part(shoulder, 0.85, 0.7 * side)),
            (Capsule::new(0.16, 0.9)?.into(), part(hip, 0.55, -0.5 * side)),
            (Cuboid::new([0.34, 0.2, 0.55])?.into(), part(hip, 1.15, -0.5 * side)),
        ]);
    }
    Ok(parts)
}

/// Poses every part. The robots walk round in two rows, `spacing` apart.
fn pose(scene: &mut Scene<Part>, frame: u32, spacing: f32) -> Result<(), graze3d::Error> {
    scene.update_all(|_, object, part| {
        let time = frame as f32 / 10.0 + part.robot as f32;
        let (column, row) = ((part.robot % 5) as f32, (part.robot / 5) as f32);
        let home = Vector3::new(column - 2.25 + 0.5 * row, 0.0, -1.3 * row) * spacing;
        let facing = rotation::from_yaw_pitch_roll(time / 5.0, 0.0, 0.0)?;
        let swing = rotation::from_yaw_pitch_roll(0.0, part.swing * time.sin(), 0.0)?;
        let middle = part.joint + swing * Vector3::new(0.0, -part.drop, 0.0) - Vector3::x() * 0.3;
        object.set_position(facing * middle + home)?;
        object.set_orientation(facing * swing)
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut scene, mut spaces) = (Scene::new(), Vec::new());
    for robot in 0..ROBOTS {
        let space = scene.new_space();
        for (geometry, part) in parts(robot)? {
            let id = scene.insert(Object::new(geometry), part);
            scene.set_space(id, space)?;
        }
        spaces.push(space);
    }
    pose(&mut scene, 0, 20.0)?;
    let inner = scene.collisions().count();
    println!("{} parts, of which {inner} pairs overlap inside the robots", scene.len());
    assert!(inner >= 9 * ROBOTS, "each part overlaps the one that it hangs from");

    for &space in &spaces {
        scene.set_self_collision(space, false)?;
    }
    let mut most = 0;
    for frame in 1..=FRAMES {
        pose(&mut scene, frame, 20.0)?;
        assert_eq!(scene.collisions().count(), 0);
        assert_eq!(scene.statistics().narrow_tests, 0);
        most = most.max(scene.statistics().box_tests);
    }
    println!(
        "apart: no narrow-phase test, and at most {most} box tests in each of {FRAMES} frames"
    );
    assert!(most <= 100);

    pose(&mut scene, FRAMES, 1.0)?;
    let crowded: Vec<_> = scene.collisions().collect();
    let mut expected = 0;
    for (_, first, part) in scene.iter() {
        let later = scene.iter().filter(|(_, _, other)| other.robot > part.robot);
        expected += later.filter(|(_, second, _)| first.intersects(second)).count();
    }
    println!("crowded: {} pairs touch, all between different robots", crowded.len());
    assert!(expected > 0 && crowded.len() == expected);
    assert!(crowded.iter().all(|&(first, second)| scene.space(first) != scene.space(second)));

    if std::env::args().any(|argument| argument == "--picture") {
        pose(&mut scene, FRAMES, 3.2)?;
        let colours = [[0.9, 0.3, 0.15], [0.2, 0.45, 0.9], [0.9, 0.75, 0.15]];
        let camera = Camera::new([-0.3, 9.5, 8.5], [-0.3, 1.0, -1.0]);
        let mut picture = Picture::render(&scene, camera, |_, part| colours[part.robot % 3])?;
        for space in spaces {
            debug::volume(&scene.space_aabb(space)?.ok_or("no parts")?, [1.0; 3], |line| {
                picture.line(line.start, line.end, line.color);
            });
        }
        println!("wrote {}", picture.save("robots")?.display());
    }
    Ok(())
}
