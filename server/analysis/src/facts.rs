//! Everything that is known about a program, computed once.

use rustc_hash::FxHashMap;
use sdfg_ir::{BlockId, GraphId, Name, NodeId, NodeKind, Program, Schedule, Scopes, Storage, threads};

use crate::{Paths, Reason, Resolved, Runner, defaults, free_symbols};

/// The node that holds a nested graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub graph: GraphId,
    pub state: BlockId,
    pub node: NodeId,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// For every block; empty for those that are no state.
    dataflow: FxHashMap<BlockId, (Scopes, Paths)>,
    callers: FxHashMap<GraphId, Caller>,
    graphs: Vec<GraphId>,
    defaults: defaults::Defaults,
    free_symbols: FxHashMap<GraphId, Vec<Name>>,
}

impl Facts {
    pub fn of(program: &Program) -> Facts {
        let mut facts = Facts { graphs: vec![program.root], ..Facts::default() };
        facts.find_callers(program);
        let graphs = facts.graphs.clone();
        let free_symbols = || {
            graphs.iter().rev().fold(FxHashMap::default(), |mut free, &graph| {
                free.insert(graph, free_symbols::of(program, graph, &free));
                free
            })
        };
        let ((), free_symbols) = threads::join(|| facts.resolve(program), free_symbols);
        Facts { free_symbols, ..facts }
    }

    fn resolve(&mut self, program: &Program) {
        for (id, block) in program.blocks.iter() {
            let dataflow = block.state().map(|state| (Scopes::of(state), Paths::of(state)));
            self.dataflow.insert(id, dataflow.unwrap_or_default());
        }
        self.defaults = defaults::resolve(program, self);
    }

    fn find_callers(&mut self, program: &Program) {
        let mut next = 0;
        while let Some(&graph) = self.graphs.get(next) {
            next += 1;
            for (id, state) in program.states(graph) {
                for node in state.flow.node_indices() {
                    if let NodeKind::Nested(nested) = &state.flow[node].kind
                        && nested.graph != program.root
                        && !self.callers.contains_key(&nested.graph)
                    {
                        self.callers.insert(nested.graph, Caller { graph, state: id, node });
                        self.graphs.push(nested.graph);
                    }
                }
            }
        }
    }

    /// The root and the graphs nested in it, each after the one that holds it.
    pub fn graphs(&self) -> &[GraphId] {
        &self.graphs
    }

    pub fn caller(&self, graph: GraphId) -> Option<Caller> {
        self.callers.get(&graph).copied()
    }

    /// Whether that node is the graph's caller. A walk that enters a graph only there ends, even if graphs hold each other.
    pub(crate) fn is_called_at(&self, graph: GraphId, state: BlockId, node: NodeId) -> bool {
        self.caller(graph).is_some_and(|at| (at.state, at.node) == (state, node))
    }

    pub fn scopes(&self, state: BlockId) -> &Scopes {
        &self.dataflow[&state].0
    }

    pub fn paths(&self, state: BlockId) -> &Paths {
        &self.dataflow[&state].1
    }

    /// The schedule of an entry or a library node.
    pub fn schedule(&self, state: BlockId, node: NodeId) -> Resolved<Schedule> {
        let resolved = self.defaults.schedules.get(&(state, node)).cloned();
        resolved.unwrap_or(Resolved { value: Schedule::Sequential, reason: Reason::TopLevel })
    }

    /// An operand that asks for another schedule than the one that a `Default` took from its first operand.
    pub fn dissenting_operand(&self, state: BlockId, node: NodeId) -> Option<&Resolved<Schedule>> {
        self.defaults.dissent.get(&(state, node))
    }

    /// `None` if the graph has no such data. A structure's member has a dotted name.
    pub fn storage(&self, graph: GraphId, data: &str) -> Option<Resolved<Storage>> {
        self.defaults.storage(graph, data).cloned()
    }

    /// What runs the members of a scope, or of the top of a state.
    pub fn runner(&self, state: BlockId, scope: Option<NodeId>) -> Option<&Runner> {
        self.defaults.runners.get(&(state, scope)).map(|runner| &**runner)
    }

    /// What runs a graph's control flow.
    pub fn graph_runner(&self, graph: GraphId) -> Option<&Runner> {
        self.defaults.graph_runners.get(&graph).map(|runner| &**runner)
    }

    /// The names that a graph needs a value for from outside, sorted. It may have failed to declare some.
    pub fn free_symbols(&self, graph: GraphId) -> &[Name] {
        self.free_symbols.get(&graph).map_or(&[], Vec::as_slice)
    }
}
