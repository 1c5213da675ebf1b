//! Gathers geometry into a flat table, with one entry for all the holders of what is shared.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;

use nalgebra::Point3;

use super::budget::{Budget, check_terms};
use super::{Fault, SaveResult, v2};
use crate::math::lanes::narrow;
use crate::shape::{
    Capsule, Composite, Cone, Cuboid, Cylinder, Geometry, HeightField, Instance, Kind, Mesh, Part,
    Point, Polytope, Primitive, Segment, Shape, Sphere, Structure, Triangle, Voxels,
};

#[derive(Default)]
pub(super) struct Writer {
    pub(super) table: Vec<v2::Geometry>,
    /// The entries of shared data, by its address. It is never iterated, so no order shows.
    written: BTreeMap<*const (), u32>,
    budget: Budget,
}

impl Writer {
    pub(super) fn instance(&mut self, instance: &Instance) -> SaveResult<v2::Instance> {
        let placement = &instance.placement;
        let ([x, y, z], position) = (placement.columns.map(narrow), narrow(placement.position));
        let placement = if placement.is_matrix() {
            v2::Placement::Columns([x, y, z, position])
        } else {
            let (orientation, scale) = (placement.orientation(), placement.scale);
            v2::Placement::Parts { position, orientation, scale }
        };
        let geometry = self.geometry(&instance.geometry)?;
        Ok(v2::Instance { geometry, placement, margin: instance.margin })
    }

    /// Gives the geometry's place in the table.
    pub(super) fn geometry(&mut self, geometry: &Geometry) -> SaveResult<u32> {
        match &geometry.0 {
            Kind::HalfSpace(half) => self.push(v2::Geometry::HalfSpace { normal: half.outward }),
            Kind::Composite(Composite::Mesh(mesh)) => {
                self.once(&*mesh.0, |writer| writer.push(mesh_entry(mesh)))
            }
            Kind::Composite(Composite::HeightField(field)) => {
                self.once(&*field.0, |writer| writer.push(field_entry(field)))
            }
            Kind::Composite(Composite::Voxels(voxels)) => {
                self.once(&*voxels.0, |writer| writer.push(voxels_entry(voxels)))
            }
            Kind::Composite(Composite::Compound(compound)) => self.once(&*compound.0, |writer| {
                let children = compound.children().iter().map(|child| writer.instance(&child.0));
                let entry = v2::Geometry::Compound(children.collect::<SaveResult<_>>()?);
                writer.push(entry)
            }),
            Kind::Convex(Primitive::Custom(custom)) => {
                self.once(Arc::as_ptr(custom), |writer| writer.shape(&**custom, 1))
            }
            Kind::Convex(primitive) => self.shape(primitive.as_shape(), 1),
        }
    }

    /// A shape at `depth` has at least that many terms around it, which bounds the recursion.
    pub(super) fn shape(&mut self, shape: &dyn Shape, depth: usize) -> SaveResult<u32> {
        check_terms(depth)?;
        let shape = crate::shape::unwrapped(shape);
        let mut both = |[first, second]: [&dyn Shape; 2]| -> SaveResult<[u32; 2]> {
            Ok([self.shape(first, depth + 1)?, self.shape(second, depth + 1)?])
        };
        let entry = match (shape.structure(), (shape as &dyn Any).downcast_ref::<Polytope>()) {
            (Structure::Minkowski(operands), _) => v2::Geometry::Minkowski(both(operands)?),
            (Structure::Hull(operands), _) => v2::Geometry::Hull(both(operands)?),
            (_, Some(polytope)) => {
                let entry = || v2::Geometry::Polytope(arrays(polytope.vertices()));
                return self.once(polytope.vertices().as_ptr(), |writer| writer.push(entry()));
            }
            _ => small_entry(shape).ok_or_else(|| {
                Fault::new(format_args!("only built-in shapes can be saved, and not {shape:?}"))
            })?,
        };
        self.push(entry)
    }

    fn once<T>(
        &mut self,
        shared: *const T,
        write: impl FnOnce(&mut Self) -> SaveResult<u32>,
    ) -> SaveResult<u32> {
        if let Some(&place) = self.written.get(&shared.cast()) {
            return Ok(place);
        }
        let place = write(self)?;
        self.written.insert(shared.cast(), place);
        Ok(place)
    }

    fn push(&mut self, entry: v2::Geometry) -> SaveResult<u32> {
        let place = u32::try_from(self.table.len()).map_err(Fault::new)?;
        self.budget.admit(&entry)?;
        self.table.push(entry);
        Ok(place)
    }
}

fn arrays(points: &[Point3<f32>]) -> Vec<[f32; 3]> {
    points.iter().map(|&point| point.into()).collect()
}

fn small_entry(shape: &dyn Any) -> Option<v2::Geometry> {
    Some(if let Some(sphere) = shape.downcast_ref::<Sphere>() {
        v2::Geometry::Sphere { radius: sphere.radius() }
    } else if let Some(cuboid) = shape.downcast_ref::<Cuboid>() {
        v2::Geometry::Cuboid { size: cuboid.size().into() }
    } else if let Some(capsule) = shape.downcast_ref::<Capsule>() {
        v2::Geometry::Capsule { radius: capsule.radius(), length: capsule.length() }
    } else if let Some(cylinder) = shape.downcast_ref::<Cylinder>() {
        v2::Geometry::Cylinder { radius: cylinder.radius(), height: cylinder.height() }
    } else if let Some(cone) = shape.downcast_ref::<Cone>() {
        v2::Geometry::Cone { radius: cone.radius(), height: cone.height() }
    } else if let Some(point) = shape.downcast_ref::<Point>() {
        v2::Geometry::Point(point.position().into())
    } else if let Some(segment) = shape.downcast_ref::<Segment>() {
        v2::Geometry::Segment(segment.vertices().map(Into::into))
    } else {
        v2::Geometry::Triangle(shape.downcast_ref::<Triangle>()?.vertices().map(Into::into))
    })
}

fn mesh_entry(mesh: &Mesh) -> v2::Geometry {
    let mut parts = Vec::new();
    for part in mesh.parts() {
        let next = match (part, parts.last_mut()) {
            (Part::Triangle(triangle), Some(v2::Parts::Triangles(run))) => {
                run.push(triangle);
                continue;
            }
            (Part::Triangle(triangle), _) => v2::Parts::Triangles(alloc::vec![triangle]),
            (Part::Point(vertex), _) => v2::Parts::Point(vertex),
            (Part::Segment(ends), _) => v2::Parts::Segment(ends),
            (Part::Polygon(corners), _) => v2::Parts::Polygon(corners.into()),
            (Part::Polytope(corners), _) => v2::Parts::Polytope(corners.into()),
            (Part::Face(triangles), _) => v2::Parts::Face(triangles.into()),
        };
        parts.push(next);
    }
    v2::Geometry::Mesh { vertices: arrays(mesh.vertices()), parts }
}

fn field_entry(field: &HeightField) -> v2::Geometry {
    let samples = field.samples().map(|count| count as u32);
    let cells = (0..samples[1] - 1).flat_map(|row| (0..samples[0] - 1).map(move |at| [at, row]));
    let holes = cells.filter(|cell| field.is_hole(cell.map(|index| index as usize))).collect();
    v2::Geometry::HeightField {
        samples,
        size: field.size(),
        heights: field.heights().into(),
        holes,
    }
}

fn voxels_entry(voxels: &Voxels) -> v2::Geometry {
    let (grid, cells) = (&voxels.0, voxels.0.occupancy.cells);
    let mut solid = alloc::vec![0; cells.iter().product::<u32>().div_ceil(32) as usize];
    for (y, z) in (0..cells[2]).flat_map(|z| (0..cells[1]).map(move |y| (y, z))) {
        for cell in (0..cells[0]).map(|x| [x, y, z]) {
            let part = grid.part_of(cell);
            solid[part as usize / 32] |= u32::from(grid.occupancy.is_solid(cell)) << (part % 32);
        }
    }
    v2::Geometry::Voxels { cells, cell_size: voxels.cell_size().into(), solid }
}
