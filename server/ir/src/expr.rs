//! Expressions: the symbolic ones of shapes and ranges, and the Python of tasklets and transitions.
//!
//! The two share a tree and differ in how they evaluate. Code follows C++'s conversions ([`crate::arith`]); a symbolic
//! expression is exact arithmetic on 64-bit integers ([`crate::poly`]).

mod display;
pub mod precedence;

pub use display::listed;

use std::cell::RefCell;
use std::sync::Arc;

use crate::{Name, Prim, TextRange};

/// Cloning is cheap, and equality ignores where it was written.
#[derive(Clone, Debug)]
pub struct Expr(Arc<(ExprKind, TextRange)>);

/// A literal's type is given only where the source gave one, as in `1i64`.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Int(i128, Option<Prim>),
    Float(f64, Option<Prim>),
    Complex(f64, f64, Option<Prim>),
    Bool(bool),
    Str(Name),
    None,
    Name(Name, SymbolTraits),
    /// DaCe's `?`: a size that is known only at run time.
    Undefined,
    Unary(UnaryOp, Expr),
    Binary(BinaryOp, Expr, Expr),
    Select {
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    },
    Call {
        callee: Expr,
        arguments: Vec<Expr>,
        keywords: Vec<(Name, Expr)>,
    },
    Subscript(Expr, Vec<Expr>),
    Slice {
        start: Option<Expr>,
        stop: Option<Expr>,
        step: Option<Expr>,
    },
    Attribute(Expr, Name),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Lambda(Vec<Name>, Expr),
    /// Text that the reader could not understand. It has reported that, so checks keep quiet about it.
    Error(Arc<str>),
}

/// What DaCe 2.0 writes beside a symbol's name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SymbolTraits {
    pub dtype: Option<Prim>,
    /// SymPy's assumptions, such as `positive`.
    pub assumptions: Vec<(Name, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Plus,
    Not,
    Invert,
}

/// DaCe's generations round `//` and `Mod` differently, so both roundings exist here and the reader picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// In code, C++'s `/`. In a symbolic expression, an exact quotient; the whole expression is truncated once.
    Div,
    /// A `//` that rounds integers toward zero. It still floors floats.
    TruncDiv,
    FloorDiv,
    /// A remainder with the sign of the dividend.
    TruncRem,
    /// A remainder with the sign of the divisor.
    FloorRem,
    Pow,
    MatMul,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.kind() == other.kind()
    }
}

impl Expr {
    /// `range` counts within the string that held the expression, after its escapes are decoded.
    pub fn new(kind: ExprKind, range: TextRange) -> Self {
        Self(Arc::new((kind, range)))
    }

    pub fn int(value: i64) -> Self {
        // Nearly every offset, stride and step is 0 or 1. Threads would contend for the count of one that all shared.
        const MOST_SHARERS: usize = 256;
        thread_local!(static USUAL: RefCell<[Option<Expr>; 2]> = const { RefCell::new([None, None]) });
        let fresh = || Expr::from(ExprKind::Int(value.into(), None));
        let (0 | 1) = value else { return fresh() };
        USUAL.with_borrow_mut(|usual| {
            let shared = &mut usual[value as usize];
            shared.take_if(|shared| Arc::strong_count(&shared.0) > MOST_SHARERS);
            shared.get_or_insert_with(fresh).clone()
        })
    }

    pub fn name(name: impl Into<Name>) -> Self {
        ExprKind::Name(name.into(), SymbolTraits::default()).into()
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Self {
        ExprKind::Binary(op, left, right).into()
    }

    pub fn kind(&self) -> &ExprKind {
        &self.0.0
    }

    pub fn range(&self) -> TextRange {
        self.0.1
    }

    /// The value of an integer literal, negated or not.
    pub fn as_int(&self) -> Option<i128> {
        match self.kind() {
            ExprKind::Int(value, _) => Some(*value),
            ExprKind::Unary(UnaryOp::Neg, inner) => inner.as_int()?.checked_neg(),
            _ => None,
        }
    }

    pub fn as_name(&self) -> Option<&Name> {
        match self.kind() {
            ExprKind::Name(name, _) => Some(name),
            _ => None,
        }
    }

    /// A name with its attributes, such as `dace.float64` or `matrix.data`.
    pub fn dotted_name(&self) -> Option<Name> {
        let (mut root, mut members) = (self, Vec::new());
        while let ExprKind::Attribute(base, member) = root.kind() {
            members.push(member.as_str());
            root = base;
        }
        let root = root.as_name()?;
        if members.is_empty() {
            return Some(root.clone());
        }
        members.push(root);
        members.reverse();
        Some(members.join(".").into())
    }

    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self.kind() {
            ExprKind::Unary(_, inner) | ExprKind::Attribute(inner, _) | ExprKind::Lambda(_, inner) => visit(inner),
            ExprKind::Binary(_, left, right) => [left, right].into_iter().for_each(visit),
            ExprKind::Select { condition, then, otherwise } => [condition, then, otherwise].into_iter().for_each(visit),
            ExprKind::Call { callee, arguments, keywords } => {
                [callee].into_iter().chain(arguments).chain(keywords.iter().map(|(_, value)| value)).for_each(visit)
            }
            ExprKind::Subscript(base, indices) => [base].into_iter().chain(indices).for_each(visit),
            ExprKind::Slice { start, stop, step } => [start, stop, step].into_iter().flatten().for_each(visit),
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().for_each(visit),
            _ => {}
        }
    }

    /// The same node with each child replaced, in the order of [`Self::for_each_child`].
    pub fn map_children(&self, mut map: impl FnMut(&Expr) -> Expr) -> Expr {
        let kind = match self.kind() {
            ExprKind::Unary(op, inner) => ExprKind::Unary(*op, map(inner)),
            ExprKind::Attribute(inner, member) => ExprKind::Attribute(map(inner), member.clone()),
            ExprKind::Lambda(parameters, body) => ExprKind::Lambda(parameters.clone(), map(body)),
            ExprKind::Binary(op, left, right) => ExprKind::Binary(*op, map(left), map(right)),
            ExprKind::Select { condition, then, otherwise } => {
                ExprKind::Select { condition: map(condition), then: map(then), otherwise: map(otherwise) }
            }
            ExprKind::Call { callee, arguments, keywords } => ExprKind::Call {
                callee: map(callee),
                arguments: arguments.iter().map(&mut map).collect(),
                keywords: keywords.iter().map(|(name, value)| (name.clone(), map(value))).collect(),
            },
            ExprKind::Subscript(base, indices) => ExprKind::Subscript(map(base), indices.iter().map(map).collect()),
            ExprKind::Slice { start, stop, step } => {
                let [start, stop, step] = [start, stop, step].map(|bound| bound.as_ref().map(&mut map));
                ExprKind::Slice { start, stop, step }
            }
            ExprKind::Tuple(items) => ExprKind::Tuple(items.iter().map(map).collect()),
            ExprKind::List(items) => ExprKind::List(items.iter().map(map).collect()),
            _ => return self.clone(),
        };
        Expr::new(kind, self.range())
    }

    /// Visits this expression and all within it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
    }

    /// Whether this expression or one within it passes the test.
    pub fn any(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |inner| found = found || test(inner));
        found
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.any(|inner| inner.as_name().is_some_and(|own| own == name))
    }

    pub fn has_undefined(&self) -> bool {
        self.any(|inner| matches!(inner.kind(), ExprKind::Undefined))
    }

    pub fn has_error(&self) -> bool {
        self.any(|inner| matches!(inner.kind(), ExprKind::Error(_)))
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        Expr::new(kind, TextRange::default())
    }
}
