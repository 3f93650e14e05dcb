//! What reading text reports, beside syntax errors.

use sdfg_ir::{Rule, rule};

rule! {
    /// A statement of a text file is well formed, but cannot stand here or cannot mean anything: a declaration within a
    /// map's range, a `goto` without its label, a call of a graph that the file does not have, shapes that do not
    /// broadcast.
    INVALID_STATEMENT = "invalid-statement", Error
}

rule! {
    /// A type or an attribute in a text file is not known, or has arguments that do not fit it.
    INVALID_ATTRIBUTE = "invalid-attribute", Error
}

rule! {
    /// An attribute in a text file names no property that DaCe has. It is kept, and is likely misspelt.
    ///
    /// Write `@property("name", value)` for a property of your own.
    UNKNOWN_PROPERTY = "unknown-property", Warning
}

rule! {
    /// The edges of a state cannot be made from its text: an `edge` names no node, a suffix picks a node of another
    /// map, or a statement cannot be ordered after those before it.
    UNCLEAR_DATAFLOW = "unclear-dataflow", Error
}

rule! {
    /// A text file has a graph that its entry, the last graph, never calls. It is no part of the program: the rules do
    /// not check it, and converting the file leaves it out.
    UNUSED_GRAPH = "unused-graph", Warning
}

rule! {
    /// A statement of a text file means what DaCe makes of it, which is not what Python would: a loop within one of the
    /// same variable, a fraction assigned to a symbol that started as an integer, arguments that overlap.
    SURPRISING_MEANING = "surprising-meaning", Warning
}

rule! {
    /// A comment `# allow(CODE)` silences nothing: no rule has that code, the rule cannot be allowed, or it does not
    /// report the comment's statement.
    ///
    /// The comment belongs at the end of the statement's first line, or on a line of its own just above. Remove one that
    /// is no longer needed, so that it cannot hide a later mistake.
    USELESS_ALLOW = "useless-allow", Warning
}

rule! {
    /// An `sdfg.toml` is no TOML, or has a key, a rule or a value that is not known.
    ///
    /// Graphs are checked with the other settings. No code is generated, as the setting may bear on its results.
    INVALID_SETTING = "invalid-setting", Error
}

rule! {
    /// An instance of a generic graph gives an integer to a function of floats, such as `erf` or `sqrt`.
    ///
    /// Narrow the type parameter, as in `T: float`, or convert the argument, as in `erf(float64(x))`.
    UNDEFINED_FOR_TYPE = "undefined-for-type", Error
}

pub static RULES: &[&Rule] = &[
    &INVALID_STATEMENT,
    &INVALID_ATTRIBUTE,
    &UNKNOWN_PROPERTY,
    &UNDEFINED_FOR_TYPE,
    &UNCLEAR_DATAFLOW,
    &UNUSED_GRAPH,
    &SURPRISING_MEANING,
    &USELESS_ALLOW,
    &INVALID_SETTING,
];
