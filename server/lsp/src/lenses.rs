//! `textDocument/codeLens`.

use lsp_types::*;
use serde_json::json;
use tower_lsp::jsonrpc::Result;

use crate::commands::GENERATE;
use crate::preferences::{self, Preferences};
use crate::query;
use crate::workspace::Workspace;

const CLIENTS_GENERATE: &str = "sdfgt.generate";
const CLIENTS_RUN: &str = "sdfgt.run";

pub async fn answer(workspace: &Workspace, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    let (uri, preferences) = (params.text_document.uri, preferences::current());
    query::current(workspace, &uri.clone(), move |snapshot, buffer| {
        let lens = |range, command| CodeLens { range: buffer.range(range), command: Some(command), data: None };
        let mut lenses = Vec::new();
        if let Some(entry) = snapshot.entry().filter(|_| preferences.lenses.commands) {
            lenses.extend(commands(&preferences, &uri).map(|command| lens(entry, command)));
        }
        if preferences.lenses.costs {
            let costs = snapshot.cost_lenses().into_iter();
            lenses.extend(costs.map(|(range, title)| lens(range, Command::new(title, String::new(), None))));
        }
        Ok(Some(lenses))
    })
    .await
}

/// The server never runs a graph, so only a client that can has that lens.
fn commands(preferences: &Preferences, uri: &Url) -> impl Iterator<Item = Command> {
    let of_client = |name| preferences.client_commands.iter().any(|it| it == name).then_some(name);
    let generate = ("Generate kernels", of_client(CLIENTS_GENERATE).unwrap_or(GENERATE));
    let all = [generate].into_iter().chain(of_client(CLIENTS_RUN).map(|name| ("Run", name)));
    all.map(move |(title, name)| Command::new(title.into(), name.into(), Some(vec![json!({"uri": uri})])))
}
