//! The symbols that a nested graph is given and does not use, which text leaves out.

use rustc_hash::FxHashSet;
use sdfg_ir::{BlockId, GraphId, Nested, NodeId, NodeKind, Program};

use super::{Printed, graph_id, mentions, normalized};
use crate::changes::Changes;
use crate::model::{Id, Model, Place};

/// They stay, unless the edit took the name from the outer graph or gave it a use in the inner one.
pub fn restore_unused(base: &Program, printed: &Printed, program: &mut Program, changes: &Changes) {
    let (had, mut has) = (&printed.mentions, mentions(&mut program.clone()));
    let (mut offered, mut restored) = (FxHashSet::default(), Vec::new());
    for &id in &changes.new.order {
        let Some(partner) = changes.partner(id) else { continue };
        let (Some(from), Some(to)) = (Call::at(changes.old, partner), Call::at(changes.new, id)) else { continue };
        let (Some(old), Some(used)) = (from.nested(base), from.nested(&printed.program)) else { continue };
        let Some(inner) = to.nested(program).map(|nested| nested.graph) else { continue };
        for (name, value) in old.symbol_mapping.iter().filter(|(name, _)| !used.symbol_mapping.contains_key(*name)) {
            offered.insert((old.graph, name.clone()));
            let was_outside = [had, &offered].iter().any(|names| names.contains(&(from.outer, name.clone())));
            let is_data = |graph: GraphId| program[graph].data.contains_key(name);
            let is_gone = was_outside && !has.contains(&(to.outer, name.clone()))
                || is_data(to.outer) && !base[from.outer].data.contains_key(name);
            let is_taken = is_data(inner) || program[inner].symbols.contains_key(name);
            let Some(nested) = to.nested_mut(program).filter(|_| !is_gone && !is_taken) else { continue };
            if !nested.symbol_mapping.contains_key(name) {
                nested.symbol_mapping.insert(name.clone(), value.clone());
                program.graphs[inner]
                    .symbols
                    .extend(base[old.graph].symbols.get(name).map(|it| (name.clone(), it.clone())));
                has.insert((inner, name.clone()));
                restored.push((to, inner, name));
            }
        }
    }
    if restored.is_empty() {
        return;
    }
    let printed = normalized(program);
    for (call, inner, name) in restored {
        if call.nested(&printed).is_some_and(|nested| nested.symbol_mapping.contains_key(name)) {
            call.nested_mut(program).map(|nested| nested.symbol_mapping.shift_remove(name));
            program.graphs[inner].symbols.shift_remove(name);
        }
    }
}

/// A node, which may be a nested graph.
#[derive(Clone, Copy)]
struct Call {
    outer: GraphId,
    block: BlockId,
    node: NodeId,
}

impl Call {
    fn at(model: &Model, id: Id) -> Option<Call> {
        let Place::Node(block, node) = model.elements[id].place else { return None };
        Some(Call { outer: graph_id(model, id)?, block, node })
    }

    fn nested(self, program: &Program) -> Option<&Nested> {
        if let NodeKind::Nested(it) = &program[self.block].state()?.flow[self.node].kind { Some(it) } else { None }
    }

    fn nested_mut(self, program: &mut Program) -> Option<&mut Nested> {
        if let NodeKind::Nested(it) = &mut program.blocks[self.block].state_mut()?.flow[self.node].kind {
            Some(it)
        } else {
            None
        }
    }
}
