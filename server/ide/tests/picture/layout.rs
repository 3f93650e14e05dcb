//! What holds of every layout.

use sdfg_ide::picture::{Kind, Picture, View};
use sdfg_tests::{Graph, Region, State};

use crate::drawn::{self, Area, Drawn};
use crate::random::{Counts, Maker};
use crate::{labelled, picture};

fn whole(text: &str) -> Picture {
    picture(text, &View { expands_all: true, is_interactive: true, ..View::default() })
}

/// `is_sound`: no edge bypasses the entry or the exit of a map.
fn assert_tidy(picture: &Picture, is_sound: bool, case: &str) {
    let all = drawn::read(picture);
    let mut ids: Vec<_> = all.iter().map(|it| &it.id).collect();
    ids.sort();
    assert!(ids.is_sorted_by(|one, other| one < other), "{case}: an id is given twice");
    let page = Area { least: [0.0; 2], most: [picture.width as f64, picture.height as f64] };
    assert!(page.holds(all[0].area.unwrap()), "{case}");
    let mut families: Vec<Vec<&Drawn>> = vec![Vec::new(); all.len()];
    all[1..].iter().for_each(|member| families[member.parent.unwrap()].push(member));
    for (parent, members) in all.iter().zip(families) {
        for (at, one) in members.iter().enumerate() {
            let mut parts = one.area.into_iter().chain(one.course.iter().copied().map(Area::at));
            assert!(parts.all(|part| parent.area.unwrap().holds(part)), "{case}: {one:?} leaves {parent:?}");
            for (other, area) in members.iter().filter_map(|other| Some((other, other.area?))) {
                let is_same = std::ptr::eq(members[at], *other);
                assert!(is_same || one.area.is_none_or(|own| !own.meets(area)), "{case}: {one:?} is on {other:?}");
                let crosses = is_sound && !is_same && one.course.iter().any(|&point| area.meets(Area::at(point)));
                assert!(!crosses, "{case}: {one:?} runs through {other:?}");
            }
        }
    }
    for edge in all.iter().filter(|it| !it.course.is_empty()) {
        for end in [edge.course[0], *edge.course.last().unwrap()].map(Area::at) {
            let touches = |it: &Drawn| it.area.is_some_and(|area| area.holds(end) && !area.meets(end));
            let is_in_map = all.iter().any(|it| it.classes[1] == "map" && it.area.unwrap().holds(end));
            let is_held = is_in_map || all.iter().any(|it| it.course.is_empty() && touches(it));
            assert!(is_held, "{case}: {edge:?} ends in the air");
        }
    }
}

fn counts(picture: &Picture) -> Counts {
    let count = |kind| picture.elements.iter().filter(|element| element.kind == kind).count();
    let [states, accesses, tasklets, maps, memlets, transitions] =
        [Kind::State, Kind::Access, Kind::Tasklet, Kind::Map, Kind::Memlet, Kind::Transition].map(count);
    Counts { states, accesses, tasklets, maps, memlets, transitions }
}

#[test]
fn random_graphs_are_drawn_whole_and_tidy() {
    for (seed, is_wrong) in (0..40).flat_map(|seed| [(seed, false), (seed, true)]) {
        let (mut maker, case) = (Maker::new(seed, is_wrong), format!("seed {seed}, wrong: {is_wrong}"));
        let text = maker.graph(2).text();
        let picture = whole(&text);
        assert_eq!(counts(&picture), maker.counts, "{case}");
        assert_tidy(&picture, !is_wrong, &case);
        assert!(picture == whole(&text), "{case}: a second picture differs");
    }
}

#[test]
fn any_boxes_may_be_collapsed() {
    for (seed, is_wrong) in (100..120).flat_map(|seed| [(seed, false), (seed, true)]) {
        let (text, mut rng) = (Maker::new(seed, is_wrong).graph(2).text(), fastrand::Rng::with_seed(seed));
        let collapse = whole(&text).elements.into_iter().map(|it| it.id).filter(|_| rng.u8(..4) == 0).collect();
        let picture = picture(&text, &View { expands_all: true, collapse, ..View::default() });
        assert_tidy(&picture, !is_wrong, &format!("seed {seed}, wrong: {is_wrong}"));
    }
}

#[test]
fn the_mistakes_of_every_rule_are_drawn() {
    for case in sdfg_tests::cases::all() {
        let snapshot = sdfg_ide::Snapshot::new(case.text.as_str().into());
        let Some(picture) = snapshot.picture(&View::default()) else { continue };
        assert_tidy(&picture, false, &case.name);
        let worst = snapshot.diagnostics().iter().map(|found| found.severity).min();
        let marked = picture.elements.iter().filter_map(|element| element.severity).min();
        assert_eq!(marked, worst.filter(|&it| it != sdfg_ir::Severity::Hint), "{}", case.name);
    }
}

#[test]
fn an_entry_without_an_exit_and_an_exit_without_an_entry_are_drawn() {
    let mut json = Graph::new("g")
        .symbols("N")
        .data("A: float64[N]")
        .then(State::of_map("i = 0:N", &[], "a = 1", &["a: A[i]"]))
        .json();
    for node in json["nodes"][0]["nodes"].as_array_mut().unwrap() {
        (node["scope_entry"], node["scope_exit"]) = Default::default();
        if node["type"] == "MapExit" {
            node["label"] = "other".into();
            node["attributes"]["label"] = "other".into();
        }
    }
    let picture = whole(&json.to_string());
    assert_tidy(&picture, true, "");
    assert_eq!(labelled(&picture, "exit other").kind, Kind::Unknown);
    assert_eq!(counts(&picture), Counts { states: 1, accesses: 1, tasklets: 1, maps: 1, memlets: 3, transitions: 0 });
}

#[test]
fn an_edge_to_a_missing_node_marks_its_state() {
    let mut json = Graph::new("g").data("A: float64[1]").then(State::of_tasklet(&[], "a = 1", &["a: A[0]"])).json();
    json["nodes"][0]["edges"][0]["dst"] = "99".into();
    let picture = whole(&json.to_string());
    assert_tidy(&picture, true, "");
    assert_eq!(counts(&picture), Counts { states: 1, accesses: 1, tasklets: 1, ..Counts::default() });
    assert_eq!(picture.elements[1].severity, Some(sdfg_ir::Severity::Error));
}

#[test]
fn control_flows_down_and_only_a_back_edge_up() {
    let text = "sdfg f(A: float64[1]) {
      set k = 0
      again: A[0] = 1
      A[0] = 2
      goto again if k < 9 set k = k + 1
      A[0] = 3
    }";
    let picture = whole(text);
    let upward =
        drawn::read(&picture).into_iter().filter(|it| it.course.last().is_some_and(|end| end[1] < it.course[0][1]));
    assert_eq!(upward.map(|edge| edge.lines).collect::<Vec<_>>(), [["if k < 9", "k = k + 1"]]);
}

#[test]
fn edges_that_need_not_cross_do_not() {
    let (mut state, width) = (State::new(), 6);
    let [upper, lower] = [(); 2].map(|()| (0..width).map(|_| state.access("A")).collect::<Vec<_>>());
    // A zigzag, through its nodes in a shuffled order.
    let shuffled = |at: usize| (at * 5 + 2) % width;
    for at in [3, 0, 5, 1, 4, 2] {
        state.edge(upper[shuffled(at)], "", lower[at * 7 % width], "", "");
        if at > 0 {
            state.edge(upper[shuffled(at)], "", lower[(at - 1) * 7 % width], "", "");
        }
    }
    let all = drawn::read(&whole(&Graph::new("g").data("A: float64[1]").then(state).text()));
    let mut ends: Vec<_> = all.iter().filter_map(|it| Some([it.course.first()?[0], it.course.last()?[0]])).collect();
    ends.sort_by(|one, other| one[0].total_cmp(&other[0]));
    assert!(ends.len() == 11 && ends.is_sorted_by_key(|ends| ends[1]), "{ends:?}");
}

/// Through every layer, its edges would take room and time with the square of its length.
#[test]
fn the_longest_of_many_edges_go_around_the_side() {
    let ladder = |length: usize| {
        let chain = (0..=length).fold(Region::new(), |region, _| region.then(State::new()));
        let region =
            (0..length).fold(chain, |region, at| region.transition(at, length, "N > 1", "").transition(at, 0, "", ""));
        whole(&Graph::new("g").symbols("N").body(region).text())
    };
    let (short, long) = (ladder(100), ladder(1000));
    assert_tidy(&short, true, "");
    assert_eq!(counts(&long).transitions, 3000);
    assert!(long.svg.len() < 15 * short.svg.len(), "{} and {} bytes", short.svg.len(), long.svg.len());
}

/// Readers cap other nesting, but JSON lists the maps of a state side by side.
#[test]
fn maps_may_nest_to_any_depth() {
    let mut state = State::new();
    let maps: Vec<_> = (0..1500).map(|at| state.map(&format!("i{at} = 0:2"))).collect();
    let tasklet = state.tasklet("a = 1");
    state.connect(&maps, &[], tasklet, &["a: A[0]"]);
    let picture = whole(&Graph::new("g").data("A: float64[1]").then(state).text());
    assert_eq!((counts(&picture).maps, counts(&picture).memlets), (1500, 3001));
}
