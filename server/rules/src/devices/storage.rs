//! Storage against the schedule of the code that touches it.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names::Use;
use sdfg_analysis::{Reason, Resolved, Runner};
use sdfg_ir::{
    DType, Data, Device, Diagnostic, EdgeId, Fix, Location, Name, Node, NodeId, NodeKind, Operation, Origin, Part,
    Schedule, Severity, rule,
};

use super::fixes;
use super::place::{Place, declarations, explain_runner, explain_storage, main_memory};
use crate::context::{InGraph, InState, subscripts};
use crate::family::Family;
use crate::side::{Side, edges_at, gives_bound};
use crate::wording::{FURTHER_PLACES, describe};

pub(crate) static FAMILY: Family =
    Family { title: "Storage and schedules", rules: &[&INACCESSIBLE_STORAGE, &AMBIGUOUS_SCHEDULE], check };

rule! {
    /// Code reads or writes memory that its device cannot reach.
    ///
    /// A GPU map cannot touch `CPU_Heap`, nor host code `GPU_Global`, at any depth of nested graphs. Change the storage
    /// or the schedule, or copy the data first. A kernel gets scalars by value, so it can read those of the host but
    /// not write them. A host tasklet may pass on a pointer to device memory. [Types](types.md) has
    /// the table, and says how `Default` resolves.
    ///
    /// It is a warning in a `GPU_Persistent` kernel, where DaCe's own transformation leaves host data behind, and for a
    /// copy within a kernel of data whose storage nothing declares. Both work only where the GPU sees host memory.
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
    /// Where in `found` the message for each kernel or declared host map is, and for each container that other host code touches.
    reported: FxHashMap<(Origin, bool), usize>,
    /// The containers that each of those messages has named.
    named: FxHashSet<(usize, Name)>,
    misdeclared: FxHashSet<Origin>,
}

struct Access<'n> {
    name: &'n Name,
    writes: bool,
    is_copy: bool,
    location: Location,
    /// `None` in control flow.
    place: Option<Place>,
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let mut checker = Checker {
        at,
        found,
        reported: FxHashMap::default(),
        named: FxHashSet::default(),
        misdeclared: FxHashSet::default(),
    };
    for state in at.states.iter().filter(|state| state.has_sound_scopes) {
        for (id, node) in state.nodes() {
            checker.node(state, id, node);
            lost_scalars(at, state, id, checker.found);
        }
    }
    for control in at.controls() {
        // Conditions run outside a state, even one that is an FPGA kernel.
        let runner = at.facts.graph_runner(at.id);
        control.names(&mut |usage, name, _| {
            if usage == Use::Read {
                let location = control.location.clone();
                checker.touch(runner, Access { name, writes: false, is_copy: false, location, place: None });
            }
        });
    }
}

impl<'a> Checker<'a, '_> {
    fn node(&mut self, state: &InState<'a>, id: NodeId, node: &Node) {
        self.found.extend(ambiguous_schedule(self.at, state, id, node));
        let place = Place::of(self.at, state, id);
        let runner = place.runner(self.at);
        let on_host = runner.is_some_and(|runner| runner.device == Some(Device::Host));
        let own_runner = library_runner(node).filter(|_| on_host);
        let subscripted = std::cell::LazyCell::new(|| subscripted_names(node));
        for (edge, side) in edges_at(state.state, id) {
            let writes = side == Side::Output;
            let location = state.state.flow[edge].origin.part(Part::Data);
            let touched = match &node.kind {
                NodeKind::Tasklet(_) | NodeKind::Library(_) if !on_host || own_runner.is_some() => state.data_on(edge),
                NodeKind::Tasklet(_) => state.data_on(edge).filter(|(name, _)| {
                    self.at.facts.storage(self.at.id, name).is_some_and(|found| !Device::Host.can_access(&found.value))
                        && dereferences(state, node, edge, side, &subscripted)
                }),
                NodeKind::Entry(_) if !writes && gives_bound(&state.state.flow[edge]) => state.data_on(edge),
                // A copy between devices is the host's work. In a kernel, its inner end makes it the kernel's.
                NodeKind::Access(_) if !on_host && !state.is_alias(edge) => {
                    let (source, destination) = state.paths.ends(state.state, edge);
                    state.data_at(if writes { destination } else { source })
                }
                _ => None,
            };
            if touched.is_none() && on_host && matches!(node.kind, NodeKind::Tasklet(_)) {
                let diagnostic = misdeclared(self.at, state, id, edge, side);
                self.found.extend(diagnostic.filter(|(data, _)| self.misdeclared.insert(*data)).map(|it| it.1));
            }
            if let Some((name, _)) = touched {
                let access = Access { name, writes, is_copy: node.access().is_some(), location, place: Some(place) };
                self.touch(own_runner.as_ref().or(runner), access);
            }
        }
    }

    fn touch(&mut self, runner: Option<&Runner>, Access { name, writes, is_copy, location, place }: Access) {
        let at = self.at;
        let (Some(runner), Some(data)) = (runner, at.graph.find_data(name)) else { return };
        let (Some(device), Some(storage)) = (runner.device, at.facts.storage(at.id, name)) else { return };
        let by_value = device != Device::Host && (data.is_scalar() || at.graph.constants.contains_key(name));
        if device.can_access(&storage.value) || by_value {
            return;
        }
        // DaCe accepts both: its persistent kernels take in host code with its data, and forks redefine such copies.
        let is_persistent =
            runner.scope.as_ref().is_some_and(|(_, schedule)| schedule.value == Schedule::GpuPersistent);
        let is_open = is_persistent || is_copy && device == Device::Gpu && !is_declared(at, name);
        let severity = if is_open { Severity::Warning } else { Severity::Error };
        let scope = runner.scope.as_ref().map(|(scope, _)| *scope);
        let subject = scope.or_else(|| kept_on_host(at, place?)).unwrap_or(data.origin);
        let index = *self.reported.entry((subject, is_open)).or_insert(self.found.len());
        let is_new = self.named.insert((index, name.clone()));
        if let Some(first) = self.found.get_mut(index) {
            let is_shown = is_new && first.related.len() < FURTHER_PLACES;
            return first
                .related
                .extend(is_shown.then(|| (location, format!("`{name}` is in `{}` too", storage.value))));
        }
        let code = match &runner.scope {
            Some((_, schedule)) => format!("a `{}` scope", schedule.value),
            None => format!("{device} code"),
        };
        let verb = if writes { "write" } else { "read" };
        let message = format!("{code} cannot {verb} `{name}`, which is in `{}`", storage.value);
        let fixes = fixes::for_access(at, place, runner, name, &storage.value);
        let diagnostic = Diagnostic { severity, fixes, ..Diagnostic::new(&INACCESSIBLE_STORAGE, location, message) };
        let diagnostic = explain_storage(diagnostic, name, data, &storage);
        let help = match device {
            Device::Host => format!("copy `{name}` to the host first, or move this into a kernel"),
            _ => format!("store `{name}` in `{}`, or copy it there first", main_memory(device)),
        };
        self.found.push(explain_runner(diagnostic, at, place, runner).help(help));
    }
}

/// DaCe believes a nested graph that declares host data to be on a device, and refuses a tasklet that uses an element.
fn misdeclared(at: &InGraph, state: &InState, id: NodeId, edge: EdgeId, side: Side) -> Option<(Origin, Diagnostic)> {
    let (name, data) = state.data_on(edge).filter(|(_, data)| !Device::Host.can_access(&data.storage))?;
    let actual = at.facts.storage(at.id, name).filter(|actual| Device::Host.can_access(&actual.value))?;
    let mut maps = state.scopes.outward(state.scopes.parent(id)).filter_map(|entry| state.node(entry).scope());
    if maps.any(|map| map.schedule == Schedule::Default)
        || !dereferences(state, state.node(id), edge, side, &FxHashSet::default())
    {
        return None;
    }
    let message = format!("host code uses `{name}`, which is declared to be in `{}`", data.storage);
    let diagnostic = Diagnostic::new(&INACCESSIBLE_STORAGE, state.state.flow[edge].origin.part(Part::Data), message)
        .help(format!("declare it in `{}`, where it really is", actual.value))
        .fix(Fix { is_safe: true, ..fixes::store(name, data, actual.value.clone()) });
    Some((data.origin, explain_storage(diagnostic, name, data, &actual)))
}

/// The outermost map or library node, if the graph itself says that the host runs it.
fn kept_on_host(at: &InGraph, place: Place) -> Option<Origin> {
    let scheduled =
        place.outward(at).filter(|it| matches!(it.node(at).kind, NodeKind::Entry(_) | NodeKind::Library(_)));
    let outermost = scheduled.last().filter(|it| at.facts.schedule(it.block, it.node).reason == Reason::Declared)?;
    Some(outermost.node(at).origin)
}

/// What runs a library node outside any kernel, where its implementation says so. Others may copy their operands.
fn library_runner(node: &Node) -> Option<Runner> {
    let NodeKind::Library(library) = &node.kind else { return None };
    match (library.implementation.as_deref()?, &library.schedule) {
        _ if library.operation == Operation::Other => None,
        ("MKL" | "OpenBLAS" | "OpenMP", _) => Some(Runner { device: Some(Device::Host), scope: None }),
        ("pure", Schedule::GpuDevice) => {
            let schedule = Resolved { value: Schedule::GpuDevice, reason: Reason::Declared };
            Some(Runner { device: Some(Device::Gpu), scope: Some((node.origin, schedule)) })
        }
        _ => None,
    }
}

/// Whether the storage goes back to a declaration, through views and outer graphs.
fn is_declared(at: &InGraph, name: &Name) -> bool {
    declarations(at, name).last().is_some_and(|outermost| outermost.storage.reason == Reason::Declared)
}

/// A kernel gets a scalar of the host by value, so what it writes there never arrives.
fn lost_scalars(at: &InGraph, state: &InState, id: NodeId, found: &mut Vec<Diagnostic>) {
    let place = Place::of(at, state, id);
    let (Some(exit), Some(kernel)) = (state.scopes.exit(id), place.launched(at)) else { return };
    for edge in state.state.out_edges(exit) {
        let (first, target) = (state.paths.first(edge), state.state.destination(edge));
        // A nested graph need not write its output, and may use a transient as its own variable.
        let is_sure = !matches!(state.node(state.state.source(first)).kind, NodeKind::Nested(_));
        let matters = |data: &Data| is_sure || !data.transient || !state.state.out_edges(target).is_empty();
        if let Some((name, data)) = state.data_at(target).filter(|(_, data)| data.is_scalar() && matters(data))
            && let Some(storage) = at.facts.storage(at.id, name).filter(|it| it.value.owner() == Some(Device::Host))
            && let Some(device) = kernel.device.filter(|_| state.state.flow[edge].memlet.data.is_some())
        {
            let message = format!("a kernel gets the scalar `{name}` by value, so the host never sees this write");
            let location = state.state.flow[first].origin.part(Part::Data);
            let mut diagnostic = Diagnostic::new(&INACCESSIBLE_STORAGE, location, message)
                .help(format!("write to data in `{}`, and copy that to `{name}`", main_memory(device)));
            diagnostic.fixes = Vec::from_iter(fixes::stage(at, place, name, main_memory(device)));
            let diagnostic = explain_runner(explain_storage(diagnostic, name, data, &storage), at, None, kernel);
            found.push(if is_sure { diagnostic } else { diagnostic.as_warning() });
        }
    }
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
    let fixes = fixes::for_operands(at, Place::of(at, state, id), [&first, other]);
    Some(Diagnostic { fixes, ..diagnostic }.help("copy the arrays to one device"))
}

/// Whether a tasklet gets an element, or indexes the pointer that it gets.
fn dereferences(state: &InState, node: &Node, edge: EdgeId, side: Side, subscripted: &FxHashSet<Name>) -> bool {
    let edge = &state.state.flow[edge];
    let Some(connector) = side.connector(edge) else { return false };
    let is_pointer = matches!(side.connectors(node).get(connector), Some(Some(DType::Pointer(_))));
    let count = edge.memlet.subset.as_ref().and_then(|subset| subset.element_count());
    let is_unbounded =
        edge.memlet.dynamic && edge.memlet.volume.as_ref().is_none_or(|it| matches!(it.as_int(), Some(..=0)));
    subscripted.contains(connector) || !is_pointer && !is_unbounded && count.is_some_and(|count| count.is(1))
}

fn subscripted_names(node: &Node) -> FxHashSet<Name> {
    let NodeKind::Tasklet(tasklet) = &node.kind else { return FxHashSet::default() };
    subscripts(&tasklet.code).into_iter().map(|(name, ..)| name.clone()).collect()
}
