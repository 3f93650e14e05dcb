//! What a device can run, and which loops it may run at once.

use sdfg_kernel::{
    For, Invoked, Kernel, Mode, Role, Scoping, Space, Statement, StatementKind, Ty, Use, ValueKind, VarId, Variables,
};

use super::sizes;
use crate::Settings;
use crate::dependence::{Context, Sharing, Touches};
use crate::effects::{Effects, VarSet};

/// An array whose address is looked at, as in `A is None`, must stay where it is.
pub fn keep_compared_addresses(kernel: &mut Kernel) {
    let mut seen = Vec::new();
    kernel.body.walk(&mut |statement| {
        for value in statement.values().iter().filter(|_| !matches!(statement.kind, StatementKind::Invoke(_))) {
            value.walk(&mut |part| {
                if let ValueKind::Address(place) = &part.kind {
                    seen.push(place.variable);
                }
            });
        }
    });
    seen.into_iter().for_each(|variable| kernel.variables.expose(variable));
}

/// The variables that do not outlive the statement.
pub fn private_to(statement: &Statement) -> VarSet {
    let mut private: VarSet = statement.blocks().into_iter().flat_map(sdfg_kernel::Block::locals_within).collect();
    if let StatementKind::For(each) = &statement.kind {
        private.insert(each.counter);
    }
    private
}

/// Visits each use of a variable that outlives the statement. Memory behind a private pointer does.
pub fn for_each_outer(statement: &Statement, mut visit: impl FnMut(VarId, Mode)) {
    let private = private_to(statement);
    statement.for_each_variable(&mut |variable, mode| {
        if !private.contains(&variable) {
            visit(variable, mode);
        }
    });
}

/// Whether it is on the device, or a copy there could take its place.
pub fn is_movable(variable: VarId, variables: &Variables) -> bool {
    let declared = &variables[variable];
    declared.space != Space::Own
        || !declared.may_alias()
            && declared.ty != Ty::Deduced
            && !(declared.is_array && variables.types.is_pointer(declared.ty))
            && !(declared.is_array && declared.role == Role::Argument && declared.span.is_none())
}

/// With `is_meant`, the graph gives it to the device, and so vouches for the names in it that only C++ knows.
pub fn runs_on_device(statement: &Statement, variables: &Variables, is_meant: bool) -> bool {
    let is_foreign = |statement: &Statement| {
        let mut is_foreign = match &statement.kind {
            StatementKind::Call(_) => true,
            StatementKind::Native(native) => !native.is_for_device || native.code.text.contains("__state"),
            StatementKind::Scoped(scoping, _) => !matches!(scoping, Scoping::Exclusive | Scoping::Persistent),
            StatementKind::Invoke(invocation) => match &invocation.callee {
                Invoked::Runtime(helper, _) => !matches!(helper.module, "failure" | "gpu_threads"),
                Invoked::Global(_) => !is_meant,
                Invoked::Callback => true,
            },
            _ => false,
        };
        for value in statement.values() {
            value.walk(&mut |part| match &part.kind {
                ValueKind::Runtime(helper, _) => is_foreign |= helper.module != "special",
                ValueKind::StateField(_) => is_foreign = true,
                ValueKind::Named(_) => is_foreign |= !is_meant,
                _ => {}
            });
        }
        is_foreign
    };
    let (private, effects) = (private_to(statement), Effects::of(statement, variables));
    let mut is_reachable = true;
    statement.for_each_use(&mut |used| {
        used.for_each_variable(&mut |variable, _| {
            let (declared, root) = (&variables[variable], variables.owners(variable).last().unwrap_or(variable));
            let is_member = |it: VarId| matches!(variables[it].role, Role::Member(_) | Role::StateField);
            is_reachable &= variables.types.streamed(declared.ty).is_none()
                && !variables.owners(variable).chain([variable]).any(is_member)
                && (private.contains(&root) || is_movable(variable, variables));
        });
        // Only the host can make an array grow, and it must not divide by zero where the kernel would not.
        if let Use::Memory(place, ..) = used
            && matches!(variables[place.variable].role, Role::Local | Role::Static)
            && !private.contains(&place.variable)
        {
            is_reachable &= !effects.changes(&place.layout.size) && (is_meant || place.layout.size.is_total());
        }
    });
    is_reachable
        && !effects.jumps
        && !statement.any(is_foreign)
        && sizes::of_private_arrays(statement, variables).is_some()
}

/// Whether its iterations may run at once, given atomic updates.
pub fn is_parallel(each: &For, variables: &Variables, context: &mut Context, settings: Settings) -> bool {
    each.independent
        && (each.requests.level.is_some()
            || Touches::of(&each.body, variables).shared(each, context).into_iter().all(|(variable, sharing)| {
                match sharing {
                    Sharing::Reduction(_) => {
                        let declared = &variables[variable];
                        settings.may_reorder(declared.ty) && (declared.is_array || declared.ty.number().is_some())
                    }
                    // The graph vouches for accesses to arrays that cannot be proved apart.
                    Sharing::Conflict => variables[variable].is_array && !variables[variable].may_alias(),
                }
            }))
}

/// Whether the statement itself has code that tells threads apart, or that all of them must run.
pub fn knows_threads(statement: &Statement) -> bool {
    let is_collective = match &statement.kind {
        StatementKind::Native(native) => {
            ["warpReduce", "__sync", "__shfl"].iter().any(|it| native.code.text.contains(it))
        }
        StatementKind::Invoke(invocation) => {
            matches!(&invocation.callee, Invoked::Runtime(helper, _) if helper.module == "gpu_threads")
        }
        _ => false,
    };
    is_collective || names(statement, &["threadIdx", "blockDim", "blockIdx", "gridDim"])
}

/// Whether the user's code in the statement itself has one of these words.
pub fn names(statement: &Statement, words: &[&str]) -> bool {
    let is_in = |text: &str| words.iter().any(|word| text.contains(word));
    let mut found = matches!(&statement.kind, StatementKind::Native(native) if is_in(&native.code.text));
    for value in statement.values() {
        value.walk(&mut |part| found |= matches!(&part.kind, ValueKind::Named(name) if is_in(name)));
    }
    found
}
