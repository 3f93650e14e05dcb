//! State machines that cannot run.

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockId, BlockKind, Diagnostic, Origin, Region, Severity, rule};

use crate::context::InGraph;
use crate::family::Family;
use crate::wording::named;

pub(crate) static FAMILY: Family =
    Family { title: "Control flow", rules: &[&START_BLOCK, &UNREACHABLE_BLOCK, &STRAY_JUMP], check };

rule! {
    /// A graph has no state, or a region leaves open which of its blocks runs first.
    ///
    /// A region starts at the only block that no transition leads to, or else at the one that `start_block` names.
    START_BLOCK = "start-block", Error
}

rule! {
    /// No path of transitions leads from the first block of a region to another, so that one never runs.
    ///
    /// Blocks that follow it, or form a cycle with it, are not reported again. It is an error where the first state of a graph has no transition at all, as DaCe refuses that.
    UNREACHABLE_BLOCK = "unreachable-block", Warning
}

rule! {
    /// A `break` or `continue` block lies in no loop of its graph.
    STRAY_JUMP = "stray-jump", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    if at.graph.body.blocks.is_empty() {
        found.push(Diagnostic::new(
            &START_BLOCK,
            at.graph.origin,
            format!("{} has no state", named("graph", &at.graph.name)),
        ));
    }
    let mut pending = vec![(&at.graph.body, at.graph.origin, false)];
    while let Some((region, owner, in_loop)) = pending.pop() {
        check_region(at, region, owner, found);
        for block in region.blocks.iter().map(|&block| &at.program[block]) {
            let in_loop = in_loop || matches!(block.kind, BlockKind::Loop(_));
            pending.extend(block.regions().into_iter().map(|region| (region, block.origin, in_loop)));
            if matches!(block.kind, BlockKind::Break | BlockKind::Continue) && !in_loop {
                let message = format!("{} jumps out of a loop, but lies in none", named("block", &block.label));
                found.push(Diagnostic::new(&STRAY_JUMP, block.origin, message));
            }
        }
    }
}

fn check_region(at: &InGraph, region: &Region, owner: Origin, found: &mut Vec<Diagnostic>) {
    if region.blocks.len() < 2 && region.start.is_some() || region.blocks.is_empty() {
        return;
    }
    let entered: FxHashSet<BlockId> = region.transitions.iter().map(|transition| transition.destination).collect();
    let sources = region.blocks.iter().filter(|block| !entered.contains(block));
    let Some(start) = region.start else {
        let diagnostic = Diagnostic::new(&START_BLOCK, owner, "it is open which block runs first");
        let candidates = sources.take(4).map(|&block| at.program[block].origin);
        let diagnostic =
            candidates.fold(diagnostic, |diagnostic, block| diagnostic.label(block, "no transition leads here"));
        return found.push(diagnostic.help("join the blocks by transitions, or set `start_block`"));
    };
    let is_cut_off = owner == at.graph.origin
        && at.program[start].state().is_some()
        && region.transitions.iter().all(|transition| transition.source != start && transition.destination != start);
    for block in unreachable(region, start).into_iter().map(|block| &at.program[block]) {
        let message = format!("{} never runs: no path leads to it from the start", named("block", &block.label));
        let mut diagnostic = Diagnostic::new(&UNREACHABLE_BLOCK, block.origin, message);
        if is_cut_off {
            diagnostic.severity = Severity::Error;
            diagnostic = diagnostic.label(at.program[start].origin, "the first state, which has no transition");
        }
        found.push(diagnostic.help("add a transition to it, or remove it"));
    }
}

/// The first block of each group that only its own members lead to, unless the start is among them.
fn unreachable(region: &Region, start: BlockId) -> Vec<BlockId> {
    let mut graph = DiGraph::<BlockId, ()>::new();
    let nodes: FxHashMap<BlockId, _> = region.blocks.iter().map(|&block| (block, graph.add_node(block))).collect();
    for (source, destination) in
        region.transitions.iter().filter_map(|it| nodes.get(&it.source).zip(nodes.get(&it.destination)))
    {
        graph.add_edge(*source, *destination, ());
    }
    let is_cut_off = |group: &Vec<NodeIndex>| {
        let members: FxHashSet<NodeIndex> = group.iter().copied().collect();
        let mut sources = group.iter().flat_map(|&node| graph.neighbors_directed(node, Incoming));
        group.iter().all(|&node| graph[node] != start) && sources.all(|source| members.contains(&source))
    };
    let groups = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(is_cut_off);
    let mut firsts: Vec<NodeIndex> = groups.filter_map(|group| group.into_iter().min()).collect();
    firsts.sort_unstable();
    firsts.into_iter().map(|node| graph[node]).collect()
}
