//! The first contact of a convex set that moves in a line, by van den Bergen's GJK ray cast (2004).

use super::Difference;
use super::gjk::{MAX_IDLE_STEPS, MAX_STEPS};
use super::nearest::triangle_weights;
use super::simplex::{Offset, Simplex};
use crate::math::{Each, Vec3, min};

/// The first object moves by `t * motion`, for `t` up to `limit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Travel {
    pub(crate) motion: Vec3,
    pub(crate) limit: f64,
    /// The greatest gap that counts as touching.
    pub(crate) tolerance: f64,
    /// How early a hit may be, relative to the length travelled.
    pub(crate) max_error: f64,
    /// A length beyond which more travel allows no more error.
    pub(crate) size: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Toi {
    pub(crate) t: f64,
    /// Faces the first object. None if the two touch from the start.
    pub(crate) normal: Option<Vec3>,
    /// The point of the second core that is hit.
    pub(crate) second: Vec3,
    /// From there toward the first core. On a round surface it is a step ahead of `normal`, which
    /// is the last direction that was proven to separate the two.
    pub(crate) outward: Option<Vec3>,
}

impl Toi {
    pub(crate) const AT_START: Self = Self::exact(0.0, None, Vec3::ZERO);

    #[inline]
    pub(crate) const fn exact(t: f64, normal: Option<Vec3>, second: Vec3) -> Self {
        Self { t, normal, second, outward: normal }
    }
}

/// Each step advances to a plane that separates the two, so the time found is never late.
/// `start` is a guess at the normal, and is not zero.
pub(crate) fn cast(
    cores: &impl Difference,
    radius: f64,
    start: Vec3,
    travel: &Travel,
) -> Option<Toi> {
    let speed = travel.motion.length();
    let (mut t, mut normal) = (0.0, None);
    let mut nearest = Offset::of(start);
    let mut vertex = cores.support(-start);
    let mut simplex = Simplex::new(vertex);
    let mut idle_steps = 0;
    for step in 0..MAX_STEPS {
        let axis = nearest.axis();
        let separation = axis.dot(vertex.point + travel.motion * t) - radius;
        let advances = separation > travel.tolerance;
        if advances {
            let approach = -axis.dot(travel.motion);
            if approach <= 0.0 || separation - approach * (travel.limit - t) > travel.tolerance {
                return None;
            }
            t = min(t + separation / approach, travel.limit);
            normal = Some(axis);
        }
        let target = travel.motion * -t;
        let next =
            if step == 0 { Offset::of(vertex.point - target) } else { simplex.add(vertex, target) };
        idle_steps = if advances || step == 0 {
            0
        } else {
            idle_steps + usize::from(next.distance >= nearest.distance)
        };
        nearest = next;
        if (nearest.distance - radius <= travel.tolerance) | (idle_steps > MAX_IDLE_STEPS) {
            break;
        }
        let slack = travel.max_error * min(t * speed, travel.size);
        if nearest.distance - radius <= slack {
            let latest = min(t + slack / speed, travel.limit);
            if hits_by(&simplex, &nearest, radius, travel.motion, [t, latest]) {
                break;
            }
        }
        vertex = cores.support(-nearest.direction);
    }
    let witness = simplex.witness(travel.motion * -t);
    let outward = if nearest.distance > radius / 2.0 && radius > travel.tolerance {
        Some(nearest.axis())
    } else {
        normal
    };
    Some(Toi { t, normal, second: witness.first - witness.point, outward })
}

/// Whether the simplex alone proves a hit by the time `latest`. Being close is no proof, since a
/// grazing path can stay close and miss.
#[inline]
fn hits_by(
    simplex: &Simplex,
    nearest: &Offset,
    radius: f64,
    motion: Vec3,
    [now, latest]: [f64; 2],
) -> bool {
    if (nearest.axis() * nearest.distance + motion * (latest - now)).length_squared()
        <= radius * radius
    {
        return true;
    }
    let Some(corners) = simplex.triangle() else { return false };
    let t = now + (nearest.distance - radius) / -nearest.axis().dot(motion);
    let weights = triangle_weights(corners.each(|corner| corner + motion * t));
    (now..=latest).contains(&t)
        && weights.is_some_and(|weights| Vec3::from(weights).smallest() >= 0.0)
}
