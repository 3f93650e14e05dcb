//! Reads of temporaries that hold no value yet.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sdfg_ir::{Device, Diagnostic, Lifetime, Storage, rule};

use super::extremes::{End, extremes};
use super::trace::{Action, Actor, DataId, Elements, FrameId, FrameKind, Touch, Trace, Value};
use super::witness::{may_run, variables_of};

rule! {
    /// A transient is read, or accumulated into, before anything has written it.
    ///
    /// A transient starts with whatever its memory held. Write it first, or put `@setzero` on its first access node. A
    /// read that lies outside all that was written, such as the edge of a stencil's result, is reported too, unless it only copies.
    /// Data that lives on from call to call is not, nor is on-chip memory of an FPGA.
    UNWRITTEN_READ = "unwritten-read", Warning
}

/// A read is compared with each of them.
const MOST_WRITES: usize = 32;

/// `faulty` data has been reported for a mistake that may be the cause.
pub(super) fn check(trace: &Trace, faulty: &FxHashSet<DataId>, found: &mut Vec<Diagnostic>) {
    let mut ends = vec![0; trace.frames.len()];
    let mut groups = BTreeMap::<&DataId, Vec<(usize, &Touch, &Elements)>>::new();
    for (position, touch) in trace.touches.iter().enumerate() {
        ends[touch.frame] = position;
        let is_temporary = |root: &&Elements| {
            // A delay line on an FPGA is read before it has filled.
            let is_on_chip =
                root.data.storage.owner() == Some(Device::Fpga) && root.data.storage != Storage::FpgaGlobal;
            !is_on_chip
                && root.data.transient
                && matches!(root.data.lifetime, Lifetime::Scope | Lifetime::State | Lifetime::Graph)
        };
        if let Some(root) = touch.root.as_ref().filter(is_temporary) {
            groups.entry(&root.id).or_default().push((position, touch, root));
        }
    }
    for (id, frame) in trace.frames.iter().enumerate().rev() {
        ends[frame.parent] = ends[frame.parent].max(ends[id]);
    }
    groups.retain(|id, _| !faulty.contains(*id) && !trace.escaped.contains(*id) && !trace.incomplete.contains(&id.0));
    for touches in groups.into_values() {
        let writes: Vec<_> = touches.iter().filter(|(_, touch, _)| touch.action == Action::Write).collect();
        let mut reads = touches.iter().filter(|(_, touch, _)| touch.action != Action::Write && touch.is_certain);
        found.extend(reads.find_map(|&(position, read, root)| {
            let horizon = loop_that_may_skip(trace, read).map_or(position, |frame| ends[frame] + 1);
            let earlier = &writes[..writes.partition_point(|(at, ..)| *at < horizon)];
            match earlier {
                [] => before_any_write(trace, read, root, writes.first().map(|(_, write, _)| *write)),
                _ if earlier.len() > MOST_WRITES || only_copies(read) => None,
                _ => outside_writes(
                    trace,
                    read,
                    root,
                    &earlier.iter().map(|(_, write, root)| (*write, *root)).collect::<Vec<_>>(),
                ),
            }
        }));
    }
}

fn only_copies(read: &Touch) -> bool {
    read.actor.is_some_and(|Actor { state, node, .. }| {
        state.node(node).access().is_some() || state.node(node).scope().is_some()
    })
}

/// The outermost loop whose first iteration may not run the touch, so that later writes in it can come first.
fn loop_that_may_skip(trace: &Trace, touch: &Touch) -> Option<FrameId> {
    let may_skip = |frame: FrameId| match &trace.frames[frame].kind {
        FrameKind::Holds(..) | FrameKind::Unknown => true,
        FrameKind::Counts(_) => variables_of(trace, &[frame]).into_iter().any(|variable| !trace.is_free(variable)),
        _ => false,
    };
    let may_be_empty = touch
        .own
        .spans
        .iter()
        .any(|span| span.as_ref().is_some_and(|it| (&it.last - &it.start).any_variable(|&it| !trace.is_free(it))));
    let outside = trace.outward(touch.frame).skip_while(|&frame| !may_be_empty && !may_skip(frame));
    outside.filter(|&frame| matches!(trace.frames[frame].kind, FrameKind::Repeats)).last()
}

fn finding(read: &Touch, root: &Elements, message: String) -> Diagnostic {
    Diagnostic::new(&UNWRITTEN_READ, read.place.clone(), message)
        .label(root.data.origin, "a transient starts without a value")
}

fn verb(read: &Touch) -> &'static str {
    if read.action == Action::Accumulate { "accumulated into" } else { "read" }
}

fn before_any_write(trace: &Trace, read: &Touch, root: &Elements, later: Option<&Touch>) -> Option<Diagnostic> {
    let name = &root.id.1;
    may_run(trace, read.frame).then(|| match later {
        Some(write) => finding(read, root, format!("`{name}` is {} before anything writes it", verb(read)))
            .label(write.place.clone(), "its first write comes later")
            .help(format!("give `{name}` a value first")),
        None => finding(read, root, format!("`{name}` is {}, but nothing gives it a value", verb(read)))
            .help(format!("give `{name}` a value first")),
    })
}

fn outside_writes(trace: &Trace, read: &Touch, root: &Elements, writes: &[(&Touch, &Elements)]) -> Option<Diagnostic> {
    let mut sides = (0..root.spans.len()).flat_map(|dimension| [End::Least, End::Greatest].map(|end| (dimension, end)));
    sides.find_map(|(dimension, end)| {
        let span = root.spans[dimension]
            .as_ref()
            .filter(|_| !root.layout.extents[dimension].as_ref().is_some_and(|it| it.is(1)))?;
        let limit = |(_, written): &(&Touch, &Elements)| {
            let extreme = extremes(trace, written.spans[dimension].as_ref()?, end, 0).pop()?;
            (extreme.is_bound && !extreme.value.any_variable(|&it| !trace.is_free(it))).then_some(extreme.value)
        };
        let limits: Vec<Value> = writes.iter().map(limit).collect::<Option<_>>()?;
        let extreme = extremes(trace, span, end, read.frame).into_iter().find(|it| {
            limits.iter().all(|limit| trace.is_never_negative(&(end.excess(&it.value, limit) - 1), 1))
                && it.is_reached(trace, read.frame, &root.spans)
        })?;
        let offset = root.layout.offsets[dimension].as_ref()?;
        let index = |at: usize| if at == dimension { trace.show(&(&extreme.value - offset)) } else { ":".into() };
        let element = format!("{}[{}]", root.id.1, (0..root.spans.len()).map(index).collect::<Vec<_>>().join(", "));
        let message = format!("`{element}` is {}{}, but nothing has written it", verb(read), extreme.iteration(trace));
        let verb = if end == End::Least { "starts" } else { "ends" };
        let reach = format!("this write {verb} at `{}`", trace.show(&(&limits[0] - offset)));
        Some(
            finding(read, root, message)
                .label(writes[0].0.place.clone(), reach)
                .help("write those elements too, or read fewer"),
        )
    })
}
