//! The names that DaCe's code for a state would mention. The length of an argument, for one, is not among them.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{
    Code, Data, DataKind, DataRole, EdgeId, Expr, Graph, GraphId, Name, Node, NodeKind, Operation, ScopeKind, State,
    Tasklet,
};

use crate::names::{self, Use};

pub(crate) type Names = FxHashSet<Name>;

pub(crate) struct Mentions<'a> {
    pub graph: &'a Graph,
    /// The free symbols of each graph within this one.
    pub nested: &'a FxHashMap<GraphId, Vec<Name>>,
}

impl Mentions<'_> {
    pub fn state(&self, state: &State) -> Names {
        let (mut used, mut parameters) = (Names::default(), Names::default());
        for node in state.flow.node_weights() {
            self.node(&mut used, node);
            if let Some(scope) = node.scope() {
                parameters.extend(names::of_scope(node, scope));
            }
        }
        state.flow.edge_indices().for_each(|edge| add_memlet(&mut used, state, edge));
        used.retain(|name| !parameters.contains(name));
        used
    }

    fn node(&self, used: &mut Names, node: &Node) {
        match &node.kind {
            NodeKind::Access(access) => {
                self.graph.find_data(&access.data).into_iter().for_each(|d| add_layout(used, d))
            }
            NodeKind::Tasklet(tasklet) => self.tasklet(used, node, tasklet),
            NodeKind::Entry(scope) => {
                add(used, scope.ranges.expressions());
                match &scope.kind {
                    ScopeKind::Map => {}
                    ScopeKind::Pipeline { init_size, drain_size, iterators } => {
                        add(used, [init_size, drain_size].into_iter().chain(iterators.values()))
                    }
                    ScopeKind::Consume { condition, .. } => add(used, condition),
                }
            }
            NodeKind::Nested(nested) => {
                let needed = self.nested.get(&nested.graph).into_iter().flatten();
                add(used, needed.filter_map(|name| nested.symbol_mapping.get(name)));
            }
            NodeKind::Library(library) => match &library.operation {
                _ if let Some(product) = library.product() => add(used, [&product.alpha, &product.beta]),
                Operation::TensorTranspose { alpha, beta, .. } => add(used, [alpha, beta]),
                Operation::Other => {
                    let words =
                        node.extras.iter().flat_map(|(_, json)| json.split(|c: char| !c.is_alphanumeric() && c != '_'));
                    // DaCe leaves out an Axpy's factor where it is the default, the symbol `a`.
                    let lacks_factor = library.class_name() == "Axpy" && node.extras.iter().all(|(key, _)| key != "a");
                    let words = words.chain(lacks_factor.then_some("a"));
                    used.extend(words.filter(|word| self.graph.symbols.contains_key(*word)).map(Name::from));
                }
                _ => {}
            },
            NodeKind::Exit { .. } | NodeKind::Unknown(_) => {}
        }
    }

    fn tasklet(&self, used: &mut Names, node: &Node, tasklet: &Tasklet) {
        let is_own = |name: &Name| {
            node.inputs.contains_key(name) || node.outputs.contains_key(name) || tasklet.ignored_symbols.contains(name)
        };
        if !names::is_understood(&tasklet.code) {
            return used.extend(declared_words(self.graph, &tasklet.code).filter(|name| !is_own(name)));
        }
        let mut locals = Names::default();
        names::in_code(&tasklet.code, &mut |usage, name, _| match usage {
            Use::Write => drop(locals.insert(name.clone())),
            Use::Read if !locals.contains(name) && !is_own(name) => drop(used.insert(name.clone())),
            Use::Call if self.graph.symbols.contains_key(name) => drop(used.insert(name.clone())),
            _ => {}
        });
    }

    /// Control flow reads data without a memlet, and needs its strides.
    pub fn add_with_layouts(&self, used: &mut Names, expr: &Expr) {
        names::in_expr(expr, &mut |usage, name, _| match self.graph.data.get(name) {
            Some(data) => add_layout(used, data),
            None if usage == Use::Read || usage == Use::Qualifier && self.graph.symbols.contains_key(name) => {
                used.insert(name.clone());
            }
            None => {}
        });
    }
}

pub(crate) fn declared_words<'a>(graph: &'a Graph, code: &'a Code) -> impl Iterator<Item = Name> {
    code.words().filter(|word| graph.symbols.contains_key(*word)).map(Name::from)
}

fn add<'a>(used: &mut Names, expressions: impl IntoIterator<Item = &'a Expr>) {
    for expr in expressions {
        names::in_expr(expr, &mut |usage, name, _| {
            if usage == Use::Read {
                used.insert(name.clone());
            }
        });
    }
}

/// What it takes to index the data, and to allocate it if the graph does.
fn add_layout(used: &mut Names, data: &Data) {
    let allocated = data.transient && data.role == DataRole::Owned;
    if allocated {
        add(used, &data.shape);
    }
    match &data.kind {
        DataKind::Array | DataKind::Containers { .. } => {
            add(used, data.strides.iter().chain(&data.offset).chain(allocated.then_some(&data.total_size)))
        }
        DataKind::Stream { buffer_size } => add(used, data.offset.iter().chain(allocated.then_some(buffer_size))),
        _ => {}
    }
}

fn add_memlet(used: &mut Names, state: &State, id: EdgeId) {
    let edge = &state.flow[id];
    let (source, destination) = (&state.flow[state.source(id)].kind, &state.flow[state.destination(id)].kind);
    if matches!(source, NodeKind::Exit { .. }) && edge.passage_out().is_some()
        || matches!(destination, NodeKind::Entry(_)) && edge.passage_in().is_some()
    {
        return;
    }
    // Code and views get a pointer, for which the start is enough. A library node's expansion loops over the rest.
    let takes_pointer = |kind: &NodeKind, connector: &Option<Name>| match kind {
        NodeKind::Tasklet(_) | NodeKind::Nested(_) => true,
        NodeKind::Access(_) => connector.is_some(),
        _ => false,
    };
    let start_only =
        takes_pointer(source, &edge.source_connector) || takes_pointer(destination, &edge.destination_connector);
    if let (Some(subset), Some(extents)) = (&edge.memlet.subset, extents_of_factor(state, id)) {
        add(used, subset.0.iter().map(|range| &range.start));
        return add(used, subset.0[extents].iter().flat_map(|range| [&range.last, &range.step]));
    }
    for subset in edge.memlet.subset.iter().chain(&edge.memlet.other_subset) {
        if start_only { add(used, subset.0.iter().map(|range| &range.start)) } else { add(used, subset.formulas()) }
    }
}

/// The dimensions of a factor whose lengths a product of matrices asks for. It takes the inner length from the left
/// factor and the others from the result, which matters where equal lengths go by different symbols.
fn extents_of_factor(state: &State, id: EdgeId) -> Option<std::ops::Range<usize>> {
    let product = state.destination(id);
    let NodeKind::Library(library) = &state.flow[product].kind else { return None };
    let matrix_rank = |edge: EdgeId| {
        let subset = state.flow[edge].memlet.subset.as_ref()?;
        Some(subset.rank()).filter(|&rank| rank >= 2 && subset.0.iter().all(|range| range.start != range.last))
    };
    let is_product =
        matches!(library.operation, Operation::MatMul(_) | Operation::Gemm(_) | Operation::BatchedMatMul(_));
    let rank = matrix_rank(id).filter(|_| is_product)?;
    if state.in_edges(product).into_iter().any(|edge| matrix_rank(edge).is_none()) {
        return None;
    }
    match state.flow[id].destination_connector.as_deref()? {
        "_a" => Some(rank - 2..rank),
        "_b" => Some(0..0),
        _ => None,
    }
}
