//! The text that graphs are printed as.

use sdfg_text::{Style, print};

use crate::{program, with_head};

fn formatted(text: &str) -> String {
    sdfg_syntax::format(&format!("format 1\n\n{text}")).unwrap()
}

fn assert_prints(written: &str, printed: &str) {
    assert_eq!(print(&program(written), Style::Plain), formatted(printed));
}

#[test]
fn short_forms_come_back_as_written() {
    for body in [
        "B[1:N - 1] := 0.5 * (A[0:N - 2] + A[2:N])",
        "C := 2 * C @ C + A[:, None]",
        "A[0] = {A[1] * A[2] + 1}",
        "s[0] += A * B @CPU_Multicore",
        "map i in 0:N { B[at[i]] max= float32(A[at[i]]) }",
        "map i in 0:N - 1 {\nlet t: float64 = 0\nmap j in at[i]:at[i + 1] { t += A[j] }\nB[i] = t\n}",
        "map i in 0:N:2 writes (B @dynamic) @Sequential { B[i] = 1 }",
        "map i in 0:N {\nif A[i] > 0 { B[i] = 1 }\n}",
        "state swap {\ncopy A -> B\ncopy C[0, :] -> A\n}",
        "dataflow {\nB'1[0] = A[0]\nB'1[1] = A[1]\n}",
        "view v: float64[N] @strides(N)\nstate {\nbind v <- C[:, 0]\nA = v\n}",
        "stream q: float64 @depth(4)\nmap i in 0:N { q.push(A[i]) }\nmap i in 0:N { B[i] = q.pop() }",
        "view v: float64[N] @strides(1)\nstate {\nbind v <- C[:, 0]\nA = v\n}",
        "if (N < 1) == (N < 2) { A = 0 }",
        "A[0] = 1 @wcr(`sum`)",
        "for \"i = 0;\"; i < N; \"++i;\" @language(init = cpp, update = cpp) {}",
        "state {\n_1: tasklet () -> (b = B[0]) \"b = 1\"\n_2: tasklet (a) \"f(a)\"\nedge _1.b -> _2.a\n}",
        "library Reduce(C) -> (A) @wcr(sum) @axes(1) @identity(0)",
        "tasklet cpp (a = A[0]) -> (b: float32 = B[0]) \"b = a * a;\"",
        "for i in N - 1:-1:-1 { A[i] = i }\nwhile s[0] < 1 @inverted { s[0] = s[0] + 1 }",
        "if N > 1 @block(instrument = \"Timer\") {\nbreak\n} elif N {\nreturn\n} else {}",
        "set i = 0\n_1: goto _2 if not i < N\nA[i] = 0\ngoto _1 set i = i + 1\n_2: B = 1",
        "nested (row: float64[L] = C[0, :]) -> (B[0]) with (L = N) @window { B[0] = row[0] }",
    ] {
        assert_prints(&with_head(body), &with_head(body));
    }
}

#[test]
fn long_forms_become_short_ones() {
    for (long, short) in [
        ("map __i0 in 0:N { tasklet (a = A[__i0]) -> (b = B[__i0] @wcr(sum)) \"b = -a\" }", "B += -A"),
        ("map i in 0:N { A[i] := B[i] }", "map i in 0:N { A[i] = B[i] }"),
        ("for i = 0; i < N; i = i + 2 { A[i] = 0 }", "for i in 0:N:2 { A[i] = 0 }"),
        ("transient __t: float64\nstate { __t = A[0] + 1; B[0] = __t * 2 }", "B[0] := (A[0] + 1) * 2"),
    ] {
        assert_prints(&with_head(long), &with_head(short));
    }
}

#[test]
fn a_step_is_not_folded_into_one_that_picks_from_it() {
    let text =
        with_head("transient __t: float64[N, 1]\nstate {\n__t = A[:, None] + 1\nC[:, 0:1] = -__t[:, 0, None]\n}");
    let printed = print(&program(&text), Style::Plain);
    assert!(printed.contains("C[:, 0:1] = -__t[:, 0, None]"), "{printed}");
}

#[test]
fn structures_and_callbacks_come_back_as_written() {
    let text = "structure Matrix {\nvalues: float64[Z]\n}\n\ntype Element = int32 @transient\n\n\
        sdfg g(M: Matrix, y: float64[1]) {\nsymbol f: callback([Element], [float64])\nview v: float64[Z]\n\
        state {\nbind v <- M.values\ny[0] = v[0]\n}\nmap i in 0:2 {\nif i { y[0] += f(i) }\n}\n}\n";
    assert_prints(text, text);
}

#[test]
fn users_text_stays_text() {
    let text = "sdfg `a \"b\"`(`for`: float64[1], `x\\n}`: int32) {\n\
        tasklet cpp () -> (`o }` = `for`[0]) @label(\"\\\"\\n{\") \"\\\"\\\"\\\"\\n# }\"\n}\n";
    assert_eq!(print(&program(text), Style::Metadata), formatted(text));
}

#[test]
fn the_explicit_style_names_every_node_and_edge() {
    let expected = "sdfg g(A: float64[N]) {\nsymbol N: int64\ndataflow @explicit {\n\
        _1: tasklet () -> (__out) \"__out = 1\"\naccess A'1\nedge _1.__out -> A'1: A[0]\n}\n}\n";
    assert_eq!(print(&program("sdfg g(A: float64[N]) { A[0] = 1 }"), Style::Explicit), formatted(expected));
}
