//! Counts, sizes and index expressions, as people write them.

use sdfg_ir::poly::Poly;
use sdfg_ir::{DType, Expr, Name, Range, Subset, listed};

use crate::costs::tidy;
use crate::markdown::{Phrase, code};

pub type Amount = Poly<Name>;

pub fn tidy_list(exprs: &[Expr]) -> String {
    listed(exprs.iter().map(tidy))
}

/// The factors of a subset's number of elements. `(N - 2) * (M - 2)` says more than its expansion does.
pub fn extents(subset: &Subset) -> Option<Vec<Amount>> {
    let never_negative = |count: Amount| if count.as_constant().is_some_and(|n| n < 0) { 0.into() } else { count };
    subset.0.iter().map(|range| Range::count(range).map(never_negative)).collect()
}

pub fn product(factors: &[Amount]) -> Phrase {
    match written(factors) {
        Ok(count) => Phrase::default().number(count),
        Err(formula) => code(formula),
    }
}

/// `N elements, 8 * N bytes`.
pub fn size(factors: &[Amount], dtype: Option<&DType>) -> Phrase {
    let elements = product(factors).words(if written(factors) == Ok(1) { " element" } else { " elements" });
    let Some(each) = dtype.and_then(DType::bytes).and_then(|bytes| i64::try_from(bytes).ok()) else { return elements };
    let factors = [factors, &[each.into()]].concat();
    let bytes = elements.words(", ").then(product(&factors));
    match written(&factors) {
        Ok(1) => bytes.words(" byte"),
        Ok(count) => bytes.words(" bytes").then(in_larger_unit(count)),
        Err(_) => bytes.words(" bytes"),
    }
}

fn in_larger_unit(bytes: u64) -> Phrase {
    let units = [(40, " TiB)"), (30, " GiB)"), (20, " MiB)"), (10, " KiB)")];
    let Some((shift, unit)) = units.into_iter().find(|(shift, _)| bytes >> shift > 0) else { return Phrase::default() };
    let tenths = ((u128::from(bytes) * 10 + (1 << (shift - 1))) >> shift) as u64;
    Phrase::from(" (").number(tenths / 10).words(".").number(tenths % 10).words(unit)
}

/// A number, or else a formula whose numbers are gathered in front.
fn written(factors: &[Amount]) -> Result<u64, String> {
    let (mut number, mut rest) = (1u64, Vec::new());
    for factor in factors {
        match factor.as_constant().and_then(|value| number.checked_mul(value.try_into().ok()?)) {
            Some(gathered) => number = gathered,
            None => rest.push(factor),
        }
    }
    if rest.is_empty() || number == 0 {
        return Ok(number);
    }
    if !rest.iter().any(|factor| factor.is_sum() || factor.as_constant().is_some())
        && let Ok(number) = i64::try_from(number)
    {
        return Err((rest.into_iter().cloned().product::<Amount>() * number).to_string());
    }
    let alone = number == 1 && rest.len() == 1;
    let rest = rest.iter().map(|factor| if alone { factor.to_string() } else { factor.as_factor() });
    Err((number != 1).then(|| number.to_string()).into_iter().chain(rest).collect::<Vec<_>>().join(" * "))
}
