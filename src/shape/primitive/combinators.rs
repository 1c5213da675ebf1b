//! Shapes made of two others.

use crate::math::Vec3;
use crate::shape::support::{Shape, Structure, support_from_f64};

/// The Minkowski sum: one shape swept over every point of the other.
///
/// It nests, and takes `Box<dyn Shape>` or `Arc<dyn Shape>` for shapes chosen at run time. To
/// round a shape off, a margin is faster than a sum with a sphere.
///
/// Every query visits each shape inside, recursively. So build one of thousands as a balanced tree:
/// like any chain of boxes, one that is some 10,000 deep overflows the stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Minkowski<A, B> {
    first: A,
    second: B,
}

/// The convex hull of two shapes.
///
/// It nests, and takes `Box<dyn Shape>` or `Arc<dyn Shape>` for shapes chosen at run time. Deep
/// nesting costs what it does in a [`Minkowski`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull<A, B> {
    first: A,
    second: B,
}

macro_rules! combinator {
    ($name:ident, $combine:expr) => {
        impl<A: Shape, B: Shape> $name<A, B> {
            /// Combines two shapes that share a local frame.
            pub fn new(first: A, second: B) -> Self {
                Self { first, second }
            }

            /// The first shape.
            pub fn first(&self) -> &A {
                &self.first
            }

            /// The second shape.
            pub fn second(&self) -> &B {
                &self.second
            }
        }

        impl<A: Shape, B: Shape> Shape for $name<A, B> {
            support_from_f64!();

            fn support_f64(&self, direction: Vec3) -> Vec3 {
                $combine(
                    self.first.support_f64(direction),
                    self.second.support_f64(direction),
                    direction,
                )
            }

            fn structure(&self) -> Structure<'_> {
                Structure::$name([&self.first, &self.second])
            }
        }
    };
}

combinator!(Minkowski, sum);
combinator!(Hull, further);

fn sum(first: Vec3, second: Vec3, _: Vec3) -> Vec3 {
    // Only thousands of nested sums of the largest shapes come near this; it keeps results finite.
    const LIMIT: Vec3 = Vec3::splat(1e3 * crate::limits::MAX_COORDINATE as f64);
    (first + second).min(LIMIT).max(-LIMIT)
}

fn further(first: Vec3, second: Vec3, direction: Vec3) -> Vec3 {
    super::segment::segment_support(&[first, second], direction)
}
