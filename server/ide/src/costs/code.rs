//! The operators of tasklets and conditions, and the elements that their subscripts reach.

use std::collections::HashMap;

use sdfg_analysis::names;
use sdfg_ir::{
    BinaryOp, Callee, Data, Expr, ExprKind, Memlet, Name, NodeId, State, Statement, StatementKind, Tasklet, UnaryOp,
};

use super::control::{UNCOUNTED, assigned_by};
use super::count::{Count, Tally};
use super::dataflow::Conflicts;
use super::sum::Span;
use super::walk::{CONDITION, Walker};
use crate::ports::{Port, ports};

const FOREIGN: &str = "a tasklet's code is not Python that sdfg reads";

/// The arrays that code takes elements of, by the names that it has for them.
enum Arrays<'a> {
    /// Control flow names data itself.
    OfGraph,
    Connectors(HashMap<&'a Name, (&'a Data, &'a Memlet)>),
}

impl<'a> Walker<'a> {
    pub fn tasklet(&mut self, state: &'a State, id: NodeId, tasklet: &Tasklet) -> Tally {
        let (node, code) = (&state.flow[id], &tasklet.code);
        let statements = code.statements.as_deref().filter(|_| names::is_understood(code));
        // How often each name stands in the code, and how often before a subscript.
        let mut uses: HashMap<&Name, [usize; 2]> = HashMap::new();
        names::for_each_expr(code, |expr| {
            expr.walk(&mut |inner| match inner.kind() {
                ExprKind::Name(name, _) => uses.entry(name).or_default()[0] += 1,
                ExprKind::Subscript(base, indices) if !indices.iter().any(is_slice) => {
                    base.as_name().into_iter().for_each(|name| uses.entry(name).or_default()[1] += 1)
                }
                _ => {}
            })
        });
        let is_indexed = |name: &Name| statements.is_some() && uses.get(name).is_some_and(|uses| uses[0] == uses[1]);
        let indexed = ports(state, id).filter_map(|Port { connector, memlet, .. }| {
            let name = connector.filter(|name| is_indexed(name))?;
            Some((name, (self.data_of(memlet)?.1, memlet)))
        });
        let arrays = Arrays::Connectors(indexed.collect());
        let whole = self.operands(state, id, Conflicts::ResolvedHere, |name, memlet| {
            if name.is_some_and(is_indexed) { Count::default() } else { self.elements(memlet) }
        });
        let Some(statements) = statements else {
            return if code.is_blank() { whole } else { whole + Tally::computing(Count::unknown(FOREIGN)) };
        };
        let own = node.inputs.keys().chain(node.outputs.keys()).cloned().chain(assigned_by(code));
        let hidden = own.filter(|name| self.names.contains_key(name)).map(|name| (name.clone(), self.opaque(name)));
        whole + self.with(hidden.collect(), |this| this.statements(statements, &arrays))
    }

    /// A condition or a symbol's value that reads no array is index arithmetic, which is free.
    pub fn control(&self, expr: &Expr) -> Tally {
        let reads = expr.any(|it| matches!(it.kind(), ExprKind::Subscript(..)));
        if reads { self.expression(expr, &Arrays::OfGraph) } else { Tally::default() }
    }

    fn statements(&mut self, statements: &[Statement], arrays: &Arrays) -> Tally {
        let (mut total, mut may_have_left) = (Tally::default(), false);
        for statement in statements {
            let tally = self.statement(statement, arrays);
            total = total + if may_have_left { tally.at_most(CONDITION) } else { tally };
            may_have_left |= jumps(statement);
        }
        total
    }

    fn statement(&mut self, statement: &Statement, arrays: &Arrays) -> Tally {
        match &statement.kind {
            StatementKind::Assign { targets, value } => {
                targets.iter().map(|target| self.store(target, arrays)).sum::<Tally>() + self.expression(value, arrays)
            }
            StatementKind::Update { target, op, value } => {
                self.expression(&Expr::binary(*op, target.clone(), value.clone()), arrays) + self.store(target, arrays)
            }
            // DaCe's frontend leaves `a << A[i]`, which only names a memlet.
            StatementKind::Expr(it) if matches!(it.kind(), ExprKind::Binary(BinaryOp::Shl | BinaryOp::Shr, ..)) => {
                Tally::default()
            }
            StatementKind::Declare { value: Some(value), .. }
            | StatementKind::Expr(value)
            | StatementKind::Return(Some(value)) => self.expression(value, arrays),
            StatementKind::If { condition, then, otherwise } => {
                let [then, otherwise] = [then, otherwise].map(|body| self.statements(body, arrays));
                self.expression(condition, arrays) + self.choice(self.outcomes(condition), then, otherwise)
            }
            StatementKind::While { condition, body } => (self.expression(condition, arrays)
                + self.statements(body, arrays))
            .map(|it| it.however_often(UNCOUNTED)),
            StatementKind::For { target, iterable, body } => match target.as_name().zip(self.span_of_range(iterable)) {
                Some((name, span)) => {
                    let tally = self.repeat(name, &span, |this| this.statements(body, arrays));
                    if jumps(statement) { tally.at_most(CONDITION) } else { tally }
                }
                None => self.statements(body, arrays).map(|count| count.however_often(UNCOUNTED)),
            },
            _ => Tally::default(),
        }
    }

    /// Of Python's `range(...)`.
    fn span_of_range(&self, iterable: &Expr) -> Option<Span> {
        let ExprKind::Call { callee, arguments, .. } = iterable.kind() else { return None };
        let values: Vec<_> = arguments.iter().map(|argument| self.value_of_code(argument)).collect();
        let (start, stop, step) = match &values[..] {
            _ if callee.as_name()? != "range" => return None,
            [stop] => (0.into(), stop, 1.into()),
            [start, stop] => (start.clone(), stop, 1.into()),
            [start, stop, step] => (start.clone(), stop, step.clone()),
            _ => return None,
        };
        Some(Span { start, last: stop.clone() - step.as_constant().map_or(1, i64::signum), step })
    }

    fn store(&self, target: &Expr, arrays: &Arrays) -> Tally {
        let ExprKind::Subscript(base, indices) = target.kind() else { return Tally::default() };
        let own = match (arrays, base.as_name()) {
            (Arrays::Connectors(known), Some(name)) => known.get(name),
            _ => None,
        };
        self.indices(indices, arrays)
            + own.map_or_else(Tally::default, |(data, memlet)| self.written(data, memlet, &Count::of(1)))
    }

    /// Their arithmetic is free.
    fn indices(&self, indices: &[Expr], arrays: &Arrays) -> Tally {
        Tally { operations: Count::default(), ..indices.iter().map(|index| self.expression(index, arrays)).sum() }
    }

    fn expression(&self, expr: &Expr, arrays: &Arrays) -> Tally {
        let of = |inner: &Expr| self.expression(inner, arrays);
        let operations = |count| Tally::computing(Count::of(count));
        match expr.kind() {
            ExprKind::Subscript(base, indices) => {
                let data = base.dotted_name().and_then(|name| match arrays {
                    Arrays::OfGraph => self.graph().find_data(&name),
                    Arrays::Connectors(known) => Some(known.get(&name)?.0),
                });
                let read = data.map_or_else(Count::default, |data| self.bytes(data, &Count::of(1)));
                Tally { read, ..Tally::default() } + of(base) + self.indices(indices, arrays)
            }
            ExprKind::Select { condition, then, otherwise } => {
                of(condition) + self.choice(self.outcomes(condition), of(then), of(otherwise))
            }
            // The right side is taken to run always: skipping it saves little, and would make every count a bound.
            ExprKind::Binary(_, left, right) => of(left) + of(right) + operations(1),
            ExprKind::Unary(UnaryOp::Plus, inner) | ExprKind::Attribute(inner, _) => of(inner),
            ExprKind::Unary(_, inner) => of(inner) + operations(usize::from(!is_number(inner))),
            ExprKind::Call { callee, arguments, keywords } => {
                let own = match Callee::of(callee) {
                    Some(Callee::Cast(_) | Callee::Select) => 0,
                    Some(Callee::Function(_) | Callee::Binary(_)) => arguments.len().max(2) - 1,
                    Some(Callee::Unary(_)) | None => 1,
                };
                arguments.iter().chain(keywords.iter().map(|(_, it)| it)).map(of).sum::<Tally>() + operations(own)
            }
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().map(of).sum(),
            _ => Tally::default(),
        }
    }
}

fn is_slice(index: &Expr) -> bool {
    matches!(index.kind(), ExprKind::Slice { .. })
}

fn is_number(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Int(..) | ExprKind::Float(..) | ExprKind::Complex(..))
}

fn jumps(statement: &Statement) -> bool {
    let mut found = false;
    statement.walk(&mut |inner| {
        found |= matches!(inner.kind, StatementKind::Break | StatementKind::Continue | StatementKind::Return(_))
    });
    found
}
