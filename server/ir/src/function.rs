//! The functions and constants that tasklets and transitions may name.

use crate::{BinaryOp, Expr, Prim, UnaryOp, arith};

/// How a function's type follows from its arguments'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Typing {
    /// Their common type, with integers computed as `float64`.
    Floating,
    /// Their common type.
    Same,
    /// The type of a complex argument's parts.
    Real,
    Truth,
}

struct Row {
    function: Function,
    arity: usize,
    typing: Typing,
    /// The first is C++'s.
    names: &'static [&'static str],
}

macro_rules! functions {
    ($($variant:ident $arity:literal $typing:ident $($name:literal)+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $($variant),+ }

        const FUNCTIONS: &[Row] =
            &[$(Row { function: Function::$variant, arity: $arity, typing: Typing::$typing, names: &[$($name),+] }),+];
    };
}

functions! {
    Abs 1 Real "abs" "Abs" "fabs" "absolute";
    Real 1 Real "real" "re";
    Imag 1 Real "imag" "im";
    Conj 1 Same "conj" "conjugate";
    Sign 1 Same "sign";
    Direction 1 Same "sign_numpy_2";
    Min 2 Same "min" "Min" "minimum";
    Max 2 Same "max" "Max" "maximum";
    CeilDiv 2 Same "int_ceil";
    Gcd 2 Same "gcd";
    Lcm 2 Same "lcm";
    FMin 2 Floating "fmin";
    FMax 2 Floating "fmax";
    FMod 2 Floating "fmod";
    CopySign 2 Floating "copysign";
    NextAfter 2 Floating "nextafter";
    Hypot 2 Floating "hypot";
    Floor 1 Floating "floor";
    Ceil 1 Floating "ceil" "ceiling";
    Trunc 1 Floating "trunc";
    Round 1 Floating "round";
    Rint 1 Floating "rint";
    Sqrt 1 Floating "sqrt";
    Cbrt 1 Floating "cbrt";
    Exp 1 Floating "exp";
    Exp2 1 Floating "exp2";
    Expm1 1 Floating "expm1";
    Log 1 Floating "log";
    Log2 1 Floating "log2";
    Log10 1 Floating "log10";
    Log1p 1 Floating "log1p";
    Sin 1 Floating "sin";
    Cos 1 Floating "cos";
    Tan 1 Floating "tan";
    Asin 1 Floating "asin" "arcsin";
    Acos 1 Floating "acos" "arccos";
    Atan 1 Floating "atan" "arctan";
    Atan2 2 Floating "atan2" "arctan2";
    Sinh 1 Floating "sinh";
    Cosh 1 Floating "cosh";
    Tanh 1 Floating "tanh";
    Asinh 1 Floating "asinh" "arcsinh";
    Acosh 1 Floating "acosh" "arccosh";
    Atanh 1 Floating "atanh" "arctanh";
    Erf 1 Floating "erf";
    Erfc 1 Floating "erfc";
    Gamma 1 Floating "tgamma" "gamma";
    LogGamma 1 Floating "lgamma";
    IsNan 1 Truth "isnan";
    IsInf 1 Truth "isinf";
    IsFinite 1 Truth "isfinite";
    SignBit 1 Truth "signbit";
}

impl Function {
    fn row(self) -> &'static Row {
        &FUNCTIONS[self as usize]
    }

    /// Its name in C++'s library, where that has it.
    pub fn name(self) -> &'static str {
        self.row().names[0]
    }

    /// The [`Self::name`] of each.
    pub fn names<'a>() -> impl Iterator<Item = &'a str> {
        FUNCTIONS.iter().map(|row| row.names[0])
    }

    /// `min` and `max` also take more, which fold.
    pub fn arity(self) -> usize {
        self.row().arity
    }

    /// Whether it is defined for arguments that are converted to this type.
    pub fn takes(self, operand: Prim) -> bool {
        use Function::*;
        match self {
            Gcd | Lcm => operand.integer_range().is_some(),
            Abs | Real | Imag | Conj | Sign | Sqrt | Exp | Exp2 | Expm1 | Log | Log2 | Log10 | Log1p => true,
            Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => true,
            IsNan | IsInf | IsFinite | Direction | Round | Rint => true,
            _ => !operand.is_complex(),
        }
    }

    /// Whether an integer is converted to a float for it.
    pub fn is_floating(self) -> bool {
        self.row().typing == Typing::Floating
    }

    /// Whether its result is a whole number, whatever its type.
    pub fn rounds(self) -> bool {
        use Function::*;
        matches!(self, Floor | Ceil | Trunc | Round | Rint | Sign | Direction | CeilDiv)
    }

    /// The type that the arguments are converted to.
    pub fn operand_type(self, arguments: impl IntoIterator<Item = Prim>) -> Option<Prim> {
        let common = arguments.into_iter().reduce(arith::either)?;
        Some(match self.row().typing {
            Typing::Floating | Typing::Truth => arith::floating(common),
            Typing::Same | Typing::Real => common,
        })
    }

    pub fn result_type(self, operand: Prim) -> Prim {
        match self.row().typing {
            Typing::Floating | Typing::Same => operand,
            Typing::Real => operand.real(),
            Typing::Truth => Prim::Bool,
        }
    }
}

/// What a called name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Function(Function),
    Cast(Prim),
    Unary(UnaryOp),
    /// An operator in the form of a call, such as SymPy's `Eq(a, b)`. More than two arguments fold from the left.
    Binary(BinaryOp),
    /// `IfExpr(condition, then, otherwise)`.
    Select,
}

/// The modules whose functions and constants tasklets use.
pub const MODULES: &[&str] = &["dace", "math", "cmath", "numpy", "np", "std"];

/// Without the modules before it.
pub fn unqualified(name: &str) -> &str {
    match name.split_once('.') {
        Some((module, rest)) if MODULES.contains(&module) => unqualified(rest),
        _ => name,
    }
}

impl Callee {
    /// Of the expression before a call's parentheses, or of an annotation.
    pub fn of(callee: &Expr) -> Option<Callee> {
        Self::from_name(&callee.dotted_name()?)
    }

    /// `name` may be qualified, as in `math.sin` or `dace.float64`.
    pub fn from_name(name: &str) -> Option<Callee> {
        let plain = unqualified(name);
        Some(match plain {
            // A tasklet's bare `int(x)` and `float(x)` reach the C++ compiler as they are.
            "int" if plain == name => Callee::Cast(Prim::Int32),
            "float" if plain == name => Callee::Cast(Prim::Float32),
            "double" => Callee::Cast(Prim::Float64),
            "IfExpr" => Callee::Select,
            "Not" => Callee::Unary(UnaryOp::Not),
            "bitwise_invert" => Callee::Unary(UnaryOp::Invert),
            "And" | "AND" => Callee::Binary(BinaryOp::And),
            "Or" | "OR" => Callee::Binary(BinaryOp::Or),
            "Eq" => Callee::Binary(BinaryOp::Eq),
            "Ne" | "NotEq" => Callee::Binary(BinaryOp::Ne),
            "Lt" => Callee::Binary(BinaryOp::Lt),
            "Le" | "LtE" => Callee::Binary(BinaryOp::Le),
            "Gt" => Callee::Binary(BinaryOp::Gt),
            "Ge" | "GtE" => Callee::Binary(BinaryOp::Ge),
            "pow" | "Pow" => Callee::Binary(BinaryOp::Pow),
            "int_floor" => Callee::Binary(BinaryOp::TruncDiv),
            "py_floor" | "int_floor_ni" => Callee::Binary(BinaryOp::FloorDiv),
            "py_mod" => Callee::Binary(BinaryOp::FloorRem),
            "c_mod" | "cpp_mod" => Callee::Binary(BinaryOp::TruncRem),
            "bitwise_and" => Callee::Binary(BinaryOp::BitAnd),
            "bitwise_or" => Callee::Binary(BinaryOp::BitOr),
            "bitwise_xor" => Callee::Binary(BinaryOp::BitXor),
            "left_shift" => Callee::Binary(BinaryOp::Shl),
            "right_shift" => Callee::Binary(BinaryOp::Shr),
            _ => match FUNCTIONS.iter().find(|row| row.names.contains(&plain)) {
                Some(row) => Callee::Function(row.function),
                None => Callee::Cast(Prim::from_name(plain)?),
            },
        })
    }
}

/// The value of a constant such as `math.pi`. A name that the graph defines comes first.
pub fn named_constant(name: &str) -> Option<f64> {
    match unqualified(name) {
        "pi" | "M_PI" => Some(std::f64::consts::PI),
        "e" if name != "e" => Some(std::f64::consts::E),
        "inf" | "INFINITY" | "oo" => Some(f64::INFINITY),
        "nan" | "NAN" => Some(f64::NAN),
        _ => None,
    }
}

/// Every spelling of a mathematical function, without a module.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().flat_map(|row| row.names).copied()
}
