//! The functions of DaCe's runtime and of tensor libraries that C++ lacks, in terms of those that it has.

use std::f64::consts::{LN_2, PI};

use sdfg_ir::BinaryOp::{self, Add, And, Div, Eq, Gt, Lt, Mul, Or, Sub};
use sdfg_ir::{Callee, Function, Prim, UnaryOp, arith};

use super::{Lowerer, Result};
use crate::{Helper, Ty, Value, ValueKind};

/// Those of the runtime's `special.h`, with how many arguments each takes.
const SPECIAL: &[(&str, usize)] = &[
    ("erfinv", 1),
    ("digamma", 1),
    ("trigamma", 1),
    ("polygamma", 2),
    ("logaddexp", 2),
    ("logaddexp2", 2),
    ("remainder", 2),
    ("fdim", 2),
    ("fma", 3),
];

fn call(function: Function, argument: Value) -> Value {
    Value::call(function, vec![argument])
}

fn special(name: &'static str, ty: impl Into<Ty>, arguments: Vec<Value>) -> Value {
    Value::new(ty, ValueKind::Runtime(Helper { module: "special", name }, arguments))
}

impl Lowerer<'_> {
    /// `None` if no function has that name and that many arguments.
    pub(super) fn builtin(&mut self, name: &str, values: &[Value]) -> Result<Option<Value>> {
        if values.is_empty() || values.iter().any(|value| value.ty.lane().is_none()) {
            return Ok(None);
        }
        if values.iter().any(|value| value.ty.lanes().is_some()) {
            let first_lanes: Vec<_> = values.iter().map(|value| value.clone().lane(0.into())).collect();
            if self.capture(|this| this.builtin(name, &first_lanes))?.1.is_none() {
                return Ok(None);
            }
            let each = |this: &mut Self, lanes: Vec<Value>| Ok(this.builtin(name, &lanes)?.expect("lanes are alike"));
            return self.lane_by_lane(values.to_vec(), each).map(Some);
        }
        let name = sdfg_ir::unqualified(name);
        let (steps, value) = self.capture(|this| {
            let values: Vec<_> = values.iter().map(|value| this.named_once(value.clone().widened())).collect();
            match of_any_number(name, &values) {
                Some(value) => Ok(Some(value)),
                None if values.iter().any(|value| value.ty.is_complex()) => Ok(None),
                None => of_real_numbers(name, &values).map_or_else(|| this.suffixed(name, values), |it| Ok(Some(it))),
            }
        })?;
        if value.is_some() {
            self.block.append(steps);
        }
        Ok(value)
    }

    /// C's `sinf` and `sinl`.
    fn suffixed(&mut self, name: &str, values: Vec<Value>) -> Result<Option<Value>> {
        let ty = if name.ends_with('f') { Prim::Float32 } else { Prim::Float64 };
        let Some(stem) = name.strip_suffix(['f', 'l']) else { return Ok(None) };
        let values: Vec<_> = values.into_iter().map(|value| value.cast(ty)).collect();
        match (Callee::from_name(stem), values.as_slice()) {
            (Some(Callee::Function(function)), _) => self.function(function, values).map(Some),
            (Some(Callee::Binary(op @ BinaryOp::Pow)), [x, y]) => Ok(Some(Value::binary(op, x.clone(), y.clone()))),
            _ => Ok(of_real_numbers(stem, &values)),
        }
    }

    /// The statements `name(inputs, outputs)`, by which NumPy's functions of two results are called.
    pub(super) fn two_results(&mut self, name: &str, inputs: Vec<Value>) -> Result<[Value; 2]> {
        let inputs = inputs.into_iter().map(|value| self.number(value)).collect::<Result<Vec<_>>>()?;
        if inputs.iter().any(|value| value.ty.is_complex()) {
            return self.unsupported(format!("`{name}` is not defined for complex numbers"));
        }
        let inputs: Vec<_> = inputs.into_iter().map(|value| self.named_once(value)).collect();
        let (x, y) = (inputs[0].clone(), inputs[inputs.len() - 1].clone());
        let real = x.clone().cast(floating(&inputs[..1]));
        let results = match name {
            "np_modf" => [call(Function::Trunc, real.clone()), special("fraction", real.ty, vec![real])],
            "np_frexp" => {
                [special("mantissa", real.ty, vec![real.clone()]), special("exponent", Prim::Int32, vec![real])]
            }
            "py_divmod" => [BinaryOp::FloorDiv, BinaryOp::FloorRem].map(|op| Value::binary(op, x.clone(), y.clone())),
            _ => [BinaryOp::TruncDiv, BinaryOp::TruncRem].map(|op| Value::binary(op, x.clone(), y.clone())),
        };
        Ok(results.map(|value| self.named_once(value)))
    }

    pub(super) fn complex_function(&mut self, function: Function, z: Value) -> Result<Value> {
        use Function::*;
        if matches!(function, Abs | Real | Imag | Conj | Sqrt | Exp | Log | Log10)
            || matches!(function, Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh)
        {
            return Ok(call(function, z));
        }
        let z = self.named_once(z);
        let [re, im] = [Real, Imag].map(|part| call(part, z.clone()));
        let ln_2 = Value::float(LN_2).cast(re.ty);
        Ok(match function {
            Exp2 => call(Exp, Value::binary(Mul, z, ln_2)),
            Log2 => Value::binary(Div, call(Log, z), ln_2),
            Expm1 => special("expm1", z.ty, vec![z]),
            Log1p => special("log1p", z.ty, vec![z]),
            // As in NumPy 1: that of the real part, unless it is zero.
            Sign => {
                let is_imaginary = Value::binary(Eq, re.clone(), Value::zero(re.ty));
                call(Sign, Value::select(is_imaginary, im, re)).cast(z.ty)
            }
            Direction => {
                let is_zero = Value::binary(Eq, z.clone(), Value::zero(z.ty));
                Value::select(is_zero, z.clone(), Value::binary(Div, z.clone(), call(Abs, z)))
            }
            IsNan | IsInf => Value::binary(Or, call(function, re), call(function, im)),
            IsFinite => Value::binary(And, call(function, re), call(function, im)),
            Round | Rint => Value::new(z.ty, ValueKind::Compose(vec![call(function, re), call(function, im)])),
            _ => {
                return self.unsupported(format!("`{}` is not defined for `{}`", function.name(), self.describe(z.ty)));
            }
        })
    }
}

fn floating(values: &[Value]) -> Prim {
    arith::floating(values.iter().filter_map(|value| value.ty.number()).reduce(arith::either).expect("there is one"))
}

fn of_any_number(name: &str, values: &[Value]) -> Option<Value> {
    let one = Value::whole(1, floating(values).real());
    Some(match (name, values.to_vec().as_slice()) {
        ("neg" | "negative", [x]) => Value::unary(UnaryOp::Neg, x.clone()),
        ("reciprocal", [x]) => Value::binary(Div, Value::whole(1, x.ty.number()?.real()), x.clone()),
        ("rsqrt", [x]) => Value::binary(Div, one, call(Function::Sqrt, x.clone())),
        ("sigmoid", [x]) => {
            let decay = call(Function::Exp, Value::unary(UnaryOp::Neg, x.clone().cast(floating(values))));
            Value::binary(Div, one.clone(), Value::binary(Add, one, decay))
        }
        ("lerp", [from, to, weight]) => {
            let span = Value::binary(Sub, to.clone().cast(floating(values)), from.clone());
            Value::binary(Add, from.clone(), Value::binary(Mul, weight.clone(), span))
        }
        ("ipow", [base, exponent]) => Value::binary(BinaryOp::Pow, base.clone(), exponent.clone().cast(Prim::UInt32)),
        ("np_float_pow", [base, exponent]) => {
            let ty = arith::common(floating(values), Prim::Float64);
            Value::binary(BinaryOp::Pow, base.clone().cast(ty), exponent.clone().cast(ty))
        }
        _ => return None,
    })
}

fn of_real_numbers(name: &str, values: &[Value]) -> Option<Value> {
    let ty = floating(values);
    let reals: Vec<_> = values.iter().map(|value| value.clone().cast(ty)).collect();
    if let Some((name, _)) = SPECIAL.iter().find(|row| **row == (name, values.len())) {
        return Some(special(name, ty, reals));
    }
    let (x, real) = (values[0].clone(), reals[0].clone());
    let scaled = |factor: f64| Value::binary(Mul, real.clone(), Value::float(factor).cast(ty));
    let rounded = |function, to: Prim| if x.ty.is_float() { call(function, x.clone()).cast(to) } else { x.clone() };
    let beside_zero = |op| Value::binary(op, x.clone(), Value::zero(x.ty));
    Some(match (name, &values[1..]) {
        ("frac", []) => special("fraction", ty, reals),
        ("frexp", []) => special("exponent", Prim::Int32, reals),
        ("deg2rad" | "radians", []) => scaled(PI / 180.0),
        ("rad2deg" | "degrees", []) => scaled(180.0 / PI),
        ("exp10", []) => Value::binary(BinaryOp::Pow, Value::whole(10, ty), real),
        ("nearbyint", []) => call(Function::Rint, real),
        ("ROUND", []) => rounded(Function::Round, ty),
        ("iround", []) => rounded(Function::Round, Prim::Int32),
        ("lround" | "llround", []) => rounded(Function::Round, Prim::Int64),
        ("ifloor", []) => rounded(Function::Floor, Prim::Int32),
        ("iceil", []) => rounded(Function::Ceil, Prim::Int32),
        ("sgn", []) => call(Function::Sign, x).cast(Prim::Int32),
        ("heaviside", []) => beside_zero(Gt).cast(x.ty),
        ("heaviside", [at_zero]) => {
            let rest = Value::select(beside_zero(Gt), Value::whole(1, x.ty), at_zero.clone());
            Value::select(beside_zero(Lt), Value::zero(x.ty), rest)
        }
        ("ldexp", [exponent]) => {
            let ty = floating(&values[..1]);
            special("ldexp", ty, vec![x.cast(ty), exponent.clone().cast(Prim::Int32)])
        }
        ("ftn_mod", [y]) => Value::binary(BinaryOp::TruncRem, x, y.clone()),
        ("ftn_modulo" | "mod" | "floor_mod", [y]) => Value::binary(BinaryOp::FloorRem, x, y.clone()),
        ("logical_left_shift" | "logical_right_shift", [by]) if x.ty.is_integer() && by.ty.is_integer() => {
            let is_unsigned = |it: &&Prim| it.kind() == sdfg_ir::Kind::Unsigned && Some(it.bytes()) == x.ty.bytes();
            let op = if name == "logical_left_shift" { BinaryOp::Shl } else { BinaryOp::Shr };
            Value::binary(op, x.clone().cast(*Prim::ALL.iter().find(is_unsigned)?), by.clone()).cast(x.ty)
        }
        _ => return None,
    })
}
