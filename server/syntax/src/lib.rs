//! Parses and formats the text syntax.

pub mod ast;
