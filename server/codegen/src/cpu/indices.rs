//! Indices and places as C++ expressions.

use sdfg_ir::Prim;
use sdfg_ir::poly::{Notation, Op};
use sdfg_kernel::{Dimension, Index, Place, VarId};

use super::Printer;
use super::values::{Level, Text, within};

/// An index with the text that spells it, which keeps products of sums factored.
#[derive(Clone)]
struct Spelled {
    value: Index,
    text: Text,
}

impl Notation<VarId> for Printer<'_> {
    fn variable(&self, variable: &VarId) -> String {
        let name = self.name(*variable);
        if self.kernel.variables[*variable].ty == Prim::Int64 { name.into() } else { format!("int64_t({name})") }
    }

    fn op(&self, op: Op, left: &Index, right: &Index) -> String {
        let call = |function: &str| {
            self.include("numeric.h");
            format!("sdfg::{function}<int64_t>({}, {})", self.index(left), self.index(right))
        };
        let operator = match op {
            Op::Pow => return call("power"),
            Op::FloorDiv => return call("floor_div"),
            Op::FloorRem => return call("floor_mod"),
            Op::Min => return call("min"),
            Op::Max => return call("max"),
            Op::Less => return format!("int64_t({} < {})", self.index(left), self.index(right)),
            Op::Shl => return format!("(int64_t({}) << {})", self.index(left), right.written_as_operand(self)),
            Op::Mul => "*",
            Op::TruncDiv => "/",
            Op::TruncRem => "%",
            Op::Shr => ">>",
            Op::BitAnd => "&",
            Op::BitOr => "|",
            Op::BitXor => "^",
        };
        format!("({} {operator} {})", left.written_as_operand(self), right.written_as_operand(self))
    }
}

impl Printer<'_> {
    pub(super) fn index(&self, index: &Index) -> String {
        index.written(self)
    }

    pub(super) fn index_text(&self, index: &Index) -> Text {
        let level = if index.is_sum() {
            Level::Sum
        } else if index.is_atomic() {
            Level::Atom
        } else {
            Level::Product
        };
        (self.index(index), level)
    }

    fn spelled(&self, index: &Index) -> Spelled {
        Spelled { value: index.clone(), text: self.index_text(index) }
    }

    /// Constants are folded here: C++ would compute with them in 32 bits.
    fn times(&self, left: Spelled, right: &Index) -> Spelled {
        let value = &left.value * right;
        if right.is(1) {
            return left;
        }
        if value.as_constant().is_some() || left.value.is(1) {
            return self.spelled(&value);
        }
        let text =
            format!("{} * {}", within(left.text, Level::Product), within(self.index_text(right), Level::Product));
        Spelled { value, text: (text, Level::Product) }
    }

    fn plus(&self, left: Spelled, right: Spelled) -> Spelled {
        let value = &left.value + &right.value;
        let text = match (&left.text.0, &right.text.0) {
            _ if left.value.is(0) => return right,
            _ if right.value.is(0) => return left,
            _ if value.as_constant().is_some() => return self.spelled(&value),
            (sum, term) => {
                term.strip_prefix('-').map_or_else(|| format!("{sum} + {term}"), |it| format!("{sum} - {it}"))
            }
        };
        Spelled { value, text: (text, Level::Sum) }
    }

    pub(super) fn product(&self, factors: &[Index]) -> String {
        factors.iter().fold(self.spelled(&1.into()), |product, factor| self.times(product, factor)).text.0
    }

    /// Dimension by dimension, as `(i * M + j + 1) * N + k`.
    fn position(&self, place: &Place) -> String {
        let mut pairs: Vec<_> = place.indices.iter().zip(&place.layout.dimensions).collect();
        let is_unit = |pair: Option<&(_, &Dimension)>| pair.is_some_and(|(_, dimension)| dimension.stride.is(1));
        if is_unit(pairs.first()) && !is_unit(pairs.last()) {
            pairs.reverse();
        }
        let nests = |outer: &Dimension, inner: &Dimension| {
            outer.stride == &inner.stride * &inner.extent && self.kernel.variables.can_evaluate(&inner.extent)
        };
        let zero = self.spelled(&0.into());
        let terms = pairs.chunk_by(|(_, outer), (_, inner)| nests(outer, inner)).map(|dense| {
            let nested = dense.iter().fold(zero.clone(), |outer, (index, dimension)| {
                self.plus(self.times(outer, &dimension.extent), self.spelled(index))
            });
            self.times(nested, &dense[dense.len() - 1].1.stride)
        });
        terms.chain([self.spelled(&place.layout.offset)]).fold(zero.clone(), |sum, term| self.plus(sum, term)).text.0
    }

    pub(super) fn place(&self, place: &Place) -> String {
        let name = self.name(place.variable);
        if self.kernel.variables[place.variable].is_array {
            format!("{name}[{}]", self.position(place))
        } else {
            name.into()
        }
    }

    pub(super) fn address(&self, place: &Place) -> String {
        if self.kernel.variables[place.variable].is_array && place.position().is(0) {
            return self.name(place.variable).into();
        }
        format!("&{}", self.place(place))
    }
}
