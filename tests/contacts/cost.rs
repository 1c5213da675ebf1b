//! The work of a contact follows the pieces that really touch. A shape counts how often it is asked.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::rules::fan;
use super::*;

#[derive(Debug)]
struct Counted<S>(S, Arc<AtomicUsize>);

impl<S: Shape> Shape for Counted<S> {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.support(direction)
    }
}

/// The support points that it takes to find the contacts of `shape` with `ground`.
fn supports(
    shape: impl Shape,
    position: [f32; 3],
    turn: UnitQuaternion<f32>,
    ground: &Object,
) -> Outcome<usize> {
    let count = Arc::new(AtomicUsize::new(0));
    let body = Object::builder(Counted(shape, count.clone()))
        .position(position)
        .orientation(turn)
        .build()?;
    count.store(0, Ordering::Relaxed);
    assert!(only(&body.contacts(ground), "a flat floor").normal.y > 0.9999);
    Ok(count.load(Ordering::Relaxed))
}

fn flat(cells: usize, width: f32) -> Outcome<Object> {
    Ok(Object::new(HeightField::new([cells + 1; 2], [width; 2], vec![0.0; (cells + 1).pow(2)])?))
}

#[test]
fn the_centre_of_a_fan_costs_a_few_steps_a_triangle() -> Outcome {
    let (floor, upright) = (Object::new(fan(2000, 3.0)?), UnitQuaternion::identity());
    let tilted = UnitQuaternion::from_euler_angles(0.01, 0.0, 0.02);
    let counts = [
        supports(Capsule::new(0.4, 1.0)?, [0.05, 0.88, 0.0], upright, &floor)?,
        supports(Die, [0.1, 0.49, 0.0], tilted, &floor)?,
    ];
    assert!(counts.iter().all(|&count| count < 3 * 2000), "{counts:?}");
    Ok(())
}

#[test]
fn a_face_is_found_once_for_all_the_triangles_under_it() -> Outcome {
    let barrel =
        |ground: &Object| supports(Drum, [0.03, 0.49, 0.01], UnitQuaternion::identity(), ground);
    // Some 900 triangles lie under the finer one, and finding the face takes over 50 support points.
    let (coarse, fine) = (barrel(&flat(2, 4.0)?)?, barrel(&flat(80, 4.0)?)?);
    assert!(fine < coarse + 2 * 900, "{coarse}, {fine}");
    Ok(())
}

#[test]
fn a_diagonal_beam_costs_what_a_straight_one_does() -> Outcome {
    let (ground, beam) = (flat(400, 400.0)?, Cuboid::new([200.0, 0.3, 0.3])?);
    let count = |turn: f32| supports(beam, [0.3, 0.14, 0.3], yaw(turn), &ground);
    let (straight, diagonal) = (count(0.0)?, count(0.8)?);
    // Its box has 40,000 triangles when it lies aslant.
    assert!(diagonal < 4 * straight + 2000, "{straight}, {diagonal}");
    Ok(())
}
