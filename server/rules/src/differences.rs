//! Comparisons of symbolic sizes.

use rustc_hash::FxHashSet;
use sdfg_ir::Name;
use sdfg_ir::poly::Poly;

/// Whether two sizes differ for every value of their symbols.
pub(crate) fn always_differ(first: &Poly<Name>, second: &Poly<Name>) -> bool {
    (first - second).as_constant().is_some_and(|difference| difference != 0)
}

/// Whether one size is larger than another wherever each symbol is at least 1.
pub(crate) fn exceeds(larger: &Poly<Name>, smaller: &Poly<Name>) -> bool {
    (larger - smaller - 1).is_never_negative(&|_| Some(1))
}

/// Whether two sizes differ for some value of their symbols, and not only in how they are written.
pub(crate) fn can_differ(first: &Poly<Name>, second: &Poly<Name>) -> bool {
    // Large, and a multiple of every likely tile size, so that no minimum and no rounding tells the two apart.
    const UNIT: i64 = 15 << 10;
    let difference = first - second;
    let mut names = FxHashSet::default();
    difference.for_each_variable(&mut |name| _ = names.insert(name.clone()));
    let mut names = Vec::from_iter(names);
    names.sort_unstable();
    let sample = |name: &Name| Some(UNIT * (names.binary_search(name).ok()? as i64 + 1));
    difference.evaluate(&sample).is_some_and(|difference| difference != 0)
}
