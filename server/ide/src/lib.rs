//! Editor features as pure functions of a snapshot.
//!
//! Places are byte offsets into the snapshot's text. The command line and the language server both go through
//! [`Snapshot`], so they cannot disagree.

mod changes;
mod convert;
mod element;
mod generation;
mod hover;
mod markdown;
mod mention;
mod printing;
mod snapshot;
mod source;
mod symbols;

pub use changes::{Edit, line_edits, unified_diff};
pub use convert::Base;
pub use hover::Hover;
pub use printing::{Printing, Rejected, Style};
pub use snapshot::Snapshot;
pub use source::{Notation, Source};
pub use symbols::UnknownSymbol;
