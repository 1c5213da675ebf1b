//! Whether two boxes touch, by their fifteen separating axes in `f32`.

use wide::f32x4;

use crate::math::Each;
use crate::math::lanes::{by_axis, cross, dots, spread, sum, turned, wide};
use crate::math::tolerance::TRANSPOSED;
use crate::shape::{Instance, Primitive};

/// The unit axes and the half-extents of a box that has neither shear nor margin.
#[inline]
fn axes_of(instance: &Instance) -> Option<([f32x4; 3], f32x4)> {
    let Primitive::Cuboid(cuboid) = instance.geometry.0.primitive()? else { return None };
    (instance.is_orthogonal && instance.margin == 0.0).then_some(())?;
    let (columns, scale) = (instance.placement.columns, wide(instance.placement.scale).abs());
    let lengths = spread(scale);
    Some((
        [0, 1, 2].each(|axis| columns[axis] / lengths[axis]),
        wide(cuboid.size().into()) * scale * f32x4::HALF,
    ))
}

/// None unless both are such boxes, and rounding and the relative `tolerance` leave no doubt.
#[inline]
pub(crate) fn boxes_touch(first: &Instance, second: &Instance, tolerance: f32) -> Option<bool> {
    // In the larger box's frame, the error does not grow with its size.
    let (large, small) = core::hint::select_unpredictable(
        first.bounding_radius < second.bounding_radius,
        (second, first),
        (first, second),
    );
    let (([x, y, z], half), (axes, reach)) = (axes_of(large)?, axes_of(small)?);
    let (rows, offset) =
        (by_axis([x, y, z, f32x4::ZERO]), small.placement.position - large.placement.position);
    let [a, b, c, center] =
        [axes[0], axes[1], axes[2], offset].each(|vector| dots(&rows, &spread(vector)));
    let error =
        TRANSPOSED * (sum(offset.abs()) + small.bounding_radius) + 1e-10 * large.bounding_radius;
    let error = f32x4::splat(error + tolerance * small.bounding_radius + 1e-20);

    // Each group of three axes gives its gaps and its sums of absolute coordinates.
    let (mut is_apart, mut is_doubtful) = (f32x4::ZERO, f32x4::ZERO);
    let mut test = |gaps: f32x4, lengths: f32x4| {
        is_apart |= gaps.simd_gt(error * lengths + f32x4::splat(1e-35));
        is_doubtful |= gaps.simd_gt(-error * lengths);
    };
    let (sizes, across) = (spread(reach), by_axis([a, b, c, f32x4::ZERO]));
    test(center.abs() - half - dots(&[a, b, c].each(f32x4::abs), &sizes), f32x4::ONE);
    test(
        dots(&across, &spread(center)).abs()
            - reach
            - dots(&across.each(f32x4::abs), &spread(half)),
        f32x4::splat(2.0),
    );
    let spans = [cross(b, c), cross(c, a), cross(a, b)].each(f32x4::abs);
    for (edge, [next, last]) in [(a, [1, 2]), (b, [2, 0]), (c, [0, 1])] {
        let (one, other) = (turned(edge.abs()), turned(turned(edge.abs())));
        let own = turned(half) * other + turned(turned(half)) * one;
        test(
            cross(edge, center).abs()
                - own
                - (spans[last] * sizes[next] + spans[next] * sizes[last]),
            one + other,
        );
    }
    let [is_apart, is_doubtful] =
        [is_apart, is_doubtful].each(|lanes| lanes.to_bitmask() & 0b111 != 0);
    (is_apart == is_doubtful).then_some(!is_apart)
}
