//! Finds what is broken in a text, and replaces it by correct text.

mod repair;

use repair::Patch;
pub use repair::Repair;

use crate::parser::Parser;
use crate::{span, syntax_error};

#[derive(Default)]
pub struct Verdicts;

pub fn repair(text: &str, _: &Verdicts) -> (Repair, Verdicts) {
    (give_up(text), Verdicts)
}

/// All of the text is broken, and the error is where the parser met it.
pub fn give_up(text: &str) -> Repair {
    let offset = text.floor_char_boundary(Parser::new().first_error(text).unwrap_or(0));
    let error = syntax_error(span(offset, offset), "the text cannot go on like this");
    let all = Patch { range: span(0, text.len()), placeholder: "type _ = _", is_broken: true };
    Repair::new(text, vec![all], vec![error])
}
