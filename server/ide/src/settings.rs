//! What `sdfg.toml` sets.

mod read;

use std::collections::BTreeMap;

use sdfg_codegen::Target;
use sdfg_ir::{Diagnostic, Instance, NameMap, Program, Severity};

pub(crate) use read::read;

use crate::symbols::assigners;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// By the rule's code. `None` turns it off.
    pub levels: BTreeMap<&'static str, Option<Severity>>,
    /// If there is one, checking adds what it cannot do.
    pub target: Option<Target>,
    pub symbols: NameMap<i64>,
    /// Those that the command line chooses for a generic graph.
    pub types: Instance,
    pub strict_fp: bool,
    /// `int`, `float` and `complex` have half their size.
    pub has_c_default_types: bool,
}

impl Settings {
    /// `None` if its rule is off.
    pub(crate) fn levelled(&self, found: Diagnostic) -> Option<Diagnostic> {
        let severity = self.levels.get(found.rule.code).copied().unwrap_or(Some(found.severity))?;
        Some(Diagnostic { severity, ..found })
    }

    /// The values of the symbols that the root graph's caller chooses. The others are meant for other graphs.
    pub(crate) fn symbols_of(&self, program: &Program) -> NameMap<i64> {
        let graph = &program[program.root];
        let mut values = self.symbols.clone();
        values.retain(|name, _| {
            graph.symbols.contains_key(name)
                && !graph.constants.contains_key(name)
                && assigners(program, program.root, name).is_empty()
        });
        values
    }
}
