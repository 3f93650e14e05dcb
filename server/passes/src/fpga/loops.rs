//! Pipelines the innermost loops, and unrolls the short ones within a pipeline.

use std::collections::BTreeMap;

use sdfg_kernel::{Block, Chip, For, Mode, StatementKind, VarId, Variables};

/// A longer loop within a pipeline is left to the vendor's compiler.
const MOST_UNROLLED: i64 = 64;

pub fn stage(block: &mut Block, variables: &Variables) {
    stage_in(block, variables, false);
}

/// Returns whether the block has a loop that is not unrolled.
fn stage_in(block: &mut Block, variables: &Variables, is_in_pipeline: bool) -> bool {
    let mut has_loop = false;
    for statement in &mut block.statements {
        let StatementKind::For(each) = &mut statement.kind else {
            has_loop |= matches!(statement.kind, StatementKind::While(..));
            statement.blocks_mut().into_iter().for_each(|inner| has_loop |= stage_in(inner, variables, is_in_pipeline));
            continue;
        };
        let (count, mut staging) = (each.iterations().as_constant(), each.requests.staging);
        // The bound of a map within an unrolled one may be constant only once that is unrolled.
        staging.is_unrolled |= is_in_pipeline && count.is_some_and(|count| count <= MOST_UNROLLED);
        let has_inner = stage_in(&mut each.body, variables, is_in_pipeline || staging.is_pipelined);
        staging.is_pipelined = !staging.is_unrolled && (staging.is_pipelined || !has_inner);
        each.requests.staging = staging;
        if staging.is_pipelined && staging.has_no_dependence {
            each.mapping.independent_of = read_and_written(each, variables);
        }
        has_loop |= has_inner || !staging.is_unrolled;
    }
    has_loop
}

/// The arrays in RAM that outlive an iteration. A loop that resolves conflicts has a dependence by definition.
fn read_and_written(each: &For, variables: &Variables) -> Vec<VarId> {
    let (private, mut uses) = (each.body.locals_within(), BTreeMap::<VarId, [bool; 2]>::new());
    let mut resolves_conflicts = false;
    each.body.for_each_variable(&mut |variable, mode| {
        resolves_conflicts |= matches!(mode, Mode::Update(_));
        let [is_read, is_written] = uses.entry(variable).or_default();
        (*is_read, *is_written) = (*is_read || mode != Mode::Write, *is_written || mode != Mode::Read);
    });
    let is_ram =
        |it: VarId| variables[it].chip == Some(Chip::Ram) && variables[it].span.as_ref().is_some_and(|it| !it.is(1));
    let both = uses.into_iter().filter(|(it, uses)| *uses == [true; 2] && is_ram(*it) && !private.contains(it));
    both.map(|(variable, _)| variable).filter(|_| !resolves_conflicts).collect()
}
