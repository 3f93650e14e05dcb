//! Regions: which blocks always run, and the loops that transitions form.

use std::collections::{BTreeSet, HashMap};

use sdfg_ir::{BinaryOp, BlockId, Expr, ExprKind, Name, Region, Transition, UnaryOp};

use super::control::{Counting, UNCOUNTED, assigned_in};
use super::count::{Tally, Value};
use super::walk::{CONDITION, Jump, Walker};

/// Loops of transitions nest without the limit that the readers put on blocks.
const DEEPEST: usize = 32;

/// A transition, and the block at its other end.
type Link<'a> = (usize, &'a Transition);

/// The blocks that can run, by their positions in reverse postorder.
struct Machine<'a> {
    blocks: Vec<BlockId>,
    incoming: Vec<Vec<Link<'a>>>,
    outgoing: Vec<Vec<Link<'a>>>,
}

impl<'a> Machine<'a> {
    fn of(region: &'a Region) -> Self {
        let mut leaving: HashMap<BlockId, Vec<&Transition>> = HashMap::new();
        region.transitions.iter().for_each(|it| leaving.entry(it.source).or_default().push(it));
        let (mut blocks, mut pending) = (Vec::new(), Vec::from_iter(region.start.map(|start| (start, false))));
        let mut seen = BTreeSet::new();
        while let Some((block, is_done)) = pending.pop() {
            if is_done {
                blocks.push(block);
            } else if seen.insert(block) {
                pending.push((block, true));
                pending.extend(leaving.get(&block).into_iter().flatten().map(|it| (it.destination, false)));
            }
        }
        blocks.reverse();
        let positions: HashMap<BlockId, usize> = blocks.iter().copied().zip(0..).collect();
        let (mut incoming, mut outgoing) = (vec![Vec::new(); blocks.len()], vec![Vec::new(); blocks.len()]);
        for transition in region.transitions.iter().filter(|it| positions.contains_key(&it.source)) {
            let (from, to) = (positions[&transition.source], positions[&transition.destination]);
            incoming[to].push((from, transition));
            outgoing[from].push((to, transition));
        }
        Self { blocks, incoming, outgoing }
    }

    fn back_to(&self, head: usize) -> Vec<Link<'a>> {
        self.incoming[head].iter().copied().filter(|(from, _)| *from >= head).collect()
    }

    /// The blocks of the loop that starts at `head`, without that one.
    fn body(&self, head: usize) -> BTreeSet<usize> {
        let (mut body, mut pending) = (BTreeSet::new(), self.back_to(head));
        while let Some((from, _)) = pending.pop() {
            if from != head && body.insert(from) {
                pending.extend(&self.incoming[from]);
            }
        }
        body
    }

    /// Whether one of a block's transitions is always taken.
    fn goes_on(&self, block: usize) -> bool {
        let conditions: Option<Vec<_>> = self.outgoing[block].iter().map(|(_, it)| it.condition.as_ref()).collect();
        conditions.is_none_or(|all| matches!(all[..], [one, other] if are_opposites(one, other)))
    }

    /// Of a loop that only the test at its head ends. `changing` has a name for each assignment within it.
    fn counting(&self, head: usize, body: &BTreeSet<usize>, changing: &[Name]) -> Option<Counting<'a>> {
        let is_inside = |(to, _): &&Link| *to == head || body.contains(to);
        let [(_, test)] = self.outgoing[head].iter().filter(is_inside).collect::<Vec<_>>()[..] else { return None };
        let stays = |&at: &usize| self.goes_on(at) && self.outgoing[at].iter().all(|link| is_inside(&link));
        let has_one_exit = body.iter().all(stays) && (self.outgoing[head].len() == 1 || self.goes_on(head));
        let (condition, back) = (test.condition.as_ref().filter(|_| has_one_exit)?, self.back_to(head));
        let update @ (name, next) = back[0].1.assignments.iter().find(|(name, _)| condition.mentions(name))?;
        let is_regular = back.iter().all(|(_, it)| it.assignments.contains(update))
            && changing.iter().filter(|other| *other == name).count() == back.len();
        is_regular.then_some(Counting { name, condition, next })
    }
}

/// Whether one holds exactly where the other fails.
fn are_opposites(one: &Expr, other: &Expr) -> bool {
    negates(one, other) || negates(other, one)
}

fn negates(one: &Expr, other: &Expr) -> bool {
    match (one.kind(), other.kind()) {
        (ExprKind::Unary(UnaryOp::Not, negated), _) => negated == other,
        (ExprKind::Binary(op, a, b), ExprKind::Binary(opposite, c, d)) if a == c && b == d => {
            use BinaryOp::*;
            [(Lt, Ge), (Le, Gt), (Eq, Ne)].contains(&(*op, *opposite))
        }
        _ => false,
    }
}

impl<'a> Walker<'a> {
    pub fn region(&mut self, region: &'a Region) -> Tally {
        let machine = Machine::of(region);
        let tally = self.sequence(&machine, (0..machine.blocks.len()).collect(), 0);
        if region.start.is_none() && !region.blocks.is_empty() {
            Tally::unknown("a region has no start")
        } else {
            tally
        }
    }

    /// Of the blocks of a region or of a loop's body, from the first to wherever they lead.
    fn sequence(&mut self, machine: &Machine<'a>, mut blocks: BTreeSet<usize>, depth: usize) -> Tally {
        // Where the transitions of the blocks so far lead, beside the next block.
        let (mut total, mut ahead, mut may_have_ended) = (Tally::default(), BTreeSet::new(), false);
        // What the only transition into a block assigns.
        let mut arrivals: HashMap<usize, Vec<(Name, Value)>> = HashMap::new();
        while let Some(at) = blocks.pop_first() {
            ahead.remove(&at);
            let arrival = arrivals.remove(&at).unwrap_or_default();
            self.names.extend(arrival.iter().cloned());
            let is_certain = ahead.is_empty() && !may_have_ended && self.jump == Jump::None;
            let is_only_way = ahead.is_empty();
            let mut members = BTreeSet::from([at]);
            let mut tally = if machine.back_to(at).is_empty() {
                self.block(machine.blocks[at])
            } else {
                let mut body = machine.body(at);
                let is_regular = body.iter().all(|member| blocks.contains(member)) && depth < DEEPEST;
                if !is_regular {
                    // It has several entries, so anything from here on may run again.
                    body = blocks.clone();
                }
                body.iter().for_each(|member| _ = blocks.remove(member));
                members.extend(&body);
                self.cycle(machine, at, body, is_regular.then_some(depth + 1))
            };
            may_have_ended |= !members.iter().all(|&member| machine.goes_on(member));
            let links = members.iter().flat_map(|&member| &machine.outgoing[member]);
            let exits: Vec<_> = links.filter(|(to, _)| !members.contains(to)).copied().collect();
            ahead.extend(exits.iter().map(|(to, _)| *to));
            let is_only_entry = |to: usize| machine.incoming[to].iter().filter(|(from, _)| *from < to).count() == 1;
            let entries = exits.iter().filter(|(to, _)| is_only_entry(*to));
            arrivals.extend(entries.map(|(to, exit)| (*to, self.assigned_values(&exit.assignments))));
            tally = tally + self.leave(&exits, is_only_way);
            if !is_only_way {
                self.forget(&assigned_in(self.program, machine.blocks[at]));
                self.forget(arrival.iter().map(|(name, _)| name));
            }
            total = total + if is_certain { tally } else { tally.at_most(CONDITION) };
        }
        total
    }

    /// Takes one of some transitions. With `is_only_way`, no other path leads to the blocks that follow.
    fn leave(&mut self, exits: &[Link<'a>], is_only_way: bool) -> Tally {
        let mut tally = Tally::default();
        for (position, (_, exit)) in exits.iter().enumerate() {
            // The opposite of the first test needs no test of its own.
            let is_opposite = |it: &Expr| exits[0].1.condition.as_ref().is_some_and(|first| are_opposites(it, first));
            let tested = exit.condition.iter().filter(|it| !is_opposite(it)).map(|it| self.control(it)).sum::<Tally>();
            let assigned = exit.assignments.iter().map(|(_, value)| self.control(value)).sum::<Tally>();
            let is_taken = position == 0 && exit.condition.is_none();
            tally = tally + if position == 0 { tested } else { tested.at_most(CONDITION) };
            tally = tally + if is_taken { assigned } else { assigned.at_most(CONDITION) };
        }
        match exits {
            [(_, only)] if is_only_way => self.assign(&only.assignments),
            _ => self.forget(exits.iter().flat_map(|(_, exit)| &exit.assignments).map(|(name, _)| name)),
        }
        tally
    }

    /// Without a depth, the order of the blocks is not followed.
    fn cycle(&mut self, machine: &Machine<'a>, head: usize, body: BTreeSet<usize>, depth: Option<usize>) -> Tally {
        let members: Vec<_> = [head].into_iter().chain(body.iter().copied()).collect();
        let is_inside = |(to, _): &&Link| depth.is_none() || *to == head || body.contains(to);
        let links = members.iter().flat_map(|&at| &machine.outgoing[at]).filter(is_inside);
        let mut changing: Vec<_> = links.flat_map(|(_, it)| &it.assignments).map(|(name, _)| name.clone()).collect();
        changing.extend(members.iter().flat_map(|&at| assigned_in(self.program, machine.blocks[at])));
        let Some(depth) = depth else {
            self.forget(&changing);
            let each = members.iter().map(|&at| {
                let own = self.block(machine.blocks[at]);
                self.forget(&assigned_in(self.program, machine.blocks[at]));
                own + self.leave(&machine.outgoing[at], false)
            });
            return each.sum::<Tally>().map(|count| count.however_often(UNCOUNTED));
        };
        let inward: Vec<_> = machine.outgoing[head].iter().filter(is_inside).copied().collect();
        let (counting, mut last_test) = (machine.counting(head, &body, &changing), Tally::default());
        let first_serial = self.serial;
        let tally = self.iterations(counting, &changing, |this| {
            last_test = this.block(machine.blocks[head]);
            last_test.clone() + this.leave(&inward, true) + this.sequence(machine, body, depth)
        });
        let tally = tally + last_test.map(|count| count.without(|it| it.serial >= first_serial, UNCOUNTED));
        if self.jump == Jump::None { tally } else { tally.at_most(CONDITION) }
    }
}
