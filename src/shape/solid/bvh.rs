//! A BVH whose leaves are bare numbers.

use alloc::vec::Vec;

use crate::math::Vec3;
use crate::tree::{self, Box3, Item, Node, Probe, STOP, SeparationProbe, Threads};

pub(crate) struct Bvh {
    nodes: Vec<Node>,
    order: Vec<u32>,
}

impl Bvh {
    /// There is at least one box.
    pub(super) fn new(boxes: &mut dyn Iterator<Item = Box3>) -> Self {
        let mut items: Vec<Item> =
            boxes.zip(0..).map(|(bounds, id)| Item::new(bounds, id)).collect();
        let nodes = tree::build(&mut items, 2, Threads::One);
        Self { nodes, order: items.iter().map(|item| item.id).collect() }
    }

    /// Visits the boxes that pass `probe`, and a few beside them. `visit` gives the new limit.
    pub(super) fn walk(&self, probe: &Probe, limit: f32, visit: &mut dyn FnMut(usize) -> f32) {
        let open = |index: u32, limit: f32| {
            let node = &self.nodes[index as usize];
            let (keys, passed) = probe.test(&node.boxes, limit);
            (keys, passed, node.children)
        };
        tree::walk(0, limit, open, |leaf| {
            let ids = self.order[tree::leaf_items(leaf)].iter();
            ids.fold(limit, |limit, &id| if limit == STOP { STOP } else { visit(id as usize) })
        });
    }

    /// Whether `test` holds for every box that overlaps `bounds`. It may be asked of others too.
    pub(crate) fn all_in(&self, bounds: &Box3, test: &mut dyn FnMut(usize) -> bool) -> bool {
        let mut held = true;
        self.walk(
            &Probe::Separation(SeparationProbe::new(bounds, Vec3::splat(1.0), 1.0)),
            0.0,
            &mut |id| {
                held = test(id);
                if held { 0.0 } else { STOP }
            },
        );
        held
    }
}
