//! Builds a table's geometry, each entry once.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::budget::Budget;
use super::{SaveResult, look_up, v2};
use crate::error::Error;
use crate::object::Object;
use crate::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, Geometry, HalfSpace, HeightField, Hull, Mesh,
    MeshBuilder, Minkowski, Point, Polytope, Segment, Shape, Sphere, Triangle, Voxels,
};

pub(super) struct Loaded {
    pub(super) geometry: Geometry,
    /// What a sum or a hull holds it by, if it is convex.
    shape: Option<Arc<dyn Shape>>,
}

impl Loaded {
    fn convex(shape: impl Shape) -> Self {
        let shape: Arc<dyn Shape> = Arc::new(shape);
        Self { geometry: shape.clone().into(), shape: Some(shape) }
    }

    fn other(geometry: impl Into<Geometry>) -> Self {
        Self { geometry: geometry.into(), shape: None }
    }

    pub(super) fn shape(&self) -> Result<Arc<dyn Shape>, Error> {
        self.shape.clone().ok_or_else(|| self.geometry.wrong("a convex shape"))
    }
}

pub(super) struct Table(Vec<Loaded>);

impl Table {
    pub(super) fn read(entries: Vec<v2::Geometry>) -> SaveResult<Self> {
        let mut budget = Budget::default();
        for (index, entry) in entries.iter().enumerate() {
            budget.admit(entry).map_err(|fault| fault.at("geometry", index))?;
        }
        let mut table = Self(Vec::new());
        for (index, entry) in entries.into_iter().enumerate() {
            let loaded = table.build(entry).map_err(|fault| fault.at("geometry", index))?;
            table.0.push(loaded);
        }
        Ok(table)
    }

    /// A geometry that is saved alone is the last of its table.
    pub(super) fn into_last(mut self) -> SaveResult<Loaded> {
        Ok(self.0.pop().ok_or(Error::Empty { name: "the table of geometry" })?)
    }

    pub(super) fn instance(&self, instance: &v2::Instance) -> SaveResult<Object> {
        let object = Object::builder(&look_up("geometry", &self.0, instance.geometry)?.geometry);
        let placed = match instance.placement {
            v2::Placement::Parts { position, orientation, scale } => {
                object.position(position).orientation(orientation).scale(scale)
            }
            v2::Placement::Columns(columns) => {
                object.matrix(columns.map(|[x, y, z]| [x, y, z, 0.0]))
            }
        };
        Ok(placed.margin(instance.margin).build()?)
    }

    fn build(&self, entry: v2::Geometry) -> SaveResult<Loaded> {
        use v2::Geometry as Entry;
        let shape = |index: u32| look_up("geometry", &self.0, index)?.shape();
        Ok(match entry {
            Entry::Sphere { radius } => Loaded::convex(Sphere::new(radius)?),
            Entry::Cuboid { size } => Loaded::convex(Cuboid::new(size)?),
            Entry::Capsule { radius, length } => Loaded::convex(Capsule::new(radius, length)?),
            Entry::Cylinder { radius, height } => Loaded::convex(Cylinder::new(radius, height)?),
            Entry::Cone { radius, height } => Loaded::convex(Cone::new(radius, height)?),
            Entry::Point(position) => Loaded::convex(Point::new(position)?),
            Entry::Segment([start, end]) => Loaded::convex(Segment::new(start, end)?),
            Entry::Triangle([a, b, c]) => Loaded::convex(Triangle::new(a, b, c)?),
            Entry::Polytope(points) => Loaded::convex(Polytope::new(points)?),
            Entry::Minkowski([a, b]) => Loaded::convex(Minkowski::new(shape(a)?, shape(b)?)),
            Entry::Hull([a, b]) => Loaded::convex(Hull::new(shape(a)?, shape(b)?)),
            Entry::HalfSpace { normal } => Loaded::other(HalfSpace::new(normal)?),
            Entry::Mesh { vertices, parts } => {
                Loaded::other(parts.into_iter().fold(Mesh::builder(vertices), add_parts).build()?)
            }
            Entry::HeightField { samples, size, heights, holes } => {
                let widen = |pair: [u32; 2]| pair.map(|number| number as usize);
                let mut field = HeightField::new(widen(samples), size, heights)?;
                holes.into_iter().try_for_each(|cell| field.cut_hole(widen(cell)))?;
                Loaded::other(field)
            }
            Entry::Voxels { cells, cell_size, solid } => {
                let cells = cells.map(|count| count as usize);
                let expected = cells.into_iter().fold(1, usize::saturating_mul).div_ceil(32);
                if solid.len() != expected {
                    let name = "words of voxels";
                    return Err(Error::WrongCount { name, actual: solid.len(), expected }.into());
                }
                Loaded::other(Voxels::new(cells, cell_size, |[x, y, z]| {
                    let part = x + cells[0] * (y + cells[1] * z);
                    solid[part / 32] >> (part % 32) & 1 != 0
                })?)
            }
            Entry::Compound(children) => {
                let children = children.iter().map(|child| self.instance(child));
                Loaded::other(Compound::new(children.collect::<SaveResult<Vec<_>>>()?)?)
            }
        })
    }
}

fn add_parts(builder: MeshBuilder, parts: v2::Parts) -> MeshBuilder {
    match parts {
        v2::Parts::Triangles(triangles) => builder.triangles(triangles),
        v2::Parts::Point(vertex) => builder.point(vertex),
        v2::Parts::Segment(ends) => builder.segment(ends),
        v2::Parts::Polygon(corners) => builder.polygon(corners),
        v2::Parts::Polytope(corners) => builder.polytope(corners),
        v2::Parts::Face(triangles) => builder.face(triangles),
    }
}
