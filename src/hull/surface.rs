//! Grows a closed convex surface of triangles, one point at a time.
//!
//! As in quickhull, each point outside waits on one triangle that it sees, and the furthest is
//! added first, which soon drops the inner points. That can take quadratic time, so past a budget
//! the rest are added in a shuffled order, whose expected time is `n log n` for every input
//! (Clarkson and Shor's analysis).

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use nalgebra::Point3;

use super::order;
use super::predicates::ExactPlane;
use crate::math::{Each, Vec3, max};

const NONE: u32 = u32::MAX;

/// Up to this many new triangles, trying each is quicker than [`HullSurface::search`].
const SMALL_FAN: usize = 12;

/// How many triangles may be made and points moved, for each point, before the order turns random.
const GREEDY_WORK: usize = 16;

/// Bounds the error of [`HullTriangle::height`], as a share of the volume of the points' box. The
/// roundings of the positions, the normal and the two dot products add up to 78 epsilons.
const ROUNDING: f64 = 128.0 * f64::EPSILON;

/// Edge `k` runs from corner `k` to the next, and `neighbors[k]` lies across it.
#[derive(Clone, Copy)]
pub(super) struct HullTriangle {
    pub(super) corners: [u32; 3],
    pub(super) neighbors: [u32; 3],
    normal: Vec3,
    offset: f64,
    /// The head of the list of points that wait on this triangle.
    first_waiting: u32,
    /// The highest of them, and its height.
    furthest: (u32, f64),
    /// The last point whose search came here.
    visitor: u32,
    /// False once a new point has covered it.
    pub(super) alive: bool,
}

impl HullTriangle {
    /// A rounded multiple of the height of a site's `position` above the triangle.
    #[inline]
    fn height(&self, position: Vec3) -> f64 {
        self.normal.dot(position) - self.offset
    }

    /// The edge that starts at `corner`.
    #[inline]
    pub(super) fn edge_from(&self, corner: u32) -> usize {
        usize::from(self.corners[1] == corner) + 2 * usize::from(self.corners[2] == corner)
    }
}

/// A point and its links, together so that walking a list costs one cache miss a point.
#[derive(Clone, Copy)]
struct Site {
    /// From the least corner of the points' box.
    position: Vec3,
    next_waiting: u32,
    /// The triangle that it waits on, or `NONE` when it is inside. For a point on the horizon, the
    /// new triangle whose base starts there.
    triangle: u32,
}

struct HullSurface<'a> {
    points: &'a [Point3<f32>],
    /// The sign of a greater height is certain.
    error: f64,
    work: usize,
    sites: Vec<Site>,
    triangles: Vec<HullTriangle>,
    /// Slots of dead triangles.
    free: Vec<u32>,
    /// The triangles that the point being added sees.
    covered: Vec<u32>,
    /// The triangles that replace them.
    fan: Vec<u32>,
    pending: Vec<u32>,
}

/// The hull's triangles, among dead ones. None is collapsed, but neighbours may be coplanar.
///
/// The last point of `tetrahedron` must be below the plane of the first three.
pub(super) fn triangles(points: &[Point3<f32>], tetrahedron: [u32; 4]) -> Vec<HullTriangle> {
    let Some(mut originals) = order::by_place(points) else { return grow(points, tetrahedron) };
    originals.retain(|point| !tetrahedron.contains(point));
    originals.splice(..0, tetrahedron);
    let sorted: Vec<_> = originals.iter().map(|&point| points[point as usize]).collect();
    let mut triangles = grow(&sorted, [0, 1, 2, 3]);
    for triangle in &mut triangles {
        triangle.corners = triangle.corners.each(|corner| originals[corner as usize]);
    }
    triangles
}

fn grow(points: &[Point3<f32>], tetrahedron: [u32; 4]) -> Vec<HullTriangle> {
    let mut surface = HullSurface::new(points, tetrahedron);
    let mut outside = Vec::with_capacity(points.len());
    for point in (0..points.len() as u32).filter(|point| !tetrahedron.contains(point)) {
        let seen = surface.scan_fan(point);
        if seen != NONE {
            surface.wait_on(seen, point);
            outside.push(point);
        }
    }
    order::shuffle_in_rounds(&mut outside);
    for point in outside {
        while let seen = surface.sites[point as usize].triangle
            && seen != NONE
        {
            let is_greedy = surface.work < GREEDY_WORK * points.len();
            let apex = if is_greedy { surface.triangles[seen as usize].furthest.0 } else { point };
            surface.cover(seen, apex);
            surface.raise_fan(apex);
            surface.rehouse(apex);
        }
    }
    surface.triangles
}

impl<'a> HullSurface<'a> {
    fn new(points: &'a [Point3<f32>], [first, second, third, apex]: [u32; 4]) -> Self {
        let places = points.iter().map(|&point| Vec3::from(point));
        let [low, high] = places
            .clone()
            .fold([points[0].into(); 2], |[low, high], place| [place.min(low), place.max(high)]);
        let site = |place| Site { position: place - low, next_waiting: NONE, triangle: NONE };
        let size = high - low;
        let mut surface = Self {
            points,
            error: ROUNDING * size.x * size.y * size.z,
            work: 0,
            sites: places.map(site).collect(),
            triangles: Vec::with_capacity(2 * points.len().min(256) + SMALL_FAN),
            free: Vec::with_capacity(2 * SMALL_FAN),
            covered: Vec::with_capacity(2 * SMALL_FAN),
            fan: Vec::with_capacity(2 * SMALL_FAN),
            pending: Vec::new(),
        };
        surface.add_to_fan([first, second, third], [1, 2, 3]);
        surface.add_to_fan([second, first, apex], [0, 3, 2]);
        surface.add_to_fan([third, second, apex], [0, 1, 3]);
        surface.add_to_fan([first, third, apex], [0, 2, 1]);
        surface
    }

    #[inline]
    fn sees(&self, point: u32, triangle: u32) -> bool {
        let triangle = &self.triangles[triangle as usize];
        let height = triangle.height(self.sites[point as usize].position);
        if height.abs() > self.error { height > 0.0 } else { self.sees_exactly(point, triangle) }
    }

    #[cold]
    fn sees_exactly(&self, point: u32, triangle: &HullTriangle) -> bool {
        let plane =
            ExactPlane::through(triangle.corners.each(|corner| self.points[corner as usize]));
        plane.side(self.points[point as usize]).is_gt()
    }

    /// True the first time that the search for `point` comes to `dead`.
    fn visit(&mut self, point: u32, dead: u32) -> bool {
        core::mem::replace(&mut self.triangles[dead as usize].visitor, point) != point
    }

    #[inline]
    fn wait_on(&mut self, triangle: u32, point: u32) {
        let (host, site) =
            (&mut self.triangles[triangle as usize], &mut self.sites[point as usize]);
        site.next_waiting = core::mem::replace(&mut host.first_waiting, point);
        site.triangle = triangle;
        let own = (point, host.height(site.position));
        host.furthest = select_unpredictable(own.1 > host.furthest.1, own, host.furthest);
    }

    #[inline]
    fn add_to_fan(&mut self, corners: [u32; 3], neighbors: [u32; 3]) -> u32 {
        let [a, b, c] = corners.each(|corner| self.sites[corner as usize].position);
        let normal = (b - a).cross(c - a);
        let triangle = HullTriangle {
            corners,
            neighbors,
            normal,
            offset: normal.dot(a),
            first_waiting: NONE,
            furthest: (NONE, f64::NEG_INFINITY),
            visitor: NONE,
            alive: true,
        };
        let slot = self.free.pop().unwrap_or(self.triangles.len() as u32);
        match self.triangles.get_mut(slot as usize) {
            Some(dead) => *dead = triangle,
            None => self.triangles.push(triangle),
        }
        self.fan.push(slot);
        slot
    }

    /// Kills every triangle that `apex` sees. They form one patch around `seen`.
    fn cover(&mut self, seen: u32, apex: u32) {
        self.covered.push(seen);
        self.triangles[seen as usize].alive = false;
        let mut done = 0;
        while let Some(&triangle) = self.covered.get(done) {
            done += 1;
            for neighbor in self.triangles[triangle as usize].neighbors {
                if self.triangles[neighbor as usize].alive && self.sees(apex, neighbor) {
                    self.triangles[neighbor as usize].alive = false;
                    self.covered.push(neighbor);
                }
            }
        }
    }

    /// Joins `apex` to each edge of the horizon, the rim of the covered patch.
    fn raise_fan(&mut self, apex: u32) {
        self.fan.clear();
        for index in 0..self.covered.len() {
            let dead = self.covered[index] as usize;
            let HullTriangle { corners, neighbors, .. } = self.triangles[dead];
            for (edge, beyond) in neighbors.into_iter().enumerate() {
                if !self.triangles[beyond as usize].alive {
                    continue;
                }
                let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
                let new = self.add_to_fan([from, to, apex], [beyond, NONE, NONE]);
                let beyond = &mut self.triangles[beyond as usize];
                beyond.neighbors[beyond.edge_from(to)] = new;
                // This leads a search out of the patch and onto the fan.
                self.triangles[dead].neighbors[edge] = new;
                self.sites[from as usize].triangle = new;
            }
        }
        for &new in &self.fan {
            let end = &mut self.sites[self.triangles[new as usize].corners[1] as usize];
            let next = core::mem::replace(&mut end.triangle, NONE);
            self.triangles[new as usize].neighbors[1] = next;
            self.triangles[next as usize].neighbors[2] = new;
        }
    }

    /// Moves the points that waited on covered triangles to the fan, or drops them as inside.
    fn rehouse(&mut self, apex: u32) {
        self.sites[apex as usize].triangle = NONE;
        self.work += self.fan.len();
        for index in 0..self.covered.len() {
            let dead = self.covered[index];
            let mut next = self.triangles[dead as usize].first_waiting;
            while next != NONE {
                let point = next;
                next = self.sites[point as usize].next_waiting;
                if point == apex {
                    continue;
                }
                self.work += 1;
                let small = self.fan.len() <= SMALL_FAN;
                match if small { self.scan_fan(point) } else { self.search(dead, point) } {
                    NONE => self.sites[point as usize].triangle = NONE,
                    seen => self.wait_on(seen, point),
                }
            }
        }
        self.free.append(&mut self.covered);
    }

    #[inline]
    fn scan_fan(&self, point: u32) -> u32 {
        // Finding the highest takes no branch, where stopping at the first seen is a coin toss.
        let (position, mut best) = (self.sites[point as usize].position, (NONE, f64::NEG_INFINITY));
        for &new in &self.fan {
            let height = self.triangles[new as usize].height(position);
            best = (select_unpredictable(height > best.1, new, best.0), max(height, best.1));
        }
        if best.1.abs() > self.error {
            return if best.1 > 0.0 { best.0 } else { NONE };
        }
        self.fan.iter().copied().find(|&new| self.sees(point, new)).unwrap_or(NONE)
    }

    /// Finds a fan triangle that `point` sees by spreading from `start` over the covered ones that
    /// it sees. The cost does not depend on the fan, which at a cone's tip can be half the hull.
    ///
    /// What a point sees is connected, so if it is still outside, the spread reaches an edge of the
    /// horizon whose new triangle it sees.
    fn search(&mut self, start: u32, point: u32) -> u32 {
        self.pending.clear();
        self.pending.push(start);
        while let Some(dead) = self.pending.pop() {
            for neighbor in self.triangles[dead as usize].neighbors {
                if self.triangles[neighbor as usize].alive {
                    if self.sees(point, neighbor) {
                        return neighbor;
                    }
                } else if self.visit(point, neighbor) && self.sees(point, neighbor) {
                    self.pending.push(neighbor);
                }
            }
        }
        NONE
    }
}
