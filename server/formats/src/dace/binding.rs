//! Whether a nested graph sees its memlets' windows or the whole arrays.

use sdfg_ir::poly::Poly;
use sdfg_ir::{
    Binding, BlockKind, Data, Diagnostic, Expr, Graph, Name, Nested, NodeId, NodeKind, Part, Program, State,
};

use crate::AMBIGUOUS_OFFSET;

/// Gives every nested graph the binding that the stamp says, or else the one that its descriptors say.
pub fn settle(program: &mut Program, stamped: Option<Binding>, diagnostics: &mut Vec<Diagnostic>) {
    let mut settled = Vec::new();
    for (id, outer) in program.graphs.iter() {
        for (block, state) in program.states(id) {
            for node in state.flow.node_indices() {
                if let NodeKind::Nested(nested) = &state.flow[node].kind {
                    let call = Call { outer, inner: &program[nested.graph], nested };
                    settled.push((block, node, stamped.unwrap_or_else(|| call.infer(state, node, diagnostics))));
                }
            }
        }
    }
    for (block, node, binding) in settled {
        if let BlockKind::State(state) = &mut program.blocks[block].kind
            && let NodeKind::Nested(nested) = &mut state.flow[node].kind
        {
            nested.binding = binding;
        }
    }
}

struct Call<'a> {
    outer: &'a Graph,
    inner: &'a Graph,
    nested: &'a Nested,
}

impl Call<'_> {
    fn infer(&self, state: &State, node: NodeId, diagnostics: &mut Vec<Diagnostic>) -> Binding {
        let inputs = state.in_edges(node).into_iter().map(|edge| (edge, &state.flow[edge].destination_connector));
        let outputs = state.out_edges(node).into_iter().map(|edge| (edge, &state.flow[edge].source_connector));
        let mut offset = None;
        for (edge, connector) in inputs.chain(outputs) {
            let edge = &state.flow[edge];
            let (Some(connector), Some(name)) = (connector, &edge.memlet.data) else { continue };
            let (Some(inner), Some(outer)) = (self.inner.find_data(connector), self.outer.find_data(name)) else {
                continue;
            };
            if !self.same_layout(inner, outer) {
                return Binding::Window;
            }
            if edge.memlet.subset.iter().flat_map(|subset| &subset.0).any(|range| range.start.as_int() != Some(0)) {
                offset.get_or_insert((edge.origin, connector, name));
            }
        }
        if let Some((origin, connector, name)) = offset {
            let message = format!("`{connector}` is taken to start where `{name}` does, not where this subset does");
            let help = "set `dace_version` to 2.0.0b2 if that is right, or to 2.0.0a3 if it starts at the subset";
            diagnostics.push(Diagnostic::new(&AMBIGUOUS_OFFSET, origin.part(Part::Subset), message).help(help));
        }
        Binding::Whole
    }

    fn same_layout(&self, inner: &Data, outer: &Data) -> bool {
        let mut pairs = inner.shape.iter().zip(&outer.shape).chain(inner.strides.iter().zip(&outer.strides));
        inner.rank() == outer.rank()
            && pairs.all(|(inner, outer)| match (self.in_outer_names(inner), Poly::of_names(outer)) {
                (Some(inner), Some(outer)) => inner == outer,
                _ => inner == outer,
            })
    }

    fn in_outer_names(&self, inner: &Expr) -> Option<Poly<Name>> {
        Poly::from_expr(inner, &mut |leaf| {
            let name = leaf.dotted_name()?;
            self.nested.symbol_mapping.get(&name).map_or(Some(Poly::variable(name.clone())), Poly::of_names)
        })
    }
}
