//! Why a folder was not written, or a kernel not built or run.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use sdfg_ir::Diagnostic;

#[derive(Debug)]
pub enum Error {
    /// A path that the user named cannot be read.
    Unreadable(PathBuf, io::Error),
    /// An option that does not fit the graph.
    Usage(String),
    /// The cause lies at a place in the graph.
    Located(Box<Diagnostic>),
    Failed(String),
}

impl Error {
    /// For `map_err`: `action` completes "cannot ... PATH".
    pub(crate) fn cannot(action: &str, path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::Failed(format!("cannot {action} {}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Unreadable(path, cause) => write!(f, "cannot read {}: {cause}", path.display()),
            Error::Located(diagnostic) => f.write_str(&diagnostic.message),
            Error::Usage(message) | Error::Failed(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error::Failed`] with a formatted message.
macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::Error::Failed(format!($($message)+)))
    };
}
pub(crate) use fail;
