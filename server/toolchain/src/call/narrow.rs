//! The bits of 16- and 8-bit floats.

use sdfg_ir::Prim;

/// The bits of the mantissa, and the least pattern without a sign that is not finite.
fn format(prim: Prim) -> (u16, u16) {
    match prim {
        Prim::Float16 => (10, 0x7c00),
        Prim::BFloat16 => (7, 0x7f80),
        Prim::Float8E4M3 => (3, 0x7f),
        _ => (2, 0x7c),
    }
}

fn sign_bit(prim: Prim) -> u16 {
    1 << (8 * prim.bytes() - 1)
}

/// As if every pattern were finite.
fn magnitude(prim: Prim, bits: u16) -> f64 {
    let mantissa_bits = format(prim).0;
    let bias = i32::from(sign_bit(prim) >> mantissa_bits) / 2 - 1;
    let (exponent, mantissa) = (i32::from(bits >> mantissa_bits), bits & ((1 << mantissa_bits) - 1));
    let significand = mantissa + (u16::from(exponent > 0) << mantissa_bits);
    f64::from(significand) * 2f64.powi(exponent.max(1) - bias - i32::from(mantissa_bits))
}

pub(super) fn decode(prim: Prim, bits: u16) -> f64 {
    let (unsigned, past_finite) = (bits & !sign_bit(prim), format(prim).1);
    let value = match unsigned {
        _ if unsigned < past_finite => magnitude(prim, unsigned),
        _ if unsigned == past_finite && prim != Prim::Float8E4M3 => f64::INFINITY,
        _ => f64::NAN,
    };
    if bits == unsigned { value } else { -value }
}

/// To the nearest, and to the even one of two.
pub(super) fn encode(prim: Prim, value: f64) -> u16 {
    if value.is_nan() {
        return sign_bit(prim) - 1;
    }
    let (mut least, mut most) = (0, format(prim).1);
    while least < most {
        let bits = least.midpoint(most);
        let halfway = magnitude(prim, bits).midpoint(magnitude(prim, bits + 1));
        if value.abs() > halfway || value.abs() == halfway && bits % 2 == 1 { least = bits + 1 } else { most = bits }
    }
    least | if value.is_sign_negative() { sign_bit(prim) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_patterns_have_their_values() {
        for (prim, bits, value) in [
            (Prim::Float16, 0x3c00, 1.0),
            (Prim::Float16, 0xfbff, -65504.0),
            (Prim::Float16, 1, 2f64.powi(-24)),
            (Prim::BFloat16, 0x4049, 3.140625),
            (Prim::Float8E4M3, 0x7e, 448.0),
            (Prim::Float8E5M2, 0x7c, f64::INFINITY),
        ] {
            assert_eq!((decode(prim, bits), encode(prim, value)), (value, bits));
        }
        assert_eq!([2049.0, 2051.0, 65520.0].map(|value| encode(Prim::Float16, value)), [0x6800, 0x6802, 0x7c00]);
        assert!(decode(Prim::Float8E4M3, encode(Prim::Float8E4M3, 1000.0)).is_nan());
    }
}
