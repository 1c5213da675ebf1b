//! Turns bytes into lines of text, whatever the encoding and line ending.

use alloc::{borrow::Cow, string::String};

use super::fault;
use crate::error::Error;

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            Err(fault(1, "the file is UTF-32; save it as UTF-8"))
        }
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => Ok(narrow(rest)),
        _ if looks_wide(bytes, u16::from_le_bytes) => utf16(bytes, u16::from_le_bytes),
        _ if looks_wide(bytes, u16::from_be_bytes) => utf16(bytes, u16::from_be_bytes),
        _ => Ok(narrow(bytes)),
    }
}

/// Whether most blanks and line ends are whole characters in this byte order, which takes a zero
/// byte beside each. The share of ASCII would not tell, as comments may be in any script.
fn looks_wide(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> bool {
    let units = || bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    let count = |wanted: &[u16]| units().filter(|unit| wanted.contains(unit)).count();
    let blanks = [b'\n', b'\r', b' ', b'\t'].map(u16::from);
    let blank_bytes = || bytes.iter().filter(|&&byte| blanks.contains(&byte.into())).count();
    bytes.contains(&0) && 2 * count(&blanks) > blank_bytes()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, Error> {
    let (pairs, rest) = bytes.as_chunks();
    let text: String = char::decode_utf16(pairs.iter().map(|&pair| unit(pair)))
        .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect();
    if !rest.is_empty() {
        let line = lines(&text).count().max(1);
        return Err(fault(line, "the UTF-16 text ends in the middle of a character"));
    }
    Ok(Cow::Owned(text))
}

/// UTF-8, with any byte that is not taken as Latin-1. Only comments and names hold such bytes.
fn narrow(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| char::from(byte)));
    }
    Cow::Owned(text)
}

/// The lines, each ended by LF, CRLF or CR.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    // DOS tools end a file with Ctrl-Z, and C programs sometimes with the string's NUL.
    let text = text.strip_suffix(['\u{1A}', '\0']).unwrap_or(text);
    // Writing CRLF through a text-mode file doubles the CR, and still means one line end.
    text.split_terminator('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// Joining or re-saving files leaves byte-order marks past the start.
pub(super) fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{FEFF}'
}
