//! Takes an element's attributes one by one. Those that are left are its extras.

use sdfg_formats::{Json, is_known_property, known_properties, minified};
use sdfg_ir::*;
use sdfg_syntax::ast::Attribute;

use super::Reader;
use super::expressions::{broken, plain_call};
use crate::conflicts;
use crate::rules::{INVALID_ATTRIBUTE, UNKNOWN_PROPERTY};
use crate::suggest::{nearest, suggest};

/// The attributes that stand for a field of some element.
const FIELDS: &[&str] = &[
    "column_major",
    "depth",
    "dynamic",
    "implementation",
    "inverted",
    "label",
    "lifetime",
    "may_alias",
    "offset",
    "setzero",
    "side_effects",
    "start_offset",
    "strides",
    "total_size",
    "window",
];

#[derive(Default)]
pub struct Attributes<'a>(Vec<&'a Attribute>);

impl<'a> Attributes<'a> {
    pub fn of(attributes: &'a [Attribute]) -> Self {
        Self(attributes.iter().collect())
    }

    pub fn take(&mut self, name: &str) -> Option<&'a Attribute> {
        self.take_any(|other| other == name)
    }

    pub fn take_any(&mut self, test: impl Fn(&str) -> bool) -> Option<&'a Attribute> {
        Some(self.0.remove(self.0.iter().position(|attribute| test(&attribute.name))?))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|attribute| attribute.name == name)
    }
}

pub fn arguments(attribute: &Attribute) -> &[Expr] {
    attribute.arguments.as_deref().unwrap_or_default()
}

impl<'a> Reader<'a> {
    pub(super) fn misfit(&mut self, range: TextRange, message: impl Into<String>) -> &mut Diagnostic {
        self.report(&INVALID_ATTRIBUTE, range, message)
    }

    /// Its arguments, where it may have no keywords.
    pub(super) fn positional(&mut self, attribute: &'a Attribute) -> &'a [Expr] {
        if let Some((keyword, _)) = attribute.keywords.first() {
            self.misfit(attribute.range, format!("`@{}` has no keyword `{keyword}`", attribute.name));
        }
        arguments(attribute)
    }

    pub(super) fn argument(&mut self, attribute: &'a Attribute) -> Expr {
        match (arguments(attribute), &attribute.keywords[..]) {
            ([only], []) => only.clone(),
            _ => {
                self.misfit(attribute.range, format!("`@{}` takes one value", attribute.name));
                broken(attribute.range)
            }
        }
    }

    pub(super) fn symbolic_attribute(&mut self, attributes: &mut Attributes<'a>, name: &str) -> Option<Expr> {
        let argument = self.argument(attributes.take(name)?);
        Some(self.value(&argument))
    }

    pub(super) fn flag(&mut self, attributes: &mut Attributes<'a>, name: &str) -> Option<bool> {
        attributes.take(name).map(|attribute| self.truth(attribute))
    }

    pub(super) fn truth(&mut self, attribute: &'a Attribute) -> bool {
        match self.positional(attribute) {
            [] => true,
            [only] if matches!(only.kind(), ExprKind::Bool(_)) => *only.kind() == ExprKind::Bool(true),
            _ => {
                self.misfit(attribute.range, format!("`@{}` takes `True` or `False`", attribute.name));
                true
            }
        }
    }

    /// A name, a string or a whole number, as text.
    pub(super) fn word(&mut self, expr: &Expr) -> Name {
        match (expr.kind(), expr.as_int()) {
            (ExprKind::Str(text), _) => text.clone(),
            (_, Some(number)) => number.to_string().into(),
            _ => expr.dotted_name().unwrap_or_else(|| {
                if !expr.has_error() {
                    self.misfit(expr.range(), "expected a name or a string");
                }
                Name::default()
            }),
        }
    }

    pub(super) fn words(&mut self, attribute: &'a Attribute) -> Vec<Name> {
        self.positional(attribute).iter().map(|argument| self.word(argument)).collect()
    }

    pub(super) fn words_attribute(&mut self, attributes: &mut Attributes<'a>, name: &str) -> Vec<Name> {
        attributes.take(name).map(|attribute| self.words(attribute)).unwrap_or_default()
    }

    pub(super) fn word_attribute(&mut self, attributes: &mut Attributes<'a>, name: &str) -> Option<Name> {
        let argument = self.argument(attributes.take(name)?);
        Some(self.word(&argument))
    }

    pub(super) fn location(&mut self, attribute: &'a Attribute) -> NameMap<Name> {
        if !arguments(attribute).is_empty() {
            self.misfit(attribute.range, format!("`@{}` takes `key = value`", attribute.name));
        }
        attribute.keywords.iter().map(|(key, value)| (key.clone(), self.word(value))).collect()
    }

    pub(super) fn schedule(&mut self, attributes: &mut Attributes<'a>, origin: Origin) -> Schedule {
        let is_schedule = |name: &str| name == "schedule" || !matches!(Schedule::from_name(name), Schedule::Unknown(_));
        let Some(attribute) = attributes.take_any(is_schedule) else { return Schedule::Default };
        self.sites.mark(origin, Part::Schedule, attribute.range);
        if attribute.name == "schedule" {
            let name = self.argument(attribute);
            return Schedule::from_name(&self.word(&name));
        }
        if attribute.arguments.is_some() {
            self.misfit(attribute.range, "a schedule takes no values");
        }
        Schedule::from_name(&attribute.name)
    }

    pub(super) fn wcr(&mut self, attribute: &'a Attribute) -> Expr {
        let argument = self.argument(attribute);
        let form = conflicts::SHORT_FORMS.iter().find(|form| form.name == Some(self.source(argument.range())));
        form.and_then(|form| conflicts::lambda(form.assignment)).unwrap_or_else(|| self.condition(&argument))
    }

    /// For a statement that has nothing to keep them in.
    pub(super) fn refuse_attributes(&mut self, attributes: Attributes<'a>) {
        for attribute in attributes.0 {
            self.misfit(attribute.range, format!("`@{}` does not apply here", attribute.name));
        }
    }

    pub(super) fn extras(&mut self, attributes: Attributes<'a>) -> Extras {
        let mut extras: Vec<_> = attributes.0.into_iter().filter_map(|it| Some((self.extra(it)?, it.range))).collect();
        extras.sort_by(|left, right| left.0.0.cmp(&right.0.0));
        for pair in extras.windows(2).filter(|pair| pair[0].0.0 == pair[1].0.0) {
            self.misfit(pair[1].1, format!("`{}` is given twice", pair[1].0.0));
        }
        extras.into_iter().map(|((key, json), _)| (key, json.to_string().into())).collect()
    }

    /// The keywords of an attribute such as `@exit(key = value)`.
    pub(super) fn keyword_extras(&mut self, attribute: Option<&'a Attribute>) -> Extras {
        let Some(attribute) = attribute else { return Extras::new() };
        if !arguments(attribute).is_empty() {
            self.misfit(attribute.range, format!("`@{}` takes `key = value`", attribute.name));
        }
        let keywords = attribute.keywords.iter();
        let mut extras: Extras =
            keywords.map(|(key, value)| (key.clone(), self.json(value).to_string().into())).collect();
        extras.sort();
        extras
    }

    fn extra(&mut self, attribute: &'a Attribute) -> Option<(Name, Json)> {
        let Attribute { name, range, keywords, .. } = attribute;
        if let ("property", [key, value]) = (&**name, arguments(attribute)) {
            return Some((self.word(key), self.json(value)));
        }
        if !is_known_property(name) && !self.may_keep(name, *range) {
            return None;
        }
        let value = match (attribute.arguments.as_deref(), &keywords[..]) {
            (None, _) => Json::Bool(true),
            (Some([only]), []) => self.json(only),
            (Some(items), []) => Json::List(items.iter().map(|item| self.json(item)).collect()),
            (Some([]), _) => self.object(keywords),
            _ => {
                self.misfit(*range, "a property takes values or keywords, but not both");
                return None;
            }
        };
        Some((name.clone(), value))
    }

    /// Reports an attribute that names no property.
    fn may_keep(&mut self, name: &Name, range: TextRange) -> bool {
        let placements = || Storage::KNOWN.iter().map(Storage::name).chain(Schedule::KNOWN.iter().map(Schedule::name));
        if self.frames.last().is_some() && self.is_data(name) {
            self.misfit(range, format!("`{name}` is data, not an attribute")).help =
                Some(format!("a product has a space on both sides: `@ {name}`"));
        } else if placements().chain(FIELDS.iter().copied()).any(|known| known == name) {
            self.misfit(range, format!("`@{name}` does not apply here, or is given twice"));
        } else if nearest(name, placements()).is_some() {
            suggest(self.misfit(range, format!("no storage or schedule is named `{name}`")), name, placements());
        } else {
            let warning = self.report(&UNKNOWN_PROPERTY, range, format!("DaCe has no property `{name}`"));
            suggest(warning, name, known_properties().chain(FIELDS.iter().copied()));
            return true;
        }
        false
    }

    fn object(&mut self, members: &[(Name, Expr)]) -> Json {
        Json::Object(members.iter().map(|(key, value)| (key.clone(), self.json(value))).collect())
    }

    fn json(&mut self, expr: &Expr) -> Json {
        let written = self.source(expr.range());
        match expr.kind() {
            ExprKind::None => Json::Null,
            ExprKind::Bool(value) => Json::Bool(*value),
            ExprKind::Str(text) | ExprKind::Name(text, _) => Json::String(text.clone()),
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                Json::List(items.iter().map(|it| self.json(it)).collect())
            }
            ExprKind::Call { callee, arguments, keywords } if arguments.is_empty() && *callee == Expr::name("dict") => {
                self.object(keywords)
            }
            // A number keeps its digits.
            _ if matches!(Json::parse(written.into()), Ok(Json::Number(_))) => Json::Number(written.into()),
            _ => match (self.value(expr).kind(), plain_call(expr)) {
                (ExprKind::Int(value, _), _) => Json::Number(value.to_string().into()),
                (ExprKind::Float(value, _), _) if value.is_finite() => Json::Number(format!("{value:?}").into()),
                (_, Some(("json", [text]))) => self.raw_json(text),
                // DaCe holds a symbolic value as its text.
                _ => Json::String(written.into()),
            },
        }
    }

    fn raw_json(&mut self, argument: &Expr) -> Json {
        let text = self.word(argument);
        if let Err(error) = Json::parse(text.as_str().into()) {
            self.misfit(argument.range(), format!("this is not JSON: {}", error.message));
            return Json::Null;
        }
        Json::Raw(minified(&text).into())
    }
}
