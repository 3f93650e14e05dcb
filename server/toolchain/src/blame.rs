//! Finds the element of the graph behind a message about a line of generated code.

use sdfg_codegen::{File, Generated};
use sdfg_ir::{COMPILE_ERROR, Diagnostic, KERNEL_ERROR, Rule};

/// What the runtime puts between a place and its message.
const KERNEL_MARK: &str = ": kernel error: ";

/// What the runtime's messages about a deadlock start with. It has one for each element that waits.
const DEADLOCK: &str = "deadlock: ";
const MOST_WAITING: usize = 24;

/// The line of a generated source that a message names, as in `NAME.cpp:12:5:`.
fn line_in<'g>(generated: &'g Generated, message: &str) -> Option<(&'g File, usize)> {
    generated.files.iter().filter(|file| !file.traces.is_empty()).find_map(|file| {
        // nvcc writes `NAME.cu(12):`.
        let path = &file.path;
        let head = if message.contains(&format!("{path}(")) { format!("{path}(") } else { format!("{path}:") };
        let is_whole = |at: &usize| !message[..*at].ends_with(|c: char| c.is_alphanumeric() || "_.".contains(c));
        let at = message.match_indices(&head).map(|(at, _)| at).find(is_whole)?;
        Some((file, message[at + head.len()..].split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
    })
}

fn at_line((file, line): (&File, usize), rule: &'static Rule, message: &str) -> Option<Diagnostic> {
    if let Some(location) = file.quoted_at(line) {
        return Some(Diagnostic::new(rule, location, message));
    }
    let origins = file.origins_at(line);
    let (first, others) = origins.split_first()?;
    let diagnostic = Diagnostic::new(rule, *first, message);
    Some(others.iter().fold(diagnostic, |all, other| all.label(*other, "this is part of the same statement")))
}

/// The compiler's first error, if it lies in the kernel's file or in a template that a line there uses.
pub(crate) fn compile_error(generated: &Generated, messages: &str) -> Option<Diagnostic> {
    let lines: Vec<_> = messages.lines().collect();
    let at = lines.iter().position(|line| line.contains(" error: "))?;
    // GCC names the use of a template before the error, and Clang after it.
    let is_context = |line: &&&str| !line.contains("ncluded from") && !line.trim_start().starts_with("from ");
    let around = lines[at..=at].iter().chain(lines[..at].iter().rev()).chain(&lines[at + 1..]);
    let line = around.filter(is_context).find_map(|line| line_in(generated, line))?;
    let message = format!("the C++ compiler rejects this: {}", lines[at].split_once(" error: ")?.1);
    rejection(line, &message)
}

fn rejection((file, line): (&File, usize), message: &str) -> Option<Diagnostic> {
    let help = format!("it is line {line} of {}, which `sdfg gen` writes out", file.path);
    Some(at_line((file, line), &COMPILE_ERROR, message)?.help(help))
}

/// Verilator's first error, as in `%Error: NAME.sv:12:5: syntax error`.
pub(crate) fn circuit_error(generated: &Generated, messages: &str) -> Option<Diagnostic> {
    let error = messages.lines().find(|line| line.starts_with("%Error"))?;
    rejection(line_in(generated, error)?, &format!("Verilator rejects this: {}", error.splitn(3, ": ").nth(2)?))
}

fn deadlock(generated: &Generated, messages: &str) -> Option<Diagnostic> {
    let waiting = messages.lines().filter_map(|line| {
        let wait = line.split_once(KERNEL_MARK)?.1.strip_prefix(DEADLOCK)?;
        Some((at_line(line_in(generated, line)?, &KERNEL_ERROR, wait)?.location, wait))
    });
    let waiting: Vec<_> = waiting.collect();
    let ((location, first), others) = waiting.split_first()?;
    let diagnostic = Diagnostic::new(&KERNEL_ERROR, location.clone(), format!("{DEADLOCK}{first}"));
    let diagnostic = others.iter().take(MOST_WAITING).fold(diagnostic, |all, (at, wait)| all.label(at.clone(), *wait));
    let unnamed = others.len().saturating_sub(MOST_WAITING);
    let more = if unnamed > 0 { format!("{unnamed} more wait too; ") } else { String::new() };
    Some(diagnostic.help(match first.contains("which is full") {
        true => format!(
            "{more}give the full stream a greater `depth`, or check that each stream gets as many pops as pushes"
        ),
        false => format!("{more}check that each stream gets as many pushes as pops"),
    }))
}

/// Whether a line of the kernel's standard error is one that [`kernel_error`] turns into a diagnostic of its own.
pub(crate) fn is_located_failure(generated: &Generated, line: &str) -> bool {
    line.contains(KERNEL_MARK) && line_in(generated, line).is_some()
}

/// The first failure that the runtime or a sanitizer has reported.
pub(crate) fn kernel_error(generated: &Generated, messages: &str) -> Option<Diagnostic> {
    if let Some(diagnostic) = deadlock(generated, messages) {
        return Some(diagnostic);
    }
    let marks = [KERNEL_MARK, ": runtime error: ", "ERROR: AddressSanitizer: "];
    let (at, mark) = marks.into_iter().filter_map(|mark| Some((messages.find(mark)?, mark))).min()?;
    let report = &messages[messages[..at].rfind('\n').map_or(0, |end| end + 1)..];
    let said = messages[at + mark.len()..].lines().next()?;
    let (line, message) = if mark == marks[2] {
        let kind = said.split(" on ").next()?;
        (
            report.lines().find_map(|line| line_in(generated, line))?,
            format!("the address sanitizer stopped this: {kind}"),
        )
    } else {
        (line_in(generated, report.lines().next()?)?, said.to_owned())
    };
    at_line(line, &KERNEL_ERROR, &message)
}
