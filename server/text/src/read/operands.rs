//! Mentions of data, and their memlets.

use sdfg_ir::*;
use sdfg_syntax::ast;

use super::Reader;
use super::attributes::Attributes;
use super::names::Meaning;
use crate::layout::{whole, whole_range};
use crate::outline::{Operand, Place};

/// `A.member'tag[indices]`, taken apart.
pub struct Reference {
    pub place: Place,
    pub indices: Option<Vec<Expr>>,
    pub range: TextRange,
}

/// The name that a dotted name starts with.
pub fn root(expr: &Expr) -> Option<&Expr> {
    match expr.kind() {
        ExprKind::Name(..) => Some(expr),
        ExprKind::Attribute(base, _) => root(base),
        _ => None,
    }
}

/// `A` of `A[i]`.
pub fn unsubscripted(expr: &Expr) -> &Expr {
    if let ExprKind::Subscript(base, _) = expr.kind() { base } else { expr }
}

/// `A.member` of `A.member'tag[i]`.
pub fn data_part(expr: &Expr) -> &Expr {
    let named = unsubscripted(expr);
    ast::picked(named).map_or(named, |(base, _)| base)
}

impl<'a> Reader<'a> {
    pub(super) fn is_mention(&self, expr: &Expr) -> bool {
        self.mentioned_data(expr).is_some()
    }

    /// `None` for `x.real` too, which is no member of a structure.
    pub(super) fn mentioned_data(&self, expr: &Expr) -> Option<&Data> {
        let base = data_part(expr);
        let first = root(base)?.as_name()?;
        let (home, Meaning::Data(name)) = self.find(first)? else { return None };
        self.frames[home].graph.find_data(&format!("{name}{}", &base.dotted_name()?[first.len()..]))
    }

    /// Data that nothing declares keeps its name, for the rules to report.
    pub(super) fn reference(&mut self, expr: &Expr) -> Option<Reference> {
        let (named, indices) = match expr.kind() {
            ExprKind::Subscript(base, indices) => (base, Some(indices.clone())),
            _ => (expr, None),
        };
        let (base, tag) = ast::picked(named).map_or((named, None), |(base, tag)| (base, Some(tag.into())));
        let (Some(dotted), Some(first)) = (base.dotted_name(), root(base).and_then(Expr::as_name)) else {
            if !expr.has_error() {
                self.invalid(expr.range(), "expected data, as in `A` or `A[i, 0:N]`");
            }
            self.frame().damaged = true;
            return None;
        };
        let renamed = self.use_data(first, base.range()).filter(|name| name != first);
        let data = renamed.map_or(dotted.clone(), |name| format!("{name}{}", &dotted[first.len()..]).into());
        let origin = self.sites.add(named.range(), named.range());
        Some(Reference { place: Place { data, tag, origin }, indices, range: expr.range() })
    }

    /// Of the edge that moves it.
    pub(super) fn edge_site(&mut self, place: &Place, whole: TextRange, head: TextRange) -> Origin {
        let origin = self.sites.add(whole, head);
        self.sites.mark(origin, Part::Data, self.sites.range(&place.origin.into()));
        origin
    }

    /// `None` without a subscript.
    pub(super) fn written_subset(&mut self, reference: &Reference) -> Option<Subset> {
        let data = self.graph().find_data(&reference.place.data).cloned();
        let range = |(dimension, index)| self.range(index, data.as_ref().and_then(|data| whole_range(data, dimension)));
        Some(Subset(reference.indices.as_ref()?.iter().enumerate().map(range).collect()))
    }

    pub(super) fn memlet(&mut self, reference: &Reference, attributes: Attributes<'a>, origin: Origin) -> Memlet {
        let data = reference.place.data.clone();
        let subset = self.written_subset(reference).or_else(|| self.graph().find_data(&data).map(whole));
        self.with_attributes(Memlet { data: Some(data), subset, ..Memlet::default() }, attributes, origin)
    }

    pub(super) fn with_attributes(&mut self, mut memlet: Memlet, mut attributes: Attributes<'a>, at: Origin) -> Memlet {
        if let Some(attribute) = attributes.take("wcr") {
            self.sites.mark(at, Part::Wcr, attribute.range);
            if memlet.wcr.replace(self.wcr(attribute)).is_some() {
                self.misfit(attribute.range, "the operator already says how conflicts are resolved");
            }
        }
        if let Some(attribute) = attributes.take("other") {
            self.sites.mark(at, Part::OtherSubset, attribute.range);
            let is_open = |it: &Expr| {
                matches!(it.kind(), ExprKind::Slice { start: None, .. } | ExprKind::Slice { stop: None, .. })
            };
            match self.argument(attribute).kind() {
                ExprKind::Subscript(_, indices) if !indices.iter().any(is_open) => {
                    memlet.other_subset = Some(Subset(indices.iter().map(|index| self.range(index, None)).collect()))
                }
                _ => _ = self.misfit(attribute.range, "expected ranges with both ends, as in `@other(subset[0:N])`"),
            }
        }
        memlet.dynamic = self.flag(&mut attributes, "dynamic").unwrap_or(memlet.dynamic);
        memlet.volume = self.symbolic_attribute(&mut attributes, "volume");
        memlet.data_is_source = self.flag(&mut attributes, "data_is_source").or(memlet.data_is_source);
        Memlet { extras: self.extras(attributes), ..memlet }
    }

    /// `None` for a connector that it leaves unconnected.
    pub(super) fn operand(
        &mut self,
        written: &'a ast::Operand,
        connector: Option<Name>,
        attributes: Attributes<'a>,
    ) -> Option<Operand> {
        let Some(value) = written.value.as_ref().filter(|value| *value.kind() != ExprKind::None) else {
            self.refuse_attributes(attributes);
            return None;
        };
        let reference = self.reference(value)?;
        let origin = self.edge_site(&reference.place, written.range, value.range());
        if let Some(word) = &written.connector {
            self.sites.mark(origin, Part::SourceConnector, word.range);
            self.sites.mark(origin, Part::DestinationConnector, word.range);
        }
        let memlet = self.memlet(&reference, attributes, origin);
        Some(Operand { connector, place: reference.place, memlet, origin })
    }

    pub(super) fn add_connector(&mut self, node: &mut Node, word: &ast::Word, is_input: bool, dtype: Option<DType>) {
        let (connectors, part): (_, fn(Name) -> Part) =
            if is_input { (&mut node.inputs, Part::InConnector) } else { (&mut node.outputs, Part::OutConnector) };
        self.sites.mark(node.origin, part(word.name.clone()), word.range);
        let known = connectors.entry(word.name.clone()).or_default();
        *known = dtype.or(known.take());
    }

    /// The inputs and the outputs of any node but a nested graph.
    pub(super) fn ports(&mut self, ports: &'a ast::Ports, node: &mut Node) -> [Vec<Operand>; 2] {
        [(&ports.inputs, true), (&ports.outputs, false)]
            .map(|(operands, is_input)| operands.iter().filter_map(|it| self.port(it, node, is_input)).collect())
    }

    fn port(&mut self, written: &'a ast::Operand, node: &mut Node, is_input: bool) -> Option<Operand> {
        if let (NodeKind::Tasklet(_), None, Some(value)) = (&node.kind, &written.connector, &written.value)
            && let Some(name) = value.as_name()
        {
            self.add_connector(node, &ast::Word { name: name.clone(), range: value.range() }, is_input, None);
            self.refuse_attributes(Attributes::of(&written.attributes));
            return None;
        }
        let dtype = written.declared.as_ref().and_then(|declared| {
            self.refuse_attributes(Attributes::of(&declared.attributes));
            Some(self.dtype(declared.dtype.as_ref()?))
        });
        written.connector.iter().for_each(|word| self.add_connector(node, word, is_input, dtype.clone()));
        let connector = written.connector.as_ref().map(|word| word.name.clone());
        self.operand(written, connector, Attributes::of(&written.attributes))
    }
}
