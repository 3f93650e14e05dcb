//! Loops, conditionals and state machines.

use sdfg_codegen::Options;
use sdfg_tests::{Block, Graph, Region, State};

use crate::harness::{Case, case, check_all, code};

/// Appends a digit to `log[0]`.
fn record(digit: &str) -> State {
    State::of_tasklet(&["old: log[0]"], &format!("new = old * 10 + {digit}"), &["new: log[0]"])
}

fn graph(body: impl Into<Region>) -> Graph {
    Graph::new("g").symbols("N").data("log: int64[1], A: int64[4]").body(body.into())
}

fn logs(body: impl Into<Region>, n: i32, digits: u32) -> Case {
    case(graph(body)).with("N", n).with("log", 0).given("A", [2, 0, 3, 1]).expect("log", [digits])
}

fn only_if(condition: &'static str, block: Block) -> Block {
    Block::Conditional(vec![(condition, block.into())])
}

#[test]
fn loops_count_and_leave_their_variable_where_it_stopped() {
    let then_i = |each: Block| Region::new().then(each).then(record("i"));
    let inverted = |update_first: bool| match Block::count("i", "5", "N", record("i")) {
        Block::Loop(mut attributes, body) => {
            attributes["inverted"] = true.into();
            attributes["update_before_condition"] = update_first.into();
            Block::Loop(attributes, body)
        }
        _ => unreachable!(),
    };
    check_all([
        logs(then_i(Block::count("i", "1", "N", record("i"))), 4, 1234),
        logs(then_i(Block::count("i", "3", "N", record("i"))), 1, 3),
        logs(then_i(Block::repeat("i = 1", "i <= N", "i = i + 3", record("i"))), 5, 147),
        logs(then_i(Block::repeat("i = N", "2 < i", "i = i - 2", record("i"))), 7, 7531),
        logs(then_i(Block::repeat("i = 1", "i < N", "i = i * 2", record("i"))), 5, 1248),
        logs(then_i(Block::count("i", "1", "2 ** N", record("i"))), 2, 1234),
        logs(then_i(Block::count("i", "0", "2 ** N", record("7"))), -1, 71),
        logs(then_i(Block::count("i", "1", "A[A[0]]", record("i"))), 0, 123),
        logs(inverted(true), 2, 5),
        logs(inverted(true), 7, 56),
        logs(inverted(false), 7, 567),
    ]);
}

#[test]
fn a_body_may_change_the_variable_or_the_bound() {
    let skipping = Region::new().then(record("i")).assign_then("i = i + 1", State::new());
    let shrinking = Region::new().then(record("i")).assign_then("n = n - 1", State::new());
    let remembered = Region::new().then(record("m")).assign_then("n = n + 1", State::new());
    check_all([
        logs(Block::count("i", "1", "N", skipping), 7, 135),
        logs(Region::new().assign_then("n = N", Block::count("i", "1", "n", shrinking)), 6, 123),
        logs(
            Region::new()
                .assign_then("n = N", State::new())
                .assign_then("m = n", Block::count("i", "0", "m", remembered)),
            3,
            333,
        ),
    ]);
}

#[test]
fn break_continue_and_return() {
    let with = |jump: Block| {
        let body = Region::new().then(only_if("i == 3", jump)).then(record("i"));
        Region::new().then(Block::count("i", "1", "N", body)).then(record("9"))
    };
    let branches = Block::Conditional(vec![
        ("i < 2", record("7").into()),
        ("i < 3", record("8").into()),
        ("", record("i").into()),
    ]);
    check_all([
        logs(with(Block::Break), 6, 129),
        logs(with(Block::Continue), 6, 12459),
        logs(with(Block::Return), 6, 12),
        logs(Block::count("i", "1", "N", branches), 5, 7834),
    ]);
}

/// A loop as DaCe 1.x writes it: before, guard, body, after.
fn guarded_loop() -> Region {
    let states = Region::new().block(State::new()).block(State::new()).block(record("i")).block(record("9"));
    states.transition(0, 1, "", "i = 1").transition(1, 3, "not (i < N)", "").transition(1, 2, "i < N", "").transition(
        2,
        1,
        "",
        "i = i + 1",
    )
}

#[test]
fn state_machines_follow_their_transitions() {
    let states = |count: u32| (1..=count).fold(Region::new(), |region, digit| region.block(record(&digit.to_string())));
    let diamond = || {
        states(4)
            .transition(0, 2, "", "")
            .transition(0, 1, "N > 0", "")
            .transition(1, 3, "", "")
            .transition(2, 3, "", "")
    };
    let guarded_load = || states(3).transition(0, 1, "N > 3", "").transition(0, 2, "A[A[N * N]] == 3", "");
    // Two ways into one cycle: no loop can say this.
    let irreducible = || {
        let entries = states(3).transition(0, 1, "N > 0", "k = 0").transition(0, 2, "N <= 0", "k = 0");
        entries.transition(1, 2, "k < 3", "k = k + 1").transition(2, 1, "k < 3", "k = k + 1")
    };
    let tested_last =
        states(3).transition(0, 1, "", "k = 0").transition(1, 1, "k < N", "k = k + 1").transition(1, 2, "k >= N", "");
    check_all([
        logs(guarded_loop(), 4, 1239),
        logs(diamond(), 1, 124),
        logs(diamond(), 0, 134),
        logs(states(2).transition(0, 1, "N > 0", ""), 0, 1),
        logs(guarded_load(), 2_000_000_000, 12),
        logs(guarded_load(), 0, 13),
        logs(irreducible(), 1, 12323),
        logs(irreducible(), 0, 13232),
        logs(tested_last, 2, 12223),
    ]);
}

#[test]
fn a_long_chain_of_exits_does_not_nest() {
    let add = || State::of_tasklet(&["old: log[0]"], "new = old + 1", &["new: log[0]"]);
    let states = (0..200).fold(Region::new(), |region, _| region.block(add()));
    let chain = (0..199).fold(states, |region, at| region.transition(at, at + 1, &format!("N > {at}"), ""));
    assert!(code(&graph(chain.clone()), &Options::default()).contains("goto"));
    check_all([logs(chain.clone(), 20, 21), logs(chain, 190, 191)]);
}

#[test]
fn a_guarded_loop_becomes_a_counted_one() {
    let code = code(&graph(guarded_loop()), &Options::default());
    assert!(code.contains("for (int64_t i = 1; i < N; ++i)") && !code.contains("goto"), "{code}");
}

#[test]
fn a_symbol_has_its_declared_type() {
    let body = Region::new().assign_then("small = N * 100, half = N / 2.0", record("small + dace.int64(half * 2)"));
    case(graph(body).symbols("small: uint8"))
        .with("N", 3)
        .with("log", 0)
        .given("A", [0; 4])
        .expect("log", [47])
        .check();
}

#[test]
fn a_long_choice_takes_the_first_alternative_that_holds() {
    let each = |line: fn(i32) -> String, separator| (0..200).map(line).collect::<Vec<_>>().join(separator);
    let branches =
        format!("if {} else {{ y[0] += 200 }}", each(|at| format!("K <= {at} {{ y[0] += {at} }}"), " elif "));
    let transitions = format!(
        "state {{}}\n{}\ngoto last\n{}\nlast: y[0] += 200",
        each(|at| format!("goto s{at} if K <= {at}"), "\n"),
        each(|at| format!("s{at}: y[0] += {at}\nstop"), "\n")
    );
    let cases = [branches, transitions].into_iter().flat_map(|body| {
        let source = format!("sdfg NAME(y: int32[1]) {{\nsymbol K: int64\n{body}\n}}");
        [0, 64, 137, 200]
            .map(|chosen| crate::harness::text(&source).with("K", chosen).given("y", [0]).expect("y", [chosen]))
    });
    crate::harness::check_all(cases);
}
