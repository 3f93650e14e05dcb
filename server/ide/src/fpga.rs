//! The kernels of a graph that is written for an FPGA, and the place of each node in them.

use std::collections::HashSet;

use sdfg_analysis::Constants;
use sdfg_analysis::fpga::{ElementPlan, Partition, Site};
use sdfg_ir::{Data, DataKind, DataRole, GraphId, Name, NameMap, NodeId, Origin, Schedule, Storage};

use crate::Snapshot;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FpgaKernel {
    pub name: Name,
    /// Its state, or the one node that it is.
    pub origin: Origin,
    pub elements: Vec<FpgaElement>,
    /// Of its local memory, registers and FIFOs. `None` if a size is not constant.
    pub on_chip_bytes: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FpgaElement {
    pub name: Name,
    /// As DaCe counts: an `Unrolled` map is an element for each iteration, and one that says `unroll` is one.
    pub count: i64,
    /// How many copies of it run.
    pub instances: i64,
}

impl FpgaKernel {
    pub fn element_count(&self) -> i64 {
        self.elements.iter().fold(0, |all, it| all.saturating_add(it.count))
    }
}

impl Snapshot {
    pub fn fpga_kernels(&self, splits_kernels: bool) -> Vec<FpgaKernel> {
        let Some((program, facts)) = self.graph() else { return Vec::new() };
        let values = NameMap::default();
        let constants = Constants::new(program, facts, &values);
        let states =
            |&graph: &GraphId| program.states(graph).map(move |(block, _)| Site { program, facts, graph, block });
        let launches = |site: Site<'_>| {
            site.partitions(splits_kernels).iter().flat_map(|it| kernels(site, &constants, it)).collect::<Vec<_>>()
        };
        facts.graphs().iter().flat_map(states).flat_map(launches).collect()
    }
}

pub(crate) fn kernels(site: Site, constants: &Constants, partition: &Partition) -> Vec<FpgaKernel> {
    let mut kernels = Vec::from_iter(partition.kernels.iter().map(|plan| FpgaKernel {
        name: plan.name.clone(),
        origin: site.program[site.block].origin,
        elements: Vec::new(),
        on_chip_bytes: Some(0),
    }));
    let mut counted = HashSet::new();
    for plan in &partition.elements {
        let (kernel, element) = (&mut kernels[plan.kernel], element(site, constants, plan));
        if let Some(node) = plan.nodes.first().filter(|_| !site.is_kernel()) {
            kernel.origin = site.state().flow[*node].origin;
        }
        site.walk(&plan.nodes, &mut |inner, node| {
            let Some(name) = inner.state().flow[node].access().map(|it| &it.data) else { return };
            let Some(data) = inner.data(name).filter(|it| it.transient && it.role == DataRole::Owned) else { return };
            if is_on_chip(inner, name, data) && counted.insert((inner.graph, name)) {
                let is_private = inner.graph != site.graph || is_confined(site, name, plan);
                let copies = if is_private { iterations(site, constants, plan) } else { 1 };
                let bytes = bytes(constants, inner.graph, data).and_then(|it| it.checked_mul(copies));
                kernel.on_chip_bytes = kernel.on_chip_bytes.zip(bytes).and_then(|(all, more)| all.checked_add(more));
            }
        });
        kernel.elements.push(element);
    }
    kernels
}

fn iterations(site: Site, constants: &Constants, plan: &ElementPlan) -> i64 {
    let scope = plan.replication.as_ref().and_then(|it| site.state().flow[it.entry].scope());
    let counts = scope.iter().flat_map(|scope| &scope.ranges.0).map(|range| constants.count(site.graph, range));
    counts.fold(1, |all: i64, count| all.saturating_mul(count.unwrap_or(1).max(0)))
}

pub(crate) fn element(site: Site, constants: &Constants, plan: &ElementPlan) -> FpgaElement {
    let instances = iterations(site, constants, plan)
        .saturating_mul(plan.replication.as_ref().map_or(1, |it| it.parts.len() as i64));
    let is_by_schedule = plan
        .replication
        .as_ref()
        .is_some_and(|it| site.facts.schedule(site.block, it.entry).value == Schedule::Unrolled);
    FpgaElement { name: plan.name.clone(), count: if is_by_schedule { instances } else { 1 }, instances }
}

fn is_on_chip(site: Site, name: &str, data: &Data) -> bool {
    match site.facts.storage(site.graph, name).map(|it| it.value) {
        Some(Storage::FpgaLocal | Storage::FpgaRegisters | Storage::FpgaShiftRegister | Storage::Register) => true,
        _ => data.is_stream(),
    }
}

/// Whether all the data's nodes lie in the element's unrolled map.
fn is_confined(site: Site, name: &Name, plan: &ElementPlan) -> bool {
    let (state, scopes) = (site.state(), site.facts.scopes(site.block));
    let mut nodes =
        state.flow.node_indices().filter(|node| state.flow[*node].access().is_some_and(|it| it.data == *name));
    plan.replication
        .as_ref()
        .is_some_and(|it| nodes.all(|node| scopes.outward(scopes.parent(node)).any(|entry| entry == it.entry)))
}

fn bytes(constants: &Constants, graph: GraphId, data: &Data) -> Option<i64> {
    let depth = match &data.kind {
        DataKind::Stream { buffer_size } => constants.value(graph, buffer_size)?.max(1),
        _ => 1,
    };
    constants.value(graph, &data.total_size)?.checked_mul(depth)?.checked_mul(data.dtype.bytes()?.try_into().ok()?)
}

/// The launch that a node belongs to, and the node of the launching scope that holds it.
pub(crate) fn launch_around<'a>(mut site: Site<'a>, mut node: NodeId) -> Option<(Site<'a>, Partition, NodeId)> {
    loop {
        let parent = site.facts.scopes(site.block).parent(node);
        if site.launches(node) {
            return Some((site, site.partition_of(node), node));
        }
        if parent.is_none() && site.is_kernel() {
            return Some((site, site.partition(false), node));
        }
        (site, node) = match parent {
            Some(entry) => (site, entry),
            None => {
                site.facts.caller(site.graph).map(|it| (Site { graph: it.graph, block: it.state, ..site }, it.node))?
            }
        };
    }
}
