//! Where DaCe's releases differ.

use sdfg_ir::{Binding, DataRole, Generation, NodeId, NodeKind, Operation, Prim};
use sdfg_tests::{Graph, State};
use serde_json::{Value, json};

use crate::{edited, nodes, read_clean, read_json, state};

/// The binding of an inner `x` to a subset of `A[N]`, and the codes of the diagnostics.
fn binding(version: &str, inner_shape: &str, subset: &str) -> (Binding, Vec<&'static str>) {
    let mut flow = State::new();
    let nested = flow.nested(&Graph::new("inner").data(&format!("x: float64[{inner_shape}]")), "M = N");
    flow.connect(&[], &[&format!("x: A[{subset}]")], nested, &[]);
    let reading = read_json(&Graph::new("outer").version(version).data("A: float64[N]").then(flow).json());
    let program = reading.program.unwrap();
    let NodeKind::Nested(nested) = &nodes(&program, 0)[0].kind else { panic!() };
    (nested.binding, reading.diagnostics.iter().map(|found| found.rule.code).collect())
}

#[test]
fn a_known_stamp_decides_the_binding() {
    for version in ["0.16.1", "1.0.2", "2.0.0a3"] {
        assert_eq!(binding(version, "M", "2:N"), (Binding::Window, vec![]));
    }
    assert_eq!(binding("2.0.0b2", "M", "2:N"), (Binding::Whole, vec![]));
}

#[test]
fn under_another_stamp_the_descriptors_decide() {
    for version in ["2.0.0a7", "2.1.0", "43!2026.01.21"] {
        assert_eq!(binding(version, "M - 2", "2:N"), (Binding::Window, vec![]));
        assert_eq!(binding(version, "M", "0:N"), (Binding::Whole, vec![]));
        assert_eq!(binding(version, "M", "2:N"), (Binding::Whole, vec!["ambiguous-offset"]));
    }
}

#[test]
fn syntax_decides_the_generation_only_where_the_stamp_cannot() {
    for (stamp, shape, expected) in [
        (json!("1.0.0"), "$N", Generation::One),
        (json!("2.0.0a3"), "N", Generation::Two),
        (json!("43!2026.01.21"), "N", Generation::One),
        (json!("43!2026.01.21"), "$N", Generation::Two),
        (Value::Null, "N", Generation::One),
    ] {
        let graph = Graph::new("g").data(&format!("A: float64[{shape}]")).json();
        let program = read_clean(&edited(graph, "/dace_version", Some(stamp)));
        assert_eq!((program.generation, program[program.root].data["A"].shape[0].to_string()), (expected, "N".into()));
    }
}

#[test]
fn the_forms_of_old_releases_are_read() {
    let range = json!({"type": "subsets.Range", "ranges": [
        {"start": 0, "end": {"main": "Min(N, 8) - 1", "approx": "7"}, "step": 1, "tile": 1},
    ]});
    let memlet = json!({"type": "Memlet", "attributes": {"data": "V", "subset": range, "num_accesses": -1}});
    let flow = json!({"type": "SDFGState", "label": "s", "nodes": [
        {"type": "MapExit", "attributes": {"in_connectors": ["IN_1"]}},
        {"type": "MapEntry", "attributes": {"params": ["i"], "range": range}, "scope_exits": ["0"]},
        {"type": "Reduce", "attributes": {"wcr": "lambda a, b: a * b"}},
    ], "edges": [{"src": 1, "dst": 0, "attributes": {"data": memlet}}]});
    let program = read_clean(&json!({
        "type": "SDFG", "nodes": [flow, {"type": "SDFGState", "nodes": [], "edges": []}], "edges": [], "start_state": 1,
        "undefined_symbols": [["N", {"type": "Scalar", "attributes": {"dtype": "uint32"}}]],
        "attributes": {
            "name": "old", "global_code": {"string_data": "int g;", "language": "Language.CPP"},
            "_arrays": {"V": {"type": "View", "attributes": {"shape": ["N"], "location": ""}}},
        },
    }));
    let graph = &program[program.root];
    assert_eq!((graph.data["V"].role, &graph.symbols["N"].dtype), (DataRole::View, &Prim::UInt32.into()));
    assert_eq!((&*graph.global_code["frame"].text, graph.body.start), ("int g;", Some(graph.body.blocks[1])));
    let found = nodes(&program, 0);
    assert!(matches!(found[0].kind, NodeKind::Exit { entry } if entry == Some(NodeId::new(1))));
    assert_eq!(found[0].inputs["IN_1"], None);
    assert!(matches!(&found[2].kind, NodeKind::Library(node) if matches!(node.operation, Operation::Reduce { .. })));
    let memlet = &state(&program, 0).flow.edge_weights().next().unwrap().memlet;
    assert_eq!((memlet.dynamic, &memlet.volume), (true, &None));
    assert_eq!(memlet.subset.as_ref().unwrap().0[0].last.to_string(), "Min(N, 8) - 1");
}
