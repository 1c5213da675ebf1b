//! What cannot be saved, and files that must not load.

use std::fmt::Debug;
use std::sync::Arc;

use graze3d::limits::{MAX_COMPOUND_DEPTH, MAX_SAVED_TERMS};
use graze3d::nalgebra::{Point3, UnitVector3};
use graze3d::shape::{Compound, Cone, Hull, Minkowski, Sphere};
use graze3d::{Geometry, Object, Ray, ResponseTable, Scene, Shape};
use serde_json::{Value, json};

use crate::random::Random;
use crate::world::{self, World};
use crate::{JSON_FILE, Outcome, POSTCARD_FILE, copies};

#[track_caller]
fn refused<T: Debug>(result: serde_json::Result<T>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "`{message}` does not say `{cause}`");
}

fn load_table(entries: Vec<Value>) -> serde_json::Result<Geometry> {
    serde_json::from_value(json!({ "v1": entries }))
}

#[derive(Debug)]
struct Speck;

impl Shape for Speck {
    fn support(&self, _: UnitVector3<f32>) -> Point3<f32> {
        Point3::origin()
    }
}

#[test]
fn a_users_shape_cannot_be_saved() -> Outcome {
    let inside = Compound::new([Object::new(Hull::new(Sphere::new(1.0)?, Speck))])?;
    for geometry in [Geometry::from(Speck), inside.into()] {
        let mut scene = Scene::new();
        scene.insert(Object::new(geometry), ());
        refused(serde_json::to_string(&scene), "only built-in shapes can be saved, and not Speck");
    }
    Ok(())
}

#[test]
fn a_class_with_an_automatic_key_cannot_be_saved() -> Outcome {
    let class = ResponseTable::<(), ()>::new().new_class();
    refused(serde_json::to_string(&class), "with_key");
    refused(
        serde_json::to_string(&Object::builder(Sphere::new(1.0)?).class(class).build()?),
        "with_key",
    );
    Ok(())
}

#[test]
fn another_version_or_kind_is_named() -> Outcome {
    refused(serde_json::from_str::<Scene>(r#"{"v3": {"new": 1}}"#), "unknown version `v3`");
    let mut bytes = postcard::to_allocvec(&Sphere::new(1.0)?)?;
    bytes[0] = 2;
    assert!(postcard::from_bytes::<Sphere>(&bytes).is_err());
    let sphere = serde_json::to_string(&Sphere::new(1.0)?)?;
    refused(serde_json::from_str::<Cone>(&sphere), "expected Cone, but found Sphere");
    Ok(())
}

#[test]
fn bad_geometry_is_refused_as_the_constructors_refuse_it() {
    let (ball, floor) =
        (json!({"sphere": {"radius": 1}}), json!({"half_space": {"normal": [0, 1, 0]}}));
    let field = |samples: [u32; 2], holes: Value| json!({"height_field": {"samples": samples, "size": [1, 1], "heights": [0, 0, 0, 0], "holes": holes}});
    let mesh = json!({"mesh": {"vertices": [[0, 0, 0]], "parts": [{"segment": [0, 77]}]}});
    for (entries, cause) in [
        (vec![], "is empty"),
        (vec![ball.clone(), json!({"sphere": {"radius": -1}})], "geometry 1: the radius is -1.0"),
        (vec![json!({"sphere": {"radius": 1, "mass": 2}})], "mass"),
        (vec![json!({"point": [0, 1e30, 0]})], "1e30"),
        (vec![json!({"polytope": []})], "is empty"),
        (vec![mesh], "vertex 77"),
        (vec![field([u32::MAX; 2], json!([]))], "the limit"),
        (vec![field([5000, 5000], json!([]))], "got 4 heights"),
        (vec![field([2, 2], json!([[0, 0]]))], "every cell"),
        (vec![ball, json!({"hull": [0, 1]})], "earlier geometry 1"),
        (vec![floor.clone(), json!({"minkowski": [0, 0]})], "a half-space"),
        (vec![floor, compound_of(0, 1)], "a half-space"),
    ] {
        refused(load_table(entries), cause);
    }
}

fn compound_of(geometry: usize, count: usize) -> Value {
    let placement = json!({"columns": [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]});
    json!({"compound": vec![json!({"geometry": geometry, "placement": placement, "margin": 0}); count]})
}

#[test]
fn a_small_file_cannot_stand_for_a_huge_shape() {
    let after_ball = |count: usize, entry: &dyn Fn(usize) -> Value| {
        load_table(
            [json!({"sphere": {"radius": 1}})].into_iter().chain((0..count).map(entry)).collect(),
        )
    };
    refused(after_ball(64, &|last| json!({"minkowski": [last, last]})), "sum or hull is 512");
    refused(after_ball(10_000, &|last| json!({"hull": [last, 0]})), "sum or hull is 257");
    refused(after_ball(MAX_COMPOUND_DEPTH + 1, &|last| compound_of(last, 1)), "the depth");
    refused(after_ball(12, &|last| compound_of(last, 16)), "leaves");
    let wrappers = |last: usize| if last < 4 { compound_of(last, 16) } else { compound_of(4, 1) };
    refused(after_ball(1000, &wrappers), "saved compounds");
}

#[test]
fn a_sum_saves_only_if_it_will_load() -> Outcome {
    let ball: Arc<dyn Shape> = Arc::new(Sphere::new(1.0)?);
    let mut chain = ball.clone();
    for _ in 1..MAX_SAVED_TERMS {
        chain = Arc::new(Minkowski::new(chain, ball.clone()));
    }
    for copy in copies(&Geometry::from(chain.clone()))? {
        assert!((copy.local_aabb().max().x - MAX_SAVED_TERMS as f32).abs() < 1e-2);
    }
    refused(serde_json::to_string(&Hull::new(chain, ball.clone())), "the limit is 256");
    let doubled = (0..64).fold(ball, |half, _| Arc::new(Hull::new(half.clone(), half)));
    refused(serde_json::to_string(&Hull::new(doubled, Speck)), "the limit is 256");
    Ok(())
}

#[test]
fn a_scene_that_contradicts_itself_is_refused() -> Outcome {
    let file: Value = serde_json::from_str(JSON_FILE)?;
    let touch = file[0]["v1"]["stage"]["touches"][0].clone();
    for (path, value, cause) in [
        ("/objects/0/key/slot", json!(4_000_000_000u32), "slot 4000000000"),
        ("/objects/0/key/slot", json!(2), "slot 2 is used twice"),
        ("/objects/0/key/generation", json!(u32::MAX), "generation"),
        ("/objects/1/space", json!(9), "object 1: space 9"),
        ("/objects/1/object/instance/geometry", json!(99), "geometry 99"),
        ("/objects/1/object/instance/margin", json!(-1), "the margin"),
        ("/objects/1/object/instance/placement/parts/scale/0", json!(0), "the scale"),
        (
            "/objects/1/object/classes",
            json!(vec![json!({"table": 1, "index": 0}); 2]),
            "two classes",
        ),
        ("/stage/accuracy/max_error", json!(0), "max_error"),
        ("/stage/spaces", json!([]), "the root"),
        ("/stage/spaces/1/parent", json!(2), "earlier space 2"),
        ("/stage/next_spaces/0/slot", json!(0), "used twice"),
        ("/stage/touches/0/objects/0/slot", json!(1), "both objects"),
        ("/stage/touches/0/classes", json!([1, 0]), "older class"),
        ("/stage/touches/1", touch, "begun twice"),
    ] {
        let mut scene = file[0].clone();
        *scene["v1"].pointer_mut(path).ok_or(path)? = value;
        refused(serde_json::from_value::<Scene<String>>(scene), cause);
    }
    Ok(())
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_working_scene() -> Outcome {
    for length in 0..POSTCARD_FILE.len() {
        assert!(postcard::from_bytes::<World>(&POSTCARD_FILE[..length]).is_err());
    }
    let endless = [0, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f];
    assert!(postcard::from_bytes::<Geometry>(&endless).is_err());

    let (mut random, mut loads) = (Random(1), 0);
    for at in 0..2 * POSTCARD_FILE.len() {
        let mut bytes = POSTCARD_FILE.to_vec();
        bytes[at / 2] = if at % 2 == 0 { random.bits() as u8 } else { bytes[at / 2] ^ 1 };
        let Ok((mut scene, ..)) = postcard::from_bytes::<World>(&bytes) else { continue };
        loads += 1;
        scene.test(&mut world::table().0, &mut Vec::new());
        let events: Vec<_> = scene.events().collect();
        assert!(events.iter().all(|event| event.first != event.second));
        let hit = scene.cast_ray(&Ray::new([0.0, 0.5, 0.0], [1.0, 0.0, 0.0])?);
        assert!(hit.is_none_or(|(id, hit)| scene.contains(id) && hit.t.is_finite()));
    }
    assert!(loads > 100, "most changes to a coordinate leave the file valid");
    Ok(())
}
