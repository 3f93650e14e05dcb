//! Maps, copies and nested graphs.

use sdfg_ir::*;

use super::count::{Count, TOO_INTRICATE, Tally};
use super::memory::SIZELESS;
use super::walk::{Counted, Jump, Walker, may_count};
use crate::ports::{Port, ports};

/// The readers do not limit how deep scopes nest.
const DEEPEST: usize = 256;
const DYNAMIC: &str = "a memlet is dynamic";

/// Where the writes of a node are combined with what their elements hold.
#[derive(Clone, Copy)]
pub enum Conflicts {
    ResolvedHere,
    /// In a nested graph, which counts that itself.
    ResolvedWithin,
}

impl<'a> Walker<'a> {
    /// One execution of the members of a scope, or of a state.
    pub fn scope(&mut self, block: BlockId, state: &'a State, entry: Option<NodeId>) -> Tally {
        let members = self.facts.scopes(block).children(entry).iter().map(|&id| {
            self.serial += 1;
            let node = &state.flow[id];
            match &node.kind {
                NodeKind::Access(_) => self.copies(block, state, id),
                NodeKind::Tasklet(tasklet) => self.tasklet(state, id, tasklet),
                NodeKind::Entry(scope) => {
                    self.part(node.origin, self.title(state, id, scope), |this| this.map(block, state, id, scope))
                }
                NodeKind::Library(library) => {
                    self.part(node.origin, library.class_name().into(), |this| this.library(state, id, library))
                }
                NodeKind::Nested(nested) => self.nested(block, state, id, nested),
                NodeKind::Exit { .. } => Tally::default(),
                NodeKind::Unknown(_) => Tally::unknown("a node is of an unknown type"),
            }
        });
        let tally = members.sum::<Tally>();
        if state.damaged { Tally::unknown("a part of the graph has a mistake") } else { tally }
    }

    /// It is listed before those within it.
    fn part(&mut self, origin: Origin, title: String, work: impl FnOnce(&mut Self) -> Tally) -> Tally {
        let position = self.parts.len();
        self.parts.push(Counted { origin, title, tally: Tally::default() });
        let tally = work(self);
        self.parts[position].tally = tally.clone();
        tally
    }

    fn map(&mut self, block: BlockId, state: &'a State, entry: NodeId, scope: &'a Scope) -> Tally {
        let (mut bounds, mut loads) = (Vec::new(), Tally::default());
        for (connector, read, data) in self.range_inputs(state, entry) {
            bounds.push((connector.clone(), self.names.get(&*read).cloned().unwrap_or_else(|| self.opaque(read))));
            loads.read = loads.read.plus(self.bytes(data, &Count::of(1)));
        }
        let body = self.with(bounds, |this| this.dimensions(block, state, entry, scope, 0));
        match scope.kind {
            ScopeKind::Consume { .. } => {
                body.map(|count| count.however_often("a stream decides how often a scope runs"))
            }
            ScopeKind::Pipeline { ref init_size, ref drain_size, .. }
                if init_size.as_int() != Some(0) || drain_size.as_int() != Some(0) =>
            {
                body.map(|count| count.clone().plus(count.however_often("a pipeline also fills and drains")))
            }
            _ => loads + body,
        }
    }

    /// The connectors that give values to a scope's ranges, each with the element that it reads.
    fn range_inputs(&self, state: &'a State, entry: NodeId) -> Vec<(&'a Name, String, &'a Data)> {
        let input = |edge: &'a Edge| {
            let connector = edge.destination_connector.as_ref().filter(|it| !it.starts_with("IN_"))?;
            let (name, data) = self.data_of(&edge.memlet)?;
            let subset = edge.memlet.subset.as_ref().filter(|_| !data.is_scalar());
            Some((connector, subset.map_or_else(|| name.to_string(), |subset| format!("{name}[{subset}]")), data))
        };
        state.in_edges(entry).into_iter().filter_map(|edge| input(&state.flow[edge])).collect()
    }

    /// `map i in 0:N, j in row[i]:row[i + 1]`.
    fn title(&self, state: &'a State, entry: NodeId, scope: &Scope) -> String {
        let keyword = match scope.kind {
            ScopeKind::Map => "map",
            ScopeKind::Pipeline { .. } => "pipeline",
            ScopeKind::Consume { .. } => "consume",
        };
        let inputs = self.range_inputs(state, entry);
        let ranges = scope.parameters.iter().zip(&scope.ranges.0).map(|(name, range)| {
            let [start, last, step] = [&range.start, &range.last, &range.step].map(|end| renamed(end, &inputs));
            format!("{name} in {}", Range { start, last, step, ..range.clone() })
        });
        format!("{keyword} {}", listed(ranges))
    }

    fn dimensions(&mut self, block: BlockId, state: &'a State, entry: NodeId, scope: &'a Scope, at: usize) -> Tally {
        if self.loops.depth() > DEEPEST {
            return Tally::unknown(TOO_INTRICATE);
        }
        match scope.parameters.get(at).zip(scope.ranges.0.get(at)) {
            Some((name, range)) => {
                self.repeat(name, &self.span(range), |this| this.dimensions(block, state, entry, scope, at + 1))
            }
            None if self.facts.scopes(block).depth(Some(entry)) > DEEPEST => Tally::unknown(TOO_INTRICATE),
            None => self.scope(block, state, Some(entry)),
        }
    }

    fn nested(&mut self, block: BlockId, state: &'a State, id: NodeId, nested: &'a Nested) -> Tally {
        if self.facts.caller(nested.graph).is_none_or(|caller| (caller.state, caller.node) != (block, id)) {
            return Tally::unknown("a graph holds itself");
        }
        let inner = &self.program[nested.graph];
        let mapped = nested.symbol_mapping.iter().map(|(name, value)| (name.clone(), self.value(value)));
        let passed = state.in_edges(id).into_iter().map(|edge| &state.flow[edge]).filter_map(|edge| {
            let name = edge.destination_connector.as_ref().filter(|it| !state.flow[id].outputs.contains_key(*it))?;
            Some((name.clone(), self.names.get(self.data_of(&edge.memlet)?.0)?.clone()))
        });
        let names = mapped.chain(passed).filter(|(name, _)| may_count(inner, name)).collect();
        // Within the graph, an element of an array is a scalar, whose uses count for nothing.
        let is_scalar = |name: Option<&Name>| name.and_then(|name| inner.data.get(name)).is_some_and(Data::is_scalar);
        let scalars = self.operands(state, id, Conflicts::ResolvedWithin, |name, memlet| {
            if is_scalar(name) { self.elements(memlet) } else { Count::default() }
        });
        let outer = (std::mem::replace(&mut self.names, names), self.id, self.jump);
        (self.id, self.jump) = (nested.graph, Jump::None);
        let tally = self.run();
        (self.names, self.id, self.jump) = outer;
        tally + scalars
    }

    /// What the edges of a node move. `elements` gives how many, by the connector and the memlet.
    pub fn operands(
        &self,
        state: &State,
        id: NodeId,
        conflicts: Conflicts,
        elements: impl Fn(Option<&Name>, &Memlet) -> Count,
    ) -> Tally {
        let moved = |Port { connector, memlet, is_input, .. }| {
            let ((_, data), count) = (self.data_of(memlet)?, elements(connector, memlet));
            Some(match conflicts {
                _ if is_input => Tally { read: self.bytes(data, &count), ..Tally::default() },
                Conflicts::ResolvedHere => self.written(data, memlet, &count),
                Conflicts::ResolvedWithin => Tally { written: self.bytes(data, &count), ..Tally::default() },
            })
        };
        ports(state, id).filter_map(moved).sum()
    }

    /// A write with conflict resolution is an operation too.
    pub fn written(&self, data: &Data, memlet: &Memlet, elements: &Count) -> Tally {
        let operations = memlet.wcr.as_ref().map_or_else(Count::default, |_| elements.clone());
        Tally { operations, read: Count::default(), written: self.bytes(data, elements) }
    }

    /// A copy into a scope happens at its destination, and any other at its source.
    fn copies(&self, block: BlockId, state: &State, id: NodeId) -> Tally {
        let (paths, is_entry) = (self.facts.paths(block), |node: NodeId| state.flow[node].scope().is_some());
        let entering = state.in_edges(id).into_iter().filter(|&edge| is_entry(state.source(edge)));
        let leaving = state.out_edges(id).into_iter().filter(|&edge| !is_entry(state.destination(edge)));
        let copy = |edge: EdgeId| {
            let (memlet, ends) = (&state.flow[edge].memlet, paths.ends(state, edge));
            let data_at = |node: NodeId| self.graph().find_data(&state.flow[node].access()?.data);
            let (source, destination) = (data_at(ends.0)?, data_at(ends.1)?);
            let is_bound = |node, data: &Data| {
                data.is_view() && paths.view_edge(state, node).is_some_and(|it| paths.ends(state, it) == ends)
            };
            let sets_reference = state.flow[paths.last(edge)].destination_connector.as_deref() == Some("set");
            if memlet.data.is_none() || sets_reference || is_bound(ends.0, source) || is_bound(ends.1, destination) {
                return None;
            }
            let elements = self.elements(memlet);
            Some(Tally { read: self.bytes(source, &elements), ..self.written(destination, memlet, &elements) })
        };
        entering.chain(leaving).filter_map(copy).sum()
    }

    pub fn data_of<'m>(&self, memlet: &'m Memlet) -> Option<(&'m Name, &'a Data)> {
        let name = memlet.data.as_ref()?;
        Some((name, self.graph().find_data(name)?))
    }

    pub fn elements(&self, memlet: &Memlet) -> Count {
        let count = memlet.subset.as_ref().map_or_else(|| Count::of(1), |subset| self.times(Count::of(1), subset));
        if memlet.dynamic { count.at_most(DYNAMIC) } else { count }
    }

    /// Once for each element of a subset.
    pub fn times(&self, count: Count, subset: &Subset) -> Count {
        subset.0.iter().fold(count, |count, range| {
            let each = self.loops.repeated(&count, &self.value(&range.tile));
            if range.start == range.last { each } else { self.loops.repeated(&each, &self.span(range).length()) }
        })
    }

    /// Scalars live in registers, and count for nothing.
    pub fn bytes(&self, data: &Data, elements: &Count) -> Count {
        match data.dtype.bytes() {
            _ if data.is_scalar() => Count::default(),
            Some(bytes) => elements.scaled(bytes),
            None => elements.clone().however_often(SIZELESS),
        }
    }
}

fn renamed(expr: &Expr, inputs: &[(&Name, String, &Data)]) -> Expr {
    let input = inputs.iter().find(|(connector, ..)| expr.as_name() == Some(connector));
    input.map_or_else(|| expr.map_children(|child| renamed(child, inputs)), |(_, read, _)| Expr::name(read))
}
