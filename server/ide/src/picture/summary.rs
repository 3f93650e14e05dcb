//! What a collapsed box says of its members.

use std::collections::HashSet;

use sdfg_ir::{Name, NodeKind, listed};
use sdfg_text::is_generated_name;

use super::caption;
use super::tree::{InState, ItemId, Kind, Subject, Tree};

const MOST_NAMES: usize = 3;

/// Its only statement, or else such as `4 states, writes A, B`.
pub fn of(tree: &Tree, item: ItemId) -> String {
    // A nested graph has names of its own, and what it writes leaves it along an edge.
    let own: Vec<_> = tree.within(item, |inner| inner == item || tree[inner].kind != Kind::Nested).skip(1).collect();
    let is_work = |member: &&ItemId| !matches!(tree[**member].kind, Kind::Access | Kind::Memlet | Kind::State);
    if let [&only] = own.iter().filter(is_work).collect::<Vec<_>>()[..]
        && tree[only].kind == Kind::Tasklet
    {
        return caption::of(tree, only).label();
    }
    let states = own.iter().filter(|&&member| tree[member].kind == Kind::State).count();
    let mut seen = HashSet::new();
    let names = own.iter().filter_map(|&member| written(tree[member].subject));
    let (generated, chosen): (Vec<_>, Vec<_>) =
        names.filter(|&name| seen.insert(name)).partition(|name| is_generated_name(name));
    let names = if chosen.is_empty() { generated } else { chosen };
    let more = if names.len() > MOST_NAMES { ", …" } else { "" };
    let states = (states > 1).then(|| format!("{states} states"));
    let names = (!names.is_empty()).then(|| format!("writes {}{more}", listed(names.iter().take(MOST_NAMES))));
    listed(states.into_iter().chain(names))
}

fn written<'a>(subject: Subject<'a>) -> Option<&'a Name> {
    let Subject::Edge(InState { state, .. }, edge) = subject else { return None };
    let moved = state.flow[edge].memlet.data.as_ref()?;
    match &state.flow[state.destination(edge)].kind {
        NodeKind::Access(access) => Some(&access.data),
        NodeKind::Exit { .. } => Some(moved),
        _ => None,
    }
}
