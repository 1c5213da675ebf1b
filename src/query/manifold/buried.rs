//! The way out for a body so deep in voxels that every face near it is hidden.

use super::surface::{ContactSurface, is_near};
use crate::math::{Affine, Each, Vec3};
use crate::shape::{Convex, Core, Piece, Primitive};
use crate::solver::Separation;

/// [`escape`] for two pieces, if either is a voxel.
pub(super) fn toward_the_open(
    surfaces: &[ContactSurface<'_>; 2],
    pieces: [&Piece<'_>; 2],
) -> Option<Separation> {
    let out_of = |side: usize| {
        let (surface, cell) = (&surfaces[side], pieces[side]);
        surface.objects[0].has_cells(cell.body.child).then_some(())?;
        Some(escape(surface, &cell.convex, &pieces[1 - side].convex)?.0)
    };
    // Of two grids, the longer way is that out of the one around the other.
    match [out_of(1), out_of(0).map(Separation::swapped)] {
        [Some(first), Some(second)] => {
            Some(if second.lower < first.lower { second } else { first })
        }
        [first, second] => first.or(second),
    }
}

/// Follows the six rows of cells from the middle of `body`, and takes the one that comes out into
/// the open with the least move. `cell` is any cell of the grid.
///
/// It gives the separation with the body first, and the centre of the row's last solid cell. None
/// if the middle is in the open already.
#[cold]
pub(super) fn escape(
    surface: &ContactSurface<'_>,
    cell: &Convex<'_>,
    body: &Convex<'_>,
) -> Option<(Separation, Vec3)> {
    let Core::Local(Primitive::Cuboid(cuboid)) = cell.core else { return None };
    let lattice = Affine { linear: cell.frame.linear.scaled(cuboid.half() * 2.0), ..*cell.frame };
    let normals = lattice.linear.checked_inverse_transpose()?.columns().each(Vec3::unit_or_up);
    let steps = lattice.linear.columns();
    let start = lattice.apply(lattice.invert(body.center()).map(libm::round));
    // Only cells count: a row would never come out of a half-space among the neighbours.
    let is_solid = |point: Vec3| {
        let holds = |piece: &Convex<'_>| {
            matches!(piece.core, Core::Local(Primitive::Cuboid(other)) if other == cuboid)
                && is_near(&Convex { radius: 0.0, ..*piece }, point, surface.weld)
        };
        surface.any_near(point, surface.weld, &holds)
    };
    if body.half_space_normal().is_some() || !is_solid(start) {
        return None;
    }
    // Up comes first, and so wins a tie.
    let mut rows =
        [(1, 1.0), (0, 1.0), (0, -1.0), (2, 1.0), (2, -1.0), (1, -1.0)].each(|(axis, sign)| {
            let normal = normals[axis] * sign + Vec3::ZERO;
            Row { last: start, step: steps[axis] * sign, normal, lowest: body.support(-normal) }
        });
    loop {
        let row = rows
            .iter_mut()
            .reduce(|best, row| if row.depth() < best.depth() { row } else { best })?;
        let next = row.last + row.step;
        if next != row.last && is_solid(next) {
            row.last = next;
            continue;
        }
        let Row { normal, lowest: first, last, .. } = *row;
        let (second, value) =
            (first + normal * row.depth(), -row.depth() - body.radius - cell.radius);
        return Some((
            Separation { first, second, normal, lower: value, upper: value, shared: None },
            last,
        ));
    }
}

struct Row {
    /// The centre of the last cell that is known to be solid.
    last: Vec3,
    step: Vec3,
    normal: Vec3,
    /// The point of the body's core that would come out last.
    lowest: Vec3,
}

impl Row {
    fn depth(&self) -> f64 {
        (self.last + self.step * 0.5 - self.lowest).dot(self.normal)
    }
}
