//! The statements that name edges and access nodes themselves: `copy`, `bind`, `edge` and `access`.

use sdfg_ir::*;
use sdfg_syntax::ast;

use super::Reader;
use super::attributes::Attributes;
use super::operands::Reference;
use crate::layout::whole;
use crate::outline::{self, Alias, Copy, End, Item, Link, Target};
use crate::spelling::EXIT;

impl<'a> Reader<'a> {
    /// `binds` tells whether the alias of a binding is its source.
    pub(super) fn copy(
        &mut self,
        statement: &'a ast::Statement,
        ends: [&Expr; 2],
        binds: Option<bool>,
    ) -> Option<Item> {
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
        let binding = binds.map(|is_source| Alias {
            connector: self.binding_connector(if is_source { &source } else { &destination }),
            is_source,
        });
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

    pub(super) fn access(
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

    pub(super) fn edge(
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
