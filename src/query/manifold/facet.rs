//! A feature, made ready for clipping along a contact normal.

use crate::math::{Each, Vec3, max};
use crate::shape::{Convex, Focus};
use crate::solver::{Corner, Feature};

/// A face whose normal has less than this cosine with the contact's is seen edge on.
const EDGE_ON: f64 = 0.1;
/// A polygon whose area is below this share of its squared span has collapsed to a segment.
const COLLAPSED: f64 = 1e-9;

/// A point, a segment, or a convex polygon that is not seen edge on. A half-space has no corners.
pub(super) struct Facet {
    pub(super) corners: Feature,
    /// For a polygon, the normal that its corners run counter-clockwise about. Its length is a fair part
    /// of the area.
    pub(super) area: Vec3,
    /// About its width.
    pub(super) span: f64,
    pub(super) is_planar: bool,
}

#[inline]
fn is_collapsed(area: Vec3, squared_span: f64) -> bool {
    area.length_squared() <= (COLLAPSED * squared_span) * (COLLAPSED * squared_span)
}

#[inline]
pub(super) fn is_edge_on(area: Vec3, outward: Vec3) -> bool {
    area.dot(outward) * area.dot(outward) <= EDGE_ON * EDGE_ON * area.length_squared()
}

impl Facet {
    #[inline]
    pub(super) fn new() -> Self {
        Self { corners: Feature::new(), area: Vec3::ZERO, span: 0.0, is_planar: true }
    }

    /// Becomes the feature of `convex` along the unit `outward`.
    pub(super) fn set(&mut self, convex: &Convex<'_>, outward: Vec3, focus: &Focus) {
        self.corners.clear();
        if let Some(face) = convex.box_face(outward)
            && let (area, points) = (face.halves[0].cross(face.halves[1]) * 8.0, face.points())
            && let squared = (points[2] - points[0]).length_squared()
            && !is_collapsed(area, squared)
            && !is_edge_on(area, outward)
        {
            self.corners.extend_from_slice(
                &[0, 1, 2, 3].each(|at| Corner { point: points[at], id: face.ids[at] }),
            );
            (self.area, self.span, self.is_planar) = (area, crate::math::sqrt(squared), true);
            return;
        }
        self.set_by_feature(convex, outward, focus);
    }

    #[inline(never)]
    fn set_by_feature(&mut self, convex: &Convex<'_>, outward: Vec3, focus: &Focus) {
        self.is_planar = convex.feature(outward, focus, &mut self.corners);
        let Some((base, others)) = self.corners.split_first() else { return };
        let spokes = others.iter().map(|corner| corner.point - base.point);
        let squared = spokes.clone().fold(0.0, |most, spoke| max(spoke.length_squared(), most));
        // Only its direction matters, unless it is next to nothing.
        let thirds =
            [1, 2].each(|third| self.corners[third * self.corners.len() / 3].point - base.point);
        let mut area = thirds[0].cross(thirds[1]);
        if !self.is_planar || area.length_squared() < 1e-3 * squared * squared {
            area = spokes
                .fold((Vec3::ZERO, Vec3::ZERO), |(area, last), spoke| {
                    (area + last.cross(spoke), spoke)
                })
                .0;
        }
        (self.area, self.span) = (area, crate::math::sqrt(squared));
        if squared == 0.0 {
            self.corners.truncate(1);
        } else if others.len() > 1 {
            if is_collapsed(area, squared) {
                self.keep_longest();
            } else if is_edge_on(area, outward) {
                self.keep_outermost_edge(outward);
            }
        }
    }

    fn highest(&self, score: impl Fn(Vec3) -> f64) -> Corner {
        let better = |best: Corner, &next: &Corner| {
            if score(next.point) > score(best.point) { next } else { best }
        };
        self.corners.iter().fold(self.corners[0], better)
    }

    #[cold]
    fn keep_longest(&mut self) {
        let furthest = |from: Corner| self.highest(|point| (point - from.point).length_squared());
        let end = furthest(self.corners[0]);
        self.keep([furthest(end), end]);
    }

    fn keep_outermost_edge(&mut self, outward: Vec3) {
        let top = self.highest(|point| point.dot(outward));
        // The signed square of the slope, which orders edges as the slope does.
        let slope = |point: Vec3| {
            let (rise, squared) =
                ((point - top.point).dot(outward), (point - top.point).length_squared());
            if squared > 0.0 { rise * rise.abs() / squared } else { -2.0 }
        };
        self.keep([top, self.highest(slope)]);
    }

    /// The lesser id comes first, so that jitter does not exchange the two.
    fn keep(&mut self, [a, b]: [Corner; 2]) {
        self.corners.truncate(2);
        self.corners.copy_from_slice(&if a.id < b.id { [a, b] } else { [b, a] });
        self.span = (a.point - b.point).length();
    }
}
