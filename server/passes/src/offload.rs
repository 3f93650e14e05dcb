//! What all devices with a memory of their own have in common.

pub mod ability;
mod coverage;
pub mod mirrors;
pub mod sizes;
pub mod staging;

use sdfg_kernel::{Routine, Scoping, Statement, StatementKind, VarId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Offload {
    Gpu { has_libraries: bool },
    Fpga,
}

/// Whether the host hands the statement to a device.
pub fn is_launch(statement: &Statement, device: Offload) -> bool {
    match statement.kind {
        StatementKind::Scoped(Scoping::Launch(_), _) => true,
        StatementKind::Scoped(Scoping::Fabric(_), _) => device == Offload::Fpga,
        _ => false,
    }
}

/// The arrays of a call that cuBLAS or cuSOLVER takes if they are all on the device.
pub fn library_operands(statement: &Statement, device: Offload) -> Option<Vec<VarId>> {
    match &statement.kind {
        _ if device != (Offload::Gpu { has_libraries: true }) => None,
        StatementKind::Call(call) if call.routine != Routine::Transfer => {
            Some(call.inputs.iter().chain([&call.output]).map(|window| window.variable()).collect())
        }
        StatementKind::Invoke(invocation) => invocation.solver_operands(),
        _ => None,
    }
}
