//! Seeded random programs against an evaluator of their own. They are made to tempt the passes: neighbouring loops of
//! equal length over a few arrays, with shifted, transposed and fixed indices.
//!
//! `SDFG_RANDOM_BATCHES=500 cargo test -p sdfg-tests random` runs many more.

use std::collections::HashMap;

use sdfg_tests::{Block, Graph, Region, State};

use sdfg_codegen::Target;

use crate::harness::{Case, case, check_on};

const N: i64 = 7;
const PROGRAMS_IN_A_BATCH: u64 = 40;
/// Each with its rank. Those in lower case are transient.
const DATA: [(&str, usize); 9] =
    [("A", 2), ("B", 2), ("U", 1), ("V", 1), ("t", 2), ("w", 2), ("p", 1), ("q", 1), ("s", 0)];

/// A variable, or none, plus a constant.
type Index = (Option<&'static str>, i64);

#[derive(Clone, PartialEq)]
struct Element {
    data: &'static str,
    indices: Vec<Index>,
}

#[derive(Clone)]
struct Range {
    variable: &'static str,
    start: Index,
    /// How far before `N` it stops.
    short: i64,
}

#[derive(Clone)]
enum Statement {
    Map { ranges: Vec<Range>, in_order: bool, inputs: Vec<Element>, output: Element, adds: bool },
    Loop { range: Range, backward: bool, body: Vec<Statement> },
    IfOdd(&'static str, Vec<Statement>),
}

struct Maker(u64);

impl Maker {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn range(&mut self, variable: &'static str, outer: &[Range], margin: i64) -> Range {
        let margin = if self.below(8) == 0 { 1 - margin } else { margin };
        let start = if !outer.is_empty() && self.below(8) == 0 {
            (Some(self.pick(outer).variable), margin)
        } else {
            (None, margin)
        };
        Range { variable, start, short: margin }
    }

    fn element(&mut self, data: &[(&'static str, usize)], ranges: &[Range]) -> Element {
        let (data, rank) = self.pick(data);
        let index = |at: usize| {
            let natural = (ranges.len() + at).checked_sub(rank).filter(|_| self.below(6) > 0);
            match natural.unwrap_or_else(|| self.below(ranges.len() + 1)) {
                at if at == ranges.len() => (None, self.below(3) as i64),
                at => (Some(ranges[at].variable), self.pick(&[0, 0, 0, 0, 1, -1]) * ranges[at].short),
            }
        };
        Element { data, indices: (0..rank).map(index).collect() }
    }

    fn statements(&mut self, data: &[(&'static str, usize)], outer: &[Range], margin: i64) -> Vec<Statement> {
        let mut last_output: Option<Element> = None;
        (0..2 + self.below(4 - outer.len())).map(|_| self.statement(data, outer, margin, &mut last_output)).collect()
    }

    fn statement(
        &mut self,
        data: &[(&'static str, usize)],
        outer: &[Range],
        margin: i64,
        last_output: &mut Option<Element>,
    ) -> Statement {
        match self.below(12) {
            0..3 if outer.len() < 2 => {
                let range = self.range(["k", "m"][outer.len()], outer, margin);
                let body = self.statements(data, &[outer, std::slice::from_ref(&range)].concat(), margin);
                return Statement::Loop { range, backward: self.below(4) == 0, body };
            }
            3 if !outer.is_empty() => {
                return Statement::IfOdd(
                    self.pick(outer).variable,
                    vec![self.statement(data, outer, margin, &mut None)],
                );
            }
            _ => {}
        }
        let mut all = outer.to_vec();
        for variable in &["i", "j"][..self.pick(&[2usize, 2, 2, 1, 0]).saturating_sub(outer.len() * self.below(2))] {
            all.push(self.range(variable, outer, margin));
        }
        let ranges = all[outer.len()..].to_vec();
        let mut inputs: Vec<_> = (0..self.below(3)).map(|_| self.element(data, &all)).collect();
        let fits = |(variable, shift): &Index| {
            variable.is_none_or(|it| all.iter().any(|range| range.variable == it && shift.abs() <= range.short))
        };
        inputs.extend(last_output.take().filter(|it| it.indices.iter().all(fits) && self.below(4) > 0));
        let (output, adds) = (self.element(data, &all), self.below(4) == 0);
        let is_apart = ranges.first().is_none_or(|first| output.indices.iter().any(|it| it.0 == Some(first.variable)));
        let reads_others = inputs.iter().any(|input| input.data == output.data && (*input != output || !is_apart));
        *last_output = Some(output.clone());
        Statement::Map {
            in_order: reads_others || !(is_apart || adds) || self.below(4) == 0,
            ranges,
            inputs,
            output,
            adds,
        }
    }
}

fn written((variable, shift): &Index) -> String {
    variable.map_or(shift.to_string(), |variable| format!("{variable} + {shift}"))
}

fn memlet(connector: &str, element: &Element) -> String {
    let indices: Vec<_> = element.indices.iter().map(written).collect();
    format!("{connector}: {}[{}]", element.data, if indices.is_empty() { "0".into() } else { indices.join(", ") })
}

fn region(statements: &[Statement]) -> Region {
    statements.iter().fold(Region::new(), |so_far, statement| match statement {
        Statement::Map { ranges, in_order, inputs, output, adds } => {
            let code =
                (0..inputs.len()).fold("y = 1".to_owned(), |code, at| format!("{code} + {} * x{at}", 2 * at + 1));
            let inputs: Vec<_> =
                inputs.iter().enumerate().map(|(at, input)| memlet(&format!("x{at}"), input)).collect();
            let inputs: Vec<_> = inputs.iter().map(String::as_str).collect();
            let output = memlet("y", output) + if *adds { " wcr a + b" } else { "" };
            if ranges.is_empty() {
                return so_far.then(State::of_tasklet(&inputs, &code, &[&output]));
            }
            let ranges: Vec<_> =
                ranges.iter().map(|it| format!("{} = {}:N - {}", it.variable, written(&it.start), it.short)).collect();
            let mut state = State::new();
            let map = state.mapped(&ranges.join(", "), &inputs, &code, &[&output]);
            state.set(map.entry, "schedule", if *in_order { "Sequential" } else { "CPU_Multicore" });
            so_far.then(state)
        }
        Statement::Loop { range: Range { variable: k, start, short }, backward, body } => so_far.then(if *backward {
            Block::repeat(
                &format!("{k} = N - {short} - 1"),
                &format!("{k} >= {}", written(start)),
                &format!("{k} = {k} - 1"),
                region(body),
            )
        } else {
            Block::count(k, &written(start), &format!("N - {short}"), region(body))
        }),
        Statement::IfOdd(variable, body) => {
            so_far.then(Block::Conditional(vec![(if *variable == "k" { "k % 2" } else { "m % 2" }, region(body))]))
        }
    })
}

/// `None` is an element that nothing has defined.
#[derive(Default)]
struct Evaluator {
    memory: HashMap<&'static str, Vec<Option<u32>>>,
    variables: HashMap<&'static str, i64>,
}

impl Evaluator {
    fn value(&self, (variable, shift): &Index) -> i64 {
        variable.map_or(0, |variable| self.variables[variable]) + shift
    }

    fn cell(&mut self, element: &Element) -> &mut Option<u32> {
        let position = element.indices.iter().fold(0, |position, index| position * N + self.value(index));
        &mut self.memory.get_mut(element.data).unwrap()[position as usize]
    }

    fn over(&mut self, ranges: &[Range], backward: bool, body: &dyn Fn(&mut Self)) {
        let Some((range, inner)) = ranges.split_first() else { return body(self) };
        let mut values: Vec<_> = (self.value(&range.start)..N - range.short).collect();
        if backward {
            values.reverse();
        }
        for value in values {
            self.variables.insert(range.variable, value);
            self.over(inner, backward, body);
        }
    }

    fn run(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Map { ranges, inputs, output, adds, .. } => self.over(ranges, false, &|this| {
                    let mut terms = (1u32..).step_by(2).zip(inputs).chain(adds.then_some((1, output)));
                    let sum = terms.try_fold(1u32, |sum, (factor, it)| {
                        Some(sum.wrapping_add(factor.wrapping_mul((*this.cell(it))?)))
                    });
                    *this.cell(output) = sum;
                }),
                Statement::Loop { range, backward, body } => {
                    self.over(std::slice::from_ref(range), *backward, &|this| this.run(body))
                }
                Statement::IfOdd(variable, body) if self.variables[variable] % 2 == 1 => self.run(body),
                Statement::IfOdd(..) => {}
            }
        }
    }
}

fn program(seed: u64) -> Case {
    let mut maker = Maker(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let data: Vec<_> = DATA.into_iter().filter(|(name, _)| *name == "A" || maker.below(2) == 0).collect();
    let (mut graph, mut evaluator, mut statements) = (Graph::new("g").symbols("N"), Evaluator::default(), Vec::new());
    let is_argument = |name: &str| name.starts_with(char::is_uppercase);
    for &(name, rank) in &data {
        let declaration = format!("{name}: uint32{}", ["", "[N]", "[N, N]"][rank]);
        graph = if is_argument(name) { graph.data(&declaration) } else { graph.transient(&declaration) };
        let values = (0..N.pow(rank as u32)).map(|_| is_argument(name).then(|| maker.below(1000) as u32));
        evaluator.memory.insert(name, values.collect());
        if !is_argument(name) && maker.below(3) > 0 {
            let ranges: Vec<_> =
                ["i", "j"][..rank].iter().map(|variable| Range { variable, start: (None, 0), short: 0 }).collect();
            let output =
                Element { data: name, indices: ranges.iter().map(|range| (Some(range.variable), 0)).collect() };
            let inputs = vec![maker.element(&data[..1], &ranges)];
            statements.push(Statement::Map { ranges, in_order: false, inputs, output, adds: false });
        }
    }
    let margin = maker.below(2) as i64;
    statements.extend(maker.statements(&data, &[], margin));
    let arguments = || data.iter().map(|(name, _)| *name).filter(|name| is_argument(name));
    let case = case(graph.body(region(&statements))).with("N", N as f64);
    let case = arguments().fold(case, |case, name| case.given(name, evaluator.memory[name].iter().flatten().copied()));
    evaluator.run(&statements);
    arguments().fold(case, |case, name| {
        case.expect_some(name, evaluator.memory[name].iter().map(|it| it.map(f64::from)).collect())
    })
}

#[test]
fn random_programs_compute_what_their_statements_say() {
    let batches = std::env::var("SDFG_RANDOM_BATCHES").map_or(3, |count| count.parse().unwrap());
    for batch in 0..batches {
        let programs = || (0..PROGRAMS_IN_A_BATCH).map(|at| program(batch * PROGRAMS_IN_A_BATCH + at));
        check_on(Target::Cpu, programs());
        check_on(Target::Cuda, programs());
    }
}
