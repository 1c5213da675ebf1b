//! Reads the statements of a file.

use alloc::{format, vec::Vec};
use core::fmt;
use core::num::IntErrorKind;

use nalgebra::Point3;

use super::text::{is_blank, lines};
use super::triangulate::triangulate;
use super::{Element, Model, fault};
use crate::error::Error;
use crate::limits::{MAX_COORDINATE, MAX_PARTS};

/// Statements that add no geometry. Unknown ones are refused, since skipping a mangled `v` would
/// renumber every vertex after it.
const IGNORED: &str = "vt vn g s o usemtl mtllib vp vc vw mg lod bevel c_interp d_interp usemap \
    maplib shadow_obj trace_obj ctech stech cstype deg bmat step";

/// Skipping these would leave a hole in the model.
const FREE_FORM: &str = "curv curv2 surf parm trim hole scrv sp end con bsp bzp cdc cdp res";

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Vertex,
    Point,
    Line,
    Face,
    Ignored,
}

/// A word knows its line because a statement may continue over several.
#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    line: usize,
}

/// An element whose corners are known, but perhaps not yet their vertices.
struct Outline {
    keyword: Keyword,
    line: usize,
    corner_count: usize,
}

#[derive(Default)]
struct Parser<'a> {
    vertices: Vec<Point3<f32>>,
    outlines: Vec<Outline>,
    corners: Vec<u32>,
    /// Indices past the vertices read so far, which the rest of the file may still supply.
    early: Vec<(u32, Word<'a>)>,
}

pub(super) fn read(text: &str) -> Result<Model, Error> {
    let mut parser = Parser::default();
    let mut words: Vec<Word<'_>> = Vec::new();
    let mut last_line = 1;
    for (whole, line) in lines(text).zip(1..) {
        last_line = line;
        let (content, comment) = split_comment(whole);
        let is_junk = |byte: u8| byte.is_ascii_control() && !is_blank(byte.into());
        if content.bytes().any(is_junk) || comment.contains('\0') {
            return Err(fault(line, "found binary data, but an OBJ file is text"));
        }
        let content = content.trim_end_matches(is_blank);
        let continued = content.strip_suffix('\\');
        let mut more = continued.unwrap_or(content).split(is_blank).filter(|text| !text.is_empty());
        if let Some(text) = more.next() {
            // A name may end in a backslash, as a Windows folder does, and must not swallow a `v`.
            if !words.is_empty() && Keyword::of(text).is_some_and(|next| next != Keyword::Ignored) {
                parser.statement(&words)?;
                words.clear();
            }
            words.push(Word { text, line });
            words.extend(more.map(|text| Word { text, line }));
        }
        if continued.is_none() {
            parser.statement(&words)?;
            words.clear();
        }
    }
    parser.statement(&words)?;
    parser.finish(last_line)
}

/// Old Windows programs print NaN and infinity as `1.#QNAN`, `-1.#IND` and `1.#INF`. Cut at the
/// `#`, those would read as 1.
fn split_comment(line: &str) -> (&str, &str) {
    let is_number = |(before, after): (&str, &str)| {
        before.ends_with("1.") && after[1..].starts_with(['I', 'Q', 'S', 'J'])
    };
    let mut cuts = line.match_indices('#').map(|(at, _)| line.split_at(at));
    cuts.find(|&cut| !is_number(cut)).unwrap_or((line, ""))
}

fn is_among(list: &str, text: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(text))
}

impl Keyword {
    fn of(text: &str) -> Option<Self> {
        match text {
            "v" | "V" => Some(Self::Vertex),
            "p" | "P" => Some(Self::Point),
            "l" | "L" => Some(Self::Line),
            "f" | "F" | "fo" => Some(Self::Face),
            _ => is_among(IGNORED, text).then_some(Self::Ignored),
        }
    }
}

impl<'a> Parser<'a> {
    fn statement(&mut self, words: &[Word<'a>]) -> Result<(), Error> {
        let [first, rest @ ..] = words else { return Ok(()) };
        match Keyword::of(first.text) {
            Some(Keyword::Ignored) => Ok(()),
            Some(Keyword::Vertex) => self.vertex(first.line, rest),
            Some(keyword) => self.element(keyword, first.line, rest),
            None if is_among(FREE_FORM, first.text) => {
                Err(first.fault("belongs to a free-form curve or surface; export it as polygons"))
            }
            None => Err(first.fault("is not an OBJ statement; a comment starts with #")),
        }
    }

    fn vertex(&mut self, line: usize, words: &[Word<'_>]) -> Result<(), Error> {
        let mut position = [0.0; 3];
        for (slot, word) in position.iter_mut().zip(words) {
            *slot = word.coordinate()?;
        }
        // A weight, which only curves use, or a colour with or without alpha.
        for word in words.iter().skip(3) {
            word.number()?;
        }
        if !matches!(words.len(), 3 | 4 | 6 | 7) {
            let needs = "a vertex needs 3 coordinates, then at most a weight or a colour";
            return Err(fault(line, format!("{needs}, but this has {} in all", words.len())));
        }
        if self.vertices.len() == MAX_PARTS {
            return Err(fault(line, format!("there are more than {MAX_PARTS} vertices")));
        }
        self.vertices.push(position.into());
        Ok(())
    }

    fn element(&mut self, keyword: Keyword, line: usize, words: &[Word<'a>]) -> Result<(), Error> {
        for &word in words {
            let index = word.index(self.vertices.len())?;
            if index as usize >= self.vertices.len()
                && self.early.last().is_none_or(|&(highest, _)| index > highest)
            {
                self.early.push((index, word));
            }
            self.corners.push(index);
        }
        let (least, needs) = match keyword {
            Keyword::Face => (3, "a face needs at least 3 corners"),
            Keyword::Line => (2, "a line needs at least 2 vertices"),
            _ => (1, "a point needs a vertex"),
        };
        if words.len() < least {
            return Err(fault(line, format!("{needs}, but this has {}", words.len())));
        }
        self.outlines.push(Outline { keyword, line, corner_count: words.len() });
        Ok(())
    }

    fn finish(self, last_line: usize) -> Result<Model, Error> {
        let count = self.vertices.len();
        if let Some((_, word)) = self.early.iter().find(|(index, _)| *index as usize >= count) {
            return Err(word.fault(format_args!("is out of range: the file has {count} vertices")));
        }
        if self.outlines.is_empty() {
            return Err(fault(last_line, "the file has no faces (f), lines (l) or points (p)"));
        }
        let mut model = Model { vertices: self.vertices, ..Model::default() };
        let mut rest = &self.corners[..];
        let mut parts = 0;
        for Outline { keyword, line, corner_count } in self.outlines {
            let corners;
            (corners, rest) = rest.split_at(corner_count);
            parts += corner_count - usize::from(keyword == Keyword::Line);
            parts -= 2 * usize::from(keyword == Keyword::Face);
            if parts > MAX_PARTS {
                let cause = format!("there are more than {MAX_PARTS} triangles, lines and points");
                return Err(fault(line, cause));
            }
            add_element(&mut model, keyword, corners)
                .ok_or_else(|| fault(line, "the face is too intricate to triangulate; split it"))?;
        }
        Ok(model)
    }
}

fn add_element(model: &mut Model, keyword: Keyword, corners: &[u32]) -> Option<()> {
    let Model { vertices, triangles, elements } = model;
    match keyword {
        Keyword::Face => {
            let start = triangles.len() as u32;
            triangulate(vertices, corners, triangles)?;
            elements.push(Element::Face(start..triangles.len() as u32));
        }
        Keyword::Line => {
            elements.extend(corners.windows(2).map(|link| Element::Segment([link[0], link[1]])));
        }
        _ => elements.extend(corners.iter().copied().map(Element::Point)),
    }
    Some(())
}

impl Word<'_> {
    fn number(self) -> Result<f32, Error> {
        self.text.parse().map_err(|_| {
            self.fault(if self.text.contains(',') {
                "has a comma; write decimals with a point, and put spaces between numbers"
            } else {
                "is not a number"
            })
        })
    }

    fn coordinate(self) -> Result<f32, Error> {
        let value = self.number()?;
        if value.abs() <= MAX_COORDINATE {
            return Ok(value);
        }
        Err(self.fault(format_args!("must be finite and at most {MAX_COORDINATE:e} in size")))
    }

    /// The vertex that `v`, `v/vt`, `v//vn` or `v/vt/vn` names, when `count` have been read.
    fn index(self, count: usize) -> Result<u32, Error> {
        let mut fields = self.text.split('/');
        let vertex = fields.next().unwrap_or_default().parse::<i32>();
        let is_index = |field: &str| field.is_empty() || field.parse::<i64>().is_ok();
        let well_formed = fields.by_ref().take(2).all(is_index) && fields.next().is_none();
        match vertex.map_err(|error| *error.kind()) {
            Ok(0) => Err(self.fault("is not a vertex: indices start at 1")),
            Ok(index @ 1..) if well_formed => Ok(index as u32 - 1),
            Ok(back) if well_formed => (count as u32).checked_add_signed(back).ok_or_else(|| {
                self.fault(format_args!("is out of range: {count} vertices come before it"))
            }),
            Err(IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => {
                Err(self.fault("is out of range for a vertex index"))
            }
            _ => Err(self.fault("is not an index of the form v, v/vt, v//vn or v/vt/vn")),
        }
    }

    #[cold]
    fn fault(self, cause: impl fmt::Display) -> Error {
        // A file of another kind can be one enormous word.
        let end = self.text.char_indices().nth(40).map_or(self.text.len(), |(end, _)| end);
        let cut = if end < self.text.len() { "..." } else { "" };
        fault(self.line, format!("`{}{cut}` {cause}", self.text[..end].escape_debug()))
    }
}
