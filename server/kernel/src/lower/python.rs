//! The Python statements of tasklets, and writes with conflict resolution.

use rustc_hash::FxHashMap;
use sdfg_ir::{BinaryOp, Callee, Expr, ExprKind, Name, Prim, Statement as Python, StatementKind as PythonKind};

use super::{Lowerer, Result};
use crate::{Block, Fold, Index, Label, Place, StatementKind, Value, VarId, Window};

/// What a name within a tasklet or a lambda stands for.
#[derive(Clone)]
pub(super) enum Binding {
    Value(Value),
    Scalar(VarId),
    /// Reads and writes go straight to the data.
    Memory {
        window: Window,
        wcr: Option<Expr>,
    },
}

pub(super) type Locals = FxHashMap<Name, Binding>;

/// The state of one tasklet's code.
#[derive(Default)]
pub(super) struct Script {
    pub locals: Locals,
    /// The variables that the code introduces. As in Python, they outlive the block that first assigns them.
    declared: Vec<VarId>,
    /// Where `continue` goes in each loop, innermost last.
    loops: Vec<Label>,
}

impl Lowerer<'_> {
    pub(super) fn script(&mut self, statements: &[Python], locals: Locals) -> Result<()> {
        let mut script = Script { locals, ..Script::default() };
        self.statements(statements, &mut script)?;
        self.block.locals.extend(script.declared);
        Ok(())
    }

    fn statements(&mut self, statements: &[Python], script: &mut Script) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement, script))
    }

    fn statement(&mut self, statement: &Python, script: &mut Script) -> Result<()> {
        match &statement.kind {
            PythonKind::Pass => {}
            PythonKind::Expr(expr) if matches!(expr.kind(), ExprKind::Str(_)) => {}
            PythonKind::Expr(expr) => drop(self.value_in(expr, &script.locals)?),
            PythonKind::Assign { targets, value } => self.assign_all(targets, value, script)?,
            PythonKind::Update { target, op, value } => {
                let old = self.value_in(target, &script.locals)?;
                let new = self.binary(*op, old, value, &script.locals)?;
                self.store(target, new, script)?;
            }
            PythonKind::Declare { target, annotation, value } => {
                let ty = match annotation.dotted_name().and_then(|name| Callee::from_name(&name)) {
                    Some(Callee::Cast(prim)) => Some(prim),
                    _ => None,
                };
                let (Some(name), Some(ty)) = (target.as_name(), ty.filter(|ty| ty.cpp().is_some())) else {
                    return self.unsupported(format!("cannot generate code for `{target}: {annotation}`"));
                };
                if !script.locals.contains_key(name) {
                    self.declare(name, ty, script);
                }
                if let Some(value) = value {
                    self.assign_all(std::slice::from_ref(target), value, script)?;
                }
            }
            PythonKind::If { condition, then, otherwise } => {
                let condition = self.value_in(condition, &script.locals)?.cast(Prim::Bool);
                let then = self.block_of(|this| this.statements(then, script))?;
                let otherwise = self.block_of(|this| this.statements(otherwise, script))?;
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
            PythonKind::Other(keyword) => {
                return self.unsupported(format!("cannot generate code for `{keyword}` in a tasklet"));
            }
        }
        Ok(())
    }

    fn loop_body(&mut self, body: &[Python], script: &mut Script) -> Result<Block> {
        let next = self.label("next");
        script.loops.push(next.clone());
        let body = self.block_of(|this| this.statements(body, script))?;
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
            [stop] => (&Expr::int(0), stop, Some(1)),
            [start, stop] => (start, stop, Some(1)),
            [start, stop, step] => (start, stop, step.as_int().and_then(|step| i64::try_from(step).ok())),
            _ => return self.unsupported(format!("cannot generate a loop over `{iterable}`, only over a `range`")),
        };
        let Some(step) = step.filter(|step| *step != 0) else {
            return self.unsupported(format!("the step of `{iterable}` must be a number other than 0"));
        };
        let start = self.value_in(start, &script.locals)?.cast(Prim::Int64);
        let stop = self.value_in(stop, &script.locals)?.cast(Prim::Int64);
        let (stop, counter) = (self.hold("stop", stop), self.hold("step", start));
        let mut block = self.block_of(|this| this.store(target, this.load_scalar(counter), script))?;
        block.append(self.loop_body(body, script)?);
        let next = Value::index(Index::variable(counter) + step, Prim::Int64);
        block.statements.push(StatementKind::Assign(Place::scalar(counter), next).at(self.origin));
        let op = if step > 0 { BinaryOp::Lt } else { BinaryOp::Gt };
        self.emit(StatementKind::While(Value::binary(op, self.load_scalar(counter), self.load_scalar(stop)), block));
        Ok(())
    }

    fn assign_all(&mut self, targets: &[Expr], value: &Expr, script: &mut Script) -> Result<()> {
        fn items(expr: &Expr) -> &[Expr] {
            match expr.kind() {
                ExprKind::Tuple(items) => items,
                _ => std::slice::from_ref(expr),
            }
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

    fn declare(&mut self, name: &Name, ty: Prim, script: &mut Script) -> VarId {
        let variable = self.variables.scalar(name.clone(), ty, self.origin);
        script.declared.push(variable);
        script.locals.insert(name.clone(), Binding::Scalar(variable));
        variable
    }

    fn store(&mut self, target: &Expr, value: Value, script: &mut Script) -> Result<()> {
        let (place, wcr) = match target.kind() {
            ExprKind::Name(name, _) => match script.locals.get(name).cloned() {
                Some(Binding::Scalar(variable)) => (Place::scalar(variable), None),
                Some(Binding::Memory { window, wcr }) if window.is_one_element() => (window.first, wcr),
                Some(_) => return self.unsupported(format!("`{name}` is an array, and is assigned without an index")),
                None if self.symbol(name)?.is_some() => {
                    return self.unsupported(format!("this tasklet assigns to the symbol `{name}`"));
                }
                None => (Place::scalar(self.declare(name, value.ty, script)), None),
            },
            ExprKind::Subscript(base, _) => match base.as_name().and_then(|name| script.locals.get(name)) {
                Some(Binding::Memory { wcr, .. }) => (self.element(target, &script.locals)?, wcr.clone()),
                Some(_) => (self.element(target, &script.locals)?, None),
                None => return self.unsupported(format!("this tasklet writes `{base}`, which is no connector")),
            },
            _ => return self.unsupported(format!("cannot generate code that assigns to `{target}`")),
        };
        self.write(place, value, wcr.as_ref())
    }

    /// Stores a value, or resolves it against the old one by the lambda `wcr`.
    pub(super) fn write(&mut self, place: Place, value: Value, wcr: Option<&Expr>) -> Result<()> {
        let Some(wcr) = wcr else {
            self.assign(place, value);
            return Ok(());
        };
        let ExprKind::Lambda(parameters, body) = wcr.kind() else {
            return self.unsupported(format!("the conflict resolution `{wcr}` is no lambda"));
        };
        let [old_name, new_name] = parameters.as_slice() else {
            return self.unsupported(format!("the conflict resolution `{wcr}` must take two values"));
        };
        let old = self.variables.load(place.clone());
        let new = self.hold("value", value.cast(old.ty));
        let new = self.load_scalar(new);
        let locals = [(old_name, &old), (new_name, &new)].map(|(name, it)| (name.clone(), Binding::Value(it.clone())));
        let resolved = self.value_in(body, &locals.into_iter().collect())?;
        let is_plain = |fold: &Fold| {
            let resolved = resolved.clone().cast(old.ty);
            resolved == fold.apply(old.clone(), new.clone()) || resolved == fold.apply(new.clone(), old.clone())
        };
        match Fold::of(&resolved).map(|(fold, _)| fold).filter(is_plain) {
            Some(fold) => self.emit(StatementKind::Update(place, fold, new)),
            None => {
                self.ordered_writes += 1;
                self.assign(place, resolved);
            }
        }
        Ok(())
    }
}
