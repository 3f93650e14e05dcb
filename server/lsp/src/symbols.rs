//! `workspace/symbol`: the names in the open documents, and in the text files of the workspace's folders.

use lsp_types::{SymbolInformation, Url};
use tower_lsp::jsonrpc::Result;

use crate::files::normalized;
use crate::outline::flattened;
use crate::work;
use crate::workspace::Workspace;

/// Editors ask again with each letter.
const MOST_MATCHES: usize = 500;

/// `None` unless the letters of the query stand in the name, in order. Lower is better.
fn rank(name: &str, query: &str) -> Option<(bool, bool, usize)> {
    let name = name.to_lowercase();
    let mut letters = name.chars();
    let is_match = query.chars().all(|wanted| letters.any(|letter| letter == wanted));
    is_match.then(|| (!name.starts_with(query), !name.contains(query), name.len()))
}

pub async fn search(workspace: &Workspace, query: &str) -> Result<Option<Vec<SymbolInformation>>> {
    let (folders, encoding, query) = (workspace.folders.clone(), workspace.encoding(), query.to_lowercase());
    let open = workspace.with_each(|document| (document.revision(), document.readable()));
    work::run(move |cancellation| {
        let uris: Vec<Url> = open.iter().map(|(revision, _)| normalized(&revision.uri)).collect();
        let mut all = folders.symbols(encoding, cancellation)?;
        all.retain(|symbols| symbols.first().is_some_and(|first| !uris.contains(&first.location.uri)));
        for (revision, earlier) in &open {
            cancellation.check()?;
            all.push(flattened(revision.analyze(earlier.as_deref()).outline(), &revision.uri, &revision.buffer).into());
        }
        let mut found: Vec<_> =
            all.iter().flat_map(|it| it.iter()).filter_map(|it| Some((rank(&it.name, &query)?, it))).collect();
        found.sort_by_key(|(rank, symbol)| (*rank, &symbol.location.uri));
        Ok(Some(found.into_iter().take(MOST_MATCHES).map(|(_, symbol)| symbol.clone()).collect()))
    })
    .await
}
