//! parry's fastest route to manifolds from scratch: its convex routine on each pair of pieces,
//! with no workspace and no allocation.

use parry3d::bounding_volume::Aabb;
use parry3d::math::{Pose, Vector};
use parry3d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry3d::shape::{Cuboid, Shape, TypedShape};

pub type Manifold = ContactManifold<(), ()>;

/// Visits the convex pieces of `shape` that reach into a box, with their poses in it.
fn pieces(
    shape: &dyn Shape,
    bounds: impl FnOnce() -> Aabb,
    mut visit: impl FnMut(Option<&Pose>, &dyn Shape),
) {
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => (mesh.bvh().intersect_aabb(&bounds()))
            .for_each(|index| visit(None, &mesh.triangle(index))),
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&bounds(), &mut |_, triangle| visit(None, triangle));
        }
        TypedShape::Compound(compound) => {
            for index in compound.bvh().intersect_aabb(&bounds()) {
                let (pose, child) = &compound.shapes()[index as usize];
                visit(Some(pose), &**child);
            }
        }
        TypedShape::Voxels(voxels) => {
            let cuboid = Cuboid::new(voxels.voxel_size() / 2.0);
            (voxels.voxels_intersecting_local_aabb(&bounds()))
                .filter(|cell| !cell.state.is_empty() && !cell.state.free_faces().is_empty())
                .for_each(|cell| visit(Some(&Pose::from_translation(cell.center)), &cuboid));
        }
        _ => visit(None, shape),
    }
}

/// The depth of the deepest point.
pub fn depth(manifold: &Manifold) -> Option<f32> {
    manifold.find_deepest_contact().map(|point| -point.dist)
}

/// The greatest depth among all manifolds, with `body` at `pose` in the frame of `ground`.
pub fn deepest(
    pose: &Pose,
    ground: &dyn Shape,
    body: &dyn Shape,
    scratch: &mut Manifold,
) -> Option<f32> {
    let mut deepest = None::<f32>;
    let against_piece = |piece_pose: Option<&Pose>, piece: &dyn Shape| {
        let pose = piece_pose.map_or(*pose, |piece_pose| piece_pose.inv_mul(pose));
        let against_child = |child_pose: Option<&Pose>, child: &dyn Shape| {
            let pose = child_pose.map_or(pose, |child_pose| pose * *child_pose);
            scratch.clear();
            scratch.local_n1 = Vector::ZERO;
            DefaultQueryDispatcher
                .contact_manifold_convex_convex(&pose, piece, child, None, None, 0.0, scratch)
                .expect("two convex pieces");
            deepest = deepest.into_iter().chain(depth(scratch)).reduce(f32::max);
        };
        pieces(body, || piece.compute_aabb(&pose.inverse()), against_child);
    };
    pieces(ground, || body.compute_aabb(pose), against_piece);
    deepest
}
