//! Where each transient of a graph lives: in the innermost map scope that holds all of its uses, or else in the graph.
//!
//! DaCe would allocate one that a single state uses in that state. Programs still count on what an earlier iteration of
//! a loop left in it, so here it moves into a loop only once a pass has proved that they do not.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::Facts;
use sdfg_ir::Scopes;
use sdfg_ir::{
    BlockId, BlockKind, Data, Expr, GraphId, Lifetime, Name, NameMap, NodeId, NodeKind, Program, State, Storage,
};

/// `None` is the whole graph; a state comes with the entry of a scope in it, or `None` for all of the state.
pub(super) type Home = Option<(BlockId, Option<NodeId>)>;

#[derive(Default)]
pub(super) struct Homes {
    residents: FxHashMap<Home, Vec<Name>>,
    zeroed: FxHashSet<Name>,
}

impl Homes {
    pub fn of(program: &Program, facts: &Facts, id: GraphId) -> Self {
        let graph = &program[id];
        let mut homes = Homes::default();
        let mut found: NameMap<Home> = NameMap::default();
        let mut outside_states = control_flow_names(program, id);
        for (block, state) in program.states(id) {
            let scopes = facts.scopes(block);
            symbolic_names(state, &mut outside_states);
            for node in state.flow.node_indices() {
                let Some(access) = state.flow[node].access() else { continue };
                if access.set_zero {
                    homes.zeroed.insert(access.data.clone());
                }
                let root = access.data.split('.').next().filter(|_| !graph.data.contains_key(&access.data));
                let owner = root.map_or(access.data.clone(), Name::from);
                let here = Some((block, scopes.parent(node)));
                let home = found.entry(owner).or_insert(here);
                *home = match (*home, here) {
                    (Some((a, first)), Some((b, second))) if a == b => Some((a, common_scope(scopes, first, second))),
                    _ => None,
                };
            }
        }
        // A view needs a variable only where it is read without an access node.
        let needs_variable =
            |name, data: &Data| if data.is_view() { outside_states.contains(name) } else { data.transient };
        for (name, data) in graph.data.iter().filter(|(name, data)| needs_variable(*name, data)) {
            let is_stream = data.is_stream();
            let home = match (found.get(name).copied(), &data.lifetime) {
                _ if data.is_view() => None,
                (Some(home), _) if data.storage == Storage::CpuThreadLocal && home.is_some_and(|it| it.1.is_some()) => {
                    home
                }
                (Some(Some((_, None))), _) if outside_states.contains(name) => None,
                (Some(Some((_, None))), Lifetime::Scope) if !homes.is_zeroed(name) && !is_stream => None,
                (Some(home), Lifetime::Scope) => home,
                (Some(home), Lifetime::State) => home.map(|(block, _)| (block, None)),
                (None, _) if !outside_states.contains(name) => continue,
                _ => None,
            };
            homes.residents.entry(home).or_default().push(name.clone());
        }
        homes
    }

    pub fn residents(&self, home: Home) -> Vec<Name> {
        self.residents.get(&home).cloned().unwrap_or_default()
    }

    pub fn is_zeroed(&self, name: &Name) -> bool {
        self.zeroed.contains(name)
    }
}

fn common_scope(scopes: &Scopes, first: Option<NodeId>, second: Option<NodeId>) -> Option<NodeId> {
    let outward = |scope| std::iter::successors(scope, |entry| scopes.parent(*entry));
    let around_first: FxHashSet<_> = outward(first).collect();
    outward(second).find(|entry| around_first.contains(entry))
}

fn collect(expr: &Expr, names: &mut FxHashSet<Name>) {
    expr.walk(&mut |part| names.extend(part.as_name().cloned()));
}

/// Transitions and conditions read data without an access node.
fn control_flow_names(program: &Program, graph: GraphId) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    for transition in program.regions(graph).flat_map(|region| &region.transitions) {
        let values = transition.assignments.iter().map(|(_, value)| value);
        transition.condition.iter().chain(values).for_each(|expr| collect(expr, &mut names));
    }
    for block in program.blocks_within(&program[graph].body) {
        match &program[block].kind {
            BlockKind::Loop(repeated) => {
                collect(&repeated.condition, &mut names);
                names.extend(repeated.init.iter().chain(&repeated.update).flat_map(|it| it.words()).map(Name::from));
            }
            BlockKind::Conditional(branches) => {
                branches.iter().flat_map(|branch| &branch.condition).for_each(|expr| collect(expr, &mut names));
            }
            _ => {}
        }
    }
    names
}

/// So may ranges, subsets and the symbols of nested graphs.
fn symbolic_names(state: &State, names: &mut FxHashSet<Name>) {
    let subsets = state.flow.edge_weights().flat_map(|edge| edge.memlet.subset.iter().chain(&edge.memlet.other_subset));
    let ranges = state.flow.node_weights().filter_map(|node| Some(&node.scope()?.ranges));
    subsets.chain(ranges).flat_map(|subset| subset.expressions()).for_each(|expr| collect(expr, names));
    for node in state.flow.node_weights() {
        if let NodeKind::Nested(nested) = &node.kind {
            nested.symbol_mapping.values().for_each(|expr| collect(expr, names));
        }
    }
}
