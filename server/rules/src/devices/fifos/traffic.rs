//! Counts the words that the processing elements of a kernel push and pop.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sdfg_analysis::Constants;
use sdfg_analysis::fpga::Site;
use sdfg_ir::poly::{Op, Poly};
use sdfg_ir::{
    BlockId, DType, EdgeId, Expr, Name, NameMap, Nested, NodeId, NodeKind, Origin, Scope, ScopeKind, Subset,
};

use crate::side::{Side, edges_at};

/// Past this many nodes, with those of unrolled maps counted for each iteration, nothing is said.
const MOST_VISITS: usize = 200_000;
const MOST_LEVELS: usize = 64;

/// `None` where it cannot be told.
type Count = Option<Poly<Name>>;

pub(super) struct Transfer {
    pub origin: Origin,
    pub index: Option<Vec<i64>>,
    /// An output pushes, and an input pops.
    pub side: Side,
    pub words: Count,
    pub element: usize,
    /// The hardware has it for certain. In the copies of an unrolled map, a branch or an empty loop may be folded away.
    pub is_there: bool,
}

/// A stream of the kernel, with the index of the FIFO if that is constant.
type Fifo = (Name, Option<Vec<i64>>);

/// A stream of the kernel, and where it is a single one, its index if that is known.
type OuterStream = (Name, Option<Option<Vec<i64>>>);

/// What the names mean at a node.
#[derive(Clone)]
struct Frame<'a> {
    site: Site<'a>,
    /// In the names of the kernel's graph, where any other name stands for itself.
    values: NameMap<Count>,
    /// In a nested graph, the kernel's stream for each of its own.
    streams: Option<NameMap<OuterStream>>,
    times: Count,
    level: usize,
}

struct Counter<'a> {
    constants: &'a Constants<'a>,
    found: BTreeMap<Name, Vec<Transfer>>,
    element: usize,
    is_replicated: bool,
    visits: usize,
}

/// `None` if the kernel is too large to count.
pub(super) fn of<'a>(site: Site<'a>, constants: &'a Constants<'a>) -> Option<BTreeMap<Name, Vec<Transfer>>> {
    let is_stream = |node: &sdfg_ir::Node| node.access().is_some_and(|it| is_stream(site, &it.data));
    site.state().flow.node_weights().find(|node| is_stream(node))?;
    let mut counter = Counter { constants, found: BTreeMap::new(), element: 0, is_replicated: false, visits: 0 };
    let frame = Frame { site, values: NameMap::default(), streams: None, times: Some(1.into()), level: 0 };
    for plan in site.partition(false).elements {
        counter.element += 1;
        counter.is_replicated = plan.replication.is_some();
        let Some(replication) = &plan.replication else {
            let own: FxHashSet<_> = plan.nodes.iter().filter(|node| !plan.inputs.contains(node)).copied().collect();
            plan.nodes.iter().try_for_each(|node| counter.node(&frame, *node, Some(&own)))?;
            continue;
        };
        for inner in counter.iterations(&frame, site.state().flow[replication.entry].scope()?)? {
            for part in &replication.parts {
                counter.element += 1;
                part.iter().try_for_each(|node| counter.node(&inner, *node, None))?;
            }
        }
    }
    Some(counter.found)
}

fn is_stream(site: Site, name: &str) -> bool {
    site.program[site.graph].data.get(name).is_some_and(|data| data.is_stream())
}

impl<'a> Counter<'a> {
    fn known(&self, frame: &Frame, poly: Count) -> Count {
        let mut is_known = true;
        let known = poly?.map(&mut |name| {
            let constant = || self.constants.value(frame.site.graph, &Expr::name(name.clone())).map(Poly::from);
            let own = || frame.streams.is_none().then(|| Poly::variable(name.clone()));
            let value = frame.values.get(name).cloned().unwrap_or_else(|| constant().or_else(own));
            is_known &= value.is_some();
            value.unwrap_or(0.into())
        });
        is_known.then_some(known)
    }

    fn value(&self, frame: &Frame, expr: &Expr) -> Count {
        self.known(frame, Poly::of_names(expr))
    }

    /// A frame for each iteration, if they are constant.
    fn iterations(&mut self, frame: &Frame<'a>, scope: &Scope) -> Option<Vec<Frame<'a>>> {
        let mut frames = vec![frame.clone()];
        for (name, range) in scope.parameters.iter().zip(&scope.ranges.0) {
            let [start, step, count] =
                [self.value(frame, &range.start), self.value(frame, &range.step), self.known(frame, range.count())];
            let (start, step, count) = (start?, step?, count?.as_constant()?.max(0));
            (frames.len().checked_mul(usize::try_from(count).ok()?)? < MOST_VISITS / 64).then_some(())?;
            let at = |(outer, at): (&Frame<'a>, i64)| {
                let mut inner = outer.clone();
                inner.values.insert(name.clone(), Some(step.clone() * at + &start));
                inner
            };
            frames = frames.iter().flat_map(|outer| (0..count).map(move |it| (outer, it))).map(at).collect();
        }
        Some(frames)
    }

    /// At the top of the kernel, `own` are the nodes into which the element copies.
    fn node(&mut self, frame: &Frame<'a>, id: NodeId, own: Option<&FxHashSet<NodeId>>) -> Option<()> {
        self.visits += 1;
        (self.visits < MOST_VISITS && frame.level < MOST_LEVELS).then_some(())?;
        let state = frame.site.state();
        let edges = edges_at(state, id);
        match &state.flow[id].kind {
            NodeKind::Entry(scope) => return self.scope(frame, id, scope),
            NodeKind::Nested(nested) => return self.nested(frame, id, nested, edges.collect()),
            NodeKind::Access(_) => {
                let is_entry = |node: NodeId| state.flow[node].scope().is_some();
                let is_here = |(edge, side): &(EdgeId, Side)| match (side, state.destination(*edge)) {
                    (Side::Output, next) => !is_entry(next) && own.is_none_or(|own| own.contains(&next)),
                    (Side::Input, _) => is_entry(state.source(*edge)),
                };
                edges.filter(is_here).for_each(|(edge, _)| self.copy(frame, edge));
            }
            NodeKind::Tasklet(_) if !frame.site.is_circuit(id) => edges.for_each(|(edge, side)| {
                let memlet = &state.flow[edge].memlet;
                let is_once = !memlet.dynamic && memlet.volume.as_ref().is_none_or(|it| it.as_int() == Some(1));
                self.through(frame, edge, side, is_once.then(|| 1.into()));
            }),
            NodeKind::Library(library) if library.class_name() == "Gearbox" => self.gearbox(frame, id, edges.collect()),
            _ => edges.for_each(|(edge, side)| self.through(frame, edge, side, None)),
        }
        Some(())
    }

    fn scope(&mut self, frame: &Frame<'a>, entry: NodeId, scope: &Scope) -> Option<()> {
        let (state, mut inner) = (frame.site.state(), Frame { level: frame.level + 1, ..frame.clone() });
        for edge in state.in_edges(entry) {
            let connector = state.flow[edge].destination_connector.as_ref();
            if let Some(name) = connector.filter(|name| !name.starts_with("IN_") || *name == "IN_stream") {
                self.through(frame, edge, Side::Input, (*name != "IN_stream").then(|| 1.into()));
                inner.values.insert(name.clone(), None);
            }
        }
        let is_map = matches!(scope.kind, ScopeKind::Map);
        let unrolled = (is_map && scope.unroll).then(|| self.iterations(&inner, scope)).flatten();
        let frames = unrolled.unwrap_or_else(|| {
            for (name, range) in scope.parameters.iter().zip(&scope.ranges.0) {
                let count = self.known(&inner, range.count()).filter(|it| is_map && it.is_never_negative(&|_| Some(1)));
                let only = self.value(&inner, &range.start).filter(|_| count.as_ref().is_some_and(|it| it.is(1)));
                inner.times = inner.times.take().zip(count).map(|(times, count)| times * count);
                inner.values.insert(name.clone(), only);
            }
            vec![inner]
        });
        let scopes = frame.site.facts.scopes(frame.site.block);
        for edge in scopes.edges_through(state, entry) {
            frames.iter().for_each(|inner| self.copy(inner, edge));
        }
        let members = scopes.children(Some(entry));
        frames.iter().try_for_each(|inner| members.iter().try_for_each(|member| self.node(inner, *member, None)))
    }

    fn nested(&mut self, frame: &Frame<'a>, id: NodeId, nested: &Nested, edges: Vec<(EdgeId, Side)>) -> Option<()> {
        let (site, graph) = (frame.site, &frame.site.program[nested.graph]);
        let mut streams = NameMap::default();
        for (edge, side) in edges {
            let ends = &site.state().flow[edge];
            let Some((name, data)) = side.connector(ends).and_then(|name| graph.data.get_key_value(name)) else {
                continue;
            };
            let Some((outer, index)) = self.fifo(frame, ends.memlet.data.as_ref(), ends.memlet.subset.as_ref()) else {
                continue;
            };
            let is_single = data.shape.iter().all(|extent| extent.as_int() == Some(1));
            let is_whole = ends.memlet.subset.iter().flat_map(|it| &it.0).all(|it| it.start.as_int() == Some(0));
            if data.is_scalar() {
                self.through(frame, edge, side, Some(1.into()));
            } else {
                streams.insert(name.clone(), (outer, (is_single || !is_whole).then(|| index.filter(|_| is_single))));
            }
        }
        let values =
            nested.symbol_mapping.iter().map(|(name, value)| (name.clone(), self.value(frame, value))).collect();
        let times = frame.times.clone().filter(|_| runs_each_state_once(site, nested));
        let inner = Frame { site, values, streams: Some(streams), times, level: frame.level + 1 };
        site.within(id).into_iter().try_for_each(|(site, node)| self.node(&Frame { site, ..inner.clone() }, node, None))
    }

    /// What a name stands for in the kernel.
    fn fifo(&self, frame: &Frame, name: Option<&Name>, subset: Option<&Subset>) -> Option<Fifo> {
        let name = name.filter(|name| is_stream(frame.site, name))?;
        let shape = &frame.site.data(name)?.shape;
        let own = if shape.iter().all(|extent| self.value(frame, extent).is_some_and(|it| it.is(1))) {
            Some(vec![0; shape.len()])
        } else {
            let index =
                |it: &sdfg_ir::Range| self.value(frame, &it.start)?.as_constant().filter(|_| it.start == it.last);
            subset.and_then(|subset| subset.0.iter().map(index).collect())
        };
        match &frame.streams {
            None => Some((name.clone(), own)),
            Some(streams) => streams.get(name).map(|(outer, index)| (outer.clone(), index.clone().unwrap_or(own))),
        }
    }

    fn note(&mut self, frame: &Frame, edge: EdgeId, fifo: Option<Fifo>, side: Side, words: Count) {
        let Some((name, index)) = fifo else { return };
        let (origin, words) =
            (frame.site.state().flow[edge].origin, frame.times.clone().zip(words).map(|(a, b)| a * b));
        let is_there = frame.times.as_ref().map_or(!self.is_replicated, |times| !times.is(0));
        let transfer = Transfer { origin, index, side, words, element: self.element, is_there };
        self.found.entry(name).or_default().push(transfer);
    }

    fn through(&mut self, frame: &Frame, edge: EdgeId, side: Side, words: Count) {
        let memlet = &frame.site.state().flow[edge].memlet;
        self.note(frame, edge, self.fifo(frame, memlet.data.as_ref(), memlet.subset.as_ref()), side, words);
    }

    fn width(&self, frame: &Frame, dtype: &DType) -> Count {
        match dtype {
            DType::Vector(lane, lanes) => Some(self.width(frame, lane)? * self.value(frame, lanes)?),
            _ => Some(1.into()),
        }
    }

    /// How many words of a stream hold as many numbers.
    fn words(&self, frame: &Frame, stream: &Name, numbers: Count) -> Count {
        Some(Poly::op(Op::TruncDiv, numbers?, self.width(frame, &frame.site.data(stream)?.dtype)?))
    }

    fn copy(&mut self, frame: &Frame, edge: EdgeId) {
        let (site, state) = (frame.site, frame.site.state());
        let (memlet, (source, destination)) =
            (&state.flow[edge].memlet, site.facts.paths(site.block).ends(state, edge));
        let [Some(from), Some(to)] = [source, destination].map(|node| state.flow[node].access().map(|it| &it.data))
        else {
            return;
        };
        let Some(named) = &memlet.data else { return };
        let subset = |name: &Name| if name == named { memlet.subset.as_ref() } else { memlet.other_subset.as_ref() };
        for (stream, other, side) in [(from, to, Side::Input), (to, from, Side::Output)] {
            let numbers = site.data(other).filter(|_| !is_stream(site, other)).and_then(|data| {
                let all = || data.shape.iter().map(|extent| self.value(frame, extent)).product();
                let count: Count = subset(other).map_or_else(all, |it| self.known(frame, it.element_count()));
                Some(count? * self.width(frame, &data.dtype)?)
            });
            let words = self.words(frame, stream, numbers);
            self.note(frame, edge, self.fifo(frame, Some(stream), subset(stream)), side, words);
        }
    }

    fn gearbox(&mut self, frame: &Frame, id: NodeId, edges: Vec<(EdgeId, Side)>) {
        let (site, state) = (frame.site, frame.site.state());
        let stream = |edge: EdgeId| state.flow[edge].memlet.data.as_ref();
        let widths = edges.iter().map(|(edge, _)| self.width(frame, &site.data(stream(*edge)?)?.dtype)?.as_constant());
        let size = state.flow[id].extras.iter().find(|(key, _)| key == "size").and_then(|(_, json)| {
            let dialect = sdfg_formats::python::Dialect::Symbolic;
            self.value(
                frame,
                &sdfg_formats::python::expression(json.trim_matches('"'), dialect, site.program.generation).value,
            )
        });
        let numbers = size.zip(widths.max().flatten()).map(|(size, widest)| size * widest);
        for (edge, side) in edges {
            let words = stream(edge).and_then(|name| self.words(frame, name, numbers.clone()));
            self.through(frame, edge, side, words);
        }
    }
}

/// Whether the nested graph is a plain chain of states.
fn runs_each_state_once(site: Site, nested: &Nested) -> bool {
    let body = &site.program[nested.graph].body;
    let next: BTreeMap<BlockId, BlockId> = body.transitions.iter().map(|it| (it.source, it.destination)).collect();
    let chain = std::iter::successors(body.start, |block| next.get(block).copied());
    body.blocks.iter().all(|block| site.program[*block].state().is_some())
        && body.transitions.iter().all(|it| it.condition.is_none() && it.assignments.is_empty())
        && next.len() == body.transitions.len()
        && chain.take(body.blocks.len() + 1).count() == body.blocks.len()
}
