//! Reads the statements of a file.

use alloc::{format, string::String, vec::Vec};
use core::fmt;
use core::num::IntErrorKind;
use std::io::Read;

use nalgebra::Point3;
use smallvec::SmallVec;

use super::text::{self, is_blank};
use super::triangulate::triangulate;
use super::{Element, Model, fault};
use crate::error::Error;
use crate::limits::{MAX_COORDINATE, MAX_OBJ_LINE_BYTES, MAX_PARTS};

/// Statements that add no geometry, whatever they hold: the standard's, then exporters' own for
/// subdivision, colours and skinning, then those of materials that are written in the same file.
const IGNORED: &str = "vt vn g s o usemtl mtllib vp mg lod bevel c_interp d_interp usemap maplib \
    shadow_obj trace_obj ctech stech cstype deg bmat step \
    t e crease corner c vc vcol vcolor vw vg vx fn bi bw \
    newmtl ka kd ks ke tf ns ni d tr illum map_ka map_kd map_ks map_d map_bump bump";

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
struct PendingElement {
    keyword: Keyword,
    line: usize,
    corner_count: usize,
}

#[derive(Default)]
struct Parser {
    vertices: Vec<Point3<f32>>,
    pending: Vec<PendingElement>,
    corners: Vec<u32>,
    /// Triangles, segments and points.
    parts: usize,
    /// Indices past the vertices read so far, with their lines. The rest of the file may still
    /// supply them.
    early: Vec<(u32, usize)>,
    /// The lines so far of a statement that is continued, each ended by LF.
    continued: String,
    first_line: usize,
}

/// Reads a whole file of at most `limit` bytes.
pub(super) fn read(
    reader: &mut dyn Read,
    name: &dyn fmt::Display,
    limit: u64,
) -> Result<Model, Error> {
    let (mut parser, mut last_line) = (Parser::default(), 1);
    text::read_lines(reader, name, limit, &mut |line, text| {
        last_line = line;
        parser.line(line, without_comment(text).trim_end_matches(is_blank))
    })?;
    parser.end_continued()?;
    parser.finish(last_line)
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_blank).filter(|word| !word.is_empty())
}

/// Old Windows programs print NaN and infinity as `1.#QNAN`, `-1.#IND` and `1.#INF`. Cut at the
/// `#`, those would read as 1.
fn without_comment(line: &str) -> &str {
    let is_number = |(before, after): (&str, &str)| {
        before.ends_with("1.") && after[1..].starts_with(['I', 'Q', 'S', 'J'])
    };
    let mut cuts = line.match_indices('#').map(|(at, _)| line.split_at(at));
    cuts.find(|&cut| !is_number(cut)).map_or(line, |(content, _)| content)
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

impl Parser {
    fn line(&mut self, line: usize, text: &str) -> Result<(), Error> {
        let start = text.strip_suffix('\\');
        if !self.continued.is_empty() {
            // A name may end in a backslash, as a Windows folder does, and must not swallow a `v`.
            let next = split_words(start.unwrap_or(text)).next().and_then(Keyword::of);
            if next.is_some_and(|next| next != Keyword::Ignored) {
                self.end_continued()?;
            }
        }
        if self.continued.is_empty() {
            self.first_line = line;
            if start.is_none() {
                return self.statement(&mut split_words(text).map(|text| Word { text, line }));
            }
        }
        self.continued.extend([start.unwrap_or(text), "\n"]);
        if self.continued.len() > MAX_OBJ_LINE_BYTES {
            return Err(text::too_long(self.first_line));
        }
        if start.is_none() { self.end_continued() } else { Ok(()) }
    }

    fn end_continued(&mut self) -> Result<(), Error> {
        let (whole, first) = (core::mem::take(&mut self.continued), self.first_line);
        self.statement(&mut whole.split('\n').enumerate().flat_map(|(below, text)| {
            split_words(text).map(move |text| Word { text, line: first.saturating_add(below) })
        }))
    }

    fn statement(&mut self, words: &mut dyn Iterator<Item = Word<'_>>) -> Result<(), Error> {
        let Some(first) = words.next() else { return Ok(()) };
        let mut rest = || words.collect::<SmallVec<[_; 8]>>();
        match Keyword::of(first.text) {
            Some(Keyword::Ignored) => Ok(()),
            Some(Keyword::Vertex) => self.vertex(first.line, &rest()),
            Some(keyword) => self.element(keyword, first.line, &rest()),
            None => skip_unknown(first, &rest()),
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

    fn element(&mut self, keyword: Keyword, line: usize, words: &[Word<'_>]) -> Result<(), Error> {
        for &word in words {
            let index = word.index(self.vertices.len())?;
            if index as usize >= self.vertices.len()
                && self.early.last().is_none_or(|&(highest, _)| index > highest)
            {
                self.early.push((index, word.line));
            }
            self.corners.push(index);
        }
        let (keyword, parts) = match (keyword, words.len()) {
            (Keyword::Face, 0) => return Err(fault(line, "a face needs a corner")),
            (Keyword::Line, 0 | 1) => return Err(fault(line, "a line needs at least 2 vertices")),
            (_, 0) => return Err(fault(line, "a point needs a vertex")),
            (Keyword::Face, count @ 3..) => (Keyword::Face, count - 2),
            (Keyword::Face | Keyword::Line, count @ 2..) => (Keyword::Line, count - 1),
            (_, count) => (Keyword::Point, count),
        };
        self.parts += parts;
        if self.parts > MAX_PARTS {
            let cause = format!("there are more than {MAX_PARTS} triangles, lines and points");
            return Err(fault(line, cause));
        }
        self.pending.push(PendingElement { keyword, line, corner_count: words.len() });
        Ok(())
    }

    fn finish(self, last_line: usize) -> Result<Model, Error> {
        let count = self.vertices.len();
        if let Some(&(index, line)) = self.early.iter().find(|early| early.0 as usize >= count) {
            let cause = format!("`{}` is out of range: the file has {count} vertices", index + 1);
            return Err(fault(line, cause));
        }
        if self.pending.is_empty() {
            return Err(fault(last_line, "the file has no faces (f), lines (l) or points (p)"));
        }
        let mut model = Model { vertices: self.vertices, ..Model::default() };
        let mut rest = &self.corners[..];
        for PendingElement { keyword, line, corner_count } in self.pending {
            let corners;
            (corners, rest) = rest.split_at(corner_count);
            add_element(&mut model, keyword, corners)
                .ok_or_else(|| fault(line, "the face is too intricate to triangulate; split it"))?;
        }
        Ok(model)
    }
}

/// Exporters add statements of their own. One that could be a mangled `v` or `f` is refused, since
/// skipping it would renumber the vertices after it or leave a hole.
fn skip_unknown(first: Word<'_>, rest: &[Word<'_>]) -> Result<(), Error> {
    let is_name = first.text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    let is_number = |word: &&Word<'_>| {
        word.text.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
    };
    if rest.iter().chain([&first]).any(|word| word.text.bytes().any(|byte| byte.is_ascii_control()))
    {
        Err(fault(first.line, text::BINARY))
    } else if is_among(FREE_FORM, first.text) {
        Err(first.fault("belongs to a free-form curve or surface; export it as polygons"))
    } else if first.text.eq_ignore_ascii_case("call") {
        Err(first.fault("takes geometry from another file; export all of it as one"))
    } else if is_name && rest.iter().filter(is_number).count() < 3 {
        Ok(())
    } else {
        Err(first.fault("is not an OBJ statement; a comment starts with #"))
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
