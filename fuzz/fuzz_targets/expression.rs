//! The first byte chooses a place in a valid graph, and the others are the expression there.

#![no_main]

use std::sync::LazyLock;

use sdfg_tests::{Block, Graph, State};

/// Each with what it holds while it is not chosen.
const PLACES: [(&str, &str); 5] =
    [("SIZE", "N"), ("STOP", "N"), ("INDEX", "i"), ("CODE", "b = a + i"), ("CONDITION", "k < M")];

static GRAPH: LazyLock<String> = LazyLock::new(|| {
    let state = State::of_map("i = 0:STOP", &["a: A[INDEX]"], "CODE", &["b: B[i]"]);
    let graph = Graph::new("fuzzed").symbols("N, M").data("A: float64[SIZE]").data("B: float64[N]");
    graph.then(Block::repeat("k = 0", "CONDITION", "k = k + 1", state)).text()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, rest)) = bytes.split_first() else { return };
    let quoted = serde_json::Value::from(String::from_utf8_lossy(rest)).to_string();
    let (chosen, _) = PLACES[usize::from(*choice) % PLACES.len()];
    let others = PLACES.iter().filter(|(place, _)| *place != chosen);
    let text = others.fold(GRAPH.clone(), |text, (place, usual)| text.replace(place, usual));
    sdfg_fuzz::check_and_generate(text.replace(chosen, &quoted[1..quoted.len() - 1]).into());
});
