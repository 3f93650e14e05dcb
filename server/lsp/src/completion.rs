//! Completion and signature help.

use lsp_types::*;
use sdfg_ide::{NameKind, Offer, Offered};
use tower_lsp::jsonrpc::Result;

use crate::query::{self, Typing};
use crate::workspace::Workspace;

pub const TRIGGERS: [&str; 2] = ["@", "."];
pub const SIGNATURE_TRIGGERS: [&str; 3] = ["(", "[", ","];

fn markdown(value: String) -> Option<Documentation> {
    (!value.is_empty()).then_some(Documentation::MarkupContent(MarkupContent { kind: MarkupKind::Markdown, value }))
}

pub async fn complete(workspace: &Workspace, params: CompletionParams) -> Result<Option<CompletionResponse>> {
    let is_triggered = params.context.is_some_and(|it| it.trigger_kind == CompletionTriggerKind::TRIGGER_CHARACTER);
    query::while_typing(
        workspace,
        params.text_document_position,
        move |Typing { revision, snapshot, before, offset }| {
            // An `@` without a space before it is a product.
            let is_operator = |rest: &str| !rest.ends_with(char::is_whitespace);
            if is_triggered && before.strip_suffix('@').is_some_and(is_operator) {
                return None;
            }
            let (completion, end) = (snapshot.complete(&before, offset), before.len() as u32);
            let range = Range::new(revision.buffer.position(end - completion.typed), revision.buffer.position(end));
            let item = |(rank, Offer { text, kind, detail, meaning })| CompletionItem {
                kind: Some(item_kind(kind)),
                detail: Some(detail).filter(|detail: &String| !detail.is_empty()),
                documentation: markdown(meaning),
                sort_text: Some(format!("{rank:06}")),
                filter_text: text.strip_prefix('`').map(String::from),
                text_edit: Some(TextEdit::new(range, text.clone()).into()),
                label: text,
                ..CompletionItem::default()
            };
            Some(completion.offers.into_iter().enumerate().map(item).collect::<Vec<_>>().into())
        },
    )
    .await
}

fn item_kind(kind: Offered) -> CompletionItemKind {
    match kind {
        Offered::Name(NameKind::Graph) | Offered::Function => CompletionItemKind::FUNCTION,
        Offered::Name(NameKind::Type) | Offered::Type => CompletionItemKind::STRUCT,
        Offered::Name(NameKind::Member | NameKind::Connector) => CompletionItemKind::FIELD,
        Offered::Name(NameKind::Constant) => CompletionItemKind::CONSTANT,
        Offered::Name(NameKind::Symbol) => CompletionItemKind::TYPE_PARAMETER,
        Offered::Name(NameKind::Label) => CompletionItemKind::REFERENCE,
        Offered::Name(_) => CompletionItemKind::VARIABLE,
        Offered::Keyword => CompletionItemKind::KEYWORD,
        Offered::Attribute => CompletionItemKind::PROPERTY,
        Offered::Choice => CompletionItemKind::ENUM_MEMBER,
    }
}

pub async fn signature_help(workspace: &Workspace, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
    query::while_typing(
        workspace,
        params.text_document_position_params,
        |Typing { revision, snapshot, before, offset }| {
            let help = snapshot.signature_help(&before, offset)?;
            let parameters = help.parameters.iter().map(|bytes| {
                let columns = [bytes.start, bytes.end].map(|end| revision.buffer.columns(&help.label[..end]));
                ParameterInformation { label: ParameterLabel::LabelOffsets(columns), documentation: None }
            });
            let (parameters, active_parameter) = (Some(parameters.collect()), Some(help.active as u32));
            let signature = SignatureInformation {
                label: help.label,
                documentation: markdown(help.meaning),
                parameters,
                active_parameter,
            };
            Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
        },
    )
    .await
}
