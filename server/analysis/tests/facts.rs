//! Scopes, paths, resolved defaults and the signature.

use sdfg_analysis::{Facts, Signature, path_destinations};
use sdfg_ir::{BlockId, EdgeId, NodeId, Program};
use sdfg_tests::{Block, Graph, Region, State};
use serde_json::json;

struct Analyzed {
    program: Program,
    facts: Facts,
    /// The root's first state.
    block: BlockId,
}

impl Analyzed {
    fn of(graph: Graph) -> Self {
        let reading = sdfg_formats::read(graph.text().into());
        assert_eq!(reading.diagnostics, []);
        let program = reading.program.unwrap();
        let block = program.states(program.root).next().unwrap().0;
        Self { facts: Facts::of(&program), program, block }
    }

    fn state(&self) -> &sdfg_ir::State {
        self.program[self.block].state().unwrap()
    }

    fn schedule(&self, node: usize) -> String {
        let schedule = self.facts.schedule(self.block, NodeId::new(node));
        format!("{}, {}", schedule.value, schedule.reason)
    }

    /// `graph` counts from the root inward.
    fn storage(&self, graph: usize, name: &str) -> String {
        let storage = self.facts.storage(self.facts.graphs()[graph], name).unwrap();
        format!("{}, {}", storage.value, storage.reason)
    }
}

fn arrays() -> Graph {
    Graph::new("example").symbols("N").data("A: float64[N], B: float64[N]")
}

/// Nodes: the outer entry and exit, the inner entry and exit, the tasklet, `A`, `B`, and `T` within the outer map.
fn two_maps() -> State {
    let mut state = State::new();
    let maps = [state.map("i = 0:N"), state.map("j = 0:N")];
    let tasklet = state.tasklet("b = a");
    state.connect(&maps, &["a: A[j]"], tasklet, &["b: B[i]"]);
    let temporary = state.access("T");
    state.edge(maps[0].entry, "OUT_0", temporary, "", "A");
    state.edge(temporary, "", maps[1].entry, "", "");
    state
}

fn with_two_maps(graph: Graph, state: State) -> Analyzed {
    Analyzed::of(graph.transient("T: float64[N]").then(state))
}

#[test]
fn members_are_ordered_with_each_scope_in_one_place() {
    let analyzed = with_two_maps(arrays(), two_maps());
    let scopes = analyzed.facts.scopes(analyzed.block);
    let children = |scope: Option<usize>| {
        scopes.children(scope.map(NodeId::new)).iter().map(|node| node.index()).collect::<Vec<_>>()
    };
    assert_eq!([None, Some(0), Some(2)].map(children), [vec![5, 0, 6], vec![7, 2], vec![4]]);
    assert_eq!(scopes.parent(NodeId::new(3)), Some(NodeId::new(0)));
    assert_eq!(scopes.exit(NodeId::new(2)), Some(NodeId::new(3)));
}

#[test]
fn a_scope_waits_for_what_its_members_wait_for() {
    let mut state = State::of_map("i = 0:N", &["a: A[i]"], "b = a", &["b: B[i]"]);
    let earlier = state.tasklet("pass");
    state.edge(earlier, "", 2, "", "");
    let analyzed = Analyzed::of(arrays().then(state));
    assert_eq!(analyzed.facts.scopes(analyzed.block).children(None), [3, earlier, 0, 4].map(NodeId::new));
}

#[test]
fn paths_pass_scopes_and_branch() {
    let analyzed = with_two_maps(arrays(), two_maps());
    let (state, paths) = (analyzed.state(), analyzed.facts.paths(analyzed.block));
    assert_eq!(path_destinations(state, EdgeId::new(0)), [2, 6].map(EdgeId::new));
    assert_eq!([2, 6, 5].map(|edge| paths.first(EdgeId::new(edge)).index()), [0, 0, 3]);
    for edge in state.flow.edge_indices() {
        assert_eq!(paths.last(edge), path_destinations(state, edge)[0]);
    }
}

#[test]
fn a_view_between_two_arrays_follows_its_connector_or_else_its_memlets() {
    for (output, memlets, expected) in
        [("views", ["A", "B"], Some(1)), ("", ["A", "V"], Some(0)), ("", ["V", "B"], Some(1)), ("", ["V", "V"], None)]
    {
        let mut state = State::new();
        let [a, view, b] = ["A", "V", "B"].map(|name| state.access(name));
        state.edge(a, "", view, "", memlets[0]);
        state.edge(view, output, b, "", memlets[1]);
        let analyzed = Analyzed::of(arrays().view("V: float64[N]").then(state));
        assert_eq!(
            analyzed.facts.paths(analyzed.block).view_edge(analyzed.state(), NodeId::new(view)),
            expected.map(EdgeId::new)
        );
    }
}

#[test]
fn defaults_on_the_host() {
    let analyzed = with_two_maps(arrays().transient("U: int32"), two_maps());
    assert_eq!(analyzed.schedule(0), "CPU_Multicore, because `A` is in `CPU_Heap`");
    assert_eq!(analyzed.schedule(2), "Sequential, the default inside a `CPU_Multicore` scope");
    assert_eq!(analyzed.storage(0, "A"), "CPU_Heap, the default on the host");
    assert_eq!(analyzed.storage(0, "T"), "Register, the default inside a `CPU_Multicore` scope");
    assert_eq!(analyzed.storage(0, "U"), "Register, the default for data that no state uses");
}

#[test]
fn a_kernel_shares_its_temporaries_only_if_it_has_thread_blocks() {
    for (inner, schedule, storage) in
        [("Default", "GPU_ThreadBlock", "GPU_Shared"), ("Sequential", "Sequential", "Register")]
    {
        let mut state = two_maps();
        state.set(2, "schedule", inner);
        let analyzed =
            with_two_maps(arrays().set("A", "storage", "GPU_Global").set("B", "storage", "GPU_Global"), state);
        assert_eq!(analyzed.schedule(0), "GPU_Device, because `A` is in `GPU_Global`");
        assert!(analyzed.schedule(2).starts_with(schedule));
        assert_eq!(analyzed.storage(0, "T"), format!("{storage}, the default inside a `GPU_Device` scope"));
    }
}

#[test]
fn storage_reaches_through_views_and_nested_graphs() {
    let inner = arrays().set("A", "storage", "CPU_Heap").then(State::of_tasklet(&["a: A[0]"], "b = a", &["b: B[0]"]));
    let mut state = State::new();
    let (nested, viewed, view) = (state.nested(&inner, "N = N"), state.access("A"), state.write("V"));
    state.edge(viewed, "", view, "views", "A");
    state.connect(&[], &["A: V"], nested, &["B: B"]);
    let analyzed = Analyzed::of(arrays().set("A", "storage", "CPU_Pinned").view("V: float64[N]").then(state));
    assert_eq!(analyzed.storage(0, "V"), "CPU_Pinned, as `A`, which it views");
    assert_eq!(analyzed.storage(1, "A"), "CPU_Pinned, as `V` in the outer graph");
}

fn arguments(graph: Graph) -> String {
    let Analyzed { program, facts, .. } = Analyzed::of(graph);
    let names: Vec<_> = Signature::of(&program, &facts).arguments.into_iter().map(|argument| argument.name).collect();
    names.join(" ")
}

fn storing(value: &str) -> State {
    State::of_tasklet(&[], &format!("b = {value}"), &["b: B[0]"])
}

#[test]
fn arrays_come_first_then_scalars_and_symbols_together() {
    let graph = arrays().symbols("k").data("z: float64[4], M: int32, m: int32, __dace_own: int32");
    assert_eq!(arguments(graph.then(storing("k + N"))), "A B z M N k m");
}

#[test]
fn only_symbols_that_code_mentions_are_arguments() {
    assert_eq!(arguments(arrays().then(storing("1"))), "A B");
    let strided = State::of_tasklet(&["c: C"], "b = c[0, 0]", &["b: B[0]"]);
    assert_eq!(arguments(arrays().symbols("K, L").data("C: float64[K, L]").then(strided)), "A B C L");
    let allocated = State::of_tasklet(&[], "t = 1", &["t: T[0]"]);
    assert_eq!(arguments(arrays().transient("T: float64[N]").then(allocated)), "A B N");

    let mut state = State::new();
    let nested = state.nested(&arrays().symbols("x, y").then(storing("x")), "x = P, y = Q");
    state.connect(&[], &["A: A"], nested, &["B: B"]);
    assert_eq!(arguments(arrays().symbols("P, Q").then(state)), "A B P");
}

#[test]
fn a_product_takes_its_inner_length_from_the_left() {
    let mut state = State::new();
    let product = state.library("blas.nodes.matmul.MatMul", json!({}));
    state.connect(&[], &["_a: a", "_b: b"], product, &["_c: c"]);
    let graph =
        Graph::new("product").symbols("M, K, L, N").data("a: float64[M, K], b: float64[L, N], c: float64[M, N]");
    assert_eq!(arguments(graph.then(state)), "a b c K M N");
}

#[test]
fn an_assigned_symbol_is_an_argument_only_if_it_may_be_read_first() {
    let with = |version: &str, body: Region| arguments(arrays().symbols("k").version(version).body(body));
    let assigning = || Region::new().assign_then("k = 1", State::new());
    let after = |branches| Region::new().then(Block::Conditional(branches)).then(storing("k"));
    let one_branch = || after(vec![("N > 0", assigning())]);
    assert_eq!(with("2.0.0b2", assigning().then(storing("k"))), "A B");
    assert_eq!(with("2.0.0b2", Region::new().assign_then("k = k + 1", State::new())), "A B k");
    assert_eq!(with("2.0.0b2", Block::count("k", "0", "N", storing("k")).into()), "A B N");
    assert_eq!(with("2.0.0b2", after(vec![("N > 0", assigning()), ("", assigning())])), "A B N");
    assert_eq!(with("2.0.0b2", after(vec![("N > 0", assigning()), ("N <= 0", assigning())])), "A B N");
    assert_eq!(with("2.0.0b2", one_branch()), "A B N k");
    assert_eq!(with("1.0.2", one_branch()), "A B N");
}
