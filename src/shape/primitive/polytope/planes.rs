//! The planes of a polytope's faces, and the flat sheets that rounding has cracked into several.

use alloc::vec::Vec;

use nalgebra::Point3;

use crate::math::{Vec3, max};
use crate::solver::{Corner, Feature, convex_outline};
use crate::sort::sort_by;

/// Faces join a sheet if they are this near its plane, relative to the polytope's width.
const FLAT: f64 = 5e-5;
/// Neighbours whose normals have a cosine above this may be parts of one sheet.
const PARALLEL: f64 = 0.9999;
/// A sliver's normal is mostly rounding, so it joins a sheet at any cosine above this.
const SAME_SIDE: f64 = 0.9;

/// The points `x` with `normal · x = offset`. The normal is unit and points out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FacePlane {
    pub(crate) normal: Vec3,
    pub(crate) offset: f64,
}

/// Several faces that are one for contacts.
pub(super) struct Sheet {
    pub(super) normal: Vec3,
    /// The outline, in order.
    pub(super) corners: Vec<u32>,
    /// The furthest that a vertex is from the plane.
    pub(super) unevenness: f64,
}

/// Twice the area of a face, along its normal.
fn area(vertices: &[Point3<f32>], corners: &[u32]) -> Vec3 {
    let spoke =
        |index: u32| Vec3::from(vertices[index as usize]) - vertices[corners[0] as usize].into();
    corners[1..].windows(2).fold(Vec3::ZERO, |sum, pair| sum + spoke(pair[0]).cross(spoke(pair[1])))
}

impl FacePlane {
    pub(super) fn of(vertices: &[Point3<f32>], corners: &[u32]) -> Self {
        let normal = area(vertices, corners).unit_or_up();
        Self { normal, offset: normal.dot(vertices[corners[0] as usize].into()) }
    }
}

/// What [`Boundary::sheets`] needs to know of a polytope.
pub(super) struct Boundary<'a> {
    pub(super) vertices: &'a [Point3<f32>],
    pub(super) planes: &'a [FacePlane],
    pub(super) corners_of: &'a dyn Fn(usize) -> &'a [u32],
    /// The face to the left of the edge between two vertices.
    pub(super) left_of: &'a dyn Fn(u32, u32) -> usize,
    pub(super) width: f64,
}

impl Boundary<'_> {
    fn neighbours(&self, face: usize) -> impl Iterator<Item = usize> {
        let corners = (self.corners_of)(face);
        let before = corners.iter().cycle().skip(corners.len() - 1);
        corners.iter().zip(before).map(|(&start, &end)| (self.left_of)(start, end))
    }

    /// The sheets, and for each face the number of its own, if there are any. `edges` gives the
    /// two faces at each edge.
    pub(super) fn sheets(&self, edges: impl Iterator<Item = [usize; 2]>) -> (Vec<Sheet>, Vec<u32>) {
        let cosine =
            |first: usize, second: usize| self.planes[first].normal.dot(self.planes[second].normal);
        let size = |face: usize| area(self.vertices, (self.corners_of)(face)).length_squared();
        let cracks = edges.filter(|&[left, right]| cosine(left, right) > PARALLEL);
        let mut seeds: Vec<_> = cracks.flatten().map(|face| (size(face), face)).collect();
        if seeds.is_empty() {
            return (Vec::new(), Vec::new());
        }
        // The largest face has the truest plane.
        sort_by(&mut seeds, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let (mut sheets, mut sheet_of) = (Vec::new(), alloc::vec![u32::MAX; self.planes.len()]);
        let mut members = Vec::new();
        for (_, seed) in seeds {
            if sheet_of[seed] != u32::MAX {
                continue;
            }
            let (plane, number, mut unevenness) = (self.planes[seed], sheets.len() as u32, 0.0);
            let off = |&corner: &u32| {
                (plane.normal.dot(self.vertices[corner as usize].into()) - plane.offset).abs()
            };
            members.clear();
            members.push(seed);
            sheet_of[seed] = number;
            let mut next = 0;
            while let Some(&face) = members.get(next) {
                next += 1;
                for other in self.neighbours(face) {
                    if sheet_of[other] != u32::MAX || cosine(seed, other) <= SAME_SIDE {
                        continue;
                    }
                    let mut heights = (self.corners_of)(other).iter().map(off);
                    let within =
                        |most: f64, off: f64| (off <= FLAT * self.width).then(|| max(most, off));
                    if let Some(most) = heights.try_fold(unevenness, within) {
                        (sheet_of[other], unevenness) = (number, most);
                        members.push(other);
                    }
                }
            }
            let corner = |&id: &u32| Corner { point: self.vertices[id as usize].into(), id };
            let mut outline: Feature =
                members.iter().flat_map(|&face| (self.corners_of)(face)).map(corner).collect();
            convex_outline(&mut outline, plane.normal);
            let corners = outline.iter().map(|corner| corner.id).collect();
            sheets.push(Sheet { normal: plane.normal, corners, unevenness });
        }
        (sheets, sheet_of)
    }
}
