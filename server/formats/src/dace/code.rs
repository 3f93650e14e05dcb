//! Expressions, subsets and code. Each distinct string is parsed once.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sdfg_ir::{Code, Diagnostic, Expr, ExprKind, Language, NameMap, Part, Range, Statement, Subset};

use super::Reader;
use crate::json::{Kind, Value};
use crate::python::{self, Dialect, Parsed, Problem, ProblemKind};
use crate::{EXPRESSION_SYNTAX, LIMIT_EXCEEDED, NOT_UNDERSTOOD};

type ParsedCode = (Arc<str>, Parsed<Option<Arc<[Statement]>>>);

/// By the JSON text of the string.
#[derive(Default)]
pub struct Cache<'a> {
    expressions: FxHashMap<(&'a str, Dialect), Parsed<Expr>>,
    code: FxHashMap<&'a str, ParsedCode>,
}

/// Stands in for an expression that was reported as missing.
pub fn broken() -> Expr {
    ExprKind::Error("?".into()).into()
}

/// JSON's numbers include `NaN` and `Infinity`.
fn number(text: &str) -> Expr {
    match text.parse() {
        Ok(integer) => ExprKind::Int(integer, None).into(),
        Err(_) => text.parse().map_or_else(|_| broken(), |float| ExprKind::Float(float, None).into()),
    }
}

fn locate(string: Value, problem: &Problem) -> Diagnostic {
    let rule = match problem.kind {
        ProblemKind::Syntax => &EXPRESSION_SYNTAX,
        ProblemKind::Unsupported => &NOT_UNDERSTOOD,
        ProblemKind::Limit => &LIMIT_EXCEEDED,
    };
    Diagnostic::new(rule, string.origin().part(Part::Code(Some(problem.range))), &problem.message)
}

impl<'a> Reader<'a> {
    pub(super) fn expression(&mut self, value: Value<'a>, dialect: Dialect) -> Expr {
        match value.kind() {
            Kind::String => {
                let parse = || python::expression(&value.text(), dialect, self.generation);
                let parsed = self.parsed.expressions.entry((value.raw(), dialect)).or_insert_with(parse);
                self.diagnostics.extend(parsed.problems.iter().map(|problem| locate(value, problem)));
                if value.raw().contains("symbol(") {
                    self.assumptions.gather(&parsed.value);
                }
                parsed.value.clone()
            }
            Kind::Number => number(value.raw()),
            Kind::Bool => ExprKind::Bool(value.raw() == "true").into(),
            // An exact expression beside its overapproximation.
            _ => match value.get("main") {
                Some(exact) => self.expression(exact, dialect),
                None => {
                    self.mistyped(value, "an expression in a string");
                    broken()
                }
            },
        }
    }

    pub(super) fn symbolic(&mut self, value: Value<'a>) -> Expr {
        self.expression(value, Dialect::Symbolic)
    }

    pub(super) fn symbolic_or(&mut self, value: Option<Value<'a>>, default: i64) -> Expr {
        value.map_or_else(|| Expr::int(default), |value| self.symbolic(value))
    }

    /// `None` if it is no list, which is reported.
    pub(super) fn symbolic_list(&mut self, list: Value<'a>) -> Option<Vec<Expr>> {
        Some(self.typed(list, Kind::List)?.children().map(|item| self.symbolic(item)).collect())
    }

    /// `None` if it is too broken to have a rank, which is reported.
    pub(super) fn subset(&mut self, value: Value<'a>) -> Option<Subset> {
        let object = self.typed(value, Kind::Object)?;
        if let Some(indices) = object.get("indices") {
            return Some(Subset(self.symbolic_list(indices)?.into_iter().map(Range::index).collect()));
        }
        if let Some(name) = object.get("type").filter(|name| name.text() == "SubsetUnion") {
            self.not_understood(name, "a union of subsets is not understood");
            self.damaged = true;
            return None;
        }
        let ranges = self.member(object, "ranges").and_then(|ranges| self.typed(ranges, Kind::List))?;
        Some(Subset(ranges.children().map(|range| self.range(range)).collect()))
    }

    fn range(&mut self, value: Value<'a>) -> Range {
        const KEYS: [&str; 4] = ["start", "end", "step", "tile"];
        let mut bounds = [None; 4];
        for member in value.children() {
            let key = member.key().unwrap_or_default();
            if let Some(position) = KEYS.iter().position(|known| *known == key) {
                bounds[position] = Some(member);
            }
        }
        if let (Some(_), Some(absent)) = (self.typed(value, Kind::Object), bounds.iter().position(Option::is_none)) {
            self.missing(value, KEYS[absent]);
        }
        let [start, last, step, tile] = bounds.map(|bound| bound.map_or_else(broken, |bound| self.symbolic(bound)));
        Range { start, last, step, tile }
    }

    /// The string of a code block, and its language.
    fn code_block(&mut self, value: Value<'a>) -> Option<(Value<'a>, Language)> {
        if value.kind() == Kind::String {
            return Some((value, Language::Python));
        }
        let block = self.typed(value, Kind::Object)?;
        let language = self.choice(block.get("language"), Language::from_name, Language::KNOWN);
        let text = self.member(block, "string_data")?;
        Some((self.typed(text, Kind::String)?, language))
    }

    pub(super) fn code(&mut self, value: Option<Value<'a>>) -> Code {
        let Some(value) = value else { return Code { statements: Some([].into()), ..Code::default() } };
        let Some((string, language)) = self.code_block(value) else { return Code::default() };
        if language != Language::Python {
            return Code { language, text: string.text().into(), statements: None };
        }
        let (text, parsed) = self.parsed.code.entry(string.raw()).or_insert_with(|| {
            let text = string.text();
            (Arc::from(&*text), python::statements(&text, self.generation))
        });
        self.diagnostics.extend(parsed.problems.iter().map(|problem| locate(string, problem)));
        Code { language, text: text.clone(), statements: parsed.value.clone() }
    }

    pub(super) fn code_by_file(&mut self, value: Option<Value<'a>>) -> NameMap<Code> {
        if value.is_some_and(|value| value.member("string_data").is_some()) {
            // Files of 2019 have only the host's code.
            return NameMap::from_iter([("frame".into(), self.code(value))]);
        }
        self.named(value, |reader, code| reader.code(code.non_null()))
    }

    /// A code block that holds one expression. `None` if it is blank.
    pub(super) fn condition(&mut self, value: Option<Value<'a>>) -> Option<Expr> {
        let Some((string, language)) = self.code_block(value?) else { return Some(broken()) };
        match language {
            _ if string.text().trim().is_empty() => None,
            Language::Python => Some(self.expression(string, Dialect::Code)),
            _ => {
                if Language::KNOWN.contains(&language) {
                    self.not_understood(string, format!("a condition in {language} is not understood"));
                }
                Some(ExprKind::Error(string.text().into()).into())
            }
        }
    }

    /// The lambda that resolves write conflicts or reduces.
    pub(super) fn lambda(&mut self, value: Value<'a>) -> Expr {
        self.typed(value, Kind::String).map_or_else(broken, |string| self.expression(string, Dialect::Code))
    }
}
