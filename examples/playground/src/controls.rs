//! Turns keys and the mouse into what the player wants.

use macroquad::prelude::*;

pub const HELP: &str = "WASD move   arrows or drag look   Space jump   E grab or drop   Q throw   \
                        C car   L lines   R reset   Esc quit";

/// One frame's wishes.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// From -1 to 1, as is `right`.
    pub forward: f32,
    pub right: f32,
    /// In radians, to the left and up.
    pub look: [f32; 2],
    pub jump: bool,
    pub grab: bool,
    pub throw: bool,
    pub toggle_car: bool,
    pub toggle_lines: bool,
    pub reset: bool,
}

#[derive(Debug, Default)]
pub struct Controls {
    mouse: Vec2,
}

impl Controls {
    pub fn read(&mut self, time: f32) -> Input {
        const RADIANS_A_SECOND: f32 = 1.5;
        const RADIANS_A_PIXEL: f32 = 0.004;
        let axis = |more, less| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
        let keys = vec2(axis(KeyCode::Left, KeyCode::Right), axis(KeyCode::Up, KeyCode::Down));
        let before = std::mem::replace(&mut self.mouse, mouse_position().into());
        let is_dragging =
            is_mouse_button_down(MouseButton::Left) && !is_mouse_button_pressed(MouseButton::Left);
        let drag = if is_dragging { before - self.mouse } else { Vec2::ZERO };
        Input {
            forward: axis(KeyCode::W, KeyCode::S),
            right: axis(KeyCode::D, KeyCode::A),
            look: (keys * RADIANS_A_SECOND * time + drag * RADIANS_A_PIXEL).into(),
            jump: is_key_pressed(KeyCode::Space),
            grab: is_key_pressed(KeyCode::E),
            throw: is_key_pressed(KeyCode::Q),
            toggle_car: is_key_pressed(KeyCode::C),
            toggle_lines: is_key_pressed(KeyCode::L),
            reset: is_key_pressed(KeyCode::R),
        }
    }
}
