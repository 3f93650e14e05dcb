//! Prints kernels as source files, with their runtime headers, a launch interface and bindings.

mod bindings;
mod cmake;
mod compile;
mod cpp;
mod escape;
mod fpga;
mod gpu;
mod header;
mod launch;
mod namer;
mod notice;
mod output;
mod package;
mod runtime;
mod targets;
mod types;
mod usage;
mod writer;

pub use compile::{Compiled, compile};
pub use output::*;
pub use package::package;
