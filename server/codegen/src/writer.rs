//! Indented lines of source code.

use sdfg_ir::{Location, Origin, Part, TextRange};
use sdfg_kernel::UserCode;

use crate::escape::harmless;
use crate::{File, Quotation, Trace};

const WIDTH: usize = 120;
const INDENT: usize = 4;
/// Past this depth lines stop moving right, so that the size of the text stays proportional to the graph's.
const DEEPEST: usize = 24;

#[derive(Default)]
pub struct Writer {
    text: String,
    depth: usize,
    traces: Vec<Trace>,
    quotations: Vec<Quotation>,
}

impl Writer {
    /// One line as it is.
    pub fn verbatim(&mut self, line: &str) {
        if !line.is_empty() {
            self.text.extend(std::iter::repeat_n(' ', self.margin()));
        }
        self.text += line;
        self.text.push('\n');
    }

    /// Each of several lines as it is.
    pub fn lines(&mut self, text: &str) {
        text.split('\n').for_each(|line| self.verbatim(line));
    }

    /// Code, broken after commas and before operators where it is long.
    pub fn line(&mut self, mut code: &str) {
        let depth = self.depth;
        while let Some(at) = break_point(code, WIDTH.saturating_sub(self.margin()).max(WIDTH / 2)) {
            self.verbatim(&code[..at]);
            code = &code[at + 1..];
            self.depth = depth + 1;
        }
        self.verbatim(code);
        self.depth = depth;
    }

    /// Code of the user's. It is indented anew unless a literal may span its lines.
    pub fn foreign(&mut self, UserCode { text: code, location }: &UserCode) {
        let is_raw = code.contains("R\"") || code.lines().chain([code.trim_end()]).any(|line| line.ends_with('\\'));
        let margin = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let common = code.lines().filter(|line| !line.trim().is_empty()).map(margin).min().unwrap_or(0);
        let (mut end, leading) = (0, code.len() - code.trim_start().len());
        for line in code.trim_end().split_inclusive('\n') {
            let (start, is_leading) = (end + margin(line), end + line.len() <= leading);
            end += line.len();
            let range = TextRange { start: start as u32, end: (start + line.trim().len()) as u32 };
            let location = match location {
                Location::Element(origin, Part::Code(_)) => origin.part(Part::Code(Some(range))),
                other => other.clone(),
            };
            if !is_leading {
                self.quotations.push(Quotation { start: self.position(), location });
                match is_raw {
                    true => self.text.extend([line.strip_suffix('\n').unwrap_or(line), "\n"]),
                    false => self.verbatim(line.get(common..).unwrap_or_default().trim_end()),
                }
            }
        }
        // A backslash at the end must not take in our next line.
        if is_raw {
            self.text.push('\n');
        }
    }

    pub fn comment(&mut self, text: &str) {
        self.verbatim(&format!("// {}", harmless(text)));
    }

    /// `head {`, and one level in.
    pub fn open(&mut self, head: &str) {
        self.line(format!("{head} {{").trim_start());
        self.indent();
    }

    pub fn indent(&mut self) {
        self.depth += 1;
    }

    pub fn outdent(&mut self) {
        self.depth -= 1;
    }

    /// `} head {`.
    pub fn reopen(&mut self, head: &str) {
        self.depth -= 1;
        self.open(&format!("}} {head}"));
    }

    pub fn close(&mut self, tail: &str) {
        self.depth -= 1;
        self.line(&format!("}}{tail}"));
    }

    /// Where the next line starts.
    pub fn position(&self) -> usize {
        self.text.len()
    }

    /// Says where the lines from an earlier position on come from.
    pub fn trace(&mut self, since: usize, origins: impl IntoIterator<Item = Origin>) {
        let bytes = since..self.position();
        self.traces.extend(origins.into_iter().map(|origin| Trace { bytes: bytes.clone(), origin }));
    }

    pub fn append(&mut self, other: Writer) {
        let before = self.position();
        let moved = |it: Trace| Trace { bytes: before + it.bytes.start..before + it.bytes.end, ..it };
        self.traces.extend(other.traces.into_iter().map(moved));
        self.quotations.extend(other.quotations.into_iter().map(|it| Quotation { start: before + it.start, ..it }));
        self.text += &other.text;
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn into_file(self, path: String) -> File {
        File { path, text: self.text, traces: self.traces, quotations: self.quotations }
    }

    fn margin(&self) -> usize {
        self.depth.min(DEEPEST) * INDENT
    }
}

/// The space to break at: within the width, the last of those in the fewest brackets.
fn break_point(code: &str, width: usize) -> Option<usize> {
    let bytes = code.as_bytes();
    bytes.get(width)?;
    let (mut depth, mut is_quoted, mut is_escaped) = (0i32, bytes[0] == b'"', false);
    let candidates = (1..width).filter_map(|at| {
        is_quoted ^= bytes[at] == b'"' && !is_escaped;
        is_escaped = bytes[at] == b'\\' && !is_escaped;
        if is_quoted {
            return None;
        }
        depth += i32::from(b"([{".contains(&bytes[at])) - i32::from(b")]}".contains(&bytes[at]));
        let before_operator =
            bytes.get(at + 2).is_some_and(|next| b" &|".contains(next)) && b"+-*/?:&|".contains(&bytes[at + 1]);
        (at > width / 3 && bytes[at] == b' ' && (bytes[at - 1] == b',' || before_operator)).then_some((-depth, at))
    });
    candidates.max().map(|(_, at)| at)
}
