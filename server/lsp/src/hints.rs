//! `textDocument/inlayHint`.

use lsp_types::*;
use sdfg_ide::hints::{Hint, HintKind};
use tower_lsp::jsonrpc::Result;

use crate::buffer::Buffer;
use crate::workspace::Workspace;
use crate::{preferences, query};

pub async fn answer(workspace: &Workspace, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    let (wanted, range) = (preferences::current().inlay_hints, params.range);
    let is_wanted = move |hint: &Hint| match hint.kind {
        HintKind::Type => wanted.types,
        HintKind::Storage => wanted.storage,
        HintKind::Schedule => wanted.schedule,
        HintKind::Kernel | HintKind::Element | HintKind::Loop => wanted.fpga,
    };
    query::current(workspace, &params.text_document.uri, move |snapshot, buffer| {
        let hints = snapshot.hints(buffer.bytes(range)).into_iter().filter(is_wanted);
        Ok(Some(hints.map(|hint| convert(hint, buffer)).collect()))
    })
    .await
}

fn convert(Hint { offset, kind, label, tooltip, edit }: Hint, buffer: &Buffer) -> InlayHint {
    InlayHint {
        position: buffer.position(offset),
        padding_left: Some(!label.starts_with(':')),
        padding_right: None,
        label: label.into(),
        kind: (kind == HintKind::Type).then_some(InlayHintKind::TYPE),
        text_edits: edit.map(|edit| buffer.edits([edit])),
        tooltip: Some(MarkupContent { kind: MarkupKind::Markdown, value: tooltip }.into()),
        data: None,
    }
}
