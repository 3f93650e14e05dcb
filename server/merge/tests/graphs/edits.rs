//! Prints a file, edits the text as a user would, and merges it.

use fastrand::Rng;
use sdfg_formats::{read, read_with_metadata};
use sdfg_ir::Generation;
use sdfg_merge::{canonical, difference, merge};
use sdfg_text::{Style, print};
use serde_json::{Value, json};

use crate::json::{annotated, changes, for_each_object, guids, lost_guids, parsed, program, shuffled};
use crate::random::{Recipe, seeds};
use crate::text::{as_json, from_text};

const SMOOTH: &str = "\
sdfg smooth(A: float64[N], y: float64[N]) {
  symbol T: int64
  transient tmp, half_7: float64[N]
  for t in 0:T {
    state {
      map i in 1:N - 1 { tmp[i] = (A[i - 1] + A[i + 1]) / 3 }
      map i in 0:N { half_7[i] = 0.5 * tmp[i] }
    }
  }
  y := 2 * A + half_7
  y[0] = 1
}";

/// As a DaCe saved it, with a property that `sdfg` does not know.
fn saved(text: &str, generation: Generation) -> Value {
    let text = if generation == Generation::One { format!("dace 1\n{text}") } else { text.into() };
    let mut json = annotated(as_json(&text, generation));
    for_each_object(&mut json, &mut |element| {
        if element.get("type").is_some_and(|class| class == "Array") {
            element["attributes"]["of_a_fork"] = json!({"kept": [1, 2]});
        }
    });
    json
}

fn smooth() -> [Value; 2] {
    [Generation::One, Generation::Two].map(|generation| saved(SMOOTH, generation))
}

fn printed(base: &str, style: Style) -> String {
    let reading = if style == Style::Metadata { read_with_metadata(base.into()) } else { read(base.into()) };
    print(&reading.program.unwrap(), style)
}

fn edited_in(style: Style, base: &Value, from: &str, to: &str) -> Value {
    let text = printed(&base.to_string(), style);
    assert!(text.contains(from), "no `{from}` in\n{text}");
    let edit = from_text(&text.replace(from, to));
    let merged = parsed(&merge(base.to_string().into(), &edit, None).unwrap());
    if style != Style::Metadata {
        assert_eq!(difference(&program(&merged), &edit), None);
    }
    merged
}

fn edited(base: &Value, from: &str, to: &str) -> Value {
    edited_in(Style::Plain, base, from, to)
}

/// Each as the class of its element and the key there, such as `Memlet.subset`.
fn changed_properties(base: &Value, merged: &Value) -> Vec<String> {
    let property = |pointer: &String| {
        let mut cuts = pointer.rmatch_indices('/').map(|(cut, _)| pointer.split_at(cut));
        let is_element = |at: &str| base.pointer(at).is_some_and(|it| it["attributes"].get("guid").is_some());
        let (element, below) = cuts.find(|(element, _)| is_element(element)).unwrap();
        let key = below.trim_start_matches("/attributes").split('/').nth(1).unwrap();
        format!("{}.{key}", base.pointer(element).unwrap()["type"].as_str().unwrap())
    };
    let mut properties: Vec<_> = changes(base, merged).iter().map(property).collect();
    properties.sort();
    properties.dedup();
    properties
}

#[test]
fn text_without_an_edit_gives_the_same_bytes() {
    for base in seeds(6).map(|seed| annotated(Recipe::of(seed).json())).chain(smooth()) {
        let base = format!("{base:#}");
        let arranged = print(&canonical(&read(base.as_str().into()).program.unwrap()), Style::Plain);
        let texts = [Style::Plain, Style::Metadata, Style::Explicit].map(|style| printed(&base, style));
        for text in texts.into_iter().chain([arranged]) {
            assert!(merge(base.as_str().into(), &from_text(&text), None).unwrap() == base, "{text}");
        }
    }
}

#[test]
fn a_changed_value_changes_one_value() {
    for base in smooth() {
        for (from, to, property) in [
            ("0:T", "0:T - 1", "LoopRegion.loop_condition"),
            ("/ 3", "/ 4", "Tasklet.code"),
            ("2 * A", "3 * A", "Tasklet.code"),
            ("1:N - 1 {", "1:N - 1 @Sequential {", "MapEntry.schedule"),
            ("y: float64[N]", "y: float64[N] @CPU_Pinned", "Array.storage"),
        ] {
            let merged = edited(&base, from, to);
            assert_eq!(changed_properties(&base, &merged), [property]);
            assert_eq!(changes(&base, &merged).len(), 1, "{to}");
        }
    }
}

#[test]
fn text_that_keeps_metadata_is_edited_alike() {
    for base in smooth() {
        assert_eq!(changed_properties(&base, &edited_in(Style::Metadata, &base, "/ 3", "/ 4")), ["Tasklet.code"]);
    }
}

#[test]
fn a_changed_map_bound_reaches_the_memlets_around_it() {
    for base in smooth() {
        assert_eq!(
            changed_properties(&base, &edited(&base, "1:N - 1 {", "2:N - 1 {")),
            ["MapEntry.label", "MapEntry.range", "MapExit.label", "Memlet.subset", "Memlet.volume"]
        );
    }
}

#[test]
fn the_subsets_that_viewers_show_follow_their_memlet() {
    let mut base = saved("sdfg g(A: float64[N], y: float64[N]) { y[0] = A[1] }", Generation::Two);
    let shown = |base: &mut Value| {
        for_each_object(base, &mut |memlet| {
            if memlet.get("data").is_some_and(|data| data == "A") && memlet.get("subset").is_some() {
                (memlet["is_data_src"], memlet["dst_subset"]) = (true.into(), Value::Null);
                memlet["src_subset"] = memlet["subset"].clone();
            }
        })
    };
    shown(&mut base);
    let merged = edited(&base, "A[1]", "A[2]");
    let mut expected = merged.clone();
    shown(&mut expected);
    assert_eq!(changes(&merged, &expected), [""; 0]);
}

#[test]
fn a_new_statement_only_adds_and_its_removal_takes_it_back() {
    for base in smooth() {
        let merged = edited(&base, "0.5 * tmp[i] }", "0.5 * tmp[i] }\ny[1] = half_7[1]");
        assert_eq!((lost_guids(&base, &merged), guids(&merged).len() - guids(&base).len()), (0, 4));
        assert_eq!(changes(&base, &edited(&merged, "y[1] = half_7[1]", "")), [""; 0]);
    }
}

#[test]
fn a_removed_statement_takes_only_its_own_elements() {
    for base in smooth() {
        let merged = edited(&base, "y[0] = 1", "");
        // A transition, and a state with a tasklet, a memlet and an access node.
        assert_eq!((lost_guids(&base, &merged), guids(&base).len() - guids(&merged).len()), (5, 5));
        assert_eq!(merged["nodes"].as_array().unwrap()[..], base["nodes"].as_array().unwrap()[..2]);
    }
}

#[test]
fn renamed_data_changes_only_in_name() {
    for base in smooth() {
        for (from, to) in [("tmp", "mean"), ("tmp", "mean_1"), ("half_7", "half"), ("half_7", "part_1")] {
            let expected = base.to_string().replace(&format!("\"{from}\""), &format!("\"{to}\""));
            assert_eq!(changes(&parsed(&expected), &edited(&base, from, to)), [""; 0], "{to}");
        }
    }
    let unused = saved("sdfg g(first: int32, other: float32) {}", Generation::Two);
    assert_eq!(edited(&unused, "first", "second").to_string(), unused.to_string().replace("first", "second"));
}

#[test]
fn a_typed_name_counts_even_if_it_looks_generated() {
    let text = "sdfg g(y: float64[2]) { state { tasklet cpp () -> (b = y[0]) \"b = 1;\"; y[1] = 2 } }";
    let base = saved(text, Generation::Two);
    let labelled = edited(&base, "state {", "state step_2 {");
    assert_eq!(changed_properties(&base, &labelled), ["SDFGState.label"]);
    assert_eq!(labelled["nodes"][0]["label"], "step_2");
    let spelled = edited(&base, "y[1] = 2", "tasklet () -> (second = y[1]) \"second = 2\"");
    assert!(spelled.to_string().contains("\"second = 2\""));
    assert_eq!(lost_guids(&base, &spelled), 0);
}

#[test]
fn a_renamed_symbol_moves_nothing() {
    let text = "sdfg g(A: float64[9, 9], y: float64[9]) {
        set step = 0, other = 1
        guard: state {}
        goto done if not step < 9
        dataflow { y'1[0] = A'a[step, 0]; y'2[0] = A'b[step, 1]; y'3[0] = A'c[0, step] }
        goto guard set step = step + 1
        done: y[0] = step
    }";
    let ends = |mut json: Value| {
        let mut found = Vec::new();
        for_each_object(&mut json, &mut |it| {
            found.extend(["src", "dst", "guid"].iter().filter_map(|key| it.get(key).cloned()))
        });
        found
    };
    let mut base = annotated(as_json(text, Generation::Two));
    for seed in seeds(8) {
        base = shuffled(base, &mut Rng::with_seed(seed));
        assert_eq!(ends(edited(&base, "step", "turn")), ends(base.clone()), "seed {seed}");
    }
}

#[test]
fn an_assumption_is_kept_though_no_expression_says_it() {
    for base in smooth() {
        let assumed = edited(&base, "symbol T: int64", "symbol T: int64 @positive");
        assert_eq!(changed_properties(&base, &assumed), ["SDFG._meta_assumptions"]);
        assert_eq!(changes(&base, &edited(&assumed, " @positive", "")), [""; 0]);
    }
}

#[test]
fn an_edit_elsewhere_leaves_a_wrong_symbol_mapping_alone() {
    let text = "sdfg g(y: float64[N]) { y[0] = 7; nested { symbol unused: int32; y[1] = 1 } }";
    let mut base = saved(text, Generation::Two);
    let node = base["nodes"][1]["nodes"].as_array_mut().unwrap().iter_mut().find(|node| node["type"] == "NestedSDFG");
    node.unwrap()["attributes"]["symbol_mapping"] = json!({"N": "$N"});
    assert_eq!(changed_properties(&base, &edited(&base, "7", "8")), ["Tasklet.code"]);
}

#[test]
fn what_dace_gets_wrong_may_stay_but_not_be_added() {
    let text = "sdfg g(y: float64[9]) { y[0] = 7; copy y[0:4] -> y[4:8] }";
    let mut base = saved(text, Generation::Two);
    let overlapping = printed(&base.to_string(), Style::Plain).replace("4:8", "1:5");
    let errors = merge(base.to_string().into(), &from_text(&overlapping), None).unwrap_err();
    assert!(errors[0].message.contains("overlap"), "{errors:?}");

    let range = &mut base["nodes"][1]["edges"][0]["attributes"]["data"]["attributes"]["other_subset"]["ranges"][0];
    (range["start"], range["end"]) = ("1".into(), "4".into());
    assert_eq!(changed_properties(&base, &edited(&base, "7", "8")), ["Tasklet.code"]);
}

#[test]
fn transitions_between_states_that_all_changed_keep_their_ends() {
    let mut base = saved("sdfg g(y: float64[9]) { y[0] = 7; y[1] = 7 * y[0]; y[2] = 7 - y[1] }", Generation::Two);
    base["edges"].as_array_mut().unwrap().reverse();
    assert_eq!(changed_properties(&base, &edited(&base, "7", "8")), ["Tasklet.code"]);
}

#[test]
fn a_renamed_symbol_is_left_in_no_volume() {
    let text = "sdfg g(y: float64[9]) { symbol COUNT: int64; tasklet () -> (b = y) \"b[COUNT] = 1\" }";
    let mut base = saved(text, Generation::Two);
    base["nodes"][0]["edges"][0]["attributes"]["data"]["attributes"]["volume"] = "COUNT".into();
    assert!(!edited(&base, "COUNT", "LAST").to_string().contains("COUNT"));
    assert_eq!(changed_properties(&base, &edited(&base, "= 1", "= 2")), ["Tasklet.code"]);
}

#[test]
fn the_transitions_of_a_loop_of_states_keep_their_identity() {
    let text = "sdfg g(y: float64[9]) {
        set k = 0
        guard: state {}
        goto done if not k < 9
        y[k] = 1
        goto guard set k = k + 1
        done: y[0] = 2
    }";
    let base = annotated(as_json(text, Generation::Two));
    let merged = parsed(&merge(base.to_string().into(), &from_text(&text.replace("= 2", "= 3")), None).unwrap());
    assert_eq!(changed_properties(&base, &merged), ["Tasklet.code"]);
}
