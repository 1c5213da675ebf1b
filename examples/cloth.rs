//! A waving cloth against a ball: the mesh is deformed in place in every frame, and a depth
//! response keeps the ball riding on it. `--picture` draws the last frame to `target/cloth.png`.

mod support;

use std::error::Error;

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Mesh, Sphere};
use graze3d::{Object, ResponseTable, Scene, debug};
use support::picture::{Camera, Colour, Picture};

/// Vertices along a side of the cloth, which is 8 wide.
const SIDE: u32 = 41;
const FRAMES: u32 = 300;
const RADIUS: f32 = 0.7;

/// It sags in the middle, which keeps the ball on it.
fn height(x: f32, z: f32, frame: u32) -> f32 {
    let time = frame as f32 / 20.0;
    0.04 * (x * x + z * z) + 0.25 * (1.5 * x - time).sin() + 0.12 * (1.9 * z + 0.7 * time).sin()
}

fn vertices(frame: u32) -> impl Iterator<Item = [f32; 3]> {
    (0..SIDE * SIDE).map(move |index| {
        let [x, z] =
            [index % SIDE, index / SIDE].map(|at| 8.0 * at as f32 / (SIDE - 1) as f32 - 4.0);
        [x, height(x, z, frame), z]
    })
}

fn cloth_at(frame: u32) -> Result<Mesh, graze3d::Error> {
    let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE != SIDE - 1);
    let halves = |at: u32| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]];
    Mesh::from_triangles(vertices(frame), cells.flat_map(halves))
}

#[derive(Default)]
struct Ball {
    position: Point3<f32>,
    velocity: Vector3<f32>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut table = ResponseTable::<Colour, Ball>::new();
    let (ball_class, cloth_class) = (table.new_class(), table.new_class());
    table.for_pair(ball_class, cloth_class)?.depth(|ball, _, penetration| {
        ball.position += penetration.vector();
        ball.velocity -= penetration.normal * ball.velocity.dot(&penetration.normal).min(0.0);
    });

    let mut scene = Scene::new();
    let cloth = Object::builder(cloth_at(0)?).class(cloth_class).build()?;
    let cloth = scene.insert(cloth, [0.2, 0.4, 0.9]);
    let sphere = Object::builder(Sphere::new(RADIUS)?).class(ball_class).build()?;
    let sphere = scene.insert(sphere, [0.95, 0.2, 0.1]);

    let mut ball = Ball { position: Point3::new(1.0, 2.5, 0.5), ..Ball::default() };
    let mut touching = 0;
    for frame in 0..FRAMES {
        ball.velocity = ball.velocity * 0.97 - Vector3::y() * 0.004;
        ball.position += ball.velocity;
        scene.update(sphere, |sphere| sphere.set_position(ball.position))?;
        scene.deform(cloth, vertices(frame))?;
        let touches = scene.test(&mut table, &mut ball);
        touching += touches;

        let fresh = Object::new(cloth_at(frame)?);
        let expected = scene.get(sphere).is_some_and(|sphere| sphere.intersects(&fresh));
        assert_eq!(touches == 1, expected, "a deformed mesh answers as a new one does");
        let above = ball.position.y - height(ball.position.x, ball.position.z, frame);
        assert!(above > 0.95 * RADIUS, "the ball has sunk into the cloth in frame {frame}");
    }
    println!("the ball touched the cloth in {touching} of {FRAMES} frames, and never sank in");
    assert!(touching > FRAMES as usize / 2);

    if std::env::args().any(|argument| argument == "--picture") {
        let camera = Camera::new([3.5, 5.0, 7.5], [0.0, -0.2, 0.5]);
        let mut picture = Picture::render(&scene, camera, |_, colour| *colour)?;
        debug::object(scene.get(cloth).ok_or("no cloth")?, [0.05, 0.12, 0.4], |line| {
            picture.line(line.start, line.end, line.color);
        });
        println!("wrote {}", picture.save("cloth")?.display());
    }
    Ok(())
}
