//! Symbolic expressions as indices, and Python expressions as values.

use sdfg_ir::{BinaryOp, Callee, Expr, ExprKind, Function, Name, Prim, UnaryOp, arith, named_constant};

use super::python::{Binding, Locals};
use super::{Lowerer, Result};
use crate::{Block, Index, Place, StatementKind, Value, ValueKind};

/// What C++ has for complex numbers.
const COMPLEX_FUNCTIONS: &[Function] = {
    use Function::*;
    &[
        Abs, Real, Imag, Conj, Sqrt, Exp, Log, Log10, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh,
        Atanh,
    ]
};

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
            let unknown = self.unavailable_symbol(&"?".into());
            return Ok(self.as_index(unknown));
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
        let literal = |this: &Self, kind| match arith::literal(expr.kind()) {
            Some(ty) if ty.cpp().is_some() => Ok(Value { ty, kind }),
            _ => this.unsupported(format!("the number `{expr}` has no type in C++")),
        };
        match expr.kind() {
            ExprKind::Int(number, Some(ty)) if !ty.is_integer() => {
                Ok(Value { ty: Prim::Int64, kind: ValueKind::Int(*number) }.cast(self.cast_type(*ty)?))
            }
            ExprKind::Int(number, _) => literal(self, ValueKind::Int(*number)),
            ExprKind::Bool(holds) => Ok(Value::truth(*holds)),
            ExprKind::Float(number, ty) => Ok(Value::float(*number).cast(self.cast_type(ty.unwrap_or(Prim::Float64))?)),
            ExprKind::Complex(re, im, _) => literal(self, ValueKind::Complex(*re, *im)),
            ExprKind::Name(name, _) => self.named_value(name, locals),
            ExprKind::Attribute(base, member) => self.attribute(expr, base, member, locals),
            ExprKind::Subscript(..) => {
                let place = self.element(expr, locals)?;
                Ok(self.variables.load(place))
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand, locals),
            ExprKind::Binary(op, left, right) => {
                let left = self.value_in(left, locals)?;
                self.binary(*op, left, right, locals)
            }
            ExprKind::Select { condition, then, otherwise } => self.select([condition, then, otherwise], locals),
            ExprKind::Call { callee, arguments, keywords } if keywords.is_empty() => {
                self.call(callee, arguments, locals)
            }
            _ => self.unsupported(format!("cannot generate code for the expression `{expr}`")),
        }
    }

    fn cast_type(&self, ty: Prim) -> Result<Prim> {
        if ty.cpp().is_some() { Ok(ty) } else { self.unsupported(format!("cannot generate code for the type `{ty}`")) }
    }

    fn named_value(&mut self, name: &Name, locals: &Locals) -> Result<Value> {
        let window = match locals.get(name) {
            Some(Binding::Value(value)) => return Ok(value.clone()),
            Some(Binding::Scalar(variable)) => return Ok(self.load_scalar(*variable)),
            Some(Binding::Memory { window, .. }) => window.clone(),
            None => match self.symbol(name)? {
                Some(value) => return Ok(value),
                None if self.frame.graph.data.contains_key(name) || self.frame.constants.contains_key(name) => {
                    self.array(name)?.window
                }
                None => {
                    let constant = named_constant(name).map(Value::float);
                    return constant.map_or_else(|| self.unsupported(format!("`{name}` has no value here")), Ok);
                }
            },
        };
        if !window.is_one_element() {
            return self.unsupported(format!("`{name}` is an array, and is used here without an index"));
        }
        Ok(self.variables.load(window.first))
    }

    fn attribute(&mut self, whole: &Expr, base: &Expr, member: &str, locals: &Locals) -> Result<Value> {
        if let Some(constant) = whole.dotted_name().and_then(|name| named_constant(&name)) {
            return Ok(Value::float(constant));
        }
        match member {
            "real" | "imag" => self.call(&Expr::name(member), std::slice::from_ref(base), locals),
            _ => self.unsupported(format!("cannot generate code for the attribute `{whole}`")),
        }
    }

    /// The element that `A[i, j]` names.
    pub(super) fn element(&mut self, expr: &Expr, locals: &Locals) -> Result<Place> {
        let ExprKind::Subscript(base, subscripts) = expr.kind() else {
            return self.unsupported(format!("cannot assign to `{expr}`"));
        };
        let Some(name) = base.as_name() else { return self.unsupported(format!("cannot index `{base}`")) };
        let indices = subscripts.iter().map(|it| self.index_in(it, locals)).collect::<Result<Vec<_>>>()?;
        let array = match locals.get(name) {
            Some(Binding::Memory { window, .. }) if window.axes.len() == indices.len() => window.clone().into(),
            // Axes of one element may go without an index.
            Some(Binding::Memory { window, .. }) => window.clone().squeezed().into(),
            Some(Binding::Scalar(variable)) if indices.iter().all(|it| it.is(0)) => {
                return Ok(Place::scalar(*variable));
            }
            Some(_) => return self.unsupported(format!("`{name}` is one number, and cannot be indexed")),
            None => self.array(name)?,
        };
        match array.window.axes.len() {
            rank if rank == indices.len() => Ok(array.at(&indices)),
            _ if array.window.is_one_element() && indices.iter().all(|index| index.is(0)) => Ok(array.window.first),
            rank => self.unsupported(format!("`{expr}` has {} indices, and `{name}` needs {rank}", indices.len())),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr, locals: &Locals) -> Result<Value> {
        let operand = self.value_in(operand, locals)?;
        if op == UnaryOp::Invert && operand.ty.integer_range().is_none() {
            return self.unsupported(format!("`~` is not defined for `{}`", operand.ty));
        }
        Ok(Value::unary(op, operand))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: &Expr, locals: &Locals) -> Result<Value> {
        use BinaryOp::*;
        let (steps, value) = self.capture(|this| this.value_in(right, locals))?;
        if matches!(op, And | Or) && !steps.is_empty() {
            let decided = (Block::default(), Value::truth(op == Or));
            let evaluated = (steps, value.cast(Prim::Bool));
            return Ok(if op == And {
                self.choose(left, evaluated, decided)
            } else {
                self.choose(left, decided, evaluated)
            });
        }
        self.block.append(steps);
        let common = arith::common(left.ty, value.ty);
        let defined = match op {
            Add | Sub | Mul | Div | Eq | Ne | And | Or => true,
            Pow => return Ok(power(left, value, right)),
            TruncDiv | FloorDiv | TruncRem | FloorRem | Lt | Le | Gt | Ge => !common.is_complex(),
            Shl | Shr | BitAnd | BitOr | BitXor => common.is_integer(),
            MatMul => false,
        };
        if !defined {
            return self.unsupported(format!("`{}` is not defined for `{common}`", op.notation().0));
        }
        Ok(Value::binary(op, left, value))
    }

    fn select(&mut self, [condition, then, otherwise]: [&Expr; 3], locals: &Locals) -> Result<Value> {
        let condition = self.value_in(condition, locals)?;
        let then = self.capture(|this| this.value_in(then, locals))?;
        let otherwise = self.capture(|this| this.value_in(otherwise, locals))?;
        Ok(self.choose(condition, then, otherwise))
    }

    /// One of two values, each with the statements that it needs. Those of the other must not run.
    fn choose(&mut self, condition: Value, then: (Block, Value), otherwise: (Block, Value)) -> Value {
        if then.0.is_empty() && otherwise.0.is_empty() {
            return Value::select(condition, then.1, otherwise.1);
        }
        let ty = arith::either(then.1.ty, otherwise.1.ty);
        let chosen = self.local("chosen", ty);
        let [then, otherwise] = [then, otherwise].map(|(mut block, value)| {
            block.statements.push(StatementKind::Assign(Place::scalar(chosen), value.cast(ty)).at(self.origin));
            block
        });
        self.emit(StatementKind::If(condition.cast(Prim::Bool), then, otherwise));
        self.load_scalar(chosen)
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr], locals: &Locals) -> Result<Value> {
        // NumPy's frontend writes `decltype(out)(x)` to convert to a connector's type.
        if let (ExprKind::Call { callee: outer, arguments: typed, .. }, [operand]) = (callee.kind(), arguments)
            && let (Some("decltype"), [typed]) = (outer.as_name().map(Name::as_str), typed.as_slice())
        {
            let ty = self.value_in(typed, locals)?.ty;
            return Ok(self.value_in(operand, locals)?.cast(ty));
        }
        let name = callee.dotted_name().unwrap_or_default();
        let is_shadowed = locals.contains_key(&name) || self.frame.graph.symbols.contains_key(&name);
        match (Callee::from_name(&name).filter(|_| !is_shadowed), arguments) {
            (Some(Callee::Cast(ty)), [operand]) => Ok(self.value_in(operand, locals)?.cast(self.cast_type(ty)?)),
            (Some(Callee::Cast(ty)), [re, im]) if ty.is_complex() => {
                let [re, im] = [self.value_in(re, locals)?, self.value_in(im, locals)?].map(|it| it.cast(ty.real()));
                Ok(Value { ty, kind: ValueKind::Compose(Box::new([re, im])) })
            }
            (Some(Callee::Unary(op)), [operand]) => self.unary(op, operand, locals),
            (Some(Callee::Select), [condition, then, otherwise]) => self.select([condition, then, otherwise], locals),
            (Some(Callee::Binary(op)), [first, rest @ ..]) if !rest.is_empty() => {
                let first = self.value_in(first, locals)?;
                rest.iter().try_fold(first, |left, right| self.binary(op, left, right, locals))
            }
            (Some(Callee::Function(function)), [_, ..]) => {
                let values = arguments.iter().map(|it| self.value_in(it, locals)).collect::<Result<Vec<_>>>()?;
                self.function(function, values)
            }
            _ => self.unsupported(format!("cannot generate code for this call of `{callee}`")),
        }
    }

    fn function(&mut self, function: Function, values: Vec<Value>) -> Result<Value> {
        let ty = function.operand_type(values.iter().map(|value| value.ty)).expect("there is an argument");
        let needs_integers = matches!(function, Function::Gcd | Function::Lcm);
        if (ty.is_complex() && !COMPLEX_FUNCTIONS.contains(&function)) || (needs_integers && !ty.is_integer()) {
            return self.unsupported(format!("`{}` is not defined for `{ty}`", function.name()));
        }
        if matches!(function, Function::Min | Function::Max) {
            let folded = values.into_iter().rev().reduce(|right, left| Value::call(function, vec![left, right]));
            return Ok(folded.expect("there is an argument"));
        }
        if values.len() != function.arity() {
            return self.unsupported(format!("`{}` takes {} arguments", function.name(), function.arity()));
        }
        Ok(Value::call(function, values))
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
fn power(base: Value, exponent: Value, written: &Expr) -> Value {
    let is_literal = !matches!(written.kind(), ExprKind::Name(..) | ExprKind::Call { .. });
    let whole = exponent.as_number().filter(|number| number.fract() == 0.0 && number.abs() <= 64.0);
    let base = match exponent.as_number() {
        Some(number) if is_literal && number.abs() == 0.5 => {
            let root = Value::call(Function::Sqrt, vec![base]);
            return if number > 0.0 { root } else { Value::binary(BinaryOp::Div, Value::whole(1, root.ty), root) };
        }
        Some(_) if is_literal && whole.is_some() => base,
        _ if exponent.ty.kind() == sdfg_ir::Kind::Unsigned => base,
        _ if exponent.ty.is_integer() => base.clone().cast(arith::floating(base.ty)),
        _ => base.clone().cast(arith::floating(arith::common(base.ty, exponent.ty))),
    };
    let exponent = whole.map_or(exponent, |number| Value::whole(number as i64, Prim::Int32));
    Value::binary(BinaryOp::Pow, base, exponent)
}
