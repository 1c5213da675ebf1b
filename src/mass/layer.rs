//! The moments of the layer that a margin adds around a closed surface, by quasi-Monte Carlo.
//!
//! Each point of the layer lies along a normal of its nearest face, edge or vertex. So points are
//! drawn from a prism, a wedge or a sector on each of those, and count where that feature is indeed
//! the nearest. This is as good for a thin layer as for a thick one. But a rough surface has sectors
//! that overlap many times, and then points are drawn from the whole box instead.

use alloc::{vec, vec::Vec};

use crate::math::points::{bounds, edges, fan, vector_area};
use crate::math::{Affine, Mat3, Moments, RawMoments, Vec3, max, min, sqrt};
use crate::shape::solid::{Shell, Solid};
use crate::sort::sort_by;

/// This many leave an error of about 0.2% of the layer.
const SAMPLES: u32 = 1 << 16;
/// Its multiples fill the unit cube evenly. They are the inverse powers of the root of `x⁴ = x + 1`.
const STRIDE: Vec3 =
    Vec3::new(0.819_172_513_396_164_4, 0.671_043_606_703_789_2, 0.549_700_477_901_970_2);

/// `shells` face out in the local frame, and `margin` is in the world.
pub(super) fn moments(
    vertices: &[Vec3],
    mut shells: Vec<Shell>,
    frame: &Affine,
    margin: f64,
) -> Moments {
    if frame.linear.determinant() < 0.0 {
        shells
            .iter_mut()
            .flat_map(|shell| &mut shell.triangles)
            .for_each(|triangle| triangle.swap(1, 2));
    }
    let triangles: Vec<[u32; 3]> =
        shells.iter().flat_map(|shell| &shell.triangles).copied().collect();
    if triangles.is_empty() {
        return Moments::ZERO;
    }
    let [low, high] =
        bounds(triangles.as_flattened().iter().map(|&at| frame.linear * vertices[at as usize]));
    let (middle, unit) = (low.lerp(high, 0.5), (high - low).length() + margin);
    let vertices: Vec<_> =
        vertices.iter().map(|&at| ((frame.linear * at - middle) / unit).to_f32()).collect();
    let layer =
        Layer { solid: Solid::new(&vertices, &shells), vertices, triangles, margin: margin / unit };

    let size = (high - low) / unit + Vec3::splat(2.0 * layer.margin);
    let mut total = 0.0;
    layer.each_fiber(&mut |fiber| total += fiber.volume);
    let sum = if 3.0 * total > size.x * size.y * size.z {
        layer.by_box(size)
    } else {
        layer.by_fibers(total)
    };
    let back = Affine { linear: Mat3::IDENTITY * unit, translation: frame.translation + middle };
    sum.centered(Vec3::ZERO).transformed(&back)
}

fn sample(index: u32) -> Vec3 {
    (STRIDE * f64::from(index) + Vec3::splat(0.5)).map(|value| value - libm::floor(value))
}

/// About the origin, at a size of about 1.
struct Layer {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    solid: Solid,
    margin: f64,
}

/// The points within the margin of a feature, along a simplex of its normals.
struct Fiber<'a> {
    /// Three vertices, two or one.
    feature: &'a [u32],
    /// One direction, two or three, in a plane that is 1 from the origin.
    normals: &'a [Vec3],
    /// What the volume would be if all those directions were unit, which is at least the truth.
    volume: f64,
}

/// A point of a simplex, spread evenly if the shares are.
fn within(corners: &[Vec3], shares: &[f64]) -> Vec3 {
    match *corners {
        [a, b, c] => a.lerp(b.lerp(c, shares[0]), sqrt(shares[1])),
        [a, b] => a.lerp(b, shares[0]),
        _ => corners[0],
    }
}

impl Layer {
    fn point(&self, index: u32) -> Vec3 {
        self.vertices[index as usize].into()
    }

    fn by_box(&self, size: Vec3) -> RawMoments {
        let points = (0..SAMPLES).map(|index| (sample(index) - Vec3::splat(0.5)).times(size));
        let is_near = |point: Vec3| self.solid.project(point, self.margin).distance <= self.margin;
        let volume = size.x * size.y * size.z / f64::from(SAMPLES);
        let kept = points.filter(|&point| !self.solid.contains(point, None) && is_near(point));
        kept.map(|point| RawMoments::simplex(&[point], volume)).sum()
    }

    /// `total` is the volume of all the fibers, of which each gets its share of the samples.
    fn by_fibers(&self, total: f64) -> RawMoments {
        let (mut sum, mut passed, mut index) = (RawMoments::ZERO, 0.0, 0);
        let volume = total / f64::from(SAMPLES);
        self.each_fiber(&mut |fiber| {
            passed += fiber.volume;
            while index < SAMPLES && (f64::from(index) + 0.5) * volume < passed {
                if let Some((point, weight)) = self.draw(fiber, sample(index).to_array()) {
                    sum += RawMoments::simplex(&[point], weight * volume);
                }
                index += 1;
            }
        });
        sum
    }

    /// A point of the fiber and its weight, if it is in the layer and is this feature's.
    fn draw(&self, fiber: &Fiber<'_>, shares: [f64; 3]) -> Option<(Vec3, f64)> {
        let (rank, count) = (fiber.normals.len() as f64, fiber.feature.len());
        let corners = [0, 1, 2].map(|corner| self.point(fiber.feature[corner % count]));
        let normal = within(fiber.normals, &shares[count - 1..]);
        let height = self.margin * libm::pow(shares[2], 1.0 / rank);
        let point = within(&corners[..count], &shares) + normal.unit_or_up() * height;
        let nearer = height * (1.0 - 1e-6) - 1e-15;
        let nearest = self.solid.project(point, nearer);
        let is_own =
            fiber.feature.iter().all(|vertex| self.triangles[nearest.triangle].contains(vertex));
        (nearest.distance > nearer && is_own && !self.solid.contains(point, None))
            .then(|| (point, libm::pow(normal.length(), -rank)))
    }

    fn each_fiber(&self, visit: &mut dyn FnMut(&Fiber<'_>)) {
        let mut links = Vec::with_capacity(6 * self.triangles.len());
        for triangle @ &[a, b, c] in &self.triangles {
            let area = vector_area(triangle.map(|index| self.point(index)));
            visit(&Fiber {
                feature: triangle,
                normals: &[area.unit_or_up()],
                volume: area.length() * self.margin,
            });
            links.extend([[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]]);
        }
        sort_by(&mut links, Ord::cmp);
        for star in links.chunk_by(|a, b| a[0] == b[0]) {
            self.sectors(star, visit);
            for wings in
                star.chunk_by(|a, b| a[1] == b[1]).filter(|wings| wings[0][0] < wings[0][1])
            {
                self.wedges(wings, visit);
            }
        }
    }

    /// The normals of an edge lead away from each of its triangles. They are found on a square
    /// around it. `wings` are its ends, with the third corner of each triangle.
    fn wedges(&self, wings: &[[u32; 3]], visit: &mut dyn FnMut(&Fiber<'_>)) {
        let (start, edge) =
            (self.point(wings[0][0]), self.point(wings[0][1]) - self.point(wings[0][0]));
        let (u, v) = (edge.perpendicular(), edge.cross(edge.perpendicular()).unit_or_up());
        for (out, along) in [(u, v), (v, u), (-u, v), (-v, u)] {
            let (mut low, mut high) = (-1.0, 1.0);
            for wing in wings.iter().filter(|wing| !wing[..2].contains(&wing[2])) {
                let inward = self.point(wing[2]) - start;
                let (height, slope) = (out.dot(inward), along.dot(inward));
                if slope > 0.0 {
                    high = min(high, -height / slope);
                } else if slope < 0.0 {
                    low = max(low, -height / slope);
                } else if height > 0.0 {
                    high = -1.0;
                }
            }
            if low < high {
                let volume = edge.length() * (high - low) * self.margin * self.margin / 2.0;
                visit(&Fiber {
                    feature: &wings[0][..2],
                    normals: &[out + along * low, out + along * high],
                    volume,
                });
            }
        }
    }

    /// The normals of a vertex lead away from each of its neighbours. They are found on a cube.
    fn sectors(&self, star: &[[u32; 3]], visit: &mut dyn FnMut(&Fiber<'_>)) {
        let (vertex, mut kept) = (self.point(star[0][0]), Vec::new());
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * sign);
            let mut polygon = vec![out - u - v, out + u - v, out + u + v, out - u + v];
            for link in star.chunk_by(|a, b| a[1] == b[1]) {
                let inward = self.point(link[0][1]) - vertex;
                for [from, to] in edges(&polygon) {
                    let (start, end) = (from.dot(inward), to.dot(inward));
                    kept.extend((start <= 0.0).then_some(from));
                    kept.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
                }
                core::mem::swap(&mut polygon, &mut kept);
                kept.clear();
            }
            for normals in fan(&polygon) {
                let volume =
                    vector_area(normals).length() * self.margin * self.margin * self.margin / 3.0;
                visit(&Fiber { feature: &star[0][..1], normals: &normals, volume });
            }
        }
    }
}
