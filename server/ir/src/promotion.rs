//! DaCe's `result_type_of`, which types the names that nothing declares. Expressions evaluate by [`crate::arith`].

use crate::{Generation, Kind, Prim};

/// It is not symmetric: at equal size the right operand wins.
pub fn promote(left: Prim, right: Prim, generation: Generation) -> Prim {
    match (left.is_integer(), right.is_integer()) {
        (true, true) => std::cmp::max_by_key(left, right, |prim| (prim.bytes(), prim.kind() == Kind::Unsigned)),
        (true, false) => right,
        (false, true) => left,
        _ if generation == Generation::Two && left.is_complex() != right.is_complex() => {
            if left.real() == Prim::Float64 || right.real() == Prim::Float64 {
                Prim::Complex128
            } else {
                Prim::Complex64
            }
        }
        _ => std::cmp::max_by_key(left, right, |prim| prim.bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Generation::{One, Two};
    use Prim::*;

    #[test]
    fn primitives_promote_as_in_dace() {
        for (left, right, in_one, in_two) in [
            (Int32, Int64, Int64, Int64),
            (UInt32, Int32, UInt32, UInt32),
            (Int32, UInt32, UInt32, UInt32),
            (UInt8, Int16, Int16, Int16),
            (Int64, Float16, Float16, Float16),
            (Bool, Int32, Bool, Bool),
            (Bool, Float32, Float32, Float32),
            (Complex64, Float64, Float64, Complex128),
            (Float64, Complex64, Complex64, Complex128),
            (Float32, Complex64, Complex64, Complex64),
        ] {
            assert_eq!([One, Two].map(|generation| promote(left, right, generation)), [in_one, in_two]);
        }
    }
}
