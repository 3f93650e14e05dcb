//! Keywords, and the words that make types.

use super::{Term, term};

/// Where a keyword can stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stands {
    InFile,
    /// At the start of any statement.
    InBody,
    /// At the start of a statement of a state or a map.
    InDataflow,
    /// At the start of a statement outside states and maps.
    OutsideDataflow,
    InLoop,
    AfterBranch,
    /// After an operand, in a statement that starts with one of these words.
    Within(&'static [&'static str]),
    /// As an operand.
    InValue,
    /// After any operand.
    AfterValue,
}

use Stands::*;

const SCOPES: &[&str] = &["map", "pipeline", "consume"];

#[rustfmt::skip]
pub const KEYWORDS: &[(Term, Stands)] = &[
    (term("sdfg NAME(PARAMETERS) { ... }", "A graph. The last in a file is its entry; the others are there to `call`."), InFile),
    (term("structure NAME { MEMBER: TYPE }", "A type whose members are data of their own."), InFile),
    (term("type NAME = TYPE", "A name for a type with its shape and attributes."), InFile),
    (term("format 1", "The version of the syntax. It may open the file."), InFile),
    (term("dace 1", "Checks the graph by the rules of DaCe 1.x, which also order arguments differently."), InFile),
    (term("map i in START:STOP:STEP { ... }", "Iterations that may run in any order, or at once. A range excludes its stop."), InBody),
    (term("for i in START:STOP:STEP { ... }", "Iterations that run one after the other. Also `for init; condition; update`."), InBody),
    (term("while CONDITION { ... }", "Repeats its body as long as the condition holds."), InBody),
    (term("if CONDITION { ... }", "Runs the first branch whose condition holds. In a value, `a if condition else b` selects."), InBody),
    (term("elif CONDITION { ... }", "A branch that is tried when those before it were not taken."), AfterBranch),
    (term("else { ... }", "The branch that runs when no other does."), AfterBranch),
    (term("let NAME: TYPE = VALUE", "A transient and its first assignment. Without a type it takes the value's. In a map, each iteration has its own."), InBody),
    (term("transient NAME: TYPE", "Data that the graph allocates. It holds nothing until it is written."), InBody),
    (term("symbol NAME: TYPE", "A value that is fixed within a state. The caller gives it, or `set` does."), InBody),
    (term("const NAME: TYPE = VALUE", "A value or an array that is known when code is generated."), InBody),
    (term("stream NAME: TYPE", "A queue, used with `push` and `pop`."), InBody),
    (term("view NAME: TYPE", "Another shape for the elements that `bind` chooses, within one state."), InBody),
    (term("reference NAME: TYPE", "Points to the data that `bind` last set it to."), InBody),
    (term("copy SOURCE -> DESTINATION", "Copies elements, between devices too. A side without a subscript takes its size from the other."), InBody),
    (term("bind ALIAS <- DATA", "Joins a view to the data that is read through it, or with `->` written; or sets a reference."), InBody),
    (term("call GRAPH(ARGUMENTS)", "Runs another graph of this file. Its symbols are solved from the shapes; `with` gives the others."), InBody),
    (term("state LABEL { ... }", "One dataflow graph, whose statements take effect in written order."), OutsideDataflow),
    (term("dataflow LABEL { ... }", "A state in which only the flow of data orders the statements."), OutsideDataflow),
    (term("region LABEL { ... }", "Blocks that belong together."), InBody),
    (term("set SYMBOL = VALUE", "Assigns symbols on the transition between two blocks."), InBody),
    (term("goto LABEL if CONDITION", "A transition from the block before it. If none is taken, the next block runs."), InBody),
    (term("stop", "Ends the region if none of the `goto` lines before it was taken."), InBody),
    (term("return", "Ends the graph."), OutsideDataflow),
    (term("break", "Ends the innermost loop."), InLoop),
    (term("continue", "Starts the next iteration of the innermost loop."), InLoop),
    (term("tasklet LANGUAGE (INPUTS) -> (OUTPUTS) \"CODE\"", "Code that sees only its connectors and the symbols. It is Python unless another language is named."), InBody),
    (term("library CLASS(INPUTS) -> (OUTPUTS)", "One of DaCe's library nodes."), InBody),
    (term("nested (INPUTS) -> (OUTPUTS) { ... }", "A graph in place. It has the outer names that it mentions; its operands list the data that differs."), InBody),
    (term("pipeline i in START:STOP { ... }", "A map that is one flat loop on an FPGA, with phases to fill and to drain it."), InBody),
    (term("consume p in 0:P { ... }", "`P` workers that pop the first stream that the body reads."), InBody),
    (term("code @global \"C++\"", "Adds C++ to the generated file: at its top, or with `@init` or `@exit` in those entry points."), OutsideDataflow),
    (term("block \"CLASS\"", "A type of block that sdfg does not know."), Within(&[])),
    (term("node \"CLASS\"", "A type of node that sdfg does not know."), Within(&[])),
    (term("access DATA'SUFFIX", "Places an access node, for `edge` to name."), InDataflow),
    (term("edge SOURCE -> DESTINATION: MEMLET", "An edge, spelled out. Without a memlet it only orders its ends."), InDataflow),
    (term("exit LABEL", "In `dataflow @explicit`, the exit of the map with that label."), InDataflow),
    (term("in START:STOP:STEP", "The values of a counter, without `STOP` itself."), Within(&["for", "map", "pipeline", "consume"])),
    (term("reads (MEMLETS)", "The memlets into a map, in place of those that are inferred."), Within(SCOPES)),
    (term("writes (MEMLETS)", "The memlets out of a map, in place of those that are inferred."), Within(SCOPES)),
    (term("with (NAME = VALUE)", "The values of an inner graph's symbols, or the connectors that a map's range reads."), Within(&["call", "nested", "map", "pipeline", "consume"])),
    (term("and", "Whether both hold. It gives a `bool`."), AfterValue),
    (term("or", "Whether either holds. It gives a `bool`."), AfterValue),
    (term("not", "Whether it does not hold."), InValue),
    (term("lambda old, new: VALUE", "How `@wcr` combines what an element holds with what is written."), Within(&[])),
    (term("True", "A `bool`."), InValue),
    (term("False", "A `bool`."), InValue),
    (term("?", "A size that is known only at run time."), Within(&[])),
];

pub const TYPES: &[Term] = &[
    term("real(TYPE)", "The type of a complex number's parts, and any other type itself."),
    term("accumulate(TYPE)", "The wider type that a long sum of it is kept in."),
    term("pointer(TYPE)", "An address."),
    term("vector(TYPE, LANES)", "Several numbers that are computed on at once."),
    term("array(TYPE)", "An element that is itself an array or a structure."),
    term("struct(\"NAME\", FIELD = TYPE)", "A C struct, as one element."),
    term("callback([ARGUMENTS], [RESULTS])", "A function that the caller passes."),
    term("opaque(\"C++ TYPE\")", "A type that only C++ code looks into."),
    term("void", "No type: that of an untyped pointer, or of a connector without data."),
];
