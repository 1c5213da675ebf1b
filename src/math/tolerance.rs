//! Every tolerance that more than one module relies on, with its reason.

/// The relative rounding of the `f32` numbers that come in and go out.
pub(crate) const F32_ROUNDING: f64 = f32::EPSILON as f64;

/// What the solvers can resolve, relative to the coordinates they work with. It leaves 14 of
/// `f64`'s bits for cancellation, and is still 30,000 times finer than the input.
pub(crate) const RESOLUTION: f64 = 1.0 / (1u64 << 38) as f64;

/// How far squared lengths may differ by direction for a matrix to count as a rotation times a
/// uniform scale. Rotations built in `f32` stay within it, and so keep a sphere's closed forms.
pub(crate) const SIMILARITY: f64 = 1e-6;

/// The greatest cosine between columns that count as orthogonal. With two of these, and two scales
/// that differ by as little, a matrix is still within [`SIMILARITY`] of an exact one.
pub(crate) const ORTHOGONAL: f64 = 2.5e-7;

/// The relative error in a length from taking such a matrix as exact: half of [`SIMILARITY`],
/// and the rounding of the scale. Error bounds include it.
pub(crate) const SKEW: f64 = 7e-7;

/// The relative error of inverting an orthogonal `f32` matrix by its transpose, and of a little more
/// arithmetic in `f32`.
pub(crate) const TRANSPOSED: f32 = 8e-6;

/// A matrix is singular if its unit columns span less than this volume, which `f32` rounding
/// alone could give to a flat one.
pub(crate) const FLAT_MATRIX: f64 = 2e-7;

/// A triangle whose squared sine is below this has no normal worth the name, and acts as its edges.
pub(crate) const FLAT_TRIANGLE: f64 = 1e-18;

/// Covers the few roundings in one `f32` box test, so that culling never drops a real result.
pub(crate) const CULLING: f32 = 1e-6;
