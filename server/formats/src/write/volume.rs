//! How many elements the memlets move that do not say so.

use rustc_hash::FxHashMap;
use sdfg_ir::poly::{Op, Poly};
use sdfg_ir::{Data, EdgeId, Expr, Generation, Graph, Name, Node, NodeId, NodeKind, ScopeKind, Scopes, State};

use crate::python::{self, Dialect};

/// With `dynamic`, DaCe takes a volume of 0 for no bound.
const UNBOUNDED: i64 = 0;

/// A volume is a hint, and not worth an expression of any length.
const MOST_PARTS: usize = 64;

/// For each edge that has data and no volume.
pub fn volumes(graph: &Graph, state: &State, scopes: &Scopes) -> FxHashMap<EdgeId, Expr> {
    let is_open = |edge: &EdgeId| state.flow[*edge].memlet.data.is_some() && state.flow[*edge].memlet.volume.is_none();
    let mut open: Vec<EdgeId> = state.flow.edge_indices().filter(is_open).collect();
    if open.is_empty() {
        return FxHashMap::default();
    }
    open.sort_by_cached_key(|&edge| std::cmp::Reverse(scopes.depth(scopes.after(state, state.source(edge)))));
    let mut counter = Counter { graph, state, inside: inner_edges(state), counted: FxHashMap::default() };
    let written = open.into_iter().map(|edge| {
        let volume = counter.count(edge);
        let expr = match volume.as_constant() {
            Some(count) => Expr::int(count.max(0)),
            None => python::expression(&volume.to_string(), Dialect::Symbolic, Generation::Two).value,
        };
        counter.counted.insert(edge, volume);
        (edge, if expr.has_error() { Expr::int(1) } else { expr })
    });
    written.collect()
}

/// The edges within each scope, by their entry or exit and the name of their passage through it.
fn inner_edges(state: &State) -> FxHashMap<(NodeId, &str), Vec<EdgeId>> {
    let mut inside = FxHashMap::<_, Vec<_>>::default();
    for id in state.flow.edge_indices() {
        let (edge, source, destination) = (&state.flow[id], state.source(id), state.destination(id));
        let leaves = edge.passage_out().filter(|_| state.flow[source].scope().is_some());
        let is_exit = matches!(state.flow[destination].kind, NodeKind::Exit { .. });
        let enters = edge.passage_in().filter(|_| is_exit);
        for key in [leaves.map(|name| (source, name)), enters.map(|name| (destination, name))].into_iter().flatten() {
            inside.entry(key).or_default().push(id);
        }
    }
    inside
}

struct Counter<'a> {
    graph: &'a Graph,
    state: &'a State,
    inside: FxHashMap<(NodeId, &'a str), Vec<EdgeId>>,
    counted: FxHashMap<EdgeId, Poly<Name>>,
}

impl Counter<'_> {
    fn count(&self, edge: EdgeId) -> Poly<Name> {
        let memlet = &self.state.flow[edge].memlet;
        let data = memlet.data.as_ref().and_then(|name| self.graph.find_data(name));
        let is_stream = data.is_some_and(Data::is_stream);
        let within = self.scope_within(edge);
        let moved = within.and_then(|(entry, inner)| self.repeated(entry, inner));
        let covered = || match &memlet.subset {
            _ if memlet.dynamic && (is_stream || within.is_some()) => Some(UNBOUNDED.into()),
            Some(subset) => subset.element_count(),
            None => data?.shape.iter().map(Poly::of_names).product(),
        };
        moved.filter(|it| it.parts(MOST_PARTS) <= MOST_PARTS).or_else(covered).unwrap_or_else(|| 1.into())
    }

    /// The entry of the scope that an edge leads into or out of, and the edges that continue it there.
    fn scope_within(&self, id: EdgeId) -> Option<(&Node, &[EdgeId])> {
        let (flow, source, destination) = (&self.state.flow, self.state.source(id), self.state.destination(id));
        let (entry, key) = match (&flow[source].kind, &flow[destination].kind) {
            (_, NodeKind::Entry(_)) => (destination, (destination, flow[id].passage_in()?)),
            (NodeKind::Exit { entry }, _) => ((*entry)?, (source, flow[id].passage_out()?)),
            _ => return None,
        };
        Some((flow.node_weight(entry)?, self.inside.get(&key)?))
    }

    /// The sum over all iterations. `None` where it has no bound, or no closed form.
    fn repeated(&self, entry: &Node, inner: &[EdgeId]) -> Option<Poly<Name>> {
        let scope = entry.scope()?;
        let once = inner.iter().map(|edge| {
            let memlet = &self.state.flow[*edge].memlet;
            let volume = memlet.volume.as_ref().map_or_else(|| self.counted.get(edge).cloned(), Poly::of_names)?;
            (!memlet.dynamic || !volume.is(UNBOUNDED)).then_some(volume)
        });
        let mut total: Poly<Name> = once.sum::<Option<_>>()?;
        for (parameter, range) in scope.parameters.iter().zip(&scope.ranges.0).rev() {
            let count = range.count()?;
            total = if total.mentions(parameter) {
                let (slope, rest) = total.linear_in(parameter)?;
                let (start, step) = (Poly::of_names(&range.start)?, Poly::of_names(&range.step)?);
                let steps = Poly::op(Op::TruncDiv, &count * &(count.clone() - 1), 2.into());
                count * (rest + &slope * &start) + slope * step * steps
            } else {
                total * count
            };
        }
        // A range that reads data has a size only inside its scope.
        let reads_data = |name: &Name| entry.inputs.contains_key(name);
        (!matches!(scope.kind, ScopeKind::Consume { .. }) && !total.any_variable(reads_data)).then_some(total)
    }
}
