//! The ways to bring code and its data to one device.

use sdfg_analysis::{Reason, Resolved, Runner};
use sdfg_ir::{Change, Data, Device, EdgeId, Fix, Name, NodeKind, Origin, Schedule, Storage};

use super::place::{Place, declarations, is_on_chip, main_memory};
use crate::context::InGraph;

pub(super) fn store(name: &Name, data: &Data, storage: Storage) -> Fix {
    Fix::offered(format!("Store `{name}` in {storage}"), Change::Storage { data: data.origin, storage })
}

pub(super) fn schedule(node: Origin, schedule: Schedule) -> Fix {
    Fix::offered(format!("Make the schedule {schedule}"), Change::Schedule { node, schedule })
}

/// For code at `place`, or in this graph's control flow, that cannot reach `name`.
pub(super) fn for_access(
    at: &InGraph,
    place: Option<Place>,
    runner: &Runner,
    name: &Name,
    storage: &Storage,
) -> Vec<Fix> {
    let (Some(device), Some(outermost)) = (runner.device, declarations(at, name).last()) else { return Vec::new() };
    let around = place.or_else(|| Place::calling(at, at.id)).into_iter().flat_map(|start| start.outward(at));
    // The kernel, or else the outermost map: a copy within either would run for each iteration.
    let user = match &runner.scope {
        Some((kernel, _)) => around.filter(|place| place.node(at).origin == *kernel).last(),
        None => around.filter(|place| place.node(at).scope().is_some()).last().or(place),
    };
    let target = main_memory(device);
    let staged = user.filter(|_| !is_on_chip(storage) && (device == Device::Host || runner.scope.is_some()));
    let staged = staged.and_then(|user| {
        let seen_by_user = declarations(at, name).filter(|it| it.graph == user.graph);
        seen_by_user.filter_map(|it| stage(at, user, &it.name, target.clone())).next()
    });
    let moved = user.zip(storage.owner()).and_then(|(user, owner)| move_to(at, user, owner));
    // Host code goes by its own graph's declaration too, so changing only the outermost would not mend it.
    let is_repeated = |data: &Data| data.origin != outermost.data.origin && !Device::Host.can_access(&data.storage);
    let is_one_change = device != Device::Host || !at.graph.find_data(name).is_some_and(is_repeated);
    let stored = is_one_change.then(|| store(&outermost.name, outermost.data, target));
    // Both the host and a GPU reach pinned memory, so no other use of the data breaks.
    let pinned =
        (is_one_change && device != Device::Fpga && storage.owner() != Some(Device::Fpga) && !is_on_chip(storage))
            .then(|| store(&outermost.name, outermost.data, Storage::CpuPinned));
    let in_order = match device {
        Device::Host => [moved, staged, stored, pinned],
        _ => [staged, stored, moved, pinned],
    };
    in_order.into_iter().flatten().collect()
}

/// For a node whose `Default` schedule two operands disagree on.
pub(super) fn for_operands(at: &InGraph, node: Place, wishes: [&Resolved<Schedule>; 2]) -> Vec<Fix> {
    let operands = wishes.map(|wish| match &wish.reason {
        Reason::Operand { name, storage, .. } => Some((name, storage.owner()?)),
        _ => None,
    });
    let ([Some((name, Device::Host)), Some((_, device))] | [Some((_, device)), Some((name, Device::Host))]) = operands
    else {
        return Vec::new();
    };
    let stored = declarations(at, name).last().map(|it| store(&it.name, it.data, main_memory(device)));
    stage(at, node, name, main_memory(device)).into_iter().chain(stored).collect()
}

/// The edges into and out of a node, or its whole scope.
fn boundary(at: &InGraph, user: Place) -> [Vec<EdgeId>; 2] {
    let end = at.facts.scopes(user.block).exit(user.node).unwrap_or(user.node);
    [user.state(at).in_edges(user.node), user.state(at).out_edges(end)]
}

/// `None` unless the data passes the user's boundary, and a copy of it could stand in for it.
pub(super) fn stage(at: &InGraph, user: Place, name: &Name, storage: Storage) -> Option<Fix> {
    use sdfg_ir::DataKind::{Array, Scalar};
    at.program[user.graph].data.get(name).filter(|data| matches!(data.kind, Array | Scalar))?;
    let moves =
        |edges: Vec<EdgeId>| edges.iter().any(|&edge| user.state(at).flow[edge].memlet.data.as_ref() == Some(name));
    let [is_read, is_written] = boundary(at, user).map(moves);
    let is_code = matches!(user.node(at).kind, NodeKind::Entry(_) | NodeKind::Tasklet(_) | NodeKind::Library(_));
    let title = format!("Copy `{name}` to {storage}{}", if is_written { " and back" } else { "" });
    let change = Change::Stage { user: user.node(at).origin, data: name.clone(), storage, is_written };
    (is_code && (is_read || is_written)).then(|| Fix::offered(title, change))
}

/// Runs a map where all of its arrays are.
fn move_to(at: &InGraph, entry: Place, device: Device) -> Option<Fix> {
    entry.node(at).scope()?;
    let edges = boundary(at, entry).concat();
    let names = edges.iter().filter_map(|&edge| entry.state(at).flow[edge].memlet.data.as_ref());
    let is_value =
        |name: &Name| device != Device::Host && at.program[entry.graph].find_data(name).is_some_and(Data::is_scalar);
    let mut stored = names.filter(|name| !is_value(name)).filter_map(|name| at.facts.storage(entry.graph, name));
    let fitting = main_memory(device).implied_schedule()?;
    stored
        .all(|it| device.can_access(&it.value) && !is_on_chip(&it.value))
        .then(|| schedule(entry.node(at).origin, fitting))
}
