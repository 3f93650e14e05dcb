//! Diagnostics for a person.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use sdfg_ide::{Edit, Notation, Repair};
use sdfg_ir::{Diagnostic, Location, Severity, TextRange};

use crate::document::Document;
use crate::terminal::{inert, is_control, one_line};

/// A longer line is cut: DaCe saves a graph as one.
const LONGEST_LINE: usize = 120;
/// What is then shown on each side of a place.
const CONTEXT_BYTES: usize = 36;
const MOST_MARKED_BYTES: usize = 48;
/// Of an element, of its path, and of what a fix makes.
const MOST_LINES: usize = 10;
const LONGEST_STEP: usize = 80;
const CUT: &str = "...";

pub fn diagnostic(document: &Document, diagnostic: &Diagnostic, renderer: &Renderer) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let title = level.primary_title(inert(&diagnostic.message)).id(diagnostic.rule.code);
    let excerpt = document.snapshot.excerpt(&diagnostic.location);
    let path = excerpt.map(|excerpt| excerpt.path).filter(|path| !path.is_empty());
    let source = document.source_line(&diagnostic.location).map(|(path, line)| format!("{}:{line}", path.display()));
    let first = place(Group::with_title(title), document, &diagnostic.location)
        .elements(path.map(|path| Level::NOTE.with_name("in").message(inert(&shortened_path(&path)))))
        .elements(source.map(|source| Level::NOTE.with_name("from").message(one_line(&source))))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(inert(help))));
    let related = diagnostic.related.iter().map(|(location, message)| {
        place(Group::with_title(Level::NOTE.secondary_title(inert(message))), document, location)
    });
    let fixes = document.snapshot.repairs(diagnostic).into_iter().enumerate();
    let fixes = fixes.map(|(position, repair)| fix(document, &repair, position == 0));
    let rendered = renderer.render(&[first].into_iter().chain(related).chain(fixes).collect::<Vec<_>>());
    // A window's own column would be wrong, so its place is a separate element. The renderer then leaves an empty one.
    let lines = rendered.lines().filter(|line| strip_str(line).to_string().trim() != ":::");
    lines.chain([""]).flat_map(|line| [line, "\n"]).collect()
}

fn place<'a>(group: Group<'a>, document: &Document, location: &Location) -> Group<'a> {
    let source = document.snapshot.source();
    let range = source.range(location);
    let (line, column) = document.position(range.start);
    let (shown, marked) = window(source.text(), range.start as usize..range.end as usize);
    let snippet = Snippet::source(shown).line_start(line).annotation(AnnotationKind::Primary.span(marked));
    let pointer = source.pointer(location).filter(|pointer| !pointer.is_empty());
    let excerpt = document.snapshot.excerpt(location).map(|excerpt| shortened(&excerpt.element));
    group
        .element(Origin::path(document.name.clone()).line(line).char_column(column))
        .elements((!source.text().is_empty()).then_some(snippet))
        .elements(pointer.map(|pointer| Level::NOTE.with_name("at").message(inert(&pointer))))
        .elements(excerpt.map(|excerpt| Level::NOTE.with_name("as text").message(inert(&excerpt))))
}

/// The best fix also shows the lines that it makes.
fn fix<'a>(document: &Document, repair: &Repair, is_best: bool) -> Group<'a> {
    let name = if repair.fix.is_safe { "safe fix" } else { "possible fix" };
    let title = Level::HELP.with_name(name).secondary_title(inert(&repair.fix.title));
    let lines = edited_lines(document, &repair.edits).filter(|_| is_best);
    Group::with_title(title)
        .elements(lines.map(|(line, text)| Snippet::<Annotation>::source(text).line_start(line).fold(false)))
}

/// With the number of the first. `None` if they are too many or too long to take in.
fn edited_lines(document: &Document, edits: &[Edit]) -> Option<(usize, String)> {
    let source = document.snapshot.source();
    let (text, first, last) = (source.text(), edits.first()?.range.start as usize, edits.last()?.range.end as usize);
    let is_short =
        last - first <= MOST_LINES * LONGEST_LINE && [first, last].iter().all(|at| is_in_short_line(text, *at));
    (source.notation() == Notation::Text && is_short).then_some(())?;
    let start = text[..first].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let end = text[last..].find(['\n', '\r']).map_or(text.len(), |length| last + length);
    let moved = |Edit { range, text }: &Edit| {
        let [start, end] = [range.start, range.end].map(|offset| offset - start as u32);
        Edit { range: TextRange { start, end }, text: text.clone() }
    };
    let edited = Edit::apply(&text[start..end], &edits.iter().map(moved).collect::<Vec<_>>());
    let indentation = &edited[..edited.len() - edited.trim_start().len()];
    let lines: Vec<_> = edited.lines().map(|line| inert(line.strip_prefix(indentation).unwrap_or(line))).collect();
    (lines.len() <= MOST_LINES).then(|| (document.position(start as u32).0, lines.join("\n")))
}

fn cut(line: &str, most_bytes: usize) -> String {
    let kept = &line[..line.floor_char_boundary(most_bytes)];
    if kept.len() < line.len() { format!("{kept}{CUT}") } else { line.into() }
}

fn shortened(text: &str) -> String {
    let more = text.lines().nth(MOST_LINES).map(|_| CUT.to_owned());
    text.lines().take(MOST_LINES).map(|line| cut(line, LONGEST_LINE)).chain(more).collect::<Vec<_>>().join("\n")
}

/// On one line if it is short. Of a deep one, the ends say most.
fn shortened_path(path: &[String]) -> String {
    let step = |step: &String| cut(step.lines().next().unwrap_or_default().trim_end_matches([' ', '(']), LONGEST_STEP);
    let mut steps: Vec<_> = path.iter().map(step).collect();
    if steps.len() > MOST_LINES {
        steps.splice(2..steps.len() + 3 - MOST_LINES, [CUT.to_owned()]);
    }
    let line = steps.join(" > ");
    if line.len() <= LONGEST_LINE { line } else { steps.join("\n> ") }
}

/// The part of a line around the start of `range`, and the bytes of it to underline.
fn window(text: &str, range: Range<usize>) -> (String, Range<usize>) {
    let is_break = |character| character == '\n' || character == '\r';
    let start = text.floor_char_boundary(range.start);
    let (context, most_marked) = if is_in_short_line(text, start) {
        (LONGEST_LINE + 1, LONGEST_LINE)
    } else {
        (CONTEXT_BYTES, MOST_MARKED_BYTES)
    };
    let first = text.ceil_char_boundary(start.saturating_sub(context));
    let (opening, before) = match text[first..start].rsplit_once(is_break) {
        Some((_, before)) => ("", before),
        None => (if first > 0 { CUT } else { "" }, &text[first..start]),
    };
    let marked_end = text.floor_char_boundary(range.end.clamp(start, start + most_marked));
    let last = text.floor_char_boundary(marked_end + context);
    let (closing, rest) = match text[start..last].split_once(is_break) {
        Some((rest, _)) => ("", rest),
        None => (if last < text.len() { CUT } else { "" }, &text[start..last]),
    };
    let (marked, after) = rest.split_at(rest.len().min(marked_end - start));
    // Deep indentation is no text that was cut.
    let opening = if before.trim().is_empty() { "" } else { opening };
    let [before, marked, after] = [before.trim_start(), marked, after].map(|part| part.replace(is_control, "\u{FFFD}"));
    let offset = opening.len() + before.len();
    (format!("{opening}{before}{marked}{after}{closing}"), offset..offset + marked.len())
}

fn is_in_short_line(text: &str, offset: usize) -> bool {
    let in_line = |byte: &&u8| !matches!(byte, b'\n' | b'\r');
    let (before, after) = text.as_bytes().split_at(offset);
    before.iter().rev().take_while(in_line).chain(after.iter().take_while(in_line)).nth(LONGEST_LINE).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, marked: &str) -> String {
        let start = text.find(marked).unwrap();
        let (shown, range) = window(text, start..start + marked.len());
        format!("{}<{}>{}", &shown[..range.start], &shown[range.clone()], &shown[range.end..])
    }

    #[test]
    fn a_window_stays_within_its_line() {
        assert_eq!(shown("a\r\n  b: [1,\r\n2]\r\n", "[1,\r\n2]"), "b: <[1,>");
        assert_eq!(shown("\u{1b}[2J x", "x"), "\u{FFFD}[2J <x>");
    }

    #[test]
    fn a_short_line_is_shown_whole() {
        let line = "a + ".repeat(29);
        assert_eq!(shown(&format!("first\n{line}x\nlast"), "x"), format!("{line}<x>"));
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let (long, short) = ("語".repeat(1000), "語".repeat(11));
        assert_eq!(shown(&format!("{long} x {long}"), "x"), format!("...{short} <x> {short}..."));
    }
}
