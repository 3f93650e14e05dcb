//! Each example computes what its program in `examples/make.py` says, optimized or not.

use std::collections::BTreeMap;
use std::iter::zip;
use std::path::{Path, PathBuf};

use crate::npz::{self, Entry};
use crate::sandbox::{Sandbox, finish};

type Arrays = BTreeMap<String, Vec<f64>>;

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

fn values(Entry { dtype, bytes, .. }: Entry) -> Vec<f64> {
    match dtype.as_str() {
        "<f4" => bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).into()).collect(),
        "<f8" => bytes.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)).collect(),
        "<i8" => bytes.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes) as f64).collect(),
        other => panic!("no example has the type {other}"),
    }
}

/// The arrays after a run without inputs.
fn run(name: &str, flags: &str) -> Arrays {
    let sandbox = Sandbox::new();
    let finished = finish(sandbox.command(&format!("run {flags} --outputs out.npz")).arg(example(name)));
    assert!(!finished.expect(0, &["Ran "]).stderr.contains("warning["));
    npz::load(&sandbox.path("out.npz")).into_iter().map(|(name, entry)| (name, values(entry))).collect()
}

/// `sides` returns what the example computed, and what it should have.
fn assert_computes(name: &str, symbols: &str, sides: impl Fn(&Arrays) -> (Vec<f64>, Vec<f64>)) {
    for flags in ["-O2", "-O0 --strict-fp --blas none"] {
        let (found, expected) = sides(&run(name, &format!("{symbols} {flags}")));
        let is_close = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-5 * expected.abs();
        assert!(
            found.len() == expected.len() && zip(&found, &expected).all(is_close),
            "{flags}: {found:?} {expected:?}"
        );
    }
}

fn sum(count: usize, term: impl Fn(usize) -> f64) -> f64 {
    (0..count).map(term).sum()
}

#[test]
fn heat() {
    let mut plate = run("heat.sdfg", "-D M=5 -D N=7 -D STEPS=0")["plate"].clone();
    for _ in 0..3 {
        let old = plate.clone();
        for at in (1..4).flat_map(|row| (1..6).map(move |column| 7 * row + column)) {
            plate[at] = 0.25 * (old[at - 7] + old[at + 7] + old[at - 1] + old[at + 1]);
        }
    }
    assert_computes("heat.sdfg", "-D M=5 -D N=7 -D STEPS=3", |arrays| (arrays["plate"].clone(), plate.clone()));
}

#[test]
fn layer() {
    assert_computes("layer.sdfg", "-D M=3 -D K=2 -D N=5", |arrays| {
        let [x, weights, bias] = ["x", "weights", "bias"].map(|name| &arrays[name]);
        let score = |i: usize, j: usize| (sum(2, |k| x[2 * i + k] * weights[5 * k + j]) + bias[j]).tanh().exp();
        (arrays["y"].clone(), (0..15).map(|at| score(at / 5, at % 5) / sum(5, |j| score(at / 5, j))).collect())
    });
}

#[test]
fn least_squares() {
    assert_computes("least_squares.sdfg", "-D M=9 -D N=4", |arrays| {
        let [a, b, x] = ["A", "b", "x"].map(|name| &arrays[name]);
        let fitted = |row: usize| sum(4, |j| a[4 * row + j] * x[j]);
        (0..4)
            .map(|i| (sum(9, |row| a[4 * row + i] * fitted(row)) + 0.001 * x[i], sum(9, |row| a[4 * row + i] * b[row])))
            .unzip()
    });
}

#[test]
fn histogram() {
    assert_computes("histogram.sdfg", "-D N=100000", |arrays| {
        let mut counts = vec![0.0; 16];
        arrays["samples"].iter().for_each(|sample| counts[(sample * 16.0) as usize] += 1.0);
        (arrays["counts"].clone(), counts)
    });
}

#[test]
fn moving_average() {
    assert_computes("moving_average.sdfgz", "", |arrays| {
        let mut average = arrays["signal"][0];
        let expected = arrays["signal"].iter().map(|value| {
            average = 0.9 * average + 0.1 * value;
            average
        });
        (arrays["smooth"].clone(), expected.collect())
    });
}

#[test]
fn the_mistake_is_found() {
    finish(Sandbox::new().command("check").arg(example("mistakes"))).expect(1, &["CPU_Heap", "1 error"]);
}
