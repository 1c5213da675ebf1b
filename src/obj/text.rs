//! Turns a stream of bytes into lines of text.

use alloc::{borrow::Cow, format, string::String, vec::Vec};
use core::fmt::Display;
use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{fault, unreadable};
use crate::error::Error;
use crate::limits::MAX_OBJ_LINE_BYTES;

/// Even, so that no read splits a pair of bytes.
const CHUNK: u64 = 1 << 16;

pub(super) const BINARY: &str = "found binary data, but an OBJ file is text";

/// Hands `visit` each line with its number, and stops at the first error or after `limit` bytes.
///
/// UTF-16 that has no byte-order mark reads as ASCII once its NULs are skipped.
pub(super) fn read_lines(
    reader: &mut dyn Read,
    name: &dyn Display,
    limit: u64,
    visit: &mut dyn FnMut(usize, &str) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(reader);
    let mut lines = Lines { bytes: Vec::new(), number: 1, returns: 0, visit };
    let (mut chunk, mut total, mut ended, mut paired) = (Vec::new(), 0, false, None);
    loop {
        chunk.clear();
        let read = text.by_ref().take(CHUNK).read_to_end(&mut chunk);
        total += read.map_err(|cause| unreadable(name, &cause))? as u64;
        if total > limit {
            return Err(too_large(name, limit));
        }
        for pair in chunk.chunks(2) {
            // C programs may write their string's NUL last. Elsewhere, a run of them is damage.
            if core::mem::replace(&mut ended, pair == [0, 0]) {
                return Err(fault(lines.number.saturating_add(lines.returns), BINARY));
            }
            // Half of a character such as U+4E0A is no line end.
            let whole = !*paired.get_or_insert(pair.contains(&0)) || pair.contains(&0);
            for &byte in pair.iter().filter(|&&byte| byte != 0) {
                lines.push(byte, whole)?;
            }
        }
        if lines.bytes.len() > MAX_OBJ_LINE_BYTES {
            return Err(too_long(lines.number));
        }
        if chunk.len() < CHUNK as usize {
            return if lines.bytes.is_empty() { Ok(()) } else { lines.end() };
        }
    }
}

pub(super) fn too_large(name: &dyn Display, limit: u64) -> Error {
    unreadable(name, &format_args!("it is larger than the limit of {limit} bytes"))
}

pub(super) fn too_long(line: usize) -> Error {
    fault(line, format!("it is longer than the limit of {MAX_OBJ_LINE_BYTES} bytes; is this text?"))
}

/// Splits at LF, CRLF or CR.
struct Lines<'a> {
    bytes: Vec<u8>,
    number: usize,
    /// The CRs since the last other byte. Writing CRLF through a text-mode file doubles the CR,
    /// and still means one line end, so they count only if no LF follows.
    returns: usize,
    visit: &'a mut dyn FnMut(usize, &str) -> Result<(), Error>,
}

impl Lines<'_> {
    fn push(&mut self, byte: u8, may_end: bool) -> Result<(), Error> {
        match byte {
            b'\r' if may_end => self.returns = self.returns.saturating_add(1),
            b'\n' if may_end => {
                self.returns = 0;
                self.end()?;
            }
            _ => {
                while self.returns > 0 {
                    self.returns -= 1;
                    self.end()?;
                }
                self.bytes.push(byte);
            }
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), Error> {
        if self.bytes.len() > MAX_OBJ_LINE_BYTES {
            return Err(too_long(self.number));
        }
        (self.visit)(self.number, &characters(&self.bytes))?;
        self.bytes.clear();
        self.number = self.number.saturating_add(1);
        Ok(())
    }
}

/// UTF-8, with any other byte taken as Latin-1, so that its no-break space is a blank too.
fn characters(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let runs = bytes.utf8_chunks().flat_map(|run| {
            run.valid().chars().chain(run.invalid().iter().map(|&byte| char::from(byte)))
        });
        runs.collect::<String>().into()
    })
}

/// Joining files leaves byte-order marks past the start, and DOS tools end a file with Ctrl-Z.
pub(super) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{FEFF}' | '\u{1A}')
}
