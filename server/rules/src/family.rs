//! What a file of rules gives to the registry.

use sdfg_ir::{Diagnostic, Rule};

use crate::context::InGraph;

/// Rules that one pass over a graph checks.
pub(crate) struct Family {
    pub title: &'static str,
    pub rules: &'static [&'static Rule],
    pub check: fn(&InGraph, &mut Vec<Diagnostic>),
}
