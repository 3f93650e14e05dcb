//! The statements of a state, as the items of its outline.

use sdfg_ir::*;
use sdfg_syntax::ast::{self, Declared, StatementKind as Kind};

use super::Reader;
use super::attributes::Attributes;
use super::names::Meaning;
use super::operands::{root, unsubscripted};
use crate::outline::{Item, Mode};
use crate::wiring::wire;

/// Whether the body of a broken line is likely that of a map or a state.
pub fn opens_dataflow(line: &ast::Broken) -> bool {
    line.words.iter().take(2).any(|word| matches!(&**word, "map" | "pipeline" | "consume" | "state" | "dataflow"))
}

/// Whether it makes a nested graph of the map or the state that it stands in.
pub fn is_control(statement: &ast::Statement) -> bool {
    match &statement.kind {
        Kind::State { .. } | Kind::ForIn { .. } | Kind::For { .. } | Kind::If(_) | Kind::Region(_) | Kind::Block(_) => {
            true
        }
        Kind::Break | Kind::Continue | Kind::Return | Kind::Set(_) | Kind::Goto { .. } | Kind::Stop => true,
        Kind::Broken(line, Some(_)) => !opens_dataflow(line),
        _ => false,
    }
}

impl<'a> Reader<'a> {
    pub(super) fn state(&mut self, body: &'a [ast::Statement], mode: Mode, statement: &ast::Statement) -> State {
        let items = self.in_block(|reader| reader.body(body, mode, statement));
        self.wired(&items, mode)
    }

    pub(super) fn lone_state(&mut self, statement: &'a ast::Statement) -> State {
        let mut items = Vec::new();
        self.note_binding(statement);
        self.statement(statement, None, Mode::Alone, &mut items);
        self.wired(&items, Mode::Alone)
    }

    fn wired(&mut self, items: &[Item], mode: Mode) -> State {
        let wired = wire(items, mode, self.graph());
        let damaged = std::mem::take(&mut self.frame().damaged);
        self.diagnostics.extend(wired.diagnostics.into_iter().filter(|_| !damaged));
        State { damaged: damaged || wired.state.damaged, ..wired.state }
    }

    /// Of a state or a map, whose names join the current block.
    pub(super) fn body(&mut self, body: &'a [ast::Statement], mode: Mode, owner: &ast::Statement) -> Vec<Item> {
        let mut items = Vec::new();
        if body.iter().any(is_control) {
            items.extend(self.implicit_graph(body, owner));
        } else {
            self.hoist(body);
            body.iter().for_each(|statement| self.note_binding(statement));
            body.iter().for_each(|statement| self.statement(statement, statement.label.as_ref(), mode, &mut items));
        }
        items
    }

    fn statement(
        &mut self,
        statement: &'a ast::Statement,
        label: Option<&ast::Word>,
        mode: Mode,
        items: &mut Vec<Item>,
    ) {
        let (mut attributes, count) = (Attributes::of(&statement.attributes), items.len());
        let node_label = self.label(label, &mut attributes);
        match &statement.kind {
            Kind::Declaration(declaration) if declaration.keyword == Some(Declared::Let) => {
                self.initialized(statement, declaration, items)
            }
            Kind::Declaration(_) => {}
            Kind::Code(code) => self.hook(statement, code),
            Kind::Assign { target, operator, value } => {
                self.assign(statement, target, *operator, value, attributes, items)
            }
            Kind::Call(call) => self.push(statement, call, attributes, items),
            Kind::Copy { source, destination } => items.extend(self.copy(statement, [source, destination], None)),
            Kind::Bind { alias, writes, data } => {
                items.extend(self.copy(statement, if *writes { [alias, data] } else { [data, alias] }, Some(*writes)))
            }
            Kind::Scope(scope) => items.push(self.scope(statement, scope, mode, attributes)),
            Kind::Nested { name, ports, mapping, body } => {
                items.extend(self.nested(statement, name.as_ref(), ports, mapping, body, attributes))
            }
            Kind::Invoke { graph, arguments, mapping } => {
                self.call(statement, graph, arguments, mapping, attributes, items)
            }
            Kind::Access { data, ports } => items.extend(self.access(statement, data, ports, attributes)),
            Kind::Edge { source, destination, memlet } => {
                // An edge reaches into maps, and names their data.
                let known = self.frame().unknown.len();
                items.extend(self.edge(statement, [source, destination], memlet.as_ref(), attributes));
                self.frame().unknown.truncate(known);
            }
            Kind::Broken(_, body) => {
                let body = body.as_deref().unwrap_or_default();
                items.extend(self.in_block(|reader| reader.body(body, mode, statement)));
                self.frame().damaged = true;
            }
            _ => items.extend(self.code_node(statement, attributes)),
        }
        if let Some(Item::Node(member) | Item::Scope(member, _)) = items[count..].last_mut() {
            member.node.label = node_label;
            member.name = label.map(|label| label.name.clone()).or(member.name.take());
        }
    }

    /// Ahead of the statements that write through the view.
    fn note_binding(&mut self, statement: &ast::Statement) {
        let Kind::Bind { alias, data, .. } = &statement.kind else { return };
        let own = |end: &Expr| {
            let written = root(unsubscripted(end))?.as_name()?;
            Some(if let Some((_, Meaning::Data(name))) = self.find(written) { name } else { written }.clone())
        };
        if let [Some(alias), Some(data)] = [alias, data].map(own) {
            self.frame().aliases.bind(&alias, &data);
        }
    }
}
