//! The types of the names and expressions in tasklets and transitions.

mod c_defaults;

pub use c_defaults::with_c_default_types;

use rustc_hash::FxHashMap;
use sdfg_ir::{
    BinaryOp, Callee, DType, Expr, ExprKind, Generation, Graph, Name, NodeId, NodeKind, Prim, State, StatementKind,
    arith, named_constant, promote,
};

use crate::names;

/// How the types of two operands combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// C++'s conversions, by which the value is computed.
    Evaluated,
    /// DaCe's promotion, by which it declares a symbol that the graph only assigns.
    Promoted(Generation),
}

/// The names that some code can see. An array and its elements have the same type here, and what is not a plain number
/// has none.
pub struct Types<'a> {
    graph: &'a Graph,
    locals: FxHashMap<Name, Option<Prim>>,
}

/// Is told of each binary operation, with the types of its operands.
type Observer<'o> = dyn FnMut(&Expr, Prim, Prim) + 'o;

impl<'a> Types<'a> {
    /// What transitions and conditions see.
    pub fn of_graph(graph: &'a Graph) -> Self {
        Self { graph, locals: FxHashMap::default() }
    }

    /// What a node's code sees. A connector without a type has its data's, and a local that of its first value.
    pub fn of_node(graph: &'a Graph, state: &State, id: NodeId) -> Self {
        let node = &state.flow[id];
        let mut types = Self::of_graph(graph);
        for (name, declared) in node.inputs.iter().chain(&node.outputs) {
            types.locals.insert(name.clone(), declared.as_ref().and_then(element));
        }
        let inputs = state.in_edges(id).into_iter().map(|edge| (edge, &state.flow[edge].destination_connector));
        let outputs = state.out_edges(id).into_iter().map(|edge| (edge, &state.flow[edge].source_connector));
        for (edge, connector) in inputs.chain(outputs) {
            if let (Some(connector), Some(data)) = (connector, &state.flow[edge].memlet.data)
                && node.inputs.get(connector).or(node.outputs.get(connector)) == Some(&None)
            {
                types.locals.insert(connector.clone(), graph.find_data(data).and_then(|data| data.dtype.prim()));
            }
        }
        if let NodeKind::Tasklet(tasklet) = &node.kind {
            names::for_each_statement(&tasklet.code, |statement| types.declare(&statement.kind));
        }
        types
    }

    fn declare(&mut self, statement: &StatementKind) {
        let (targets, prim) = match statement {
            StatementKind::Assign { targets, value } => (&targets[..], self.of_expr(value, Typing::Evaluated)),
            StatementKind::Declare { target, annotation, .. } => {
                let prim = match annotation.dotted_name().and_then(|name| Callee::from_name(&name)) {
                    Some(Callee::Cast(prim)) => Some(prim),
                    _ => None,
                };
                (std::slice::from_ref(target), prim)
            }
            _ => return,
        };
        for name in targets.iter().filter_map(Expr::as_name) {
            self.locals.entry(name.clone()).or_insert(prim);
        }
    }

    pub fn of_name(&self, name: &str) -> Option<Prim> {
        if let Some(local) = self.locals.get(name) {
            return *local;
        }
        let constant = || Some(&self.graph.constants.get(name)?.descriptor);
        let data = || self.graph.find_data(name).or_else(constant).map(|data| &data.dtype);
        match self.graph.symbols.get(name).map(|symbol| &symbol.dtype).or_else(data) {
            Some(dtype) => dtype.prim(),
            None => named_constant(name).map(|_| Prim::Float64),
        }
    }

    pub fn of_expr(&self, expr: &Expr, typing: Typing) -> Option<Prim> {
        self.observe(expr, typing, &mut |_, _, _| {})
    }

    /// [`Self::of_expr`], which also reports each binary operation within whose operands have types.
    pub fn observe(&self, expr: &Expr, typing: Typing, observer: &mut Observer) -> Option<Prim> {
        let mut of = |inner: &Expr| self.observe(inner, typing, observer);
        match expr.kind() {
            ExprKind::Name(..) | ExprKind::Attribute(..) => self.of_name(&expr.dotted_name()?),
            ExprKind::Subscript(base, _) => of(base),
            ExprKind::Unary(op, operand) => Some(arith::unary(*op, of(operand)?)),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = of(left).zip(of(right))?;
                observer(expr, left, right);
                Some(typing.binary(*op, left, right))
            }
            ExprKind::Select { condition, then, otherwise } => {
                of(condition);
                of(then).zip(of(otherwise)).map(|(then, otherwise)| typing.either(then, otherwise))
            }
            ExprKind::Call { callee, arguments, .. } => {
                let arguments: Vec<Option<Prim>> = arguments.iter().map(of).collect();
                typing.call(Callee::from_name(&callee.dotted_name()?)?, &arguments)
            }
            other => arith::literal(other),
        }
    }
}

impl Typing {
    fn either(self, left: Prim, right: Prim) -> Prim {
        match self {
            Typing::Evaluated => arith::either(left, right),
            Typing::Promoted(generation) => promote(left, right, generation),
        }
    }

    fn binary(self, op: BinaryOp, left: Prim, right: Prim) -> Prim {
        let evaluated = arith::binary(op, left, right);
        if self == Typing::Evaluated || evaluated == Prim::Bool { evaluated } else { self.either(left, right) }
    }

    fn call(self, callee: Callee, arguments: &[Option<Prim>]) -> Option<Prim> {
        let all = || arguments.iter().copied().collect::<Option<Vec<Prim>>>();
        match callee {
            Callee::Cast(prim) => Some(prim),
            Callee::Unary(op) => Some(arith::unary(op, (*arguments.first()?)?)),
            Callee::Binary(op) => all()?.into_iter().reduce(|left, right| self.binary(op, left, right)),
            Callee::Select => all()?.into_iter().skip(1).reduce(|left, right| self.either(left, right)),
            Callee::Function(function) => Some(function.result_type(function.operand_type(all()?)?)),
        }
    }
}

fn element(dtype: &DType) -> Option<Prim> {
    match dtype {
        DType::Pointer(target) => target.prim(),
        other => other.prim(),
    }
}
