//! Writes that store the same value in each iteration of a map, as when all set a flag.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names;
use sdfg_ir::{BlockId, Callee, EdgeId, Name, NodeId, NodeKind, StatementKind};

use crate::proofs::trace::{Action, Actor, FrameId, FrameKind, Touch, Trace};

#[derive(PartialEq, Eq, Hash)]
enum Reader {
    Node(BlockId, NodeId),
    Edge(BlockId, EdgeId),
}

/// The positions of a trace's reads. Few programs need them.
#[derive(Default)]
pub(super) struct Reads(OnceCell<FxHashMap<Reader, Vec<usize>>>);

fn readers(Actor { state, node, edge }: Actor) -> [Reader; 2] {
    [Reader::Node(state.block, node), Reader::Edge(state.block, edge)]
}

impl Reads {
    /// Those by the actor's node, and those along its edge.
    fn of(&self, trace: &Trace, actor: Actor) -> Vec<usize> {
        let positions = self.0.get_or_init(|| {
            let mut positions = FxHashMap::<Reader, Vec<usize>>::default();
            for (at, touch) in trace.touches.iter().enumerate().filter(|(_, touch)| touch.action == Action::Read) {
                for reader in touch.actor.into_iter().flat_map(readers) {
                    positions.entry(reader).or_default().push(at);
                }
            }
            positions
        });
        readers(actor).iter().filter_map(|reader| positions.get(reader)).flatten().copied().collect()
    }
}

pub(super) fn stores_one_value(trace: &Trace, map: FrameId, write: &Touch, reads: &Reads) -> bool {
    let frame = &trace.frames[map];
    let (Some(actor), FrameKind::Parallel { variables_end, .. }) = (write.actor, &frame.kind) else { return false };
    let is_fixed = |touch: &Touch| {
        let mut parts = touch.root.iter().flat_map(|root| &root.spans).map(|span| span.as_ref().map(|it| it.parts()));
        touch.root.is_some()
            && touch.home < frame.depth
            && parts.all(|parts| {
                parts.is_some_and(|parts| parts.iter().all(|it| !it.any_variable(|&it| it >= frame.first_variable)))
            })
    };
    let (state, node) = (actor.state, actor.state.node(actor.node));
    let mut inputs = reads.of(trace, actor).into_iter().map(|at| &trace.touches[at]);
    let NodeKind::Tasklet(tasklet) = &node.kind else { return inputs.all(is_fixed) };
    let mut read = FxHashSet::<Name>::default();
    names::for_each_statement(&tasklet.code, |statement| {
        if let StatementKind::Assign { value, .. } | StatementKind::Update { value, .. } = &statement.kind {
            names::in_expr(value, &mut |_, name, _| _ = read.insert(name.clone()));
        }
    });
    let feeds = |touch: &&Touch| {
        let connector = touch.actor.and_then(|it| state.state.flow[it.edge].destination_connector.as_ref());
        connector.is_some_and(|it| read.contains(it))
    };
    let changing = &trace.variables[frame.first_variable..*variables_end];
    let is_outside = |name: &Name| {
        node.inputs.contains_key(name)
            || state.graph.constants.contains_key(name)
            || state.graph.symbols.contains_key(name) && changing.iter().all(|it| it.name != *name)
            || Callee::from_name(name).is_some()
    };
    read.iter().all(is_outside) && inputs.filter(feeds).all(is_fixed)
}
