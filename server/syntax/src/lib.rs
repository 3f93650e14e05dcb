//! Parses and formats the text syntax.
//!
//! tree-sitter only ever yields the tree of correct text: `recovery` first replaces what is broken, line by line. So an
//! error costs no more than its line, and a tree does not depend on the edits that led to it.

pub mod ast;
mod comments;
mod format;
mod lower;
mod names;
mod nodes;
mod parser;
mod recovery;
mod shape;

use std::sync::Arc;

use sdfg_formats::{LIMIT_EXCEEDED, MAX_BYTES};
use sdfg_ir::{Diagnostic, Location, Rule, TextRange, rule};

pub use comments::Comment;
pub use format::format;
pub use names::quoted_name;
use nodes::Nodes;
use parser::Parser;
use recovery::{Repair, Verdicts};
pub use shape::{Fold, Piece};

rule! {
    /// A line of a text file does not follow the syntax.
    ///
    /// The other lines are still checked, and so is the body of a block whose first line is broken.
    SYNTAX = "syntax", Error
}

pub static RULES: &[&Rule] = &[&SYNTAX];

fn syntax_error(range: TextRange, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(&SYNTAX, Location::Text(range), message)
}

fn span(start: usize, end: usize) -> TextRange {
    TextRange { start: start as u32, end: end as u32 }
}

fn slice(text: &str, range: TextRange) -> &str {
    &text[range.start as usize..range.end as usize]
}

#[derive(Clone)]
pub struct Tree {
    text: Arc<str>,
    repair: Arc<Repair>,
    /// The tree of `repair.source`.
    syntax: tree_sitter::Tree,
    verdicts: Arc<Verdicts>,
}

impl Tree {
    pub fn parse(text: Arc<str>) -> Tree {
        Self::parse_after(None, text)
    }

    /// The same as [`Tree::parse`], but faster the more the two texts share at their starts and ends.
    pub fn reparse(&self, text: Arc<str>) -> Tree {
        Self::parse_after(Some(self), text)
    }

    fn parse_after(earlier: Option<&Tree>, text: Arc<str>) -> Tree {
        let mut parser = Parser::new();
        if text.len() > MAX_BYTES {
            let message = format!("the text is past the limit of {} GiB", MAX_BYTES >> 30);
            let mut repair = Repair::needless("".into());
            repair.errors.push(Diagnostic::new(&LIMIT_EXCEEDED, Location::Text(span(0, 0)), message));
            let syntax = parser.parse("", None).expect("an empty text is correct");
            return Tree { text, repair: repair.into(), syntax, verdicts: Arc::default() };
        }
        let verdicts = earlier.map(|tree| tree.verdicts.clone()).unwrap_or_default();
        let earlier = earlier.map(|tree| (&*tree.repair.source, &tree.syntax));
        if let Some(syntax) = parser.parse(&text, earlier) {
            return Tree { repair: Repair::needless(text.clone()).into(), text, syntax, verdicts };
        }
        let (mut repair, verdicts) = recovery::repair(&text, &verdicts);
        let syntax = parser.parse(&repair.source, earlier).filter(|_| !repair.errors.is_empty()).unwrap_or_else(|| {
            repair = recovery::give_up(&text);
            parser.parse(&repair.source, None).expect("a placeholder is correct text")
        });
        Tree { text, repair: repair.into(), syntax, verdicts: verdicts.into() }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The errors are in the order of the text. At the limits this needs [`sdfg_ir::threads::STACK_BYTES`] of stack.
    pub fn file(&self) -> (ast::File, Vec<Diagnostic>) {
        lower::file(&self.nodes(), &self.repair)
    }

    fn nodes(&self) -> Nodes<'_> {
        Nodes::new(&self.syntax, &self.repair.source)
    }
}
