//! Markdown that users' text cannot break out of: it enters only as code or escaped, and other prose is a literal.

use std::fmt::Display;

const LONGEST_SPAN: usize = 300;
const MOST_BLOCK_LINES: usize = 30;
const MOST_ITEMS: usize = 20;

/// A run of text within one line.
#[derive(Clone, Default)]
pub struct Phrase(String);

pub fn words(text: &'static str) -> Phrase {
    Phrase::default().words(text)
}

pub fn code(text: impl Display) -> Phrase {
    Phrase::default().code(text)
}

impl Phrase {
    pub fn words(mut self, text: &'static str) -> Self {
        self.0 += text;
        self
    }

    pub fn number(mut self, number: u64) -> Self {
        self.0 += &grouped(number.into());
        self
    }

    pub fn code(mut self, text: impl Display) -> Self {
        let text = one_line(&text.to_string());
        let fence = fence(&text, 1);
        let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
        self.0 += &format!("{fence}{padding}{text}{padding}{fence}");
        self
    }

    /// Text that quotes names in backticks, as diagnostics do. A name may hold backticks itself.
    pub fn message(mut self, text: &str) -> Self {
        for (index, part) in text.split('`').enumerate() {
            if index % 2 == 1 {
                self = self.code(part);
                continue;
            }
            for character in one_line(part).chars() {
                if character.is_ascii_punctuation() && character != ',' {
                    self.0.push('\\');
                }
                self.0.push(character);
            }
        }
        self
    }

    pub fn markdown(&self) -> &str {
        &self.0
    }

    pub fn then(mut self, rest: Phrase) -> Self {
        self.0 += &rest.0;
        self
    }

    /// The first few, with commas between them.
    pub fn list(items: impl IntoIterator<Item = Phrase>) -> Self {
        let (shown, rest) = first_few(items);
        Phrase(shown.into_iter().chain(rest).map(|item| item.0).collect::<Vec<_>>().join(", "))
    }
}

impl From<&'static str> for Phrase {
    fn from(text: &'static str) -> Self {
        words(text)
    }
}

/// A title, then a list of facts, then perhaps code.
pub struct Card {
    title: String,
    facts: String,
    listing: String,
}

impl Card {
    pub fn new(kind: &'static str, subject: Phrase) -> Self {
        let title = format!("**{kind}** {}", subject.0).trim_end().into();
        Self { title, facts: String::new(), listing: String::new() }
    }

    /// Leaves out an empty fact.
    pub fn fact(&mut self, name: &'static str, value: impl Into<Phrase>) {
        let Phrase(value) = value.into();
        if !value.is_empty() {
            self.facts += &format!("- {name}: {}\n", value.trim_end());
        }
    }

    /// A line for each of the first few.
    pub fn facts(&mut self, name: &'static str, values: impl IntoIterator<Item = Phrase>) {
        self.facts_of(name, values, |value| value);
    }

    /// As [`Self::facts`], and words only the items that are shown.
    pub fn facts_of<T>(&mut self, name: &'static str, items: impl IntoIterator<Item = T>, word: impl Fn(T) -> Phrase) {
        let (shown, rest) = first_few(items);
        shown.into_iter().map(word).chain(rest).for_each(|value| self.fact(name, value));
    }

    pub fn listing(&mut self, language: &'static str, text: &str) {
        let mut lines: Vec<_> = text.trim_matches('\n').lines().take(MOST_BLOCK_LINES + 1).map(one_line).collect();
        if let Some(beyond) = lines.get_mut(MOST_BLOCK_LINES) {
            *beyond = "…".into();
        }
        let text = lines.join("\n");
        let fence = fence(&text, 3);
        self.listing = format!("{fence}{language}\n{text}\n{fence}");
    }

    pub fn finish(self) -> String {
        let parts = [&self.title, self.facts.trim_end(), &self.listing];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

/// With commas between the thousands.
pub fn grouped(number: u128) -> String {
    let (digits, mut text) = (number.to_string(), String::new());
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

fn first_few<T>(items: impl IntoIterator<Item = T>) -> (Vec<T>, Option<Phrase>) {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(MOST_ITEMS).collect();
    let rest = items.count() as u64;
    (shown, (rest > 0).then(|| words("and ").number(rest).words(" more")))
}

/// A line break would end a code span, and with it the protection.
fn one_line(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() && c != '\t' { ' ' } else { c });
    let mut line: String = characters.by_ref().take(LONGEST_SPAN).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

/// More backticks than any run in the text.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
