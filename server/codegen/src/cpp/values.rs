//! Values as C++ expressions.

use sdfg_ir::{BinaryOp, Function, Prim, UnaryOp, listed};
use sdfg_kernel::{Selector, Ty, Value, ValueKind};

use super::{Printer, Side};
use crate::escape::quoted;

/// How tightly an expression binds. Operators whose order compilers warn about share the lowest level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Loose,
    Comparison,
    Sum,
    Product,
    Unary,
    Atom,
}

pub(super) type Text = (String, Level);

pub(super) fn within((text, level): Text, least: Level) -> String {
    if level < least { format!("({text})") } else { text }
}

impl Printer<'_> {
    pub(super) fn value(&self, value: &Value) -> String {
        self.text(value).0
    }

    fn operand(&self, value: &Value, least: Level) -> String {
        within(self.text(value), least)
    }

    pub(super) fn converted(&self, ty: Ty, text: String) -> Text {
        if self.side == Side::OpenCl {
            return (format!("({})({text})", self.ty(ty)), Level::Unary);
        }
        (format!("{}({text})", self.ty(ty)), Level::Atom)
    }

    fn text(&self, value: &Value) -> Text {
        let ty = value.ty;
        match &value.kind {
            _ if let Some(text) = (self.side == Side::OpenCl).then(|| self.opencl_text(value)).flatten() => text,
            ValueKind::Int(number) => integer(*number, ty),
            ValueKind::Float(number) => self.float(*number, ty),
            ValueKind::Complex(re, im) => {
                let part = ty.number().map_or(ty, |prim| prim.real().into());
                self.converted(ty, listed([re, im].map(|it| self.float(*it, part).0)))
            }
            ValueKind::Text(text) => (quoted(text), Level::Atom),
            ValueKind::Named(name) => (name.to_string(), Level::Atom),
            ValueKind::StateField(name) => (self.state_field(name), Level::Atom),
            // Signed arithmetic gives the same in 64 bits, as it may not overflow.
            ValueKind::Index(index) if ty == Prim::Int64 || ty == Prim::Int32 => self.index_text(index),
            ValueKind::Index(index) => match index.as_variable() {
                Some(variable) if self.kernel.variables[*variable].ty == ty => (self.single(*variable), Level::Atom),
                _ => self.converted(ty, self.index(index)),
            },
            ValueKind::Load(place) => (self.place(place), Level::Atom),
            ValueKind::Address(place) => {
                let address = self.address(place);
                let level = if address.starts_with('&') { Level::Unary } else { Level::Atom };
                (address, level)
            }
            ValueKind::Cast(operand) if ty.lanes().is_some() => {
                (format!("{}::of({})", self.ty(ty), self.value(operand)), Level::Atom)
            }
            ValueKind::Cast(operand) if ty.number().is_none() => {
                (format!("({}){}", self.ty(ty), self.operand(operand, Level::Unary)), Level::Unary)
            }
            ValueKind::Cast(operand) if ty == Prim::Bool && operand.ty.number().is_some() => {
                (format!("{} != 0", self.operand(operand, Level::Sum)), Level::Comparison)
            }
            ValueKind::Cast(operand) => self.converted(ty, self.value(operand)),
            ValueKind::Compose(parts) => self.composed(ty, parts),
            ValueKind::Part(whole, selector) => {
                (self.operand(whole, Level::Atom) + &self.selector(whole.ty, selector), Level::Atom)
            }
            ValueKind::Runtime(helper, arguments) if self.is_on_device && ty.is_complex() => {
                self.standard(helper.name, arguments)
            }
            ValueKind::Runtime(helper, arguments) => {
                let arguments = listed(arguments.iter().map(|argument| self.value(argument)));
                (format!("{}({arguments})", self.runtime_function(*helper)), Level::Atom)
            }
            ValueKind::Unary(op, operand) => {
                let operator = match op {
                    UnaryOp::Neg => "-",
                    UnaryOp::Plus => "+",
                    UnaryOp::Not => "!",
                    UnaryOp::Invert => "~",
                };
                (format!("{operator}{}", self.operand(operand, Level::Atom)), Level::Unary)
            }
            ValueKind::Binary(op, sides) => self.binary(*op, ty, sides),
            ValueKind::Select(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.operand(part, Level::Comparison));
                (format!("{condition} ? {then} : {otherwise}"), Level::Loose)
            }
            ValueKind::Call(function, arguments) => self.function_call(*function, arguments),
        }
    }

    fn composed(&self, ty: Ty, parts: &[Value]) -> Text {
        // Braces refuse to narrow, and a 32-bit index is computed in 64 bits.
        let part = |part: &Value| match part.kind {
            ValueKind::Load(_) | ValueKind::Cast(_) | ValueKind::Int(_) | ValueKind::Part(..) => self.value(part),
            _ if part.ty.is_integer() && part.ty != Prim::Int64 => self.converted(part.ty, self.value(part)).0,
            _ => self.value(part),
        };
        let parts = listed(parts.iter().map(part));
        let text = match ty {
            Ty::Number(_) => return self.converted(ty, parts),
            Ty::Vector(..) | Ty::Vectors(..) => format!("{}{{{{{parts}}}}}", self.ty(ty)),
            Ty::Deduced => format!("{{{parts}}}"),
            _ if self.kernel.variables.types.is_pointer(ty) => "nullptr".into(),
            Ty::Compound(_) => format!("{}{{{parts}}}", self.ty(ty)),
        };
        (text, Level::Atom)
    }

    pub(super) fn selector(&self, owner: Ty, selector: &Selector) -> String {
        match selector {
            Selector::Field(name) => format!(".{}", self.types.field(owner, name)),
            Selector::Lane(lane) if self.side == Side::OpenCl => format!(".lanes[{}]", self.index(lane)),
            Selector::Lane(lane) => format!("[{}]", self.index(lane)),
        }
    }

    fn float(&self, number: f64, ty: Ty) -> Text {
        let magnitude = if number.is_finite() && ty == Prim::Float32 {
            format!("{:?}f", number.abs() as f32)
        } else if number.is_finite() {
            format!("{:?}", number.abs())
        } else {
            self.include("floating.h");
            self.converted(ty, if number.is_nan() { "NAN" } else { "INFINITY" }.into()).0
        };
        if number.is_sign_negative() { (format!("-{magnitude}"), Level::Unary) } else { (magnitude, Level::Atom) }
    }

    fn binary(&self, op: BinaryOp, ty: Ty, sides @ [left, right]: &[Value; 2]) -> Text {
        use BinaryOp::*;
        let (operator, level, least) = match op {
            Pow if right.ty.is_integer() => return self.helper("power", sides),
            Pow => return self.standard("pow", sides),
            TruncDiv | FloorDiv if ty.is_float() => {
                return self.standard("floor", &[Value::binary(Div, left.clone(), right.clone())]);
            }
            TruncRem if ty.is_float() => return self.standard("fmod", sides),
            FloorRem if ty.is_float() => {
                self.include("floating.h");
                return self.helper("floor_fmod", sides);
            }
            FloorDiv => return self.helper("floor_div", sides),
            FloorRem => return self.helper("floor_mod", sides),
            Add | Sub => (op.notation().0, Level::Sum, Level::Sum),
            Mul | MatMul => ("*", Level::Product, Level::Product),
            Div | TruncDiv => ("/", Level::Product, Level::Product),
            TruncRem => ("%", Level::Product, Level::Product),
            Shl | Shr | BitAnd | BitOr | BitXor => (op.notation().0, Level::Loose, Level::Unary),
            And => ("&&", Level::Loose, Level::Comparison),
            Or => ("||", Level::Loose, Level::Comparison),
            Eq | Ne | Lt | Le | Gt | Ge => (op.notation().0, Level::Comparison, Level::Sum),
        };
        let [left, right] = [left, right].map(unpromoted);
        let shifts = matches!(op, Shl | Shr);
        let needs_width = match ty.number() {
            Some(Prim::Int64) => is_plain_int(left) && (shifts || is_plain_int(right)),
            Some(Prim::Int32) => op == Shl && !left.is_literal(),
            _ => false,
        };
        let left = if needs_width { self.converted(ty, self.value(left)).0 } else { self.operand(left, least) };
        // The grouping stays as written: floating-point arithmetic is not associative.
        let (text, right_level) = self.text(right);
        let right = if right_level < least || right_level == level { format!("({text})") } else { text };
        (format!("{left} {operator} {right}"), level)
    }

    fn function_call(&self, function: Function, arguments: &[Value]) -> Text {
        let ty = arguments[0].ty;
        match function {
            Function::Real | Function::Conj if !ty.is_complex() => self.text(&arguments[0]),
            Function::Imag if !ty.is_complex() => self.text(&Value::whole(0, ty)),
            Function::Abs if ty.is_complex() && !self.strict_fp && !self.is_on_device && self.side == Side::Host => {
                self.helper("modulus", arguments)
            }
            Function::Abs if ty.integer_range().is_some() => self.helper("magnitude", arguments),
            Function::Sign | Function::Min | Function::Max | Function::CeilDiv | Function::Gcd | Function::Lcm => {
                self.helper(function.name(), arguments)
            }
            _ => self.standard(function.name(), arguments),
        }
    }

    /// A template of the runtime. An integer's type is spelled out, as its literals and indices may have another.
    fn helper(&self, name: &str, arguments: &[Value]) -> Text {
        if self.side == Side::OpenCl {
            return self.typed_call(name, arguments[0].ty, arguments);
        }
        self.include("numeric.h");
        let (ty, spelled) = (arguments[0].ty, self.ty(arguments[0].ty));
        let ty = if ty.integer_range().is_some() { format!("<{spelled}>") } else { String::new() };
        (format!("sdfg::{name}{ty}({})", listed(arguments.iter().map(|it| self.value(it)))), Level::Atom)
    }

    pub(super) fn standard(&self, name: &str, arguments: &[Value]) -> Text {
        if self.side == Side::OpenCl {
            let name = if name == "abs" { "fabs" } else { name };
            return (format!("{name}({})", listed(arguments.iter().map(|it| self.value(it)))), Level::Atom);
        }
        self.ty(arguments[0].ty);
        self.include(if self.strict_fp || self.has_gpu || self.side == Side::Hls {
            "floating.h"
        } else {
            "vector_math.h"
        });
        let space =
            if self.is_on_device && arguments.iter().any(|it| it.ty.is_complex()) { "sdfg::gpu" } else { "std" };
        (format!("{space}::{name}({})", listed(arguments.iter().map(|it| self.value(it)))), Level::Atom)
    }
}

fn integer(number: i128, ty: Ty) -> Text {
    let text = match ty.number().unwrap_or(Prim::Int64) {
        Prim::Bool => (number != 0).to_string(),
        Prim::UInt32 => format!("{number}u"),
        Prim::UInt64 => format!("uint64_t({number}u)"),
        _ if number == i64::MIN.into() => "INT64_MIN".into(),
        Prim::Int32 if number == i32::MIN.into() => "INT32_MIN".into(),
        _ => number.to_string(),
    };
    (text, if number < 0 { Level::Unary } else { Level::Atom })
}

/// An operator widens a narrow integer to `int` by itself.
fn unpromoted(operand: &Value) -> &Value {
    match &operand.kind {
        ValueKind::Cast(inner) if operand.ty == Prim::Int32 && inner.ty.is_integer() && inner.ty.bytes() < Some(4) => {
            inner
        }
        _ => operand,
    }
}

/// Whether C++ may see an `int` in what is a 64-bit value.
fn is_plain_int(value: &Value) -> bool {
    match &value.kind {
        ValueKind::Int(_) => true,
        ValueKind::Index(index) => index.as_constant().is_some(),
        ValueKind::Unary(_, operand) => is_plain_int(operand),
        ValueKind::Select(parts) => parts[1..].iter().all(is_plain_int),
        _ => false,
    }
}
