//! Gives the host copies of the device's memory where it needs addresses or runs a loop. Single elements it fetches.

use std::collections::BTreeMap;

use sdfg_kernel::{
    Block, Index, Invoked, Kernel, Place, Routine, Scoping, Space, Statement, StatementKind, Use, ValueKind, VarId,
    Variables,
};

use super::ability::private_to;
use super::mirrors::Mirrors;
use super::{Offload, is_launch, library_operands};

pub fn stage_for_host(kernel: &mut Kernel, device: Offload) {
    stage_in(&mut kernel.body, &mut kernel.variables, device);
}

fn is_far(variable: VarId, variables: &Variables) -> bool {
    matches!(variables[variable].space, Space::Device | Space::Pinned)
}

fn stage_in(block: &mut Block, variables: &mut Variables, device: Offload) {
    for &local in &block.locals {
        if variables[local].space == Space::Shared {
            variables[local].space = Space::Own;
        }
    }
    for mut statement in std::mem::take(&mut block.statements) {
        let is_whole = stays_whole(&statement, variables, device);
        if is_whole {
            private_to(&statement).into_iter().for_each(|local| variables[local].space = Space::Own);
        } else if !is_launch(&statement, device) {
            statement.blocks_mut().into_iter().for_each(|inner| stage_in(inner, variables, device));
            let mut uses_device = statement.any(|it| is_launch(it, device));
            statement.for_each_variable(&mut |it, _| uses_device |= is_far(it, variables));
            if let StatementKind::For(each) = &mut statement.kind {
                each.independent &= !uses_device;
            }
        }
        let mut needed: BTreeMap<VarId, Option<Index>> = BTreeMap::new();
        let mut need = |place: &Place| {
            let declared = &variables[place.variable];
            if is_far(place.variable, variables) {
                let size = declared.span.clone().unwrap_or_else(|| place.layout.size.clone());
                needed.insert(place.variable, declared.is_array.then_some(size));
            }
        };
        if is_whole {
            statement.for_each_use(&mut |used| match used {
                Use::Memory(place, ..) => need(place),
                _ => used.for_each_variable(&mut |it, _| need(&Place::scalar(it))),
            });
        } else {
            addressed(&statement, variables, device, &mut need);
        }
        let origin = statement.origin;
        block.append(Mirrors::around(
            statement.into(),
            needed.into_iter().collect(),
            (Space::Own, "host"),
            variables,
            origin,
        ));
    }
}

/// The places that the statement itself needs in the host's memory.
fn addressed(statement: &Statement, variables: &Variables, device: Offload, need: &mut impl FnMut(&Place)) {
    let is_placed = |place: &Place| variables[place.variable].is_placed;
    match &statement.kind {
        _ if library_operands(statement, device).is_some_and(|all| all.iter().all(|it| is_far(*it, variables))) => {}
        StatementKind::AssignPart(place, ..) => need(place),
        StatementKind::Call(call) if call.routine == Routine::Transfer => {}
        StatementKind::Call(call) => {
            call.inputs.iter().chain([&call.output]).for_each(|window| need(&window.first));
        }
        StatementKind::Native(native) => {
            for parameter in &native.parameters {
                let takes_as_is = parameter.by_pointer && is_placed(&parameter.place) && !native.is_for_device;
                if (parameter.by_pointer || parameter.written) && !takes_as_is {
                    need(&parameter.place);
                }
            }
        }
        StatementKind::Invoke(invocation) => {
            let is_users = !matches!(invocation.callee, Invoked::Runtime(..));
            invocation.result.iter().for_each(&mut *need);
            for argument in &invocation.arguments {
                argument.walk(&mut |part| match &part.kind {
                    ValueKind::Address(place) if !(is_users && is_placed(place)) => need(place),
                    _ => {}
                });
            }
        }
        _ => {}
    }
}

/// Whether it is a loop or a team of the host alone, for which arrays are fetched once.
pub fn stays_whole(statement: &Statement, variables: &Variables, device: Offload) -> bool {
    let effects = crate::effects::Effects::of(statement, variables);
    let mut has_steady_sizes = true;
    statement.for_each_use(&mut |used| {
        if let Use::Memory(place, ..) = used {
            has_steady_sizes &= !effects.changes(&place.layout.size);
        }
    });
    let works_with_device = |it: &Statement| {
        let mut is_placed = false;
        it.for_each_own_variable(&mut |it, _| is_placed |= variables[it].is_placed);
        match it.kind {
            StatementKind::Native(_) | StatementKind::Invoke(_) => is_placed,
            StatementKind::Assign(ref place, _) => variables[place.variable].ty.lane().is_none() && is_placed,
            _ => is_launch(it, device) || matches!(it.kind, StatementKind::Call(_)),
        }
    };
    match statement.kind {
        StatementKind::Scoped(Scoping::Team(_), _) => true,
        StatementKind::Scoped(Scoping::Fabric(_), _) => device != Offload::Fpga,
        StatementKind::For(_) | StatementKind::While(..) => {
            has_steady_sizes && !effects.jumps && !statement.any(works_with_device)
        }
        _ => false,
    }
}
