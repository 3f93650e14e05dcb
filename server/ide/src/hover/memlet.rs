//! What moves along an edge.

use sdfg_analysis::{Paths, path_destinations};
use sdfg_ir::poly::Poly;
use sdfg_ir::*;

use super::{Context, amounts, node};
use crate::markdown::{Card, Phrase, code, words};

/// `A[i, 0:N]`. `None` for an empty memlet.
pub fn subject(memlet: &Memlet) -> Option<String> {
    Some(indexed(memlet.data.as_ref()?, memlet.subset.as_ref()))
}

pub fn indexed(data: &str, subset: Option<&Subset>) -> String {
    subset.map_or_else(|| data.into(), |subset| format!("{data}[{subset}]"))
}

pub fn describe(cx: Context, state: &State, paths: &Paths, edge: EdgeId) -> Card {
    let memlet = &state.flow[edge].memlet;
    let Some((name, subject)) = memlet.data.as_ref().zip(subject(memlet)) else {
        let mut card = Card::new("Empty memlet", words("moves nothing, and only orders its ends"));
        card.fact("First", node::mention(&state.flow[state.source(edge)]));
        card.fact("Then", node::mention(&state.flow[state.destination(edge)]));
        return card;
    };
    let mut card = Card::new("Memlet", code(subject));
    ends(&mut card, state, paths, edge);
    volume(&mut card, memlet, cx.graph().find_data(name).map(|data| &data.dtype));
    if let Some(wcr) = &memlet.wcr {
        card.fact("Conflict resolution", code(wcr).words(", of the old and the new value"));
    }
    card
}

/// The ends of the memlet's whole path, beyond the entries and exits that it passes.
fn ends(card: &mut Card, state: &State, paths: &Paths, edge: EdgeId) {
    let memlet = &state.flow[edge].memlet;
    let (first, lasts) = (paths.first(edge), path_destinations(state, edge));
    let source = &state.flow[state.source(first)];
    let is_named = |node: &Node| node.access().is_some_and(|access| Some(&access.data) == memlet.data.as_ref());
    let names_destination = lasts.iter().any(|&last| is_named(&state.flow[state.destination(last)]));
    let subset_is_source = is_named(source) && !(names_destination && memlet.data_is_source == Some(false));

    let end = |node: &Node, connector: &Option<Name>, has_subset: bool| match (node.access(), connector) {
        (Some(access), _) => {
            code(indexed(&access.data, if has_subset { &memlet.subset } else { &memlet.other_subset }.as_ref()))
        }
        (None, Some(connector)) => code(connector).words(" of ").then(node::mention(node)),
        (None, None) => node::mention(node),
    };
    card.fact("From", end(source, &state.flow[first].source_connector, subset_is_source));
    let destinations = lasts.iter().map(|&last| {
        let node = &state.flow[state.destination(last)];
        end(node, &state.flow[last].destination_connector, is_named(node) && !subset_is_source)
    });
    card.fact("To", Phrase::list(destinations));
}

/// Outside a map the subset is all that the map touches, and the volume counts each access.
fn volume(card: &mut Card, memlet: &Memlet, dtype: Option<&DType>) {
    let extents = memlet.subset.as_ref().and_then(amounts::extents);
    let volume = memlet.volume.as_ref().and_then(Poly::of_names);
    let volume = volume.filter(|volume| volume.as_constant().is_none_or(|count| count > 0));
    let is_once_each =
        |extents: &[_]| volume.as_ref().is_none_or(|volume| *volume == extents.iter().cloned().product());
    match extents {
        Some(extents) if !memlet.dynamic && is_once_each(&extents) => {
            return card.fact("Moves", amounts::size(&extents, dtype));
        }
        Some(extents) => card.fact("Covers", amounts::size(&extents, dtype)),
        None => {}
    }
    match (volume.map(|volume| amounts::size(&[volume], dtype)), memlet.dynamic) {
        (Some(size), false) => card.fact("Moves", size.words(", counting every access")),
        (Some(size), true) => card.fact("Moves", words("at most ").then(size).words(" (dynamic)")),
        (None, true) => card.fact("Moves", "an amount known only at run time (dynamic)"),
        (None, false) => {}
    }
}
