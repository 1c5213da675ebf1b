use alloc::string::{String, ToString};
use alloc::{format, vec, vec::Vec};

use super::{Element, Model, parser};
use crate::error::Error;
use crate::math::Vec3;
use crate::random::Random;

fn parse(mut bytes: &[u8]) -> Result<Model, Error> {
    parser::read(&mut bytes, &"the test", u64::MAX)
}

const CLEAN: &str = "v 0 0 0\nv 1.5 0 0\nv 1.5 1 0\nv 0 1 0\nf 1 2 3 4\nl 1 2 3\np 4 1\n";

fn clean_model() -> Model {
    let vertices = [[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [1.5, 1.0, 0.0], [0.0, 1.0, 0.0]];
    Model {
        vertices: vertices.map(Into::into).to_vec(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        elements: vec![
            Element::Face(0..2),
            Element::Segment([0, 1]),
            Element::Segment([1, 2]),
            Element::Point(3),
            Element::Point(0),
        ],
    }
}

#[test]
fn every_spelling_in_every_encoding_gives_one_model() {
    let spellings = [
        CLEAN.to_string(),
        CLEAN.trim_end().to_string(),
        CLEAN.replace('\n', "\r\n") + "\u{1A}",
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(' ', "\t "),
        CLEAN.replace(' ', "\u{A0}"),
        CLEAN.replace(' ', " \\\r\n"),
        CLEAN.replace(' ', "\\ \r\r\n"),
        CLEAN.replace('\n', "# from C:\\café\\\n"),
        CLEAN.replace('\n', "\nmtllib C:\\gone\\\n"),
        CLEAN.replace("1.5", "+15E-1"),
        CLEAN.replace(" 0\n", " 0 0.2 0.4 1\n"),
        CLEAN.replace(" 0\n", " 0 1.0\n"),
        CLEAN.replace("1 2 3 4", "-4 -3 -2 -1"),
        CLEAN.replace("f 1 2 3 4", "vt 0 0\nvn 0 0 1\ng a b\ns off\nf 1/1 2//1 3/1/-1 4/"),
        CLEAN.to_uppercase(),
        format!("f 1 2 3 4\n{}", CLEAN.replace("f 1 2 3 4", "")),
        format!("#{}\n{CLEAN}", "一模型".repeat(100)),
        // In UTF-16 these hold the bytes of LF, CR, a backslash and a control character.
        format!("# 上 不 ગ\ng имя 属\n{CLEAN}"),
        CLEAN.to_string() + "\0",
        CLEAN.replace("l 1 2 3\np 4 1", "f 1 2\nf 2/1 3/1\nf 4\nf -4//1"),
        CLEAN
            .replace('\n', "\nt crease 2/1/0 0 1 2.0\nc 1 1 1\nKd 0.8 0.8 0.8\nusemat red\nsm 1\n"),
        format!("My first level\n{CLEAN}"),
    ];
    for spelling in spellings {
        for text in [format!("\u{FEFF}{spelling}"), spelling] {
            let latin: Result<Vec<u8>, _> = text.chars().map(u8::try_from).collect();
            let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes().to_vec(), little, big].into_iter().chain(latin) {
                assert_eq!(parse(&bytes), Ok(clean_model()), "{text:?}");
            }
        }
    }
}

#[test]
fn errors_give_the_line_and_the_cause() {
    for (broken, cause) in [
        ("v 0 nan 0", "`nan` must be finite"),
        ("v 0 0 -inf", "`-inf` must be finite"),
        ("v 2e10 0 0", "at most 1e10"),
        ("v 1.#INF 0 0", "`1.#INF` is not a number"),
        ("v 0 0 -1.#IND00", "`-1.#IND00` is not a number"),
        ("v 1,5 0 0", "`1,5` has a comma"),
        ("v 1 2", "3 coordinates"),
        ("v 1 2 3 4 5", "3 coordinates"),
        ("v 1 2 3 v 4 5", "`v` is not a number"),
        ("v1 2 3", "not an OBJ statement"),
        ("f 0 1 2", "start at 1"),
        ("f 1 2 5", "`5` is out of range"),
        ("f 1 2 -5", "`-5` is out of range"),
        ("f 1 2 99999999999", "out of range"),
        ("f 1 2 3.5", "not an index"),
        ("f 1 2 3/1/1/1", "not an index"),
        ("f", "needs a corner"),
        ("vv 1 2 3", "not an OBJ statement"),
        ("ff 1/1 2/1 -1/1", "not an OBJ statement"),
        ("1 2", "not an OBJ statement"),
        ("call rest.obj", "another file"),
        ("l 1", "at least 2"),
        ("p", "needs a vertex"),
        ("surf 0 1 0 1 1 2 3 4", "free-form"),
        ("\u{1}\u{2}", "binary"),
        ("# \0\0\0", "binary"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let text = format!("{CLEAN}{broken}\n# end\n").replace('\n', ending);
            let message = parse(text.as_bytes()).unwrap_err().to_string();
            assert!(message.starts_with("line 8: ") && message.contains(cause), "{message}");
        }
    }
    let message = |bytes: &[u8]| parse(bytes).unwrap_err().to_string();
    assert!(message(b"").starts_with("line 1: the file has no faces"));
    assert!(message(b"v 0 0 0\nv 1 1 1\n").starts_with("line 2: the file has no faces"));
    assert!(message(b"v 0 0 0\nf 1 \\\n1 \\\n7").starts_with("line 4: `7`"));
    assert!(message(b"\xFF\xFEv\0 ").starts_with("line 1: "));
}

#[test]
fn a_file_may_reach_the_size_limit_but_not_pass_it() {
    let read = |limit| parser::read(&mut CLEAN.as_bytes(), &"the test", limit);
    assert_eq!(read(CLEAN.len() as u64), Ok(clean_model()));
    assert!(read(CLEAN.len() as u64 - 1).unwrap_err().to_string().contains("the limit"));
    let endless = parser::read(&mut std::io::repeat(b'\n'), &"the test", 1 << 20);
    assert!(endless.unwrap_err().to_string().contains("limit of 1048576 bytes"));
}

#[test]
fn a_damaged_file_never_panics() {
    let mut random = Random(1);
    for _ in 0..5000 {
        let mut bytes = CLEAN.as_bytes().to_vec();
        for _ in 0..2 {
            let damage = b"\0\xFF\xFE\\/#-\r\n 19fv";
            bytes[random.below(CLEAN.len())] = damage[random.below(damage.len())];
        }
        if let Ok(model) = parse(&bytes) {
            let count = model.vertices.len() as u32;
            assert!(model.triangles.as_flattened().iter().all(|&index| index < count));
        }
    }
}

/// The triangles of one face, as indices into `corners`.
fn triangles_of(corners: impl ExactSizeIterator<Item = [f64; 3]>) -> Vec<[u32; 3]> {
    let count = corners.len();
    let mut text: String = corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    text.push('f');
    text.extend((1..=count).map(|index| format!(" {index}")));
    let triangles = parse(text.as_bytes()).unwrap().triangles;
    assert_eq!(triangles.len(), count - 2);
    triangles
}

/// Signed areas always sum to the outline's, so the triangles tile it if none is flipped.
fn assert_tiled(outline: &[[f64; 2]], lift: impl Fn([f64; 2]) -> [f64; 3]) {
    let at = |index: u32| Vec3::new(outline[index as usize][0], outline[index as usize][1], 0.0);
    let count = outline.len() as u32;
    let whole: f64 = (0..count).map(|index| at(index).cross(at((index + 1) % count)).z).sum();
    let mut covered = 0.0;
    for triangle in triangles_of(outline.iter().map(|&place| lift(place))) {
        let [first, second, third] = triangle.map(at);
        let area = (second - first).cross(third - first).z * whole.signum();
        assert!(area >= 0.0, "{triangle:?} of {:?}", &outline[..outline.len().min(60)]);
        covered += area;
    }
    assert!((covered - whole.abs()).abs() <= 1e-9 * covered);
}

#[test]
fn concave_faces_are_tiled_from_any_start_in_any_plane() {
    let outlines: [&[i32]; 5] = [
        &[0, 0, 2, 1, 4, 0, 2, 4],
        &[0, 0, 2, 0, 4, 0, 4, 2, 2, 2, 2, 4, 0, 4, 0, 2],
        // Repeated corners, a bridge to a hole, and two squares that touch.
        &[0, 0, 4, 0, 4, 0, 4, 4, 2, 1, 2, 1, 0, 4, 0, 0],
        &[0, 0, 6, 0, 6, 6, 0, 6, 0, 0, 2, 2, 2, 4, 4, 4, 4, 2, 2, 2],
        &[0, 0, 2, 0, 2, 2, 4, 2, 4, 4, 2, 4, 2, 2, 0, 2],
    ];
    for numbers in outlines {
        let mut outline: Vec<_> =
            numbers.as_chunks().0.iter().map(|at| at.map(f64::from)).collect();
        for _ in 0..2 {
            outline.reverse();
            for _ in 0..outline.len() {
                outline.rotate_left(1);
                assert_tiled(&outline, |[x, y]| [x, y, 0.0]);
                assert_tiled(&outline, |[x, y]| [5000.0 + x, 3.0, y]);
                assert_tiled(&outline, |[x, y]| [3.0 * x + 2.0 * y, x - y, y]);
            }
        }
    }
}

#[test]
fn a_warped_face_is_tiled_as_seen_along_its_normal() {
    // The flat part of a U, with its notch raised and the whole turned about y.
    let outline = [[0, 0], [9, 0], [9, 9], [5, 8], [5, 2], [4, 2], [4, 8], [0, 9]];
    assert_tiled(&outline.map(|place| place.map(f64::from)), |[x, y]| {
        let height = if y == 2.0 { 8.0 } else { 0.0 };
        [4.0 * x + 3.0 * height, 5.0 * y, 4.0 * height - 3.0 * x]
    });
}

#[test]
fn random_outlines_of_lattice_cells_are_tiled() {
    let mut random = Random(2);
    for _ in 0..2000 {
        // Pushing an edge out over a free cell lets the outline touch itself, but never cross.
        let mut cells = vec![[0, 0]];
        let mut outline = vec![[0, 0], [1, 0], [1, 1], [0, 1]];
        for _ in 0..random.below(60) {
            let edge = random.below(outline.len());
            let (from, to): ([i32; 2], _) = (outline[edge], outline[(edge + 1) % outline.len()]);
            let out = |[x, y]: [i32; 2]| [x + to[1] - from[1], y + from[0] - to[0]];
            let cell = [0, 1].map(|axis| from[axis].min(out(to)[axis]));
            if !cells.contains(&cell) {
                cells.push(cell);
                outline.splice(edge + 1..edge + 1, [out(from), out(to)]);
            }
        }
        let outline: Vec<_> = outline.iter().map(|place| place.map(f64::from)).collect();
        assert_tiled(&outline, |[x, y]| [x, y, 0.0]);
    }
}

#[test]
fn a_comb_of_100_000_corners_is_tiled() {
    let teeth = (0..99_998).map(|x| [f64::from(x), f64::from(1 + x % 2 * 50)]);
    let outline: Vec<_> = teeth.chain([[99_997.0, 0.0], [0.0, 0.0]]).collect();
    assert_tiled(&outline, |[x, y]| [x, y, 0.0]);
}

#[test]
fn a_long_straight_side_gives_no_collapsed_triangle() {
    let side = (0..100_000).map(|x| [f64::from(x), f64::from(x + 5), 0.0]);
    let corners: Vec<_> = side.chain([[0.0; 3]]).collect();
    assert!(triangles_of(corners.into_iter()).iter().all(|triangle| triangle.contains(&100_000)));
}

#[test]
fn crossed_and_collapsed_faces_keep_their_triangle_count() {
    let mut random = Random(3);
    for count in (4..300).chain([5000]) {
        let bound = [1, 2, 4, 1000][(count + 3) % 4];
        triangles_of((0..count).map(|_| [(); 3].map(|()| random.below(bound) as f64)));
    }
    triangles_of(
        [[0, 0, 0], [1, 1, 0], [1, 0, 0], [0, 1, 0]].map(|at| at.map(f64::from)).into_iter(),
    );
}
