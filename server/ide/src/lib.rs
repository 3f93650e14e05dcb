//! Editor features as pure functions of a snapshot.
//!
//! Places are byte offsets into the snapshot's text. The command line and the language server both go through
//! [`Snapshot`], so they cannot disagree.

mod element;
mod hover;
mod markdown;
mod snapshot;
mod symbols;

pub use hover::Hover;
pub use snapshot::Snapshot;
pub use symbols::UnknownSymbol;
