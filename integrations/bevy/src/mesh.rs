//! Colliders from Bevy's meshes.

use std::collections::{HashMap, HashSet};

use bevy_asset::{AssetEvent, AssetId, Assets};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};
use graze3d::shape::{self, Decomposition, Polytope};

use crate::{Collider, ColliderError};

/// Ends one strip and starts the next.
const RESTART: u32 = u32::MAX;

impl Collider {
    /// The mesh's triangles, as a hollow surface: right for a level. A hit's `part` counts them.
    pub fn triangles(mesh: &Mesh) -> Self {
        Self::of(surface(mesh).map(Into::into))
    }

    /// The solid convex hull of the mesh.
    pub fn hull(mesh: &Mesh) -> Self {
        let hull = read(mesh).and_then(|(positions, indices)| {
            let used = indices.into_iter().filter(|&index| index != RESTART);
            Ok(Polytope::from_indices(positions, used)?.into())
        });
        Self::of(hull)
    }

    /// Solid convex parts that cover the mesh: right for a concave prop. It can take seconds.
    pub fn decomposition(mesh: &Mesh, options: &Decomposition) -> Self {
        Self::of(surface(mesh).and_then(|surface| Ok(surface.decompose(options)?.into())))
    }
}

fn unreadable(cause: impl ToString) -> ColliderError {
    ColliderError::Mesh(cause.to_string())
}

/// The positions and the indices, which count up if the mesh has none.
fn read(mesh: &Mesh) -> Result<(&[[f32; 3]], Vec<u32>), ColliderError> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(unreadable)?;
    let positions =
        positions.as_float3().ok_or_else(|| unreadable("its positions are not Float32x3"))?;
    let is_strip = mesh.primitive_topology().is_strip();
    let widen = |&index: &u16| if is_strip && index == u16::MAX { RESTART } else { index.into() };
    let indices = match mesh.try_indices_option().map_err(unreadable)? {
        Some(Indices::U16(indices)) => indices.iter().map(widen).collect(),
        Some(Indices::U32(indices)) => indices.clone(),
        None => (0..positions.len() as u32).collect(),
    };
    Ok((positions, indices))
}

fn surface(mesh: &Mesh) -> Result<shape::Mesh, ColliderError> {
    let (positions, indices) = read(mesh)?;
    let triangles: Vec<[u32; 3]> = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => (indices.split(|&index| index == RESTART))
            .flat_map(|strip| strip.windows(3).enumerate())
            .map(|(at, corners)| [corners[at % 2], corners[1 - at % 2], corners[2]])
            .collect(),
        other => return Err(unreadable(format_args!("it is a {other:?}, with no triangles"))),
    };
    Ok(shape::Mesh::from_triangles(positions.iter().copied(), triangles)?)
}

/// Gives the entity's [`Collider`] the shape of its [`Mesh3d`], once that has loaded and again
/// whenever it changes. Entities with the same mesh share the work and the geometry.
///
/// The collider keeps its margin and layers, so set those on a [`Collider::default`].
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Collider)]
#[non_exhaustive]
pub enum MeshCollider {
    /// See [`Collider::triangles`].
    Triangles,
    /// See [`Collider::hull`].
    Hull,
    /// See [`Collider::decomposition`].
    Decomposition(Decomposition),
}

impl MeshCollider {
    fn build(&self, mesh: &Mesh) -> Collider {
        match self {
            Self::Triangles => Collider::triangles(mesh),
            Self::Hull => Collider::hull(mesh),
            Self::Decomposition(options) => Collider::decomposition(mesh, options),
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct MeshCache {
    built: HashMap<AssetId<Mesh>, Vec<(MeshCollider, Collider)>>,
    /// The meshes that have come, changed or gone since colliders were last built.
    stale: HashSet<AssetId<Mesh>>,
}

/// Runs in every frame, since messages would be dropped while a fixed schedule waits.
pub(crate) fn note_changes(
    mut cache: ResMut<MeshCache>,
    mut events: If<MessageReader<AssetEvent<Mesh>>>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } | AssetEvent::Removed { id } => {
                cache.built.remove(&id);
                cache.stale.insert(id);
            }
            // A mesh is there before its message is, so it may have been built already.
            AssetEvent::Added { id } if !cache.built.contains_key(&id) => {
                _ = cache.stale.insert(id)
            }
            _ => {}
        }
    }
}

type Wanted<'a> = (Ref<'a, MeshCollider>, Ref<'a, Mesh3d>, &'a mut Collider);

pub(crate) fn build_colliders(
    mut cache: ResMut<MeshCache>,
    meshes: If<Res<Assets<Mesh>>>,
    mut entities: Query<Wanted, Allow<Disabled>>,
) {
    let MeshCache { built, stale } = &mut *cache;
    for (kind, handle, mut collider) in &mut entities {
        // A collider that is inserted anew, to change its layers, has no shape.
        let is_reset = collider.is_changed() && collider.geometry().is_err();
        if !(kind.is_changed() || handle.is_changed() || is_reset || stale.contains(&handle.id())) {
            continue;
        }
        let Some(mesh) = meshes.get(handle.id()) else {
            collider.set_shape(Collider::default());
            continue;
        };
        let known = built.entry(handle.id()).or_default();
        let at = known.iter().position(|(other, _)| other == &*kind).unwrap_or_else(|| {
            known.push((MeshCollider::clone(&kind), kind.build(mesh)));
            known.len() - 1
        });
        collider.set_shape(known[at].1.clone());
    }
    stale.clear();
}
