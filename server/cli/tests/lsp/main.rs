//! Drives `sdfg lsp` over standard input and output, as an editor does.

mod bursts;
mod client;
mod commands;
mod editing;
mod fixes;
mod graph;
mod hints;
mod lenses;
mod lifecycle;
mod navigation;
mod offsets;
mod preferences;
mod preview;
mod session;
mod settings;
mod text;
mod users_text;

use sdfg_tests::{Graph, State};

/// `B = 2 * A + 1`.
fn cpu_graph() -> Graph {
    let state = State::of_map("i = 0:N", &["a: A[i]"], "b = 2 * a + 1", &["b: B[i]"]);
    Graph::new("affine").symbols("N").data("A: float64[N], B: float64[N]").then(state)
}

/// Its GPU map reads `A`, which is in `CPU_Heap`.
fn faulty_gpu_graph() -> Graph {
    let mut state = State::new();
    let map = state.mapped("i = 0:N", &["a: A[i]"], "b = 2 * a", &["b: B[i]"]);
    state.set(map.entry, "schedule", "GPU_Device");
    // Before the storage and the memlets: characters whose length differs in bytes, UTF-16 and code points.
    let graph = Graph::new("double").symbols("N").data("A: float64[N], B: float64[N]");
    let graph = graph.set("A", "debuginfo", serde_json::json!({"filename": "é😀.py"}));
    graph.set("A", "storage", "CPU_Heap").set("B", "storage", "GPU_Global").then(state)
}
