//! One element, whatever its type.

use std::fmt;

use sdfg_ir::{Kind, Prim};

use super::narrow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Integer(i128),
    Real(f64),
    Complex(f64, f64),
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Number::Integer(value.into())
    }
}

/// Where the low `width` bytes of an `i128` lie.
fn low_bytes(width: usize) -> std::ops::Range<usize> {
    if cfg!(target_endian = "little") { 0..width } else { 16 - width..16 }
}

impl Number {
    pub fn load(prim: Prim, memory: &[u8]) -> Number {
        let real = |bytes: &[u8]| match prim.real() {
            Prim::Float32 => f32::from_ne_bytes(std::array::from_fn(|at| bytes[at])).into(),
            Prim::Float16 | Prim::BFloat16 => narrow::decode(prim, u16::from_ne_bytes([bytes[0], bytes[1]])),
            Prim::Float8E4M3 | Prim::Float8E5M2 => narrow::decode(prim, bytes[0].into()),
            _ => f64::from_ne_bytes(std::array::from_fn(|at| bytes[at])),
        };
        match prim.kind() {
            Kind::Float => Number::Real(real(memory)),
            Kind::Complex => Number::Complex(real(memory), real(&memory[prim.real().bytes()..])),
            kind => {
                let mut wide = [0; 16];
                wide[low_bytes(prim.bytes())].copy_from_slice(&memory[..prim.bytes()]);
                let unused = if kind == Kind::Signed { 128 - 8 * prim.bytes() } else { 0 };
                Number::Integer(i128::from_ne_bytes(wide) << unused >> unused)
            }
        }
    }

    /// Floats may round; `None` where more than that would be lost.
    pub fn store(self, prim: Prim, memory: &mut [u8]) -> Option<()> {
        if let Some(range) = prim.integer_range() {
            let value = self.integer().filter(|value| range.contains(value))?;
            memory[..prim.bytes()].copy_from_slice(&value.to_ne_bytes()[low_bytes(prim.bytes())]);
            return Some(());
        }
        let (real, imaginary) = self.parts();
        if imaginary != 0.0 && !prim.is_complex() {
            return None;
        }
        for (part, bytes) in [real, imaginary].into_iter().zip(memory[..prim.bytes()].chunks_mut(prim.real().bytes())) {
            match prim.real() {
                Prim::Float32 => bytes.copy_from_slice(&(part as f32).to_ne_bytes()),
                Prim::Float16 | Prim::BFloat16 => bytes.copy_from_slice(&narrow::encode(prim, part).to_ne_bytes()),
                Prim::Float8E4M3 | Prim::Float8E5M2 => bytes[0] = narrow::encode(prim, part) as u8,
                _ => bytes.copy_from_slice(&part.to_ne_bytes()),
            }
        }
        Some(())
    }

    /// Floats lie in [0, 1). Integers are digits other than zero, so that they can divide.
    pub fn random(prim: Prim, random: &mut fastrand::Rng) -> Number {
        // The nearest narrower float to a random `float64` could be 1.
        let mut fraction = || match prim.real() {
            Prim::Float64 => random.f64(),
            Prim::Float32 => random.f32().into(),
            _ => f64::from(random.u8(..8)) / 8.0,
        };
        match prim.kind() {
            Kind::Float => Number::Real(fraction()),
            Kind::Complex => Number::Complex(fraction(), fraction()),
            Kind::Bool => Number::Integer(random.i128(0..=1)),
            Kind::Signed | Kind::Unsigned => Number::Integer(random.i128(1..=9)),
        }
    }

    pub fn integer(self) -> Option<i128> {
        match (self, self.parts()) {
            (Number::Integer(value), _) => Some(value),
            (_, (real, imaginary)) => (imaginary == 0.0 && real.fract() == 0.0).then_some(real as i128),
        }
    }

    pub fn parts(self) -> (f64, f64) {
        match self {
            Number::Integer(value) => (value as f64, 0.0),
            Number::Real(value) => (value, 0.0),
            Number::Complex(real, imaginary) => (real, imaginary),
        }
    }
}

/// Floats get six significant digits.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rounded = |value: f64| format!("{value:.5e}").parse().unwrap_or(value);
        match *self {
            Number::Integer(value) => write!(f, "{value}"),
            Number::Real(value) => write!(f, "{:?}", rounded(value)),
            Number::Complex(real, imaginary) => write!(f, "{:?}{:+?}j", rounded(real), rounded(imaginary)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(number: Number, prim: Prim) -> Option<Number> {
        let mut memory = [0xAA; 16];
        number.store(prim, &mut memory).map(|()| Number::load(prim, &memory))
    }

    #[test]
    fn integers_keep_their_whole_range_and_no_more() {
        for (prim, range) in Prim::ALL.iter().filter_map(|prim| Some((*prim, prim.integer_range()?))) {
            for (end, outward) in [(*range.start(), -1), (*range.end(), 1)] {
                assert_eq!(stored(Number::Integer(end), prim), Some(Number::Integer(end)));
                assert_eq!(stored(Number::Integer(end + outward), prim), None);
            }
        }
    }

    #[test]
    fn conversions_lose_at_most_precision() {
        assert_eq!(stored(Number::Real(3.0), Prim::Int8), Some(Number::Integer(3)));
        assert_eq!(stored(Number::Integer(-2), Prim::Complex64), Some(Number::Complex(-2.0, 0.0)));
        assert_eq!(stored(Number::Complex(1.5, -2.0), Prim::Complex128), Some(Number::Complex(1.5, -2.0)));
        assert_eq!(stored(Number::Real(0.1), Prim::Float32), Some(Number::Real(0.1f32.into())));
        for lossy in [Number::Real(0.5), Number::Real(f64::NAN), Number::Real(f64::INFINITY), Number::Complex(1.0, 1.0)]
        {
            assert_eq!(stored(lossy, Prim::Int64), None);
        }
        assert_eq!(stored(Number::Complex(1.0, 1.0), Prim::Float64), None);
    }
}
