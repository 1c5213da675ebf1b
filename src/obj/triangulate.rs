//! Cuts a face into triangles by clipping ears off its outline, as seen along its normal.

use alloc::{collections::VecDeque, vec::Vec};

use nalgebra::Point3;

use super::corner_tree::{CornerTree, Point2, area};
use crate::math::{Vec3, max};

/// The search steps allowed for each corner, which keeps the time linear in the size of the file.
/// Stars, combs and spirals of 100,000 corners stay well inside it.
const STEPS_PER_CORNER: u64 = 4096;

/// A face is flat if it leaves its plane by less than this share of its size.
const FLAT: f64 = 1e-6;

/// Appends two triangles fewer than there are `corners`, or gives `None` if it runs out of steps.
///
/// An outline may touch itself, as one with a bridge to a hole does. One that crosses itself has no
/// right answer, and gets triangles that span it but may overlap.
pub(super) fn triangulate(
    vertices: &[Point3<f32>],
    corners: &[u32],
    triangles: &mut Vec<[u32; 3]>,
) -> Option<()> {
    let at = |corner: u32| Vec3::from(vertices[corner as usize]);
    match *corners {
        [first, second, third] => triangles.push([first, second, third]),
        [first, second, third, fourth]
            if splits_at_first([first, second, third, fourth].map(at)) =>
        {
            triangles.extend([[first, second, third], [first, third, fourth]]);
        }
        _ => {
            let points: Vec<_> = corners.iter().map(|&corner| at(corner)).collect();
            EarClipper::new(flatten(&points), corners, triangles).clip_all()?;
        }
    }
    Some(())
}

/// Whether a quad can take the diagonal that other programs draw it with.
fn splits_at_first([first, second, third, fourth]: [Vec3; 4]) -> bool {
    let diagonal = third - first;
    let halves = [(second - first).cross(diagonal), diagonal.cross(fourth - first)];
    halves.iter().all(|half| half.dot(halves[0] + halves[1]) > 0.0)
}

/// The outline in two dimensions, running counter-clockwise.
fn flatten(points: &[Vec3]) -> Vec<Point2> {
    let offsets = || points.iter().map(|&point| point - points[0]);
    let spokes = offsets().zip(offsets().skip(1));
    let normal = spokes.fold(Vec3::ZERO, |sum, (from, to)| sum + from.cross(to)).unit_or_up();
    let size = offsets().fold(0.0, |size, offset| max(offset.abs().largest(), size));
    let is_flat = offsets().all(|offset| offset.dot(normal).abs() <= FLAT * size);

    let up = normal.abs().largest_axis();
    let normal = normal.to_array();
    let (right, ahead) = ((up + 1) % 3, (up + 2) % 3);
    let axes = if normal[up] > 0.0 { [right, ahead] } else { [ahead, right] };
    // Dropping an axis keeps collinear corners collinear, but would fold a warped face over.
    let lean = |axis: usize| if is_flat { 0.0 } else { normal[axis] / normal[up] };
    let place = |offset: [f64; 3]| axes.map(|axis| offset[axis] - lean(axis) * offset[up]);
    offsets().map(Vec3::to_array).map(place).collect()
}

#[derive(Clone, Copy)]
struct RingCorner {
    before: usize,
    after: usize,
    /// How many entries the corner has in the queue. Only the last counts, so clipping goes round
    /// the outline and makes fat triangles rather than a fan of slivers.
    queued: usize,
    clipped: bool,
}

/// What is left of the outline.
struct EarClipper<'a> {
    places: Vec<Point2>,
    links: Vec<RingCorner>,
    tree: CornerTree,
    queue: VecDeque<usize>,
    remaining: usize,
    /// Some corner that has not been clipped.
    survivor: usize,
    corners: &'a [u32],
    triangles: &'a mut Vec<[u32; 3]>,
}

impl<'a> EarClipper<'a> {
    fn new(places: Vec<Point2>, corners: &'a [u32], triangles: &'a mut Vec<[u32; 3]>) -> Self {
        let count = places.len();
        let link = |corner| RingCorner {
            before: (corner + count - 1) % count,
            after: (corner + 1) % count,
            queued: 0,
            clipped: false,
        };
        Self {
            links: (0..count).map(link).collect(),
            tree: CornerTree::new(&places),
            places,
            queue: VecDeque::new(),
            remaining: count,
            survivor: 0,
            corners,
            triangles,
        }
    }

    fn clip_all(mut self) -> Option<()> {
        let allowance = STEPS_PER_CORNER * self.places.len() as u64;
        for corner in 0..self.places.len() {
            self.clip_spikes(corner);
        }
        // One sweep finishes a simple outline, since a clip changes only the ears beside it.
        let mut before_sweep = usize::MAX;
        while self.remaining > 2 && self.remaining < before_sweep {
            before_sweep = self.remaining;
            self.queue_all();
            while let Some(tip) = self.next_tip() {
                self.tree.steps += 1;
                if self.tree.steps > allowance {
                    return None;
                }
                if self.is_ear(tip) {
                    let RingCorner { before, after, .. } = self.links[tip];
                    self.clip(tip);
                    self.clip_spikes(before);
                    self.clip_spikes(after);
                }
            }
        }
        // No ear is left, so the outline crosses itself.
        self.queue_all();
        while let Some(tip) = self.next_tip() {
            self.clip(tip);
        }
        Some(())
    }

    fn queue_all(&mut self) {
        let mut corner = self.survivor;
        for _ in 0..self.remaining {
            corner = self.links[corner].after;
            self.enqueue(corner);
        }
    }

    fn enqueue(&mut self, corner: usize) {
        self.links[corner].queued += 1;
        self.queue.push_back(corner);
        // A straight run cannot end inside an ear without a bend, so only bends need searching.
        let [before, point, after] = self.triangle_at(corner);
        self.tree.set_hidden(corner, area(before, point, after) == 0.0);
    }

    fn next_tip(&mut self) -> Option<usize> {
        while self.remaining > 2 {
            let corner = self.queue.pop_front()?;
            let link = &mut self.links[corner];
            link.queued -= 1;
            if link.queued == 0 && !link.clipped {
                return Some(corner);
            }
        }
        None
    }

    fn triangle_at(&self, tip: usize) -> [Point2; 3] {
        [self.links[tip].before, tip, self.links[tip].after].map(|corner| self.places[corner])
    }

    fn is_ear(&mut self, tip: usize) -> bool {
        let triangle @ [before, point, after] = self.triangle_at(tip);
        let Self { places, links, tree, .. } = self;
        let enters = |corner: usize| {
            area(before, point, places[corner]) > 0.0 && area(point, after, places[corner]) > 0.0
        };
        let blocks = |corner: usize| {
            // Where the outline touches itself at the tip, its other visit may stay clear.
            if places[corner] == point {
                return enters(links[corner].before) || enters(links[corner].after);
            }
            places[corner] != before && places[corner] != after
        };
        // A straight run along the cut has no bend to find, and would be left with no area.
        let beyond = places[links[links[tip].after].after];
        let on_cut = area(after, before, beyond) == 0.0
            && area(before, point, beyond) > 0.0
            && area(point, after, beyond) > 0.0;
        area(before, point, after) > 0.0 && !on_cut && !tree.any_in(triangle, blocks)
    }

    /// Clips `start` if the outline stops or doubles back there, and any such corner that this
    /// leaves. They cover nothing, but hide which side is inside.
    fn clip_spikes(&mut self, start: usize) {
        let mut pending = Vec::new();
        let mut next = Some(start);
        while let Some(tip) = next
            && self.remaining > 2
        {
            let [before, point, after] = self.triangle_at(tip);
            let onward = |axis: usize| (point[axis] - before[axis]) * (after[axis] - point[axis]);
            let link = self.links[tip];
            if !link.clipped && area(before, point, after) == 0.0 && onward(0) + onward(1) <= 0.0 {
                self.clip(tip);
                pending.extend([link.before, link.after]);
            }
            next = pending.pop();
        }
    }

    fn clip(&mut self, tip: usize) {
        let RingCorner { before, after, .. } = self.links[tip];
        self.triangles.push([before, tip, after].map(|corner| self.corners[corner]));
        self.links[before].after = after;
        self.links[after].before = before;
        self.links[tip].clipped = true;
        self.tree.set_hidden(tip, true);
        self.remaining -= 1;
        self.survivor = before;
        self.enqueue(before);
        self.enqueue(after);
    }
}
