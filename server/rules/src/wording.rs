//! How messages name and count things.

use sdfg_ir::{Node, NodeKind};

/// How many places a message points to, where one mistake shows in many.
pub(crate) const FURTHER_PLACES: usize = 8;

/// A node as messages name it, such as "tasklet `add`".
pub(crate) fn describe(node: &Node) -> String {
    let kind = match &node.kind {
        NodeKind::Access(access) => return format!("access node `{}`", access.data),
        NodeKind::Tasklet(_) => "tasklet",
        NodeKind::Entry(_) => return format!("the entry of {}", named("scope", &node.label)),
        NodeKind::Exit { .. } => return format!("the exit of {}", named("scope", &node.label)),
        NodeKind::Nested(_) => "nested graph",
        NodeKind::Library(_) => "library node",
        NodeKind::Unknown(_) => "node",
    };
    named(kind, &node.label)
}

/// "tasklet `add`", or "the tasklet": text leaves most labels out.
pub(crate) fn named(kind: &str, label: &str) -> String {
    if label.is_empty() { format!("the {kind}") } else { format!("{kind} `{label}`") }
}

/// "1 dimension", "2 dimensions".
pub(crate) fn dimensions(count: usize) -> String {
    format!("{count} dimension{}", if count == 1 { "" } else { "s" })
}
