//! The proofs against running every iteration of seeded random loop nests.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use sdfg_analysis::Facts;

/// The values of `N`, `i` and `j`.
type Point = [i64; 3];

struct Term {
    text: String,
    value: Box<dyn Fn(Point) -> i64>,
}

/// Of the first `names` of `N`, `i` and `j`.
fn term(rng: &mut Rng, names: usize, depth: u32) -> Term {
    let (number, name) = (rng.i64(0..3), rng.usize(..names));
    if depth == 0 {
        return match rng.u8(..4) {
            0 => Term { text: number.to_string(), value: Box::new(move |_| number) },
            _ => Term { text: ["N", "i", "j"][name].into(), value: Box::new(move |at| at[name]) },
        };
    }
    let (Term { text: a, value: x }, Term { text: b, value: y }) = (term(rng, names, depth - 1), term(rng, names, 0));
    let by = number + 1;
    let (text, value): (String, Box<dyn Fn(Point) -> i64>) = match rng.u8(..10) {
        0 | 1 => (format!("({a} + {number})"), Box::new(move |at| x(at) + number)),
        2 | 3 => (format!("({a} - {number})"), Box::new(move |at| x(at) - number)),
        4 => (format!("({a} + {b})"), Box::new(move |at| x(at) + y(at))),
        5 => (format!("({a} - {b})"), Box::new(move |at| x(at) - y(at))),
        6 => (format!("min({a}, {b})"), Box::new(move |at| x(at).min(y(at)))),
        7 => (format!("max({a}, {b})"), Box::new(move |at| x(at).max(y(at)))),
        8 => (format!("int_floor({a}, {by})"), Box::new(move |at| x(at) / by)),
        _ => (format!("({by} * {a})"), Box::new(move |at| by * x(at))),
    };
    Term { text, value }
}

/// Two ranges and a guard around one statement, which writes at one index and reads at another.
struct Nest {
    ranges: [(Term, Term, usize); 2],
    guard: Option<(Term, Term)>,
    written: Term,
    read: Term,
}

impl Nest {
    fn random(rng: &mut Rng) -> Self {
        let mut any = |names| {
            let depth = rng.u32(..3);
            term(rng, names, depth)
        };
        let (ends, guard, written, read) = ([any(1), any(2)], (any(3), any(3)), any(3), any(3));
        let mut names = 0;
        let ranges = ends.map(|end| {
            names += 1;
            let start =
                if rng.bool() { term(rng, names, 0) } else { Term { text: "0".into(), value: Box::new(|_| 0) } };
            (start, end, [1, 1, 2, 3][rng.usize(..4)])
        });
        Self { ranges, guard: rng.bool().then_some(guard), written, read }
    }

    fn text(&self, outer: &str, target: &str, source: &str) -> String {
        let [i, j] = self.ranges.each_ref().map(|(start, end, step)| format!("{}:{}:{step}", start.text, end.text));
        let guard = self.guard.as_ref().map_or("N == N".into(), |(a, b)| format!("{} < {}", a.text, b.text));
        let statement = format!("{target}[{}] = {source}[{}] + i", self.written.text, self.read.text);
        format!("{outer} i in {i} {{ for j in {j} {{ if {guard} {{ {statement} }} }} }}")
    }

    fn points(&self, size: i64) -> Vec<Point> {
        let range = |(start, end, step): &(Term, Term, usize), at| ((start.value)(at)..(end.value)(at)).step_by(*step);
        let inner = |i| range(&self.ranges[1], [size, i, 0]).map(move |j| [size, i, j]);
        let passes = |at: &Point| self.guard.as_ref().is_none_or(|(a, b)| (a.value)(*at) < (b.value)(*at));
        range(&self.ranges[0], [size, 0, 0]).flat_map(inner).filter(passes).collect()
    }
}

fn codes(text: &str) -> BTreeSet<&'static str> {
    let program = sdfg_text::read(&sdfg_syntax::Tree::parse(text.into())).program.unwrap();
    let found = sdfg_rules::check(&program, &Facts::of(&program));
    found.iter().map(|it| if it.is_error() { "refused" } else { it.rule.code }).collect()
}

/// A report must be true for one of the sizes. Gives how many nests are reported, of those wrong for all sizes.
fn compare(code: &str, graph: impl Fn(&Nest) -> String, is_wrong: impl Fn(&Nest, i64) -> bool) -> (usize, usize) {
    let (mut reported, mut wrong) = (0, 0);
    for seed in 0..std::env::var("SDFG_TEST_SCALE").map_or(1, |scale| scale.parse::<u64>().unwrap()) * 600 {
        let nest = Nest::random(&mut Rng::with_seed(seed));
        let (text, verdicts) = (graph(&nest), [5, 8, 9].map(|size| is_wrong(&nest, size)));
        let codes = codes(&text);
        // A memlet such as `A[N]` is refused whether or not it runs.
        if codes.contains("refused") {
            continue;
        }
        let is_reported = codes.contains(code);
        assert!(!is_reported || verdicts.contains(&true) || is_wrong(&nest, 1009), "seed {seed}: {text}");
        if verdicts == [true; 3] {
            (reported, wrong) = (reported + usize::from(is_reported), wrong + 1);
        }
    }
    (reported, wrong)
}

fn assert_most_are_found((reported, wrong): (usize, usize)) {
    assert!(wrong >= 20 && 2 * reported > wrong, "{reported} of {wrong}");
}

#[test]
fn an_index_that_is_reported_is_out_of_bounds() {
    let graph = |nest: &Nest| format!("sdfg g(A: int64[N], B: int64[N]) {{ {} }}", nest.text("for", "A", "B"));
    assert_most_are_found(compare("out-of-bounds", graph, |nest, size| {
        let is_outside =
            |at: &Point| [&nest.written, &nest.read].iter().any(|it| !(0..size).contains(&(it.value)(*at)));
        nest.points(size).iter().any(is_outside)
    }));
}

#[test]
fn a_conflict_that_is_reported_happens() {
    let graph = |nest: &Nest| format!("sdfg g(A: int64[S], B: int64[N]) {{ {} }}", nest.text("map", "A", "A"));
    assert_most_are_found(compare("write-conflict", graph, |nest, size| {
        let mut writers = BTreeMap::<i64, BTreeSet<i64>>::new();
        let points = nest.points(size);
        points.iter().for_each(|&at| _ = writers.entry((nest.written.value)(at)).or_default().insert(at[1]));
        let is_shared = |index: i64, i: i64| writers.get(&index).is_some_and(|all| all.iter().any(|&other| other != i));
        points.iter().any(|&at| [&nest.written, &nest.read].iter().any(|it| is_shared((it.value)(at), at[1])))
    }));
}

#[test]
fn a_read_that_is_reported_finds_nothing_written() {
    let head = "sdfg g(A: int64[S], B: int64[N]) { transient t: int64[S]; for k in 1:N - 1 { t[k] = k }";
    let graph = |nest: &Nest| format!("{head}; {} }}", nest.text("for", "A", "t"));
    assert_most_are_found(compare("unwritten-read", graph, |nest, size| {
        nest.points(size).iter().any(|&at| !(1..size - 1).contains(&(nest.read.value)(at)))
    }));
}

#[test]
fn the_values_of_symbols_settle_what_sizes_leave_open() {
    let text = "sdfg g(A: int64[N]) { symbol M: int64; for i in 0:M { A[i] = 1 } }";
    let program = sdfg_text::read(&sdfg_syntax::Tree::parse(text.into())).program.unwrap();
    let messages = |m: i64| -> Vec<String> {
        let values = [("N".into(), 10), ("M".into(), m)].into_iter().collect();
        sdfg_rules::check_with(&program, &Facts::of(&program), &values).into_iter().map(|it| it.message).collect()
    };
    assert_eq!(messages(11), ["the index is `10` at `i = 10`, past the end of `A`"]);
    assert!(messages(10).is_empty() && codes(text).is_empty());
}

#[test]
fn a_race_between_the_starts_of_two_long_chains_is_found() {
    let chain = |name: &str| -> String {
        let link = |at: usize| format!("transient {name}{0}: float64\n{name}{0} = {name}{at} + 1\n", at + 1);
        (0..100).map(link).collect()
    };
    let text = format!(
        "sdfg g(A: float64[1], a0: float64, b0: float64) {{ dataflow {{
          tasklet () -> (x = A'one[0], y = a0) \"x = 1; y = 1\"
          tasklet () -> (x = A'other[0], y = b0) \"x = 2; y = 2\"
          {}{} }} }}",
        chain("a"),
        chain("b")
    );
    assert!(codes(&text).contains("unordered-access"));
}

#[test]
fn a_late_alternative_is_still_guarded_by_the_first() {
    let branches: String = (1..100).map(|at| format!(" elif N == -{at} {{ A[0] = {at} }}")).collect();
    let transitions: String = (1..100).map(|at| format!("goto done if N == -{at}\n")).collect();
    for body in [
        format!("if i == 0 {{ A[0] = 0 }}{branches} else {{ A[i - 1] = 0 }}"),
        format!("state {{}}\ngoto done if i == 0\n{transitions}goto late\nlate: A[i - 1] = 0\ndone: state {{}}"),
    ] {
        assert_eq!(codes(&format!("sdfg g(A: int64[N]) {{ for i in 0:N {{\n{body}\n}} }}")), BTreeSet::new());
    }
}
