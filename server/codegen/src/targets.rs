//! Which target a graph was written for, and which ones exist.

use sdfg_analysis::Facts;
use sdfg_ir::{Diagnostic, Location, Name, NodeKind, Part, Program, UNSUPPORTED};

use crate::Target;

const HELP: &str = "generate for the `cpu` target (`--target cpu`) to run the graph on the host";

pub fn check_available(program: &Program, facts: &Facts, target: Target) -> Result<(), Box<Diagnostic>> {
    let (location, message) = match target {
        Target::Cpu => return Ok(()),
        Target::Auto => match device_use(program, facts) {
            None => return Ok(()),
            Some((at, what)) => (at, format!("`{what}` asks for a device, and this version generates CPU code only")),
        },
        other => {
            let message = format!("this version has no `{}` target: it generates CPU code only", other.name());
            (program[program.root].origin.into(), message)
        }
    };
    Err(Box::new(Diagnostic::new(&UNSUPPORTED, location, message).help(HELP)))
}

/// The first schedule or storage that only a GPU or an FPGA has.
fn device_use(program: &Program, facts: &Facts) -> Option<(Location, String)> {
    let on_device = |at, name: &str| (name.starts_with("GPU") || name.starts_with("FPGA")).then(|| (at, name.into()));
    program.graphs.iter().find_map(|(id, graph)| {
        let scheduled = program.states(id).find_map(|(block, state)| {
            state.flow.node_indices().filter(|node| state.flow[*node].scope().is_some()).find_map(|node| {
                on_device(state.flow[node].origin.part(Part::Schedule), facts.schedule(block, node).value.name())
            })
        });
        // Transformations leave descriptors behind that nothing uses.
        let nodes = || program.states(id).flat_map(|(_, state)| state.flow.node_weights());
        let is_accessed = |name: &Name| nodes().any(|it| matches!(&it.kind, NodeKind::Access(it) if it.data == *name));
        scheduled.or_else(|| {
            graph.data.iter().find_map(|(name, it)| {
                on_device(it.origin.part(Part::Storage), it.storage.name())
                    .filter(|_| !it.transient || is_accessed(name))
            })
        })
    })
}
