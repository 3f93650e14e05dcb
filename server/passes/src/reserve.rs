//! Says where each temporary array gets its memory: before its first use, and again wherever its size may have changed.

use std::collections::BTreeMap;

use sdfg_kernel::{Block, Kernel, Place, Statement, StatementKind, Use, VarId, Variables};

use crate::effects::{Effects, VarSet};

pub fn place_allocations(kernel: &mut Kernel) {
    reserve_in(&mut kernel.body, kernel.statics.iter().copied().collect(), &kernel.variables);
}

/// One access for each size that the statement gives one of `arrays`.
fn needs(statement: &Statement, arrays: &VarSet, with_blocks: bool) -> BTreeMap<VarId, Vec<Place>> {
    let mut needs: BTreeMap<VarId, Vec<Place>> = BTreeMap::new();
    let mut record = |used: Use| match used {
        Use::Memory(place, ..) if arrays.contains(&place.variable) => {
            let known = needs.entry(place.variable).or_default();
            if !known.iter().any(|other| other.layout.size == place.layout.size) {
                known.push(place.clone());
            }
        }
        _ => {}
    };
    if with_blocks {
        statement.for_each_use(&mut record)
    } else {
        statement.for_each_own_use(&mut record)
    }
    needs
}

/// `arrays` are those of outer blocks that have no memory yet.
fn reserve_in(block: &mut Block, mut arrays: VarSet, variables: &Variables) {
    arrays.extend(&block.locals);
    arrays.retain(|variable| variables[*variable].is_array);
    // Each reservation with its statement's position, and the last write of each variable.
    let mut reserved: BTreeMap<VarId, (Place, usize)> = BTreeMap::new();
    let mut written_at: BTreeMap<VarId, usize> = BTreeMap::new();
    for (position, mut statement) in std::mem::take(&mut block.statements).into_iter().enumerate() {
        let (effects, mut own) = (Effects::of(&statement, variables), needs(&statement, &arrays, false));
        let mut deferred = VarSet::default();
        for (array, mut places) in needs(&statement, &arrays, true) {
            // A size that divides may be one that a branch guards.
            let is_guarded = matches!(statement.kind, StatementKind::If(..) | StatementKind::Labelled(_));
            let is_unknown =
                |Place { layout, .. }: &Place| effects.changes(&layout.size) || (is_guarded && !layout.size.is_total());
            if places.iter().any(is_unknown) {
                deferred.insert(array);
                places = own.remove(&array).unwrap_or_default();
            }
            for place in places {
                let size = &place.layout.size;
                let is_current = reserved.get(&array).is_some_and(|(earlier, since)| {
                    earlier.layout.size == *size
                        && !size.any_variable(|it| written_at.get(it).is_some_and(|at| at >= since))
                });
                if !is_current {
                    block.statements.push(StatementKind::Reserve(place.clone()).at(variables[array].origin));
                    reserved.insert(array, (place, position));
                }
            }
        }
        written_at.extend(effects.writes.iter().map(|variable| (*variable, position)));
        statement.blocks_mut().into_iter().for_each(|inner| reserve_in(inner, deferred.clone(), variables));
        block.statements.push(statement);
    }
}
