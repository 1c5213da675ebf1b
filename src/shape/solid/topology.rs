//! Finds the bodies in a connected group of welded triangles, from how their edges meet.

use alloc::{vec, vec::Vec};

use super::Solid;
use super::shell::{Fill, Shell, corners};
use super::triangles::UnionFind;
use crate::math::points::{mean, vector_area};
use crate::sort::sort_by;

/// A shell, and its patches: the sets of triangles that are joined by edges of exactly two.
pub(super) struct Topology {
    shell: Shell,
    patches: UnionFind,
    /// By patch. It does not close by itself.
    is_open: Vec<bool>,
}

fn is_collapsed(&[a, b, c]: &[u32; 3]) -> bool {
    a == b || b == c || c == a
}

impl Topology {
    /// `given` is sorted, with the least index of each triangle first.
    pub(super) fn new(given: &[[u32; 3]]) -> Self {
        let has_back = |&[a, b, c]: &[u32; 3]| a == b || given.binary_search(&[a, c, b]).is_ok();
        let is_front = |triangle @ &[a, b, c]: &[u32; 3]| a == b || b <= c || !has_back(triangle);
        let mut all = given.to_vec();
        // A surface that was saved double-sided would wind around nothing.
        if given.iter().all(has_back) {
            all.retain(is_front);
        }
        let mut distinct = all.clone();
        distinct.dedup();
        let plain = Self::traced(distinct.clone());
        if plain.shell.rim.is_empty() {
            return plain;
        }
        // A repeat is mostly a slip, but two bodies may each need a face that they share. An open
        // sheet that is given twice has no rim either, and yet is not closed.
        if distinct.len() < all.len() {
            let is_single = |same: &[[u32; 3]]| same.len() == 1 && !is_collapsed(&same[0]);
            let repeated = Self::traced(all.clone());
            if repeated.shell.rim.is_empty()
                && (repeated.shell.fill == Fill::NonZero
                    || all.chunk_by(|a, b| a == b).any(is_single))
            {
                return repeated;
            }
        }
        // Only some faces may be double-sided.
        distinct.retain(is_front);
        if distinct.len() < plain.shell.triangles.len() {
            let one_sided = Self::traced(distinct);
            if one_sided.shell.rim.len() < plain.shell.rim.len() {
                return one_sided;
            }
        }
        plain
    }

    fn traced(triangles: Vec<[u32; 3]>) -> Self {
        // From the top: the lesser end, the greater, whether it runs that way, and the triangle.
        let mut sides = Vec::with_capacity(3 * triangles.len());
        for (triangle @ &[a, b, c], index) in triangles.iter().zip(0u32..) {
            if !is_collapsed(triangle) {
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    let ends = u64::from(from.min(to)) << 32 | u64::from(from.max(to)) << 1;
                    sides.push(u128::from(ends | u64::from(from < to)) << 32 | u128::from(index));
                }
            }
        }
        sides.sort_unstable();
        let (mut patches, mut is_open) =
            (UnionFind::new(triangles.len()), vec![false; triangles.len()]);
        let (mut shell, mut borders) = (Shell::closed(triangles), Vec::new());
        for same in sides.chunk_by(|a, b| a >> 33 == b >> 33) {
            let [low, high] = [(same[0] >> 64) as u32, (same[0] >> 32) as u32 >> 1];
            let net: i64 = same.iter().map(|side| if side >> 32 & 1 == 1 { 1 } else { -1 }).sum();
            if net % 2 != 0 {
                shell.rim.push(if net > 0 { [low, high] } else { [high, low] });
            }
            if net.abs() > 1 {
                shell.fill = Fill::EvenOdd;
            }
            match *same {
                [first, second] => patches.join(first as u32, second as u32),
                _ => borders.push(same),
            }
        }
        let mut around = Vec::new();
        for same in borders {
            around.clear();
            around.extend(same.iter().map(|&side| patches.find(side as u32)));
            sort_by(&mut around, Ord::cmp);
            for visits in around.chunk_by(|a, b| a == b) {
                is_open[visits[0] as usize] |= visits.len() % 2 != 0;
            }
        }
        Self { shell, patches, is_open }
    }

    /// Appends a shell for each patch that closes, and one for the rest. Bodies that only touch
    /// may face opposite ways, as mirrored copies do, and in one shell their volumes would cancel.
    /// `step` is a distance that is well above the rounding of the vertices.
    pub(super) fn split(mut self, vertices: &[[f32; 3]], step: f64, shells: &mut Vec<Shell>) {
        let triangles = &self.shell.triangles;
        let (mut open, mut closed) = (Vec::new(), Vec::new());
        for (triangle, index) in triangles.iter().zip(0u32..) {
            if self.patches.find(index) == index && !is_collapsed(triangle) {
                if self.is_open[index as usize] { open.push(*triangle) } else { closed.push(index) }
            }
        }
        // Collapsed triangles stay with the rest, which is then not left empty of others.
        if open.is_empty() {
            closed.pop();
        }
        let mut groups = vec![Vec::new(); closed.len() + 1];
        if !closed.is_empty() {
            for (triangle, index) in triangles.iter().zip(0u32..) {
                let group = closed.binary_search(&self.patches.find(index));
                groups[group.map_or(0, |rank| rank + 1)].push(*triangle);
            }
            self.shell = Self::traced(core::mem::take(&mut groups[0])).shell;
        }
        let mut rest = self.shell;
        if !open.is_empty()
            && rest.rim.is_empty()
            && rest.fill == Fill::NonZero
            && faces_both_ways(vertices, &rest, &open, step)
        {
            rest.fill = Fill::EvenOdd;
        }
        shells.push(rest);
        for group in groups.into_iter().skip(1) {
            shells.push(Self::traced(group).shell);
        }
    }
}

/// Whether bodies that share faces wind opposite ways, and none overlap. No edge tells whose
/// a face is, so this looks at the winding number on each side of the `samples`.
fn faces_both_ways(vertices: &[[f32; 3]], shell: &Shell, samples: &[[u32; 3]], step: f64) -> bool {
    let solid = Solid::new(vertices, core::slice::from_ref(shell));
    let extreme = |sign: i32| {
        let mut most = 0;
        for sample in samples {
            let corners = corners(vertices, sample);
            let inward = vector_area(corners).unit_or_up() * (-step * f64::from(sign));
            most = most.max(sign * solid.winding(mean(&corners) + inward));
        }
        most
    };
    extreme(-1) == 1 && extreme(1) == 1
}
