#![no_main]

use fastrand::Rng;
use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};
use sdfg_fuzz::{store, tree};
use sdfg_ide::Notation;
use serde_json::Value;

/// By how many bytes one change may lengthen a string.
const GROWTH: usize = 24;

fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = sdfg_formats::decode(bytes)
        && Notation::of(&text) == Notation::Json
    {
        sdfg_fuzz::check_and_generate(text);
    }
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    let document = serde_json::from_slice::<Value>(&buffer[..size]).ok().filter(|_| random.u8(..10) > 0);
    let changed =
        document.and_then(|mut document| tree::change(&mut document, &mut random, mutated).map(|()| document));
    changed
        .and_then(|it| store(&it.to_string(), &mut buffer[..most]))
        .unwrap_or_else(|| fuzzer_mutate(buffer, size, most))
});

fuzz_crossover!(|first: &[u8], second: &[u8], buffer: &mut [u8], seed: u32| {
    let mut crossed = || {
        let (mut document, donor) =
            (serde_json::from_slice::<Value>(first).ok()?, serde_json::from_slice(second).ok()?);
        tree::graft(&mut document, &donor, &mut Rng::with_seed(seed.into()))?;
        store(&document.to_string(), buffer)
    };
    crossed().unwrap_or(0)
});

fn mutated(text: &str) -> String {
    let mut bytes = [text.as_bytes(), &[0; GROWTH]].concat();
    let size = fuzzer_mutate(&mut bytes, text.len(), text.len() + GROWTH);
    String::from_utf8_lossy(&bytes[..size]).into_owned()
}
