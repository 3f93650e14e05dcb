//! Control flow and order, in the forms that each release generates right code for.

use sdfg_ir::Generation::{self, One, Two};
use sdfg_tests::{Block, Graph, Region, State};

use crate::{items, json_of, of_type, payload, program, transitions, written};

fn states(count: usize) -> Region {
    (0..count).fold(Region::new(), |region, _| region.block(State::new()))
}

fn machine(body: Region, generation: Generation) -> Vec<String> {
    let json = written(&Graph::new("g").symbols("N").body(body), generation);
    assert_eq!(of_type(&json, "SDFGState").len(), items(&json["nodes"]).len());
    let mut found = transitions(&json);
    found.sort();
    found
}

#[test]
fn a_loop_becomes_a_guard_for_the_first_generation() {
    let found = machine(Block::count("i", "0", "N", State::new()).into(), One);
    assert_eq!(found, ["0 -> 1: i=0", "1 -> 2: i < N", "1 -> 4: not i < N", "2 -> 5", "3 -> 1: i=i + 1", "5 -> 3"]);
}

#[test]
fn a_flattened_block_lends_its_label_as_an_identifier() {
    let mut json = Graph::new("g").then(Block::count("i", "0", "4", State::new())).json();
    json["nodes"][0]["label"] = "1st pass".into();
    assert_eq!(json_of(&program(&json), One)["nodes"][0]["label"], "_1st_pass");
}

#[test]
fn a_break_leads_past_its_loop() {
    let found = machine(Block::repeat("", "N > 0", "", Block::Break).into(), One);
    assert_eq!(found, ["0 -> 1", "1 -> 2: N > 0", "1 -> 3: not N > 0", "2 -> 4", "4 -> 3"]);
}

#[test]
fn nothing_follows_branches_that_all_return() {
    let branches = Block::Conditional(vec![("N > 0", Block::Return.into()), ("", Block::Return.into())]);
    let found = machine(Region::from(branches).then(State::new()), One);
    assert_eq!(found, ["0 -> 1: N > 0", "0 -> 2: not N > 0", "2 -> 3"]);
}

#[test]
fn a_transition_without_a_condition_hides_no_other() {
    let first = states(3).transition(0, 1, "", "").transition(0, 2, "N > 0", "");
    assert_eq!(machine(first.clone(), One), ["0 -> 1: not N > 0", "0 -> 2: N > 0"]);
    assert_eq!(machine(first, Two), ["0 -> 1", "0 -> 2: N > 0"]);
    let last = |assignments| states(3).transition(0, 2, "N > 0", assignments).transition(0, 1, "", "");
    assert_eq!(machine(last("k = 1"), One), ["0 -> 1: not N > 0", "0 -> 2: N > 0; k=1"]);
    assert_eq!(machine(last(""), One), ["0 -> 1", "0 -> 2: N > 0"]);
}

#[test]
fn a_second_transition_between_two_blocks_takes_a_detour() {
    let twice = states(2).transition(0, 1, "N > 0", "k = 1").transition(0, 1, "N < 0", "k = 2");
    for generation in [One, Two] {
        assert_eq!(machine(twice.clone(), generation), ["0 -> 1: N > 0; k=1", "0 -> 2: N < 0", "2 -> 1: k=2"]);
    }
}

#[test]
fn an_inner_loop_ends_in_a_state_of_its_own_for_the_second_generation() {
    let outer = states(5).transition(0, 1, "", "i = 0").transition(1, 2, "i < N", "j = 0");
    let inner = outer.transition(2, 3, "j < N", "").transition(3, 2, "", "j = j + 1");
    let loops = inner.transition(2, 1, "j >= N", "i = i + 1").transition(1, 4, "i >= N", "");
    let [one, two] = [One, Two].map(|generation| machine(loops.clone(), generation));
    let only_in =
        |left: &[String], right: &[String]| Vec::from_iter(left.iter().filter(|it| !right.contains(it)).cloned());
    assert_eq!(only_in(&one, &two), ["2 -> 1: j >= N; i=i + 1"]);
    assert_eq!(only_in(&two, &one), ["2 -> 5: j >= N", "5 -> 1: i=i + 1"]);
}

#[test]
fn two_tasklets_are_joined_through_data_for_the_second_generation() {
    let mut state = State::new();
    let [first, second] = ["o = 1", "b = a"].map(|code| state.tasklet(code));
    state.edge(first, "o", second, "a", "t");
    state.connect(&[], &[], second, &["b: A[0]"]);
    let graph = Graph::new("g").version("1.0.2").data("A: int32[1]").transient("t: int32").then(state);
    let accessed = |generation| {
        let json = written(&graph, generation);
        Vec::from_iter(of_type(&json["nodes"][0], "AccessNode").iter().map(|node| node["label"].clone()))
    };
    assert_eq!(accessed(One), ["A"]);
    assert_eq!(accessed(Two), ["A", "t"]);
}

#[test]
fn what_waits_for_a_map_waits_for_data_in_the_first_generation() {
    let mut state = State::new();
    let (map, after) = (state.mapped("i = 0:4", &[], "o = i", &["o: A[i]"]), state.tasklet("pass"));
    state.edge(map.exit, "", after, "", "");
    let json = written(&Graph::new("g").data("A: int32[4]").then(state), One);
    let (nodes, edges) = (items(&json["nodes"][0]["nodes"]), items(&json["nodes"][0]["edges"]));
    let [between, exit, after] = [nodes.len() - 1, map.exit, after].map(|node| node.to_string());
    let joins = |from: &str, to: &str| edges.iter().any(|edge| edge["src"] == from && edge["dst"] == to);
    assert_eq!([joins(&exit, &between), joins(&between, &after), joins(&exit, &after)], [true, true, false]);
    let scalar = nodes.last().unwrap()["attributes"]["data"].as_str().unwrap();
    assert_eq!(json["attributes"]["_arrays"][scalar]["attributes"]["transient"], true);
}

#[test]
fn only_a_copy_keeps_its_second_subset_in_the_first_generation() {
    let mut state = State::of_tasklet(&["a: A[1] -> [0]"], "pass", &[]);
    state.copy("A[0:2] -> [2:4]", "B");
    let json = written(&Graph::new("g").data("A: int32[4], B: int32[4]").then(state), One);
    let kept = items(&json["nodes"][0]["edges"]).iter().map(|edge| payload(edge).get("other_subset").is_some());
    assert_eq!(kept.collect::<Vec<_>>(), [false, true]);
}
