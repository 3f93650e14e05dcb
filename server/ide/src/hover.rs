//! What an element is, in a few lines.

mod amounts;
mod control;
mod cost;
mod data;
mod expression;
mod fpga;
mod memlet;
mod mention;
mod node;
mod promotion;
mod remarks;

use sdfg_analysis::Facts;
use sdfg_ir::{Block, BlockId, BlockKind, Graph, GraphId, NodeId, Origin, Program, State};

use self::mention::named_at;
use crate::element::Element;
use crate::markdown::{Card, Phrase, code, words};
use crate::scan::slice;
use crate::symbols::assigners;
use crate::{NameKind, Notation, Snapshot, glossary};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub markdown: String,
    /// The innermost element at its place.
    pub origin: Origin,
}

impl Snapshot {
    /// Describes the word, the operator or the name at a byte of the text, or else the innermost element around it.
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let elements = self.elements()?;
        let origins = self.source().origins_at(offset).into_iter();
        let (origins, around): (Vec<_>, Vec<_>) = origins.filter_map(|it| Some((it, elements.at(it)?))).unzip();
        let names = self.source().names();
        let is_type = names.and_then(|it| Some(it.entities[it.at(offset)?.entity].kind)) == Some(NameKind::Type);
        let generic = self.declaration(offset).filter(|_| is_type && self.is_generic());
        let card = generic.or_else(|| self.card(offset, &around)).or_else(|| self.declaration(offset));
        let parts = glossary::hover_at(self.source(), offset).into_iter().chain(card.map(Card::finish));
        let markdown = parts.reduce(|word, card| format!("{word}\n\n---\n\n{card}"))?;
        Some(Hover { markdown, origin: origins.first().copied().unwrap_or_default() })
    }

    /// For a name that the graph lacks: a type's, or one in a graph that nothing calls.
    fn declaration(&self, offset: u32) -> Option<Card> {
        let (names, text) = (self.source().names()?, self.source().text());
        let entity = names.at(offset).filter(|mention| offset < mention.range.end)?.entity;
        let (before, after) = text.split_at(names.origin(entity)?.start as usize);
        let line = [before.rsplit(['\n', '\r']).next()?, after.split(['\n', '\r']).next()?].concat();
        let mut card = Card::new("Name", code(&names.entities[entity].name));
        card.fact("From", code(line.trim()));
        Some(card)
    }

    /// `around` holds the elements around the offset, innermost first.
    fn card(&self, offset: u32, around: &[&(GraphId, Element)]) -> Option<Card> {
        let ((program, facts), source, (id, innermost)) = (self.graph()?, self.source(), around.first()?);
        let cx = Context { program, facts, id: *id };
        let mut in_graph = around.iter().take_while(|(graph, _)| graph == id);
        if let Some(card) = in_graph.find_map(|(_, element)| expression::describe(cx, source, element, offset)) {
            return Some(card);
        }
        let undeclared = || {
            let name = slice(source.text(), source.names()?.at(offset)?.range);
            (!assigners(program, *id, name).is_empty()).then(|| Element::Symbol(name.into()))
        };
        let named = match source.notation() {
            Notation::Text => named_at(offset, source, program, around).or_else(undeclared),
            Notation::Json => None,
        };
        let element = named.as_ref().unwrap_or(innermost);
        let mut card = cx.describe(element)?;
        expression::conversions(&mut card, cx, source, element);
        fpga::add(&mut card, cx, element);
        cost::add(&mut card, self, cx, element);
        remarks::add(&mut card, self, cx, element);
        if let Some((instance, _)) = self.instances().next().filter(|_| self.is_generic()) {
            card.fact("Shown for", code(instance));
        }
        Some(card)
    }
}

/// The graph, nested or not, that an element lies in.
#[derive(Clone, Copy)]
struct Context<'a> {
    program: &'a Program,
    facts: &'a Facts,
    id: GraphId,
}

impl<'a> Context<'a> {
    fn describe(self, element: &Element) -> Option<Card> {
        match element {
            Element::Graph => Some(control::graph(self)),
            Element::Data(name) => data::descriptor(self, name),
            Element::Constant(name) => Some(data::constant(name, self.graph().constants.get(name)?)),
            Element::Symbol(name) => data::symbol(self, name),
            Element::Block(block) => Some(control::block(self, &self.program[*block])),
            Element::Branch(conditional, index) => control::branch(&self.program[*conditional], *index),
            Element::Transition(transition) => Some(control::transition(self, transition)),
            Element::Node(state, node) => node::describe(self, *state, *node),
            Element::Edge(state, edge) => {
                Some(memlet::describe(self, self.program[*state].state()?, self.facts.paths(*state), *edge))
            }
        }
    }

    fn graph(self) -> &'a Graph {
        &self.program[self.id]
    }

    /// The node that holds this graph, if it is nested.
    fn holder(self) -> Option<(&'a State, NodeId)> {
        let caller = self.facts.caller(self.id)?;
        Some((self.program[caller.state].state()?, caller.node))
    }

    /// A block within a sentence.
    fn mention(self, block: BlockId) -> Phrase {
        let Block { label, kind, .. } = &self.program[block];
        match kind {
            _ if !label.is_empty() => code(label),
            BlockKind::State(_) => words("a state"),
            BlockKind::Loop(_) => words("a loop"),
            BlockKind::Conditional(_) => words("a conditional"),
            BlockKind::Region(..) => words("a region"),
            BlockKind::Break => code("break"),
            BlockKind::Continue => code("continue"),
            BlockKind::Return => code("return"),
            BlockKind::Unknown(class) => code(class),
        }
    }
}

/// Nothing if it is empty: text leaves most labels out.
fn label(label: &str) -> Phrase {
    if label.is_empty() { Phrase::default() } else { code(label) }
}

/// "tasklet `add`", or "the tasklet".
fn named(kind: &'static str, label: &str) -> Phrase {
    if label.is_empty() { words("the ").words(kind) } else { words(kind).words(" ").code(label) }
}
