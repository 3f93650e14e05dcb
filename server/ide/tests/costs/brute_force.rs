//! Random nests of maps, loops and conditions, whose iterations are counted one by one.

use sdfg_formats::python::{Dialect, expression};
use sdfg_ide::costs::{Amount, Bound};
use sdfg_ir::{BinaryOp, Expr, ExprKind, Generation, UnaryOp};

use crate::costs;

const NESTS: u64 = 60;
const NAMES: [&str; 7] = ["N", "M", "i", "j", "k", "l", "m"];

/// `factor * name + offset`, by the name's position.
#[derive(Clone, Copy)]
struct Linear(i64, usize, i64);

#[derive(Clone, Copy)]
enum Form {
    Map,
    For,
    Down,
    Goto,
    /// A map that ends after three indices, if not before.
    Tile,
}

enum Statement {
    /// Two operations, 12 bytes read and 8 written.
    Compute,
    /// Of so many elements of 8 bytes, and of none if that is negative.
    Copy(Linear),
    Repeat(Form, [Linear; 2], i64, Vec<Statement>),
    /// Without a comparison it tests data, which takes an operation and 8 bytes.
    If(Option<(Linear, &'static str, Linear)>, [Vec<Statement>; 2]),
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    fn linear(&mut self, known: usize) -> Linear {
        Linear(self.pick(&[1, 1, 1, 1, 2]), self.below(known), self.pick(&[0, 0, 0, 1, -1, 2]))
    }

    fn body(&mut self, known: usize) -> Vec<Statement> {
        (0..self.pick(&[1, 1, 2])).map(|_| self.statement(known)).collect()
    }

    fn statement(&mut self, known: usize) -> Statement {
        match self.below(10) + if known > 2 { 0 } else { 10 } {
            0 => Statement::Copy(self.linear(known)),
            1 | 2 => Statement::Compute,
            3 | 4 => {
                let test = (Linear(1, known - 1, 0), self.pick(&["<", ">=", "==", "!="]), self.linear(known - 1));
                Statement::If((self.below(5) > 0).then_some(test), [self.body(known), vec![Statement::Compute]])
            }
            _ if known == 5 => Statement::Compute,
            _ => {
                let start = if known > 2 && self.below(2) == 0 { Linear(1, known - 1, 1) } else { Linear(0, 0, 0) };
                let form = self.pick(&[Form::Map, Form::Map, Form::For, Form::Down, Form::Goto, Form::Tile]);
                Statement::Repeat(form, [start, self.linear(known)], self.pick(&[1, 1, 1, 1, 3]), self.body(known + 1))
            }
        }
    }
}

impl Linear {
    fn at(self, values: &[i64]) -> i64 {
        self.0 * values[self.1] + self.2
    }
}

impl std::fmt::Display for Linear {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} * {} + {}", self.0, NAMES[self.1], self.2)
    }
}

fn text(body: &[Statement], known: usize) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Compute => "A[0] = A[1] * B[2] + 1\n".to_owned(),
        Statement::Copy(length) => format!("state {{ copy A[0:{length}] -> C }}\n"),
        Statement::If(test, [then, otherwise]) => {
            let test = test.map_or("A[0] > 0".into(), |(left, op, right)| format!("{left} {op} {right}"));
            format!("if {test} {{\n{}}} else {{\n{}}}\n", text(then, known), text(otherwise, known))
        }
        Statement::Repeat(form, [start, stop], step, body) => {
            let (name, body) = (NAMES[known], text(body, known + 1));
            match form {
                Form::Map => format!("map {name} in {start}:{stop}:{step} {{\n{body}}}\n"),
                Form::Tile => format!("map {name} in {start}:min({stop}, {start} + 3):{step} {{\n{body}}}\n"),
                Form::For => format!("for {name} in {start}:{stop}:{step} {{\n{body}}}\n"),
                Form::Down => format!("for {name} in {stop}:{start}:-{step} {{\n{body}}}\n"),
                Form::Goto => format!(
                    "region {{\nset {name} = {start}\nhead: state {{}}\ngoto done if not {name} < {stop}\n{body}\
                     goto head set {name} = {name} + {step}\ndone: state {{}}\n}}\n"
                ),
            }
        }
    };
    body.iter().map(line).collect()
}

/// The operations, bytes read and bytes written. A test of data goes either way.
fn run(body: &[Statement], values: &mut Vec<i64>, data: &mut Random, total: &mut [u128; 3]) {
    for statement in body {
        let own = match statement {
            Statement::Compute => [2, 12, 8],
            Statement::Copy(length) => [0, 8, 8].map(|bytes| bytes * length.at(values).max(0) as u128),
            Statement::If(None, branches) => {
                run(&branches[data.below(2)], values, data, total);
                [1, 8, 0]
            }
            Statement::If(Some((left, op, right)), branches) => {
                let order = left.at(values).cmp(&right.at(values));
                let holding =
                    [("<", order.is_lt()), (">=", order.is_ge()), ("==", order.is_eq()), ("!=", order.is_ne())];
                run(&branches[usize::from(!holding.contains(&(op, true)))], values, data, total);
                [0; 3]
            }
            Statement::Repeat(form, ends, step, body) => {
                let [start, stop] = ends.map(|end| end.at(values));
                let counters: Vec<_> = match form {
                    Form::Down => (start + 1..=stop).rev().collect(),
                    Form::Tile => (start..stop.min(start + 3)).collect(),
                    _ => (start..stop).collect(),
                };
                for counter in counters.into_iter().step_by(*step as usize) {
                    values.push(counter);
                    run(body, values, data, total);
                    values.pop();
                }
                [0; 3]
            }
        };
        total.iter_mut().zip(own).for_each(|(total, own)| *total += own);
    }
}

fn evaluated(formula: &str, sizes: [i64; 2]) -> u128 {
    let value = value_of(&expression(formula, Dialect::Code, Generation::Two).value, sizes);
    assert!(value > -0.01 && (value - value.round()).abs() < 0.01, "{formula} is {value}");
    value.round() as u128
}

fn value_of(expr: &Expr, sizes: [i64; 2]) -> f64 {
    let of = |inner| value_of(inner, sizes);
    match expr.kind() {
        ExprKind::Int(value, _) => *value as f64,
        ExprKind::Name(name, _) => sizes[NAMES.iter().position(|it| it == name).unwrap()] as f64,
        ExprKind::Unary(UnaryOp::Neg, inner) => -of(inner),
        ExprKind::Binary(BinaryOp::Add, left, right) => of(left) + of(right),
        ExprKind::Binary(BinaryOp::Sub, left, right) => of(left) - of(right),
        ExprKind::Binary(BinaryOp::Mul, left, right) => of(left) * of(right),
        ExprKind::Binary(BinaryOp::Div, left, right) => of(left) / of(right),
        ExprKind::Binary(BinaryOp::FloorDiv, left, right) => (of(left) / of(right)).floor(),
        ExprKind::Binary(BinaryOp::Pow, left, right) => of(left).powf(of(right)),
        ExprKind::Call { callee, arguments, .. } => {
            arguments.iter().map(of).reduce(if *callee == Expr::name("min") { f64::min } else { f64::max }).unwrap()
        }
        _ => panic!("a formula has {expr}"),
    }
}

#[test]
fn counts_agree_with_running_the_loops() {
    // Of the numbers and of the formulas.
    let (mut exact, mut all) = ([0, 0], [0, 0]);
    for seed in 0..NESTS {
        let mut random = Random(seed);
        let body = random.body(2);
        let header = "sdfg f(A: float64[999], B: float32[9], C: float64[999]) {\nsymbol N, M: int64\n";
        let graph = format!("{header}{}}}\n", text(&body, 2));
        for sizes in [[0, 3], [1, 1], [5, 2], [16, 21], [19, 17]] {
            let (total, mut truths) = (costs(&graph, &[("N", sizes[0]), ("M", sizes[1])]).total, [0; 3]);
            run(&body, &mut sizes.to_vec(), &mut random, &mut truths);
            for (Amount { formula, number, .. }, truth) in
                [total.operations, total.read, total.written].into_iter().zip(truths)
            {
                let claims = [number]
                    .into_iter()
                    .chain((sizes[0] >= 16).then(|| formula.as_ref().map(|it| (it.0, evaluated(&it.1, sizes)))));
                for (kind, claim) in claims.enumerate() {
                    let holds = match claim {
                        Some((Bound::Exactly, claimed)) => truth == claimed,
                        Some((Bound::AtMost, claimed)) => truth <= claimed,
                        Some((Bound::AtLeast, claimed)) => truth >= claimed,
                        None => true,
                    };
                    assert!(holds, "{truth} is not {claim:?} for {sizes:?}, by {kind} of {formula:?} in\n{graph}");
                    exact[kind] += usize::from(matches!(claim, Some((Bound::Exactly, _))));
                    all[kind] += 1;
                }
            }
        }
    }
    // Calling everything unknown would be honest too.
    assert!(exact[0] * 10 > all[0] * 8 && exact[1] * 10 > all[1] * 5, "{exact:?} of {all:?} are exact");
}
