//! State machines that cannot run.

use rustc_hash::FxHashSet;
use sdfg_ir::{BlockId, BlockKind, Diagnostic, Origin, Region, Severity, rule};

use crate::context::{InGraph, named};
use crate::registry::Family;

pub(crate) static FAMILY: Family =
    Family { title: "Control flow", rules: &[&START_BLOCK, &UNREACHABLE_BLOCK, &STRAY_JUMP], check };

rule! {
    /// A graph has no state, or a region leaves open which of its blocks runs first.
    ///
    /// A region starts at the only block that no transition leads to, or else at the one that `start_block` names.
    START_BLOCK = "start-block", Error
}

rule! {
    /// No transition leads to a block that is not the first, so it never runs.
    ///
    /// It is an error where the first state of a graph has no transition at all, as DaCe refuses that.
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
    let mut unreachable: Vec<BlockId> = sources.copied().filter(|&block| block != start).collect();
    if is_cut_off && unreachable.is_empty() {
        unreachable.extend(region.blocks.iter().find(|&&block| block != start));
    }
    for block in unreachable.into_iter().map(|block| &at.program[block]) {
        let message = format!("{} never runs: no path leads to it from the start", named("block", &block.label));
        let mut diagnostic = Diagnostic::new(&UNREACHABLE_BLOCK, block.origin, message);
        if is_cut_off {
            diagnostic.severity = Severity::Error;
            diagnostic = diagnostic.label(at.program[start].origin, "the first state, which has no transition");
        }
        found.push(diagnostic.help("add a transition to it, or remove it"));
    }
}
