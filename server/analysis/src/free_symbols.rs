//! The symbols that a graph needs from its caller.
//!
//! A library must have DaCe's arguments, so this follows DaCe's judgement, which is no dataflow analysis: it visits
//! blocks breadth first, and an assignment counts from then on.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{
    BinaryOp, BlockId, BlockKind, Branch, Expr, ExprKind, Generation, GraphId, Loop, Name, Program, Region, Transition,
    UnaryOp,
};

use crate::mentions::{Mentions, Names, declared_words};
use crate::names::{self, Use};

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Assigned {
    #[default]
    Never,
    /// In some branches of a conditional.
    Perhaps,
    Surely,
}

#[derive(Default)]
struct Status {
    used: bool,
    used_before_assignment: bool,
    assigned: Assigned,
}

impl Status {
    fn is_free(&self) -> bool {
        self.used && (self.used_before_assignment || self.assigned == Assigned::Never)
    }
}

struct Walk<'a> {
    program: &'a Program,
    mentions: Mentions<'a>,
    symbols: FxHashMap<Name, Status>,
    /// Each change of `assigned` with the value before it, to undo a branch.
    journal: Vec<(Name, Assigned)>,
}

/// `nested` holds the answer for each graph within this one.
pub(crate) fn of(program: &Program, graph: GraphId, nested: &FxHashMap<GraphId, Vec<Name>>) -> Vec<Name> {
    let graph = &program[graph];
    let mut walk =
        Walk { program, mentions: Mentions { graph, nested }, symbols: FxHashMap::default(), journal: Vec::new() };
    let hooks = graph.init_code.values().chain(graph.exit_code.values());
    walk.mark(&hooks.flat_map(|code| declared_words(graph, code)).collect(), false);
    walk.region(&graph.body);
    let free = walk.symbols.into_iter().filter(|(_, status)| status.is_free()).map(|(name, _)| name);
    let mut free: Vec<Name> =
        free.filter(|name| graph.find_data(name).is_none() && !graph.constants.contains_key(name)).collect();
    free.sort_unstable();
    free
}

impl Walk<'_> {
    /// Unless a use is `ordered`, an assignment anywhere satisfies it, even a later one.
    fn mark(&mut self, used: &Names, ordered: bool) {
        for name in used {
            let status = self.symbols.entry(name.clone()).or_default();
            status.used = true;
            status.used_before_assignment |= ordered && status.assigned != Assigned::Surely;
        }
    }

    fn assign(&mut self, name: &Name, assigned: Assigned) {
        let status = self.symbols.entry(name.clone()).or_default();
        if assigned > status.assigned {
            self.journal.push((name.clone(), std::mem::replace(&mut status.assigned, assigned)));
        }
    }

    fn region(&mut self, region: &Region) {
        let mut leaving = region.leaving();
        let mut queue: VecDeque<BlockId> = region.start.map_or(region.blocks.clone(), |start| vec![start]).into();
        let mut seen: FxHashSet<BlockId> = queue.iter().copied().collect();
        while let Some(block) = queue.pop_front() {
            let in_state = self.block(block);
            for transition in leaving.remove(&block).unwrap_or_default() {
                self.transition(transition, in_state.as_ref());
                if seen.insert(transition.destination) {
                    queue.push_back(transition.destination);
                }
            }
        }
    }

    /// Returns the names that it uses, unless it holds regions.
    fn block(&mut self, block: BlockId) -> Option<Names> {
        match &self.program[block].kind {
            BlockKind::State(state) => {
                let used = self.mentions.state(state);
                self.mark(&used, self.program.generation == Generation::Two);
                return Some(used);
            }
            BlockKind::Loop(repeated) => self.repeated(repeated),
            BlockKind::Conditional(branches) => self.conditional(branches),
            BlockKind::Region(_, region) => self.region(region),
            _ => return Some(Names::default()),
        }
        None
    }

    fn transition(&mut self, transition: &Transition, in_source: Option<&Names>) {
        let (mut used, mut assigned) = (Names::default(), Vec::new());
        transition.condition.iter().for_each(|condition| self.mentions.add_with_layouts(&mut used, condition));
        for (name, value) in &transition.assignments {
            self.mentions.add_with_layouts(&mut used, value);
            if !used.contains(name) {
                assigned.push(name);
            }
        }
        for name in &assigned {
            used.remove(*name);
        }
        self.mark(&used, true);
        for name in assigned {
            let was_free = || self.symbols.get(name).is_some_and(Status::is_free);
            if !in_source.map_or_else(was_free, |used| used.contains(name)) {
                self.assign(name, Assigned::Surely);
            }
        }
    }

    fn repeated(&mut self, repeated: &Loop) {
        let mut used = Names::default();
        self.mentions.add_with_layouts(&mut used, &repeated.condition);
        for code in repeated.init.iter().chain(&repeated.update) {
            names::in_code(code, &mut |usage, name, _| {
                if usage == Use::Read {
                    used.insert(name.clone());
                }
            });
        }
        self.mark(&used, false);
        let one = self.program.generation == Generation::One;
        if let Some(variable) = repeated.variable.as_ref().filter(|_| one || repeated.init.is_some()) {
            self.assign(variable, Assigned::Surely);
        }
        if let Some(init) = &repeated.init {
            names::in_code(init, &mut |usage, name, _| {
                if usage == Use::Write {
                    self.assign(name, Assigned::Surely);
                }
            });
        }
        self.region(&repeated.body);
    }

    fn conditional(&mut self, branches: &[Branch]) {
        let mut sure_in: FxHashMap<Name, usize> = FxHashMap::default();
        for branch in branches {
            let mut used = Names::default();
            branch.condition.iter().for_each(|condition| self.mentions.add_with_layouts(&mut used, condition));
            self.mark(&used, false);
            let start = self.journal.len();
            self.region(&branch.body);
            if self.program.generation == Generation::One {
                continue;
            }
            for (name, before) in self.journal.split_off(start).into_iter().rev() {
                let after = std::mem::replace(&mut self.symbols.entry(name.clone()).or_default().assigned, before);
                *sure_in.entry(name).or_default() += usize::from(after == Assigned::Surely);
            }
        }
        let exhaustive = is_exhaustive(branches);
        for (name, count) in sure_in {
            self.assign(
                &name,
                if exhaustive && count == branches.len() { Assigned::Surely } else { Assigned::Perhaps },
            );
        }
    }
}

/// Whether there is an `else`, or a second condition that negates the first.
fn is_exhaustive(branches: &[Branch]) -> bool {
    use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
    let negates = |first: &Expr, second: &Expr| match (first.kind(), second.kind()) {
        (ExprKind::Unary(UnaryOp::Not, inner), _) if inner == second => true,
        (_, ExprKind::Unary(UnaryOp::Not, inner)) => inner == first,
        (ExprKind::Binary(op, a, b), ExprKind::Binary(other, c, d)) if a == c && b == d => {
            [(Eq, Ne), (Lt, Ge), (Gt, Le)].iter().any(|&pair| pair == (*op, *other) || pair == (*other, *op))
        }
        _ => false,
    };
    match branches {
        [Branch { condition: Some(first), .. }, Branch { condition: Some(second), .. }] => negates(first, second),
        _ => branches.iter().any(|branch| branch.condition.is_none()),
    }
}
