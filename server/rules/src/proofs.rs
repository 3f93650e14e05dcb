//! What follows from the values of indices and symbols.
//!
//! [`trace`] lists every access of a program with the loops and conditions around it. A finding about accesses needs
//! two things: it must hold whatever the sizes are, and [`witness`] must reach it with actual numbers.

mod bounds;
mod branches;
mod copies;
mod extremes;
mod races;
mod ranges;
mod sizes;
mod trace;
mod unused;
mod unwritten;
mod witness;

use std::sync::OnceLock;

use sdfg_ir::{Diagnostic, NameMap, Rule};

pub(crate) use self::bounds::refusals::{Refusals, refusals};
use crate::context::InGraph;
use crate::family::Family;

pub(crate) static FAMILIES: &[&Family] = &[&ranges::FAMILY, &copies::FAMILY, &sizes::FAMILY];

static OF_ACCESSES: &[&Rule] =
    &[&bounds::OUT_OF_BOUNDS, &races::WRITE_CONFLICT, &races::UNORDERED_ACCESS, &unwritten::UNWRITTEN_READ];
static OF_DEAD_ENDS: &[&Rule] = &[&branches::ENDLESS_LOOP, &branches::DEAD_BRANCH, &unused::UNUSED_DATA];

pub(crate) fn sections() -> impl Iterator<Item = (&'static str, &'static [&'static Rule])> {
    [("Accesses", OF_ACCESSES), ("Code without effect or end", OF_DEAD_ENDS)].into_iter()
}

/// The checks that follow symbols and data into nested graphs. The outermost graph comes first.
/// Another thread may work the refusals out meanwhile.
pub(crate) fn check(
    graphs: &[InGraph],
    values: &NameMap<i64>,
    refused: &OnceLock<Refusals>,
    found: &mut Vec<Diagnostic>,
) {
    let trace = trace::Trace::of(graphs, values);
    let mut faulty = bounds::check(refused.get_or_init(|| refusals(graphs)), &trace, found);
    faulty.extend(races::check(&trace, found));
    unwritten::check(&trace, &faulty, found);
    branches::check(&trace, found);
    unused::check(graphs, &trace, found);
}
