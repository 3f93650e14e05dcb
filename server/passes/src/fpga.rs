//! Divides a kernel between the host and an FPGA.

mod channels;
mod formation;
mod loops;
mod memory;
mod obstacles;
mod ports;

use sdfg_ir::Diagnostic;
use sdfg_kernel::{Block, Fabric, Kernel, Routine, Scoping, StatementKind, Variables};

use crate::offload::{Offload, ability, mirrors, staging};
use crate::{
    Settings, accumulate, counted_loops, dead_code, forward, interchange, libraries, narrow_scalars, optimize,
    propagate, reserve, thread_local, threads,
};

#[derive(Clone, Copy, Debug)]
pub struct FpgaSettings {
    pub common: Settings,
    /// The graph was written for another device, so all that can goes to the FPGA.
    pub offloads: bool,
    /// Reads and writes of an array go through interfaces of their own.
    pub splits_interfaces: bool,
    /// The kernels are in OpenCL C, where each element is a kernel.
    pub is_opencl: bool,
}

/// Makes a kernel that was lowered for an FPGA ready for the printer.
pub fn prepare_for_fpga(kernel: &mut Kernel, settings: FpgaSettings) -> Result<(), Vec<Diagnostic>> {
    let common = settings.common;
    thread_local::keep_order(kernel);
    libraries::expand_where_needed(kernel, common);
    expand_products(&mut kernel.body, &mut kernel.variables, settings.offloads);
    ability::keep_compared_addresses(kernel);
    match (common.optimize, settings.offloads) {
        (true, true) => {
            optimize(kernel, common);
            interchange::for_unit_stride(kernel, common);
            accumulate::into_scalars(kernel, common);
        }
        (true, false) => tidy(kernel),
        (false, _) => propagate::known_integers(kernel),
    }
    if settings.offloads {
        formation::form(kernel, settings);
    }
    narrow_scalars::narrow(kernel);
    reserve::hoist_from_fabrics(kernel);
    obstacles::find(kernel, settings)?;
    let moved = memory::place(kernel, settings)?;
    mirrors::move_to_device(kernel, &moved, "fpga");
    staging::stage_for_host(kernel, Offload::Fpga);
    reserve::place_allocations(kernel);
    threads::map_loops(kernel, common);
    let mut errors = Vec::new();
    for_each_fabric(&mut kernel.body, &mut |fabric, elements| {
        loops::stage(elements, &kernel.variables);
        channels::fix_indices(fabric, elements, &mut kernel.variables, settings);
        errors.extend(ports::connect(elements, &mut kernel.variables, settings).err().map(|error| *error));
    });
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Loops and arrays stay as the graph's author laid them out.
fn tidy(kernel: &mut Kernel) {
    counted_loops::recognize(kernel);
    for _ in 0..2 {
        propagate::known_integers(kernel);
        dead_code::remove(kernel);
        narrow_scalars::narrow(kernel);
    }
    forward::single_uses(kernel);
    dead_code::remove(kernel);
}

fn expand_products(block: &mut Block, variables: &mut Variables, expands: bool) {
    for mut statement in std::mem::take(&mut block.statements) {
        if let StatementKind::Call(call) = &statement.kind
            && expands
            && matches!(call.routine, Routine::Gemm | Routine::Gemv | Routine::Dot | Routine::Transpose)
        {
            block.append(libraries::expansion(call, variables, statement.origin));
            continue;
        }
        let expands = expands || matches!(statement.kind, StatementKind::Scoped(Scoping::Fabric(_), _));
        statement.blocks_mut().into_iter().for_each(|inner| expand_products(inner, variables, expands));
        block.statements.push(statement);
    }
}

fn for_each_fabric(block: &mut Block, visit: &mut impl FnMut(&mut Fabric, &mut Block)) {
    for statement in &mut block.statements {
        match &mut statement.kind {
            StatementKind::Scoped(Scoping::Fabric(fabric), elements) => visit(fabric, elements),
            _ => statement.blocks_mut().into_iter().for_each(|inner| for_each_fabric(inner, visit)),
        }
    }
}
