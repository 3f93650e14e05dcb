//! The nodes and edges that statements stand for.

use sdfg_ir::*;

use crate::{edges, program, reading, with_head};

#[test]
fn a_map_gets_the_memlets_that_cover_its_body() {
    assert_eq!(
        edges("map i in 1:N - 1 { B[i] = A[i - 1] + A[i + 1] }"),
        [
            "<__out = __in1 + __in2> -> exit: B[i]",
            "A#3 -> map(1:N - 1): A[0:N]",
            "exit -> B#4: B[1:N - 1]",
            "map(1:N - 1) -> <__out = __in1 + __in2>: A[i + 1]",
            "map(1:N - 1) -> <__out = __in1 + __in2>: A[i - 1]",
        ]
    );
}

#[test]
fn an_index_that_reads_data_passes_the_array_whole() {
    assert_eq!(
        edges("s += A[at[0]]"),
        [
            "<__out = __in2[__in1]> -> s#3: s[0] lambda a, b: a + b",
            "A#2 -> <__out = __in2[__in1]>: A[0:N]",
            "at#1 -> <__out = __in2[__in1]>: at[0]",
        ]
    );
}

#[test]
fn a_write_waits_for_earlier_reads_in_a_state_only() {
    let waits = |keyword| edges(&format!("{keyword} {{ B[0] = A[0]; A[0] = 1 }}")).iter().any(|it| !it.contains(':'));
    assert!(waits("state"));
    assert!(!waits("dataflow"));
}

#[test]
fn a_value_that_overlaps_its_target_goes_through_a_transient() {
    let transients = |body| {
        let program = program(&with_head(body));
        program[program.root].data.values().filter(|data| data.transient).count()
    };
    assert_eq!(transients("A[1:] = A[:N - 1] + 1"), 1);
    assert_eq!(transients("A[1:] = A[1:] + 1"), 0);
    assert_eq!(transients("C = C @ C"), 1);
    assert_eq!(transients("view v: float64[N - 1]\nstate { bind v <- A[0:N - 1]; A[1:N] = v }"), 2);
    assert_eq!(transients("view v: float64[N - 1]\nstate { v = A[0:N - 1]; bind v -> A[1:N] }"), 2);
    assert_eq!(transients("view v: float64[N]\nstate { bind v <- A; B = v }"), 1);
    assert_eq!(transients("A := 2 * A + B * B"), 2);
}

#[test]
fn ranges_broadcast_from_the_right() {
    let found = edges("C = A[:, None] * B");
    assert!(found.contains(&"map(0:N, 0:N) -> <__out = __in1 * __in2>: A[__i0]".to_owned()), "{found:?}");
    assert!(found.contains(&"map(0:N, 0:N) -> <__out = __in1 * __in2>: B[__i1]".to_owned()), "{found:?}");
}

#[test]
fn a_cast_is_daces() {
    assert_eq!(edges("s = float32(2)"), ["<__out = dace.float32(2)> -> s#1: s[0]"]);
}

#[test]
fn a_call_solves_the_callees_symbols() {
    let program = program(&("sdfg f(x: float64[K]) { x = 0 }\n".to_owned() + &with_head("call f(C[1:, 0])")));
    let (_, state) = program.states(program.root).next().unwrap();
    let mut nodes = state.flow.node_weights();
    let nested = nodes.find_map(|node| if let NodeKind::Nested(it) = &node.kind { Some(it) } else { None }).unwrap();
    assert_eq!(nested.symbol_mapping["K"].to_string(), "N - 1");
    let stride = &program[nested.graph].data["x"].strides[0];
    assert_eq!(nested.symbol_mapping[stride.as_name().unwrap()].to_string(), "N");
}

#[test]
fn a_scalar_argument_keeps_its_value_while_its_array_is_written() {
    let text = "sdfg f(p: float64, x: float64[K]) { x = x / p }\n".to_owned() + &with_head("call f(A[0], A)");
    let program = program(&text);
    let (_, state) = program.states(program.root).next().unwrap();
    let passed = state.flow.edge_weights().find(|edge| edge.destination_connector.as_deref() == Some("p")).unwrap();
    assert!(program[program.root].data[passed.memlet.data.as_ref().unwrap()].transient);
}

#[test]
fn an_untyped_let_holds_its_value() {
    let data = |body| {
        let program = program(&with_head(body));
        program[program.root].data["t"].clone()
    };
    assert_eq!(data("let t = -(A[0] > 0)").dtype, Prim::Int64.into());
    assert!(data("let t = A @ B").is_scalar());
}

#[test]
fn a_product_gets_packed_operands() {
    let found = edges("s = A[0:4:2] @ B[0:2]");
    assert!(found.iter().any(|edge| edge.ends_with("MatMul: __tmp0[0:2]")), "{found:?}");
}

#[test]
fn a_size_with_the_least_integer_is_solved() {
    let callee = "sdfg f(x: float64[K - 9223372036854775807 - 1]) {}\n".to_owned();
    assert!(reading(&(callee + &with_head("call f(A)"))).program.is_some());
}
