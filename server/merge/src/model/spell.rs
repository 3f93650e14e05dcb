//! Spells values as terms. Different values never get the same spelling.

use std::fmt::{Display, Write};

use sdfg_formats::python::print_code;
use sdfg_ir::{
    CallbackValue, Code, DType, Data, DataKind, Expr, ExprKind, Generation, Name, NameMap, Statement, StatementKind,
    Subset, UnaryOp,
};

use super::term::{Hole, MARK, Term, element_named};
use super::{Id, Key, key};
use crate::names::parsed;

impl Term {
    pub fn word(word: impl Display) -> Term {
        Term::default().and(word)
    }

    /// For text of the user's.
    pub fn quoted(text: &str) -> Term {
        Term::default().and_quoted(text)
    }

    pub fn pointer(element: Id) -> Term {
        Term::default().and_hole(Hole::Element(element))
    }

    pub fn value(value: &Expr) -> Term {
        Term::default().and_value(value)
    }

    pub fn subset(subset: &Subset) -> Term {
        Term::default().and_hole(Hole::Subset(subset.clone()))
    }

    pub fn list<T>(items: impl IntoIterator<Item = T>, add: impl FnMut(Term, T) -> Term) -> Term {
        Term::default().and_list(items, add)
    }

    /// A name that may hold the name of an element, between a prefix and a member.
    pub fn name(name: &str) -> Term {
        Term::default().and_name(name)
    }

    pub fn expression(expr: &Expr) -> Term {
        Term::default().and_expression(expr)
    }

    pub(super) fn spelled(expr: &Expr) -> (String, Vec<Option<Id>>) {
        let Term { text, holes } = Term::expression(expr);
        (text, holes.iter().map(|hole| if let Hole::Element(id) = hole { Some(*id) } else { None }).collect())
    }

    pub fn code(code: &Code) -> Option<Term> {
        let language = Term::quoted(code.language.name()).and(" ");
        match (parsed(code), &code.statements) {
            (Some([]), _) => None,
            (Some(statements), _) => Some(language.and_statements(statements)),
            (None, Some(_)) => Some(language.and_quoted(&print_code(code, Generation::Two))),
            (None, None) => (!code.is_blank()).then(|| language.and_quoted(&code.text)),
        }
    }

    pub fn and(mut self, word: impl Display) -> Term {
        _ = write!(self.text, "{word}");
        self
    }

    pub fn and_quoted(self, text: &str) -> Term {
        self.and(format_args!("{text:?}"))
    }

    fn and_hole(mut self, hole: Hole) -> Term {
        self.holes.push(hole);
        self.and(MARK)
    }

    pub fn and_term(mut self, other: Term) -> Term {
        self.holes.extend(other.holes);
        self.and(other.text)
    }

    pub fn and_value(self, value: &Expr) -> Term {
        self.and_hole(Hole::Value(value.clone()))
    }

    fn and_list<T>(self, items: impl IntoIterator<Item = T>, mut add: impl FnMut(Term, T) -> Term) -> Term {
        let mut term = self.and("[");
        for (position, item) in items.into_iter().enumerate() {
            term = add(if position == 0 { term } else { term.and(", ") }, item);
        }
        term.and("]")
    }

    pub fn and_name(self, name: &str) -> Term {
        let (prefix, rest) = name.split_at(name.find(MARK).unwrap_or(name.len()));
        let (stem, member) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
        match element_named(stem) {
            Some(id) => {
                self.and(prefix).and_hole(Hole::Element(id)).and(member.escape_debug().to_string().replace(' ', "\\ "))
            }
            None if name.starts_with(|c: char| !c.is_numeric())
                && name.chars().all(|c| c.is_alphanumeric() || c == '_') =>
            {
                self.and(name)
            }
            None => self.and("`").and_quoted(name),
        }
    }

    pub fn and_expression(self, expr: &Expr) -> Term {
        self.and_within(expr, &mut Vec::new())
    }

    /// `parameters` are those of the lambdas around, which are known by their positions.
    fn and_within<'a>(self, expr: &'a Expr, parameters: &mut Vec<&'a Name>) -> Term {
        let outer = parameters.len();
        let mut term = match expr.kind() {
            ExprKind::Name(name, _) => {
                return match parameters.iter().rposition(|parameter| *parameter == name) {
                    Some(position) => self.and("#").and(position),
                    None => self.and_name(name),
                };
            }
            ExprKind::Int(..) | ExprKind::Float(..) | ExprKind::Complex(..) => return self.and_number(expr, false),
            ExprKind::Unary(UnaryOp::Neg, inner)
                if matches!(inner.kind(), ExprKind::Int(1.., _) | ExprKind::Float(..)) =>
            {
                return self.and_number(inner, true);
            }
            ExprKind::Unary(op, _) => self.and(format_args!("{op:?}")),
            ExprKind::Binary(op, ..) => self.and(format_args!("{op:?}")),
            ExprKind::Select { .. } => self.and("Select"),
            ExprKind::Call { keywords, .. } if keywords.is_empty() => self.and("Call"),
            ExprKind::Call { keywords, .. } => {
                self.and("Call").and_list(keywords, |term, (name, _)| term.and_quoted(name))
            }
            ExprKind::Subscript(..) => self.and("Index"),
            ExprKind::Slice { start, stop, step } => {
                self.and("Slice").and_list([start, stop, step], |term, bound| term.and(bound.is_some()))
            }
            ExprKind::Attribute(_, member) => self.and(".").and_quoted(member),
            ExprKind::Tuple(_) => self.and("Tuple"),
            ExprKind::List(_) => self.and("List"),
            ExprKind::Lambda(own, _) => {
                parameters.extend(own);
                self.and("Lambda/").and(own.len())
            }
            literal @ (ExprKind::Bool(_)
            | ExprKind::Str(_)
            | ExprKind::None
            | ExprKind::Undefined
            | ExprKind::Error(_)) => {
                return self.and(format_args!("<{literal:?}>"));
            }
        };
        let mut children = Vec::new();
        expr.for_each_child(|child| children.push(child));
        term = term.and_list(children, |term, child| term.and_within(child, parameters));
        parameters.truncate(outer);
        term
    }

    /// JSON has negative literals, where text has a sign and a literal.
    fn and_number(self, literal: &Expr, is_negated: bool) -> Term {
        let (term, dtype) = match *literal.kind() {
            ExprKind::Int(value, dtype) => (self.and(if is_negated { -value } else { value }), dtype),
            ExprKind::Float(value, dtype) => {
                (self.and(format_args!("{:+?}", if is_negated { -value } else { value })).and("."), dtype)
            }
            ExprKind::Complex(real, imaginary, dtype) => (self.and(format_args!("({real:?}, {imaginary:?}j)")), dtype),
            _ => (self, None),
        };
        dtype.into_iter().fold(term, |term, dtype| term.and(":").and(dtype))
    }

    fn and_statements(self, statements: &[Statement]) -> Term {
        self.and_list(statements, |term, statement| {
            let (word, expressions, bodies) = match &statement.kind {
                StatementKind::Expr(value) => ("do".into(), vec![value], vec![]),
                StatementKind::Assign { targets, value } => {
                    ("=".into(), targets.iter().chain([value]).collect(), vec![])
                }
                StatementKind::Update { target, op, value } => (format!("{op:?}="), vec![target, value], vec![]),
                StatementKind::Declare { target, annotation, value } => {
                    (":".into(), [target, annotation].into_iter().chain(value).collect(), vec![])
                }
                StatementKind::If { condition, then, otherwise } => {
                    ("if".into(), vec![condition], vec![then, otherwise])
                }
                StatementKind::While { condition, body } => ("while".into(), vec![condition], vec![body]),
                StatementKind::For { target, iterable, body } => ("for".into(), vec![target, iterable], vec![body]),
                StatementKind::Return(value) => ("return".into(), value.iter().collect(), vec![]),
                other => (format!("{other:?}"), vec![], vec![]),
            };
            let head = term.and(word).and_list(expressions, Term::and_expression);
            bodies.into_iter().fold(head, |term, body| term.and_statements(body))
        })
    }

    pub fn and_dtype(self, dtype: &DType) -> Term {
        let values = |term: Term, value: &CallbackValue| match value {
            CallbackValue::Scalar(dtype) => term.and_dtype(dtype),
            CallbackValue::Data(data) => term.and_descriptor(data),
        };
        match dtype {
            DType::Prim(_) | DType::Void => self.and(dtype),
            DType::Pointer(target) => self.and("pointer ").and_dtype(target),
            DType::Vector(lane, lanes) => self.and("vector ").and_value(lanes).and(" ").and_dtype(lane),
            DType::Struct(it) => (self.and("struct ").and_quoted(&it.name))
                .and_list(&it.fields, |term, (name, dtype)| term.and_quoted(name).and(": ").and_dtype(dtype))
                .and_list(by_name(it.lengths.iter().map(|(name, length)| (name, length))), |term, (name, length)| {
                    term.and_quoted(name).and(": ").and_value(length)
                }),
            DType::Callback(it) => self.and("callback").and_list(&it.arguments, values).and_list(&it.returns, values),
            DType::Opaque(name) => self.and("opaque ").and_quoted(name),
            DType::Unknown(text) => self.and("unknown ").and_quoted(text),
        }
    }

    pub fn and_descriptor(self, data: &Data) -> Term {
        let mut properties = descriptor(data);
        properties.sort_by(|left, right| left.0.cmp(&right.0));
        self.and_list(properties, |term, (key, value)| term.and_quoted(key.name()).and(": ").and_term(value))
    }
}

fn by_name<'a, T>(entries: impl IntoIterator<Item = (&'a Name, T)>) -> Vec<(&'a Name, T)> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|(name, _)| *name);
    entries
}

pub fn location(location: &NameMap<Name>) -> Term {
    Term::list(by_name(location), |term, (key, value)| term.and_quoted(key).and(": ").and_quoted(value))
}

pub fn extras(extras: &sdfg_ir::Extras) -> impl Iterator<Item = (Key, Term)> {
    extras.iter().map(|(key, json)| (Key::Extra(key.clone()), Term::word(json.replace(MARK, "\\u0000"))))
}

pub fn descriptor(data: &Data) -> Vec<(Key, Term)> {
    let (kind, detail) = match &data.kind {
        DataKind::Scalar => (Term::word("Scalar"), None),
        DataKind::Array => (Term::word("Array"), None),
        DataKind::Stream { buffer_size } => (Term::word("Stream"), Some(("buffer_size", Term::value(buffer_size)))),
        DataKind::Structure { members } => {
            let members = Term::list(members, |term, (name, member)| term.and_quoted(name).and_descriptor(member));
            (Term::word("Structure"), Some(("members", members)))
        }
        DataKind::Containers { element } => {
            (Term::word("ContainerArray"), Some(("stype", Term::list(element.as_deref(), Term::and_descriptor))))
        }
        DataKind::Unknown(name) => (Term::quoted(name), None),
    };
    let fields = [
        (key::TYPE, kind.and(format_args!(" {:?}", data.role))),
        ("dtype", Term::default().and_dtype(&data.dtype)),
        ("shape", Term::list(&data.shape, Term::and_value)),
        ("strides", Term::list(&data.strides, Term::and_value)),
        ("offset", Term::list(&data.offset, Term::and_value)),
        ("total_size", Term::value(&data.total_size)),
        ("start_offset", Term::value(&data.start_offset)),
        ("transient", Term::word(data.transient)),
        ("may_alias", Term::word(data.may_alias)),
        ("storage", Term::quoted(data.storage.name())),
        ("lifetime", Term::quoted(data.lifetime.name())),
        ("location", location(&data.location)),
    ];
    let fields = fields.into_iter().chain(detail).map(|(key, term)| (Key::Field(key), term));
    fields.chain(extras(&data.extras)).collect()
}
