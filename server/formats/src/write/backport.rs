//! Rebuilds what 2.0 allows in a flat graph and 1.0.2 does not.

use rustc_hash::FxHashMap;
use sdfg_ir::{BlockId, Data, EdgeId, Graph, Memlet, Name, NodeKind, Prim, Program, Region, State, Transition};

use super::edit::{insert_access, is_code};
use super::flatten::none_of;

pub fn backported(mut program: Program) -> Program {
    for (_, graph) in program.graphs.iter_mut() {
        guard_fallbacks(&mut graph.body);
        for block in graph.body.blocks.clone() {
            if let Some(state) = program.blocks[block].state_mut() {
                for edge in state.flow.edge_indices().collect::<Vec<_>>() {
                    drop_subset_of_code(state, edge);
                    order_through_data(graph, state, edge);
                }
            }
        }
    }
    program
}

/// 1.0.2 takes a transition without a condition as soon as it comes to it, and tries those that assign last.
fn guard_fallbacks(region: &mut Region) {
    let mut leaving = FxHashMap::<BlockId, Vec<&mut Transition>>::default();
    region.transitions.iter_mut().for_each(|transition| leaving.entry(transition.source).or_default().push(transition));
    for mut transitions in leaving.into_values() {
        let Some(fallback) = transitions.iter().position(|it| it.condition.is_none()) else { continue };
        let conditional = || transitions.iter().zip(0..).filter(|(it, _)| it.condition.is_some());
        if conditional().any(|(it, position)| position > fallback || !it.assignments.is_empty()) {
            transitions[fallback].condition = none_of(conditional().flat_map(|(it, _)| &it.condition));
        }
    }
}

/// 1.0.2 expects data at both ends of a memlet with two subsets. At a connector the second has no effect.
fn drop_subset_of_code(state: &mut State, edge: EdgeId) {
    if is_code(state, state.source(edge)) || is_code(state, state.destination(edge)) {
        state.flow[edge].memlet.other_subset = None;
    }
}

/// In 1.0.2 whatever leaves an exit ends at data or at another exit, even an edge that only orders.
fn order_through_data(graph: &mut Graph, state: &mut State, id: EdgeId) {
    let (source, destination) = (state.source(id), state.destination(id));
    let leaves_exit = matches!(state.flow[source].kind, NodeKind::Exit { .. });
    let ends_well = matches!(state.flow[destination].kind, NodeKind::Access(_) | NodeKind::Exit { .. });
    if !leaves_exit || ends_well || state.flow[id].memlet.data.is_some() {
        return;
    }
    let is_free = |name: &Name| !graph.data.contains_key(name) && !graph.symbols.contains_key(name);
    let mut names = (graph.data.len()..).map(|count| Name::from(format!("__order_{count}")));
    let name = names.find(is_free).expect("there are more numbers than names");
    let unused = Data { transient: true, ..Data::scalar(state.flow[id].origin, Prim::Bool.into()) };
    insert_access(state, id, &name, Memlet::default());
    graph.data.insert(name, unused);
}
