//! `textDocument/codeAction`: the fixes of the findings in a range, and all safe fixes at once.

use std::collections::HashMap;

use lsp_types::*;
use sdfg_ide::{Edit, Snapshot, narrowest_edits};
use tower_lsp::jsonrpc::Result;

use crate::document::{Document, Revision};
use crate::workspace::Workspace;
use crate::{diagnostics, work};

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.sdfg");
pub const KINDS: [CodeActionKind; 2] = [CodeActionKind::QUICKFIX, FIX_ALL];
/// A selection, or a client that asks for the cursor's line, may cover all of a graph that is one line.
const MOST_FINDINGS: usize = 100;

pub async fn answer(workspace: &Workspace, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
    let CodeActionParams { text_document, range, context, .. } = params;
    let Some(analysis) = workspace.with(&text_document.uri, Document::analysis) else { return Ok(None) };
    let is_asked_for = |kind: &CodeActionKind| {
        let is_within =
            |asked: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", asked.as_str()));
        context.only.as_ref().map(|asked| asked.iter().any(is_within))
    };
    // Fixing all checks the graph again and again, which is too much for each move of the cursor.
    let (wants_single, wants_all) =
        (is_asked_for(&CodeActionKind::QUICKFIX).unwrap_or(true), is_asked_for(&FIX_ALL).unwrap_or(false));
    // Editors ask after each key, and must not start an analysis each time.
    let Some((revision, snapshot)) = analysis.await else { return Ok(None) };
    work::run(move |_| {
        let mut actions = if wants_single { quick_fixes(&revision, &snapshot, range) } else { Vec::new() };
        actions.extend(wants_all.then(|| fix_all(&revision, &snapshot)).flatten());
        Ok(Some(actions.into_iter().map(CodeActionOrCommand::from).collect()))
    })
    .await
}

fn quick_fixes(revision: &Revision, snapshot: &Snapshot, range: Range) -> Vec<CodeAction> {
    let asked = revision.buffer.bytes(range);
    let is_in_range = |found: &&sdfg_ir::Diagnostic| {
        let own = snapshot.source().range(&found.location);
        own.start <= asked.end && asked.start <= own.end
    };
    let fixable = snapshot.diagnostics().iter().filter(|found| !found.fixes.is_empty());
    let mut actions = Vec::new();
    for found in fixable.filter(is_in_range).take(MOST_FINDINGS) {
        let shown = diagnostics::convert(std::slice::from_ref(found), snapshot, &revision.buffer, &revision.uri);
        actions.extend(snapshot.repairs(found).into_iter().enumerate().map(|(position, repair)| CodeAction {
            diagnostics: Some(shown.clone()),
            is_preferred: Some(position == 0 && repair.fix.is_safe),
            ..action(revision, &repair.fix.title, CodeActionKind::QUICKFIX, repair.edits)
        }));
    }
    actions
}

fn fix_all(revision: &Revision, snapshot: &Snapshot) -> Option<CodeAction> {
    let edits = narrowest_edits(snapshot.source().text(), snapshot.fixed()?.snapshot.source().text());
    Some(action(revision, "Apply all safe fixes", FIX_ALL, edits))
}

fn action(revision: &Revision, title: &str, kind: CodeActionKind, edits: Vec<Edit>) -> CodeAction {
    let edit = WorkspaceEdit::new(HashMap::from([(revision.uri.clone(), revision.buffer.edits(edits))]));
    CodeAction { title: title.into(), kind: Some(kind), edit: Some(edit), ..CodeAction::default() }
}
