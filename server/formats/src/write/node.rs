//! The nodes of a state.

use rustc_hash::FxHashMap;
use sdfg_ir::{
    BinaryOp, Connectors, Expr, ExprKind, Name, Nested, Node, NodeId, NodeKind, Range, Scope, ScopeKind, State,
    Tasklet, listed,
};

use super::element::Attributes;
use super::floats::Floats;
use super::labels::Labels;
use super::{Writer, table};
use crate::Json;
use crate::catalog::{QUOTED_GRAPH, class_in};
use crate::json::MAX_QUOTING;

pub fn label(node: &Node, made_up: &mut Labels) -> Name {
    match &node.kind {
        NodeKind::Access(access) => access.data.clone(),
        NodeKind::Tasklet(_) => made_up.or_made_up(&node.label, "_tasklet"),
        NodeKind::Entry(scope) => made_up.or_made_up(&node.label, &format!("_{}", family(scope).to_lowercase())),
        NodeKind::Nested(_) => made_up.or_made_up(&node.label, "nested"),
        NodeKind::Library(library) => made_up.or_made_up(&node.label, &format!("_{}", library.class_name())),
        NodeKind::Exit { .. } | NodeKind::Unknown(_) => node.label.clone(),
    }
}

fn family(scope: &Scope) -> &'static str {
    match scope.kind {
        ScopeKind::Map => "Map",
        ScopeKind::Pipeline { .. } => "Pipeline",
        ScopeKind::Consume { .. } => "Consume",
    }
}

/// What the viewer writes on both ends of a scope.
fn caption(label: &str, scope: &Scope) -> String {
    let ranges = scope.parameters.iter().zip(&scope.ranges.0).map(|(name, range)| format!("{name}={range}"));
    format!("{label}[{}]", listed(ranges))
}

impl<'p> Writer<'p> {
    pub(super) fn node(&mut self, state: &'p State, id: NodeId, labels: &FxHashMap<NodeId, Name>) -> Json {
        let (node, label) = (&state.flow[id], &labels[&id]);
        let mut attributes = Attributes::default();
        if !matches!(node.kind, NodeKind::Access(_) | NodeKind::Exit { .. }) && !label.is_empty() {
            attributes.add("label", label);
        }
        let (mut shown, mut class) = (label.to_string(), None);
        let type_name = match &node.kind {
            NodeKind::Access(access) => {
                attributes.add("data", &access.data);
                attributes.flag("setzero", access.set_zero);
                "AccessNode".into()
            }
            NodeKind::Tasklet(tasklet) => {
                self.tasklet(tasklet, &Floats::of_tasklet(self.graph, state, id), &mut attributes);
                "Tasklet".into()
            }
            NodeKind::Entry(scope) => {
                self.scope(scope, node, &mut attributes);
                shown = caption(label, scope);
                format!("{}Entry", family(scope))
            }
            NodeKind::Exit { entry } => {
                let scope = entry.and_then(|entry| Some((labels.get(&entry)?, state.flow[entry].scope()?)));
                shown = scope.map_or(shown, |(label, scope)| caption(label, scope));
                format!("{}Exit", scope.map_or("Map", |(_, scope)| family(scope)))
            }
            NodeKind::Nested(nested) => {
                let is_quoted = node.extras.iter().any(|(key, _)| key == QUOTED_GRAPH);
                self.quoting += usize::from(is_quoted);
                self.nested(nested, &mut attributes);
                self.quoting -= usize::from(is_quoted);
                "NestedSDFG".into()
            }
            NodeKind::Library(library) => {
                attributes.add("name", label);
                self.library(library, state, id, &mut attributes);
                class = class_in(&library.class, self.generation).or(Some(&library.class));
                "LibraryNode".into()
            }
            NodeKind::Unknown(name) => name.to_string(),
        };
        attributes.filled("in_connectors", self.connectors(&node.inputs));
        attributes.filled("out_connectors", self.connectors(&node.outputs));
        let mut json = self.element_of_class(&type_name, class, attributes, &node.extras);
        json.set("label", shown);
        class.iter().for_each(|class| json.set("classpath", *class));
        self.identify(&mut json);
        if let Some(attributes) = json.get_mut("attributes")
            && attributes.remove(QUOTED_GRAPH).is_some_and(|flag| flag.to_string() == "true")
            && self.quoting < MAX_QUOTING
            && let Some(graph) = attributes.get_mut("sdfg")
        {
            *graph = graph.to_string().into();
        }
        json
    }

    fn connectors(&mut self, connectors: &Connectors) -> Json {
        table(connectors, |dtype| dtype.as_ref().map(|dtype| self.dtype(dtype)).into())
    }

    fn tasklet(&mut self, tasklet: &Tasklet, floats: &Floats, attributes: &mut Attributes) {
        attributes.add("code", self.code(&tasklet.code, floats));
        let hooks = [&tasklet.global_code, &tasklet.init_code, &tasklet.exit_code];
        for (key, code) in ["code_global", "code_init", "code_exit"].into_iter().zip(hooks) {
            attributes.optional(key, (!code.is_blank()).then(|| self.code(code, floats)));
        }
        attributes.filled("state_fields", tasklet.state_fields.iter().collect());
        attributes.filled("environments", tasklet.environments.iter().collect());
        attributes.filled("ignored_symbols", tasklet.ignored_symbols.iter().collect());
        attributes.optional("side_effects", tasklet.side_effects);
    }

    fn scope(&mut self, scope: &Scope, node: &Node, attributes: &mut Attributes) {
        attributes.choice("schedule", &scope.schedule);
        attributes.flag("unroll", scope.unroll);
        match &scope.kind {
            ScopeKind::Map => {}
            ScopeKind::Pipeline { init_size, drain_size, iterators } => {
                attributes.add("init_size", self.symbolic(init_size));
                attributes.add("drain_size", self.symbolic(drain_size));
                attributes.filled("additional_iterators", table(iterators, |start| self.scalar(start)));
            }
            ScopeKind::Consume { condition, chunk_size } => {
                let floats = Floats::of_graph(self.graph, node.origin);
                attributes.optional("pe_index", scope.parameters.first());
                attributes.optional("num_pes", scope.ranges.0.first().map(|range| self.symbolic(&stop(range))));
                attributes.optional("condition", condition.as_ref().map(|until| self.condition(until, &floats)));
                attributes.add("chunksize", self.scalar(chunk_size));
                return;
            }
        }
        attributes.add("params", scope.parameters.iter().collect::<Json>());
        attributes.add("range", self.subset(&scope.ranges));
    }

    fn nested(&mut self, nested: &Nested, attributes: &mut Attributes) {
        attributes.add("sdfg", self.graph(nested.graph));
        attributes.filled("symbol_mapping", table(&nested.symbol_mapping, |value| self.symbolic(value)));
        attributes.choice("schedule", &nested.schedule);
        attributes.filled("environments", nested.environments.iter().collect());
    }
}

fn stop(range: &Range) -> Expr {
    match (range.last.kind(), range.last.as_int()) {
        (ExprKind::Binary(BinaryOp::Sub, stop, one), _) if one.as_int() == Some(1) => stop.clone(),
        (_, Some(last)) => ExprKind::Int(last.saturating_add(1), None).into(),
        _ => Expr::binary(BinaryOp::Add, range.last.clone(), Expr::int(1)),
    }
}
