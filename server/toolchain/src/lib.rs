//! Writes, compiles, caches and runs generated code, and reads and replaces graph files.

mod blame;
mod blas;
mod builder;
mod cache;
mod call;
mod compiler;
mod error;
mod folder;
mod graph_file;
mod job;
mod mpi;
mod neighbours;
mod packing;
pub mod search;
mod staged;
mod timers;
mod vendor;
mod verilator;

pub use blas::Blas;
pub use builder::Builder;
pub use call::{Call, Executable, Launch, Streams, Values, instance_for};
pub use error::Error;
pub use folder::write_folder;
pub use graph_file::{GraphFile, write_graph};
pub use neighbours::{SETTINGS_NAME, read_settings, settings_path, source_file};
pub use packing::{Compression, Packing};
pub use timers::{TimerTotal, read_timers};
