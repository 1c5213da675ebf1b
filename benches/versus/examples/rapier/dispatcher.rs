//! graze3d in the place of Rapier's narrow phase.

use graze3d::shape::{Capsule, Compound, Cone, Cuboid, Cylinder, Mesh, Polytope, Sphere};
use graze3d::{Error, Geometry, Manifold, Object};
use parry3d::math::{Pose, Vector};
use parry3d::query::details::NormalConstraints;
use parry3d::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, TrackedContact, TypedWorkspaceData,
    Unsupported, WorkspaceData,
};
use parry3d::shape::{PackedFeatureId, Shape, TypedShape};
use rapier3d::geometry::{ColliderSet, ContactData, ContactManifold, ContactManifoldData};
use rustc_hash::FxHashMap;

/// Each collider's shape as an object at the origin, by the shape's address.
pub struct Graze(FxHashMap<usize, Object>);

fn address(shape: &dyn Shape) -> usize {
    std::ptr::from_ref(shape).addr()
}

fn place(mut object: Object, pose: &Pose) -> Result<Object, Error> {
    object.set_position(pose.translation.to_array())?;
    object.set_orientation(pose.rotation.to_array())?;
    Ok(object)
}

fn geometry(shape: &dyn Shape) -> Result<Geometry, Error> {
    Ok(match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Sphere::new(ball.radius)?.into(),
        TypedShape::Cuboid(cuboid) => Cuboid::new((2.0 * cuboid.half_extents).to_array())?.into(),
        TypedShape::Capsule(capsule) => Capsule::new(capsule.radius, capsule.height())?.into(),
        TypedShape::Cylinder(drum) => Cylinder::new(drum.radius, 2.0 * drum.half_height)?.into(),
        TypedShape::Cone(cone) => Cone::new(cone.radius, 2.0 * cone.half_height)?.into(),
        TypedShape::ConvexPolyhedron(hull) => {
            Polytope::new(hull.points().iter().map(Vector::to_array))?.into()
        }
        TypedShape::TriMesh(mesh) => {
            let vertices = mesh.vertices().iter().map(Vector::to_array);
            Mesh::from_triangles(vertices, mesh.indices().iter().copied())?.into()
        }
        TypedShape::Compound(compound) => {
            let children = (compound.shapes().iter())
                .map(|(pose, child)| place(Object::new(geometry(&**child)?), pose));
            Compound::new(children.collect::<Result<Vec<_>, _>>()?)?.into()
        }
        other => unimplemented!("no scene has a {other:?}"),
    })
}

impl Graze {
    pub fn new(colliders: &ColliderSet) -> Result<Self, Error> {
        let mut objects = FxHashMap::default();
        for shape in colliders.iter().map(|(_, collider)| collider.shape()) {
            if let std::collections::hash_map::Entry::Vacant(entry) = objects.entry(address(shape))
            {
                entry.insert(Object::new(geometry(shape)?));
            }
        }
        Ok(Self(objects))
    }
}

/// Rapier expects a pair with no workspace to keep its one manifold in place.
#[derive(Clone)]
struct SeveralManifolds;

impl WorkspaceData for SeveralManifolds {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(Self)
    }
}

/// Writes `found`, which is in the first shape's frame. A point takes over the impulses of the
/// `old` one with its id.
fn write(
    found: &Manifold,
    pose: &Pose,
    old: &[TrackedContact<ContactData>],
    to: &mut ContactManifold,
) {
    let normal = Vector::from_array(found.normal.into());
    (to.local_n1, to.local_n2) = (-normal, pose.rotation.inverse() * normal);
    for point in found.points() {
        let [first, second] = [point.first, point.second].map(|at| Vector::from_array(at.into()));
        let id = point.id.to_bits();
        let [low, high] = [id as u32, (id >> 32) as u32].map(PackedFeatureId);
        let second = pose.inverse_transform_point(second);
        to.points.push(TrackedContact::new(first, second, low, high, -point.depth));
    }
    to.match_contacts(old);
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Graze {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let found = place(self.0[&address(second)].clone(), pose)
            .and_then(|second| self.0[&address(first)].contacts_within(&second, prediction))
            .expect("a finite pose");
        let old: Vec<_> = manifolds.iter_mut().flat_map(|old| old.points.drain(..)).collect();
        if first.is_convex() && second.is_convex() {
            manifolds.resize_with(1, ContactManifold::new);
        } else {
            manifolds.resize_with(found.len(), ContactManifold::new);
            workspace.get_or_insert_with(|| SeveralManifolds.into());
        }
        found.iter().zip(manifolds).for_each(|(found, to)| write(found, pose, &old, to));
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f32,
        _: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        unreachable!("only parry's own composites ask for this")
    }
}

/// Rapier's continuous collision detection stays its own, so that only the contacts differ.
macro_rules! leave_to_parry {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        impl QueryDispatcher for Graze {$(
            fn $name(&self, $($argument: $type),*) -> Result<$result, Unsupported> {
                DefaultQueryDispatcher.$name($($argument),*)
            }
        )*}
    };
}

leave_to_parry! {
    intersection_test(pose: &Pose, first: &dyn Shape, second: &dyn Shape) -> ShapeIntersection;
    distance(pose: &Pose, first: &dyn Shape, second: &dyn Shape) -> ShapeDistance;
    contact(pose: &Pose, first: &dyn Shape, second: &dyn Shape, limit: f32) -> Option<Contact>;
    closest_points(pose: &Pose, first: &dyn Shape, second: &dyn Shape, limit: f32) -> ClosestPoints;
    cast_shapes(
        pose: &Pose, velocity: Vector, first: &dyn Shape, second: &dyn Shape,
        options: ShapeCastOptions
    ) -> Option<ShapeCastHit>;
    cast_shapes_nonlinear(
        first_motion: &NonlinearRigidMotion, first: &dyn Shape,
        second_motion: &NonlinearRigidMotion, second: &dyn Shape,
        start: f32, end: f32, stop_at_penetration: bool
    ) -> Option<ShapeCastHit>;
}
