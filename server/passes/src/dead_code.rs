//! Removes writes that nothing which matters ever reads.

use rustc_hash::FxHashMap;
use sdfg_kernel::{Kernel, Statement, StatementKind, VarId};

use crate::effects::{SeenLayouts, VarSet};

pub fn remove(kernel: &mut Kernel) {
    // Removing a loop can leave its bounds unread.
    while remove_once(kernel) {}
}

/// The variable that a statement writes, if that is all that it does.
fn target(statement: &Statement) -> Option<VarId> {
    match &statement.kind {
        StatementKind::Assign(place, _) | StatementKind::AssignPart(place, ..) | StatementKind::Update(place, ..) => {
            Some(place.variable)
        }
        StatementKind::Call(call) => Some(call.output.variable()),
        _ => None,
    }
}

fn live_variables(kernel: &Kernel) -> VarSet {
    let is_output = |variable: &&VarId| kernel.variables[**variable].is_array;
    let mut pending: Vec<VarId> = kernel.arguments.iter().filter(is_output).copied().collect();
    pending.extend(kernel.variables.iter().filter(|(_, it)| it.may_alias()).map(|(id, _)| id));
    let mut writers: FxHashMap<Option<VarId>, Vec<&Statement>> = FxHashMap::default();
    kernel.body.walk(&mut |statement| writers.entry(target(statement)).or_default().push(statement));
    let (mut live, mut seen) = (VarSet::default(), SeenLayouts::default());
    let mut needed = writers.remove(&None).unwrap_or_default();
    while !(pending.is_empty() && needed.is_empty()) {
        for statement in needed.drain(..) {
            statement.for_each_own_use(&mut |used| {
                if !seen.is_repeated(used) {
                    used.for_each_variable(&mut |variable, _| pending.push(variable));
                }
            });
        }
        for variable in pending.drain(..).filter(|it| live.insert(*it)) {
            needed.extend(writers.remove(&Some(variable)).unwrap_or_default());
        }
    }
    live
}

fn remove_once(kernel: &mut Kernel) -> bool {
    let live = live_variables(kernel);
    let mut removed_control = false;
    kernel.body.for_each_block(&mut |block| {
        block.locals.retain(|local| live.contains(local));
        block.statements.retain(|statement| match &statement.kind {
            StatementKind::For(_) | StatementKind::If(..) => {
                let is_empty = statement.blocks().iter().all(|inner| inner.is_empty());
                removed_control |= is_empty;
                !is_empty
            }
            _ => target(statement).is_none_or(|written| live.contains(&written)),
        });
    });
    kernel.statics.retain(|variable| live.contains(variable));
    removed_control
}
