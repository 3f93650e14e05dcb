//! Each example computes what its comment or its program in `examples/make.py` says, optimized or not.

use std::collections::BTreeMap;
use std::iter::zip;
use std::path::PathBuf;

use crate::documents::{blocks_of, in_repository};
use crate::npz::{self, Entry};
use crate::sandbox::{Sandbox, finish};

type Arrays = BTreeMap<String, Vec<f64>>;

fn example(name: &str) -> PathBuf {
    in_repository("examples").join(name)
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
    assert_spreads_heat("heat.sdfg");
}

#[test]
fn stencil() {
    assert_spreads_heat("stencil.sdfgt");
}

fn assert_spreads_heat(name: &str) {
    let mut plate = run(name, "-D M=5 -D N=7 -D STEPS=0")["plate"].clone();
    for _ in 0..3 {
        let old = plate.clone();
        for at in (1..4).flat_map(|row| (1..6).map(move |column| 7 * row + column)) {
            plate[at] = 0.25 * (old[at - 7] + old[at + 7] + old[at - 1] + old[at + 1]);
        }
    }
    assert_computes(name, "-D M=5 -D N=7 -D STEPS=3", |arrays| (arrays["plate"].clone(), plate.clone()));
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
    assert_counts_in_16_bins("histogram.sdfg", "-D N=100000");
}

#[test]
fn histogram_in_text() {
    assert_counts_in_16_bins("histogram.sdfgt", "-D N=100000 -D BINS=16");
}

fn assert_counts_in_16_bins(name: &str, symbols: &str) {
    assert_computes(name, symbols, |arrays| {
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
fn matmul() {
    assert_computes("matmul.sdfgt", "-D M=3 -D K=4 -D N=5", |arrays| {
        let [a, b, c, d] = ["A", "B", "C", "D"].map(|name| &arrays[name][..]);
        let product: Vec<_> = (0..15).map(|at| sum(4, |k| a[at / 5 * 4 + k] * b[5 * k + at % 5])).collect();
        ([c, d].concat(), product.repeat(2))
    });
}

#[test]
fn gpu_transpose_emulated() {
    let arrays = run("devices/gpu_transpose.sdfgt", "--emulate -D M=1 -D N=2");
    assert!((0..32 * 64).all(|at| arrays["A"][at] == arrays["B"][at % 64 * 32 + at / 64]));
}

#[test]
fn gpu_transpose_on_the_host() {
    assert_computes("devices/gpu_transpose.sdfgt", "--target cpu -D M=2 -D N=3", |arrays| {
        (arrays["B"].clone(), (0..96 * 64).map(|at| arrays["A"][at % 64 * 96 + at / 64]).collect())
    });
}

/// `sides` is as for [`assert_computes`].
fn assert_computes_on_fpgas(name: &str, symbols: &str, sides: impl Fn(&Arrays) -> (Vec<f64>, Vec<f64>)) {
    for flags in ["--target xilinx", "--target intel -O0", "--target cpu"] {
        let (found, expected) = sides(&run(&format!("devices/{name}.sdfgt"), &format!("{symbols} {flags}")));
        let is_close = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-5 * expected.abs();
        assert!(found.len() == expected.len() && zip(&found, &expected).all(is_close), "{flags}: {found:?}");
    }
}

#[test]
fn fpga_systolic() {
    assert_computes_on_fpgas("fpga_systolic", "-D N=3", |arrays| {
        let product = |at: usize| sum(16, |k| arrays["A"][at / 32 * 16 + k] * arrays["B"][32 * k + at % 32]);
        (arrays["C"].clone(), (0..12 * 32).map(product).collect())
    });
}

#[test]
fn fpga_stencil() {
    assert_computes_on_fpgas("fpga_stencil", "-D N=5", |arrays| {
        let x = &arrays["x"];
        let mean = |at: usize| match (at / 32, at % 32) {
            (1..4, 1..31) => (x[at - 32] + x[at - 1] + x[at + 1] + x[at + 32]) / 4.0,
            _ => x[at],
        };
        (arrays["y"].clone(), (0..5 * 32).map(mean).collect())
    });
}

#[test]
fn fpga_hbm() {
    assert_computes_on_fpgas("fpga_hbm", "-D N=7 -D a=3", |arrays| {
        (arrays["z"].clone(), zip(&arrays["x"], &arrays["y"]).map(|(x, y)| 3.0 * x + y).collect())
    });
}

/// The array `y` after a run of the text with these inputs.
fn assert_gives_y(text: &str, inputs: &[(&str, Entry)], expected: &[f64]) {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfgt", text);
    npz::save(&sandbox.path("in.npz"), inputs);
    for level in ["-O0", "-O2"] {
        sandbox.sdfg(&format!("run g.sdfgt {level} --inputs in.npz --outputs out.npz")).expect(0, &["Ran "]);
        assert_eq!(values(npz::load(&sandbox.path("out.npz"))["y"].clone()), expected, "{level}");
    }
}

#[test]
fn spmv() {
    let indices = |list: &[i32]| npz::raw("<i4", &[list.len()], list.iter().flat_map(|index| index.to_le_bytes()));
    let inputs = [
        ("row", indices(&[0, 2, 2, 5])),
        ("col", indices(&[0, 3, 1, 2, 3])),
        ("val", npz::doubles(&[5], 1..=5)),
        ("x", npz::doubles(&[4], [1, 10, 100, 1000])),
        ("y", npz::doubles(&[3], [7; 3])),
    ];
    assert_gives_y(&std::fs::read_to_string(example("spmv.sdfgt")).unwrap(), &inputs, &[2001.0, 0.0, 5430.0]);
}

#[test]
fn the_first_example_of_the_language() {
    // A x is [9, 18, 0, 45], and two steps make its inner elements [9, 21], then [13, 25].
    let inputs = [
        ("A", npz::doubles(&[4, 2], [7, 1, 0, 9, -2, 1, 5, 20])),
        ("x", npz::doubles(&[2], [1, 2])),
        ("y", npz::doubles(&[4], [7; 4])),
        ("T", npz::integer(2)),
    ];
    assert_gives_y(&blocks_of("docs/language.md")[0], &inputs, &[9.0, 13.0, 25.0, 45.0]);
}

#[test]
fn the_mistake_is_found() {
    finish(Sandbox::new().command("check").arg(example("mistakes"))).expect(1, &["CPU_Heap", "1 error"]);
}

#[test]
#[ignore = "needs MPI"]
fn halo_on_any_number_of_ranks() {
    let (rows, columns) = (7, 5);
    let after =
        |steps, ranks: &str| run("mpi/halo.sdfgt", &format!("-D N={rows} -D M={columns} -D STEPS={steps} {ranks}"));
    let mut field = after(0, "").remove("field").unwrap();
    for _ in 0..3 {
        let at = |i: usize, j| field[i % rows * columns + j];
        let next = |(i, j)| match j {
            _ if j == 0 || j == columns - 1 => at(i, j),
            _ => 0.25 * (at(i + rows - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1)),
        };
        field = (0..rows * columns).map(|index| next((index / columns, index % columns))).collect();
    }
    for ranks in [1, 2, 4] {
        assert_eq!(after(3, &format!("--strict-fp --ranks {ranks}"))["field"], field, "{ranks} ranks");
    }
}
