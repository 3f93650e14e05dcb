//! The element at a place in JSON, as a person would read it.

use sdfg_analysis::Facts;
use sdfg_ir::{BlockId, BlockKind, GraphId, Location, NodeId, Program};
use sdfg_text::excerpt::Excerpts;

use crate::element::{Element, Elements};
use crate::{Notation, Snapshot};

pub struct Excerpt {
    /// In the text syntax, without its body.
    pub element: String,
    /// The first lines of the graphs, blocks and scopes around it, outermost first.
    pub path: Vec<String>,
}

impl Snapshot {
    /// `None` in text, which shows itself, and for what the reader left out.
    pub fn excerpt(&self, at: &Location) -> Option<Excerpt> {
        let Location::Element(origin, _) = at else { return None };
        let (program, facts) = self.graph().filter(|_| self.source().notation() == Notation::Json)?;
        let elements = self.elements()?;
        let (graph, element) = elements.at(*origin)?;
        let mut path = Path { program, facts, elements, steps: Vec::new() };
        path.around(*graph, element);
        path.steps.reverse();
        Some(Excerpt { element: printed(program, *graph, element)?, path: path.steps })
    }
}

fn printed(program: &Program, id: GraphId, element: &Element) -> Option<String> {
    let (excerpts, graph) = (Excerpts { program, graph: id }, &program[id]);
    Some(match element {
        Element::Graph => excerpts.graph(),
        Element::Data(name) => excerpts.data(name, graph.find_data(name)?),
        Element::Constant(name) => excerpts.constant(name, &graph.constants.get(name)?.descriptor),
        Element::Symbol(name) => excerpts.symbol(name, &graph.symbols.get(name)?.dtype),
        Element::Block(block) => excerpts.block(&program[*block]),
        Element::Branch(block, position) => match &program[*block].kind {
            BlockKind::Conditional(branches) => excerpts.branch(branches, *position),
            _ => return None,
        },
        Element::Transition(transition) => excerpts.transition(transition),
        Element::Node(block, node) => excerpts.node(program[*block].state()?, *node),
        Element::Edge(block, edge) => excerpts.edge(program[*block].state()?, *edge),
    })
}

struct Path<'a> {
    program: &'a Program,
    facts: &'a Facts,
    elements: &'a Elements,
    /// Innermost first.
    steps: Vec<String>,
}

impl Path<'_> {
    fn around(&mut self, graph: GraphId, element: &Element) {
        let outer = match element {
            Element::Graph => {
                // The nested graph's own line stands for its node.
                let caller = self.facts.caller(graph);
                caller.into_iter().for_each(|it| self.around(it.graph, &Element::Node(it.state, it.node)));
                return;
            }
            Element::Data(_) | Element::Constant(_) | Element::Symbol(_) => Element::Graph,
            Element::Block(block) | Element::Branch(block, _) => self.elements.around(*block),
            Element::Transition(transition) => Element::Block(transition.source),
            Element::Node(block, node) => self.scope(*block, self.facts.scopes(*block).parent(*node)),
            Element::Edge(block, edge) => {
                let Some(state) = self.program[*block].state() else { return };
                self.scope(*block, self.facts.scopes(*block).after(state, state.source(*edge)))
            }
        };
        self.steps.extend(printed(self.program, graph, &outer));
        self.around(graph, &outer);
    }

    fn scope(&self, block: BlockId, entry: Option<NodeId>) -> Element {
        let entry = entry.filter(|_| !self.facts.scopes(block).is_cyclic());
        entry.map_or(Element::Block(block), |entry| Element::Node(block, entry))
    }
}
