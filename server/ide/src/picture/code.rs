//! A tasklet as a statement: what its memlets move stands in for the connectors that a frontend made up.

use std::collections::HashMap;

use sdfg_ir::*;
use sdfg_text::excerpt::wcr_operator;
use sdfg_text::{is_generated_name, is_short_cast};

use super::text::runs;

pub fn statements(graph: &Graph, state: &State, node: NodeId, code: &Code) -> String {
    let inputs = state.in_edges(node).into_iter().map(|id| (&state.flow[id].destination_connector, &state.flow[id]));
    let outputs = state.out_edges(node).into_iter().map(|id| (&state.flow[id].source_connector, &state.flow[id]));
    let operands: HashMap<_, _> = (inputs.chain(outputs))
        .filter_map(|(connector, edge)| {
            let connector = connector.as_deref()?;
            Some((connector, (stand_in(graph, connector, &edge.memlet)?, &edge.memlet)))
        })
        .collect();
    let assignment = |statement: &Statement| {
        let StatementKind::Assign { targets, value } = &statement.kind else { return None };
        let [target] = &targets[..] else { return None };
        let wcr = target.as_name().and_then(|name| operands.get(name.as_str())?.1.wcr.as_ref());
        Some(format!("{target} {} {}", wcr.and_then(wcr_operator).unwrap_or("="), with_short_casts(value)))
    };
    let assignments = code.statements.as_deref().and_then(|all| all.iter().map(assignment).collect::<Option<Vec<_>>>());
    let text = assignments.map_or_else(|| dedented(&code.text), |lines| lines.join("\n"));
    runs(&text).map(|run| operands.get(run).map_or(run, |(place, _)| place)).collect()
}

/// What to write for a connector. A window that starts elsewhere than its data has other indices, and keeps its name.
pub fn stand_in(graph: &Graph, connector: &str, memlet: &Memlet) -> Option<String> {
    let data = memlet.data.as_ref().filter(|_| is_generated_name(connector))?;
    let ranges = memlet.subset.as_ref().map_or(&[][..], |subset| &subset.0);
    if ranges.iter().all(|range| range.start == range.last) {
        return Some(place(graph, data, memlet.subset.as_ref()));
    }
    let is_from_start = |range: &Range| range.start != range.last && range.start.as_int() == Some(0);
    ranges.iter().all(is_from_start).then(|| data.to_string())
}

/// `A[i, 0:N]`, or the name alone of a scalar or a single stream.
pub fn place(graph: &Graph, name: &str, subset: Option<&Subset>) -> String {
    let is_single = |data: &Data| data.kind != DataKind::Array && data.shape.iter().all(|it| it.as_int() == Some(1));
    let is_first = |subset: &Subset| subset.0.iter().all(|it| it.start.as_int() == Some(0) && it.start == it.last);
    match subset.filter(|subset| !(is_first(subset) && graph.find_data(name).is_some_and(is_single))) {
        Some(subset) => format!("{name}[{subset}]"),
        None => name.into(),
    }
}

fn with_short_casts(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Attribute(base, name) if base.as_name().is_some_and(|it| it == "dace") && is_short_cast(name) => {
            Expr::name(name.clone())
        }
        _ => expr.map_children(with_short_casts),
    }
}

fn dedented(text: &str) -> String {
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let indent = lines().map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    lines().map(|line| &line[indent..]).collect::<Vec<_>>().join("\n")
}
