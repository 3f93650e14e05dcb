//! Which target a graph was written for, and which ones exist.

use sdfg_analysis::Facts;
use sdfg_ir::{Diagnostic, Location, Name, NodeKind, Part, Program, UNSUPPORTED};

use crate::Target;

const HELP: &str = "generate for the `cpu` target (`--target cpu`) to run the graph on the host";

/// The target that `auto` stands for, or the one that was asked for.
pub fn resolve(program: &Program, facts: &Facts, target: Target) -> Result<Target, Box<Diagnostic>> {
    let (location, message) = match target {
        Target::Cpu | Target::Cuda | Target::Hip => return Ok(target),
        Target::Auto => match first_use(program, facts, "FPGA") {
            None => return Ok(if is_for_gpu(program, facts) { Target::Cuda } else { Target::Cpu }),
            Some((at, what)) => (at, format!("`{what}` asks for an FPGA, for which this version generates no code")),
        },
        other => (program[program.root].origin.into(), format!("this version has no `{}` target", other.name())),
    };
    Err(Box::new(Diagnostic::new(&UNSUPPORTED, location, message).help(HELP)))
}

pub fn is_for_gpu(program: &Program, facts: &Facts) -> bool {
    first_use(program, facts, "GPU").is_some()
}

/// The first schedule or storage that only this kind of device has.
fn first_use(program: &Program, facts: &Facts, kind: &str) -> Option<(Location, String)> {
    let on_device = |at, name: &str| name.starts_with(kind).then(|| (at, name.into()));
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
