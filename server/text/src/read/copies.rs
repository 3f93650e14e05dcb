//! How many graphs a call stands for. Each is a copy of its callee, so a short file could ask for any number.

use rustc_hash::FxHashMap;
use sdfg_formats::MAX_NESTING;
use sdfg_ir::{Name, NameMap};
use sdfg_syntax::ast::{Graph, Statement, StatementKind};

/// Counts on the syntax, which takes no time, where making the copies takes seconds and gigabytes.
#[derive(Default)]
pub(super) struct Copies(FxHashMap<Name, usize>);

impl Copies {
    /// At least so many.
    pub fn of_call(&mut self, callee: &Name, definitions: &NameMap<&Graph>, depth: usize) -> usize {
        if let Some(known) = self.0.get(callee) {
            return *known;
        }
        let Some(definition) = definitions.get(callee).filter(|_| depth <= MAX_NESTING) else { return 0 };
        // A graph that calls itself is refused at that call.
        self.0.insert(callee.clone(), 0);
        let (mut count, mut pending) = (1usize, Vec::from_iter(&definition.body));
        while let Some(statement @ Statement { kind, .. }) = pending.pop() {
            pending.extend(statement.bodies().into_iter().flatten());
            if let StatementKind::Invoke { graph, .. } = kind {
                count = count.saturating_add(self.of_call(&graph.name, definitions, depth + 1));
            }
        }
        self.0.insert(callee.clone(), count);
        count
    }
}
