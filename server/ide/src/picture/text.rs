//! Lines of text: their size, and how long ones are shortened. The font is monospaced, so no font file is needed.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

use super::geometry::Size;
use crate::scan::is_in_word;

pub const LONGEST_WORD: usize = 26;
const ELLIPSIS: char = '…';
const CONTINUATION: &str = "  ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    /// Its first word is a keyword.
    Heading,
    /// In a smaller font.
    Label,
    /// In a smaller font, and paler.
    Note,
}

impl Tone {
    pub fn font_size(self) -> i64 {
        if matches!(self, Tone::Plain | Tone::Heading) { 12 } else { 10 }
    }

    pub fn line_height(self) -> i64 {
        self.font_size() + 4
    }

    /// Monospaced fonts advance by 0.6 of their size, or a little less or more.
    pub fn width(self, columns: usize) -> i64 {
        (columns as i64 * self.font_size() * 605 + 999) / 1000
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub tone: Tone,
}

pub fn size(lines: &[Line]) -> Size {
    let width = lines.iter().map(|line| line.tone.width(columns(&line.text))).max().unwrap_or(0);
    Size { width, height: lines.iter().map(|line| line.tone.line_height()).sum() }
}

pub fn columns(text: &str) -> usize {
    text.chars().map(|character| character.width().unwrap_or(1)).sum()
}

/// At most `most_lines` of at most `width` columns. An ellipsis stands for what is left out.
pub fn fitted(text: &str, tone: Tone, width: usize, most_lines: usize) -> Vec<Line> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let lines = lines.flat_map(|line| wrapped(with_short_words(&visible(line.trim_end())), width));
    let mut lines: Vec<_> = lines.take(most_lines + 1).collect();
    if lines.len() > most_lines {
        lines.pop();
        lines[most_lines - 1].extend([' ', ELLIPSIS]);
    }
    lines.into_iter().map(|text| Line { text, tone }).collect()
}

/// Breaks after a comma or before an operator, outside as many brackets as it can.
fn wrapped(line: String, width: usize) -> impl Iterator<Item = String> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let indent = if start == 0 { "" } else { CONTINUATION };
        let rest = Some(&line[start..]).filter(|rest| !rest.is_empty())?;
        let (mut used, mut depth, mut best, mut end) = (indent.len(), 0, None, rest.len());
        for (at, character) in rest.char_indices() {
            used += character.width().unwrap_or(1).max(1);
            depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
            let cost = (depth, !rest[..at].ends_with(','), rest[..at].ends_with(['+', '-', '*', '/']));
            if character == ' ' && used > width / 3 && best.is_none_or(|(_, least)| cost <= least) {
                best = Some((at, cost));
            }
            if used > width {
                end = best.map_or(at, |(at, _)| at);
                break;
            }
        }
        start = line.len() - rest[end..].trim_start().len();
        Some(format!("{indent}{}", &rest[..end]))
    })
}

/// Keeps both ends of a long name, as names that a frontend made differ at either.
fn with_short_words(line: &str) -> String {
    let shortened = runs(line).map(|run| match run.chars().count() {
        count if count > LONGEST_WORD && run.starts_with(is_in_word) => {
            let (head, tail) = (LONGEST_WORD / 2, LONGEST_WORD / 2 - 1);
            run.chars().take(head).chain([ELLIPSIS]).chain(run.chars().skip(count - tail)).collect()
        }
        _ => Cow::from(run),
    });
    shortened.collect()
}

/// Words, and what lies between them.
pub fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_word = is_in_word(text.chars().next()?);
        let (run, rest) = text.split_at(text.find(|next| is_in_word(next) != is_word).unwrap_or(text.len()));
        text = rest;
        Some(run)
    })
}

/// Spells out the characters that XML forbids, and those that would reorder the text around them.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => shown.push(character),
            '\t' => shown.push_str("    "),
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}' => {
                shown.extend(character.escape_default())
            }
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}
