//! The functions of floats that an instance of a generic graph gives integers to.

use rustc_hash::FxHashMap;
use sdfg_analysis::names;
use sdfg_ir::*;

use super::Reader;
use super::operands::unsubscripted;
use crate::rules::UNDEFINED_FOR_TYPE;
use crate::value_types::value_type;

impl Reader<'_> {
    /// Where the type is fixed, an integer is converted as DaCe does it. Where it varies, that is likely an oversight.
    pub(super) fn check_operations(&mut self, program: &Program) {
        let varying = std::mem::take(&mut self.varying);
        for (id, graph) in program.graphs.iter().filter(|_| !varying.is_empty()) {
            let blocks = program.regions(id).flat_map(|region| &region.blocks);
            for state in blocks.filter_map(|block| program[*block].state()) {
                for id in state.flow.node_indices() {
                    let Node { kind: NodeKind::Tasklet(tasklet), origin, .. } = &state.flow[id] else { continue };
                    let inputs = inputs(graph, state, id);
                    let type_of = |name: &Name| Some(inputs.get(name)?.dtype.clone());
                    let instance_of = |name: &Name| varying.get(&inputs.get(name)?.origin);
                    names::for_each_expr(&tasklet.code, |value| {
                        value.walk(&mut |it| {
                            self.diagnostics.extend(undefined_call(it, *origin, &type_of, &instance_of))
                        })
                    });
                }
            }
        }
    }
}

/// By connector. Of several edges, the first counts.
fn inputs<'g>(graph: &'g Graph, state: &State, node: NodeId) -> FxHashMap<Name, &'g Data> {
    let input = |edge: EdgeId| {
        let Edge { destination_connector, memlet, .. } = &state.flow[edge];
        Some((destination_connector.clone()?, graph.find_data(memlet.data.as_ref()?)?))
    };
    state.in_edges(node).into_iter().rev().filter_map(input).collect()
}

fn undefined_call<'i>(
    call: &Expr,
    tasklet: Origin,
    type_of: &dyn Fn(&Name) -> Option<DType>,
    instance_of: &dyn Fn(&Name) -> Option<&'i Instance>,
) -> Option<Diagnostic> {
    let ExprKind::Call { callee, arguments, .. } = call.kind() else { return None };
    let name = callee.dotted_name()?;
    matches!(Callee::from_name(&name)?, Callee::Function(function) if function.is_floating()).then_some(())?;
    let is_integer = |value: &Expr| value_type(value, type_of).prim().is_some_and(Prim::is_integer);
    let mut pending: Vec<&Expr> = arguments.iter().collect();
    pending.iter().all(|argument| is_integer(argument)).then_some(())?;
    let instance = loop {
        let value = unsubscripted(pending.pop()?);
        match value.kind() {
            ExprKind::Name(name, _) if let Some(instance) = instance_of(name) => break instance,
            ExprKind::Unary(_, inner) => pending.push(inner),
            ExprKind::Binary(op, left, right) if !op.is_comparison() => pending.extend([left, right]),
            ExprKind::Select { then, otherwise, .. } => pending.extend([then, otherwise]),
            ExprKind::Call { callee, arguments, .. } if let Some(Callee::Function(_)) = Callee::of(callee) => {
                pending.extend(arguments)
            }
            _ => {}
        }
    };
    let message = format!("`{}` is not defined for `{instance}`", unqualified(&name));
    let error = Diagnostic::new(&UNDEFINED_FOR_TYPE, tasklet.part(Part::Code(Some(call.range()))), message);
    Some(error.help("it takes floats: narrow the type parameter, or convert the argument with `float64(...)`"))
}
