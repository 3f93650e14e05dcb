//! Divides a kernel between the host and a GPU.

mod barriers;
mod concurrency;
mod launches;
mod memory;
mod placement;
mod shapes;
mod updates;

use sdfg_ir::Diagnostic;
use sdfg_kernel::{Block, Kernel, Launch, Routine, Scoping, Shape, Statement, StatementKind, Variables};

use crate::offload::{Offload, ability, mirrors, staging};
use crate::{Settings, independence, libraries, optimize, reserve, thread_local, threads};

#[derive(Clone, Copy, Debug)]
pub struct GpuSettings {
    pub common: Settings,
    /// The graph was written for a CPU, so whatever is parallel goes to the device.
    pub offloads: bool,
    /// There are cuBLAS and cuSOLVER.
    pub has_libraries: bool,
}

impl GpuSettings {
    fn device(self) -> Offload {
        Offload::Gpu { has_libraries: self.has_libraries }
    }
}

/// Makes a kernel that was lowered for a GPU ready for the printer.
pub fn prepare_for_gpu(kernel: &mut Kernel, settings: GpuSettings) -> Result<(), Vec<Diagnostic>> {
    thread_local::keep_order(kernel);
    libraries::expand_where_needed(kernel, settings.common);
    expand_for_kernels(&mut kernel.body, &mut kernel.variables, !settings.has_libraries);
    ability::keep_compared_addresses(kernel);
    if settings.common.optimize {
        optimize(kernel, settings.common);
    } else {
        independence::prove(kernel, settings.common);
    }
    launches::form(kernel, settings);
    let moved = placement::place(kernel, settings);
    mirrors::move_to_device(kernel, &moved, "gpu");
    staging::stage_for_host(kernel, settings.device());
    let errors = shapes::shape_launches(kernel, settings);
    reserve::place_allocations(kernel);
    if settings.common.optimize {
        concurrency::overlap(&mut kernel.body, &kernel.variables);
    }
    threads::map_loops(kernel, settings.common);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Only the host calls a library, and only for the products of matrices: as loops, the others fuse.
fn expand_for_kernels(block: &mut Block, variables: &mut Variables, expands_all: bool) {
    for mut statement in std::mem::take(&mut block.statements) {
        if let StatementKind::Call(call) = &statement.kind {
            let ty = variables[call.output.variable()].ty;
            let expands = match call.routine {
                Routine::Gemm | Routine::Gemv => expands_all || ty.is_integer(),
                Routine::Dot | Routine::Transpose => true,
                Routine::Cholesky | Routine::Solve | Routine::Transfer => false,
            };
            if expands {
                block.append(libraries::expansion(call, variables, statement.origin));
                continue;
            }
        }
        let is_parallel = matches!(&statement.kind, StatementKind::For(each) if each.independent)
            || matches!(statement.kind, StatementKind::Scoped(Scoping::Persistent, _));
        for inner in statement.blocks_mut() {
            expand_for_kernels(inner, variables, expands_all || is_parallel);
        }
        block.statements.push(statement);
    }
}

fn launched(body: Block, shape: Shape) -> Statement {
    let origins: Vec<_> = body.statements.iter().flat_map(Statement::origins).collect();
    let launch = Launch { shape, ..Launch::default() };
    let mut statement = StatementKind::Scoped(Scoping::Launch(Box::new(launch)), body).at(origins[0]);
    statement.absorb(origins);
    statement
}

fn is_launch(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Scoped(Scoping::Launch(_), _))
}
