//! The `query/` rows: questions to a scene of 10,000 objects that stand still.

use graze3d::bounds::Aabb;
use graze3d::nalgebra::Vector3;
use graze3d::{Motion, Object, Scene};
use parry3d::bounding_volume::{self};
use parry3d::math::{Pose, Vector};
use parry3d::partitioning::{Bvh, BvhNode};
use parry3d::query::{self, RayCast, ShapeCastOptions};
use parry3d::shape::{Cuboid, SharedShape};

use crate::peer_mesh::cast_ray_at_leaves;
use crate::random::Random;
use crate::report::{Report, close, race};
use crate::shapes::{self, Twin, placed, ray, vector};

const OBJECTS: usize = 10_000;
/// Half the side of a cube with 8 cubic units for each object.
const HALF: f32 = 21.5;
const CASES: usize = 10_500;
const ROUNDS: usize = 21;

struct Both {
    scene: Scene<()>,
    objects: Vec<(SharedShape, Pose)>,
    tree: Bvh,
}

pub fn run(report: &mut Report) {
    if !report.wants_family("query/") {
        return;
    }
    let (mut random, mut scene) = (report.random(), Scene::new());
    let twins = shapes::all(&mut random);
    let insert = |index: usize| {
        let twin = &twins[index % 6];
        let (object, pose) = placed(&twin.ours, random.in_cube(HALF), random.orientation());
        scene.insert(object, ());
        (twin.theirs.clone(), pose)
    };
    let objects: Vec<_> = (0..OBJECTS).map(insert).collect();
    let boxes: Vec<_> = objects.iter().map(|(shape, pose)| shape.compute_aabb(pose)).collect();
    _ = scene.collisions();
    let both = Both { scene, objects, tree: Bvh::from_leaves(Default::default(), &boxes) };
    both.rays(report);
    both.points(report);
    twins[..3].iter().for_each(|twin| both.shapes(report, twin));
}

/// The cases do not repeat the objects' places, as the row's own generator would.
fn draw<C>(random: &mut Random, mut case: impl FnMut(Vector3<f32>, &mut Random) -> C) -> Vec<C> {
    let mut random = Random(random.bits());
    (0..CASES).map(|_| case(random.in_cube(HALF), &mut random)).collect()
}

impl Both {
    fn rays(&self, report: &mut Report) {
        let rays = |max_t: f32, random: &mut Random| {
            draw(random, |origin, random| {
                let (ours, theirs) = ray(origin, random.direction());
                (ours.with_max_t(max_t).expect("a valid limit"), theirs)
            })
        };
        let at_leaf = |index: u32, ray: &query::Ray, limit: f32| {
            let (shape, pose) = &self.objects[index as usize];
            shape.cast_ray_and_get_normal(pose, ray, limit, true)
        };
        let hits = |ray: query::Ray| {
            let passed = self.tree.leaves(move |node| node.cast_ray(&ray, 10.0) < f32::MAX);
            passed.filter_map(move |index| at_leaf(index, &ray, 10.0))
        };
        for (name, max_t) in [("query/ray", f32::MAX), ("query/ray-short", 1.0)] {
            report.measure(name, |random| {
                race(
                    &rays(max_t, random),
                    ROUNDS,
                    |(ray, _)| self.scene.cast_ray(ray),
                    |(_, ray)| {
                        cast_ray_at_leaves(&self.tree, ray, max_t, |index, limit| {
                            at_leaf(index, ray, limit)
                        })
                    },
                    |ours, theirs| {
                        close(ours.map(|hit| hit.1.t), theirs.map(|hit| hit.1.time_of_impact), 1.0)
                    },
                )
            });
        }
        report.measure("query/ray-any", |random| {
            race(
                &rays(10.0, random),
                ROUNDS,
                |(ray, _)| self.scene.query().cast_ray_any(ray),
                |(_, ray)| hits(*ray).next(),
                |ours, theirs| ours.is_some() == theirs.is_some(),
            )
        });
        report.measure("query/ray-all", |random| {
            let ours = |(ray, _): &(_, _)| self.scene.query().cast_ray_all(ray).count();
            race(&rays(10.0, random), ROUNDS, ours, |(_, ray)| hits(*ray).count(), usize::eq)
        });
    }

    fn points(&self, report: &mut Report) {
        report.measure("query/contains", |random| {
            let theirs = |&point: &Vector3<f32>| {
                let point = vector(point);
                let holds = |index: &u32| {
                    let (shape, pose) = &self.objects[*index as usize];
                    shape.contains_point(pose, point)
                };
                self.tree
                    .intersect_aabb(&bounding_volume::Aabb::new(point, point))
                    .filter(holds)
                    .count()
            };
            let ours = |&point: &Vector3<f32>| {
                self.scene.query().containing_point(point).map_or(0, Iterator::count)
            };
            race(&draw(random, |point, _| point), ROUNDS, ours, theirs, usize::eq)
        });
        report.measure("query/nearest", |random| {
            let theirs = |&point: &Vector3<f32>| {
                self.tree.project_point(vector(point), f32::MAX, |index, _| {
                    let (shape, pose) = &self.objects[index as usize];
                    Some(shape.project_point(pose, vector(point), true))
                })
            };
            race(
                &draw(random, |point, _| point),
                ROUNDS,
                |&point| self.scene.query().nearest_to_point(point).ok()?,
                theirs,
                |ours, theirs| {
                    close(ours.map(|own| own.1.distance), theirs.map(|found| found.1.0), 1.0)
                },
            )
        });
        report.measure("query/aabb", |random| {
            let around = |center: Vector3<f32>, _: &mut Random| {
                let (min, max) = (center.add_scalar(-1.5), center.add_scalar(1.5));
                (
                    Aabb::new(min, max).expect("a valid box"),
                    bounding_volume::Aabb::new(vector(min), vector(max)),
                )
            };
            race(
                &draw(random, around),
                ROUNDS,
                |(aabb, _)| self.scene.query().overlapping_aabb(aabb).count(),
                |(_, aabb)| {
                    let (cuboid, at) =
                        (Cuboid::new(aabb.half_extents()), Pose::from_translation(aabb.center()));
                    let touches = |index: &u32| {
                        let (other, pose) = &self.objects[*index as usize];
                        // Each shape holds its own origin.
                        aabb.contains_local_point(pose.translation)
                            || query::intersection_test(&at, &cuboid, pose, &**other)
                                .is_ok_and(|found| found.intersecting)
                    };
                    self.tree.intersect_aabb(aabb).filter(touches).count()
                },
                usize::eq,
            )
        });
    }

    fn shapes(&self, report: &mut Report, twin: &Twin) {
        let shape = &*twin.theirs;
        let movers = |random: &mut Random| {
            draw(random, |at, random| {
                (placed(&twin.ours, at, random.orientation()), random.direction() * 3.0)
            })
        };
        for (size, scale) in [("", 1.0), ("-large", 6.0)] {
            report.measure(&format!("query/overlap-{}{size}", twin.name), |random| {
                let shape = shape.scale_dyn(Vector::splat(scale), 0).expect("a valid scale");
                let mut cases = movers(random);
                cases.truncate(CASES / scale as usize);
                cases
                    .iter_mut()
                    .for_each(|case| case.0.0.set_scale([scale; 3]).expect("a valid scale"));
                let theirs = |((_, pose), _): &((Object, Pose), _)| {
                    let touches = |index: &u32| {
                        let (other, at) = &self.objects[*index as usize];
                        query::intersection_test(pose, &*shape, at, &**other)
                            .is_ok_and(|found| found.intersecting)
                    };
                    self.tree.intersect_aabb(&shape.compute_aabb(pose)).filter(touches).count()
                };
                let ours = |((object, _), _): &((Object, Pose), _)| {
                    self.scene.query().overlapping(object).count()
                };
                race(&cases, ROUNDS, ours, theirs, usize::eq)
            });
        }
        report.measure(&format!("query/sweep-{}", twin.name), |random| {
            let mut cases = movers(random);
            cases
                .retain(|((object, _), _)| self.scene.query().overlapping(object).next().is_none());
            let theirs = |((_, pose), step): &((Object, Pose), Vector3<f32>)| {
                let (aabb, step) = (shape.compute_aabb(pose), vector(*step));
                let path = query::Ray::new(aabb.center(), step);
                let enter = |node: &BvhNode, limit| {
                    let grown = node.aabb().add_half_extents(aabb.half_extents());
                    grown.cast_local_ray(&path, limit, true).unwrap_or(f32::MAX)
                };
                self.tree.find_best(1.0, enter, |index, limit| {
                    let (other, at) = &self.objects[index as usize];
                    let options = ShapeCastOptions::with_max_time_of_impact(limit);
                    let hit =
                        query::cast_shapes(pose, step, shape, at, Vector::ZERO, &**other, options);
                    Some(hit.ok()??.time_of_impact)
                })
            };
            race(
                &cases,
                ROUNDS,
                |((object, _), step)| {
                    self.scene.query().sweep(object, &Motion::linear(*step).ok()?)
                },
                theirs,
                |ours, theirs| close(ours.map(|hit| hit.1.t), theirs.map(|hit| hit.1), 1.0),
            )
        });
    }
}
