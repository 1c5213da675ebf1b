//! A ball, a capsule, a box or a hull meets each prop: the `intersects/`, `distance/`, `closest/`,
//! `penetration/`, `sweep/` and `spin/` rows.

use graze3d::nalgebra::Vector3;
use graze3d::{Motion, Object, SweepHit};
use parry3d::math::{Pose, Vector};
use parry3d::query::{
    self, ClosestPoints, ContactManifold, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, ShapeCastOptions,
};
use parry3d::shape::Shape;

use crate::judge;
use crate::props::{self, Prop};
use crate::random::Random;
use crate::report::{Report, Timing, close, faster_route, race_judged};
use crate::shapes::{self, Twin, placed, vector};

const ROUNDS: usize = 11;

#[derive(Clone)]
struct Case<'a> {
    mover: Object,
    pose: Pose,
    prop: &'a (Object, Pose),
    step: Vector3<f32>,
    spin: Vector3<f32>,
}

/// A prop, and the shape that meets it, scaled to the prop's unit.
struct Meeting<'a> {
    prop: &'a Prop,
    twin: &'a Twin,
    theirs: Box<dyn Shape>,
}

/// None if parry has no such query.
type Row = fn(&Meeting<'_>, &mut Random) -> Option<(Timing, f64)>;

pub fn run(report: &mut Report) {
    let rows: [(&str, Row); 6] = [
        ("intersects/", intersects),
        ("distance/", distance),
        ("closest/", closest),
        ("penetration/", penetration),
        ("sweep/", sweep),
        ("spin/", spin),
    ];
    if !rows.iter().any(|(family, _)| report.wants_family(family)) {
        return;
    }
    let (props, mut twins) = (props::special(report), shapes::all(&mut report.random()));
    twins.retain(|twin| ["sphere", "capsule", "cuboid", "hull16"].contains(&twin.name));
    for (family, measure) in rows {
        for (prop, twin) in props.iter().flat_map(|prop| twins.iter().map(move |twin| (prop, twin)))
        {
            let name = format!("{family}{}-{}", prop.name, twin.name);
            let theirs = twin.theirs.scale_dyn(Vector::splat(prop.unit), 0).expect("a valid scale");
            if report.wants(&name)
                && let Some(result) = measure(&Meeting { prop, twin, theirs }, &mut report.random())
            {
                report.row(&name, result);
            }
        }
    }
}

impl<'a> Meeting<'a> {
    /// Fewer cases where each takes long.
    fn count(&self) -> usize {
        if self.prop.theirs.as_trimesh().is_some() { 330 } else { 1100 }
    }

    /// The mover is within `units` of the surface, and heads roughly for it.
    fn case(&self, units: f32, random: &mut Random) -> Case<'a> {
        let (place, position) = self.prop.near(units, random);
        let (mut mover, pose) = placed(&self.twin.ours, position, random.orientation());
        mover.set_scale([self.prop.unit; 3]).expect("a valid scale");
        let prop = &self.prop.places[place];
        let toward = prop.0.nearest_point(position).expect("a valid point").point.coords - position;
        let step = toward + random.direction() * self.prop.unit;
        Case { mover, pose, prop, step, spin: random.direction() }
    }

    fn apart(&self, count: usize, random: &mut Random) -> Vec<Case<'a>> {
        let cases = std::iter::repeat_with(|| self.case(3.0, random));
        cases.filter(|case| !case.mover.intersects(&case.prop.0)).take(count).collect()
    }

    /// As a game meets them: about a hundredth of the mover deep.
    fn touching(&self, random: &mut Random) -> Vec<Case<'a>> {
        let mut cases = self.apart(self.count(), random);
        for case in &mut cases {
            let closest = case.mover.closest_points(&case.prop.0);
            let gap = closest.second - closest.first;
            let step = gap * (1.0 + 0.01 * self.prop.unit / gap.norm().max(1e-9));
            case.mover.set_position(case.mover.position() + step).expect("a valid position");
            case.pose.translation += vector(step);
        }
        cases
    }

    /// Races two answers that are a length or a time, in units of `scale`.
    fn race<A>(
        &self,
        cases: &[Case<'a>],
        scale: f32,
        ours: impl Fn(&Case<'a>) -> A,
        value: impl Fn(&A) -> Option<f32>,
        mut theirs: impl FnMut(&Case<'a>) -> Result<Option<f32>, query::Unsupported>,
        is_right: impl Fn(&Case<'a>, &A) -> bool,
    ) -> Option<(Timing, f64)> {
        theirs(&cases[0]).ok()?;
        let agree = |ours: &A, theirs: &Option<f32>| close(value(ours), *theirs, scale);
        Some(race_judged(cases, ROUNDS, ours, |case| theirs(case).ok()?, agree, is_right))
    }

    /// The judge's distance to the prop with the mover at `pose`, up to `limit`.
    fn gap(&self, case: &Case<'_>, pose: &Pose, limit: f32) -> f32 {
        judge::gap((&*self.theirs, pose), (&*self.prop.theirs, &case.prop.1), limit)
    }

    fn is_distance(&self, case: &Case<'_>, distance: f32) -> bool {
        let gap = self.gap(case, &case.pose, 1.1 * distance + 0.01 * self.prop.unit);
        close(Some(distance), Some(gap), self.prop.unit)
    }

    fn is_first_contact(
        &self,
        case: &Case<'_>,
        spin: Vector3<f32>,
        hit: &Option<SweepHit>,
    ) -> bool {
        let (motion, slack) = (case.motion(spin), 3e-3 * self.prop.unit);
        let gap = |t| self.gap(case, &motion.position_at_time(t), slack);
        judge::is_first_contact(gap, hit.map(|hit| hit.t), slack)
    }
}

fn intersects(meeting: &Meeting<'_>, random: &mut Random) -> Option<(Timing, f64)> {
    let (mover, prop) = (&*meeting.theirs, &*meeting.prop.theirs);
    meeting.race(
        &(0..meeting.count()).map(|_| meeting.case(1.5, random)).collect::<Vec<_>>(),
        1.0,
        |case| case.mover.intersects(&case.prop.0),
        |&touch| touch.then_some(0.0),
        |case| {
            Ok(query::intersection_test(&case.pose, mover, &case.prop.1, prop)?
                .intersecting
                .then_some(0.0))
        },
        |case, &touch| touch == (meeting.gap(case, &case.pose, 1e-3 * meeting.prop.unit) == 0.0),
    )
}

fn distance(meeting: &Meeting<'_>, random: &mut Random) -> Option<(Timing, f64)> {
    let (mover, prop) = (&*meeting.theirs, &*meeting.prop.theirs);
    meeting.race(
        &meeting.apart(meeting.count(), random),
        meeting.prop.unit,
        |case| case.mover.distance(&case.prop.0),
        |&distance| Some(distance),
        |case| Ok(Some(query::distance(&case.pose, mover, &case.prop.1, prop)?.distance)),
        |case, &distance| meeting.is_distance(case, distance),
    )
}

fn closest(meeting: &Meeting<'_>, random: &mut Random) -> Option<(Timing, f64)> {
    let (mover, prop) = (&*meeting.theirs, &*meeting.prop.theirs);
    meeting.race(
        &meeting.apart(meeting.count(), random),
        meeting.prop.unit,
        |case| case.mover.closest_points(&case.prop.0),
        |closest| Some(closest.distance),
        |case| match query::closest_points(&case.pose, mover, &case.prop.1, prop, f32::MAX)? {
            ClosestPoints::WithinMargin(first, second) => Ok(Some(first.distance(second))),
            _ => Ok(Some(0.0)),
        },
        |case, closest| meeting.is_distance(case, closest.distance),
    )
}

fn penetration(meeting: &Meeting<'_>, random: &mut Random) -> Option<(Timing, f64)> {
    let (mover, prop, unit) = (&*meeting.theirs, &*meeting.prop.theirs, meeting.prop.unit);
    let cases = meeting.touching(random);
    let ours = |case: &Case<'_>| case.mover.penetration(&case.prop.0);
    let depth = |found: &Option<graze3d::Penetration>| found.map(|found| found.depth);
    let is_right = |case: &Case<'_>, found: &Option<graze3d::Penetration>| {
        let Some(found) = found else { return meeting.gap(case, &case.pose, unit) > 0.0 };
        let (piece, at) = judge::piece(prop, &case.prop.1, found.second_part, found.second_child);
        let depth = judge::depth([(mover, &case.pose), (&*piece, &at)], found.normal.cast());
        close(Some(found.depth), Some(depth), unit)
    };
    let contact = |case: &Case<'_>| {
        Ok(query::contact(&case.pose, mover, &case.prop.1, prop, 0.0)?.map(|found| -found.dist))
    };
    let (mut manifolds, mut workspace) = (Vec::<ContactManifold<(), ()>>::new(), None);
    let by_manifolds = |case: &Case<'_>| {
        manifolds.iter_mut().for_each(ContactManifold::clear);
        let relative = case.prop.1.inv_mul(&case.pose);
        DefaultQueryDispatcher.contact_manifolds(
            &relative,
            prop,
            mover,
            0.0,
            &mut manifolds,
            &mut workspace,
        )?;
        let depths = manifolds.iter().filter_map(|one| Some(-one.find_deepest_contact()?.dist));
        Ok(depths.reduce(f32::max))
    };
    let routes = [
        meeting.race(&cases, unit, ours, depth, contact, is_right),
        meeting.race(&cases, unit, ours, depth, by_manifolds, is_right),
    ];
    routes.into_iter().flatten().reduce(faster_route)
}

fn sweep(meeting: &Meeting<'_>, random: &mut Random) -> Option<(Timing, f64)> {
    let (mover, prop) = (&*meeting.theirs, &*meeting.prop.theirs);
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    meeting.race(
        &meeting.apart(meeting.count(), random),
        1.0,
        |case| case.mover.sweep(&Motion::linear(case.step).ok()?, &case.prop.0),
        |hit| hit.map(|hit| hit.t),
        |case| {
            let (step, still) = (vector(case.step), Vector::ZERO);
            let hit =
                query::cast_shapes(&case.pose, step, mover, &case.prop.1, still, prop, options);
            Ok(hit?.map(|hit| hit.time_of_impact))
        },
        |case, hit| meeting.is_first_contact(case, Vector3::zeros(), hit),
    )
}

impl Case<'_> {
    fn motion(&self, spin: Vector3<f32>) -> NonlinearRigidMotion {
        NonlinearRigidMotion::new(self.pose, Vector::ZERO, vector(self.step), vector(spin))
    }
}

/// A sweep that also turns by a radian.
fn spin(meeting: &Meeting<'_>, random: &mut Random) -> Option<(Timing, f64)> {
    let (mover, prop) = (&*meeting.theirs, &*meeting.prop.theirs);
    meeting.race(
        &meeting.apart(meeting.count() / 5, random),
        1.0,
        |case| {
            let motion = Motion::linear(case.step).ok()?.with_rotation(case.spin, 1.0).ok()?;
            case.mover.sweep(&motion, &case.prop.0)
        },
        |hit| hit.map(|hit| hit.t),
        |case| {
            let (motion, still) =
                (case.motion(case.spin), NonlinearRigidMotion::constant_position(case.prop.1));
            let hit = query::cast_shapes_nonlinear(&motion, mover, &still, prop, 0.0, 1.0, true);
            Ok(hit?.map(|hit| hit.time_of_impact))
        },
        |case, hit| meeting.is_first_contact(case, case.spin, hit),
    )
}
