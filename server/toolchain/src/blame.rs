//! Finds the element of the graph behind a message about a line of generated code.

use sdfg_codegen::Generated;
use sdfg_ir::{COMPILE_ERROR, Diagnostic, KERNEL_ERROR, Rule};

/// What the runtime puts between a place and its message.
const KERNEL_MARK: &str = ": kernel error: ";

/// The line of the kernel's file that a message names, as in `NAME.cpp:12:5:`.
fn line_in(generated: &Generated, message: &str) -> Option<usize> {
    // nvcc writes `NAME.cu(12):`.
    let path = &generated.files[0].path;
    let file = if message.contains(&format!("{path}(")) { format!("{path}(") } else { format!("{path}:") };
    let is_whole = |at: &usize| !message[..*at].ends_with(|c: char| c.is_alphanumeric() || "_.".contains(c));
    let at = message.match_indices(&file).map(|(at, _)| at).find(is_whole)?;
    message[at + file.len()..].split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn at_line(generated: &Generated, line: usize, rule: &'static Rule, message: &str) -> Option<Diagnostic> {
    if let Some(location) = generated.quoted_at(line) {
        return Some(Diagnostic::new(rule, location, message));
    }
    let origins = generated.origins_at(line);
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
    let help = format!("it is line {line} of {}, which `sdfg gen` writes out", generated.files[0].path);
    Some(at_line(generated, line, &COMPILE_ERROR, &message)?.help(help))
}

/// Whether a line of the kernel's standard error is one that [`kernel_error`] turns into a diagnostic of its own.
pub(crate) fn is_located_failure(generated: &Generated, line: &str) -> bool {
    line.contains(KERNEL_MARK) && line_in(generated, line).is_some()
}

/// The first failure that the runtime or a sanitizer has reported.
pub(crate) fn kernel_error(generated: &Generated, messages: &str) -> Option<Diagnostic> {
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
    at_line(generated, line, &KERNEL_ERROR, &message)
}
