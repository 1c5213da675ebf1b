//! Every place where a ray enters or leaves an object.
//!
//! A solid piece gives a span of the ray, and the spans within one leaf are merged, so voxels and
//! margins have no inner surfaces. A bare triangle or polygon gives one crossing. A ray that meets
//! an edge exactly counts as moved aside by less than anything (simulation of simplicity), which
//! puts it in just one of the faces around the edge.

use robust::{Coord, orient2d};
use smallvec::SmallVec;

use super::linear::shifted;
use super::ray_general::{Cast, travel};
use super::ray_hit::{ExactRayHit, RayHit, Side, TriangleHit};
use super::wanted::Wanted;
use crate::accuracy::Accuracy;
use crate::math::{Affine, Each, Vec3, clamp, max, min};
use crate::query::midphase::MidPhase;
use crate::ray::Line;
use crate::shape::{Core, Form, Instance, PartFilter, Piece, Placed};
use crate::solver::Travel;
use crate::sort::sort_by;

/// Above this slope to a face, a ray crosses a crack that rounding leaves within its slack.
const ALONG_FACE: f64 = 1e-3;

type ExactHits = SmallVec<[ExactRayHit; 8]>;

struct Crosser {
    cast: Cast,
    /// Two axes across the ray, then the one most along it.
    axes: [Vec3; 3],
    /// The time that the ray takes to cover the tolerance.
    slack: f64,
    crossed: ExactHits,
    /// Faces that the ray touches only on their edges, and is moved out of.
    touched: ExactHits,
    /// Each is an entry and an exit. An entry without a normal is a start inside.
    spans: SmallVec<[[ExactRayHit; 2]; 4]>,
}

/// The crossings of the parts that `filter` keeps, in order.
pub(crate) fn crossings(
    instance: &Instance,
    filter: PartFilter<'_>,
    line: &Line,
    accuracy: Accuracy,
) -> SmallVec<[RayHit; 8]> {
    if line.direction.unit().is_none() {
        return SmallVec::new();
    }
    let (origin, travel) = (line.origin - instance.position(), travel(instance, line, accuracy));
    let along = line.direction.abs().largest_axis();
    let [x, y, z] = [1, 2, 0].each(|turn| Vec3::AXES[(along + turn) % 3]);
    let pace = z / line.direction.dot(z);
    let mut crosser = Crosser {
        cast: Cast { origin, travel, wanted: Wanted::First, front_only: false },
        axes: [x - pace * line.direction.dot(x), y - pace * line.direction.dot(y), pace],
        slack: travel.tolerance / line.direction.length(),
        crossed: ExactHits::new(),
        touched: ExactHits::new(),
        spans: SmallVec::new(),
    };
    let (point, body) = (Instance::point(wide::f32x4::ZERO), instance.placed(instance.position()));
    let mut visit = |_: &Piece<'_>, piece: &Piece<'_>| {
        let leaf = match body.form() {
            Form::Compound(compound) => compound.leaf(piece.body.child, &body).kind,
            _ => body.kind,
        };
        if leaf.voxels().is_some() {
            crosser.add_solid(&Piece { body: &widened(piece.body, &travel), ..*piece });
        } else {
            crosser.add(piece);
        }
        line.limit
    };
    MidPhase::along(line.direction, line.limit, travel.tolerance, &mut visit)
        .run(&shifted(&point.placed(Vec3::ZERO), origin), &Placed { filter, ..body });
    let is_wanted = |hit: &ExactRayHit| !line.front_only || hit.side == Some(Side::Front);
    crosser.finish().into_iter().filter(is_wanted).map(|hit| hit.rounded(line)).collect()
}

/// A cell, grown by the tolerance across each face that the ray runs along. Each cell rounds in its
/// own frame, so a ray in the plane between two could otherwise miss both.
fn widened<'a>(cell: &Placed<'a>, travel: &Travel) -> Placed<'a> {
    let (linear, [_, half]) = (cell.frame.linear, cell.kind.bounds().corners());
    let (columns, direction) = (linear.columns(), travel.motion.unit_or_up());
    let growth = [0, 1, 2].each(|axis| {
        let normal = linear.cofactors().columns()[axis].unit_or_up();
        let reach = columns[axis].dot(normal).abs() * half.to_array()[axis];
        let is_along = normal.dot(direction).abs() < ALONG_FACE && reach > travel.tolerance;
        if is_along { 1.0 + travel.tolerance / reach } else { 1.0 }
    });
    Placed { frame: Affine { linear: linear.scaled(growth.into()), ..cell.frame }, ..*cell }
}

/// Twice the area that two points span with the origin. Its sign is exact.
fn area(from: Vec3, to: Vec3) -> f64 {
    let [a, b, c] = [from, to, Vec3::ZERO].each(|point| Coord { x: point.x, y: point.y });
    orient2d(a, b, c)
}

/// The sign of [`area`] once the origin has moved by `(ε, ε²)`. It is 0 only for equal points.
fn turn(from: Vec3, to: Vec3) -> f64 {
    let terms = [area(from, to), from.y - to.y, to.x - from.x];
    terms.into_iter().find(|&term| term != 0.0).map_or(0.0, f64::signum)
}

impl Crosser {
    /// A point as the ray sees it: how far across in two ways, and at what time.
    fn seen(&self, point: Vec3) -> Vec3 {
        self.axes.each(|axis| (point - self.cast.origin).dot(axis)).into()
    }

    fn add(&mut self, piece: &Piece<'_>) {
        let is_bare = piece.convex.radius == 0.0 && piece.body.surface().is_some();
        match piece.convex.core {
            Core::Triangle(corners) if is_bare => self.add_triangle(piece, corners),
            Core::Cloud(cloud) if is_bare && cloud.is_polygon => self.add_polygon(piece),
            _ => self.add_solid(piece),
        }
    }

    fn add_triangle(&mut self, piece: &Piece<'_>, corners: [Vec3; 3]) {
        let [a, b, c] = corners.each(|corner| self.seen(corner));
        let areas = Vec3::new(area(b, c), area(c, a), area(a, b));
        let total = areas.x + areas.y + areas.z;
        if total == 0.0 || areas.smallest() < 0.0 && areas.largest() > 0.0 {
            return;
        }
        let (weights, Travel { motion, limit, .. }) = (areas / total, self.cast.travel);
        let t = weights.dot(Vec3::new(a.z, b.z, c.z));
        if !(-self.slack..=limit + self.slack).contains(&t) {
            return;
        }
        // The areas tell the side exactly, even for a triangle that is nearly edge on.
        let mirrored = piece.body.frame.linear.determinant() < 0.0;
        let faces_ray = (total > 0.0) != (self.axes[2].dot(Vec3::splat(1.0)) > 0.0);
        let face = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let vertices = piece.body.surface().and_then(|surface| surface.vertex_numbers(piece.id));
        let hit = ExactRayHit {
            t: clamp(t, 0.0, limit),
            normal: face.facing(-motion).unit(),
            part: piece.source().part,
            child: piece.body.child,
            side: Some(if faces_ray != mirrored { Side::Front } else { Side::Back }),
            triangle: vertices.map(|vertices| TriangleHit::new(vertices, weights)),
        };
        let is_inside = areas.abs().smallest() > 0.0
            || [turn(b, c), turn(c, a), turn(a, b)] == [total.signum(); 3];
        if is_inside { &mut self.crossed } else { &mut self.touched }.push(hit);
    }

    fn add_polygon(&mut self, piece: &Piece<'_>) {
        let Some(hit) = self.cast.at_piece(piece, self.cast.travel.limit) else { return };
        // The ray is outside if some corner has all the others to one side of it.
        let (mut last, mut is_inside) = (None, false);
        piece.convex.each_vertex(&mut |corner| {
            let corner = self.seen(corner);
            last = last.filter(|&last| turn(last, corner) >= 0.0).or(Some(corner));
        });
        piece.convex.each_vertex(&mut |corner| {
            is_inside |= last.is_some_and(|last| turn(last, self.seen(corner)) < 0.0)
        });
        let is_edge_on =
            piece.convex.plane_normal().is_none_or(|face| face.dot(self.cast.travel.motion) == 0.0);
        if !is_edge_on {
            if is_inside { &mut self.crossed } else { &mut self.touched }.push(hit);
        }
    }

    /// The exit is where a ray from beyond the piece, going back, enters it.
    fn add_solid(&mut self, piece: &Piece<'_>) {
        let hit_by = |cast: &Cast| match piece.body.surface() {
            Some(_) => cast.at_piece(piece, cast.travel.limit),
            None => Some(ExactRayHit { part: piece.source().part, ..cast.at(piece.body)? }),
        };
        let Some(entry) = hit_by(&self.cast) else { return };
        let Cast { origin, travel, .. } = self.cast;
        let (direction, speed) = (travel.motion.unit_or_up(), travel.motion.length());
        let exit = if let Some(normal) = piece.convex.half_space_normal() {
            let depth = (piece.convex.frame.translation - origin).dot(normal) + piece.convex.radius;
            let rise = travel.motion.dot(normal);
            let t = if rise > 0.0 { depth / rise } else { f64::INFINITY };
            ExactRayHit { t, normal: Some(-normal), ..entry }
        } else {
            let support = (piece.convex.support(direction) - origin).dot(direction);
            let beyond = (support + 2.0 * piece.convex.radius + 1e-3 * travel.size) / speed
                + 1e3 * self.slack;
            let travel = Travel { motion: -travel.motion, limit: beyond, ..travel };
            let back = Cast { origin: origin - travel.motion * beyond, travel, ..self.cast };
            let turned = |hit: ExactRayHit| ExactRayHit {
                t: beyond - hit.t,
                normal: hit.normal.map(|normal| -normal),
                ..hit
            };
            hit_by(&back).map_or(entry, turned)
        };
        self.spans.push([
            ExactRayHit { side: Some(Side::Front), ..entry },
            ExactRayHit { side: Some(Side::Back), t: max(exit.t, entry.t), ..exit },
        ]);
    }

    fn finish(mut self) -> ExactHits {
        let order = |a: &ExactRayHit, b: &ExactRayHit| {
            a.t.total_cmp(&b.t).then((a.child, a.part).cmp(&(b.child, b.part)))
        };
        let slack = 4.0 * self.slack;
        // A ray that only meets a rim, or skims a closed mesh, still touches it.
        if self.crossed.is_empty() {
            sort_by(&mut self.touched, order);
            for hit in self.touched {
                let mut same_place =
                    self.crossed.iter().rev().take_while(|old| hit.t - old.t <= slack);
                if same_place.all(|old| old.side != hit.side) {
                    self.crossed.push(hit);
                }
            }
        }
        sort_by(&mut self.spans, |[a, _], [b, _]| {
            (a.child, a.normal.is_some()).cmp(&(b.child, b.normal.is_some())).then(order(a, b))
        });
        self.spans.dedup_by(|[entry, exit], [_, end]| {
            let joins = entry.child == end.child && entry.t <= end.t + slack;
            *end = if joins && exit.t > end.t { *exit } else { *end };
            joins
        });
        let starts_inside = self.spans.iter().any(|[entry, _]| entry.normal.is_none());
        let mut hits = self.crossed;
        for [entry, exit] in self.spans {
            hits.extend(entry.normal.map(|_| entry));
            let limit = self.cast.travel.limit;
            hits.extend(
                (exit.t <= limit + slack).then_some(ExactRayHit { t: min(exit.t, limit), ..exit }),
            );
        }
        sort_by(&mut hits, order);
        // Where surfaces coincide, rounding must not make the ray enter twice before it leaves.
        let (mut last, mut unlike) =
            (Some(if starts_inside { Side::Front } else { Side::Back }), 0);
        for index in 0..hits.len() {
            unlike = max(unlike, index);
            while unlike < hits.len() && hits[unlike].side == last {
                unlike += 1;
            }
            if hits.get(unlike).is_some_and(|other| other.t - hits[index].t <= slack) {
                let times = (hits[index].t, hits[unlike].t);
                hits.swap(index, unlike);
                (hits[index].t, hits[unlike].t) = times;
            }
            unlike = if hits[index].side == last { unlike } else { index };
            last = hits[index].side;
        }
        hits
    }
}
