//! `sdfg.graph`.

use lsp_types::{Position, Url};
use sdfg_ide::picture::{self, Element, Theme, View};
use sdfg_ir::Severity;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::{analyze, buffer_of, settled};
use crate::failure::Refusal;
use crate::work;
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Graph {
    uri: Url,
    theme: Option<String>,
    expand: Option<Vec<String>>,
    collapse: Option<Vec<String>>,
    reveal: Option<Reveal>,
    search: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Reveal {
    Position(Position),
    Id(String),
}

pub async fn graph(
    workspace: &Workspace,
    Graph { uri, theme, expand, collapse, reveal, search }: Graph,
) -> Result<Value> {
    let unknown = |name: &str| Error::invalid_params(format!("unknown theme `{name}`; the themes are light, dark"));
    let theme = theme.map_or(Ok(Theme::default()), |name| Theme::from_name(&name).ok_or_else(|| unknown(&name)))?;
    let (revision, encoding) = (settled(workspace, &uri).await, workspace.encoding());
    work::run(move |cancellation| {
        let snapshot = analyze(&uri, revision.as_deref())?;
        cancellation.check()?;
        let buffer = buffer_of(&snapshot, revision.as_deref(), encoding);
        let reveal = reveal.map(|reveal| match reveal {
            Reveal::Position(position) => picture::Reveal::At(buffer.offset(position) as u32),
            Reveal::Id(id) => picture::Reveal::Id(id),
        });
        let [expand, collapse] = [expand, collapse].map(Option::unwrap_or_default);
        let view = View { theme, expands_all: false, expand, collapse, reveal, search, is_interactive: true };
        let refusal = Refusal { outcome: "nothing was drawn", uri: &uri, encoding };
        let picture = snapshot.picture(&view).ok_or_else(|| refusal.of_file(&snapshot, snapshot.unread()))?;

        let located = |Element { id, kind, label, range, .. }: &Element| {
            json!({"id": id, "kind": kind.name(), "label": label, "range": buffer.range(*range)})
        };
        let drawn = |element: &Element| {
            let mut fields = located(element);
            fields["severity"] = element.severity.map(Severity::name).into();
            fields
        };
        Ok(json!({
            "svg": picture.svg,
            "width": picture.width,
            "height": picture.height,
            "elements": picture.elements.iter().map(drawn).collect::<Value>(),
            "revealed": picture.revealed,
            "expanded": picture.expanded,
            "matches": picture.matches.iter().map(located).collect::<Value>(),
        }))
    })
    .await
}
