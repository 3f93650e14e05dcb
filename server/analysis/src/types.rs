//! The types of the names in tasklets and transitions.

mod c_defaults;
mod typed;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sdfg_ir::{
    BlockKind, Callee, Code, DType, Data, DataKind, EdgeId, Expr, ExprKind, Graph, GraphId, Memlet, Name, NodeId,
    NodeKind, Origin, Prim, Program, ScopeKind, Scopes, State, StatementKind, named_constant,
};

use crate::names;
pub use c_defaults::with_c_default_types;
pub use typed::{Typed, Typing};

/// The names that some code can see. An array of several elements is a pointer here, as it is in C++, and a name whose
/// type is open has none.
#[derive(Clone)]
pub struct Types<'a> {
    graph: &'a Graph,
    /// The symbols that the graph assigns and does not declare.
    assigned: Arc<Names>,
    locals: Names,
}

type Names = FxHashMap<Name, Option<DType>>;

impl<'a> Types<'a> {
    /// What the graph declares.
    pub fn of_graph(graph: &'a Graph) -> Self {
        Self { graph, assigned: Arc::default(), locals: Names::default() }
    }

    /// What transitions and conditions see. A symbol without a declaration has the type of the values that it is given,
    /// if they agree.
    pub fn of_control(program: &'a Program, id: GraphId) -> Self {
        let mut types = Self::of_graph(&program[id]);
        for (_, name, value) in symbol_assignments(program, id) {
            if types.graph.symbols.contains_key(&name) || types.graph.data.contains_key(&name) {
                continue;
            }
            let prim = types.of_expr(&value, Typing::Evaluated);
            let dtype = prim.map(|prim| if prim.is_integer() { Prim::Int64 } else { prim }.into());
            let known = types.locals.entry(name).or_insert_with(|| dtype.clone());
            if dtype.is_some() && *known != dtype {
                *known = None;
            }
        }
        Self { assigned: Arc::new(std::mem::take(&mut types.locals)), ..types }
    }

    /// What the members of a scope see.
    pub fn in_scope(&self, state: &State, scopes: &Scopes, scope: Option<NodeId>) -> Self {
        let mut types = Self { locals: Names::default(), assigned: self.assigned.clone(), graph: self.graph };
        for entry in scopes.outward(scope) {
            let node = &state.flow[entry];
            let Some(scope) = node.scope() else { continue };
            for name in names::of_scope(node, scope) {
                let bound = || {
                    let reads = |edge: &EdgeId| state.flow[*edge].destination_connector.as_ref() == Some(&name);
                    let edge = state.in_edges(entry).into_iter().find(reads)?;
                    self.of_connector(node.inputs.get(&name)?.as_ref(), &state.flow[edge].memlet)
                };
                let is_phase = matches!(scope.kind, ScopeKind::Pipeline { .. })
                    && (name.ends_with("_init") || name.ends_with("_drain"))
                    && name.starts_with("__");
                let counter = if is_phase { Prim::Bool } else { Prim::Int64 };
                let dtype = if node.inputs.contains_key(&name) { bound() } else { Some(counter.into()) };
                types.locals.entry(name).or_insert(dtype);
            }
        }
        types
    }

    /// What a tasklet sees, given what its scope does. A connector without a type has its data's or that of the
    /// connector that feeds it, and a variable that of its first value.
    pub fn in_node(&self, state: &State, id: NodeId) -> Self {
        let (node, mut types) = (&state.flow[id], self.clone());
        types.locals.extend(node.inputs.keys().chain(node.outputs.keys()).map(|name| (name.clone(), None)));
        for edge in state.out_edges(id).into_iter().map(|edge| &state.flow[edge]) {
            if let Some((name, declared)) = edge.source_connector.as_ref().and_then(|it| node.outputs.get_key_value(it))
            {
                types.locals.insert(name.clone(), self.of_connector(declared.as_ref(), &edge.memlet));
            }
        }
        for (source, edge) in state.in_edges(id).into_iter().map(|edge| (state.source(edge), &state.flow[edge])) {
            let Some(name) = &edge.destination_connector else { continue };
            let passed = || {
                let is_direct = edge.memlet.data.is_none();
                state.flow[source].outputs.get(edge.source_connector.as_ref().filter(|_| is_direct)?)?.as_ref()
            };
            let declared = node.inputs.get(name).and_then(Option::as_ref).or_else(passed);
            types.locals.insert(name.clone(), self.of_connector(declared, &edge.memlet));
        }
        if let NodeKind::Tasklet(tasklet) = &node.kind {
            types.declare_variables(&tasklet.code);
        }
        types
    }

    fn of_connector(&self, declared: Option<&DType>, memlet: &Memlet) -> Option<DType> {
        let data = memlet.data.as_ref().and_then(|name| self.graph.find_data(name));
        let is_one = memlet.subset.as_ref().and_then(|subset| subset.element_count()).map(|count| count.is(1));
        match (declared.filter(|dtype| **dtype != DType::Void), data) {
            (Some(DType::Pointer(element)), Some(data)) if data.dtype != DType::Pointer(element.clone()) => {
                as_seen(element, is_one?)
            }
            (Some(declared), _) => Some(declared.clone()),
            (None, Some(data)) => match data.kind {
                DataKind::Scalar | DataKind::Structure { .. } | DataKind::Stream { .. } => Some(data.dtype.clone()),
                DataKind::Array if is_one? && !memlet.dynamic => Some(data.dtype.clone()),
                DataKind::Array => as_seen(&data.dtype, is_one?),
                DataKind::Containers { .. } | DataKind::Unknown(_) => None,
            },
            (None, None) => None,
        }
    }

    fn declare_variables(&mut self, code: &Code) {
        names::for_each_statement(code, |statement| match &statement.kind {
            StatementKind::Assign { targets, value } => {
                let dtype = self.typed(value, Typing::Evaluated).dtype;
                targets.iter().for_each(|target| self.declare(target, dtype.clone()));
            }
            StatementKind::Declare { target, annotation, .. } => {
                let dtype = match Callee::of(annotation) {
                    Some(Callee::Cast(prim)) => Some(prim.into()),
                    _ => None,
                };
                self.declare(target, dtype);
            }
            StatementKind::For { target, iterable, .. } => {
                let counts = matches!(iterable.kind(), ExprKind::Call { callee, .. } if *callee == Expr::name("range"));
                self.declare(target, counts.then_some(Prim::Int64.into()));
            }
            _ => {}
        });
    }

    fn declare(&mut self, target: &Expr, dtype: Option<DType>) {
        match target.kind() {
            ExprKind::Name(name, _) => _ = self.locals.entry(name.clone()).or_insert(dtype),
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().for_each(|item| self.declare(item, None)),
            _ => {}
        }
    }

    /// The same with one more name, such as a lambda's parameter.
    pub fn with(mut self, name: Name, dtype: DType) -> Self {
        self.locals.insert(name, Some(dtype));
        self
    }

    /// Whether the name is the graph's or the code's own, and so hides a function or a module.
    pub fn defines(&self, name: &str) -> bool {
        self.locals.contains_key(name) || self.assigned.contains_key(name) || self.graph.declares(name)
    }

    /// Whether the name is that of an array of the graph, which has a number's type if it has one element.
    pub fn has_elements(&self, name: &str) -> bool {
        let constant = || Some(&self.graph.constants.get(name)?.descriptor);
        let data = constant().or_else(|| self.graph.find_data(name));
        !self.locals.contains_key(name) && data.is_some_and(|data| !data.is_scalar())
    }

    /// The name is dotted for a structure's member.
    pub fn of_name(&self, name: &str) -> Option<DType> {
        if let Some(known) = self.locals.get(name).or_else(|| self.assigned.get(name)) {
            return known.clone();
        }
        let constant = self.graph.constants.get(name).map(|constant| &constant.descriptor);
        match (constant, self.graph.symbols.get(name), self.graph.find_data(name)) {
            (Some(data), ..) | (None, None, Some(data)) => of_data(data),
            (None, Some(symbol), _) => Some(symbol.dtype.clone()),
            (None, None, None) => named_constant(name).map(|_| Prim::Float64.into()),
        }
    }

    /// `None` for what is not a plain number.
    pub fn of_expr(&self, expr: &Expr, typing: Typing) -> Option<Prim> {
        self.typed(expr, typing).prim()
    }
}

fn of_data(data: &Data) -> Option<DType> {
    match data.kind {
        DataKind::Scalar | DataKind::Structure { .. } => Some(data.dtype.clone()),
        DataKind::Array => as_seen(&data.dtype, data.shape.iter().all(|extent| extent.as_int() == Some(1))),
        DataKind::Stream { .. } | DataKind::Containers { .. } | DataKind::Unknown(_) => None,
    }
}

/// Code may name an only element with or without an index, which leaves open what an index of a vector picks.
fn as_seen(element: &DType, is_one: bool) -> Option<DType> {
    match element {
        _ if !is_one => Some(DType::Pointer(element.clone().into())),
        DType::Vector(..) | DType::Pointer(_) => None,
        _ => Some(element.clone()),
    }
}

/// What the starts of a graph's loops and then its transitions assign.
fn symbol_assignments(program: &Program, id: GraphId) -> Vec<(Origin, Name, Expr)> {
    let mut assignments = Vec::new();
    for block in program.blocks_within(&program[id].body).into_iter().map(|block| &program[block]) {
        let BlockKind::Loop(repeated) = &block.kind else { continue };
        let Some(init) = &repeated.init else { continue };
        names::for_each_statement(init, |statement| {
            if let StatementKind::Assign { targets, value } = &statement.kind {
                let names = targets.iter().filter_map(Expr::as_name);
                assignments.extend(names.map(|name| (block.origin, name.clone(), value.clone())));
            }
        });
    }
    for transition in program.regions(id).flat_map(|region| &region.transitions) {
        let own = transition.assignments.iter().cloned();
        assignments.extend(own.map(|(name, value)| (transition.origin, name, value)));
    }
    assignments
}
