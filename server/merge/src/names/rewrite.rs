//! Replaces the names in expressions and statements.

use sdfg_ir::{Expr, ExprKind, Name, Statement, StatementKind};

/// Gives a name's replacement, if it has one. It is also told whether a lambda declares the name.
pub type Replace<'a> = dyn FnMut(&Name, bool) -> Option<Name> + 'a;

pub fn expression(expr: &mut Expr, replace: &mut Replace) {
    if let Some(replaced) = replaced(expr, &mut Vec::new(), replace) {
        *expr = replaced;
    }
}

/// `None` if nothing in it changes.
fn replaced(expr: &Expr, parameters: &mut Vec<Name>, replace: &mut Replace) -> Option<Expr> {
    let outer = parameters.len();
    match expr.kind() {
        ExprKind::Name(name, traits) => {
            let name = replace(name, parameters.contains(name))?;
            return Some(Expr::new(ExprKind::Name(name, traits.clone()), expr.range()));
        }
        ExprKind::Lambda(own, _) => parameters.extend_from_slice(own),
        _ => {}
    }
    let mut children = Vec::new();
    expr.for_each_child(|child| children.push(replaced(child, parameters, replace)));
    parameters.truncate(outer);
    children.iter().any(Option::is_some).then(|| {
        let mut children = children.into_iter();
        expr.map_children(|child| children.next().flatten().unwrap_or_else(|| child.clone()))
    })
}

pub fn statements(list: &mut [Statement], replace: &mut Replace) {
    for statement in list {
        let (expressions, bodies) = match &mut statement.kind {
            StatementKind::Expr(value) | StatementKind::Return(Some(value)) => (vec![value], vec![]),
            StatementKind::Assign { targets, value } => (targets.iter_mut().chain([value]).collect(), vec![]),
            StatementKind::Update { target, value, .. } => (vec![target, value], vec![]),
            StatementKind::Declare { target, annotation, value } => {
                ([target, annotation].into_iter().chain(value).collect(), vec![])
            }
            StatementKind::If { condition, then, otherwise } => (vec![condition], vec![then, otherwise]),
            StatementKind::While { condition, body } => (vec![condition], vec![body]),
            StatementKind::For { target, iterable, body } => (vec![target, iterable], vec![body]),
            _ => continue,
        };
        expressions.into_iter().for_each(|expr| expression(expr, replace));
        bodies.into_iter().for_each(|body| statements(body, replace));
    }
}
