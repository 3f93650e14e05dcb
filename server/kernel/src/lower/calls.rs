//! Calls in Python: of functions, casts, lambdas, callbacks, constructors, and the methods of streams.

use sdfg_ir::{Callee, DType, Expr, ExprKind, Function, Name, Prim, UnaryOp};

use super::python::{Binding, Locals};
use super::{Lowerer, Result};
use crate::{Compound, Helper, Invocation, Invoked, Place, StatementKind, Ty, Value, ValueKind};

/// Functions of C and of OpenMP that do more than compute a number.
const C_FUNCTIONS: &[&str] = &["printf", "abort", "exit", "rand", "srand", "sleep", "usleep", "sizeof"];

impl Lowerer<'_> {
    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr], locals: &Locals) -> Result<Value> {
        let value = self.perform(callee, arguments, locals, true)?;
        value.map_or_else(|| self.unsupported(format!("`{callee}` gives no value")), Ok)
    }

    /// There is a result only if the callee has one. Where that is not known, there is one if it `is_used`.
    pub(super) fn perform(
        &mut self,
        callee: &Expr,
        arguments: &[Expr],
        locals: &Locals,
        is_used: bool,
    ) -> Result<Option<Value>> {
        match callee.kind() {
            // NumPy's frontend writes `decltype(out)(x)` to convert to a connector's type.
            ExprKind::Call { callee: outer, arguments: typed, .. }
                if let (Some("decltype"), [typed]) = (outer.as_name().map(Name::as_str), typed.as_slice()) =>
            {
                let ty = self.capture(|this| this.value_in(typed, locals))?.1.ty;
                return self.cast(ty, callee, arguments, locals).map(Some);
            }
            ExprKind::Lambda(parameters, body) => return self.apply(parameters, body, arguments, locals).map(Some),
            ExprKind::Name(name, _) if let Some(Binding::Lambda(parameters, body)) = locals.get(name) => {
                // Without itself in reach, a lambda cannot call itself without end.
                let values = self.held_values(arguments, locals)?;
                let mut inner = locals.clone();
                inner.remove(name);
                return self.evaluate(parameters, body, values, inner).map(Some);
            }
            ExprKind::Attribute(base, method) if matches!(method.as_str(), "push" | "pop") => {
                let queue = self.slot(base, locals)?.place;
                return match (self.streamed_at(&queue), method.as_str(), arguments) {
                    (Some(_), "push", [element]) => {
                        let element = self.value_in(element, locals)?;
                        self.push(&queue, element).map(|()| None)
                    }
                    (Some(_), "pop", []) => {
                        let element = self.pop(&queue, "element");
                        Ok(Some(self.load_scalar(element)))
                    }
                    _ => self.unsupported(format!("cannot generate code for this call of `{callee}`")),
                };
            }
            ExprKind::Attribute(base, method) if arguments.is_empty() && matches!(method.as_str(), "real" | "imag") => {
                return self.attribute(callee, base, method, locals).map(Some);
            }
            _ => {}
        }
        let name = callee.dotted_name().unwrap_or_default();
        let graph = self.frame.graph;
        // A number does not hide the function of its name.
        let dtype = graph.symbols.get(&name).map(|it| &it.dtype).or(graph.data.get(&name).map(|it| &it.dtype));
        let local_type = locals.get(&name).and_then(|binding| binding.ty(&self.variables));
        if local_type.map_or(matches!(dtype, Some(DType::Callback(_))), |ty| ty.lane().is_none()) {
            let function = self.value_in(callee, locals)?;
            return self.callback(function, callee, arguments, locals);
        }
        if let Some(known) = Callee::from_name(&name) {
            return self.known_call(known, callee, arguments, locals).map(Some);
        }
        let values = self.values(arguments, locals)?;
        let is_users = self.is_declared_in_cpp(&name);
        if !is_users && let Some(value) = self.builtin(&name, &values)? {
            return Ok(Some(value));
        }
        if name == "print" && !is_users {
            self.invoke(Helper { module: "print", name: "print" }, values.into_iter().map(Value::widened).collect());
            return Ok(None);
        }
        let is_openmp = name.starts_with("omp_get_") || name == "omp_in_parallel";
        if !is_users && !is_openmp && !C_FUNCTIONS.contains(&name.as_str()) && !self.may_be_included(&name) {
            return self.unsupported(format!("cannot generate code for this call of `{callee}`"));
        }
        self.thread_queries += usize::from(super::native::THREAD_QUERIES.contains(&name.as_str()));
        Ok(self.call_global(&name, values, is_used))
    }

    fn values(&mut self, arguments: &[Expr], locals: &Locals) -> Result<Vec<Value>> {
        arguments.iter().map(|argument| self.value_in(argument, locals)).collect()
    }

    fn held_values(&mut self, arguments: &[Expr], locals: &Locals) -> Result<Vec<Value>> {
        Ok(self.values(arguments, locals)?.into_iter().map(|value| self.named_once(value)).collect())
    }

    fn known_call(&mut self, known: Callee, callee: &Expr, arguments: &[Expr], locals: &Locals) -> Result<Value> {
        match (known, arguments) {
            (Callee::Cast(prim), _) => self.cast(prim.into(), callee, arguments, locals),
            (Callee::Unary(op), [operand]) => self.unary(op, operand, locals),
            (Callee::Select, [condition, then, otherwise]) => self.select([condition, then, otherwise], locals),
            (Callee::Binary(op), [first, rest @ ..]) if !rest.is_empty() => {
                let first = self.value_in(first, locals)?;
                rest.iter().try_fold(first, |left, right| self.binary(op, left, right, locals))
            }
            (Callee::Function(function), [_, ..]) => {
                let values = self.values(arguments, locals)?;
                self.function(function, values)
            }
            _ => self.unsupported(format!("cannot generate code for this call of `{callee}`")),
        }
    }

    fn cast(&mut self, ty: Ty, callee: &Expr, arguments: &[Expr], locals: &Locals) -> Result<Value> {
        let mut values = self.values(arguments, locals)?;
        match (ty, values.as_slice()) {
            (Ty::Number(prim), [Value { ty: Ty::Vector(_, lanes), .. }]) => {
                let ty = Ty::Vector(prim, *lanes);
                Ok(values.remove(0).cast(ty))
            }
            (_, [_]) => self.convert(values.remove(0), ty),
            (Ty::Number(prim), [_, _]) if prim.is_complex() => {
                let parts = values.into_iter().map(|part| self.convert(part, prim.real().into()));
                Ok(Value::new(ty, ValueKind::Compose(parts.collect::<Result<_>>()?)))
            }
            _ => self.unsupported(format!("cannot generate code for this call of `{callee}`")),
        }
    }

    fn apply(&mut self, parameters: &[Name], body: &Expr, arguments: &[Expr], locals: &Locals) -> Result<Value> {
        let values = self.held_values(arguments, locals)?;
        self.evaluate(parameters, body, values, locals.clone())
    }

    fn evaluate(&mut self, parameters: &[Name], body: &Expr, values: Vec<Value>, mut locals: Locals) -> Result<Value> {
        if parameters.len() != values.len() {
            return self.unsupported(format!("this lambda takes {} arguments", parameters.len()));
        }
        locals.extend(parameters.iter().cloned().zip(values.into_iter().map(Binding::Value)));
        self.value_in(body, &locals)
    }

    fn callback(
        &mut self,
        function: Value,
        callee: &Expr,
        arguments: &[Expr],
        locals: &Locals,
    ) -> Result<Option<Value>> {
        let Some(Compound::Function { parameters, result }) = self.variables.types.compound(function.ty).cloned()
        else {
            return self.unsupported(format!("`{callee}` is called, and is no callback"));
        };
        if parameters.len() != arguments.len() {
            return self.unsupported(format!("`{callee}` takes {} arguments here", parameters.len()));
        }
        let mut values = vec![function];
        for (argument, ty) in arguments.iter().zip(parameters) {
            let value = match self.value_in(argument, locals)? {
                Value { ty: held, kind: ValueKind::Load(place) } if self.variables.types.target(ty) == Some(held) => {
                    self.address(place)
                }
                value => value,
            };
            values.push(self.convert(value, ty)?);
        }
        let result = result.map(|ty| self.local("result", ty));
        self.ordered_writes += 1;
        let invocation = Invocation { callee: Invoked::Callback, arguments: values, result: result.map(Place::scalar) };
        self.emit(StatementKind::Invoke(Box::new(invocation)));
        Ok(result.map(|result| self.load_scalar(result)))
    }

    /// Calls a function whose declaration only the C++ compiler sees.
    pub(super) fn call_global(&mut self, name: &str, arguments: Vec<Value>, is_used: bool) -> Option<Value> {
        self.hooks.has_user_code = true;
        let result = is_used.then(|| self.local("result", Ty::Deduced));
        let arguments: Vec<_> = arguments.into_iter().map(Value::widened).collect();
        // It may keep an address, or return one.
        arguments.iter().for_each(|argument| self.escape(argument));
        let callee = Invoked::Global(name.replace('.', "::").into());
        self.emit(StatementKind::Invoke(Box::new(Invocation { callee, arguments, result: result.map(Place::scalar) })));
        result.map(|result| self.load_scalar(result))
    }

    /// `name(field = value, ...)`. Fields that are left out are zero.
    pub(super) fn construct(&mut self, callee: &Expr, keywords: &[(Name, Expr)], locals: &Locals) -> Result<Value> {
        let written = callee.dotted_name().unwrap_or_default();
        let name = written.strip_prefix("__DACESTRUCT_").unwrap_or(&written);
        // Structs of one name may differ from graph to graph, and those of the operands are meant.
        let mut candidates: Vec<Ty> = locals.values().filter_map(|binding| binding.ty(&self.variables)).collect();
        candidates.sort_unstable();
        candidates.extend(self.variables.types.iter().rev().map(|(id, _)| Ty::Compound(id)));
        let found = candidates.into_iter().find_map(|ty| match self.variables.types.compound(ty) {
            Some(Compound::Struct(own, fields)) if own == name => Some((ty, fields.clone())),
            _ => None,
        });
        let Some((ty, fields)) = found else {
            return self.unsupported(format!("`{name}` is no struct of this graph's data, and takes no keywords"));
        };
        if let Some((keyword, _)) = keywords.iter().find(|(keyword, _)| fields.iter().all(|it| it.0 != *keyword)) {
            return self.unsupported(format!("`struct {name}` has no member `{keyword}`"));
        }
        let mut parts = Vec::new();
        for (field, ty) in fields {
            let given = keywords.iter().find(|(keyword, _)| *keyword == field);
            let value = given.map(|(_, value)| self.value_in(value, locals)).transpose()?;
            parts.push(self.convert(value.unwrap_or(Value::zero(ty)), ty)?);
        }
        Ok(Value::new(ty, ValueKind::Compose(parts)))
    }

    /// Calls the runtime for its effects.
    pub(super) fn invoke(&mut self, helper: Helper, arguments: Vec<Value>) {
        self.emit(StatementKind::invoke(helper, arguments, None));
    }

    /// Ends the program with a message if the condition holds.
    pub(super) fn fail_if(&mut self, condition: Value, message: &str) {
        let fail = StatementKind::invoke(Helper { module: "failure", name: "fail" }, vec![Value::text(message)], None);
        self.emit(StatementKind::If(condition.cast(Prim::Bool), fail.at(self.origin).into(), Default::default()));
    }

    pub(super) fn assertion(&mut self, condition: &Expr, locals: &Locals) -> Result<()> {
        let holds = self.value_in(condition, locals)?;
        let fails = Value::unary(UnaryOp::Not, self.truth(holds)?);
        self.fail_if(fails, &format!("the assertion `{condition}` does not hold"));
        Ok(())
    }

    pub(super) fn function(&mut self, function: Function, values: Vec<Value>) -> Result<Value> {
        if values.iter().any(|value| value.ty.lanes().is_some()) {
            return self.lane_by_lane(values, |this, lanes| this.function(function, lanes));
        }
        if function == Function::Direction && values.iter().all(|value| !value.ty.is_complex()) {
            return self.function(Function::Sign, values);
        }
        if values.iter().any(|value| value.ty == Ty::Deduced) {
            let is_global = matches!(function, Function::Min | Function::Max | Function::CeilDiv | Function::Sign);
            let name = format!("{}{}", if is_global { "" } else { "std." }, function.name());
            return Ok(self.call_global(&name, values, true).expect("it is used"));
        }
        let values = values.into_iter().map(|value| self.number(value)).collect::<Result<Vec<_>>>()?;
        if matches!(function, Function::Min | Function::Max) && values.iter().all(|value| !value.ty.is_complex()) {
            let folded = values.into_iter().rev().reduce(|right, left| Value::call(function, vec![left, right]));
            return Ok(folded.expect("there is an argument"));
        }
        if values.len() != function.arity() {
            return self.unsupported(format!("`{}` takes {} arguments", function.name(), function.arity()));
        }
        let ty = function.operand_type(values.iter().filter_map(|value| value.ty.number())).expect("there is one");
        if ty.is_complex() {
            return self.complex_function(function, values[0].clone());
        }
        if !function.takes(ty) {
            return self.unsupported(format!("`{}` is not defined for `{ty}`", function.name()));
        }
        Ok(Value::call(function, values))
    }
}
