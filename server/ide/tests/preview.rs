//! Which generated lines belong to which statements.

use sdfg_codegen::Options;
use sdfg_ide::Snapshot;
use sdfg_ide::preview::{Link, Listing};
use sdfg_tests::{Graph, State};

struct Preview {
    graph: String,
    kernel: Listing,
}

impl Preview {
    fn of(graph: &str) -> Self {
        let snapshot = Snapshot::new(graph.into());
        Self { graph: graph.into(), kernel: snapshot.preview(&Options::default()).unwrap().remove(0) }
    }

    fn source(&self, link: &Link) -> &str {
        &self.graph[link.source.start as usize..link.source.end as usize]
    }

    /// All the code of the innermost linked element around some text of the graph.
    #[track_caller]
    fn code_of(&self, text: &str) -> String {
        let at = self.graph.find(text).unwrap() as u32;
        let around = self.kernel.links.iter().map(|link| link.source).filter(|it| (it.start..it.end).contains(&at));
        let innermost = around.min_by_key(|it| it.end - it.start).unwrap();
        let lines: Vec<_> = self.kernel.text.lines().map(str::trim).collect();
        let links = self.kernel.links.iter().filter(|link| link.source == innermost);
        links.map(|link| lines[link.lines.start as usize..link.lines.end as usize].join("\n") + "\n").collect()
    }

    /// The text of the graph behind the line that holds some code.
    #[track_caller]
    fn source_of(&self, code: &str) -> &str {
        let line = self.kernel.text.lines().position(|line| line.contains(code));
        let line = line.unwrap_or_else(|| panic!("no {code} in {}", self.kernel.text)) as u32;
        let around = self.kernel.links.iter().filter(|link| link.lines.contains(&line));
        self.source(around.min_by_key(|link| link.lines.len()).unwrap())
    }
}

#[test]
fn fused_maps_share_a_loop_and_joined_statements_a_line() {
    let preview = Preview::of(
        "sdfg f(A: float64[N], B: float64[N], C: float64[N]) {
  transient t: float64[N]
  map i in 0:N { t[i] = 2 * A[i] }
  map j in 0:N { B[j] = t[j] + 1 }
  map k in 0:N { C[k] = A[k] - 3 }
}",
    );
    let (doubling, fused) = (preview.code_of("t[i] ="), preview.code_of("map i"));
    assert_eq!(preview.kernel.text.matches("for (").count(), 1, "{}", preview.kernel.text);
    assert!(fused.starts_with("#pragma omp") && fused.contains("for (") && fused.ends_with("}\n"), "{fused}");
    assert_eq!([preview.code_of("map j"), preview.code_of("map k")], [fused.clone(), fused]);
    assert!(doubling.starts_with("B[i] = 2") && doubling.lines().count() == 1, "{doubling}");
    assert_eq!(preview.source_of("B[i] ="), "B[j] = t[j] + 1");
    assert_eq!(preview.source_of("C[i] ="), "C[k] = A[k] - 3");
    assert_eq!(preview.source_of("void run("), "f");
}

#[test]
fn interchanged_maps_keep_their_own_loops() {
    let preview = Preview::of(
        "sdfg f(A: float64[N, N]) {
  map column in 0:N {
    map row in 0:N { A[row, column] = 1 }
  }
}",
    );
    assert!(preview.code_of("map row").contains("for (int64_t column"), "they were not interchanged");
    assert!(preview.source_of("for (int64_t row").starts_with("map row"));
    assert!(preview.source_of("for (int64_t column").starts_with("map column"));
}

#[test]
fn calls_control_flow_copies_and_products_have_their_lines() {
    let preview = Preview::of(
        "sdfg clear(x: float64[K]) {
  map i in 0:K { x[i] = 7 }
}
sdfg f(A: float64[N, N], B: float64[N, N], u: float64[N], v: float64[N], w: float64[N]) {
  symbol T: int64
  call clear(u)
  for t in 0:T { B = A @ A }
  call clear(v)
  copy A[0, :] -> w
  map once in 0:1 { A[once, 1] = 5 }
}",
    );
    let [first, second] = ["call clear(u)", "call clear(v)"].map(|call| preview.code_of(call));
    assert!(first.contains("u[i] = 7") && !first.contains("v["), "{first}");
    assert!(second.contains("v[i] = 7") && !second.contains("u["), "{second}");
    assert_eq!(preview.source_of("v[i] = 7"), "x[i] = 7");
    assert_eq!(preview.source_of("sdfg::gemm"), "B = A @ A");
    assert_eq!(preview.source_of("for (int64_t t"), "for t in 0:T { B = A @ A }");
    assert_eq!(preview.source_of("w[i] ="), "copy A[0, :] -> w");
    assert_eq!(preview.source_of("A[1] = 5"), "A[once, 1] = 5");
    assert_eq!(preview.code_of("map once"), preview.code_of("A[once"));
}

#[test]
fn json_links_to_the_objects_of_its_nodes() {
    let state = State::of_map("i = 0:N", &["a: A[i]"], "b = 2 * a + 1", &["b: B[i]"]);
    let preview = Preview::of(&Graph::new("f").symbols("N").data("A: float64[N], B: float64[N]").then(state).text());
    let kind = |code| serde_json::from_str::<serde_json::Value>(preview.source_of(code)).unwrap()["type"].take();
    assert_eq!([kind("for ("), kind("B[i] =")], ["MapEntry", "Tasklet"]);
}

#[test]
fn the_files_are_those_that_are_generated_less_the_runtime() {
    let snapshot = Snapshot::new("sdfg f(A: float64[N]) {\n  A = 2 * A\n}".into());
    let (files, listings) =
        (snapshot.generate(&Options::default()).unwrap().files, snapshot.preview(&Options::default()).unwrap());
    let names: Vec<_> = listings.iter().map(|it| (it.name.as_str(), it.language, it.links.is_empty())).collect();
    assert_eq!(
        names,
        [("f.cpp", "cpp", false), ("f.launch.cpp", "cpp", true), ("f.h", "c", true), ("CMakeLists.txt", "cmake", true)]
    );
    assert!(files.len() > 4 && listings.iter().zip(&files).all(|(listing, file)| listing.text == file.text));
}
