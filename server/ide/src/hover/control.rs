//! Graphs and their control flow.

use std::collections::BTreeSet;

use sdfg_analysis::Signature;
use sdfg_ir::*;

use super::{Context, data, label};
use crate::markdown::{Card, Phrase, code, words};

pub fn graph(cx: Context) -> Card {
    let graph = cx.graph();
    let is_root = cx.id == cx.program.root;
    let mut card = Card::new(if is_root { "Graph" } else { "Nested graph" }, label(&graph.name));
    let declare = |name: &Name, dtype: &DType| match graph.data.get(name) {
        Some(data) => code(data::declaration(name, data)),
        None => code(format!("{name}: {dtype}")),
    };
    if is_root {
        let arguments = Signature::of(cx.program, cx.facts).arguments;
        card.fact("Arguments, in DaCe's order", Phrase::list(arguments.iter().map(|it| declare(&it.name, &it.dtype))));
    } else {
        let arguments = graph.data.iter().filter(|(_, data)| !data.transient);
        card.fact("Arguments", Phrase::list(arguments.map(|(name, data)| declare(name, &data.dtype))));
    }
    card.fact("Transients", count(graph.data.values().filter(|data| data.transient).count()));
    contents(&mut card, cx, &graph.body);
    card
}

pub fn block(cx: Context, block: &Block) -> Card {
    let titled = |kind| Card::new(kind, label(&block.label));
    let mut card;
    match &block.kind {
        BlockKind::State(state) => {
            card = titled("State");
            dataflow(&mut card, state);
        }
        BlockKind::Loop(repeated) => {
            card = titled("Loop");
            card.facts("Starts with", repeated.init.as_ref().map(statements));
            let tested = if repeated.inverted { ", tested after each pass" } else { "" };
            card.fact("While", code(&repeated.condition).words(tested));
            card.facts("Steps by", repeated.update.as_ref().map(statements));
            contents(&mut card, cx, &repeated.body);
        }
        BlockKind::Conditional(branches) => {
            card = titled("Conditional");
            let line = |(index, branch): (usize, &Branch)| match branch.label.is_empty() {
                true => guard(branch, index),
                false => guard(branch, index).words(" runs ").code(&branch.label),
            };
            card.facts("Branch", branches.iter().enumerate().map(line));
        }
        BlockKind::Region(_, region) => {
            card = titled("Region");
            contents(&mut card, cx, region);
        }
        BlockKind::Break => card = Card::new("Break", words("leaves the innermost loop")),
        BlockKind::Continue => card = Card::new("Continue", words("goes on to the innermost loop's next pass")),
        BlockKind::Return => card = Card::new("Return", words("ends the graph ").then(label(&cx.graph().name))),
        BlockKind::Unknown(class) => card = Card::new("Block of an unknown type", code(class)),
    }
    card
}

pub fn branch(conditional: &Block, index: usize) -> Option<Card> {
    let BlockKind::Conditional(branches) = &conditional.kind else { return None };
    let branch = branches.get(index)?;
    let name = label(&branch.label);
    let subject = if conditional.label.is_empty() { name } else { name.words(" of ").code(&conditional.label) };
    let mut card = Card::new("Branch", subject);
    card.fact("Guard", guard(branch, index));
    Some(card)
}

pub fn transition(cx: Context, transition: &Transition) -> Card {
    let ends =
        words("from ").then(cx.mention(transition.source)).words(" to ").then(cx.mention(transition.destination));
    let mut card = Card::new("Transition", ends);
    card.fact("Taken", transition.condition.as_ref().map_or(words("always"), |condition| words("if ").code(condition)));
    card.facts("Assigns", transition.assignments.iter().map(|(name, value)| code(format!("{name} = {value}"))));
    card
}

fn guard(branch: &Branch, index: usize) -> Phrase {
    match &branch.condition {
        Some(condition) => code(format!("{} {condition}", if index == 0 { "if" } else { "elif" })),
        None => code("else"),
    }
}

/// A lone assignment is printed without the parentheses that DaCe adds.
fn statements(written: &Code) -> Phrase {
    match written.statements.as_deref() {
        Some([Statement { kind: StatementKind::Assign { targets, value }, .. }]) if targets.len() == 1 => {
            code(format!("{} = {value}", targets[0]))
        }
        _ => code(written.text.trim()),
    }
}

fn contents(card: &mut Card, cx: Context, region: &Region) {
    let blocks = cx.program.blocks_within(region);
    card.fact("States", count(blocks.iter().filter(|&&block| cx.program[block].state().is_some()).count()));
    card.facts("Starts at", region.start.map(|start| label(&cx.program[start].label)));
}

fn dataflow(card: &mut Card, state: &State) {
    let (mut read, mut written) = (BTreeSet::new(), BTreeSet::new());
    for edge in state.flow.edge_indices().filter(|&edge| state.flow[edge].memlet.data.is_some()) {
        read.extend(state.flow[state.source(edge)].access().map(|access| &access.data));
        written.extend(state.flow[state.destination(edge)].access().map(|access| &access.data));
    }
    card.fact("Nodes", count(state.flow.node_count()));
    card.fact("Reads", Phrase::list(read.into_iter().map(code)));
    card.fact("Writes", Phrase::list(written.into_iter().map(code)));
}

fn count(count: usize) -> Phrase {
    Phrase::default().number(count as u64)
}
