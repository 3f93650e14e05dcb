//! Orders the statements of one scope. Ids only break ties, so the graph that text reads as is ordered the same.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use sdfg_ir::{NodeId, NodeKind};

use super::{Key, Survey};
use crate::outline::Item;

/// The steps of one statement.
pub type Group = Vec<Item>;

impl Survey<'_> {
    /// Nodes keep their order where they can. A copy follows the last node that it waits for, or else stands just
    /// before the first that waits for it.
    pub(super) fn order(&self, children: &[NodeId], groups: Vec<Group>) -> Vec<Item> {
        // The node or the copy that tells a statement's turn.
        let keys: Vec<Key> = (groups.iter())
            .map(|group| {
                group.iter().map(Key::of).rfind(|key| matches!(key, Key::Node(_))).or(group.last().map(Key::of))
            })
            .map(|key| key.expect("a statement has a step"))
            .collect();
        let successors = self.dependencies(children, &groups);
        let is_node = |vertex: usize| matches!(keys.get(vertex), Some(Key::Node(_)));
        let by_nodes = sorted(&successors, |vertex| keys.get(vertex).filter(|_| is_node(vertex)).copied());
        let (mut after, mut before) = (vec![None; successors.len()], vec![usize::MAX; successors.len()]);
        for (turn, &vertex) in by_nodes.iter().enumerate() {
            after[vertex] = if is_node(vertex) { Some(turn) } else { after[vertex] };
            successors[vertex].iter().for_each(|&next| after[next] = after[next].max(after[vertex]));
        }
        for (turn, &vertex) in by_nodes.iter().enumerate().rev() {
            let first = successors[vertex].iter().map(|&next| before[next]).min().unwrap_or(usize::MAX);
            before[vertex] = if is_node(vertex) { turn } else { first };
        }
        let rank =
            |vertex: usize| after[vertex].map_or((before[vertex], 0), |turn| (turn, 1 + u8::from(!is_node(vertex))));
        let order = sorted(&successors, |vertex| keys.get(vertex).map(|&key| (rank(vertex), key)));
        let mut groups: Vec<Option<Group>> = groups.into_iter().map(Some).collect();
        order.into_iter().filter_map(|vertex| groups.get_mut(vertex)?.take()).flatten().collect()
    }

    /// The vertices are the statements, then the access nodes between them.
    fn dependencies(&self, children: &[NodeId], groups: &[Group]) -> Vec<Vec<usize>> {
        let mut vertices: FxHashMap<Key, usize> = FxHashMap::default();
        for (vertex, group) in groups.iter().enumerate() {
            vertices.extend(group.iter().map(|item| (Key::of(item), vertex)));
            let temporaries = group[..group.len() - 1].iter().filter_map(super::inline::written_place);
            vertices.extend(temporaries.map(|place| (Key::Node(self.node_at(place.origin)), vertex)));
        }
        let mut count = groups.len();
        for &child in children {
            vertices.entry(Key::Node(child)).or_insert_with(|| (count, count += 1).0);
        }
        let of_node = |node: NodeId| match self.state.flow[node].kind {
            NodeKind::Exit { entry } => vertices.get(&Key::Node(entry?)).copied(),
            _ => vertices.get(&Key::Node(node)).copied(),
        };
        let mut successors = vec![Vec::new(); count];
        let leaving = children.iter().flat_map(|&child| self.state.out_edges(self.scopes.exit(child).unwrap_or(child)));
        let copies = vertices.keys().filter_map(|key| if let Key::Edge(edge) = key { Some(*edge) } else { None });
        for edge in leaving.chain(copies) {
            let copy = vertices.get(&Key::Edge(edge)).copied();
            let chain = [of_node(self.state.source(edge)), copy, of_node(self.state.destination(edge))];
            let chain: Vec<usize> = chain.into_iter().flatten().collect();
            chain.windows(2).filter(|pair| pair[0] != pair[1]).for_each(|pair| successors[pair[0]].push(pair[1]));
        }
        successors
    }
}

/// A topological order that takes the least of the ready vertices.
fn sorted<K: Ord>(successors: &[Vec<usize>], key: impl Fn(usize) -> K) -> Vec<usize> {
    let mut waiting = vec![0; successors.len()];
    successors.iter().flatten().for_each(|&next| waiting[next] += 1);
    let entry = |vertex: usize| Reverse((key(vertex), vertex));
    let mut ready: BinaryHeap<_> = (0..successors.len()).filter(|&vertex| waiting[vertex] == 0).map(entry).collect();
    let mut order = Vec::new();
    while let Some(Reverse((_, vertex))) = ready.pop() {
        order.push(vertex);
        for &next in &successors[vertex] {
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then(|| entry(next)));
        }
    }
    order
}
