//! Wires an outline, and adds the suffixes and edges that it lacks to give the state back.

use petgraph::Direction;
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::*;

use super::items::{handle, link};
use super::{Key, ShortForms, Survey, edge_id, node_id};
use crate::outline::{Item, Mode, Target, for_each_place, walk, walk_mut};
use crate::passages::{is_entry, is_exit};
use crate::wiring::{Crossing, Wired, wire};

/// Each round may show that more nodes need a suffix. After these, all get one.
const MOST_ROUNDS: usize = 6;

struct Fitted {
    mode: Mode,
    items: Vec<Item>,
    crossings: Vec<Crossing>,
    suffixes: usize,
}

impl Survey<'_> {
    pub(super) fn fit(&self, items: Vec<Item>, short: &ShortForms, may_stand_alone: bool) -> Option<(Mode, Vec<Item>)> {
        let Survey { paths, .. } = self;
        let is_one = items.iter().filter(|item| !short.steps.contains(&Key::of(item))).count() == 1;
        let attempt = |mode, links: &[EdgeId]| self.attempt(&items, mode, links);
        let inferred = || {
            let mut best: Option<Fitted> = None;
            for mode in [Mode::State, Mode::Dataflow] {
                let least = best.as_ref().map_or(usize::MAX, |best| best.suffixes);
                best = (least > 0)
                    .then(|| attempt(mode, &paths.links))
                    .flatten()
                    .filter(|it| it.suffixes < least)
                    .or(best);
            }
            best
        };
        let ordered = || {
            let ordering = paths.bare.iter().filter(|&&edge| !self.only_encloses(edge));
            let mut links: Vec<EdgeId> = paths.links.iter().chain(ordering).copied().collect();
            links.sort_unstable();
            attempt(Mode::Dataflow, &links)
        };
        let alone = (may_stand_alone && is_one && paths.links.is_empty()).then(|| attempt(Mode::Alone, &[])).flatten();
        let explicit = || paths.links.is_empty().then(|| attempt(Mode::Explicit, &paths.bare)).flatten();
        let Fitted { mode, mut items, crossings, .. } = alone.or_else(inferred).or_else(ordered).or_else(explicit)?;
        self.replace_outer_memlets(&mut items, &crossings);
        Some((mode, items))
    }

    /// Whether wiring adds the edge, to keep a node within its scope.
    pub(super) fn only_encloses(&self, edge: EdgeId) -> bool {
        let (source, destination) = (self.state.source(edge), self.state.destination(edge));
        let is_only = |node, direction| self.state.flow.edges_directed(node, direction).nth(1).is_none();
        is_entry(self.state, source) && is_only(destination, Direction::Incoming)
            || is_exit(self.state, destination) && is_only(source, Direction::Outgoing)
    }

    fn attempt(&self, items: &[Item], mode: Mode, links: &[EdgeId]) -> Option<Fitted> {
        let mut items: Vec<Item> =
            items.iter().cloned().chain(links.iter().map(|&it| link(self.state, it, true))).collect();
        let mut tagged = FxHashSet::default();
        for_each_place(&mut items, |place, _| tagged.extend(place.tag.as_ref().map(|_| self.node_at(place.origin))));
        let mut rounds = 0..;
        let wired = loop {
            let tags_all = rounds.next() == Some(MOST_ROUNDS);
            for_each_place(&mut items, |place, _| {
                let node = self.node_at(place.origin);
                place.tag = (tags_all || tagged.contains(&node)).then(|| handle(node));
            });
            let (wired, count) = (wire(&items, mode, self.setting.graph), tagged.len());
            tagged.extend(self.confused(&wired));
            if tagged.len() == count || tags_all {
                break wired;
            }
        };
        self.is_rebuilt(&wired).then_some(())?;
        let mut suffixes = 0;
        for_each_place(&mut items, |place, read| {
            place.tag.take_if(|_| read.is_some_and(|edge| wired.needless_tags.contains(&edge)));
            suffixes += usize::from(place.tag.is_some());
        });
        forget_unused_names(&mut items);
        Some(Fitted { mode, items, crossings: wired.crossings, suffixes })
    }

    /// The access nodes that were merged into an earlier one, or else those that were split.
    fn confused(&self, wired: &Wired) -> Vec<NodeId> {
        let (mut owners, mut built) = (FxHashMap::default(), FxHashMap::default());
        let (mut merged, mut split) = (Vec::new(), Vec::new());
        for &(place, got) in &wired.mentions {
            let meant = self.node_at(place);
            merged.extend((*owners.entry(got).or_insert(meant) != meant).then_some(meant));
            split.extend((*built.entry(meant).or_insert(got) != got).then_some(meant));
        }
        if merged.is_empty() { split } else { merged }
    }

    fn is_rebuilt(&self, wired: &Wired) -> bool {
        let (built, flow) = (&wired.state, &self.state.flow);
        let accessed: FxHashMap<NodeId, NodeId> = wired.mentions.iter().map(|it| (it.1, self.node_at(it.0))).collect();
        let meant = |id: NodeId| accessed.get(&id).copied().unwrap_or_else(|| node_id(built.flow[id].origin));
        let mut wanted: Vec<_> = flow.edge_indices().filter_map(|edge| flow.edge_endpoints(edge)).collect();
        let ends = built.flow.edge_indices().filter_map(|edge| built.flow.edge_endpoints(edge));
        let mut found: Vec<_> = ends.map(|(source, destination)| (meant(source), meant(destination))).collect();
        wanted.sort_unstable();
        found.sort_unstable();
        wired.diagnostics.is_empty()
            && built.flow.node_count() == flow.node_count()
            && self.confused(wired).is_empty()
            && wanted == found
    }

    fn replace_outer_memlets(&self, items: &mut [Item], crossings: &[Crossing]) {
        let mut given: FxHashMap<(NodeId, bool), Vec<(Memlet, Origin)>> = FxHashMap::default();
        for &Crossing { entry, reads, leaf } in crossings {
            let entry = node_id(entry);
            let gate = if reads { Some(entry) } else { self.scopes.exit(entry) };
            let Some(replaced) = gate.and_then(|gate| self.paths.replaced.get(&gate)) else { continue };
            let is_outside = |&edge: &EdgeId| {
                Some(if reads { self.state.destination(edge) } else { self.state.source(edge) }) == gate
            };
            let outer = self.paths.passages.outward(edge_id(leaf), reads).skip(1).find(is_outside);
            let memlet = outer.map(|edge| &self.state.flow[edge].memlet);
            let memlet = memlet.filter(|memlet| memlet.data.as_ref().is_some_and(|data| replaced.contains(data)));
            given.entry((entry, reads)).or_default().extend(memlet.map(|memlet| (memlet.clone(), leaf)));
        }
        walk_mut(items, &mut |item| {
            if let Item::Scope(member, body) = item {
                [body.reads.memlets, body.writes.memlets] =
                    [true, false].map(|reads| given.remove(&(node_id(member.node.origin), reads)).unwrap_or_default());
            }
        });
    }
}

fn forget_unused_names(items: &mut [Item]) {
    let mut used = FxHashSet::default();
    walk(items, &mut |item| {
        let Item::Edge(link) = item else { return };
        for end in &link.ends {
            if let Target::Node(name) | Target::Exit(name) = &end.target {
                used.insert(name.clone());
            }
        }
    });
    walk_mut(items, &mut |item| {
        if let Item::Node(member) | Item::Scope(member, _) = item {
            member.name.take_if(|name| !used.contains(name));
        }
    });
}
