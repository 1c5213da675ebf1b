//! Version 1 of the description. It is frozen: files hold these names and this order for good.

use alloc::vec::Vec;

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

    /// One part of a mesh, or a run of triangles that are a part each.
    pub(super) enum Parts {
        Triangles(Vec<[u32; 3]>),
        Point(u32),
        Segment([u32; 2]),
        Polygon(Vec<u32>),
        Polytope(Vec<u32>),
        Face(Vec<[u32; 3]>),
    }

    /// Whichever form was set last, since the other is rounded from it.
    pub(super) enum Placement {
        Parts { position: [f32; 3], orientation: [f32; 4], scale: [f32; 3] },
        /// The three axes, and then the position.
        Columns([[f32; 3]; 4]),
    }

    pub(super) struct Instance {
        pub(super) geometry: u32,
        pub(super) placement: Placement,
        pub(super) margin: f32,
    }

    pub(super) struct Object {
        pub(super) instance: Instance,
        pub(super) layers: u64,
        pub(super) collides_with: u64,
        pub(super) classes: Vec<Class>,
    }

    pub(super) struct LoneObject {
        pub(super) geometries: Vec<Geometry>,
        pub(super) object: Object,
    }

    pub(super) struct Class {
        pub(super) table: u32,
        pub(super) index: u32,
    }

    pub(super) struct Accuracy {
        pub(super) max_error: f32,
        pub(super) tolerance: f32,
    }

    /// A slot, and how many held it before. Both count from 0.
    #[derive(Clone, Copy)]
    pub(super) struct Key {
        pub(super) slot: u32,
        pub(super) generation: u32,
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

    pub(super) struct Space {
        pub(super) key: Key,
        /// A place in the list of spaces. The root names itself.
        pub(super) parent: u32,
        pub(super) self_collision: bool,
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
        pub(super) layers: [u64; 2],
        /// The layers of the test that saw it last.
        pub(super) scope: u64,
        /// The begin responses below this number have run.
        pub(super) begun: u32,
        /// The same for the end responses, once it is ending.
        pub(super) ended: Option<u32>,
    }
}
