//! The symbols that transitions read and assign.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names;
use sdfg_ir::{BlockKind, Diagnostic, Location, Name, Part, Transition, rule};

use crate::context::InGraph;
use crate::family::Family;
use crate::order::{self, Step};

pub(crate) static FAMILY: Family =
    Family { title: "Transitions", rules: &[&ASSIGNMENT_ORDER, &UNASSIGNED_SYMBOL], check };

rule! {
    /// An assignment of a transition reads a symbol that another of its assignments sets.
    ///
    /// The assignments of one transition have no order, so `set a = b, b = a` may or may not swap. Put them on two
    /// transitions, with a third symbol for a value that must be kept. An assignment may read its own symbol.
    ASSIGNMENT_ORDER = "assignment-order", Error
}

rule! {
    /// A transition reads a symbol that the graph does not declare, on a path on which nothing has assigned it.
    ///
    /// A transition's condition is tested before its assignments run. Assign the symbol earlier, or declare it so that
    /// the caller gives its first value.
    UNASSIGNED_SYMBOL = "unassigned-symbol", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    found.extend(at.transitions().filter_map(unordered));
    if at.graph.lost_declarations {
        return;
    }
    let assignments =
        at.transitions().flat_map(|transition| transition.assignments.iter().map(move |it| (transition, it)));
    let mut unassigned: FxHashMap<&Name, Location> = FxHashMap::default();
    for (transition, (name, _)) in assignments.filter(|(_, (name, _))| !is_given(at, name)) {
        unassigned.entry(name).or_insert_with(|| transition.origin.part(Part::Assignment(name.clone())));
    }
    if !unassigned.is_empty() {
        early_reads(at, unassigned, found);
    }
}

fn unordered(transition: &Transition) -> Option<Diagnostic> {
    let assigned: FxHashSet<&Name> = transition.assignments.iter().map(|(name, _)| name).collect();
    transition.assignments.iter().filter(|_| assigned.len() > 1).find_map(|(name, value)| {
        let other = names::read_by(value).into_iter().find(|read| read != name && assigned.contains(read))?;
        let message = format!("`{name}` is computed from `{other}`, which the same transition assigns");
        let diagnostic =
            Diagnostic::new(&ASSIGNMENT_ORDER, transition.origin.part(Part::Assignment(name.clone())), message)
                .label(transition.origin.part(Part::Assignment(other)), "this may run before it or after it");
        Some(diagnostic.help("put the assignments on two transitions, in the order that you mean"))
    })
}

fn is_given(at: &InGraph, name: &Name) -> bool {
    at.graph.symbols.contains_key(name)
        || at.graph.constants.contains_key(name)
        || at.graph.data.contains_key(name)
        || at.caller().is_some_and(|(_, nested)| nested.symbol_mapping.contains_key(name))
}

fn early_reads(at: &InGraph, mut unassigned: FxHashMap<&Name, Location>, found: &mut Vec<Diagnostic>) {
    // DaCe takes a name in any descriptor as declared.
    at.graph
        .data
        .values()
        .flat_map(|data| data.layout())
        .flat_map(names::read_by)
        .for_each(|name| _ = unassigned.remove(&name));
    order::walk(at.program, &at.graph.body, &mut |step| match step {
        Step::Block(block) => {
            if let BlockKind::Loop(repeated) = &at.program[block].kind {
                repeated.variable.iter().for_each(|name| _ = unassigned.remove(name));
                repeated
                    .init
                    .iter()
                    .for_each(|init| names::in_code(init, &mut |_, name, _| _ = unassigned.remove(name)));
            }
        }
        Step::Transition(transition) => {
            let own = || transition.assignments.iter().map(|(name, _)| name);
            let assigned: FxHashSet<&Name> = own().collect();
            let tested = transition.condition.iter().flat_map(names::read_by).map(|name| (Part::Condition, name));
            // A read of another assignment's symbol has its own rule.
            let used = transition.assignments.iter().flat_map(|(target, value)| {
                let read = names::read_by(value).into_iter().filter(|name| name == target || !assigned.contains(name));
                read.map(|name| (Part::Assignment(target.clone()), name)).collect::<Vec<_>>()
            });
            for (part, name) in tested.chain(used) {
                if let Some(assignment) = unassigned.remove(&name) {
                    let message = format!("`{name}` is read before anything has assigned it");
                    let diagnostic = Diagnostic::new(&UNASSIGNED_SYMBOL, transition.origin.part(part), message);
                    let help = "assign it on an earlier transition, or declare it among the graph's symbols";
                    found.push(diagnostic.label(assignment, "it is assigned here").help(help));
                }
            }
            own().for_each(|name| _ = unassigned.remove(name));
        }
    });
}
