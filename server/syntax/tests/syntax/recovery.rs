//! Each mistake, made in each place of each example, costs one message and no other line.

use std::ops::Range;

use sdfg_syntax::Tree;
use sdfg_syntax::ast::{File, StatementKind};

use crate::support::{bytes, correct, examples, parse, statements, tokens};

type Edit = (Range<usize>, &'static str);

const LONG_LISTS: &str = r#"sdfg lists(
  A: float64[N],
  B: float64[N] @CPU_Heap,
) {
  symbol M,
    N: int64
  tasklet (
    a = A[0],
    b = A[1],
  ) -> (c = B[0]) "c = a + b"
  B[1] = (A[0]
    + A[1])
  B[2] = 0
}
"#;

/// The statements outside of `edited`, each as its keyword and the distance from the nearer end of the text.
fn others(file: &File, text: &str, edited: Range<usize>) -> Vec<(isize, String)> {
    let correct = statements(file).into_iter().filter(|it| !matches!(it.kind, StatementKind::Broken(..)));
    let keywords = correct.map(|statement| bytes(statement.keyword));
    let outside = keywords.filter(|keyword| keyword.end <= edited.start || keyword.start > edited.end);
    let from = |at: usize| if at < edited.start { at as isize } else { at as isize - text.len() as isize };
    outside.map(|keyword| (from(keyword.start), text[keyword].to_string())).collect()
}

/// `mistakes` gives the edits to try on a line, one at a time.
fn try_everywhere(mistakes: impl Fn(&str) -> Vec<Edit>) {
    let (mut failures, mut refused) = (Vec::new(), 0);
    for text in examples().into_iter().chain([LONG_LISTS.into()]) {
        let mut tree = Tree::parse(text.as_str().into());
        let original = correct(&text);
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let end = start + line.trim_end().len();
            for (range, typed) in mistakes(line.split('#').next().unwrap().trim_end()) {
                // A brace among the lines of a list may cost a second message.
                if text == LONG_LISTS && matches!(typed, "{" | "}") {
                    continue;
                }
                let edited = [&text[..start + range.start], typed, &text[start + range.end..]].concat();
                let new_end = end + edited.len() - text.len();
                tree = tree.reparse(edited.as_str().into());
                let (file, errors) = tree.file();
                refused += errors.len();
                let kept = others(&file, &edited, start..new_end);
                let mut lost = others(&original, &text, start..end);
                lost.retain(|statement| !kept.contains(statement));
                // A statement of several lines is broken as a whole, and Python without its quotes is no single mistake.
                let may_lose = usize::from(text == LONG_LISTS || line.trim().ends_with("\"\"\""));
                // Statements outside any graph are not lowered.
                let is_headless = !line.starts_with(' ') && (new_end == start || edited[..new_end].ends_with("{}"));
                if errors.len() > 1 || (lost.len() > may_lose && !is_headless) {
                    let messages: Vec<_> = errors.iter().map(|error| &error.message).collect();
                    failures.push(format!("{:?} for {line:?}: {messages:?}, lost {lost:?}", &edited[start..new_end]));
                }
            }
            start += line.len();
        }
    }
    assert!(refused > 20, "the mistakes are none");
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn a_truncated_line() {
    try_everywhere(|line| tokens(line).into_iter().map(|token| (token.start..line.len(), "")).collect());
}

#[test]
fn a_truncated_file() {
    for text in examples() {
        for token in tokens(&text) {
            let errors = parse(&text[..token.end]).1;
            assert!(errors.len() <= 1, "{errors:?} in\n{}", &text[..token.end]);
        }
    }
}

#[test]
fn a_missing_token() {
    try_everywhere(|line| tokens(line).into_iter().map(|token| (token, "")).collect());
}

#[test]
fn a_stray_token() {
    const STRAY: &[&str] = &["$", " x ", ",", ":", "(", ")", "[", "]", "{", "}", "\"", "'", "`", "=", "\u{a0}"];
    try_everywhere(|line| {
        let places = tokens(line).into_iter().map(|token| token.end);
        // Each place gets a third of them, which keeps the test short.
        let stray = |at: usize| STRAY.iter().skip(at % 3).step_by(3).map(move |stray| (at..at, *stray));
        places.flat_map(stray).collect()
    });
}

#[test]
fn a_colon_for_a_brace() {
    try_everywhere(|line| line.match_indices(" {").map(|(at, _)| (at..at + 2, ":")).collect());
}

#[test]
fn the_wrong_bracket() {
    try_everywhere(|line| {
        let others = |(at, mark)| {
            let marks = if matches!(mark, "(" | "[" | "{") { ["(", "[", "{"] } else { [")", "]", "}"] };
            marks.into_iter().filter(move |other| *other != mark).map(move |other| (at..at + 1, other))
        };
        line.match_indices(['(', '[', '{', ')', ']', '}']).flat_map(others).collect()
    });
}
