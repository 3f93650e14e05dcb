//! Random graphs that use most of what a graph can have. They are well formed, but compute nothing sensible.

use std::ops::Range;

use fastrand::Rng;
use sdfg_tests::{Block, Graph, Map, Region, State};
use serde_json::{Value, json};

/// Some are words of the text syntax, or no identifiers.
const VECTORS: [&str; 7] = ["x", "y", "tmp", "map", "state", "größe", "two-part"];
const MATRICES: [&str; 2] = ["A", "B"];
const CONDITIONS: [&str; 4] = ["N > 3", "(k < M) and (N != 2)", "not (k == 0)", "x[0] > 0.5"];

/// `SDFG_RANDOM_SEEDS=1000` tries more.
pub fn seeds(usual: u64) -> Range<u64> {
    0..std::env::var("SDFG_RANDOM_SEEDS").map_or(usual, |count| count.parse().expect("it is a number"))
}

#[derive(Clone, Copy, Default)]
pub struct Recipe {
    pub seed: u64,
    /// A part of every generated name.
    pub spelling: &'static str,
    /// The statement or block that is made from another seed.
    pub altered: Option<usize>,
}

impl Recipe {
    pub fn of(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    pub fn json(self) -> Value {
        let mut maker = Maker { recipe: self, rng: Rng::with_seed(self.seed), parts: 0, temporaries: Vec::new() };
        maker.graph("random", 0).version(if self.seed.is_multiple_of(3) { "1.0.2" } else { "2.0.0b2" }).json()
    }
}

struct Maker {
    recipe: Recipe,
    rng: Rng,
    parts: usize,
    /// The declarations that the current graph needs.
    temporaries: Vec<String>,
}

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Makes a part from a seed of its own, so that altering it leaves the others as they are.
    fn part<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let seed = self.rng.u64(..) ^ u64::from(self.recipe.altered == Some(self.parts));
        self.parts += 1;
        let outer = std::mem::replace(&mut self.rng, Rng::with_seed(seed));
        let part = make(self);
        self.rng = outer;
        part
    }

    fn temporary(&mut self, dtype: &str) -> String {
        let name = format!("__{}tmp{}", self.recipe.spelling, self.temporaries.len());
        self.temporaries.push(format!("{name}: {dtype}"));
        name
    }

    fn graph(&mut self, name: &str, depth: usize) -> Graph {
        let outer = std::mem::take(&mut self.temporaries);
        let body = self.region(depth, false);
        let temporaries = std::mem::replace(&mut self.temporaries, outer).join(", ");
        let vectors = |names: &[&str]| names.iter().map(|name| format!("{name}: float64[N],")).collect::<String>();
        let graph = Graph::new(name).symbols("N, M, k: int32").data("A: float64[N, N], B: float64[N, N], at: int32[N]");
        let graph = graph.data(&vectors(&VECTORS[..2])).transient(&vectors(&VECTORS[2..])).transient(&temporaries);
        let graph = graph.view("row: float64[N]").stream("queue: float64[1]").body(body);
        match self.rng.u8(..6) {
            0 => graph.set("tmp", "storage", "CPU_Heap").set("queue", "buffer_size", "8"),
            1 => graph.set("map", "lifetime", "Persistent").set("state", "alignment", 64),
            2 => graph.property("init_code", json!({"frame": {"string_data": "puts(\"\\\"\");", "language": "CPP"}})),
            _ => graph,
        }
    }

    fn region(&mut self, depth: usize, is_in_loop: bool) -> Region {
        let (count, is_free) = (self.rng.usize(1..5 - depth.min(2)), self.rng.u8(..5) == 0);
        let mut region = Region::new();
        for position in 0..count {
            region = region.block(self.part(|maker| maker.block(depth, is_in_loop)));
            if let Some(before) = position.checked_sub(1) {
                let assignments = self.pick(&["", "", "", "k = (k + 1)", "k = at[0], n = 2"]);
                if is_free {
                    let (condition, target) = (self.pick(&CONDITIONS), self.rng.usize(..count));
                    region = region.transition(before, target, condition, self.pick(&["", "k = (k // 2)"]));
                    region = region.transition(before, position, &format!("not ({condition})"), assignments);
                } else {
                    region = region.transition(before, position, "", assignments);
                }
            }
        }
        region
    }

    fn block(&mut self, depth: usize, is_in_loop: bool) -> Block {
        match if depth < 3 { self.rng.u8(..12) } else { 12 } {
            0 => Block::count(&format!("t{depth}"), "0", self.pick(&["N", "M - 1"]), self.region(depth + 1, true)),
            1 => Block::repeat("", self.pick(&CONDITIONS), "", self.region(depth + 1, true)),
            2 => Block::repeat("k = M", "(k > 0)", "k = (k - 2)", self.region(depth + 1, true)),
            3 | 4 => {
                let conditions =
                    self.pick(&[&CONDITIONS[..1], &[CONDITIONS[1], ""], &[CONDITIONS[2], CONDITIONS[3], ""]]);
                Block::Conditional(conditions.iter().map(|&it| (it, self.region(depth + 1, is_in_loop))).collect())
            }
            5 if is_in_loop => {
                let jump = if self.rng.bool() { Block::Break } else { Block::Continue };
                Block::Conditional(vec![(self.pick(&CONDITIONS), jump.into())])
            }
            _ => {
                let mut state = State::new();
                (0..self.pick(&[0, 1, 1, 1, 2, 3])).for_each(|_| self.part(|maker| maker.statement(&mut state, depth)));
                state.into()
            }
        }
    }

    fn statement(&mut self, state: &mut State, depth: usize) {
        let (from, to) = (self.pick(&VECTORS), self.pick(&VECTORS));
        match self.rng.u8(..14) {
            // DaCe cannot copy between parts of an array that overlap.
            0 if from == to => state.copy(&format!("{from}[0] -> [k]"), to),
            0 => state.copy(&format!("{from}{}", self.pick(&["", "[0:N - 1] -> [1:N]", "[0] -> [k]"])), to),
            1 => state.copy(&format!("{}[k, 0:N] -> [0:N]", self.pick(&MATRICES)), to),
            2 => {
                let name = self.pick(&MATRICES);
                let (matrix, view) = (state.read(name), state.write("row"));
                state.edge(matrix, "", view, "views", &format!("{name}[1, 0:N]"));
                state.mapped("i = 0:N", &["a: row[i]"], "b = a", &[&format!("b: {to}[i]")]);
            }
            3 => {
                state.mapped("i = 0:N", &[&format!("a: {from}[i]")], "if a > 0:\n    b = a", &["b: queue[0] dynamic"]);
                state.copy("queue[0] -> [0:N] dynamic", to);
            }
            4 => {
                let product = state.library("blas.nodes.matmul.MatMul", json!({}));
                state.connect(&[], &["_a: A", &format!("_b: {from}")], product, &[&format!("_c: {to}")]);
            }
            5 => {
                let attributes = json!({"wcr": "(lambda a, b: max(a, b))", "axes": [self.rng.u8(..2)], "identity": 0});
                let reduction = state.library("standard.nodes.reduce.Reduce", attributes);
                state.connect(&[], &[self.pick(&MATRICES)], reduction, &[to]);
            }
            6 if depth < 2 => self.nested(state, depth, [from, to]),
            7 => {
                let between = self.temporary("float64[N]");
                let range = format!("__{}i0 = 0:N", self.recipe.spelling);
                let element = |role: &str, data: &str| format!("{role}: {data}[__{}i0]", self.recipe.spelling);
                state.mapped(&range, &[&element("__in1", from)], "__out = (2 * __in1)", &[&element("__out", &between)]);
                let inputs = [&*element("__in1", &between), &element("__in2", "x")];
                state.mapped(&range, &inputs, "__out = (__in1 + __in2)", &[&element("__out", to)]);
            }
            _ => self.computation(state),
        }
    }

    /// Up to two maps, and the indices that are known in them.
    fn maps(&mut self, state: &mut State) -> (Vec<Map>, Vec<String>) {
        let (mut maps, mut indices) = (Vec::new(), vec!["0".to_owned(), "k".into()]);
        for level in 0..self.rng.usize(..3) {
            let name =
                if self.rng.bool() { ["i", "j"][level].into() } else { format!("_{}p{level}", self.recipe.spelling) };
            let triangle = format!("{}:N", indices[indices.len() - 1]);
            let map =
                state.map(&format!("{name} = {}", self.pick(&["0:N", "1:N - 1", "0:N:2", "N - 1:-1:-1", &triangle])));
            if self.rng.u8(..5) == 0 {
                state.set(map.entry, "schedule", self.pick(&["Sequential", "CPU_Multicore"]));
            }
            maps.push(map);
            indices.extend([format!("N - 1 - {name}"), name.clone(), name]);
        }
        (maps, indices)
    }

    fn element(&mut self, indices: &[String]) -> String {
        let [first, second] = [(); 2].map(|()| &indices[self.rng.usize(..indices.len())]);
        match self.rng.u8(..3) {
            0 => format!("{}[{first}, {second}]", self.pick(&MATRICES)),
            _ => format!("{}[{first}]", self.pick(&VECTORS)),
        }
    }

    fn computation(&mut self, state: &mut State) {
        let (maps, indices) = self.maps(state);
        let (count, code) = self.pick(&[
            (0, "@c = 1.5"),
            (1, "@c = (-@a)"),
            (1, "@c = (@a * @a)"),
            (2, "@c = ((@a + @b) / 2)"),
            (2, "@c = (max(@a, @b) if (k > 0) else math.sqrt(@b))"),
            (2, "t = (@a - N)\n@c = (t * @b)"),
            (1, "c = std::abs(a); // \"x\""),
        ]);
        let is_python = code.contains('@');
        let prefix = if is_python { format!("_{}", self.recipe.spelling) } else { String::new() };
        let tasklet = state.tasklet_in(if is_python { "Python" } else { "CPP" }, &code.replace('@', &prefix));
        let inputs: Vec<_> =
            ["a", "b"][..count].iter().map(|it| format!("{prefix}{it}: {}", self.element(&indices))).collect();
        let inputs: Vec<_> = inputs.iter().map(String::as_str).collect();
        let suffix = self.pick(&["", "", "", " wcr a + b", " wcr min(a, b)", " wcr a * 2 + b", " dynamic"]);
        let output = format!("{prefix}c: {}{suffix}", self.element(&indices));
        if self.rng.u8(..4) > 0 {
            return state.connect(&maps, &inputs, tasklet, &[&output]);
        }
        let scalar = self.temporary("float64");
        let (between, second) = (state.access(&scalar), state.tasklet(&format!("{prefix}c = (_v + 1)")));
        state.connect(&maps, &inputs, tasklet, &[]);
        state.edge(tasklet, &format!("{prefix}c"), between, "", &scalar);
        state.edge(between, "", second, "_v", &scalar);
        state.connect(&maps, &[&format!("_w: {}", self.element(&indices))], second, &[&output]);
    }

    fn nested(&mut self, state: &mut State, depth: usize, [from, to]: [&str; 2]) {
        let inner = self.graph(&format!("inner{depth}"), depth + 2);
        let (maps, indices) = self.maps(state);
        let node = state
            .nested(&inner, &format!("N = N, M = {}, k = {}", self.pick(&["M", "N + 1"]), indices[indices.len() - 1]));
        let inputs = ["A: A", "B: B", "at: at", &format!("x: {from}"), &format!("y: {to}")];
        state.connect(&maps, &inputs, node, &["A: A", "B: B", &format!("x: {from}"), &format!("y: {to}")]);
    }
}
