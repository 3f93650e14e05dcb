//! Semantic tokens: what each name of a text stands for. The editor's grammar colours the rest.

use lsp_types::*;
use sdfg_ide::{Access, Certainty, NameKind};
use tower_lsp::jsonrpc::Result;

use crate::query;
use crate::workspace::Workspace;

const TYPES: [(SemanticTokenType, &[NameKind]); 7] = [
    (SemanticTokenType::VARIABLE, &[NameKind::Data, NameKind::Constant, NameKind::Counter, NameKind::Local]),
    (SemanticTokenType::PARAMETER, &[NameKind::Argument, NameKind::Connector]),
    (SemanticTokenType::TYPE_PARAMETER, &[NameKind::Symbol]),
    (SemanticTokenType::PROPERTY, &[NameKind::Member]),
    (SemanticTokenType::FUNCTION, &[NameKind::Graph]),
    (SemanticTokenType::TYPE, &[NameKind::Type]),
    (SemanticTokenType::NAMESPACE, &[NameKind::Label]),
];
const MODIFIERS: [SemanticTokenModifier; 3] =
    [SemanticTokenModifier::DECLARATION, SemanticTokenModifier::READONLY, SemanticTokenModifier::MODIFICATION];

pub fn options() -> SemanticTokensOptions {
    let legend =
        SemanticTokensLegend { token_types: TYPES.map(|(name, _)| name).into(), token_modifiers: MODIFIERS.into() };
    SemanticTokensOptions {
        legend,
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    }
}

pub async fn answer(workspace: &Workspace, uri: &Url, within: Option<Range>) -> Result<Option<SemanticTokens>> {
    query::current(workspace, uri, move |snapshot, buffer| {
        let Some(names) = snapshot.source().names() else { return Ok(None) };
        let within = within.map(|range| buffer.bytes(range));
        let wanted = names
            .mentions
            .iter()
            .filter(|it| within.is_none_or(|within| within.start < it.range.end && it.range.start < within.end));
        let (mut data, mut last) = (Vec::new(), Position::default());
        for mention in wanted.filter(|mention| mention.certainty != Certainty::Foreign) {
            let (kind, Range { start, end }) = (names.entities[mention.entity].kind, buffer.range(mention.range));
            let is_fixed = matches!(kind, NameKind::Constant | NameKind::Counter);
            let modifiers = [mention.declares, is_fixed, mention.access == Access::Write && !is_fixed];
            data.push(SemanticToken {
                delta_line: start.line - last.line,
                delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                length: end.character.saturating_sub(start.character),
                token_type: TYPES.iter().position(|(_, kinds)| kinds.contains(&kind)).unwrap_or_default() as u32,
                token_modifiers_bitset: modifiers.iter().rev().fold(0, |bits, &is_set| bits << 1 | u32::from(is_set)),
            });
            last = start;
        }
        Ok(Some(SemanticTokens { result_id: None, data }))
    })
    .await
}
