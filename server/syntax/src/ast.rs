//! What a file says, as written. Nothing here is resolved or checked.
//!
//! Every range counts bytes of the file, those of expressions too. Types, references to data and attribute values are
//! all expressions, which take these forms beyond Python's:
//!
//! | Text | Expression |
//! |---|---|
//! | `` `any name` `` | `Name`, without the quotes and escapes |
//! | `A'old`, `A.member'old` | `Attribute(base, "'old")`: see [`picked`] |
//! | `{value}` | `Call` of the name [`STEPS`], with one argument |
//! | `?` | `Undefined` |
//! | `1i64`, `0.5f32` | A literal with its type |
//! | `A[()]` | `Subscript` without indices |
//!
//! `//` is `FloorDiv` and `%` is `TruncRem` wherever they stand, `is` is `==`, and parentheses leave no node.

use sdfg_ir::{BinaryOp, Expr, ExprKind, Name, TextRange};

/// The callee that stands for braces around a value.
pub const STEPS: &str = "{}";

/// Splits `A'old` into `A` and `old`.
pub fn picked(expr: &Expr) -> Option<(&Expr, &str)> {
    let ExprKind::Attribute(base, member) = expr.kind() else { return None };
    Some((base, member.strip_prefix('\'')?))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub name: Name,
    pub range: TextRange,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    /// The number after `format`.
    pub format: Option<Expr>,
    /// The number after `dace`.
    pub dace: Option<Expr>,
    pub definitions: Vec<Definition>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    Graph(Graph),
    /// `type NAME = TYPE ATTRIBUTES`; the keyword, if any, follows the `=`.
    Type(Declaration),
    Structure(Structure),
    Broken(Broken),
}

/// `sdfg NAME<TYPES>(PARAMETERS) ATTRIBUTES { BODY }`; the types are optional.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub range: TextRange,
    pub name: Word,
    pub types: Vec<TypeParameter>,
    /// One name each.
    pub parameters: Vec<Declaration>,
    /// Parameters that have a syntax error.
    pub broken: Vec<Broken>,
    pub attributes: Vec<Attribute>,
    pub body: Vec<Statement>,
}

/// `NAME: TYPE | TYPE`, where a type may be a class.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeParameter {
    pub name: Word,
    pub choices: Vec<Word>,
}

/// `structure NAME ATTRIBUTES { MEMBERS }`, with a member on each line.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    pub range: TextRange,
    pub name: Word,
    pub attributes: Vec<Attribute>,
    pub members: Vec<Declaration>,
    pub broken: Vec<Broken>,
}

/// Text whose syntax error is reported.
#[derive(Clone, Debug, PartialEq)]
pub struct Broken {
    pub range: TextRange,
    /// Everything in it that looks like a name or a keyword, in order.
    pub words: Vec<Name>,
}

/// `KEYWORD NAME, NAME: TYPE ATTRIBUTES = VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub range: TextRange,
    /// Only parameters, members, operands and `type` may go without one.
    pub keyword: Option<Declared>,
    pub names: Vec<Word>,
    /// Only `let` may go without one.
    pub dtype: Option<Expr>,
    pub attributes: Vec<Attribute>,
    /// `let` and `const` have one, and no other.
    pub value: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Symbol,
    Const,
    Let,
    Transient,
    Stream,
    View,
    Reference,
}

/// `@NAME` or `@NAME(VALUE, KEY = VALUE)`. No space stands after the `@` or before the parenthesis.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub range: TextRange,
    pub name: Name,
    /// `None` without parentheses.
    pub arguments: Option<Vec<Expr>>,
    pub keywords: Vec<(Name, Expr)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub range: TextRange,
    /// `LABEL: statement`, or the name after `state`, `dataflow` or `region`.
    pub label: Option<Word>,
    /// The keyword that opens it; for an assignment or an expression, its operator or its first token.
    pub keyword: TextRange,
    pub kind: StatementKind,
    /// They stand last, or before the body or code of a statement that has one. Those of `if` and of a declaration
    /// are in the branch and the declaration.
    pub attributes: Vec<Attribute>,
}

impl Statement {
    pub fn bodies(&self) -> Vec<&[Statement]> {
        match &self.kind {
            StatementKind::State { body, .. }
            | StatementKind::ForIn { body, .. }
            | StatementKind::For { body, .. }
            | StatementKind::Nested { body, .. } => {
                vec![body]
            }
            StatementKind::Region(body) | StatementKind::Broken(_, Some(body)) => vec![body],
            StatementKind::If(branches) => branches.iter().map(|branch| &branch.body[..]).collect(),
            StatementKind::Scope(scope) => scope.body.as_deref().into_iter().collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Declaration(Declaration),
    /// `code FILE CODE`, where FILE is an attribute such as `@global(frame)`.
    Code(Code),

    /// `state NAME { BODY }` or `dataflow NAME { BODY }`; the name is optional.
    State {
        is_dataflow: bool,
        body: Vec<Statement>,
    },
    /// `for NAME in START:STOP:STEP { BODY }`.
    ForIn {
        variable: Word,
        range: Expr,
        body: Vec<Statement>,
    },
    /// `for INIT; CONDITION; UPDATE { BODY }`, where INIT and UPDATE are optional; or `while CONDITION { BODY }`.
    For {
        init: Option<Clause>,
        condition: Expr,
        update: Option<Clause>,
        body: Vec<Statement>,
    },
    /// `if CONDITION { BODY } elif CONDITION { BODY } else { BODY }`.
    If(Vec<Branch>),
    /// `region NAME { BODY }`; the name is optional.
    Region(Vec<Statement>),
    /// `block "TYPE"`.
    Block(Word),
    Break,
    Continue,
    Return,
    /// `set NAME = VALUE, NAME = VALUE`. The list may be empty.
    Set(Vec<(Word, Expr)>),
    /// `goto LABEL if CONDITION set NAME = VALUE, NAME = VALUE`; both parts are optional.
    Goto {
        target: Word,
        condition: Option<Expr>,
        assignments: Vec<(Word, Expr)>,
    },
    Stop,

    Assign {
        target: Expr,
        operator: Assignment,
        value: Expr,
    },
    /// A call, such as `s.push(x)`.
    Call(Expr),
    /// `copy SOURCE -> DESTINATION`.
    Copy {
        source: Expr,
        destination: Expr,
    },
    /// `bind ALIAS <- DATA`, or `bind ALIAS -> DATA` to write.
    Bind {
        alias: Expr,
        writes: bool,
        data: Expr,
    },
    Scope(Box<Scope>),
    /// `exit ENTRY`; the name is optional.
    Exit(Option<Word>, Ports),
    /// `tasklet LANGUAGE PORTS CODE`; the language is optional.
    Tasklet {
        language: Option<Word>,
        ports: Ports,
        code: Code,
    },
    /// `library CLASS PORTS`; the class is a name or a string.
    Library {
        class: Word,
        ports: Ports,
    },
    /// `nested NAME PORTS with (SYMBOL = VALUE) { BODY }`; all but the body is optional.
    Nested {
        name: Option<Word>,
        ports: Ports,
        mapping: Vec<(Word, Expr)>,
        body: Vec<Statement>,
    },
    /// `call GRAPH(ARGUMENTS) with (SYMBOL = VALUE)`; `with` is optional.
    Invoke {
        graph: Word,
        arguments: Vec<Operand>,
        mapping: Vec<(Word, Expr)>,
    },
    /// `node "TYPE" PORTS`.
    Node {
        type_name: Word,
        ports: Ports,
    },
    /// `access DATA'NAME PORTS`.
    Access {
        data: Expr,
        ports: Ports,
    },
    /// `edge END -> END: MEMLET`; the memlet is optional. An end is an expression such as `t.out` or `A'1`.
    Edge {
        source: Expr,
        destination: Expr,
        memlet: Option<Expr>,
    },

    /// With the body, where the line that is broken opens one.
    Broken(Broken, Option<Vec<Statement>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    /// `=`
    Plain,
    /// `:=`
    Steps,
    /// `+=`, `-=`, `*=`, `/=`, `&=`, `|=`, `^=`
    Combine(BinaryOp),
    /// `min=`
    Min,
    /// `max=`
    Max,
}

/// The first or last part of a `for`.
#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    /// `NAME = VALUE`, or with an operator as in `NAME += VALUE`.
    Assign {
        range: TextRange,
        target: Word,
        operator: Option<BinaryOp>,
        value: Expr,
    },
    Code(Code),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub range: TextRange,
    pub keyword: TextRange,
    /// `None` for `else`.
    pub condition: Option<Expr>,
    pub attributes: Vec<Attribute>,
    pub body: Vec<Statement>,
}

/// `map NAME in RANGE, NAME in RANGE with PORTS reads (MEMLETS) writes (MEMLETS) { BODY }`, or the same after
/// `pipeline` or `consume`. Every part is optional.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    pub kind: ScopeKind,
    /// A range is a `Slice` with both ends, or any other expression for one index.
    pub dimensions: Vec<(Word, Expr)>,
    pub ports: Option<Ports>,
    pub reads: Vec<Operand>,
    pub writes: Vec<Operand>,
    pub body: Option<Vec<Statement>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Map,
    Pipeline,
    Consume,
}

/// `(INPUTS) -> (OUTPUTS)`. Either half may be left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ports {
    pub inputs: Vec<Operand>,
    pub outputs: Vec<Operand>,
}

/// `CONNECTOR: KEYWORD TYPE ATTRIBUTES = VALUE ATTRIBUTES`, `CONNECTOR = VALUE ATTRIBUTES` or `VALUE ATTRIBUTES`. A
/// connector with a type may go without `= VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub range: TextRange,
    pub connector: Option<Word>,
    /// Its `names` are the connector.
    pub declared: Option<Declaration>,
    pub value: Option<Expr>,
    pub attributes: Vec<Attribute>,
}

/// A string on one line, with Python's escapes, or raw lines between two `"""`.
///
/// Raw lines start after the line of the opening quotes, and end before that of the closing ones, whose indentation
/// they all lose. A `\n` stands between them, and none after the last.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub range: TextRange,
    pub text: String,
    /// Where each run of `text` that is written as it is starts, within `text` and within the file. Ascending.
    pub pieces: Vec<(u32, u32)>,
}
