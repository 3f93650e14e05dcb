//! A graph's own file, plain or compressed.

use std::borrow::Cow;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sdfg_formats::DecodeError;

use crate::error::{Error, fail};
use crate::folder::Staged;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    Gzip,
}

pub struct GraphFile {
    pub text: Result<Arc<str>, DecodeError>,
    pub compression: Compression,
}

impl GraphFile {
    pub fn read(path: &Path) -> Result<GraphFile, Error> {
        let bytes = fs::read(path).map_err(|cause| Error::Unreadable(path.to_owned(), cause))?;
        let is_gzip = GzDecoder::new(&bytes[..]).header().is_some();
        let text = sdfg_formats::decode(&bytes);
        drop(bytes);
        Ok(GraphFile {
            text: text.map(Arc::from),
            compression: if is_gzip { Compression::Gzip } else { Compression::None },
        })
    }
}

/// Replaces the file at once, or what it links to. The same text always gives the same bytes.
pub fn write_graph(path: &Path, text: &str, compression: Compression) -> Result<(), Error> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    match fs::metadata(&path) {
        Ok(earlier) if !earlier.is_file() => fail!("cannot write {}: it is not a regular file", path.display()),
        Ok(earlier) if earlier.permissions().readonly() => fail!("cannot write {}: it is read-only", path.display()),
        _ => {}
    }
    let bytes = match compression {
        Compression::None => Cow::Borrowed(text.as_bytes()),
        Compression::Gzip => {
            let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
            let compressed = encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish());
            Cow::Owned(compressed.map_err(Error::cannot("compress", &path))?)
        }
    };
    Staged::succeeding(&path, &bytes)?.commit()
}
