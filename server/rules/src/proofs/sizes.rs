//! Transients whose size is a symbol that the graph itself sets.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockId, BlockKind, DataRole, Diagnostic, Location, Name, Part, Region, Transition, rule};

use crate::assignments::assigned_by;
use crate::context::{InGraph, InState};
use crate::effort::affordable_passes;
use crate::family::Family;

pub(super) static FAMILY: Family = Family { title: "Sizes", rules: &[&UNSET_SIZE], check };

rule! {
    /// A transient is used on a path where the symbol in its size has not been set, though the graph sets it elsewhere.
    ///
    /// It would be allocated with whatever value the symbol had before. Set the symbol on every path that leads to the
    /// first use. A symbol that also sizes an argument, or that a nested graph is given, is not reported.
    UNSET_SIZE = "unset-size", Warning
}

/// The search for one symbol.
struct Unset<'a> {
    at: &'a InGraph<'a>,
    symbol: &'a Name,
    /// The states that can run before it is set.
    states: FxHashSet<BlockId>,
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let mut assignments = FxHashMap::<&Name, Location>::default();
    let mut given: FxHashSet<&Name> = at.graph.argument_names.iter().collect();
    given.extend(at.caller().into_iter().flat_map(|(_, nested)| nested.symbol_mapping.keys()));
    for transition in at.transitions() {
        for (name, _) in &transition.assignments {
            assignments.entry(name).or_insert_with(|| transition.origin.part(Part::Assignment(name.clone())));
        }
    }
    let mut sized = BTreeMap::<&Name, FxHashSet<&Name>>::new();
    for (name, data) in at.graph.data.iter().filter(|(_, data)| data.role == DataRole::Owned) {
        let mut symbols = Vec::new();
        data.shape.iter().for_each(|extent| extent.walk(&mut |inner| symbols.extend(inner.as_name())));
        match data.transient {
            true => symbols.into_iter().for_each(|symbol| _ = sized.entry(symbol).or_default().insert(name)),
            false => given.extend(symbols),
        }
    }
    let mut reported = FxHashSet::default();
    let elements = at.states.iter().map(|state| 1 + state.state.flow.node_count()).sum();
    sized.retain(|symbol, _| !given.contains(symbol) && assignments.contains_key(symbol));
    for (symbol, transients) in sized.into_iter().take(affordable_passes(elements)) {
        let mut unset = Unset { at, symbol, states: FxHashSet::default() };
        unset.passes_region(&at.graph.body);
        let mut nodes = at.states.iter().filter(|state| unset.states.contains(&state.block)).flat_map(InState::nodes);
        let early = nodes.find_map(|(_, node)| Some((node, *transients.get(&node.access()?.data)?)));
        if let Some((node, name)) = early.filter(|(_, name)| reported.insert(*name)) {
            let message = format!("`{name}` can be used here before `{symbol}`, which gives its size, is set");
            let diagnostic = Diagnostic::new(&UNSET_SIZE, node.origin, message)
                .label(at.graph.data[name].origin.part(Part::Shape), "its size")
                .label(assignments[symbol].clone(), format!("`{symbol}` is set here"));
            found.push(diagnostic.help(format!("set `{symbol}` on every path that leads here")));
        }
    }
}

impl Unset<'_> {
    /// Whether the region can end with the symbol still unset.
    fn passes_region(&mut self, region: &Region) -> bool {
        let mut outgoing = FxHashMap::<BlockId, Vec<&Transition>>::default();
        region.transitions.iter().for_each(|it| outgoing.entry(it.source).or_default().push(it));
        let (mut pending, mut seen) = (Vec::from_iter(region.start), FxHashSet::default());
        let mut passes = region.blocks.is_empty();
        while let Some(block) = pending.pop() {
            if seen.insert(block) && self.passes_block(block) {
                let onward = outgoing.get(&block).map_or(&[][..], Vec::as_slice);
                passes |= onward.is_empty();
                let keeping = onward.iter().filter(|it| it.assignments.iter().all(|(name, _)| name != self.symbol));
                pending.extend(keeping.map(|it| it.destination));
            }
        }
        passes
    }

    /// A loop is taken to run, as one that sets a size for later use is meant to.
    fn passes_block(&mut self, id: BlockId) -> bool {
        let program = self.at.program;
        match &program[id].kind {
            BlockKind::State(_) => {
                self.states.insert(id);
                true
            }
            BlockKind::Loop(repeated) => {
                !repeated.init.iter().any(|init| assigned_by(program, init).contains(self.symbol))
                    && self.passes_region(&repeated.body)
            }
            BlockKind::Conditional(branches) => {
                let skips = branches.iter().all(|branch| branch.condition.is_some());
                branches.iter().fold(skips, |passes, branch| self.passes_region(&branch.body) | passes)
            }
            BlockKind::Region(_, region) => self.passes_region(region),
            BlockKind::Break | BlockKind::Continue | BlockKind::Return | BlockKind::Unknown(_) => false,
        }
    }
}
