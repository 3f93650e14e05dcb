//! DaCe's `result_type_of`, which types the names that nothing declares. Expressions evaluate by [`crate::arith`].

use crate::{DType, Generation, Kind, Prim};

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

/// [`promote`] for any types. `None` where DaCe has no answer.
pub fn promote_types(left: &DType, right: &DType, generation: Generation) -> Option<DType> {
    Some(match (left, right) {
        _ if left == right => left.clone(),
        (DType::Void, other) | (other, DType::Void) => other.clone(),
        (DType::Vector(left_lane, lanes), DType::Vector(right_lane, right_lanes)) => {
            if lanes == right_lanes {
                DType::Vector(promote_types(left_lane, right_lane, generation)?.into(), lanes.clone())
            } else {
                if lanes.as_int()? > right_lanes.as_int()? { left } else { right }.clone()
            }
        }
        (vector @ DType::Vector(..), _) | (_, vector @ DType::Vector(..)) => vector.clone(),
        _ => promote(left.prim()?, right.prim()?, generation).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Expr;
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

    #[test]
    fn vectors_beat_scalars_and_shorter_vectors() {
        let vector = |lane: Prim, lanes| DType::Vector(DType::from(lane).into(), Expr::int(lanes));
        assert_eq!(promote_types(&Float64.into(), &vector(Int8, 2), Two), Some(vector(Int8, 2)));
        assert_eq!(promote_types(&vector(Int8, 4), &vector(Float64, 2), Two), Some(vector(Int8, 4)));
        assert_eq!(promote_types(&vector(Int8, 2), &vector(Float64, 2), Two), Some(vector(Float64, 2)));
        assert_eq!(promote_types(&DType::Void, &Int8.into(), One), Some(Int8.into()));
    }
}
