//! Bounds on how two models stand. Each is a certificate, a plane or a pair of points, and so
//! holds however well the search for it went.

use crate::model::Model;
use crate::random::Random;
use crate::vector::{AXES, Vector, ZERO, wide};

/// The set `first - second`, with the first moved by `shift` and then swept along `path`.
#[derive(Clone, Copy)]
pub struct Difference<'a> {
    pub first: &'a Model,
    pub second: &'a Model,
    pub shift: Vector,
    pub path: Vector,
}

/// Bounds on the distance, or on minus the depth.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    pub lower: f64,
    pub upper: f64,
    /// The way out that gives `lower`.
    pub normal: Vector,
}

impl<'a> Difference<'a> {
    pub fn of(first: &'a Model, second: &'a Model) -> Self {
        Self { first, second, shift: ZERO, path: ZERO }
    }

    fn support(&self, toward: Vector) -> Vector {
        let swept = if self.path.dot(toward) > 0.0 { self.path } else { ZERO };
        (self.first.position - self.second.position + self.shift + swept)
            + (self.first.support(toward) - self.second.support(-toward))
    }

    /// The room between the two along the unit `normal`. The separation is at least this.
    pub fn gap(&self, normal: Vector) -> f64 {
        self.support(-normal).dot(normal) - self.first.margin - self.second.margin
    }

    /// Stops once the bounds are within `precision`, or the cores overlap.
    pub fn separation(&self, precision: f64) -> Separation {
        let margin = self.first.margin + self.second.margin;
        let mut nearest = self.support(AXES[1]);
        let mut simplex = vec![nearest];
        let mut found = Separation { lower: self.gap(AXES[1]), upper: f64::MAX, normal: AXES[1] };
        for _ in 0..100 {
            found.upper = found.upper.min(nearest.length() - margin);
            if found.upper - found.lower <= precision || nearest.length() <= precision {
                break;
            }
            let (newest, normal) = (self.support(-nearest), nearest.unit());
            if newest.dot(normal) - margin > found.lower {
                (found.lower, found.normal) = (newest.dot(normal) - margin, normal);
            }
            (nearest, simplex) = nearest_with(newest, &simplex[simplex.len().saturating_sub(3)..]);
        }
        found
    }

    /// Whether the two provably overlap by more than `depth`: they still meet after a shift to
    /// each corner of an octahedron around the ball of that radius.
    pub fn is_deeper_than(&self, depth: f64) -> bool {
        AXES.into_iter().flat_map(|axis| [axis, -axis]).all(|axis| {
            let shifted = Self { shift: self.shift + axis * (1.8 * depth), ..*self };
            shifted.separation(depth / 64.0).upper <= depth / 32.0
        })
    }

    /// The widest gap that a random walk finds within `lean` radians of `start`. It stops early
    /// at `enough`.
    pub fn widest_gap(&self, start: Vector, lean: f64, steps: usize, enough: f64) -> f64 {
        let (mut random, mut stride) = (Random(steps as u64), lean.min(0.5));
        let (mut normal, mut widest) = (start, self.gap(start));
        for _ in 0..steps {
            if widest >= enough {
                break;
            }
            let mut step = wide(random.in_cube(1.0));
            // The gap has creases square to each edge, which only a step along them can follow.
            let [own, other] = [self.first.columns, self.second.columns];
            if let Some(edge) = own.iter().chain(&other).chain([&self.path]).nth(random.below(14)) {
                step = step.across(edge.unit());
            }
            let next = (normal + step * stride).unit();
            let gap = self.gap(next);
            if gap > widest && (next - start).length() <= lean {
                (normal, widest, stride) = (next, gap, stride * 2.0);
            } else {
                stride *= 0.9;
            }
        }
        widest
    }

    /// The widest gap found from the best of `hints`, the models' own axes and a spread of others.
    pub fn best_gap(&self, hints: &[Vector], steps: usize, enough: f64) -> f64 {
        let edges = [&self.first.columns[..], &self.second.columns, &[self.path]].concat();
        let mut random = Random(1);
        let crossed = edges.iter().flat_map(|a| edges.iter().map(|b| a.cross(*b)));
        let spread = (0..steps / 2).map(|_| wide(random.in_cube(1.0)));
        let starts = hints.iter().copied().chain(crossed).chain(spread).map(Vector::unit);
        let rated = starts.filter(|&start| start != ZERO).map(|start| (self.gap(start), start));
        let (_, best) = rated.max_by(|a, b| a.0.total_cmp(&b.0)).expect("columns are not parallel");
        self.widest_gap(best, 2.0, steps, enough)
    }
}

/// At least how far `point` is outside `model`, to within `precision`.
pub fn outside_by(model: &Model, point: Vector, precision: f64) -> f64 {
    Difference::of(&Model::point(point), model).separation(precision).lower
}

/// The point nearest the origin on the faces of a simplex that hold `newest`, and that face.
fn nearest_with(newest: Vector, others: &[Vector]) -> (Vector, Vec<Vector>) {
    let (mut best, mut best_face) = (newest, 0);
    let chosen = |face: usize| (0..3).filter(move |at| face >> at & 1 == 1).map(|at| others[at]);
    for face in 1..1usize << others.len() {
        let (mut edges, count) = ([ZERO; 3], face.count_ones() as usize);
        edges.iter_mut().zip(chosen(face)).for_each(|(edge, corner)| *edge = corner - newest);
        let [u, v, w] = edges;
        let w = if count == 3 { w } else { u.cross(v) };
        let (duals, whole) = match count {
            1 => (edges, u.dot(u)),
            _ => ([v.cross(w), w.cross(u), u.cross(v)], u.cross(v).dot(w)),
        };
        let (mut point, mut total, mut inside) = (newest, 0.0, true);
        for at in 0..count {
            let weight = -newest.dot(duals[at]) / whole;
            let weight = if count == 1 { weight.min(1.0) } else { weight };
            (point, total) = (point + edges[at] * weight, total + weight);
            inside &= weight >= 0.0;
        }
        if inside && total <= 1.0 && point.dot(point) <= best.dot(best) {
            (best, best_face) = (point, face);
        }
    }
    (best, chosen(best_face).chain([newest]).collect())
}
