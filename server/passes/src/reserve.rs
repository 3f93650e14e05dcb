//! Says where each temporary array gets its memory: before its first use, and again wherever its size may have changed.

use std::collections::BTreeMap;

use sdfg_kernel::{Block, Kernel, Place, Scoping, Statement, StatementKind, Use, VarId, Variables};

use crate::effects::{Effects, VarSet, add_unguarded};

/// An array of up to this many elements gets its memory where it is declared, which may then be the stack.
const MOST_RESERVED_UNUSED: i64 = 2048;

/// What the elements of a fabric have in common belongs to the host's block around it.
pub fn hoist_from_fabrics(kernel: &mut Kernel) {
    kernel.body.for_each_block(&mut |block| {
        for statement in &mut block.statements {
            if let StatementKind::Scoped(Scoping::Fabric(_), elements) = &mut statement.kind {
                block.locals.append(&mut elements.locals);
            }
        }
    });
}

pub fn place_allocations(kernel: &mut Kernel) {
    hoist_from_fabrics(kernel);
    reserve_in(&mut kernel.body, kernel.statics.iter().copied().collect(), &kernel.variables);
}

/// One access for each size that the statement gives one of `arrays`.
fn needs(
    statement: &Statement,
    arrays: &VarSet,
    variables: &Variables,
    with_blocks: bool,
) -> BTreeMap<VarId, Vec<Place>> {
    let mut needs: BTreeMap<VarId, Vec<Place>> = BTreeMap::new();
    let mut record = |used: Use| {
        let Use::Memory(place, ..) = used else { return };
        // A member needs its structure.
        let structures = variables.owners(place.variable).filter(|owner| arrays.contains(owner));
        let own = arrays.contains(&place.variable).then(|| place.clone());
        for place in structures.map(Place::only_element).chain(own) {
            let known = needs.entry(place.variable).or_default();
            if !known.iter().any(|other| other.layout.size == place.layout.size) {
                known.push(place);
            }
        }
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
    arrays.retain(|variable| variables[*variable].is_array && variables[*variable].chip.is_none());
    // Each reservation with its statement's position, and the last write of each variable.
    let mut reserved: BTreeMap<VarId, (Place, usize)> = BTreeMap::new();
    let mut written_at: BTreeMap<VarId, usize> = BTreeMap::new();
    for (position, mut statement) in std::mem::take(&mut block.statements).into_iter().enumerate() {
        let (effects, mut own) = (Effects::of(&statement, variables), needs(&statement, &arrays, variables, false));
        let (mut deferred, mut certain) = (VarSet::default(), VarSet::default());
        add_unguarded(&statement, variables, &mut certain);
        for (array, mut places) in needs(&statement, &arrays, variables, true) {
            let is_current = |place: &Place| {
                reserved.get(&array).is_some_and(|(earlier, since)| {
                    earlier.layout.size == place.layout.size
                        && !earlier.layout.size.any_variable(|it| written_at.get(it).is_some_and(|at| at >= since))
                })
            };
            // Behind a branch, or in a loop that may not run, a size can be huge or divide by zero.
            let must_wait = |place: &Place| {
                effects.changes(&place.layout.size)
                    || (!is_current(place)
                        && place.layout.size.as_constant().is_none_or(|size| size > MOST_RESERVED_UNUSED)
                        && (!place.layout.size.is_total() || !certain.contains(&array)))
            };
            // Threads cannot resize an array that they share.
            if !matches!(
                statement.kind,
                StatementKind::Scoped(Scoping::Team(_) | Scoping::Launch(_) | Scoping::Fabric(_), _)
            ) && places.iter().any(must_wait)
            {
                deferred.insert(array);
                places = own.remove(&array).unwrap_or_default();
            }
            places.retain(|place| !is_current(place));
            for place in places {
                block.statements.push(StatementKind::Reserve(place.clone()).at(variables[array].origin));
                reserved.insert(array, (place, position));
            }
        }
        written_at.extend(effects.writes.iter().map(|variable| (*variable, position)));
        if !matches!(statement.kind, StatementKind::Scoped(Scoping::Launch(_), _)) {
            statement.blocks_mut().into_iter().for_each(|inner| reserve_in(inner, deferred.clone(), variables));
        }
        block.statements.push(statement);
    }
}
