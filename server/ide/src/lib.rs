//! Editor features as pure functions of a snapshot.
//!
//! Places are byte offsets into the snapshot's text. The command line and the language server both go through
//! [`Snapshot`], so they cannot disagree.

mod changes;
mod completion;
mod convert;
pub mod costs;
mod cursor;
mod element;
mod excerpt;
mod fixes;
pub mod fpga;
mod generation;
pub mod glossary;
pub mod hints;
mod hover;
mod instances;
mod markdown;
mod mention;
mod names;
mod navigation;
mod outline;
pub mod picture;
pub mod preview;
mod printing;
mod provenance;
mod rename;
mod scan;
mod settings;
mod signature;
mod snapshot;
mod source;
mod statements;
mod symbols;

pub use changes::{Edit, line_edits, narrowest_edits, unified_diff};
pub use completion::{Completion, Offer, Offered};
pub use convert::Base;
pub use excerpt::Excerpt;
pub use fixes::{Fixed, Repair};
pub use hover::Hover;
pub use names::{Access, Certainty, Mention, NameKind, Names};
pub use outline::{Entry, Topic, outline_of};
pub use printing::{Printing, Rejected, Style};
pub use provenance::{MADE_FROM, SourceLine};
pub use sdfg_syntax::Fold;
pub use sdfg_text::nearest;
pub use settings::Settings;
pub use signature::Help;
pub use snapshot::Snapshot;
pub use source::{Notation, Source};
pub use symbols::UnknownSymbol;
