//! `sdfg diff` and `hash`: both see only a graph's canonical text.

use std::io;
use std::path::Path;

use annotate_snippets::renderer::{AnsiColor, Style as Paint};
use sdfg_ide::{Style, unified_diff};
use sha2::{Digest, Sha256};

use crate::document::Document;
use crate::terminal::{self, Failure, Outcome, inert};

pub fn diff(old: &Path, new: &Path) -> Outcome {
    let hunks = match [old, new].map(canonical_text) {
        [Ok(old), Ok(new)] => unified_diff(&old, &new),
        failed => return failed.into_iter().filter_map(Result::err).max().map_or(Ok(()), Err),
    };
    if hunks.is_empty() {
        return Ok(());
    }
    let shown = inert(&format!("--- {}\n+++ {}\n{hunks}", old.display(), new.display()));
    terminal::print(&if terminal::has_colour(&io::stdout()) { shown.lines().map(painted).collect() } else { shown })?;
    Err(Failure::Failed)
}

pub fn hash(graph: &Path) -> Outcome {
    let digest: String = Sha256::digest(canonical_text(graph)?).iter().map(|byte| format!("{byte:02x}")).collect();
    terminal::print(&(digest + "\n"))
}

fn canonical_text(path: &Path) -> Outcome<String> {
    let document = Document::open(path)?;
    let text = document.or_show(document.snapshot.print(Style::Canonical).text)?;
    document.warn_of_unread_parts();
    Ok(text)
}

fn painted(line: &str) -> String {
    let paint = match line.as_bytes().first() {
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'+') => AnsiColor::Green.on_default(),
        Some(b'@') => AnsiColor::Cyan.on_default(),
        _ => Paint::new(),
    };
    format!("{paint}{line}{paint:#}\n")
}
