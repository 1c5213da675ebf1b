//! Discrete oriented polytopes: boxes with their corners or edges cut off.

use core::array::from_fn;

use super::slabs::{self, DIRECTIONS, Slabs};
use super::{BoundingVolume, Containment, Extent, Frustum, Volume};
use crate::math::{Vec3, max, min};
use crate::ray::Ray;

// Three plain types rather than one generic, so that no other count can be named.
macro_rules! dop {
    ($(#[$summary:meta])* $name:ident, $count:literal, [$($direction:literal),*]) => {
        $(#[$summary])*
        ///
        /// [`intersects`](BoundingVolume::intersects) compares bounds along [`Self::DIRECTIONS`]
        /// only, so it can be true of two volumes that pass close by each other's edges.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            min: [f32; $count],
            max: [f32; $count],
        }

        impl $name {
            /// The directions that the volume is bounded along, starting with x, y and z. Every
            /// component is -1, 0 or 1, so the diagonals are not unit.
            pub const DIRECTIONS: [[f32; 3]; $count] = [$(DIRECTIONS[$direction]),*];

            /// The lower bound on a point's dot product with each of [`Self::DIRECTIONS`], which
            /// is minus infinity if the volume is unbounded.
            pub fn min(&self) -> [f32; $count] {
                self.min
            }

            /// The upper bound on a point's dot product with each of [`Self::DIRECTIONS`], which
            /// is infinite if the volume is unbounded.
            pub fn max(&self) -> [f32; $count] {
                self.max
            }

            fn slabs(&self) -> Slabs<'_> {
                Slabs { directions: &Self::DIRECTIONS, min: &self.min, max: &self.max }
            }
        }

        impl BoundingVolume for $name {
            #[expect(private_interfaces, reason = "the private argument seals the trait")]
            fn fit(object: &dyn Extent) -> Self {
                let (mut min, mut max) = ([f32::NEG_INFINITY; $count], [f32::INFINITY; $count]);
                if object.is_bounded() {
                    slabs::fit(object, &Self::DIRECTIONS, &mut min, &mut max);
                }
                Self { min, max }
            }

            fn intersects(&self, other: &Self) -> bool {
                (0..$count).all(|i| self.min[i] <= other.max[i] && other.min[i] <= self.max[i])
            }

            fn merged(&self, other: &Self) -> Self {
                Self {
                    min: from_fn(|i| min(self.min[i], other.min[i])),
                    max: from_fn(|i| max(self.max[i], other.max[i])),
                }
            }

            fn cast_ray(&self, ray: &Ray) -> Option<f32> {
                self.slabs().cast_ray(ray)
            }

            fn is_bounded(&self) -> bool {
                self.slabs().is_bounded()
            }
        }

        impl Volume for $name {
            fn holds(&self, point: Vec3) -> bool {
                self.slabs().holds(point)
            }

            fn locate(&self, frustum: &Frustum) -> Containment {
                self.slabs().locate(frustum)
            }

            fn outline(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
                self.slabs().outline(line);
            }
        }
    };
}

dop! {
    /// An axis-aligned box with its 8 corners cut off.
    Dop14, 7, [0, 1, 2, 3, 4, 5, 6]
}

dop! {
    /// An axis-aligned box with its 12 edges cut off.
    Dop18, 9, [0, 1, 2, 7, 8, 9, 10, 11, 12]
}

dop! {
    /// An axis-aligned box with its 8 corners and 12 edges cut off.
    Dop26, 13, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
}
