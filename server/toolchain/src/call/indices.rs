//! Whether made-up integers could send a kernel out of its arrays.

use sdfg_ir::poly::Poly;
use sdfg_ir::{BlockKind, Code, EdgeId, Expr, Graph, Name, NodeId, NodeKind, Program, State, Subset};

use super::{Parameter, is_returned};

/// An integer array among the inputs, if the graph computes any index or bound from data.
pub(super) fn possible_index_array<'a>(program: &Program, parameters: &[Parameter<'a>]) -> Option<&'a Name> {
    let mut integers = parameters
        .iter()
        .filter(|parameter| parameter.array.is_some() && parameter.element.number().is_some_and(|it| it.is_integer()));
    let read = integers.find(|parameter| !is_returned(parameter.name) && !is_set_first(program, parameter.name))?;
    let steered = program.graphs.iter().any(|(id, graph)| {
        let mut transitions = program.regions(id).flat_map(|region| &region.transitions);
        transitions.any(|transition| transition.assignments.iter().any(|(_, value)| mentions_data(graph, value)))
            || program.blocks_within(&graph.body).into_iter().any(|block| match &program[block].kind {
                BlockKind::State(state) => indexes_by_data(graph, state),
                BlockKind::Loop(repeated) => {
                    let mut words = repeated.init.iter().chain(&repeated.update).flat_map(Code::words);
                    mentions_data(graph, &repeated.condition) || words.any(|word| graph.data.contains_key(word))
                }
                _ => false,
            })
    });
    steered.then_some(read.name)
}

/// Whether the graph begins by writing the whole array, as it does with counters.
fn is_set_first(program: &Program, name: &Name) -> bool {
    let graph = &program[program.root];
    let Some(state) = graph.body.start.and_then(|start| program[start].state()) else { return false };
    let size: Option<Poly<Name>> = graph.data[name].shape.iter().map(Poly::of_names).product();
    let sets_all = |edge: &EdgeId| {
        let memlet = &state.flow[*edge].memlet;
        let count = memlet.subset.as_ref().and_then(Subset::element_count);
        memlet.data.as_ref() == Some(name)
            && memlet.wcr.is_none()
            && !memlet.dynamic
            && count.is_some()
            && count == size
    };
    let is_access = |node: &NodeId| state.flow[*node].access().is_some_and(|access| access.data == *name);
    let writes: Vec<_> = state.flow.node_indices().filter(is_access).map(|node| state.in_edges(node)).collect();
    writes.iter().all(|edges| !edges.is_empty()) && writes.iter().flatten().any(sets_all)
}

fn indexes_by_data(graph: &Graph, state: &State) -> bool {
    let mut subsets =
        state.flow.edge_weights().flat_map(|edge| edge.memlet.subset.iter().chain(&edge.memlet.other_subset));
    subsets.any(|subset| subset.expressions().any(|bound| mentions_data(graph, bound)))
        || state.flow.node_weights().any(|node| match &node.kind {
            NodeKind::Tasklet(tasklet) if tasklet.code.language == sdfg_ir::Language::SystemVerilog => false,
            NodeKind::Tasklet(tasklet) => tasklet.code.text.contains('[') || tasklet.code.statements.is_none(),
            // Any other connector brings a bound of the range.
            NodeKind::Entry(scope) => {
                node.inputs.keys().any(|connector| !connector.starts_with("IN_"))
                    || scope.ranges.expressions().any(|bound| mentions_data(graph, bound))
            }
            NodeKind::Nested(nested) => nested.symbol_mapping.values().any(|value| mentions_data(graph, value)),
            _ => false,
        })
}

fn mentions_data(graph: &Graph, expression: &Expr) -> bool {
    expression.any(|part| part.as_name().is_some_and(|name| graph.data.contains_key(name)))
}
