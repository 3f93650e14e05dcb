//! What a file's version stamp says of its meaning. Syntax never depends on it.

use sdfg_ir::{Binding, Generation};

use crate::catalog::notes;
use crate::json::Value;

pub struct Version {
    pub generation: Generation,
    /// The same, unless the graph was converted from the other generation.
    pub rules: Generation,
    /// `None` where the stamp leaves it to the descriptors.
    pub binding: Option<Binding>,
}

impl Version {
    pub fn of(root: Value) -> Self {
        let stamp = root.get("dace_version").map(Value::text);
        let major = stamp.as_ref().and_then(|stamp| stamp.split('.').next()?.parse::<u32>().ok());
        let (generation, binding) = match (major, stamp.as_deref()) {
            (Some(0 | 1), _) | (_, Some("2.0.0a0" | "2.0.0a1" | "2.0.0a2" | "2.0.0a3")) => {
                (if major == Some(2) { Generation::Two } else { Generation::One }, Some(Binding::Window))
            }
            (_, Some("2.0.0b2")) => (Generation::Two, Some(Binding::Whole)),
            (Some(_), _) => (Generation::Two, None),
            // Forks stamp dates, and old files have no stamp.
            (None, _) if has_syntax_of_two(root) => (Generation::Two, None),
            (None, Some(_)) => (Generation::One, None),
            (None, None) => (Generation::One, Some(Binding::Window)),
        };
        let rules = match root.get("attributes").and_then(|attributes| attributes.get(notes::RULES)?.integer()) {
            Some(1) => Generation::One,
            Some(2) => Generation::Two,
            _ => generation,
        };
        Self { generation, rules, binding }
    }
}

fn has_syntax_of_two(root: Value) -> bool {
    let arrays = root.get("attributes").and_then(|attributes| attributes.get("_arrays"));
    let mut shapes =
        arrays.into_iter().flat_map(Value::children).filter_map(|data| data.get("attributes")?.get("shape"));
    root.get("source_files").is_some() || shapes.any(|shape| shape.raw().contains('$'))
}

/// The stamp that is written for a generation.
pub fn release(generation: Generation) -> &'static str {
    match generation {
        Generation::One => "1.0.2",
        Generation::Two => "2.0.0b2",
    }
}
