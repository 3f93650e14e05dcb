//! Removes writes that nothing which matters ever reads.

use rustc_hash::FxHashMap;
use sdfg_kernel::{Kernel, Statement, StatementKind, VarId};

use crate::effects::{VarSet, own_variables};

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
    let mut needs: FxHashMap<VarId, VarSet> = FxHashMap::default();
    kernel.body.walk(&mut |statement| match target(statement) {
        Some(written) => needs.entry(written).or_default().extend(own_variables(statement)),
        None => pending.extend(own_variables(statement)),
    });
    let mut live = VarSet::default();
    while let Some(variable) = pending.pop() {
        if live.insert(variable) {
            pending.extend(needs.remove(&variable).unwrap_or_default());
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
