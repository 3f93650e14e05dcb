//! Facts about a graph: scopes, memlet paths, resolved defaults, types and its signature.
//!
//! Everything here is total: it gives an answer for any [`Program`](sdfg_ir::Program), however wrong. The answer means
//! something once the rules have found no error.

mod constants;
mod defaults;
mod facts;
pub mod fpga;
mod free_symbols;
mod mentions;
pub mod names;
mod paths;
mod reason;
mod signature;
mod types;

pub use constants::Constants;
pub use facts::{Caller, Facts};
pub use paths::{Paths, path_destinations};
pub use reason::{Reason, Resolved, Runner};
pub use signature::{Argument, ArgumentKind, Signature};
pub use types::{Typed, Types, Typing, with_c_default_types};
