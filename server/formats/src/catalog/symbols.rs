//! Symbolic expressions among the extras. They are kept in plain syntax, which 2.0 does not read.

use std::sync::Arc;

use sdfg_ir::{Expr, Generation};

use crate::Json;
use crate::python::{self, Dialect};

const OF_ELEMENTS: &[&str] = &["executions", "ranges", "tensor_shape", "value_count"];
const OF_LIBRARIES: &[&str] = &["a", "factor", "k", "m", "m_tile_size", "n", "n_tile_size", "shift", "size"];
const SYMBOLIC_FACTORS: &[&str] = &[".Einsum", ".Gemv", ".Ger"];

/// `None` unless the property holds symbolic expressions. `class` is that of a library node.
pub(crate) fn respell_symbols(
    class: Option<&str>,
    key: &str,
    json: &Arc<str>,
    spell: impl Fn(&Expr) -> String,
) -> Option<Json> {
    let is_symbolic = match class {
        None => OF_ELEMENTS.contains(&key),
        Some(class) if !class.starts_with("dace.libraries.") => false,
        Some(class) if matches!(key, "alpha" | "beta") => SYMBOLIC_FACTORS.iter().any(|name| class.ends_with(name)),
        Some(_) => OF_LIBRARIES.contains(&key),
    };
    let mut value = is_symbolic.then(|| Json::parse(json.clone()).ok())??;
    respell(&mut value, &spell);
    Some(value)
}

fn respell(value: &mut Json, spell: &impl Fn(&Expr) -> String) {
    match value {
        Json::String(text) | Json::Number(text) => {
            *value = spell(&python::expression(text, Dialect::Symbolic, Generation::Two).value).into()
        }
        Json::List(items) => items.iter_mut().for_each(|item| respell(item, spell)),
        Json::Object(members) => {
            members.iter_mut().filter(|member| member.0 != "type").for_each(|member| respell(&mut member.1, spell))
        }
        _ => {}
    }
}
