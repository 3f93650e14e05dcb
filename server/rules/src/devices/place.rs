//! What lies around a node and behind a name, across nested graphs.

use sdfg_analysis::{Reason, Resolved, Runner};
use sdfg_ir::{BlockId, Data, Device, Diagnostic, GraphId, Name, Node, NodeId, Part, State, Storage};

use crate::context::{InGraph, InState};

/// A node of any graph of the program.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub graph: GraphId,
    pub block: BlockId,
    pub node: NodeId,
}

impl Place {
    pub fn of(at: &InGraph, state: &InState, node: NodeId) -> Self {
        Self { graph: at.id, block: state.block, node }
    }

    /// The node that holds a graph.
    pub fn calling(at: &InGraph, graph: GraphId) -> Option<Self> {
        at.facts.caller(graph).map(|caller| Self { graph: caller.graph, block: caller.state, node: caller.node })
    }

    pub fn state<'a>(self, at: &InGraph<'a>) -> &'a State {
        at.program[self.block].state().expect("a node lies in a state")
    }

    pub fn node<'a>(self, at: &InGraph<'a>) -> &'a Node {
        &self.state(at).flow[self.node]
    }

    pub fn scope(self, at: &InGraph) -> Option<NodeId> {
        at.facts.scopes(self.block).parent(self.node)
    }

    pub fn runner<'a>(self, at: &InGraph<'a>) -> Option<&'a Runner> {
        at.facts.runner(self.block, self.scope(at))
    }

    pub fn device(self, at: &InGraph) -> Option<Device> {
        self.runner(at)?.device
    }

    /// What runs the inside of an entry, if host code launches a kernel there.
    pub fn launched<'a>(self, at: &InGraph<'a>) -> Option<&'a Runner> {
        let inside = at.facts.runner(self.block, Some(self.node))?;
        (self.device(at)? == Device::Host && inside.device? != Device::Host).then_some(inside)
    }

    /// Itself, then the entries and the nested graphs' nodes around it, innermost first.
    pub fn outward(self, at: &InGraph) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(self), |place| match place.scope(at) {
            Some(node) => Some(Place { node, ..*place }),
            None => Place::calling(at, place.graph),
        })
    }
}

pub(super) struct Declaration<'a> {
    pub graph: GraphId,
    pub name: Name,
    pub data: &'a Data,
    pub storage: Resolved<Storage>,
}

/// That of a name in this graph, then of each data that it takes its storage from: what it views, or stands for.
pub(super) fn declarations<'a>(at: &InGraph<'a>, name: &Name) -> impl Iterator<Item = Declaration<'a>> {
    let find = |graph: GraphId, name: &Name| {
        let (data, storage) = (at.program[graph].find_data(name)?, at.facts.storage(graph, name)?);
        Some(Declaration { graph, name: name.clone(), data, storage })
    };
    std::iter::successors(find(at.id, name), move |inner| match &inner.storage.reason {
        Reason::Argument { name, .. } => find(at.facts.caller(inner.graph)?.graph, name),
        Reason::Viewed { name, .. } => find(inner.graph, name),
        _ => None,
    })
}

pub(super) fn main_memory(device: Device) -> Storage {
    match device {
        Device::Host => Storage::CpuHeap,
        Device::Gpu => Storage::GpuGlobal,
        Device::Fpga => Storage::FpgaGlobal,
    }
}

/// Whether it exists only while a kernel runs.
pub(super) fn is_on_chip(storage: &Storage) -> bool {
    !Device::Host.can_allocate(storage)
}

/// Points to the declaration, and to whatever decided the storage.
pub(super) fn explain_storage(
    diagnostic: Diagnostic,
    name: &Name,
    data: &Data,
    storage: &Resolved<Storage>,
) -> Diagnostic {
    let note = format!("`{name}` is in `{}`{}", storage.value, because(&storage.reason));
    let diagnostic = diagnostic.label(data.origin.part(Part::Storage), note);
    storage.reason.location().into_iter().fold(diagnostic, |it, at| it.label(at, "this decides its storage"))
}

/// Points to the scope that decides where code runs, and to whatever decided its schedule. That is the scope that moved
/// execution to a device; on the host it is the outermost one, and for an FPGA kernel without a map the state.
pub(super) fn explain_runner(
    diagnostic: Diagnostic,
    at: &InGraph,
    place: Option<Place>,
    runner: &Runner,
) -> Diagnostic {
    let start = place.or_else(|| Place::calling(at, at.id));
    let around = || start.into_iter().flat_map(|start| start.outward(at));
    let outermost_map = || {
        let entry = around().skip(1).filter(|place| place.node(at).scope().is_some()).last()?;
        Some((entry.node(at).origin, at.facts.schedule(entry.block, entry.node)))
    };
    if runner.device == Some(Device::Fpga)
        && runner.scope.is_none()
        && let Some(top) = around().take_while(|place| place.device(at) == runner.device).last()
    {
        let note = "this state is a kernel, as all its arrays are on the FPGA";
        return diagnostic.label(at.program[top.block].origin, note);
    }
    let Some((scope, schedule)) = runner.scope.clone().or_else(outermost_map) else { return diagnostic };
    let note = format!("this scope is `{}`{}", schedule.value, because(&schedule.reason));
    let diagnostic = diagnostic.label(scope.part(Part::Schedule), note);
    schedule.reason.location().into_iter().fold(diagnostic, |it, at| it.label(at, "this decides its schedule"))
}

fn because(reason: &Reason) -> String {
    if *reason == Reason::Declared { String::new() } else { format!(", {reason}") }
}
