//! The code of a snapshot, and the optimizer's remarks on it.

use sdfg_codegen::{Generated, Options, Remark};
use sdfg_ir::{Diagnostic, Instance, UNSUPPORTED};

use super::{Checked, Snapshot};
use crate::findings::in_order;
use crate::instances;

/// Optimizing a larger graph would keep a hover waiting.
const MOST_REMARKED_NODES: usize = 5000;

impl Snapshot {
    /// Those of `gen --remarks` with these settings. A graph that is large, or has errors, has none.
    pub(crate) fn remarks(&self) -> &[Remark] {
        self.remarks.get_or_init(|| {
            let states = self.graphs.iter().flat_map(|it| it.program.blocks.values()).filter_map(|block| block.state());
            if states.map(|state| state.flow.node_count()).sum::<usize>() > MOST_REMARKED_NODES {
                return Vec::new();
            }
            let (target, strict_fp) = (self.settings.target.unwrap_or_default(), self.settings.strict_fp);
            let options = Options { target, strict_fp, remarks: true, ..Options::default() };
            self.generate(&options).map(|generated| generated.remarks).unwrap_or_default()
        })
    }

    /// Refuses, with the errors, a graph that has any. Code generation relies on the rules, so that holds for those too
    /// that a setting or a comment keeps from being shown.
    pub fn generate(&self, options: &Options) -> Result<Generated, Vec<Diagnostic>> {
        // What one target cannot do, another may.
        let shown = self.diagnostics.iter().filter(|found| found.is_error() && found.rule != &UNSUPPORTED);
        let shown: Vec<_> = shown.cloned().collect();
        let (program, _) = self.graph().filter(|_| shown.is_empty()).ok_or(shown)?;
        let mut hidden = self.errors.clone();
        if hidden.is_empty() && !self.settings.symbols_of(program).is_empty() {
            // The code must work for other values too.
            let found = instances::findings(&self.graphs, &self.source, |it| sdfg_rules::check(&it.program, &it.facts));
            hidden.extend(found.into_iter().filter(Diagnostic::is_error));
        }
        if !hidden.is_empty() {
            return Err(in_order(hidden.into_iter().map(unhidden).collect(), &self.source));
        }
        let (mut kernels, unnamed) = (Vec::new(), Instance::default());
        let errors = instances::findings(&self.graphs, &self.source, |Checked { instance, program, facts }| {
            let instance = if self.is_generic() { instance } else { &unnamed };
            sdfg_codegen::compile(program, facts, instance, options)
                .map(|it| kernels.push(it))
                .err()
                .unwrap_or_default()
        });
        if errors.is_empty() { sdfg_codegen::package(kernels, options) } else { Err(in_order(errors, &self.source)) }
    }
}

fn unhidden(error: Diagnostic) -> Diagnostic {
    let note = "no code is generated for an error, whatever a comment or `sdfg.toml` says";
    let help = error.help.as_ref().map_or(note.into(), |help| format!("{help}; {note}"));
    error.help(help)
}
