//! Expressions, by precedence climbing.

use sdfg_ir::{BinaryOp, Expr, ExprKind, Name, Prim, SymbolTraits, UnaryOp};

use super::lexer::TokenKind;
use super::literal::complex_parts;
use super::{Dialect, Parser, Result};

/// DaCe copies a chain of comparisons into C++ as it is, where it groups from the left and `<` binds tighter than `==`.
fn level(op: BinaryOp) -> u8 {
    2 * op.notation().1 + u8::from(matches!(op, BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge))
}

/// What a list of expressions can be followed by.
const LIST_ENDS: &[&str] = &["", ")", "=", ":", ";", "in"];

impl Parser<'_> {
    pub(super) fn node(&self, start: u32, kind: ExprKind) -> Expr {
        Expr::new(kind, self.since(start))
    }

    pub(super) fn operator(&self, text: &str) -> Option<BinaryOp> {
        let floors = self.dialect.floors(self.generation) && !self.in_index;
        Some(match text {
            "+" => BinaryOp::Add,
            "-" => BinaryOp::Sub,
            "*" => BinaryOp::Mul,
            "/" => BinaryOp::Div,
            "//" if floors => BinaryOp::FloorDiv,
            "//" => BinaryOp::TruncDiv,
            "%" => BinaryOp::TruncRem,
            "**" => BinaryOp::Pow,
            "@" => BinaryOp::MatMul,
            "<<" => BinaryOp::Shl,
            ">>" => BinaryOp::Shr,
            "&" => BinaryOp::BitAnd,
            "|" => BinaryOp::BitOr,
            "^" => BinaryOp::BitXor,
            "and" => BinaryOp::And,
            "or" => BinaryOp::Or,
            "is" if self.peek(1) == "not" => BinaryOp::Ne,
            "==" | "is" => BinaryOp::Eq,
            "!=" => BinaryOp::Ne,
            "<" => BinaryOp::Lt,
            "<=" => BinaryOp::Le,
            ">" => BinaryOp::Gt,
            ">=" => BinaryOp::Ge,
            _ => return None,
        })
    }

    /// One expression, or a tuple without parentheses.
    pub(super) fn expression_list(&mut self) -> Result<Expr> {
        self.tuple_of(Self::expression)
    }

    /// The target of a `for`, which ends at `in`.
    pub(super) fn target_list(&mut self) -> Result<Expr> {
        self.tuple_of(Self::postfix)
    }

    fn tuple_of(&mut self, item: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let start = self.start();
        let first = item(self)?;
        if self.peek(0) != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") && !LIST_ENDS.contains(&self.peek(0)) {
            items.push(item(self)?);
        }
        Ok(self.node(start, ExprKind::Tuple(items)))
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let start = self.start();
        if self.eat("lambda") {
            return self.lambda(start);
        }
        let then = self.binary(0)?;
        match self.peek(0) {
            "if" => {
                self.count_operator()?;
                self.advance();
                let condition = self.binary(0)?;
                self.expect("else")?;
                let otherwise = self.deeper(Self::expression)?;
                Ok(self.node(start, ExprKind::Select { condition, then, otherwise }))
            }
            "for" | "async" => Err(self.no_form_for("a comprehension")),
            ":=" => Err(self.no_form_for("`:=`")),
            _ => Ok(then),
        }
    }

    fn lambda(&mut self, start: u32) -> Result<Expr> {
        let mut parameters = Vec::new();
        while self.kind() == TokenKind::Name {
            parameters.push(Name::from(self.advance()));
            if !self.eat(",") {
                break;
            }
        }
        if ["=", "*", "**", "/"].contains(&self.peek(0)) {
            return Err(self.no_form_for("a lambda with more than plain parameters"));
        }
        self.expect(":")?;
        let body = self.deeper(Self::expression)?;
        Ok(self.node(start, ExprKind::Lambda(parameters, body)))
    }

    fn binary(&mut self, least: u8) -> Result<Expr> {
        self.deeper(|parser| {
            let start = parser.start();
            let mut left = parser.unary(least)?;
            while let Some(op) = parser.operator(parser.peek(0)).filter(|op| level(*op) >= least) {
                parser.count_operator()?;
                if parser.advance() == "is" {
                    parser.eat("not");
                }
                let right = parser.binary(level(op) + u8::from(op != BinaryOp::Pow))?;
                left = parser.node(start, ExprKind::Binary(op, left, right));
            }
            match (parser.peek(0), parser.peek(1)) {
                ("in", _) | ("not", "in") => Err(parser.no_form_for("the operator `in`")),
                _ => Ok(left),
            }
        })
    }

    fn unary(&mut self, least: u8) -> Result<Expr> {
        let start = self.start();
        let (op, operand_level) = match self.peek(0) {
            "not" if least <= level(BinaryOp::Eq) => (UnaryOp::Not, level(BinaryOp::Eq)),
            "-" => (UnaryOp::Neg, level(BinaryOp::Pow)),
            "+" => (UnaryOp::Plus, level(BinaryOp::Pow)),
            "~" => (UnaryOp::Invert, level(BinaryOp::Pow)),
            _ => return self.postfix(),
        };
        self.advance();
        let operand = self.binary(operand_level)?;
        Ok(self.node(start, ExprKind::Unary(op, operand)))
    }

    fn postfix(&mut self) -> Result<Expr> {
        let start = self.start();
        let mut base = self.atom()?;
        while [".", "(", "["].contains(&self.peek(0)) {
            // `A[i]` and `math.sin(x)` are one term each.
            if !is_short_name(&base) {
                self.count_operator()?;
            }
            let kind = match self.advance() {
                "." => ExprKind::Attribute(base, self.expect_kind(TokenKind::Name, "a name")?.into()),
                "(" => self.call(base)?,
                _ => ExprKind::Subscript(base, self.indices()?),
            };
            base = self.node(start, kind);
        }
        Ok(base)
    }

    fn indices(&mut self) -> Result<Vec<Expr>> {
        if self.peek(0) == "]" {
            return Err(self.expected("an index"));
        }
        let outer = std::mem::replace(&mut self.in_index, true);
        let indices = self.separated("]", Self::index);
        self.in_index = outer;
        let indices = indices?;
        Ok(match indices[0].kind() {
            ExprKind::Tuple(items) if indices.len() == 1 => items.clone(),
            _ => indices,
        })
    }

    fn index(&mut self) -> Result<Expr> {
        let begin = self.start();
        let start = self.slice_bound()?;
        if !self.eat(":") {
            return start.ok_or_else(|| self.expected("an index"));
        }
        let stop = self.slice_bound()?;
        let step = if self.eat(":") { self.slice_bound()? } else { None };
        Ok(self.node(begin, ExprKind::Slice { start, stop, step }))
    }

    fn slice_bound(&mut self) -> Result<Option<Expr>> {
        if [":", ",", "]"].contains(&self.peek(0)) { Ok(None) } else { self.expression().map(Some) }
    }

    fn atom(&mut self) -> Result<Expr> {
        let start = self.start();
        let kind = match (self.kind(), self.peek(0)) {
            (TokenKind::Number, _) => self.number()?,
            (TokenKind::String, _) => self.string()?,
            (TokenKind::Name, _) | (_, "True" | "False" | "None") => self.name(),
            (_, "(") => return self.parenthesized(),
            (_, "[") => {
                self.advance();
                ExprKind::List(self.separated("]", Self::expression)?)
            }
            (_, "{") => return Err(self.no_form_for("a dictionary or set")),
            (_, "*" | "**") if self.starts_item() => return Err(self.no_form_for("unpacking")),
            (_, word @ ("..." | "yield" | "await")) => return Err(self.no_form_for(&format!("`{word}`"))),
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.node(start, kind))
    }

    /// Whether a `*` here unpacks. After an operator it is a mistake.
    fn starts_item(&self) -> bool {
        let before = self.tokens[..self.next].last().map_or("", |token| self.slice(token.range));
        self.dialect == Dialect::Code && self.operator(before).is_none()
    }

    fn name(&mut self) -> ExprKind {
        let symbolic = self.dialect == Dialect::Symbolic;
        let kind = match self.peek(0) {
            "True" => ExprKind::Bool(true),
            "False" => ExprKind::Bool(false),
            "None" => ExprKind::None,
            "NoneSymbol" if symbolic => ExprKind::None,
            "?" | "$?" => ExprKind::Undefined,
            "E" if self.marks_symbols => ExprKind::Float(std::f64::consts::E, None),
            "I" if self.marks_symbols => ExprKind::Complex(0.0, 1.0, None),
            name => ExprKind::Name(name.trim_start_matches('$').into(), SymbolTraits::default()),
        };
        self.advance();
        kind
    }

    fn parenthesized(&mut self) -> Result<Expr> {
        let start = self.start();
        self.advance();
        if self.eat(")") {
            return Ok(self.node(start, ExprKind::Tuple(Vec::new())));
        }
        let inner = self.expression_list()?;
        self.expect(")")?;
        let prim = match (self.dialect, self.peek(0)) {
            (Dialect::Symbolic, "c64") => Prim::Complex64,
            (Dialect::Symbolic, "c128") => Prim::Complex128,
            _ => return Ok(inner),
        };
        let (real, imaginary) = complex_parts(inner.kind()).ok_or_else(|| self.expected("an operator"))?;
        self.advance();
        Ok(self.node(start, ExprKind::Complex(real, imaginary, Some(prim))))
    }

    /// Items between commas, up to and including `close`.
    pub(super) fn separated<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek(0) != close {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}

fn is_short_name(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::Attribute(base, _) => base.as_name().is_some(),
        _ => expr.as_name().is_some(),
    }
}
