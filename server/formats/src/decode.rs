//! From a file's bytes to its text.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use sdfg_ir::{Diagnostic, Location, TextRange};

use crate::{LIMIT_EXCEEDED, MAX_BYTES, NOT_A_GRAPH};

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// With the decompressor's reason.
    Gzip(String),
    TooLarge,
    NoMemory,
    /// What DaCe's `save(use_pickle=True)` writes.
    Pickle,
    /// With the first line that is not, from 1.
    NotText(usize),
}

pub fn decode(bytes: &[u8]) -> Result<Arc<str>, DecodeError> {
    decode_at_most(bytes, MAX_BYTES)
}

pub fn is_pickle(bytes: &[u8]) -> bool {
    matches!(bytes, [0x80, 2..=5, ..])
}

/// What Git leaves in place of a large file that it has not fetched.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

fn gunzip(bytes: &[u8], limit: u64) -> Result<Vec<u8>, DecodeError> {
    let failure = |error: io::Error| match error.kind() {
        io::ErrorKind::OutOfMemory => DecodeError::NoMemory,
        _ => DecodeError::Gzip(error.to_string()),
    };
    let (mut decoder, mut plain) = (MultiGzDecoder::new(bytes), Vec::new());
    let usual = limit / 5;
    if (&mut decoder).take(usual).read_to_end(&mut plain).map_err(failure)? as u64 == usual {
        // Counting first refuses a bomb without holding it.
        if io::copy(&mut MultiGzDecoder::new(bytes).take(limit + 1), &mut io::sink()).map_err(failure)? > limit {
            return Err(DecodeError::TooLarge);
        }
        decoder.read_to_end(&mut plain).map_err(failure)?;
    }
    Ok(plain)
}

fn decode_at_most(bytes: &[u8], limit: usize) -> Result<Arc<str>, DecodeError> {
    let bytes: Cow<[u8]> =
        if bytes.starts_with(GZIP_MAGIC) { gunzip(bytes, limit as u64)?.into() } else { bytes.into() };
    if bytes.len() > limit {
        return Err(DecodeError::TooLarge);
    }
    if is_pickle(&bytes) {
        return Err(DecodeError::Pickle);
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
        Some(offset) => Err(DecodeError::NotText(text[..offset].matches('\n').count() + 1)),
        None => Ok(text.into()),
    }
}

impl DecodeError {
    /// Placed at the start of the file, as there is no text to point into.
    pub fn diagnostic(&self) -> Diagnostic {
        let (rule, help) = match self {
            Self::Gzip(_) => (&NOT_A_GRAPH, "copy or save the file again"),
            Self::TooLarge | Self::NoMemory => (&LIMIT_EXCEEDED, "save the graph without indentation and history"),
            Self::Pickle => (&NOT_A_GRAPH, "load it in DaCe, and save it without `use_pickle`"),
            Self::NotText(_) => (&NOT_A_GRAPH, "a graph is JSON in UTF-8, plain or compressed with gzip"),
        };
        Diagnostic::new(rule, Location::Text(TextRange::default()), self.to_string()).help(help)
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Gzip(reason) => write!(f, "the gzip data is damaged or cut off: {reason}"),
            Self::TooLarge => write!(f, "the file holds more than the limit of {} GiB", MAX_BYTES >> 30),
            Self::NoMemory => f.write_str("there is too little memory to decompress the file"),
            Self::Pickle => f.write_str("this is a Python pickle, not a graph in JSON"),
            Self::NotText(line) => write!(f, "line {line} is not UTF-8 text"),
        }
    }
}

impl std::error::Error for DecodeError {}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn gzip_and_byte_order_marks_give_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}[\"é\"]".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let two_members = [gzip(b"[\""), gzip("é\"]".as_bytes())].concat();
        for bytes in ["\u{feff}[\"é\"]".as_bytes(), &gzip("[\"é\"]".as_bytes()), &utf16, &two_members] {
            assert_eq!(&*decode(bytes).unwrap(), "[\"é\"]");
        }
    }

    #[test]
    fn cut_off_gzip_is_never_taken_for_text() {
        let whole = gzip(b"{\"type\": \"SDFG\"}");
        for length in GZIP_MAGIC.len()..whole.len() {
            assert!(matches!(decode(&whole[..length]), Err(DecodeError::Gzip(_))), "{length}");
        }
    }

    #[test]
    fn the_limit_counts_bytes_after_gunzip() {
        assert_eq!(decode_at_most(&gzip(&[b' '; 1000]), 1000).unwrap().len(), 1000);
        assert_eq!(decode_at_most(&gzip(&[b' '; 1001]), 1000), Err(DecodeError::TooLarge));
    }

    #[test]
    fn other_bytes_are_named() {
        assert_eq!(decode(b"\x80\x04\x95"), Err(DecodeError::Pickle));
        assert_eq!(decode(b"{\n\"caf\xe9\""), Err(DecodeError::NotText(2)));
    }
}
