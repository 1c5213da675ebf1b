//! The two forms in which a pair of convex pieces reaches the dispatcher.

use crate::math::{Affine, Each, Vec3};
use crate::shape::{Convex, Core, Instance, Primitive, SimdCore};
use crate::solver::Request;

/// Two convex pieces, in the form that each algorithm takes. Each method but the last gives None
/// for pieces that have no such form.
pub(crate) trait Operands: Copy {
    /// Whether the closed forms of placed pieces are yet to be tried.
    const MAY_HAVE_CLOSED_FORM: bool = false;

    /// Whether one is a box, with a fair chance that a face of it settles `request`.
    fn may_rest_on_box(self, request: &Request) -> bool;
    fn boxes(self) -> Option<BoxPair>;
    fn simd(&self) -> Option<SimdPair<'_>>;
    /// Calls `solve` with the pieces as the `f64` solvers take them.
    fn with_pieces<R>(self, solve: impl FnOnce([&Convex<'_>; 2]) -> R) -> R;
}

/// Two cuboids for the box SAT.
pub(crate) struct BoxPair {
    /// Each takes the cube from -1 to 1 to a box.
    pub(super) frames: [Affine; 2],
    pub(super) radii: [f64; 2],
    pub(super) first_is_smaller: bool,
}

/// Two cores for the `f32` solvers.
pub(crate) struct SimdPair<'a> {
    pub(super) cores: [SimdCore<'a>; 2],
    pub(super) radii: [f64; 2],
    /// The two bounding radii, added.
    pub(super) bounding_radius: f32,
    /// Where the cores' origin is, in the frame of the query.
    pub(super) origin: Vec3,
}

/// Two whole objects that are convex, about the position of the smaller. They stay unplaced until
/// an algorithm is chosen, because placing both costs as much as a closed form.
#[derive(Clone, Copy)]
pub(crate) struct Objects<'a>(pub(crate) &'a Instance, pub(crate) &'a Instance);

#[inline]
fn is_box(instance: &Instance) -> bool {
    matches!(instance.geometry.0.primitive(), Some(Primitive::Cuboid(_)))
}

impl Objects<'_> {
    #[inline]
    fn origin(self) -> Vec3 {
        Instance::smaller(self.0, self.1).position()
    }
}

impl Operands for Objects<'_> {
    const MAY_HAVE_CLOSED_FORM: bool = true;

    #[inline]
    fn may_rest_on_box(self, request: &Request) -> bool {
        // A search for a depth costs so much that even a small box is worth a try. The SAT does not.
        let least_ratio =
            if request.depth && !(is_box(self.0) && is_box(self.1)) { 0.5 } else { 4.0 };
        let carries = |block: &Instance, other: &Instance| {
            block.size >= least_ratio * other.size
                && is_box(block)
                && !other.geometry.is_half_space()
        };
        carries(self.1, self.0) || carries(self.0, self.1)
    }

    #[inline]
    fn boxes(self) -> Option<BoxPair> {
        let frame = |instance: &Instance| {
            let Primitive::Cuboid(cuboid) = instance.geometry.0.primitive()? else { return None };
            Some(cuboid.unit_frame(&instance.placement.frame(self.origin())))
        };
        if !(is_box(self.0) && is_box(self.1)) {
            return None;
        }
        Some(BoxPair {
            frames: [frame(self.0)?, frame(self.1)?],
            radii: [self.0.margin, self.1.margin].each(f64::from),
            first_is_smaller: self.0.size < self.1.size,
        })
    }

    #[inline(always)]
    fn simd(&self) -> Option<SimdPair<'_>> {
        let origin = Instance::smaller(self.0, self.1).placement.position;
        let (first, second) = (SimdCore::new(self.0, origin)?, SimdCore::new(self.1, origin)?);
        Some(SimdPair {
            cores: [first.0, second.0],
            radii: [first.1, second.1],
            bounding_radius: self.0.bounding_radius + self.1.bounding_radius,
            origin: Vec3::ZERO,
        })
    }

    #[inline]
    fn with_pieces<R>(self, solve: impl FnOnce([&Convex<'_>; 2]) -> R) -> R {
        let (first, second) = (self.0.placed(self.origin()), self.1.placed(self.origin()));
        solve([&first.piece(0), &second.piece(0)])
    }
}

impl Operands for [&Convex<'_>; 2] {
    #[inline]
    fn may_rest_on_box(self, request: &Request) -> bool {
        request.depth && self.iter().any(|piece| piece.cuboid().is_some())
    }

    #[inline]
    fn boxes(self) -> Option<BoxPair> {
        None
    }

    #[inline(always)]
    fn simd(&self) -> Option<SimdPair<'_>> {
        None
    }

    #[inline]
    fn with_pieces<R>(self, solve: impl FnOnce([&Convex<'_>; 2]) -> R) -> R {
        solve(self)
    }
}

/// Two pieces of composites, for a query that needs no more than its accuracy asks. A compound's
/// leaves and voxels then get the same algorithms as whole objects.
#[derive(Clone, Copy)]
pub(crate) struct Leaves<'a>(pub(crate) [&'a Convex<'a>; 2]);

impl Operands for Leaves<'_> {
    #[inline]
    fn may_rest_on_box(self, request: &Request) -> bool {
        // As for whole objects, two boxes of about one size are left to the SAT.
        let size =
            |convex: &Convex<'_>| Some(convex.cuboid()?.half().largest() * convex.similarity);
        match self.0.each(size) {
            [Some(own), Some(other)] => request.depth && (own >= 4.0 * other || other >= 4.0 * own),
            _ => self.0.may_rest_on_box(request),
        }
    }

    #[inline]
    fn boxes(self) -> Option<BoxPair> {
        let frame = |convex: &Convex<'_>| Some(convex.cuboid()?.unit_frame(convex.frame));
        let frames = [frame(self.0[0])?, frame(self.0[1])?];
        let [own, other] = frames.each(|frame| frame.linear.transpose().abs() * Vec3::splat(1.0));
        let radii = self.0.each(|convex| convex.radius);
        Some(BoxPair { frames, radii, first_is_smaller: own.largest() < other.largest() })
    }

    #[inline(always)]
    fn simd(&self) -> Option<SimdPair<'_>> {
        // Most triangles are settled in a step or two, which would not repay the set-up.
        if self.0.iter().any(|convex| matches!(convex.core, Core::Triangle(_))) {
            return None;
        }
        let origin = match self.0[0].core {
            Core::Local(_) => self.0[0].frame.translation,
            _ => self.0[0].center(),
        };
        let (first, second) = (SimdCore::of(self.0[0], origin)?, SimdCore::of(self.0[1], origin)?);
        let radii = self.0.each(|convex| convex.radius);
        let bounding_radius = first.1 + second.1 + (radii[0] + radii[1]) as f32;
        Some(SimdPair { cores: [first.0, second.0], radii, bounding_radius, origin })
    }

    #[inline]
    fn with_pieces<R>(self, solve: impl FnOnce([&Convex<'_>; 2]) -> R) -> R {
        solve(self.0)
    }
}
