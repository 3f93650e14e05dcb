//! The types of `let`s, connectors and symbols that the text leaves out.

use std::collections::HashSet;

use sdfg_analysis::{Paths, Types};
use sdfg_ir::{DType, Data, DataKind, GraphId, NodeId, Part, State, Storage, listed};
use sdfg_syntax::ast::Declaration;
use sdfg_syntax::quoted_name;
use sdfg_text::excerpt::Excerpts;

use super::{Finder, HintKind, Inferred};
use crate::layout::Layout;
use crate::markdown::{Phrase, words};
use crate::ports::{Port, ports};
use crate::scan::{self, between, slice};
use crate::statements;

impl Finder<'_> {
    fn push_type(&mut self, offset: u32, dtype: impl std::fmt::Display, reason: Phrase, can_be_written: bool) {
        self.found.push(Inferred::new(offset, HintKind::Type, format!(": {dtype}"), reason, can_be_written));
    }

    pub(super) fn type_of_let(&mut self, graph: GraphId, declaration: &Declaration, data: &Data) {
        let (None, Some(name)) = (&declaration.dtype, declaration.names.last()) else { return };
        let plain = Data { storage: Storage::Default, ..data.clone() };
        let printed = Excerpts { program: self.program, graph }.data(&"it".into(), &plain);
        let Some((_, described)) = printed.split_once("it: ").filter(|_| data.dtype != DType::Void) else { return };
        let dtype = described.split(" @").next().unwrap_or_default();
        let reason = words("A `let` without a type has that of its value");
        self.push_type(name.range.end, dtype, reason, is_plain(&data.dtype));
    }

    pub(super) fn connectors(&mut self, graph: GraphId, paths: &Paths, state: &State, id: NodeId, outer: &Types) {
        let node = &state.flow[id];
        let types = std::cell::LazyCell::new(|| outer.in_node(state, id));
        for Port { edge, connector, memlet, is_input } in ports(state, id) {
            let Some(name) = connector.cloned() else { continue };
            let (connectors, part) = match is_input {
                true => (&node.inputs, Part::InConnector(name.clone())),
                false => (&node.outputs, Part::OutConnector(name.clone())),
            };
            let is_untyped = connectors.get(&name) == Some(&None) && self.says(node.origin, part.clone());
            let Some(dtype) = is_untyped.then(|| types.of_name(&name)).flatten() else { continue };
            let reason = match &memlet.data {
                Some(data) => words("A connector without a type follows its data, ").code(data),
                None => words("A connector without a type follows the one that feeds it"),
            };
            // A type would turn a stream, or an element that may not be written, into a plain value.
            let data = memlet.data.as_ref().and_then(|data| self.program[graph].find_data(data));
            let is_value =
                !memlet.dynamic && data.is_some_and(|it| matches!(it.kind, DataKind::Scalar | DataKind::Array));
            // What goes straight to other code has no memory to point to.
            let (source, destination) = paths.ends(state, edge);
            let is_stored = state.flow[if is_input { source } else { destination }].access().is_some();
            let offset = self.snapshot.source().range(&node.origin.part(part)).end;
            self.push_type(offset, &dtype, reason, is_value && is_stored && is_plain(&dtype));
        }
    }

    /// At the first `set` of each. No type can be written there.
    pub(super) fn assigned_symbols<'t>(&mut self, id: GraphId, types: &impl std::ops::Deref<Target = Types<'t>>) {
        let (graph, source) = (&self.program[id], self.snapshot.source());
        let transitions = self.program.regions(id).flat_map(|region| &region.transitions);
        let assigned = transitions.flat_map(|it| it.assignments.iter().map(|(name, _)| (it.origin, name)));
        let undeclared = assigned.filter(|(_, name)| !graph.symbols.contains_key(*name));
        let placed =
            undeclared.map(|(origin, name)| (source.range(&origin.part(Part::Assignment(name.clone()))), name));
        let (mut placed, mut seen) = (Vec::from_iter(placed), HashSet::new());
        placed.sort();
        for (range, name) in placed.into_iter().filter(|(_, name)| seen.insert(*name)) {
            let written = quoted_name(name);
            let is_shown = self.is_shown(range) && slice(source.text(), range).starts_with(&*written);
            if let Some(dtype) = is_shown.then(|| types.of_name(name)).flatten() {
                let reason = words("A symbol that nothing declares has the type of its first value");
                self.push_type(range.start + written.len() as u32, dtype, reason, false);
            }
        }
    }

    /// As one declaration at the start of the entry graph.
    pub(super) fn shape_symbols(&mut self) -> Option<()> {
        let (graph, source) = (&self.program[self.program.root], self.snapshot.source());
        let names = graph.symbols.iter().filter(|(_, symbol)| symbol.origin == graph.origin);
        let names = Some(listed(names.map(|(name, _)| quoted_name(name)))).filter(|names| !names.is_empty())?;
        let written = statements::graphs(self.file).find(|it| it.name.range == source.range(&graph.origin.into()));
        let written = written.filter(|it| it.broken.is_empty() && !graph.lost_declarations)?;
        let header = written.parameters.iter().map(|it| it.range).chain(written.attributes.iter().map(|it| it.range));
        let end = header.fold(written.name.range.end, |end, part| end.max(part.end));
        let offset = scan::next(source.text(), end, '{').filter(|brace| *brace < written.range.end)? + 1;
        let label = format!("symbol {names}: int64");
        let inserted = written.body.first().map(|first| {
            let separator = Layout::of(source.text(), first.range).separator();
            let shares_line = !slice(source.text(), between(offset, first.range.start)).contains('\n');
            if shares_line { format!(" {label};") } else { separator + &label }
        });
        let reason = words("A name in a shape that nothing declares is an `int64` symbol");
        self.found.push(Inferred { inserted, ..Inferred::new(offset, HintKind::Type, label, reason, false) });
        Some(())
    }
}

/// Whether it is displayed as the text writes it.
fn is_plain(dtype: &DType) -> bool {
    match dtype {
        DType::Pointer(element) => element.prim().is_some(),
        other => other.prim().is_some(),
    }
}
