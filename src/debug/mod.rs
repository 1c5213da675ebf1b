//! Wireframes for any renderer: coloured line segments in world space, handed to a closure.
//!
//! ```
//! use graze3d::shape::Cuboid;
//! use graze3d::{Object, debug};
//!
//! let block = Object::new(Cuboid::new([1.0, 2.0, 3.0])?);
//! let mut lines = Vec::new();
//! debug::object(&block, [0.0, 1.0, 0.0], |line| lines.push(line));
//! assert_eq!(lines.len(), 12);
//! # Ok::<(), graze3d::Error>(())
//! ```
//!
//! Which lines stand for a curved surface, and the colours of a tree's levels, may change from one
//! release to the next.

mod curved;
mod faceted;
mod wireframe;

use core::ops::RangeBounds;

use nalgebra::Point3;

use crate::bounds::{BoundingVolume, Volume};
use crate::math::{Affine, Vec3};
use crate::object::Object;
use crate::scene::Scene;
use crate::shape::Form;
use crate::tree::{self, Box3};

/// One segment of a wireframe, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// One end.
    pub start: Point3<f32>,
    /// The other, which is the same point where a lone point is drawn.
    pub end: Point3<f32>,
    /// Red, green and blue, from 0 to 1.
    pub color: [f32; 3],
}

/// Takes the ends of each line.
type Pen<'a> = &'a mut dyn FnMut(Vec3, Vec3);

/// Draws an object as it collides, with its placement and margin.
///
/// Every end lies on the surface. Each part of a mesh, height field or compound is drawn whole, so
/// shared edges come twice, and so is each voxel that is not buried among six others.
/// A half-space is a grid of 20 by 20 cells about its position, each as
/// wide as its largest scale.
pub fn object(object: &Object, color: [f32; 3], mut draw: impl FnMut(Line)) {
    wireframe::object(object, &mut pen(color, &mut draw));
}

/// Draws a bounding volume. An unbounded one has no lines.
pub fn volume(volume: &impl BoundingVolume, color: [f32; 3], mut draw: impl FnMut(Line)) {
    volume.outline(&mut pen(color, &mut draw));
}

/// Draws the tree of an object's mesh, height field, voxels or compound, with a colour for each
/// level. Other geometry has none.
///
/// `levels` picks which to draw: 0 has the largest boxes, and `..` is all. The boxes move with the
/// object, and leave out margins.
pub fn object_tree(object: &Object, levels: impl RangeBounds<usize>, mut draw: impl FnMut(Line)) {
    draw_object_tree(object, &|level| levels.contains(&level), &mut draw);
}

/// Draws a scene's tree, as [`object_tree`] does an object's. An object's box there has room for
/// it to move in, and a half-space has none.
pub fn scene_tree<T>(
    scene: &Scene<T>,
    levels: impl RangeBounds<usize>,
    mut draw: impl FnMut(Line),
) {
    let wanted = |level| levels.contains(&level);
    scene.core.broad_phase().bvh().each_box(&mut box_pen(Affine::IDENTITY, &wanted, &mut draw));
}

fn draw_object_tree(object: &Object, wanted: &dyn Fn(usize) -> bool, draw: &mut dyn FnMut(Line)) {
    let body = object.instance.placed(Vec3::ZERO);
    let visit = &mut box_pen(body.frame, wanted, draw);
    match body.form() {
        Form::Convex(_) => {}
        Form::Surface(surface) => {
            tree::each_box(surface.root(), &|index| surface.with_node(index, |node| *node), visit);
        }
        Form::Voxels(grid) => tree::each_box(grid.root(), &|id| grid.node(id), visit),
        Form::Compound(compound) => {
            tree::each_box(0, &|index| *compound.node(index), visit);
        }
    }
}

fn pen(color: [f32; 3], draw: &mut dyn FnMut(Line)) -> impl FnMut(Vec3, Vec3) {
    move |start, end| draw(Line { start: start.to_point(), end: end.to_point(), color })
}

fn box_pen(
    frame: Affine,
    wanted: &dyn Fn(usize) -> bool,
    draw: &mut dyn FnMut(Line),
) -> impl FnMut(Box3, usize) {
    const COLORS: [[f32; 3]; 6] = [
        [1.0, 0.2, 0.2],
        [1.0, 0.6, 0.1],
        [0.9, 0.9, 0.1],
        [0.2, 0.9, 0.3],
        [0.2, 0.7, 1.0],
        [0.7, 0.4, 1.0],
    ];
    move |bounds, level| {
        if wanted(level) {
            let mut pen = pen(COLORS[level % COLORS.len()], draw);
            bounds.to_aabb().outline(&mut |start, end| pen(frame.apply(start), frame.apply(end)));
        }
    }
}
