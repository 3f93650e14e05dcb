//! Gives the host copies of the device's memory where it needs addresses or runs a loop. Single elements it fetches.

use std::collections::BTreeMap;

use sdfg_kernel::{
    Block, Index, Invoked, Kernel, Place, Routine, Space, Statement, StatementKind, Use, ValueKind, VarId, Variables,
};

use super::ability::private_to;
use super::mirrors::Mirrors;
use super::placement::{library_operands, stays_whole};
use super::{GpuSettings, has, is_launch};

pub fn stage_for_host(kernel: &mut Kernel, settings: GpuSettings) {
    stage_in(&mut kernel.body, &mut kernel.variables, settings);
}

fn is_far(variable: VarId, variables: &Variables) -> bool {
    matches!(variables[variable].space, Space::Device | Space::Pinned)
}

fn stage_in(block: &mut Block, variables: &mut Variables, settings: GpuSettings) {
    for &local in &block.locals {
        if variables[local].space == Space::Shared {
            variables[local].space = Space::Own;
        }
    }
    for mut statement in std::mem::take(&mut block.statements) {
        let is_whole = stays_whole(&statement, variables);
        if is_whole {
            private_to(&statement).into_iter().for_each(|local| variables[local].space = Space::Own);
        } else if !is_launch(&statement) {
            statement.blocks_mut().into_iter().for_each(|inner| stage_in(inner, variables, settings));
            let mut uses_device = has(&statement, is_launch);
            statement
                .for_each_use(&mut |used| used.for_each_variable(&mut |it, _| uses_device |= is_far(it, variables)));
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
                Use::Index(index) => index.for_each_variable(&mut |it| need(&Place::scalar(*it))),
            });
        } else {
            addressed(&statement, variables, settings, &mut need);
        }
        let origin = statement.origin;
        block.append(Mirrors::around(statement.into(), needed.into_iter().collect(), Space::Own, variables, origin));
    }
}

/// The places that the statement itself needs in the host's memory.
fn addressed(statement: &Statement, variables: &Variables, settings: GpuSettings, need: &mut impl FnMut(&Place)) {
    let is_placed = |place: &Place| variables[place.variable].is_placed;
    match &statement.kind {
        _ if library_operands(statement, settings).is_some_and(|all| all.iter().all(|it| is_far(*it, variables))) => {}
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
