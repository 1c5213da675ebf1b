//! OBJ files through the public calls.

#![cfg(feature = "obj")]

use std::io::{self, Read};
use std::path::Path;

use graze3d::limits::MAX_OBJ_LINE_BYTES;
use graze3d::shape::{Mesh, Part};
use graze3d::{Error, Object, Ray};

/// A triangle, an L-shaped face with its notch at (1.5, 1.5), a polyline and a point.
const CLEAN: &str = "\
v 0 0 0\nv 2 0 0\nv 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 5 0 0\nv 6 0 0\nv 5 0 1
f 7 8 9\nf 3 4 5 6 1 2\nl 2 7 9\np 8\n";

fn part_below(mesh: &Mesh, x: f32, z: f32) -> Result<Option<usize>, Error> {
    let down = Ray::new([x, 1.0, z], [0.0, -1.0, 0.0])?;
    Ok(Object::new(mesh.clone()).cast_ray(&down).map(|hit| hit.part))
}

fn same(first: &Mesh, second: &Mesh) -> bool {
    first.vertices() == second.vertices() && first.parts().eq(second.parts())
}

#[test]
fn parts_are_numbered_as_in_the_file() -> Result<(), Error> {
    let mesh = Mesh::read_obj(CLEAN.as_bytes())?;
    let parts: Vec<_> = mesh.parts().collect();
    assert_eq!(parts[0], Part::Triangle([6, 7, 8]));
    assert!(matches!(parts[1], Part::Face(triangles) if triangles.len() == 4));
    assert_eq!(parts[2..], [Part::Segment([1, 6]), Part::Segment([6, 8]), Part::Point(7)]);

    assert_eq!(part_below(&mesh, 5.2, 0.2)?, Some(0));
    for [x, z] in [[0.2, 0.3], [1.8, 0.8], [0.8, 1.8]] {
        assert_eq!(part_below(&mesh, x, z)?, Some(1));
    }
    assert_eq!(part_below(&mesh, 1.3, 1.3)?, None, "a fan would cover the notch");
    let nearest = Object::new(mesh).nearest_point([3.5, 2.0, 0.0])?;
    assert_eq!((nearest.part, nearest.distance), (2, 2.0));
    Ok(())
}

#[test]
fn ordinary_variants_give_the_same_mesh() -> Result<(), Error> {
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 9] = [
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        format!("\u{feff}{CLEAN}").into(),
        utf16,
        [b"# caf\xe9\nmtllib absent.mtl\ng room\n", CLEAN.as_bytes()].concat(),
        CLEAN.replace(' ', "\t").replace('\n', " # a note\n").into(),
        CLEAN.replace("f 3 4 5", "f 3 4 \\\n5").into(),
        CLEAN.replace("f 7 8 9", "vt 0 0\nvn 0 1 0\nf -3/1/1 -2/1/1 -1/1/1").into(),
        CLEAN.replace("v 2 0 0", "v 2 0 0 0.5 0.5 1").into(),
    ];
    let clean = Mesh::read_obj(CLEAN.as_bytes())?;
    for (index, variant) in variants.iter().enumerate() {
        assert!(same(&Mesh::read_obj(&variant[..])?, &clean), "variant {index}");
    }
    Ok(())
}

#[test]
fn a_path_loads_as_its_bytes_do() -> Result<(), Box<dyn std::error::Error>> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("a model.obj");
    std::fs::write(&path, CLEAN)?;
    assert!(same(&Mesh::load_obj(&path)?, &Mesh::read_obj(CLEAN.as_bytes())?));
    Ok(())
}

#[test]
fn a_broken_file_names_the_line_and_the_cause() {
    for (good, bad, line, cause) in [
        ("f 7 8 9", "f 7 8 99", 10, "99"),
        ("v 2 0 1", "v 2 zero 1", 3, "zero"),
        ("v 1 0 2", "v 1 0 1e30", 5, "1e30"),
    ] {
        let error = Mesh::read_obj(CLEAN.replace(good, bad).as_bytes()).expect_err(bad);
        let message = error.to_string();
        assert!(
            message.starts_with(&format!("line {line}: ")) && message.contains(cause),
            "{error}"
        );
    }
    assert!(matches!(Mesh::read_obj(io::empty()), Err(Error::Parse { .. })));
}

#[test]
fn what_cannot_be_read_is_an_error() {
    struct Unplugged;
    impl Read for Unplugged {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }
    let cut_short = Mesh::read_obj(CLEAN.as_bytes().chain(Unplugged));
    assert!(cut_short.is_err_and(|error| error.to_string().contains("unplugged")));
    let absent = Mesh::load_obj("no such model.obj");
    assert!(absent.is_err_and(|error| error.to_string().contains("no such model.obj")));
}

#[test]
fn a_face_of_two_corners_is_a_segment_and_of_one_a_point() -> Result<(), Error> {
    let mesh = Mesh::read_obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2\nf 3\nf 1 2 3\n".as_bytes())?;
    assert!(mesh.parts().eq([Part::Segment([0, 1]), Part::Point(2), Part::Triangle([0, 1, 2])]));
    Ok(())
}

/// Repeats its bytes for ever, at most `step` at a time.
struct Endless<'a> {
    bytes: std::iter::Cycle<std::slice::Iter<'a, u8>>,
    step: usize,
}

impl Read for Endless<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let pairs = buffer.iter_mut().take(self.step).zip(&mut self.bytes);
        Ok(pairs.fold(0, |count, (slot, &byte)| {
            *slot = byte;
            count + 1
        }))
    }
}

#[test]
fn what_is_no_model_is_refused_before_much_is_read() {
    let (chunk, line) = (1 << 17, MAX_OBJ_LINE_BYTES as u64 + (1 << 17));
    let cases: [(&[u8], _, _); 5] = [
        (b"\0", "binary", chunk),
        (b"\x89PNG\r\n\x1a\n", "not an OBJ statement", chunk),
        (b"\x7fELF\x02\x01\n", "binary", chunk),
        (b"\x90", "longer than the limit", line),
        (b"1111111111 2222222222 3333333333 \\\n", "longer than the limit", 2 * line),
    ];
    for (bytes, cause, most) in cases {
        let mut file = Endless { bytes: bytes.iter().cycle(), step: usize::MAX }.take(1 << 30);
        let error = Mesh::read_obj(&mut file).unwrap_err().to_string();
        assert!(error.starts_with("line 1: ") && error.contains(cause), "{error}");
        assert!((1 << 30) - file.limit() <= most, "{cause}");
    }
}

#[test]
fn a_long_file_reads_the_same_in_pieces_of_any_size() -> Result<(), Error> {
    let text = CLEAN.replace('\n', "\r\n").repeat(1500);
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let clean = Mesh::read_obj(CLEAN.repeat(1500).as_bytes())?;
    assert_eq!(clean.parts().len(), 5 * 1500);
    for bytes in [wide(&format!("\u{feff}{text}")), wide(&text), text.into()] {
        for step in [1, 7, 4096] {
            let file = Endless { bytes: bytes.iter().cycle(), step }.take(bytes.len() as u64);
            assert!(same(&Mesh::read_obj(file)?, &clean));
        }
    }
    Ok(())
}
