//! The quick ways to the contacts of compounds and of small bodies on a surface, against the same
//! shapes in a form that goes the general way.

use graze3d::Motion;
use graze3d::nalgebra::Matrix4;
use graze3d::shape::Compound;

use super::random::Random;
use super::*;

fn convex(size: f32, random: &mut Random) -> Outcome<Object> {
    let shape: Geometry = match random.below(6) {
        0 => Sphere::new(0.3 * size)?.into(),
        1 => Capsule::new(0.15 * size, 0.6 * size)?.into(),
        2 => Polytope::new(prism(6).map(|point| point * 0.6 * size))?.into(),
        _ => Cuboid::new([0.7 * size, 0.4 * size, 0.5 * size])?.into(),
    };
    let turn = [random.orientation(), yaw(random.between(0.0, TAU))][random.below(2)];
    let place = random.in_cube(size).component_mul(&Vector3::new(1.0, 0.01, 1.0));
    let margin = [0.0, 0.0, 0.05 * size][random.below(3)];
    Object::builder(shape).position(place).orientation(turn).margin(margin).build()
}

fn leaves(size: f32, random: &mut Random) -> Outcome<Vec<Object>> {
    (0..1 + random.below(6)).map(|_| convex(size, random)).collect()
}

/// Lowers `body` until it is just in `ground`. False if it falls past, or only grazes it.
fn land(body: &mut Object, ground: &Object, size: f32, random: &mut Random) -> Outcome<bool> {
    let from = ground.position() + (random.in_cube(1.0) + Vector3::y() * 6.0) * size;
    body.set_position(from)?;
    let Some(hit) = body.sweep(&Motion::linear([0.0, -12.0 * size, 0.0])?, ground) else {
        return Ok(false);
    };
    body.set_position(from - Vector3::y() * (12.0 * hit.t + 0.005) * size)?;
    Ok(body.distance(ground) == 0.0)
}

/// A move out along the manifolds of either also undoes those of the other.
#[track_caller]
fn assert_alike(direct: &Contacts, general: &Contacts, size: f32, round: usize) {
    let depth =
        |one: &Manifold| one.points().iter().map(|point| point.depth).fold(f32::MIN, f32::max);
    let children = |one: &Manifold| (one.first_child, one.second_child);
    for (own, other) in [(direct, general), (general, direct)] {
        for wanted in own.iter().filter(|&one| depth(one) > 1e-3 * size) {
            let undoes = |one: &Manifold| {
                children(one) == children(wanted)
                    && depth(one) * one.normal.dot(&wanted.normal) > depth(wanted) - 5e-4 * size
            };
            assert!(other.iter().any(undoes), "round {round}: {direct:#?} {general:#?}");
        }
    }
    assert!(!ids(direct).is_empty(), "round {round}");
}

#[test]
fn compounds_get_the_contacts_that_they_have_under_a_tiny_shear() -> Outcome {
    let (random, mut several) = (&mut Random(61), 0);
    for round in 0..2000 {
        let size = [1e-3, 1.0, 1e3][round % 3];
        let mut body = Object::builder(Compound::new(leaves(size, random)?)?)
            .scale([[1.0; 3], [-1.2, 0.7, 0.9]][random.below(2)])
            .orientation(yaw(random.between(0.0, TAU)))
            .build()?;
        let mut ground = match random.below(3) {
            0 => Object::new(Cuboid::new([5.0 * size, size, 5.0 * size])?),
            1 => convex(2.0 * size, random)?,
            _ => Object::new(Compound::new(leaves(1.5 * size, random)?)?),
        };
        ground.set_position(random.in_cube(10.0 * size))?;
        if !land(&mut body, &ground, size, random)? {
            continue;
        }
        let (mut sheared, mut shear) = (body.clone(), Matrix4::identity());
        shear[(0, 2)] = 5e-6;
        sheared.set_matrix(Matrix4::from_column_slice(&body.matrix()) * shear)?;
        let (look_ahead, swapped) = ([0.0, 0.02 * size][random.below(2)], random.below(2) == 0);
        let [direct, general] = [body, sheared].map(|body| match swapped {
            true => ground.contacts_within(&body, look_ahead),
            false => body.contacts_within(&ground, look_ahead),
        });
        let (direct, general) = (direct?, general?);
        assert_alike(&direct, &general, size, round);
        several += usize::from(direct.len() > 1);
    }
    assert!(several > 100, "only {several} bodies stood on several leaves");
    Ok(())
}

#[test]
fn a_small_body_gets_the_contacts_that_it_has_on_a_surface_in_a_compound() -> Outcome {
    let random = &mut Random(62);
    let (vertices, triangles) = grid(10, |x, z| 0.2 * (2.1 * x).sin() * (1.7 * z + x).cos());
    let mut field = HeightField::new([11; 2], [6.0; 2], vertices.iter().map(|vertex| vertex[1]))?;
    [[4, 4], [6, 5]].into_iter().try_for_each(|cell| field.cut_hole(cell))?;
    let grounds: [Geometry; 2] = [Mesh::from_triangles(vertices, triangles)?.into(), field.into()];
    for round in 0..2000 {
        let size = [1e-3, 1.0, 1e3][round % 3];
        let scale = Vector3::from([[1.0; 3], [-1.2, 0.7, 0.9]][random.below(2)]) * size;
        let mut ground = Object::builder(&grounds[round % 2]).scale(scale).build()?;
        ground.set_position(random.in_cube(10.0 * size))?;
        ground.set_margin([0.0, 0.0, 0.05 * size][random.below(3)])?;
        let mut wrapped = ground.clone();
        wrapped.set_geometry(Compound::new([Object::new(&grounds[round % 2])])?);
        let mut children = leaves(0.5 * size, random)?;
        if round % 5 == 0 {
            let cube = super::rules::closed_boxes(&[([0.0; 3], [0.3 * size; 3])])?;
            children.push(Object::new(cube));
        }
        let mut body = match random.below(3) {
            0 => convex(size, random)?,
            _ => Object::new(Compound::new(children)?),
        };
        if !land(&mut body, &ground, size, random)? {
            continue;
        }
        let (look_ahead, swapped) = ([0.0, 0.02 * size][random.below(2)], random.below(2) == 0);
        let [direct, general] = [ground, wrapped].map(|ground| match swapped {
            true => ground.contacts_within(&body, look_ahead),
            false => body.contacts_within(&ground, look_ahead),
        });
        assert_alike(&direct?, &general?, size, round);
    }
    Ok(())
}
