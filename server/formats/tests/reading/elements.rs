//! What each element becomes.

use sdfg_ir::{
    BlockKind, DType, DataKind, DataRole, Expr, ExprKind, Lifetime, NodeId, NodeKind, Operation, Prim, Product,
    ScopeKind, Storage, listed,
};
use sdfg_tests::{Graph, Region, State};
use serde_json::{Value, json};

use crate::{edited, nodes, read_clean, read_json, sample, state};

fn with_data(descriptor: Value) -> Value {
    Graph::new("g").property("_arrays", json!({"D": descriptor})).json()
}

fn operation(class: &str, attributes: Value) -> Operation {
    let mut flow = State::new();
    flow.library(class, attributes);
    let program = read_clean(&Graph::new("g").then(flow).json());
    let NodeKind::Library(library) = &nodes(&program, 0)[0].kind else { panic!("{class}") };
    library.operation.clone()
}

#[test]
fn control_flow_and_dataflow_arrive_whole() {
    let program = read_clean(&sample().json());
    let body = &program[program.root].body;
    assert_eq!((body.start, body.transitions.len()), (Some(body.blocks[0]), 4));
    assert_eq!(body.transitions[0].assignments[0].1.to_string(), "N // 2");
    let BlockKind::Loop(repeated) = &program[body.blocks[1]].kind else { panic!() };
    assert_eq!((repeated.variable.as_deref(), repeated.condition.to_string()), (Some("t"), "t < k".into()));
    assert!(!repeated.inverted && repeated.update_before_condition);
    let BlockKind::Conditional(branches) = &program[body.blocks[2]].kind else { panic!() };
    assert_eq!(branches.iter().map(|branch| branch.condition.is_some()).collect::<Vec<_>>(), [true, false]);

    let map = nodes(&program, 0);
    assert_eq!(map[0].scope().unwrap().ranges.to_string(), "0:N");
    assert!(matches!(map[1].kind, NodeKind::Exit { entry } if entry == Some(NodeId::new(0))));
    let written = state(&program, 0).flow.edge_weights().find(|edge| edge.source_connector.as_deref() == Some("b"));
    assert_eq!(written.unwrap().memlet.wcr.as_ref().unwrap().to_string(), "lambda a, b: a + b");
    let NodeKind::Nested(nested) = &nodes(&program, 3)[0].kind else { panic!() };
    assert_eq!((&*program[nested.graph].name, nested.symbol_mapping["M"].to_string()), ("inner", "N - 1".into()));
}

#[test]
fn omitted_properties_have_daces_defaults() {
    let program = read_clean(&with_data(json!({"type": "Array", "attributes": {"shape": ["L", "M", 4]}})));
    let data = &program[program.root].data["D"];
    assert_eq!(
        (&data.dtype, &data.storage, &data.lifetime),
        (&Prim::Int32.into(), &Storage::Default, &Lifetime::Scope)
    );
    assert_eq!([listed(&data.strides), listed(&data.offset)], ["M * 4, 4, 1", "0, 0, 0"]);
    assert_eq!((data.total_size.to_string(), data.transient), ("L * (M * 4)".into(), false));

    let plain = Product { transpose_a: false, transpose_b: false, alpha: Expr::int(1), beta: Expr::int(0) };
    assert_eq!(operation("blas.nodes.matmul.MatMul", json!({})), Operation::MatMul(plain));
    assert_eq!(operation("linalg.nodes.cholesky.Cholesky", json!({})), Operation::Cholesky { lower: true });
}

#[test]
fn library_properties_are_numbers_however_they_are_written() {
    let gemv = operation("blas.nodes.gemv.Gemv", json!({"transA": true, "alpha": "(1-2j)", "beta": "$b", "n": null}));
    let alpha = ExprKind::Complex(1.0, -2.0, None).into();
    assert_eq!(gemv, Operation::Gemv(Product { transpose_a: true, transpose_b: false, alpha, beta: Expr::name("b") }));
    for spelling in ["-Infinity", "\"-inf\""] {
        let text = sample().json().to_string().replace("\"identity\":0", &format!("\"identity\":{spelling}"));
        let program = sdfg_formats::read(text.into()).program.unwrap();
        let NodeKind::Library(library) = &nodes(&program, 4)[0].kind else { panic!() };
        let Operation::Reduce { identity: Some(identity), axes, .. } = &library.operation else { panic!() };
        assert_eq!((identity.kind(), axes), (&ExprKind::Float(f64::NEG_INFINITY, None), &Some(vec![0])));
    }
}

#[test]
fn a_library_node_that_computes_something_else_is_not_taken_for_a_known_one() {
    assert_eq!(operation("blas.nodes.dot.Dot", json!({"conjugate": false})), Operation::Dot);
    assert_eq!(operation("blas.nodes.dot.Dot", json!({"conjugate": true})), Operation::Other);
    assert_eq!(operation("blas.nodes.dot.Dot", json!({"n": "4"})), Operation::Other);
    assert_eq!(operation("onnx.nodes.Gemm", json!({})), Operation::Other);
}

#[test]
fn structures_streams_and_compound_dtypes() {
    let vector = json!({"type": "vector", "dtype": "float32", "elements": "4"});
    let stream = json!({"type": "Stream", "attributes": {"dtype": vector, "shape": ["P"], "buffer_size": "8"}});
    let fields = json!({"type": "struct", "name": "S", "data": [["n", "int8"]], "length": []});
    let attributes = json!({"members": [["s", stream]], "dtype": {"type": "pointer", "dtype": fields}});
    let program = read_clean(&with_data(json!({"type": "StructureView", "attributes": attributes})));
    let graph = &program[program.root];
    assert_eq!((graph.data["D"].role, graph.data["D"].dtype.to_string()), (DataRole::View, "pointer(struct S)".into()));
    let member = graph.find_data("D.s").unwrap();
    assert_eq!(member.kind, DataKind::Stream { buffer_size: Expr::int(8) });
    assert_eq!(member.dtype.to_string(), "vector(float32, 4)");
}

#[test]
fn constants_are_literals_in_row_major_order() {
    let descriptor = json!({"type": "Array", "attributes": {"dtype": "complex128", "shape": ["2", "2"]}});
    let values = json!({"type": "ndarray", "data": [[1, -0.5], ["-3", "(1+2j)"]]});
    let program = read_clean(&Graph::new("g").property("constants_prop", json!({"c": [descriptor, values]})).json());
    let expected = [
        ExprKind::Int(1, None),
        ExprKind::Float(-0.5, None),
        ExprKind::Int(-3, None),
        ExprKind::Complex(1.0, 2.0, None),
    ];
    assert_eq!(program[program.root].constants["c"].values, expected.map(Expr::from));
}

#[test]
fn pipelines_and_consume_scopes() {
    let mut flow = State::new();
    let range = json!({"type": "Indices", "indices": ["k"]});
    flow.node("PipelineEntry", "p", json!({"params": ["i"], "range": range, "additional_iterators": {"m": 0}}));
    flow.node("ConsumeEntry", "c", json!({"pe_index": "p", "num_pes": "4"}));
    let program = read_clean(&Graph::new("g").then(flow).json());
    let [pipeline, consume] = [0, 1].map(|node| nodes(&program, 0)[node].scope().unwrap());
    let ScopeKind::Pipeline { init_size, drain_size, iterators } = &pipeline.kind else { panic!() };
    assert_eq!(listed([init_size, drain_size, &iterators["m"]]), "0, 1, 0");
    assert_eq!([pipeline.ranges.to_string(), consume.ranges.to_string()], ["k", "0:4"]);
    assert!(matches!(&consume.kind, ScopeKind::Consume { condition: None, chunk_size } if *chunk_size == Expr::int(1)));
}

#[test]
fn the_only_source_starts_and_otherwise_the_declared_block() {
    let start = |edges: &[(usize, usize)], declared: Value| {
        let blocks = Region::new().block(State::new()).block(State::new());
        let region = edges.iter().fold(blocks, |region, (from, to)| region.transition(*from, *to, "1", ""));
        let program = read_clean(&edited(Graph::new("g").body(region).json(), "/start_block", Some(declared)));
        let body = &program[program.root].body;
        assert!(body.transitions.iter().all(|transition| transition.condition.is_none()));
        body.blocks.iter().position(|block| Some(*block) == body.start)
    };
    assert_eq!(start(&[(1, 0)], json!(0)), Some(1));
    assert_eq!(start(&[(1, 0), (0, 1)], json!(1)), Some(1));
    assert_eq!(start(&[], Value::Null), None);
}

#[test]
fn what_is_unknown_is_kept_for_a_warning_at_most() {
    let mut flow = State::new();
    flow.node("Teleport", "t", json!({"speed": [1, 2], "guid": "0"}));
    let graph = Graph::new("g").data("A: posit16[4]").set("A", "storage", "NPU_Local").set("A", "banks", 3).then(flow);
    let reading = read_json(&graph.json());
    assert_eq!(reading.diagnostics.iter().map(|found| found.rule.code).collect::<Vec<_>>(), ["not-understood"; 3]);
    let program = reading.program.unwrap();
    let (data, node) = (&program[program.root].data["A"], nodes(&program, 0)[0]);
    assert_eq!((&data.dtype, data.storage.name()), (&DType::Unknown("posit16".into()), "NPU_Local"));
    assert_eq!(data.extras, [("banks".into(), "3".into())]);
    assert!(matches!(&node.kind, NodeKind::Unknown(name) if name == "Teleport"));
    assert_eq!(node.extras, [("speed".into(), "[1,2]".into())]);
}

#[test]
fn a_position_may_be_written_with_a_point() {
    let json = edited(sample().json(), "/nodes/1/id", Some(json!(1.0)));
    let program = read_clean(&edited(json, "/edges/0/dst", Some(json!(1.0))));
    let body = &program[program.root].body;
    assert_eq!(body.transitions[0].destination, body.blocks[1]);
}

#[test]
fn history_is_not_read() {
    let graph = sample().property("orig_sdfg", json!({"type": "SDFG", "nodes": 1})).data("orig_sdfg: int8[2]");
    let program = read_clean(&graph.json());
    assert_eq!((program.graphs.len(), program[program.root].extras.len()), (2, 0));
    assert_eq!(program[program.root].data["orig_sdfg"].dtype, Prim::Int8.into());
}

#[test]
fn the_order_of_keys_leaves_no_trace() {
    fn reversed(json: &Value, is_table_of_names: bool) -> Value {
        match json {
            Value::Array(items) => items.iter().map(|item| reversed(item, false)).collect(),
            Value::Object(members) => {
                let member = |(key, value): (&String, _)| (key.clone(), reversed(value, key == "_arrays"));
                if is_table_of_names {
                    members.iter().map(member).collect()
                } else {
                    members.iter().rev().map(member).collect()
                }
            }
            _ => json.clone(),
        }
    }
    let without_origins = |json: &Value| {
        let printed = format!("{:?}", read_clean(json));
        printed.split("Origin(").map(|piece| piece.trim_start_matches(char::is_numeric)).collect::<String>()
    };
    let json = sample().set("A", "first", 1).set("A", "second", 2).json();
    assert_eq!(without_origins(&json), without_origins(&reversed(&json, false)));
}

#[test]
fn each_unknown_storage_is_reported_once() {
    let arrays = [("A", "NPU_Local"), ("B", "NPU_Local"), ("C", "NPU_Global")];
    let graph = arrays.iter().fold(Graph::new("g"), |graph, (name, storage)| {
        graph.data(&format!("{name}: float64[4]")).set(name, "storage", *storage)
    });
    let reading = read_json(&graph.then(State::new()).json());
    let messages: Vec<_> = reading.diagnostics.iter().map(|found| found.message.as_str()).collect();
    assert_eq!(messages, ["`NPU_Local` is not a known storage", "`NPU_Global` is not a known storage"]);
    let program = reading.program.unwrap();
    assert_eq!(program[program.root].data["B"].storage.name(), "NPU_Local");
}
