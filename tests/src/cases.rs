//! Graphs in text with their expected findings written in place: the `sdfg` blocks of `tests/rules/*.md`.
//!
//! ```text
//! map i in 0:«N ⇒ N - 1» { B[i] = A[i + 1] }  # warning[out-of-bounds]: `i = N - 1`
//! ```
//!
//! A comment expects a finding that starts on its line, and whose message, notes or help hold the words after the
//! colon. Any other finding is a failure. Where `«wrong ⇒ right»` stands, the block is also a near miss, which must stay
//! clean. So must a block without such comments.

use std::fs;
use std::path::Path;

pub struct Case {
    /// The file and line of the block.
    pub name: String,
    pub text: String,
    pub expected: Vec<Expected>,
    pub near_miss: Option<String>,
}

pub struct Expected {
    /// From 0.
    pub line: usize,
    pub severity: String,
    pub code: String,
    pub says: String,
}

pub fn all() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("rules");
    let mut paths: Vec<_> = fs::read_dir(folder).expect("the folder exists").flatten().map(|it| it.path()).collect();
    paths.sort();
    paths.iter().flat_map(|path| of_file(path)).collect()
}

fn of_file(path: &Path) -> Vec<Case> {
    let page = fs::read_to_string(path).expect("the file is text");
    let file = path.file_name().unwrap_or_default().display();
    let opening = "```sdfg\n";
    let case = |(start, _): (usize, &str)| {
        let (block, _) = page[start + opening.len()..].split_once("```").expect("the block is closed");
        let text = choose(block, |wrong, _| wrong);
        Case {
            name: format!("{file}:{}", page[..start].lines().count() + 1),
            expected: text.lines().enumerate().flat_map(|(line, text)| expectations(line, text)).collect(),
            near_miss: block.contains('«').then(|| choose(block, |_, right| right)),
            text,
        }
    };
    page.match_indices(opening).map(case).collect()
}

fn choose(block: &str, pick: impl for<'a> Fn(&'a str, &'a str) -> &'a str) -> String {
    let mut parts = block.split('«');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let (choice, rest) = part.split_once('»').expect("the choice is closed");
        let (wrong, right) = choice.split_once('⇒').expect("the choice has two sides");
        text + pick(wrong.trim(), right.trim()) + rest
    })
}

fn expectations(line: usize, text: &str) -> impl Iterator<Item = Expected> {
    text.split("# ").skip(1).filter_map(move |comment| {
        let (severity, rest) = comment.split_once('[').filter(|it| ["error", "warning", "hint"].contains(&it.0))?;
        let (code, says) = rest.split_once(']')?;
        let says = says.trim_start_matches(':').trim();
        Some(Expected { line, severity: severity.into(), code: code.into(), says: says.into() })
    })
}
