//! Names as they must be written.

use std::borrow::Cow;
use std::fmt::Write;

use crate::parser::Parser;

/// The words that grammar.js reserves, and the two that are no names before `min=` and `max=`.
const KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "break", "continue", "elif", "else", "for", "if", "in", "is", "lambda", "let",
    "not", "or", "return", "set", "while", "with",
];

/// Between backquotes, unless it is an identifier wherever a name can stand.
pub fn quoted_name(name: &str) -> Cow<'_, str> {
    if is_identifier(name) && !KEYWORDS.contains(&name) {
        return name.into();
    }
    let mut quoted = String::from('`');
    for character in name.chars() {
        let _ = match character {
            '`' | '\\' => write!(quoted, "\\{character}"),
            '\n' | '\r' | '\t' => write!(quoted, "{}", character.escape_default()),
            _ if character.is_control() => write!(quoted, "\\x{:02x}", u32::from(character)),
            _ => write!(quoted, "{character}"),
        };
    }
    (quoted + "`").into()
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii())
        // Only the grammar knows its version of Unicode.
        && (name.is_ascii() || Parser::new().parse(&format!("type {name} = T"), None).is_some())
}
