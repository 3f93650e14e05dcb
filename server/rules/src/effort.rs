//! A cap on searches that each take a pass over a whole state or graph. It can lose a finding, and never adds one.

/// How many passes over so many elements a check may make. Up to 2,048 elements, that is one for each.
pub(crate) fn affordable_passes(elements: usize) -> usize {
    const STEPS: usize = 1 << 22;
    const FEWEST_PASSES: usize = 128;
    (STEPS / elements.max(1)).max(FEWEST_PASSES)
}
