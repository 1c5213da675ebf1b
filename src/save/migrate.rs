//! Brings a version 1 description up to version 2. What is new gets its default.

use alloc::vec::Vec;

use super::{v1, v2};
use crate::tag::Layers;

pub(super) fn table(entries: Vec<v1::Geometry>) -> Vec<v2::Geometry> {
    entries.into_iter().map(geometry).collect()
}

fn geometry(entry: v1::Geometry) -> v2::Geometry {
    use {v1::Geometry as Old, v2::Geometry as New};
    match entry {
        Old::Sphere { radius } => New::Sphere { radius },
        Old::Cuboid { size } => New::Cuboid { size },
        Old::Capsule { radius, length } => New::Capsule { radius, length },
        Old::Cylinder { radius, height } => New::Cylinder { radius, height },
        Old::Cone { radius, height } => New::Cone { radius, height },
        Old::Point(position) => New::Point(position),
        Old::Segment(ends) => New::Segment(ends),
        Old::Triangle(corners) => New::Triangle(corners),
        Old::Polytope(points) => New::Polytope(points),
        Old::Minkowski(operands) => New::Minkowski(operands),
        Old::Hull(operands) => New::Hull(operands),
        Old::HalfSpace { normal } => New::HalfSpace { normal },
        Old::Mesh { vertices, parts } => New::Mesh { vertices, parts },
        Old::HeightField { samples, size, heights, holes } => {
            New::HeightField { samples, size, heights, holes }
        }
        Old::Compound(children) => New::Compound(children),
    }
}

fn object(old: v1::Object) -> v2::Object {
    v2::Object {
        instance: old.instance,
        layers: Layers::from_bits(old.layers),
        collides_with: Layers::from_bits(old.collides_with),
        classes: old.classes,
    }
}

pub(super) fn lone_object(old: v1::LoneObject) -> v2::LoneObject {
    v2::LoneObject { geometries: table(old.geometries), object: object(old.object) }
}

pub(super) fn scene<D>(old: v1::Scene<D>) -> v2::Scene<D> {
    let member = |old: v1::Member<D>| v2::Member {
        key: old.key,
        space: old.space,
        object: object(old.object),
        data: old.data,
    };
    v2::Scene { stage: stage(old.stage), objects: old.objects.into_iter().map(member).collect() }
}

fn stage(old: v1::Stage) -> v2::Stage {
    v2::Stage {
        tag: old.tag,
        accuracy: old.accuracy,
        contact_options: v2::ContactOptions { look_ahead: 0.0, reuse: 0.0, seamless: Layers::NONE },
        geometries: table(old.geometries),
        spaces: old.spaces,
        next_spaces: old.next_spaces,
        next_objects: old.next_objects,
        touches: old.touches.into_iter().map(touch).collect(),
        ignored: Vec::new(),
    }
}

fn touch(old: v1::Touch) -> v2::Touch {
    v2::Touch {
        table: old.table,
        objects: old.objects,
        classes: old.classes,
        layers: old.layers.map(Layers::from_bits),
        scope: Layers::from_bits(old.scope),
        begun: old.begun,
        ended: old.ended,
    }
}
