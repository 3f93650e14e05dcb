//! The operations and bytes of each map, and the memory of a graph.
//!
//! A walk counts the graph as it is written, before any optimization. It runs once with names for the sizes, which gives
//! formulas, and once with their values, which gives numbers that also hold where a range is empty.

mod amount;
mod code;
mod control;
mod count;
mod dataflow;
mod formula;
mod library;
mod machine;
mod memory;
mod sum;
mod walk;

use std::collections::HashSet;

use sdfg_ir::{Name, NameMap, Origin, Storage, TextRange};

pub use self::amount::{Amount, Bound, Unit};
use self::count::{Role, Tally};
pub use self::formula::tidy;
use self::walk::Walker;
use crate::Snapshot;

/// A longer formula is left to the hover and to `sdfg info`.
const LONGEST_IN_LENS: usize = 60;

#[derive(Clone, Debug)]
pub struct Costs {
    /// Each scope before those within it.
    pub parts: Vec<Part>,
    /// Of one call of the graph.
    pub total: Cost,
    /// The arguments come first.
    pub memory: Vec<Memory>,
}

/// A map or a library node.
#[derive(Clone, Debug)]
pub struct Part {
    pub origin: Origin,
    /// Such as `map i in 0:N`, or `MatMul`.
    pub title: String,
    /// Of one execution.
    pub cost: Cost,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cost {
    pub operations: Amount,
    pub read: Amount,
    pub written: Amount,
    /// Both together.
    pub moved: Amount,
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub storage: Storage,
    pub is_transient: bool,
    pub containers: usize,
    pub bytes: Amount,
}

impl Cost {
    fn of(symbolic: &Tally, given: &Tally) -> Cost {
        let moved = |tally: &Tally| tally.read.clone().plus(tally.written.clone());
        Cost {
            operations: Amount::of(&symbolic.operations, &given.operations),
            read: Amount::of(&symbolic.read, &given.read),
            written: Amount::of(&symbolic.written, &given.written),
            moved: Amount::of(&moved(symbolic), &moved(given)),
        }
    }

    /// In one short line. `None` if there is nothing to say in so few words.
    pub fn summary(&self) -> Option<String> {
        let shown = |amount: &Amount, unit: Unit| match (amount.figure(unit), &amount.formula) {
            (Some(figure), _) => Some(figure),
            (None, Some((_, formula))) if formula.len() > LONGEST_IN_LENS => None,
            (None, Some((bound, formula))) => Some(format!("{bound}{formula} {}", unit.name(false))),
            (None, None) => Some(format!("unknown {}", unit.name(false))),
        };
        let moved = shown(&self.moved, Unit::Bytes).map(|bytes| bytes + " moved");
        shown(&self.operations, Unit::Operations).into_iter().chain(moved).reduce(|one, other| one + " · " + &other)
    }
}

impl Snapshot {
    /// The integers that the caller passes and that costs may depend on: symbols, and scalars that nothing writes.
    pub fn sizes(&self) -> Vec<Name> {
        let Some((program, facts)) = self.graph() else { return Vec::new() };
        let mut written = HashSet::new();
        for (_, state) in program.states(program.root) {
            let moving = state.flow.edge_indices().filter(|&edge| state.flow[edge].memlet.data.is_some());
            written.extend(moving.filter_map(|edge| Some(&state.flow[state.destination(edge)].access()?.data)));
        }
        let graph = &program[program.root];
        let scalars = graph.data.iter().filter(|(name, it)| it.is_scalar() && !it.transient && !written.contains(name));
        // A size that only shapes name is not free.
        let assigned: HashSet<_> = control::assigned_within(program, &graph.body).into_iter().collect();
        let is_given = |name: &&Name| !assigned.contains(*name) || facts.free_symbols(program.root).contains(name);
        let names = graph.symbols.keys().filter(is_given).chain(scalars.map(|(name, _)| name));
        names.filter(|name| walk::may_count(graph, name)).cloned().collect()
    }

    /// With the values that the settings give to [sizes](Self::sizes).
    pub fn costs(&self) -> Option<Costs> {
        let ((program, facts), sizes) = (self.graph()?, self.sizes());
        let walk = |values: &NameMap<i64>| {
            let mut walker = Walker::new(program, facts, &sizes, values);
            let total = walker.run().map(|count| count.without(|it| it.role != Role::Size, sum::FROM_DATA));
            (walker, total)
        };
        let (symbolic, values) = (walk(&NameMap::default()), &self.settings().symbols);
        let given = sizes.iter().any(|size| values.contains_key(size)).then(|| walk(values));
        let given = given.as_ref().unwrap_or(&symbolic);
        let parts = symbolic.0.parts.iter().zip(&given.0.parts).map(|(part, given)| Part {
            origin: part.origin,
            title: part.title.clone(),
            cost: Cost::of(&part.tally, &given.tally),
        });
        let memory = symbolic.0.holdings.iter().zip(&given.0.holdings).map(|(held, given)| Memory {
            storage: held.storage.clone(),
            is_transient: held.is_transient,
            containers: held.containers,
            bytes: Amount::of(&held.bytes, &given.bytes),
        });
        let mut memory: Vec<_> = memory.collect();
        memory.sort_by_key(|it| it.is_transient);
        Some(Costs { parts: parts.collect(), total: Cost::of(&symbolic.1, &given.1), memory })
    }

    /// Where the root graph is named.
    pub fn entry(&self) -> Option<TextRange> {
        let (program, _) = self.graph()?;
        Some(self.source().range(&program[program.root].origin.into()))
    }

    /// The costs of the graph, and of the maps and library nodes that are written out: one for a line, by their places.
    pub fn cost_lenses(&self) -> Vec<(TextRange, String)> {
        let (Some(Costs { parts, total, .. }), Some(entry)) = (self.costs(), self.entry()) else { return Vec::new() };
        let is_written = |part: &&Part| self.source().whole(part.origin).end > 0;
        let placed = parts.iter().filter(is_written).map(|it| (self.source().range(&it.origin.into()), &it.cost));
        let mut placed: Vec<_> = placed.chain([(entry, &total)]).collect();
        placed.sort_by_key(|(range, _)| (self.line_of(*range), *range != entry, range.start));
        let lines = placed.chunk_by(|one, other| self.line_of(one.0) == self.line_of(other.0));
        let lens = |line: &[(TextRange, &Cost)]| {
            let (range, cost) = line[0];
            // Each call of a graph has its own sizes.
            let varies = line.iter().any(|other| other.0 == range && other.1 != cost);
            Some((range, cost.summary()? + if varies { " in the first call" } else { "" }))
        };
        lines.filter_map(lens).collect()
    }
}
