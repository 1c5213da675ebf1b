//! A long simulation gives the same bits in every build, on any number of threads, and from a clone.

mod workloads;

use std::fmt::{Debug, Write};

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Compound, Decomposition, HalfSpace, Mesh, Polytope, Sphere, Voxels};
use graze3d::{
    Character, ContactOptions, Error, Geometry, Layers, Motion, Object, ObjectId, Ray,
    ResponseTable, Scene, debug, rotation,
};
use workloads::{Random, convex_shapes, ground, ground_builder, ground_field};

type Outcome<T = ()> = Result<T, Error>;

/// Any change to a solver's arithmetic changes this. A profile, a feature or a target must not.
pub(crate) const PINNED: u64 = 0xC558_00D2_DA8D_ECEC;
const FRAMES: u32 = 160;
/// More than one thread's share of objects and of pairs.
const BODIES: usize = 640;
const LEVEL: Layers = Layers::from_bits(2);

/// FNV-1a of `Debug` text, which has every field and gives every float back exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Digest(u64);

impl Digest {
    const EMPTY: Self = Self(0xCBF2_9CE4_8422_2325);

    fn add(&mut self, value: impl Debug) {
        write!(self, "{value:?}").unwrap();
    }

    /// The same job for plain numbers, faster.
    fn add_numbers(&mut self, numbers: impl IntoIterator<Item = f32>) {
        numbers.into_iter().for_each(|number| self.mix(number.to_bits().into()));
    }

    fn mix(&mut self, bits: u64) {
        self.0 = (self.0 ^ bits).wrapping_mul(0x100_0000_01B3);
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        text.bytes().for_each(|byte| self.mix(byte.into()));
        Ok(())
    }
}

/// The level has none.
type Body = Option<Motions>;

#[derive(Clone, Copy, Default)]
struct Motions {
    velocity: Vector3<f32>,
    push: Vector3<f32>,
    spin: f32,
}

fn table() -> Outcome<(ResponseTable<Body, Digest>, [graze3d::Class; 2])> {
    let mut table = ResponseTable::<Body, Digest>::with_key(1);
    let classes = [(); 2].map(|()| table.new_class());
    table.for_all().depth(|digest, pair, penetration| {
        digest.add_numbers(penetration.first.iter().copied().chain([penetration.error_bound]));
        for (side, share) in [(&mut pair.first, 0.4), (&mut pair.second, -0.4)] {
            if let Some(motions) = side.data {
                motions.push += penetration.vector() * share;
            }
        }
    });
    table.for_all().begin(|digest, pair| digest.add((pair.first.id, pair.second.id)));
    table.for_all().end(|digest, pair| digest.add((pair.second.id, pair.first.id)));
    table.for_class(classes[1])?.witnessed(|digest, _, point| digest.add(point));
    table.for_class(classes[1])?.contacts(|digest, _, contacts| digest.add(contacts));
    Ok((table, classes))
}

#[derive(Clone)]
struct Simulation {
    scene: Scene<Body>,
    cloth: ObjectId,
    bodies: Vec<ObjectId>,
    random: Random,
    frame: u32,
    digest: Digest,
    /// Whether to use the `par_` methods.
    #[cfg_attr(not(feature = "parallel"), expect(dead_code))]
    parallel: bool,
}

/// Calls a method, or its `par_` twin with the same arguments.
macro_rules! either {
    ($simulation:ident, $one:ident, $many:ident, $($argument:expr),*) => {
        match () {
            #[cfg(feature = "parallel")]
            () if $simulation.parallel => $simulation.scene.$many($($argument),*),
            () => $simulation.scene.$one($($argument),*),
        }
    };
}

impl Simulation {
    fn new(parallel: bool) -> Outcome<Self> {
        let (mut scene, mut random, classes) = (Scene::new(), Random(1), table()?.1);
        let level = [
            Object::builder(ground_builder(16).build()?).position([-8.0, 0.0, 0.0]),
            Object::builder(ground_field(16)?).position([8.0, 0.0, 0.0]),
            Object::builder(HalfSpace::new([0.0, 1.0, 0.0])?).position([0.0, -1.0, 0.0]),
        ];
        for piece in level {
            scene
                .insert(piece.layers(LEVEL).collides_with(!LEVEL).class(classes[0]).build()?, None);
        }
        let cloth = scene.iter().next().unwrap().0;
        let mut shapes = convex_shapes(&mut random)?;
        let child =
            |index: usize, x| Object::builder(&shapes[index]).position([x, 0.0, 0.0]).build();
        shapes.push(Compound::new([child(1, -0.4)?, child(4, 0.4)?])?.into());
        shapes.push(ground_builder(1).build()?.into());
        let (space, mut bodies) = (scene.new_space(), Vec::new());
        for (index, shape) in shapes.iter().cycle().take(BODIES).enumerate() {
            let position =
                [(-15.0, 15.0), (1.0, 8.0), (-7.0, 7.0)].map(|(a, b)| random.between(a, b));
            let object =
                Object::builder(shape).position(position).orientation(random.orientation());
            let object = match index % 7 {
                0 => object.scale([1.3, -0.6, 0.9]),
                1 => object.margin(0.05),
                _ => object,
            };
            let object = object.class(classes[usize::from(index % 31 == 0)]).build()?;
            let (velocity, spin) = (random.in_cube(0.04), random.between(-0.03, 0.03));
            bodies
                .push(scene.insert(object, Some(Motions { velocity, spin, ..Motions::default() })));
            if index % 4 == 0 {
                scene.set_space(bodies[index], space)?;
            }
        }
        Ok(Self { scene, cloth, bodies, random, frame: 0, digest: Digest::EMPTY, parallel })
    }

    fn run(&mut self, frames: u32) -> Outcome<Digest> {
        let (mut table, _) = table()?;
        for _ in 0..frames {
            self.advance()?;
            let pairs = either!(
                self,
                test_in_layers,
                par_test_in_layers,
                Layers::ALL,
                &mut table,
                &mut self.digest
            );
            assert!(pairs > 50, "the bodies keep meeting");
            let events = either!(self, events_in_layers, par_events_in_layers, Layers::ALL);
            events.for_each(|event| self.digest.add(event));
            let pairs =
                either!(self, collisions_in_layers, par_collisions_in_layers, Layers::FIRST);
            self.digest.add((pairs.len(), self.scene.candidate_pairs().len()));
            self.ask()?;
        }
        self.scene.iter().for_each(|(_, object, _)| self.digest.add_numbers(object.matrix()));
        Ok(self.digest)
    }

    fn advance(&mut self) -> Outcome {
        self.frame += 1;
        let time = self.frame as f32;
        self.scene.deform(self.cloth, ground(16, time * 0.02))?;
        let chosen = &mut self.bodies[self.random.below(BODIES)];
        let (mut object, body) = self.scene.remove(*chosen).unwrap();
        object.set_position(self.random.in_cube(3.0) + Vector3::new(0.0, 6.0, 0.0))?;
        *chosen = self.scene.insert(object, body);
        let step = |_, object: &mut Object, body: &mut Body| {
            let Some(Motions { velocity, push, spin }) = body else { return Ok(()) };
            *velocity = *velocity * 0.99 + *push * 0.2 - Vector3::new(0.0, 3e-4, 0.0);
            object.set_position(object.position() + *velocity + std::mem::take(push))?;
            object.set_orientation(rotation::from_yaw_pitch_roll(*spin * time, *spin * 99.0, 0.5)?)
        };
        either!(self, update_all, par_update_all, step)
    }

    fn ask(&mut self) -> Outcome {
        let (query, random) = (self.scene.query(), &mut self.random);
        let ray = |_| Ray::between(random.in_cube(9.0), random.in_cube(9.0));
        let rays = (0..if self.frame.is_multiple_of(16) { 200 } else { 4 })
            .map(ray)
            .collect::<Outcome<Vec<_>>>()?;
        self.digest.add(match () {
            #[cfg(feature = "parallel")]
            () if self.parallel => query.par_cast_rays(&rays),
            () => rays.iter().map(|ray| query.cast_ray(ray)).collect::<Vec<_>>(),
        });
        let id = self.bodies[random.below(BODIES)];
        let (mover, others) = (self.scene.get(id).unwrap(), query.ignoring(id));
        let straight = Motion::linear(random.in_cube(3.0))?;
        self.digest.add(others.sweep(mover, &straight));
        self.digest.add(others.sweep(mover, &straight.with_rotation(random.in_cube(1.0), 1.5)?));
        self.digest.add(others.nearest(mover));
        Ok(())
    }
}

/// Modelling tools write `-0.0`. Of two zeros, an instruction set may take either for the lesser,
/// and the tree's shape would follow.
fn add_signed_zeros(digest: &mut Digest) -> Outcome {
    let mut random = Random(3);
    for round in 0..60 {
        let mut vertices =
            [[0, 2], [6, 1], [8, 0], [2, 5], [4, 6], [8, 5], [2, 10], [6, 9], [8, 8]]
                .map(|[x, z]| [x as f32, 0.0, z as f32]);
        let signs = if round == 0 { 0b1_1000_1011 } else { random.bits() };
        for (index, vertex) in vertices.iter_mut().enumerate() {
            vertex[1] = if signs >> index & 1 == 1 { -0.0 } else { 0.0 };
            vertex.rotate_left(round % 3);
        }
        let triangles = [0, 1, 3, 4].map(|a| [[a, a + 3, a + 1], [a + 1, a + 3, a + 4]]);
        let mesh = Mesh::from_triangles(vertices, triangles.into_iter().flatten())?;
        let corners = |ids: [u32; 3]| Polytope::from_indices(&vertices, ids).map(Object::new);
        let tiles = triangles.into_iter().flatten().map(corners).collect::<Outcome<Vec<_>>>()?;
        let mut center = [5.0, 1.0, 5.0];
        center.rotate_left(round % 3);
        let ball = Object::builder(Sphere::new(3.0)?).position(center).build()?;
        let ray = Ray::between(center, vertices[4])?;
        let mut scene = Scene::new();
        let floors: [Geometry; 3] =
            [mesh.into(), Compound::new(tiles)?.into(), Polytope::new(vertices)?.into()];
        for floor in floors.map(Object::new) {
            digest.add((
                ball.common_point(&floor),
                ball.contacts(&floor),
                ball.penetration(&floor),
            ));
            digest.add((floor.aabb(), floor.cast_ray(&ray), floor.nearest_point(center)?));
            debug::object_tree(&floor, .., |line| digest.add(line));
            scene.insert(floor, ());
        }
        digest.add((scene.query().cast_ray_any(&ray), scene.query().nearest(&ball)));
    }
    Ok(())
}

/// What the simulation leaves out: voxels, mass, decomposition, kept contacts, impacts and characters.
fn add_game(digest: &mut Digest) -> Outcome {
    let (mut scene, mut random) = (Scene::new(), Random(4));
    let options = ContactOptions::default().with_look_ahead(0.02)?.with_reuse(0.01)?;
    scene.set_contact_options(options.with_seamless(LEVEL));
    let steps = Voxels::new([12, 4, 12], [0.5, 0.2, 0.5], |[x, y, z]| y <= (x + 2 * z) / 4 % 4)?;
    let parts =
        ground_builder(3).build()?.decompose(&Decomposition::default().with_max_parts(6)?)?;
    let level: [(Geometry, f32); 3] =
        [(ground_field(6)?.into(), -6.0), (steps.into(), 0.0), (parts.into(), 4.5)];
    for (geometry, x) in level {
        let piece = Object::builder(geometry).position([x, 0.0, 0.0]).layers(LEVEL);
        let piece = piece.collides_with(!LEVEL).build()?;
        digest.add(piece.mass_properties(2.0));
        scene.insert(piece, ());
    }
    let mut bodies = Vec::new();
    for shape in convex_shapes(&mut random)? {
        let position = [random.between(-7.0, 5.0), 1.5, random.between(-1.0, 1.0)];
        let body = Object::builder(shape).position(position).margin(0.02).build()?;
        digest.add(body.mass_properties(1.0));
        bodies.push((scene.insert(body, ()), Character::default()));
    }
    for _ in 0..30 {
        let mut motions = Vec::new();
        for (id, character) in &mut bodies {
            let velocity = random.in_cube(3.0) + Vector3::new(1.0, -3.0, 0.0);
            let step =
                character.advance(&scene.query(), scene.get(*id).unwrap(), velocity, 0.05)?;
            scene.update(*id, |body| body.set_position(body.position() + step.translation))?;
            motions.push((*id, Motion::linear(velocity)?.with_rotation(velocity, 0.5)?));
            digest.add(step);
        }
        digest.add(scene.contacts());
        scene.impacts(motions)?.for_each(|impact| digest.add(impact));
        let ray = Ray::between(random.in_cube(4.0), random.in_cube(4.0))?;
        scene.query().crossings(&ray).for_each(|crossing| digest.add(crossing));
    }
    Ok(())
}

/// `.ci/platforms` calls this too.
pub(crate) fn hash() -> Outcome<u64> {
    let mut digest = Simulation::new(false)?.run(FRAMES)?;
    add_signed_zeros(&mut digest)?;
    add_game(&mut digest)?;
    Ok(digest.0)
}

#[test]
fn the_simulation_has_its_pinned_hash() -> Outcome {
    let hash = hash()?;
    assert!(hash == PINNED, "the hash is {hash:#018X}");
    Ok(())
}

#[test]
fn a_clone_replays_identically() -> Outcome {
    let mut original = Simulation::new(false)?;
    original.run(20)?;
    let mut clone = original.clone();
    assert_eq!(original.run(30)?, clone.run(30)?);
    assert_eq!(original.scene.statistics(), clone.scene.statistics());
    Ok(())
}

#[cfg(feature = "parallel")]
fn on_threads<R: Send>(threads: usize, run: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run)
}

#[test]
#[cfg(feature = "parallel")]
fn any_number_of_threads_gives_the_same_hash() -> Outcome {
    let expected = Simulation::new(false)?.run(FRAMES)?;
    for threads in [1, 2, 8] {
        let digest = on_threads(threads, || Simulation::new(true)?.run(FRAMES))?;
        assert_eq!(digest, expected, "on {threads} threads");
    }
    Ok(())
}

/// Any-hit rays and the order of contacts follow the tree, so they show a tree of another shape.
#[test]
#[cfg(feature = "parallel")]
fn a_mesh_built_on_threads_is_the_same_mesh() -> Outcome {
    let digest = |mesh| -> Outcome<Digest> {
        let (mut scene, mut random, mut digest) = (Scene::new(), Random(2), Digest::EMPTY);
        let (shapes, object) = (convex_shapes(&mut random)?, Object::new(mesh));
        scene.insert(object.clone(), ());
        for shape in shapes.iter().cycle().take(400) {
            let mut point = || [60.0, 1.0, 60.0].map(|half| random.between(-half, half));
            let probe = Object::builder(shape).position(point()).scale([2.0; 3]).build()?;
            digest.add(scene.query().cast_ray_any(&Ray::between(point(), point())?));
            digest.add((probe.common_point(&object), probe.contacts(&object)));
        }
        Ok(digest)
    };
    let expected = digest(ground_builder(140).build()?)?;
    for threads in [1, 2, 8] {
        assert_eq!(digest(on_threads(threads, || ground_builder(140).par_build())?)?, expected);
    }
    Ok(())
}
