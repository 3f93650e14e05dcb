//! The tree as an editor sees it: what lies around a place, and what can be folded.

use sdfg_ir::TextRange;

use crate::{Tree, slice, span};

/// The nodes that have brackets or quotes of their own.
const ENCLOSED: [&str; 6] = ["block", "members", "parameters", "operands", "list", "raw_string"];

/// A node of the tree.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// As in the grammar. Keywords and punctuation have the empty kind.
    pub kind: &'static str,
    /// What it is to its parent, or nothing.
    pub field: &'static str,
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// From an opening bracket to the closing one.
    Enclosed(TextRange),
    /// Comments on lines of their own, one after the other.
    Comments(TextRange),
}

impl Tree {
    /// Outermost first. A broken line is one piece.
    pub fn pieces_at(&self, offset: u32) -> Vec<Piece> {
        let (mut cursor, mut pieces) = (self.syntax.walk(), Vec::new());
        loop {
            let node = cursor.node();
            let in_source = span(node.start_byte(), node.end_byte());
            let range = self.repair.in_text(in_source);
            if !(range.start..range.end).contains(&offset) && !pieces.is_empty() {
                if range.start > offset || !cursor.goto_next_sibling() {
                    return pieces;
                }
                continue;
            }
            let (kind, field) = crate::nodes::kind_and_field(node.kind_id(), cursor.field_id().map_or(0, u16::from));
            let is_stand_in = node.child_count() == 0 && self.repair.is_inserted(in_source);
            pieces.push(Piece { kind: if is_stand_in { "broken" } else { kind }, field, range });
            if !cursor.goto_first_child() {
                return pieces;
            }
        }
    }

    /// In the order of their starts.
    pub fn folds(&self) -> Vec<Fold> {
        let mut folds = Vec::new();
        for node in self.nodes().all() {
            if ENCLOSED.contains(&node.kind()) {
                folds.push(Fold::Enclosed(self.repair.in_text(node.range())));
            } else if node.kind() == "comment" {
                let range = self.repair.in_text(node.range());
                let before = self.text[..range.start as usize].trim_end_matches([' ', '\t']);
                match folds.last_mut() {
                    Some(Fold::Comments(run))
                        if is_one_line_end(slice(&self.text, TextRange { start: run.end, end: range.start })) =>
                    {
                        run.end = range.end
                    }
                    _ if before.is_empty() || before.ends_with(['\n', '\r']) => folds.push(Fold::Comments(range)),
                    _ => {}
                }
            }
        }
        folds
    }
}

fn is_one_line_end(gap: &str) -> bool {
    matches!(gap.trim_matches([' ', '\t']), "\n" | "\r\n" | "\r")
}
