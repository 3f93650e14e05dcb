//! `gen --remarks`.

use crate::sandbox::Sandbox;

#[test]
fn remarks_name_the_line_of_what_was_done_and_missed() {
    let graph = "sdfg g(x: float64[N], y: float64[N]) {
map i in 0:N { y[i] = x[i] * 2 }
map i in 0:N { x[i] = y[i] + 1 }
for i in 1:N { x[i] = x[i - 1] }
}";
    let said =
        ["g.sdfgt:3:1: done: is fused into an earlier loop", "g.sdfgt:4:1: missed: runs `i` in order", "meet in `x`"];
    Sandbox::with_text(graph).sdfg("gen g.sdfgt -o out --remarks").expect(0, &said);
}
