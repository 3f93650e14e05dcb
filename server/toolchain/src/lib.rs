//! Writes, compiles, caches and runs generated code.

mod blas;
mod builder;
mod cache;
mod call;
mod compiler;
mod error;
mod folder;

pub use blas::Blas;
pub use builder::Builder;
pub use call::Call;
pub use error::Error;
pub use folder::write_folder;
