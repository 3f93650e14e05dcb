//! From a place in the source to the part of the program that it holds.

use std::collections::HashMap;

use sdfg_ir::*;

/// A part of a graph.
#[derive(Clone, Debug)]
pub enum Element {
    Graph,
    /// Dotted for a structure's member.
    Data(Name),
    Constant(Name),
    Symbol(Name),
    Block(BlockId),
    /// By its position in the conditional.
    Branch(BlockId, usize),
    Transition(Box<Transition>),
    Node(BlockId, NodeId),
    Edge(BlockId, EdgeId),
}

pub struct Elements(HashMap<Origin, (GraphId, Element)>);

impl Elements {
    pub fn of(program: &Program) -> Self {
        let mut elements = HashMap::new();
        for (id, graph) in program.graphs.iter() {
            let mut add = |origin, element| {
                elements.entry(origin).or_insert((id, element));
            };
            add(graph.origin, Element::Graph);
            graph.symbols.iter().for_each(|(name, symbol)| add(symbol.origin, Element::Symbol(name.clone())));
            graph.data.iter().for_each(|(name, data)| add_data(name.clone(), data, &mut add));
            for (name, constant) in &graph.constants {
                add(constant.descriptor.origin, Element::Constant(name.clone()));
            }
            for transition in program.regions(id).flat_map(|region| &region.transitions) {
                add(transition.origin, Element::Transition(Box::new(transition.clone())));
            }
            for block in program.blocks_within(&graph.body) {
                add(program[block].origin, Element::Block(block));
                if let BlockKind::Conditional(branches) = &program[block].kind {
                    branches.iter().zip(0..).for_each(|(branch, at)| add(branch.origin, Element::Branch(block, at)));
                }
                let Some(State { flow, .. }) = program[block].state() else { continue };
                flow.edge_indices().for_each(|edge| add(flow[edge].origin, Element::Edge(block, edge)));
                flow.node_indices().for_each(|node| add(flow[node].origin, Element::Node(block, node)));
            }
        }
        Self(elements)
    }

    pub fn at(&self, origin: Origin) -> Option<&(GraphId, Element)> {
        self.0.get(&origin)
    }
}

fn add_data(name: Name, data: &Data, add: &mut impl FnMut(Origin, Element)) {
    if let DataKind::Structure { members } = &data.kind {
        members.iter().for_each(|(member, data)| add_data(format!("{name}.{member}").into(), data, add));
    }
    add(data.origin, Element::Data(name));
}
