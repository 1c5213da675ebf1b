//! A small seeded generator, so that every run is the same.

use graze3d::nalgebra::{UnitQuaternion, Vector3};

/// SplitMix64.
#[derive(Clone, Debug)]
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// From 0 to `count - 1`.
    pub fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    /// Each coordinate is within `half` of zero.
    pub fn in_cube(&mut self, half: f32) -> Vector3<f32> {
        [(); 3].map(|()| self.between(-half, half)).into()
    }

    /// A unit vector.
    pub fn direction(&mut self) -> Vector3<f32> {
        self.orientation() * Vector3::x()
    }

    pub fn orientation(&mut self) -> UnitQuaternion<f32> {
        let samples = [(); 3].map(|()| self.between(0.0, 1.0));
        graze3d::rotation::from_uniform_samples(samples).expect("the samples are from 0 to 1")
    }
}
