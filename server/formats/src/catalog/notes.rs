//! What the writer notes about a program where a release has no place for it, so that it reads back the same.
//!
//! DaCe ignores attributes that start with `_meta`, and does not save them again.

use sdfg_ir::Binding;

/// Of the root: 1 or 2, for the rules that the graph follows.
pub const RULES: &str = "_meta_rules";

/// Of a nested graph that means the same with either binding: the one that it had.
pub const BINDING: &str = "_meta_binding";

/// Of a memlet that was widened to its whole array: the four bounds of each of its ranges before.
pub const SUBSET: &str = "_meta_subset";

/// Of a graph: the assumptions on those symbols whose mentions do not say them.
pub const ASSUMPTIONS: &str = "_meta_assumptions";

pub(crate) fn binding_name(binding: Binding) -> &'static str {
    match binding {
        Binding::Window => "window",
        Binding::Whole => "whole",
    }
}
