//! Finds bugs in the printer, which `sdfg convert` hides by spelling the whole graph out.
//!
//! `rejected [--canonical | --metadata] [--text] FILE...` names each graph whose text reads back as another graph,
//! with the first difference. `--text` prints that text too.

use std::process::ExitCode;

use sdfg_ide::{Snapshot, Style};

fn main() -> ExitCode {
    let worker = sdfg_ir::threads::builder().spawn(count_rejected);
    if worker.expect("a thread").join().is_ok_and(|count| count == 0) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn count_rejected() -> usize {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    let styles = [("--canonical", Style::Canonical), ("--metadata", Style::Metadata)];
    let style = styles.into_iter().find(|(flag, _)| has(flag)).map_or(Style::Plain, |(_, style)| style);
    let is_rejected = |path: &&String| {
        let text = sdfg_formats::decode(&std::fs::read(path).expect(path)).expect(path);
        let printing = Snapshot::new(text).print(style);
        let Some(first) = printing.rejected.first() else { return false };
        println!("{path}: {}", first.difference);
        printing.text.err().into_iter().flatten().for_each(|error| println!("{path}: {}", error.message));
        if has("--text") {
            print!("{}", first.text);
        }
        true
    };
    let count = paths.iter().filter(is_rejected).count();
    println!("{count} of {} rejected", paths.len());
    count
}
