//! The connectors of library nodes that DaCe's releases name differently.

use sdfg_ir::{Generation, NodeId, NodeKind, Operation, State};

/// The inputs of a node that have another name in that generation, each with that name.
pub(crate) fn misnamed(state: &State, node: NodeId, generation: Generation) -> Vec<[&'static str; 2]> {
    let node = &state.flow[node];
    let names = if generation == Generation::Two { ["_cin", "_c"] } else { ["_c", "_cin"] };
    let is_gemm = matches!(&node.kind, NodeKind::Library(it) if matches!(it.operation, Operation::Gemm(_)));
    Vec::from_iter((is_gemm && names.map(|name| node.inputs.contains_key(name)) == [true, false]).then_some(names))
}

/// Gives a library node's connectors the names that they have in one generation.
pub(crate) fn name_connectors(state: &mut State, node: NodeId, generation: Generation) {
    for [old, new] in misnamed(state, node, generation) {
        let inputs = &mut state.flow[node].inputs;
        if let Some(dtype) = inputs.shift_remove(old) {
            inputs.insert(new.into(), dtype);
        }
        for edge in state.in_edges(node) {
            state.flow[edge].destination_connector.iter_mut().filter(|it| *it == old).for_each(|it| *it = new.into());
        }
    }
}
