//! The statements of a state, as the items of its outline.

use sdfg_ir::*;
use sdfg_syntax::ast::{self, Declared, StatementKind as Kind};

use super::Reader;
use super::attributes::Attributes;
use super::names::Meaning;
use super::operands::{Reference, root, unsubscripted};
use crate::layout::whole;
use crate::outline::{self, Copy, End, Item, Link, Mode, Target};
use crate::spelling::EXIT;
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

    /// `binds` tells whether the alias of a binding is its source.
    fn copy(&mut self, statement: &'a ast::Statement, ends: [&Expr; 2], binds: Option<bool>) -> Option<Item> {
        let [Some(source), Some(destination)] = ends.map(|end| self.reference(end)) else { return None };
        let mut attributes = Attributes::of(&statement.attributes);
        let names_destination = match attributes.take("data") {
            Some(attribute) => {
                let named = self.argument(attribute);
                let named = self.reference(&named)?.place.data;
                if named != source.place.data && named != destination.place.data {
                    self.misfit(attribute.range, format!("`{named}` is neither end of this edge"));
                }
                named == destination.place.data
            }
            None if source.indices.is_some() != destination.indices.is_some() => destination.indices.is_some(),
            None => binds == Some(true),
        };
        let [named, other] = if names_destination { [&destination, &source] } else { [&source, &destination] };
        let origin = self.edge_site(&named.place, statement.range, statement.keyword);
        self.sites.mark(origin, Part::Subset, named.range);
        self.sites.mark(origin, Part::OtherSubset, other.range);
        let memlet = Memlet {
            data: Some(named.place.data.clone()),
            subset: self.written_subset(named).or_else(|| self.graph().find_data(&named.place.data).map(whole)),
            other_subset: self.written_subset(other),
            data_is_source: Some(!names_destination),
            ..Memlet::default()
        };
        let memlet = self.with_attributes(memlet, attributes, origin);
        let binding =
            binds.map(|is_source| (self.binding_connector(if is_source { &source } else { &destination }), is_source));
        if let Some([alias, data]) =
            binds.map(|writes| if writes { [&source, &destination] } else { [&destination, &source] })
            && self.frame().packed_views.contains(&alias.place.data)
            && memlet.data.as_ref() == Some(&data.place.data)
        {
            let view = self.graph().data[&alias.place.data].clone();
            self.check_strides((&alias.place.data, &view), &memlet, data.range);
        }
        let [mut source, mut destination] = [source.place, destination.place];
        if let Some(writes) = binds {
            let bound = if writes { &mut destination } else { &mut source };
            bound.data = outline::bound_node(self.graph(), &bound.data);
        }
        Some(Item::Copy(Box::new(Copy { source, destination, binding, memlet, origin })))
    }

    fn binding_connector(&mut self, alias: &Reference) -> Name {
        let role = self.graph().find_data(&alias.place.data).map(|data| data.role);
        if role == Some(DataRole::Owned) {
            let message = format!("`{}` is neither a view nor a reference", alias.place.data);
            self.invalid(alias.range, message).help =
                Some("declare it with `view` or `reference`, or use `copy`".into());
        }
        role.and_then(outline::binding_connector).unwrap_or("views").into()
    }

    fn access(
        &mut self,
        statement: &'a ast::Statement,
        data: &Expr,
        ports: &'a ast::Ports,
        mut attributes: Attributes<'a>,
    ) -> Option<Item> {
        let Reference { place, indices, range } = self.reference(data)?;
        let set_zero = self.flag(&mut attributes, "setzero").unwrap_or(false);
        let origin = self.sites.add(statement.range, range);
        let mut node = outline::node(NodeKind::Access(Access { data: place.data.clone(), set_zero }), origin);
        if indices.is_some() || self.ports(ports, &mut node).iter().any(|operands| !operands.is_empty()) {
            self.invalid(range, "an access node has no subscript and no operands");
        }
        node.extras = self.extras(attributes);
        Some(Item::Access(place, Box::new(node)))
    }

    fn edge(
        &mut self,
        statement: &'a ast::Statement,
        written: [&Expr; 2],
        memlet: Option<&Expr>,
        attributes: Attributes<'a>,
    ) -> Option<Item> {
        let [Some(source), Some(destination)] = written.map(|end| self.end(end)) else { return None };
        let origin = self.sites.add(statement.range, statement.keyword);
        self.sites.mark(origin, Part::SourceConnector, written[0].range());
        self.sites.mark(origin, Part::DestinationConnector, written[1].range());
        let memlet = match memlet {
            Some(memlet) => {
                [Part::Data, Part::Subset].into_iter().for_each(|part| self.sites.mark(origin, part, memlet.range()));
                let reference = self.reference(memlet)?;
                self.memlet(&reference, attributes, origin)
            }
            None => self.with_attributes(Memlet::default(), attributes, origin),
        };
        Some(Item::Edge(Box::new(Link { ends: [source, destination], memlet, origin })))
    }

    fn end(&mut self, written: &Expr) -> Option<End> {
        let (node, connector) = match written.kind() {
            ExprKind::Attribute(node, connector) if ast::picked(written).is_none() => (node, Some(connector.clone())),
            _ => (written, None),
        };
        let target = match (node.as_name(), ast::picked(node)) {
            (Some(label), _) => Target::Node(label.clone()),
            (_, Some((label, EXIT))) if label.as_name().is_some() => Target::Exit(label.as_name()?.clone()),
            (_, Some(_)) => Target::Access(self.reference(node)?.place),
            _ => {
                self.invalid(written.range(), "expected the end of an edge, as in `label.connector` or `A'1`");
                self.frame().damaged = true;
                return None;
            }
        };
        Some(End { target, connector })
    }
}
