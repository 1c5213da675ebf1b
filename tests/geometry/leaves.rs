//! The quick searches of a compound's leaves, against each leaf as an object of its own.

use graze3d::nalgebra::{Matrix4, Vector3};
use graze3d::shape::{Capsule, Compound, Cone, Cuboid, Cylinder, Polytope, Sphere, Triangle};
use graze3d::{Geometry, Object, Scene};

use crate::random::Random;
use crate::sites::{Site, each_site};

fn convex(length: f32, random: &mut Random) -> Geometry {
    let (kind, mut point) = (random.below(8), || random.direction() * length);
    match kind {
        0 => Sphere::new(0.5 * length).unwrap().into(),
        1 => Capsule::new(0.2 * length, length).unwrap().into(),
        2 => Cylinder::new(0.4 * length, length).unwrap().into(),
        3 => Cone::new(0.4 * length, length).unwrap().into(),
        4 => Triangle::new(point(), point(), point()).unwrap().into(),
        5 => Polytope::new((0..9).map(|_| point())).unwrap().into(),
        _ => Cuboid::new(point().abs() * 2.0).unwrap().into(),
    }
}

/// Half of them are rigid, since one stretched leaf can send a search the general way.
fn child(length: f32, is_rigid: bool, random: &mut Random) -> Object {
    let site = Site { center: random.in_cube(1.5 * length), size: 0.5 * length };
    if !is_rigid {
        return site.place(random, convex);
    }
    let child = Object::builder(convex(site.size, random)).position(site.center);
    child.orientation(random.orientation()).build().unwrap()
}

/// A compound in which one child has been replaced, and its leaves in the world.
fn compound(site: Site, random: &mut Random) -> (Object, Vec<Object>) {
    let mut children = vec![];
    let mut whole = site.place(random, |length, random| {
        let is_rigid = random.below(2) == 0;
        children.extend((0..[1, 3, 12][random.below(3)]).map(|_| child(length, is_rigid, random)));
        let mut compound = Compound::new(&children).unwrap();
        children[0] = child(length, random.below(2) == 0, random);
        children[0].set_margin([0.0, 0.2 * site.size][random.below(2)]).unwrap();
        compound.set_child(0, &children[0]).unwrap();
        compound
    });
    whole.set_margin([0.0, 0.0, 0.1 * site.size][random.below(3)]).unwrap();
    for child in &mut children {
        let [outer, inner] =
            [&whole, &*child].map(|one| Matrix4::from_column_slice(&one.matrix_f64()));
        child.set_matrix_f64(outer * inner).unwrap();
        child.set_margin(child.margin() + whole.margin()).unwrap();
    }
    (whole, children)
}

/// The distance, or minus the depth.
fn separation(first: &Object, second: &Object) -> f32 {
    first.penetration(second).map_or_else(|| first.distance(second), |found| -found.depth)
}

fn least(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::MAX, f32::min)
}

#[track_caller]
fn assert_close(found: f32, expected: f32, site: Site) {
    let allowed = 2e-3 * expected.abs() + site.rounding() as f32;
    assert!((found - expected).abs() <= allowed, "{found} is not {expected}");
}

#[test]
fn a_point_finds_the_nearest_leaf_that_a_filter_keeps() {
    each_site(400, |site, random| {
        let (whole, leaves) = compound(site, random);
        let mut scene = Scene::new();
        scene.insert(whole.clone(), ());
        for reach in [1.0, 2.0, 2.0, 4.0, 100.0] {
            let point = site.center + random.in_cube(reach * site.size);
            let distance = |leaf: &Object| leaf.nearest_point(point).unwrap().distance;
            let found = whole.nearest_point(point).unwrap();
            assert_close(found.distance, least(leaves.iter().map(distance)), site);
            assert_close(found.distance, distance(&leaves[found.child]), site);
            assert_close(found.distance, (found.point.coords - point).norm(), site);
            let even = scene.query().filter_parts(|_, first, second| (first + second) % 2 == 0);
            let (_, found) = even.nearest_to_point(point).unwrap().unwrap();
            assert_close(found.distance, least(leaves.iter().step_by(2).map(distance)), site);
        }
    });
}

#[test]
fn a_ball_finds_the_nearest_or_the_deepest_leaf() {
    each_site(400, |site, random| {
        let (whole, leaves) = compound(site, random);
        for _ in 0..5 {
            let sphere = Sphere::new(site.size * random.between(-0.1, 1.0).max(0.0)).unwrap();
            let ball = crate::at(sphere, (site.center + random.in_cube(2.0 * site.size)).into());
            let expected = least(leaves.iter().map(|leaf| separation(&ball, leaf)));
            assert_close(separation(&ball, &whole), expected, site);
            assert_close(separation(&whole, &ball), expected, site);
            let [found, swapped] = [ball.closest_points(&whole), whole.closest_points(&ball)];
            assert_eq!(ball.intersects(&whole), found.distance == 0.0);
            assert_eq!((found.first_child, swapped.second_child), (0, 0));
            for (child, point) in
                [(found.second_child, found.second), (swapped.first_child, swapped.first)]
            {
                assert_close(ball.distance(&leaves[child]), expected.max(0.0), site);
                assert_close(leaves[child].nearest_point(point).unwrap().distance, 0.0, site);
            }
            if let Some(found) = whole.penetration(&ball) {
                assert_close(separation(&ball, &leaves[found.first_child]), expected, site);
            }
        }
    });
}

#[test]
fn no_pair_of_leaves_that_barely_touches_is_missed() {
    each_site(400, |site, random| {
        let (whole, leaves) = compound(site, random);
        let (mut other, mut others) = compound(site, random);
        if random.below(2) == 0 {
            others.truncate(1);
            other = others[0].clone();
        }
        let mut shift = |offset: Vector3<f32>| {
            for one in others.iter_mut().chain([&mut other]) {
                one.set_position(one.position() + offset).unwrap();
            }
            let each = |leaf| others.iter().map(move |other| separation(other, leaf));
            let expected = least(leaves.iter().flat_map(each));
            for [first, second] in [[&whole, &other], [&other, &whole]] {
                assert_close(separation(first, second), expected, site);
                assert_eq!(first.intersects(second), first.distance(second) == 0.0);
                assert_eq!(first.intersects(second), !first.contacts(second).is_empty());
            }
            let nearest = whole.closest_points(&other);
            nearest.first - nearest.second
        };
        let gap = shift(random.direction() * 6.0 * site.size);
        let gap = shift(gap * 0.99);
        shift(gap * 1.1);
        shift(random.in_cube(site.size));
    });
}
