//! What an element holds beyond the IR's fields.

use sdfg_ir::{Expr, Extras, Generation, Name};

use super::Reader;
use super::fields::Fields;
use crate::catalog::{OUTER_PREFIX, Owner, QUOTED_GRAPH, Worth, respell_symbols, worth};
use crate::json::{Kind, Value, minified};
use crate::python::{Dialect, print_expression};

/// Keys beside `attributes` that only give an element's identity, its place in the graph, or its layout.
const PLACING: &[&str] = &[
    "type",
    "attributes",
    "label",
    "id",
    "collapsed",
    "cfg_list_id",
    "sdfg_list_id",
    "scope_entry",
    "scope_exit",
    "scope_exits",
];

/// Keys beside `attributes` that are read, or derived, for the types that the reader knows.
const STRUCTURE: &[&str] = &[
    "nodes",
    "edges",
    "branches",
    "start_block",
    "start_state",
    "scope_dict",
    "classpath",
    "dace_version",
    "undefined_symbols",
    "scalar_parameters",
];

/// No default is longer, however it is indented.
const LONGEST_DEFAULT: usize = 1 << 16;

impl<'a> Reader<'a> {
    /// Sorted by key.
    pub(super) fn extras(&mut self, fields: Fields<'a>) -> Extras {
        let (element, owner, is_understood) = (fields.element, fields.owner, fields.is_understood);
        let (keeps_type, class) = (fields.keeps_type, fields.class.clone());
        let beside = element.children().filter(|_| element.kind() == Kind::Object).filter_map(|value| {
            let key = value.key()?;
            let is_read = PLACING.contains(&&*key) || is_understood && STRUCTURE.contains(&&*key);
            (!is_read || keeps_type && key == "type").then(|| (format!("{OUTER_PREFIX}{key}").into(), value))
        });
        let mut extras = Extras::from_iter(fields.quotes_graph.then(|| (QUOTED_GRAPH.into(), "true".into())));
        for (key, value) in fields.into_members().chain(beside) {
            if self.keeps(owner, &key, value) {
                let text = self.extra_texts.entry(value.raw()).or_insert_with(|| minified(value.raw()).into());
                let spell = |expr: &Expr| print_expression(expr, Dialect::Symbolic, Generation::Two);
                let plain = respell_symbols(class.as_deref(), &key, text, spell).filter(|_| is_understood);
                extras.push((Name::new(key), plain.map_or_else(|| text.clone(), |plain| plain.to_string().into())));
            }
        }
        extras.sort_by(|left, right| left.0.cmp(&right.0));
        extras.dedup_by(|later, earlier| later.0 == earlier.0);
        extras
    }

    fn keeps(&self, owner: Owner, key: &str, value: Value) -> bool {
        let least = if self.keeps_metadata { Worth::Metadata } else { Worth::Meaning };
        let is_among = |defaults: &[&str]| match value.kind() {
            Kind::List | Kind::Object => {
                value.raw().len() < LONGEST_DEFAULT && defaults.contains(&&*minified(value.raw()))
            }
            _ => defaults.contains(&value.raw()),
        };
        worth(owner, key, |_| false) <= least && worth(owner, key, is_among) <= least
    }

    /// Takes a property that repeats what the IR holds, unless metadata is kept.
    pub(super) fn drop_metadata(&self, fields: &mut Fields<'a>, key: &str) {
        if !self.keeps_metadata {
            fields.take(key);
        }
    }
}
