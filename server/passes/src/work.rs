//! A rough count of the operations in a loop, which decides at run time whether threads pay.

use sdfg_ir::{BinaryOp, Function};
use sdfg_kernel::{Block, For, Index, StatementKind, Value, ValueKind, Variables};

use crate::dependence::{Context, enter};
use crate::effects::Writes;

/// The guess for a loop whose length is not known until it is reached.
const UNKNOWN_LENGTH: i64 = 16;
/// The guess for C++ of the user's.
const NATIVE_COST: i64 = 64;

#[derive(Default)]
pub struct Work {
    pub constant: i64,
    pub factors: Vec<Index>,
    /// The cost of an iteration depends on which one it is.
    pub uneven: bool,
}

impl Work {
    pub fn of(each: &For, variables: &Variables) -> Work {
        let writes = Writes::of_block(&each.body, variables);
        Estimate { variables, writes, outermost: each, counters: Context::default() }.of_loop(each)
    }

    fn flat(constant: i64) -> Work {
        Work { constant, ..Work::default() }
    }

    /// The part with more unknown factors stands for the sum.
    pub fn plus(self, other: Work) -> Work {
        let uneven = self.uneven || other.uneven;
        match self.factors.len().cmp(&other.factors.len()) {
            std::cmp::Ordering::Less => Work { uneven, ..other },
            std::cmp::Ordering::Greater => Work { uneven, ..self },
            std::cmp::Ordering::Equal => {
                Work { constant: self.constant.saturating_add(other.constant), uneven, ..self }
            }
        }
    }
}

struct Estimate<'a> {
    variables: &'a Variables,
    writes: Writes,
    outermost: &'a For,
    counters: Context,
}

impl Estimate<'_> {
    fn of_loop(&mut self, each: &For) -> Work {
        enter(each, &mut self.counters);
        let body = self.of_block(&each.body);
        self.counters.pop();
        self.times(body, &each.iterations())
    }

    fn times(&self, mut work: Work, count: &Index) -> Work {
        let is_known =
            |most: &Index| !self.writes.changes(most) && most.is_total() && self.variables.can_evaluate(most);
        work.uneven |= count.mentions(&self.outermost.counter);
        match self.counters.greatest(count).filter(is_known) {
            Some(most) if most.as_constant().is_none() => work.factors.insert(0, most),
            most => {
                let count = most.and_then(|most| most.as_constant()).unwrap_or(UNKNOWN_LENGTH);
                work.constant = work.constant.saturating_mul(count.max(0));
            }
        }
        work
    }

    fn of_block(&mut self, block: &Block) -> Work {
        block.statements.iter().fold(Work::default(), |sum, statement| {
            let own = Work::flat(1 + statement.values().iter().map(cost).sum::<i64>());
            sum.plus(match &statement.kind {
                StatementKind::For(each) => self.of_loop(each),
                StatementKind::While(_, body) => {
                    let once = self.of_block(body);
                    self.times(once, &UNKNOWN_LENGTH.into())
                }
                StatementKind::Call(call) => call.sizes().iter().fold(Work::flat(2), |all, size| self.times(all, size)),
                StatementKind::Native(_) | StatementKind::Invoke(_) => Work::flat(NATIVE_COST),
                _ => statement.blocks().into_iter().fold(own, |all, inner| all.plus(self.of_block(inner))),
            })
        })
    }
}

pub fn cost(value: &Value) -> i64 {
    let own = match &value.kind {
        ValueKind::Load(place) => i64::from(place.as_scalar().is_none()),
        ValueKind::Call(Function::Min | Function::Max | Function::Real | Function::Imag, _) => 1,
        ValueKind::Call(Function::Abs, operands) if !operands[0].ty.is_complex() => 1,
        ValueKind::Call(Function::Sqrt, _) | ValueKind::Binary(BinaryOp::Div, _) => 6,
        ValueKind::Binary(BinaryOp::Pow, sides) if sides[1].ty.is_integer() => 2,
        ValueKind::Call(..) | ValueKind::Runtime(..) | ValueKind::Binary(BinaryOp::Pow, _) => 30,
        ValueKind::Binary(..) | ValueKind::Unary(..) | ValueKind::Select(_) => 1,
        _ => 0,
    };
    own * if value.ty.is_complex() { 4 } else { 1 } + value.operands().iter().map(cost).sum::<i64>()
}
