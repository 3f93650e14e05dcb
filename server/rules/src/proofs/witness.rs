//! Runs the frames of a trace with actual numbers, to show that a point can be reached.

use std::collections::{BTreeMap, BTreeSet};

use sdfg_ir::poly::Op;

use super::trace::{FrameId, FrameKind, Span, Trace, Value, VarId, VariableKind};

/// Each symbol gets a sample in which it alone is large, so more of them take too long.
const MOST_SYMBOLS: usize = 16;
const MOST_FRAMES: usize = 256;
const MOST_STEPS: usize = 4096;
const SMALL: i64 = 5;
const LARGE: i64 = 1009;

pub(super) type Values = BTreeMap<VarId, i64>;

/// Which values of a counter to try.
#[derive(Clone, Copy)]
pub(super) enum Pick<'v> {
    First,
    At(&'v Value),
    /// So many from the start, the last, and the one that lies `apart` from the first.
    Some {
        count: i64,
        apart: i64,
    },
}

pub(super) struct Search<'s> {
    pub trace: &'s Trace<'s>,
    pub pick: &'s dyn Fn(VarId) -> Pick<'s>,
    /// Up to this depth, a condition or a range without a value is taken to be passed.
    pub trusted_depth: usize,
    /// Conditions on counters are taken to hold.
    pub ignores_guards: bool,
}

/// A span with values. It is empty unless `count` is positive.
#[derive(Clone, Copy)]
struct Course {
    start: i64,
    step: i64,
    count: i64,
}

/// A span with values, which holds at least one element and counts upward.
#[derive(Clone, Copy)]
pub(super) struct Progression {
    pub least: i64,
    pub greatest: i64,
    pub step: i64,
}

pub(super) fn evaluate(value: &Value, values: &Values) -> Option<i64> {
    value.evaluate(&|variable| values.get(variable).copied())
}

fn course(span: &Span, values: &Values) -> Option<Course> {
    let [start, last, step] = span.parts().map(|part| evaluate(part, values));
    let (start, step) = (start?, step?);
    Some(Course { start, step, count: Op::FloorDiv.apply(last?.checked_sub(start)?, step)?.checked_add(1)? })
}

impl Progression {
    pub fn of(span: &Span, values: &Values) -> Option<Self> {
        let Course { start, step, count } = course(span, values).filter(|it| it.count > 0)?;
        let end = start + (count - 1) * step;
        Some(Self { least: start.min(end), greatest: start.max(end), step: step.checked_abs()? })
    }

    /// An element of both, if one comes soon.
    pub fn common(self, other: Self) -> Option<i64> {
        let (least, greatest) = (self.least.max(other.least), self.greatest.min(other.greatest));
        let holds = |of: Self, value: i64| value.checked_sub(of.least).is_some_and(|offset| offset % of.step == 0);
        (least..=greatest).take(64).find(|&value| holds(self, value) && holds(other, value))
    }
}

/// The frames below `outer` down to `inner`, outermost first.
pub(super) fn frames_between(trace: &Trace, outer: FrameId, inner: FrameId) -> Vec<FrameId> {
    let decides = |&frame: &FrameId| {
        matches!(trace.frames[frame].kind, FrameKind::Counts(_) | FrameKind::Holds(..) | FrameKind::Unknown)
    };
    let mut frames: Vec<_> = trace.outward(inner).take_while(|&frame| frame != outer).filter(decides).collect();
    frames.reverse();
    frames
}

/// The variables that ranges and conditions depend on.
pub(super) fn variables_of(trace: &Trace, frames: &[FrameId]) -> BTreeSet<VarId> {
    let mut found = BTreeSet::new();
    for &frame in frames {
        let values = match &trace.frames[frame].kind {
            FrameKind::Counts(counter) => trace.counter(*counter).map_or(Vec::new(), |span| span.parts().into()),
            FrameKind::Holds(value, _) => vec![value],
            _ => Vec::new(),
        };
        values.into_iter().for_each(|value| value.for_each_variable(&mut |&variable| _ = found.insert(variable)));
    }
    found
}

/// Values for those of the variables that are free, or opaque and older than `first_changing`.
///
/// Any two are in each order in some sample, and each is once larger than a product of others. So what holds in all
/// samples does not rest on a relation between sizes that the caller keeps.
pub(super) fn samples(trace: &Trace, variables: &BTreeSet<VarId>, first_changing: VarId) -> Vec<Values> {
    let is_fixed = |&variable: &VarId| match trace.variables[variable].kind {
        VariableKind::Free { .. } => true,
        VariableKind::Opaque => variable < first_changing,
        VariableKind::Counter { .. } => false,
    };
    let fixed: Vec<VarId> = variables.iter().copied().filter(is_fixed).collect();
    if fixed.len() > MOST_SYMBOLS {
        return Vec::new();
    }
    let count = fixed.len() as i64;
    let sample = |value: &dyn Fn(i64) -> i64| fixed.iter().copied().zip((0..).map(value)).collect();
    let mut all: Vec<Values> = vec![sample(&|at| SMALL + 3 * at), sample(&|at| SMALL + 3 * (count - 1 - at))];
    all.extend([sample(&|_| 8), sample(&|_| LARGE)]);
    all.extend((0..count).map(|large| sample(&|at| if at == large { LARGE } else { SMALL + at })));
    all.dedup();
    all
}

/// Whether a frame runs for some sizes, if unknown conditions go its way.
pub(super) fn may_run(trace: &Trace, frame: FrameId) -> bool {
    let frames = frames_between(trace, 0, frame);
    let pick = |_| Pick::Some { count: 2, apart: 0 };
    let search = Search { trace, pick: &pick, trusted_depth: usize::MAX, ignores_guards: false };
    samples(trace, &variables_of(trace, &frames), 0).iter().any(|sample| !search.points(&frames, sample, 1).is_empty())
}

impl Search<'_> {
    /// Up to `most` sets of values with which all the frames run.
    pub fn points(&self, frames: &[FrameId], start: &Values, most: usize) -> Vec<Values> {
        let mut found = Vec::new();
        let mut pending = vec![(0, start.clone())];
        for _ in 0..MOST_STEPS {
            let Some((at, values)) = pending.pop().filter(|_| found.len() < most && frames.len() <= MOST_FRAMES) else {
                break;
            };
            let Some(frame) = frames.get(at).map(|&frame| &self.trace.frames[frame]) else {
                found.push(values);
                continue;
            };
            let is_trusted = frame.depth <= self.trusted_depth;
            let passes = match &frame.kind {
                FrameKind::Holds(value, _)
                    if self.ignores_guards && value.any_variable(|&it| self.trace.counter(it).is_some()) =>
                {
                    true
                }
                FrameKind::Holds(value, _) => evaluate(value, &values).map_or(is_trusted, |value| value != 0),
                FrameKind::Counts(counter) => match self.trace.counter(*counter).and_then(|span| course(span, &values))
                {
                    Some(course) => {
                        for position in positions((self.pick)(*counter), &values, course).into_iter().rev() {
                            let mut values = values.clone();
                            values.insert(*counter, course.start + position * course.step);
                            pending.push((at + 1, values));
                        }
                        false
                    }
                    None => is_trusted,
                },
                _ => is_trusted,
            };
            pending.extend(passes.then_some((at + 1, values)));
        }
        found
    }
}

fn positions(pick: Pick, values: &Values, Course { start, step, count }: Course) -> BTreeSet<i64> {
    let wanted: Vec<i64> = match pick {
        Pick::First => vec![0],
        Pick::At(value) => {
            let distance = evaluate(value, values).and_then(|value| value.checked_sub(start));
            Vec::from_iter(distance.filter(|it| it.checked_rem(step) == Some(0)).map(|it| it / step))
        }
        Pick::Some { count: first, apart } => {
            (0..first).chain([count.saturating_sub(1), apart.checked_div(step).unwrap_or(0).saturating_abs()]).collect()
        }
    };
    wanted.into_iter().filter(|position| (0..count).contains(position)).collect()
}
