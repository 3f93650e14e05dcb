//! Why a request did nothing.

use std::fmt::{Display, Write};

use lsp_types::{NumberOrString, Url};
use sdfg_ide::Snapshot;
use sdfg_ir::Diagnostic;
use serde_json::json;
use tower_lsp::jsonrpc::{Error, ErrorCode};

use crate::buffer::Encoding;
use crate::diagnostics;
use crate::files::file_name;
use crate::notice::without_links;

/// The protocol's `RequestFailed`.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);
/// Editors show an error's message in a small notice; its `data` holds all the errors.
const MOST_ERRORS_IN_MESSAGE: usize = 5;

pub fn failed(message: impl Display) -> Error {
    Error { code: REQUEST_FAILED, message: without_links(&message.to_string()).into(), data: None }
}

/// Words the errors that stop a command.
pub struct Refusal<'a> {
    /// Such as "nothing was generated".
    pub outcome: &'static str,
    pub uri: &'a Url,
    pub encoding: Encoding,
}

impl Refusal<'_> {
    pub fn of_file(&self, snapshot: &Snapshot, errors: &[Diagnostic]) -> Error {
        self.of(&file_name(self.uri), snapshot, errors)
    }

    /// `name` stands for the snapshot's text in the message.
    pub fn of(&self, name: &str, snapshot: &Snapshot, errors: &[Diagnostic]) -> Error {
        let errors = diagnostics::without_buffer(errors, snapshot, self.encoding, self.uri);
        let count = if errors.len() == 1 { "1 error".into() } else { format!("{} errors", errors.len()) };
        let mut message = format!("{}, because of {count} in {name}:", self.outcome);
        for error in errors.iter().take(MOST_ERRORS_IN_MESSAGE) {
            let (start, first_line) = (error.range.start, error.message.lines().next().unwrap_or_default());
            let _ = write!(message, "\n{name}:{}:{}: {first_line}", start.line + 1, start.character + 1);
            if let Some(NumberOrString::String(code)) = &error.code {
                let _ = write!(message, " [{code}]");
            }
        }
        if errors.len() > MOST_ERRORS_IN_MESSAGE {
            let _ = write!(message, "\nand {} more", errors.len() - MOST_ERRORS_IN_MESSAGE);
        }
        Error { data: Some(json!({"diagnostics": errors})), ..failed(message) }
    }
}
