//! Python that each release translates to C++ with the IR's meaning.

use sdfg_ir::{BinaryOp, Code, Diagnostic, Expr, ExprKind, Generation, Language, Name};

use super::Writer;
use super::calls::{callee_in, guarded_from_sympy};
use super::floats::Floats;
use super::symbolic::{call, on_wide_integers};
use crate::python::{self, Dialect, print_code, print_code_as, print_expression};
use crate::{Json, NOT_WRITABLE};

/// 1.0.2's flooring functions repeat their operands, so the text doubles with each level.
const MOST_NESTED_FLOORS: usize = 12;

pub fn code_block(text: &str, language: &Language) -> Json {
    Json::object([("string_data", text.into()), ("language", language.name().into())])
}

pub fn python_block(text: &str) -> Json {
    code_block(text, &Language::Python)
}

impl Writer<'_> {
    /// The author's own text, comments and all, wherever it means the same to this release.
    pub(super) fn code(&mut self, code: &Code, floats: &Floats) -> Json {
        if code.statements.is_none() {
            return code_block(&code.text, &code.language);
        }
        let generation = self.generation;
        let mut spelling = Spelling::new(generation, floats);
        let printed = print_code_as(code, generation, &mut |expr| spelling.of(expr, false));
        let read_again = || Code { statements: python::statements(&code.text, generation).value, ..code.clone() };
        let keeps_text =
            !spelling.divides && (printed == *code.text || print_code(&read_again(), generation) == printed);
        self.refusals.extend(spelling.refusal());
        python_block(if keeps_text { &code.text } else { &printed })
    }

    pub(super) fn code_text(&mut self, expr: &Expr, floats: &Floats) -> String {
        let mut spelling = Spelling::new(self.generation, floats);
        let text = print_expression(&spelling.of(expr, false), Dialect::Code, self.generation);
        self.refusals.extend(spelling.refusal());
        text
    }

    /// The value that a transition assigns.
    pub(super) fn assigned_text(&mut self, value: &Expr, floats: &Floats) -> String {
        match self.generation {
            Generation::One => self.code_text(value, floats),
            Generation::Two => self.code_text(&guarded_from_sympy(value, floats), floats),
        }
    }

    pub(super) fn condition(&mut self, expr: &Expr, floats: &Floats) -> Json {
        python_block(&self.code_text(expr, floats))
    }

    /// One that combines two elements of `data`.
    pub(super) fn lambda(&mut self, lambda: &Expr, mut floats: Floats, data: Option<&Name>) -> Json {
        if let ExprKind::Lambda(parameters, _) = lambda.kind() {
            parameters.iter().for_each(|name| floats.bind(name, data));
        }
        self.code_text(lambda, &floats).into()
    }
}

struct Spelling<'a> {
    generation: Generation,
    floats: &'a Floats<'a>,
    /// It has met a division or a remainder, which has many spellings that differ for some types.
    divides: bool,
    floors: usize,
    is_too_deep: bool,
}

impl<'a> Spelling<'a> {
    fn new(generation: Generation, floats: &'a Floats) -> Self {
        Self { generation, floats, divides: false, floors: 0, is_too_deep: false }
    }

    fn refusal(&self) -> Option<Diagnostic> {
        let message =
            format!("DaCe 1.0.2 cannot be given more than {MOST_NESTED_FLOORS} `//` and `Mod` within each other");
        let refusal =
            || Diagnostic::new(&NOT_WRITABLE, self.floats.origin, message).help("assign a part to a variable");
        self.is_too_deep.then(refusal)
    }

    fn of(&mut self, expr: &Expr, in_index: bool) -> Expr {
        use BinaryOp::{FloorDiv, FloorRem, TruncDiv, TruncRem};
        match expr.kind() {
            ExprKind::Binary(op @ (TruncDiv | FloorDiv | TruncRem | FloorRem), left, right) => {
                self.divides = true;
                self.division(*op, [left, right], !in_index && self.floats.holds(expr), in_index)
            }
            ExprKind::Subscript(base, indices) => {
                let indices = indices.iter().map(|index| self.of(index, true)).collect();
                ExprKind::Subscript(self.of(base, in_index), indices).into()
            }
            ExprKind::Call { callee, arguments, keywords }
                if let Some(callee) = callee_in(callee, self.generation, self.floats.has_locals()) =>
            {
                let arguments = arguments.iter().map(|argument| self.of(argument, in_index)).collect();
                ExprKind::Call { callee, arguments, keywords: keywords.clone() }.into()
            }
            _ => expr.map_children(|child| self.of(child, in_index)),
        }
    }

    fn division(&mut self, op: BinaryOp, operands: [&Expr; 2], is_float: bool, in_index: bool) -> Expr {
        let floors_in_one = self.generation == Generation::One && matches!(op, BinaryOp::FloorDiv | BinaryOp::FloorRem);
        let repeats = floors_in_one && (is_float || self.floats.has_locals() && !in_index);
        if repeats && self.floors == MOST_NESTED_FLOORS {
            self.is_too_deep = true;
            return Expr::int(0);
        }
        self.floors += usize::from(repeats);
        let [left, right] = operands.map(|operand| self.of(operand, in_index));
        self.floors -= usize::from(repeats);
        match (op, self.generation) {
            _ if repeats => Expr::binary(op, in_common_type(&left, &right), in_common_type(&right, &left)),
            _ if floors_in_one => on_wide_integers(op, left, right),
            (BinaryOp::TruncDiv, Generation::Two) if is_float => {
                call("dace.math.ifloor", [Expr::binary(BinaryOp::Div, left, right)])
            }
            (BinaryOp::TruncRem, Generation::One) if is_float => call("fmod", [left, right]),
            (BinaryOp::TruncRem, Generation::Two) if is_float => call("CMod", [left, right]),
            _ => Expr::binary(op, left, right),
        }
    }
}

/// C++ converts the branches of a conditional to one type, and evaluates only one.
fn in_common_type(value: &Expr, other: &Expr) -> Expr {
    ExprKind::Select { condition: Expr::int(1), then: value.clone(), otherwise: other.clone() }.into()
}
