//! Moves a mesh's vertices, all or none.

use alloc::sync::Arc;
use alloc::vec::Vec;

use nalgebra::Point3;

use super::{Mesh, MeshData};
use crate::error::Error;
use crate::limits;
use crate::math::bits;
use crate::shape::composite::packet::CLOUD;
use crate::tree::Threads;

/// The tree is rebuilt once it costs this much more than when it was new.
const DECAY: f32 = 1.6;

impl Mesh {
    pub(crate) fn deform_to(
        &mut self,
        vertices: &mut dyn Iterator<Item = Point3<f32>>,
    ) -> Result<(), Error> {
        if let Some(data) = Arc::get_mut(&mut self.0) {
            return data.deform(vertices);
        }
        // A refused call must leave the mesh shared as it was.
        let mut copy = MeshData::clone(&self.0);
        copy.deform(vertices)?;
        self.0 = Arc::new(copy);
        Ok(())
    }
}

/// Puts the old vertices back after an error, or a panic in the caller's iterator.
struct Undo<'a>(&'a mut MeshData);

impl Drop for Undo<'_> {
    fn drop(&mut self) {
        let MeshData { vertices, pieces, packets, spares, .. } = self.0;
        for packet in packets.iter() {
            for lane in bits(packet.used()).filter(|&lane| packet.pieces[lane] & CLOUD == 0) {
                for (index, corner) in
                    pieces[packet.pieces[lane] as usize].into_iter().zip(packet.triangle(lane))
                {
                    vertices[index as usize] = corner.into();
                }
            }
        }
        spares.iter().for_each(|&(index, spare)| vertices[index as usize] = spare);
    }
}

impl MeshData {
    fn deform(&mut self, vertices: &mut dyn Iterator<Item = Point3<f32>>) -> Result<(), Error> {
        let expected = self.vertices.len();
        let undo = Undo(self);
        let mut actual = 0;
        for (held, vertex) in undo.0.vertices.iter_mut().zip(&mut *vertices) {
            limits::element("vertex", actual, &vertex.coords.data.0[0])?;
            *held = vertex;
            actual += 1;
        }
        actual += usize::from(actual == expected && vertices.next().is_some());
        if actual != expected {
            return Err(Error::WrongCount { name: "vertices", actual, expected });
        }
        core::mem::forget(undo);
        self.spares.iter_mut().for_each(|(index, spare)| *spare = self.vertices[*index as usize]);
        // A tree that was built over collapsed vertices has no cost to go by.
        if self.refit() > DECAY * crate::math::max(self.built_cost, 1.0) {
            self.build_tree(Threads::One);
        }
        Ok(())
    }

    pub(super) fn keep_spares(&mut self) {
        let mut in_a_packet = alloc::vec![false; self.vertices.len()];
        for piece in self.marked_pieces().filter(|piece| piece & CLOUD == 0) {
            self.pieces[piece as usize]
                .iter()
                .for_each(|&index| in_a_packet[index as usize] = true);
        }
        let numbered = (0..).zip(self.vertices.iter().copied());
        self.spares =
            numbered.filter(|&(index, _)| !in_a_packet[index as usize]).collect::<Vec<_>>();
        self.spares.shrink_to_fit();
    }
}
