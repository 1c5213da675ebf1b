//! Colliders from Bevy's meshes.

use bevy_asset::{AssetApp, AssetPlugin, Assets, RenderAssetUsages};
use bevy_graze3d::graze3d::shape::{self, Decomposition};
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};

use crate::prelude::*;
use crate::{WARNINGS, app, ask, below, edit, near, spawn};

fn mesh_of(topology: PrimitiveTopology, positions: &[[f32; 3]]) -> Mesh {
    Mesh::new(topology, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions.to_vec())
}

#[test]
fn triangles_are_hollow_a_hull_fills_gaps_and_a_decomposition_does_neither() {
    let mut mesh = Mesh::from(Cuboid::from_length(2.0));
    mesh.merge(&mesh.clone().translated_by(Vec3::X * 6.0)).unwrap();
    for (collider, inside, between) in [
        (Collider::triangles(&mesh), false, false),
        (Collider::triangles(&mesh.clone().with_duplicated_vertices()), false, false),
        (Collider::hull(&mesh), true, true),
        (Collider::decomposition(&mesh, &Decomposition::default()), true, false),
    ] {
        let mut app = app();
        spawn(&mut app, collider, [0.0; 3]);
        app.update();
        near(below(&mut app, 6.5, 0.5).unwrap().point.y, 1.0);
        assert_eq!(below(&mut app, 3.0, 0.0).is_some(), between);
        let found =
            ask(&mut app, |spatial| spatial.containing_point(Vec3::ZERO, &SpatialFilter::ALL));
        assert_eq!(found.unwrap().len(), usize::from(inside));
    }
}

#[test]
fn a_strip_may_restart() {
    let corners: Vec<_> = (0..8).map(|at| [(at / 2) as f32, 0.0, (at % 2) as f32]).collect();
    let strip = mesh_of(PrimitiveTopology::TriangleStrip, &corners)
        .with_inserted_indices(Indices::U16(vec![0, 1, 2, 3, u16::MAX, 4, 5, 6, 7]));
    let mut app = app();
    spawn(&mut app, Collider::triangles(&strip), [0.0; 3]);
    app.update();
    let parts = [0.2, 0.8, 1.5, 2.8].map(|x| below(&mut app, x, 0.5).map(|hit| hit.part));
    assert_eq!(parts, [Some(0), Some(1), None, Some(3)]);
}

#[test]
fn a_bad_mesh_gives_one_warning() {
    let list = PrimitiveTopology::TriangleList;
    let mut app = app();
    for mesh in [
        Mesh::new(list, RenderAssetUsages::default()),
        mesh_of(list, &[]),
        mesh_of(list, &[[f32::NAN; 3]; 3]),
        mesh_of(list, &[[0.0; 3]; 3]).with_inserted_indices(Indices::U32(vec![0, 1, 9])),
    ] {
        let options = Decomposition::default();
        for collider in [
            Collider::triangles(&mesh),
            Collider::hull(&mesh),
            Collider::decomposition(&mesh, &options),
        ] {
            let entity = spawn(&mut app, collider, [0.0; 3]);
            for _ in 0..3 {
                edit::<Transform>(&mut app, entity).translation.x += 1.0;
                app.update();
            }
            assert_eq!(WARNINGS.take().len(), 1);
        }
    }
    assert!(app.world().resource::<CollisionWorld>().scene().is_empty());
}

#[test]
fn a_mesh_collider_waits_for_its_asset_and_follows_it() {
    let mut app = app();
    app.add_plugins(AssetPlugin::default()).init_asset::<Mesh>();
    let handle = app.world().resource::<Assets<Mesh>>().reserve_handle();
    let [first, second] = [0.0, 9.0].map(|x| {
        let entity = spawn(&mut app, Collider::default().with_margin(0.5), [x, 0.0, 0.0]);
        app.world_mut()
            .entity_mut(entity)
            .insert((Mesh3d(handle.clone()), MeshCollider::Triangles));
        entity
    });
    app.update();
    assert!(below(&mut app, 0.0, 0.0).is_none() && WARNINGS.take().is_empty());

    for height in [2.0, 6.0] {
        let mut meshes = app.world_mut().resource_mut::<Assets<Mesh>>();
        meshes.insert(&handle, Cuboid::new(1.0, height, 1.0).into()).unwrap();
        app.update();
        near(below(&mut app, 9.0, 0.0).unwrap().point.y, height / 2.0 + 0.5);
    }
    let [one, other] = [first, second].map(|entity| {
        let geometry = app.world().get::<Collider>(entity).unwrap().geometry().unwrap();
        geometry.downcast_ref::<shape::Mesh>().unwrap().vertices().as_ptr()
    });
    assert_eq!(one, other, "the two share the geometry");

    app.world_mut().entity_mut(second).insert(Collider::default());
    app.update();
    near(below(&mut app, 9.0, 0.0).unwrap().point.y, 3.0);
    app.world_mut().resource_mut::<Assets<Mesh>>().remove(&handle);
    app.update();
    assert_eq!(below(&mut app, 0.0, 0.0), None);
}
