//! The kernels and processing elements of a launch.

use rustc_hash::FxHashSet;
use sdfg_ir::{Data, EdgeId, Name, NodeId, NodeKind, Schedule, ScopeKind};

use super::Site;
use super::groups::{self, Group};

/// A processing element is named after this many of its tasklets.
const MOST_NAMED: usize = 2;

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

impl Site<'_> {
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

    /// Without streams, iterations that share data are safer in one element, where the loop is unrolled all the same.
    fn replication(self, nodes: &[NodeId]) -> Option<Replication> {
        let (state, scopes) = (self.state(), self.facts.scopes(self.block));
        let mut code = nodes.iter().filter(|node| state.flow[**node].access().is_none());
        let entry = *code.next().filter(|_| code.next().is_none())?;
        let scope = state.flow[entry].scope().filter(|scope| matches!(scope.kind, ScopeKind::Map))?;
        let is_by_schedule = self.facts.schedule(self.block, entry).value == Schedule::Unrolled;
        let writes = state.in_edges(scopes.exit(entry)?);
        let replicates = if self.has_streams(nodes) {
            is_by_schedule || scope.unroll
        } else {
            is_by_schedule && writes.iter().all(|edge| state.flow[*edge].memlet.wcr.is_none())
        };
        if !replicates || self.copies_among(nodes) || !scopes.edges_through(state, entry).is_empty() {
            return None;
        }
        let parts =
            if is_by_schedule { groups::parts(self, entry) } else { vec![scopes.children(Some(entry)).to_vec()] };
        Some(Replication { entry, parts })
    }

    /// The ports of a circuit are streams too.
    fn has_streams(self, nodes: &[NodeId]) -> bool {
        let mut found = false;
        self.walk(nodes, &mut |site, node| {
            let data = site.state().flow[node].access().and_then(|it| site.data(&it.data));
            found |= site.is_circuit(node) || data.is_some_and(Data::is_stream);
        });
        found
    }

    fn copies_among(self, nodes: &[NodeId]) -> bool {
        let (state, members) = (self.state(), FxHashSet::from_iter(nodes.iter().copied()));
        let is_plain = |node: NodeId| {
            state.flow[node].access().is_some_and(|it| !self.data(&it.data).is_some_and(|it| it.is_view()))
        };
        let is_copy = |edge: EdgeId| {
            let destination = state.destination(edge);
            members.contains(&destination) && is_plain(state.source(edge)) && is_plain(destination)
        };
        nodes.iter().flat_map(|node| state.out_edges(*node)).any(is_copy)
    }
}
