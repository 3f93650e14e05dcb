//! Which target a graph was written for.

use sdfg_analysis::Facts;
use sdfg_ir::{Device, Name, NodeKind, Program};

use crate::Target;

/// The target that `auto` stands for, or the one that was asked for.
pub fn resolve(program: &Program, facts: &Facts, target: Target) -> Target {
    match target {
        Target::Auto if is_for(program, facts, Device::Fpga) => Target::Xilinx,
        Target::Auto if is_for(program, facts, Device::Gpu) => Target::Cuda,
        Target::Auto => Target::Cpu,
        chosen => chosen,
    }
}

/// Whether it has a schedule or storage that only this kind of device has. Any graph is for the host.
pub fn is_for(program: &Program, facts: &Facts, device: Device) -> bool {
    let kind = match device {
        Device::Host => return true,
        Device::Gpu => "GPU",
        Device::Fpga => "FPGA",
    };
    program.graphs.iter().any(|(id, graph)| {
        let is_scheduled = program.states(id).any(|(block, state)| {
            let mut entries = state.flow.node_indices().filter(|node| state.flow[*node].scope().is_some());
            entries.any(|node| facts.schedule(block, node).value.name().starts_with(kind))
        });
        // Transformations leave descriptors behind that nothing uses.
        let nodes = || program.states(id).flat_map(|(_, state)| state.flow.node_weights());
        let is_accessed = |name: &Name| nodes().any(|it| matches!(&it.kind, NodeKind::Access(it) if it.data == *name));
        is_scheduled
            || graph
                .data
                .iter()
                .any(|(name, it)| it.storage.name().starts_with(kind) && (!it.transient || is_accessed(name)))
    })
}
