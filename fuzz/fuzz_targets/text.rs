#![no_main]

use fastrand::Rng;
use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};
use sdfg_fuzz::{store, words};
use sdfg_ide::Notation;

fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = sdfg_formats::decode(bytes)
        && Notation::of(&text) == Notation::Text
    {
        sdfg_fuzz::check_and_generate(text);
    }
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    let changed = changed(&buffer[..size], &buffer[..size], &mut random).filter(|_| random.u8(..4) > 0);
    changed.and_then(|text| store(&text, &mut buffer[..most])).unwrap_or_else(|| fuzzer_mutate(buffer, size, most))
});

fuzz_crossover!(|first: &[u8], second: &[u8], buffer: &mut [u8], seed: u32| {
    changed(first, second, &mut Rng::with_seed(seed.into())).and_then(|text| store(&text, buffer)).unwrap_or(0)
});

fn changed(text: &[u8], donor: &[u8], random: &mut Rng) -> Option<String> {
    let change = if random.u8(..4) == 0 { words::change_line } else { words::change_word };
    change(str::from_utf8(text).ok()?, str::from_utf8(donor).ok()?, random)
}
