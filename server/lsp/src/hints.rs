//! `textDocument/inlayHint`.

use lsp_types::*;
use sdfg_ide::hints::{Hint, HintKind};
use sdfg_ir::TextRange;
use tower_lsp::jsonrpc::Result;

use crate::buffer::Buffer;
use crate::query;
use crate::workspace::Workspace;

pub async fn answer(workspace: &Workspace, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    let (wanted, range) = (workspace.preferences().inlay_hints, params.range);
    let is_wanted = move |hint: &Hint| match hint.kind {
        HintKind::Type => wanted.types,
        HintKind::Storage => wanted.storage,
        HintKind::Schedule => wanted.schedule,
        HintKind::Kernel | HintKind::Element | HintKind::Loop => wanted.fpga,
    };
    query::current(workspace, &params.text_document.uri, move |snapshot, buffer| {
        let [start, end] = [range.start, range.end].map(|position| buffer.offset(position) as u32);
        let hints = snapshot.hints(TextRange { start, end }).into_iter().filter(is_wanted);
        Ok(Some(hints.map(|hint| convert(hint, buffer)).collect()))
    })
    .await
}

fn convert(Hint { offset, kind, label, tooltip, edit }: Hint, buffer: &Buffer) -> InlayHint {
    InlayHint {
        position: buffer.range(TextRange { start: offset, end: offset }).start,
        padding_left: Some(!label.starts_with(':')),
        padding_right: None,
        label: label.into(),
        kind: (kind == HintKind::Type).then_some(InlayHintKind::TYPE),
        text_edits: edit.map(|edit| vec![TextEdit::new(buffer.range(edit.range), edit.text)]),
        tooltip: Some(MarkupContent { kind: MarkupKind::Markdown, value: tooltip }.into()),
        data: None,
    }
}
