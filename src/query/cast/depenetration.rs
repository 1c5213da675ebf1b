//! The short move that frees an object from many pieces at once, and the planes that hold it there.
//!
//! One piece's own way out may lead into the next, across an internal edge. But whatever an object
//! meets first, coming from a free place, is a real face or edge. So this finds any free place
//! nearby, and sweeps back from it, sliding on what it meets.

use super::linear::{Linear, is_endless, shifted};
use super::touch::{Ask, snap_to_face};
use crate::math::{Each, Vec3, max};
use crate::motion::Motion;
use crate::query::midphase::MidPhase;
use crate::query::narrow::separate;
use crate::query::pair::Pair;
use crate::shape::{Core, Piece, Placed};
use crate::solver::{Planes, Request};

/// Gives the pairs that could come within a distance (the second argument) by a time (the first).
/// Each has a key, which breaks ties. The visitor gives the new limit on the time.
pub(crate) type Obstacles<'a> = &'a dyn Fn(f64, f64, &mut dyn FnMut(usize, &Pair<'_>) -> f64);

const MAX_PUSHES: u32 = 12;
const MAX_SWEEPS: usize = 6;
/// The longest way out, relative to the deepest overlap. A cone's tip that is sunk at a seam gets
/// out of each side sooner than out of both.
const MAX_DETOUR: f64 = 8.0;
/// The margin, relative to the smaller object, that shows whether a mesh is sunk in seams.
const THICKENING: f64 = 0.02;
/// A free drop of this share of a lift shows that the lift ended on the wrong planes.
const FAR_DROP: f64 = 0.05;
/// A surface is behind a push if the cosine between that and its normal is above this.
const BEHIND: f64 = 0.1;
/// The gap that is kept on the way back, in tolerances, so that each sweep starts apart.
const HAIR: f64 = 8.0;

/// The objects as they stand at one time of a sweep.
pub(super) struct Standing<'a> {
    pub(super) obstacles: Obstacles<'a>,
    pub(super) motions: [&'a Motion; 2],
    pub(super) t: f64,
    /// An offset of the first object, and more margin for it.
    pub(super) offset: Vec3,
    pub(super) margin: f64,
}

#[expect(clippy::large_enum_variant, reason = "a sweep must not allocate")]
pub(super) enum Depenetration {
    /// No overlap is more than a rounding.
    Free,
    Found {
        lift: Vec3,
        planes: Planes,
    },
    /// There is no room nearby.
    Wedged {
        depth: f64,
    },
}

#[derive(Clone, Copy)]
struct PieceOverlap {
    normal: Vec3,
    depth: f64,
    tolerance: f64,
}

/// Whether pieces with no thickness may be sunk in the very seams between others, and so overlap
/// none of them by anything.
pub(super) fn may_stand_in_seam(pair: &Pair<'_>) -> bool {
    let is_thin = |body: &Placed<'_>| {
        body.convex().is_some_and(|convex| {
            convex.radius == 0.0 && matches!(convex.core, Core::Segment(_) | Core::Triangle(_))
        })
    };
    pair.has_two_composites()
        || is_thin(&pair.first)
        || is_thin(&pair.second) && pair.first.kind.is_composite()
}

impl Standing<'_> {
    /// A way out that is no longer than `short` is never too long.
    pub(super) fn depenetrate(&self, short: f64) -> Depenetration {
        self.search(short, 0.0)
    }

    /// [`Self::depenetrate`] for what [`may_stand_in_seam`], which is thickened until a free
    /// place is found.
    pub(super) fn depenetrate_seams(&self) -> Depenetration {
        self.search(0.0, THICKENING)
    }

    fn search(&self, short: f64, thickening: f64) -> Depenetration {
        let Some(deepest) = self.deepest(Vec3::ZERO, thickening) else {
            return Depenetration::Free;
        };
        let longest = max(MAX_DETOUR * deepest.depth, short);
        let (mut at, mut overlap) = (Vec3::ZERO, deepest);
        for push in 0..MAX_PUSHES {
            // Pushing further than needed ends the back and forth between the sides of a seam.
            at += overlap.normal * (overlap.depth * (1.0 + f64::from(push) / 2.0));
            if at.length() > 4.0 * longest {
                break;
            }
            if let Some(next) = self.deepest(at, thickening) {
                overlap = next;
                continue;
            }
            let mut planes = Planes::default();
            if push > 0 || thickening > 0.0 {
                at = self.slide_back(at, HAIR * deepest.tolerance, &mut planes);
                at = self.drop_back(at, &mut planes);
            } else {
                planes.add(deepest.normal, deepest.depth);
            }
            if at.length() <= longest {
                return Depenetration::Found { lift: at, planes };
            }
            break;
        }
        Depenetration::Wedged { depth: deepest.depth }
    }

    /// Moves from the free place `at` as near to no offset as the `planes` on the way allow.
    fn slide_back(&self, mut at: Vec3, hair: f64, planes: &mut Planes) -> Vec3 {
        // Aiming askew keeps a corner from landing exactly on the edge that it was sunk in.
        let mut target = at.cross(Vec3::SLANT) / 64.0;
        for _ in 0..MAX_SWEEPS {
            let Some((share, normal)) = self.first_block(at, target - at) else {
                if planes.normals().next().is_some() || target == Vec3::ZERO {
                    return target;
                }
                (at, target) = (target, Vec3::ZERO);
                continue;
            };
            at = at.lerp(target, share);
            planes.add(normal, normal.dot(at));
            match planes.nearest(Vec3::ZERO, hair).or_else(|| planes.nearest(Vec3::ZERO, 0.0)) {
                Some(nearest) => target = nearest,
                None => break,
            }
        }
        at
    }

    /// Goes on straight toward no offset. Aiming askew lands on the rim of a pit that fits exactly.
    fn drop_back(&self, at: Vec3, planes: &mut Planes) -> Vec3 {
        let Some((share, normal)) = self.first_block(at, -at) else { return Vec3::ZERO };
        if share < FAR_DROP {
            return at;
        }
        *planes = Planes::default();
        planes.add(normal, normal.dot(at) * (1.0 - share));
        at * (1.0 - share)
    }

    /// Gives the pairs with the first object moved by `offset`, if it can move `further` as well.
    fn each_pair(&self, offset: Vec3, further: f64, visit: &mut dyn FnMut(&Pair<'_>)) {
        let offset = self.offset + offset;
        (self.obstacles)(self.t, offset.length() + further + self.margin, &mut |_, pair| {
            let [first, second] = [(pair.first, 0), (pair.second, 1)].each(|(body, index)| {
                let map = self.motions[index].map(body.frame.translation, self.t);
                Placed { frame: map.after(&body.frame), ..body }
            });
            let first = Placed { margin: first.margin + self.margin, ..shifted(&first, offset) };
            visit(&Pair { first, second, ..*pair });
            self.t
        });
    }

    /// The deepest overlap that is more than a rounding.
    fn deepest(&self, offset: Vec3, thickening: f64) -> Option<PieceOverlap> {
        let mut deepest = None::<PieceOverlap>;
        self.each_pair(offset, 0.0, &mut |pair| {
            let margin = if may_stand_in_seam(pair) { thickening * pair.size } else { 0.0 };
            let first = Placed { margin: pair.first.margin + margin, ..pair.first };
            let max_error = pair.sweep_error(true);
            let mut request = Request { max_error, depth: true, ..pair.request(-pair.tolerance) };
            // What a push leaves behind it is not due to the rounding of positions. It shows that
            // the push was out of an internal edge.
            let slack = |normal: Vec3| {
                let is_behind = normal.dot(offset) > BEHIND * offset.length();
                pair.rounding_along(if is_behind { Vec3::ZERO } else { normal })
            };
            let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
                if let Ok(found) = separate(&first.convex, &second.convex, &request)
                    && -found.lower > slack(found.normal)
                    && deepest.is_none_or(|old| -found.lower > old.depth)
                {
                    let (mut normal, depth) = (found.normal, -found.lower);
                    if !is_endless([first, second]) {
                        snap_to_face(pair, [first, second], Vec3::ZERO, found.lower, &mut normal);
                    }
                    deepest = Some(PieceOverlap { normal, depth, tolerance: pair.tolerance });
                    request.cutoff = found.lower;
                }
                request.cutoff
            };
            MidPhase::near(-pair.tolerance, pair.tolerance, &mut visit).run(&first, &pair.second);
        });
        deepest
    }

    /// The share of `motion` that is free from `offset`, and the normal of what ends it.
    fn first_block(&self, offset: Vec3, motion: Vec3) -> Option<(f64, Vec3)> {
        let motions = [
            &Motion { translation: motion, ..Motion::default() }.blocking_only(),
            &Motion::default(),
        ];
        let mut first = None::<(f64, Vec3)>;
        self.each_pair(offset, motion.length(), &mut |pair| {
            let mut ask = Ask { slides_on: Some(&[]), ..Ask::whole(Some(0.0), 1.0) };
            Linear::new(pair, motions).each_candidate(1.0, &mut |meet| {
                if let Some(hit) = meet(&ask).and_then(|touch| touch.blocking())
                    && first.is_none_or(|(t, _)| hit.t < t)
                {
                    (first, ask.limit) = (Some((hit.t, hit.normal)), hit.t);
                }
                ask.limit
            });
        });
        first
    }
}
