//! How a file's bytes hold its text, so that a rewritten file stays in the form that it was saved in.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compression {
    #[default]
    None,
    Gzip,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Packing {
    pub compression: Compression,
    /// What its byte order mark says.
    marked: Option<&'static Encoding>,
}

impl From<Compression> for Packing {
    fn from(compression: Compression) -> Self {
        Packing { compression, marked: None }
    }
}

impl Packing {
    pub(crate) fn of(bytes: &[u8]) -> Packing {
        let mark_of = |start: &[u8]| Encoding::for_bom(start).map(|(encoding, _)| encoding);
        let (mut decoder, mut start) = (GzDecoder::new(bytes), [0; BYTE_ORDER_MARK.len()]);
        if decoder.header().is_none() {
            return Packing { compression: Compression::None, marked: mark_of(bytes) };
        }
        let marked = decoder.read_exact(&mut start).ok().and_then(|()| mark_of(&start));
        Packing { compression: Compression::Gzip, marked }
    }

    pub(crate) fn pack(self, text: &str) -> io::Result<Cow<'_, [u8]>> {
        let units = || BYTE_ORDER_MARK.encode_utf16().chain(text.encode_utf16());
        let plain: Cow<[u8]> = match self.marked {
            None => text.as_bytes().into(),
            Some(encoding) if encoding == UTF_16LE => units().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
            Some(_) => [BYTE_ORDER_MARK, text].concat().into_bytes().into(),
        };
        if self.compression == Compression::None {
            return Ok(plain);
        }
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(&plain)?;
        Ok(encoder.finish()?.into())
    }
}
