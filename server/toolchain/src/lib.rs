//! Writes, compiles, caches and runs generated code, and reads and replaces graph files.

mod blas;
mod builder;
mod cache;
mod call;
mod compiler;
mod error;
mod folder;
mod graph_file;

pub use blas::Blas;
pub use builder::Builder;
pub use call::Call;
pub use error::Error;
pub use folder::write_folder;
pub use graph_file::{Compression, GraphFile, write_graph};
