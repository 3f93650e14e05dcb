//! Writes, compiles, caches and runs generated code.

mod error;
mod folder;

pub use error::Error;
pub use folder::write_folder;
