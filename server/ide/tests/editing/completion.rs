//! What is offered at the cursor.

use sdfg_ide::{Offered, Snapshot};

use crate::Case;

fn offers(written: &str) -> Vec<(String, Offered)> {
    let case = Case::new(written);
    case.snapshot.complete(case.before(), case.cursor).offers.into_iter().map(|it| (it.text, it.kind)).collect()
}

fn texts(written: &str, is_wanted: impl Fn(Offered) -> bool) -> String {
    offers(written).into_iter().filter(|it| is_wanted(it.1)).map(|it| it.0).collect::<Vec<_>>().join(" ")
}

fn all(written: &str) -> String {
    texts(written, |_| true)
}

fn names(written: &str) -> String {
    texts(written, |kind| matches!(kind, Offered::Name(_)))
}

fn choices(written: &str) -> String {
    texts(written, |kind| kind == Offered::Choice)
}

fn body(lines: &str) -> String {
    format!("sdfg g(A: float64[N] @GPU_Global, x: float32) {{\n{lines}\n}}\n")
}

#[test]
fn only_legal_storage_is_offered() {
    assert_eq!(choices("sdfg g(A: float64[N] @|) {\n}"), "CPU_Heap CPU_Pinned GPU_Global FPGA_Global");
    assert_eq!(
        choices(&body("transient t: float64 @|")),
        "CPU_Heap CPU_Pinned CPU_ThreadLocal Register GPU_Global FPGA_Global"
    );
    for schedule in ["@GPU_Device", ""] {
        let kernel = format!("map i in 0:N {schedule} {{\n  transient t: float64[4] @G|\n  A[i] = 1\n}}");
        assert_eq!(choices(&body(&kernel)), "Register GPU_Shared");
    }
    let used = "sdfg g(\n  A: float64[N] @|,\n) {\n  map i in 0:N @GPU_Device { A[i] = 1 }\n}";
    assert_eq!(choices(used), "CPU_Pinned GPU_Global");
    let copied = "sdfg g(A: float64[N] @|) {\n  map i in 0:N @CPU_Multicore { A[i] = 1 }\n}";
    assert_eq!(choices(copied), "CPU_Heap CPU_Pinned");
}

/// The rules judge the offers.
#[test]
fn an_offer_of_storage_or_schedule_gives_no_error() {
    let cases = [
        "sdfg g(A: float64[8] @|) {\n  map i in 0:8 @GPU_Device { A[i] = 1 }\n}",
        "sdfg g(A: float64[8] @|) {\n  map i in 0:8 @FPGA_Device { A[i] = 1 }\n}",
        &body("map i in 0:N @GPU_Device {\n  transient t: float64 @|\n  t = 1\n  A[i] = t\n}"),
        &body("map i in 0:N @GPU_Device {\n  map j in 0:4 @| { A[i] += j }\n}"),
        "sdfg g() {\n  map i in 0:8 @| { let t = i }\n}",
    ];
    for written in cases {
        let offered = choices(written);
        assert!(!offered.is_empty(), "{written}");
        for choice in offered.split(' ') {
            let snapshot = Snapshot::new(written.replace('|', choice).into());
            assert!(!snapshot.diagnostics().iter().any(|it| it.is_error()), "{choice}: {:#?}", snapshot.diagnostics());
        }
    }
}

#[test]
fn the_rules_have_the_last_word_on_storage() {
    let used = "sdfg g(A: float64[N] @GPU_Global) {\n  transient t: float64[N] @|\n  map i in 0:N @GPU_Device { t[i] = A[i] }\n}";
    assert_eq!(choices(used), "CPU_Pinned Register GPU_Global");
    assert_eq!(choices("sdfg g(x: float64[N] @|) {\n  x[0] = 1\n}"), "CPU_Heap CPU_Pinned FPGA_Global");
    assert_eq!(choices(&body("transient t: float64 @CPU_Heap @|")), "");
}

#[test]
fn a_block_that_is_not_closed_yet_is_a_block() {
    let begun = |rest: &str| format!("sdfg f(A: float64[N], x: float64) {{\n  {rest}");
    assert!(all(&begun("ma|")).starts_with("map for"));
    assert_eq!(names(&begun("A[0] = |")), "A x N");
    assert!(choices(&begun("map i in 0:N @|")).starts_with("Sequential"));
    assert_eq!(names(&begun("map i in 0:N {\n    A[|")), "i N A x");
    assert_eq!(all("sdfg f(A: float64[N, M], B: float64[|])"), "N M");
    assert!(all(&body("A[0] = (1 +\n  |)")).starts_with("A x N abs"));
    assert!(all(&body("A[0] = 1 +\n  |")).starts_with("map for"));
}

#[test]
fn schedules_follow_the_maps_around() {
    let on_host = "Sequential CPU_Multicore CPU_Persistent MPI GPU_Device GPU_Persistent FPGA_Device";
    assert_eq!(choices(&body("map i in 0:N @| { A[i] = 1 }")), on_host);
    assert_eq!(choices(&body("map i in 0:N @GPU|_Device { A[i] = 1 }")), on_host);
    let inner = body("map i in 0:N @GPU_Device {\n  map j in 0:4 @|\n}");
    assert_eq!(choices(&inner), "Sequential GPU_Device GPU_ThreadBlock GPU_ThreadBlock_Dynamic");
}

#[test]
fn attributes_suit_their_owner() {
    assert_eq!(all(&body("symbol n: int32 @|")), "positive nonnegative");
    assert_eq!(all(&body("for i in 0:N @|")), "inverted");
    assert_eq!(all(&body("copy A -> A @|")), "wcr dynamic volume");
    assert!(all(&body("transient t: float64 @lifetime(|")).starts_with("Scope State"));
    assert_eq!(names(&body("A = A @ |")), "A x N");
}

#[test]
fn names_are_those_in_scope_innermost_first() {
    assert_eq!(
        names(&body("map i in 0:N {\n  let early = 1\n  A[i] = |\n  let late = 2\n}\nmap j in 0:N {}")),
        "early i A x N"
    );
    assert_eq!(names(&body("map i in 0:N { A[|")), "i N A x");
    assert_eq!(names(&body("map i in 0:N { A[i] = unkno| }")), "i A x N");
    assert_eq!(all(&body("copy |")), "A x");
    assert_eq!(all(&body("transient t: float64[|")), "N");
    assert_eq!(names(&body("tasklet (a = A[0]) -> (b = A[1]) \"b = |\"")), "a b N");
    assert_eq!(names("sdfg g(`my array`: int8[1]) {\n  |\n}"), "`my array`");
}

#[test]
fn keywords_know_their_place() {
    let has = |written: &str, word| all(written).split(' ').any(|offer| offer == word);
    assert_eq!(all("s|"), "sdfg structure type format dace");
    assert!(has(&body("ma|"), "map") && !has(&body("|"), "break") && !has(&body("|"), "sdfg"));
    assert!(has(&body("for i in 0:N {\n  |\n}"), "break"));
    assert!(!has(&body("for i in 0:N {\n  map j in 0:N {\n    |\n  }\n}"), "break"));
    assert!(has(&body("if x > 0 {\n} |"), "else"));
    assert!(has(&body("map i |"), "in"));
}

#[test]
fn other_places_have_their_own_words() {
    assert!(all(&body("transient t: |")).starts_with("float64 float32"));
    assert_eq!(names("type Row = float64[N]\nsdfg g(a: |) {\n}"), "Row");
    assert_eq!(all("structure S { a: int8[2]\nb: int8[2] }\nsdfg g(s: S) {\n  s.|\n}"), "a b");
    assert_eq!(all(&body("stream s: int8\ns.|")), "push pop");
    assert_eq!(all(&format!("sdfg f() {{}}\n{}", body("call |"))), "f");
    assert_eq!(all(&body("one: state {}\nregion { inner: state {} }\ngoto |")), "one");
    assert_eq!(all(&body("library Dot(_x = A, |")), "_y");
    assert!(all(&body("# allow(|")).contains("unused-data"));
    for quiet in ["transient |", "map |", "map i in 0:N, |", "# a |", "A[0] = 1|", "A[0] = 1.|", "state s @label(\"|"] {
        assert_eq!(all(&body(quiet)), "", "{quiet}");
    }
}
