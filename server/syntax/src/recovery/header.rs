//! Keeps the name and the correct parameters of a definition whose first line is broken.

use sdfg_ir::TextRange;

use super::judge::Judge;
use super::pieces::Piece;
use super::repair::Patch;
use super::tokens::Token;
use crate::slice;

pub fn salvage(piece: Piece, is_structure: bool, judge: &mut Judge) -> Vec<Patch> {
    let name = piece.tokens.get(1).filter(|name| judge.is_correct(format!("type {} = _", name.text)));
    let mut patches = Vec::new();
    let mut rest = piece.range();
    let mut replace_up_to = |kept: TextRange, placeholder, is_broken| {
        patches.push(Patch { range: TextRange { start: rest.start, end: kept.start }, placeholder, is_broken });
        rest.start = kept.end;
    };

    let nothing = TextRange { start: piece.range().start, end: piece.range().start };
    let keyword = match (is_structure, name) {
        (true, Some(_)) => "structure ",
        (true, None) => "structure _",
        (false, Some(_)) => "sdfg ",
        (false, None) => "sdfg _",
    };
    replace_up_to(name.map_or(nothing, |name| name.range), keyword, false);

    let (mut separator, mut after_broken) = ("(", false);
    let mut before_parameters = 2;
    if piece.tokens.get(2).is_some_and(|token| token.text == "<")
        && let Some(last) = piece.tokens.iter().position(|token| token.text == ">").filter(|_| name.is_some())
        && let types = (TextRange { start: piece.tokens[2].range.start, end: piece.tokens[last].range.end })
        && !is_structure
        && judge.is_correct(format!("sdfg _{}() {{}}", slice(judge.text, types)))
    {
        replace_up_to(types, "", false);
        before_parameters = last + 1;
    }
    let opening = piece.tokens.iter().take(before_parameters + 1).position(|token| token.text == "(");
    let opening = opening.filter(|_| !is_structure);
    for parameter in opening.map(|opening| parameters(&piece.tokens[opening + 1..])).unwrap_or_default() {
        if judge.is_correct(format!("sdfg _({}) {{}}", slice(judge.text, parameter))) {
            replace_up_to(parameter, separator, after_broken);
            (separator, after_broken) = (",", false);
        } else {
            after_broken = true;
        }
    }
    let closing = match (is_structure, separator) {
        (true, _) => " {",
        (false, "(") => "() {",
        (false, _) => ") {",
    };
    replace_up_to(TextRange { start: piece.range().end, end: piece.range().end }, closing, true);
    patches
}

/// Those that a `,` or the `)` shows to be complete.
fn parameters(tokens: &[Token]) -> Vec<TextRange> {
    let (mut parameters, mut first, mut depth) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "," | ")" if depth == 0 => {
                if first < index {
                    parameters.push(TextRange { start: tokens[first].range.start, end: tokens[index - 1].range.end });
                }
                if token.text == ")" {
                    break;
                }
                first = index + 1;
            }
            "(" | "[" => depth += 1,
            ")" | "]" if depth > 0 => depth -= 1,
            _ => {}
        }
    }
    parameters
}
