//! The eigenvectors of a symmetric matrix, by Jacobi's rotations. Unlike nalgebra's, they call no
//! function of the platform's, and leave the axes of a diagonal matrix exactly as they are.

use crate::math::{Mat3, Vec3, sqrt};

/// Each sweep squares the error, so a few reach the precision of `f64`.
const SWEEPS: usize = 8;

/// The eigenvalues, greatest first, and the rotation whose columns are their vectors.
pub(super) fn axes(matrix: &Mat3) -> (Vec3, Mat3) {
    let mut axes = Vec3::AXES;
    let product = |first: Vec3, second: Vec3| first.dot(*matrix * second);
    for [i, j] in [[0, 1], [0, 2], [1, 2]].into_iter().cycle().take(3 * SWEEPS) {
        let (u, v) = (axes[i], axes[j]);
        let (along_u, along_v, mixed) = (product(u, u), product(v, v), product(u, v));
        if mixed.abs() <= 1e-15 * (along_u.abs() + along_v.abs()) {
            continue;
        }
        // The lesser of the two turns that make `mixed` zero.
        let cotangent = (along_u - along_v) / (2.0 * mixed);
        let tangent =
            1f64.copysign(cotangent) / (cotangent.abs() + sqrt(cotangent * cotangent + 1.0));
        let cosine = 1.0 / sqrt(tangent * tangent + 1.0);
        (axes[i], axes[j]) = ((u + v * tangent) * cosine, (v - u * tangent) * cosine);
    }
    for [i, j] in [[0, 1], [1, 2], [0, 1]] {
        if product(axes[j], axes[j]) > product(axes[i], axes[i]) {
            (axes[i], axes[j]) = (axes[j], -axes[i]);
        }
    }
    (axes.map(|axis| product(axis, axis)).into(), Mat3::new(axes[0], axes[1], axes[2]))
}
