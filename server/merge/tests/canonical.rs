//! The canonical text of graphs that were built in different ways.

use sdfg_text::Style;

fn canonical(body: &str) -> String {
    let text = format!("sdfg g(A: float64[N], B: float64[N], C: float64[N]) {{\n{body}\n}}");
    let reading = sdfg_text::read(&sdfg_syntax::Tree::parse(text.into()));
    assert!(reading.diagnostics.is_empty(), "{body}");
    sdfg_text::print(&sdfg_merge::canonical(&reading.program.unwrap()), Style::Plain)
}

#[test]
fn order_and_made_up_numbers_do_not_count() {
    let first = "transient __tmp3, __tmp7: float32
        dataflow { __tmp3 = A[0]; __tmp7 = A[1]; B[0] = __tmp3 * __tmp3; C[0] = __tmp7 + __tmp7 }";
    let second = "transient __tmp1, __tmp20: float32
        dataflow { __tmp1 = A[1]; C[0] = __tmp1 + __tmp1; __tmp20 = A[0]; B[0] = __tmp20 * __tmp20 }";
    assert_eq!(canonical(first), canonical(second));
    assert_ne!(canonical(first), canonical(&second.replace("C[0] = __tmp1 +", "C[0] = __tmp1 -")));
}

#[test]
fn twins_are_not_interleaved() {
    let chains = |order: [&str; 4]| format!("transient __a1, __a2: float32\ndataflow {{ {} }}", order.join("; "));
    let [a, b, c, d] = ["__a1 = 1", "__a2 = 1", "B[0] += __a1", "B[0] += __a2"];
    assert_eq!(canonical(&chains([a, b, d, c])), canonical(&chains([a, c, b, d])));
}

#[test]
fn a_changed_bound_changes_one_line() {
    let text = |bound: &str| {
        canonical(&format!("dataflow {{ map i in 0:N {{ C[i] = 0 }}; map i in 0:{bound} {{ B[i] = A[i] }} }}"))
    };
    for bound in ["N - 1", "N - 2", "4", "N // 2"] {
        assert_eq!(text("N").lines().zip(text(bound).lines()).filter(|(old, new)| old != new).count(), 1, "{bound}");
    }
}

#[test]
fn an_edit_moves_no_statement_of_another_state() {
    let text = |value: usize| {
        let alike =
            "transient x_1, y_2: float64\ndataflow { x_1 := (A[0] + 1) * (A[1] + 2); y_2 := (A[0] + 3) * (A[1] + 4) }";
        canonical(&format!("A[0] = {value}\n{alike}\nif x_1 > y_2 {{ B[0] = 1 }}"))
    };
    for value in 1..20 {
        assert_eq!(text(0).lines().zip(text(value).lines()).filter(|(old, new)| old != new).count(), 1, "{value}");
    }
}
