//! The names that expressions and code read, write and call.

use rustc_hash::FxHashSet;
use sdfg_ir::{BinaryOp, Code, Expr, ExprKind, Name, Node, Scope, ScopeKind, Statement, StatementKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    /// Assigned as a whole, or bound as a parameter.
    Write,
    /// Read as the start of a dotted name.
    Qualifier,
    /// The expression is the callee, and the name may be dotted.
    Call,
}

pub type Visit<'v> = dyn FnMut(Use, &Name, &Expr) + 'v;

pub fn in_expr(expr: &Expr, visit: &mut Visit) {
    match expr.kind() {
        ExprKind::Name(name, _) => visit(Use::Read, name, expr),
        ExprKind::Attribute(base, _) => match base.as_name() {
            Some(name) => visit(Use::Qualifier, name, base),
            None => in_expr(base, visit),
        },
        ExprKind::Call { callee, arguments, keywords } => {
            match callee.dotted_name() {
                Some(name) => visit(Use::Call, &name, callee),
                None => in_expr(callee, visit),
            }
            arguments.iter().chain(keywords.iter().map(|(_, value)| value)).for_each(|value| in_expr(value, visit));
        }
        ExprKind::Lambda(parameters, body) => {
            parameters.iter().for_each(|name| visit(Use::Write, name, expr));
            in_expr(body, visit);
        }
        _ => expr.for_each_child(|child| in_expr(child, visit)),
    }
}

pub fn read_by(expr: &Expr) -> Vec<Name> {
    let mut read = Vec::new();
    in_expr(expr, &mut |usage, name, _| read.extend((usage == Use::Read).then(|| name.clone())));
    read
}

fn in_target(target: &Expr, visit: &mut Visit) {
    match target.kind() {
        ExprKind::Name(name, _) => visit(Use::Write, name, target),
        ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().for_each(|item| in_target(item, visit)),
        _ => in_expr(target, visit),
    }
}

/// What a statement assigns to and what it evaluates, without the statements within it.
pub fn parts(statement: &Statement) -> (&[Expr], Option<&Expr>) {
    match &statement.kind {
        StatementKind::Assign { targets, value } => (targets, Some(value)),
        StatementKind::Update { target, value, .. } | StatementKind::For { target, iterable: value, .. } => {
            (std::slice::from_ref(target), Some(value))
        }
        StatementKind::Declare { target, value, .. } => (std::slice::from_ref(target), value.as_ref()),
        StatementKind::Expr(value)
        | StatementKind::If { condition: value, .. }
        | StatementKind::While { condition: value, .. } => (&[], Some(value)),
        StatementKind::Return(value) => (&[], value.as_ref()),
        StatementKind::Break | StatementKind::Continue | StatementKind::Pass | StatementKind::Other(_) => (&[], None),
    }
}

/// In written order, so a target comes before its value. Code that is not parsed has none.
pub fn in_code(code: &Code, visit: &mut Visit) {
    for_each_statement(code, |statement| {
        let (targets, value) = parts(statement);
        targets.iter().for_each(|target| in_target(target, visit));
        value.into_iter().for_each(|value| in_expr(value, visit));
    });
}

/// Visits the targets and values of all statements.
pub fn for_each_expr<'a>(code: &'a Code, mut visit: impl FnMut(&'a Expr)) {
    for_each_statement(code, |statement| {
        let (targets, value) = parts(statement);
        targets.iter().chain(value).for_each(&mut visit);
    });
}

pub fn for_each_statement<'a>(code: &'a Code, mut visit: impl FnMut(&'a Statement)) {
    code.statements.iter().flat_map(|statements| statements.iter()).for_each(|statement| statement.walk(&mut visit));
}

/// Whether [`in_code`] sees all of the code.
pub fn is_understood(code: &Code) -> bool {
    let mut understood = code.statements.is_some();
    for_each_statement(code, |statement| understood &= !matches!(statement.kind, StatementKind::Other(_)));
    understood
}

/// The names that an entry node defines for its members: parameters, counters, and inputs that give a range's bounds.
pub fn of_scope(node: &Node, scope: &Scope) -> Vec<Name> {
    let bounds = node.inputs.keys().filter(|connector| !connector.starts_with("IN_"));
    let mut names: Vec<Name> = scope.parameters.iter().chain(bounds).cloned().collect();
    if let ScopeKind::Pipeline { iterators, .. } = &scope.kind {
        names.extend(iterators.keys().cloned());
        let flat = format!("__{}", scope.parameters.concat());
        names.extend(["", "_init", "_drain"].map(|suffix| Name::from(format!("{flat}{suffix}"))));
    }
    names
}

/// The names that an expression reads in a part that it may skip.
pub fn guarded(expr: &Expr) -> FxHashSet<&Name> {
    let (mut names, mut pending) = (FxHashSet::default(), vec![expr]);
    while let Some(expr) = pending.pop() {
        let (always, skippable) = match expr.kind() {
            ExprKind::Select { condition, then, otherwise } => (condition, vec![then, otherwise]),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => (left, vec![right]),
            _ => {
                expr.for_each_child(|child| pending.push(child));
                continue;
            }
        };
        pending.push(always);
        skippable.into_iter().for_each(|part| part.walk(&mut |inner| names.extend(inner.as_name())));
    }
    names
}
