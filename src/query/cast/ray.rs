//! Where a ray first meets an object: picks the quickest way for its geometry.

use super::ray_convex::{cast_at_convex, cast_at_half_space};
use super::ray_general::cast_ray_at_parts;
use super::ray_hit::RayHit;
use super::ray_surface::cast_bare;
use super::ray_voxels::cast_at_cells;
use super::wanted::Wanted;
use crate::accuracy::Accuracy;
use crate::math::Vec3;
use crate::ray::Line;
use crate::shape::{Composite, Instance, Kind, Mesh, PartFilter, Surface};

#[inline(always)]
pub(crate) fn cast_ray(
    instance: &Instance,
    line: &Line,
    accuracy: Accuracy,
    wanted: Wanted,
) -> Option<RayHit> {
    match &instance.geometry.0 {
        Kind::Convex(primitive) => cast_at_convex(instance, primitive, line, accuracy),
        Kind::Composite(Composite::Mesh(mesh)) => {
            cast_at_mesh(instance, mesh, line, accuracy, wanted)
        }
        Kind::Composite(_) => cast_at_composite(instance, line, accuracy, wanted),
        Kind::HalfSpace(half) => cast_at_half_space(instance, half, line),
    }
}

/// Most rays in a level are short, so a bare surface gets a way in that sets up nothing else.
#[inline(always)]
fn cast_at_surface(
    instance: &Instance,
    surface: Surface<'_>,
    line: &Line,
    accuracy: Accuracy,
    wanted: Wanted,
) -> Option<RayHit> {
    let about = Line { origin: line.origin - instance.position(), ..*line };
    if instance.margin == 0.0
        && line.direction != Vec3::ZERO
        && let Ok(hit) =
            cast_bare(surface, instance.placement.inverse_transpose(), &about, wanted, None)
    {
        return Some(hit?.rounded(line));
    }
    cast_ray_at_parts(instance, PartFilter::ALL, line, accuracy, wanted)
}

/// A copy for meshes alone, whose loop so has no test for the kind of surface.
#[inline(never)]
fn cast_at_mesh(
    instance: &Instance,
    mesh: &Mesh,
    line: &Line,
    accuracy: Accuracy,
    wanted: Wanted,
) -> Option<RayHit> {
    cast_at_surface(instance, Surface::Mesh(&mesh.0), line, accuracy, wanted)
}

#[inline(never)]
fn cast_at_composite(
    instance: &Instance,
    line: &Line,
    accuracy: Accuracy,
    wanted: Wanted,
) -> Option<RayHit> {
    let placement = &instance.placement;
    if let Some(grid) = instance.geometry.0.voxels()
        && instance.margin == 0.0
    {
        let matrix = placement.inverse_transpose();
        let about = Line { origin: line.origin - instance.position(), ..*line };
        if let Ok(hit) = cast_at_cells(grid, matrix.as_ref(), &about, None) {
            return Some(hit?.rounded(line));
        }
    }
    if let Some(field @ Surface::Field(_)) = instance.geometry.0.surface() {
        return cast_at_surface(instance, field, line, accuracy, wanted);
    }
    cast_ray_at_parts(instance, PartFilter::ALL, line, accuracy, wanted)
}
