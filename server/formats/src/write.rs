//! From the IR to DaCe's JSON.

use sdfg_ir::{Diagnostic, Generation, Program, UNSUPPORTED};

use crate::Json;

/// Lists blocks, transitions, nodes and edges in the IR's order.
pub fn write(program: &Program, generation: Generation) -> Result<Json, Vec<Diagnostic>> {
    let _ = (generation, crate::catalog::class_in);
    Err(vec![Diagnostic::new(&UNSUPPORTED, program[program.root].origin, "JSON cannot be written yet")])
}

/// The program's own generation, or the first if only that can hold it.
pub fn fitting_generation(program: &Program) -> Generation {
    program.generation
}
