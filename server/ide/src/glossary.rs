//! What the words of the text syntax mean, for hovers, completion and signature help.

mod attributes;
mod keywords;

use sdfg_ir::{ExprKind, Kind, Limit, Prim, class, listed};

pub(crate) use self::attributes::{ATTRIBUTES, LIFETIMES, Owner, SCHEDULES, STORAGES};
pub(crate) use self::keywords::{KEYWORDS, Stands, TYPES};
use crate::Source;
use crate::scan::slice;

/// A word, how it is written with what follows it, and what it means.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub form: &'static str,
    pub meaning: &'static str,
}

const fn term(form: &'static str, meaning: &'static str) -> Term {
    Term { form, meaning }
}

impl Term {
    pub fn word(&self) -> &'static str {
        self.form.trim_start_matches('@').split([' ', '(']).next().unwrap_or_default()
    }

    fn markdown(&self) -> String {
        format!("```sdfgt\n{}\n```\n\n{}", self.form, self.meaning)
    }
}

pub(crate) fn attribute(name: &str) -> Option<Term> {
    let placements = STORAGES.iter().chain(SCHEDULES);
    ATTRIBUTES.iter().map(|(term, _)| term).chain(placements).find(|term| term.word() == name).copied()
}

pub(crate) fn primitive(prim: Prim) -> String {
    let bits = 8 * prim.bytes();
    let what = match (prim.kind(), prim.integer_range()) {
        (Kind::Bool, _) => "A truth value, in one byte.".into(),
        (_, Some(range)) => format!("A {bits}-bit integer, from {} to {}.", range.start(), range.end()),
        (Kind::Complex, _) => format!("A complex number of two `{}`.", prim.real().name()),
        _ => format!("A {bits}-bit floating-point number."),
    };
    let limits = match [Limit::Tiny, Limit::Max].map(|limit| limit.of(prim)) {
        [Some(ExprKind::Float(tiny, _)), Some(ExprKind::Float(max, _))] => {
            format!(" Its magnitudes go from {tiny:.1e} to {max:.1e}.")
        }
        _ => String::new(),
    };
    format!("{what}{limits} It accumulates in `{}`.", prim.accumulator())
}

/// The Markdown for a keyword, an attribute or a type of the language, if one stands at the offset of a text.
pub fn hover_at(source: &Source, offset: u32) -> Option<String> {
    let pieces = source.tree()?.pieces_at(offset);
    let [.., parent, token] = &pieces[..] else { return None };
    let word = slice(source.text(), token.range);
    let is_name = source.names()?.at(offset).is_some_and(|mention| mention.range == token.range);
    let among = |terms: &[Term]| terms.iter().find(|term| term.word() == word).map(Term::markdown);
    match (token.kind, parent.kind) {
        ("identifier", "attribute") => Some(attribute(word)?.markdown()),
        ("" | "constant", _) => KEYWORDS.iter().find(|it| it.0.word() == word).map(|it| it.0.markdown()),
        ("identifier", _) if is_name => None,
        ("identifier", "type_parameter") if let Some(types) = class(word) => {
            Some(format!("```sdfgt\n{word}\n```\n\nAny of {}.", listed(types.iter().map(|prim| format!("`{prim}`")))))
        }
        ("identifier", _) if pieces.iter().any(|piece| piece.field == "type") => match Prim::from_name(word) {
            Some(prim) => Some(format!("```sdfgt\n{word}\n```\n\n{}", primitive(prim))),
            None => among(TYPES),
        },
        ("identifier", "arguments") if pieces.iter().any(|piece| piece.kind == "attribute") => among(LIFETIMES),
        _ => None,
    }
}
