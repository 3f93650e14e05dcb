//! Comments, and the statements that they stand by.

use sdfg_ir::TextRange;

use crate::Tree;
use crate::nodes::{Node, Nodes};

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
    /// The innermost statement around `last`.
    ongoing: Option<TextRange>,
    comments: Vec<TextRange>,
}

impl Tree {
    pub fn comments(&self) -> Vec<Comment> {
        let (nodes, source) = (self.nodes(), &self.repair.source);
        let (mut lines, mut end) = (vec![Line::default()], 0);
        for (token, statement) in tokens_in_statements(&nodes).filter(|(token, _)| !token.text().trim().is_empty()) {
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
            (line.last, line.ongoing) = (Some(token), statement);
            if let Some(own) = statement.filter(|it| it.start == token.range().start) {
                let begun = line.begun.get_or_insert(own);
                begun.end = begun.end.max(own.end);
            }
        }
        let of_line = |Line { begun, last, ongoing, comments }| {
            let subject = begun.or(ongoing);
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

/// Each with the innermost statement around it. Climbing from each token would be quadratic in a long sum.
fn tokens_in_statements<'a>(nodes: &'a Nodes) -> impl Iterator<Item = (Node<'a>, Option<TextRange>)> {
    let mut open: Vec<TextRange> = Vec::new();
    nodes.all().filter_map(move |node| {
        while open.pop_if(|statement| statement.end <= node.range().start).is_some() {}
        if !node.kind().is_empty() && LISTS.contains(&node.parent().kind()) {
            open.push(node.range());
        }
        node.is_token().then(|| (node, open.last().copied()))
    })
}
