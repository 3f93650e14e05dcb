//! Random programs as people would type them. They read without an error, but compute nothing sensible.

use fastrand::Rng;

const PREAMBLE: &str = "\
sdfg axpy(a: float64, u: float64[K], v: float64[K]) { v = a * u + v }
sdfg random(A: float64[N, N], B: float64[N, N] @column_major, x: float64[N], y: float64[N], at: int32[N], f: float64) {
symbol M: int32
transient tmp, `map`, x_0: float64[N]
transient s, s_plus_f: float64
transient small: float32[N] @CPU_Heap @lifetime(Persistent)
stream queue: float64 @depth(8)
reference current: float64[N]
const weights: float64[3] = [0.25, -0.5, 1e-9]
set k = 0
";
const VECTORS: [&str; 6] = ["x", "y", "tmp", "`map`", "x_0", "small"];
const CONDITIONS: [&str; 5] = ["N > 3", "k < M and N != 2", "not k == 0", "x[0] > 0.5", "f < 0 or k % 2 == 1"];

pub fn program(seed: u64) -> String {
    let mut author = Author { rng: Rng::with_seed(seed), indices: vec!["0".into(), "k".into()], names: 0, maps: 0 };
    let generation = if seed.is_multiple_of(3) { "dace 1\n" } else { "" };
    format!("{generation}{PREAMBLE}{}}}\n", author.blocks(0, false))
}

struct Author {
    rng: Rng,
    /// The symbols and parameters in sight.
    indices: Vec<String>,
    names: usize,
    /// How many lie around the statement.
    maps: usize,
}

impl Author {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn lines(&mut self, most: usize, mut line: impl FnMut(&mut Self) -> String) -> String {
        (0..self.rng.usize(1..=most)).map(|_| line(self) + "\n").collect()
    }

    fn with_index(&mut self, index: &str, body: impl FnOnce(&mut Self) -> String) -> String {
        self.indices.push(index.into());
        let body = body(self);
        self.indices.pop();
        body
    }

    fn blocks(&mut self, depth: usize, is_in_loop: bool) -> String {
        self.lines(if depth == 0 { 4 } else { 2 }, |author| author.block(depth, is_in_loop))
    }

    fn block(&mut self, depth: usize, is_in_loop: bool) -> String {
        let (condition, inner) = (self.pick(&CONDITIONS), depth + 1);
        match self.rng.u8(if depth < 3 { 0..22 } else { 7..22 }) {
            0 => {
                let (index, range) = (self.fresh("t"), self.range());
                format!("for {index} in {range} {{\n{}}}", self.with_index(&index, |it| it.blocks(inner, true)))
            }
            1 => {
                let header = self.pick(&["k = M; k > 0; k = k // 2", "; k < N; k = k + 1", "k = 0; k != M; k = k + 2"]);
                format!("for {header}{} {{\n{}}}", self.pick(&["", "", " @inverted"]), self.blocks(inner, true))
            }
            2 => format!("while {condition} {{\n{}}}", self.blocks(inner, true)),
            3 | 4 => {
                let headers = self.pick(&[&[][..], &["else"], &["elif M > k", "else"], &["elif M > k"]]);
                let first = format!("if {condition} {{\n{}}}", self.blocks(inner, is_in_loop));
                headers.iter().fold(first, |text, it| format!("{text} {it} {{\n{}}}", self.blocks(inner, is_in_loop)))
            }
            5 => format!("region {} {{\n{}}}", self.fresh("part"), self.blocks(inner, is_in_loop)),
            6 => {
                let (label, body) = (self.fresh("again"), self.statement(inner));
                let jump = self.pick(&["", " set k = k + 1"]);
                format!("{label}: state {{}}\n{body}\ngoto {label} if {condition}{jump}\nstate {{}}")
            }
            7 if is_in_loop => format!("if {condition} {{ {} }}", self.pick(&["break", "continue", "return"])),
            8 => format!("set {}", self.pick(&["k = k + 1", "k = at[k]", "k = Mod(k, 3), n = int_floor(M, 2)"])),
            9 => format!("bind current <- {}\n{} = current", self.pick(&VECTORS[..3]), self.pick(&VECTORS)),
            10..=13 => {
                let header = self.pick(&["state", "state", "dataflow", "state @instrument(\"Timer\")"]);
                format!("{header} {{\n{}}}", self.lines(4, |author| author.statement(inner)))
            }
            _ => self.statement(depth),
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let (from, to, index) = (self.pick(&VECTORS[..5]), self.pick(&VECTORS[..5]), self.index());
        let matrix = self.pick(&["A", "B"]);
        match self.rng.u8(if depth < 4 { 0..24 } else { 6..24 }) {
            // A copy between outer data would have no node in the map.
            6..=8 if self.maps > 0 => self.assignment(),
            0..=4 => self.map(depth + 1),
            5 => {
                let body = self.with_index("p", |author| format!("{} += queue.pop()", author.element()));
                format!("consume p in 0:4{} {{ {body} }}", self.pick(&["", " @until(k > 3)"]))
            }
            6 => format!("copy {from} -> {to}"),
            7 => format!("copy {from}[1:] -> {to}[:N - 1]"),
            8 => format!("copy {matrix}[{index}, :] -> {to}{}", self.pick(&["", " @wcr(sum)", "[0:N] @dynamic"])),
            9 => {
                format!(
                    "{to} {} {}",
                    self.operator(&["=", ":=", "+="]),
                    self.value(2, &mut |it| it.pick(&VECTORS).into())
                )
            }
            10 => {
                let value = self.value(2, &mut |it| format!("{}[{}]", it.pick(&VECTORS), it.pick(&[":N - 2", "2:"])));
                format!("{to}[1:N - 1] {} {value}", self.operator(&["=", ":="]))
            }
            11 => format!("{to} {} {matrix} @ {from}", self.pick(&["=", ":="])),
            12 => format!("{matrix} := 2 * B + {from}[:, None]"),
            13 => format!("library Reduce(_in = {matrix}) -> (_out = {to}) @wcr(max) @axes({})", self.rng.u8(..2)),
            14 => format!("call axpy(f, {from}, A[{index}, :])"),
            15 => format!("queue.push({})", self.value(1, &mut Self::element)),
            16 => {
                let (read, written) = (self.element(), self.element());
                let (language, code) = self.pick(&[
                    ("", "\"b = a\""),
                    ("", "\"\"\"\nif a > 0:\n    b = a ** 2\n\"\"\""),
                    ("cpp ", "\"b = std::abs(a); // \\\"}\""),
                ]);
                format!("tasklet {language}(a = {read}) -> (b = {written}{}) {code}", self.pick(&["", " @dynamic"]))
            }
            17 => format!("{} = {from}[at[{index}]]", self.element()),
            18 => format!("{to}'{}[{index}] = {from}'old[0]", self.pick(&["new", "other"])),
            _ => self.assignment(),
        }
    }

    fn map(&mut self, depth: usize) -> String {
        let stem = self.pick(&["i", "i", "_j"]);
        let (index, range) =
            (self.fresh(stem), if self.rng.u8(..8) == 0 { "at[0]:at[1]".into() } else { self.range() });
        let second = if self.rng.u8(..4) == 0 { format!(", {} in 0:M", self.fresh("j")) } else { String::new() };
        let attributes = self.pick(&["", "", "", " @Sequential @unroll", " @CPU_Multicore @omp_num_threads(2)"]);
        self.maps += 1;
        let body = self.with_index(&index, |author| match author.rng.u8(..8) {
            0 => {
                let (own, first, target) = (author.fresh("own"), author.value(1, &mut Self::element), author.element());
                format!("let {own}: float64 = {first}\n{}\n{target} = {own} * 2\n", author.statement(depth))
            }
            1 => format!("if {} {{\n{}\n}}\n", author.pick(&CONDITIONS), author.statement(depth + 1)),
            2 => format!("nested {{\n{}\n{}\n}}\n", author.statement(depth + 1), author.assignment()),
            3 => {
                let (row, target, column) = (author.fresh("row"), author.element(), author.index());
                format!("view {row}: float64[N]\nbind {row} <- A[{index}, :]\n{target} = {row}[{column}]\n")
            }
            4 | 5 => author.lines(2, |author| author.statement(depth)),
            _ => author.assignment() + "\n",
        });
        self.maps -= 1;
        format!("map {index} in {range}{second}{attributes} {{\n{body}}}")
    }

    /// A step without an operator is a copy.
    fn operator(&mut self, choices: &[&'static str]) -> &'static str {
        match self.pick(choices) {
            ":=" if self.maps > 0 => ":= 2 *",
            operator => operator,
        }
    }

    fn assignment(&mut self) -> String {
        let (target, operator) = (self.element(), self.operator(&["=", "=", "=", ":=", ":=", "+=", "max=", "*="]));
        let value = self.value(2, &mut Self::element);
        match (operator, self.rng.u8(..10)) {
            ("=", 0) => format!("{target} = {value} @wcr(lambda old, new: new - old)"),
            ("=", 1) => format!("{target} = {{{} * {}}} + {{x[{}]}}", self.element(), self.element(), self.index()),
            _ => format!("{target} {operator} {value}"),
        }
    }

    fn value(&mut self, depth: usize, operand: &mut dyn FnMut(&mut Self) -> String) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            return operand(self);
        }
        let first = self.value(depth - 1, operand);
        let second = match self.rng.bool() {
            true => self.value(depth - 1, operand),
            false => self.pick(&["2", "-1", "0.5", "1e20", "0.5f32", "N", "k", "f", "weights[1]"]).into(),
        };
        match self.rng.u8(..10) {
            0 => format!("{}({first})", self.pick(&["sqrt", "abs", "-", "float32", "math.exp"])),
            1 => format!("{}({first}, {second})", self.pick(&["min", "max"])),
            2 => format!("({first} if {second} > 0 else 1)"),
            3 => format!("({second} {} {first})", self.pick(&["-", "/", "*"])),
            _ => format!("({first} {} {second})", self.pick(&["+", "+", "-", "*", "*", "/", "**", "//", "%", "<"])),
        }
    }

    fn element(&mut self) -> String {
        match self.rng.u8(..6) {
            0 => self.pick(&["s", "s_plus_f"]).into(),
            1 | 2 => format!("{}[{}, {}]", self.pick(&["A", "B"]), self.index(), self.index()),
            _ => format!("{}[{}]", self.pick(&VECTORS), self.index()),
        }
    }

    fn index(&mut self) -> String {
        let position = self.rng.usize(..self.indices.len()).max(self.rng.usize(..self.indices.len()));
        self.pick(&["#", "#", "#", "# + 1", "N - 1 - #", "# // 2", "min(#, M)"]).replace('#', &self.indices[position])
    }

    fn range(&mut self) -> String {
        self.pick(&["0:N", "0:N", "1:N - 1", "0:N:2", "N - 1:-1:-1", "#:N", "0:1"]).replace('#', &self.index())
    }
}
