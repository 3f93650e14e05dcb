//! The table of `sdfg run --profile`.

use std::time::Duration;

use sdfg_codegen::Generated;
use sdfg_ide::Notation;
use sdfg_ir::Origin;
use sdfg_toolchain::{GraphFile, TimerTotal};
use serde_json::{Value, json};

use crate::document::Document;

const LONGEST_EXCERPT: usize = 70;

pub struct Row {
    /// In one call of the kernel, on average.
    seconds: f64,
    runs: f64,
    /// Each is a place, and what stands there. Loops that were fused have several.
    sources: Vec<(String, String)>,
}

/// The slowest comes first.
pub fn rows(document: &Document, generated: &Generated, totals: &[TimerTotal], calls: u32) -> Vec<Row> {
    let row = |(name, origins): &(String, Vec<Origin>)| {
        let total = totals.iter().find(|total| total.name == *name)?;
        let mut sources: Vec<_> = origins.iter().map(|origin| source(document, *origin)).collect();
        sources.dedup();
        let [seconds, runs] = [total.seconds, total.count as f64].map(|sum| sum / f64::from(calls));
        Some(Row { seconds, runs, sources })
    };
    let mut rows: Vec<_> = generated.profiled.iter().filter_map(row).collect();
    rows.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    rows
}

/// For JSON, the line of Python or Fortran that the graph was made from, if that file is at hand.
fn source(document: &Document, origin: Origin) -> (String, String) {
    let source = document.snapshot.source();
    let range = source.range(&origin.into());
    let (before, after) = source.text().split_at(range.start as usize);
    let (line, column) = document.position(range.start);
    let (place, text) = match document.source_line(&origin.into()) {
        Some((file, line)) => {
            let text = GraphFile::read(&file).ok().and_then(|file| file.text.ok()).unwrap_or_default();
            (format!("{}:{line}", file.display()), text.lines().nth(line as usize - 1).unwrap_or_default().to_owned())
        }
        None if source.notation() == Notation::Json => {
            let label = &after[..(range.end - range.start) as usize];
            (format!("{}:{line}:{column}", document.name), label.to_owned())
        }
        None => {
            let start = before.rfind('\n').map_or(0, |end| end + 1);
            (format!("{}:{line}", document.name), source.text()[start..].lines().next().unwrap_or_default().to_owned())
        }
    };
    (place, text.trim().chars().take(LONGEST_EXCERPT).collect())
}

/// `seconds` is the mean of the calls.
pub fn table(rows: &[Row], seconds: f64) -> String {
    if rows.is_empty() {
        return "No map, copy or library node ran as a loop of its own\n".into();
    }
    let width = rows.iter().flat_map(|row| &row.sources).map(|(place, _)| place.chars().count()).max().unwrap_or(0);
    let mut table = format!("{:>10} {:>6} {:>8}  Where\n", "Time", "Share", "Runs");
    for Row { seconds: own, runs, sources } in rows {
        let mut figures =
            format!("{:>10.2?} {:>5.1}% {runs:>8.0}", Duration::from_secs_f64(*own), 100.0 * own / seconds);
        for (place, text) in sources {
            table += format!("{figures:26}  {place:width$}  {text}").trim_end();
            table.push('\n');
            figures = format!("{:>26}", "fused with");
        }
    }
    table
}

pub fn json(rows: &[Row]) -> Value {
    let places = |row: &Row| row.sources.iter().map(|(place, _)| place.clone()).collect::<Vec<_>>();
    rows.iter().map(|row| json!({"seconds": row.seconds, "runs": row.runs, "places": places(row)})).collect()
}
