//! The short notation for ranges and memlets.

use serde_json::{Value, json};

/// Splits at the commas that no bracket encloses.
pub(crate) fn items(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |c: char| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        c == ',' && depth == 0
    };
    text.split(separates).map(str::trim).filter(|item| !item.is_empty()).collect()
}

pub(crate) fn code(text: &str, language: &str) -> Value {
    json!({"string_data": text, "language": language})
}

pub(crate) fn subset(text: &str) -> Value {
    let range = |text: &str| match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
        [index] => json!({"start": index, "end": index, "step": "1", "tile": "1"}),
        [start, stop, ref step @ ..] => {
            let step = step.first().unwrap_or(&"1");
            let end = format!("{stop} {} 1", if step.starts_with('-') { '+' } else { '-' });
            json!({"start": start, "end": end, "step": step, "tile": "1"})
        }
        [] => unreachable!("split yields at least one part"),
    };
    json!({"type": "Range", "ranges": items(text).into_iter().map(range).collect::<Vec<_>>()})
}

pub(crate) fn data_name(memlet: &str) -> &str {
    memlet.split(['[', ' ']).next().unwrap_or_default()
}

/// `arrays` gives the shape where the memlet names none.
pub(crate) fn memlet(text: &str, arrays: &Value) -> Value {
    let mut attributes = json!({});
    let (text, dynamic) = text.strip_suffix(" dynamic").map_or((text, false), |rest| (rest, true));
    let (text, wcr) = text.split_once(" wcr ").map_or((text, None), |(rest, wcr)| (rest, Some(wcr)));
    let (text, other) = text.split_once(" -> ").map_or((text, None), |(rest, other)| (rest, Some(other)));
    let bracketed = |text: &str| Some(subset(text.split_once('[')?.1.strip_suffix(']')?));
    let name = data_name(text);
    if !name.is_empty() {
        attributes["data"] = name.into();
        attributes["subset"] = bracketed(text).unwrap_or_else(|| {
            let shape = arrays[name]["attributes"]["shape"].as_array().into_iter().flatten().flat_map(Value::as_str);
            subset(&shape.map(|extent| format!("0:{extent}")).collect::<Vec<_>>().join(","))
        });
    }
    if let Some(other) = other.and_then(bracketed) {
        attributes["other_subset"] = other;
    }
    if let Some(wcr) = wcr {
        attributes["wcr"] = format!("(lambda a, b: {wcr})").into();
    }
    if dynamic {
        attributes["dynamic"] = true.into();
    }
    json!({"type": "Memlet", "attributes": attributes})
}
