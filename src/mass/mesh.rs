//! The moments of a closed mesh.

use alloc::vec::Vec;

use super::layer;
use crate::error::Error;
use crate::math::points::{mean, vector_area};
use crate::math::{Affine, Each, Mat3, Moments, Vec3};
use crate::shape::solid::{Fill, Shell, Shells, SmallHoles, Solid};
use crate::shape::{Mesh, Placed};

pub(super) const CLOSED: &str = "closed to have a mass";

pub(super) fn moments(mesh: &Mesh, placed: &Placed<'_>) -> Result<Moments, Error> {
    let Shells { origin, unit, vertices, mut shells, .. } = Shells::new(mesh, SmallHoles::Open);
    if shells.iter().any(|shell| shell.fill == Fill::Hollow) {
        return Err(Error::WrongGeometry { actual: "an open mesh", expected: CLOSED });
    }
    let mut local = Moments::ZERO;
    for shell in &mut shells {
        if shell.fill == Fill::EvenOdd {
            wind_outward(&vertices, shell);
        } else if !shell.faces_out(&vertices) {
            shell.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let (raw, about) = shell.moments(&vertices);
        local = local + raw.centered(about);
    }
    let frame = placed.frame.after(&Affine { linear: Mat3::IDENTITY * unit, translation: origin });
    let filled = local.transformed(&frame);
    if placed.margin == 0.0 {
        return Ok(filled);
    }
    let vertices: Vec<Vec3> = vertices.into_iter().map(Vec3::from).collect();
    Ok(filled + layer::moments(&vertices, shells, &frame, placed.margin))
}

/// Turns each triangle to face away from the solid. One with the same on both sides is dropped.
fn wind_outward(vertices: &[[f32; 3]], shell: &mut Shell) {
    let solid = Solid::new(vertices, core::slice::from_ref(shell));
    shell.triangles.retain_mut(|triangle| {
        let corners = triangle.each(|index| Vec3::from(vertices[index as usize]));
        let Some(normal) = vector_area(corners).unit() else { return true };
        let [behind, ahead] =
            [-1e-10, 1e-10].each(|step| solid.contains(mean(&corners) + normal * step, None));
        if ahead {
            triangle.swap(1, 2);
        }
        behind != ahead
    });
}
