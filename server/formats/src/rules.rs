//! What the reader reports.

use sdfg_ir::{Rule, rule};

rule! {
    /// The file holds no graph: it is empty, not text, damaged gzip, a Git LFS pointer, a pickle, or JSON of another
    /// kind.
    ///
    /// A graph is what `sdfg.save(path)` writes, with or without `compress=True`.
    NOT_A_GRAPH = "not-a-graph", Error
}

rule! {
    /// The file is not valid JSON. Most often it was cut off while it was written or copied.
    ///
    /// `NaN`, `Infinity` and `-Infinity` are allowed, because DaCe writes them. Nothing else is checked until the JSON
    /// is mended.
    JSON_SYNTAX = "json-syntax", Error
}

rule! {
    /// An element lacks a key that it needs, has a value of the wrong JSON type, or points to a node that is not there.
    ///
    /// The rest of the graph is still read and checked.
    MALFORMED_ELEMENT = "malformed-element", Error
}

rule! {
    /// A symbolic expression, a condition, an assignment or a tasklet's Python cannot be parsed.
    EXPRESSION_SYNTAX = "expression-syntax", Error
}

rule! {
    /// The file is past a limit: 1 GiB of JSON, 256 levels of nested graphs, or 10,000 terms in one expression.
    LIMIT_EXCEEDED = "limit-exceeded", Error
}

rule! {
    /// The graph has something that `sdfg` does not know: a type of node, block or data, a dtype, a storage or schedule
    /// from a fork of DaCe, or Python such as a comprehension.
    ///
    /// It is kept as it was written. Checks say nothing about it, and no code can be generated for it. In JSON, an
    /// unknown storage, schedule or lifetime is reported at its first use only.
    NOT_UNDERSTOOD = "not-understood", Warning
}

rule! {
    /// A JSON object has the same key twice. As in DaCe, the last one counts.
    DUPLICATE_KEY = "duplicate-key", Warning
}

rule! {
    /// The `id` of a node or block is not its position in the list.
    ///
    /// DaCe ignores `id`: edges count positions. After a node is removed or moved by hand, they join other nodes than
    /// before.
    MISPLACED_ID = "misplaced-id", Warning
}

rule! {
    /// The file leaves open where a nested graph's array starts.
    ///
    /// Up to DaCe 2.0.0a3 a nested graph indexes from the start of its memlet's subset, and in 2.0.0b2 from the start
    /// of the whole array. Under any other version stamp the descriptors decide. Here they are equal, so the whole
    /// array is assumed, but the subset does not start at zero. Set `dace_version` to the release that has the meaning
    /// you intend.
    AMBIGUOUS_OFFSET = "ambiguous-offset", Warning
}

rule! {
    /// The graph cannot be written as JSON for the chosen release of DaCe, which has no way to say this part of it.
    ///
    /// DaCe 2.0 dropped everything for FPGAs, and 1.0.2 lacks some library nodes, schedules and dtypes. Convert for the
    /// other release with `--dace`, or change the part as the message says. Only conversion reports it.
    NOT_WRITABLE = "not-writable", Error
}

pub static RULES: &[&Rule] = &[
    &NOT_A_GRAPH,
    &JSON_SYNTAX,
    &MALFORMED_ELEMENT,
    &EXPRESSION_SYNTAX,
    &LIMIT_EXCEEDED,
    &NOT_UNDERSTOOD,
    &DUPLICATE_KEY,
    &MISPLACED_ID,
    &AMBIGUOUS_OFFSET,
    &NOT_WRITABLE,
];
