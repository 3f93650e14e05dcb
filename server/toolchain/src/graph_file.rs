//! A graph's own file, plain or compressed.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sdfg_formats::{DecodeError, MAX_BYTES};

use crate::error::{Error, fail};
use crate::folder::Staged;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compression {
    #[default]
    None,
    Gzip,
}

/// What a byte order mark says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Unmarked,
    Utf8,
    Utf16Little,
    Utf16Big,
}

impl Encoding {
    fn of(start: &[u8]) -> Encoding {
        match start {
            [0xef, 0xbb, 0xbf, ..] => Encoding::Utf8,
            [0xff, 0xfe, ..] => Encoding::Utf16Little,
            [0xfe, 0xff, ..] => Encoding::Utf16Big,
            _ => Encoding::Unmarked,
        }
    }

    fn encode(self, text: &str) -> Cow<'_, [u8]> {
        const MARK: &str = "\u{feff}";
        let units = || MARK.encode_utf16().chain(text.encode_utf16());
        match self {
            Encoding::Unmarked => text.as_bytes().into(),
            Encoding::Utf8 => [MARK, text].concat().into_bytes().into(),
            Encoding::Utf16Little => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Big => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// How a file's bytes hold its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Packing {
    pub compression: Compression,
    encoding: Encoding,
}

impl From<Compression> for Packing {
    fn from(compression: Compression) -> Self {
        Packing { compression, ..Packing::default() }
    }
}

impl Packing {
    fn of(bytes: &[u8]) -> Packing {
        let mut decoder = GzDecoder::new(bytes);
        if decoder.header().is_none() {
            return Packing { compression: Compression::None, encoding: Encoding::of(bytes) };
        }
        let mut start = [0; 3];
        let encoding = decoder.read_exact(&mut start).map_or(Encoding::Unmarked, |()| Encoding::of(&start));
        Packing { compression: Compression::Gzip, encoding }
    }
}

pub struct GraphFile {
    pub text: Result<Arc<str>, DecodeError>,
    pub packing: Packing,
}

impl GraphFile {
    pub fn read(path: &Path) -> Result<GraphFile, Error> {
        let read = || {
            let file = fs::File::open(path)?;
            match file.metadata()?.len() > MAX_BYTES as u64 {
                true => Ok(GraphFile { text: Err(DecodeError::TooLarge), packing: Packing::default() }),
                false => Self::from_reader(file),
            }
        };
        read().map_err(|cause| Error::Unreadable(path.to_owned(), cause))
    }

    /// Stops just past the limit, as a pipe may never end.
    pub fn from_reader(reader: impl Read) -> io::Result<GraphFile> {
        let mut bytes = Vec::new();
        reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(GraphFile { text: sdfg_formats::decode(&bytes), packing: Packing::of(&bytes) })
    }
}

/// Replaces the file at once, or what it links to. The same text always gives the same bytes.
pub fn write_graph(path: &Path, text: &str, packing: impl Into<Packing>) -> Result<(), Error> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    match fs::metadata(&path) {
        Ok(earlier) if !earlier.is_file() => fail!("cannot write {}: it is not a regular file", path.display()),
        Ok(earlier) if earlier.permissions().readonly() => fail!("cannot write {}: it is read-only", path.display()),
        _ => {}
    }
    let Packing { compression, encoding } = packing.into();
    let plain = encoding.encode(text);
    let bytes = match compression {
        Compression::None => plain,
        Compression::Gzip => {
            let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
            let compressed = encoder.write_all(&plain).and_then(|()| encoder.finish());
            Cow::Owned(compressed.map_err(Error::cannot("compress", &path))?)
        }
    };
    Staged::succeeding(&path, &bytes)?.commit()
}
