//! The plugin and its system sets.

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_transform::TransformSystems;
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
    sync_simple_transforms,
};

use crate::{CollisionBegin, CollisionEnd, CollisionWorld, character, events, sync};

/// Keeps the [`CollisionWorld`] in step with every [`Collider`](crate::Collider), moves characters,
/// and reports collisions. By default it runs in [`PostUpdate`], after transforms are propagated.
#[derive(Clone, Debug)]
pub struct CollisionPlugin {
    schedule: InternedScheduleLabel,
}

impl CollisionPlugin {
    /// Runs in another schedule, such as `FixedPostUpdate`. It then propagates transforms there
    /// first, in [`TransformSystems::Propagate`].
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for CollisionPlugin {
    fn default() -> Self {
        Self::new(PostUpdate)
    }
}

/// The plugin's steps, in the order that they run, after [`TransformSystems::Propagate`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CollisionSystems {
    /// Takes in new and changed colliders and transforms. It also runs in [`PostStartup`], so that
    /// the first frame's queries see the level.
    Sync,
    /// Moves each [`CharacterController`](crate::CharacterController), with its descendants.
    Characters,
    /// Finds what touches, and sends [`CollisionBegin`] and [`CollisionEnd`].
    Detect,
}

impl Plugin for CollisionPlugin {
    fn build(&self, app: &mut App) {
        use CollisionSystems::{Characters, Detect, Sync};

        app.init_resource::<CollisionWorld>()
            .init_resource::<bevy_time::Time>()
            .add_message::<CollisionBegin>()
            .add_message::<CollisionEnd>()
            .add_observer(sync::on_remove)
            .add_observer(sync::on_disable)
            .add_observer(sync::on_enable)
            .configure_sets(self.schedule, (Sync, Characters, Detect).chain())
            .add_systems(self.schedule, character::advance.in_set(Characters))
            .add_systems(self.schedule, events::report.in_set(Detect));
        for schedule in [PostStartup.intern(), self.schedule] {
            #[cfg(feature = "mesh")]
            let systems = (crate::mesh::build_colliders, sync::sync).chain();
            #[cfg(not(feature = "mesh"))]
            let systems = sync::sync;
            app.configure_sets(schedule, Sync.after(TransformSystems::Propagate))
                .add_systems(schedule, systems.in_set(Sync));
        }
        if self.schedule != PostUpdate.intern() {
            let propagate = (mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms);
            app.init_resource::<StaticTransformOptimizations>()
                .add_systems(self.schedule, propagate.chain().in_set(TransformSystems::Propagate));
        }
        #[cfg(feature = "mesh")]
        app.init_resource::<crate::mesh::MeshCache>().add_systems(
            PostUpdate,
            crate::mesh::note_changes.after(bevy_asset::AssetEventSystems).before(Sync),
        );
    }
}
