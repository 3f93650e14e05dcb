//! Element types. One table describes the primitives; everything else derives from it.

use std::fmt;
use std::sync::Arc;

use crate::{Expr, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

struct Row {
    name: &'static str,
    kind: Kind,
    bytes: u8,
    xla: u8,
    accumulator: Prim,
    spellings: Spellings,
}

/// A type in other languages. One that a language lacks is passed as its bits.
pub struct Spellings {
    pub cpp: &'static str,
    pub fortran: &'static str,
    pub go: &'static str,
    pub haskell: &'static str,
    /// As Torch names it, or would.
    pub torch: &'static str,
}

macro_rules! primitives {
    ($($variant:ident $name:literal $kind:ident $bytes:literal $xla:literal $accumulator:ident
        [$cpp:literal $fortran:literal $go:literal $haskell:literal $torch:literal])+) => {
        /// A number or a truth value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Prim { $($variant),+ }

        impl Prim {
            pub const ALL: &[Prim] = &[$(Prim::$variant),+];
        }

        const TABLE: &[Row] = &[$(Row {
            name: $name,
            kind: Kind::$kind,
            bytes: $bytes,
            xla: $xla,
            accumulator: Prim::$accumulator,
            spellings: Spellings { cpp: $cpp, fortran: $fortran, go: $go, haskell: $haskell, torch: $torch },
        }),+];
    };
}

primitives! {
    Bool       "bool"          Bool     1  1  Int64
        ["bool" "logical(c_bool)" "bool" "CBool" "Bool"]
    Int8       "int8"          Signed   1  2  Int64
        ["int8_t" "integer(c_int8_t)" "int8" "CChar" "Char"]
    Int16      "int16"         Signed   2  3  Int64
        ["int16_t" "integer(c_int16_t)" "int16" "CShort" "Short"]
    Int32      "int32"         Signed   4  4  Int64
        ["int32_t" "integer(c_int32_t)" "int32" "CInt" "Int"]
    Int64      "int64"         Signed   8  5  Int64
        ["int64_t" "integer(c_int64_t)" "int64" "CLong" "Long"]
    UInt8      "uint8"         Unsigned 1  6  Int64
        ["uint8_t" "integer(c_int8_t)" "uint8" "CUChar" "Byte"]
    UInt16     "uint16"        Unsigned 2  7  Int64
        ["uint16_t" "integer(c_int16_t)" "uint16" "CUShort" "UShort"]
    UInt32     "uint32"        Unsigned 4  8  Int64
        ["uint32_t" "integer(c_int32_t)" "uint32" "CUInt" "UInt"]
    UInt64     "uint64"        Unsigned 8  9  UInt64
        ["uint64_t" "integer(c_int64_t)" "uint64" "CULong" "ULong"]
    Float8E4M3 "float8_e4m3fn" Float    1  20 Float32
        ["sdfg::float8_e4m3fn" "integer(c_int8_t)" "Float8E4M3" "Word8" "Float8E4M3"]
    Float8E5M2 "float8_e5m2"   Float    1  19 Float32
        ["sdfg::float8_e5m2" "integer(c_int8_t)" "Float8E5M2" "Word8" "Float8E5M2"]
    Float16    "float16"       Float    2  10 Float32
        ["sdfg::float16" "integer(c_int16_t)" "Float16" "Word16" "Half"]
    BFloat16   "bfloat16"      Float    2  16 Float32
        ["sdfg::bfloat16" "integer(c_int16_t)" "BFloat16" "Word16" "BFloat16"]
    Float32    "float32"       Float    4  11 Float64
        ["float" "real(c_float)" "float32" "CFloat" "Float"]
    Float64    "float64"       Float    8  12 Float64
        ["double" "real(c_double)" "float64" "CDouble" "Double"]
    Complex64  "complex64"     Complex  8  15 Complex128
        ["std::complex<float>" "complex(c_float)" "complex64" "Complex CFloat" "ComplexFloat"]
    Complex128 "complex128"    Complex  16 18 Complex128
        ["std::complex<double>" "complex(c_double)" "complex128" "Complex CDouble" "ComplexDouble"]
}

impl Prim {
    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// Reads DaCe's name of a type, or one of Python's, which are 64 bits wide.
    pub fn from_name(name: &str) -> Option<Prim> {
        match name {
            "bool_" => Some(Prim::Bool),
            "int" => Some(Prim::Int64),
            "float" => Some(Prim::Float64),
            "complex" => Some(Prim::Complex128),
            _ => Prim::ALL.iter().copied().find(|prim| prim.name() == name),
        }
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn kind(self) -> Kind {
        self.row().kind
    }

    pub fn bytes(self) -> usize {
        self.row().bytes.into()
    }

    /// XLA's number for the type.
    pub fn xla_id(self) -> u8 {
        self.row().xla
    }

    /// Its name in generated C++.
    pub fn cpp(self) -> &'static str {
        self.spellings().cpp
    }

    pub fn spellings(self) -> &'static Spellings {
        &self.row().spellings
    }

    /// The type that a long sum of it is kept in.
    pub fn accumulator(self) -> Prim {
        self.row().accumulator
    }

    /// Whether it is signed or unsigned; `bool` is no integer.
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    pub fn is_float(self) -> bool {
        self.kind() == Kind::Float
    }

    /// Whether it is a float that is only stored, and computed with as `float32`.
    pub fn is_narrow_float(self) -> bool {
        self.is_float() && self.bytes() < 4
    }

    pub fn is_complex(self) -> bool {
        self.kind() == Kind::Complex
    }

    /// The type of a complex number's parts; any other type itself.
    pub fn real(self) -> Prim {
        match self {
            Prim::Complex64 => Prim::Float32,
            Prim::Complex128 => Prim::Float64,
            other => other,
        }
    }

    /// The least and greatest value of an integer or `bool`.
    pub fn integer_range(self) -> Option<std::ops::RangeInclusive<i128>> {
        let values = 1i128.checked_shl(8 * self.bytes() as u32)?;
        match self.kind() {
            Kind::Bool => Some(0..=1),
            Kind::Signed => Some(-values / 2..=values / 2 - 1),
            Kind::Unsigned => Some(0..=values - 1),
            Kind::Float | Kind::Complex => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum DType {
    Prim(Prim),
    Void,
    Pointer(Arc<DType>),
    Vector(Arc<DType>, Expr),
    Struct(Arc<StructType>),
    Callback(Arc<CallbackType>),
    /// A C++ type that the graph only passes around.
    Opaque(Name),
    /// One that the reader does not know, as it was written. The reader has reported it.
    Unknown(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct StructType {
    pub name: Name,
    pub fields: Vec<(Name, DType)>,
    /// The number of elements behind each pointer field.
    pub lengths: Vec<(Name, Expr)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallbackType {
    pub arguments: Vec<CallbackValue>,
    pub returns: Vec<CallbackValue>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallbackValue {
    Scalar(DType),
    Data(Box<crate::Data>),
}

impl DType {
    pub fn prim(&self) -> Option<Prim> {
        match self {
            DType::Prim(prim) => Some(*prim),
            _ => None,
        }
    }

    /// Its size, where that is a known constant. Padding in a struct is the compiler's choice.
    pub fn bytes(&self) -> Option<usize> {
        match self {
            DType::Prim(prim) => Some(prim.bytes()),
            DType::Pointer(_) | DType::Callback(_) => Some(8),
            DType::Vector(lane, lanes) => lane.bytes()?.checked_mul(lanes.as_int()?.try_into().ok()?),
            DType::Void | DType::Struct(_) | DType::Opaque(_) | DType::Unknown(_) => None,
        }
    }
}

impl From<Prim> for DType {
    fn from(prim: Prim) -> Self {
        DType::Prim(prim)
    }
}

impl fmt::Display for Prim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            DType::Prim(prim) => prim.fmt(f),
            DType::Void => f.write_str("void"),
            DType::Pointer(target) => write!(f, "pointer({target})"),
            DType::Vector(lane, lanes) => write!(f, "vector({lane}, {lanes})"),
            DType::Struct(definition) => write!(f, "struct {}", definition.name),
            DType::Callback(_) => f.write_str("callback"),
            DType::Opaque(name) => write!(f, "opaque({name})"),
            DType::Unknown(text) => f.write_str(text),
        }
    }
}
