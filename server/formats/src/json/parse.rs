//! Fills the tape, or says why the text is no JSON.

use std::sync::Arc;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use sdfg_ir::{Diagnostic, Location, TextRange};

use super::{Entry, MAX_QUOTING, NO_KEY, Tape};
use crate::{DecodeError, JSON_SYNTAX, LIMIT_EXCEEDED, MAX_BYTES, MAX_NESTING, NOT_A_GRAPH};

/// A nested graph takes six levels, and each loop or branch around it two or three more.
const MAX_DEPTH: usize = 32 * MAX_NESTING;

/// Attributes whose insides nothing reads: history, and copies of a memlet's subsets. They are often most of a file.
const OPAQUE: [&str; 4] = ["orig_sdfg", "transformation_hist", "src_subset", "dst_subset"];

impl Tape {
    pub fn parse(text: Arc<str>) -> Result<Tape, Box<Diagnostic>> {
        Self::parse_at(text, 0, MAX_QUOTING)
    }

    /// Its origins count from `first`. It reads graphs within that many `levels` of strings.
    pub(super) fn parse_at(text: Arc<str>, first: u32, levels: usize) -> Result<Tape, Box<Diagnostic>> {
        if text.len() > MAX_BYTES {
            return Err(DecodeError::TooLarge.diagnostic().into());
        }
        let jiter = Jiter::new(text.as_bytes()).with_allow_inf_nan();
        let tape = Tape { first, ..Tape::unparsed(text.clone()) };
        let mut builder = Builder { text: &text, jiter, tape, open: Vec::new(), holders: Vec::new() };
        builder.run().map_err(|error| explain(&text, &error))?;
        builder.tape.entries.shrink_to_fit();
        builder.tape.unquote(builder.holders, levels);
        Ok(builder.tape)
    }
}

struct Builder<'a> {
    text: &'a str,
    jiter: Jiter<'a>,
    tape: Tape,
    /// The lists and objects that have begun and not ended.
    open: Vec<u32>,
    /// The strings that hold a graph.
    holders: Vec<u32>,
}

/// A value that is about to be read, with the offset of its key.
type Upcoming = Option<(u32, Peek)>;

impl Builder<'_> {
    fn run(&mut self) -> Result<(), JiterError> {
        let mut upcoming = Some((NO_KEY, self.jiter.peek()?));
        loop {
            while let Some((key, peek)) = upcoming {
                upcoming = self.begin(key, peek)?;
            }
            self.end();
            let Some(&parent) = self.open.last() else { return self.jiter.finish() };
            upcoming = match self.tape.value(parent).kind() {
                super::Kind::List => self.jiter.array_step()?.map(|peek| (NO_KEY, peek)),
                _ => self.member(|jiter| Ok(jiter.next_key()?.is_some()))?,
            };
        }
    }

    /// Reads a value as far as its first child.
    fn begin(&mut self, key: u32, peek: Peek) -> Result<Upcoming, JiterError> {
        let start = self.jiter.current_index();
        if self.open.len() == MAX_DEPTH {
            let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
            return Err(JiterError { error_type, index: start });
        }
        self.open.push(self.tape.entries.len() as u32);
        self.tape.entries.push(Entry { key, range: TextRange { start: start as u32, end: 0 }, next: 0 });
        match peek {
            Peek::Array => return Ok(self.jiter.known_array()?.map(|peek| (NO_KEY, peek))),
            Peek::Object => return self.member(|jiter| Ok(jiter.known_object()?.is_some())),
            _ => self.jiter.known_skip(peek)?,
        }
        Ok(None)
    }

    fn member(&mut self, read_key: fn(&mut Jiter) -> Result<bool, JiterError>) -> Result<Upcoming, JiterError> {
        let before = self.jiter.current_index();
        if !read_key(&mut self.jiter)? {
            return Ok(None);
        }
        let quote = memchr::memchr(b'"', &self.text.as_bytes()[before..]).unwrap_or_default();
        Ok(Some(((before + quote) as u32, self.jiter.peek()?)))
    }

    fn end(&mut self) {
        let Some(index) = self.open.pop() else { return };
        let key = |index: u32| self.tape.value(index).key().unwrap_or_default();
        let has_children = self.tape.entries.len() > index as usize + 1;
        if has_children && OPAQUE.contains(&&*key(index)) && self.open.last().is_some_and(|&up| key(up) == "attributes")
        {
            self.tape.entries.truncate(index as usize + 1);
            self.holders.truncate(self.holders.partition_point(|holder| *holder < index));
        }
        let next = self.tape.entries.len() as u32;
        let entry = &mut self.tape.entries[index as usize];
        (entry.range.end, entry.next) = (self.jiter.current_index() as u32, next);
        self.holders.extend(self.tape.value(index).holds_graph().then_some(index));
    }
}

fn explain(text: &str, error: &JiterError) -> Diagnostic {
    use JsonErrorType::*;

    let content = text.trim_end();
    // An error at the end of the file is shown on its last character.
    let start = content.floor_char_boundary(error.index.min(content.len().saturating_sub(1)));
    let end = content.ceil_char_boundary(start + 1);
    let at = Location::Text(TextRange { start: start as u32, end: end as u32 });
    let cause = match &error.error_type {
        JiterErrorType::JsonError(cause) => cause,
        JiterErrorType::WrongType { .. } => &ExpectedSomeValue,
    };
    let invalid =
        |cause: &dyn std::fmt::Display| Diagnostic::new(&JSON_SYNTAX, at.clone(), format!("invalid JSON: {cause}"));
    match cause {
        _ if content.is_empty() => Diagnostic::new(&NOT_A_GRAPH, at, "the file is empty"),
        _ if crate::is_lfs_pointer(text.as_bytes()) => {
            Diagnostic::new(&NOT_A_GRAPH, at, "this is a Git LFS pointer, not the graph that it stands for")
                .help("fetch the graph with `git lfs pull`")
        }
        RecursionLimitExceeded => {
            Diagnostic::new(&LIMIT_EXCEEDED, at, format!("the JSON nests deeper than the limit of {MAX_DEPTH} levels"))
                .help(format!("graphs may nest {MAX_NESTING} levels deep"))
        }
        _ if text[start..].starts_with("<<<<<<<") => invalid(&"a merge conflict starts here"),
        _ if text[start..].starts_with("//") || text[start..].starts_with("/*") => invalid(&"JSON has no comments"),
        _ if !text.trim_start().starts_with(['{', '[']) => {
            Diagnostic::new(&NOT_A_GRAPH, at, "this is not a graph in JSON, which starts with `{`")
        }
        EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue => {
            Diagnostic::new(&JSON_SYNTAX, at, "the file ends in the middle of its JSON")
                .help("it may have been cut off: copy or save it again")
        }
        TrailingCharacters => invalid(&"more text follows the end of the graph"),
        KeyMustBeAString => invalid(&"expected a key in double quotes"),
        ExpectedSomeIdent | ExpectedSomeValue => invalid(&"expected a value")
            .help("strings take double quotes, and `true`, `false` and `null` are lowercase"),
        ControlCharacterWhileParsingString => {
            invalid(&"a string holds a line break or another control character").help("is its closing quote missing?")
        }
        _ => invalid(cause),
    }
}
