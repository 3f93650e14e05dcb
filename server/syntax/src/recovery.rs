//! Finds what is broken in a text, and replaces it by correct text.
//!
//! The text is cut into `pieces`: simple statements, the first lines of blocks, and closing braces. The grammar judges
//! each on its own. `blocks` pairs the braces and patches what is broken, and `message` says what was expected.

mod blocks;
mod header;
mod judge;
mod message;
mod pieces;
mod repair;
mod spelling;
mod tokens;

use judge::Judge;
pub use judge::Verdicts;
use repair::Patch;
pub use repair::Repair;

use crate::parser::Parser;
use crate::{span, syntax_error};

/// `known` only saves time.
pub fn repair(text: &str, known: &Verdicts) -> (Repair, Verdicts) {
    let tokens = tokens::tokenize(text);
    let mut judge = Judge::new(text, known);
    let pieces = pieces::cut(&tokens, &mut judge);
    let (patches, errors) = blocks::assemble(&pieces, &mut judge);
    (Repair::new(text, patches, errors), judge.verdicts)
}

/// For text whose pieces are correct while the whole is not. All of it is broken, from where the parser stops.
pub fn give_up(text: &str) -> Repair {
    let offset = text.floor_char_boundary(Parser::new().first_error(text).unwrap_or(0));
    let error = syntax_error(span(offset, offset), "the text cannot go on like this");
    let all = Patch { range: span(0, text.len()), placeholder: "type _ = _", is_broken: true };
    Repair::new(text, vec![all], vec![error])
}
