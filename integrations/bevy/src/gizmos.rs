//! Draws the colliders with Bevy's gizmos.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::AppGizmoBuilder;
use bevy_gizmos::config::GizmoConfigGroup;
use bevy_gizmos::gizmos::Gizmos;
use bevy_reflect::Reflect;

use crate::{CollisionSystems, CollisionWorld};

/// Draws every enabled collider as it collides, in each frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColliderGizmosPlugin;

/// The gizmo group of [`ColliderGizmosPlugin`]. Turn it on and off in the `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug)]
#[reflect(no_auto_register)]
pub struct ColliderGizmos {
    /// The colour of the lines.
    pub color: Color,
}

impl Default for ColliderGizmos {
    fn default() -> Self {
        Self { color: Color::srgb(0.2, 1.0, 0.4) }
    }
}

impl Plugin for ColliderGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<ColliderGizmos>()
            .add_systems(PostUpdate, draw.after(CollisionSystems::Detect));
    }
}

fn draw(world: If<Res<CollisionWorld>>, mut gizmos: Gizmos<ColliderGizmos>) {
    if gizmos.config.enabled {
        let color = gizmos.config_ext.color;
        world.debug_lines(|_, start, end| gizmos.line(start, end, color));
    }
}
