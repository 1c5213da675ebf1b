//! A window in which to walk a level, use a gravity gun, drive a car and see the debug lines.
//!
//! `cargo run --release --manifest-path examples/playground/Cargo.toml`

mod controls;
mod game;
mod level;
mod machines;
mod render;
#[path = "../../support"]
#[allow(dead_code, reason = "the headless examples use the rest")]
mod support {
    pub mod car;
    pub mod dynamics;
    pub mod gun;
    pub mod impulses;
}

use macroquad::prelude::{Conf, KeyCode, get_frame_time, is_key_pressed, next_frame};

use controls::Controls;
use game::Game;
use render::Renderer;
use support::dynamics::STEP;

/// On a slow machine the game slows down rather than falling ever further behind.
const LONGEST_FRAME: f32 = 0.2;

fn window() -> Conf {
    let window_title = "graze3d playground".to_owned();
    Conf { window_title, window_width: 1280, window_height: 720, ..Conf::default() }
}

#[macroquad::main(window)]
async fn main() {
    if let Err(error) = play().await {
        eprintln!("the playground stopped: {error}");
        std::process::exit(1);
    }
}

async fn play() -> Result<(), graze3d::Error> {
    let (mut game, mut renderer, mut controls) =
        (Game::new()?, Renderer::default(), Controls::default());
    let mut unspent = 0.0;
    while !is_key_pressed(KeyCode::Escape) {
        let time = get_frame_time().min(LONGEST_FRAME);
        let input = controls.read(time);
        if input.reset {
            (game, renderer) = (Game::new()?, Renderer::default());
        }
        renderer.shows_lines ^= input.toggle_lines;
        game.react(&input)?;
        unspent += time;
        while unspent >= STEP {
            game.step(&input)?;
            unspent -= STEP;
        }
        renderer.draw(&mut game)?;
        next_frame().await;
    }
    Ok(())
}
