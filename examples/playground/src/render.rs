//! Draws the scene with flat shading, and the debug lines over it.

use std::collections::btree_map::{BTreeMap, Entry};

use graze3d::nalgebra::{Matrix4, Point3, UnitVector3, Vector3};
use graze3d::shape::{self, Polytope};
use graze3d::{Error, Geometry, ObjectId, debug};
use macroquad::prelude::*;

use crate::controls::HELP;
use crate::game::Game;

type Triangle = [Point3<f32>; 3];

#[derive(Debug, Default)]
pub struct Renderer {
    pub shows_lines: bool,
    /// Each object's triangles, in its own frame.
    models: BTreeMap<ObjectId, Vec<Triangle>>,
}

fn to_glam(point: Point3<f32>) -> Vec3 {
    vec3(point.x, point.y, point.z)
}

impl Renderer {
    pub fn draw(&mut self, game: &mut Game) -> Result<(), Error> {
        let view = game.view()?;
        let (position, target) =
            (to_glam(view.origin()), to_glam(view.origin() + view.direction()));
        clear_background(Color::new(0.6, 0.75, 0.92, 1.0));
        let lens =
            Camera3D { up: Vec3::Y, fovy: 1.0, z_near: 0.1, z_far: 400.0, ..Camera3D::default() };
        set_camera(&Camera3D { position, target, ..lens });

        for (id, object, body) in game.world.scene.iter().filter(|(id, ..)| *id != game.player) {
            let model = match self.models.entry(id) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(triangles(object.geometry())?),
            };
            let colour = if game.gun.held() == Some(id) { [0.4, 1.0, 1.0] } else { body.colour };
            draw_model(model, &Matrix4::from_column_slice(&object.matrix()), colour);
        }
        draw_ground_grid(position);
        if self.shows_lines {
            draw_debug_lines(game, position);
        }

        set_default_camera();
        draw_circle(screen_width() / 2.0, screen_height() / 2.0, 3.0, WHITE);
        draw_rectangle(0.0, 0.0, screen_width(), 58.0, Color::new(0.0, 0.0, 0.0, 0.55));
        draw_text(HELP, 12.0, 22.0, 22.0, WHITE);
        draw_text(game.status(), 12.0, 46.0, 22.0, YELLOW);
        Ok(())
    }
}

fn draw_model(model: &[Triangle], matrix: &Matrix4<f32>, [red, green, blue]: [f32; 3]) {
    /// Macroquad takes only so many indices in one call.
    const BATCH: usize = 1000;
    let sun = Vector3::new(0.45, 0.8, 0.4).normalize();
    let shade = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| matrix.transform_point(&corner));
        let light = 0.62 + 0.42 * (b - a).cross(&(c - a)).normalize().dot(&sun);
        let colour = Color::new(red * light, green * light, blue * light, 1.0);
        [a, b, c].map(|corner| Vertex::new2(to_glam(corner), Vec2::ZERO, colour))
    };
    for batch in model.chunks(BATCH) {
        let vertices = batch.iter().flat_map(shade).collect();
        draw_mesh(&Mesh {
            vertices,
            indices: (0..3 * batch.len() as u16).collect(),
            texture: None,
        });
    }
}

/// Without it, nothing would show that the player moves over open ground.
fn draw_ground_grid(eye: Vec3) {
    const CELL: f32 = 2.0;
    let (centre, colour) = ((eye / CELL).round() * CELL, Color::new(0.35, 0.47, 0.32, 1.0));
    draw_grid_ex(40, CELL, colour, colour, vec3(centre.x, 0.005, centre.z), Quat::IDENTITY);
}

/// Every object's wireframe, the scene's tree, and each contact point with its normal.
fn draw_debug_lines(game: &mut Game, eye: Vec3) {
    let line = |start: Point3<f32>, end: Point3<f32>, [red, green, blue]: [f32; 3]| {
        // Drawn a little nearer, a line is not hidden by the surface that it lies on.
        let [start, end] = [start, end].map(|point| to_glam(point).lerp(eye, 0.01));
        draw_line_3d(start, end, Color::new(red, green, blue, 1.0));
    };
    let draw = |drawn: debug::Line| line(drawn.start, drawn.end, drawn.color);
    for (_, object, _) in game.world.scene.iter().filter(|(id, ..)| *id != game.player) {
        debug::object(object, [0.05, 0.05, 0.1], draw);
    }
    debug::scene_tree(&game.world.scene, .., draw);
    for (first, second) in game.world.scene.collisions() {
        for manifold in &game.world.object(first).contacts(game.world.object(second)) {
            for point in manifold.points() {
                let half = manifold.normal * 0.25;
                line(point.second - half, point.second + half, [1.0, 0.0, 0.0]);
                draw_cube(to_glam(point.second), Vec3::splat(0.07), None, RED);
            }
        }
    }
}

/// The level has convex shapes, meshes of triangles, and a half-space that faces up.
fn triangles(geometry: &Geometry) -> Result<Vec<Triangle>, Error> {
    if let Some(mesh) = geometry.downcast_ref::<shape::Mesh>() {
        let corners = |part: shape::Part<'_>| match part {
            shape::Part::Triangle(indices) => {
                Some(indices.map(|index| mesh.vertices()[index as usize]))
            }
            _ => None,
        };
        return Ok(mesh.parts().filter_map(corners).collect());
    }
    let Some(convex) = geometry.as_shape() else {
        let [a, b, c, d] = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]]
            .map(|[x, z]| Point3::new(x, 0.0, z) * 100.0);
        return Ok(vec![[a, b, c], [a, c, d]]);
    };
    // The hull of its support points all around draws any convex shape.
    let direction = |index: u16| {
        let longitude = f32::from(index % 20) * 18f32.to_radians();
        let latitude = (f32::from(index / 20) - 5.5) * 15f32.to_radians();
        UnitVector3::new_normalize(Vector3::new(longitude.cos(), latitude.tan(), longitude.sin()))
    };
    let hull = Polytope::new((0..20 * 12).map(|index| convex.support(direction(index))))?;
    let corner = |index: u32| hull.vertices()[index as usize];
    let fans =
        hull.faces().flat_map(|face| face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]));
    Ok(fans.map(|triangle| triangle.map(corner)).collect())
}
