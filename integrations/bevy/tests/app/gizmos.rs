//! Debug lines reach Bevy's gizmos.

use bevy_asset::{AssetPlugin, Assets};
use bevy_gizmos::{GizmoAsset, GizmoPlugin};

use crate::prelude::*;
use crate::{app, spawn};

#[test]
fn a_box_is_drawn_as_its_edges() {
    let mut app = app();
    app.add_plugins((AssetPlugin::default(), GizmoPlugin, ColliderGizmosPlugin));
    spawn(&mut app, Cuboid::from_length(2.0), [5.0, 0.0, 0.0]);
    app.update();
    let drawn = app.world().resource::<Assets<GizmoAsset>>().iter();
    let ends: Vec<_> = drawn.flat_map(|(_, it)| it.buffer().list_positions.to_vec()).collect();
    assert_eq!(ends.len(), 2 * 12);
    assert!(ends.iter().all(|&end| (end - Vec3::X * 5.0).abs() == Vec3::ONE));
}
