//! Goes through a program once, and knows the values of its names on the way.

use std::collections::HashMap;

use sdfg_analysis::Facts;
use sdfg_ir::{BinaryOp, Expr, ExprKind, Graph, GraphId, Name, NameMap, Origin, Prim, Program, Range, UnaryOp};

use super::count::{Count, Role, Tally, Value, Variable, has};
use super::memory::Holding;
use super::sum::{Loops, Span};

pub const CONDITION: &str = "a condition decides what runs";
/// A longer condition is not followed.
const MOST_CASES: usize = 8;
/// `set n = n * n`, again and again, makes a huge value.
const MOST_PARTS: usize = 64;

/// Cases that exclude each other. In each, all the values are at least 0.
type Cases = Vec<Vec<Value>>;

/// How the blocks since the start of a loop's body may have been left.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    #[default]
    None,
    Continue,
    Break,
    Return,
}

/// One execution of a map or a library node.
pub struct Counted {
    pub origin: Origin,
    pub title: String,
    pub tally: Tally,
}

pub struct Walker<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub id: GraphId,
    /// The integers of the current graph. Any other name is opaque.
    pub names: HashMap<Name, Value>,
    pub jump: Jump,
    pub loops: Loops,
    /// Goes up wherever data or a symbol may change, so that equal reads are one variable only in between.
    pub serial: u32,
    pub parts: Vec<Counted>,
    pub holdings: Vec<Holding>,
}

impl<'a> Walker<'a> {
    /// Each size stands for itself, unless it has a value.
    pub fn new(program: &'a Program, facts: &'a Facts, sizes: &[Name], values: &NameMap<i64>) -> Self {
        let size = |name: &Name| Value::variable(Variable { name: name.clone(), role: Role::Size, serial: 0 });
        let value = |name| values.get(name).map_or_else(|| size(name), |value| Value::from(*value));
        let names = sizes.iter().map(|name| (name.clone(), value(name))).collect();
        let (jump, loops, parts, holdings) = Default::default();
        Self { program, facts, id: program.root, names, jump, loops, serial: 1, parts, holdings }
    }

    pub fn graph(&self) -> &'a Graph {
        &self.program[self.id]
    }

    /// One run of the current graph.
    pub fn run(&mut self) -> Tally {
        for (name, constant) in self.graph().constants.iter().filter(|(_, it)| it.descriptor.is_scalar()) {
            let value = constant.values.first().and_then(Expr::as_int).and_then(|it| i64::try_from(it).ok());
            self.names.extend(value.map(|value| (name.clone(), value.into())));
        }
        self.hold_data();
        self.region(&self.graph().body)
    }

    pub fn opaque(&self, name: impl Into<Name>) -> Value {
        Value::variable(Variable { name: name.into(), role: Role::Opaque, serial: self.serial })
    }

    /// Of a size, an index or a range.
    pub fn value(&self, expr: &Expr) -> Value {
        let known = |leaf: &Expr| self.names.get(leaf.as_name()?).cloned();
        let mut leaf = |leaf: &Expr| Some(known(leaf).unwrap_or_else(|| self.opaque(leaf.to_string())));
        let value = Value::from_expr(expr, &mut leaf).filter(|value| value.parts(MOST_PARTS) <= MOST_PARTS);
        value.unwrap_or_else(|| self.opaque(format!("({expr})")))
    }

    /// Code rounds at each division, and may compute with fractions.
    pub fn value_of_code(&self, expr: &Expr) -> Value {
        let differs = |it: &Expr| matches!(it.kind(), ExprKind::Float(..) | ExprKind::Binary(BinaryOp::Div, ..));
        if expr.any(differs) { self.opaque(format!("({expr})")) } else { self.value(expr) }
    }

    pub fn span(&self, range: &Range) -> Span {
        Span { start: self.value(&range.start), last: self.value(&range.last), step: self.value(&range.step) }
    }

    pub fn forget<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) {
        self.serial += 1;
        for name in names {
            self.names.insert(name.clone(), self.opaque(name.clone()));
        }
    }

    /// Counts some work while these names have these values.
    pub fn with(&mut self, values: Vec<(Name, Value)>, work: impl FnOnce(&mut Self) -> Tally) -> Tally {
        let bind = |(name, value): (Name, Value)| (self.names.insert(name.clone(), value), name);
        let hidden: Vec<_> = values.into_iter().map(bind).collect();
        let tally = work(self);
        for (value, name) in hidden.into_iter().rev() {
            match value {
                Some(value) => self.names.insert(name, value),
                None => self.names.remove(&name),
            };
        }
        tally
    }

    /// The sum of `body` over the values of a counter.
    pub fn repeat(&mut self, name: &Name, span: &Span, body: impl FnOnce(&mut Self) -> Tally) -> Tally {
        let counter = Variable { name: name.clone(), role: Role::Counter, serial: self.serial };
        self.serial += 1;
        self.loops.enter(&counter, span);
        let each = self.with(vec![(name.clone(), Value::variable(counter.clone()))], body);
        self.loops.leave();
        each.map(|count| self.loops.sum(count, &counter, span))
    }

    /// The cases in which a condition holds, and those in which it fails. `None` unless counters alone decide.
    pub fn outcomes(&self, condition: &Expr) -> Option<[Cases; 2]> {
        use BinaryOp::*;
        let swapped = |[holds, fails]: [Cases; 2]| [fails, holds];
        let both = |[holds, fails]: [Cases; 2], second: [Cases; 2]| {
            let [then_holds, then_fails] = second.map(|cases| -> Cases {
                holds.iter().flat_map(|first| cases.iter().map(|second| [&first[..], second].concat())).collect()
            });
            Some([then_holds, [fails, then_fails].concat()]).filter(|it| it.iter().all(|it| it.len() <= MOST_CASES))
        };
        let at_least = |value: Value| is_followed(&value).then(|| [vec![vec![value.clone()]], vec![vec![-value - 1]]]);
        let is_zero = |value: Value| both(at_least(value.clone())?, at_least(-value)?);
        match condition.kind() {
            ExprKind::Unary(UnaryOp::Not, inner) => self.outcomes(inner).map(swapped),
            ExprKind::Binary(And, left, right) => both(self.outcomes(left)?, self.outcomes(right)?),
            ExprKind::Binary(Or, left, right) => {
                both(swapped(self.outcomes(left)?), swapped(self.outcomes(right)?)).map(swapped)
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                let excess = self.value_of_code(left) - self.value_of_code(right);
                match op {
                    Ge => at_least(excess),
                    Gt => at_least(excess - 1),
                    Le => at_least(-excess),
                    Lt => at_least(-excess - 1),
                    Eq => is_zero(excess),
                    _ => is_zero(excess).map(swapped),
                }
            }
            _ => is_zero(self.value_of_code(condition)).map(swapped),
        }
    }

    /// One of two pieces of work, as the [outcomes](Self::outcomes) of a condition say.
    pub fn choice(&self, outcomes: Option<[Cases; 2]>, then: Tally, otherwise: Tally) -> Tally {
        let Some([holds, fails]) = outcomes else { return then.either(otherwise, CONDITION) };
        let within = |cases: &Cases, count: Count| {
            cases.iter().map(|guards| self.loops.guarded(&count, guards)).fold(Count::default(), Count::plus)
        };
        then.map(|count| within(&holds, count)) + otherwise.map(|count| within(&fails, count))
    }
}

/// Whether a symbol, or a scalar, holds whole numbers. One that nothing declares has the type of its value.
pub fn may_count(graph: &Graph, name: &str) -> bool {
    let declared = graph.symbols.get(name).map(|it| &it.dtype).or_else(|| Some(&graph.data.get(name)?.dtype));
    declared.is_none_or(|dtype| dtype.prim().is_some_and(Prim::is_integer))
}

/// Whether a sum can tell where the value is negative.
fn is_followed(value: &Value) -> bool {
    let is_crooked = |it: &Variable| value.linear_in(it).is_none_or(|(slope, _)| slope.as_constant().is_none());
    let is_lost = |it: &Variable| it.role == Role::Opaque || it.role == Role::Counter && is_crooked(it);
    value.as_constant().is_some() || has(value, Role::Counter) && !value.any_variable(is_lost)
}
