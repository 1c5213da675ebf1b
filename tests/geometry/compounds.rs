//! Compounds whose children are replaced, against ones that are built afresh.

use graze3d::limits::MAX_COMPOUND_DEPTH;
use graze3d::shape::{Compound, HalfSpace, Sphere};
use graze3d::{Error, Motion, Object, Ray};

use crate::at;
use crate::kinds::{KINDS, Kind, Sample};
use crate::random::Random;

/// The shape of the tree may show in the last bits of a distance, and in the order of contacts.
fn assert_alike(edited: &Object, fresh: &Object, random: &mut Random) -> Result<(), Error> {
    assert_eq!(edited.aabb(), fresh.aabb());
    for kind in KINDS {
        let mut other = Sample::new(kind, random).whole;
        other.set_position(random.in_cube(8.0))?;
        let motion = Motion::linear(random.in_cube(8.0))?;
        let numbers = |own: &Object| {
            let contacts = own.contacts(&other);
            let depths = contacts.iter().flat_map(|manifold| manifold.points());
            [
                own.distance(&other),
                own.penetration(&other).map_or(-1.0, |found| found.depth),
                other.sweep(&motion, own).map_or(-1.0, |hit| hit.t),
                depths.map(|point| point.depth).fold(-1.0, f32::max),
            ]
        };
        let (own, expected) = (numbers(edited), numbers(fresh));
        let agree = |at: usize| (own[at] - expected[at]).abs() <= 2e-3 * expected[at].abs() + 1e-5;
        assert!((0..4).all(agree), "{own:?} is not {expected:?}");
        let ray = Ray::between(random.in_cube(12.0), random.in_cube(4.0))?;
        assert_eq!(edited.cast_ray(&ray), fresh.cast_ray(&ray));
    }
    Ok(())
}

#[test]
fn an_edited_compound_matches_a_fresh_one() -> Result<(), Error> {
    let random = &mut Random(1);
    for count in [1, 2, 5, 16, 70] {
        // Every third child is a compound of three leaves.
        let child = |index: usize, random: &mut Random| {
            let leaves = [Kind::Convex, Kind::Convex, Kind::Custom, Kind::Soup, Kind::Voxels];
            let kind = if index % 3 == 1 { Kind::Compound } else { leaves[random.below(5)] };
            let mut child = Sample::new(kind, random).whole;
            child.set_position(random.in_cube(6.0)).map(|()| child)
        };
        let mut children =
            (0..count).map(|index| child(index, random)).collect::<Result<Vec<_>, _>>()?;
        let mut compound = Compound::new(&children)?;
        for _ in 0..crate::rounds(4) {
            let (kept, before) = (compound.clone(), Compound::new(&children)?);
            for _ in 0..count {
                let index = random.below(count);
                children[index] = child(index, random)?;
                compound.set_child(index, &children[index])?;
            }
            let fresh = Compound::new(&children)?;
            assert_eq!(format!("{:?}", compound.children()), format!("{:?}", fresh.children()));
            assert_alike(&Object::new(compound.clone()), &Object::new(fresh), random)?;
            assert_eq!(Object::new(kept).aabb(), Object::new(before).aabb());
        }
    }
    Ok(())
}

#[test]
fn a_refused_child_changes_nothing() -> Result<(), Error> {
    let ball = |x: f32| at(Sphere::new(1.0).unwrap(), [x, 0.0, 0.0]);
    let pair = |first: f32, second: f32| Compound::new([ball(first), ball(second)]);
    let mut compound = Compound::new([ball(0.0), Object::new(pair(3.0, 6.0)?), ball(9.0)])?;
    let before = format!("{:?}", (compound.children(), Object::new(compound.clone()).aabb()));

    let message = compound.set_child(1, ball(0.0)).unwrap_err().to_string();
    assert_eq!(message, "got 1 leaves in the new child, but need 2");
    let mut refusal = |index, child: Object| compound.set_child(index, child).unwrap_err();
    assert!(matches!(refusal(3, ball(0.0)), Error::IndexOutOfRange { .. }));
    assert!(matches!(refusal(0, Object::new(pair(0.0, 1.0)?)), Error::WrongCount { .. }));
    let ground = Object::new(HalfSpace::new([0.0, 1.0, 0.0])?);
    assert!(matches!(refusal(0, ground), Error::WrongGeometry { .. }));
    // Only the second leaf is out of range.
    let far = at(pair(-9e9, 9e9)?, [9e9, 0.0, 0.0]);
    assert!(matches!(refusal(1, far), Error::OutOfRange { .. }));
    assert_eq!(
        format!("{:?}", (compound.children(), Object::new(compound.clone()).aabb())),
        before
    );

    compound.set_child(1, Object::new(pair(-6.0, -3.0)?))?;
    let hit = |x| Object::new(compound.clone()).nearest_point([x, 0.0, 0.0]).map(|it| it.child);
    assert_eq!([hit(0.0)?, hit(-6.0)?, hit(-3.0)?, hit(9.0)?], [0, 1, 2, 3]);
    Ok(())
}

#[test]
fn the_depth_follows_the_children() -> Result<(), Error> {
    let ball = Object::new(Sphere::new(1.0)?);
    let mut compound = Compound::new([&ball])?;
    for _ in 1..MAX_COMPOUND_DEPTH {
        compound.set_child(0, Object::new(compound.clone()))?;
    }
    let whole = Object::new(compound.clone());
    assert!(matches!(compound.set_child(0, &whole), Err(Error::TooMany { .. })));
    compound.set_child(0, &ball)?;
    Compound::new([Object::new(compound)]).map(drop)
}
