//! `sdfg info`.

use serde_json::json;

use crate::sandbox::{Sandbox, scale};

const GRAPH: &str = "sdfg lower(A: float32[N, N], limit: float32) {
  transient t: float32[N]
  map i in 0:N {
    map j in 0:i { t[i] += A[i, j] }
  }
  if limit > 0 { A[0, :] = t }
}
";

#[test]
fn it_prints_the_signature_the_memory_and_each_map() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfgt", GRAPH);
    let expected = "Arguments, in the order of __program_lower
  A: float32[N, N]
  symbol N: int64
  limit: float32

With N = 64

Memory
  2 arguments in CPU_Heap: 16.0 KiB (4 * N**2 + 4)
  1 transient in CPU_Heap: 256 bytes (4 * N)

g.sdfgt:3:3: map i in 0:N
  computes 2,016 operations (N * (N - 1) / 2)
  reads    7.9 KiB (2 * N * (N - 1))
  writes   7.9 KiB (2 * N * (N - 1))

g.sdfgt:4:5: map j in 0:i
  computes i operations
  reads    4 * i bytes
  writes   4 * i bytes
";
    let total = "  writes   at most 8.1 KiB (at most 2 * N * (N + 1)), as a condition decides what runs\n";
    sandbox.sdfg("info g.sdfgt -D N=64").expect(0, &[expected, "\nTotal\n", total]);
}

#[test]
fn json_has_formulas_and_values_and_the_command_line_wins() {
    let sandbox = Sandbox::with(&scale());
    let operations = |line| sandbox.sdfg(line).expect(0, &[]).json()["total"]["operations"].take();
    assert_eq!(
        operations("info g.sdfg --format json"),
        json!({"formula": {"exactly": "N"}, "value": null, "reason": null})
    );
    sandbox.write("sdfg.toml", "[symbols]\nN = 10\nOTHER = 1\n");
    assert_eq!(operations("info g.sdfg --format json")["value"], json!({"exactly": 10}));
    let report = sandbox.sdfg("info g.sdfg --format json -D N=3").json();
    assert_eq!(report["sizes"], json!({"N": 3}));
    assert_eq!(report["arguments"][0], json!({"name": "A", "kind": "array", "type": "float64", "shape": ["N"]}));
    assert_eq!(report["memory"][0]["bytes"]["value"], json!({"exactly": 56}));
    assert_eq!(report["parts"][0]["cost"]["read"]["value"], json!({"exactly": 24}));
    let graph: serde_json::Value = serde_json::from_str(&sandbox.read("g.sdfg")).unwrap();
    assert_eq!(graph.pointer(report["parts"][0]["pointer"].as_str().unwrap()).unwrap()["type"], "MapEntry");
}

#[test]
fn mistakes_are_told() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfgt", GRAPH);
    sandbox.sdfg("info g.sdfgt -D M=1").expect(2, &["`M` is no size", "`N`"]);
    sandbox.sdfg("info missing.sdfgt").expect(2, &["cannot read"]);
    sandbox.write("wrong.sdfgt", GRAPH.replace("limit > 0", "limt > 0"));
    sandbox.sdfg("info wrong.sdfgt").expect(1, &["`limt`", "Total"]);
    sandbox.write("none.sdfg", "{");
    assert_eq!(sandbox.sdfg("info none.sdfg").expect(1, &["error"]).stdout, "");
}
