//! How a graph lies on an FPGA: its kernels and processing elements, its banks, and which loops are pipelined.

mod banks;
mod groups;
mod loops;

use rustc_hash::FxHashSet;
use sdfg_ir::{
    BlockId, DataKind, Device, GraphId, Language, Name, NodeId, NodeKind, Program, Schedule, ScopeKind, State,
};

pub use self::banks::Banks;
use self::groups::Group;
pub use self::loops::LoopStyle;
use crate::Facts;

/// A processing element is named after this many of its tasklets.
const MOST_NAMED: usize = 2;

/// A state of a graph.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub graph: GraphId,
    pub block: BlockId,
}

/// What the host launches at once, and then waits for.
#[derive(Clone, Debug)]
pub struct Partition {
    /// Each after those that it waits for.
    pub kernels: Vec<KernelPlan>,
    pub elements: Vec<ElementPlan>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KernelPlan {
    pub name: Name,
    /// The kernels that must have ended before it starts.
    pub after: Vec<usize>,
    /// It has a clock of twice the rate.
    pub is_pumped: bool,
}

#[derive(Clone, Debug)]
pub struct ElementPlan {
    pub name: Name,
    pub kernel: usize,
    /// Its nodes in the launching scope, in an order of execution.
    pub nodes: Vec<NodeId>,
    /// Those among them that it only reads, and that others may read too.
    pub inputs: Vec<NodeId>,
    pub replication: Option<Replication>,
}

/// An unrolled map whose iterations run side by side.
#[derive(Clone, Debug)]
pub struct Replication {
    pub entry: NodeId,
    /// The members of the map, divided into what runs at the same time within one iteration.
    pub parts: Vec<Vec<NodeId>>,
}

impl<'a> Site<'a> {
    pub fn state(self) -> &'a State {
        self.program[self.block].state().expect("a site is a state")
    }

    fn device(self, scope: Option<NodeId>) -> Option<Device> {
        self.facts.runner(self.block, scope)?.device
    }

    /// Whether the host launches the whole state.
    pub fn is_kernel(self) -> bool {
        self.device(None) == Some(Device::Fpga)
            && self.facts.graph_runner(self.graph).is_some_and(|it| it.device == Some(Device::Host))
    }

    /// Whether the node is a kernel by itself, in code of the host.
    pub fn launches(self, node: NodeId) -> bool {
        matches!(self.state().flow[node].kind, NodeKind::Entry(_) | NodeKind::Library(_))
            && self.device(self.facts.scopes(self.block).parent(node)) == Some(Device::Host)
            && self.facts.schedule(self.block, node).value.device() == Some(Device::Fpga)
    }

    /// The state's one launch if it is a kernel, or else that of each node that is.
    pub fn partitions(self, splits_kernels: bool) -> Vec<Partition> {
        if self.is_kernel() {
            return vec![self.partition(splits_kernels)];
        }
        let launching = self.state().flow.node_indices().filter(|node| self.launches(*node));
        launching.map(|node| self.partition_of(node)).collect()
    }

    /// Of a state that is a kernel.
    pub fn partition(self, splits_kernels: bool) -> Partition {
        let components = groups::components(self);
        let split = splits_kernels.then(|| groups::split(self, &components)).flatten();
        self.assemble(&self.program[self.block].label, split.is_some(), split.unwrap_or(components))
    }

    pub fn partition_of(self, node: NodeId) -> Partition {
        let group = Group { nodes: vec![node], ..Group::default() };
        self.assemble(&self.state().flow[node].label, false, vec![group])
    }

    fn assemble(self, label: &str, are_kernels: bool, groups: Vec<Group>) -> Partition {
        let label = if label.is_empty() { self.program[self.graph].name.as_str() } else { label };
        let (mut kernels, mut elements) = (Vec::<KernelPlan>::new(), Vec::new());
        for Group { nodes, inputs, after } in groups {
            let mut is_pumped = false;
            self.walk(&nodes, &mut |site, node| {
                is_pumped |= site.facts.schedule(site.block, node).value == Schedule::FpgaMultiPumped;
            });
            let number = if are_kernels { format!("_{}", kernels.len()) } else { String::new() };
            let name = format!("{label}{number}{}", if is_pumped { "_pumped" } else { "" }).into();
            let wanted = KernelPlan { name, after, is_pumped };
            let kernel = (!are_kernels).then(|| kernels.iter().position(|it| *it == wanted)).flatten();
            let kernel = kernel.unwrap_or_else(|| {
                kernels.push(wanted);
                kernels.len() - 1
            });
            let (name, replication) = (self.name_of(&nodes), self.replication(&nodes));
            elements.push(ElementPlan { name, kernel, nodes, inputs, replication });
        }
        Partition { kernels, elements }
    }

    /// Visits these nodes and all within them, in nested graphs too.
    pub fn walk(self, nodes: &[NodeId], visit: &mut impl FnMut(Site<'a>, NodeId)) {
        let mut pending: Vec<_> = nodes.iter().rev().map(|node| (self, *node)).collect();
        while let Some((site, node)) = pending.pop() {
            visit(site, node);
            pending.extend(site.within(node).into_iter().rev());
        }
    }

    /// The members of a scope, or the outermost nodes of a nested graph's states.
    pub fn within(self, node: NodeId) -> Vec<(Site<'a>, NodeId)> {
        let members = |site: Site<'a>, scope| {
            site.facts.scopes(site.block).children(scope).iter().map(move |member| (site, *member))
        };
        match &self.state().flow[node].kind {
            NodeKind::Entry(_) => members(self, Some(node)).collect(),
            NodeKind::Nested(nested)
                if self.facts.caller(nested.graph).is_some_and(|at| (at.state, at.node) == (self.block, node)) =>
            {
                let states = self.program.states(nested.graph);
                states.flat_map(|(block, _)| members(Site { graph: nested.graph, block, ..self }, None)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Where there is no tasklet, the data that it copies gives the name.
    pub fn name_of(self, nodes: &[NodeId]) -> Name {
        let (mut code, mut data) = (Vec::new(), Vec::new());
        self.walk(nodes, &mut |site, node| {
            let node = &site.state().flow[node];
            let (names, name) = match &node.kind {
                NodeKind::Tasklet(_) | NodeKind::Library(_) => (&mut code, node.label.as_str()),
                NodeKind::Access(access) => (&mut data, access.data.as_str()),
                _ => return,
            };
            if names.len() < MOST_NAMED && !name.is_empty() && !names.contains(&name) {
                names.push(name);
            }
        });
        [code, data, vec!["element"]].into_iter().find(|it| !it.is_empty()).unwrap_or_default().join("_").into()
    }

    pub fn is_circuit(self, node: NodeId) -> bool {
        matches!(&self.state().flow[node].kind, NodeKind::Tasklet(it) if it.code.language == Language::SystemVerilog)
    }

    /// Without streams, iterations that share data are safer in one element, where the loop is unrolled all the same.
    fn replication(self, nodes: &[NodeId]) -> Option<Replication> {
        let state = self.state();
        let mut code = nodes.iter().filter(|node| state.flow[**node].access().is_none());
        let entry = *code.next().filter(|_| code.next().is_none())?;
        let scope = state.flow[entry].scope().filter(|scope| matches!(scope.kind, ScopeKind::Map))?;
        let is_by_schedule = self.facts.schedule(self.block, entry).value == Schedule::Unrolled;
        let members: FxHashSet<_> = nodes.iter().copied().collect();
        let is_plain = |node: NodeId| {
            state.flow[node].access().is_some_and(|it| !self.data(&it.data).is_some_and(|it| it.is_view()))
        };
        let copies = nodes.iter().flat_map(|node| state.out_edges(*node)).any(|edge| {
            members.contains(&state.destination(edge))
                && is_plain(state.source(edge))
                && is_plain(state.destination(edge))
        });
        let (mut has_streams, mut resolves_conflicts) = (false, false);
        self.walk(nodes, &mut |site, node| {
            let data = site.state().flow[node].access().and_then(|it| site.data(&it.data));
            has_streams |= site.is_circuit(node) || data.is_some_and(|it| matches!(it.kind, DataKind::Stream { .. }));
        });
        for edge in state.in_edges(self.facts.scopes(self.block).exit(entry)?) {
            resolves_conflicts |= state.flow[edge].memlet.wcr.is_some();
        }
        let replicates =
            if has_streams { is_by_schedule || scope.unroll } else { is_by_schedule && !resolves_conflicts };
        let parts = match is_by_schedule {
            true => groups::parts(self, entry),
            false => vec![self.facts.scopes(self.block).children(Some(entry)).to_vec()],
        };
        let has_all_in_parts = self.facts.scopes(self.block).edges_through(state, entry).is_empty();
        (replicates && !copies && has_all_in_parts).then_some(Replication { entry, parts })
    }

    pub fn data(self, name: &str) -> Option<&'a sdfg_ir::Data> {
        self.program[self.graph].find_data(name)
    }
}
