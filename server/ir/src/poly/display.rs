//! Writes polynomials as people do, `N - 1` rather than `-1 + N`, in any C-like or Python-like language.

use std::fmt;

use super::{Atom, Op, Poly, Variable};

/// How a language spells the parts of a polynomial.
pub trait Notation<V> {
    fn variable(&self, variable: &V) -> String;

    /// The text must bind as tightly as a name does.
    fn op(&self, op: Op, left: &Poly<V>, right: &Poly<V>) -> String;

    /// Where the operation is a whole term of a sum, its text need only bind as tightly as a product does.
    fn term(&self, op: Op, left: &Poly<V>, right: &Poly<V>) -> String {
        self.op(op, left, right)
    }
}

impl<V: Variable> Poly<V> {
    pub fn written(&self, notation: &impl Notation<V>) -> String {
        let mut terms: Vec<_> = self.terms.iter().collect();
        terms.sort_by_key(|(atoms, coefficient)| (atoms.is_empty(), *coefficient < 0));
        let mut text = String::new();
        for (atoms, coefficient) in terms {
            text += match (text.is_empty(), *coefficient < 0) {
                (true, true) => "-",
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            let magnitude = coefficient.unsigned_abs();
            let number = (magnitude != 1 || atoms.is_empty()).then(|| magnitude.to_string());
            // A leading sign binds tighter than a division does.
            let is_whole_term = number.is_none() && atoms.len() == 1 && text != "-";
            let factors = atoms.iter().map(|atom| match atom {
                Atom::Op(op, operands) if is_whole_term => notation.term(*op, &operands[0], &operands[1]),
                _ => atom.written(notation),
            });
            text += &number.into_iter().chain(factors).collect::<Vec<_>>().join(" * ");
        }
        if text.is_empty() { "0".into() } else { text }
    }

    /// In parentheses, unless it is one atom or a number without a sign.
    pub fn written_as_operand(&self, notation: &impl Notation<V>) -> String {
        match self.terms.as_slice() {
            [(atoms, 1)] if atoms.len() == 1 => atoms[0].written(notation),
            _ if self.is_atomic() => self.written(notation),
            _ => format!("({})", self.written(notation)),
        }
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self.terms.as_slice(), [(atoms, 1)] if atoms.len() == 1) || self.as_constant().is_some_and(|n| n >= 0)
    }

    pub fn is_sum(&self) -> bool {
        self.terms.len() > 1
    }
}

impl<V> Atom<V> {
    fn written(&self, notation: &impl Notation<V>) -> String {
        match self {
            Atom::Variable(variable) => notation.variable(variable),
            Atom::Op(op, operands) => notation.op(*op, &operands[0], &operands[1]),
        }
    }
}

struct Python;

impl<V: Variable + fmt::Display> Notation<V> for Python {
    fn variable(&self, variable: &V) -> String {
        variable.to_string()
    }

    fn op(&self, op: Op, left: &Poly<V>, right: &Poly<V>) -> String {
        let text = unenclosed(op, left, right);
        if matches!(op, Op::Min | Op::Max) { text } else { format!("({text})") }
    }

    fn term(&self, op: Op, left: &Poly<V>, right: &Poly<V>) -> String {
        match op {
            Op::Shl | Op::Shr | Op::BitAnd | Op::BitOr | Op::BitXor | Op::Less => self.op(op, left, right),
            _ => unenclosed(op, left, right),
        }
    }
}

fn unenclosed<V: Variable + fmt::Display>(op: Op, left: &Poly<V>, right: &Poly<V>) -> String {
    let symbol = match op {
        Op::Min => return format!("min({left}, {right})"),
        Op::Max => return format!("max({left}, {right})"),
        Op::Mul => "*",
        Op::Pow => "**",
        Op::TruncDiv | Op::FloorDiv => "//",
        Op::TruncRem | Op::FloorRem => "%",
        Op::Shl => "<<",
        Op::Shr => ">>",
        Op::BitAnd => "&",
        Op::BitOr => "|",
        Op::BitXor => "^",
        Op::Less => "<",
    };
    format!("{} {symbol} {}", left.written_as_operand(&Python), right.written_as_operand(&Python))
}

impl<V: Variable + fmt::Display> Poly<V> {
    /// As it is displayed, with the parentheses that it needs beside a `*`.
    pub fn as_factor(&self) -> String {
        if self.is_sum() || self.is_atomic() { self.written_as_operand(&Python) } else { self.to_string() }
    }
}

impl<V: Variable + fmt::Display> fmt::Display for Poly<V> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.written(&Python))
    }
}
