//! Clips each pair of pieces along the normal that it was given.

use smallvec::SmallVec;

use super::axis::{ALONG_FACE, outward};
use super::boxes::of_boxes;
use super::buried::toward_the_open;
use super::clip::{ClipPoint, corner_name};
use super::facet::Facet;
use super::patches::{Emit, Patches};
use super::pieces::{PiecePair, State};
use super::planes::{ContactPlane, ContactPlanes, DEEPER};
use super::points::{Candidate, Candidates, FacingPieces, Origin, Scale};
use super::reduce::reduce;
use super::surface::{height, is_near};
use crate::math::{Each, Vec3, max};
use crate::query::pair::Pair;
use crate::shape::Core;
use crate::solver::Separation;

/// A face carries on the surface under a contact if the cosine of their normals is above this.
const SMOOTH: f64 = 0.8;

pub(super) fn collect(planes: &ContactPlanes<'_>, pair: &Pair<'_>, emit: Emit<'_>) {
    let mut collector = Collector {
        planes,
        scale: planes.scale,
        slider: planes.slider,
        facets: [Facet::new(), Facet::new()],
        held: [None; 2],
        found: Candidates::new(),
        patches: Patches::new(),
        reached: f64::NEG_INFINITY,
    };
    let mut start = 0;
    for run in planes.pairs.chunk_by(|a, b| a.pieces[planes.slider] == b.pieces[planes.slider]) {
        collector.add_covered(start..start + run.len(), pair);
        start += run.len();
    }
    if !planes.hidden.is_empty() {
        collector.add_hidden();
    }
    collector.patches.finish(pair, emit);
}

struct Collector<'a> {
    planes: &'a ContactPlanes<'a>,
    scale: Scale,
    slider: usize,
    facets: [Facet; 2],
    /// The piece and the normal that each facet is of. A body's face is so found once for a floor.
    held: [Option<(u32, Vec3)>; 2],
    found: Candidates,
    patches: Patches,
    /// The greatest depth so far, counting the planes of the neighbours.
    reached: f64,
}

impl<'a> Collector<'a> {
    #[inline]
    fn turn(&mut self, side: usize, pair: usize, normal: Vec3) {
        let wanted = Some((self.planes.pairs[pair].pieces[side], normal));
        if core::mem::replace(&mut self.held[side], wanted) != wanted {
            self.facets[side].set(
                &self.planes.pieces(pair)[side].convex,
                outward(side, normal),
                &self.scale.focus,
            );
        }
    }

    /// Fills `found`, and gives its greatest depth. `own` is the pair's separation along `normal`.
    fn clip(&mut self, pair: usize, normal: Vec3, own: Option<&Separation>) -> f64 {
        let pieces = self.planes.pieces(pair);
        (0..2).for_each(|side| self.turn(side, pair, normal));
        let facing = FacingPieces {
            pieces: pieces.each(|piece| &piece.convex),
            facets: [&self.facets[0], &self.facets[1]],
            normal,
            // A half-space among a seamless floor has no corners to slide with.
            slider: if self.facets[self.slider].corners.is_empty() {
                1 - self.slider
            } else {
                self.slider
            },
            has_corners: [0, 1].each(|side| {
                let surface = &self.planes.surfaces[side];
                side == self.slider
                    || !surface.is_composite
                    || !surface.has_cells && pieces[side].body.surface().is_none()
            }),
        };
        self.found.clear();
        let Some(own) = own else {
            return facing.clip(&self.scale, f64::INFINITY, &mut self.found);
        };
        facing.clip_with_deepest(&self.scale, own, &mut self.found);
        -own.lower
    }

    fn keep(&mut self, pair: usize, normal: Vec3) {
        self.patches.add(normal, &self.found, self.planes.pieces(pair));
    }

    /// For a run of pairs that share their sliding piece.
    fn add_covered(&mut self, run: core::ops::Range<usize>, objects: &Pair<'_>) {
        let planes = self.planes;
        // The corners alone are tried for the first plane, and if they do, it is done.
        let (mut is_first, mut done) = (true, None);
        for (pair, &PiecePair { state, is_foreign, .. }) in
            run.clone().zip(&planes.pairs[run.clone()])
        {
            let State::Under(number) = state else { continue };
            let plane = &planes.planes[number as usize];
            self.reached = max(self.reached, -plane.separation.lower);
            // A ball has one point on a plane, which the plane's own pair gives.
            let is_spare = plane.pair != pair
                && run.contains(&plane.pair)
                && !planes.pairs[plane.pair].is_foreign
                && matches!(planes.pieces(pair)[self.slider].convex.core, Core::Point(_));
            // A piece that is clear of the plane, as a leg in the air is, has none.
            let is_clear = || {
                plane.pair != pair && planes.surfaces[self.slider].is_composite && {
                    let own = &planes.pieces(pair)[self.slider].convex;
                    height(own, outward(self.slider, plane.separation.normal))
                        + plane.heights[1 - self.slider]
                        < self.scale.shallowest
                }
            };
            if is_foreign || is_spare || done == Some(number) || is_clear() {
                continue;
            }
            if core::mem::take(&mut is_first)
                && self.add_corners(pair..run.end, number, objects).is_some()
            {
                done = Some(number);
                continue;
            }
            if plane.pair == pair && self.add_boxes(pair, &plane.separation, objects).is_some() {
                continue;
            }
            self.clip(
                pair,
                plane.separation.normal,
                (plane.pair == pair).then_some(&plane.separation),
            );
            if plane.pair != pair {
                self.mind_slope(pair, plane);
            }
            self.keep(pair, plane.separation.normal);
        }
    }

    /// None, having added nothing, unless [`of_boxes`] applies. The points of voxels must not be thinned
    /// before those of other cells join them.
    fn add_boxes(&mut self, pair: usize, own: &Separation, objects: &Pair<'_>) -> Option<()> {
        let pieces = self.planes.pieces(pair);
        let are_boxes = pieces.iter().all(|piece| piece.convex.cuboid().is_some());
        (are_boxes && !self.planes.surfaces.iter().any(|surface| surface.has_cells))
            .then_some(())?;
        let (convex, mut points) = (pieces.each(|piece| &piece.convex), [Candidate::NONE; 4]);
        let count = of_boxes(convex, self.slider, own, (objects, &self.scale), &mut points)?;
        self.patches.add(own.normal, &points[..count], pieces);
        Some(())
    }

    /// A body that stands wholly on a flat floor has its own corners for a patch, and where its edges
    /// cross the floor's adds nothing. None, having added nothing, unless each corner that is kept
    /// is over a triangle in the plane.
    fn add_corners(
        &mut self,
        run: core::ops::Range<usize>,
        number: u32,
        objects: &Pair<'_>,
    ) -> Option<()> {
        let (planes, slider, side) = (self.planes, self.slider, 1 - self.slider);
        let (plane, first) = (&planes.planes[number as usize], planes.pieces(run.start));
        let is_flat = matches!(first[side].convex.core, Core::Triangle(_))
            && first[side].body.surface().is_some()
            && core::ptr::eq(first[side].body, &planes.surfaces[side].objects[0]);
        is_flat.then_some(())?;
        let (normal, weld) = (plane.separation.normal, planes.surfaces[side].weld);
        let (up, level) = (outward(side, normal), plane.heights[side] - first[side].convex.radius);
        self.turn(slider, run.start, normal);
        let facing = FacingPieces {
            pieces: first.each(|piece| &piece.convex),
            facets: [&self.facets[slider]; 2],
            normal,
            slider,
            has_corners: [true; 2],
        };
        self.found.clear();
        for corner in &self.facets[slider].corners {
            let under = corner.point + up * (level - corner.point.dot(up));
            let overlap =
                ClipPoint { points: [corner.point, under], names: [corner_name(corner.id), 0] };
            let candidate = facing.candidate(if slider == 0 { overlap } else { overlap.swapped() });
            if candidate.depth >= self.scale.shallowest {
                self.found.push(candidate);
            }
        }
        (!self.found.is_empty()).then_some(())?;
        // In the order of a patch that was clipped, so that the same four are kept.
        if self.found.len() > 4 {
            self.found.sort_unstable_by_key(|candidate| candidate.id);
        }

        let carries = |&pair: &usize, point: Vec3| {
            let Core::Triangle(corners) = planes.pieces(pair)[side].convex.core else {
                return false;
            };
            let [a, b, c] = corners.each(|corner| corner - point);
            let areas = Vec3::new(b.cross(c).dot(up), c.cross(a).dot(up), a.cross(b).dot(up));
            let (area, heights) =
                (areas.x + areas.y + areas.z, Vec3::from(corners.each(|corner| corner.dot(up))));
            (areas * area).smallest() >= 0.0 && area != 0.0 && heights.smallest() >= level - weld
        };
        let covered = run.filter(|&pair| {
            planes.pairs[pair].state == State::Under(number) && !planes.pairs[pair].is_foreign
        });
        let chosen = reduce(&self.found, true, normal, objects);
        let mut carriers = [0; 4];
        for (carrier, &place) in carriers.iter_mut().zip(chosen.places()) {
            *carrier =
                covered.clone().find(|pair| carries(pair, self.found[place].points[side]))?;
        }
        let corners = chosen
            .places()
            .iter()
            .zip(carriers)
            .map(|(&place, pair)| (self.found[place], planes.pieces(pair)));
        self.patches.add_corners(normal, corners);
        Some(())
    }

    /// Mends the points of a covered pair whose ground slopes away under the plane.
    fn mind_slope(&mut self, pair: usize, plane: &ContactPlane) {
        let (side, normal) = (1 - self.slider, plane.separation.normal);
        let (facet, surface) = (&self.facets[side], &self.planes.surfaces[side]);
        let area = facet.area;
        if facet.corners.len() < 3
            || area.cross(normal).length_squared()
                <= ALONG_FACE * ALONG_FACE * area.length_squared()
        {
            return;
        }
        // Where it reaches up to the plane and the surface rises on, a point would pass for the deepest.
        let peak = -plane.separation.lower - self.scale.slack;
        self.found.retain(|found| {
            found.depth < peak
                || !surface.hides(found.points[side], outward(side, normal), plane.heights[side])
        });

        // A corner that is over the face itself has the face's normal.
        let face = area.unit_or_up().facing(normal);
        let is_over = |found: &Candidate| found.names()[side] == 0 && face.dot(normal) > SMOOTH;
        let mut corners = Candidates::new();
        for found in self.found.iter().filter(|found| is_over(found)) {
            let (mut points, depth) = (found.points, found.depth * face.dot(normal));
            points[side] = points[self.slider] + outward(side, face) * depth;
            // Seen along the face's normal, a corner near the rim may be past it.
            if is_near(&self.planes.pieces(pair)[side].convex, points[side], self.scale.slack / 2.0)
            {
                corners.push(Candidate { points, depth, ..*found });
            }
        }
        self.found.retain(|found| !is_over(found));
        self.patches.add(face, &corners, self.planes.pieces(pair));
    }

    /// On a curved surface no plane covers a hidden pair. Its face still carries whatever of the
    /// other piece is over it, unless that is deeper than any pair's way out can explain.
    fn add_hidden(&mut self) {
        let planes = self.planes;
        let hidden =
            planes.pairs.iter().enumerate().filter_map(|(pair, &PiecePair { state, .. })| {
                match state {
                    State::Hidden(number) => Some((pair, &planes.hidden[number as usize])),
                    _ => None,
                }
            });
        let Some((deepest, own)) = hidden
            .clone()
            .reduce(|best, next| if next.1.lower < best.1.lower { next } else { best })
        else {
            return;
        };
        let references = self.references(deepest, own);
        let most = max(DEEPER * planes.deepest, planes.deepest / DEEPER) + self.scale.slack;
        for (pair, _) in hidden {
            let Some(normal) = self.face_under(pair, &references) else { continue };
            let depth = self.clip(pair, normal, None);
            if depth <= most {
                self.reached = max(self.reached, depth);
                if !planes.pairs[pair].is_foreign {
                    self.keep(pair, normal);
                }
            }
        }
        // Pieces can all hide each other, as deep in a solid. What overlaps still gets a point.
        let pair = deepest;
        if (self.reached == f64::NEG_INFINITY || own.lower < 0.0 && self.reached < -own.lower / 2.0)
            && !planes.pairs[pair].is_foreign
        {
            let own = &toward_the_open(planes.surfaces, planes.pieces(pair)).unwrap_or(*own);
            let radii = planes.pieces(pair).each(|piece| piece.convex.radius);
            let points = [own.first - own.normal * radii[0], own.second + own.normal * radii[1]];
            // The face's normal is no ghost, and the points still overlap along it.
            let normal = self
                .face_under(pair, &references)
                .filter(|face| face.dot(own.normal) > SMOOTH)
                .unwrap_or(own.normal);
            let depth =
                if own.lower < 0.0 { -own.lower * normal.dot(own.normal) } else { -own.lower };
            self.found.clear();
            self.found.push(Candidate { points, depth, id: 0, origin: Origin::Support });
            self.keep(pair, normal);
        }
    }

    /// The normal of the face of a hidden pair that carries on the surface across one of `references`.
    fn face_under(&self, pair: usize, references: &[Vec3]) -> Option<Vec3> {
        let (side, pieces) = (1 - self.slider, self.planes.pieces(pair));
        let side = if self.planes.surfaces[side].is_composite { side } else { self.slider };
        let face = |normal: Vec3| {
            let face = outward(
                side,
                pieces[side].convex.face_normal(outward(side, normal), &self.scale.focus)?,
            );
            (face.dot(normal) > SMOOTH).then_some(face)
        };
        references.iter().copied().find_map(face)
    }

    /// The normals that tell which way the surface faces: those of the planes, and then the way out
    /// of the `deepest` hidden pair and its face.
    fn references(&self, deepest: usize, own: &Separation) -> SmallVec<[Vec3; 16]> {
        let (side, pieces) =
            (1 - self.slider, self.planes.pieces(deepest).each(|piece| &piece.convex));
        let mut normals: SmallVec<_> = self.planes.standing_normals().collect();
        // The hidden face of a voxel is inside the solid.
        if !self.planes.surfaces[side].has_cells {
            let toward = self.planes.middle(pieces[self.slider]) - pieces[side].center();
            normals.push(own.normal);
            normals
                .extend(pieces[side].plane_normal().map(|face| outward(side, face.facing(toward))));
        }
        normals
    }
}
