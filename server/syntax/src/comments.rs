//! Comments, and the statements that they stand by.

use sdfg_ir::TextRange;

use crate::Tree;
use crate::nodes::Node;

/// The nodes whose parts a comment can stand by.
const LISTS: [&str; 5] = ["source_file", "block", "parameters", "members", "if_statement"];

pub struct Comment {
    /// From its `#`.
    pub range: TextRange,
    /// The statements that start on its line, or on the next if it has a line of its own, with their bodies. Where none
    /// does, the statement that goes on there. Graphs, parameters and branches count as statements.
    pub subject: Option<TextRange>,
}

/// Tokens other than comments, without a line break between them.
#[derive(Default)]
struct Line<'a> {
    begun: Option<TextRange>,
    last: Option<Node<'a>>,
    comments: Vec<TextRange>,
}

impl Tree {
    pub fn comments(&self) -> Vec<Comment> {
        let (nodes, source) = (self.nodes(), &self.repair.source);
        let (mut lines, mut end) = (vec![Line::default()], 0);
        for token in nodes.tokens().filter(|token| !token.text().trim().is_empty()) {
            let is_on_new_line = source[end..token.range().start as usize].contains(['\n', '\r']);
            end = token.range().end as usize;
            if is_on_new_line && lines.last().is_some_and(|line| line.last.is_some()) {
                lines.push(Line::default());
            }
            let line = lines.last_mut().expect("there is a first line");
            if token.kind() == "comment" {
                line.comments.push(token.range());
                continue;
            }
            line.last = Some(token);
            if let Some(own) = statement_around(token).map(Node::range).filter(|it| it.start == token.range().start) {
                let begun = line.begun.get_or_insert(own);
                begun.end = begun.end.max(own.end);
            }
        }
        let of_line = |Line { begun, last, comments }| {
            let subject = begun.or_else(|| Some(statement_around(last?)?.range()));
            comments.into_iter().map(move |range| {
                // Above a closing brace, it stands by nothing.
                let is_last_in_block = begun.is_none() && last.is_some_and(|it| it.text() == "}" && range < it.range());
                let subject = subject.filter(|_| !is_last_in_block).map(|subject| self.repair.in_text(subject));
                Comment { range: self.repair.in_text(range), subject }
            })
        };
        lines.into_iter().flat_map(of_line).collect()
    }
}

fn statement_around(token: Node) -> Option<Node> {
    let outward = std::iter::successors(Some(token), |node| (node.kind() != "source_file").then(|| node.parent()));
    let mut parts = outward.filter(|node| !matches!(node.kind(), "" | "source_file"));
    parts.find(|node| LISTS.contains(&node.parent().kind()))
}
