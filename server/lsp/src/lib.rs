//! The language server: the only crate that knows the protocol.
//!
//! Handlers start in the order of their messages and interleave at any `.await`, so each applies its edit, or takes
//! the revision that it will work on, before its first one. All that reads a graph runs in [`work`].

mod actions;
mod buffer;
mod capabilities;
mod commands;
mod completion;
mod diagnostics;
mod document;
mod failure;
mod files;
mod folders;
mod formatting;
mod hints;
mod hover;
mod lenses;
mod navigation;
mod notice;
mod originals;
mod outline;
mod parent;
mod preferences;
mod progress;
mod query;
mod server;
mod settings;
mod structure;
mod symbols;
mod tokens;
mod transport;
mod work;
mod workspace;

pub use transport::serve;
