//! The text syntax of Stateful Dataflow Multigraphs, for tree-sitter.

use tree_sitter_language::LanguageFn;

unsafe extern "C" {
    fn tree_sitter_sdfg() -> *const ();
}

// SAFETY: the function is the one that tree-sitter generated.
pub const LANGUAGE: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_sdfg) };
