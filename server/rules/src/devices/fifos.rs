//! The streams between an FPGA's processing elements.

mod traffic;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::fpga::Site;
use sdfg_ir::poly::Poly;
use sdfg_ir::{Diagnostic, Edge, Name, listed, rule};

use self::traffic::Transfer;
use crate::context::{InGraph, InState};
use crate::differences::exceeds;
use crate::family::Family;
use crate::side::Side;
use crate::wording::FURTHER_PLACES;

pub(crate) static FAMILY: Family =
    Family { title: "FIFOs", rules: &[&UNBALANCED_STREAM, &SHARED_FIFO, &RACING_ELEMENTS], check };

rule! {
    /// A stream in an FPGA's kernel gets more pushes than pops, or fewer.
    ///
    /// With fewer, its reader waits for ever. With more, its writer waits once the FIFO is full, or the next launch finds
    /// the words that were left. Maps, copies, `Gearbox` nodes and nested graphs without branches or loops are counted,
    /// with every size taken to be at least 1. A `dynamic` memlet leaves the count open.
    UNBALANCED_STREAM = "unbalanced-stream", Warning
}

rule! {
    /// Two processing elements push into one FIFO, or pop from it.
    ///
    /// A FIFO has one port at each end, so the vendors' compilers refuse this, and in an emulation the order of the words
    /// is arbitrary. Give each element a stream of its own, and merge or divide them in another.
    SHARED_FIFO = "shared-fifo", Warning
}

rule! {
    /// The processing elements of an unrolled map all resolve conflicts in one place of memory.
    ///
    /// Each has an interface of its own, and none is atomic, so updates get lost on an FPGA. The emulation does not show
    /// it. Send the values through streams to one element that combines them.
    RACING_ELEMENTS = "racing-elements", Warning
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let local = LazyCell::new(|| in_one_state(at));
    for state in at.states.iter().filter(|state| state.has_sound_scopes) {
        let site = Site { program: at.program, facts: at.facts, graph: at.id, block: state.block };
        let Some(streams) = site.is_kernel().then(|| traffic::of(site, &at.constants)).flatten() else { continue };
        found.extend(racing(site, at));
        let private = LazyCell::new(|| in_one_map(state));
        for (name, transfers) in streams {
            let mut fifos: BTreeMap<_, Vec<_>> = BTreeMap::new();
            transfers.iter().for_each(|it| fifos.entry(it.index.as_deref()).or_default().push(it));
            let data = &at.graph.data[&name];
            let is_one = data.shape.iter().all(|it| at.constants.value(at.id, it) == Some(1));
            let is_all_counted = || !fifos.contains_key(&None) && data.transient && local.contains(&name);
            found.extend(fifos.iter().find_map(|(index, transfers)| {
                let index = (*index)?;
                let shown = if is_one { name.to_string() } else { format!("{name}[{}]", listed(index)) };
                let shared = shared(&shown, transfers).filter(|_| !private.contains(&name));
                shared.or_else(|| unbalanced(&shown, transfers).filter(|_| is_all_counted()))
            }));
        }
    }
}

fn racing(site: Site, at: &InGraph) -> Vec<Diagnostic> {
    let (state, mut found) = (site.state(), Vec::new());
    for entry in site.partition(false).elements.iter().filter_map(|plan| Some(plan.replication.as_ref()?.entry)) {
        let (Some(scope), Some(exit)) = (state.flow[entry].scope(), site.facts.scopes(site.block).exit(entry)) else {
            continue;
        };
        let is_single = scope.ranges.0.iter().all(|range| at.constants.count(at.id, range) == Some(1));
        for Edge { memlet, origin, .. } in state.in_edges(exit).into_iter().map(|edge| &state.flow[edge]) {
            let mut bounds = memlet.subset.iter().flat_map(|it| &it.0).flat_map(|it| [&it.start, &it.last]);
            let is_own = bounds.any(|bound| scope.parameters.iter().any(|name| bound.mentions(name)));
            let is_one = memlet.subset.as_ref().and_then(|it| it.element_count()).is_some_and(|count| count.is(1));
            if let Some(name) = memlet.data.as_ref().filter(|_| memlet.wcr.is_some() && is_one && !is_own && !is_single)
            {
                let message =
                    format!("the processing elements of this map update the same element of `{name}` at once");
                let help = "send the values through streams to one element that combines them";
                found.push(Diagnostic::new(&RACING_ELEMENTS, *origin, message).help(help));
            }
        }
    }
    found
}

/// The data whose nodes all lie in one map, each of whose iterations then has a stream of its own.
fn in_one_map<'a>(state: &InState<'a>) -> FxHashSet<&'a Name> {
    let outermost = |node| state.scopes.outward(state.scopes.parent(node)).last();
    with_one_home(state.nodes().filter_map(|(id, node)| Some((&node.access()?.data, outermost(id)))))
}

fn in_one_state<'a>(at: &InGraph<'a>) -> FxHashSet<&'a Name> {
    let nodes = at.states.iter().flat_map(|state| state.nodes().map(move |(_, node)| (node, state.block)));
    with_one_home(nodes.filter_map(|(node, block)| Some((&node.access()?.data, Some(block)))))
}

/// The data whose nodes all have a home, and the same.
fn with_one_home<'a, H: Copy + PartialEq>(nodes: impl Iterator<Item = (&'a Name, Option<H>)>) -> FxHashSet<&'a Name> {
    let mut homes = FxHashMap::default();
    for (name, home) in nodes {
        let common = homes.entry(name).or_insert(home);
        *common = home.filter(|_| *common == home);
    }
    homes.into_iter().filter_map(|(name, home)| home.and(Some(name))).collect()
}

fn shared(fifo: &str, transfers: &[&Transfer]) -> Option<Diagnostic> {
    [(Side::Output, "push into", "pushes"), (Side::Input, "pop from", "pops")].into_iter().find_map(
        |(side, verb, does)| {
            let mut ports = transfers.iter().filter(|it| it.side == side && it.is_there);
            let first = ports.next()?;
            let second = ports.find(|it| it.element != first.element)?;
            let diagnostic =
                Diagnostic::new(&SHARED_FIFO, second.origin, format!("two processing elements {verb} `{fifo}`"));
            Some(match first.origin == second.origin {
                true => diagnostic
                    .help("each iteration of the unrolled map is an element, so index the stream by its parameter"),
                false => diagnostic
                    .label(first.origin, format!("the other {does} here"))
                    .help("give each a stream of its own"),
            })
        },
    )
}

fn unbalanced(fifo: &str, transfers: &[&Transfer]) -> Option<Diagnostic> {
    let total =
        |side| transfers.iter().filter(|it| it.side == side).map(|it| it.words.clone()).sum::<Option<Poly<Name>>>();
    let (pushes, pops) = (total(Side::Output)?, total(Side::Input)?);
    let (more, effect) = match (exceeds(&pushes, &pops), exceeds(&pops, &pushes)) {
        (true, _) => (Side::Output, "the words that are left stall its writer, or reach the next launch"),
        (_, true) => (Side::Input, "its reader waits for ever"),
        _ => return None,
    };
    let main = transfers.iter().find(|it| it.side == more)?;
    let message = format!("the pushes into `{fifo}` number `{pushes}`, but its pops `{pops}`");
    let diagnostic =
        Diagnostic::new(&UNBALANCED_STREAM, main.origin, message).help(format!("{effect}; make both counts the same"));
    let others = transfers.iter().filter(|it| it.origin != main.origin).take(FURTHER_PLACES);
    Some(others.fold(diagnostic, |all, it| {
        all.label(it.origin, if it.side == Side::Output { "this pushes" } else { "this pops" })
    }))
}
