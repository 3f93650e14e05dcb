//! Replaces a file at once, so that a kill or a full disk leaves it whole.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, fail};

/// A file's next contents, written beside it. Dropping it leaves the file as it was.
pub(crate) struct Staged {
    temporary: TempPath,
    path: PathBuf,
}

impl Staged {
    pub(crate) fn new(path: &Path, contents: &[u8]) -> Result<Staged, Error> {
        let folder = path.parent().unwrap_or(path);
        if let Some(file) = folder.ancestors().find(|ancestor| ancestor.is_file()) {
            fail!("cannot write {}: {} is a file, not a folder", path.display(), file.display());
        }
        fs::create_dir_all(folder).map_err(Error::cannot("create the folder", folder))?;
        // A name that is too long must fail before any other file is replaced.
        if let Some(cause) = path.symlink_metadata().err().filter(|it| it.kind() != ErrorKind::NotFound) {
            return Err(Error::cannot("write", path)(cause));
        }
        // A plain `create_new` gives the permissions of any new file; those of a temporary file are private.
        let created =
            tempfile::Builder::new().prefix(".sdfg-unfinished-").make_in(folder, |path| fs::File::create_new(path));
        let mut file = created.map_err(Error::cannot("write", path))?;
        file.write_all(contents).map_err(Error::cannot("write", path))?;
        Ok(Staged { temporary: file.into_temp_path(), path: path.to_owned() })
    }

    /// For a user's own file: keeps its permissions, and lets no crash leave it empty.
    pub(crate) fn succeeding(path: &Path, contents: &[u8]) -> Result<Staged, Error> {
        let staged = Staged::new(path, contents)?;
        let settle = || {
            let file = fs::OpenOptions::new().write(true).open(&staged.temporary)?;
            fs::metadata(path).map_or(Ok(()), |earlier| file.set_permissions(earlier.permissions()))?;
            file.sync_all()
        };
        settle().map_err(Error::cannot("write", path))?;
        Ok(staged)
    }

    pub(crate) fn commit(self) -> Result<(), Error> {
        self.temporary.persist(&self.path).map_err(|failure| Error::cannot("replace", &self.path)(failure.error))
    }
}
