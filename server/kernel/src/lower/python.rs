//! The Python statements of tasklets.

use rustc_hash::FxHashMap;
use sdfg_formats::python::{self as parser, Dialect};
use sdfg_ir::{BinaryOp, Callee, Code, Expr, ExprKind, Name, Prim, Statement as Python, StatementKind as PythonKind};

use super::access::Slot;
use super::{Lowerer, Result};
use crate::{Block, Index, Label, Place, StatementKind, Ty, Value, ValueKind, VarId, Variables, Window};

/// Functions whose last two arguments receive their results, with how many arguments they take.
const TWO_RESULTS: &[(&str, usize)] = &[("np_modf", 3), ("np_frexp", 3), ("py_divmod", 4), ("cpp_divmod", 4)];

/// What a name within a tasklet or a lambda stands for.
#[derive(Clone)]
pub(super) enum Binding {
    Value(Value),
    Scalar(VarId),
    /// Reads and writes go straight to the data.
    Memory {
        window: Window,
        wcr: Option<Expr>,
        /// The graph's name for it.
        data: Option<Name>,
    },
    Lambda(Vec<Name>, Expr),
    /// A field of a stencil: a scalar for each of its offsets.
    Neighbours(Vec<(Vec<i64>, VarId)>),
}

impl Binding {
    pub fn ty(&self, variables: &Variables) -> Option<Ty> {
        match self {
            Binding::Value(value) => Some(value.ty),
            Binding::Scalar(variable) => Some(variables[*variable].ty),
            Binding::Memory { window, .. } => Some(variables[window.variable()].ty),
            Binding::Lambda(..) | Binding::Neighbours(_) => None,
        }
    }
}

pub(super) type Locals = FxHashMap<Name, Binding>;

/// The state of one tasklet's code.
#[derive(Default)]
pub(super) struct Script {
    locals: Locals,
    text: std::sync::Arc<str>,
    /// How many conditionals and loops are around the current statement.
    depth: usize,
    /// The variables that the code introduces. As in Python, they outlive the block that first assigns them.
    declared: Vec<VarId>,
    /// Where `continue` goes in each loop, innermost last.
    loops: Vec<Label>,
}

impl Lowerer<'_> {
    /// Returns what the names stand for afterwards.
    pub(super) fn script(&mut self, code: &Code, locals: Locals) -> Result<Locals> {
        let mut script = Script { locals, text: code.text.clone(), ..Script::default() };
        self.statements(code.statements.as_deref().unwrap_or_default(), &mut script)?;
        self.block.locals.extend(script.declared);
        Ok(script.locals)
    }

    fn inner_block(&mut self, statements: &[Python], script: &mut Script) -> Result<Block> {
        script.depth += 1;
        let block = self.block_of(|this| this.statements(statements, script));
        script.depth -= 1;
        block
    }

    fn statements(&mut self, statements: &[Python], script: &mut Script) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement, script))
    }

    fn statement(&mut self, statement: &Python, script: &mut Script) -> Result<()> {
        match &statement.kind {
            PythonKind::Pass => {}
            PythonKind::Expr(expr) if matches!(expr.kind(), ExprKind::Str(_)) => {}
            PythonKind::Expr(expr) => self.effects(expr, script)?,
            PythonKind::Assign { targets, value } => self.assign_all(targets, value, script)?,
            PythonKind::Update { target, op, value } => {
                let old = self.value_in(target, &script.locals)?;
                let new = self.binary(*op, old, value, &script.locals)?;
                self.store(target, new, script)?;
            }
            PythonKind::Declare { target, annotation, value } => {
                let ty = match Callee::of(annotation) {
                    Some(Callee::Cast(prim)) => Some(prim),
                    _ => None,
                };
                let (Some(name), Some(ty)) = (target.as_name(), ty) else {
                    return self.unsupported(format!("cannot generate code for `{target}: {annotation}`"));
                };
                if !script.locals.contains_key(name) {
                    self.declare(name, ty.into(), script);
                }
                if let Some(value) = value {
                    self.assign_all(std::slice::from_ref(target), value, script)?;
                }
            }
            PythonKind::If { condition, then, otherwise } => {
                let condition = self.value_in(condition, &script.locals).and_then(|it| self.truth(it))?;
                let (then, otherwise) = (self.inner_block(then, script)?, self.inner_block(otherwise, script)?);
                self.emit(StatementKind::If(condition, then, otherwise));
            }
            PythonKind::While { condition, body } => {
                let test = self.capture(|this| this.value_in(condition, &script.locals))?;
                let body = self.loop_body(body, script)?;
                self.emit_while(test, body);
            }
            PythonKind::For { target, iterable, body } => self.range_loop(target, iterable, body, script)?,
            PythonKind::Break if !script.loops.is_empty() => self.emit(StatementKind::Break),
            PythonKind::Continue if !script.loops.is_empty() => {
                self.emit(StatementKind::Goto(script.loops[script.loops.len() - 1].clone()));
            }
            PythonKind::Break | PythonKind::Continue => {
                return self.unsupported("this tasklet leaves a loop that it is not in");
            }
            PythonKind::Return(_) => return self.unsupported("cannot generate code for `return` in a tasklet"),
            PythonKind::Other(keyword @ "assert") => {
                let text = &script.text[statement.range.start as usize + keyword.len()..statement.range.end as usize];
                let parsed = parser::expression(text, Dialect::Code, self.program.generation).value;
                self.assertion(&items(&parsed)[0], &script.locals)?;
            }
            PythonKind::Other(keyword) => {
                return self.unsupported(format!("cannot generate code for `{keyword}` in a tasklet"));
            }
        }
        Ok(())
    }

    /// An expression whose value is dropped.
    fn effects(&mut self, expr: &Expr, script: &mut Script) -> Result<()> {
        match expr.kind() {
            ExprKind::Call { callee, arguments, keywords } if keywords.is_empty() => {
                let name = callee.dotted_name().unwrap_or_default();
                if !TWO_RESULTS.contains(&(&name, arguments.len())) {
                    return self.perform(callee, arguments, &script.locals, false).map(drop);
                }
                let (inputs, targets) = arguments.split_at(arguments.len() - 2);
                let inputs = inputs.iter().map(|it| self.value_in(it, &script.locals)).collect::<Result<_>>()?;
                let results = self.two_results(&name, inputs)?;
                targets.iter().zip(results).try_for_each(|(target, value)| self.store(target, value, script))
            }
            _ => self.value_in(expr, &script.locals).map(drop),
        }
    }

    fn loop_body(&mut self, body: &[Python], script: &mut Script) -> Result<Block> {
        let next = self.label("next");
        script.loops.push(next.clone());
        let body = self.inner_block(body, script)?;
        script.loops.pop();
        self.block_of(|this| {
            this.emit_escapable(body, next);
            Ok(())
        })
    }

    fn range_loop(&mut self, target: &Expr, iterable: &Expr, body: &[Python], script: &mut Script) -> Result<()> {
        let bounds = match iterable.kind() {
            ExprKind::Call { callee, arguments, .. } if callee.as_name().is_some_and(|it| it == "range") => {
                arguments.as_slice()
            }
            _ => &[],
        };
        let (start, stop, step) = match bounds {
            [stop] => (&Expr::int(0), stop, &Expr::int(1)),
            [start, stop] => (start, stop, &Expr::int(1)),
            [start, stop, step] => (start, stop, step),
            _ => return self.unsupported(format!("cannot generate a loop over `{iterable}`, only over a `range`")),
        };
        let mut whole =
            |bound: &Expr| self.value_in(bound, &script.locals).and_then(|it| self.convert(it, Prim::Int64.into()));
        let (start, stop, step) = (whole(start)?, whole(stop)?, whole(step)?);
        if step.is(0) {
            return self.unsupported(format!("the step of `{iterable}` is 0"));
        }
        let (step, stop, counter) = (self.named_once(step), self.hold("stop", stop), self.hold("step", start));
        // The loop's variable hides a symbol of its name.
        if let Some(name) = target.as_name().filter(|name| !script.locals.contains_key(*name)) {
            self.declare(name, Prim::Int64.into(), script);
        }
        let mut block = self.block_of(|this| this.store(target, this.load_scalar(counter), script))?;
        block.append(self.loop_body(body, script)?);
        let next = Value::size(Index::variable(counter) + self.as_index(step.clone()));
        block.statements.push(StatementKind::Assign(Place::scalar(counter), next).at(self.origin));
        let [below, above] =
            [BinaryOp::Lt, BinaryOp::Gt].map(|op| Value::binary(op, self.load_scalar(counter), self.load_scalar(stop)));
        let goes_on = match step.as_number() {
            Some(step) if step > 0.0 => below,
            Some(_) => above,
            None => {
                let beside_zero = |op| Value::binary(op, step.clone(), Value::size(0.into()));
                self.fail_if(beside_zero(BinaryOp::Eq), &format!("the step of `{iterable}` is 0"));
                Value::select(beside_zero(BinaryOp::Gt), below, above)
            }
        };
        self.emit(StatementKind::While(goes_on, block));
        Ok(())
    }

    fn assign_all(&mut self, targets: &[Expr], value: &Expr, script: &mut Script) -> Result<()> {
        if let ([target], ExprKind::Lambda(parameters, body)) = (targets, value.kind())
            && let Some(name) = target.as_name().filter(|name| script.depth == 0 || !script.locals.contains_key(*name))
        {
            script.locals.insert(name.clone(), Binding::Lambda(parameters.clone(), body.clone()));
            return Ok(());
        }
        let mut values = Vec::new();
        for item in items(value) {
            let mut value = self.value_in(item, &script.locals)?;
            if targets.len() > 1 || items(&targets[0]).len() > 1 {
                let held = self.hold("value", value);
                value = self.load_scalar(held);
            }
            values.push(value);
        }
        for target in targets {
            if items(target).len() != values.len() {
                return self.unsupported(format!("cannot assign `{value}` to `{target}`"));
            }
            items(target).iter().zip(&values).try_for_each(|(item, value)| self.store(item, value.clone(), script))?;
        }
        Ok(())
    }

    fn declare(&mut self, name: &Name, ty: Ty, script: &mut Script) -> VarId {
        let variable = self.variables.scalar(name.clone(), ty, self.origin);
        script.declared.push(variable);
        script.locals.insert(name.clone(), Binding::Scalar(variable));
        variable
    }

    fn store(&mut self, target: &Expr, value: Value, script: &mut Script) -> Result<()> {
        if let Some(name) = target.as_name() {
            return self.store_in_name(name, value, script);
        }
        let root = std::iter::successors(Some(target), |part| match part.kind() {
            ExprKind::Subscript(base, _) | ExprKind::Attribute(base, _) => Some(base),
            _ => None,
        });
        let wcr = match root.last().and_then(Expr::as_name).map(|name| (name, script.locals.get(name))) {
            Some((_, Some(Binding::Memory { wcr, .. }))) => wcr.clone(),
            Some((name, None)) => {
                return self.unsupported(format!("this tasklet writes `{name}`, which is no connector"));
            }
            _ => None,
        };
        let Slot { place, path, ty } = self.slot(target, &script.locals)?;
        if path.is_empty() {
            return self.write(place, value, wcr.as_ref());
        }
        if wcr.is_some() {
            return self.unsupported(format!("cannot resolve conflicts for `{target}`, which is part of an element"));
        }
        let value = self.convert(value, ty)?;
        self.escape(&value);
        self.emit(StatementKind::AssignPart(place, path, value));
        Ok(())
    }

    fn store_in_name(&mut self, name: &Name, value: Value, script: &mut Script) -> Result<()> {
        let variable = match script.locals.get(name).cloned() {
            Some(Binding::Scalar(variable)) => variable,
            Some(Binding::Memory { window, wcr, .. }) if window.is_one_element() || value.ty.lanes().is_some() => {
                return self.store_in(&window, value, wcr.as_ref());
            }
            // As in DaCe, this moves a pointer and copies nothing.
            Some(Binding::Memory { window, wcr, data })
                if script.depth == 0 && matches!(value.kind, ValueKind::Address(_)) =>
            {
                let variable = self.pointee(name, value, self.variables[window.variable()].ty)?;
                let window = self.unbounded(variable).viewed(window.dimensions());
                script.locals.insert(name.clone(), Binding::Memory { window, wcr, data });
                return Ok(());
            }
            Some(_) => return self.unsupported(format!("`{name}` is an array, and is assigned without an index")),
            None if self.symbol(name)?.is_none() => self.declare(name, value.ty, script),
            None => match self.assignable_symbol(name)? {
                Some(variable) => variable,
                None => return self.unsupported(format!("this tasklet assigns to `{name}`, which is fixed here")),
            },
        };
        self.write(Place::scalar(variable), value, None)
    }

    /// The variable of a symbol that a tasklet may assign: one that control flow assigns too, or a pipeline's iterator.
    pub(super) fn assignable_symbol(&mut self, name: &Name) -> Result<Option<VarId>> {
        let parameter = self.frame.parameters.iter().rfind(|(other, _)| other == name);
        if let Some((_, Value { kind: ValueKind::Load(place), .. })) = parameter
            && self.iterators.contains(&place.variable)
        {
            return Ok(Some(place.variable));
        }
        if !self.frame.assigned.contains(name) || self.frame.parameters.iter().any(|(other, _)| other == name) {
            return Ok(None);
        }
        self.ordered_writes += 1;
        self.symbol_variable(name, Prim::Int64.into()).map(Some)
    }
}

fn items(expr: &Expr) -> &[Expr] {
    match expr.kind() {
        ExprKind::Tuple(items) if !items.is_empty() => items,
        _ => std::slice::from_ref(expr),
    }
}
