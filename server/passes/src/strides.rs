//! How well a loop follows the order of memory.

use sdfg_kernel::{For, Mode, Reach, Use, VarId};

/// The cost of an access that lands on a new cache line each time, where a contiguous one costs 1.
pub const SCATTERED: i64 = 8;

/// What the accesses of `innermost` cost if `counter` moves fastest.
pub fn cost_along(counter: VarId, innermost: &For) -> i64 {
    let mut total = 0;
    innermost.body.for_each_use(&mut |used| {
        if let Use::Memory(place, Reach::Element, mode) = used {
            let stride = place.position().linear_in(&counter).and_then(|(slope, _)| slope.as_constant());
            let weight = if mode == Mode::Read { 1 } else { 2 };
            total += weight * stride.map_or(SCATTERED, |stride| stride.saturating_abs().min(SCATTERED));
        }
    });
    total
}
