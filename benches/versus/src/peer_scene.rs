//! The scene layer that a game would write around parry, made as fast as we could make it.

use std::cell::Cell;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::partitioning::{Bvh, BvhLeafUpdateStatus, BvhWorkspace};
use parry3d::query::{
    self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, Ray, RayIntersection,
};
use parry3d::shape::SharedShape;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Narrow {
    Intersects,
    Contact,
    /// Kept from frame to frame, so that parry can warm-start them.
    Manifolds,
}

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub narrow: Narrow,
    /// How far a box may move before the tree hears of it.
    pub margin: f32,
    /// Frames between two incremental optimisations of the tree.
    pub optimise_every: usize,
}

struct Pair {
    ids: [u32; 2],
    /// The last answer, if they touched.
    depth: Option<f32>,
    manifold: Option<Box<ContactManifold<(), ()>>>,
}

pub struct PeerScene {
    route: Route,
    shapes: Vec<SharedShape>,
    poses: Vec<Pose>,
    boxes: Vec<Aabb>,
    moved: Vec<bool>,
    refiled: Vec<bool>,
    tree: Bvh,
    workspace: BvhWorkspace,
    known: FxHashSet<[u32; 2]>,
    pairs: Vec<Pair>,
    frame: usize,
}

impl PeerScene {
    pub fn new(route: Route, objects: impl Iterator<Item = (SharedShape, Pose)>) -> Self {
        let (shapes, poses): (Vec<_>, Vec<_>) = objects.unzip();
        let boxes: Vec<Aabb> =
            shapes.iter().zip(&poses).map(|(shape, pose)| shape.compute_aabb(pose)).collect();
        let fat: Vec<Aabb> = boxes.iter().map(|aabb| aabb.loosened(route.margin)).collect();
        let (moved, refiled) = (vec![true; shapes.len()], vec![false; shapes.len()]);
        let (tree, workspace) =
            (Bvh::from_leaves(Default::default(), &fat), BvhWorkspace::default());
        Self {
            route,
            shapes,
            poses,
            boxes,
            moved,
            refiled,
            tree,
            workspace,
            known: FxHashSet::default(),
            pairs: Vec::new(),
            frame: 0,
        }
    }

    pub fn place(&mut self, index: usize, pose: Pose) {
        (self.poses[index], self.boxes[index], self.moved[index]) =
            (pose, self.shapes[index].compute_aabb(&pose), true);
        let status = self.tree.insert_or_update_partially(
            self.boxes[index],
            index as u32,
            self.route.margin,
        );
        self.refiled[index] = !matches!(status, BvhLeafUpdateStatus::Unchanged);
    }

    /// Gives the depth of each touching pair; 0 on the route that does not measure it.
    pub fn test(&mut self, mut respond: impl FnMut(f32)) {
        let Self {
            route,
            shapes,
            poses,
            boxes,
            moved,
            refiled,
            tree,
            workspace,
            known,
            pairs,
            frame,
        } = self;
        if *frame % route.optimise_every == 1 % route.optimise_every {
            tree.optimize_incremental(workspace);
        }
        tree.refit(workspace);
        let mut add = |first: u32, second: u32| {
            let ids = [first.min(second), first.max(second)];
            if known.insert(ids) {
                pairs.push(Pair { ids, depth: None, manifold: None });
            }
        };
        if *frame == 0 {
            tree.traverse_bvtt_single_tree::<false>(workspace, &mut add)
        } else {
            tree.traverse_bvtt_single_tree::<true>(workspace, &mut add)
        }
        pairs.retain_mut(|pair| {
            let [first, second] = pair.ids.map(|id| id as usize);
            if refiled[first] || refiled[second] {
                let [own, other] = pair.ids.map(|id| tree.leaf_node(id).expect("a leaf"));
                if !own.intersects(other) {
                    known.remove(&pair.ids);
                    return false;
                }
            }
            if moved[first] || moved[second] {
                let near = boxes[first].intersects(&boxes[second]);
                pair.depth = near
                    .then(|| {
                        pair.measure(
                            route.narrow,
                            [&shapes[first], &shapes[second]],
                            [&poses[first], &poses[second]],
                        )
                    })
                    .flatten();
            }
            pair.depth.into_iter().for_each(&mut respond);
            true
        });
        moved.fill(false);
        refiled.fill(false);
        *frame += 1;
    }

    /// `Bvh::cast_ray` tests boxes in SIMD. The best hit is kept aside, so that none is cast twice.
    pub fn cast_ray(&self, ray: &Ray, max_t: f32) -> Option<(u32, RayIntersection)> {
        let best = Cell::new(None);
        self.tree.cast_ray(ray, max_t, |index, limit| {
            let (shape, pose) = (&self.shapes[index as usize], &self.poses[index as usize]);
            let hit = shape.cast_ray_and_get_normal(pose, ray, limit, true)?;
            if hit.time_of_impact < limit {
                best.set(Some((index, hit)));
            }
            Some(hit.time_of_impact)
        });
        best.get()
    }
}

impl Pair {
    fn measure(
        &mut self,
        narrow: Narrow,
        [first, second]: [&SharedShape; 2],
        poses: [&Pose; 2],
    ) -> Option<f32> {
        match narrow {
            Narrow::Intersects => query::intersection_test(poses[0], &**first, poses[1], &**second)
                .ok()?
                .intersecting
                .then_some(0.0),
            Narrow::Contact => {
                Some(-query::contact(poses[0], &**first, poses[1], &**second, 0.0).ok()??.dist)
            }
            Narrow::Manifolds => {
                let (manifold, relative) = (
                    self.manifold.get_or_insert_with(|| Box::new(ContactManifold::new())),
                    poses[0].inv_mul(poses[1]),
                );
                DefaultQueryDispatcher
                    .contact_manifold_convex_convex(
                        &relative, &**first, &**second, None, None, 0.0, manifold,
                    )
                    .ok()?;
                Some(-manifold.find_deepest_contact()?.dist).filter(|&depth| depth >= 0.0)
            }
        }
    }
}
