//! Prints kernels as source files, with their runtime headers.

mod output;

pub use output::*;
