//! `encloses_point` on meshes of several boxes, judged by the boxes themselves.

use graze3d::nalgebra::Vector3;
use graze3d::shape::Mesh;
use graze3d::{Error, Object};

use crate::random::Random;

type Block = [Vector3<f32>; 2];

const OUTWARD: [[u32; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// `flips` is given a block's index for each of its faces. Some faces are polygons, and the
/// placement may mirror.
fn object(
    blocks: &[Block],
    random: &mut Random,
    mut flips: impl FnMut(usize) -> bool,
) -> Result<Object, Error> {
    let corner = |block: &Block, at: usize| [0, 1, 2].map(|axis| block[at >> axis & 1][axis]);
    let mut mesh =
        Mesh::builder(blocks.iter().flat_map(|block| (0..8).map(move |at| corner(block, at))));
    for (block, face) in (0..blocks.len()).flat_map(|block| OUTWARD.map(|face| (block, face))) {
        let [a, b, c, d] = face.map(|at| 8 * block as u32 + at);
        let [b, d] = if flips(block) { [d, b] } else { [b, d] };
        mesh = match random.below(3) {
            0 => mesh.polygon([a, b, c, d]),
            _ => mesh.triangles([[a, b, c], [a, c, d]]),
        };
    }
    let scale = random.in_cube(2.0).map(|factor| factor + 0.5f32.copysign(factor));
    Object::builder(mesh.build()?).orientation(random.orientation()).scale(scale).build()
}

/// `solid` takes the number of blocks that hold a point. Gives how many points were in several.
fn check(
    object: &Object,
    blocks: &[Block],
    random: &mut Random,
    solid: fn(usize) -> bool,
) -> Result<usize, Error> {
    let mut in_several = 0;
    for _ in 0..100 {
        let point = random.in_cube(1.2);
        let depths = blocks.iter().map(|[low, high]| (point - low).inf(&(high - point)).min());
        if depths.clone().all(|depth| depth.abs() > 1e-4) {
            let count = depths.filter(|&depth| depth > 0.0).count();
            let enclosed = object.encloses_point(object.to_world(point)?)?;
            assert_eq!(enclosed, solid(count), "{point:?} in {blocks:?}");
            in_several += usize::from(count > 1);
        }
    }
    Ok(in_several)
}

fn cube(center: [f32; 3], half: f32) -> Block {
    [-half, half].map(|offset| Vector3::from(center).add_scalar(offset))
}

#[test]
fn where_pieces_overlap_is_inside_even_inside_out() -> Result<(), Error> {
    let (random, mut in_several) = (&mut Random(1), 0);
    for round in 0..80 {
        // Whole quarters give faces in one plane, as a level's blocks have.
        let step = if round % 4 < 2 { 0.25 } else { 1e-3 };
        let blocks: Vec<_> = (0..2 + round % 5)
            .map(|_| cube(random.in_cube(0.6).into(), random.between(0.3, 0.9)))
            .map(|block| block.map(|corner| corner.map(|value| (value / step).round() * step)))
            .collect();
        let object = object(&blocks, random, |_| round % 2 == 1)?;
        in_several += check(&object, &blocks, random, |count| count > 0)?;
    }
    assert!(in_several > 500);
    Ok(())
}

#[test]
fn a_cavity_is_outside_and_an_island_in_it_inside() -> Result<(), Error> {
    let (random, blocks) = (&mut Random(2), [1.1, 0.9, 0.5].map(|half| cube([0.0; 3], half)));
    for round in 0..20 {
        let object = object(&blocks, random, |block| block % 2 == round % 2)?;
        assert!(check(&object, &blocks, random, |count| count % 2 == 1)? > 0);
    }
    Ok(())
}

#[test]
fn faces_may_be_wound_at_random() -> Result<(), Error> {
    let (random, mut coin) = (&mut Random(3), Random(4));
    let apart: Vec<_> =
        (0..8).map(|at| cube([0, 1, 2].map(|axis| (at >> axis & 1) as f32 - 0.5), 0.4)).collect();
    for _ in 0..60 {
        for blocks in [&apart[..], &[cube([0.0; 3], 1.1), cube([0.0; 3], 0.8)]] {
            let object = object(blocks, random, |_| coin.below(2) == 0)?;
            check(&object, blocks, random, |count| count == 1)?;
        }
    }
    Ok(())
}
