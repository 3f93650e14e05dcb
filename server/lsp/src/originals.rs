//! The JSON that each text given out by `sdfg.text` was made from, so that a save loses no other change.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use lsp_types::Url;
use xxhash_rust::xxh3::xxh3_128;

use crate::files::normalized;
use crate::work::locked;

/// Stands for a text, which may be too large to keep.
pub type Digest = u128;

pub fn digest(text: &str) -> Digest {
    xxh3_128(text.as_bytes())
}

/// What the client's text of a graph was made from, or last saved as.
#[derive(Clone, Copy)]
pub struct Original {
    pub json: Digest,
    /// What the file and the open buffer held then. One may lag behind `json`: unsaved, or not yet reloaded.
    pub file: Option<Digest>,
    pub buffer: Option<Digest>,
}

impl Original {
    /// `None` if neither holds it any more, or if one holds a change that saving would lose.
    pub fn json_among(&self, file: &Option<Arc<str>>, buffer: &Option<Arc<str>>) -> Option<Arc<str>> {
        let mut json = None;
        for (text, then) in [(file, self.file), (buffer, self.buffer)] {
            match text.as_deref().map(digest) {
                Some(now) if now == self.json => json.clone_from(text),
                Some(now) if Some(now) != then => return None,
                _ => {}
            }
        }
        json
    }
}

#[derive(Default)]
pub struct Originals(Mutex<HashMap<Url, Original>>);

impl Originals {
    pub fn get(&self, uri: &Url) -> Option<Original> {
        locked(&self.0).get(&normalized(uri)).copied()
    }

    pub fn set(&self, uri: &Url, original: Original) {
        locked(&self.0).insert(normalized(uri), original);
    }
}
