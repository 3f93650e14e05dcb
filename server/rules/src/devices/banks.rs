//! The memory banks of an FPGA's global arrays.

use sdfg_analysis::fpga::Banks;
use sdfg_ir::{Data, Device, Diagnostic, EdgeId, Generation, Location, Name, NodeKind, Part, Storage, rule};

use super::place::declarations;
use crate::context::{InGraph, InState};
use crate::family::Family;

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

/// Whether the first index of some data of this graph chooses its bank.
pub(super) fn has_bank_index(at: &InGraph, data: &Data) -> bool {
    Banks::of(&at.constants, at.id, data)
        .is_ok_and(|banks| banks.is_some_and(|banks| banks.count() > 1 && fits(at, data, &banks)))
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
    let banks = match Banks::of(&at.constants, at.id, data) {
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
    let message = match Banks::of(&at.constants, outermost.graph, outermost.data).ok()? {
        Some(all)
            if all.is_hbm == banks.is_hbm
                && all.range.start <= banks.range.start
                && banks.range.end <= all.range.end =>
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
