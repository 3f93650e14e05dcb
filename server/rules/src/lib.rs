//! The diagnostics and their registry.
//!
//! Each family of rules is one file, which declares its rules beside their checks and joins in [`registry`]. A check
//! keeps quiet about what the reader or another check reports, so that one mistake gives one message.

mod connectors;
mod context;
mod control;
mod devices;
mod memlets;
mod nesting;
mod proofs;
mod registry;
mod spelling;
mod structure;
mod suggest;
mod typing;
mod unknown;

use sdfg_analysis::Facts;
use sdfg_ir::{Diagnostic, Program};

pub use registry::{all, find, reference};

/// Every finding in a program and in the graphs nested in it.
pub fn check(program: &Program, facts: &Facts) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for &id in facts.graphs() {
        let graph = context::InGraph::new(program, facts, id);
        registry::families().for_each(|family| (family.check)(&graph, &mut found));
    }
    found
}
