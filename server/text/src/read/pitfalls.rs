//! What DaCe takes otherwise than someone who knows Python would. Graphs from JSON hold such things too, so most are
//! warnings.

use sdfg_ir::*;
use sdfg_syntax::ast::Word;

use super::Reader;
use crate::axes::{Axis, subset};
use crate::layout::selected_strides;
use crate::rules::SURPRISING_MEANING;
use crate::steps::Mention;
use crate::symbolic::{constant_difference, mentions, same_subset};
use crate::symbols::undeclared_type;

impl Reader<'_> {
    fn surprise(&mut self, range: TextRange, message: String, help: impl Into<String>) {
        self.report(&SURPRISING_MEANING, range, message).help = Some(help.into());
    }

    /// A map's parameter or a loop's variable.
    pub(super) fn check_counter(&mut self, name: &Name, range: TextRange) {
        let is_size = |data: &Data| data.strides.iter().any(|stride| mentions(stride, |other| other == name));
        let mut parameters = self.graph().data.iter().take_while(|(_, data)| !data.transient);
        if let Some((data, _)) = parameters.find(|(_, data)| is_size(data)) {
            let message = format!("`{name}` is a size of `{data}` too, whose layout now changes with it");
            self.surprise(range, message, "choose another name");
        }
    }

    pub(super) fn check_loop_variable(&mut self, name: &Name, range: TextRange) {
        if self.frame().open_loops.contains(name) {
            let message =
                format!("an outer loop counts with `{name}` too, and goes on from the value that this one leaves");
            self.surprise(range, message, "choose another name");
        }
        self.check_counter(name, range);
    }

    /// Before the assignment is noted.
    pub(super) fn check_new_value(&mut self, Word { name, range }: &Word, value: &Expr) {
        let is_whole = |dtype: &DType| dtype.prim().is_none_or(|prim| !prim.is_float() && !prim.is_complex());
        let graph = self.graph();
        if graph.constants.contains_key(name) {
            self.surprise(
                *range,
                format!("`{name}` is a constant, which this symbol now hides"),
                "choose another name",
            );
        } else if !graph.symbols.contains_key(name)
            && self.type_of(name).is_some_and(|dtype| is_whole(&dtype))
            && !is_whole(&undeclared_type(value, &|name| self.type_of(name)))
        {
            let message = format!("`{name}` is an integer since its first value, so this one is truncated");
            self.surprise(*range, message, format!("declare `symbol {name}: float64`"));
        }
    }

    pub(super) fn check_indices(&mut self, read: &[Mention]) {
        let is_mask =
            |it: &&Mention| self.graph().find_data(&it.place.data).is_some_and(|it| it.dtype == Prim::Bool.into());
        if let Some(mask) = read.iter().find(is_mask).filter(|it| it.axes.iter().any(|it| matches!(it, Axis::Range(_))))
        {
            let message = format!("`{}` is no mask here: its values are the indices 0 and 1", mask.place.data);
            self.surprise(mask.range, message, "select with `a if mask else b`");
        }
    }

    pub(super) fn check_arguments(&mut self, written: &Mention, other: &Mention) {
        let [left, right] = [written, other].map(|mention| subset(&mention.axes));
        let is_before = |a: &Range, b: &Range| constant_difference(&a.last, &b.start).is_some_and(|gap| gap < 0);
        let interleave = |a: &Range, b: &Range| {
            let step = a.step.as_int().filter(|&step| step > 1 && b.step.as_int() == Some(step));
            step.zip(constant_difference(&a.start, &b.start)).is_some_and(|(step, gap)| i128::from(gap) % step != 0)
        };
        let are_apart =
            left.0.iter().zip(&right.0).any(|(a, b)| is_before(a, b) || is_before(b, a) || interleave(a, b));
        if written.place.data == other.place.data && !are_apart {
            let how = if same_subset(&left, &right) { "are those of" } else { "may overlap" };
            let message = format!("these elements {how} an argument that the graph writes, and change while it runs");
            self.surprise(other.range, message, "pass a copy, as in `{A[i, :]}`");
        }
    }

    /// `inside` is a view or a nested graph's data, whose declaration says nothing of strides.
    pub(super) fn check_strides(&mut self, (name, inside): (&Name, &Data), memlet: &Memlet, range: TextRange) {
        let outside = memlet.data.as_ref().and_then(|data| self.graph().find_data(data));
        if let Some(strides) =
            outside.zip(memlet.subset.as_ref()).and_then(|(it, subset)| selected_strides(inside, it, subset))
        {
            let strides = listed(&strides);
            self.invalid(
                range,
                format!("`{name}` is declared packed, but these elements have the strides [{strides}]"),
            )
            .help = Some(format!("add `@strides({strides})` to its type"));
        }
    }

    /// When a graph is read whole.
    pub(super) fn refuse_leaks(&mut self) {
        for (name, range) in std::mem::take(&mut self.frame().unknown) {
            if let Some(origin) = self.graph().data.get(&name).map(|data| data.origin) {
                let error = self.invalid(range, format!("`{name}` is not known here"));
                error.related.push((origin.into(), "it is known from this declaration to the end of its block".into()));
            }
        }
    }
}
