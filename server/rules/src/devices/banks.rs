//! The memory banks of an FPGA's global arrays.

use std::ops::Range;

use sdfg_formats::python::{self, Dialect};
use sdfg_ir::{Data, Device, Diagnostic, EdgeId, Generation, GraphId, Location, Name, NodeKind, Part, Storage, rule};

use super::place::declarations;
use crate::context::{InGraph, InState};
use crate::registry::Family;

pub(crate) static FAMILY: Family =
    Family { title: "Memory banks", rules: &[&INVALID_BANK, &BANK_ACCESS, &BANK_MISMATCH], check };

rule! {
    /// The `location` of an array names no banks of an FPGA's memory, or banks that do not fit its shape.
    ///
    /// `memorytype` is `DDR` or `HBM`, in any case, and needs a `bank`. That is a constant, as in `3`, or a range without a
    /// step, as in `0:4`. An array over several banks has them as its first dimension, and at least one more.
    INVALID_BANK = "invalid-bank", Error
}

rule! {
    /// A memlet of an array over several banks leaves open which bank it uses.
    ///
    /// Each bank is a buffer of its own. So the first index is a constant or the parameter of an unrolled map, and a
    /// tasklet gets one bank only. A copy may span a range of banks without a step.
    BANK_ACCESS = "bank-access", Error
}

rule! {
    /// A nested graph puts an array in other banks than the outer graph does.
    ///
    /// The outermost declaration decides where the array is allocated, so it must name the banks. Those within may repeat
    /// them or leave them out.
    BANK_MISMATCH = "bank-mismatch", Error
}

struct Banks {
    /// `DDR` or `HBM`.
    kind: String,
    range: Range<i64>,
}

impl std::fmt::Display for Banks {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.count() {
            1 => write!(f, "{} bank {}", self.kind, self.range.start),
            _ => write!(f, "{} banks {}:{}", self.kind, self.range.start, self.range.end),
        }
    }
}

impl Banks {
    /// The error is what is wrong, as a clause about the data.
    fn of(at: &InGraph, graph: GraphId, data: &Data) -> Result<Option<Banks>, String> {
        let Some(written) = data.location.get("memorytype") else { return Ok(None) };
        let bank = data.location.get("bank").ok_or("has a `memorytype`, but no `bank`")?;
        let kind = written.to_uppercase();
        if kind != "DDR" && kind != "HBM" {
            return Err(format!("has the `memorytype` `{written}`, which is neither `DDR` nor `HBM`"));
        }
        let value = |text: &str| {
            let parsed = python::expression(text.trim(), Dialect::Symbolic, at.program.generation);
            at.constants
                .value(graph, &parsed.value)
                .ok_or_else(|| format!("has the bank `{bank}`, which is not constant"))
        };
        let range = match bank.split(':').map(value).collect::<Result<Vec<_>, _>>()?[..] {
            [only] => only..only.saturating_add(1),
            [start, end] | [start, end, 1] => start..end,
            _ => return Err(format!("has the banks `{bank}`, but a range of banks has no step")),
        };
        if range.is_empty() || range.start < 0 {
            return Err(format!("has the banks `{bank}`, but needs at least one, counted from 0"));
        }
        Ok(Some(Banks { kind, range }))
    }

    fn count(&self) -> i64 {
        self.range.end - self.range.start
    }
}

/// Whether the first index of some data of this graph chooses its bank.
pub(super) fn has_bank_index(at: &InGraph, data: &Data) -> bool {
    Banks::of(at, at.id, data).is_ok_and(|banks| banks.is_some_and(|banks| banks.count() > 1 && fits(at, data, &banks)))
}

fn fits(at: &InGraph, data: &Data, banks: &Banks) -> bool {
    banks.count() == 1 || data.rank() > 1 && at.constants.value(at.id, &data.shape[0]) == Some(banks.count())
}

fn location_of(data: &Data) -> Location {
    data.origin.part(Part::Property("location".into()))
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let mut has_banks = false;
    for (name, data) in at.graph.data.iter().filter(|(_, data)| data.location.contains_key("memorytype")) {
        let on_fpga = at.facts.storage(at.id, name).is_some_and(|it| it.value.owner() == Some(Device::Fpga));
        // DaCe 2.0 has no FPGAs, and lets a location hold anything.
        if on_fpga || at.program.generation == Generation::One {
            found.extend(declaration(at, name, data, on_fpga));
            has_banks |= on_fpga;
        }
    }
    for state in at.states.iter().filter(|state| has_banks && state.has_sound_scopes) {
        found.extend(state.edges().filter_map(|(id, _)| access(at, state, id)));
    }
}

fn declaration(at: &InGraph, name: &Name, data: &Data, on_fpga: bool) -> Option<Diagnostic> {
    let invalid = |problem: String| Diagnostic::new(&INVALID_BANK, location_of(data), format!("`{name}` {problem}"));
    let banks = match Banks::of(at, at.id, data) {
        Ok(banks) => banks?,
        Err(problem) => return Some(invalid(problem).help("give it `DDR` or `HBM`, and a bank such as `3` or `0:4`")),
    };
    if !fits(at, data, &banks) && !data.shape.iter().any(|extent| extent.has_error()) {
        let count = banks.count();
        let diagnostic = invalid(format!("lies in {count} banks, so its shape must be `[{count}, ...]`"))
            .label(data.origin.part(Part::Shape), format!("it is `[{}]`", sdfg_ir::listed(&data.shape)));
        return Some(diagnostic.help("make the bank its first dimension, before the elements of one bank"));
    }
    let outermost = declarations(at, name).last().filter(|it| on_fpga && it.graph != at.id && !it.data.is_view())?;
    let outer = &outermost.name;
    let message = match Banks::of(at, outermost.graph, outermost.data).ok()? {
        Some(all)
            if all.kind == banks.kind && all.range.start <= banks.range.start && banks.range.end <= all.range.end =>
        {
            return None;
        }
        Some(all) => format!("`{name}` is in {banks}, but it stands for `{outer}`, which is in {all}"),
        None => format!("`{name}` is in {banks}, but it stands for `{outer}`, which names no bank"),
    };
    let diagnostic = Diagnostic::new(&BANK_MISMATCH, location_of(data), message)
        .label(location_of(outermost.data), "the outermost declaration, which decides");
    Some(diagnostic.help("name the banks on the outermost array, and only there"))
}

fn access(at: &InGraph, state: &InState, id: EdgeId) -> Option<Diagnostic> {
    let (from, to, edge) = (state.state.source(id), state.state.destination(id), &state.state.flow[id]);
    let kinds = [from, to].map(|node| &state.node(node).kind);
    let is_tasklet = kinds.iter().any(|kind| matches!(kind, NodeKind::Tasklet(_)));
    let (source, destination) = state.paths.ends(state.state, id);
    let is_innermost = !matches!(kinds, [NodeKind::Exit { .. }, _] | [_, NodeKind::Entry(_)]);
    let copied = state.data_at(source).zip(state.data_at(destination)).filter(|_| is_innermost && !state.is_alias(id));
    let named = state.data_on(id).filter(|_| is_tasklet || copied.is_some())?;
    let other = copied.map(|(source, destination)| if source.0 == named.0 { destination } else { source });
    let sides =
        [(Some(named), &edge.memlet.subset, Part::Subset), (other, &edge.memlet.other_subset, Part::OtherSubset)];
    sides.into_iter().find_map(|(data, subset, part)| {
        let (name, data) = data.filter(|(_, data)| has_bank_index(at, data))?;
        at.facts.storage(at.id, name).filter(|storage| storage.value == Storage::FpgaGlobal)?;
        let range = subset.as_ref().filter(|subset| subset.rank() == data.rank())?.0.first()?;
        let scope = state.scopes.after(state.state, from);
        let varying = |expr| at.constants.varying(at.id, state.block, scope, expr);
        let is_one =
            range.start == range.last || range.count().is_some_and(|count| at.constants.folded(at.id, &count).is(1));
        let (problem, help) = if is_tasklet && !is_one {
            ("a tasklet can use only one bank at a time".into(), "give each bank a connector, or use an unrolled map")
        } else if let Some(symbol) = varying(&range.start).or_else(|| varying(&range.last)) {
            (
                format!("`{symbol}` is not constant"),
                "index the bank by a constant, or by the parameter of an unrolled map",
            )
        } else if !is_one && at.constants.value(at.id, &range.step) != Some(1) {
            ("a range of banks has no step".into(), "copy each bank on its own")
        } else {
            return None;
        };
        let message = format!("`{range}` chooses the banks of `{name}`, but {problem}");
        Some(
            Diagnostic::new(&BANK_ACCESS, edge.origin.part(part), message)
                .label(location_of(data), "its banks")
                .help(help),
        )
    })
}
