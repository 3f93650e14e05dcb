//! Which expressions are known to be floats. DaCe's divisions and remainders differ by type where ours do not.

use rustc_hash::FxHashMap;
use sdfg_ir::{
    BinaryOp, Callee, DType, Expr, ExprKind, Graph, Name, NodeId, NodeKind, Origin, Prim, State, StatementKind, UnaryOp,
};

/// The names that some code can see.
pub struct Floats<'p> {
    graph: &'p Graph,
    /// Whether each connector, local variable or parameter is a float.
    locals: FxHashMap<Name, bool>,
    /// The element that holds the code.
    pub origin: Origin,
}

fn is_float(dtype: &DType) -> bool {
    dtype.prim().is_some_and(Prim::is_float)
}

impl<'p> Floats<'p> {
    pub fn of_graph(graph: &'p Graph, origin: Origin) -> Self {
        Self { graph, locals: FxHashMap::default(), origin }
    }

    pub fn of_tasklet(graph: &'p Graph, state: &State, node: NodeId) -> Self {
        let mut floats = Self::of_graph(graph, state.flow[node].origin);
        for it in state.connected(node) {
            floats.bind(it.connector, state.flow[it.edge].memlet.data.as_ref());
        }
        let NodeKind::Tasklet(tasklet) = &state.flow[node].kind else { return floats };
        for statement in tasklet.code.statements.iter().flat_map(|statements| statements.iter()) {
            // As in C++, the first assignment gives a variable its type.
            statement.walk(&mut |statement| {
                let (targets, holds) = match &statement.kind {
                    StatementKind::Assign { targets, value } => (&targets[..], floats.holds(value)),
                    StatementKind::Declare { target, annotation, .. } => {
                        (std::slice::from_ref(target), floats.is_result(annotation, &[]))
                    }
                    _ => return,
                };
                targets
                    .iter()
                    .filter_map(Expr::as_name)
                    .for_each(|name| _ = floats.locals.entry(name.clone()).or_insert(holds));
            });
        }
        floats
    }

    /// Gives a name the type of some data's elements.
    pub fn bind(&mut self, name: &Name, data: Option<&Name>) {
        let data = data.and_then(|data| self.graph.find_data(data));
        self.locals.insert(name.clone(), data.is_some_and(|data| is_float(&data.dtype)));
    }

    /// Whether the code is a tasklet's or a lambda's, which DaCe never hands to SymPy.
    pub fn has_locals(&self) -> bool {
        !self.locals.is_empty()
    }

    pub fn holds(&self, expr: &Expr) -> bool {
        match expr.kind() {
            ExprKind::Float(..) => true,
            ExprKind::Name(..) | ExprKind::Attribute(..) => expr.dotted_name().is_some_and(|name| self.names(&name)),
            ExprKind::Subscript(inner, _) | ExprKind::Unary(UnaryOp::Neg | UnaryOp::Plus, inner) => self.holds(inner),
            ExprKind::Binary(op, ..) if op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or) => false,
            ExprKind::Binary(_, left, right) | ExprKind::Select { then: left, otherwise: right, .. } => {
                self.holds(right) || self.holds(left)
            }
            ExprKind::Call { callee, arguments, .. } => self.is_result(callee, arguments),
            _ => false,
        }
    }

    fn names(&self, name: &Name) -> bool {
        let graph = self.graph;
        let declared = || {
            let data = graph.find_data(name).or_else(|| Some(&graph.constants.get(name)?.descriptor));
            data.map(|data| &data.dtype).or_else(|| Some(&graph.symbols.get(name)?.dtype)).map(is_float)
        };
        self.locals.get(name).copied().or_else(declared).unwrap_or_else(|| sdfg_ir::named_constant(name).is_some())
    }

    fn is_result(&self, callee: &Expr, arguments: &[Expr]) -> bool {
        let takes_float = || arguments.iter().any(|argument| self.holds(argument));
        match Callee::of(callee) {
            Some(Callee::Cast(prim)) => prim.is_float(),
            Some(Callee::Function(function)) => {
                let operand = function.operand_type([if takes_float() { Prim::Float64 } else { Prim::Int64 }]);
                operand.is_some_and(|operand| function.result_type(operand).is_float())
            }
            Some(Callee::Binary(BinaryOp::Pow)) => takes_float(),
            _ => false,
        }
    }
}
