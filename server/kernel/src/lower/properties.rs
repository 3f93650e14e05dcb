//! The properties of an element that have no field in the graph's IR.

use sdfg_formats::Json;
use sdfg_formats::python::{self, Dialect};
use sdfg_ir::{Expr, ExprKind, Extras, Generation, Name};

#[derive(Clone, Copy)]
pub(super) struct Properties<'p>(pub &'p Extras);

impl Properties<'_> {
    /// `None` if it is left out, as most defaults are.
    pub fn json(self, key: &str) -> Option<Json> {
        Json::parse(self.0.iter().find(|(name, _)| name == key)?.1.clone()).ok()
    }

    pub fn text(self, key: &str) -> Option<Name> {
        text_of(&self.json(key)?)
    }

    /// An enum's value, without the name of the enum that older files put before it.
    pub fn choice(self, key: &str) -> Option<Name> {
        Some(self.text(key)?.rsplit('.').next()?.into())
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        Some(self.json(key)? == Json::Bool(true))
    }

    pub fn integer(self, key: &str) -> Option<i64> {
        self.text(key)?.parse().ok()
    }

    pub fn positive(self, key: &str) -> Option<i64> {
        self.integer(key).filter(|number| *number > 0)
    }

    pub fn expression(self, key: &str) -> Option<Expr> {
        expression_of(&self.json(key)?)
    }

    pub fn expressions(self, key: &str) -> Option<Vec<Expr>> {
        let Json::List(items) = self.json(key)? else { return None };
        items.iter().map(expression_of).collect()
    }
}

fn text_of(json: &Json) -> Option<Name> {
    match json {
        Json::String(text) | Json::Number(text) => Some(text.clone()),
        _ => None,
    }
}

/// A number as Python prints it, or a symbolic expression. What is neither becomes an error that names its text.
pub(super) fn expression_of(json: &Json) -> Option<Expr> {
    let text = match json {
        Json::Null => return None,
        Json::Bool(holds) => return Some(ExprKind::Bool(*holds).into()),
        other => text_of(other).unwrap_or_else(|| other.to_string().into()),
    };
    Some(match (text.parse(), text.parse()) {
        (Ok(integer), _) => ExprKind::Int(integer, None).into(),
        (_, Ok(float)) => ExprKind::Float(float, None).into(),
        _ => python::expression(&text, Dialect::Symbolic, Generation::Two).value,
    })
}
