//! Names, strings, code and lists, as they must be written.

use sdfg_formats::python::{Dialect, print_code, print_expression};
use sdfg_ir::{Code, ExprKind, Generation};

/// Lists that are longer are broken into lines. Indentation does not count, so that a block reads the same anywhere.
pub const WIDTH: usize = 96;

pub fn name(text: &str) -> String {
    sdfg_syntax::quoted_name(text).into_owned()
}

pub fn string(text: &str) -> String {
    print_expression(&ExprKind::Str(text.into()).into(), Dialect::Code, Generation::Two)
}

/// Where a name, a number and a string mean the same.
pub fn word(text: &str) -> String {
    let is_number = text.parse::<u32>().is_ok_and(|number| number.to_string() == text);
    if is_number || name(text) == text { text.into() } else { string(text) }
}

/// Raw, if it is long and has nothing that only an escape can say.
pub fn code(code: &Code) -> String {
    let text = if code.statements.is_some() { print_code(code, Generation::Two) } else { code.text.to_string() };
    let is_raw = (text.contains('\n') || text.len() > WIDTH / 2)
        && !text.contains("\"\"\"")
        && !text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
        && text.split('\n').all(|line| line.is_empty() || !line.trim().is_empty());
    if is_raw { format!("\"\"\"\n{text}\n\"\"\"") } else { string(&text) }
}

/// On one line, or with a line for each item.
pub fn enclosed(open: &str, items: Vec<String>, close: &str) -> String {
    match items.join(", ") {
        line if items.len() < 2 || line.len() <= WIDTH => format!("{open}{line}{close}"),
        _ => format!("{open}\n{},\n{close}", items.join(",\n")),
    }
}

/// As many to a line as fit.
pub fn filled(items: impl IntoIterator<Item = String>) -> String {
    let (mut text, mut width) = (String::new(), 0);
    for item in items {
        if width > 0 {
            let is_full = width + item.len() > WIDTH;
            text += if is_full { ",\n" } else { ", " };
            width = if is_full { 0 } else { width + 2 };
        }
        width += item.len();
        text += &item;
    }
    text
}
