//! The edges without data that make statements take effect in written order.

use petgraph::Direction;
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{EdgeId, Graph, Memlet, Name, NodeId, Origin};

use super::{Port, Wiring};
use crate::outline::{Alias, Item, Mode, Place, walk};

/// The search for an order that exists already gives up here. That costs a needless edge, and keeps wiring linear.
const MOST_SEARCHED_NODES: usize = 2048;

#[derive(Clone)]
pub struct Use {
    pub data: Name,
    pub reads: bool,
    /// Whether it is ordered after earlier uses.
    pub waits: bool,
    pub node: NodeId,
    pub origin: Origin,
}

/// The node after which an earlier use is over, and the least id of its statement's nodes.
type Done = (NodeId, usize);

/// `None` for a copy that has no node in the scope.
#[derive(Default)]
pub struct History {
    writers: Vec<Option<Done>>,
    readers: Vec<Option<Done>>,
}

/// The data that each view looks at.
pub fn viewed_data(items: &[Item], graph: &Graph) -> FxHashMap<Name, Name> {
    let mut viewed = FxHashMap::default();
    walk(items, &mut |item| {
        if let Item::Copy(copy) = item
            && let Some(Alias { is_source, .. }) = copy.binding
        {
            let [view, data] =
                if is_source { [&copy.source, &copy.destination] } else { [&copy.destination, &copy.source] };
            if graph.find_data(&view.data).is_some_and(|data| data.is_view()) {
                viewed.insert(view.data.clone(), data.data.clone());
            }
        }
    });
    viewed
}

impl Wiring<'_> {
    /// Notes a use in each open scope from the level of its node inward.
    pub(super) fn record(&mut self, level: usize, mut usage: Use) {
        if matches!(self.mode, Mode::Alone | Mode::State) {
            let chain = std::iter::successors(Some(&usage.data), |name| self.viewed.get(*name));
            usage.data = chain.take(self.viewed.len() + 1).last().cloned().unwrap_or_default();
            self.levels[level..].iter_mut().for_each(|level| level.uses.push(usage.clone()));
        }
    }

    /// Orders the statement that just ended. `copy` is its edge, if that starts at `first`.
    pub(super) fn order(&mut self, floor: usize, first: Option<NodeId>, last: Option<NodeId>, copy: Option<EdgeId>) {
        let depth = self.depth();
        let level = &mut self.levels[depth];
        let uses = std::mem::take(&mut level.uses);
        let mut earlier = Vec::new();
        for usage in uses.iter().filter(|usage| usage.waits) {
            let Some(history) = level.history.get(&usage.data) else { continue };
            earlier.extend(history.writers.iter().chain(history.readers.iter().filter(|_| !usage.reads)));
        }
        if let Some(usage) = uses.first().filter(|_| !earlier.is_empty()) {
            match (first, earlier.into_iter().collect::<Option<Vec<Done>>>()) {
                (Some(first), Some(earlier)) => self.wait(first, earlier, copy, usage.origin),
                _ => self.report(usage.origin, "a copy between outer data has no node to order by".into(), ASSIGN),
            }
        }
        let level = &mut self.levels[depth];
        let written: FxHashSet<NodeId> = level.writing.values().copied().collect();
        for usage in uses.iter().filter(|usage| !usage.reads && usage.waits) {
            level.history.remove(&usage.data);
        }
        for usage in uses {
            let History { writers, readers } = level.history.entry(usage.data).or_default();
            let node = if !usage.reads && written.contains(&usage.node) { Some(usage.node) } else { last };
            let (done, users) = (node.map(|node| (node, floor)), if usage.reads { readers } else { writers });
            if users.last() != Some(&done) {
                users.push(done);
            }
        }
    }

    fn wait(&mut self, mut first: NodeId, mut earlier: Vec<Done>, copy: Option<EdgeId>, origin: Origin) {
        earlier.sort_unstable_by_key(|&(node, floor)| std::cmp::Reverse((floor, node)));
        let floor = earlier.iter().map(|done| done.1.min(done.0.index())).min().unwrap_or(0);
        let (mut before, mut pending) = (FxHashSet::from_iter([first]), std::collections::VecDeque::from([first]));
        let (mut unordered, mut budget) = (Vec::new(), MOST_SEARCHED_NODES);
        for (node, _) in earlier {
            while let Some(next) = pending.pop_front_if(|_| budget > 0 && !before.contains(&node)) {
                budget -= 1;
                let sources = self.wired.state.flow.neighbors_directed(next, Direction::Incoming);
                pending.extend(sources.filter(|source| source.index() >= floor && before.insert(*source)));
            }
            if before.insert(node) {
                unordered.push(node);
                pending.push_back(node);
            }
        }
        if let Some(edge) = copy.filter(|_| !unordered.is_empty()) {
            let Some(own) = self.own_source(edge, &mut unordered) else {
                return self.report(origin, "a copy from a view cannot wait for earlier statements".into(), ASSIGN);
            };
            first = own;
        }
        for node in unordered {
            self.join(Port::at(node, None), Port::at(first, None), Memlet::default(), origin);
        }
    }

    /// A copy runs at its source's node, so one that must wait needs a node that nothing else depends on.
    fn own_source(&mut self, copy: EdgeId, unordered: &mut Vec<NodeId>) -> Option<NodeId> {
        let state = &mut self.wired.state;
        let (source, destination) = (state.source(copy), state.destination(copy));
        if state.flow.neighbors_undirected(source).nth(1).is_none() {
            return Some(source);
        }
        let place =
            Place { data: state.flow[source].access()?.data.clone(), tag: None, origin: state.flow[source].origin };
        if self.viewed.contains_key(&place.data) {
            return None;
        }
        unordered.extend(state.flow.neighbors_directed(source, Direction::Incoming).next().map(|_| source));
        let own = self.new_access(&place, self.depth());
        let flow = &mut self.wired.state.flow;
        let edge = flow.remove_edge(copy)?;
        // It takes the id that was just freed, which passages refer to.
        flow.add_edge(own, destination, edge);
        Some(own)
    }
}

const ASSIGN: &str = "write it with `=`, or put it into a state of its own";
