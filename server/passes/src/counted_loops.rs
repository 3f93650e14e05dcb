//! Turns `while (i < n) { ...; i = i + c; }` into a counted loop, which the other passes understand.

use sdfg_ir::poly::Op;
use sdfg_ir::{BinaryOp, Function, Origin, Prim};
use sdfg_kernel::{
    Block, For, Index, Kernel, Place, Statement, StatementKind, Value, ValueKind, VarId, Variables, holds_all,
};

use crate::effects::Effects;

pub fn recognize(kernel: &mut Kernel) {
    let variables = &mut kernel.variables;
    kernel.body.for_each_block(&mut |block| {
        for statement in std::mem::take(&mut block.statements) {
            let shape = match &statement.kind {
                StatementKind::While(condition, body) => Shape::of(condition, body, variables),
                _ => None,
            };
            match (shape, statement.kind) {
                (Some(shape), StatementKind::While(_, body)) => shape.rebuild(body, statement.origin, variables, block),
                (_, kind) => block.statements.push(Statement { kind, ..statement }),
            }
        }
    });
}

struct Shape {
    variable: VarId,
    step: i64,
    /// The position of the statement that steps the variable.
    stepped_at: usize,
    /// A 64-bit integer, which the variable's last value is `short` of.
    bound: Value,
    short: i64,
}

impl Shape {
    fn of(condition: &Value, body: &Block, variables: &Variables) -> Option<Shape> {
        let ValueKind::Binary(op, sides) = &condition.kind else { return None };
        let effects: Vec<_> = body.statements.iter().map(|statement| Effects::of(statement, variables)).collect();
        let is_written = |variable: VarId| effects.iter().any(|it| it.writes.contains(&variables.memory_of(variable)));
        let side = sides.iter().position(|side| counter_in(side).is_some_and(is_written))?;
        let (variable, bound) = (counter_in(&sides[side])?, &sides[1 - side]);
        let (upward, is_strict) = match op {
            BinaryOp::Lt | BinaryOp::Le => (side == 0, *op == BinaryOp::Lt),
            BinaryOp::Gt | BinaryOp::Ge => (side == 1, *op == BinaryOp::Gt),
            _ => return None,
        };
        let stepped_at = effects.iter().rposition(|it| it.mentions(&variable))?;
        let StatementKind::Assign(place, next) = &body.statements[stepped_at].kind else { return None };
        let step = (next.as_index()? - Index::variable(variable)).as_constant()?;
        let mut is_steady = true;
        bound.for_each_variable(&mut |other, _| is_steady &= !is_written(other));
        let is_counted = place.variable == variable
            && !variables[variable].may_alias()
            && step != 0
            && (step > 0) == upward
            && is_steady
            && !effects[..stepped_at].iter().any(|it| it.writes.contains(&variable))
            && !effects.iter().any(|it| it.jumps);
        let bound = whole_bound(bound, upward == is_strict).filter(|_| is_counted)?;
        Some(Shape { variable, step, stepped_at, bound, short: i64::from(is_strict) * step.signum() })
    }

    fn rebuild(self, mut body: Block, origin: Origin, variables: &mut Variables, into: &mut Block) {
        let assign = |variable, value| StatementKind::Assign(Place::scalar(variable), value).at(origin);
        let bound = self.bound.as_index().unwrap_or_else(|| {
            let held = variables.counter("bound", origin);
            into.locals.push(held);
            into.statements.push(assign(held, self.bound));
            Index::variable(held)
        });
        let counter = variables.counter(variables[self.variable].name.clone(), origin);
        body.statements.remove(self.stepped_at);
        body.substitute(self.variable, &Index::variable(counter));
        let (start, last, step) = (Index::variable(self.variable), bound - self.short, self.step.into());
        let each = For { start, last, step, ..For::over(counter, &0.into(), body) };
        // Later code may read where the variable stopped.
        let stopped = Index::op(Op::Max, each.iterations(), 0.into()) * self.step + &each.start;
        into.statements.push(StatementKind::For(Box::new(each)).at(origin));
        into.statements.push(assign(self.variable, Value::index(stopped, variables[self.variable].ty)));
    }
}

/// The signed variable that a side of a comparison is, where no conversion changes its value.
fn counter_in(side: &Value) -> Option<VarId> {
    match &side.kind {
        ValueKind::Cast(inner) if holds_all(side.ty, inner.ty) || side.ty == Prim::Float64 => counter_in(inner),
        ValueKind::Load(place) if side.ty.is_signed() => place.as_scalar(),
        _ => None,
    }
}

/// A power of integers is a float, as it may be a fraction. Any other float could be infinite or NaN.
fn whole_bound(bound: &Value, round_up: bool) -> Option<Value> {
    let is_whole = |base: &Value| match &base.kind {
        ValueKind::Cast(inner) => inner.ty.is_integer(),
        _ => base.as_number().is_some_and(|number| number.fract() == 0.0),
    };
    match &bound.kind {
        _ if bound.ty.is_signed() => Some(bound.clone().cast(Prim::Int64)),
        ValueKind::Binary(BinaryOp::Pow, sides) if is_whole(&sides[0]) && sides[1].ty.is_integer() => {
            let rounding = if round_up { Function::Ceil } else { Function::Floor };
            Some(Value::call(rounding, vec![bound.clone()]).cast(Prim::Int64))
        }
        _ => None,
    }
}
