//! Seeded graphs of any shape, and how many things each has.

use fastrand::Rng;
use sdfg_tests::{Block, Graph, Map, Node, Region, State};

#[derive(Debug, Default, PartialEq)]
pub struct Counts {
    pub states: usize,
    pub accesses: usize,
    pub tasklets: usize,
    pub maps: usize,
    pub memlets: usize,
    pub transitions: usize,
}

pub struct Maker {
    rng: Rng,
    /// Adds edges between any two nodes, which makes cycles and bypasses entries and exits.
    is_wrong: bool,
    pub counts: Counts,
}

impl Maker {
    pub fn new(seed: u64, is_wrong: bool) -> Maker {
        Maker { rng: Rng::with_seed(seed), is_wrong, counts: Counts::default() }
    }

    pub fn graph(&mut self, depth: usize) -> Graph {
        Graph::new("random").symbols("N").data("A: float64[N], a_much_longer_name: float64[N]").body(self.region(depth))
    }

    fn region(&mut self, depth: usize) -> Region {
        let count = self.rng.usize(1..=2 + 2 * depth);
        let mut region = (0..count).fold(Region::new(), |region, _| region.block(self.block(depth)));
        for _ in 0..self.rng.usize(..2 * count) {
            let condition = ["", "N > 1", "N * N + 2 * N > 100 and N < 1000"][self.rng.usize(..3)];
            region = region.transition(self.rng.usize(..count), self.rng.usize(..count), condition, "");
            self.counts.transitions += 1;
        }
        region
    }

    fn block(&mut self, depth: usize) -> Block {
        if depth > 0 && self.rng.u8(..4) == 0 {
            return Block::count("t", "0", "N", self.region(depth - 1));
        }
        let (mut state, mut all) = (State::new(), Vec::new());
        self.scope(&mut state, None, depth, &mut all);
        for _ in 0..if self.is_wrong && !all.is_empty() { self.rng.usize(..5) } else { 0 } {
            let [from, to] = [(); 2].map(|()| all[self.rng.usize(..all.len())]);
            self.edge(&mut state, from, to);
        }
        self.counts.states += 1;
        state.into()
    }

    fn scope(&mut self, state: &mut State, around: Option<Map>, depth: usize, all: &mut Vec<Node>) {
        let (mut earlier, mut unread): (Vec<Node>, Vec<Node>) = (around.iter().map(|map| map.entry).collect(), vec![]);
        unread.extend(&earlier);
        for _ in 0..self.rng.usize(..7) {
            let (first, last) = self.member(state, depth, all);
            let least = usize::from(around.is_some());
            for _ in 0..if earlier.is_empty() { 0 } else { self.rng.usize(least..4) } {
                let source = earlier[self.rng.usize(..earlier.len())];
                self.edge(state, source, first);
                unread.retain(|&node| node != source);
            }
            all.extend([first, last]);
            earlier.push(last);
            unread.push(last);
        }
        if let Some(map) = around {
            unread.into_iter().for_each(|node| self.edge(state, node, map.exit));
        }
    }

    /// The nodes that its edges enter and leave.
    fn member(&mut self, state: &mut State, depth: usize, all: &mut Vec<Node>) -> (Node, Node) {
        let node = match self.rng.u8(..10) {
            0 | 1 if depth > 0 => {
                let map = state.map("i = 0:N");
                self.counts.maps += 1;
                self.scope(state, Some(map), depth - 1, all);
                return (map.entry, map.exit);
            }
            2 if depth > 1 => state.nested(&self.graph(0), "N = N"),
            3 => state.library("blas.nodes.dot.Dot", serde_json::json!({})),
            4..7 => {
                self.counts.tasklets += 1;
                state.tasklet(&format!("b = {}1\n", "a + ".repeat(self.rng.usize(..20))).repeat(self.rng.usize(1..4)))
            }
            _ => {
                self.counts.accesses += 1;
                state.access(["A", "a_much_longer_name"][self.rng.usize(..2)])
            }
        };
        (node, node)
    }

    fn edge(&mut self, state: &mut State, from: Node, to: Node) {
        let memlet = ["", "A[0]", "a_much_longer_name[0:N]"][self.rng.usize(..3)];
        let [out, into] = [["", "OUT_1", "OUT_2"], ["", "IN_1", "IN_2"]].map(|names| names[self.rng.usize(..3)]);
        state.edge(from, out, to, into, memlet);
        self.counts.memlets += 1;
    }
}
