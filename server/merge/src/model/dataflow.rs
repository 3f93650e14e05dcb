//! Lists the nodes and edges of a state as elements.

use rustc_hash::FxHashMap;
use sdfg_ir::{BlockId, Library, Memlet, Name, Nested, Node, NodeKind, Operation, Scope, ScopeKind, State, Tasklet};

use super::build::Builder;
use super::{Id, Kind, Place, Term, key, spell};

impl Builder<'_> {
    pub(super) fn state(&mut self, parent: Id, block: BlockId, state: &State) {
        self.set(parent, "location", spell::location(&state.location));
        let original = self.original[block].state();
        let mut ids = FxHashMap::default();
        for index in state.flow.node_indices() {
            let (node, place) = (&state.flow[index], Place::Node(block, index));
            let named = original.and_then(|state| state.flow.node_weight(index)).unwrap_or(node);
            let name = named.access().map_or(&named.label, |access| &access.data);
            let id = self.add(Kind::Node, place, name, node.origin, Some(parent));
            for local in self.locals.remove(&place).unwrap_or_default() {
                self.attach(local, node.origin, Some(id));
            }
            self.node(id, node);
            ids.insert(index, id);
        }
        for index in state.flow.node_indices() {
            if let NodeKind::Exit { entry: Some(entry) } = state.flow[index].kind {
                self.set_some(ids[&index], "scope_entry", ids.get(&entry).map(|entry| Term::pointer(*entry)));
            }
        }
        for index in state.flow.edge_indices() {
            let edge = &state.flow[index];
            let id = self.add(Kind::Edge, Place::Edge(block, index), &Name::default(), edge.origin, Some(parent));
            self.set(id, "src", Term::pointer(ids[&state.source(index)]));
            self.set(id, "dst", Term::pointer(ids[&state.destination(index)]));
            self.set_some(id, "src_connector", edge.source_connector.as_deref().map(Term::name));
            self.set_some(id, "dst_connector", edge.destination_connector.as_deref().map(Term::name));
            self.memlet(id, &edge.memlet);
        }
    }

    fn memlet(&mut self, id: Id, memlet: &Memlet) {
        self.set_some(id, "data", memlet.data.as_deref().map(Term::name));
        self.set_some(id, "subset", memlet.subset.as_ref().map(Term::subset));
        self.set_some(id, "other_subset", memlet.other_subset.as_ref().map(Term::subset));
        self.set_some(id, "is_data_src", memlet.data_is_source.map(Term::word));
        self.set_some(id, "volume", memlet.volume.as_ref().map(Term::value));
        self.set_some(id, "dynamic", memlet.dynamic.then(|| Term::word(true)));
        self.set_some(id, "wcr", memlet.wcr.as_ref().map(Term::expression));
        self.set_extras(id, &memlet.extras);
    }

    fn node(&mut self, id: Id, node: &Node) {
        self.set_label(id, "label", &node.label);
        self.set_extras(id, &node.extras);
        for (key, connectors) in [("in_connectors", &node.inputs), ("out_connectors", &node.outputs)] {
            for (name, dtype) in connectors {
                self.set(id, key, dtype.iter().fold(Term::name(name), |term, dtype| term.and(": ").and_dtype(dtype)));
            }
        }
        let class = match &node.kind {
            NodeKind::Access(access) => {
                self.set(id, "data", Term::name(&access.data));
                self.set_some(id, "setzero", access.set_zero.then(|| Term::word(true)));
                Term::word("AccessNode")
            }
            NodeKind::Tasklet(tasklet) => self.tasklet(id, tasklet),
            NodeKind::Entry(scope) => self.scope(id, scope),
            NodeKind::Exit { .. } => Term::word("exit"),
            NodeKind::Nested(nested) => self.nested(id, nested),
            NodeKind::Library(library) => self.library(id, library),
            NodeKind::Unknown(class) => Term::quoted(class),
        };
        self.set(id, key::TYPE, class);
    }

    fn tasklet(&mut self, id: Id, tasklet: &Tasklet) -> Term {
        self.set_some(id, "code", Term::code(&tasklet.code));
        self.set_some(id, "code_global", Term::code(&tasklet.global_code));
        self.set_some(id, "code_init", Term::code(&tasklet.init_code));
        self.set_some(id, "code_exit", Term::code(&tasklet.exit_code));
        self.set_quoted(id, "state_fields", &tasklet.state_fields);
        self.set_quoted(id, "environments", &tasklet.environments);
        self.set_quoted(id, "ignored_symbols", &tasklet.ignored_symbols);
        self.set_some(id, "side_effects", tasklet.side_effects.map(Term::word));
        Term::word("Tasklet")
    }

    fn scope(&mut self, id: Id, scope: &Scope) -> Term {
        self.set(id, "schedule", Term::quoted(scope.schedule.name()));
        self.set(id, "params", Term::list(&scope.parameters, |term, name| term.and_name(name)));
        self.set(id, "range", Term::subset(&scope.ranges));
        self.set(id, "unroll", Term::word(scope.unroll));
        Term::word(match &scope.kind {
            ScopeKind::Map => "MapEntry",
            ScopeKind::Pipeline { init_size, drain_size, iterators } => {
                self.set(id, "init_size", Term::value(init_size));
                self.set(id, "drain_size", Term::value(drain_size));
                for (name, value) in iterators {
                    self.set(id, "additional_iterators", Term::quoted(name).and(" = ").and_value(value));
                }
                "PipelineEntry"
            }
            ScopeKind::Consume { condition, chunk_size } => {
                self.set_some(id, "condition", condition.as_ref().map(Term::expression));
                self.set(id, "chunksize", Term::value(chunk_size));
                "ConsumeEntry"
            }
        })
    }

    fn nested(&mut self, id: Id, nested: &Nested) -> Term {
        self.graph(nested.graph, Some(id));
        for (name, value) in &nested.symbol_mapping {
            self.set(id, "symbol_mapping", Term::quoted(name).and(" = ").and_value(value));
        }
        self.set(id, "binding", Term::word(format_args!("{:?}", nested.binding)));
        self.set(id, "schedule", Term::quoted(nested.schedule.name()));
        self.set_quoted(id, "environments", &nested.environments);
        Term::word("NestedSDFG")
    }

    fn library(&mut self, id: Id, library: &Library) -> Term {
        use Operation::*;

        self.set_some(id, "implementation", library.implementation.as_deref().map(Term::quoted));
        self.set(id, "schedule", Term::quoted(library.schedule.name()));
        let axes = |axes: &Vec<i64>| Term::list(axes, Term::and);
        match &library.operation {
            MatMul(product) | Gemm(product) | BatchedMatMul(product) | Gemv(product) => {
                self.set(id, "transA", Term::word(product.transpose_a));
                self.set(id, "transB", Term::word(product.transpose_b));
                self.set(id, "alpha", Term::value(&product.alpha));
                self.set(id, "beta", Term::value(&product.beta));
            }
            Reduce { wcr, axes: over, identity } => {
                self.set(id, "wcr", Term::expression(wcr));
                self.set_some(id, "axes", over.as_ref().map(axes));
                self.set_some(id, "identity", identity.as_ref().map(Term::value));
            }
            TensorTranspose { axes: order, alpha, beta } => {
                self.set(id, "axes", axes(order));
                self.set(id, "alpha", Term::value(alpha));
                self.set(id, "beta", Term::value(beta));
            }
            Cholesky { lower } => self.set(id, "lower", Term::word(lower)),
            Dot | Transpose | Solve | Other => {}
        }
        self.set(id, "operation", Term::word(format_args!("{:?}", std::mem::discriminant(&library.operation))));
        Term::word("library ").and_quoted(&library.class)
    }
}
