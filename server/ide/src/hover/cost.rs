//! What a map, a library node or the graph computes and moves.

use sdfg_ir::NodeKind;

use super::Context;
use crate::Snapshot;
use crate::costs::{Amount, Cost, Unit};
use crate::element::Element;
use crate::markdown::{Card, Phrase, words};

pub fn add(card: &mut Card, snapshot: &Snapshot, cx: Context, element: &Element) {
    let Some(Cost { operations, read, written, .. }) = cost_of(snapshot, cx, element) else { return };
    card.fact("Operations", amount(&operations, Unit::Operations));
    card.fact("Bytes read", amount(&read, Unit::Bytes));
    card.fact("Bytes written", amount(&written, Unit::Bytes));
}

fn cost_of(snapshot: &Snapshot, cx: Context, element: &Element) -> Option<Cost> {
    let (block, id) = match *element {
        Element::Graph if cx.id == cx.program.root => return Some(snapshot.costs()?.total),
        Element::Node(block, id) => (block, id),
        _ => return None,
    };
    let flow = &cx.program[block].state()?.flow;
    let part = match flow[id].kind {
        NodeKind::Entry(_) | NodeKind::Library(_) => id,
        NodeKind::Exit { entry } => entry?,
        // An assignment to ranges is all the text that its map has.
        NodeKind::Tasklet(_) => {
            cx.facts.scopes(block).parent(id).filter(|map| snapshot.source().whole(flow[*map].origin).end == 0)?
        }
        _ => return None,
    };
    let origin = flow.node_weight(part)?.origin;
    Some(snapshot.costs()?.parts.into_iter().find(|it| it.origin == origin)?.cost)
}

fn amount(amount: &Amount, unit: Unit) -> Phrase {
    let formula = amount.telling_formula().map(|(bound, formula)| words(bound.prefix()).code(formula));
    let figure = amount
        .figure(unit)
        .map(|figure| Phrase::default().message(figure.trim_end_matches(char::is_lowercase).trim_end()));
    let known = match (formula, figure) {
        (Some(formula), Some(figure)) => formula.words(", here ").then(figure),
        (None, None) if amount.formula.is_some() => return words("a long formula; give sizes values in `sdfg.toml`"),
        (formula, figure) => formula.or(figure).unwrap_or(words("unknown")),
    };
    amount.doubt.map_or(known.clone(), |doubt| known.words(", as ").words(doubt))
}
