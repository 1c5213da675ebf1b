//! Voxels against the same cells as separate boxes, and what is particular to a grid.

use graze3d::bounds::{BoundingSphere, BoundingVolume, Dop26, Obb};
use graze3d::limits::{MAX_VOXELS, MAX_VOXELS_A_SIDE};
use graze3d::nalgebra::Vector3;
use graze3d::shape::{Compound, Sphere, Voxels};
use graze3d::{Error, Motion, Object, Ray, Scene, debug};

use crate::brute_force::check_all;
use crate::kinds::{KINDS, Kind, Sample, random_voxels};
use crate::random::Random;
use crate::{at, near};

fn boxes(sample: &Sample) -> Object {
    Object::new(Compound::new(sample.pieces.iter().map(|piece| &piece.object)).unwrap())
}

#[test]
fn edited_grids_of_many_levels_match_their_cells() -> Result<(), Error> {
    let random = &mut Random(3);
    let grids =
        [([1, 1, 1], 1), ([70, 1, 3], 3), ([17, 18, 19], 40), ([65, 9, 66], 400), ([6; 3], 1)];
    for (cells, rarity) in grids.repeat(crate::rounds(1) as usize) {
        let mut voxels = random_voxels(random, cells, rarity);
        for kind in KINDS {
            let _note = crate::Note(format!("{cells:?} and {kind:?}"));
            for piece in Sample::voxels(voxels.clone()).pieces {
                if random.below(5) == 0 {
                    voxels.clear(voxels.cell(piece.part).unwrap())?;
                    voxels.fill(cells.map(|count| random.below(count)))?;
                }
            }
            let sample = Sample::voxels(voxels.clone());
            assert_eq!(voxels.solid_count(), sample.pieces.len());
            let sample = sample.placed(random);
            check_all(&Sample::new(kind, random), &sample, random);
            check_all(&sample, &Sample::new(kind, random), random);
            let (own, expected) = (sample.whole.aabb(), boxes(&sample).aabb());
            assert!(
                (own.min() - expected.min()).norm() + (own.max() - expected.max()).norm() < 1e-4
            );
        }
    }
    Ok(())
}

/// Rays between lattice points run along faces, and through edges and corners.
#[test]
fn rays_on_the_lattice_hit_what_they_touch() -> Result<(), Error> {
    let random = &mut Random(4);
    for (cells, rarity) in [([4; 3], 3), ([9, 5, 7], 8), ([20; 3], 150), ([40, 3, 33], 300)] {
        let voxels = Voxels::new(cells, [1.0, 0.5, 2.0], |_| random.below(rarity) == 0)?;
        let sample = Sample::voxels(voxels.clone());
        let boxes = boxes(&sample);
        for _ in 0..crate::rounds(12) * 1000 {
            let mut point = || {
                let halves =
                    cells.map(|count| random.below(2 * count + 5) as f32 - 2.0 - count as f32);
                Vector3::from(halves).component_mul(&voxels.cell_size()) / 2.0
            };
            let (start, mut end) = (point(), point());
            (0..3).filter(|_| random.below(3) == 0).for_each(|axis| end[axis] = start[axis]);
            let ray = Ray::between(start, end)?;
            let hit = sample.whole.cast_ray(&ray);
            assert_eq!(hit.map(|hit| hit.t), boxes.cast_ray(&ray).map(|hit| hit.t), "{ray:?}");
            let Some(hit) = hit else { continue };
            let named = sample.pieces.iter().find(|piece| piece.part == hit.part).unwrap();
            assert_eq!(named.object.cast_ray(&ray).map(|hit| hit.t), Some(hit.t), "{ray:?}");
            if hit.t > 0.0 {
                let cell = voxels.cell(hit.part).unwrap();
                let before =
                    [0, 1, 2].map(|at| cell[at].wrapping_add_signed(hit.normal[at] as isize));
                assert!(!voxels.is_solid(before), "{ray:?} came in by a hidden face");
                assert!(hit.normal.dot(&ray.direction()) < 0.0 && hit.normal.amax() == 1.0);
            }
        }
    }
    Ok(())
}

#[test]
fn rays_from_afar_and_of_any_length_find_their_cell() -> Result<(), Error> {
    for size in [1e-30, 1e-6, 1.0, 1e6] {
        let voxels = Object::new(Voxels::new([9; 3], [size; 3], |cell| cell == [4; 3])?);
        for (away, speed) in [(1e10, 1.0), (1e10, 1e10), (1e7, 1e-20), (size, size)] {
            let hit = voxels.cast_ray(&Ray::new([0.0, away, 0.0], [0.0, -speed, 0.0])?).unwrap();
            near(hit.t, (away - size / 2.0) / speed);
            assert_eq!(hit.part, 364);
        }
    }
    Ok(())
}

#[test]
fn turning_sweeps_match_a_compound_of_boxes() -> Result<(), Error> {
    let random = &mut Random(5);
    for kind in [Kind::Convex, Kind::HalfSpace, Kind::Triangles, Kind::Voxels].repeat(4) {
        let sample = Sample::new(Kind::Voxels, random);
        let mut other = Sample::new(kind, random).whole;
        let away = random.direction() * 7.0;
        other.set_position(away)?;
        let motion = Motion::linear(-away)?.with_rotation(random.direction(), 1.0)?;
        let times = |grid: &Object| {
            [other.sweep(&motion, grid), grid.sweep_both(&Motion::default(), &other, &motion)]
                .map(|hit| hit.map_or(2.0, |hit| hit.t))
        };
        let (own, expected) = (times(&sample.whole), times(&boxes(&sample)));
        assert!((0..2).all(|at| (own[at] - expected[at]).abs() < 1e-3), "{own:?} {expected:?}");
    }
    Ok(())
}

#[test]
fn cells_of_no_size_are_squares_lines_or_points() -> Result<(), Error> {
    let random = &mut Random(6);
    for size in [[1.0, 0.0, 1.0], [0.0, 0.0, 0.5], [0.0; 3]] {
        let voxels = Voxels::new([5, 2, 6], size, |[x, y, z]| (x + y + z) % 3 == 0)?;
        for kind in KINDS {
            let _note = crate::Note(format!("{size:?} and {kind:?}"));
            check_all(&Sample::new(kind, random), &Sample::voxels(voxels.clone()), random);
        }
    }
    Ok(())
}

#[test]
fn nothing_touches_a_grid_of_air() -> Result<(), Error> {
    let random = &mut Random(7);
    let mut mined = Voxels::new([5; 3], [1.0; 3], |cell| cell == [4, 0, 1])?;
    mined.clear([4, 0, 1])?;
    let fresh = Voxels::new([20; 3], [1.0; 3], |_| false)?;
    let wrapped = Compound::new([Object::new(fresh.clone())])?;
    for mut air in [Object::new(mined), Object::new(fresh), Object::new(wrapped)] {
        air.set_position([1.0, 0.0, 0.0])?;
        for margin in [0.0, 0.5] {
            air.set_margin(margin)?;
            let motion = Motion::linear([0.5, 0.0, 0.0])?.with_rotation([0.0, 1.0, 0.0], 0.3)?;
            for other in KINDS.map(|kind| Sample::new(kind, random).whole).iter().chain([&air]) {
                for [a, b] in [[&air, other], [other, &air]] {
                    assert!(!a.intersects(b) && a.penetration(b).is_none());
                    assert!(a.contacts_within(b, 9.0)?.is_empty() && a.sweep(&motion, b).is_none());
                    assert_eq!([a.distance(b), a.closest_points(b).distance], [f32::MAX; 2]);
                }
            }
            let ray = Ray::new([-9.0, 0.0, 0.0], [1.0, 0.0, 0.0])?;
            assert!(air.cast_ray(&ray).is_none() && !air.encloses_point(air.position())?);
            assert_eq!(air.nearest_point([0.0; 3])?.distance, f32::MAX);
            assert!(air.aabb().contains_point(air.position())? && air.aabb().is_bounded());
            assert!(air.bounds::<Obb>().is_bounded() && air.bounds::<Dop26>().is_bounded());
            assert!(air.bounds::<BoundingSphere>().contains_point(air.position())?);
            debug::object(&air, [1.0; 3], |line| panic!("{line:?}"));

            let mut scene = Scene::new();
            scene.insert(air.clone(), ());
            assert!(scene.query().nearest_to_point([0.0; 3])?.is_none());
            scene.insert(at(Sphere::new(3.0)?, [0.0; 3]), ());
            assert_eq!(scene.collisions().len(), 0);
        }
    }
    Ok(())
}

#[test]
fn bad_grids_and_cells_are_refused_at_once() -> Result<(), Error> {
    let refusal = |cells, size: f32| Voxels::new(cells, [size; 3], |_| unreachable!()).unwrap_err();
    assert!(matches!(refusal([4, 0, 4], 1.0), Error::Empty { .. }));
    for cells in
        [[usize::MAX; 3], [MAX_VOXELS_A_SIDE + 1, 1, 1], [1024, 1024, MAX_VOXELS / 1024 / 1024 + 1]]
    {
        assert!(matches!(refusal(cells, 1.0), Error::TooMany { .. }));
    }
    for size in [-1.0, f32::NAN, f32::INFINITY, 1e10] {
        assert!(matches!(refusal([4; 3], size), Error::OutOfRange { .. }));
    }
    let mut voxels = Voxels::new([2, 3, 4], [1.0; 3], |_| true)?;
    let message = voxels.clear([0, 3, 0]).unwrap_err().to_string();
    assert_eq!(message, "the cell at y 3 is out of range: there are 3");
    assert!(voxels.fill([usize::MAX, 0, 0]).is_err() && !voxels.is_solid([2, 0, 0]));
    assert_eq!(
        (voxels.cell(23), voxels.cell(24), voxels.solid_count()),
        (Some([1, 2, 3]), None, 24)
    );

    let kept = voxels.clone();
    voxels.clear([1, 1, 1])?;
    assert!(kept.is_solid([1, 1, 1]) && !voxels.is_solid([1, 1, 1]));
    Ok(())
}

#[test]
fn the_longest_grid_resolves_its_last_cell() -> Result<(), Error> {
    let cells = [MAX_VOXELS_A_SIDE, 2, 2];
    let last = [MAX_VOXELS_A_SIDE - 1, 1, 1];
    let voxels = Voxels::new(cells, [1.0; 3], |cell| cell == last || cell == [0; 3])?;
    let rod = Object::new(voxels.clone());
    let hit = rod.cast_ray(&Ray::new([-40_000.0, 0.5, 0.5], [1.0, 0.0, 0.0])?).unwrap();
    assert_eq!((hit.t, voxels.cell(hit.part)), (72_767.0, Some(last)));
    assert_eq!(rod.distance(&at(Sphere::new(1.0)?, [1.0, 0.5, 0.5])), 32_765.0);
    Ok(())
}

#[test]
fn buried_cells_are_not_drawn() -> Result<(), Error> {
    let block = Object::new(Voxels::new([9, 6, 5], [1.0; 3], |cell| cell != [4, 3, 2])?);
    let (mut lines, mut boxes) = (0, 0);
    debug::object(&block, [1.0; 3], |_| lines += 1);
    // The shell, and the six around the hollow.
    assert_eq!(lines, 12 * (9 * 6 * 5 - 7 * 4 * 3 + 6));
    debug::object_tree(&block, 5..=5, |_| boxes += 1);
    assert_eq!(boxes, 12 * (9 * 6 * 5 - 1));
    Ok(())
}
