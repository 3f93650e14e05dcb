//! Copies that a device cannot make.

use rustc_hash::FxHashSet;
use sdfg_analysis::{Reason, Resolved};
use sdfg_ir::poly::Poly;
use sdfg_ir::{
    Data, DataKind, Device, Diagnostic, Edge, EdgeId, Location, Name, NodeId, NodeKind, Part, Rule, Storage, Subset,
    rule,
};

use super::banks::has_bank_index;
use super::place::{Place, explain_runner, explain_storage, is_on_chip, main_memory};
use super::widths::{INDIVISIBLE_WIDTH, gearbox, indivisible, lane};
use crate::context::{InGraph, InState};
use crate::differences::{always_differ, can_differ};
use crate::family::Family;

pub(crate) static FAMILY: Family =
    Family { title: "Copies", rules: &[&ILLEGAL_COPY, &FPGA_HOST_COPY, &FPGA_LOCAL_COPY, &INDIVISIBLE_WIDTH], check };

rule! {
    /// No device can make a copy between these two storages, from where it stands.
    ///
    /// Only the host copies between its own memory and a device's global memory, and it cannot resolve conflicts on the
    /// way. Memory on a chip (`GPU_Shared`, `FPGA_Local`) is filled and drained within a kernel, through global memory.
    /// Nothing copies directly between a GPU and an FPGA.
    ILLEGAL_COPY = "illegal-copy", Error
}

rule! {
    /// The host copies to or from an FPGA with gaps between the elements, or between different types.
    ///
    /// Such a copy moves one block of bytes. Its types may differ only in their vector widths. Gather or convert the
    /// elements in a transient of the host first.
    FPGA_HOST_COPY = "fpga-host-copy", Error
}

rule! {
    /// A copy within an FPGA kernel resolves conflicts, or uses a shift register as if it were an array.
    ///
    /// Only tasklets read a shift register, and a copy into one has one dimension. To accumulate, use a map whose tasklet
    /// writes with conflict resolution.
    FPGA_LOCAL_COPY = "fpga-local-copy", Error
}

struct End<'a> {
    name: &'a Name,
    data: &'a Data,
    storage: Resolved<Storage>,
    subset: Option<&'a Subset>,
}

struct Transfer<'a> {
    at: &'a InGraph<'a>,
    edge: &'a Edge,
    /// The end in the innermost scope, where the copy is made.
    place: Place,
    ends: [End<'a>; 2],
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let is_elsewhere = |name: &Name| {
        at.facts.storage(at.id, name).and_then(|it| it.value.owner()).is_some_and(|it| it != Device::Host)
    };
    let has_device_data = at.graph.data.keys().any(is_elsewhere);
    let states = || at.states.iter().filter(|state| state.has_sound_scopes && has_device_data);
    let mut in_kernels = FxHashSet::default();
    for state in states() {
        let on_device = state.nodes().filter(|(id, _)| Place::of(at, state, *id).device(at) != Some(Device::Host));
        in_kernels.extend(on_device.filter_map(|(_, node)| Some(&node.access()?.data)));
    }
    for state in states() {
        let copies = state.edges().filter_map(|(id, _)| Transfer::along(at, state, id));
        found.extend(copies.filter_map(|copy| copy.mistake(&in_kernels)));
    }
    for state in &at.states {
        found.extend(state.nodes().filter_map(|(id, _)| gearbox(at, state, id)));
    }
}

impl<'a> Transfer<'a> {
    /// `None` unless the edge is the innermost of a path between two access nodes.
    fn along(at: &'a InGraph<'a>, state: &InState<'a>, id: EdgeId) -> Option<Self> {
        let (from, to, edge) = (state.state.source(id), state.state.destination(id), &state.state.flow[id]);
        let is_outer = matches!(state.node(from).kind, NodeKind::Exit { .. }) || state.node(to).scope().is_some();
        let moved = edge.memlet.data.as_ref().filter(|_| !is_outer && !state.is_alias(id))?;
        let end = |node: NodeId| {
            let (name, data) = state.data_at(node)?;
            let subset = if name == moved { &edge.memlet.subset } else { &edge.memlet.other_subset };
            let subset = subset.as_ref().filter(|subset| subset.rank() == data.rank());
            Some(End { name, data, storage: at.facts.storage(at.id, name)?, subset })
        };
        let (source, destination) = state.paths.ends(state.state, id);
        let place = Place::of(at, state, if from == source { source } else { destination });
        Some(Self { at, edge, place, ends: [end(source)?, end(destination)?] })
    }

    fn report(&self, rule: &'static Rule, location: impl Into<Location>, message: String, help: &str) -> Diagnostic {
        let diagnostic = Diagnostic::new(rule, location, message).help(help);
        let diagnostic =
            self.ends.iter().fold(diagnostic, |it, end| explain_storage(it, end.name, end.data, &end.storage));
        match self.place.runner(self.at) {
            Some(runner) => explain_runner(diagnostic, self.at, Some(self.place), runner),
            None => diagnostic,
        }
    }

    fn mistake(&self, in_kernels: &FxHashSet<&Name>) -> Option<Diagnostic> {
        let owners = self.ends.each_ref().map(|end| end.storage.value.owner());
        match self.place.device(self.at)? {
            Device::Host => match self.ends.iter().find(|end| is_on_chip(&end.storage.value)) {
                // A transient that no kernel uses cannot even be allocated, which is reported.
                Some(end) => (in_kernels.contains(end.name) || !end.data.transient).then(|| self.outside_kernel(end)),
                None if owners.contains(&Some(Device::Fpga)) => {
                    self.between_devices(owners).or_else(|| self.host_copy()).or_else(|| self.widths())
                }
                None => self.between_devices(owners),
            },
            Device::Fpga if owners.contains(&Some(Device::Fpga)) => {
                match self.ends.iter().find(|end| is_on_host(end)) {
                    Some(end) => self.inside_kernel(end),
                    None => self.local_copy().or_else(|| self.widths()),
                }
            }
            _ => None,
        }
    }

    fn outside_kernel(&self, End { name, storage, .. }: &End) -> Diagnostic {
        let message =
            format!("host code cannot copy to or from `{name}`, as `{}` exists only within a kernel", storage.value);
        let global = main_memory(storage.value.owner().unwrap_or(Device::Host));
        self.report(
            &ILLEGAL_COPY,
            self.edge.origin,
            message,
            &format!("let the kernel copy between it and data in `{global}`"),
        )
    }

    fn inside_kernel(&self, End { name, data, storage, .. }: &End) -> Option<Diagnostic> {
        // Any use of a host array in a kernel is reported, and a scalar that lives in the kernel or is passed is a value.
        let is_value =
            data.is_scalar() && (data.transient && storage.reason != Reason::Declared || self.ends[0].name == *name);
        let is_reported = !data.is_scalar() && storage.value != Storage::CpuPinned;
        (!is_value && !is_reported).then(|| {
            let message = format!("FPGA code cannot copy to or from `{name}`, which is in `{}`", storage.value);
            let help = "copy between it and `FPGA_Global` in a state of the host, whose `is_FPGA_kernel` is false";
            self.report(&ILLEGAL_COPY, self.edge.origin, message, help)
        })
    }

    fn between_devices(&self, owners: [Option<Device>; 2]) -> Option<Diagnostic> {
        let [Some(from), Some(to)] = owners else { return None };
        if from != to && ![from, to].contains(&Device::Host) {
            let message = format!("nothing copies directly from the {from} to the {to}");
            return Some(self.report(&ILLEGAL_COPY, self.edge.origin, message, "copy through a transient of the host"));
        }
        (from != to && self.edge.memlet.wcr.is_some()).then(|| {
            let message = format!("a copy from the {from} to the {to} cannot resolve conflicts");
            let help = format!("copy to a transient in `{}`, and accumulate from there", main_memory(to));
            self.report(&ILLEGAL_COPY, self.edge.origin.part(Part::Wcr), message, &help)
        })
    }

    fn host_copy(&self) -> Option<Diagnostic> {
        if let Some((End { name, .. }, subset)) =
            self.ends.iter().find_map(|end| Some((end, end.subset.filter(|_| self.has_gaps(end))?)))
        {
            let message =
                format!("`{name}[{subset}]` has gaps, but the host copies only whole blocks of an FPGA's memory");
            let help = "copy a contiguous range, or gather the elements in a transient first";
            return Some(self.report(&FPGA_HOST_COPY, self.edge.origin.part(Part::Subset), message, help));
        }
        let [from, to] = &self.ends;
        let differ = lane(&from.data.dtype).prim()? != lane(&to.data.dtype).prim()?;
        differ.then(|| {
            let message = format!(
                "the host cannot convert `{}` to `{}` while it copies an FPGA's memory",
                from.data.dtype, to.data.dtype
            );
            self.report(
                &FPGA_HOST_COPY,
                self.edge.origin,
                message,
                "give both the same element type, or convert on the host",
            )
        })
    }

    /// Whether the elements of its subset are sure not to lie side by side, within each bank.
    fn has_gaps(&self, End { data, subset, .. }: &End) -> bool {
        let Some(subset) = subset.filter(|_| data.kind == DataKind::Array) else { return false };
        let fold = |poly: Poly<Name>| self.at.constants.folded(self.at.id, &poly);
        let dimensions = subset.0.iter().zip(&data.strides).skip(has_bank_index(self.at, data).into());
        let measure = |(range, stride): (&sdfg_ir::Range, _)| {
            Some((fold(range.count()?), fold(Poly::of_names(&range.step)?), fold(Poly::of_names(stride)?)))
        };
        let Some(mut axes) = dimensions.map(measure).collect::<Option<Vec<_>>>() else { return false };
        axes.retain(|(count, ..)| !count.is(1));
        if axes.iter().any(|(_, step, _)| always_differ(step, &1.into())) {
            return true;
        }
        // Each axis must start where those within it end. A stride that is a symbol of its own may be anything.
        let is_open = |stride: &Poly<Name>| {
            stride.any_variable(|name| !data.shape.iter().filter_map(Poly::of_names).any(|it| it.mentions(name)))
        };
        let mut reach = Poly::from(1);
        while let Some(next) = axes.iter().position(|(_, _, stride)| !can_differ(stride, &reach)) {
            reach = reach * axes.remove(next).0;
        }
        let is_sure =
            |(_, _, stride): &(_, _, Poly<Name>)| !is_open(stride) && (reach.is(1) || always_differ(stride, &reach));
        !axes.is_empty() && axes.iter().all(is_sure)
    }

    fn local_copy(&self) -> Option<Diagnostic> {
        let [from, to] = &self.ends;
        if self.edge.memlet.wcr.is_some() {
            let (message, help) =
                ("a copy within an FPGA kernel cannot resolve conflicts", "accumulate with a tasklet in a map");
            return Some(self.report(&FPGA_LOCAL_COPY, self.edge.origin.part(Part::Wcr), message.into(), help));
        }
        if from.storage.value == Storage::FpgaShiftRegister {
            let message = format!("a copy cannot read the shift register `{}`", from.name);
            return Some(self.report(&FPGA_LOCAL_COPY, self.edge.origin, message, "read its elements with a tasklet"));
        }
        let ranges = self.edge.memlet.subset.iter().flat_map(|subset| &subset.0);
        let rank = ranges.filter(|range| at_least_two(self.at, range)).count();
        (to.storage.value == Storage::FpgaShiftRegister && rank > 1).then(|| {
            let message =
                format!("this copy writes {rank} dimensions into the shift register `{}`, which takes one", to.name);
            let diagnostic =
                self.report(&FPGA_LOCAL_COPY, self.edge.origin.part(Part::Subset), message, "copy one row at a time");
            // DaCe takes a block without gaps for one long row.
            if self.ends.iter().any(|end| self.has_gaps(end)) { diagnostic } else { diagnostic.as_warning() }
        })
    }

    fn widths(&self) -> Option<Diagnostic> {
        let message = indivisible(self.at, self.ends.each_ref().map(|end| (end.name, end.data)))?;
        Some(self.report(&INDIVISIBLE_WIDTH, self.edge.origin, message, "go through a width that divides both"))
    }
}

fn at_least_two(at: &InGraph, range: &sdfg_ir::Range) -> bool {
    at.constants.count(at.id, range).is_none_or(|count| count > 1)
}

fn is_on_host(end: &End) -> bool {
    end.storage.value.owner() == Some(Device::Host) || end.storage.value == Storage::CpuPinned
}
