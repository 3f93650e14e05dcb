//! All that a caption leaves out, and the messages of errors and warnings.

use sdfg_ir::{BlockKind, DataKind, Diagnostic, NodeKind};
use sdfg_text::excerpt::Excerpts;

use super::arrange::{Figure, Fold};
use super::findings::Findings;
use super::tree::{Subject, Tree};

const MOST_FINDINGS: usize = 8;
const MOST_CHARACTERS: usize = 2000;

pub fn of(tree: &Tree, figure: &Figure, findings: &Findings) -> String {
    let own = findings.own(figure.item);
    let mut lines = vec![description(tree, figure)];
    lines.extend(own.iter().take(MOST_FINDINGS).map(|found| message(found)));
    lines.extend((own.len() > MOST_FINDINGS).then(|| format!("and {} more", own.len() - MOST_FINDINGS)));
    let hidden = findings.worst_within(figure.item).filter(|_| figure.fold == Some(Fold::Collapsed));
    lines.extend(hidden.map(|found| format!("within it, {}", message(found))));
    lines.into_iter().map(shortened).collect::<Vec<_>>().join("\n")
}

fn description(tree: &Tree, Figure { item, label, .. }: &Figure) -> String {
    let graph = tree[*item].graph;
    let excerpts = Excerpts { program: tree.program, graph };
    let titled = |own: &str| if own.is_empty() { label.clone() } else { format!("{label}\nlabel: {own}") };
    match tree[*item].subject {
        Subject::Block(block) if matches!(block.kind, BlockKind::State(_) | BlockKind::Region(..)) => {
            excerpts.block(block)
        }
        Subject::Block(block) => titled(&block.label),
        Subject::Node(within, node) => match (tree.accessed(*item), &within.state.flow[node].kind) {
            (Some((name, Some(data))), _) => {
                let storage = tree.facts.storage(graph, name).map(|it| format!("\n{}, {}", it.value, it.reason));
                let declaration = match data.kind {
                    // Its declaration would spell out every member, for each of its nodes.
                    DataKind::Structure { .. } | DataKind::Containers { .. } => format!("{name}: {}", data.dtype),
                    _ => excerpts.data(name, data),
                };
                declaration + &storage.unwrap_or_default()
            }
            (_, NodeKind::Library(_) | NodeKind::Nested(_)) => excerpts.node(within.state, node),
            (_, NodeKind::Entry(_) | NodeKind::Tasklet(_)) => titled(&within.state.flow[node].label),
            _ => label.clone(),
        },
        Subject::Transition(_) if label.is_empty() => "always taken".into(),
        Subject::Edge(..) if label.is_empty() => "moves nothing, and only orders its ends".into(),
        _ => label.clone(),
    }
}

fn message(found: &Diagnostic) -> String {
    format!("{}[{}]: {}", found.severity.name(), found.rule.code, found.message)
}

fn shortened(mut text: String) -> String {
    if let Some((at, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text.replace_range(at.., "…");
    }
    text
}
