//! Printing any graph in any style, and reading the text, gives the same graph.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use sdfg_ir::{Generation, Program};
use sdfg_merge::{canonical, difference};
use sdfg_text::{Style, print};
use serde_json::Value;

use crate::json::{annotated, parsed, shuffled};
use crate::random::{Recipe, seeds};
use crate::text::{from_text, read};
use crate::{oddities, random_text};

const STYLES: [Style; 3] = [Style::Explicit, Style::Metadata, Style::Plain];

fn fault(program: &Program, style: Style) -> Option<String> {
    let printed_as =
        |arranged: &Program| read(&print(arranged, style)).map_or_else(Some, |again| difference(program, &again));
    let round_trip = || {
        let arranged = (style == Style::Plain).then(|| canonical(program));
        printed_as(program).or_else(|| Some(format!("once canonical, {}", printed_as(arranged.as_ref()?)?)))
    };
    catch_unwind(AssertUnwindSafe(round_trip)).unwrap_or(Some("a panic".into()))
}

fn fault_of_json(json: &Value, style: Style) -> Option<String> {
    let reading = match style {
        Style::Metadata => sdfg_formats::read_with_metadata(annotated(json.clone()).to_string().into()),
        _ => sdfg_formats::read(json.to_string().into()),
    };
    // An oddity of the outermost object leaves no graph to print.
    fault(&reading.program?, style)
}

/// Tries every seed, and leaves the inputs that fail as files.
fn check<T: ToString>(name: &str, count: u64, make: impl Fn(u64) -> T, fault: impl Fn(&T, Style) -> Option<String>) {
    let mut failures = Vec::new();
    for seed in seeds(count) {
        let input = make(seed);
        if let Some((style, fault)) = STYLES.into_iter().find_map(|style| Some((style, fault(&input, style)?))) {
            let path = format!("{}/{seed}-{name}", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, input.to_string()).unwrap();
            failures.push(format!("{path}, {style:?}: {fault}"));
        }
    }
    assert!(failures.is_empty(), "{} graphs read back as others:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn programs_that_were_typed() {
    check("typed.sdfgt", 60, random_text::program, |text, style| {
        read(text).map_or_else(Some, |program| fault(&program, style))
    });
}

#[test]
fn graphs_that_were_built() {
    let make = |seed| shuffled(Recipe::of(seed).json(), &mut Rng::with_seed(seed));
    check("built.sdfg", 30, make, fault_of_json);
}

#[test]
fn graphs_with_odd_wiring_odd_names_and_errors() {
    let make = |seed: u64| {
        let typed = (seed % 2 == 1).then(|| from_text(&random_text::program(seed)));
        let written = typed.and_then(|program| sdfg_formats::write(&program, Generation::Two).ok());
        let sound = written.map_or_else(|| Recipe::of(seed).json(), |json| parsed(&json.to_string()));
        oddities::add(sound, &mut Rng::with_seed(seed))
    };
    check("odd.sdfg", 100, make, fault_of_json);
}
