//! Divides the nodes of a state into what can run side by side.

use std::collections::BTreeSet;

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::NodeIndexable;
use rustc_hash::FxHashMap;
use sdfg_ir::{EdgeId, NodeId, NodeKind, Storage};

use super::Site;

#[derive(Clone, Default)]
pub(super) struct Group {
    pub nodes: Vec<NodeId>,
    /// Those of its nodes that belong to another group, or to none.
    pub inputs: Vec<NodeId>,
    pub after: Vec<usize>,
}

/// The edges among the members of one scope, where an entry stands for its exit too.
struct Level<'a> {
    site: Site<'a>,
    members: &'a [NodeId],
    edges: Vec<(NodeId, NodeId)>,
    joined: UnionFind<usize>,
}

impl<'a> Level<'a> {
    fn new(site: Site<'a>, scope: Option<NodeId>) -> Self {
        let (state, scopes) = (site.state(), site.facts.scopes(site.block));
        let members = scopes.children(scope);
        let stays = |edge: &EdgeId| !matches!(state.flow[state.destination(*edge)].kind, NodeKind::Exit { .. });
        let leaving = |&member: &NodeId| {
            let edges = state.out_edges(scopes.exit(member).unwrap_or(member));
            edges.into_iter().filter(stays).map(move |edge| (member, state.destination(edge)))
        };
        let edges = members.iter().flat_map(leaving).collect();
        Self { site, members, edges, joined: UnionFind::new(state.flow.node_bound()) }
    }

    fn join_unless(&mut self, is_cut: impl Fn(NodeId) -> bool) {
        for (from, to) in self.edges.iter().filter(|(from, _)| !is_cut(*from)) {
            self.joined.union(from.index(), to.index());
        }
    }

    /// Data that is there before the state begins joins nothing.
    fn is_source(site: Site, node: NodeId) -> bool {
        site.state().flow[node].access().is_some() && site.state().in_edges(node).is_empty()
    }

    /// In the order of their first nodes, each waiting for those that feed it.
    fn groups(&self) -> Vec<Group> {
        let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<Group>::new());
        for &node in self.members.iter().filter(|node| !Self::is_source(self.site, **node)) {
            let number = *numbers.entry(self.joined.find(node.index())).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Group::default);
            groups[number].nodes.push(node);
        }
        let number_of = |node: NodeId| numbers.get(&self.joined.find(node.index())).copied();
        for &(from, to) in &self.edges {
            let feeder = number_of(from).filter(|_| !Self::is_source(self.site, from));
            if let Some(number) = number_of(to).filter(|number| Some(*number) != feeder) {
                groups[number].inputs.push(from);
                groups[number].after.extend(feeder);
            }
        }
        let positions: FxHashMap<NodeId, usize> = self.members.iter().copied().zip(0..).collect();
        for Group { nodes, inputs, after } in &mut groups {
            (*inputs, *after) = (sorted(inputs), sorted(after));
            nodes.extend(inputs.iter());
            nodes.sort_by_key(|node| positions[node]);
        }
        groups
    }
}

fn sorted<T: Copy + Ord>(items: &[T]) -> Vec<T> {
    items.iter().copied().collect::<BTreeSet<_>>().into_iter().collect()
}

pub(super) fn components(site: Site) -> Vec<Group> {
    let mut level = Level::new(site, None);
    level.join_unless(|node| Level::is_source(site, node));
    level.groups()
}

/// The components of a map's body.
pub(super) fn parts(site: Site, entry: NodeId) -> Vec<Vec<NodeId>> {
    let mut level = Level::new(site, Some(entry));
    level.join_unless(|_| false);
    level.groups().into_iter().map(|group| group.nodes).collect()
}

/// Cuts components where paths fork or meet in global memory. `None` if that gives no more kernels than components.
pub(super) fn split(site: Site, components: &[Group]) -> Option<Vec<Group>> {
    let state = site.state();
    let kept_in = |node: NodeId| {
        let name = &state.flow[node].access()?.data;
        let data = site.data(name).filter(|it| !it.is_view() && !it.is_stream())?;
        Some((name, site.facts.storage(site.graph, name)?.value == Storage::FpgaGlobal || !data.transient))
    };
    let mut level = Level::new(site, None);
    level.join_unless(|node| Level::is_source(site, node) || kept_in(node).is_some_and(|(_, is_global)| is_global));
    let chains = level.groups();
    let mut followers = vec![0; chains.len()];
    chains.iter().flat_map(|group| &group.after).for_each(|earlier| followers[*earlier] += 1);
    let own_node = |group: &Group| group.nodes.iter().find(|it| !group.inputs.contains(it)).map(|it| it.index());
    for group in &chains {
        if let [earlier] = group.after[..]
            && followers[earlier] == 1
        {
            level.joined.union(own_node(group)?, own_node(&chains[earlier])?);
        }
    }
    let groups = level.groups();
    // Two kernels have no memory on the chip in common.
    let mut holders = FxHashMap::default();
    for (number, group) in groups.iter().enumerate() {
        for (name, _) in group.nodes.iter().filter_map(|node| kept_in(*node)).filter(|(_, is_global)| !is_global) {
            (*holders.entry(name).or_insert(number) == number).then_some(())?;
        }
    }
    (groups.len() > components.len()).then(|| in_launch_order(groups))?
}

/// `None` if groups wait for each other, as where a path leaves one through global memory and comes back to it.
fn in_launch_order(groups: Vec<Group>) -> Option<Vec<Group>> {
    let mut waits = DiGraph::<(), ()>::new();
    // The sort yields independent nodes last to first.
    let node_of = |number: usize| NodeIndex::new(groups.len() - 1 - number);
    groups.iter().for_each(|_| _ = waits.add_node(()));
    for (number, group) in groups.iter().enumerate() {
        group.after.iter().for_each(|earlier| _ = waits.add_edge(node_of(*earlier), node_of(number), ()));
    }
    let order: Vec<_> = toposort(&waits, None).ok()?.iter().map(|node| groups.len() - 1 - node.index()).collect();
    let positions: FxHashMap<usize, usize> = order.iter().copied().zip(0..).collect();
    let renumbered = |number: &usize| {
        let after = groups[*number].after.iter().map(|earlier| positions[earlier]).collect();
        Group { after, ..groups[*number].clone() }
    };
    Some(order.iter().map(renumbered).collect())
}
