//! From a place in the source to the part of the program that it holds.

use std::cmp::Reverse;
use std::collections::HashMap;

use sdfg_analysis::Facts;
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

pub struct Elements {
    by_origin: HashMap<Origin, (GraphId, Element)>,
    /// Of the blocks within others.
    parents: HashMap<BlockId, Element>,
}

impl Elements {
    /// Of the elements that text infers from one place, the first is kept: the one that is written there.
    pub fn of(program: &Program, facts: &Facts) -> Self {
        let (mut elements, mut parents) = (HashMap::new(), HashMap::new());
        for &id in facts.graphs() {
            let graph = &program[id];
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
                let is_conditional = matches!(program[block].kind, BlockKind::Conditional(_));
                for (at, region) in program[block].regions().into_iter().enumerate() {
                    let parent = if is_conditional { Element::Branch(block, at) } else { Element::Block(block) };
                    parents.extend(region.blocks.iter().map(|&inner| (inner, parent.clone())));
                }
                if let BlockKind::Conditional(branches) = &program[block].kind {
                    branches.iter().zip(0..).for_each(|(branch, at)| add(branch.origin, Element::Branch(block, at)));
                }
                if let Some(state) = program[block].state() {
                    add_dataflow(block, state, facts.scopes(block), &mut add);
                }
            }
        }
        Self { by_origin: elements, parents }
    }

    pub fn at(&self, origin: Origin) -> Option<&(GraphId, Element)> {
        self.by_origin.get(&origin)
    }

    /// The block, branch or graph that holds a block.
    pub fn around(&self, block: BlockId) -> Element {
        self.parents.get(&block).cloned().unwrap_or(Element::Graph)
    }
}

fn add_dataflow(block: BlockId, state: &State, scopes: &Scopes, add: &mut impl FnMut(Origin, Element)) {
    let flow = &state.flow;
    let (accesses, others): (Vec<_>, Vec<_>) = flow.node_indices().partition(|&node| flow[node].access().is_some());
    let (mut moving, empty): (Vec<_>, Vec<_>) = flow.edge_indices().partition(|&edge| flow[edge].memlet.data.is_some());
    moving.sort_by_cached_key(|&edge| Reverse(scopes.depth(scopes.after(state, state.source(edge)))));
    for (nodes, edges) in [(others, moving), (accesses, empty)] {
        nodes.into_iter().for_each(|node| add(flow[node].origin, Element::Node(block, node)));
        edges.into_iter().for_each(|edge| add(flow[edge].origin, Element::Edge(block, edge)));
    }
}

fn add_data(name: Name, data: &Data, add: &mut impl FnMut(Origin, Element)) {
    if let DataKind::Structure { members } = &data.kind {
        members.iter().for_each(|(member, data)| add_data(format!("{name}.{member}").into(), data, add));
    }
    add(data.origin, Element::Data(name));
}
