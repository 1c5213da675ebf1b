//! Random objects of every kind of geometry, each with the convex parts that it should equal.

use graze3d::nalgebra::{Matrix4, Point3, Vector3};
use graze3d::shape::{Compound, Cuboid, HalfSpace, HeightField, Mesh, Polytope, Triangle, Voxels};
use graze3d::{Geometry, Object};

use crate::cases::{Family, Maker};
use crate::model::Custom;
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Convex,
    Combined,
    Custom,
    HalfSpace,
    Triangles,
    Soup,
    Field,
    Compound,
    Nested,
    Voxels,
}

pub const KINDS: [Kind; 10] = {
    use Kind::*;
    [Convex, Combined, Custom, HalfSpace, Triangles, Soup, Field, Compound, Nested, Voxels]
};

/// A convex part as an object of its own, and the numbers that results should name it by.
#[derive(Clone, Debug)]
pub struct Piece {
    pub object: Object,
    pub part: usize,
    pub child: usize,
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub whole: Object,
    pub pieces: Vec<Piece>,
}

impl Sample {
    pub fn new(kind: Kind, random: &mut Random) -> Self {
        let mut form = |nesting| Maker::new(Family::Plain, random.bits() >> 8).unit_form(nesting);
        let sample = match kind {
            Kind::Convex => Self::single(form(0).shape().into()),
            Kind::Combined => Self::single(form(1).shape().into()),
            Kind::Custom => Self::single(Custom(form(0).shape()).into()),
            Kind::HalfSpace => Self::single(HalfSpace::new(random.direction()).unwrap().into()),
            Kind::Triangles => Self::triangles(random, 12),
            Kind::Soup => Self::soup(random),
            Kind::Field => {
                let samples = [2 + random.below(4), 2 + random.below(4)];
                Self::field(random_field(random, samples))
            }
            Kind::Compound => Self::compound(random, &[Kind::Convex, Kind::Custom, Kind::Convex]),
            Kind::Nested => {
                Self::compound(random, &[Kind::Soup, Kind::Compound, Kind::Field, Kind::Voxels])
            }
            Kind::Voxels => {
                let cells = [0; 3].map(|_| 1 + random.below(5));
                Self::voxels(random_voxels(random, cells, 2))
            }
        };
        sample.placed(random)
    }

    fn single(geometry: Geometry) -> Self {
        Self::of(geometry.clone(), [(0, geometry)])
    }

    fn of(whole: impl Into<Geometry>, parts: impl IntoIterator<Item = (usize, Geometry)>) -> Self {
        let piece = |(part, geometry)| Piece { object: Object::new(geometry), part, child: 0 };
        Self { whole: Object::new(whole), pieces: parts.into_iter().map(piece).collect() }
    }

    pub fn triangles(random: &mut Random, count: usize) -> Self {
        let spread = 1.5 / (count as f32).cbrt();
        let vertices: Vec<_> = (0..count).flat_map(|_| cluster(random, 3, spread)).collect();
        let indices = (0..count as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
        let parts = vertices.chunks(3).map(|corners| triangle([0, 1, 2].map(|at| corners[at])));
        Self::of(Mesh::from_triangles(vertices.clone(), indices).unwrap(), parts.enumerate())
    }

    fn soup(random: &mut Random) -> Self {
        let vertices = cluster(random, 4, 0.7);
        let (mut builder, mut parts) = (Mesh::builder(vertices.clone()), Vec::new());
        for part in 0..8 {
            let count = 1 + random.below(7);
            let mut points = cluster(random, count, 0.6);
            builder = match random.below(5) {
                0 => {
                    let halves = [[0, 1, 2], [0, 2, 3]];
                    parts.extend(halves.map(|half| (part, triangle(half.map(|at| vertices[at])))));
                    builder = builder.face(halves.map(|half| half.map(|at| at as u32)));
                    continue;
                }
                1 | 2 => {
                    let level = points[0].y;
                    points.iter_mut().for_each(|point| point.y = level);
                    builder.polygon_from_points(points.clone())
                }
                _ => builder.polytope_from_points(points.clone()),
            };
            parts.push((part, Polytope::new(points).unwrap().into()));
        }
        Self::of(builder.build().unwrap(), parts)
    }

    /// The triangles come from the documented layout, not from the field's own read-back.
    pub fn field(field: HeightField) -> Self {
        let ([columns, rows], [width, depth]) = (field.samples(), field.size());
        let line = |at: usize, count: usize| at as f32 / (count - 1) as f32 - 0.5;
        let mut parts = Vec::new();
        for cell in 0..(columns - 1) * (rows - 1) {
            let [column, row] = [cell % (columns - 1), cell / (columns - 1)];
            let corner = |[right, down]: [usize; 2]| {
                let (x, z) = (column + right, row + down);
                let height = field.heights()[z * columns + x];
                Point3::new(width * line(x, columns), height, depth * line(z, rows))
            };
            if !field.is_hole([column, row]) {
                parts.push((2 * cell, triangle([[0, 0], [0, 1], [1, 0]].map(corner))));
                parts.push((2 * cell + 1, triangle([[1, 0], [0, 1], [1, 1]].map(corner))));
            }
        }
        Self::of(field, parts)
    }

    /// The boxes come from the documented layout.
    pub fn voxels(voxels: Voxels) -> Self {
        let (cells, size) = (voxels.cells(), voxels.cell_size());
        let piece = |part: usize| {
            let cell = [part % cells[0], part / cells[0] % cells[1], part / cells[0] / cells[1]];
            let center =
                [0, 1, 2].map(|at| (cell[at] as f32 + 0.5 - cells[at] as f32 / 2.0) * size[at]);
            let object =
                voxels.is_solid(cell).then(|| crate::at(Cuboid::new(size).unwrap(), center))?;
            Some(Piece { object, part, child: 0 })
        };
        let pieces = (0..cells.iter().product()).filter_map(piece).collect();
        Self { whole: Object::new(voxels), pieces }
    }

    fn compound(random: &mut Random, kinds: &[Kind]) -> Self {
        let (mut children, mut pieces, mut leaves) = (Vec::new(), Vec::new(), 0);
        for &kind in kinds {
            let sample = Self::new(kind, random);
            let renumbered = |piece: Piece| Piece { child: leaves + piece.child, ..piece };
            pieces.extend(sample.pieces.into_iter().map(renumbered));
            leaves = pieces[pieces.len() - 1].child + 1;
            children.push(sample.whole);
        }
        Self { whole: Object::new(Compound::new(children).unwrap()), pieces }
    }

    pub fn placed(mut self, random: &mut Random) -> Self {
        let matrix = random_matrix(random).cast::<f64>();
        let margin = if random.below(3) == 0 { random.between(0.0, 0.3) } else { 0.0 };
        let pieces = self.pieces.iter_mut().map(|piece| &mut piece.object);
        for object in pieces.chain([&mut self.whole]) {
            let own = Matrix4::from_column_slice(&object.matrix_f64());
            object.set_matrix_f64(matrix * own).unwrap();
            object.set_margin(object.margin() + margin).unwrap();
        }
        self
    }
}

/// Moved, and often turned, scaled, mirrored or sheared.
pub fn random_matrix(random: &mut Random) -> Matrix4<f32> {
    let (style, mut linear) = (random.below(5), Matrix4::identity());
    if style == 2 {
        linear = Matrix4::new_scaling(random.between(0.5, 1.5));
    } else if style > 2 {
        let factors = random.in_cube(1.0).map(|factor| factor + 0.4f32.copysign(factor));
        linear = Matrix4::new_nonuniform_scaling(&factors);
    }
    if style == 4 {
        [linear.m12, linear.m13, linear.m23] = random.in_cube(0.8).into();
    }
    if style > 0 {
        linear = random.orientation().to_homogeneous() * linear;
    }
    linear.append_translation(&random.in_cube(1.5))
}

pub fn random_field(random: &mut Random, [columns, rows]: [usize; 2]) -> HeightField {
    let heights: Vec<f32> = (0..columns * rows).map(|_| random.between(-0.5, 0.5)).collect();
    let mut field = HeightField::new([columns, rows], [4.0, 3.0], heights).unwrap();
    for _ in 0..(columns - 1) * (rows - 1) / 4 {
        field.cut_hole([random.below(columns - 1), random.below(rows - 1)]).unwrap();
    }
    field
}

/// A few units across, with about one cell in `rarity` solid, and at least one.
pub fn random_voxels(random: &mut Random, cells: [usize; 3], rarity: usize) -> Voxels {
    let size = cells.map(|count| random.between(1.0, 4.0) / count as f32);
    let mut voxels = Voxels::new(cells, size, |_| random.below(rarity) == 0).unwrap();
    voxels.fill(cells.map(|count| random.below(count))).unwrap();
    voxels
}

fn cluster(random: &mut Random, count: usize, spread: f32) -> Vec<Point3<f32>> {
    let center: Vector3<f32> = random.in_cube(1.5);
    (0..count).map(|_| (center + random.in_cube(spread)).into()).collect()
}

fn triangle([a, b, c]: [Point3<f32>; 3]) -> Geometry {
    Triangle::new(a, b, c).unwrap().into()
}
