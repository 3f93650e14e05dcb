//! Names that only the user's C++ declares.

use sdfg_ir::{Code, Name, NodeKind};

use super::{Lowerer, Result};
use crate::Value;

impl Lowerer<'_> {
    /// Whether the user's global code, or a header that it includes, may declare a name.
    pub(super) fn is_declared_in_cpp(&self, name: &str) -> bool {
        let program = self.program;
        let words = self.cpp_words.get_or_init(|| {
            let nodes = program.blocks.values().filter_map(|block| block.state()).flat_map(|it| it.flow.node_weights());
            let of_tasklets = nodes.filter_map(|node| match &node.kind {
                NodeKind::Tasklet(tasklet) => Some(&tasklet.global_code),
                _ => None,
            });
            let of_graphs = program.graphs.values().flat_map(|graph| graph.global_code.values());
            of_graphs.chain(of_tasklets).flat_map(Code::words).collect()
        });
        is_cpp_name(name) && name.split('.').all(|word| words.contains(word))
    }

    /// Whether a name that nothing else knows may come from a header.
    pub(super) fn may_be_included(&self, name: &str) -> bool {
        is_cpp_name(name) && (self.has_environment || self.is_declared_in_cpp("include"))
    }

    pub(super) fn foreign_name(&mut self, name: &Name) -> Value {
        self.hooks.has_user_code = true;
        Value::named(name.clone())
    }

    /// Refuses a name that cannot be one of the handle's fields.
    pub(super) fn field_name(&self, name: &str) -> Result<Name> {
        if is_cpp_name(name) && !name.contains('.') {
            return Ok(name.into());
        }
        self.unsupported(format!("`{name}` is no name in C++"))
    }
}

fn is_cpp_name(name: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| !c.is_ascii_digit()) && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    name.split('.').all(is_word)
}
