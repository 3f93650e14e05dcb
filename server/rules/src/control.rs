//! State machines that cannot run.

use rustc_hash::FxHashSet;
use sdfg_ir::{BlockId, BlockKind, Diagnostic, Origin, Region, rule};

use crate::context::InGraph;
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
    /// No transition leads to or from a block that is not the first, so it never runs.
    ///
    /// DaCe refuses such a state at the top of a graph. Within a loop or a branch it is a warning.
    UNREACHABLE_BLOCK = "unreachable-block", Error
}

rule! {
    /// A `break` or `continue` block lies in no loop of its graph.
    STRAY_JUMP = "stray-jump", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    if at.graph.body.blocks.is_empty() {
        found.push(Diagnostic::new(&START_BLOCK, at.graph.origin, format!("graph `{}` has no state", at.graph.name)));
    }
    let mut pending = vec![(&at.graph.body, at.graph.origin, false)];
    while let Some((region, owner, in_loop)) = pending.pop() {
        check_region(at, region, owner, found);
        for block in region.blocks.iter().map(|&block| &at.program[block]) {
            let in_loop = in_loop || matches!(block.kind, BlockKind::Loop(_));
            pending.extend(block.regions().into_iter().map(|region| (region, block.origin, in_loop)));
            if matches!(block.kind, BlockKind::Break | BlockKind::Continue) && !in_loop {
                let message = format!("`{}` jumps out of a loop, but lies in none", block.label);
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
    let left: FxHashSet<BlockId> = region.transitions.iter().map(|transition| transition.source).collect();
    let sources = region.blocks.iter().filter(|block| !entered.contains(block));
    let Some(start) = region.start else {
        let diagnostic = Diagnostic::new(&START_BLOCK, owner, "it is open which block runs first");
        let candidates = sources.take(4).map(|&block| at.program[block].origin);
        let diagnostic =
            candidates.fold(diagnostic, |diagnostic, block| diagnostic.label(block, "no transition leads here"));
        return found.push(diagnostic.help("join the blocks by transitions, or set `start_block`"));
    };
    for &id in sources.filter(|&&block| block != start && !left.contains(&block)) {
        let block = &at.program[id];
        let message = format!("`{}` never runs: no transition leads to it", block.label);
        let mut diagnostic = Diagnostic::new(&UNREACHABLE_BLOCK, block.origin, message);
        if owner != at.graph.origin {
            diagnostic.severity = sdfg_ir::Severity::Warning;
        }
        found.push(diagnostic.help("add a transition to it, or remove it"));
    }
}
