//! Gives an edited program what its text left out of the original: names, labels, volumes and order.

mod names;
mod symbols;
mod volumes;

use petgraph::stable_graph::StableDiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockId, BlockKind, GraphId, Name, NodeId, NodeKind, Program, Region, State};

use crate::changes::Changes;
use crate::model::{Element, Id, Kind, Model, Place};
use crate::names::rename;
pub use volumes::has_other_volume;

/// `changes` leads from the model of `base` to that of `edited`. Every element keeps its place.
pub fn adopt(base: &Program, edited: &Program, changes: &Changes) -> Program {
    let mut program = edited.clone();
    // The model knows a transition by its turn, which normalizing may change.
    for (own, settled) in regions_mut(&mut program).into_iter().zip(regions_mut(&mut normalized(edited))) {
        own.transitions = std::mem::take(&mut settled.transitions);
    }
    let (chosen, printed) = (chosen_names(changes), Printed::of(base));
    names::adopt(base, &mut program, changes, &chosen);
    volumes::adopt(base, &printed, &mut program, changes);
    for (old, new) in changes.pairing.pairs() {
        if !changes.has(new, &["label", "name"]) && !chosen.contains(&new) {
            adopt_label(&mut program, changes.new.elements[new].place, label(base, changes.old.elements[old].place));
        }
    }
    symbols::restore_unused(base, &printed, &mut program, changes);
    program
}

/// The elements that got a name or a label which someone must have typed, even if it looks generated: the original
/// does not have it, and those that text makes up start with `_`.
pub fn chosen_names(changes: &Changes) -> FxHashSet<Id> {
    let known: FxHashSet<_> = changes.old.elements.iter().map(|element| &element.name).collect();
    // Canonical text numbers generated data anew, which leaves as many names with the same letters.
    let letters = |name: &str| name.replace(|it: char| it == '_' || it.is_ascii_digit(), "");
    let mut surplus: FxHashMap<String, isize> = FxHashMap::default();
    for (model, sign) in [(changes.old, -1), (changes.new, 1)] {
        let data = model.elements.iter().filter(|element| element.kind == Kind::Data);
        data.for_each(|data| *surplus.entry(letters(&data.name)).or_default() += sign);
    }
    let is_chosen = |id: &Id| {
        let Element { kind, name, .. } = &changes.new.elements[*id];
        let is_renumbered = || *kind == Kind::Data && surplus[&letters(name)] <= 0;
        *kind != Kind::Passage && name.starts_with(|first| first != '_') && !known.contains(name) && !is_renumbered()
    };
    changes.pairing.pairs().map(|(_, id)| id).filter(is_chosen).collect()
}

type Mentions = FxHashSet<(GraphId, Name)>;

/// What the text had of the original.
struct Printed {
    program: Program,
    mentions: Mentions,
}

impl Printed {
    fn of(base: &Program) -> Self {
        let mut program = normalized(base);
        Self { mentions: mentions(&mut program), program }
    }
}

fn normalized(program: &Program) -> Program {
    let mut program = program.clone();
    sdfg_text::normalize(&mut program);
    program
}

fn mentions(program: &mut Program) -> Mentions {
    let mut mentions = FxHashSet::default();
    rename(program, &mut |graph, mention| {
        mentions.insert((graph, mention.name.clone()));
        None
    });
    mentions
}

pub fn regions_mut(program: &mut Program) -> Vec<&mut Region> {
    let mut regions: Vec<_> = program.graphs.values_mut().map(|graph| &mut graph.body).collect();
    for block in program.blocks.values_mut() {
        match &mut block.kind {
            BlockKind::Loop(repeated) => regions.push(&mut repeated.body),
            BlockKind::Conditional(branches) => regions.extend(branches.iter_mut().map(|branch| &mut branch.body)),
            BlockKind::Region(_, region) => regions.push(region),
            _ => {}
        }
    }
    regions
}

fn graph_id(model: &Model, id: Id) -> Option<GraphId> {
    if let Place::Graph(graph) = model.elements[model.graph_of(id)].place { Some(graph) } else { None }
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
    for region in regions_mut(program) {
        region.blocks.sort_by_key(|block| rank(Place::Block(*block)));
    }
    for (id, block) in program.blocks.iter_mut() {
        if let BlockKind::State(state) = &mut block.kind {
            reorder_nodes(state, |node| rank(Place::Node(id, node)));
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
