//! The outline of text: blocks go by their labels, or else by their first lines.

use sdfg_ir::TextRange;
use sdfg_syntax::ast::{Declaration, Declared, Definition, File, Statement, StatementKind as Kind, Word};

use super::{Entry, Topic};
use crate::scan::{between, next, slice};
use crate::statements::{expressions, operands};

pub fn outline(file: &File, text: &str) -> Vec<Entry> {
    let named = |topic, word: &Word, range, children| Entry {
        children,
        ..Entry::new(topic, &word.name, "", range, word.range)
    };
    let all = |declarations: &[Declaration], topic| {
        declarations.iter().flat_map(|it| declared(it, topic, text)).collect::<Vec<_>>()
    };
    let of_definition = |definition: &Definition| match definition {
        Definition::Graph(graph) => {
            let children = [all(&graph.parameters, Topic::Data), statements(&graph.body, text)].concat();
            vec![named(Topic::Graph, &graph.name, graph.range, children)]
        }
        Definition::Structure(it) => vec![named(Topic::Type, &it.name, it.range, all(&it.members, Topic::Member))],
        Definition::Type(declaration) => declared(declaration, Topic::Type, text),
        Definition::Broken(_) => Vec::new(),
    };
    file.definitions.iter().flat_map(of_definition).collect()
}

fn declared(declaration: &Declaration, topic: Topic, text: &str) -> Vec<Entry> {
    let topic = match declaration.keyword {
        Some(Declared::Symbol) => Topic::Symbol,
        Some(Declared::Const) => Topic::Constant,
        _ => topic,
    };
    let dtype = declaration.dtype.as_ref().map_or("", |dtype| slice(text, dtype.range()));
    let entry = |word: &Word| {
        let range = if declaration.names.len() == 1 { declaration.range } else { word.range };
        Entry::new(topic, &word.name, dtype, range, word.range)
    };
    declaration.names.iter().map(entry).collect()
}

fn statements(body: &[Statement], text: &str) -> Vec<Entry> {
    body.iter().flat_map(|statement| entries(statement, text)).collect()
}

fn entries(statement: &Statement, text: &str) -> Vec<Entry> {
    let children = statement.bodies().into_iter().flat_map(|body| statements(body, text)).collect();
    let (topic, name) = match &statement.kind {
        Kind::Declaration(declaration) => return declared(declaration, Topic::Data, text),
        Kind::State { .. } | Kind::Region(_) => (Topic::Block, None),
        Kind::ForIn { .. } | Kind::For { .. } | Kind::If(_) => (Topic::Control, None),
        Kind::Scope(_) => (Topic::Map, None),
        Kind::Nested { name, .. } => (Topic::Graph, name.as_ref()),
        Kind::Library { .. } | Kind::Invoke { .. } => (Topic::Node, None),
        _ if statement.label.is_some() => (Topic::Node, None),
        _ => return children,
    };
    let first_line = slice(text, header(statement, text));
    let entry = match name.or(statement.label.as_ref()) {
        Some(word) => {
            let detail = if topic == Topic::Map { first_line } else { slice(text, statement.keyword) };
            Entry::new(topic, &word.name, detail, statement.range, word.range)
        }
        None => Entry { is_named: false, ..Entry::new(topic, first_line, "", statement.range, statement.keyword) },
    };
    vec![Entry { children, ..entry }]
}

/// From the keyword to the body.
fn header(statement: &Statement, text: &str) -> TextRange {
    let own = match &statement.kind {
        Kind::If(branches) => branches.iter().take(1).flat_map(|branch| &branch.condition).collect(),
        _ => expressions(statement),
    };
    let ends = own.iter().map(|expr| expr.range().end).chain(operands(statement).into_iter().map(|it| it.range.end));
    let last = ends.fold(statement.keyword.end, u32::max);
    let body = (!statement.bodies().is_empty()).then(|| next(text, last, '{')).flatten();
    between(statement.keyword.start, body.unwrap_or(u32::MAX).min(statement.range.end))
}
