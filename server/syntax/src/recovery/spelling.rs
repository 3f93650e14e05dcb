//! Finds the keyword behind a misspelled word.

use std::sync::LazyLock;

use sdfg_ir::TextRange;
use tree_sitter::Language;

use super::judge::{Context, Judge};
use super::pieces::Piece;
use super::tokens::Token;
use crate::slice;

static KEYWORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let language = Language::from(tree_sitter_sdfg::LANGUAGE);
    let unnamed = (0..language.node_kind_count() as u16)
        .filter(|id| language.node_kind_is_visible(*id) && !language.node_kind_is_named(*id));
    let kinds = unnamed.filter_map(|id| language.node_kind_for_id(id));
    kinds.filter(|kind| kind.bytes().all(|byte| byte.is_ascii_lowercase())).map(Into::into).collect()
});

/// The nearest keyword that makes `piece` correct when it replaces `word`.
pub fn meant_keyword(piece: Piece, word: &Token, context: Context, judge: &mut Judge) -> Option<&'static str> {
    let written = word.text.to_lowercase();
    let distances = KEYWORDS.iter().map(|keyword| (strsim::osa_distance(&written, keyword), keyword.as_str()));
    let mut close: Vec<_> = distances.filter(|(distance, _)| *distance <= written.len() / 3).collect();
    close.sort_unstable();

    let before = slice(judge.text, TextRange { end: word.range.start, ..piece.range() });
    let after = slice(judge.text, TextRange { start: word.range.end, ..piece.range() });
    close.into_iter().map(|(_, keyword)| keyword).find(|keyword| {
        let text = [before, keyword, after, if piece.opens { "}" } else { "" }].concat();
        judge.is_correct(context.around(&text, before.is_empty() && matches!(*keyword, "elif" | "else")))
    })
}
