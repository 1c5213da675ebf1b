//! What round shapes share: directions about the y axis, and polygons for circles.

use wide::f32x4;

use crate::math::lanes::root;
use crate::math::{Vec3, max, sqrt};
use crate::solver::{Corner, Feature};

/// The most corners of a face that contacts look at.
const MAX_CORNERS: usize = 32;

/// The unit vector from the y axis toward `vector`, and how far from the axis that is.
#[inline(always)]
pub(super) fn radial(vector: Vec3) -> (Vec3, f64) {
    let squared = vector.x * vector.x + vector.z * vector.z;
    if squared < f64::MIN_POSITIVE {
        return (Vec3::X, 0.0);
    }
    let length = sqrt(squared);
    (Vec3::new(vector.x / length, 0.0, vector.z / length), length)
}

/// How far `vector` is from the y axis, in all lanes, and never zero.
#[inline(always)]
pub(super) fn simd_radial(vector: f32x4) -> f32x4 {
    let [x, _, z, _] = (vector * vector).to_array();
    f32x4::splat(root(max(x + z, 1e-36)))
}

/// The cosine and sine of each sixteenth of a turn.
pub(crate) fn compass() -> impl Iterator<Item = (f64, f64)> {
    const COSINES: [f64; 5] = [
        1.0,
        0.923_879_532_511_286_7,
        core::f64::consts::FRAC_1_SQRT_2,
        0.382_683_432_365_089_8,
        0.0,
    ];
    (0..16).map(|step| {
        let (cosine, sine) = (COSINES[step % 4], COSINES[4 - step % 4]);
        [(cosine, sine), (-sine, cosine), (-cosine, -sine), (sine, -cosine)][step / 4]
    })
}

/// A polygon in the circle about the y axis. It is fixed to the shape, so its ids are steady.
pub(super) fn disc(radius: f64, height: f64, first_id: u32, feature: &mut Feature) {
    let corner = |((cosine, sine), id): ((f64, f64), u32)| Corner {
        point: Vec3::new(radius * cosine, height, radius * sine),
        id,
    };
    feature.extend(compass().zip(first_id..).map(corner));
}

/// Keeps a well-spread few of very many corners, so that no face needs an allocation.
pub(crate) fn thin_out(corners: impl Iterator<Item = Corner> + Clone, feature: &mut Feature) {
    let count = corners.clone().count();
    if count <= MAX_CORNERS {
        return feature.extend(corners);
    }
    let center = corners.clone().fold(Vec3::ZERO, |sum, corner| sum + corner.point) / count as f64;
    let best = |score: &dyn Fn(Vec3) -> f64| {
        corners.clone().max_by(|a, b| score(a.point - center).total_cmp(&score(b.point - center)))
    };
    let offset = |corner: Option<Corner>| corner.map_or(Vec3::ZERO, |corner| corner.point - center);
    let across = offset(best(&|offset| offset.length_squared())).unit_or_up();
    let wide = offset(best(&|offset| offset.cross(across).length_squared()));
    let along = across.cross(wide).cross(across).unit_or_up();
    feature.extend(
        compass().filter_map(|(cosine, sine)| {
            best(&|offset| offset.dot(across * cosine + along * sine))
        }),
    );
}
