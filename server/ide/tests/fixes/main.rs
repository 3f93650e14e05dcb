//! Fixes as edits of text and of JSON.

mod cases;
mod json;
mod text;

use sdfg_ide::{Edit, Snapshot};
use sdfg_ir::*;

fn program(snapshot: &Snapshot) -> &Program {
    snapshot.graph().expect("the fixture is a graph").0
}

fn data(snapshot: &Snapshot, name: &str) -> Origin {
    program(snapshot).graphs.values().find_map(|graph| graph.find_data(name)).expect("it is declared").origin
}

/// The first in the file.
fn node(snapshot: &Snapshot, is_wanted: impl Fn(&NodeKind) -> bool) -> (&State, NodeId) {
    let states = program(snapshot).blocks.values().filter_map(Block::state);
    let nodes = states.flat_map(|state| state.flow.node_indices().map(move |node| (state, node)));
    let wanted = nodes.filter(|(state, node)| is_wanted(&state.flow[*node].kind));
    wanted.min_by_key(|(state, node)| snapshot.source().range(&state.flow[*node].origin.into())).expect("there is one")
}

fn map(snapshot: &Snapshot) -> Origin {
    let (state, entry) = node(snapshot, |kind| matches!(kind, NodeKind::Entry(_)));
    state.flow[entry].origin
}

/// The first tasklet, the edge that leaves it, and the part of its last value that a path of children leads to.
fn value(snapshot: &Snapshot, path: &[usize]) -> (Origin, Origin, TextRange) {
    let (state, id) = node(snapshot, |kind| matches!(kind, NodeKind::Tasklet(_)));
    let NodeKind::Tasklet(tasklet) = &state.flow[id].kind else { unreachable!() };
    let last = tasklet.code.statements.as_deref().and_then(<[_]>::last).map(|statement| &statement.kind);
    let Some(StatementKind::Assign { value, .. }) = last else { panic!("the code ends in an assignment") };
    let part = path.iter().fold(value, |expr, position| {
        let mut children = Vec::new();
        expr.for_each_child(|child| children.push(child));
        children[*position]
    });
    (state.flow[id].origin, state.flow[state.out_edges(id)[0]].origin, part.range())
}

fn cast(path: &[usize], to: Prim) -> impl Fn(&Snapshot) -> Change {
    move |snapshot| {
        let (tasklet, _, value) = value(snapshot, path);
        Change::Cast { tasklet, value, to }
    }
}

fn storage(name: &str) -> impl Fn(&Snapshot) -> Change {
    move |snapshot| Change::Storage { data: data(snapshot, name), storage: Storage::CpuPinned }
}

fn schedule(snapshot: &Snapshot) -> Change {
    Change::Schedule { node: map(snapshot), schedule: Schedule::Sequential }
}

/// At the places of the first finding.
fn rename(from: &str, to: &str) -> impl Fn(&Snapshot) -> Change {
    move |snapshot| {
        let places = vec![snapshot.diagnostics()[0].location.clone()];
        Change::Rename { places, from: from.into(), to: to.into() }
    }
}

/// The result must be readable.
#[track_caller]
fn changed(text: &str, change: impl Fn(&Snapshot) -> Change) -> Option<String> {
    let snapshot = Snapshot::new(text.into());
    assert_eq!(snapshot.unread(), [], "{text}");
    let edited = Edit::apply(text, &snapshot.edits(&change(&snapshot))?);
    assert_eq!(Snapshot::new(edited.as_str().into()).unread(), [], "{edited}");
    Some(edited)
}
