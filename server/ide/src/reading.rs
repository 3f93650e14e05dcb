//! From a text in either notation to its program, before any check.

use std::sync::Arc;

use sdfg_formats::NOT_A_GRAPH;
use sdfg_ir::{Diagnostic, Instance, NameMap, Prim, Program};
use sdfg_syntax::Tree;

use crate::Notation;
use crate::source::{Places, Source};

pub struct Reading {
    pub program: Option<Program>,
    pub source: Source,
    pub diagnostics: Vec<Diagnostic>,
    pub generic: Generic,
}

/// What a generic graph has beside its first instance.
#[derive(Default)]
pub struct Generic {
    pub parameters: NameMap<Vec<Prim>>,
    pub first: Instance,
    pub others: Vec<(Instance, Program)>,
}

impl Reading {
    pub fn of(text: Arc<str>, earlier: Option<&Source>) -> Reading {
        Self::of_instances(text, earlier, &Instance::default())
    }

    pub fn of_instances(text: Arc<str>, earlier: Option<&Source>, chosen: &Instance) -> Reading {
        match (Notation::of(&text), earlier.map(Source::places)) {
            (Notation::Json, _) => Self::of_json(text),
            (Notation::Text, Some(Places::Text(tree, _))) => Self::of_tree(tree.reparse(text), chosen),
            (Notation::Text, _) => Self::of_tree(Tree::parse(text), chosen),
        }
    }

    fn of_json(text: Arc<str>) -> Reading {
        let sdfg_formats::Reading { program, source, mut diagnostics } = sdfg_formats::read(text.clone());
        for neither in diagnostics.iter_mut().filter(|found| found.rule == &NOT_A_GRAPH) {
            neither.help.get_or_insert_with(|| "a graph in text starts with `sdfg NAME(PARAMETERS) {`".into());
        }
        Reading { program, source: Source::new(text, Places::Json(source)), diagnostics, generic: Generic::default() }
    }

    fn of_tree(tree: Tree, chosen: &Instance) -> Reading {
        let sdfg_text::Reading { program, type_parameters, instance, other_instances, file, sites, diagnostics } =
            sdfg_text::read_instances(&tree, chosen);
        let generic = Generic { parameters: type_parameters, first: instance, others: other_instances };
        let source = Source::of_text(tree, sites, file);
        Reading { program, source, diagnostics, generic }
    }
}
