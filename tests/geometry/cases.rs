//! Seeded pairs, rays and sweeps, crowded where solvers go wrong.

use graze3d::nalgebra::Vector3;

use crate::model::{Form, Model};
use crate::random::Random;
use crate::vector::{AXES, Vector, ZERO, wide};

/// What is hard about a case's shapes and placements. Each family meets every kind of contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Plain,
    /// Sizes in quarters, and axes along the world's, so that ties are exact.
    Aligned,
    /// Both turned alike, or all but.
    Parallel,
    Scaled,
    Sheared,
    Margins,
    Combined,
    /// Nearly balls, which give a search for the depth nothing to hold on to.
    Round,
    SizeRatio,
    Thin,
    Degenerate,
    Tiny,
    Huge,
    Far,
    LargePolytope,
}

pub const FAMILIES: [Family; 15] = {
    use Family::*;
    [
        Plain,
        Aligned,
        Parallel,
        Scaled,
        Sheared,
        Margins,
        Combined,
        Round,
        SizeRatio,
        Thin,
        Degenerate,
        Tiny,
        Huge,
        Far,
        LargePolytope,
    ]
};

pub struct Maker {
    pub random: Random,
    /// The family, and at times a second one.
    families: [Family; 2],
    /// Whether the second model is a mesh, and at times the first too.
    pub makes_meshes: bool,
}

fn rounded(vector: Vector) -> Vector {
    wide(vector.narrow())
}

impl Maker {
    pub fn new(family: Family, seed: u64) -> Self {
        let mut random = Random(Random(seed << 8 | family as u64).bits());
        let other = FAMILIES[..14].get(random.below(28)).copied().unwrap_or(family);
        Self { random, families: [family, other], makes_meshes: false }
    }

    fn is(&self, family: Family) -> bool {
        self.families.contains(&family)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.random.below(count) == 0
    }

    pub fn between(&mut self, low: f32, high: f32) -> f64 {
        self.random.between(low, high).into()
    }

    /// Ten to a power in this range.
    pub fn power(&mut self, low: f32, high: f32) -> f64 {
        libm::exp10(self.between(low, high))
    }

    fn sign(&mut self) -> f64 {
        if self.one_in(2) { 1.0 } else { -1.0 }
    }

    pub fn direction(&mut self) -> Vector {
        wide(self.random.direction()).unit()
    }

    fn length(&mut self, size: f64) -> f32 {
        let share = if self.is(Family::Degenerate) && self.one_in(2) {
            0.0
        } else if self.is(Family::Thin) && self.one_in(2) {
            self.power(-5.0, -1.5)
        } else if self.is(Family::Aligned) {
            (1 + self.random.below(8)) as f64 / 4.0
        } else {
            self.between(0.2, 2.0)
        };
        (share * size) as f32
    }

    fn points(&mut self, count: usize, size: f64) -> Form {
        let half = [(); 3].map(|()| self.length(size));
        let (is_round, is_turned) = (count > 30 && !self.one_in(3), self.one_in(3));
        let turn = self.random.orientation();
        let mut points: Vec<[f32; 3]> = Vec::new();
        for _ in 0..count {
            let mut point =
                if is_round { self.random.direction() } else { self.random.in_cube(1.0) };
            if self.is(Family::Aligned) && !is_round {
                point = point.map(|value| (value * 2.0).round() / 2.0);
            }
            let point = point.component_mul(&Vector3::from(half));
            points.push(if is_turned { turn * point } else { point }.into());
        }
        if self.is(Family::Degenerate) && self.one_in(2) {
            points[0] = points[count - 1];
        }
        Form::Points(points)
    }

    /// A form about a unit in size, with no second family.
    pub fn unit_form(mut self, nesting: usize) -> Form {
        self.families[1] = self.families[0];
        self.form(1.0, nesting)
    }

    fn form(&mut self, size: f64, nesting: usize) -> Form {
        if nesting > 0 {
            let (share, below) = (self.power(-1.0, 0.0), self.random.below(nesting));
            let both = Box::new([self.form(size, below), self.form(size * share, 0)]);
            return if self.one_in(2) { Form::Minkowski(both) } else { Form::Hull(both) };
        }
        let [a, b, c] = [(); 3].map(|()| self.length(size));
        if self.is(Family::LargePolytope) && !self.one_in(3) {
            let count = self.power(1.5, 3.0) as usize;
            return self.points(count, size);
        }
        if self.is(Family::Round) && !self.one_in(4) {
            let short = b * self.power(-3.0, 0.0) as f32;
            return if self.one_in(3) { Form::Capsule(a, short) } else { Form::Sphere(a) };
        }
        match self.random.below(15) {
            0 | 1 => Form::Sphere(a),
            2..=4 => Form::Cuboid([a, b, c]),
            5 | 6 => Form::Cylinder(a, b),
            7 | 8 => Form::Cone(a, b),
            9 | 10 => Form::Capsule(a, b),
            11 | 12 => {
                let count = 1 + self.random.below(3);
                self.points(count, size)
            }
            _ => {
                let count = 4 + self.random.below(20);
                self.points(count, size)
            }
        }
    }

    /// A sheet of 3 by 3 vertices that is flat, creased or crumpled.
    fn mesh(&mut self, size: f64) -> Form {
        let ([width, height, depth], style) =
            ([(); 3].map(|()| self.length(size)), self.random.below(5));
        let vertex = |at: usize| {
            let [x, z] = [at % 3, at / 3].map(|line| line as f32 - 1.0);
            let noise = self.random.between(-1.0, 1.0);
            [x * width, height * [0.0, x.abs(), x.max(0.0), noise * 0.01, noise][style], z * depth]
        };
        let halves = |least: u32| [[0, 3, 1], [1, 3, 4]].map(|half| half.map(|at| least + at));
        Form::Mesh(
            (0..9).map(vertex).collect(),
            [0, 1, 3, 4].into_iter().flat_map(halves).collect(),
        )
    }

    fn rotation(&mut self) -> [Vector; 3] {
        if self.is(Family::Aligned) {
            let first = self.random.below(3);
            let [x, y] = [first, (first + 1) % 3].map(|axis| AXES[axis] * self.sign());
            return [x, y, x.cross(y)];
        }
        let x = self.direction();
        let y = self.direction().across(x).unit();
        [x, y, x.cross(y)]
    }

    fn model(&mut self, size: f64, mut columns: [Vector; 3]) -> Model {
        let nests = self.is(Family::Combined) && !self.one_in(4)
            || self.is(Family::Round) && self.one_in(3);
        let form = self.form(size, if nests { 2 } else { 0 });
        if self.is(Family::Round) && self.one_in(2) {
            let spread = self.power(-7.0, -0.5);
            columns = columns.map(|column| column * (1.0 + spread * self.between(-1.0, 1.0)));
        }
        if self.is(Family::Scaled) || self.is(Family::Sheared) {
            let (uniform, varies) = (self.power(-0.7, 0.7), !self.one_in(4));
            let mut factor = || self.sign() * if varies { self.power(-1.0, 1.0) } else { uniform };
            columns = columns.map(|column| column * factor());
        }
        if self.is(Family::Sheared) {
            let mut lean = |to: usize, from: usize| {
                let amount = self.between(-2.0, 2.0) * columns[to].length();
                columns[to] = columns[to] + columns[from].unit() * amount;
            };
            [(2, 1), (2, 0), (1, 0)].into_iter().for_each(|(to, from)| lean(to, from));
        }
        let has_margin = if self.is(Family::Margins) { !self.one_in(4) } else { self.one_in(8) };
        let margin = if has_margin { (size * self.power(-3.0, 0.5)) as f32 } else { 0.0 };
        let columns = columns.map(rounded);
        Model { form, columns, position: ZERO, margin: margin.into(), is_custom: false }
    }

    /// Two models, of which only the second has its position yet, and the smaller one's size.
    pub fn models(&mut self) -> (Model, Model, f64) {
        let mut size = 1.0;
        if self.is(Family::Tiny) {
            size = self.power(-7.0, -2.0);
        } else if self.is(Family::Huge) && !self.is(Family::SizeRatio) && !self.is(Family::Far) {
            size = self.power(2.0, 6.0);
        }
        let ratio = if self.is(Family::SizeRatio) { self.power(1.0, 6.0) } else { 1.0 };
        let small = size / ratio.powf(self.between(0.0, 1.0));
        let sizes = if self.one_in(2) { [small, small * ratio] } else { [small * ratio, small] };
        let own = self.rotation();
        let mut other = self.rotation();
        if self.is(Family::Parallel) {
            let tilt = if self.one_in(2) { 0.0 } else { self.power(-7.0, -2.0) };
            let y = (own[1] + self.direction() * tilt).unit();
            let x = if self.one_in(2) { own[0] } else { self.direction() }.across(y).unit();
            other = [x, y, x.cross(y)];
        }
        let (mut first, mut second) = (self.model(sizes[0], own), self.model(sizes[1], other));
        if ratio == 1.0 && self.one_in(8) {
            first.form = second.form.clone();
        }
        if self.makes_meshes {
            second.form = self.mesh(sizes[1]);
            if self.one_in(6) {
                first.form = self.mesh(sizes[0]);
            }
        }
        if self.is(Family::Far) {
            second.position = rounded(self.direction() * (size * self.power(2.0, 6.0)));
        } else if !self.is(Family::Aligned) && self.one_in(2) {
            second.position = rounded(self.direction() * (small * 3.0));
        }
        (first, second, small)
    }

    /// Often the normal of a face, of a round side or of two crossed edges.
    fn normal(&mut self, models: [&Model; 2]) -> Vector {
        let mut edge = |side: usize| match &models[side].form {
            Form::Points(points) if points.len() <= 4 => {
                let [a, b] = [(); 2].map(|()| wide(points[self.random.below(points.len())]));
                models[side].turned(b - a)
            }
            _ => models[side].columns[self.random.below(3)],
        };
        let edges = [edge(0), edge(0), edge(1), edge(1)];
        let normal = match self.random.below(6) {
            0 => edges[0].cross(edges[1]),
            1 | 2 => edges[2].cross(edges[3]),
            3 => edges[0].cross(edges[2]),
            4 => edges[self.random.below(4)].cross(self.direction()),
            _ => ZERO,
        };
        if normal == ZERO { self.direction() } else { normal.unit() * self.sign() }
    }

    /// A point of the face, edge or corner that looks along `normal`, from the position.
    fn touch_point(&mut self, model: &Model, normal: Vector) -> Vector {
        let mut point = model.support(normal);
        for _ in 0..self.random.below(5) {
            let corner = model.support(normal + self.direction() * 1e-9);
            let share = if self.is(Family::Aligned) { 0.5 } else { self.between(0.0, 1.0) };
            point = point + (corner - point) * share;
        }
        point + normal * model.margin
    }

    /// Where `first` touches `second`, and the normal there.
    fn contact(&mut self, first: &Model, second: &Model) -> (Vector, Vector) {
        let [first, second] = &[first, second].map(|model| {
            let mut pieces = model.pieces();
            pieces.swap_remove(if pieces.len() > 1 { self.random.below(pieces.len()) } else { 0 })
        });
        let normal = self.normal([first, second]);
        let offset = self.touch_point(second, normal) - self.touch_point(first, -normal);
        (second.position + offset, normal)
    }

    /// Touching, grazing, shallow or plain, either way.
    fn clearance(&mut self, size: f64) -> f64 {
        let share = [0.0, self.power(-7.5, -4.0), self.power(-4.0, -1.0), self.power(-1.0, 0.5)];
        share[self.random.below(4)] * size * self.sign()
    }

    pub fn pair(&mut self) -> (Model, Model) {
        let (mut first, second, size) = self.models();
        let (touching, normal) = self.contact(&first, &second);
        let inner = self.random.below(if self.is(Family::Round) { 5 } else { 12 });
        first.position = rounded(match inner {
            0 => second.position,
            1 => second.position + second.columns[1] * f64::from(self.length(size)),
            2 => second.position + self.direction() * (size * self.power(-4.0, 0.0)),
            3 => second.position + (touching - second.position) * self.between(0.0, 1.0),
            _ => touching + normal * self.clearance(size),
        });
        (first, second)
    }

    /// A mover, which is a point for a ray, its target and its motion.
    pub fn cast(&mut self, is_ray: bool) -> (Model, Model, Vector) {
        let (mut first, second, size) = self.models();
        if is_ray {
            first = Model::point(ZERO);
        }
        let (touching, normal) = self.contact(&first, &second);
        let along = self.direction().across(normal).unit();
        let axis = second.columns[self.random.below(3)].unit() * self.sign();
        let heading = match self.random.below(7) {
            0 => -normal,
            1 => along,
            2 => along - normal * self.power(-6.0, -1.0),
            3 => axis,
            4 => self.direction(),
            _ => along * self.between(0.0, 2.0) - normal,
        };
        let aim = match self.random.below(4) {
            0 => second.position + second.middle() - first.middle(),
            1 => touching,
            _ => touching + normal * self.clearance(size),
        };
        let span = (first.reach() + second.reach()).max(size);
        let run_up = match self.random.below(8) {
            0 => 0.0,
            1 => (span * self.power(1.0, 5.0)).min(1e9),
            2 | 3 => size * self.power(-3.0, 1.0),
            _ => span * self.between(1.0, 4.0),
        };
        let beyond = match self.random.below(8) {
            0 => 0.0,
            1 => -run_up * self.power(-5.0, 0.0),
            _ => (run_up + span) * self.between(0.0, 2.0),
        };
        first.position = rounded(aim - heading.unit() * run_up);
        (first, second, rounded(heading.unit() * (run_up + beyond)))
    }
}
