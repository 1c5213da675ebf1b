//! Objects as plain data, with support functions of their own to check the crate against.

use graze3d::nalgebra::{Point3, UnitVector3};
use graze3d::shape::{
    Capsule, Cone, Cuboid, Cylinder, Hull, Mesh, Minkowski, Point, Polytope, Segment, Sphere,
    Triangle,
};
use graze3d::{Geometry, Object, Shape};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::vector::{AXES, Vector, ZERO, wide};

#[derive(Clone, Debug)]
pub enum Form {
    Sphere(f32),
    Cuboid([f32; 3]),
    Cylinder(f32, f32),
    Cone(f32, f32),
    Capsule(f32, f32),
    /// A point, a segment, a triangle or a polytope, by their number.
    Points(Vec<[f32; 3]>),
    Minkowski(Box<[Form; 2]>),
    Hull(Box<[Form; 2]>),
    /// Its support is that of its hull.
    Mesh(Vec<[f32; 3]>, Vec<[u32; 3]>),
}

impl Form {
    pub fn support(&self, toward: Vector) -> Vector {
        let further = |a: Vector, b: Vector| if (b - a).dot(toward) > 0.0 { b } else { a };
        let half = |size: f32, sign: f64| (f64::from(size) / 2.0).copysign(sign);
        let rim = |radius: f32| Vector(toward.0, 0.0, toward.2).unit() * radius.into();
        let up = |height: f32, sign: f64| Vector(0.0, half(height, sign), 0.0);
        match self {
            &Self::Sphere(radius) => toward.unit() * radius.into(),
            &Self::Cuboid([x, y, z]) => {
                Vector(half(x, toward.0), half(y, toward.1), half(z, toward.2))
            }
            &Self::Cylinder(radius, height) => rim(radius) + up(height, toward.1),
            &Self::Cone(radius, height) => further(up(height, 1.0), rim(radius) + up(height, -1.0)),
            &Self::Capsule(radius, length) => toward.unit() * radius.into() + up(length, toward.1),
            Self::Points(points) | Self::Mesh(points, _) => {
                points.iter().fold(wide(points[0]), |best, &point| further(best, wide(point)))
            }
            Self::Minkowski(both) => both[0].support(toward) + both[1].support(toward),
            Self::Hull(both) => further(both[0].support(toward), both[1].support(toward)),
        }
    }

    pub fn is_curved(&self) -> bool {
        match self {
            Self::Cuboid(_) | Self::Points(_) | Self::Mesh(..) => false,
            Self::Minkowski(both) | Self::Hull(both) => both.iter().any(Self::is_curved),
            _ => true,
        }
    }

    pub fn shape(&self) -> Box<dyn Shape> {
        match self {
            &Self::Sphere(radius) => Box::new(Sphere::new(radius).unwrap()),
            &Self::Cuboid(size) => Box::new(Cuboid::new(size).unwrap()),
            &Self::Cylinder(radius, height) => Box::new(Cylinder::new(radius, height).unwrap()),
            &Self::Cone(radius, height) => Box::new(Cone::new(radius, height).unwrap()),
            &Self::Capsule(radius, length) => Box::new(Capsule::new(radius, length).unwrap()),
            Self::Points(points) => match points[..] {
                [a] => Box::new(Point::new(a).unwrap()),
                [a, b] => Box::new(Segment::new(a, b).unwrap()),
                [a, b, c] => Box::new(Triangle::new(a, b, c).unwrap()),
                _ => Box::new(Polytope::new(points.iter().copied()).unwrap()),
            },
            Self::Minkowski(both) => Box::new(Minkowski::new(both[0].shape(), both[1].shape())),
            Self::Hull(both) => Box::new(Hull::new(both[0].shape(), both[1].shape())),
            Self::Mesh(..) => panic!("a mesh is not a convex shape"),
        }
    }

    fn from_json(value: &Value) -> Self {
        let (kind, fields) = value.as_object().and_then(|map| map.iter().next()).unwrap();
        let number = |key: &str| numbers(&fields[key]);
        let both = || Box::new([0, 1].map(|side| Self::from_json(&fields[side])));
        match kind.as_str() {
            "sphere" => Self::Sphere(number("radius")),
            "cuboid" => Self::Cuboid(numbers(&fields["size"])),
            "cylinder" => Self::Cylinder(number("radius"), number("height")),
            "cone" => Self::Cone(number("radius"), number("height")),
            "capsule" => Self::Capsule(number("radius"), number("length")),
            "point" => Self::Points(vec![numbers(fields)]),
            "minkowski" => Self::Minkowski(both()),
            "hull" => Self::Hull(both()),
            "mesh" => Self::Mesh(numbers(&fields["vertices"]), numbers(&fields["triangles"])),
            _ => Self::Points(numbers(fields)),
        }
    }

    fn json(&self) -> Value {
        match self {
            Self::Sphere(radius) => json!({ "sphere": { "radius": radius } }),
            Self::Cuboid(size) => json!({ "cuboid": { "size": size } }),
            Self::Cylinder(r, height) => json!({ "cylinder": { "radius": r, "height": height } }),
            Self::Cone(r, height) => json!({ "cone": { "radius": r, "height": height } }),
            Self::Capsule(r, length) => json!({ "capsule": { "radius": r, "length": length } }),
            Self::Points(points) => match points.len() {
                1 => json!({ "point": points[0] }),
                2 => json!({ "segment": points }),
                3 => json!({ "triangle": points }),
                _ => json!({ "polytope": points }),
            },
            Self::Minkowski(both) => json!({ "minkowski": [both[0].json(), both[1].json()] }),
            Self::Hull(both) => json!({ "hull": [both[0].json(), both[1].json()] }),
            Self::Mesh(vertices, triangles) => {
                json!({ "mesh": { "vertices": vertices, "triangles": triangles } })
            }
        }
    }
}

pub fn numbers<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

/// Hides a shape behind the one public method, as a user's own is. No closed form applies to it.
#[derive(Debug)]
pub struct Custom(pub Box<dyn Shape>);

impl Shape for Custom {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        self.0.support(direction)
    }
}

/// A placed form. Its numbers are all exactly `f32`s.
#[derive(Clone, Debug)]
pub struct Model {
    pub form: Form,
    pub columns: [Vector; 3],
    pub position: Vector,
    pub margin: f64,
    pub is_custom: bool,
}

impl Model {
    pub fn point(position: Vector) -> Self {
        let form = Form::Points(vec![[0.0; 3]]);
        Self { form, columns: AXES, position, margin: 0.0, is_custom: false }
    }

    pub fn turned(&self, local: Vector) -> Vector {
        self.columns[0] * local.0 + self.columns[1] * local.1 + self.columns[2] * local.2
    }

    /// From the position, and without the margin.
    pub fn support(&self, toward: Vector) -> Vector {
        let [x, y, z] = self.columns;
        self.turned(self.form.support(Vector(x.dot(toward), y.dot(toward), z.dot(toward))))
    }

    /// The length of the largest x, y and z from the position.
    pub fn reach(&self) -> f64 {
        let height = |axis: Vector| self.support(axis).dot(axis) + self.margin;
        let [x, y, z] = AXES.map(|axis| height(axis).max(height(-axis)));
        Vector(x, y, z).length()
    }

    pub fn middle(&self) -> Vector {
        AXES.iter().fold(ZERO, |sum, &axis| sum + self.support(axis) + self.support(-axis))
            * (1.0 / 6.0)
    }

    /// A mesh's triangles, or else the model itself.
    pub fn pieces(&self) -> Vec<Self> {
        let Form::Mesh(vertices, triangles) = &self.form else { return vec![self.clone()] };
        let form =
            |corners: &[u32; 3]| Form::Points(corners.map(|at| vertices[at as usize]).into());
        triangles.iter().map(|corners| Self { form: form(corners), ..*self }).collect()
    }

    pub fn matrix(&self) -> [f32; 16] {
        let [x, y, z] = self.columns;
        let columns = [x, y, z, self.position].map(Vector::narrow);
        std::array::from_fn(|at| *columns[at / 4].get(at % 4).unwrap_or(&f32::from(at == 15)))
    }

    pub fn object(&self) -> Object {
        let geometry: Geometry = match self.form.clone() {
            Form::Mesh(vertices, triangles) => {
                Mesh::from_triangles(vertices, triangles).unwrap().into()
            }
            form if self.is_custom => Custom(form.shape()).into(),
            form => form.shape().into(),
        };
        Object::builder(geometry).matrix(self.matrix()).margin(self.margin as f32).build().unwrap()
    }

    pub fn from_json(value: &Value) -> Self {
        let matrix: [f32; 16] = numbers(&value["matrix"]);
        let column = |at: usize| wide([0, 1, 2].map(|row| matrix[4 * at + row]));
        Self {
            form: Form::from_json(&value["shape"]),
            columns: [0, 1, 2].map(column),
            position: column(3),
            margin: numbers::<f32>(&value["margin"]).into(),
            is_custom: false,
        }
    }

    /// As the `replay` example reads it.
    pub fn json(&self) -> Value {
        json!({ "shape": self.form.json(), "matrix": self.matrix(), "margin": self.margin })
    }
}
