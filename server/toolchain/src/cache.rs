//! Keeps what the compiler made, by a hash of all that went into it.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use crate::error::{Error, fail};

/// Names the folder of the cache, in place of the user's own.
const FOLDER_VARIABLE: &str = "SDFG_CACHE_DIR";

pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub(crate) fn open() -> Result<Cache, Error> {
        let chosen = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let Some(folder) = chosen.or_else(|| Some(dirs::cache_dir()?.join("sdfg"))) else {
            fail!("there is no folder for the build cache; name one in {FOLDER_VARIABLE}");
        };
        // An absolute path cannot be mistaken for a flag of the compiler.
        Ok(Cache { folder: std::path::absolute(&folder).map_err(Error::cannot("find", &folder))? })
    }

    /// Where the file for `key` is, or will be.
    pub(crate) fn entry(&self, key: impl Hash) -> PathBuf {
        let mut hasher = Xxh3::new();
        key.hash(&mut hasher);
        self.folder.join(format!("{:032x}", hasher.digest128()))
    }

    /// A private folder to build in. Renaming a file from it to its entry is atomic, so builds need no lock.
    pub(crate) fn scratch(&self) -> Result<tempfile::TempDir, Error> {
        let create = |folder: &Path| fs::create_dir_all(folder).and_then(|()| tempfile::tempdir_in(folder));
        create(&self.folder).or_else(|cause| {
            let folder = self.folder.display();
            fail!("cannot write to the build cache {folder}: {cause}; name another folder in {FOLDER_VARIABLE}")
        })
    }
}
