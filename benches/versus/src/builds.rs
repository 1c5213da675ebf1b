//! The `build/` rows. Each time includes dropping what was built.

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Mesh, Polytope};
use parry3d::shape::{ConvexPolyhedron, TriMesh};

use crate::random::Random;
use crate::report::{Report, Timing, race};
use crate::shapes::{self, vector};
use crate::{meshes, props};

pub fn run(report: &mut Report) {
    if !report.wants_family("build/") {
        return;
    }
    for count in [8, 24, 128, 2000] {
        report.measure(&format!("build/hull{count}"), |random| {
            hulls(20_000 / count, random, |random| props::ball_of_points(count, 1.0, random))
        });
    }
    for count in [100, 10_000] {
        report.measure(&format!("build/hull-of-cloud{count}"), |random| {
            hulls(110_000 / count, random, |random| {
                (0..count).map(|_| random.in_cube(1.0)).collect()
            })
        });
    }
    let (level, model) = (meshes::level(report), meshes::model(report));
    report.measure("build/hull-of-model", |random| {
        hulls(1, random, |_| model.vertices.iter().map(|vertex| vertex.coords).collect())
    });
    let (vertices, triangles) = meshes::sheet(5, |u, v| Vector3::new(u, (9.0 * u * v).sin(), v));
    for (name, vertices, triangles) in
        [("build/level", level.vertices, level.triangles), ("build/mesh50", vertices, triangles)]
    {
        let count = 11 * (1 + 5000 / triangles.len());
        let ours = |(): &()| {
            Mesh::from_triangles(vertices.iter().copied(), triangles.iter().copied()).is_ok()
        };
        let theirs = |(): &()| TriMesh::new(meshes::vectors(&vertices), triangles.clone()).is_ok();
        report.measure(name, |_| race(&vec![(); count], 11, ours, theirs, bool::eq));
    }
    report.measure("build/terrain", |_| {
        let heights = props::heights();
        race(
            &[(); 11],
            11,
            |()| props::own_terrain(&heights),
            |()| props::peer_terrain(&heights),
            |_, _| true,
        )
    });
    for count in [6, 100] {
        report.measure(&format!("build/compound{count}"), |random| {
            let twins = shapes::all(random);
            let cases: Vec<_> = (0..110).map(|_| props::children(&twins, count, random)).collect();
            race(
                &cases,
                11,
                |all| props::own_compound(all),
                |all| props::peer_compound(all),
                |_, _| true,
            )
        });
    }
}

/// The two agree if their boxes do: parry merges faces that are nearly flat, and we do not.
fn hulls(
    count: usize,
    random: &mut Random,
    draw: impl Fn(&mut Random) -> Vec<Vector3<f32>>,
) -> (Timing, f64) {
    let case = |_| {
        let points = draw(random);
        (points.iter().copied().map(vector).collect::<Vec<_>>(), points)
    };
    race(
        &(0..count.max(11)).map(case).collect::<Vec<_>>(),
        11,
        |(_, points)| Polytope::new(points.iter().copied()).expect("valid points"),
        |(points, _)| ConvexPolyhedron::from_convex_hull(points),
        |ours, theirs| {
            let highest = graze3d::Geometry::from(ours.clone()).local_aabb().max().coords;
            theirs
                .as_ref()
                .is_some_and(|hull| hull.local_aabb().maxs.distance(vector(highest)) < 1e-4)
        },
    )
}
