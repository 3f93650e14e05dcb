//! What follows from the values of indices and symbols.

mod ranges;

use crate::registry::Family;

pub(crate) static FAMILIES: &[&Family] = &[&ranges::FAMILY];

pub(crate) fn sections() -> impl Iterator<Item = (&'static str, &'static [&'static sdfg_ir::Rule])> {
    std::iter::empty()
}

pub(crate) fn check(_: &[crate::context::InGraph], _: &sdfg_ir::NameMap<i64>, _: &mut [sdfg_ir::Diagnostic]) {}
