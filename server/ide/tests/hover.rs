//! What hovers say, at places found by their text.

use pulldown_cmark::{Event, Options, Parser, Tag};
use sdfg_ide::Snapshot;
use sdfg_tests::{Block, Graph, Region, State};

/// The hover at the last of `path`, each of which is looked for after the one before.
fn hover(graph: &Graph, path: &[&str]) -> String {
    let text = graph.text();
    let find = |from: usize, part: &&str| from + text[from..].find(part).unwrap_or_else(|| panic!("no {part}")) + 1;
    let offset = path.iter().fold(0, find) as u32;
    Snapshot::new(text.into()).hover(offset).expect("a hover").markdown
}

#[track_caller]
fn says(graph: &Graph, path: &[&str], lines: &[&str]) {
    assert_eq!(hover(graph, path).lines().filter(|line| !line.is_empty()).collect::<Vec<_>>(), lines);
}

#[track_caller]
fn has_line(graph: &Graph, path: &[&str], line: &str) {
    let markdown = hover(graph, path);
    assert!(markdown.lines().any(|found| found == line), "no `{line}` in:\n{markdown}");
}

fn row_sums() -> Graph {
    let state = State::of_map("i = 1:N - 1, j = 0:M", &["a: A[i, j]"], "s = a * a", &["s: sums[i] wcr a + b"]);
    Graph::new("row_sums").symbols("N, M").data("A: float32[N, M], sums: float64[N]").then(state)
}

#[test]
fn data_shows_its_layout_and_why_it_lives_where_it_does() {
    let lines = [
        "**Array** `A: float32[N, M]`",
        "- Storage: `CPU_Heap`, the default on the host",
        "- Provided by: the caller",
        "- Strides: `[M, 1]`, row-major",
        "- Size: `M * N` elements, `4 * M * N` bytes",
        "- At this node: read",
    ];
    says(&row_sums(), &["\"A\": {"], &lines[..5]);
    says(&row_sums(), &["\"A\": {", "float32"], &lines[..5]);
    says(&row_sums(), &["AccessNode"], &lines);
    has_line(&row_sums().set("A", "storage", "CPU_Pinned"), &["AccessNode"], "- Storage: `CPU_Pinned`, as declared");
    has_line(&row_sums().set("A", "strides", ["1", "N"]), &["AccessNode"], "- Strides: `[1, N]`, column-major");
}

#[test]
fn known_sizes_are_numbers() {
    let graph = Graph::new("g").transient("T: complex128[1000, 100], huge: int8[4294967296, 4294967296]");
    let graph = graph.set("T", "strides", ["128", "1"]).set("T", "total_size", "128000");
    has_line(&graph, &["\"T\""], "- Strides: `[128, 1]`");
    has_line(&graph, &["\"T\""], "- Size: 100,000 elements, 1,600,000 bytes (1.5 MiB)");
    has_line(&graph, &["\"T\""], "- Allocated: 128,000 elements, 2,048,000 bytes (2.0 MiB)");
    has_line(&graph, &["\"huge\""], "- Size: `4294967296 * 4294967296` elements, `4294967296 * 4294967296` bytes");
}

#[test]
fn a_map_shows_its_ranges_and_resolved_schedule() {
    let lines = [
        "**Map** `each`",
        "- Ranges: `i in 1:N - 1`, `j in 0:M`",
        "- Iterations: `(N - 2) * M`",
        "- Schedule: `CPU_Multicore`, because `A` is in `CPU_Heap`",
        "- Operations: `2 * M * (N - 2)`",
        "- Bytes read: `4 * M * (N - 2)`",
        "- Bytes written: `8 * M * (N - 2)`",
        "- Optimized: shares `i` among threads, if there is enough work",
        "- Optimized: runs `j` on vector lanes",
    ];
    says(&row_sums(), &["MapEntry"], &lines);
    says(&row_sums(), &["MapExit"], &lines);
    let on_gpu = row_sums().set("A", "storage", "GPU_Global").set("sums", "storage", "GPU_Global");
    has_line(&on_gpu, &["MapEntry"], "- Schedule: `GPU_Device`, because `A` is in `GPU_Global`");
    for (ranges, count) in [("i = 0:10:3, j = 9:-1:-1", "40"), ("i = 5:2, j = 5:2", "0")] {
        let graph = Graph::new("g").then(State::of_map(ranges, &[], "pass", &[]));
        has_line(&graph, &["MapEntry"], &format!("- Iterations: {count}"));
    }
}

#[test]
fn a_division_has_only_the_parentheses_that_it_needs() {
    for (ranges, line) in [
        ("i = 0:(M - 8) // 8 + 1", "- Ranges: `i in 0:(M - 8) // 8 + 1`"),
        ("i = -(M // 2):N - M // 2", "- Ranges: `i in -(M // 2):N - M // 2`"),
        ("i = 0:N // (M // 2)", "- Ranges: `i in 0:N // (M // 2)`"),
        ("i = 0:3 * (M // 2) + (N >> 1)", "- Ranges: `i in 0:3 * (M // 2) + (N >> 1)`"),
        ("i = 0:N + 1, j = 0:M // 2", "- Iterations: `(N + 1) * (M // 2)`"),
    ] {
        has_line(&Graph::new("g").then(State::of_map(ranges, &[], "pass", &[])), &["MapEntry"], line);
    }
}

#[test]
fn a_memlet_shows_the_ends_of_its_whole_path() {
    let [from, to] = ["- From: `A[i, j]`", "- To: `a` of tasklet `compute`"];
    let read = ["**Memlet** `A[i, j]`", from, to, "- Moves: 1 element, 4 bytes"];
    says(&row_sums(), &["\"dst_connector\": \"a\""], &read);
    has_line(&row_sums(), &["MultiConnectorEdge"], to);
    has_line(&row_sums(), &["MultiConnectorEdge"], "- Moves: `M * N` elements, `4 * M * N` bytes");
    let written = [
        "**Memlet** `sums[i]`",
        "- From: `s` of tasklet `compute`",
        "- To: `sums[i]`",
        "- Moves: 1 element, 8 bytes",
        "- Conflict resolution: `lambda a, b: a + b`, of the old and the new value",
    ];
    says(&row_sums(), &["\"src_connector\": \"s\""], &written);
}

#[test]
fn a_copy_gives_each_end_its_subset_whichever_the_memlet_names() {
    for memlet in ["A[0:4] -> [4:8]", "B[4:8] -> [0:4]"] {
        let mut state = State::new();
        let (from, to) = (state.access("A"), state.access("B"));
        state.edge(from, "", to, "", memlet);
        let graph = Graph::new("g").data("A: int16[8], B: int16[8]").then(state);
        for line in ["- From: `A[0:4]`", "- To: `B[4:8]`", "- Moves: 4 elements, 8 bytes"] {
            has_line(&graph, &["MultiConnectorEdge"], line);
        }
    }
}

#[test]
fn dynamic_and_empty_memlets_promise_no_amount() {
    let graph = Graph::new("g").data("B: int32[8]").then(State::of_map("i = 0:8", &[], "b[i] = 1", &["b: B dynamic"]));
    has_line(&graph, &["MultiConnectorEdge"], "**Empty memlet** moves nothing, and only orders its ends");
    has_line(&graph, &["\"src_connector\": \"b\""], "- Covers: 8 elements, 32 bytes");
    has_line(&graph, &["\"src_connector\": \"b\""], "- Moves: an amount known only at run time (dynamic)");
    has_line(&graph, &["Tasklet"], "- Output: `b: int32[8]` to `B[0:8]`");
}

#[test]
fn a_tasklet_shows_its_connectors_and_code() {
    let [input, output] = ["- Input: `a: float32` from `A[i, j]`", "- Output: `s: float64` to `sums[i]`"];
    let stored = "- Stored: in `sums`, converted from `float32` to `float64`";
    says(
        &row_sums(),
        &["s = a * a"],
        &["**Tasklet** `compute`", input, output, stored, "```python", "s = a * a", "```"],
    );
}

#[test]
fn a_library_node_says_what_it_computes() {
    let mut state = State::new();
    let product = state.library("blas.nodes.gemm.Gemm", serde_json::json!({"transA": true, "alpha": 2, "beta": 0}));
    state.connect(&[], &["_a: A", "_b: B"], product, &["_c: C"]);
    let graph = Graph::new("g").data("A: float64[3, 2], B: float64[3, 4], C: float64[2, 4]").then(state);
    has_line(&graph, &["LibraryNode"], "- Computes: `2 * _a.T @ _b`");
    has_line(&graph, &["LibraryNode"], "- Input: `_a: float64[3, 2]` from `A[0:3, 0:2]`");
}

#[test]
fn a_reduction_shows_operands_that_have_no_connector() {
    let mut state = State::new();
    let properties = serde_json::json!({"wcr": "(lambda a, b: max(a, b))", "axes": [1]});
    let reduce = state.library("standard.nodes.reduce.Reduce", properties);
    state.connect(&[], &["A"], reduce, &["B"]);
    let graph = Graph::new("g").data("A: float64[3, 2], B: float64[3]").then(state);
    let computes = "- Computes: `lambda a, b: max(a, b)` over axes `[1]`, starting from what the output holds";
    for line in [computes, "- Input: `A[0:3, 0:2]`", "- Output: `B[0:3]`"] {
        has_line(&graph, &["LibraryNode"], line);
    }
}

#[test]
fn a_view_shows_what_it_looks_at() {
    for memlet in ["A[2, 0:4]", "row[0:4] -> [2, 0:4]"] {
        let mut state = State::new();
        let (view, array) = (state.access("row"), state.access("A"));
        state.edge(array, "", view, "views", memlet);
        let graph = Graph::new("g").data("A: float64[3, 4]").view("row: float64[4]").then(state);
        has_line(&graph, &["AccessNode"], "- Looks at: `A[2, 0:4]`");
        has_line(&graph, &["AccessNode"], "- Storage: `CPU_Heap`, as `A`, which it views");
    }
}

#[test]
fn a_nested_graph_is_joined_to_its_outer_names() {
    let inner = Graph::new("fill").symbols("K").data("row: float64[K]");
    let inner = inner.then(State::of_map("k = 0:K", &[], "r = 0", &["r: row[k]"]));
    let mut state = State::new();
    let nested = state.nested(&inner, "K = -1 + N");
    state.connect(&[], &[], nested, &["row: A[0:N - 1]"]);
    let graph = Graph::new("g").symbols("N").data("A: float64[N]").set("A", "storage", "CPU_Pinned").then(state);
    let output = "- Output: `row: float64[K]` to `A[0:N - 1]`";
    says(&graph, &["NestedSDFG"], &["**Nested graph** `fill`", "- Symbols: `K = N - 1`", output]);
    has_line(&graph, &["\"row\": {"], "- Storage: `CPU_Pinned`, as `A` in the outer graph");
    has_line(&graph, &["\"row\": {"], "- Provided by: the outer graph, as `A[0:N - 1]`");
    let symbol = ["**Symbol** `K: int64`", "- Set by: the outer graph, to `N - 1`", "- In the shape of: `row`"];
    says(&graph, &["\"K\": \"int64\""], &symbol);
    has_line(&graph, &["\"N\": \"int64\""], "- Set by: the caller");
}

#[test]
fn control_flow() {
    let step = State::of_tasklet(&["a: A[t]"], "b = a", &["b: B[k]"]);
    let choice = Block::Conditional(vec![("(t > 2)", Block::Break.into()), ("", step.into())]);
    let body = Region::new().block(State::new()).block(Block::count("t", "0", "T", choice));
    let graph = Graph::new("steps").symbols("T, k").data("B: int8[4], A: int8[T]");
    let graph = graph.body(body.transition(0, 1, "(T > 0)", "k = (T % 4)"));
    has_line(&graph, &["\"steps\""], "- Arguments, in DaCe's order: `A: int8[T]`, `B: int8[4]`, `T: int64`");
    for line in ["**Loop** `block_1`", "- Starts with: `t = 0`", "- While: `t < T`", "- Steps by: `t = t + 1`"] {
        has_line(&graph, &["LoopRegion"], line);
    }
    let branches = ["- Branch: `if t > 2` runs `branch_0`", "- Branch: `else` runs `branch_1`"];
    says(&graph, &["ConditionalBlock"], &["**Conditional** `block_0`", branches[0], branches[1]]);
    has_line(&graph, &["ControlFlowRegion"], "- Guard: `if t > 2`");
    let state = ["**State** `block_0`", "- Nodes: 3", "- Reads: `A`", "- Writes: `B`"];
    says(&graph, &["BreakBlock", "SDFGState"], &state);
    let transition = ["**Transition** from `block_0` to `block_1`", "- Taken: if `T > 0`", "- Assigns: `k = T % 4`"];
    says(&graph, &["InterstateEdge"], &transition);
    says(&graph, &["\"k\""], &["**Symbol** `k: int64`", "- Set by: the transition into `block_1`, to `T % 4`"]);
}

/// A Markdown parser judges: whatever the graph holds, a hover has only our own kinds of markup.
#[test]
fn users_text_stays_text() {
    let lure = "<img src=x> [a](b) _c_ ~~d~~ <e@f.g>";
    for escape in ["`", "``", "` `", "\n\n# ", "\r\r> ", "\n```\n", "\n````\n", "\\`", "\\"] {
        let name = format!("{escape}{lure}{escape}{lure}{escape}");
        let mut state = State::new();
        let (map, tasklet, data) = (state.map("i = 0:4"), state.tasklet_in("CPP", &name), state.access("A"));
        state.edge(data, "", map.entry, "IN_1", "A[0:4]");
        state.edge(map.entry, "OUT_1", tasklet, &name, "A[i]");
        state.edge(tasklet, "", map.exit, "", "");
        let text = Graph::new(&name).data("A: float64[4]").set("A", "storage", "GPU_Global").then(state).json();
        let quoted = serde_json::Value::from(name.as_str()).to_string();
        let text =
            ["\"A\"", "\"compute\"", "\"each\""].iter().fold(text.to_string(), |text, old| text.replace(old, &quoted));
        let snapshot = Snapshot::new(text.as_str().into());
        let mut hovers: Vec<_> =
            (0..text.len() as u32).flat_map(|at| snapshot.hover(at)).map(|it| it.markdown).collect();
        hovers.dedup();
        assert!(hovers.iter().any(|hover| hover.contains("because") && hover.contains("img")), "{hovers:#?}");
        for markdown in &hovers {
            let is_ours = |event: Event| match event {
                Event::Start(tag) => {
                    matches!(tag, Tag::Paragraph | Tag::Strong | Tag::List(None) | Tag::Item | Tag::CodeBlock(_))
                }
                other => matches!(other, Event::End(_) | Event::Text(_) | Event::Code(_)),
            };
            assert!(Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH).all(is_ours), "{markdown}");
        }
    }
}

#[test]
fn a_huge_element_has_a_short_hover() {
    let inputs: Vec<_> = (0..100).map(|index| format!("in{index}: A[0]")).collect();
    let inputs: Vec<_> = inputs.iter().map(String::as_str).collect();
    let code = format!("x = '{}'\n", "é".repeat(1000)).repeat(100);
    let graph = Graph::new("g").data("A: float64[1]").then(State::of_tasklet(&inputs, &code, &[]));
    has_line(&graph, &["Tasklet"], "- Input: and 80 more");
    assert!(hover(&graph, &["Tasklet"]).chars().count() < 11_000);
}

#[test]
fn every_offset_of_a_graph_and_of_its_truncations_is_answered() {
    let text = row_sums().json().to_string();
    let whole = Snapshot::new(text.as_str().into());
    for offset in 0..text.len() as u32 {
        assert!(whole.hover(offset).is_some(), "no hover at {offset}");
    }
    assert_eq!(whole.hover(u32::MAX), None);
    for length in 0..text.len() {
        let cut = Snapshot::new(text[..length].into());
        assert!(cut.diagnostics().iter().any(|diagnostic| diagnostic.is_error()));
        assert!((0..=length as u32).all(|offset| cut.hover(offset).is_none()));
    }
}

#[test]
fn a_map_says_what_the_optimizer_made_of_it() {
    let text = "sdfg g(x: float64[N]) {\n  map i in 0:N { x[i] = 1 }\n}";
    let markdown = Snapshot::new(text.into()).hover(text.find("map").unwrap() as u32 + 1).unwrap().markdown;
    assert!(markdown.contains("Optimized") && markdown.contains("runs `i` on vector lanes"), "{markdown}");
}
