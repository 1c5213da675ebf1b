//! The limits on memory, and the calls that must not allocate. `--nocapture` prints the figures.

mod workloads;

use std::hint::black_box;

use allocation_counter::measure;
use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::shape::{Compound, HalfSpace, Mesh, Voxels};
use graze3d::{Error, Geometry, Motion, Object, Ray, ResponseTable, Scene, rotation};
use workloads::{Random, convex_shapes, ground, ground_builder, ground_field};

type Outcome<T = ()> = Result<T, Error>;

/// What `make` returns, and the bytes that are still held when it does.
fn weigh<R>(make: impl FnOnce() -> Outcome<R>) -> Outcome<(R, f64)> {
    let mut made = None;
    let bytes = measure(|| made = Some(make())).bytes_current;
    Ok((made.unwrap()?, bytes as f64))
}

fn allocations<R>(run: impl FnOnce() -> R) -> u64 {
    measure(|| drop(black_box(run()))).count_total
}

#[track_caller]
fn assert_at_most(what: &str, bytes: f64, count: usize, limit: f64) {
    let each = bytes / count as f64;
    println!("{what}, {count}: {each:.1} bytes each");
    assert!(each > 0.0 && each <= limit, "{what}, {count}: {each:.1} bytes each");
}

/// Uses the mesh, in case it works anything out lazily.
fn used(mesh: Mesh) -> Outcome<Object> {
    let probe = Object::builder(graze3d::shape::Sphere::new(0.3)?).position(mesh.vertices()[0]);
    let object = Object::new(mesh);
    assert!(!probe.build()?.contacts(&object).is_empty());
    Ok(object)
}

#[test]
fn a_mesh_takes_at_most_96_bytes_a_triangle() -> Outcome {
    for cells in [12, 45, 160] {
        let (_, bytes) = weigh(|| used(ground_builder(cells).build()?))?;
        assert_at_most("triangles", bytes, (2 * cells * cells) as usize, 96.0);
    }
    Ok(())
}

#[test]
#[cfg(feature = "obj")]
#[ignore = "needs GRAZE3D_MESHES, a directory of OBJ files"]
fn saved_meshes_take_at_most_96_bytes_a_triangle() -> Outcome {
    use graze3d::shape::Part;

    let directory = std::env::var("GRAZE3D_MESHES").expect("GRAZE3D_MESHES is set");
    let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut worst = 0f64;
    for path in paths.filter(|path| path.extension().is_some_and(|end| end == "obj")) {
        let (object, bytes) = weigh(|| used(Mesh::load_obj(&path)?))?;
        let triangles = |part| match part {
            Part::Face(triangles) => triangles.len(),
            Part::Polygon(corners) => corners.len() - 2,
            _ => 1,
        };
        let count: usize =
            object.geometry().downcast_ref::<Mesh>().unwrap().parts().map(triangles).sum();
        println!("{}, {count}: {:.1} bytes each", path.display(), bytes / count as f64);
        worst = worst.max(bytes / count as f64);
    }
    assert!(worst > 0.0 && worst <= 96.0, "{worst}");
    Ok(())
}

#[test]
fn a_height_field_takes_a_few_bytes_a_sample() -> Outcome {
    for cells in [64, 300] {
        let (_, bytes) = weigh(|| ground_field(cells))?;
        assert_at_most("height samples", bytes, (cells as usize + 1).pow(2), 8.0);
    }
    Ok(())
}

#[test]
fn an_instance_shares_its_mesh_whatever_its_scale() -> Outcome {
    let (mesh, ray) = (ground_builder(30).build()?, Ray::new([0.0, 9.0, 0.0], [0.0, -1.0, 0.0])?);
    for scale in [[1.0; 3], [2.0; 3], [-3.0, 0.5, 7.0]] {
        let instance = || Object::builder(mesh.clone()).scale(scale).margin(0.1).build().unwrap();
        assert_eq!(allocations(|| instance().cast_ray(&ray).unwrap()), 0);
    }
    Ok(())
}

/// One object to 8 cubic units, each moving 0.03 and turning 0.02 a frame.
struct Swarm {
    scene: Scene,
    table: ResponseTable<(), f32>,
    motions: Vec<(Vector3<f32>, UnitQuaternion<f32>)>,
    half: f32,
}

impl Swarm {
    /// It has no objects yet, so that only the scene's own memory is counted.
    fn new(count: usize) -> Outcome<(Self, Vec<Object>)> {
        let (mut random, mut table) = (Random(count as u64), ResponseTable::<(), f32>::new());
        let (shapes, class) = (convex_shapes(&mut random)?, table.new_class());
        table.for_all().depth(|total, _, penetration| *total += penetration.depth);
        let (half, mut objects, mut motions) = ((count as f32).cbrt(), Vec::new(), Vec::new());
        for shape in shapes[..6].iter().cycle().take(count) {
            let object = Object::builder(shape).position(random.in_cube(half)).class(class);
            objects.push(object.orientation(random.orientation()).build()?);
            let turn = rotation::from_axis_angle(random.direction(), 0.02)?;
            motions.push((random.direction() * 0.03, turn));
        }
        Ok((Self { scene: Scene::new(), table, motions, half }, objects))
    }

    fn frame(&mut self) -> Outcome {
        let mut motions = self.motions.iter_mut();
        self.scene.update_all(|_, object, ()| {
            let (step, turn) = motions.next().unwrap();
            for (speed, at) in step.iter_mut().zip(&object.position().coords) {
                *speed = if at.abs() > self.half { speed.copysign(-at) } else { *speed };
            }
            object.set_position(object.position() + *step)?;
            object.set_orientation(*turn * object.orientation())
        })?;
        assert!(self.scene.test(&mut self.table, &mut 0.0) > 0);
        Ok(())
    }
}

#[test]
fn a_scene_takes_at_most_600_bytes_an_object() -> Outcome {
    for count in [300, 1000, 1025, 2500, 4097, 10_000, 16_400] {
        let (mut swarm, objects) = Swarm::new(count)?;
        let ((), bytes) = weigh(|| {
            objects.iter().for_each(|object| _ = swarm.scene.insert(object.clone(), ()));
            (0..40).try_for_each(|_| swarm.frame())
        })?;
        assert_at_most("objects", bytes, count, 600.0);
    }
    Ok(())
}

#[test]
fn a_steady_frame_does_not_allocate() -> Outcome {
    /// Until then, a record number of pairs may still grow a buffer.
    const WARM_UP: usize = 300;
    for count in [300, 1000] {
        let (mut swarm, objects) = Swarm::new(count)?;
        objects.into_iter().for_each(|object| _ = swarm.scene.insert(object, ()));
        swarm.table.for_all().begin(|_, _| {});
        swarm.table.for_all().end(|_, _| {});
        swarm.table.for_all().contacts(|_, _, _| {});
        let shot = Motion::linear([4.0, 1.0, 0.0])?;
        let shots: Vec<_> = swarm.scene.iter().step_by(10).map(|(id, ..)| (id, shot)).collect();
        let mut saved = swarm.scene.clone();
        let mut frame = || {
            swarm.frame().unwrap();
            let scene = &mut swarm.scene;
            saved.clone_from(scene);
            let impacts = scene.impacts(shots.iter().copied()).unwrap().count();
            impacts
                + scene.collisions().count()
                + scene.candidate_pairs().count()
                + scene.events().count()
        };
        (0..WARM_UP).for_each(|_| _ = frame());
        let allocating: Vec<_> = (0..200).filter(|_| allocations(&mut frame) > 0).collect();
        assert!(allocating.is_empty(), "{count} objects, frames {allocating:?}");
    }
    Ok(())
}

/// Fast objects get a tree of their own at each call, whose number of nodes depends on their paths.
#[test]
fn a_volley_does_not_allocate_whichever_way_it_flies() -> Outcome {
    let random = &mut Random(3);
    for count in 2..60 {
        let mut scene = Scene::new();
        let mut shots = Vec::new();
        for index in 0..count {
            let shot = ball(0.0).position([100.0 * index as f32, 0.0, 0.0]).build()?;
            shots.push((scene.insert(shot, ()), Motion::default()));
        }
        for frame in 0..40 {
            for (_, motion) in &mut shots {
                let way = random.direction() * random.between(2.0, 300.0);
                *motion = Motion::linear([0.0, way.y.abs() + 2.0, way.z])?;
            }
            let volley = || scene.impacts(shots.iter().copied()).unwrap().count();
            assert!(allocations(volley) == 0 || frame < 2, "{count} shots, frame {frame}");
        }
    }
    Ok(())
}

fn ball(x: f32) -> graze3d::ObjectBuilder {
    Object::builder(graze3d::shape::Sphere::new(0.6).unwrap()).position([x, 0.0, 0.0])
}

#[test]
fn memory_comes_back_after_a_burst_of_pairs() -> Outcome {
    let mut table = ResponseTable::<()>::new();
    let class = table.new_class();
    table.for_all().depth(|(), _, _| {});
    table.for_all().begin(|(), _| {});
    let (_, bytes) = weigh(|| {
        let (mut scene, mut saved) = (Scene::new(), Scene::new());
        let ids: Vec<_> =
            (0..400).map(|_| scene.insert(ball(0.0).class(class).build().unwrap(), ())).collect();
        assert_eq!(scene.impacts(ids.iter().map(|&id| (id, Motion::default())))?.len(), 79_800);
        for frame in 0..4 {
            let counts =
                [scene.test(&mut table, &mut ()), scene.collisions().len(), scene.events().len()];
            assert!(frame > 0 || counts == [79_800; 3]);
            saved.clone_from(&scene);
            scene.update_many(ids.iter().copied().zip(0..), |it, x| {
                it.set_position([3.0 * x as f32, 0.0, 0.0])
            })?;
        }
        Ok((scene, saved))
    })?;
    assert_at_most("objects after a burst, and their snapshot", bytes, 2 * 400, 600.0);
    Ok(())
}

#[test]
fn a_dropped_table_leaves_nothing_behind() -> Outcome {
    let mut scene = Scene::new();
    (0..100).for_each(|x| _ = scene.insert(ball(x as f32).build().unwrap(), ()));
    let mut frames = |count: usize| {
        (0..count).try_for_each(|_| {
            let mut table = ResponseTable::<()>::new();
            let class = table.new_class();
            table.for_all().begin(|(), _| {});
            scene.update_all(|_, object, ()| {
                object.set_class(class);
                Ok(())
            })?;
            assert_eq!(scene.test(&mut table, &mut ()), 99);
            Ok(())
        })
    };
    frames(3)?;
    assert_eq!(weigh(|| frames(50))?.1, 0.0);
    Ok(())
}

#[test]
fn a_rollback_copies_only_the_objects_that_changed() -> Outcome {
    // An object in two tables holds its classes on the heap, so each copy of one is an allocation.
    let [first, second] = [1, 2].map(|key| ResponseTable::<()>::with_key(key).new_class());
    let mut scene = Scene::new();
    let insert = |x| scene.insert(ball(x as f32).class(first).class(second).build().unwrap(), ());
    let ids: Vec<_> = (0..5000).map(insert).collect();
    let mut ring = vec![scene.clone(); 3];
    for frame in 0..12 {
        scene.update_all(|id, object, ()| {
            let moves = [ids[9], ids[2500], ids[4000]].contains(&id);
            object.set_position(object.position() + Vector3::y() * f32::from(moves) * 0.3)
        })?;
        drop(scene.events());
        let copies = allocations(|| ring[frame % 3].clone_from(&scene))
            + allocations(|| (frame % 4 == 3).then(|| scene.clone_from(&ring[(frame - 1) % 3])));
        assert!(frame < 3 || (3..50).contains(&copies), "frame {frame}: {copies}");
    }
    Ok(())
}

#[test]
fn a_steady_frame_of_contacts_does_not_allocate() -> Outcome {
    const LEVEL: graze3d::Layers = graze3d::Layers::from_bits(2);
    let (mut scene, mut random) = (Scene::new(), Random(3));
    let options = graze3d::ContactOptions::default().with_look_ahead(0.02)?.with_reuse(0.001)?;
    scene.set_contact_options(options.with_seamless(LEVEL));
    let cube = Object::new(graze3d::shape::Cuboid::new([1.0; 3])?);
    let foot = |x: u8| {
        Object::builder(cube.geometry())
            .scale([0.1, 1.0, 0.1])
            .position([0.15 * f32::from(x) - 0.4, 0.0, 0.0])
            .build()
    };
    let comb = Compound::new((0..6).map(foot).collect::<Outcome<Vec<_>>>()?)?;
    let sheet = graze3d::shape::HeightField::new([3, 3], [2.0; 2], [0.0; 9])?;
    // Each stack stands over the join of two sheets, and the comb on top has a manifold for each foot.
    for x in [0.0, 2.0, 4.0, 6.0, 8.0] {
        let ground = Object::builder(sheet.clone()).position([x - 1.0, 0.0, 0.0]).layers(LEVEL);
        scene.insert(ground.collides_with(graze3d::Layers::FIRST).build()?, None);
        for (shape, y) in
            [(cube.geometry(), 0.495), (cube.geometry(), 1.49), (&comb.clone().into(), 2.485)]
        {
            scene.insert(Object::new(shape), Some(Vector3::new(x, y, 0.0)));
        }
    }
    let mut frame = |tremble: f32| {
        let moved = scene.update_all(|_, object, home| {
            home.map_or(Ok(()), |home| object.set_position(home + random.in_cube(tremble)))
        });
        assert!(moved.is_ok() && scene.contacts().len() >= 15);
    };
    (0..10).for_each(|_| frame(2e-3));
    for tremble in [0.0, 1e-4, 2e-3] {
        assert_eq!(allocations(|| (0..10).for_each(|_| frame(tremble))), 0, "{tremble}");
    }
    Ok(())
}

#[test]
fn no_convex_query_allocates() -> Outcome {
    let mut random = Random(1);
    let mut shapes = convex_shapes(&mut random)?;
    shapes.push(HalfSpace::new([0.0, 1.0, 0.0])?.into());
    let fine = graze3d::Accuracy::default().with_max_error(1e-7)?;
    for (first, second) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        for round in 0..8 {
            let mut place = |shape: &Geometry| {
                let object = Object::builder(shape).position(random.in_cube(round as f32 * 0.1));
                match round % 4 {
                    0 => object,
                    1 => object.scale([1.5, -0.7, 1.0]).margin(0.05),
                    _ => object.orientation(random.orientation()),
                }
                .build()
            };
            let (a, b) = (place(first)?, place(second)?);
            let (a, point) =
                (a.with_accuracy([Default::default(), fine][round / 3 % 2]), b.position());
            let straight = Motion::linear(random.in_cube(2.0))?;
            let turning = straight.with_rotation(random.direction(), 1.0)?;
            let ray = Ray::between(random.in_cube(3.0), point)?;
            let counts = [
                allocations(|| (a.intersects(&b), a.distance(&b), a.closest_points(&b))),
                allocations(|| (a.common_point(&b), a.penetration(&b))),
                allocations(|| (a.contacts(&b), a.contacts_within(&b, 0.3))),
                allocations(|| (a.sweep(&straight, &b), a.sweep_both(&turning, &b, &straight))),
                allocations(|| (a.cast_ray(&ray), a.contains_point(point), a.nearest_point(point))),
                allocations(|| b.aabb()),
            ];
            assert_eq!(counts, [0; 6], "{a:?} and {b:?}");
        }
    }
    Ok(())
}

#[test]
fn no_ray_cast_allocates() -> Outcome {
    let (mut swarm, mut objects) = Swarm::new(5000)?;
    let (mesh, mut random) = (ground_builder(100).build()?, Random(2));
    let composites = [
        Object::new(mesh.clone()),
        Object::builder(mesh).margin(0.2).scale([1.0, 3.0, -1.0]).build()?,
        Object::new(ground_field(100)?),
        Object::new(Compound::new(&objects[..500])?),
    ];
    objects.extend(composites.clone());
    let ids: Vec<_> = objects.into_iter().map(|object| swarm.scene.insert(object, ())).collect();
    let mut hits = 0;
    for _ in 0..500 {
        let ray = Ray::new(random.in_cube(15.0), random.direction())?;
        let cast = || {
            hits += composites.iter().filter_map(|object| object.cast_ray(&ray)).count();
            let query = swarm.scene.query().ignoring(ids[0]).filter(|id, ()| id != ids[1]);
            (swarm.scene.cast_ray(&ray), query.cast_ray(&ray), query.cast_ray_any(&ray))
        };
        assert_eq!(allocations(cast), 0, "{ray:?}");
    }
    assert!(hits > 400);
    Ok(())
}

#[test]
fn deforming_an_unshared_mesh_does_not_allocate() -> Outcome {
    let mut mesh = ground_builder(24).build()?;
    let mut object = Object::new(ground_builder(24).build()?);
    let (mut scene, shared) = (Scene::new(), ground_builder(24).build()?);
    let lone = scene.insert(Object::new(ground_builder(24).build()?), ());
    let field = scene.insert(Object::new(ground_field(24)?), ());
    let twins = [shared.clone(), shared].map(|mesh| scene.insert(Object::new(mesh), ()));
    for frame in 0..60 {
        let phase = frame as f32 * 0.1;
        assert_eq!(allocations(|| mesh.deform(ground(24, phase)).unwrap()), 0);
        assert_eq!(allocations(|| object.deform(ground(24, phase)).unwrap()), 0);
        let in_scene = allocations(|| {
            scene.deform(lone, ground(24, phase)).unwrap();
            scene.deform(twins[frame % 2], ground(24, phase)).unwrap();
            scene.edit_heights(field, |field| field.set_height([3, 3], phase)).unwrap();
            scene.candidate_pairs()
        });
        // The first frames size the scene's own buffers.
        assert!(in_scene == 0 || frame < 2, "frame {frame}");
    }
    Ok(())
}

#[test]
fn voxels_take_about_a_bit_a_cell_and_are_used_without_allocating() -> Outcome {
    for (side, bits) in [(32, 1.25), (96, 1.04)] {
        let terrain = |[x, y, z]: [usize; 3]| y < side / 2 + (x / 2 + z / 3) % 2;
        let (voxels, bytes) = weigh(|| Voxels::new([side; 3], [0.5; 3], terrain))?;
        assert_at_most("eight voxels", bytes, side.pow(3) / 8, bits);

        let mut scene = Scene::new();
        let land = scene.insert(Object::new(voxels), ());
        let body = Object::builder(graze3d::shape::Cuboid::new([1.0; 3])?)
            .position([0.2, 0.99, 0.1])
            .build()?;
        let (ray, fall) =
            (Ray::new([0.3, 5.0, 0.2], [0.4, -1.0, 0.3])?, Motion::linear([0.0, -1.0, 0.0])?);
        let frame = |scene: &mut Scene, x: usize| {
            scene.edit_voxels(land, |voxels| voxels.clear([x, 3, 3])).unwrap();
            let land = scene.get(land).unwrap();
            assert!(land.cast_ray(&ray).is_some() && !body.contacts(land).is_empty());
            (body.sweep(&fall, land), body.penetration(land), scene.collisions().len())
        };
        frame(&mut scene, 0);
        assert_eq!(allocations(|| frame(&mut scene, 1)), 0);
    }
    Ok(())
}

#[test]
fn posing_a_compound_does_not_allocate() -> Outcome {
    let random = &mut Random(9);
    let shapes = convex_shapes(random)?;
    for count in [1, 16, 100] {
        let mut bone = |index: usize| {
            Object::builder(&shapes[index % 6]).position(random.in_cube(9.0)).build().unwrap()
        };
        let mut scene = Scene::new();
        let id = scene.insert(Object::new(Compound::new((0..count).map(&mut bone))?), ());
        let mut pose = || {
            let set =
                |bones: &mut Compound| (0..count).try_for_each(|at| bones.set_child(at, bone(at)));
            scene.edit_compound(id, set).unwrap();
            scene.collisions().len()
        };
        pose();
        assert_eq!(allocations(|| (0..12).map(|_| pose()).sum::<usize>()), 0);
    }
    Ok(())
}
