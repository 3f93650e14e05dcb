//! Up to each limit a graph works, and past it the refusal names the limit.

use std::fs::File;

use crate::sandbox::Sandbox;
use crate::saved_files::gzip;

const COMMANDS: [&str; 6] =
    ["check", "gen -o out", "gen -o gpu --target cuda", "convert -o g.sdfg", "draw -o g.svg --expand-all", "hash"];

fn nested(opening: impl Fn(usize) -> String, levels: usize) -> String {
    let openings: String = (0..levels).map(|level| opening(level) + " {\n").collect();
    format!("sdfg g(x: float64[N]) {{\n{openings}x[0] += 1\n{}}}\n", "}\n".repeat(levels))
}

fn sum(terms: usize) -> String {
    format!("sdfg g(x: float64[1]) {{ tasklet (a = x[0]) -> (b = x[0]) \"b = a{}\" }}", " + a".repeat(terms - 1))
}

fn assert_limit(within: &str, past: &str, named: &str) {
    let (within, past) = (Sandbox::with_text(within), Sandbox::with_text(past));
    for command in COMMANDS {
        within.sdfg(&format!("{command} g.sdfgt")).expect(0, &[]);
    }
    within.sdfg("check g.sdfg").expect(0, &[]);
    past.sdfg("check g.sdfgt").expect(1, &["error[limit-exceeded]", named]);
    past.sdfg("gen g.sdfgt -o out").expect(1, &["error[limit-exceeded]", named]);
}

#[test]
fn maps_nest_up_to_the_limit() {
    let map = |level| format!("map i{level} in 0:N");
    assert_limit(&nested(map, 255), &nested(map, 1000), "256");
}

#[test]
fn loops_nest_up_to_the_limit() {
    let r#loop = |level| format!("for i{level} in 0:N");
    assert_limit(&nested(r#loop, 255), &nested(r#loop, 1000), "256");
}

#[test]
fn an_expression_has_terms_up_to_the_limit() {
    assert_limit(&sum(10_000), &sum(10_001), "10000 terms");
}

#[cfg(unix)]
#[test]
fn calls_that_double_at_each_level_are_refused_before_they_take_memory() {
    let doubling = |levels: usize| {
        let graph = |at| format!("sdfg f{}(x: float64[N]) {{ call f{at}(x); call f{at}(x) }}\n", at + 1);
        format!("sdfg f0(x: float64[N]) {{ x[0] += 1 }}\n{}", String::from_iter((0..levels).map(graph)))
    };
    Sandbox::with_text(&doubling(4)).sdfg("check g.sdfgt").expect(0, &["no findings"]);
    let past = Sandbox::with_text(&doubling(100));
    past.shell("ulimit -d 2000000; exec \"$SDFG\" check g.sdfgt").expect(1, &["limit of 200000", ": 2 errors\n"]);
}

#[test]
fn a_huge_file_and_a_gzip_bomb_are_refused() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("sparse.sdfg")).unwrap().set_len(64 << 30).unwrap();
    sandbox.write("bomb.sdfgz", gzip(&[b' '; 1 << 20]).repeat(4 << 10));
    for name in ["sparse.sdfg", "bomb.sdfgz"] {
        // The cap counts the stack that is set aside too.
        let line = format!("ulimit -d 2000000; exec \"$SDFG\" check {name}");
        sandbox.shell(&line).expect(1, &["error[limit-exceeded]", "1 GiB"]);
    }
}
