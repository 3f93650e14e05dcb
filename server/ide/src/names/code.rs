//! The names in code that stands in a string, and in broken lines.

use std::collections::HashSet;

use sdfg_analysis::names::parts;
use sdfg_formats::python;
use sdfg_ir::{Expr, ExprKind, Generation, Name, StatementKind, TextRange};
use sdfg_syntax::ast::{Broken, Code, Word};

use super::resolver::Resolver;
use super::{Access, Certainty, NameKind};
use crate::scan::{between, identifiers, slice};

fn in_file(code: &Code, range: TextRange) -> TextRange {
    let offset = |offset: u32| match code.pieces[..code.pieces.partition_point(|piece| piece.0 <= offset)].last() {
        Some((in_code, in_file)) => in_file + (offset - in_code),
        None => code.range.start,
    };
    // The end of a piece is the start of the next, which may lie behind an escape or a line's indentation.
    between(offset(range.start), offset(range.end.saturating_sub(1).max(range.start)) + 1)
}

/// With ranges that count in the file.
fn placed(code: &Code, expr: &Expr) -> Expr {
    Expr::new(expr.map_children(|child| placed(code, child)).kind().clone(), in_file(code, expr.range()))
}

impl Resolver<'_> {
    /// With `has_locals`, what it assigns is its own, unless it is a connector or a symbol.
    pub(super) fn python(&mut self, code: &Code, has_locals: bool) {
        let Some(statements) = python::statements(&code.text, Generation::Two).value else {
            return self.foreign_code(code);
        };
        let mut all = Vec::new();
        statements.iter().for_each(|statement| statement.walk(&mut |inner| all.push(inner)));
        for statement in all {
            if let StatementKind::Other(_) = statement.kind {
                self.foreign(in_file(code, statement.range));
            }
            let (targets, value) = parts(statement);
            value.into_iter().for_each(|value| self.read(&placed(code, value)));
            targets.iter().for_each(|target| self.assign_in_code(&placed(code, target), has_locals));
        }
    }

    fn assign_in_code(&mut self, target: &Expr, has_locals: bool) {
        match target.kind() {
            ExprKind::Tuple(items) => items.iter().for_each(|item| self.assign_in_code(item, has_locals)),
            ExprKind::Name(name, _)
                if has_locals && self.find(name).is_none_or(|it| self.names.entities[it.0].kind.is_data()) =>
            {
                self.declare(&Word { name: name.clone(), range: target.range() }, NameKind::Local, Access::Write);
            }
            _ => _ = self.place(target, Access::Write),
        }
    }

    pub(super) fn foreign_code(&mut self, code: &Code) {
        let whole = between(0, code.text.len() as u32);
        let words = identifiers(&code.text, whole).map(|word| (slice(&code.text, word), in_file(code, word)));
        self.foreign_words(words.collect());
    }

    pub(super) fn foreign(&mut self, range: TextRange) {
        let text = self.text;
        self.foreign_words(identifiers(text, range).map(|word| (slice(text, word), word)).collect());
    }

    /// C++ knows structures and their members by their names too.
    fn foreign_words(&mut self, words: Vec<(&str, TextRange)>) {
        let structures: HashSet<_> = self.types.values().filter_map(|it| self.names.entities[it.0].structure).collect();
        for (word, range) in words {
            let member = structures.iter().filter_map(|&structure| self.names.part(structure, word)).min();
            let in_types = self.types.get(word).map(|known| known.0).or(member);
            let entity = in_types.filter(|_| self.find(word).is_none()).unwrap_or_else(|| self.lookup(&word.into()));
            self.mention(entity, range, Access::Neither, Certainty::Foreign);
        }
    }

    /// It declares the names before `in`, so that they are known while a map's first line is typed.
    pub(super) fn broken(&mut self, broken: &Broken) {
        let words: Vec<TextRange> = identifiers(self.text, broken.range).collect();
        for (position, &range) in words.iter().enumerate() {
            let name = Name::from(slice(self.text, range));
            if words.get(position + 1).is_some_and(|&next| slice(self.text, next) == "in") {
                self.declare(&Word { name, range }, NameKind::Counter, Access::Write);
            } else {
                let entity = self.lookup(&name);
                self.mention(entity, range, Access::Neither, Certainty::Likely);
            }
        }
    }
}
