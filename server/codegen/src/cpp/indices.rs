//! Indices and places as C++ expressions.

use sdfg_ir::Prim;
use sdfg_ir::poly::{Notation, Op};
use sdfg_kernel::{Dimension, Index, Place, Role, Space, VarId};

use super::values::{Level, Text, within};
use super::{Printer, Side};
use crate::escape::quoted;

/// An index with the text that spells it, which keeps products of sums factored.
#[derive(Clone)]
struct Spelled {
    value: Index,
    text: Text,
}

impl Notation<VarId> for Printer<'_> {
    fn variable(&self, variable: &VarId) -> String {
        let name = self.single(*variable);
        if self.kernel.variables[*variable].ty == Prim::Int64 { name } else { self.widened(name) }
    }

    fn op(&self, op: Op, left: &Index, right: &Index) -> String {
        let call = |function: &str| {
            if self.side == Side::OpenCl {
                return format!("sdfg_{function}_int64_t({}, {})", self.index(left), self.index(right));
            }
            self.include("numeric.h");
            format!("sdfg::{function}<int64_t>({}, {})", self.index(left), self.index(right))
        };
        let operator = match op {
            Op::Pow => return call("power"),
            Op::FloorDiv => return call("floor_div"),
            Op::FloorRem => return call("floor_mod"),
            Op::Min => return call("min"),
            Op::Max => return call("max"),
            Op::Less => return self.widened(format!("{} < {}", self.index(left), self.index(right))),
            Op::Shl => return format!("({} << {})", self.widened(self.index(left)), right.written_as_operand(self)),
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
    fn widened(&self, text: String) -> String {
        within(self.converted(Prim::Int64.into(), text), Level::Unary)
    }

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

    /// As [`Self::position`], but it fails at run time outside the array, as far as the array's sizes are known there.
    fn checked_position(&self, place: &Place) -> String {
        let variables = &self.kernel.variables;
        let inside = |index: String, extent: &Index, dimension: usize| {
            if !variables.can_evaluate(extent) {
                return format!("({index})");
            }
            self.include("failure.h");
            format!(
                "sdfg::inside({index}, {}, {}, {dimension})",
                self.index(extent),
                quoted(&variables[place.variable].name)
            )
        };
        let terms =
            (1..).zip(place.indices.iter().zip(&place.layout.dimensions)).map(|(number, (index, dimension))| {
                // A dimension of one element stands for an unknown extent in many graphs.
                let checked = if dimension.extent.is(1) {
                    format!("({})", self.index(index))
                } else {
                    inside(self.index(index), &dimension.extent, number)
                };
                if index.is(0) {
                    format!("{checked} * 0")
                } else {
                    format!("{checked} * int64_t({})", self.index(&dimension.stride))
                }
            });
        let sum: Vec<_> = terms.chain([self.index(&place.layout.offset)]).collect();
        inside(sum.join(" + "), &place.layout.size, 0)
    }

    /// An array variable as a pointer to its first element.
    fn pointer(&self, array: VarId) -> String {
        match self.kernel.variables[array].role {
            Role::Target(pointer) => self.single(pointer),
            Role::Member(_) => format!("(&{})", self.single(array)),
            _ => self.name(array).into(),
        }
    }

    /// A scalar or a member.
    pub(super) fn single(&self, variable: VarId) -> String {
        let declared = &self.kernel.variables[variable];
        match declared.role {
            Role::Member(owner) => {
                format!(
                    "{}->{}",
                    self.pointer(owner),
                    self.types.field(self.kernel.variables[owner].ty, &declared.name)
                )
            }
            Role::StateField => self.state_field(&declared.name),
            _ if self.is_far(variable) => format!("{}.load({})", self.device(), self.name(variable)),
            _ if declared.space != Space::Own => format!("{}[0]", self.name(variable)),
            _ => self.name(variable).into(),
        }
    }

    pub(super) fn state_field(&self, name: &str) -> String {
        self.found.borrow_mut().uses_state = true;
        format!("state.{name}")
    }

    fn is_single(&self, place: &Place) -> bool {
        let declared = &self.kernel.variables[place.variable];
        !declared.is_array || matches!(declared.role, Role::Member(_)) && place.position().is(0)
    }

    pub(super) fn place(&self, place: &Place) -> String {
        if self.is_single(place) {
            return self.single(place.variable);
        }
        if self.is_far(place.variable) {
            return format!("{}.load({})", self.device(), self.address(place));
        }
        let position = if self.checks_bounds { self.checked_position(place) } else { self.position(place) };
        format!("{}[{position}]", self.pointer(place.variable))
    }

    /// It may lie past the end, as that of an empty part does.
    pub(super) fn address(&self, place: &Place) -> String {
        if self.is_single(place) && self.kernel.variables[place.variable].space != Space::Own {
            return self.name(place.variable).into();
        }
        if self.is_single(place) {
            return format!("&{}", self.single(place.variable));
        }
        let pointer = self.pointer(place.variable);
        if place.position().is(0) { pointer } else { format!("&{pointer}[{}]", self.position(place)) }
    }
}
