//! Pictures of a scene, drawn with the crate's own ray casts.

use std::error::Error;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::{ObjectId, Ray, Scene};

/// Red, green and blue, from 0 to 1.
pub type Colour = [f32; 3];

/// A pinhole camera with y up.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    eye: Point3<f32>,
    /// Right, up and forward.
    axes: [Vector3<f32>; 3],
}

impl Camera {
    pub fn new(eye: impl Into<Point3<f32>>, target: impl Into<Point3<f32>>) -> Self {
        let eye = eye.into();
        let forward = (target.into() - eye).normalize();
        let right = forward.cross(&Vector3::y()).normalize();
        Self { eye, axes: [right, right.cross(&forward), forward] }
    }
}

#[derive(Debug)]
pub struct Picture {
    camera: Camera,
    pixels: Vec<Colour>,
    /// How far ahead of the camera each pixel's surface is.
    depths: Vec<f32>,
}

impl Picture {
    const WIDTH: usize = 960;
    const HEIGHT: usize = 540;
    /// In pixels.
    const FOCAL_LENGTH: f32 = 640.0;

    /// Casts a ray through every pixel, and one more toward the sun.
    pub fn render<T>(
        scene: &Scene<T>,
        camera: Camera,
        colour_of: impl Fn(ObjectId, &T) -> Colour,
    ) -> Result<Self, graze3d::Error> {
        let sun = Vector3::new(0.45, 0.8, 0.4).normalize();
        let [right, up, forward] = camera.axes;
        let mut picture = Self { camera, pixels: Vec::new(), depths: Vec::new() };
        for (column, row) in
            (0..Self::HEIGHT).flat_map(|row| (0..Self::WIDTH).map(move |column| (column, row)))
        {
            let across = (column as f32 + 0.5 - Self::WIDTH as f32 / 2.0) / Self::FOCAL_LENGTH;
            let above = (Self::HEIGHT as f32 / 2.0 - row as f32 - 0.5) / Self::FOCAL_LENGTH;
            let ray =
                Ray::new(camera.eye, forward + right * across + up * above)?.with_max_t(1e5)?;
            let Some((id, hit)) = scene.cast_ray(&ray) else {
                picture.pixels.push([0.55 - 0.4 * above, 0.7 - 0.3 * above, 0.9]);
                picture.depths.push(f32::INFINITY);
                continue;
            };
            let lift = 1e-4 * hit.t + 1e-6 * hit.point.coords.amax();
            let shaded = scene
                .query()
                .cast_ray_any(&Ray::new(hit.point + hit.normal * lift, sun)?)
                .is_some();
            let sunlight = if shaded { 0.0 } else { hit.normal.dot(&sun).max(0.0) };
            let light =
                0.25 + 0.08 * hit.normal.y + 0.15 * hit.normal.dot(&forward).abs() + 0.6 * sunlight;
            let colour = scene.data(id).map_or([1.0; 3], |data| colour_of(id, data));
            picture.pixels.push(colour.map(|channel| channel * light));
            picture.depths.push(hit.t);
        }
        Ok(picture)
    }

    /// Draws the parts of a world line that no surface hides.
    pub fn line(&mut self, start: Point3<f32>, end: Point3<f32>, colour: Colour) {
        let seen = |point: Point3<f32>| {
            Vector3::from(self.camera.axes.map(|axis| axis.dot(&(point - self.camera.eye))))
        };
        let (start, end) = (seen(start), seen(end));
        let pixels = (end - start).norm() * Self::FOCAL_LENGTH / start.z.min(end.z).max(0.01);
        let steps = (2.0 * pixels).clamp(1.0, 8000.0) as usize;
        for point in (0..=steps)
            .map(|step| start.lerp(&end, step as f32 / steps as f32))
            .filter(|point| point.z > 0.01)
        {
            let column = Self::WIDTH as f32 / 2.0 + Self::FOCAL_LENGTH * point.x / point.z;
            let row = Self::HEIGHT as f32 / 2.0 - Self::FOCAL_LENGTH * point.y / point.z;
            if (0.0..Self::WIDTH as f32).contains(&column)
                && (0.0..Self::HEIGHT as f32).contains(&row)
            {
                let index = row as usize * Self::WIDTH + column as usize;
                if point.z <= self.depths[index] * 1.01 {
                    self.pixels[index] = colour;
                }
            }
        }
    }

    /// Writes `target/NAME.png`, and returns that path.
    pub fn save(&self, name: &str) -> Result<PathBuf, Box<dyn Error>> {
        fs::create_dir_all("target")?;
        let path = Path::new("target").join(name).with_extension("png");
        let mut encoder = png::Encoder::new(
            BufWriter::new(File::create(&path)?),
            Self::WIDTH as u32,
            Self::HEIGHT as u32,
        );
        encoder.set_color(png::ColorType::Rgb);
        let bytes: Vec<u8> =
            self.pixels.iter().flatten().map(|channel| (channel.powf(0.7) * 255.0) as u8).collect();
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        writer.finish()?;
        Ok(path)
    }
}
