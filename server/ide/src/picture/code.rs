//! A tasklet as a statement: what its memlets move stands in for the connectors that a frontend made up.

use std::collections::HashMap;

use sdfg_ir::*;
use sdfg_text::excerpt::wcr_operator;
use sdfg_text::{is_generated_name, is_short_cast};

use super::text::runs;
use crate::ports::{Port, ports};

/// By connector: what to write for it, and its memlet.
type Operands<'a> = HashMap<&'a str, (String, &'a Memlet)>;

pub fn statements(graph: &Graph, state: &State, node: NodeId, code: &Code) -> String {
    let operands = operands(graph, state, node);
    let operand = |expr: &Expr| expr.as_name().and_then(|name| operands.get(name.as_str())).map(|it| it.1);
    let is_stream = |memlet: &Memlet| {
        let data = memlet.data.as_ref().and_then(|data| graph.find_data(data));
        data.is_some_and(|data| data.is_stream())
    };
    let assignment = |statement: &Statement| {
        let StatementKind::Assign { targets, value } = &statement.kind else { return None };
        let [target] = &targets[..] else { return None };
        let value = respelled(value, &|part| operand(part).is_some_and(is_stream));
        Some(match operand(target) {
            Some(memlet) if is_stream(memlet) => format!("{target}.push({value})"),
            memlet => {
                format!("{target} {} {value}", memlet.and_then(|it| wcr_operator(it.wcr.as_ref()?)).unwrap_or("="))
            }
        })
    };
    let assignments = code.statements.as_deref().and_then(|all| all.iter().map(assignment).collect::<Option<Vec<_>>>());
    substituted(&assignments.map_or_else(|| dedented(&code.text), |lines| lines.join("\n")), &operands)
}

/// For other text that names a node's connectors, such as a map's ranges.
pub fn with_operands(graph: &Graph, state: &State, node: NodeId, text: &str) -> String {
    substituted(text, &operands(graph, state, node))
}

fn substituted(text: &str, operands: &Operands) -> String {
    runs(text).map(|run| operands.get(run).map_or(run, |(place, _)| place)).collect()
}

fn operands<'a>(graph: &Graph, state: &'a State, node: NodeId) -> Operands<'a> {
    let operand = |Port { connector, memlet, .. }: Port<'a>| {
        let connector = connector?.as_str();
        Some((connector, (stand_in(graph, connector, memlet)?, memlet)))
    };
    ports(state, node).filter_map(operand).collect()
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

/// With the text syntax's casts and pops.
fn respelled(expr: &Expr, is_stream: &impl Fn(&Expr) -> bool) -> Expr {
    match expr.kind() {
        ExprKind::Attribute(base, name) if base.as_name().is_some_and(|it| it == "dace") && is_short_cast(name) => {
            Expr::name(name.clone())
        }
        ExprKind::Attribute(base, _) | ExprKind::Subscript(base, _) if is_stream(base) => expr.clone(),
        _ if is_stream(expr) => {
            let callee = ExprKind::Attribute(expr.clone(), "pop".into()).into();
            ExprKind::Call { callee, arguments: Vec::new(), keywords: Vec::new() }.into()
        }
        _ => expr.map_children(|child| respelled(child, is_stream)),
    }
}

fn dedented(text: &str) -> String {
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let indent = lines().map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    lines().map(|line| &line[indent..]).collect::<Vec<_>>().join("\n")
}
