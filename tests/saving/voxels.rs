//! Voxels are saved as a bit a cell.

use graze3d::shape::Voxels;

use crate::{Outcome, copies};

#[test]
fn voxels_come_back_cell_for_cell() -> Outcome {
    for (cells, every) in [([1; 3], 1), ([5, 3, 9], 3), ([33, 2, 7], 1), ([4; 3], 0)] {
        let is_solid = |[x, y, z]: [usize; 3]| every > 0 && (x * y + z) % every == 0;
        let voxels = Voxels::new(cells, [0.5, 0.0, 3.0], is_solid)?;
        for copy in copies(&voxels)? {
            assert_eq!((copy.cells(), copy.cell_size()), (cells, voxels.cell_size()));
            assert!(
                (0..).map_while(|part| copy.cell(part)).all(|at| copy.is_solid(at) == is_solid(at))
            );
        }
    }
    Ok(())
}

#[test]
fn a_few_bytes_do_not_stand_for_a_huge_grid() -> Outcome {
    let text = serde_json::to_string(&Voxels::new([3; 3], [1.0; 3], |_| true)?)?;
    let forged = text.replace("[3,3,3]", "[1024,1024,1024]");
    let message = serde_json::from_str::<Voxels>(&forged).unwrap_err().to_string();
    assert!(message.contains("got 1 words of voxels, but need 33554432"), "{message}");
    Ok(())
}
