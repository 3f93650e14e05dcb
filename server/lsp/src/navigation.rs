//! Definitions, references, highlights and rename.

use std::collections::HashMap;

use lsp_types::*;
use sdfg_ide::Access;
use tower_lsp::jsonrpc::Result;

use crate::failure::failed;
use crate::query;
use crate::workspace::Workspace;

/// The name's own declaration comes first, then those of what it is another name for, up to `most`.
pub async fn definitions(
    workspace: &Workspace,
    params: GotoDefinitionParams,
    most: usize,
) -> Result<Option<GotoDefinitionResponse>> {
    let uri = params.text_document_position_params.text_document.uri.clone();
    query::at(workspace, params.text_document_position_params, move |snapshot, buffer, offset| {
        let places = snapshot.definitions(offset).into_iter().take(most);
        Ok(Some(places.map(|range| Location::new(uri.clone(), buffer.range(range))).collect::<Vec<_>>().into()))
    })
    .await
}

/// The protocol cannot mark them, so the writes come before the reads.
pub async fn references(workspace: &Workspace, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
    let uri = params.text_document_position.text_document.uri.clone();
    query::at(workspace, params.text_document_position, move |snapshot, buffer, offset| {
        let mut found = snapshot.references(offset);
        found.retain(|mention| params.context.include_declaration || !mention.declares);
        found.sort_by_key(|mention| (!mention.declares, mention.access));
        Ok(Some(found.iter().map(|mention| Location::new(uri.clone(), buffer.range(mention.range))).collect()))
    })
    .await
}

pub async fn highlights(
    workspace: &Workspace,
    params: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    query::at(workspace, params.text_document_position_params, |snapshot, buffer, offset| {
        let highlights = snapshot.references(offset).into_iter().map(|mention| {
            let kind = match mention.access {
                Access::Write => DocumentHighlightKind::WRITE,
                Access::Read => DocumentHighlightKind::READ,
                Access::Neither => DocumentHighlightKind::TEXT,
            };
            DocumentHighlight { range: buffer.range(mention.range), kind: Some(kind) }
        });
        Ok(Some(highlights.collect()))
    })
    .await
}

pub async fn prepare_rename(
    workspace: &Workspace,
    place: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    query::at(workspace, place, |snapshot, buffer, offset| {
        let (range, name) = snapshot.renamable(offset).map_err(failed)?;
        Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range: buffer.range(range), placeholder: name.into() }))
    })
    .await
}

pub async fn rename(workspace: &Workspace, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let uri = params.text_document_position.text_document.uri.clone();
    query::at(workspace, params.text_document_position, move |snapshot, buffer, offset| {
        let edits = snapshot.rename(offset, &params.new_name).map_err(failed)?;
        Ok(Some(WorkspaceEdit::new(HashMap::from([(uri, buffer.edits(edits))]))))
    })
    .await
}
