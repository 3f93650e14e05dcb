//! Schedules against the scopes around them.

use sdfg_analysis::names::{self, Use};
use sdfg_ir::{Device, Diagnostic, Fix, Part, Schedule, Scope, ScopeKind, rule};

use super::fixes;
use super::place::{Place, explain_runner};
use crate::context::{InGraph, InState};
use crate::family::Family;

pub(crate) static FAMILY: Family = Family {
    title: "Nested schedules",
    rules: &[&MISPLACED_SCHEDULE, &NESTED_KERNEL, &IGNORED_SCHEDULE, &PIPELINE_BOUNDS],
    check,
};

rule! {
    /// A map that shares out the threads of a GPU kernel lies in no kernel.
    ///
    /// `GPU_ThreadBlock`, `GPU_ThreadBlock_Dynamic`, `GPU_Warp` and their like need a `GPU_Device` or `GPU_Persistent`
    /// map around them, in their own graph or in an outer one.
    MISPLACED_SCHEDULE = "misplaced-schedule", Error
}

rule! {
    /// A kernel lies within another kernel.
    ///
    /// Only the host launches kernels. So FPGA code holds no GPU kernel and no state whose `is_FPGA_kernel` is true,
    /// and GPU code no FPGA map and no `GPU_Persistent` map. A `GPU_Device` or `FPGA_Device` map in code of its own device
    /// is a part of that kernel.
    NESTED_KERNEL = "nested-kernel", Error
}

rule! {
    /// A map in a kernel has a schedule of another device, which has no effect there.
    ///
    /// The map runs as a plain loop on a GPU, and as any other map on an FPGA. It is often left over from the graph's
    /// form for the host.
    IGNORED_SCHEDULE = "ignored-schedule", Warning
}

rule! {
    /// The number of iterations of a pipeline cannot be worked out before it starts.
    ///
    /// A pipeline is one flat loop over all its ranges and phases. So none of them can be undefined (`?`) or depend on the
    /// pipeline's own counters. Nest maps for a range that does.
    PIPELINE_BOUNDS = "pipeline-bounds", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for state in at.states.iter().filter(|state| state.has_sound_scopes) {
        found.extend(kernel_state(at, state));
        for (id, scope) in state.nodes().filter_map(|(id, node)| Some((id, node.scope()?))) {
            let place = Place::of(at, state, id);
            found.extend(nesting(at, place, &scope.schedule).into_iter().chain(pipeline(at, place, scope)));
        }
    }
}

fn kernel_state(at: &InGraph, state: &InState) -> Option<Diagnostic> {
    state.state.location.get("is_FPGA_kernel").filter(|flag| flag.eq_ignore_ascii_case("true"))?;
    let runner = at.facts.graph_runner(at.id)?;
    let device = runner.device.filter(|&device| device != Device::Host)?;
    let location = at.program[state.block].origin.part(Part::Property("location".into()));
    let message = format!("this state is marked as a kernel, but its graph already runs on the {device}");
    let diagnostic = Diagnostic::new(&NESTED_KERNEL, location, message).help("remove `is_FPGA_kernel`");
    Some(explain_runner(diagnostic, at, None, runner))
}

fn nesting(at: &InGraph, place: Place, schedule: &Schedule) -> Option<Diagnostic> {
    let (runner, wanted, origin) = (place.runner(at)?, schedule.device()?, place.node(at).origin);
    let device = runner.device?;
    let is_kernel = schedule.launches_kernel();
    let own = if device == Device::Fpga { Schedule::FpgaDevice } else { Schedule::Sequential };
    let (rule, message, help, fix) = match device {
        Device::Host if wanted == Device::Host || is_kernel || *schedule == Schedule::GpuDefault => return None,
        Device::Host => (
            &MISPLACED_SCHEDULE,
            format!("a `{schedule}` map needs a GPU kernel around it, but lies in host code"),
            "make it `GPU_Device`, or put it in a map that is".to_owned(),
            fixes::schedule(origin, Schedule::GpuDevice),
        ),
        _ if is_kernel && (wanted != device || *schedule == Schedule::GpuPersistent) => (
            &NESTED_KERNEL,
            format!("a `{schedule}` map is a kernel, but this one lies in {device} code"),
            format!("move it out of the kernel, or make it `{own}`"),
            fixes::schedule(origin, own),
        ),
        _ if wanted == device => return None,
        _ => (
            &IGNORED_SCHEDULE,
            format!("the schedule `{schedule}` has no effect in {device} code"),
            format!("make it `{own}`, which is how it runs"),
            Fix { is_safe: true, ..fixes::schedule(origin, own) },
        ),
    };
    let diagnostic = Diagnostic::new(rule, origin.part(Part::Schedule), message).help(help).fix(fix);
    Some(explain_runner(diagnostic, at, Some(place), runner))
}

fn pipeline(at: &InGraph, place: Place, scope: &Scope) -> Option<Diagnostic> {
    let ScopeKind::Pipeline { init_size, drain_size, iterators } = &scope.kind else { return None };
    let phases = [("init_size", init_size), ("drain_size", drain_size)];
    let phases = phases.map(|(key, size)| (Part::Property(key.into()), size));
    scope.ranges.expressions().map(|expr| (Part::Range, expr)).chain(phases).find_map(|(part, expr)| {
        let mut cause = expr.has_undefined().then(|| "is undefined".to_owned());
        names::in_expr(expr, &mut |usage, name, _| {
            if usage == Use::Read && (scope.parameters.contains(name) || iterators.contains_key(name)) {
                cause = Some(format!("depends on its own counter `{name}`"));
            }
        });
        let message = format!("the length of this pipeline {}", cause?);
        let diagnostic = Diagnostic::new(&PIPELINE_BOUNDS, place.node(at).origin.part(part), message);
        Some(diagnostic.help("give it bounds that are known when it starts, or nest two maps"))
    })
}
