//! Editor features as pure functions of a snapshot.
//!
//! Places are byte offsets into the snapshot's text. The command line and the language server both go through
//! [`Snapshot`], so they cannot disagree.

mod completion;
mod convert;
pub mod costs;
mod cursor;
mod diff;
mod edits;
mod element;
mod excerpt;
mod findings;
mod fixes;
pub mod fpga;
pub mod glossary;
pub mod hints;
mod hover;
mod instances;
mod layout;
mod markdown;
mod names;
mod navigation;
mod notation;
mod outline;
mod phrases;
pub mod picture;
mod ports;
pub mod preview;
mod printing;
mod provenance;
mod reading;
mod rename;
mod scan;
mod settings;
mod signature;
mod snapshot;
mod source;
mod statements;
mod symbols;

pub use completion::{Completion, Offer, Offered};
pub use convert::Base;
pub use diff::unified_diff;
pub use edits::{Edit, line_edits, narrowest_edits};
pub use excerpt::Excerpt;
pub use fixes::{Fixed, Repair};
pub use hover::Hover;
pub use names::{Access, Certainty, Mention, NameKind, Names};
pub use notation::Notation;
pub use outline::{Entry, Topic, outline_of};
pub use printing::{Printing, Rejected, Style};
pub use provenance::{MADE_FROM, SourceLine};
pub use sdfg_syntax::Fold;
pub use sdfg_text::nearest;
pub use settings::Settings;
pub use signature::Help;
pub use snapshot::Snapshot;
pub use source::Source;
pub use symbols::UnknownSymbol;
