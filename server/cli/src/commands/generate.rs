//! `sdfg gen` and `build`.

use crate::arguments::Generate;
use crate::terminal::{self, Outcome, counted, inert};
use crate::unit::Unit;

pub fn generate(arguments: &Generate) -> Outcome {
    let unit = Unit::of_library(arguments)?;
    let files = unit.reported(sdfg_toolchain::write_folder(&unit.generated, &arguments.output))?;
    terminal::print(&inert(&format!("Wrote {} to {}\n", counted(files.len(), "file"), arguments.output.display())))
}

pub fn build(arguments: &Generate) -> Outcome {
    let unit = Unit::of_library(arguments)?;
    let builder = unit.builder(&arguments.compilation)?;
    let library = unit.compiling(|| builder.build_into(&arguments.output))?;
    terminal::print(&inert(&format!("Built {}\n", library.display())))
}
