//! A document's outline, folds and selections.

use lsp_types::*;
use sdfg_ide::Fold;
use tower_lsp::jsonrpc::Result;

use crate::outline::{flattened, nested};
use crate::query;
use crate::workspace::Workspace;

/// Answers nest as deep as the text, and many clients read only so many levels of JSON.
const MOST_LEVELS: usize = 48;

pub async fn outline(workspace: &Workspace, uri: &Url) -> Result<Option<DocumentSymbolResponse>> {
    let takes_no_tree = |client: &ClientCapabilities| {
        Some(
            client.text_document.as_ref()?.document_symbol.as_ref()?.hierarchical_document_symbol_support != Some(true),
        )
    };
    let (is_flat, own) = (workspace.supports(takes_no_tree), uri.clone());
    query::current(workspace, uri, move |snapshot, buffer| {
        if is_flat {
            return Ok(Some(flattened(snapshot.outline(), &own, buffer).into()));
        }
        Ok(Some(
            snapshot.outline().into_iter().map(|entry| nested(entry, buffer, MOST_LEVELS)).collect::<Vec<_>>().into(),
        ))
    })
    .await
}

pub async fn folds(workspace: &Workspace, uri: &Url) -> Result<Option<Vec<FoldingRange>>> {
    query::current(workspace, uri, |snapshot, buffer| {
        let folds = snapshot.source().tree().map(|tree| tree.folds().into_iter());
        let lines = |fold| {
            // The line of a closing bracket stays, as `} else {` opens the next fold.
            let (range, shown, kind) = match fold {
                Fold::Enclosed(range) => (buffer.range(range), 1, None),
                Fold::Comments(range) => (buffer.range(range), 0, Some(FoldingRangeKind::Comment)),
            };
            let (start_line, end_line) = (range.start.line, range.end.line.saturating_sub(shown));
            (start_line < end_line).then(|| FoldingRange { start_line, end_line, kind, ..FoldingRange::default() })
        };
        Ok(folds.map(|folds| folds.filter_map(lines).collect()))
    })
    .await
}

pub async fn selections(workspace: &Workspace, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
    query::current(workspace, &params.text_document.uri, move |snapshot, buffer| {
        let around = |position| {
            let ranges = snapshot.selections(buffer.offset(position) as u32).into_iter().take(MOST_LEVELS);
            let ranges =
                ranges.map(|range| buffer.range(range)).filter(|it| it.start <= position && position <= it.end);
            let nested = ranges.rfold(None, |parent, range| Some(Box::new(SelectionRange { range, parent })));
            nested.map_or(SelectionRange { range: Range::new(position, position), parent: None }, |it| *it)
        };
        Ok(Some(params.positions.into_iter().map(around).collect()))
    })
    .await
}
