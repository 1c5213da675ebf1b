//! Version 2 of the description.

use alloc::vec::Vec;

pub(super) use super::v1::{Accuracy, Class, Instance, Key, Parts, Placement, Space};
use crate::tag::Layers;

described! {
    /// One entry of a table. It refers only to entries before it, by their places.
    pub(super) enum Geometry {
        Sphere { radius: f32 },
        Cuboid { size: [f32; 3] },
        Capsule { radius: f32, length: f32 },
        Cylinder { radius: f32, height: f32 },
        Cone { radius: f32, height: f32 },
        Point([f32; 3]),
        Segment([[f32; 3]; 2]),
        Triangle([[f32; 3]; 3]),
        Polytope(Vec<[f32; 3]>),
        Minkowski([u32; 2]),
        Hull([u32; 2]),
        HalfSpace { normal: [f32; 3] },
        Mesh { vertices: Vec<[f32; 3]>, parts: Vec<Parts> },
        HeightField { samples: [u32; 2], size: [f32; 2], heights: Vec<f32>, holes: Vec<[u32; 2]> },
        Compound(Vec<Instance>),
    }

    pub(super) struct Object {
        pub(super) instance: Instance,
        pub(super) layers: Layers,
        pub(super) collides_with: Layers,
        pub(super) classes: Vec<Class>,
    }

    pub(super) struct LoneObject {
        pub(super) geometries: Vec<Geometry>,
        pub(super) object: Object,
    }

    pub(super) struct Scene<D> {
        pub(super) stage: Stage,
        pub(super) objects: Vec<Member<D>>,
    }

    pub(super) struct Stage {
        pub(super) tag: u32,
        pub(super) accuracy: Accuracy,
        pub(super) geometries: Vec<Geometry>,
        /// The root first, and every other after its parent.
        pub(super) spaces: Vec<Space>,
        /// The keys that vacant slots will give out, in that order.
        pub(super) next_spaces: Vec<Key>,
        pub(super) next_objects: Vec<Key>,
        pub(super) touches: Vec<Touch>,
    }

    pub(super) struct Member<D> {
        pub(super) key: Key,
        /// A place in the list of spaces.
        pub(super) space: u32,
        pub(super) object: Object,
        pub(super) data: D,
    }

    /// A pair that has begun and is owed its end. Its objects may have been removed.
    pub(super) struct Touch {
        /// None for the scene's plain events.
        pub(super) table: Option<u32>,
        pub(super) objects: [Key; 2],
        pub(super) classes: [u32; 2],
        /// The objects' layers when last seen.
        pub(super) layers: [Layers; 2],
        /// The layers of the test that saw it last.
        pub(super) scope: Layers,
        /// The begin responses below this number have run.
        pub(super) begun: u32,
        /// The same for the end responses, once it is ending.
        pub(super) ended: Option<u32>,
    }
}
