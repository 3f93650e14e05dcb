//! Whether a nested graph sees its memlets' windows or the whole arrays.

use rustc_hash::FxHashMap;
use sdfg_ir::{Binding, Diagnostic, EdgeId, NodeKind, Origin, Part, Program, Subset};

use crate::AMBIGUOUS_OFFSET;
use crate::operands::{Call, Site};

/// What the writer noted, by the node's or the edge's origin.
#[derive(Default)]
pub struct Notes {
    pub bindings: FxHashMap<Origin, Binding>,
    pub subsets: FxHashMap<Origin, Subset>,
}

/// Gives every nested graph the binding that the stamp says, or else the one that its descriptors say.
pub fn settle(program: &mut Program, stamped: Option<Binding>, notes: &Notes, diagnostics: &mut Vec<Diagnostic>) {
    let mut settled = Vec::new();
    for (graph, _) in program.graphs.iter() {
        for (block, state) in program.states(graph) {
            for call in state.flow.node_indices().filter_map(|node| Call::at(program, Site { graph, block, node })) {
                let binding = || (stamped.unwrap_or_else(|| infer(&call, diagnostics)), Vec::new());
                settled.push((block, call.node, noted(&call, notes).unwrap_or_else(binding)));
            }
        }
    }
    for (block, node, (binding, subsets)) in settled {
        let Some(state) = program.blocks[block].state_mut() else { continue };
        if let NodeKind::Nested(nested) = &mut state.flow[node].kind {
            nested.binding = binding;
        }
        subsets.into_iter().for_each(|(edge, subset)| state.flow[edge].memlet.subset = Some(subset));
    }
}

/// A note counts only while both bindings mean the same, which an edit may have ended.
fn noted(call: &Call, notes: &Notes) -> Option<(Binding, Vec<(EdgeId, Subset)>)> {
    let binding = *notes.bindings.get(&call.state.flow[call.node].origin)?;
    let narrow = call
        .operands()
        .filter(|_| binding == Binding::Whole)
        .filter_map(|operand| Some((operand.edge, notes.subsets.get(&call.state.flow[operand.edge].origin)?.clone())));
    let means_the_same = call.operands().all(|operand| operand.inner.is_scalar() || operand.starts_at_origin());
    means_the_same.then(|| (binding, narrow.collect()))
}

fn infer(call: &Call, diagnostics: &mut Vec<Diagnostic>) -> Binding {
    if !call.operands().all(|operand| call.same_layout(&operand)) {
        return Binding::Window;
    }
    if let Some(operand) = call.operands().find(|operand| !operand.starts_at_origin()) {
        let (connector, name) = (operand.connector, operand.memlet.data.as_deref().unwrap_or_default());
        let message = format!("`{connector}` is taken to start where `{name}` does, not where this subset does");
        let help = "set `dace_version` to 2.0.0b2 if that is right, or to 2.0.0a3 if it starts at the subset";
        let at = call.state.flow[operand.edge].origin.part(Part::Subset);
        diagnostics.push(Diagnostic::new(&AMBIGUOUS_OFFSET, at, message).help(help));
    }
    Binding::Whole
}
