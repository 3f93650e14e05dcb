//! Whether it matters that DaCe 1.x wrote a graph.

use sdfg_analysis::{Facts, Signature};
use sdfg_ir::{Diagnostic, Generation, Location, Program, Schedule, Storage};

/// The same program under the rules of 2.0, if it is of 1.x and those rules change nothing.
pub fn upgraded(program: &Program) -> Option<Program> {
    // Written for 1.x again, a program of 2.0 would have its loops and conditionals flattened.
    let has_regions = || program.blocks.values().any(|block| block.state().is_none());
    if program.generation == Generation::Two || has_regions() {
        return None;
    }
    let upgraded = Program { generation: Generation::Two, ..program.clone() };
    (Verdict::on(program) == Verdict::on(&upgraded)).then_some(upgraded)
}

/// All that a generation's rules decide.
#[derive(PartialEq)]
struct Verdict {
    errors: Vec<(&'static str, Location)>,
    signature: Signature,
    schedules: Vec<Schedule>,
    storage: Vec<Storage>,
}

impl Verdict {
    fn on(program: &Program) -> Verdict {
        let facts = Facts::of(program);
        let (mut schedules, mut storage) = (Vec::new(), Vec::new());
        for &graph in facts.graphs() {
            for (block, state) in program.states(graph) {
                schedules.extend(state.flow.node_indices().map(|node| facts.schedule(block, node).value));
            }
            storage.extend(program[graph].data.keys().filter_map(|name| Some(facts.storage(graph, name)?.value)));
        }
        let errors = sdfg_rules::check(program, &facts).into_iter().filter(Diagnostic::is_error);
        let errors = errors.map(|error| (error.rule.code, error.location)).collect();
        Verdict { errors, signature: Signature::of(program, &facts), schedules, storage }
    }
}
