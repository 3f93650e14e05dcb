//! Expressions, ranges, and mentions of data.

use sdfg_formats::python::{Dialect, print_expression};
use sdfg_ir::*;

use super::Printer;
use super::attributes::{attribute, extras, flag};
use super::words::{name, string};
use crate::conflicts::short_form;
use crate::layout::{is_whole, whole_range};
use crate::outline::{Place, bound_node};
use crate::ranges::{is_element, is_index, stop};
use crate::symbolic::{is, same_range, tidy};

/// An atom that is printed as it stands.
pub fn verbatim(text: String) -> Expr {
    Expr::name(text)
}

pub fn written(expr: &Expr, dialect: Dialect) -> String {
    print_expression(expr, dialect, Generation::Two)
}

impl Printer<'_> {
    /// With each name as it must be written. `known` has those that stand for something else.
    pub(super) fn spelled(&mut self, expr: &Expr, known: &NameMap<String>) -> Expr {
        match expr.kind() {
            ExprKind::Name(text, _) => verbatim(known.get(text).cloned().unwrap_or_else(|| self.mention(text))),
            _ => with_quoted_words(expr.map_children(|child| self.spelled(child, known))),
        }
    }

    pub(super) fn symbolic(&mut self, expr: &Expr) -> String {
        self.literal(&tidy(expr))
    }

    /// A symbolic value, arranged as it is.
    pub(super) fn literal(&mut self, expr: &Expr) -> String {
        written(&self.spelled(expr, &NameMap::default()), Dialect::Symbolic)
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> String {
        written(&self.spelled(expr, &NameMap::default()), Dialect::Code)
    }

    pub(super) fn symbolic_list(&mut self, values: &[Expr]) -> Vec<String> {
        values.iter().map(|value| self.symbolic(value)).collect()
    }

    /// With both its ends, even if it holds one index.
    pub(super) fn span(&mut self, range: &Range, known: &NameMap<String>) -> String {
        let [start, stop, step, tile] =
            [&range.start, &stop(range), &range.step, &range.tile].map(|bound| self.spelled(&tidy(bound), known));
        let kind = match is(&range.tile, 1) {
            true => ExprKind::Slice {
                start: Some(start),
                stop: Some(stop),
                step: Some(step).filter(|_| !is(&range.step, 1)),
            },
            false => crate::symbolic::call("tiled", [start, stop, step, tile]).kind().clone(),
        };
        written(&kind.into(), Dialect::Symbolic)
    }

    pub(super) fn slice(&mut self, range: &Range, whole: Option<Range>) -> String {
        match whole.is_some_and(|whole| same_range(range, &whole)) {
            true => ":".into(),
            false => self.span(range, &NameMap::default()),
        }
    }

    /// Without `data`, no end is left out.
    pub(super) fn subscript(&mut self, subset: &Subset, data: Option<&Data>) -> String {
        let index = |(dimension, range): (usize, &Range)| match is_index(range) {
            true => self.symbolic(&range.start),
            false => self.slice(range, data.and_then(|data| whole_range(data, dimension))),
        };
        bracketed(subset.0.iter().enumerate().map(index).collect())
    }

    /// A structure's member is dotted.
    pub(super) fn data_name(&mut self, data: &Name) -> String {
        match data.split_once('.').filter(|_| !self.graph().data.contains_key(data)) {
            Some((root, members)) => {
                members.split('.').fold(self.mention(&root.into()), |path, it| path + "." + &name(it))
            }
            None => self.mention(data),
        }
    }

    /// The suffixes of each data count from 1, in written order.
    pub(super) fn place(&mut self, data: &Name, tag: Option<&Name>) -> String {
        let suffix = tag.map(|tag| {
            let root = bound_node(self.graph(), data);
            let known = self.frame().suffixes.entry(root).or_default();
            let next = known.len() + 1;
            format!("'{}", known.entry(tag.clone()).or_insert(next))
        });
        self.data_name(data) + &suffix.unwrap_or_default()
    }

    /// Whether data alone says the subset. An array of one element still gets its index.
    pub(super) fn is_implied(&self, data: &Name, subset: &Subset) -> bool {
        let data = self.graph().find_data(data);
        data.is_some_and(|it| {
            is_whole(subset, it) && (it.kind != DataKind::Array || !is_element(subset) || it.rank() == 0)
        })
    }

    pub(super) fn selection(&mut self, place: &Place, subset: Option<&Subset>) -> String {
        let data = self.graph().find_data(&place.data);
        self.place(&place.data, place.tag.as_ref()) + &subset.map(|it| self.subscript(it, data)).unwrap_or_default()
    }

    /// With its attributes.
    pub(super) fn memlet(&mut self, place: &Place, memlet: &Memlet) -> String {
        let subset = memlet.subset.as_ref().filter(|subset| !self.is_implied(&place.data, subset));
        self.selection(place, subset) + &self.memlet_attributes(memlet)
    }

    pub(super) fn memlet_attributes(&mut self, memlet: &Memlet) -> String {
        let Memlet { other_subset, data_is_source, volume, dynamic, wcr, .. } = memlet;
        let parts = [
            wcr.as_ref().map(|wcr| self.wcr(wcr)),
            Some(flag("dynamic", *dynamic)),
            volume.as_ref().map(|volume| attribute("volume", [self.symbolic(volume)])),
            other_subset.as_ref().map(|it| attribute("other", [format!("subset{}", self.subscript(it, None))])),
            data_is_source.map(|it| attribute("data_is_source", [if it { "True" } else { "False" }.into()])),
        ];
        parts.into_iter().flatten().collect::<String>() + &extras(&memlet.extras)
    }

    pub(super) fn wcr(&mut self, wcr: &Expr) -> String {
        let value = short_form(wcr).and_then(|form| form.name).map_or_else(|| self.condition(wcr), String::from);
        // Between backquotes, a name is no short form.
        let is_mistakable = wcr.as_name().is_some() && !value.starts_with('`');
        attribute("wcr", [if is_mistakable { format!("`{value}`") } else { value }])
    }
}

pub fn bracketed(indices: Vec<String>) -> String {
    if indices.is_empty() { "[()]".into() } else { format!("[{}]", indices.join(", ")) }
}

/// Spells the words of one node that are no operands.
pub fn with_quoted_words(expr: Expr) -> Expr {
    let quoted = |text: &Name| Name::from(name(text));
    match expr.kind() {
        ExprKind::Error(text) => verbatim(format!("unparsed({})", string(text))),
        // The parser refuses what Python would chain.
        ExprKind::Binary(op, ..) if op.is_comparison() => expr.map_children(|side| match side.kind() {
            ExprKind::Binary(inner, ..) if inner.is_comparison() => crate::symbolic::call("", [side.clone()]),
            _ => side.clone(),
        }),
        ExprKind::Attribute(base, member) => ExprKind::Attribute(base.clone(), quoted(member)).into(),
        ExprKind::Lambda(parameters, body) => {
            ExprKind::Lambda(parameters.iter().map(quoted).collect(), body.clone()).into()
        }
        ExprKind::Call { callee, arguments, keywords } if !keywords.is_empty() => {
            let keywords = keywords.iter().map(|(key, value)| (quoted(key), value.clone())).collect();
            ExprKind::Call { callee: callee.clone(), arguments: arguments.clone(), keywords }.into()
        }
        _ => expr,
    }
}
