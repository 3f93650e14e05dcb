//! The names in expressions and attributes.

use sdfg_ir::{Expr, ExprKind, Limit, MODULES, Name, Prim, TextRange};
use sdfg_syntax::ast::{self, Attribute, Word};
use sdfg_syntax::quoted_name;

use super::resolver::Resolver;
use super::{Access, Certainty, Id, NameKind};
use crate::scan::{between, slice};

/// The attributes whose values are words of their own.
const WORDS: [&str; 11] = [
    "block",
    "environments",
    "graph",
    "implementation",
    "instrument",
    "kind",
    "label",
    "language",
    "lifetime",
    "location",
    "name",
];
/// Those whose values may bring a symbol into being.
const SIZES: [&str; 7] = ["depth", "offset", "other", "shape", "start_offset", "strides", "total_size"];
const CODE: [&str; 4] = ["exit", "global", "init", "state_fields"];

impl<'a> Resolver<'a> {
    pub(super) fn read(&mut self, expr: &Expr) {
        self.expression(expr, Access::Read, Certainty::Sure);
    }

    /// Gives what the expression names, or selects from.
    pub(super) fn place(&mut self, expr: &Expr, access: Access) -> Option<Id> {
        self.expression(expr, access, Certainty::Sure)
    }

    fn expression(&mut self, expr: &Expr, access: Access, certainty: Certainty) -> Option<Id> {
        match expr.kind() {
            ExprKind::Name(..) if self.is_type(expr) => self.dtype(expr),
            ExprKind::Call { callee, arguments, .. }
                if let (Some(name), [written]) = (callee.as_name(), &arguments[..])
                    && Limit::ALL.iter().any(|limit| limit.name() == name)
                    && (self.is_type(written) || written.as_name().is_some_and(|it| Prim::from_name(it).is_some())) =>
            {
                self.dtype(written)
            }
            ExprKind::Name(name, _) => {
                let entity = self.lookup(name);
                self.mention(entity, expr.range(), access, certainty);
                Some(entity)
            }
            ExprKind::Subscript(base, indices) => {
                indices.iter().for_each(|index| _ = self.expression(index, Access::Read, certainty));
                self.expression(base, access, certainty)
            }
            ExprKind::Attribute(base, _) if ast::picked(expr).is_some() => {
                self.note_pick(expr);
                self.expression(base, access, certainty)
            }
            ExprKind::Attribute(base, member) => {
                let is_module = base.as_name().is_some_and(|name| MODULES.contains(&&**name));
                let whole = self.expression(base, access, if is_module { Certainty::Likely } else { certainty })?;
                let part = self.names.part(self.names.entities[whole].structure?, member)?;
                self.mention(part, self.last_name(expr.range(), member)?, access, certainty);
                Some(part)
            }
            ExprKind::Call { callee, arguments, keywords } => {
                match callee.kind() {
                    ExprKind::Attribute(stream, method) if method == "push" => self.place(stream, Access::Write),
                    _ if self.is_type(callee) => self.dtype(callee),
                    // Only a callback or a stream is a name of the graph.
                    _ if self.starts_with_known_name(callee) => self.expression(callee, Access::Read, certainty),
                    _ => None,
                };
                let values = arguments.iter().chain(keywords.iter().map(|(_, value)| value));
                values.for_each(|value| _ = self.expression(value, Access::Read, certainty));
                None
            }
            ExprKind::Lambda(parameters, body) => self.in_block(expr.range(), |resolver| {
                let mut head = between(expr.range().start + "lambda".len() as u32, body.range().start);
                for name in parameters {
                    let range = resolver.first_name(head, name)?;
                    resolver.declare(&Word { name: name.clone(), range }, NameKind::Local, Access::Neither);
                    head.start = range.end;
                }
                resolver.expression(body, Access::Read, certainty).and(None)
            }),
            _ => {
                expr.for_each_child(|child| _ = self.expression(child, access, certainty));
                None
            }
        }
    }

    /// Whether it is a type parameter, or follows from one, and no name of the graph hides that.
    fn is_type(&self, expr: &Expr) -> bool {
        match expr.kind() {
            ExprKind::Name(name, _) => self.type_parameters.contains_key(name) && self.find(name).is_none(),
            ExprKind::Call { arguments, .. } => matches!(&arguments[..], [inner] if self.is_type(inner)),
            _ => false,
        }
    }

    fn starts_with_known_name(&self, expr: &Expr) -> bool {
        match expr.kind() {
            ExprKind::Attribute(base, _) | ExprKind::Subscript(base, _) => self.starts_with_known_name(base),
            ExprKind::Name(name, _) => {
                self.find(name).is_some_and(|it| self.names.entities[it.0].declaration.is_some())
            }
            _ => false,
        }
    }

    /// The tree gives no place for a member, nor for a name before `=` in an attribute.
    pub(super) fn last_name(&self, within: TextRange, name: &Name) -> Option<TextRange> {
        let written = slice(self.text, within);
        let spellings = [format!("`{name}`"), quoted_name(name).into(), name.to_string()];
        let spelling = spellings.iter().find(|spelling| written.ends_with(&**spelling))?;
        Some(between(within.end - spelling.len() as u32, within.end))
    }

    pub(super) fn first_name(&self, within: TextRange, name: &Name) -> Option<TextRange> {
        crate::scan::mentions(self.text, within, name).first().copied()
    }

    pub(super) fn attributes(&mut self, attributes: &'a [Attribute]) {
        for attribute in attributes {
            let (name, positional) = (&*attribute.name, attribute.arguments.iter().flatten());
            for (key, value) in positional.map(|it| ("", it)).chain(attribute.keywords.iter().map(|it| (&*it.0, &it.1)))
            {
                match (name, value.kind()) {
                    ("dtype" | "connector", _) => _ = self.dtype(value),
                    ("other", ExprKind::Subscript(_, ranges)) => ranges.iter().for_each(|range| self.read(range)),
                    ("wcr", ExprKind::Name(..)) => {}
                    _ if WORDS.contains(&name) => {}
                    (_, ExprKind::Str(_)) if CODE.contains(&name) || matches!(key, "" | "string_data") => {
                        self.foreign(value.range())
                    }
                    _ if SIZES.contains(&name) || key == "depth" => self.read(value),
                    _ if CODE.contains(&name) => {}
                    _ => _ = self.expression(value, Access::Neither, Certainty::Likely),
                }
            }
        }
    }
}
