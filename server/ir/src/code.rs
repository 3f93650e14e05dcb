//! The code of tasklets, loops and hooks.

use std::sync::Arc;

use crate::{BinaryOp, Expr, Language, TextRange};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub language: Language,
    pub text: Arc<str>,
    /// The statements of Python code. `None` for other languages, and for Python that the reader has reported.
    pub statements: Option<Arc<[Statement]>>,
}

impl Code {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// The words of the text that could be names: all that can be said of code that is not parsed.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let words = self.text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| word.starts_with(|c: char| !c.is_numeric()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    /// Within [`Code::text`].
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Expr(Expr),
    /// `a = b = value` has two targets; `a, b = value` has one, a tuple.
    Assign {
        targets: Vec<Expr>,
        value: Expr,
    },
    /// `target += value` and its like.
    Update {
        target: Expr,
        op: BinaryOp,
        value: Expr,
    },
    /// `target: annotation = value`.
    Declare {
        target: Expr,
        annotation: Expr,
        value: Option<Expr>,
    },
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    While {
        condition: Expr,
        body: Vec<Statement>,
    },
    For {
        target: Expr,
        iterable: Expr,
        body: Vec<Statement>,
    },
    Return(Option<Expr>),
    Break,
    Continue,
    Pass,
    /// Valid Python that this IR has no form for, such as `def`, by its keyword. Its text is at the statement's range.
    Other(&'static str),
}

impl Statement {
    /// Visits this statement and all within it, in written order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        visit(self);
        match &self.kind {
            StatementKind::If { then, otherwise, .. } => then.iter().chain(otherwise).for_each(|s| s.walk(visit)),
            StatementKind::While { body, .. } | StatementKind::For { body, .. } => {
                body.iter().for_each(|s| s.walk(visit))
            }
            _ => {}
        }
    }
}
