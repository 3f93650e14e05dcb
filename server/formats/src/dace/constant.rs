//! Compile-time constants: a descriptor and its values.

use sdfg_ir::{Constant, DType, Expr, ExprKind, Name};

use super::Reader;
use super::code::broken;
use crate::json::{Kind, Value};
use crate::python::{self, Dialect};

impl<'a> Reader<'a> {
    pub(super) fn constant(&mut self, entry: Value<'a>) -> Constant {
        let Some((descriptor, value)) = self.pair(entry) else {
            // The entry is reported already, so what reading it as a descriptor finds is dropped.
            let reported = self.diagnostics.len();
            let descriptor = self.data(entry);
            self.diagnostics.truncate(reported);
            return Constant { descriptor, values: vec![broken()] };
        };
        let mut constant = Constant { descriptor: self.data(descriptor), values: Vec::new() };
        let is_array = value.get("type").is_some_and(|name| name.text() == "ndarray");
        let values = if is_array { self.member(value, "data") } else { Some(value) };
        let Some(values) = values else { return Constant { values: vec![broken()], ..constant } };
        self.flatten(values, &mut constant);
        let count = constant.descriptor.shape.iter().try_fold(1i128, |count, n| count.checked_mul(n.as_int()?));
        if constant.values.iter().any(Expr::has_error) {
            self.not_understood(value, "the value of this constant is not understood");
        } else if let Some(count) = count.filter(|count| is_array && *count != constant.values.len() as i128) {
            let found = constant.values.len();
            self.malformed(value, format!("this constant has {found} values, but its shape has {count} elements"));
        }
        constant
    }

    fn flatten(&mut self, value: Value<'a>, constant: &mut Constant) {
        let literal = match (value.kind(), &constant.descriptor.dtype) {
            (Kind::List, _) => return value.children().for_each(|item| self.flatten(item, constant)),
            (Kind::Number | Kind::Bool, _) => self.symbolic(value),
            (Kind::Null, _) => ExprKind::None.into(),
            (Kind::String, DType::Prim(_)) => self.literal(&value.text()),
            (Kind::String, _) => ExprKind::Str(Name::new(value.text())).into(),
            (Kind::Object, _) => ExprKind::Error(value.raw().into()).into(),
        };
        constant.values.push(literal);
    }

    /// DaCe writes NumPy's scalars as Python prints them: `-1`, `inf`, `True`, `(1+2j)`.
    pub(super) fn literal(&self, text: &str) -> Expr {
        if let Ok(integer) = text.parse() {
            return ExprKind::Int(integer, None).into();
        }
        if let Ok(float) = text.parse() {
            return ExprKind::Float(float, None).into();
        }
        let parsed = python::expression(text, Dialect::Symbolic, self.generation).value;
        match python::complex_parts(parsed.kind()) {
            Some((real, imaginary)) if text.contains('j') && !text.contains('c') => {
                ExprKind::Complex(real, imaginary, None).into()
            }
            _ => parsed,
        }
    }
}
