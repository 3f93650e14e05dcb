//! A graph's own file, plain or compressed.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sdfg_formats::{DecodeError, MAX_BYTES};

use crate::error::{Error, fail};
use crate::packing::Packing;
use crate::staged::Staged;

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
    let path = link_target(path);
    match fs::metadata(&path) {
        Ok(earlier) if !earlier.is_file() => fail!("cannot write {}: it is not a regular file", path.display()),
        Ok(earlier) if earlier.permissions().readonly() => fail!("cannot write {}: it is read-only", path.display()),
        _ => {}
    }
    let bytes = packing.into().pack(text).map_err(Error::cannot("compress", &path))?;
    Staged::succeeding(&path, &bytes)?.commit()
}

/// It need not exist yet.
fn link_target(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}
