//! Storage against the schedule of the code that touches it.

use rustc_hash::FxHashSet;
use sdfg_analysis::names::{self, Use};
use sdfg_analysis::{Reason, Resolved, Runner};
use sdfg_ir::{
    BlockId, DType, Data, Device, Diagnostic, EdgeId, ExprKind, Location, Name, Node, NodeId, NodeKind, Operation,
    Part, Storage, rule,
};

use crate::context::{InGraph, InState, describe};
use crate::registry::Family;

pub(crate) static FAMILY: Family =
    Family { title: "Storage and schedules", rules: &[&INACCESSIBLE_STORAGE, &AMBIGUOUS_SCHEDULE], check };

rule! {
    /// Code reads or writes memory that its device cannot reach.
    ///
    /// A GPU map cannot touch `CPU_Heap`, nor host code `GPU_Global`, at any depth of nested graphs. Change the storage
    /// or the schedule, or copy the data first. A kernel gets scalars by value, and a host tasklet may pass on a pointer
    /// to device memory. [Types](types.md) has the table, and says how `Default` resolves.
    INACCESSIBLE_STORAGE = "inaccessible-storage", Error
}

rule! {
    /// A `Default` schedule follows the storage of the arrays that it moves, and they disagree.
    ///
    /// Copy the arrays to one device, or declare the schedule.
    AMBIGUOUS_SCHEDULE = "ambiguous-schedule", Error
}

struct Checker<'a, 'f> {
    at: &'a InGraph<'a>,
    found: &'f mut Vec<Diagnostic>,
    /// Data is reported once for each kernel, or each block of host code.
    reported: FxHashSet<(BlockId, Option<sdfg_ir::Origin>, Name)>,
}

struct Touch<'a> {
    name: &'a Name,
    writes: bool,
    location: Location,
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let mut checker = Checker { at, found, reported: FxHashSet::default() };
    for state in at.states.iter().filter(|state| crate::structure::has_sound_scopes(state)) {
        state.nodes().for_each(|(id, node)| checker.node(state, id, node));
    }
    for control in at.controls() {
        // Conditions run outside a state, even one that is an FPGA kernel.
        let runner = at.facts.graph_runner(at.id);
        control.names(&mut |usage, name, _| {
            if usage == Use::Read {
                checker.touch(control.block, runner, Touch { name, writes: false, location: control.location.clone() });
            }
        });
    }
}

impl Checker<'_, '_> {
    fn node(&mut self, state: &InState, id: NodeId, node: &Node) {
        self.found.extend(ambiguous_schedule(self.at, state, id, node));
        let runner = self.at.facts.runner(state.block, state.scopes.parent(id));
        let on_host = runner.is_some_and(|runner| runner.device == Some(Device::Host));
        let inputs = state.state.in_edges(id).into_iter().map(|edge| (edge, false));
        let edges = inputs.chain(state.state.out_edges(id).into_iter().map(|edge| (edge, true)));
        let subscripted = std::cell::LazyCell::new(|| subscripted_names(node));
        for (edge, writes) in edges {
            let location = state.state.flow[edge].origin.part(Part::Data);
            let touched = match &node.kind {
                NodeKind::Tasklet(_) if !on_host => state.data_on(edge),
                NodeKind::Library(_) if !on_host => state.data_on(edge),
                NodeKind::Tasklet(_) => state.data_on(edge).filter(|(name, _)| {
                    self.at.facts.storage(self.at.id, name).is_some_and(|found| !Device::Host.can_access(&found.value))
                        && dereferences(state, node, edge, writes, &subscripted)
                }),
                NodeKind::Entry(_) if !writes && gives_bound(state, edge) => state.data_on(edge),
                // A copy between devices is the host's work. In a kernel, its inner end makes it the kernel's.
                NodeKind::Access(_) if !on_host && !state.is_alias(edge) => {
                    let (source, destination) = state.paths.ends(state.state, edge);
                    state.data_at(if writes { destination } else { source })
                }
                _ => None,
            };
            if let Some((name, _)) = touched {
                self.touch(state.block, runner, Touch { name, writes, location });
            }
        }
    }

    fn touch(&mut self, block: BlockId, runner: Option<&Runner>, touch: Touch) {
        let Touch { name, writes, location } = touch;
        let at = self.at;
        let (Some(runner), Some(data)) = (runner, at.graph.find_data(name)) else { return };
        let (Some(device), Some(storage)) = (runner.device, at.facts.storage(at.id, name)) else { return };
        let by_value = device != Device::Host && data.is_scalar() && (!writes || device == Device::Fpga);
        if device.can_access(&storage.value)
            || by_value
            || at.graph.constants.contains_key(name)
            || !self.reported.insert((block, runner.scope.as_ref().map(|(origin, _)| *origin), name.clone()))
        {
            return;
        }
        let verb = if writes { "write" } else { "read" };
        let code = match &runner.scope {
            Some((_, schedule)) => format!("a `{}` scope", schedule.value),
            None => format!("{device} code"),
        };
        let message = format!("{code} cannot {verb} `{name}`, which is in `{}`", storage.value);
        let diagnostic =
            explain_storage(Diagnostic::new(&INACCESSIBLE_STORAGE, location, message), name, data, &storage);
        let help = match device {
            Device::Host => format!("copy `{name}` to the host first, or move this into a kernel"),
            Device::Gpu => format!("store `{name}` in `GPU_Global`, or copy it there first"),
            Device::Fpga => format!("store `{name}` in `FPGA_Global`, or copy it there first"),
        };
        self.found.push(explain_runner(diagnostic, runner).help(help));
    }
}

/// Points to the declaration, and to whatever decided the storage.
pub(crate) fn explain_storage(
    diagnostic: Diagnostic,
    name: &Name,
    data: &Data,
    storage: &Resolved<Storage>,
) -> Diagnostic {
    let because = if storage.reason == Reason::Declared { String::new() } else { format!(", {}", storage.reason) };
    let diagnostic =
        diagnostic.label(data.origin.part(Part::Storage), format!("`{name}` is in `{}`{because}", storage.value));
    storage
        .reason
        .location()
        .into_iter()
        .fold(diagnostic, |diagnostic, at| diagnostic.label(at, "this decides its storage"))
}

/// Points to the scope that moved execution to a device, and to whatever decided its schedule.
pub(crate) fn explain_runner(diagnostic: Diagnostic, runner: &Runner) -> Diagnostic {
    let Some((scope, schedule)) = &runner.scope else { return diagnostic };
    let because = if schedule.reason == Reason::Declared { String::new() } else { format!(", {}", schedule.reason) };
    let diagnostic =
        diagnostic.label(scope.part(Part::Schedule), format!("this scope is `{}`{because}", schedule.value));
    schedule
        .reason
        .location()
        .into_iter()
        .fold(diagnostic, |diagnostic, at| diagnostic.label(at, "this decides its schedule"))
}

fn ambiguous_schedule(at: &InGraph, state: &InState, id: NodeId, node: &Node) -> Option<Diagnostic> {
    let other = at.facts.dissenting_operand(state.block, id)?;
    // A library node that is not known may be a copy between devices.
    if matches!(&node.kind, NodeKind::Library(library) if library.operation == Operation::Other) {
        return None;
    }
    let first = at.facts.schedule(state.block, id);
    let message = format!(
        "the schedule of {} could be `{}`, {}, or `{}`, {}",
        describe(node).trim_start_matches("the entry of "),
        first.value,
        first.reason,
        other.value,
        other.reason
    );
    let diagnostic = Diagnostic::new(&AMBIGUOUS_SCHEDULE, node.origin.part(Part::Schedule), message);
    let diagnostic = [&first, other].into_iter().fold(diagnostic, |diagnostic, wish| match wish.reason.location() {
        Some(location) => diagnostic.label(location, format!("this asks for `{}`", wish.value)),
        None => diagnostic,
    });
    Some(diagnostic.help("copy the arrays to one device"))
}

fn gives_bound(state: &InState, edge: EdgeId) -> bool {
    state.state.flow[edge].destination_connector.as_ref().is_some_and(|connector| !connector.starts_with("IN_"))
}

/// Whether a tasklet gets an element, or indexes the pointer that it gets.
fn dereferences(state: &InState, node: &Node, edge: EdgeId, writes: bool, subscripted: &FxHashSet<Name>) -> bool {
    let edge = &state.state.flow[edge];
    let (connector, declared) =
        if writes { (&edge.source_connector, &node.outputs) } else { (&edge.destination_connector, &node.inputs) };
    let Some(connector) = connector else { return false };
    let is_pointer = matches!(declared.get(connector), Some(Some(DType::Pointer(_))));
    let count = edge.memlet.subset.as_ref().and_then(|subset| subset.element_count());
    subscripted.contains(connector) || !is_pointer && !edge.memlet.dynamic && count.is_some_and(|count| count.is(1))
}

fn subscripted_names(node: &Node) -> FxHashSet<Name> {
    let mut found = FxHashSet::default();
    if let NodeKind::Tasklet(tasklet) = &node.kind {
        names::for_each_expr(&tasklet.code, |expr| {
            expr.walk(&mut |inner| {
                if let ExprKind::Subscript(base, _) = inner.kind() {
                    found.extend(base.as_name().cloned());
                }
            })
        });
    }
    found
}
