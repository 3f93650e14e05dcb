//! The least and greatest index of an access, and the iteration that reaches it.

use sdfg_ir::Diagnostic;

use super::trace::{FrameId, FrameKind, Span, Trace, Value, VarId, VariableKind};
use super::witness::{Pick, Progression, Search, Values, frames_between, samples, variables_of};

/// Where an index does not rise or fall with a counter, both ends of that counter are tried, up to so many in all.
const MOST_CANDIDATES: usize = 8;
const MOST_PARTS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Least,
    Greatest,
}

#[derive(Clone)]
pub(super) struct Extreme {
    /// It names no counter.
    pub value: Value,
    /// The counters that it depends on, innermost first.
    choices: Vec<Choice>,
    /// No other iteration goes further, unless conditions were taken into account.
    pub is_bound: bool,
}

#[derive(Clone)]
struct Choice {
    counter: VarId,
    /// In the counters further out.
    value: Value,
    /// As in "`i` ends at".
    how: &'static str,
}

impl End {
    /// How far `index` lies beyond `limit` on this side.
    pub fn excess(self, index: &Value, limit: &Value) -> Value {
        if self == End::Greatest { index - limit } else { limit - index }
    }
}

fn end_of(span: &Span, is_last: bool) -> Value {
    if is_last && span.start != span.last { span.final_value() } else { span.start.clone() }
}

/// The values at which the conditions around a frame stop a counter, a fixed distance short of its end.
fn short_of(trace: &Trace, frame: FrameId, counter: VarId, end: &Value) -> Vec<Value> {
    let needs = trace.outward(frame).flat_map(|frame| match &trace.frames[frame].kind {
        FrameKind::Holds(_, needs) => &needs[..],
        _ => &[],
    });
    let limit = |need: &Value| {
        let (slope, rest) = need.linear_in(&counter)?;
        let limit = rest * -slope.as_constant().filter(|slope| slope.abs() == 1)?;
        (&limit - end).as_constant().is_some_and(|distance| distance != 0).then_some(limit)
    };
    needs.filter_map(limit).collect()
}

/// Indices that a span reaches in some iteration, if that iteration runs within the conditions around `frame`.
pub(super) fn extremes(trace: &Trace, span: &Span, end: End, frame: FrameId) -> Vec<Extreme> {
    let value = end_of(span, (end == End::Greatest) != span.counts_down());
    let is_bound = span.step.as_constant().is_some();
    let (mut found, mut pending) = (Vec::new(), vec![Extreme { value, choices: Vec::new(), is_bound }]);
    while let Some(mut extreme) = pending.pop().filter(|_| found.len() < MOST_CANDIDATES) {
        let mut innermost = None;
        extreme.value.for_each_variable(&mut |&it| innermost = innermost.max(trace.counter(it).map(|_| it)));
        let Some((counter, span)) = innermost.and_then(|it| Some((it, trace.counter(it)?))) else {
            found.push(extreme);
            continue;
        };
        let slope = extreme.value.linear_in(&counter).map(|(slope, _)| slope);
        let rises = slope.and_then(|slope| {
            [true, false].into_iter().find(|&up| trace.is_never_negative(&(slope.clone() * if up { 1 } else { -1 }), 0))
        });
        let wanted = rises.map(|rises| (rises == (end == End::Greatest)) != span.counts_down());
        extreme.is_bound &= wanted.is_some() && span.step.as_constant().is_some();
        for is_last in [false, true].into_iter().filter(|&is_last| wanted.is_none_or(|wanted| wanted == is_last)) {
            let value = end_of(span, is_last);
            let guarded =
                short_of(trace, frame, counter, &value).into_iter().map(|value| (value, "passes the guard up to"));
            for (value, how) in guarded.chain([(value.clone(), if is_last { "ends at" } else { "starts at" })]) {
                let mut next = Extreme { value: extreme.value.substitute(&counter, &value), ..extreme.clone() };
                next.choices.push(Choice { counter, value, how });
                pending.extend((next.value.parts(MOST_PARTS) <= MOST_PARTS).then_some(next));
            }
        }
    }
    found
}

impl Extreme {
    /// Whether the access runs in that iteration for some sizes, and no guard on a counter ever keeps it from that.
    pub fn is_reached(&self, trace: &Trace, frame: FrameId, spans: &[Option<Span>]) -> bool {
        let frames = frames_between(trace, 0, frame);
        let mut variables = variables_of(trace, &frames);
        let ranges = || spans.iter().flatten().filter(|span| span.start != span.last);
        let parts = ranges().flat_map(Span::parts);
        parts.for_each(|part| part.for_each_variable(&mut |&it| _ = variables.insert(it)));
        let outermost = self.choices.last().and_then(|choice| match trace.variables[choice.counter].kind {
            VariableKind::Counter { frame, .. } => Some(&trace.frames[frame]),
            _ => None,
        });
        let (trusted_depth, first_changing) = outermost.map_or((0, 0), |it| (it.depth - 1, it.first_variable));
        let pick = |counter| match self.choices.iter().find(|choice| choice.counter == counter) {
            Some(choice) => Pick::At(&choice.value),
            None => Pick::Some { count: 2, apart: 0 },
        };
        let runs = |sample: &Values, ignores_guards| {
            let points = Search { trace, pick: &pick, trusted_depth, ignores_guards }.points(&frames, sample, 16);
            points.iter().any(|point| ranges().all(|span| Progression::of(span, point).is_some()))
        };
        let mut possible = samples(trace, &variables, first_changing);
        possible.retain(|sample| runs(sample, true));
        !possible.is_empty() && possible.iter().all(|sample| runs(sample, false))
    }

    /// Such as " at `i = N - 1, j = 0`".
    pub fn iteration(&self, trace: &Trace) -> String {
        let mut known: Vec<(VarId, Value)> = Vec::new();
        for Choice { counter, value, .. } in self.choices.iter().rev() {
            known
                .push((*counter, known.iter().fold(value.clone(), |value, (outer, its)| value.substitute(outer, its))));
        }
        let assignments =
            known.iter().map(|(it, value)| format!("{} = {}", trace.variables[*it].name, trace.show(value)));
        if known.is_empty() { String::new() } else { format!(" at `{}`", sdfg_ir::listed(assignments)) }
    }

    pub fn has_counters(&self) -> bool {
        !self.choices.is_empty()
    }

    /// Points to the range of each counter.
    pub fn explain(&self, trace: &Trace, diagnostic: Diagnostic) -> Diagnostic {
        self.choices.iter().rev().fold(diagnostic, |diagnostic, Choice { counter, value, how }| {
            let variable = &trace.variables[*counter];
            let VariableKind::Counter { place, .. } = &variable.kind else { return diagnostic };
            diagnostic.label(place.clone(), format!("`{}` {how} `{}`", variable.name, trace.show(value)))
        })
    }
}
