//! Attributes, each with the space before it.

use sdfg_formats::{Json, is_known_property};
use sdfg_ir::{Extras, Name, NameMap, Schedule};

use super::words::{name, string, word};

/// The attributes that the reader takes from a library node before it gathers the extras.
const LIBRARY_FIELDS: &str = "label schedule implementation";

/// Those that it takes from any other element.
const FIELDS: &str = "arg_names block chunk column_major connector data data_is_source depth drain_size dtype dynamic \
    environments exit explicit global graph ignored_symbols init init_size inverted iterators kind label language lifetime \
    location may_alias no_start offset other params property schedule setzero shape side_effects start_offset \
    state_fields storage strides total_size transient unroll until update_before_condition variable volume wcr window";

/// A larger value stays JSON, as it may be nested deeper than an expression can be.
const LONGEST_LITERAL: usize = 400;

pub fn attribute(key: &str, values: impl IntoIterator<Item = String>) -> String {
    format!(" @{key}({})", values.into_iter().collect::<Vec<_>>().join(", "))
}

pub fn flag(key: &str, is_set: bool) -> String {
    if is_set { format!(" @{key}") } else { String::new() }
}

/// Nothing for no names.
pub fn names(key: &str, names: &[Name]) -> String {
    if names.is_empty() { String::new() } else { attribute(key, names.iter().map(|it| word(it))) }
}

pub fn schedule(schedule: &Schedule) -> String {
    match schedule {
        Schedule::Default => String::new(),
        Schedule::Unknown(text) => attribute("schedule", [string(text)]),
        known => format!(" @{known}"),
    }
}

pub fn location_keys(location: &NameMap<Name>) -> Vec<String> {
    let mut keys: Vec<String> =
        location.iter().map(|(key, value)| format!("{} = {}", name(key), word(value))).collect();
    keys.sort();
    keys
}

pub fn extras(extras: &Extras) -> String {
    properties(extras, FIELDS)
}

pub fn library_extras(extras: &Extras) -> String {
    properties(extras, LIBRARY_FIELDS)
}

/// As in `@exit(key = value)`.
pub fn keyword_extras(key: &str, extras: &Extras) -> String {
    let keywords = extras.iter().map(|(key, json)| format!("{} = {}", name(key), literal(&parsed(json))));
    if extras.is_empty() { String::new() } else { attribute(key, keywords) }
}

fn properties(extras: &Extras, fields: &str) -> String {
    let property = |(key, json): &(Name, std::sync::Arc<str>)| {
        let value = parsed(json);
        if !is_known_property(key) || fields.split(' ').any(|field| field == key) {
            return attribute("property", [string(key), literal(&value)]);
        }
        match &value {
            Json::Bool(true) => flag(&name(key), true),
            Json::List(items) if items.len() > 1 => attribute(&name(key), items.iter().map(literal)),
            Json::Object(members) if !members.is_empty() => attribute(&name(key), keywords(members)),
            value => attribute(&name(key), [literal(value)]),
        }
    };
    extras.iter().map(property).collect()
}

fn parsed(text: &std::sync::Arc<str>) -> Json {
    let json = (text.len() <= LONGEST_LITERAL).then(|| Json::parse(text.clone()).ok()).flatten();
    json.filter(|json| json.to_string() == **text).unwrap_or_else(|| Json::Raw(text.clone()))
}

fn keywords(members: &[(Name, Json)]) -> Vec<String> {
    members.iter().map(|(key, value)| format!("{} = {}", name(key), literal(value))).collect()
}

fn literal(json: &Json) -> String {
    match json {
        Json::Null => "None".into(),
        Json::Bool(value) => if *value { "True" } else { "False" }.into(),
        Json::Number(digits) if digits.parse::<i64>().is_ok() => digits.to_string(),
        Json::Number(digits) if digits.contains('.') && digits.parse().is_ok_and(f64::is_finite) => digits.to_string(),
        Json::String(text) => string(text),
        Json::List(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Json::Object(members) => format!("dict({})", keywords(members).join(", ")),
        Json::Number(_) | Json::Raw(_) => format!("json({})", string(&json.to_string())),
    }
}
