//! Prints the findings of many graphs, one to a line, with tabs between file, severity, code, pointer and message.
//!
//! It needs only this crate, so it rebuilds sooner than `sdfg` does:
//! `cargo run --profile survey -p sdfg-rules --example survey -- GRAPH...`

use std::error::Error;
use std::time::Instant;

use sdfg_analysis::Facts;
use sdfg_ir::Diagnostic;

fn main() -> Result<(), Box<dyn Error>> {
    let survey = || std::env::args().skip(1).for_each(|path| report(&path));
    let worker = sdfg_ir::threads::builder().spawn(survey)?;
    worker.join().map_err(|_| "a check panicked".into())
}

fn report(path: &str) {
    let Some(text) = std::fs::read(path).ok().and_then(|bytes| sdfg_formats::decode(&bytes).ok()) else {
        return eprintln!("{path}: cannot be read");
    };
    let sdfg_formats::Reading { program, source, mut diagnostics } = sdfg_formats::read(text);
    let start = Instant::now();
    diagnostics.extend(program.iter().flat_map(|program| sdfg_rules::check(program, &Facts::of(program))));
    if start.elapsed().as_secs() > 0 {
        eprintln!("{path}: checked in {:.1?}", start.elapsed());
    }
    for Diagnostic { rule, severity, location, message, .. } in diagnostics {
        let pointer = source.pointer(&location).unwrap_or_default();
        println!("{path}\t{}\t{}\t{pointer}\t{}", severity.name(), rule.code, message.replace('\n', " "));
    }
}
