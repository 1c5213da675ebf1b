//! What is particular to meshes: seams, sides, insides, awkward triangles and deformation.

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Compound, HeightField, Mesh, Part, Sphere};
use graze3d::{Error, Motion, Object, Ray, Side};

use crate::kinds::{KINDS, Sample, random_field, random_matrix};
use crate::random::Random;
use crate::{at, near, near_all};

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

/// A closed, bumpy ball whose surface is from 0.8 to 1.2 from the origin.
fn globe(random: &mut Random, rings: u32) -> (Vec<Point3<f32>>, Vec<[u32; 3]>) {
    let mut vertices = vec![Point3::new(0.0, 1.0, 0.0), Point3::new(0.0, -1.0, 0.0)];
    let (around, step) = (2 * rings, std::f32::consts::PI / rings as f32);
    for at in around..rings * around {
        let (down, turn) = ((at / around) as f32 * step, (at % around) as f32 * step);
        let outward = Point3::new(down.sin() * turn.cos(), down.cos(), down.sin() * turn.sin());
        vertices.push(outward * random.between(0.9, 1.2));
    }
    let index = |ring: u32, at: u32| match ring {
        0 => 0,
        _ if ring == rings => 1,
        _ => 2 + (ring - 1) * around + at % around,
    };
    let quads = (0..rings * around).map(|at| (at / around, at % around));
    let triangles = quads.flat_map(|(ring, at)| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, j)| index(ring + i, at + j));
        [[a, b, c], [a, c, d]]
    });
    (vertices, triangles.collect())
}

#[test]
fn no_ray_leaks_through_a_vertex_or_an_edge() -> Result<(), Error> {
    let random = &mut Random(5);
    let (vertices, triangles) = globe(random, 12);
    let mut object = Object::new(Mesh::from_triangles(vertices.clone(), triangles.clone())?);
    for round in 0..12 {
        for &[a, b, _] in &triangles {
            let (a, b) = (vertices[a as usize], vertices[b as usize]);
            for target in [a, a.lerp(&b, 0.5)] {
                let origin = object.to_world(random.in_cube(0.3 * (round % 3) as f32 / 2.0))?;
                let ray = Ray::new(origin, object.to_world(target)? - origin)?;
                assert!(object.cast_ray(&ray).is_some(), "{ray:?} leaves {object:?}");
            }
        }
        object.set_matrix(random_matrix(random))?;
        object.set_margin(if round % 4 == 3 { 1e-9 } else { 0.0 })?;
    }
    Ok(())
}

#[test]
fn rays_down_a_height_fields_grid_lines_all_hit() -> Result<(), Error> {
    let heights = (0..81).map(|at| (at % 9) as f32);
    let ramp = Object::new(HeightField::new([9, 9], [8.0, 8.0], heights)?);
    for at in 0..17 * 17 {
        let [x, z] = [at % 17, at / 17].map(|line| line as f32 / 2.0 - 4.0);
        let hit = ramp.cast_ray(&Ray::new([x, 10.0, z], DOWN)?).expect("no leak");
        assert_eq!((hit.t, hit.side), (6.0 - x, Some(Side::Front)));
    }
    Ok(())
}

#[test]
fn a_closed_mesh_is_hollow_but_encloses_under_any_placement() -> Result<(), Error> {
    let random = &mut Random(6);
    let (vertices, triangles) = globe(random, 8);
    let mesh = Mesh::from_triangles(vertices, triangles)?;
    let corners = (0..8).map(|id| [0, 1, 2].map(|axis| (id >> axis & 1) as f32 * 1.5 - 0.75));
    let faces =
        [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let room = faces.into_iter().fold(Mesh::builder(corners), |room, face| room.polygon(face));
    let inside_a_compound = Object::new(Compound::new([Object::new(mesh.clone())])?);
    for mut object in [Object::new(mesh), Object::new(room.build()?), inside_a_compound] {
        for _ in 0..200 {
            let direction = random.direction();
            let inside = object.to_world(direction * random.between(0.0, 0.7))?;
            assert!(object.encloses_point(inside)? && !object.contains_point(inside)?);
            assert!(!object.encloses_point(object.to_world(direction * 1.35)?)?);
            object.set_matrix(random_matrix(random))?;
        }
    }
    Ok(())
}

#[test]
fn hits_give_weights_and_a_side_that_mirroring_keeps() -> Result<(), Error> {
    let vertices = [[9.0; 3], [0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 0.0, 0.0]];
    let mesh = Mesh::builder(vertices).point(0).triangle([1, 2, 3]).build()?;
    for (margin, flip) in [(0.0, 1.0), (0.0, -1.0), (0.5, 1.0), (0.5, -1.0)] {
        let object =
            Object::builder(mesh.clone()).scale([flip, 1.0, 1.0]).margin(margin).build()?;
        for (above, side) in [(1.0, Side::Front), (-1.0, Side::Back)] {
            let ray = Ray::new([flip, 3.0 * above, 2.0], [0.0, -above, 0.0])?;
            let hit = object.cast_ray(&ray).expect("a hit");
            let triangle = hit.triangle.expect("a triangle");
            assert_eq!((hit.part, hit.side, triangle.vertices), (1, Some(side), [1, 2, 3]));
            near(hit.t, 3.0 - margin);
            near_all(hit.normal, [0.0, above, 0.0]);
            near_all(triangle.barycentric, [0.25, 0.5, 0.25]);
        }
    }
    Ok(())
}

#[test]
fn collapsed_triangles_act_as_segments_and_points() -> Result<(), Error> {
    let vertices = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [4.0, 0.0, 0.0], [9.0, 0.0, 0.0]];
    let mesh = Object::new(Mesh::from_triangles(vertices, [[0, 2, 1], [3, 3, 3]])?);
    for (x, part) in [(3.0, 0), (9.0, 1)] {
        let nearest = mesh.nearest_point([x, 3.0, 4.0])?;
        assert_eq!((nearest.distance, nearest.part), (5.0, part));
        let hit = mesh.cast_ray(&Ray::new([x, 2.0, 0.0], DOWN)?).expect("a hit");
        assert_eq!((hit.t, hit.part, hit.side), (2.0, part, None));
        let drop = Motion::linear([0.0, -4.0, 0.0])?;
        near(at(Sphere::new(1.0)?, [x, 3.0, 0.0]).sweep(&drop, &mesh).expect("a hit").t, 0.5);
    }
    assert_eq!(mesh.cast_ray(&Ray::new([6.0, 2.0, 0.0], DOWN)?), None);
    assert_eq!(mesh.cast_ray(&Ray::new([3.0, 2.0, 0.001], DOWN)?), None);
    Ok(())
}

#[test]
fn parts_read_back_in_order() -> Result<(), Error> {
    let halves = [[0, 1, 2], [0, 2, 3]];
    let builder = Mesh::builder([[0.0; 3]; 5]).point(4).face(halves).segment([1, 2]);
    let mesh = builder.polygon(0..4).triangle([2, 1, 0]).polytope(1..5).build()?;
    let expected = [
        Part::Point(4),
        Part::Face(&halves),
        Part::Segment([1, 2]),
        Part::Polygon(&[0, 1, 2, 3]),
        Part::Triangle([2, 1, 0]),
        Part::Polytope(&[1, 2, 3, 4]),
    ];
    assert_eq!((mesh.parts().collect::<Vec<_>>(), mesh.part(6)), (expected.to_vec(), None));
    Ok(())
}

#[test]
fn coincident_and_exponentially_spaced_triangles_fit_a_small_stack() {
    let wall = |x: f32| [[x, -x, -x], [x, 2.0 * x, -x], [x, -x, 2.0 * x]];
    let walls = move |places: Vec<f32>| {
        let triangles = (0..places.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
        Object::new(Mesh::from_triangles(places.into_iter().flat_map(wall), triangles).unwrap())
    };
    let check = move || {
        let spaced = walls((-4000..1200).map(|step| 2f32.powf(step as f32 / 40.0)).collect());
        let ray = Ray::new([0.999, 0.0, 0.0], [1.0, 0.0, 0.0]).unwrap();
        assert_eq!(spaced.cast_ray(&ray).map(|hit| hit.part), Some(4000));
        assert!(spaced.intersects(&spaced));
        let piled = walls(vec![2.0; 20_000]);
        assert_eq!(piled.cast_ray(&ray).map(|hit| hit.part), Some(0));
        near(piled.distance(&walls(vec![1.0])), 1.0);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
}

/// Two objects that should be the same surface answer alike.
fn assert_alike(first: &Object, second: &Object, random: &mut Random) {
    assert_eq!(first.aabb(), second.aabb());
    for kind in KINDS {
        let other = Sample::new(kind, random).whole;
        let depth = |object: &Object| object.penetration(&other).map_or(-1.0, |found| found.depth);
        near(first.distance(&other), second.distance(&other));
        near(depth(first), depth(second));
        for _ in 0..8 {
            let ray = Ray::between(random.in_cube(5.0), random.in_cube(1.0)).unwrap();
            assert_eq!(first.cast_ray(&ray), second.cast_ray(&ray));
        }
    }
}

#[test]
fn a_height_field_is_the_mesh_of_its_triangles() -> Result<(), Error> {
    let random = &mut Random(7);
    let mut field = Object::new(HeightField::new([11, 6], [4.0, 3.0], vec![0.0; 66])?);
    let original = field.clone();
    for at in 0..66 {
        field.edit_heights(|field| {
            field.set_height([at % 11, at / 11], random.between(-1.0, 1.0))
        })?;
    }
    assert_eq!(original.aabb().max().y, 0.0);
    let grid = field.geometry().downcast_ref::<HeightField>().expect("a height field");
    let (mut vertices, mut triangles) = (vec![Point3::origin(); 66], Vec::new());
    for part in 0..100 {
        let least = part / 2 + part / 20;
        let corners = [[0, 11, 1], [1, 11, 12]][part % 2].map(|offset| least + offset);
        for (index, corner) in corners.into_iter().zip(grid.triangle(part).expect("no hole")) {
            vertices[index] = corner;
        }
        triangles.push(corners.map(|index| index as u32));
    }
    let mut mesh = Object::new(Mesh::from_triangles(vertices, triangles)?);
    for _ in 0..5 {
        assert_alike(&field, &mesh, random);
        mesh.set_matrix(random_matrix(random))?;
        field.set_matrix(mesh.matrix())?;
    }
    let mut single = random_field(random, [2, 2]);
    assert!(single.cut_hole([0, 0]).is_err() && single.set_height([2, 0], 0.0).is_err());
    Ok(())
}

#[test]
fn a_deformed_mesh_matches_a_fresh_one_and_a_refusal_changes_nothing() -> Result<(), Error> {
    let random = &mut Random(8);
    let (mut vertices, triangles) = globe(random, 6);
    let spare = vertices.len() as u32;
    vertices.extend([(); 5].map(|()| Point3::from(random.in_cube(2.0))));
    let build = |vertices: &[Point3<f32>]| {
        let builder = Mesh::builder(vertices.to_vec()).triangles(triangles.clone());
        builder.polytope(spare..spare + 4).segment([0, spare]).build().map(Object::new)
    };
    let held =
        |object: &Object| object.geometry().downcast_ref::<Mesh>().unwrap().vertices().to_vec();
    let mut object = build(&vertices)?;
    let (shared, original) = (object.clone(), vertices.clone());
    for shake in [0.01, 0.1, 2.0, 0.01] {
        vertices.iter_mut().for_each(|vertex| *vertex += random.in_cube(shake));
        object.deform(vertices.clone())?;
        let shifted = || vertices.iter().map(|vertex| vertex + Vector3::x());
        assert!(object.deform(shifted().skip(1)).is_err());
        assert!(object.deform(shifted().cycle()).is_err());
        assert!(object.deform(shifted().skip(1).chain([[f32::NAN; 3].into()])).is_err());
        let failing = shifted().enumerate().map(|(index, vertex)| {
            if index == 30 { std::panic::resume_unwind(Box::new(())) } else { vertex }
        });
        let deform = std::panic::AssertUnwindSafe(|| object.deform(failing));
        assert!(std::panic::catch_unwind(deform).is_err());
        assert_eq!(held(&object), vertices);
        assert_alike(&object, &build(&vertices)?, random);
    }
    assert_eq!(held(&shared), original);
    Ok(())
}

#[test]
fn parts_that_tie_give_the_least_whatever_the_tree() -> Result<(), Error> {
    let grid = |place: fn(f32, f32) -> [f32; 3]| {
        (0..81u8).map(move |at| place(f32::from(at % 9), f32::from(at / 9)))
    };
    let cells = (0..72).filter(|at| at % 9 != 8);
    let triangles = cells.flat_map(|at| [[at, at + 9, at + 1], [at + 1, at + 9, at + 10]]);
    let fresh = Object::new(Mesh::from_triangles(grid(|x, z| [x, 0.0, z]), triangles.clone())?);
    let mut turned = Object::new(Mesh::from_triangles(grid(|x, z| [-z, 0.0, -x]), triangles)?);
    turned.deform(grid(|x, z| [x, 0.0, z]))?;
    let drop = graze3d::Motion::linear([0.0, -2.0, 0.0])?;
    for (x, z) in (1..8u8).flat_map(|x| (1..8u8).map(move |z| (x, z))) {
        // Six triangles meet at the vertex under the point. The least is in the cell before it.
        let least = 2 * (8 * usize::from(z - 1) + usize::from(x - 1)) + 1;
        let point = crate::at(graze3d::shape::Point::default(), [x.into(), 1.0, z.into()]);
        for floor in [&fresh, &turned] {
            assert_eq!(point.closest_points(floor).second_part, least);
            assert_eq!(point.sweep(&drop, floor).map(|hit| hit.part), Some(least));
        }
    }
    Ok(())
}
