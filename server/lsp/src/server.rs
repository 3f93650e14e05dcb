//! The messages that the server handles.

use std::sync::{Arc, OnceLock};

use lsp_types::*;
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::{Client, LanguageServer};

use crate::workspace::Workspace;
use crate::{
    actions, capabilities, commands, completion, formatting, hints, hover, lenses, navigation, settings, structure,
    symbols, tokens,
};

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
        self.workspace.set_capabilities(params.capabilities.clone());
        self.workspace.prefer(params.initialization_options.unwrap_or_default()).await;
        self.watch.get_or_init(|| settings::watch(&params.capabilities));
        let folders = params.workspace_folders.map(|folders| folders.into_iter().map(|folder| folder.uri).collect());
        self.workspace.folders.change(folders.unwrap_or_else(|| Vec::from_iter(params.root_uri)), &[]);
        let capabilities = capabilities::of_server(self.workspace.encoding());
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

    async fn did_change_configuration(&self, mut params: DidChangeConfigurationParams) {
        // Clients also send settings that are not ours.
        if let Some(ours) = params.settings.get_mut("sdfg") {
            self.workspace.prefer(ours.take()).await;
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        self.workspace.folders.change(added.into_iter().map(|folder| folder.uri), &removed);
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        completion::complete(&self.workspace, params).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        completion::signature_help(&self.workspace, params).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        navigation::definitions(&self.workspace, params, usize::MAX).await
    }

    async fn goto_declaration(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        navigation::definitions(&self.workspace, params, 1).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        navigation::references(&self.workspace, params).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        navigation::highlights(&self.workspace, params).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        navigation::prepare_rename(&self.workspace, params).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        navigation::rename(&self.workspace, params).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        structure::outline(&self.workspace, &params.text_document.uri).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        symbols::search(&self.workspace, &params.query).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        structure::folds(&self.workspace, &params.text_document.uri).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        structure::selections(&self.workspace, params).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        Ok(tokens::answer(&self.workspace, &params.text_document.uri, None).await?.map(Into::into))
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        Ok(tokens::answer(&self.workspace, &params.text_document.uri, Some(params.range)).await?.map(Into::into))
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
        commands::execute(&self.workspace, params).await
    }
}
