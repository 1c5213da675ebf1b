//! Voxels as ground: as smooth as one box, and with a way out from any depth.

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::shape::{Capsule, Compound, Cuboid, Sphere, Voxels};
use graze3d::{ContactOptions, Contacts, Layers, Motion, Mover, Object, Scene};

use crate::random::Random;
use crate::{Outcome, resters};

/// 8 across, and solid from 4 below the origin up to it.
fn floor(cell: f32) -> Outcome<Voxels> {
    let count = (8.0 / cell) as usize;
    Voxels::new([count; 3], [cell; 3], |[_, y, _]| y < count / 2)
}

/// Inside a compound, the cells go through the rule for all composites one by one.
fn bare_and_wrapped(voxels: Voxels) -> Outcome<[Object; 2]> {
    Ok([Object::new(voxels.clone()), Object::new(Compound::new([Object::new(voxels)])?)])
}

fn deepest(contacts: &Contacts) -> Option<(f32, Vector3<f32>)> {
    let each =
        contacts.iter().flat_map(|it| it.points().iter().map(|point| (point.depth, it.normal)));
    each.max_by(|a, b| a.0.total_cmp(&b.0))
}

/// Often on or just off the lines between cells.
fn spot(random: &mut Random, height: f32) -> [f32; 3] {
    let mut along = || match random.below(3) {
        0 => random.between(-2.0, 2.0),
        1 => random.below(3) as f32 * 0.5,
        _ => random.below(3) as f32 * 0.5 + random.between(-0.004, 0.004),
    };
    [along(), height, along()]
}

#[test]
fn a_floor_of_voxels_is_as_smooth_as_one_box() -> Outcome {
    let random = &mut Random(1);
    for ground in [bare_and_wrapped(floor(1.0)?)?, bare_and_wrapped(floor(0.25)?)?].concat() {
        for (rester, depth) in
            resters()?.iter().flat_map(|it| [0.005, 0.0, -0.01].map(|depth| (it, depth)))
        {
            let turn = UnitQuaternion::new(Vector3::y() * random.below(2) as f32 * 0.7);
            let body = rester.placed(spot(random, 0.5 - depth), turn)?;
            let both = [body.contacts_within(&ground, 0.02)?, ground.contacts_within(&body, 0.02)?];
            for (contacts, up) in both.iter().zip([1.0, -1.0]) {
                let note = format!("{} at {}: {contacts:?}", rester.name, body.position());
                assert_eq!(contacts.len(), 1, "{note}");
                let manifold = contacts.iter().next().unwrap();
                assert!(manifold.normal.y * up > 0.99999, "{note}");
                assert!(manifold.points().len() >= rester.points, "{note}");
                assert!((deepest(contacts).unwrap().0 - depth).abs() < 1e-3, "{note}");
            }
        }
    }
    Ok(())
}

#[test]
fn contacts_on_rough_ground_are_on_its_cells_and_as_deep_as_the_overlap() -> Outcome {
    let (random, resters) = (&mut Random(2), resters()?);
    for round in 0..400 {
        let size = [0.3, 1.0][round % 2];
        let heights: Vec<_> = (0..36).map(|_| 4 + random.below(3)).collect();
        let voxels = Voxels::new([12; 3], [size, size * 0.7, size], |[x, y, z]| {
            y < heights[x / 2 * 6 + z / 2]
        })?;
        let mut ground =
            Object::builder(voxels.clone()).orientation(random.orientation()).build()?;
        if round % 3 == 0 {
            ground.set_scale([-1.2, 0.9, 1.0])?;
            ground.set_margin(0.05)?;
        }
        let level = [ground.orientation(), random.orientation()][random.below(2)];
        let start = ground.to_world(random.in_cube(2.0 * size) + Vector3::y() * 7.0)?;
        let mut body = resters[random.below(resters.len())].placed(start.into(), level)?;
        let path = (ground.position() - start) * 2.0;
        let hit = body.sweep(&Motion::linear(path)?, &ground).expect("the ground is in the way");
        body.set_position(start + path * hit.t + path.normalize() * 0.01)?;

        let contacts = body.contacts(&ground);
        let note = format!("round {round}: {contacts:?}");
        let (depth, _) = deepest(&contacts).expect(&note);
        // Going back by 1 cm frees the body, and no less than one cell's overlap can.
        let least = body.penetration(&ground).unwrap().depth;
        assert!(depth >= 0.5 * least && depth <= 0.03, "{depth} for {least} in {note}");
        for point in contacts.iter().flat_map(|manifold| manifold.points()) {
            let cell = voxels.cell(point.second_part).unwrap();
            let mut alone = ground.clone();
            alone.set_geometry(Voxels::new([12; 3], voxels.cell_size(), |other| other == cell)?);
            assert!(
                voxels.is_solid(cell) && alone.nearest_point(point.second)?.distance < 2e-3,
                "{note}"
            );
            assert!(body.nearest_point(point.first)?.distance < 2e-3, "{note}");
        }
    }
    Ok(())
}

#[test]
fn a_corner_of_voxels_holds_a_box_on_each_side() -> Outcome {
    let room = Voxels::new([16; 3], [0.25; 3], |cell| cell.iter().any(|&index| index < 8))?;
    let body = Object::builder(Cuboid::new([1.0; 3])?).position([0.499, 0.498, 0.497]).build()?;
    for room in bare_and_wrapped(room)? {
        let contacts = body.contacts(&room);
        assert_eq!(contacts.len(), 3, "{contacts:?}");
        for manifold in &contacts {
            let depth = 0.001 * (1 + manifold.normal.imax()) as f32;
            assert!(manifold.normal.max() > 0.99999 && manifold.points().len() == 4);
            assert!(manifold.points().iter().all(|point| (point.depth - depth).abs() < 1e-5));
        }
    }
    Ok(())
}

#[test]
fn a_buried_body_is_pushed_toward_the_open() -> Outcome {
    let random = &mut Random(3);
    let bodies = [
        (Object::new(Sphere::new(0.05)?), 0.05),
        (Object::new(Cuboid::new([0.6; 3])?), 0.3),
        (Object::new(Capsule::new(0.2, 0.6)?), 0.5),
        (Object::new(Compound::new([Object::new(Cuboid::new([0.4; 3])?)])?), 0.2),
    ];
    for ground in [bare_and_wrapped(floor(1.0)?)?, bare_and_wrapped(floor(0.25)?)?].concat() {
        for ((mut body, half), sunk) in
            bodies.iter().flat_map(|it| [0.0, 0.15, 0.6, 1.4].map(|sunk| (it.clone(), sunk)))
        {
            body.set_position([random.between(-1.0, 1.0), -sunk, random.between(-1.0, 1.0)])?;
            let contacts = body.contacts(&ground);
            let note = format!("{body:?} in {ground:?}: {contacts:?}");
            assert!(contacts.iter().all(|manifold| manifold.normal.y > 0.9999), "{note}");
            assert!((deepest(&contacts).expect(&note).0 - (sunk + half)).abs() < 2e-3, "{note}");
        }
        // Here the side is nearer than the top.
        let ball = Object::builder(Sphere::new(0.1)?).position([2.6, -2.1, 0.3]).build()?;
        let (depth, normal) = deepest(&ground.contacts(&ball)).unwrap();
        assert!((depth - 1.5).abs() < 1e-4 && normal.x < -0.9999, "{depth} along {normal}");
    }
    Ok(())
}

#[test]
fn nothing_catches_as_it_slides_over_voxels() -> Outcome {
    let (random, ground) = (&mut Random(4), Object::new(floor(0.5)?));
    let mut scene = Scene::new();
    scene.insert(ground.clone(), ());
    for (rester, depth) in resters()?.iter().flat_map(|it| [0.0, 0.004].map(|depth| (it, depth))) {
        let body = rester.placed(spot(random, 0.5 - depth), UnitQuaternion::identity())?;
        let path = Vector3::new(1.0, 0.0, random.below(2) as f32 * 0.6);
        let hit = body.sweep(&Motion::linear(path)?.blocking_only(), &ground);
        assert_eq!(hit, None, "{} sunk by {depth}", rester.name);
        let slide =
            Mover::default().move_and_slide(&scene.query(), &body, path - Vector3::y() * 0.1)?;
        let went = (slide.translation - path).xz().norm();
        assert!(slide.grounded && went < 2e-3, "{} sunk by {depth}: {slide:?}", rester.name);
    }
    Ok(())
}

#[test]
fn the_mover_climbs_out_of_voxels() -> Outcome {
    let mut scene = Scene::new();
    scene.insert(Object::new(floor(0.125)?), ());
    let body = Object::builder(Capsule::new(0.3, 1.0)?).position([0.1, 0.4, 0.2]).build()?;
    let slide = Mover::default().move_and_slide(&scene.query(), &body, [0.0; 3])?;
    assert!(!slide.crushed && (slide.translation - Vector3::y() * 0.4).norm() < 0.03, "{slide:?}");
    Ok(())
}

#[test]
fn chunks_in_a_seamless_layer_are_one_floor() -> Outcome {
    const LAND: Layers = Layers::from_bits(2);
    let (random, mut scene) = (&mut Random(5), Scene::new());
    scene.set_contact_options(ContactOptions::default().with_look_ahead(0.02)?.with_seamless(LAND));
    // The four meet under the origin.
    for [x, z] in [[-4.0, -4.0], [-4.0, 4.0], [4.0, -4.0], [4.0, 4.0]] {
        let chunk = Object::builder(floor(0.5)?).position([x, 0.0, z]).layers(LAND);
        scene.insert(chunk.collides_with(Layers::FIRST).build()?, ());
    }
    for (rester, depth) in
        resters()?.iter().flat_map(|it| [0.005, -0.01, 1.3].map(|depth| (it, depth)))
    {
        let mut along = || [-0.498, -0.502, 0.0, 0.2][random.below(4)];
        let position =
            if depth > 1.0 { [0.1, 0.5 - depth, 0.05] } else { [along(), 0.5 - depth, along()] };
        let body = rester.placed(position, UnitQuaternion::identity())?;
        let note = format!("{} at {position:?}", rester.name);
        let slide = Motion::linear([1.0, 0.0, 0.7])?.blocking_only();
        assert!(depth > 1.0 || scene.query().sweep(&body, &slide).is_none(), "{note}");

        let id = scene.insert(body, ());
        let mut reached = f32::MIN;
        for manifold in scene.contacts().iter().flat_map(|pair| pair.manifolds()) {
            assert!(manifold.normal.y < -0.9999, "{note}: {manifold:?}");
            reached = manifold.points().iter().map(|point| point.depth).fold(reached, f32::max);
        }
        assert!((reached - depth).abs() < 2e-3, "{note}: {reached}");
        scene.remove(id);
    }
    Ok(())
}
