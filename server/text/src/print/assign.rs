//! Assignments, with the steps that are folded into them.

use sdfg_formats::python::Dialect;
use sdfg_ir::*;
use sdfg_syntax::ast::STEPS;

use super::Printer;
use super::attributes::schedule;
use super::dataflow::{Flow, Within};
use super::expressions::{bracketed, verbatim, with_quoted_words, written};
use super::label::Label;
use super::words::WIDTH;
use crate::axes::{Axis, default_axes, same_axes, subset};
use crate::conflicts::short_form;
use crate::layout::{is_whole, whole_range};
use crate::sketch::Assignment;
use crate::spelling::is_short_cast;
use crate::steps::{Mention, Split, Step, is_loaded, is_operator};
use crate::symbolic::{call, map_operands, mentions};

fn with_short_cast(expr: Expr) -> Expr {
    let ExprKind::Call { callee, arguments, keywords } = expr.kind() else { return expr };
    match callee.dotted_name().as_deref().and_then(|name| name.strip_prefix("dace.")) {
        Some(name) if is_short_cast(name) && keywords.is_empty() => call(name, arguments.iter().cloned()),
        _ => expr,
    }
}

/// A long sum gets a line for each term.
fn wrapped(value: &Expr) -> String {
    let (text, mut first, mut terms) = (written(value, Dialect::Code), value, Vec::new());
    while let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) = first.kind() {
        terms.push(Expr::binary(*op, verbatim(String::new()), right.clone()));
        first = left;
    }
    if terms.is_empty() || text.len() <= 3 * WIDTH / 2 {
        return text;
    }
    let rest = terms.iter().rev().map(|term| written(term, Dialect::Code));
    let first = &text[..text.len() - rest.clone().map(|term| term.len()).sum::<usize>()];
    format!("(\n{first}\n{}\n)", rest.collect::<Vec<_>>().join("\n"))
}

impl Printer<'_> {
    pub(super) fn assignment(&mut self, assignment: &Assignment, label: &Label, flow: &Flow, within: Within) {
        let Assignment { target, step, write, .. } = assignment;
        let (graph, combining) = (self.graph(), write.wcr.as_ref().and_then(short_form));
        let data = graph.find_data(&target.place.data);
        let pushes = data.is_some_and(|data| data.is_stream()) && write.wcr.is_none() && matches!(step, Step::Code(..));
        let in_one = wrapped(&self.value(step, Split::Never, flow));
        let may_split = combining.is_none() && !pushes && assignment.is_one_step(graph, self.load_operands);
        let in_steps = may_split.then(|| wrapped(&self.value(step, Split::Later, flow)));
        let in_steps = in_steps.filter(|text| *text != in_one || matches!(step, Step::Copy(_)));
        let operator = combining.map_or(if in_steps.is_some() { ":=" } else { "=" }, |form| form.operator);
        let value = in_steps.unwrap_or(in_one);
        let attributes = self
            .memlet_attributes(&Memlet { wcr: write.wcr.clone().filter(|_| combining.is_none()), ..write.clone() })
            + &schedule(&assignment.schedule)
            + &label.attribute;
        let operands = if let Step::Code(_, operands) = step { operands } else { &NameMap::default() };
        let selected = written(&self.selected(target, operands, flow), Dialect::Code);
        let line = self.line(match pushes {
            true => format!("{}{selected}.push({value}){attributes}", label.prefix()),
            false => format!("{}{selected} {operator} {value}{attributes}", label.prefix()),
        });
        let is_new = |data: &Data| {
            data.transient
                && data.role == DataRole::Owned
                && matches!(data.kind, DataKind::Scalar | DataKind::Array)
                && (!target.is_indirect && same_axes(&target.axes, &default_axes(data)))
        };
        let name = &target.place.data;
        if (operator == "=" && attributes.is_empty() && !flow.tags.contains_key(&target.place.origin))
            && graph.data.get(name).is_some_and(is_new)
            && within.locals.is_none_or(|locals| locals.contains(name))
        {
            self.offer_let(name, line, label.prefix(), value);
        }
    }

    fn value(&mut self, step: &Step, split: Split, flow: &Flow) -> Expr {
        let none = NameMap::default();
        match step {
            Step::Code(value, operands) => self.within(value, split, operands, flow),
            Step::Copy(source) => self.operand(source, Split::Never, &none, flow),
            Step::Product(factors) => {
                let split = if split == Split::Never { split } else { Split::Now };
                let [left, right] = factors.each_ref().map(|factor| self.operand(factor, split, &none, flow));
                Expr::binary(BinaryOp::MatMul, left, right)
            }
        }
    }

    fn within(&mut self, expr: &Expr, split: Split, operands: &NameMap<Mention>, flow: &Flow) -> Expr {
        let Some(name) = expr.as_name() else {
            let splits = split == Split::Later && is_operator(expr) && mentions(expr, |it| operands.contains_key(it));
            let split = if splits { Split::Now } else { split };
            return with_quoted_words(with_short_cast(map_operands(expr, |it| self.within(it, split, operands, flow))));
        };
        match operands.get(name) {
            Some(operand) if self.graph().find_data(&operand.place.data).is_some_and(|data| data.is_stream()) => {
                verbatim(written(&self.selected(operand, operands, flow), Dialect::Code) + ".pop()")
            }
            Some(operand) => self.operand(operand, split, operands, flow),
            None => verbatim(self.mention(name)),
        }
    }

    /// An unnamed transient is its step, in braces unless the reader makes a step of it anyway.
    fn operand(&mut self, operand: &Mention, split: Split, operands: &NameMap<Mention>, flow: &Flow) -> Expr {
        let Some(Assignment { step, .. }) = flow.short.temporaries.get(&operand.place.data) else {
            return self.selected(operand, operands, flow);
        };
        let is_implied = match step {
            Step::Copy(source) => {
                (self.load_operands && split != Split::Never)
                    && !flow.short.temporaries.contains_key(&source.place.data)
                    && self.graph().find_data(&source.place.data).is_some_and(|data| is_loaded(data, &source.axes))
            }
            Step::Code(value, operands) => split == Split::Now && is_operator(value) && !operands.is_empty(),
            Step::Product(_) => split == Split::Now,
        };
        let value = self.value(step, Split::Later, flow);
        if is_implied { value } else { call(STEPS, [value]) }
    }

    fn selected(
        &mut self,
        Mention { place, axes, is_indirect, .. }: &Mention,
        operands: &NameMap<Mention>,
        flow: &Flow,
    ) -> Expr {
        let data = self.graph().find_data(&place.data);
        if *is_indirect {
            let indices =
                subset(axes).0.iter().map(|it| self.within(&it.start, Split::Never, operands, flow)).collect();
            return ExprKind::Subscript(verbatim(self.place(&place.data, flow.tags.get(&place.origin))), indices)
                .into();
        }
        let is_all = data.is_some_and(|data| {
            same_axes(axes, &default_axes(data))
                && is_whole(&subset(axes), data)
                && (data.kind != DataKind::Array || !axes.iter().any(|axis| matches!(axis, Axis::Index(_))))
        });
        let mut dimensions = 0..;
        let axis = |axis: &Axis| match axis {
            Axis::New => "None".into(),
            Axis::Index(index) => (dimensions.next(), self.symbolic(index)).1,
            Axis::Range(range) => self.slice(range, data.zip(dimensions.next()).and_then(|it| whole_range(it.0, it.1))),
        };
        let subscript = if is_all { String::new() } else { bracketed(axes.iter().map(axis).collect()) };
        verbatim(self.place(&place.data, flow.tags.get(&place.origin)) + &subscript)
    }
}
