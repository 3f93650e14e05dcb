//! Gives an edited program what its text left out of the original: names, labels, volumes and order.

mod names;
mod symbols;
mod volumes;

use petgraph::stable_graph::StableDiGraph;
use rustc_hash::FxHashMap;
use sdfg_ir::{BlockId, BlockKind, Name, NodeId, NodeKind, Program, Region, State};

use crate::changes::Changes;
use crate::model::{Id, Place};
pub use volumes::has_other_volume;

/// `changes` leads from the model of `base` to that of `edited`. Every element keeps its place.
pub fn adopt(base: &Program, edited: &Program, changes: &Changes) -> Program {
    let mut program = edited.clone();
    names::adopt(base, &mut program, changes);
    volumes::adopt(base, &mut program, changes);
    for (old, new) in changes.pairing.pairs().filter(|(_, new)| !changes.has(*new, &["label", "name"])) {
        adopt_label(&mut program, changes.new.elements[new].place, label(base, changes.old.elements[old].place));
    }
    symbols::restore_unused(base, &mut program, changes);
    program
}

fn label(program: &Program, place: Place) -> Option<&Name> {
    match place {
        Place::Graph(graph) => Some(&program[graph].name),
        Place::Block(block) => Some(&program[block].label),
        Place::Node(block, node) => Some(&program[block].state()?.flow[node].label),
        Place::Branch(block, turn) => match &program[block].kind {
            BlockKind::Conditional(branches) => Some(&branches[turn].label),
            _ => None,
        },
        Place::Transition(..) | Place::Edge(..) | Place::Declared(_) => None,
    }
}

fn adopt_label(program: &mut Program, place: Place, label: Option<&Name>) -> Option<()> {
    let own = match place {
        Place::Graph(graph) => &mut program.graphs[graph].name,
        Place::Block(block) => &mut program.blocks[block].label,
        Place::Node(block, node) => &mut state_mut(program, block)?.flow[node].label,
        Place::Branch(block, turn) => match &mut program.blocks[block].kind {
            BlockKind::Conditional(branches) => &mut branches[turn].label,
            _ => return None,
        },
        Place::Transition(..) | Place::Edge(..) | Place::Declared(_) => return None,
    };
    own.clone_from(label?);
    Some(())
}

fn state_mut(program: &mut Program, block: BlockId) -> Option<&mut State> {
    if let BlockKind::State(state) = &mut program.blocks[block].kind { Some(state) } else { None }
}

/// Edges know blocks and nodes by position, so the old ones keep their order and the new ones follow.
pub fn reorder(program: &mut Program, changes: &Changes) {
    let ranks: FxHashMap<_, _> =
        changes.pairing.pairs().map(|(old, new)| (changes.new.elements[new].place, old)).collect();
    let rank = |place: Place| ranks.get(&place).copied().unwrap_or(Id::MAX);
    let sort = |region: &mut Region| region.blocks.sort_by_key(|block| rank(Place::Block(*block)));
    program.graphs.values_mut().for_each(|graph| sort(&mut graph.body));
    for (id, block) in program.blocks.iter_mut() {
        match &mut block.kind {
            BlockKind::State(state) => reorder_nodes(state, |node| rank(Place::Node(id, node))),
            BlockKind::Loop(repeated) => sort(&mut repeated.body),
            BlockKind::Conditional(branches) => branches.iter_mut().for_each(|branch| sort(&mut branch.body)),
            BlockKind::Region(_, region) => sort(region),
            _ => {}
        }
    }
}

fn reorder_nodes(state: &mut State, rank: impl Fn(NodeId) -> Id) {
    let mut order: Vec<_> = state.flow.node_indices().collect();
    order.sort_by_key(|node| rank(*node));
    let mut flow = StableDiGraph::with_capacity(order.len(), state.flow.edge_count());
    let ids: FxHashMap<_, _> = order.into_iter().map(|node| (node, flow.add_node(state.flow[node].clone()))).collect();
    for node in flow.node_weights_mut() {
        if let NodeKind::Exit { entry } = &mut node.kind {
            *entry = entry.and_then(|entry| ids.get(&entry).copied());
        }
    }
    for edge in state.flow.edge_indices() {
        flow.add_edge(ids[&state.source(edge)], ids[&state.destination(edge)], state.flow[edge].clone());
    }
    state.flow = flow;
}
