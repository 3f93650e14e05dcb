//! Accesses to one element that nothing orders.

mod accumulate;
mod collision;
mod order;
mod uniform;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sdfg_ir::{Diagnostic, Part, rule};

use super::trace::{Action, DataId, FrameId, FrameKind, Touch, Trace};
use collision::Collision;
use order::Order;
use uniform::{Reads, stores_one_value};

rule! {
    /// Two iterations of a parallel map use the same element, and one of them writes it.
    ///
    /// The result then changes from run to run. The message names two such iterations. Accumulate with `+=` or another
    /// conflict resolution, write to other data than is read, or use a loop if the order matters.
    ///
    /// Iterations that all store the same value are not reported, nor are indices that depend on data, nor maps that
    /// run in sequence.
    WRITE_CONFLICT = "write-conflict", Warning
}

rule! {
    /// Two nodes of a state use the same element, one of them writes it, and no path leads from either to the other.
    ///
    /// Only edges order a state. The result rests on the order that a code generator happens to pick, and on a GPU the
    /// two may run at once. Add an edge without a memlet, or move one node to another state.
    UNORDERED_ACCESS = "unordered-access", Warning
}

/// Of one container in one map or scope, which keeps the check linear.
const MOST_PAIRS: usize = 512;

/// A touch, with the frame directly below that of its group.
type Entry<'t> = (&'t Touch<'t>, FrameId);

/// Gives the data that was reported.
pub(super) fn check<'t>(trace: &'t Trace<'t>, found: &mut Vec<Diagnostic>) -> FxHashSet<DataId> {
    let mut groups = BTreeMap::<(FrameId, &DataId), Vec<Entry>>::new();
    for touch in trace.touches.iter().filter(|touch| touch.is_certain) {
        let Some(root) = touch.root.as_ref().filter(|root| root.spans.iter().all(Option::is_some)) else { continue };
        let mut below = touch.frame;
        for id in trace.outward(touch.frame).take_while(|&id| id != 0) {
            let frame = &trace.frames[id];
            let is_shared = match frame.kind {
                FrameKind::Parallel { .. } => frame.depth > touch.home,
                FrameKind::Members => frame.depth >= touch.home,
                _ => false,
            };
            if is_shared {
                groups.entry((id, &root.id)).or_default().push((touch, below));
            }
            below = id;
        }
    }
    let (mut faulty, mut reported, mut order) = (FxHashSet::default(), FxHashSet::default(), Order::default());
    let inputs = Reads::default();
    for ((frame, data), entries) in groups {
        let writes = entries.iter().enumerate().filter(|(_, (touch, _))| touch.action != Action::Read);
        let pairs = writes.filter(|(_, (write, _))| !reported.contains(&write.place)).flat_map(|(at, write)| {
            let reads = entries.iter().filter(|(other, _)| other.action == Action::Read);
            reads
                .chain(entries[at..].iter().filter(|(other, _)| other.action != Action::Read))
                .map(move |other| (*write, *other))
        });
        let mut pairs = pairs.take(MOST_PAIRS).filter(|(a, b)| !a.0.is_resolved || !b.0.is_resolved);
        let conflict = pairs.find_map(|(write, other)| match trace.frames[frame].kind {
            FrameKind::Members => unordered(trace, frame, write, other, &mut order),
            _ => between_iterations(trace, frame, write.0, other.0, &inputs),
        });
        if let Some(diagnostic) = conflict.filter(|it| reported.insert(it.location.clone())) {
            faulty.insert(data.clone());
            found.push(diagnostic);
        }
    }
    faulty
}

fn verb(touch: &Touch) -> &'static str {
    match touch.action {
        Action::Read => "reads",
        Action::Write => "writes",
        Action::Accumulate => "accumulates into",
    }
}

fn between_iterations(trace: &Trace, map: FrameId, write: &Touch, other: &Touch, reads: &Reads) -> Option<Diagnostic> {
    let FrameKind::Parallel { origin, schedule, .. } = &trace.frames[map].kind else { return None };
    let Collision { element, iterations: [first, second], sizes } =
        collision::between_iterations(trace, map, write, other)?;
    if std::ptr::eq(write, other) && stores_one_value(trace, map, write, reads) {
        return None;
    }
    let message = match write.action == other.action {
        true => format!("the iterations `{first}` and `{second}` both write `{element}`{sizes}"),
        false => {
            format!("the iteration `{first}` {} `{element}`, which `{second}` {}{sizes}", verb(write), verb(other))
        }
    };
    let mut diagnostic = Diagnostic::new(&WRITE_CONFLICT, write.place.clone(), message);
    if write.place != other.place {
        diagnostic = diagnostic.label(other.place.clone(), format!("the other iteration {} it here", verb(other)));
    }
    diagnostic = diagnostic.label(origin.part(Part::Schedule), format!("the iterations run at once, as `{schedule}`"));
    Some(match accumulate::fix(trace, map, write) {
        Some(fix) => diagnostic.help("write with conflict resolution, as `+=` does").fix(fix),
        None => diagnostic.help("let each iteration write elements of its own, or use a loop if the order matters"),
    })
}

fn unordered(trace: &Trace, members: FrameId, write: Entry, other: Entry, order: &mut Order) -> Option<Diagnostic> {
    let member = |frame: FrameId| match trace.frames[frame].kind {
        FrameKind::Member { state, begin, end, origin } => Some((state, begin, end, origin)),
        _ => None,
    };
    let ((state, begin, end, _), (_, other_begin, other_end, origin)) = (member(write.1)?, member(other.1)?);
    if write.1 == other.1 || order.may_lead(&state, end, other_begin) || order.may_lead(&state, other_end, begin) {
        return None;
    }
    let Collision { element, sizes, .. } = collision::between_members(trace, members, write.0, other.0)?;
    if order.has_stream(&state) {
        return None;
    }
    let message = format!(
        "this {} `{element}` and another node {} it{sizes}, but nothing orders the two",
        verb(write.0),
        verb(other.0)
    );
    let place = if other.0.place == write.0.place { origin.into() } else { other.0.place.clone() };
    let diagnostic = Diagnostic::new(&UNORDERED_ACCESS, write.0.place.clone(), message);
    let help = "add an edge without a memlet from the one that must run first, or move one to another state";
    Some(diagnostic.label(place, format!("the other node {} it here", verb(other.0))).help(help))
}
