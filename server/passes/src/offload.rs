//! What all devices with a memory of their own have in common.

pub mod ability;
mod coverage;
pub mod mirrors;
pub mod sizes;
pub mod staging;

use sdfg_kernel::{Routine, Scoping, Statement, StatementKind, VarId};

/// Whether the host hands the statement to a device.
pub fn is_launch(statement: &Statement, has_fpga: bool) -> bool {
    match statement.kind {
        StatementKind::Scoped(Scoping::Launch(_), _) => true,
        StatementKind::Scoped(Scoping::Fabric(_), _) => has_fpga,
        _ => false,
    }
}

/// Whether the test holds for the statement or for one within it.
pub fn has(statement: &Statement, mut test: impl FnMut(&Statement) -> bool) -> bool {
    test(statement) || statement.blocks().into_iter().any(|block| block.any(&mut test))
}

/// The arrays of a call that cuBLAS or cuSOLVER takes if they are all on the device.
pub fn library_operands(statement: &Statement, has_libraries: bool) -> Option<Vec<VarId>> {
    match &statement.kind {
        _ if !has_libraries => None,
        StatementKind::Call(call) if call.routine != Routine::Transfer => {
            Some(call.inputs.iter().chain([&call.output]).map(|window| window.variable()).collect())
        }
        StatementKind::Invoke(invocation) => invocation.solver_operands(),
        _ => None,
    }
}
