//! The instances of a generic graph: choosing among them, and speaking of them together.

use sdfg_ir::{Diagnostic, Instance, NameMap, Prim, Program, UNSUPPORTED, listed};

use crate::snapshot::Checked;
use crate::symbols::UnknownSymbol;
use crate::{Snapshot, Source};

pub(crate) fn check_choice(parameters: &NameMap<Vec<Prim>>, chosen: &Instance) -> Result<(), UnknownSymbol> {
    for (name, prim) in &chosen.0 {
        let why = match parameters.get(name) {
            Some(types) if types.contains(prim) => continue,
            Some(types) => format!("it is one of {}", listed(types)),
            None if parameters.is_empty() => "the graph is not generic".into(),
            None => format!("the graph's type parameters are {}", listed(parameters.keys())),
        };
        return Err(UnknownSymbol(format!("cannot set `{name}` to `{prim}`: {why}")));
    }
    Ok(())
}

pub(crate) fn findings(
    graphs: &[Checked],
    source: &Source,
    mut find: impl FnMut(&Checked) -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let all = graphs.iter().map(|graph| (&graph.instance, find(graph))).collect();
    Instance::merge_findings(all, |at| source.range(at))
}

impl Snapshot {
    /// A graph that is not generic has one, without types.
    pub fn instances(&self) -> impl Iterator<Item = (&Instance, &Program)> {
        self.graphs().iter().map(|graph| (&graph.instance, &graph.program))
    }

    /// For what holds one graph of fixed types, as JSON does.
    pub(crate) fn refuse_generic(&self) -> Result<(), Vec<Diagnostic>> {
        let Some((instance, program)) = self.instances().next().filter(|_| self.is_generic()) else { return Ok(()) };
        let flags: Vec<_> = instance.0.iter().map(|(name, prim)| format!("-D {name}={prim}")).collect();
        let error = Diagnostic::new(&UNSUPPORTED, program[program.root].origin, "DaCe has no generic graphs");
        Err(vec![error.help(format!("choose an instance, as with `{}`", flags.join(" ")))])
    }
}
