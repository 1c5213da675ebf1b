//! Moves a whole scene, for a floating origin.

use nalgebra::Vector3;

use super::objects::Scene;
use super::scene_core::SceneCore;
use crate::error::Error;
use crate::limits::{self, MAX_COORDINATE};

impl<T> Scene<T> {
    /// Moves the origin by `offset`, and so subtracts it from every position, in one quick pass.
    ///
    /// Ids, begun pairs and caches stay. Each position is rounded to `f32` once more, and a pair that
    /// only just touches may feel that. A shift in whole units rounds no position that it
    /// brings nearer to zero.
    ///
    /// # Errors
    /// If a coordinate of `offset`, or of a position that it would give, is not finite or is past
    /// [`MAX_COORDINATE`].
    pub fn shift_origin(&mut self, offset: impl Into<Vector3<f32>>) -> Result<(), Error> {
        self.core.shift_origin(offset.into().into())
    }
}

impl SceneCore {
    fn shift_origin(&mut self, offset: [f32; 3]) -> Result<(), Error> {
        limits::coordinates("the offset", offset)?;
        // A ball's centre is its object's position, and the balls lie close together in memory.
        for (slot, drift) in (0..).zip(self.store.drifts()) {
            let position = [0, 1, 2].map(|axis| drift.ball[axis] - offset[axis]);
            if position.iter().any(|at| at.abs() > MAX_COORDINATE)
                && !self.store.entry(slot).is_vacant()
            {
                limits::coordinates("a shifted position", position)?;
            }
        }
        self.broad_phase.shift(offset);
        self.store.shift(offset, |slot, entry, edit| self.broad_phase.update(slot, entry, edit));
        self.pairs.forget_points(&self.store);
        Ok(())
    }
}
