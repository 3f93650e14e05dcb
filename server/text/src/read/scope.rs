//! Maps, pipelines and consume scopes.

use sdfg_ir::*;
use sdfg_syntax::ast;

use super::Reader;
use super::attributes::Attributes;
use super::expressions::{broken, plain_call};
use super::names::Meaning;
use crate::outline::{self, Body, Boundary, Item, Member, Mode, Operand};
use crate::ranges::is_element;
use crate::symbolic::{map_operands, mentions};

impl<'a> Reader<'a> {
    pub(super) fn scope(
        &mut self,
        statement: &'a ast::Statement,
        written: &'a ast::Scope,
        mode: Mode,
        mut attributes: Attributes<'a>,
    ) -> Item {
        let origin = self.sites.add(statement.range, statement.keyword);
        let mut node = outline::node(NodeKind::Exit { entry: None }, origin);
        let [mut inputs, outputs] = written.ports.as_ref().map(|it| self.ports(it, &mut node)).unwrap_or_default();
        let [mut reads, mut writes] = [(&written.reads, "separate_reads"), (&written.writes, "separate_writes")]
            .map(|(memlets, name)| self.boundary(memlets, attributes.take(name)));
        self.in_block(|reader| {
            reader.block_names().extend(node.inputs.keys().map(|name| (name.clone(), Meaning::Fixed)));
            let mut scope = reader.dimensions(written, origin, &mut inputs);
            if let Some(parameters) = attributes.take("params") {
                scope.parameters = reader.words(parameters);
            }
            scope.kind = reader.scope_kind(written.kind, &mut attributes);
            scope.schedule = reader.schedule(&mut attributes, origin);
            scope.unroll = reader.flag(&mut attributes, "unroll").unwrap_or(false);
            let exit_extras = reader.keyword_extras(attributes.take("exit"));
            node.kind = NodeKind::Entry(Box::new(scope));
            node.extras = reader.extras(attributes);
            let member = Box::new(Member::of(node, inputs, outputs));
            let Some(statements) = &written.body else {
                if mode != Mode::Explicit {
                    reader.invalid(statement.keyword, "this needs a body in braces");
                    reader.frame().damaged = true;
                }
                return Item::Node(member);
            };
            reader.frame().locals.push(Vec::new());
            let items = reader.in_block(|reader| reader.body(statements, mode, statement));
            let end = TextRange { start: statement.range.end.saturating_sub(1), ..statement.range };
            let mut body = Body::of(items, reader.sites.add(end, end));
            body.locals = reader.frame().locals.pop().unwrap_or_default();
            body.exit.extras = exit_extras;
            (body.reads, body.writes) = (std::mem::take(&mut reads), std::mem::take(&mut writes));
            Item::Scope(member, Box::new(body))
        })
    }

    /// Declares each parameter after its range is read.
    fn dimensions(&mut self, written: &ast::Scope, origin: Origin, inputs: &mut Vec<Operand>) -> Scope {
        let (mut parameters, mut ranges) = (Vec::new(), Vec::new());
        for (word, range) in &written.dimensions {
            let range = if written.ports.is_none() {
                self.through_connectors(range, &parameters, inputs)
            } else {
                range.clone()
            };
            if !matches!(range.kind(), ExprKind::Slice { .. })
                && plain_call(&range).is_none_or(|call| call.0 != "tiled")
            {
                self.invalid(range.range(), "expected a range, as in `0:N`");
                self.frame().damaged = true;
            }
            self.check_counter(&word.name, word.range);
            ranges.push(self.range(&range, None));
            self.block_names().insert(word.name.clone(), Meaning::Fixed);
            parameters.push(word.name.clone());
        }
        if let (Some((first, _)), Some((_, last))) = (written.dimensions.first(), written.dimensions.last()) {
            self.sites.mark(origin, Part::Range, TextRange { end: last.range().end, ..first.range });
        }
        Scope { kind: ScopeKind::Map, schedule: Schedule::Default, parameters, ranges: Subset(ranges), unroll: false }
    }

    fn through_connectors(&mut self, expr: &Expr, parameters: &[Name], inputs: &mut Vec<Operand>) -> Expr {
        if !self.is_mention(expr) {
            return map_operands(expr, |child| self.through_connectors(child, parameters, inputs));
        }
        let Some(reference) = self.reference(expr) else { return broken(expr.range()) };
        let origin = self.edge_site(&reference.place, expr.range(), expr.range());
        let memlet = self.memlet(&reference, Attributes::default(), origin);
        if !memlet.subset.as_ref().is_some_and(is_element) {
            self.invalid(expr.range(), "a range reads single elements");
        } else if reference.indices.iter().flatten().any(|index| self.reads_data(index)) {
            self.invalid(expr.range(), "within a range, an index cannot read data").help =
                Some("give the element a name with `let` before the map".into());
        } else if mentions(expr, |name| parameters.contains(name)) {
            self.invalid(expr.range(), "a map reads its ranges before its parameters have values").help =
                Some("put this range into a map of its own, inside".into());
        }
        let connector = self.fresh("__range");
        inputs.push(Operand { connector: Some(connector.clone()), place: reference.place, memlet, origin });
        Expr::new(ExprKind::Name(connector, SymbolTraits::default()), expr.range())
    }

    fn scope_kind(&mut self, kind: ast::ScopeKind, attributes: &mut Attributes<'a>) -> ScopeKind {
        match kind {
            ast::ScopeKind::Map => ScopeKind::Map,
            ast::ScopeKind::Pipeline => {
                let [init_size, drain_size] = ["init_size", "drain_size"]
                    .map(|name| self.symbolic_attribute(attributes, name).unwrap_or_else(|| Expr::int(0)));
                let written = attributes.take("iterators").map_or(&[][..], |attribute| &attribute.keywords);
                let iterators = written.iter().map(|(name, value)| (name.clone(), self.symbolic(value))).collect();
                self.block_names().extend(written.iter().map(|(name, _)| (name.clone(), Meaning::Fixed)));
                ScopeKind::Pipeline { init_size, drain_size, iterators }
            }
            ast::ScopeKind::Consume => {
                let condition = attributes.take("until").map(|attribute| self.argument(attribute));
                ScopeKind::Consume {
                    condition: condition.map(|condition| self.condition(&condition)),
                    chunk_size: self.symbolic_attribute(attributes, "chunk").unwrap_or_else(|| Expr::int(1)),
                }
            }
        }
    }

    fn boundary(&mut self, memlets: &'a [ast::Operand], separate: Option<&'a ast::Attribute>) -> Boundary {
        let mut boundary = Boundary::default();
        for written in memlets {
            if written.connector.is_some() {
                self.invalid(written.range, "an outer memlet has no connector");
            }
            let operand = self.operand(written, None, Attributes::of(&written.attributes));
            boundary.memlets.extend(operand.map(|operand| (operand.memlet, operand.origin)));
        }
        for data in separate.map_or(&[][..], |attribute| self.positional(attribute)) {
            boundary.separate.extend(self.reference(data).map(|reference| reference.place.data));
        }
        boundary
    }
}
