//! parry's fastest routes on a mesh. Each is a few lines on its `Bvh`, and beats the `TriMesh` call.

use std::cell::Cell;

use parry3d::math::{Pose, Vector};
use parry3d::partitioning::{Bvh, BvhNode};
use parry3d::query::details::{
    distance_support_map_support_map, intersection_test_support_map_support_map,
};
use parry3d::query::{PointQuery, Ray, RayCast, RayIntersection};
use parry3d::shape::{SupportMap, TriMesh};

/// `Bvh::cast_ray` tests boxes in SIMD. Only the winning triangle is asked for its normal.
pub fn cast_ray(mesh: &TriMesh, ray: &Ray, max_t: f32) -> Option<RayIntersection> {
    let at_leaf = |index, limit| mesh.triangle(index).cast_local_ray(ray, limit, false);
    let (index, _) = mesh.bvh().cast_ray(ray, max_t, at_leaf)?;
    mesh.triangle(index).cast_local_ray_and_get_normal(ray, max_t, false)
}

/// The same for leaves that are solids. The best hit is kept aside, so that none is cast twice.
pub fn cast_ray_at_leaves(
    tree: &Bvh,
    ray: &Ray,
    max_t: f32,
    at_leaf: impl Fn(u32, f32) -> Option<RayIntersection>,
) -> Option<(u32, RayIntersection)> {
    let best = Cell::new(None);
    tree.cast_ray(ray, max_t, |index, limit| {
        let hit = at_leaf(index, limit)?;
        if hit.time_of_impact < limit {
            best.set(Some((index, hit)));
        }
        Some(hit.time_of_impact)
    });
    best.get()
}

/// How far the mesh reaches along `direction`.
pub fn extent(mesh: &TriMesh, direction: Vector) -> f32 {
    let of_node =
        |node: &BvhNode, _| -(node.mins() * direction).max(node.maxs() * direction).element_sum();
    let of_leaf =
        |index, _| Some(-mesh.triangle(index).local_support_point(direction).dot(direction));
    mesh.bvh().find_best(f32::MAX, of_node, of_leaf).map_or(0.0, |(_, depth)| -depth)
}

/// The pairs of triangles whose boxes are within `limit`, with `second` at `pose`.
pub fn near_pairs<'a>(
    [first, second]: [&'a TriMesh; 2],
    pose: &'a Pose,
    limit: &'a Cell<f32>,
) -> impl Iterator<Item = (u32, u32)> + 'a {
    first.bvh().leaf_pairs(second.bvh(), |own: &BvhNode, other: &BvhNode| {
        let other = other.aabb().transform_by(pose);
        let gaps = (own.mins() - other.maxs).max(other.mins - own.maxs()).max(Vector::ZERO);
        gaps.length_squared() <= limit.get() * limit.get()
    })
}

pub fn intersects([first, second]: [&TriMesh; 2], pose: &Pose) -> bool {
    let boxes_overlap = |own: &BvhNode, other: &BvhNode| {
        own.intersects(&BvhNode::leaf(other.aabb().transform_by(pose), 0))
    };
    first.bvh().leaf_pairs(second.bvh(), boxes_overlap).any(|(own, other)| {
        let (own, other) = (first.triangle(own), second.triangle(other));
        intersection_test_support_map_support_map(pose, &own, &other)
    })
}

pub fn distance([first, second]: [&TriMesh; 2], pose: &Pose) -> f32 {
    // `leaf_pairs` does not go nearest first, so it needs a good limit from the start.
    let own = first.project_local_point(pose * second.local_aabb().center(), false).point;
    let limit = Cell::new(second.distance_to_point(pose, own, false));
    for (own, other) in near_pairs([first, second], pose, &limit) {
        let (own, other) = (first.triangle(own), second.triangle(other));
        limit.set(limit.get().min(distance_support_map_support_map(pose, &own, &other)));
        if limit.get() == 0.0 {
            break;
        }
    }
    limit.get()
}
