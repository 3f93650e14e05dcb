//! From the text of an `sdfg.toml` to settings. A mistake costs only its own line.

use sdfg_codegen::Target;
use sdfg_ir::{Diagnostic, Location, Severity, TextRange, listed};
use sdfg_text::{INVALID_SETTING, can_be_allowed, suggest};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::Settings;

/// The newest version of the file's format.
const FORMAT: i64 = 1;
const KEYS: [&str; 6] = ["format", "target", "strict-fp", "default-types", "rules", "symbols"];
const LEVELS: [(&str, Option<Severity>); 4] = [
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("hint", Some(Severity::Hint)),
    ("off", None),
];

type Key<'i> = Spanned<DeString<'i>>;
type Value<'i> = Spanned<DeValue<'i>>;
type Span = std::ops::Range<usize>;
type Result<T> = std::result::Result<T, Box<Diagnostic>>;

pub fn read(text: &str) -> (Settings, Vec<Diagnostic>) {
    let mut settings = Settings::default();
    let root = match DeTable::parse(text) {
        Ok(root) => root.into_inner(),
        Err(error) => {
            let message = format!("this is not TOML: {}", error.message());
            return (settings, vec![mistake(error.span().unwrap_or_default(), message)]);
        }
    };
    if let Some(format) = root.get("format").filter(|format| integer(format).ok() != Some(FORMAT)) {
        let message = format!("this release reads only `format = {FORMAT}`");
        return (settings, vec![mistake(format.span(), message).help("update sdfg, if the file is for a later one")]);
    }
    let mut results = Vec::new();
    for (key, value) in &root {
        let set_entry = match &**key.get_ref() {
            "rules" => set_level,
            "symbols" => set_symbol,
            _ => {
                results.push(set(&mut settings, key, value));
                continue;
            }
        };
        match value.get_ref().as_table() {
            Some(table) => results.extend(table.iter().map(|(key, value)| set_entry(&mut settings, key, value))),
            None => results.push(Err(misfit(value, &format!("a table, under a line `[{}]`", key.get_ref())))),
        }
    }
    (settings, results.into_iter().filter_map(|result| Some(*result.err()?)).collect())
}

fn set(settings: &mut Settings, key: &Key, value: &Value) -> Result<()> {
    match &**key.get_ref() {
        "format" => {}
        "target" => settings.target = Some(choice(value, "target", &Target::ALL.map(|it| (it.name(), it)))?),
        "strict-fp" => {
            settings.strict_fp = value.get_ref().as_bool().ok_or_else(|| misfit(value, "`true` or `false`"))?
        }
        "default-types" => {
            settings.has_c_default_types = choice(value, "set of default types", &[("python", false), ("c", true)])?
        }
        code if sdfg_rules::find(code).is_some() => {
            return Err(mistake(key.span(), format!("`{code}` is no setting")).help("put it under `[rules]`").into());
        }
        other => return Err(unknown(key.span(), other, "setting", &KEYS, &format!("they are {}", quoted(&KEYS)))),
    }
    Ok(())
}

fn set_level(settings: &mut Settings, key: &Key, value: &Value) -> Result<()> {
    let code = &**key.get_ref();
    let Some(rule) = sdfg_rules::find(code) else {
        refuse_setting(key, "rules")?;
        let codes: Vec<_> = sdfg_rules::all().map(|rule| rule.code).collect();
        return Err(unknown(key.span(), code, "rule", &codes, "`sdfg explain` lists the rules"));
    };
    let level = choice(value, "level", &LEVELS)?;
    if level != Some(Severity::Error) && !can_be_allowed(rule) {
        let message = format!("`{code}` is always an error: what it reports is left out, and so never checked");
        return Err(mistake(value.span(), message).help("remove this line").into());
    }
    settings.levels.insert(rule.code, level);
    Ok(())
}

fn set_symbol(settings: &mut Settings, key: &Key, value: &Value) -> Result<()> {
    let number = integer(value).or_else(|error| refuse_setting(key, "symbols").and(Err(error)))?;
    settings.symbols.insert(key.get_ref().clone().into(), number);
    Ok(())
}

/// A line that is added to the end of the file lands in its last table.
fn refuse_setting(key: &Key, table: &str) -> Result<()> {
    if !KEYS.contains(&&**key.get_ref()) {
        return Ok(());
    }
    let message = format!("the setting `{}` stands under `[{table}]`", key.get_ref());
    Err(mistake(key.span(), message).help("move it above the first line in brackets").into())
}

fn integer(value: &Value) -> Result<i64> {
    let digits = value.get_ref().as_integer().ok_or_else(|| misfit(value, "a whole number"))?;
    let number = i64::from_str_radix(digits.as_str(), digits.radix());
    number.map_err(|_| mistake(value.span(), "this number does not fit into 64 bits with a sign".into()).into())
}

fn choice<T: Copy>(value: &Value, noun: &str, choices: &[(&str, T)]) -> Result<T> {
    let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
    let word =
        value.get_ref().as_str().ok_or_else(|| misfit(value, &format!("a string, one of {}", quoted(&names))))?;
    let chosen = choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
    chosen.ok_or_else(|| unknown(value.span(), word, noun, &names, &format!("choose from {}", quoted(&names))))
}

fn quoted(names: &[&str]) -> String {
    listed(names.iter().map(|name| format!("`{name}`")))
}

fn mistake(span: Span, message: String) -> Diagnostic {
    let range = TextRange { start: span.start as u32, end: span.end as u32 };
    Diagnostic::new(&INVALID_SETTING, Location::Text(range), message)
}

fn misfit(value: &Value, expected: &str) -> Box<Diagnostic> {
    mistake(value.span(), format!("expected {expected}, but this is of the type {}", value.get_ref().type_str())).into()
}

fn unknown(span: Span, word: &str, noun: &str, known: &[&str], otherwise: &str) -> Box<Diagnostic> {
    let mut error = mistake(span, format!("`{word}` is no {noun}")).help(otherwise);
    suggest(&mut error, word, known.iter().copied());
    error.into()
}
