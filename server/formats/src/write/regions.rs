//! Adds an empty state where DaCe would misread a state machine.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockId, BlockKind, GraphId, Program, Region, Transition};

use super::edit::empty_state;

/// Where a region lies.
#[derive(Clone, Copy)]
pub enum Place {
    Graph(GraphId),
    /// With its position among the block's regions.
    Block(BlockId, usize),
}

pub fn all(program: &Program, graph: GraphId) -> impl Iterator<Item = (Place, &Region)> {
    let within = program.blocks_within(&program[graph].body).into_iter().flat_map(|block| {
        program[block].regions().into_iter().zip(0..).map(move |(region, at)| (Place::Block(block, at), region))
    });
    [(Place::Graph(graph), &program[graph].body)].into_iter().chain(within)
}

/// DaCe starts at a region's only block without a predecessor, even if that is one that nothing can reach.
pub fn keep_start(program: &mut Cow<Program>, place: Place, region: &Region) {
    let reached: FxHashSet<_> = region.transitions.iter().map(|it| it.destination).collect();
    let sources = region.blocks.iter().filter(|block| !reached.contains(block)).count();
    if let Some(start) = region.start.filter(|start| sources == 1 && reached.contains(start)) {
        let (first, region) = add_state_before(program.to_mut(), place, start);
        region.start = Some(first);
    }
}

/// Leads the transitions that DaCe would refuse or misread through a state of their own.
pub fn add_detours(program: &mut Cow<Program>, place: Place, region: &Region, lifts_loops: bool) {
    let shortcuts = if lifts_loops { between_loops(region) } else { FxHashSet::default() };
    let mut joined = FxHashSet::default();
    for (at, &Transition { source, destination, .. }) in region.transitions.iter().enumerate() {
        // DaCe holds one transition from a block to another.
        if shortcuts.contains(&at) || !joined.insert((source, destination)) {
            let (between, region) = add_state_before(program.to_mut(), place, destination);
            region.transitions[at].destination = between;
            let assignments = std::mem::take(&mut region.transitions[at].assignments);
            region.transitions.last_mut().expect("one was just added").assignments = assignments;
        }
    }
}

/// If an inner loop's test leads straight back to the start of an outer loop, 2.0 runs the inner body only once.
fn between_loops(region: &Region) -> FxHashSet<usize> {
    let closing = closing_transitions(region);
    let heads: FxHashSet<BlockId> = closing.iter().map(|&at| region.transitions[at].destination).collect();
    let leaves_head = |it: &Transition| it.source != it.destination && heads.contains(&it.source);
    closing.into_iter().filter(|&at| leaves_head(&region.transitions[at])).collect()
}

/// The positions of those that lead back to a block on the way from the start.
fn closing_transitions(region: &Region) -> Vec<usize> {
    let mut untried = FxHashMap::<BlockId, Vec<usize>>::default();
    region.transitions.iter().enumerate().rev().for_each(|(at, it)| untried.entry(it.source).or_default().push(at));
    let (mut way, mut closing) = (Vec::from_iter(region.start), Vec::new());
    let mut is_on_way: FxHashMap<BlockId, bool> = way.iter().map(|&start| (start, true)).collect();
    while let Some(&block) = way.last() {
        let Some(at) = untried.get_mut(&block).and_then(Vec::pop) else {
            is_on_way.insert(block, false);
            way.pop();
            continue;
        };
        let next = region.transitions[at].destination;
        match is_on_way.get(&next) {
            Some(true) => closing.push(at),
            Some(false) => {}
            None => {
                is_on_way.insert(next, true);
                way.push(next);
            }
        }
    }
    closing
}

/// The new state, and the region, whose last transition now leads from it to `next`.
fn add_state_before(program: &mut Program, place: Place, next: BlockId) -> (BlockId, &mut Region) {
    let origin = program[next].origin;
    let state = empty_state(program, origin);
    let region = match place {
        Place::Graph(graph) => &mut program.graphs[graph].body,
        Place::Block(block, position) => match &mut program.blocks[block].kind {
            BlockKind::Loop(repeated) => &mut repeated.body,
            BlockKind::Conditional(branches) => &mut branches[position].body,
            BlockKind::Region(_, region) => region,
            _ => unreachable!("the place is one of `all`"),
        },
    };
    region.transitions.push(Transition::plain(origin, state, next));
    region.blocks.push(state);
    (state, region)
}
