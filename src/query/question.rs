//! The way in for a query on two whole objects.
//!
//! A closed form takes less time than laying a pair and its answer out in memory. So each query gets
//! one small function for each closed form, in which all of that stays in registers.

use super::narrow::{self, Answer, ClosedForm, Objects, with_radii};
use super::pair::Pair;
use crate::accuracy::Accuracy;
use crate::math::Vec3;
use crate::shape::{BuiltIn, Capsule, HalfSpace, Instance, Kind, Primitive, dispatch};
use crate::solver::{Output, Request};

/// What a query needs of the narrow phase, and what it makes of the answer.
pub(crate) trait Question: Copy {
    type Reply;

    fn request(self, pair: &Pair<'_>) -> Request;

    fn reply(self, pair: &Pair<'_>, answer: Answer) -> Self::Reply;

    /// For a pair without a closed form.
    fn search(self, first: &Instance, second: &Instance, accuracy: Accuracy) -> Self::Reply;

    /// From the exact separation of the cores.
    #[inline(always)]
    fn reply_to_form(self, pair: &Pair<'_>, (cores, radii): ClosedForm) -> Self::Reply {
        self.reply(pair, with_radii(cores, radii, &self.request(pair)))
    }

    #[inline]
    fn ask(self, first: &Instance, second: &Instance, accuracy: Accuracy) -> Self::Reply {
        let (own, other, swapped) = match (&first.geometry.0, &second.geometry.0) {
            _ if first.is_ball() => (first, second, false),
            _ if second.is_ball() => (second, first, true),
            (Kind::Convex(_), Kind::HalfSpace(_)) => {
                return over_plane(self, first, second, false, accuracy);
            }
            (Kind::HalfSpace(_), Kind::Convex(_)) => {
                return over_plane(self, second, first, true, accuracy);
            }
            (Kind::Convex(Primitive::Capsule(a)), Kind::Convex(Primitive::Capsule(b))) => {
                return of_capsules(self, first, second, (a, b), accuracy);
            }
            _ => return self.search(first, second, accuracy),
        };
        match &other.geometry.0 {
            Kind::Convex(primitive) => {
                dispatch!(primitive, shape => of_ball(self, own, other, shape.concrete(), swapped, accuracy))
            }
            Kind::HalfSpace(half) => of_ball_and_plane(self, own, other, half, swapped, accuracy),
            Kind::Composite(_) => self.search(first, second, accuracy),
        }
    }
}

#[inline(never)]
fn of_ball<Q: Question>(
    question: Q,
    ball: &Instance,
    other: &Instance,
    shape: &impl BuiltIn,
    swapped: bool,
    accuracy: Accuracy,
) -> Q::Reply {
    solve(
        question,
        [ball, other],
        swapped,
        accuracy,
        #[inline(always)]
        |origin, request| narrow::ball_and_shape([ball, other], shape, origin, request),
    )
}

#[inline(never)]
fn of_ball_and_plane<Q: Question>(
    question: Q,
    ball: &Instance,
    floor: &Instance,
    half: &HalfSpace,
    swapped: bool,
    accuracy: Accuracy,
) -> Q::Reply {
    solve(question, [ball, floor], swapped, accuracy, |origin, _| {
        narrow::ball_over_plane([ball, floor], half, origin)
    })
}

#[inline(never)]
fn over_plane<Q: Question>(
    question: Q,
    body: &Instance,
    floor: &Instance,
    swapped: bool,
    accuracy: Accuracy,
) -> Q::Reply {
    solve(question, [body, floor], swapped, accuracy, |origin, _| {
        narrow::shape_over_plane([body, floor], origin)
    })
}

#[inline(never)]
fn of_capsules<Q: Question>(
    question: Q,
    first: &Instance,
    second: &Instance,
    (a, b): (&Capsule, &Capsule),
    accuracy: Accuracy,
) -> Q::Reply {
    solve(question, [first, second], false, accuracy, |origin, request| {
        narrow::between_capsules([first, second], [a, b], origin, request.tolerance)
    })
}

/// For two objects in the order that `form` takes them, which may be `swapped`.
#[inline(always)]
fn solve<Q: Question>(
    question: Q,
    [own, other]: [&Instance; 2],
    swapped: bool,
    accuracy: Accuracy,
    form: impl FnOnce(Vec3, &Request) -> Option<ClosedForm>,
) -> Q::Reply {
    let (first, second) = if swapped { (other, own) } else { (own, other) };
    let pair = Pair::new(first, second, accuracy);
    let Some((cores, [a, b])) = form(pair.origin, &question.request(&pair)) else {
        return question.search(first, second, accuracy);
    };
    question.reply_to_form(&pair, if swapped { (cores.swapped(), [b, a]) } else { (cores, [a, b]) })
}

/// Asks for the answer itself, of two objects that are convex.
#[derive(Clone, Copy)]
pub(super) struct Separate<'a> {
    pub(super) request: &'a Request,
    pub(super) hint: &'a Option<Vec3>,
    pub(super) output: Output,
}

impl Question for Separate<'_> {
    type Reply = Answer;

    #[inline]
    fn request(self, _: &Pair<'_>) -> Request {
        *self.request
    }

    #[inline]
    fn reply(self, _: &Pair<'_>, answer: Answer) -> Answer {
        answer
    }

    #[inline]
    fn search(self, first: &Instance, second: &Instance, _: Accuracy) -> Answer {
        narrow::search_objects(Objects(first, second), self.request, *self.hint, self.output)
    }
}

/// Asks whether two objects touch.
#[derive(Clone, Copy)]
pub(crate) struct Touches;

impl Question for Touches {
    type Reply = bool;

    #[inline]
    fn request(self, pair: &Pair<'_>) -> Request {
        pair.request(pair.tolerance)
    }

    #[inline]
    fn reply(self, pair: &Pair<'_>, answer: Answer) -> bool {
        answer.is_ok_and(|found| found.separation.upper <= pair.tolerance)
    }

    /// A branch on the answer would cost as much as the arithmetic.
    #[inline(always)]
    fn reply_to_form(self, pair: &Pair<'_>, (cores, [own, other]): ClosedForm) -> bool {
        cores.lower - (own + other) <= pair.tolerance
    }

    #[inline(never)]
    fn search(self, first: &Instance, second: &Instance, accuracy: Accuracy) -> bool {
        if first.inner_balls_overlap(second) {
            return true;
        }
        if let Some(touch) = narrow::boxes_touch(first, second, accuracy.tolerance()) {
            return touch;
        }
        Pair::bounding_spheres_apart(first, second, accuracy).is_none() && {
            let pair = Pair::new(first, second, accuracy);
            self.reply(&pair, pair.search(&self.request(&pair), Output::Bounds))
        }
    }
}
