//! The moves that a few planes allow.

use smallvec::SmallVec;

use crate::math::Vec3;

/// More than this many surfaces at one spot push out the oldest.
const CAPACITY: usize = 8;
/// How far a move may cross a plane, relative to its length. Normals come rounded to `f32`.
const SLACK: f64 = 1e-6;
/// Normals that span less than this area or volume meet nowhere that can be trusted.
const PARALLEL: f64 = 1e-4;

/// Allows the moves that go at least `least` along the unit `normal`.
#[derive(Clone, Copy, Debug)]
struct Constraint {
    normal: Vec3,
    least: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Planes(SmallVec<[Constraint; CAPACITY]>);

impl Planes {
    pub(crate) fn add(&mut self, normal: Vec3, least: f64) {
        if self.0.len() == CAPACITY {
            self.0.remove(0);
        }
        self.0.push(Constraint { normal, least });
    }

    pub(crate) fn normals(&self) -> impl Iterator<Item = Vec3> {
        self.0.iter().map(|plane| plane.normal)
    }

    /// The move nearest `wish` that planes through the origin allow.
    pub(crate) fn deflect(&self, wish: Vec3) -> Vec3 {
        if self.normals().all(|normal| normal.dot(wish) >= 0.0) {
            return wish;
        }
        self.nearest(wish, 0.0)
            .filter(|allowed| allowed.length() > SLACK * wish.length())
            .unwrap_or(Vec3::ZERO)
    }

    /// The move nearest `wish` that clears every plane by `clearance`. It lies on at most three
    /// of them, and there are few enough to try every choice.
    pub(crate) fn nearest(&self, wish: Vec3, clearance: f64) -> Option<Vec3> {
        let lack = |plane: &Constraint| plane.least + clearance - plane.normal.dot(wish);
        let mut best = None::<Vec3>;
        let mut offer = |change: Vec3| {
            let slack = SLACK * (wish.length() + change.length());
            if best.is_none_or(|best| change.length_squared() < best.length_squared())
                && self.0.iter().all(|plane| plane.normal.dot(change) >= lack(plane) - slack)
            {
                best = Some(change);
            }
        };
        // The change that makes up each lack along its own normal, by Cramer's rule.
        let meet = |[a, b, c]: [Vec3; 3], lacks: [f64; 3]| {
            let volume = a.dot(b.cross(c));
            (volume.abs() > PARALLEL).then(|| {
                (b.cross(c) * lacks[0] + c.cross(a) * lacks[1] + a.cross(b) * lacks[2]) / volume
            })
        };
        offer(Vec3::ZERO);
        for (index, a) in self.0.iter().enumerate() {
            offer(a.normal * lack(a));
            for (index, b) in self.0[..index].iter().enumerate() {
                let crease = a.normal.cross(b.normal).unit_or_up();
                let thirds = self.0[..index].iter().map(|c| (c.normal, lack(c)));
                (thirds.chain([(crease, 0.0)]))
                    .filter_map(|c| meet([a.normal, b.normal, c.0], [lack(a), lack(b), c.1]))
                    .for_each(&mut offer);
            }
        }
        best.map(|change| wish + change)
    }
}
