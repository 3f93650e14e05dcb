//! What single constructs count as.

use sdfg_ide::costs::{Amount, Bound, Cost};

use crate::{costs, snapshot};

fn graph(body: &str) -> String {
    let callee = "sdfg scale(x: float64[L], by: float64) {\n  map e in 0:L { x[e] = by * x[e] }\n}\n";
    let arrays = "A: float64[M, K], B: float64[K, N], C: float64[M, N], S: float64[N, N], x: float64[N]";
    format!("{callee}sdfg f({arrays}, y: float32[M], at: int32[M + 1], a: float64, n: int32) {{\n{body}\n}}")
}

fn shown(amount: &Amount) -> String {
    amount.formula.as_ref().map_or("unknown".into(), |(bound, formula)| format!("{bound}{formula}"))
}

fn all(cost: &Cost) -> String {
    [&cost.operations, &cost.read, &cost.written].map(shown).join("; ")
}

/// Each has a body, and its operations, bytes read and bytes written.
#[track_caller]
fn assert_totals(cases: &[(&str, &str)]) {
    let found = cases.iter().map(|(body, wanted)| (body, all(&costs(&graph(body), &[]).total), wanted));
    let wrong: Vec<_> = found.filter(|(_, found, wanted)| found != *wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn ranges_multiply_and_triangles_sum() {
    assert_totals(&[
        ("map i in 1:N - 1, j in 1:N - 1 { S[i, j] = -2 * a }", "(N - 2)**2; 0; 8 * (N - 2)**2"),
        ("map i in 0:N { map j in 0:i + 1 { S[i, j] += 1 } }", "N * (N + 1) / 2; 0; 4 * N * (N + 1)"),
        ("map t in 0:N:32 { map i in t:min(N, t + 32) { x[i] = a } }", "0; 0; 8 * N"),
        ("map i in 0:N:4 { x[i] = a }", "0; 0; 8 * ((N + 3) // 4)"),
        ("for i in 0:N { if i > 0 { x[i] = x[i - 1] } }", "0; 8 * (N - 1); 8 * (N - 1)"),
        ("set last = n + 1\nfor i in 0:last { x[0] = a }", "0; 0; 8 * (n + 1)"),
        ("map i in 0:M { call scale(C[i, :], a) }", "M * N; 8 * M * N; 8 * M * N"),
        ("map i in 0:M { y[i] = float32(sqrt(x[at[i]])) }", "M; 12 * M; 4 * M"),
        ("copy C[:, 0] -> y", "0; 8 * M; 4 * M"),
        ("view v: float64[N]\nstate { bind v <- S[0, :]; x = v }", "0; 8 * N; 8 * N"),
        (
            "tasklet (v = x) -> (s = y[0]) \"\"\"\ns = 0\nfor i in range(1, N):\n  s += v[i] * v[i - 1]\n\"\"\"",
            "2 * (N - 1); 16 * (N - 1); 4",
        ),
    ]);
}

#[test]
fn library_nodes_follow_the_textbook() {
    assert_totals(&[
        ("C = A @ B", "2 * K * M * N; 8 * K * (M + N); 8 * M * N"),
        ("y = C @ x", "2 * M * N; 8 * N * (M + 1); 4 * M"),
        ("y[0] = S[:, 0] @ x", "2 * N; 16 * N; 4"),
        (
            "library Gemm(_a = A, _b = C) -> (_c = B) @transA @alpha(2)",
            "K * N * (2 * M + 1); 8 * M * (K + N); 8 * K * N",
        ),
        ("library Reduce(_in = S) -> (_out = x) @wcr(sum) @axes(1)", "N**2; 8 * N**2; 8 * N"),
        ("library Cholesky(_a = S) -> (_b = S)", "N * (N + 1) * (2 * N + 1) / 6; 8 * N**2; 8 * N**2"),
        ("library \"own.Node\"(_in = x) -> (_out = y)", "unknown; 8 * N; 4 * M"),
    ]);
}

#[test]
fn what_data_decides_is_a_bound_or_unknown() {
    assert_totals(&[
        ("map i in 0:N { if x[i] > 0 { x[i] = a * a } }", "at most 2 * N; 8 * N; at most 8 * N"),
        ("map i in 0:N { if x[i] > 0 { x[i] = a + a } else { x[i] = a - a } }", "2 * N; 8 * N; 8 * N"),
        ("for i in 0:N {\nx[i] = a\nif a > 0 { break }\n}", "0; 0; at most 8 * N"),
        (
            "state {}\ngoto on if x[0] > 0\ngoto off if not x[0] > 0\nstop\non: x = a\noff: y = a",
            "1; 8; at most 4 * M + 8 * N",
        ),
        ("if a > 0 { return }\nx = a", "0; 0; at most 8 * N"),
        ("y = a\nwhile x[0] > 0 { x[0] = x[0] - 1 }", "unknown; unknown; at least 4 * M"),
        ("set k = 1\nwhile k < N { x[k] = a; set k = 2 * k }", "0; 0; unknown"),
        ("map i in 0:M { map j in at[i]:at[i + 1] { x[j] = a * a } }", "unknown; 8 * M; unknown"),
        ("map i in 0:N { tasklet cpp (v = x[i]) -> (w = x[i]) \"w = v * v;\" }", "unknown; 8 * N; 8 * N"),
        ("n = at[0]\nmap i in 0:n { x[i] = a }", "0; 4; unknown"),
    ]);
}

#[test]
fn a_map_is_counted_for_one_execution_in_the_names_around_it() {
    let text =
        graph("for t in 0:K { map i in 0:M { map j in at[i]:at[i + 1] { x[j] = a * a }; map k in 0:i { x[k] = a } } }");
    let parts: Vec<_> =
        costs(&text, &[]).parts.iter().map(|it| (shown(&it.cost.written), it.cost.written.doubt)).collect();
    let expected = [
        ("at least 4 * M * (M - 1)", Some("a range depends on data")),
        ("8 * (at[i + 1] - at[i])", None),
        ("8 * i", None),
    ];
    assert_eq!(parts, expected.map(|(formula, doubt)| (formula.to_owned(), doubt)));
}

#[test]
fn numbers_go_past_64_bits() {
    let text = graph("for i in 0:N { for j in 0:i { for k in 0:j { x[0] = a * a } } }");
    let n = 10_000_000_000u128;
    let operations = costs(&text, &[("N", n as i64)]).total.operations;
    assert_eq!(operations.number, Some((Bound::Exactly, n * (n - 1) * (n - 2) / 6)));
}

#[test]
fn memory_is_summed_by_storage() {
    let text = "sdfg f(x: float64[N], a: float32) {
  transient t, u: float64[N, N]
  transient g: float32[N] @GPU_Global @strides(2) @total_size(2 * N)
  view v: float64[N]
  t = u
  copy x -> g
}";
    let memory = costs(text, &[("N", 10)]).memory;
    let rows = memory.iter().map(|it| (it.is_transient, it.storage.name(), it.containers, it.bytes.number.unwrap().1));
    assert_eq!(
        Vec::from_iter(rows),
        [(false, "CPU_Heap", 2, 84), (true, "CPU_Heap", 2, 1600), (true, "GPU_Global", 1, 80)]
    );
}

#[test]
fn lenses_stand_on_what_is_written_and_one_on_a_line() {
    let text =
        graph("x = a\nmap i in 0:M { map j in 0:N { C[i, j] = a * a } }\ncall scale(x, a)\ncall scale(C[:, 0], a)");
    let lenses = snapshot(&text, &[("M", 1000), ("N", 2)]).cost_lenses();
    let lenses: Vec<_> = lenses.iter().map(|(at, title)| (&text[at.start as usize..][..5], title.as_str())).collect();
    let expected = [
        ("map e", "2 operations · 32 bytes moved in the first call"),
        ("f(A: ", "3,002 operations · 31.3 KiB moved"),
        ("map i", "2,000 operations · 15.6 KiB moved"),
    ];
    assert_eq!(lenses, expected);
}
