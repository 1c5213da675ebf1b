//! A scene under random edits, beside a plain record of its spaces.

use std::collections::{BTreeMap, BTreeSet};

use graze3d::nalgebra::Vector3;
use graze3d::shape::*;
use graze3d::{Accuracy, Error, Geometry, Layers, Object, ObjectId, Scene, SpaceId, rotation};

use crate::Outcome;
use crate::random::Random;
use crate::support::Spy;

#[derive(Clone, Copy)]
struct Space {
    parent: Option<SpaceId>,
    self_collides: bool,
}

#[derive(Clone)]
pub struct World {
    /// No two objects have the same data.
    pub scene: Scene<u32>,
    pub random: Random,
    /// It is far from the origin for some seeds, where a small move is a few units in the last place.
    pub center: Vector3<f32>,
    /// Objects start within this distance of the centre on each axis.
    pub half: f32,
    /// The space of each object.
    pub homes: BTreeMap<ObjectId, SpaceId>,
    spaces: BTreeMap<SpaceId, Space>,
    /// The lesser id first.
    ignored: BTreeSet<[ObjectId; 2]>,
    shapes: Vec<Geometry>,
    inserted: u32,
}

fn shapes(random: &mut Random) -> Outcome<Vec<Geometry>> {
    let points: Vec<[f32; 3]> = (0..12).map(|_| random.in_cube(0.7).into()).collect();
    let mesh = Mesh::builder(points.clone()).triangles((0..5).map(|at| [at, at + 1, at + 2]));
    let mesh = mesh.segment([6, 7]).polytope(8..12).build()?;
    let (ball, block) = (Sphere::new(0.5)?, Cuboid::new([1.0, 0.8, 0.6])?);
    let rod = Segment::new([0.2, -1.0, 0.0], [0.9, 0.5, 0.0])?;
    let children = [
        Object::builder(block).position([0.6, 0.0, 0.0]).margin(0.1).build()?,
        Object::builder(mesh.clone()).position([-0.6, 0.0, 0.0]).build()?,
    ];
    Ok(vec![
        ball.into(),
        block.into(),
        Capsule::new(0.3, 0.8)?.into(),
        Cylinder::new(0.4, 1.0)?.into(),
        Cone::new(0.4, 1.0)?.into(),
        Polytope::new(points.clone())?.into(),
        Point::new([0.5, 0.0, 0.0])?.into(),
        rod.into(),
        Triangle::new(points[0], points[1], points[2])?.into(),
        Minkowski::new(rod, block).into(),
        Spy::default().into(),
        mesh.into(),
        HeightField::new([4, 3], [2.0, 2.0], (0..12).map(|_| random.between(-0.3, 0.3)))?.into(),
        Compound::new(children)?.into(),
    ])
}

impl World {
    /// About `count` objects of every bounded kind, each touching one or two others.
    pub fn new(seed: u64, count: usize) -> Outcome<Self> {
        let (scene, mut random) = (Scene::new(), Random(seed));
        let root = (scene.root_space(), Space { parent: None, self_collides: true });
        let mut world = Self {
            shapes: shapes(&mut random)?,
            half: (1..).find(|side| side * side * side >= count).unwrap() as f32 * 0.7,
            center: Vector3::new(1.0, -2.0, 0.1) * if seed % 5 == 4 { 3000.0 } else { 0.0 },
            homes: BTreeMap::new(),
            spaces: BTreeMap::from([root]),
            ignored: BTreeSet::new(),
            inserted: 0,
            scene,
            random,
        };
        (0..count).try_for_each(|_| world.insert())?;
        Ok(world)
    }

    /// Rolls the scene to that of `other` with `clone_from`, and the record with it.
    pub fn restore(&mut self, other: &Self) {
        let mut scene = std::mem::take(&mut self.scene);
        scene.clone_from(&other.scene);
        *self = Self { scene, ..other.clone() };
    }

    pub fn some_object(&mut self) -> ObjectId {
        *self.homes.keys().nth(self.random.below(self.homes.len())).unwrap()
    }

    pub fn some_space(&mut self) -> SpaceId {
        *self.spaces.keys().nth(self.random.below(self.spaces.len())).unwrap()
    }

    /// Any set of three layers, the last of the 64 among them.
    pub fn some_layers(&mut self) -> Layers {
        Layers::from_bits(self.random.bits() & (1 | 1 << 5 | 1 << 63))
    }

    pub fn some_point(&mut self) -> Vector3<f32> {
        self.center + self.random.in_cube(self.half)
    }

    fn some_geometry(&mut self) -> Geometry {
        self.shapes[self.random.below(self.shapes.len())].clone()
    }

    pub fn new_object(&mut self) -> Outcome<Object> {
        let object = Object::builder(self.some_geometry()).position(self.some_point());
        object.orientation(self.random.orientation()).build()
    }

    pub fn new_half_space(&mut self) -> Outcome<Object> {
        let normal = self.random.direction();
        Object::builder(HalfSpace::new(normal)?).position(self.center - normal * self.half).build()
    }

    fn lineage(&self, space: SpaceId) -> impl Iterator<Item = SpaceId> {
        std::iter::successors(Some(space), |space| self.spaces[space].parent)
    }

    pub fn is_inside(&self, id: ObjectId, space: SpaceId) -> bool {
        self.lineage(self.homes[&id]).any(|outer| outer == space)
    }

    /// Whether layers, spaces and ignored pairs let the two pair.
    pub fn may_pair(&self, first: ObjectId, second: ObjectId) -> bool {
        let [a, b] = [first, second].map(|id| self.scene.get(id).unwrap());
        let forbids = |space| !self.spaces[&space].self_collides && self.is_inside(second, space);
        a.layers().intersects(b.collides_with())
            && b.layers().intersects(a.collides_with())
            && !self.ignored.contains(&[first.min(second), first.max(second)])
            && !self.lineage(self.homes[&first]).any(forbids)
    }

    pub fn check_spaces(&self) {
        assert!(self.scene.iter().map(|(id, ..)| id).eq(self.homes.keys().copied()));
        assert!(self.scene.spaces().eq(self.spaces.keys().copied()));
        for (&id, &home) in &self.homes {
            assert_eq!(self.scene.space(id), Some(home));
        }
        for (&id, space) in &self.spaces {
            assert_eq!(self.scene.parent_space(id), space.parent);
            assert_eq!(self.scene.self_collision(id), Some(space.self_collides));
        }
    }

    pub fn insert(&mut self) -> Outcome {
        let object = self.new_object()?;
        self.inserted += 1;
        self.homes.insert(self.scene.insert(object, self.inserted), self.scene.root_space());
        Ok(())
    }

    pub fn remove(&mut self) {
        let id = self.some_object();
        self.homes.remove(&id);
        self.ignored.retain(|pair| !pair.contains(&id));
        assert!(self.scene.remove(id).is_some());
    }

    /// Moves and turns every object by `step`, each in a way that stays the same from call to call.
    pub fn drift(&mut self, step: f32) -> Outcome {
        self.scene.update_all(|_, object, &mut data| {
            let mut own = Random(data.into());
            if data % 4 != 0 {
                object.set_position(object.position() + own.direction() * step)?;
            }
            if data % 3 == 0 {
                let turn = rotation::from_axis_angle(own.direction(), step)?;
                object.set_orientation(turn * object.orientation())?;
            }
            Ok(())
        })
    }

    pub fn edit(&mut self) -> Outcome {
        match self.random.below(27) {
            0..3 if self.homes.len() > 4 => self.remove(),
            0..3 | 23 => self.insert()?,
            3..5 => self.insert()?,
            5..9 => self.regroup()?,
            9 => {
                let (space, self_collides) = (self.some_space(), self.random.below(2) == 0);
                let self_collides = self_collides || space == self.scene.root_space();
                self.scene.set_self_collision(space, self_collides)?;
                self.spaces.get_mut(&space).unwrap().self_collides = self_collides;
            }
            10 => self.deform()?,
            11 if self.random.below(8) == 0 => {
                let accuracy = Accuracy::default()
                    .with_max_error([1e-2, 1e-3, 1e-4][self.random.below(3)])?
                    .with_tolerance([f32::EPSILON, 1e-4, 0.05][self.random.below(3)])?;
                self.scene.set_accuracy(accuracy);
            }
            24 | 25 => self.toggle_ignored()?,
            26 if self.random.below(3) == 0 => {
                let offset = self.random.in_cube(2.0);
                self.scene.shift_origin(offset)?;
                self.center -= offset;
            }
            _ => self.update()?,
        }
        Ok(())
    }

    /// Ignores two objects that are near each other, or stops ignoring them.
    fn toggle_ignored(&mut self) -> Outcome {
        let id = self.some_object();
        let near = self.scene.query().ignoring(id).nearest_to_point(self.object(id).position())?;
        let Some((other, _)) = near else { return Ok(()) };
        let pair = [id.min(other), id.max(other)];
        assert_eq!(self.scene.is_pair_ignored(id, other), self.ignored.contains(&pair));
        if self.ignored.remove(&pair) {
            assert!(self.scene.unignore_pair(id, other)?);
        } else {
            assert!(self.ignored.insert(pair) && self.scene.ignore_pair(id, other)?);
        }
        Ok(())
    }

    fn update(&mut self) -> Outcome {
        let (id, layers, mut other) = (self.some_object(), self.some_layers(), self.new_object()?);
        let (half_space, random) = (self.new_half_space()?, &mut self.random);
        self.scene.update(id, |object| {
            match random.below(16) {
                0..3 => object.set_position(object.position() + random.in_cube(0.1))?,
                3 => object.set_position(other.position())?,
                4 => object.set_orientation(other.orientation())?,
                5 => object.set_scale([(); 3].map(|()| random.between(0.05, 2.5)))?,
                6 => object.set_scale(object.scale() * -1.05)?,
                7 => {
                    let mut matrix = object.matrix();
                    let lean = random.between(-1.0, 1.0);
                    (0..3).for_each(|row| matrix[4 + row] += lean * matrix[row]);
                    object.set_matrix(matrix)?;
                }
                8 => object.set_margin(random.between(-0.1, 0.4).max(0.0))?,
                9 => object.set_geometry(other.geometry()),
                10 => std::mem::swap(object, &mut other),
                11 => {
                    other.set_matrix(object.matrix())?;
                    *object = other;
                }
                12 | 13 => object.set_layers(layers),
                14 => object.set_collides_with(layers | Layers::from_bits(random.bits())),
                _ if random.below(3) == 0 => *object = half_space,
                _ => {}
            }
            Ok(())
        })
    }

    /// Changes the spaces, but no self-collision.
    pub fn regroup(&mut self) -> Outcome {
        let (space, other) = (self.some_space(), self.some_space());
        match (self.random.below(8), self.spaces[&space].parent) {
            (0, _) => {
                let root = Space { parent: Some(self.scene.root_space()), self_collides: true };
                self.spaces.insert(self.scene.new_space(), root);
            }
            (1, Some(parent)) if self.spaces.len() > 4 => {
                self.scene.remove_space(space)?;
                self.spaces.remove(&space);
                let parents = self.spaces.values_mut().filter_map(|inner| inner.parent.as_mut());
                let held = self.homes.values_mut().chain(parents).filter(|home| **home == space);
                held.for_each(|home| *home = parent);
            }
            (2, None) => {
                assert!(matches!(
                    self.scene.set_parent_space(space, other),
                    Err(Error::RootSpace { .. })
                ));
                assert!(matches!(self.scene.remove_space(space), Err(Error::RootSpace { .. })));
            }
            (2 | 3, Some(_)) if self.lineage(other).any(|outer| outer == space) => {
                assert!(matches!(
                    self.scene.set_parent_space(space, other),
                    Err(Error::SpaceCycle { .. })
                ));
            }
            (2 | 3, Some(_)) => {
                self.scene.set_parent_space(space, other)?;
                self.spaces.get_mut(&space).unwrap().parent = Some(other);
            }
            _ => {
                for _ in 0..1 + self.homes.len() / 16 {
                    let id = self.some_object();
                    self.scene.set_space(id, space)?;
                    self.homes.insert(id, space);
                }
            }
        }
        Ok(())
    }

    fn deform(&mut self) -> Outcome {
        let start = self.some_object();
        for &id in self.homes.range(start..).map(|(id, _)| id) {
            let (geometry, random) = (self.scene.get(id).unwrap().geometry(), &mut self.random);
            if geometry.downcast_ref::<Mesh>().is_some() {
                return self.scene.deform(id, (0..12).map(|_| random.in_cube(1.2)));
            }
            if geometry.downcast_ref::<HeightField>().is_some() {
                let (sample, height) = ([random.below(4), 1], random.between(-2.0, 2.0));
                return self.scene.edit_heights(id, |field| field.set_height(sample, height));
            }
        }
        Ok(())
    }
}
