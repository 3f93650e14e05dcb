//! Rebuilds what a release holds in another way than the program does.

use std::borrow::Cow;

use sdfg_ir::{Binding, Diagnostic, EdgeId, Generation, Memlet, NodeKind, Program, State};

use super::edit::{insert_access, is_code, state_mut};
use super::{nesting, regions};
use crate::catalog::{misnamed, name_connectors};
use crate::operands::Site;

/// `passed` is how the release binds nested graphs, or `None` if their descriptors decide.
pub fn adapted(
    original: &Program,
    generation: Generation,
    passed: Option<Binding>,
) -> Result<Cow<'_, Program>, Vec<Diagnostic>> {
    let mut program = Cow::Borrowed(original);
    let mut refusals = Vec::new();
    for (graph, _) in original.graphs.iter() {
        for (block, state) in original.states(graph) {
            if passed == Some(Binding::Whole) {
                let direct = state.flow.edge_indices().filter(|edge| joins_code(state, *edge));
                direct.for_each(|edge| pass_through_data(state_mut(&mut program, block), edge));
            }
            for node in state.flow.node_indices() {
                match &state.flow[node].kind {
                    NodeKind::Nested(_) if let Some(passed) = passed => {
                        refusals.extend(nesting::adapt(&mut program, Site { graph, block, node }, generation, passed))
                    }
                    NodeKind::Library(_) if !misnamed(state, node, generation).is_empty() => {
                        name_connectors(state_mut(&mut program, block), node, generation)
                    }
                    _ => {}
                }
            }
        }
        for (place, region) in regions::all(original, graph) {
            regions::add_detours(&mut program, place, region, passed == Some(Binding::Whole));
            regions::keep_start(&mut program, place, region);
        }
    }
    if refusals.is_empty() { Ok(program) } else { Err(refusals) }
}

/// 2.0 wants an access node between two nodes of code.
fn joins_code(state: &State, edge: EdgeId) -> bool {
    let ends = [state.source(edge), state.destination(edge)];
    state.flow[edge].memlet.data.is_some() && ends.into_iter().all(|node| is_code(state, node))
}

fn pass_through_data(state: &mut State, edge: EdgeId) {
    let read = Memlet { wcr: None, extras: Vec::new(), ..state.flow[edge].memlet.clone() };
    if let Some(data) = read.data.clone() {
        insert_access(state, edge, &data, read);
    }
}
