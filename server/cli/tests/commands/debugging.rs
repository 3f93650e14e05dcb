//! Failures and times of a kernel, shown at the statements that they belong to.

use crate::sandbox::{Finished, Sandbox};

/// The body starts on line 2.
fn run(body: &str, flags: &str) -> Finished {
    let sandbox = Sandbox::with_text(&format!("sdfg g(x: float64[N], y: float64[N], A: float64[N, N]) {{\n{body}\n}}"));
    sandbox.sdfg(&format!("run g.sdfgt {flags}"))
}

fn native(second_line: &str) -> String {
    format!("tasklet cpp (a = x) -> (b = y[0]) \"\"\"\n  b = 1;\n  {second_line}\n  \"\"\"")
}

#[test]
fn a_compilers_error_is_shown_at_its_line_of_the_tasklet() {
    run(&native("b = a[0] + missing;"), "").expect(1, &["error[compile-error]", "missing", "g.sdfgt:4:3"]);
}

#[test]
fn a_failed_check_is_shown_at_its_statement() {
    let asserting = "y[1] = 0\ntasklet (a = x[0]) -> (b = y[0]) \"assert a > 100; b = 1\"";
    run(asserting, "").expect(1, &["error[kernel-error]: the assertion `a > 100`", "g.sdfgt:3:"]);
    run("symbol S: int64\nmap i in 0:N:S { y[i] = 1 }", "-D S=0").expect(1, &["does not count upward", "g.sdfgt:3:"]);
    let popping = "stream s: float64\ntasklet (a = s) -> (b = y[0]) \"b = a\"";
    run(popping, "").expect(1, &["error[kernel-error]", "empty", "g.sdfgt:3:"]);
}

#[test]
#[ignore = "needs the address sanitizer"]
fn the_sanitizer_names_the_statement() {
    let shifted = "symbol S: int64\nmap i in 0:N { y[i] = A[0, i + S] }";
    run(shifted, "--sanitize -D N=4 -D S=0").expect(0, &["Ran g"]);
    // The address is still within the array.
    run(shifted, "--sanitize -D N=4 -D S=1").expect(1, &["the index 4 is outside dimension 2 of `A`", "g.sdfgt:3:"]);
    run(&native("b = a[N];"), "--sanitize").expect(1, &["the address sanitizer stopped this", "g.sdfgt:4:3"]);
}

#[test]
fn a_profile_has_a_line_for_each_map() {
    let maps = "for t in 0:3 {\n  map i in 1:N { y[i] = x[i - 1] }\n  map i in 1:N { x[i] = y[i - 1] }\n}";
    let printed = run(maps, "--profile").expect(0, &[]);
    let printed = printed.stdout + &printed.stderr;
    for (line, text) in [("g.sdfgt:3", "y[i] = x[i - 1]"), ("g.sdfgt:4", "x[i] = y[i - 1]")] {
        let row = printed.lines().find(|row| row.contains(line)).unwrap_or_else(|| panic!("{printed}"));
        assert!(row.contains(text) && row.split_whitespace().nth(2) == Some("3"), "{printed}");
    }
}

#[test]
fn timers_write_a_chrome_trace() {
    let sandbox = Sandbox::with_text(
        r#"sdfg g(y: float64[N]) @instrument("Timer") {
          for t in 0:2 { map i in 0:N @instrument("Timer") @label(count) { y[i] += 1 } }
          map i in 0:N @instrument("PAPI_Counters") { y[i] *= 2 }
        }"#,
    );
    sandbox.sdfg("run g.sdfgt --trace t.json").expect(0, &["warning[ignored-instrumentation]", "g.sdfgt:3:"]);
    let trace: serde_json::Value = serde_json::from_str(&sandbox.read("t.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let names: Vec<_> = events.iter().map(|event| event["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["Map count", "Map count", "SDFG g"]);
    let span = |at: usize| ["ts", "dur"].map(|key| events[at][key].as_f64().unwrap());
    assert!(span(2)[0] <= span(0)[0] && span(0)[0] < span(1)[0] && span(0)[1] <= span(2)[1], "{trace}");
}
