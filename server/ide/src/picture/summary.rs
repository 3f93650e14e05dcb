//! What a collapsed box says of its members.

use std::collections::HashSet;

use sdfg_ir::{Name, NodeKind, listed};
use sdfg_text::is_generated_name;

use super::tree::{InState, ItemId, Kind, Subject, Tree};

const MOST_NAMES: usize = 3;

/// Such as `4 states, writes A, B`.
pub fn of(tree: &Tree, item: ItemId) -> String {
    let members = || tree.within(item, |_| true).skip(1);
    let states = members().filter(|&member| tree[member].kind == Kind::State).count();
    // A nested graph has names of its own, and what it writes leaves it along an edge.
    let own = tree.within(item, |inner| inner == item || tree[inner].kind != Kind::Nested);
    let mut seen = HashSet::new();
    let names = own.filter_map(|member| written(tree[member].subject));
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
