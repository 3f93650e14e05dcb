//! How a graph lies on an FPGA: its kernels and processing elements, its banks, and which loops are pipelined.

mod banks;
mod groups;
mod loops;
mod partition;

use sdfg_ir::{BlockId, Data, Device, GraphId, Language, NodeId, NodeKind, Program, State};

pub use self::banks::Banks;
pub use self::loops::LoopStyle;
pub use self::partition::{ElementPlan, KernelPlan, Partition, Replication};
use crate::Facts;

/// A state of a graph.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub graph: GraphId,
    pub block: BlockId,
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
            NodeKind::Nested(nested) if self.facts.is_called_at(nested.graph, self.block, node) => {
                let states = self.program.states(nested.graph);
                states.flat_map(|(block, _)| members(Site { graph: nested.graph, block, ..self }, None)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn is_circuit(self, node: NodeId) -> bool {
        matches!(&self.state().flow[node].kind, NodeKind::Tasklet(it) if it.code.language == Language::SystemVerilog)
    }

    pub fn data(self, name: &str) -> Option<&'a Data> {
        self.program[self.graph].find_data(name)
    }
}
