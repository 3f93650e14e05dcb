//! Builds fixture graphs as DaCe's JSON.
//!
//! ```
//! use sdfg_tests::{Graph, State};
//!
//! let mut state = State::new();
//! let map = state.mapped("i = 0:N", &["a: A[i]"], "b = 2 * a", &["b: B[i]"]);
//! state.set(map.entry, "schedule", "Sequential");
//! let graph = Graph::new("double").symbols("N").data("A: float64[N]").data("B: float64[N]").then(state);
//! assert!(graph.text().contains("MapEntry"));
//! ```
//!
//! A memlet is written `A[i, 0:N]` (ends excluded), `A` for all of it, or `` for an empty one. `A[0:4] -> [4:8]` adds
//! the other subset, `A[i] wcr a + b` a conflict resolution over `a` and `b`, and a trailing `dynamic` that flag.

pub mod cases;
mod control;
mod graph;
mod memlet;
mod state;

pub use control::{Block, Region};
pub use graph::Graph;
pub use state::{Map, Node, State};
