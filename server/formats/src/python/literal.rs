//! The values of numbers and strings.

use sdfg_ir::{ExprKind, Prim};

use super::lexer::{TokenKind, decimal_length};
use super::{Dialect, Parser, Problem, Result};

pub(super) const SUFFIXES: &[(&str, Prim)] = &[
    ("i8", Prim::Int8),
    ("i16", Prim::Int16),
    ("i32", Prim::Int32),
    ("i64", Prim::Int64),
    ("u8", Prim::UInt8),
    ("u16", Prim::UInt16),
    ("u32", Prim::UInt32),
    ("u64", Prim::UInt64),
    ("e4m3fn", Prim::Float8E4M3),
    ("e5m2", Prim::Float8E5M2),
    ("f16", Prim::Float16),
    ("bf16", Prim::BFloat16),
    ("f32", Prim::Float32),
    ("f64", Prim::Float64),
];

impl Parser<'_> {
    pub(super) fn number(&mut self) -> Result<ExprKind> {
        let written = self.peek(0);
        let text = written.replace('_', "").to_ascii_lowercase();
        let invalid = || Problem::syntax(self.token(0).range, format!("`{written}` is not a number"));
        let integer = |digits: &str, radix, prim| match i128::from_str_radix(digits, radix) {
            Ok(value) => Ok(ExprKind::Int(value, prim)),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                Err(self.no_form_for("an integer of more than 127 bits"))
            }
            Err(_) => Err(invalid()),
        };
        let typed = SUFFIXES.iter().find_map(|&(suffix, prim)| {
            let digits = text.strip_suffix(suffix).filter(|digits| decimal_length(digits) == digits.len())?;
            (self.dialect == Dialect::Symbolic).then_some((digits, Some(prim)))
        });
        let (digits, prim) = typed.unwrap_or((&text, None));
        let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
        let kind = match digits.as_bytes() {
            [b'0', b'x', ..] => integer(&digits[2..], 16, None)?,
            [b'0', b'o', ..] => integer(&digits[2..], 8, None)?,
            [b'0', b'b', ..] => integer(&digits[2..], 2, None)?,
            [.., b'j'] => ExprKind::Complex(0.0, digits[..digits.len() - 1].parse().map_err(|_| invalid())?, None),
            _ if is_whole && !prim.is_some_and(Prim::is_float) => integer(digits, 10, prim)?,
            _ => ExprKind::Float(digits.parse().map_err(|_| invalid())?, prim),
        };
        self.advance();
        Ok(kind)
    }

    /// Neighbouring literals are one string.
    pub(super) fn string(&mut self) -> Result<ExprKind> {
        let mut value = String::new();
        while self.kind() == TokenKind::String {
            let quoted = self.peek(0).trim_start_matches(char::is_alphabetic);
            let prefix = self.peek(0)[..self.peek(0).len() - quoted.len()].to_ascii_lowercase();
            let quotes = if quoted.starts_with("'''") || quoted.starts_with("\"\"\"") { 3 } else { 1 };
            let inside = &quoted[quotes..quoted.len() - quotes];
            match &*prefix {
                "r" => value.push_str(inside),
                "" | "u" => unescape(inside, &mut value).ok_or_else(|| self.no_form_for("an escape in this string"))?,
                _ => return Err(self.no_form_for(&format!("a string with the prefix `{prefix}`"))),
            }
            self.advance();
        }
        Ok(ExprKind::Str(value.into()))
    }
}

fn unescape(mut rest: &str, value: &mut String) -> Option<()> {
    while let Some((plain, escape)) = rest.split_once('\\') {
        value.push_str(plain);
        let coded = |digits: &str, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
        let hex = |length: usize| Some((Some(coded(escape.get(1..length)?, 16)?), length));
        let (meant, length) = match escape.chars().next()? {
            '\n' => (None, 1),
            'x' => hex(3)?,
            'u' => hex(5)?,
            'U' => hex(9)?,
            'N' => return None,
            '0'..='7' => {
                let length = escape.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
                (coded(&escape[..length], 8), length)
            }
            letter => match "\\'\"abfnrtv".find(letter) {
                Some(index) => ("\\'\"\x07\x08\x0c\n\r\t\x0b".chars().nth(index), 1),
                None => (Some('\\'), 0),
            },
        };
        value.extend(meant);
        rest = &escape[length..];
    }
    value.push_str(rest);
    Some(())
}

/// The parts of a number that is written with signs and sums, such as `-1 + 2j`.
pub fn complex_parts(kind: &ExprKind) -> Option<(f64, f64)> {
    use sdfg_ir::{BinaryOp, UnaryOp};

    match kind {
        ExprKind::Int(value, _) => Some((*value as f64, 0.0)),
        ExprKind::Float(value, _) => Some((*value, 0.0)),
        ExprKind::Complex(real, imaginary, _) => Some((*real, *imaginary)),
        ExprKind::Unary(UnaryOp::Neg, inner) => complex_parts(inner.kind()).map(|(re, im)| (0.0 - re, 0.0 - im)),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
            let (left, right) = (complex_parts(left.kind())?, complex_parts(right.kind())?);
            let sign = if *op == BinaryOp::Add { 1.0 } else { -1.0 };
            Some((left.0 + sign * right.0, left.1 + sign * right.1))
        }
        _ => None,
    }
}
