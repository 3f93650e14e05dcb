//! What the optimizer makes of a map, a loop or a library node.

use sdfg_ir::{BlockKind, NodeKind, Origin};

use super::Context;
use crate::Snapshot;
use crate::element::Element;
use crate::markdown::{Card, Phrase};

pub fn add(card: &mut Card, snapshot: &Snapshot, cx: Context, element: &Element) {
    let Some(origin) = subject(snapshot, cx, element) else { return };
    for (title, is_done) in [("Optimized", true), ("Not optimized", false)] {
        let own = snapshot.remarks().iter().filter(|it| it.origin == origin && it.is_done == is_done);
        card.facts(title, own.map(|it| Phrase::default().message(&it.text)));
    }
}

fn subject(snapshot: &Snapshot, cx: Context, element: &Element) -> Option<Origin> {
    match *element {
        Element::Block(block) if matches!(cx.program[block].kind, BlockKind::Loop(_)) => Some(cx.program[block].origin),
        Element::Node(block, id) => {
            let (flow, scopes) = (&cx.program[block].state()?.flow, cx.facts.scopes(block));
            let id = match flow[id].kind {
                NodeKind::Entry(_) | NodeKind::Library(_) => id,
                NodeKind::Exit { entry } => entry.filter(|&entry| scopes.exit(entry) == Some(id))?,
                // An assignment to ranges is all the text that its map has.
                _ => scopes.parent(id).filter(|map| snapshot.source().whole(flow[*map].origin).end == 0)?,
            };
            Some(flow[id].origin)
        }
        _ => None,
    }
}
