use sdfg_ir::*;

use crate::{edges, program, with_head};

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
