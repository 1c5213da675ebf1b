//! Built-in shapes, each with a twin that has only its support mapping and so takes the general path.

use graze3d::Object;
use graze3d::nalgebra::{Matrix4, Point3, Vector3};

use crate::model::Form;
use crate::random::Random;

#[derive(Debug)]
struct Opaque(Box<dyn graze3d::Shape>);

impl graze3d::Shape for Opaque {
    fn support(&self, direction: graze3d::nalgebra::UnitVector3<f32>) -> Point3<f32> {
        self.0.support(direction)
    }
}

pub fn forms(random: &mut Random) -> Vec<Form> {
    let turn = random.orientation();
    // Rounding cracks the faces of a turned box.
    let corner =
        |bits: u8| turn * Vector3::from([1, 2, 4].map(|bit| f32::from(bits & bit != 0) - 0.5));
    let mut forms = vec![
        Form::Sphere(0.5),
        Form::Cuboid([1.0, 0.6, 0.3]),
        Form::Cylinder(0.4, 1.0),
        Form::Cone(0.4, 1.0),
        Form::Capsule(0.2, 0.6),
        Form::Points((0..8).map(|bits| corner(bits).into()).collect()),
    ];
    let ball =
        |count| Form::Points((0..count).map(|_| (random.direction() * 0.6).into()).collect());
    forms.extend([3, 4, 24, 150, 250].map(ball));
    forms
}

/// The built-in shape and the user's own: rigid, scaled, mirrored, rounded, given as a matrix or
/// sheared, as `seed` says.
pub fn twins(form: &Form, size: f32, seed: u64, random: &mut Random) -> [Object; 2] {
    let scale = [[1.0; 3], [2.0, 0.5, 2.0], [-1.0, 3.0, 0.4]][seed as usize % 3];
    let mut own = Object::builder(form.shape())
        .scale(Vector3::from(scale) * size)
        .position(random.in_cube(3.0 * size))
        .margin(if seed % 4 == 3 { 0.1 * size } else { 0.0 })
        .build()
        .unwrap();
    if !seed.is_multiple_of(5) {
        own.set_orientation(random.orientation()).unwrap();
    }
    if seed % 5 > 2 {
        let mut shear = Matrix4::identity();
        shear[(0, 1)] = (seed % 5 - 3) as f32 / 2.0;
        own.set_matrix(Matrix4::from_column_slice(&own.matrix()) * shear).unwrap();
    }
    let mut general = own.clone();
    general.set_geometry(Opaque(form.shape()));
    [own, general]
}

/// From millimetres to kilometres.
pub fn each_twin(check: impl Fn([&Object; 2], f32, &mut Random)) {
    for seed in 0..crate::rounds(30) {
        let random = &mut Random(seed);
        for form in forms(random) {
            let _note = crate::Note(format!("{seed} {form:?}"));
            let size = [1e-3, 1.0, 1e3][random.below(3)];
            let [own, general] = twins(&form, size, seed, random);
            check([&own, &general], size, random);
        }
    }
}
