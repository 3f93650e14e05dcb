//! The messages that the server handles.

use std::sync::{Arc, OnceLock};

use lsp_types::*;
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::{Client, LanguageServer};

use crate::buffer::Encoding;
use crate::workspace::Workspace;
use crate::{actions, commands, formatting, hints, hover, lenses, settings};

pub struct Server {
    workspace: Arc<Workspace>,
    /// It may be sent only once the client is initialized.
    watch: OnceLock<Option<Registration>>,
}

impl Server {
    pub fn new(client: Client) -> Self {
        Self { workspace: Workspace::new(client), watch: OnceLock::new() }
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let encoding = Encoding::negotiate(&params.capabilities);
        self.workspace.set_encoding(encoding);
        self.workspace.prefer(params.initialization_options.unwrap_or_default()).await;
        self.watch.get_or_init(|| settings::watch(&params.capabilities));
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            ..Default::default()
        };
        let commands = commands::ALL.map(String::from).into();
        let actions = CodeActionOptions { code_action_kinds: Some(actions::KINDS.into()), ..Default::default() };
        let capabilities = ServerCapabilities {
            position_encoding: Some(encoding.kind()),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(actions.into()),
            document_formatting_provider: Some(OneOf::Left(true)),
            inlay_hint_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            execute_command_provider: Some(ExecuteCommandOptions { commands, ..Default::default() }),
            ..Default::default()
        };
        let server_info = ServerInfo { name: "sdfg".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities, server_info: Some(server_info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.watch.get().into_iter().flatten().for_each(|watch| self.workspace.register(watch.clone()));
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.workspace.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.workspace.with(&uri, |document| document.edit(version, &params.content_changes));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.workspace.close(params.text_document.uri).await;
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.workspace.refresh();
        for change in params.changes {
            self.workspace.publish_settings(&change.uri).await;
        }
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        actions::answer(&self.workspace, params).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        hover::answer(&self.workspace, &text_document.uri, position).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        hints::answer(&self.workspace, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        lenses::answer(&self.workspace, params).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        formatting::answer(&self.workspace, &params.text_document.uri).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.workspace, &params.command, params.arguments).await
    }
}
