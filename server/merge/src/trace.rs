//! Follows the elements of the edited program through the writer, which may add others.
//!
//! Each gets its id in the edited model as an attribute. The reader skips it, and the merged JSON leaves it out.

use rustc_hash::FxHashMap;
use sdfg_formats::QUOTED_GRAPH;
use sdfg_ir::{BlockKind, Extras, Program};

use crate::file::File;
use crate::model::{Element, Id, Kind, Model, Place};
use crate::rearrange::regions_mut;

pub const MARK: &str = "_meta_edited";

/// `model` has the places of `program`.
pub fn mark(program: &mut Program, model: &Model) {
    let mut ids = FxHashMap::default();
    for &id in &model.order {
        // A graph that is written into a string is taken whole, so nothing would remove its marks.
        let is_open = |parent: &Element| {
            ids.contains_key(&parent.place) && parent.properties.iter().all(|(key, _)| key.name() != QUOTED_GRAPH)
        };
        if model.elements[id].parent.is_none_or(|parent| is_open(&model.elements[parent])) {
            ids.insert(model.elements[id].place, id);
        }
    }
    for_each_extras(program, |place, extras| {
        extras.extend(ids.get(&place).map(|id| (MARK.into(), id.to_string().into())));
    });
}

/// The element of the edited model that one of the written file was made from.
pub fn source(written: &File, element: &Element) -> Option<Id> {
    let json = written.source.value(element.origin)?;
    let holder = match element.kind {
        Kind::Edge | Kind::Transition => json.get("attributes")?.get("data")?,
        Kind::Graph | Kind::Block | Kind::Branch | Kind::Node => json,
        _ => return None,
    };
    holder.get("attributes")?.get(MARK)?.integer()?.try_into().ok()
}

fn for_each_extras(program: &mut Program, mut visit: impl FnMut(Place, &mut Extras)) {
    for (id, graph) in program.graphs.iter_mut() {
        visit(Place::Graph(id), &mut graph.extras);
    }
    for (id, block) in program.blocks.iter_mut() {
        visit(Place::Block(id), &mut block.extras);
        match &mut block.kind {
            BlockKind::State(state) => {
                for node in state.flow.node_indices().collect::<Vec<_>>() {
                    visit(Place::Node(id, node), &mut state.flow[node].extras);
                }
                for edge in state.flow.edge_indices().collect::<Vec<_>>() {
                    visit(Place::Edge(id, edge), &mut state.flow[edge].memlet.extras);
                }
            }
            BlockKind::Conditional(branches) => {
                for (turn, branch) in branches.iter_mut().enumerate() {
                    visit(Place::Branch(id, turn), &mut branch.extras);
                }
            }
            _ => {}
        }
    }
    let mut turns = FxHashMap::default();
    for transition in regions_mut(program).into_iter().flat_map(|region| &mut region.transitions) {
        let turn = *turns.entry(transition.source).and_modify(|turn| *turn += 1).or_default();
        visit(Place::Transition(transition.source, turn), &mut transition.extras);
    }
}
