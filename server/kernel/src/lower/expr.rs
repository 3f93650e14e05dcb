//! Symbolic expressions as indices, and Python expressions as values.

use sdfg_ir::{BinaryOp, Expr, ExprKind, Function, Name, Prim, UnaryOp, arith};

use super::python::Locals;
use super::{Lowerer, Result};
use crate::{Block, Index, Place, StatementKind, Ty, Value, ValueKind, either};

/// A lambda is expanded for each call, and an index that is no polynomial is lowered twice, so nesting doubles the work.
const MOST_STEPS: usize = 1 << 18;

impl Lowerer<'_> {
    /// A symbolic expression. What is not integer arithmetic on scalars is computed first, into a new one.
    pub(super) fn index(&mut self, expr: &Expr) -> Result<Index> {
        self.index_in(expr, &Locals::default())
    }

    pub(super) fn indices(&mut self, exprs: &[Expr]) -> Result<Vec<Index>> {
        exprs.iter().map(|expr| self.index(expr)).collect()
    }

    /// As [`Self::index`], where the result may never be needed, so that its symbols need no values.
    pub(super) fn size(&mut self, expr: &Expr) -> Result<Index> {
        let mut names = Vec::new();
        collect_operands(expr, &mut names);
        for name in names {
            let is_data = self.frame.graph.data.contains_key(&name) || self.frame.constants.contains_key(&name);
            if !is_data && self.symbol(&name)?.is_none() {
                self.unavailable_symbol(&name);
            }
        }
        if *expr.kind() == ExprKind::Undefined {
            return Ok(self.unknown_size());
        }
        self.index(expr)
    }

    pub(super) fn sizes(&mut self, exprs: &[Expr]) -> Result<Vec<Index>> {
        exprs.iter().map(|expr| self.size(expr)).collect()
    }

    pub(super) fn index_in(&mut self, expr: &Expr, locals: &Locals) -> Result<Index> {
        let (loads, exact) = self.capture(|this| {
            Ok(Index::from_expr(expr, &mut |leaf| {
                let value = this.value_in(leaf, locals).ok().filter(|value| value.ty.integer_range().is_some())?;
                Some(this.as_index(value))
            }))
        })?;
        if let Some(index) = exact {
            self.block.append(loads);
            return Ok(index);
        }
        let value = self.value_in(expr, locals)?;
        let value = if value.ty.number().is_some() { value } else { self.convert(value, Prim::Int64.into())? };
        Ok(self.as_index(value))
    }

    pub(super) fn as_index(&mut self, value: Value) -> Index {
        match &value.kind {
            ValueKind::Index(index) => index.clone(),
            ValueKind::Load(place) if value.ty.is_integer() && place.as_scalar().is_some() => {
                Index::variable(place.variable)
            }
            _ => value.as_index().unwrap_or_else(|| Index::variable(self.hold("index", value.cast(Prim::Int64)))),
        }
    }

    /// Python outside a tasklet.
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        self.value_in(expr, &Locals::default())
    }

    pub(super) fn value_in(&mut self, expr: &Expr, locals: &Locals) -> Result<Value> {
        let outer = self.steps_left;
        let Some(steps_left) = outer.unwrap_or(MOST_STEPS).checked_sub(1) else {
            return self.unsupported(format!("this expression expands to more than {MOST_STEPS} terms"));
        };
        self.steps_left = Some(steps_left);
        let value = self.value_by_kind(expr, locals);
        if outer.is_none() {
            self.steps_left = None;
        }
        value
    }

    fn value_by_kind(&mut self, expr: &Expr, locals: &Locals) -> Result<Value> {
        let literal = |this: &Self, kind| match arith::literal(expr.kind()) {
            Some(ty) => Ok(Value::new(ty, kind)),
            None => this.unsupported(format!("the number `{expr}` has no type in C++")),
        };
        match expr.kind() {
            ExprKind::Int(number, Some(ty)) if !ty.is_integer() => {
                Ok(Value::new(Prim::Int64, ValueKind::Int(*number)).cast(*ty))
            }
            ExprKind::Int(number, _) => literal(self, ValueKind::Int(*number)),
            ExprKind::Bool(holds) => Ok(Value::truth(*holds)),
            ExprKind::Float(number, ty) => Ok(Value::float(*number).cast(ty.unwrap_or(Prim::Float64))),
            ExprKind::Complex(re, im, _) => literal(self, ValueKind::Complex(*re, *im)),
            ExprKind::Str(text) => Ok(Value::text(text.clone())),
            ExprKind::None => Ok(Value::named("nullptr")),
            ExprKind::Name(name, _) => self.named_value(expr, name, locals),
            ExprKind::Attribute(base, member) => self.attribute(expr, base, member, locals),
            ExprKind::Subscript(..) => self.subscripted(expr, locals),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, locals),
            ExprKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), left, right) if *right.kind() == ExprKind::None => {
                self.compared_with_none(*op, left, locals)
            }
            ExprKind::Binary(op, left, right) => {
                let left = self.value_in(left, locals)?;
                self.binary(*op, left, right, locals)
            }
            ExprKind::Select { condition, then, otherwise } => self.select([condition, then, otherwise], locals),
            ExprKind::Call { callee, arguments, keywords } if keywords.is_empty() => {
                self.call(callee, arguments, locals)
            }
            ExprKind::Call { callee, arguments, keywords } if arguments.is_empty() => {
                self.construct(callee, keywords, locals)
            }
            _ => self.unsupported(format!("cannot generate code for the expression `{expr}`")),
        }
    }

    /// A caller may pass a null pointer for an array. A number is never `None`.
    fn compared_with_none(&mut self, op: BinaryOp, operand: &Expr, locals: &Locals) -> Result<Value> {
        let value = match self.memory(operand, locals)? {
            Some((array, data)) if !data.is_some_and(|data| data.is_scalar()) => {
                let role = &self.variables[array.window.variable()].role;
                if !matches!(role, crate::Role::Argument | crate::Role::Target(_)) {
                    return Ok(Value::truth(op == BinaryOp::Ne));
                }
                self.address(array.window.first)
            }
            _ => self.value_in(operand, locals)?,
        };
        if value.ty.lane().is_some() {
            return Ok(Value::truth(op == BinaryOp::Ne));
        }
        Ok(Value::binary(op, value, Value::named("nullptr")))
    }

    /// Refuses what is no number.
    pub(super) fn number(&mut self, value: Value) -> Result<Value> {
        if value.ty.number().is_some() { Ok(value.widened()) } else { self.convert(value, Prim::Float64.into()) }
    }

    /// A vector of what `each` makes of the operands' lanes.
    pub(super) fn lane_by_lane(
        &mut self,
        operands: Vec<Value>,
        mut each: impl FnMut(&mut Self, Vec<Value>) -> Result<Value>,
    ) -> Result<Value> {
        let lanes = self.common_lanes(&operands)?;
        let operands: Vec<_> = operands.into_iter().map(|operand| self.named_once(operand)).collect();
        let at = |lane: u16| operands.iter().map(|operand| operand.clone().lane(i64::from(lane).into())).collect();
        let results = (0..lanes).map(|lane| each(self, at(lane))).collect::<Result<Vec<_>>>()?;
        match results[0].ty {
            Ty::Number(lane) => Ok(Value::new(Ty::Vector(lane, lanes), ValueKind::Compose(results))),
            other => self.unsupported(format!("a vector cannot hold `{}`", self.describe(other))),
        }
    }

    fn common_lanes(&self, operands: &[Value]) -> Result<u16> {
        let mut lanes: Vec<_> = operands.iter().filter_map(|operand| operand.ty.lanes()).collect();
        lanes.dedup();
        match lanes[..] {
            [lanes] => Ok(lanes),
            _ => self.unsupported("these vectors differ in their numbers of lanes"),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Expr, locals: &Locals) -> Result<Value> {
        let operand = self.value_in(operand, locals)?;
        self.negated(op, operand)
    }

    fn negated(&mut self, op: UnaryOp, operand: Value) -> Result<Value> {
        let operand = match operand.ty {
            Ty::Vector(..) if op != UnaryOp::Neg => {
                return self.lane_by_lane(vec![operand], |this, mut lanes| this.negated(op, lanes.remove(0)));
            }
            Ty::Compound(_) if op == UnaryOp::Not => self.truth(operand)?,
            Ty::Compound(_) => self.number(operand)?,
            Ty::Number(prim) if op == UnaryOp::Invert && prim.integer_range().is_none() => {
                return self.unsupported(format!("`~` is not defined for `{prim}`"));
            }
            _ => operand,
        };
        Ok(Value::unary(op, operand))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, mut left: Value, right: &Expr, locals: &Locals) -> Result<Value> {
        use BinaryOp::{And, Or};
        let (steps, value) = self.capture(|this| this.value_in(right, locals))?;
        if matches!(op, And | Or) && !steps.is_empty() {
            let decided = (Block::default(), Value::truth(op == Or));
            let evaluated = (steps, self.truth(value)?);
            return if op == And {
                self.choose(left, evaluated, decided)
            } else {
                self.choose(left, decided, evaluated)
            };
        }
        // A call on the right may change what the left reads.
        if steps.any(|statement| matches!(statement.kind, StatementKind::Invoke(_))) {
            left = self.named_once(left);
        }
        self.block.append(steps);
        let is_literal = !matches!(right.kind(), ExprKind::Name(..) | ExprKind::Call { .. });
        self.operation(op, left, value, is_literal)
    }

    /// `is_literal` says that the right operand is no name, which matters for the type of a power.
    pub(super) fn operation(&mut self, op: BinaryOp, left: Value, right: Value, is_literal: bool) -> Result<Value> {
        use BinaryOp::*;
        let types = &self.variables.types;
        let is_defined = match (left.ty, right.ty) {
            (Ty::Number(_), Ty::Number(_)) if op == Pow => {
                return Ok(power(left.widened(), right.widened(), is_literal));
            }
            (Ty::Number(a), Ty::Number(b)) => arith::is_defined(op, arith::common(a, b)),
            (a, b) if a.lane().is_some() && b.lane().is_some() => {
                let operands = vec![left, right];
                self.common_lanes(&operands)?;
                if !matches!(op, Add | Sub | Mul | Div) {
                    return self.lane_by_lane(operands, |this, lanes| {
                        this.operation(op, lanes[0].clone(), lanes[1].clone(), is_literal)
                    });
                }
                return Ok(Value::binary(op, operands[0].clone(), operands[1].clone()));
            }
            (Ty::Deduced, _) | (_, Ty::Deduced) if op == Pow => {
                return Ok(self.call_global("std.pow", vec![left, right], true).expect("it is used"));
            }
            (Ty::Deduced, _) | (_, Ty::Deduced) => !matches!(op, FloorDiv | FloorRem | TruncDiv | MatMul),
            (a, b) if types.is_pointer(a) && types.is_pointer(b) => op.is_comparison() || matches!(op, And | Or),
            (a, b) => types.target(a).is_some() && b.is_integer() && matches!(op, Add | Sub | And | Or),
        };
        if !is_defined {
            let ty = self.describe(either(left.ty, right.ty));
            return self.unsupported(format!("`{}` is not defined for `{ty}`", op.notation().0));
        }
        Ok(Value::binary(op, left, right))
    }

    pub(super) fn select(&mut self, [condition, then, otherwise]: [&Expr; 3], locals: &Locals) -> Result<Value> {
        let condition = self.value_in(condition, locals)?;
        let then = self.capture(|this| this.value_in(then, locals))?;
        let otherwise = self.capture(|this| this.value_in(otherwise, locals))?;
        if condition.ty.lanes().is_none() {
            return self.choose(condition, then, otherwise);
        }
        [then.0, otherwise.0].into_iter().for_each(|steps| self.block.append(steps));
        self.lane_by_lane(vec![condition, then.1, otherwise.1], |_, lanes| {
            Ok(Value::select(lanes[0].clone(), lanes[1].clone(), lanes[2].clone()))
        })
    }

    /// One of two values, each with the statements that it needs. Those of the other must not run.
    fn choose(&mut self, condition: Value, then: (Block, Value), otherwise: (Block, Value)) -> Result<Value> {
        let (condition, mut ty) = (self.truth(condition)?, either(then.1.ty, otherwise.1.ty));
        if then.0.is_empty() && otherwise.0.is_empty() {
            return Ok(Value::select(condition, self.convert(then.1, ty)?, self.convert(otherwise.1, ty)?));
        }
        if ty == Ty::Deduced {
            ty = [then.1.ty, otherwise.1.ty].into_iter().find(|ty| ty.is_float()).unwrap_or(ty);
        }
        let chosen = self.local("chosen", ty);
        let mut ending = |(mut block, value): (Block, Value)| {
            block.append(self.block_of(|this| this.write(Place::scalar(chosen), value, None))?);
            Ok(block) as Result<Block>
        };
        let choice = StatementKind::If(condition, ending(then)?, ending(otherwise)?);
        self.emit(choice);
        Ok(self.load_scalar(chosen))
    }
}

/// The names in an expression, but for those of functions.
fn collect_operands(expr: &Expr, names: &mut Vec<Name>) {
    match expr.kind() {
        ExprKind::Name(name, _) => names.push(name.clone()),
        ExprKind::Call { arguments, .. } => arguments.iter().for_each(|argument| collect_operands(argument, names)),
        ExprKind::Attribute(..) => {}
        _ => expr.for_each_child(|child| collect_operands(child, names)),
    }
}

/// A literal whole exponent keeps the base's type. Any other signed one gives a float, as it may be negative.
fn power(base: Value, exponent: Value, is_literal: bool) -> Value {
    let (Ty::Number(base_type), Ty::Number(exponent_type)) = (base.ty, exponent.ty) else {
        unreachable!("both are numbers")
    };
    let whole = exponent.as_number().filter(|number| number.fract() == 0.0 && number.abs() <= 64.0);
    let base = match exponent.as_number() {
        Some(number) if is_literal && number.abs() == 0.5 => {
            let root = Value::call(Function::Sqrt, vec![base]);
            return if number > 0.0 { root } else { Value::binary(BinaryOp::Div, Value::whole(1, root.ty), root) };
        }
        Some(_) if is_literal && whole.is_some() => base,
        _ if exponent_type.kind() == sdfg_ir::Kind::Unsigned => base,
        _ if exponent_type.is_integer() => base.cast(arith::floating(base_type)),
        _ => base.cast(arith::floating(arith::common(base_type, exponent_type))),
    };
    let exponent = whole.map_or(exponent, |number| Value::whole(number as i64, Prim::Int32));
    Value::binary(BinaryOp::Pow, base, exponent)
}
