//! Version 2 of the description. It is frozen, as version 1 is.

use alloc::vec::Vec;

pub(super) use super::v1::{Accuracy, Class, Instance, Key, Parts, Placement, Space};
use crate::scene::ObjectId;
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
        /// `solid` has a bit for each part, lowest first.
        Voxels { cells: [u32; 3], cell_size: [f32; 3], solid: Vec<u32> },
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

    pub(super) struct Character {
        pub(super) up: [f64; 3],
        pub(super) slope_limit: f32,
        pub(super) skin: Option<f32>,
        pub(super) step_height: Option<f32>,
        pub(super) snap_distance: Option<f32>,
        pub(super) parting_speed: Option<f32>,
        pub(super) ground: Option<Ground>,
        /// It is on a slope that is too steep to be ground.
        pub(super) sliding: bool,
        pub(super) crushed: bool,
        pub(super) neighbour: Option<Neighbour>,
        /// The gradient of the slope that a jump is following.
        pub(super) climb: f32,
    }

    /// What a character last stood on, as it was at the last step.
    pub(super) struct Ground {
        pub(super) id: ObjectId,
        /// The leaf that is stood on, and how many there are. Both are 0 except in a compound.
        pub(super) leaf: [u32; 2],
        /// The columns of that leaf's matrix in the world, and its position.
        pub(super) placement: [[f64; 3]; 4],
        pub(super) normal: [f32; 3],
        pub(super) velocity: [f32; 3],
        pub(super) foot: [f64; 3],
        /// The character is off it.
        pub(super) left: bool,
        /// It left by a jump, and not by a fall.
        pub(super) jumped: bool,
    }

    /// The other character that one overlaps most.
    pub(super) struct Neighbour {
        pub(super) id: ObjectId,
        pub(super) depth: f32,
        pub(super) was_shallow: bool,
    }

    pub(super) struct ContactOptions {
        pub(super) look_ahead: f32,
        pub(super) reuse: f32,
        pub(super) seamless: Layers,
    }

    pub(super) struct Scene<D> {
        pub(super) stage: Stage,
        pub(super) objects: Vec<Member<D>>,
    }

    pub(super) struct Stage {
        pub(super) tag: u32,
        pub(super) accuracy: Accuracy,
        pub(super) contact_options: ContactOptions,
        pub(super) geometries: Vec<Geometry>,
        /// The root first, and every other after its parent.
        pub(super) spaces: Vec<Space>,
        /// The keys that vacant slots will give out, in that order.
        pub(super) next_spaces: Vec<Key>,
        pub(super) next_objects: Vec<Key>,
        pub(super) touches: Vec<Touch>,
        /// The pairs of objects that never pair.
        pub(super) ignored: Vec<[Key; 2]>,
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
