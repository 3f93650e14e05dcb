//! What the brackets around the cursor take: a graph's parameters, a function's, an attribute's, or an array's indices.

use std::ops::Range;

use sdfg_ir::{Callee, ExprKind};
use sdfg_syntax::quoted_name;

use crate::cursor::{Cursor, Open, unquoted};
use crate::glossary::{self, TYPES, Term};
use crate::scan::slice;
use crate::{Snapshot, statements};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Help {
    pub label: String,
    /// Bytes of the label.
    pub parameters: Vec<Range<usize>>,
    /// Past the parameters if there are too many arguments.
    pub active: usize,
    /// Markdown.
    pub meaning: String,
}

impl Help {
    fn new(opening: &str, parameters: impl IntoIterator<Item = String>, closing: &str, active: usize) -> Help {
        let mut help = Help { label: opening.into(), active, ..Help::default() };
        for (position, parameter) in parameters.into_iter().enumerate() {
            help.label += if position > 0 { ", " } else { "" };
            help.parameters.push(help.label.len()..help.label.len() + parameter.len());
            help.label += &parameter;
        }
        help.label += closing;
        help
    }

    fn of(term: Term, given: usize) -> Option<Help> {
        let (opening, rest) = term.form.split_once('(')?;
        let parameters: Vec<_> = rest.strip_suffix(')')?.split(", ").map(String::from).collect();
        let active = if rest.ends_with("...)") { given.min(parameters.len() - 1) } else { given };
        Some(Help { meaning: term.meaning.into(), ..Help::new(&format!("{opening}("), parameters, ")", active) })
    }
}

impl Snapshot {
    /// `before` is the newest text up to the cursor. This snapshot may be older, and has the cursor at `offset`.
    pub fn signature_help(&self, before: &str, offset: u32) -> Option<Help> {
        self.source().file()?;
        let (mut cursor, closed) = (Cursor::after(before), self.with_blocks_closed());
        let snapshot = closed.as_ref().unwrap_or(self);
        cursor.drop_label();
        let mut open = cursor.open.iter().rev().filter(|_| cursor.unclosed.is_none());
        open.find_map(|open| match (cursor.tokens[open.token], &cursor.tokens[..open.token]) {
            ("[", _) => snapshot.of_indices(&cursor.path_before(open.token), open.commas, offset),
            ("(", [.., attribute]) if attribute.starts_with('@') => {
                Help::of(glossary::attribute(&attribute[1..])?, open.commas)
            }
            ("(", ["call", graph]) => self.of_graph(unquoted(graph), &cursor, open),
            ("(", ["library", class] | ["library", class, .., "->"]) => of_library(class, &cursor, open),
            ("(", _) => of_function(&cursor.path_before(open.token).join("."), open.commas),
            _ => None,
        })
    }

    fn of_indices(&self, path: &[&str], given: usize, offset: u32) -> Option<Help> {
        let (source, names) = (self.source(), self.source().names()?);
        let sources = names.sources(names.follow(path, offset)?);
        let file = source.file()?;
        // An operand of a nested graph may leave its type to the outer data.
        let dtype =
            sources.into_iter().find_map(|it| statements::declaration(file, names.origin(it)?)?.dtype.as_ref())?;
        let ExprKind::Subscript(element, sizes) = dtype.kind() else { return None };
        let opening = format!("{}: {}[", path.join("."), slice(source.text(), element.range()));
        Some(Help::new(&opening, sizes.iter().map(ToString::to_string), "]", given))
    }

    fn of_graph(&self, name: &str, cursor: &Cursor, open: &Open) -> Option<Help> {
        let graph = statements::graphs(self.source().file()?).find(|graph| graph.name.name == name)?;
        let named =
            given_name(cursor, open).and_then(|name| graph.parameters.iter().position(|it| it.names[0].name == name));
        let parameters = graph.parameters.iter().map(|it| slice(self.source().text(), it.range).to_string());
        Some(Help::new(&format!("{}(", quoted_name(name)), parameters, ")", named.unwrap_or(open.commas)))
    }
}

/// The name before the `=` of the current argument.
fn given_name<'a>(cursor: &Cursor<'a>, open: &Open) -> Option<&'a str> {
    if let [name, "=", ..] = cursor.tokens[open.item..] { Some(unquoted(name)) } else { None }
}

fn of_library(class: &str, cursor: &Cursor, open: &Open) -> Option<Help> {
    let (ports, is_input) = (sdfg_rules::library_ports(class), cursor.before(open) != "->");
    let [inputs, outputs] = [true, false].map(|side| ports.iter().filter(|it| it.is_input == side).collect::<Vec<_>>());
    let own = if is_input { &inputs } else { &outputs };
    let named = given_name(cursor, open).and_then(|name| own.iter().position(|port| port.connector == name));
    let [opening, closing] = match is_input {
        true => [format!("{class}("), format!(") -> ({})", sdfg_ir::listed(&outputs))],
        false => [format!("{class}({}) -> (", sdfg_ir::listed(&inputs)), ")".into()],
    };
    (!own.is_empty())
        .then(|| Help::new(&opening, own.iter().map(ToString::to_string), &closing, named.unwrap_or(open.commas)))
}

fn of_function(name: &str, given: usize) -> Option<Help> {
    if let Some(term) = TYPES.iter().find(|term| term.word() == name) {
        return Help::of(*term, given);
    }
    let parameters: &[&str] = match Callee::from_name(name)? {
        Callee::Function(sdfg_ir::Function::Min | sdfg_ir::Function::Max) => {
            return Some(Help::new(&format!("{name}("), ["a", "b", "..."].map(String::from), ")", given.min(2)));
        }
        Callee::Function(function) if function.arity() == 2 => &["a", "b"],
        Callee::Binary(_) => &["a", "b"],
        Callee::Select => &["condition", "then", "otherwise"],
        _ => &["x"],
    };
    Some(Help::new(&format!("{name}("), parameters.iter().map(ToString::to_string), ")", given))
}
