//! Compares graphs by meaning, and writes an edited graph back into its JSON.

mod align;
mod canonical;
mod changes;
mod compare;
mod compose;
mod difference;
mod exact;
mod file;
mod merge;
mod model;
mod names;
mod rearrange;
mod similar;
mod splice;
mod trace;

pub use canonical::canonical;
pub use difference::difference;
pub use merge::merge;
