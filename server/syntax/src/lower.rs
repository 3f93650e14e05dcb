//! From the grammar's nodes to the [`ast`](crate::ast). This file has the definitions and declarations.

mod expressions;
mod literals;
mod statements;

use rustc_hash::FxHashMap;
use sdfg_formats::LIMIT_EXCEEDED;
use sdfg_ir::{Diagnostic, Location, TextRange};

use crate::ast::{Attribute, Declaration, Declared, Definition, File, Graph, Structure, TypeParameter, Word};
use crate::nodes::{Node, Nodes};
use crate::recovery::Repair;
use crate::syntax_error;
pub use literals::RawLines;

pub fn file(nodes: &Nodes, repair: &Repair) -> (File, Vec<Diagnostic>) {
    let errors = repair.errors.clone();
    let mut lowering = Lowering { repair, errors, levels: FxHashMap::default(), size: Default::default() };
    let mut file = File::default();
    for node in nodes.root().parts() {
        match node.kind() {
            "version" => lowering.version(node, &mut file),
            _ => file.definitions.push(lowering.definition(node)),
        }
    }
    lowering.errors.sort_by_key(|error| match error.location {
        Location::Text(range) => range.start,
        Location::Element(..) => 0,
    });
    (file, lowering.errors)
}

struct Lowering<'a> {
    repair: &'a Repair,
    errors: Vec<Diagnostic>,
    /// How many statements of each kind enclose the current one.
    levels: FxHashMap<&'static str, usize>,
    size: expressions::Size,
}

impl Lowering<'_> {
    fn range(&self, node: Node) -> TextRange {
        self.repair.in_text(node.range())
    }

    fn report(&mut self, node: Node, message: impl Into<String>) {
        self.errors.push(syntax_error(self.range(node), message));
    }

    fn report_limit(&mut self, node: Node, message: String) {
        self.errors.push(Diagnostic::new(&LIMIT_EXCEEDED, Location::Text(self.range(node.first_token())), message));
    }

    fn version(&mut self, node: Node, file: &mut File) {
        let keyword = node.first_token().text();
        let is_late = !file.definitions.iter().all(|definition| matches!(definition, Definition::Broken(_)));
        let slot = if keyword == "format" { &mut file.format } else { &mut file.dace };
        if slot.is_some() {
            return self.report(node, format!("the file already has a `{keyword}` line"));
        }
        *slot = Some(self.expression(node.get("value")));
        if is_late {
            self.report(node, format!("`{keyword}` belongs at the top of the file"));
        }
    }

    fn definition(&mut self, node: Node) -> Definition {
        if node.kind() == "type_definition" {
            return match self.repair.broken_at(node.range()) {
                Some(broken) => Definition::Broken(broken.clone()),
                None => Definition::Type(self.declaration(node)),
            };
        }
        let (range, name, attributes) = (self.range(node), self.word(node.get("name")), self.attributes(node));
        let body = node.get("body");
        let head = TextRange { start: node.range().start, end: body.range().start + 1 };
        let mut broken: Vec<_> = self.repair.broken_in(head).cloned().collect();
        if node.kind() == "graph" {
            let parameters = node.get("parameters").parts().map(|parameter| self.declaration(parameter)).collect();
            let types = node.optional("types").into_iter().flat_map(|types| types.parts());
            let types = types.map(|parameter| self.type_parameter(parameter)).collect();
            let body = self.block(body);
            return Definition::Graph(Graph { range, name, types, parameters, broken, attributes, body });
        }
        let mut members = Vec::new();
        for member in body.parts() {
            match self.repair.broken_at(member.range()) {
                Some(line) => broken.push(line.clone()),
                None => members.push(self.declaration(member)),
            }
        }
        Definition::Structure(Structure { range, name, attributes, members, broken })
    }

    fn type_parameter(&mut self, node: Node) -> TypeParameter {
        let name = self.word(node.get("name"));
        TypeParameter { name, choices: node.all("type").map(|choice| self.word(choice)).collect() }
    }

    fn declaration(&mut self, node: Node) -> Declaration {
        Declaration {
            range: self.range(node),
            keyword: node.optional("keyword").map(|keyword| match keyword.text() {
                "symbol" => Declared::Symbol,
                "const" => Declared::Const,
                "let" => Declared::Let,
                "transient" => Declared::Transient,
                "stream" => Declared::Stream,
                "view" => Declared::View,
                _ => Declared::Reference,
            }),
            names: node.all("name").map(|name| self.word(name)).collect(),
            dtype: self.optional_expression(node, "type"),
            attributes: self.attributes(node),
            value: self.optional_expression(node, "value"),
        }
    }

    fn attributes(&mut self, owner: Node) -> Vec<Attribute> {
        owner.of_kind("attribute").map(|attribute| self.attribute(attribute)).collect()
    }

    fn attribute(&mut self, node: Node) -> Attribute {
        let name = self.word(node.get("name")).name;
        let (arguments, keywords) = node.optional("arguments").map(|list| self.arguments(list)).unzip();
        Attribute { range: self.range(node), name, arguments, keywords: keywords.unwrap_or_default() }
    }

    /// A name, or a string that stands for one.
    fn word(&mut self, node: Node) -> Word {
        let name = if node.kind() == "identifier" { node.text().into() } else { self.text(node).text.into() };
        Word { name, range: self.range(node) }
    }

    fn optional_word(&mut self, owner: Node, field: &'static str) -> Option<Word> {
        owner.optional(field).map(|node| self.word(node))
    }
}
