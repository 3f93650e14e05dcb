//! One order and one set of made-up names for all the ways to build the same graph.

mod numbering;

use petgraph::Direction;
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockId, BlockKind, Name, NodeId, Program, State};
use sdfg_text::is_generated_name;

use crate::model::{Kind, Model, Place, hash};
use crate::names::Owner;
use crate::rearrange::{rebuilt, regions_mut};
use numbering::renumber;

/// How many arcs away a difference still tells two elements apart.
const MOST_ROUNDS: usize = 48;
/// The same within one state. It is fixed, as the colours would else depend on when other states have settled.
const ROUNDS_IN_STATE: usize = 12;

/// The colours of an element: of itself, with its neighbours, with those near it in its state, and with all in reach.
/// They are compared in this order, so that an edit far away seldom moves a statement.
type Colours = [u64; 4];

/// The same graph, arranged so that its plain text does not depend on the order in which it was built.
pub fn canonical(original: &Program) -> Program {
    let mut program = original.clone();
    sdfg_text::normalize(&mut program);
    let model = Model::of(&program);
    let (mut places, mut transients) = (FxHashMap::default(), Vec::new());
    let passed: FxHashSet<&Name> =
        original.graphs.values().flat_map(|it| &it.data).filter(|it| !it.1.transient).map(|it| it.0).collect();
    for (element, colours) in model.elements.iter().zip(colours(&model)) {
        match element.place {
            // A nested graph keeps the names of its parameters, and text is shorter where the outer ones match.
            Place::Declared(Owner::Graph(graph)) if element.kind == Kind::Data && element.is_anonymous => {
                transients.extend((!passed.contains(&element.name)).then(|| (colours, graph, element.name.clone())))
            }
            place => _ = places.insert(place, colours),
        }
    }
    for region in regions_mut(&mut program) {
        region.blocks.sort_by_key(|&block| places.get(&Place::Block(block)));
    }
    for (id, block) in program.blocks.iter_mut() {
        if let BlockKind::State(state) = &mut block.kind {
            *state = arranged(state, id, &places);
        }
    }
    transients.sort();
    renumber(&mut program, transients.into_iter().map(|(_, graph, name)| (graph, name)).collect());
    program
}

fn colours(model: &Model) -> Vec<Colours> {
    let (arcs, own) = (model.arcs(|_| true), model.colours());
    // `seen` gives the colour that an element shows to its neighbours.
    let refined = |colours: &[u64], seen: &dyn Fn(usize) -> u64| -> Vec<u64> {
        let around =
            |arcs: &[(u64, usize)]| arcs.iter().map(|&(role, it)| hash((role, seen(it)))).fold(0, u64::wrapping_add);
        colours.iter().zip(&arcs).map(|(colour, arcs)| hash((colour, around(arcs)))).collect()
    };
    let near = refined(&own, &|other| own[other]);
    let is_dataflow = |element: usize| matches!(model.elements[element].place, Place::Node(..) | Place::Edge(..));
    let in_state = (0..ROUNDS_IN_STATE).fold(near.clone(), |colours, _| {
        refined(&colours, &|other| if is_dataflow(other) { colours[other] } else { own[other] })
    });
    let (mut far, mut classes) = (near.clone(), 0);
    for _ in 1..MOST_ROUNDS {
        let found = far.iter().collect::<FxHashSet<_>>().len();
        if std::mem::replace(&mut classes, found) == found {
            break;
        }
        far = refined(&far, &|other| far[other]);
    }
    (0..own.len()).map(|element| [own[element], near[element], in_state[element], far[element]]).collect()
}

/// Each result after all that it needs. Results go by their names, which a changed bound leaves alone.
fn arranged(state: &State, block: BlockId, colours: &FxHashMap<Place, Colours>) -> State {
    let flow = &state.flow;
    let is_chosen = |name: &str| !is_generated_name(name.split('.').next().unwrap_or_default());
    let key = |node: &NodeId| {
        let names = [state.out_edges(*node), state.in_edges(*node)].map(|edges| {
            let moved = edges.iter().filter_map(|&edge| flow[edge].memlet.data.as_ref());
            moved.filter(|name| is_chosen(name)).collect::<std::collections::BTreeSet<_>>()
        });
        (
            flow[*node].access().map(|it| &it.data).filter(|it| is_chosen(it)),
            names,
            colours.get(&Place::Node(block, *node)),
        )
    };
    let mut nodes: Vec<NodeId> = flow.node_indices().collect();
    nodes.sort_by_cached_key(|node| (flow.neighbors(*node).next().is_some(), key(node)));
    let turns: FxHashMap<NodeId, usize> = nodes.iter().copied().zip(0..).collect();
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<(NodeId, bool)> = nodes.iter().rev().map(|&node| (node, false)).collect();
    while let Some((node, is_ready)) = pending.pop() {
        if is_ready {
            order.push(node);
        } else if seen.insert(node) {
            let mut sources: Vec<NodeId> = flow.neighbors_directed(node, Direction::Incoming).collect();
            sources.sort_by_key(|source| std::cmp::Reverse(turns[source]));
            pending.push((node, true));
            pending.extend(sources.into_iter().map(|source| (source, false)));
        }
    }
    let positions: FxHashMap<NodeId, usize> = order.iter().copied().zip(0..).collect();
    let ends = |edge| [state.destination(edge), state.source(edge)].map(|node| positions[&node]);
    let mut edges: Vec<_> = flow.edge_indices().collect();
    edges.sort_by_cached_key(|&edge| (ends(edge), colours.get(&Place::Edge(block, edge))));
    rebuilt(state, &order, edges)
}
