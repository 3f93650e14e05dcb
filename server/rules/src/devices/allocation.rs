//! Transients that cannot be allocated.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names::{self, Use};
use sdfg_ir::{Data, DataRole, Device, Diagnostic, ExprKind, Lifetime, Name, NodeId, Part, Storage, rule};

use super::storage::{explain_runner, explain_storage};
use crate::context::{InGraph, InState};
use crate::registry::Family;

pub(crate) static FAMILY: Family =
    Family { title: "Allocation", rules: &[&IMPOSSIBLE_ALLOCATION, &INVALID_LIFETIME], check };

rule! {
    /// There is no place at which a transient could be allocated.
    ///
    /// An allocation moves out to the nearest scope that allows its storage. That fails for memory that exists only
    /// within a kernel (`GPU_Shared`, `FPGA_Local`) if no kernel uses it, for memory that the host allocates if its size
    /// depends on a parameter of the kernel, and for a size that is undefined (`?`).
    IMPOSSIBLE_ALLOCATION = "impossible-allocation", Error
}

rule! {
    /// Data has a lifetime that its storage cannot give.
    ///
    /// A `Register` ends with the call, so it can be neither `Persistent` nor `External`.
    INVALID_LIFETIME = "invalid-lifetime", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for (name, data) in &at.graph.data {
        found.extend(lifetime(name, data).or_else(|| undefined_size(name, data)));
    }
    // For each transient in a kernel's own memory: a use where it cannot exist, unless some other use is in a kernel.
    let mut outside: FxHashMap<&Name, Option<Diagnostic>> = FxHashMap::default();
    let mut reported = FxHashSet::default();
    for state in &at.states {
        let sound = state.has_sound_scopes;
        for (id, node) in state.nodes() {
            let Some((name, data)) = state.data_at(id).filter(|(_, data)| is_allocated(data)) else { continue };
            let runner = at.facts.runner(state.block, state.scopes.parent(id)).filter(|_| sound);
            let Some(storage) = at.facts.storage(at.id, name) else { continue };
            let Some(runner) = runner.filter(|runner| runner.device.is_some_and(|d| !d.can_allocate(&storage.value)))
            else {
                outside.insert(name, None);
                continue;
            };
            let report = |message: String| {
                let diagnostic = Diagnostic::new(&IMPOSSIBLE_ALLOCATION, node.origin, message);
                explain_runner(explain_storage(diagnostic, name, data, &storage), runner)
            };
            if !Device::Host.can_allocate(&storage.value) {
                outside.entry(name).or_insert_with(|| {
                    let owner = storage.value.owner().unwrap_or(Device::Host);
                    Some(report(format!(
                        "`{name}` is in `{}`, which exists only within kernels on the {owner}",
                        storage.value
                    )))
                });
            } else if runner.device.is_some_and(|device| device.can_access(&storage.value))
                && let Some(parameter) = kernel_parameter_in_size(at, state, id, data)
                && reported.insert(name)
            {
                let message = format!("the host must allocate `{name}`, but its size depends on `{parameter}`");
                found.push(report(message).help("give it a size that is known before the kernel starts"));
            }
        }
    }
    found.extend(at.graph.data.keys().filter_map(|name| outside.remove(name)?));
}

fn is_allocated(data: &Data) -> bool {
    data.transient && data.role == DataRole::Owned
}

fn lifetime(name: &Name, data: &Data) -> Option<Diagnostic> {
    (matches!(data.lifetime, Lifetime::Persistent | Lifetime::External) && data.storage == Storage::Register).then(
        || {
            let message = format!("`{name}` is `{}`, but a `Register` ends with the call", data.lifetime);
            Diagnostic::new(&INVALID_LIFETIME, data.origin.part(Part::Lifetime), message)
                .label(data.origin.part(Part::Storage), "its storage")
                .help("store it in `CPU_Heap` or `GPU_Global`")
        },
    )
}

fn undefined_size(name: &Name, data: &Data) -> Option<Diagnostic> {
    let mut undefined = false;
    for expr in data.shape.iter().chain(&data.strides).chain([&data.total_size]) {
        expr.walk(&mut |inner| undefined |= matches!(inner.kind(), ExprKind::Undefined));
    }
    let message = || format!("`{name}` is transient, but its size is undefined");
    (undefined && is_allocated(data))
        .then(|| Diagnostic::new(&IMPOSSIBLE_ALLOCATION, data.origin.part(Part::Shape), message()))
}

/// A name in the data's size that a scope on the device defines, around its access node.
fn kernel_parameter_in_size(at: &InGraph, state: &InState, node: NodeId, data: &Data) -> Option<Name> {
    let on_device = |&entry: &NodeId| {
        at.facts.runner(state.block, Some(entry)).is_some_and(|runner| runner.device != Some(Device::Host))
    };
    let scopes = state.scopes.outward(state.scopes.parent(node)).take_while(on_device);
    let parameters: FxHashSet<&Name> =
        scopes.filter_map(|entry| state.node(entry).scope()).flat_map(|scope| &scope.parameters).collect();
    let mut found = None;
    names::in_expr(&data.total_size, &mut |usage, name, _| {
        if usage == Use::Read && parameters.contains(name) {
            found = Some(name.clone());
        }
    });
    found
}
