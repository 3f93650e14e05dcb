//! The floating-point transients that hold only whole numbers, which frontends put between `floor` and an integer.

use rustc_hash::FxHashSet;
use sdfg_analysis::{Types, names};
use sdfg_ir::{Name, NodeKind};

use super::indices::fraction;
use super::site::Site;
use crate::context::InGraph;

/// Those into which only tasklets write, and only integers or rounded numbers.
pub(super) fn whole_data<'a>(at: &InGraph<'a>) -> FxHashSet<&'a Name> {
    let (mut whole, mut other) = (FxHashSet::default(), FxHashSet::default());
    let types = Types::of_control(at.program, at.id);
    for (state, (id, node)) in at.states.iter().flat_map(|state| state.nodes().map(move |node| (state, node))) {
        match &node.kind {
            NodeKind::Tasklet(tasklet) if names::is_understood(&tasklet.code) => {
                let scope = types.in_scope(state.state, state.scopes, state.scopes.parent(id));
                let site = Site::of_tasklet(&scope, state, id, tasklet);
                for step in site.steps(&tasklet.code) {
                    let Some(written) = step.target.as_ref().and_then(|target| site.operand(target)) else { continue };
                    let is_plain = written.data.transient && written.edge.memlet.wcr.is_none();
                    let is_whole = step.value.prim().is_some() && fraction(&step.value).is_none();
                    if is_plain && is_whole { &mut whole } else { &mut other }.insert(written.name);
                }
            }
            NodeKind::Entry(_) | NodeKind::Exit { .. } => {}
            _ => {
                let ends = state.state.out_edges(id).into_iter().map(|edge| state.paths.ends(state.state, edge).1);
                other.extend(ends.filter_map(|end| Some(state.data_at(end)?.0)));
            }
        }
    }
    &whole - &other
}
