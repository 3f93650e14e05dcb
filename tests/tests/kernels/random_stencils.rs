//! Seeded random stencils, which must give the same at `-O0` and `-O2`. They are large enough for tiles.
//!
//! `SDFG_RANDOM_BATCHES=100 cargo test -p sdfg-tests random_stencils` runs many more.

use fastrand::Rng;

use crate::harness::{Case, check_all, text};

const PROGRAMS_IN_A_BATCH: u64 = 24;
const ARGUMENTS: [&str; 3] = ["A", "B", "C"];
const TEMPORARIES: [&str; 2] = ["p", "q"];

struct Maker {
    rng: Rng,
    is_flat: bool,
    /// The arrays that can be read, each with the margin that is undefined.
    defined: Vec<(&'static str, i64)>,
}

impl Maker {
    fn element(&self, array: &str, row: &str, column: &str) -> String {
        if self.is_flat { format!("{array}[{row}]") } else { format!("{array}[{row}, {column}]") }
    }

    /// The margin that its loops need comes with it.
    fn sum(&mut self, output: &str, row: &str, in_loop: bool) -> (String, i64) {
        let (mut sum, mut margin) = (if in_loop && self.rng.bool() { "uint32(t)" } else { "uint32(1)" }.to_owned(), 0);
        for factor in 0..self.rng.usize(1..4) {
            let at = if self.rng.bool() { self.defined.len() - 1 } else { self.rng.usize(..self.defined.len()) };
            let (array, undefined) = self.defined[at];
            let [down, right] = [(); 2]
                .map(|()| if array == output { 0 } else { self.rng.choice([0, 0, 0, 1, 1, -1, -1, 2, -2]).unwrap() });
            margin = margin.max(undefined + i64::abs(down).max(i64::abs(right)));
            let element = self.element(array, &format!("{row} + {down}"), &format!("j + {right}"));
            sum += &format!(" + {} * {element}", 2 * factor + 1);
        }
        (sum, margin)
    }

    fn statement(&mut self, output: &'static str, in_loop: bool) -> String {
        let is_argument = ARGUMENTS.contains(&output);
        let is_one_row = is_argument && self.rng.u8(..5) == 0;
        let (sum, margin) = self.sum(output, if is_one_row { "ROW" } else { "i" }, in_loop);
        let margin = margin + self.rng.choice([0, 0, 0, 1]).unwrap();
        self.defined.retain(|(array, _)| *array != output);
        self.defined.push((output, if is_argument { 0 } else { margin }));
        let mut ranges = Vec::from_iter((!is_one_row).then(|| format!("i in {margin}:N - {margin}")));
        ranges.extend((!self.is_flat).then(|| format!("j in {margin}:M - {margin}")));
        let target = self.element(output, if is_one_row { "ROW" } else { "i" }, "j");
        let row = self.rng.choice([format!("{margin}"), format!("N - {}", margin + 1), "N // 3".into()]).unwrap();
        let assignment = format!("{target} = {sum}").replace("ROW", &row);
        if ranges.is_empty() { assignment } else { format!("map {} {{ {assignment} }}", ranges.join(", ")) }
    }
}

fn program(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let (is_flat, in_loop) = (rng.bool(), rng.u8(..3) > 0);
    let (rows, columns) = (rng.usize(30..110), if is_flat { 1 } else { 13 });
    let mut maker = Maker { rng, is_flat, defined: ARGUMENTS.map(|it| (it, 0)).into() };
    let mut outputs = TEMPORARIES[..maker.rng.usize(..3)].to_vec();
    outputs.extend((0..maker.rng.usize(1..4)).map(|_| maker.rng.choice(ARGUMENTS).unwrap()));
    let statements: Vec<_> = outputs.into_iter().map(|output| maker.statement(output, in_loop)).collect();
    let body = if in_loop { format!("for t in 1:12 {{\n{}\n}}", statements.join("\n")) } else { statements.join("\n") };
    let declared = |array: &str| format!("{array}: {}", maker.element("uint32", "N", "M"));
    let (arguments, [p, q]) = (ARGUMENTS.map(declared).join(", "), TEMPORARIES.map(declared));
    let case = text(&format!("sdfg NAME({arguments}) {{\ntransient {p}\ntransient {q}\n{body}\n}}"));
    let case = case.with("N", rows as f64).with("M", columns as f64).compared();
    ARGUMENTS.iter().fold(case, |case, array| case.given(array, (0..rows * columns).map(|_| maker.rng.u8(..))))
}

#[test]
fn random_stencils_give_the_same_at_both_levels() {
    let (batches, mut remarks) =
        (std::env::var("SDFG_RANDOM_BATCHES").map_or(1, |it| it.parse().unwrap()), String::new());
    for batch in 0..batches {
        let programs: Vec<_> = (0..PROGRAMS_IN_A_BATCH).map(|at| program(batch * PROGRAMS_IN_A_BATCH + at)).collect();
        remarks.extend(programs.iter().map(Case::remarks));
        check_all(programs);
    }
    assert!(
        remarks.matches("tiled in time").count() >= 8 && remarks.contains("again wherever it is read"),
        "{remarks}"
    );
}
