//! The extreme values of each type.

use crate::{ExprKind, Prim};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The identity of a maximum: minus infinity, where the type has it.
    Lowest,
    /// The least finite value.
    Min,
    /// The greatest finite value.
    Max,
    /// The smallest value above zero.
    Tiny,
}

impl Limit {
    pub const ALL: [Limit; 4] = [Self::Lowest, Self::Min, Self::Max, Self::Tiny];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lowest => "lowest",
            Self::Min => "min",
            Self::Max => "max",
            Self::Tiny => "tiny",
        }
    }

    /// A literal without a type. Complex numbers have no order, and so no limits.
    pub fn of(self, prim: Prim) -> Option<ExprKind> {
        if let Some(range) = prim.integer_range() {
            let value = match self {
                Self::Lowest | Self::Min => *range.start(),
                Self::Max => *range.end(),
                Self::Tiny => 1,
            };
            return Some(ExprKind::Int(value, None));
        }
        let (greatest, tiny) = match prim {
            Prim::Float8E4M3 => (448.0, 2f64.powi(-9)),
            Prim::Float8E5M2 => (57344.0, 2f64.powi(-16)),
            Prim::Float16 => (65504.0, 2f64.powi(-24)),
            Prim::BFloat16 => (f32::from_bits(0x7f7f_0000).into(), f32::from_bits(1 << 16).into()),
            Prim::Float32 => (f32::MAX.into(), f32::from_bits(1).into()),
            Prim::Float64 => (f64::MAX, f64::from_bits(1)),
            _ => return None,
        };
        let value = match self {
            Self::Lowest if prim != Prim::Float8E4M3 => f64::NEG_INFINITY,
            Self::Lowest | Self::Min => -greatest,
            Self::Max => greatest,
            Self::Tiny => tiny,
        };
        Some(ExprKind::Float(value, None))
    }
}
