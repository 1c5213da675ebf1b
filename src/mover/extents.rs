//! The measures of a body that the mover's lengths follow.

use core::f64::consts::FRAC_1_SQRT_2;

use crate::math::{Each, Vec3, max};
use crate::shape::Instance;

/// Every place is an offset from the body's position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extents {
    /// Half the least width along its own axes, but never next to nothing beside the greatest.
    pub(super) girth: f64,
    /// The greatest of those widths.
    pub(super) size: f64,
    /// The greatest along those of its axes that lie nearer level than upright.
    pub(super) breadth: f64,
    /// The height of its lowest point.
    pub(super) foot: f64,
    pub(super) height: f64,
    pub(super) middle: Vec3,
}

impl Extents {
    /// For a body that is bounded.
    pub(super) fn of(instance: &Instance, up: Vec3) -> Self {
        let body = instance.placed(instance.position());
        let ends = |axis: Vec3| [-axis, axis].each(|way| body.support(way));
        let (mut widths, mut breadth, mut middle) = ([0.0; 3], 0.0, Vec3::ZERO);
        for (width, column) in widths.iter_mut().zip(body.frame.linear.columns()) {
            let axis = column.unit_or_up();
            let [low, high] = ends(axis).each(|end| end.dot(axis));
            *width = high - low;
            if axis.dot(up).abs() < FRAC_1_SQRT_2 {
                breadth = max(breadth, *width);
            }
            // Adding only what is still lacking keeps a sheared body's middle inside it.
            middle += axis * ((low + high) / 2.0 - middle.dot(axis));
        }
        let (widths, [foot, head]) = (Vec3::from(widths), ends(up).each(|end| end.dot(up)));
        Self {
            girth: max(widths.smallest(), widths.largest() / 20.0) / 2.0,
            size: widths.largest(),
            breadth,
            foot,
            height: head - foot,
            middle,
        }
    }
}
