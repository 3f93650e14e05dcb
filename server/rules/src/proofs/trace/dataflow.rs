//! Follows the scopes, copies and nested graphs of a state.

use rustc_hash::FxHashMap;
use sdfg_analysis::names;
use sdfg_ir::{
    Binding, EdgeId, Location, Name, Nested, NodeId, NodeKind, Operation, Part, Schedule, Scope, ScopeKind, Storage,
};

use super::aliases::{Alias, Depths};
use super::builder::{Builder, Names};
use super::{Action, Actor, Elements, FrameId, FrameKind, Span, Touch, Value};
use crate::context::InState;
use crate::side::{Side, edges_at, gives_bound};

/// Data at the far end of an edge's path.
#[derive(Clone)]
pub(super) struct Operand<'a> {
    pub elements: Elements<'a>,
    pub alias: Option<Alias<'a>>,
    pub action: Action,
    pub place: Location,
    pub is_dynamic: bool,
    pub actor: Option<Actor<'a>>,
}

struct Within<'a> {
    state: InState<'a>,
    depths: Depths,
}

fn runs_at_once(schedule: &Schedule) -> bool {
    use Schedule::*;
    matches!(schedule, CpuMulticore | GpuDevice | GpuThreadBlock | GpuThreadBlockDynamic)
}

impl<'a> Builder<'a> {
    pub fn state(&mut self, state: InState<'a>, frame: FrameId) {
        if !state.has_sound_scopes {
            self.trace.incomplete.insert(self.names.at.id);
            let named = state.nodes().filter_map(|(id, _)| state.data_at(id));
            return named.for_each(|(name, _)| self.escape(name));
        }
        self.members(&mut Within { state, depths: Depths::default() }, None, frame);
    }

    fn members(&mut self, within: &mut Within<'a>, scope: Option<NodeId>, frame: FrameId) {
        let (state, members) = (within.state, self.frame(frame, FrameKind::Members));
        within.depths.insert(scope, self.trace.frames[members].depth);
        for &id in state.scopes.children(scope) {
            let node = state.node(id);
            if node.access().is_some() {
                self.copies_at(within, id, members);
                continue;
            }
            let end = state.scopes.exit(id).unwrap_or(id);
            let frame = self.frame(members, FrameKind::Member { state, begin: id, end, origin: node.origin });
            match &node.kind {
                NodeKind::Entry(scope) => self.scope(within, id, scope, frame),
                NodeKind::Tasklet(tasklet) => {
                    let operands = self.operands(within, id);
                    self.tasklet(node, tasklet, operands, frame);
                }
                NodeKind::Nested(nested) => self.nested(within, id, nested, frame),
                NodeKind::Library(library) if library.operation != Operation::Other => {
                    for (_, operand) in self.operands(within, id) {
                        self.touch(&operand, operand.elements.spans.clone(), !operand.is_dynamic, frame);
                    }
                }
                _ => self.operands(within, id).iter().for_each(|(_, operand)| self.touch_somehow(operand, frame)),
            }
        }
    }

    fn scope(&mut self, within: &mut Within<'a>, id: NodeId, scope: &'a Scope, outer: FrameId) {
        let (state, mark) = (within.state, self.names.mark());
        let node = state.node(id);
        for edge in state.state.in_edges(id).into_iter().filter(|&edge| gives_bound(&state.state.flow[edge])) {
            if let Some(operand) = self.operand(within, edge, Side::Input) {
                self.touch(&operand, operand.elements.spans.clone(), true, outer);
            }
        }
        names::of_scope(node, scope).iter().for_each(|name| self.forget(name));
        let (mut frame, mut parallel) = (self.frame(outer, FrameKind::Repeats), None);
        if matches!(scope.kind, ScopeKind::Map) && scope.parameters.len() == scope.ranges.rank() {
            let schedule = self.names.at.facts.schedule(state.block, id).value;
            if runs_at_once(&schedule) {
                let counters = scope.parameters.len();
                let kind = FrameKind::Parallel { origin: node.origin, schedule, counters, variables_end: 0 };
                frame = self.frame(frame, kind);
                parallel = Some(frame);
            }
            for (name, range) in scope.parameters.iter().zip(&scope.ranges.0) {
                let counts_up = |span: &Span| span.step.as_constant().is_none_or(|step| step > 0);
                frame =
                    self.counting(frame, name, self.names.span(range).filter(counts_up), node.origin.part(Part::Range));
            }
        } else {
            frame = self.frame(frame, FrameKind::Unknown);
        }
        self.members(within, Some(id), frame);
        if let Some(map) = parallel
            && let FrameKind::Parallel { variables_end, .. } = &mut self.trace.frames[map].kind
        {
            *variables_end = self.trace.variables.len();
        }
        for edge in state.scopes.edges_through(state.state, id) {
            let (source, destination) = state.paths.ends(state.state, edge);
            if state.data_at(source).and(state.data_at(destination)).is_some() {
                let members = self.frame(frame, FrameKind::Members);
                self.copy(within, edge, members);
            }
        }
        self.names.undo(mark);
    }

    fn nested(&mut self, within: &Within<'a>, id: NodeId, nested: &'a Nested, frame: FrameId) {
        // A second node with the same graph finds it gone, which ends any recursion.
        let Some(inner) = self.graphs.remove(&nested.graph).filter(|it| it.id != it.program.root) else {
            return self.operands(within, id).iter().for_each(|(_, operand)| self.touch_somehow(operand, frame));
        };
        let mut values = FxHashMap::default();
        for (name, expr) in &nested.symbol_mapping {
            values.insert(name.clone(), self.or_opaque(name, self.names.value(expr)));
            self.control_reads(expr, &within.state.node(id).origin.part(Part::SymbolMapping(name.clone())), frame);
        }
        let mut names = Names::new(inner, self.trace.frames[frame].depth, values);
        names.bound.extend(within.state.connected(id).map(|(_, connector, _)| (connector.clone(), None)));
        let mut seen = FxHashMap::<&Name, Elements>::default();
        for (connector, mut operand) in self.operands(within, id) {
            let data = connector.and_then(|name| inner.graph.data.get_key_value(name));
            let Some((name, data)) = data.filter(|(_, data)| !data.transient) else {
                self.touch_somehow(&operand, frame);
                continue;
            };
            let is_element = data.is_scalar() && !operand.elements.data.is_scalar();
            if nested.binding == Binding::Whole && !is_element {
                operand.elements = self.all_elements(&operand.elements.id.1).unwrap_or(operand.elements);
            }
            // One inner name for two outer places is neither.
            let other = seen.insert(name, operand.elements.clone());
            if let Some(other) = other.filter(|it| it.id != operand.elements.id || it.spans != operand.elements.spans) {
                self.escape(&other.id.1);
                self.escape(&operand.elements.id.1);
                operand.elements.spans.fill(None);
            }
            let alias = operand.alias.map(|alias| alias.narrowed((&operand.elements, &self.names), (data, &names)));
            names.bound.insert(name.clone(), alias);
        }
        let outer = std::mem::replace(&mut self.names, names);
        self.graph(frame);
        self.names = outer;
        if self.trace.incomplete.contains(&inner.id) {
            seen.into_values().for_each(|elements| self.escape(&elements.id.1));
            self.trace.incomplete.insert(self.names.at.id);
        }
    }

    /// The copies that end at an access node, and those that leave the scope from it.
    fn copies_at(&mut self, within: &Within<'a>, id: NodeId, members: FrameId) {
        let state = within.state;
        let is_exit = |node| matches!(state.node(node).kind, NodeKind::Exit { .. });
        let arriving = state.state.in_edges(id).into_iter().filter(|&edge| !is_exit(state.state.source(edge)));
        let leaving = state.state.out_edges(id).into_iter().filter(|&edge| is_exit(state.state.destination(edge)));
        if state.node(id).access().is_some_and(|access| access.set_zero) || state.data_at(id).is_none() {
            match state.data_at(id) {
                Some((name, _)) => self.escape(name),
                None => drop(self.trace.incomplete.insert(self.names.at.id)),
            }
        }
        for edge in arriving.chain(leaving) {
            let (source, destination) = state.paths.ends(state.state, edge);
            let (Some((from, _)), Some((to, _))) = (state.data_at(source), state.data_at(destination)) else {
                continue;
            };
            let (last, memlet) = (&state.state.flow[state.paths.last(edge)], &state.state.flow[edge].memlet);
            let views = |node| {
                state.data_at(node).is_some_and(|(_, data)| data.is_view())
                    && state
                        .paths
                        .view_edge(state.state, node)
                        .is_none_or(|it| state.paths.ends(state.state, it) == (source, destination))
            };
            if last.destination_connector.as_deref() == Some("set") {
                self.escape_at(within, source);
            } else if memlet.data.is_some()
                && !views(source)
                && !views(destination)
                && (from != to || memlet.other_subset.is_some())
            {
                self.copy(within, edge, members);
            }
        }
    }

    fn copy(&mut self, within: &Within<'a>, edge: EdgeId, members: FrameId) {
        let state = within.state;
        let (begin, end) = (state.state.source(edge), state.state.destination(edge));
        let frame = self.frame(members, FrameKind::Member { state, begin, end, origin: state.state.flow[edge].origin });
        let sides = Side::BOTH.map(|side| self.operand(within, edge, side));
        let count = |spans: &[Option<Span>]| -> Option<Value> {
            spans.iter().map(|span| span.as_ref().map(|it| Value::count(&it.start, &it.last, &it.step))).product()
        };
        let moved = sides.iter().flatten().find_map(|side| count(&side.elements.spans));
        // What a stream gives is not known.
        let is_certain = sides.iter().all(|side| side.as_ref().is_some_and(|side| !side.is_dynamic));
        for side in sides.iter().flatten() {
            let mut spans = side.elements.spans.clone();
            if spans.iter().all(Option::is_none) && state.state.flow[edge].memlet.other_subset.is_none() {
                let whole = self.all_elements(&side.elements.id.1).map(|whole| whole.spans);
                spans = whole.filter(|whole| moved.is_some() && count(whole) == moved).unwrap_or(spans);
            }
            self.touch(side, spans, is_certain, frame);
        }
    }

    /// Inputs first, each with its connector.
    fn operands(&mut self, within: &Within<'a>, id: NodeId) -> Vec<(Option<&'a Name>, Operand<'a>)> {
        let state = within.state.state;
        let operand =
            |(edge, side): (EdgeId, Side)| Some((side.connector(&state.flow[edge]), self.operand(within, edge, side)?));
        edges_at(state, id).filter_map(operand).collect()
    }

    /// The data that an input comes from, or that an output goes to.
    fn operand(&mut self, within: &Within<'a>, id: EdgeId, side: Side) -> Option<Operand<'a>> {
        let is_source = side == Side::Input;
        let (state, edge) = (within.state, &within.state.state.flow[id]);
        let (memlet, named) = (&edge.memlet, edge.memlet.data.as_ref()?);
        let (source, destination) = state.paths.ends(state.state, id);
        let (far, near) = if is_source { (source, destination) } else { (destination, source) };
        let Some((name, _)) = state.data_at(far) else {
            self.escape(named);
            return None;
        };
        let is_own = match state.data_at(near) {
            Some((other, _)) if other == name => memlet.data_is_source.unwrap_or(true) == is_source,
            _ => named == name,
        };
        let (subset, part) =
            if is_own { (&memlet.subset, Part::Subset) } else { (&memlet.other_subset, Part::OtherSubset) };
        let elements = self.elements(name, subset.as_ref())?;
        let outermost = if is_source { state.paths.first(id) } else { state.paths.last(id) };
        let is_per_thread = elements.data.storage == Storage::CpuThreadLocal;
        let mut alias = self.alias_at(&state, far, &within.depths);
        if let Some(alias) = &mut alias {
            alias.paths.push((state.block, outermost));
            alias.accumulates |=
                !is_source && [id, outermost].iter().any(|&it| state.state.flow[it].memlet.wcr.is_some());
            alias.home = if is_per_thread { usize::MAX } else { alias.home };
        }
        let action = if is_source { Action::Read } else { Action::Write };
        let node = if is_source { state.state.destination(id) } else { state.state.source(id) };
        let (place, actor) = (edge.origin.part(part), Some(Actor { state, node, edge: id }));
        Some(Operand { elements, alias, action, place, is_dynamic: memlet.dynamic, actor })
    }

    pub fn touch(&mut self, operand: &Operand<'a>, spans: Vec<Option<Span>>, is_certain: bool, frame: FrameId) {
        let alias = operand.alias.as_ref();
        let has_wcr = operand.actor.is_some_and(|actor| actor.memlet().wcr.is_some());
        let accumulates = operand.action == Action::Write && has_wcr;
        self.trace.touches.push(Touch {
            action: if accumulates { Action::Accumulate } else { operand.action },
            frame,
            place: operand.place.clone(),
            root: alias.map(|alias| alias.elements(&spans)),
            own: operand.elements.with(spans),
            home: alias.map_or(0, |alias| alias.home),
            paths: alias.map_or_else(Vec::new, |alias| alias.paths.clone()),
            is_certain,
            is_resolved: operand.action == Action::Write && alias.is_some_and(|alias| alias.accumulates),
            actor: operand.actor,
        });
    }

    /// Code that gets a pointer may read or write anything behind it.
    pub fn touch_somehow(&mut self, operand: &Operand<'a>, frame: FrameId) {
        self.touch(operand, vec![None; operand.elements.spans.len()], false, frame);
        self.trace.escaped.extend(operand.alias.as_ref().map(|alias| alias.elements(&[]).id));
    }

    fn escape_at(&mut self, within: &Within<'a>, access: NodeId) {
        let alias = self.alias_at(&within.state, access, &within.depths);
        self.trace.escaped.extend(alias.map(|alias| alias.elements(&[]).id));
    }

    pub fn escape(&mut self, name: &Name) {
        let alias = self.alias_of_name(name, 0);
        self.trace.escaped.extend(alias.map(|alias| alias.elements(&[]).id));
    }
}
