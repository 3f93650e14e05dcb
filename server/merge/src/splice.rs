//! JSON made of pieces of a file and of new text, printed in the file's own layout.

use std::borrow::Cow;

use sdfg_formats::{Kind, Value};

pub enum Piece<'a> {
    /// From the file.
    Kept(Value<'a>),
    /// Minified.
    New(Cow<'a, str>),
    Container(Container<'a>),
}

pub struct Container<'a> {
    /// The list or object of the file that it replaces, whose spacing it takes.
    template: Option<Value<'a>>,
    is_object: bool,
    /// Each with its key, in quotes, or with an empty one in a list.
    items: Vec<(Cow<'a, str>, Piece<'a>)>,
}

impl<'a> Piece<'a> {
    pub fn new(value: Value<'a>) -> Self {
        Piece::New(value.raw().into())
    }

    pub fn list(template: Option<Value<'a>>, items: impl IntoIterator<Item = Piece<'a>>) -> Self {
        let items = items.into_iter().map(|item| (Cow::default(), item)).collect();
        Self::container(Container { template, is_object: false, items })
    }

    pub fn object(template: Option<Value<'a>>, items: Vec<(Cow<'a, str>, Piece<'a>)>) -> Self {
        Self::container(Container { template, is_object: true, items })
    }

    /// The template itself, if it has the same items.
    fn container(mut container: Container<'a>) -> Self {
        let kind = if container.is_object { Kind::Object } else { Kind::List };
        container.template.take_if(|template| template.kind() != kind);
        let kept = container.items.iter().map(|(key, item)| match item {
            Piece::Kept(value) if value.raw_key().unwrap_or_default() == key => Some(value.origin()),
            _ => None,
        });
        match container.template {
            Some(template) if kept.eq(template.children().map(|child| Some(child.origin()))) => Piece::Kept(template),
            _ => Piece::Container(container),
        }
    }

    fn source(&self) -> Option<Value<'a>> {
        match self {
            Piece::Kept(value) => Some(*value),
            Piece::New(_) => None,
            Piece::Container(container) => container.template,
        }
    }
}

/// The text of `file` with `piece` in place of its root.
pub fn print(file: &str, root: Value, piece: &Piece) -> String {
    let gaps = Gaps::of(file, root);
    let line_break = gaps.first.rfind('\n').map(|end| &gaps.first[..=end]);
    let mut printer = Printer {
        file,
        output: String::with_capacity(file.len()),
        line_break: line_break.map(|text| if text.ends_with("\r\n") { "\r\n" } else { "\n" }),
        step: indentation(gaps.first).unwrap_or_default(),
        comma: if line_break.is_none() && gaps.later.first().is_some_and(|gap| gap.ends_with(' ')) {
            ", "
        } else {
            ","
        },
        colon: gaps.colon.unwrap_or(":"),
    };
    printer.output += &file[..root.range().start as usize];
    printer.piece(piece, Some(""), None);
    printer.output + &file[root.range().end as usize..]
}

/// What stands between the brackets of a container and is no key or item.
struct Gaps<'a> {
    first: &'a str,
    /// With their commas.
    later: Vec<&'a str>,
    last: &'a str,
    colon: Option<&'a str>,
}

impl<'a> Gaps<'a> {
    fn of(file: &'a str, container: Value) -> Self {
        let between = |start: u32, end: u32| &file[start as usize..end as usize];
        let (mut gaps, mut colon, mut end) = (Vec::new(), None, container.range().start + 1);
        for child in container.children() {
            gaps.push(between(end, child.key_range().unwrap_or(child.range()).start));
            colon = colon.or(child.key_range().map(|key| between(key.end, child.range().start)));
            end = child.range().end;
        }
        let first = if gaps.is_empty() { "" } else { gaps.remove(0) };
        Self { first, later: gaps, last: between(end, container.range().end - 1), colon }
    }
}

/// Of the line that a gap ends in, if it breaks one.
fn indentation(gap: &str) -> Option<&str> {
    let line = gap.rsplit_once('\n')?.1;
    Some(&line[..line.len() - line.trim_start().len()])
}

/// The indentation that a moved piece had, and the one that it gets.
type Shift<'s> = Option<(&'s str, &'s str)>;

fn shifted<'t>(text: &'t str, shift: Shift) -> Cow<'t, str> {
    match shift {
        // No string of JSON holds a line break.
        Some((from, to)) if from != to => text.replace(&format!("\n{from}"), &format!("\n{to}")).into(),
        _ => text.into(),
    }
}

struct Printer<'a> {
    file: &'a str,
    output: String,
    /// `None` for a file of one line.
    line_break: Option<&'static str>,
    step: &'a str,
    comma: &'static str,
    colon: &'a str,
}

impl Printer<'_> {
    /// `indent` is that of the current line, or `None` where items do not get lines of their own.
    fn piece(&mut self, piece: &Piece, indent: Option<&str>, shift: Shift) {
        match piece {
            Piece::Kept(value) => self.output += &shifted(value.raw(), shift),
            Piece::New(minified) => self.spaced(minified, indent),
            Piece::Container(container) => self.container(container, indent, shift),
        }
    }

    fn container(&mut self, container: &Container, indent: Option<&str>, shift: Shift) {
        let template = container.template.filter(|template| template.children().next().is_some());
        let own = template.map(|template| Gaps::of(self.file, template));
        let (first, last) = match &own {
            Some(gaps) => (shifted(gaps.first, shift), shifted(gaps.last, shift)),
            None => (self.line(indent, 1).into(), self.line(indent, 0).into()),
        };
        let usual = if first.contains('\n') { format!(",{first}") } else { self.comma.to_owned() };
        self.output.push(if container.is_object { '{' } else { '[' });
        for (position, (key, item)) in container.items.iter().enumerate() {
            let later = own.as_ref().and_then(|gaps| gaps.later.get(position.checked_sub(1)?));
            let gap = if position == 0 {
                first.clone()
            } else {
                later.map_or(usual.as_str().into(), |gap| shifted(gap, shift))
            };
            self.output += &gap;
            if container.is_object {
                self.output += key;
                self.output += own.as_ref().and_then(|gaps| gaps.colon).unwrap_or(self.colon);
            }
            let is_inside =
                |inner: Value| template.is_some_and(|outer| inner.parent().map(Value::origin) == Some(outer.origin()));
            let shift = match item.source().filter(|source| self.line_break.is_some() && !is_inside(*source)) {
                Some(moved) => closing_indentation(moved.raw()).zip(indentation(&gap)),
                None => shift,
            };
            self.piece(item, indentation(&gap), shift);
        }
        self.output += if container.items.is_empty() { "" } else { &last };
        self.output.push(if container.is_object { '}' } else { ']' });
    }

    fn line(&self, indent: Option<&str>, depth: usize) -> String {
        let line = self.line_break.zip(indent);
        line.map(|(line_break, indent)| format!("{line_break}{indent}{}", self.step.repeat(depth))).unwrap_or_default()
    }

    fn spaced(&mut self, minified: &str, indent: Option<&str>) {
        let (mut depth, mut in_string, mut is_escaped, mut previous) = (0, false, false, ' ');
        let comma =
            if self.line_break.is_some() && indent.is_none() && self.colon.ends_with(' ') { ", " } else { self.comma };
        for character in minified.chars() {
            if !in_string {
                let (opened, closes) = (matches!(previous, '[' | '{'), matches!(character, ']' | '}'));
                depth = depth + usize::from(opened) - usize::from(closes);
                if opened != closes || previous == ',' {
                    self.output += &self.line(indent, depth);
                }
            }
            match character {
                ',' if !in_string => self.output += comma,
                ':' if !in_string => self.output += self.colon,
                _ => self.output.push(character),
            }
            in_string ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            previous = character;
        }
    }
}

fn closing_indentation(value: &str) -> Option<&str> {
    let inside = value.strip_suffix([']', '}'])?;
    indentation(&inside[inside.trim_end().len()..])
}
