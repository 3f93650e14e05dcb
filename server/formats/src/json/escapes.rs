//! From places in a string's decoded text to places in the file.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use sdfg_ir::TextRange;

use super::Value;

/// The escapes of each string that was asked about, by its index on the tape. One may hold as many findings as lines.
pub type Cache = Mutex<FxHashMap<u32, Vec<Escape>>>;

pub struct Escape {
    /// The character that it stands for, in the decoded text.
    meant: TextRange,
    /// Counted from the inside of the opening quote.
    written_end: u32,
}

impl Value<'_> {
    /// Where in the file a range of this string's decoded text lies.
    pub(crate) fn range_within(self, decoded: TextRange) -> TextRange {
        let inside = &self.raw()[1..self.raw().len() - 1];
        let mut cache = self.tape.escapes.lock().unwrap_or_else(PoisonError::into_inner);
        let escapes = cache.entry(self.index).or_insert_with(|| escapes_of(inside));
        let place = |offset: u32| {
            let written = match escapes[..escapes.partition_point(|it| it.meant.start < offset)].last() {
                Some(escape) => escape.written_end.saturating_add(offset.saturating_sub(escape.meant.end)),
                None => offset,
            };
            self.range().start + 1 + inside.floor_char_boundary(written as usize) as u32
        };
        TextRange { start: place(decoded.start), end: place(decoded.end) }
    }
}

fn escapes_of(inside: &str) -> Vec<Escape> {
    let (mut escapes, mut rest, mut decoded) = (Vec::new(), inside, 0);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let unit = escape.strip_prefix('u').and_then(|digits| u32::from_str_radix(digits.get(..4)?, 16).ok());
        let (after_backslash, bytes) = match unit.map(char::from_u32) {
            None => (1, 1),
            Some(Some(character)) => (5, character.len_utf8() as u32),
            // The first of two surrogates.
            Some(None) => (11, 4),
        };
        rest = escape.get(after_backslash..).unwrap_or_default();
        let start = decoded + plain.len() as u32;
        decoded = start + bytes;
        escapes
            .push(Escape { meant: TextRange { start, end: decoded }, written_end: (inside.len() - rest.len()) as u32 });
    }
    escapes
}
