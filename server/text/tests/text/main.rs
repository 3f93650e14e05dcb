//! What text reads as, and how graphs are printed.

mod control;
mod dataflow;
mod errors;
mod printing;

use sdfg_ir::*;
use sdfg_syntax::Tree;
use sdfg_text::Reading;

const HEAD: &str = "sdfg g(A: float64[N], B: float64[N], C: float64[N, N], at: int32[N], s: float64[1]) {";

fn reading(text: &str) -> Reading {
    sdfg_text::read(&Tree::parse(text.into()))
}

fn program(text: &str) -> Program {
    let Reading { program, diagnostics, .. } = reading(text);
    assert_eq!(diagnostics.iter().map(|it| &it.message).collect::<Vec<_>>(), [&""; 0], "{text}");
    program.unwrap()
}

fn with_head(body: &str) -> String {
    format!("{HEAD}\n{body}\n}}\n")
}

/// The edges of the first state, sorted. An access node has its id, and code its text.
fn edges(body: &str) -> Vec<String> {
    let program = program(&with_head(body));
    let (_, state) = program.states(program.root).next().unwrap();
    let node = |id: NodeId| match &state.flow[id].kind {
        NodeKind::Access(access) => format!("{}#{}", access.data, id.index()),
        NodeKind::Tasklet(tasklet) => format!("<{}>", tasklet.code.text),
        NodeKind::Entry(scope) => format!("map({})", scope.ranges),
        NodeKind::Exit { .. } => "exit".into(),
        NodeKind::Library(library) => library.class_name().into(),
        _ => "nested".into(),
    };
    let edge = |id: EdgeId| {
        let Memlet { data, subset, wcr, .. } = &state.flow[id].memlet;
        let moved = data.as_ref().map(|data| format!(": {data}[{}]", subset.clone().unwrap_or_default()));
        let wcr = wcr.as_ref().map(|wcr| format!(" {wcr}"));
        let [source, destination] = [state.source(id), state.destination(id)].map(node);
        format!("{source} -> {destination}{}{}", moved.unwrap_or_default(), wcr.unwrap_or_default())
    };
    let mut edges: Vec<String> = state.flow.edge_indices().map(edge).collect();
    edges.sort();
    edges
}
