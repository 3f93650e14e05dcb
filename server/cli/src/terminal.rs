//! Standard output and error, and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::{Group, Level, Renderer};
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};

/// Why a command stopped, as its exit status. The user has been told the cause by the time that one exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    Failed = 1,
    Usage = 2,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn because(self, cause: impl Display) -> Failure {
        tell(Level::ERROR, cause);
        self
    }
}

impl From<Failure> for ExitCode {
    fn from(failure: Failure) -> Self {
        ExitCode::from(failure as u8)
    }
}

/// `-` stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: &str) -> Outcome {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Failed.because(format_args!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error, whose own failure there is no way to report.
pub fn print_aside(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

/// A message without a place.
pub fn tell(level: Level, message: impl Display) {
    let group = Group::with_title(level.primary_title(inert(message.to_string().trim_end())));
    print_aside(&(renderer(&io::stderr()).render(&[group]) + "\n"));
}

/// Colours only a terminal, and follows `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn has_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

pub fn renderer(stream: &impl RawStream) -> Renderer {
    if has_colour(stream) { Renderer::styled() } else { Renderer::plain() }
}

/// Whether a terminal would obey the character rather than show it.
pub fn is_control(character: char) -> bool {
    let reorders = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    reorders || character.is_control() && !matches!(character, '\n' | '\t')
}

/// Spells out the control characters of text that came from a user's files.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown
}

/// For a name, whose line break would start what looks like a message of ours.
pub fn one_line(text: &str) -> String {
    inert(text).replace('\n', "\\n")
}

/// Such as `1 error` or `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
