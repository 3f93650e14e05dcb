//! The symbols that a nested graph is given and does not use, which text leaves out.

use rustc_hash::FxHashSet;
use sdfg_ir::{BlockId, GraphId, Name, Nested, NodeId, NodeKind, Program};

use super::state_mut;
use crate::changes::Changes;
use crate::model::{Id, Model, Place};
use crate::names::rename;

/// They stay, unless the edit took the name from the outer graph or gave it a use in the inner one.
pub fn restore_unused(base: &Program, program: &mut Program, changes: &Changes) {
    let mut printed = normalized(base);
    let (had, mut has) = (mentions(&mut printed), mentions(&mut program.clone()));
    let (mut offered, mut restored) = (FxHashSet::default(), Vec::new());
    for &id in &changes.new.order {
        let Some(partner) = changes.partner(id) else { continue };
        let (Some(from), Some(to)) = (Call::at(changes.old, partner), Call::at(changes.new, id)) else { continue };
        let (Some(old), Some(used)) = (from.nested(base), from.nested(&printed)) else { continue };
        let Some(inner) = to.nested(program).map(|nested| nested.graph) else { continue };
        for (name, value) in old.symbol_mapping.iter().filter(|(name, _)| !used.symbol_mapping.contains_key(*name)) {
            offered.insert((old.graph, name.clone()));
            let was_outside = [&had, &offered].iter().any(|names| names.contains(&(from.outer, name.clone())));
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

fn normalized(program: &Program) -> Program {
    let mut program = program.clone();
    sdfg_text::normalize(&mut program);
    program
}

fn mentions(program: &mut Program) -> FxHashSet<(GraphId, Name)> {
    let mut mentions = FxHashSet::default();
    rename(program, &mut |graph, mention| {
        mentions.insert((graph, mention.name.clone()));
        None
    });
    mentions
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
        model.outward(id).find_map(|id| match model.elements[id].place {
            Place::Graph(outer) => Some(Call { outer, block, node }),
            _ => None,
        })
    }

    fn nested(self, program: &Program) -> Option<&Nested> {
        if let NodeKind::Nested(it) = &program[self.block].state()?.flow[self.node].kind { Some(it) } else { None }
    }

    fn nested_mut(self, program: &mut Program) -> Option<&mut Nested> {
        if let NodeKind::Nested(it) = &mut state_mut(program, self.block)?.flow[self.node].kind {
            Some(it)
        } else {
            None
        }
    }
}
