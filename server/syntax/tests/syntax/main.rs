//! Parsing, recovery from errors, and formatting.

mod format;
mod limits;
mod lowering;
mod messages;
mod properties;
mod recovery;
mod support;
