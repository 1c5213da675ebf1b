//! One flat floor, made in every way, and bodies to put on it.

use graze3d::nalgebra::UnitQuaternion;
use graze3d::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, HeightField, Mesh, Polytope, Sphere, Voxels,
};
use graze3d::{ContactOptions, Error, Geometry, Layers, Object, Scene};

use crate::random::Random;
use crate::{Vector, at};

const FLOOR: Layers = Layers::from_bits(1 << 1);

/// A box by its least and greatest corners.
pub type Block = [[f32; 3]; 2];

pub fn corners([low, high]: Block) -> impl Iterator<Item = [f32; 3]> {
    (0..8).map(move |index| [0, 1, 2].map(|axis| [low, high][index >> axis & 1][axis]))
}

/// Closed boxes in one mesh, facing out.
pub fn closed(blocks: &[Block]) -> Result<Mesh, Error> {
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let quads = (0..blocks.len() as u32).flat_map(|at| sides.map(|side| side.map(|i| 8 * at + i)));
    Mesh::from_triangles(
        blocks.iter().copied().flat_map(corners),
        quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]),
    )
}

pub fn cuboid([low, high]: Block) -> Result<Object, Error> {
    let (low, high) = (Vector::from(low), Vector::from(high));
    at(Cuboid::new(high - low)?, ((low + high) / 2.0).into())
}

/// A flat disc about its centre.
pub fn fan(count: u32) -> Result<Mesh, Error> {
    let rim = (0..count)
        .map(|index| (index as f32 / count as f32 * std::f32::consts::TAU).sin_cos())
        .map(|(sine, cosine)| [9.0 * sine, 0.0, 9.0 * cosine]);
    Mesh::from_triangles(
        [[0.0; 3]].into_iter().chain(rim),
        (0..count).map(|index| [0, 1 + index, 1 + (index + 1) % count]),
    )
}

/// Long and unwelded, with every other one cut in the middle: T-junctions.
fn strips(copies: usize) -> Result<Mesh, Error> {
    let corners: Vec<_> = (0..48 * copies)
        .flat_map(|index| {
            let cuts: &[[f32; 2]] =
                if index % 2 == 0 { &[[-6.0, 6.0]] } else { &[[-6.0, 0.5], [0.5, 6.0]] };
            let [near, far] = [0, 1].map(|side| (index % 48 + side) as f32 * 0.25 - 6.0);
            let quad = move |&[a, b]: &[f32; 2]| {
                [[a, near], [a, far], [b, far], [a, near], [b, far], [b, near]]
            };
            cuts.iter().flat_map(quad).map(|[x, z]| [x, 0.0, z])
        })
        .collect();
    let count = corners.len() as u32 / 3;
    Mesh::from_triangles(corners, (0..count).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)))
}

/// Twelve by twelve, with their tops at 0.
pub fn tiles() -> Vec<Block> {
    let tile = |index: u8| {
        let [x, z] = [index % 12, index / 12].map(|step| f32::from(step) - 6.0);
        [[x, -0.5, z], [x + 1.0, 0.0, z + 1.0]]
    };
    (0..144).map(tile).collect()
}

/// The same blocks, as one surface made in each way that holds solids.
pub fn made_of(blocks: &[Block]) -> Result<Vec<(&'static str, Vec<Object>)>, Error> {
    let each = |make: &dyn Fn(Block) -> Result<Object, Error>| {
        blocks.iter().copied().map(make).collect::<Result<Vec<_>, Error>>()
    };
    let hulls = each(&|block| Ok(Object::new(Polytope::new(corners(block))?)))?;
    Ok(vec![
        ("closed tiles", vec![Object::new(closed(blocks)?)]),
        ("compound", vec![Object::new(Compound::new(each(&cuboid)?)?)]),
        ("compound of hulls", vec![Object::new(Compound::new(&hulls)?)]),
        ("separate boxes", each(&cuboid)?),
        ("separate meshes", each(&|block| Ok(Object::new(closed(&[block])?)))?),
    ])
}

/// Each is at least 12 by 12, with its top at 0.
pub fn flat() -> Result<Vec<(&'static str, Vec<Object>)>, Error> {
    let mut floors = made_of(&tiles())?;
    floors.extend([
        ("fan", vec![Object::new(fan(96)?)]),
        ("strips", vec![Object::new(strips(1)?)]),
        ("duplicates", vec![Object::new(strips(2)?)]),
        ("long cells", vec![Object::new(HeightField::new([2, 49], [30.0, 12.0], [0.0; 98])?)]),
        ("voxels", vec![Object::new(Voxels::new([24, 4, 24], [0.5; 3], |[_, y, _]| y < 2)?)]),
    ]);
    Ok(floors)
}

/// The objects, turned as one about the origin, and seamless.
pub fn scene_of(objects: &[Object], tilt: UnitQuaternion<f32>) -> Result<Scene<()>, Error> {
    let mut scene = Scene::new();
    scene.set_contact_options(ContactOptions::default().with_seamless(FLOOR));
    for object in objects {
        let mut object = tilted(object, tilt)?;
        object.set_layers(FLOOR);
        scene.insert(object, ());
    }
    Ok(scene)
}

pub fn tilted(object: &Object, tilt: UnitQuaternion<f32>) -> Result<Object, Error> {
    let mut tilted = object.clone();
    tilted.set_orientation(tilt * object.orientation())?;
    tilted.set_position(tilt * object.position())?;
    Ok(tilted)
}

pub fn bodies() -> Result<Vec<Geometry>, Error> {
    let leg = |x| at(Capsule::new(0.15, 0.5)?, [x, 0.0, 0.0]);
    let wedge = [[-0.5, -0.5, -0.5], [0.5, -0.5, -0.5], [0.0, -0.5, 0.5], [0.0, 0.5, 0.0]];
    Ok(vec![
        Sphere::new(0.5)?.into(),
        Capsule::new(0.25, 0.5)?.into(),
        Cuboid::new([1.0; 3])?.into(),
        Cuboid::new([2.0, 0.2, 0.2])?.into(),
        Cylinder::new(0.5, 1.0)?.into(),
        Cone::new(0.5, 1.0)?.into(),
        Polytope::new(wedge)?.into(),
        Compound::new([leg(-0.5)?, leg(0.5)?])?.into(),
        closed(&[[[-0.5; 3], [0.5; 3]]])?.into(),
    ])
}

/// Often on a seam, or heading along one.
pub fn coordinate(random: &mut Random, reach: f32) -> f32 {
    let value = random.between(-reach, reach);
    if random.below(2) == 0 { value } else { (2.0 * value).round() / 2.0 }
}

/// Upright, upside down or turned at random, with its lowest point at `height`.
pub fn standing(geometry: &Geometry, height: f32, random: &mut Random) -> Result<Object, Error> {
    let mut body = Object::new(geometry);
    match random.below(4) {
        0 => body.set_orientation([1.0, 0.0, 0.0, 0.0])?,
        1 => body.set_orientation(random.orientation())?,
        _ => {}
    }
    let [x, z] = [(); 2].map(|()| coordinate(random, 2.0));
    body.set_position([x, height - body.aabb().min().y, z])?;
    Ok(body)
}
