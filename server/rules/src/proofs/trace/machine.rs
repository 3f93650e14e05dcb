//! Follows a state machine along its dominator tree, and finds the loops that its transitions form.

use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Reversed, Walker};
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BinaryOp, BlockId, Expr, ExprKind, Name, Part, Program, Region, Transition, UnaryOp};

use super::builder::Builder;
use super::control::{Counting, MOST_ALTERNATIVES, jumps};
use super::{FrameId, FrameKind};
use crate::assignments::{assigned_in, assigned_within};

/// On how many ways to a join a transition may lie, on average.
const MOST_OVERLAP: usize = 64;

/// Blocks go by their positions in the region.
struct Machine<'a> {
    program: &'a Program,
    region: &'a Region,
    /// With the block at the other end.
    incoming: Vec<Vec<(usize, &'a Transition)>>,
    outgoing: Vec<Vec<(usize, &'a Transition)>>,
    /// A jump may leave the block.
    jumps: Vec<bool>,
    /// The region may end there.
    exits: Vec<bool>,
    /// In reverse postorder; `None` for a block that is never reached.
    ranks: Vec<Option<usize>>,
    dominators: Dominators<NodeIndex>,
    postdominators: Dominators<NodeIndex>,
}

struct Visit<'a> {
    block: usize,
    frame: FrameId,
    mark: usize,
    /// The block starts the body of this loop.
    counting: Option<Counting<'a>>,
}

impl<'a> Machine<'a> {
    fn of(program: &'a Program, region: &'a Region, start: BlockId) -> Option<(Self, usize)> {
        let positions: FxHashMap<BlockId, usize> = region.blocks.iter().copied().zip(0..).collect();
        let count = region.blocks.len();
        let (mut incoming, mut outgoing) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = (0..=count).map(|_| graph.add_node(())).collect();
        for transition in &region.transitions {
            let (from, to) = (*positions.get(&transition.source)?, *positions.get(&transition.destination)?);
            incoming[to].push((from, transition));
            outgoing[from].push((to, transition));
            graph.add_edge(nodes[from], nodes[to], ());
        }
        let start = *positions.get(&start)?;
        let mut ranks = vec![None; count];
        let postorder = DfsPostOrder::new(&graph, nodes[start]).iter(&graph);
        postorder.zip((0..count).rev()).for_each(|(node, rank)| ranks[node.index()] = Some(rank));
        incoming.iter_mut().for_each(|edges| edges.retain(|(from, _)| ranks[*from].is_some()));
        let dominators = simple_fast(&graph, nodes[start]);
        let jumps: Vec<bool> = region.blocks.iter().map(|&block| jumps(program, block, |_| true)).collect();
        let may_end = |at: usize| !is_exhaustive(&outgoing[at]) || jumps[at];
        let exits: Vec<bool> = (0..count).map(may_end).collect();
        graph.extend_with_edges((0..count).filter(|&at| exits[at]).map(|at| (nodes[at], nodes[count])));
        let postdominators = simple_fast(Reversed(&graph), nodes[count]);
        Some((Self { program, region, incoming, outgoing, jumps, exits, ranks, dominators, postdominators }, start))
    }

    fn parent(&self, block: usize) -> Option<usize> {
        self.dominators.immediate_dominator(NodeIndex::new(block)).map(NodeIndex::index)
    }

    fn leads_back(&self, from: usize, to: usize) -> bool {
        self.ranks[from] >= self.ranks[to]
    }

    /// Whether each loop is entered at one block only.
    fn is_reducible(&self) -> bool {
        self.incoming.iter().enumerate().all(|(to, edges)| {
            let mut back = edges.iter().filter(|(from, _)| self.leads_back(*from, to));
            back.all(|&(from, _)| std::iter::successors(Some(from), |&at| self.parent(at)).any(|at| at == to))
        })
    }

    /// Whether the ways to all joins are short enough to follow. Nested branches and loops pass; jumps that overlap
    /// all along a machine would take quadratic time.
    fn is_tractable(&self) -> bool {
        let budget = MOST_OVERLAP * self.region.transitions.len();
        let mut lengths = self
            .incoming
            .iter()
            .enumerate()
            .filter(|(_, edges)| edges.len() > 1)
            .map(|(block, edges)| self.ways(self.parent(block).unwrap_or(block), edges.clone()).1.len());
        lengths.try_fold(budget, usize::checked_sub).is_some()
    }

    /// The blocks and transitions on the ways from `origin` to these transitions, without `origin` itself.
    fn ways(
        &self,
        origin: usize,
        mut pending: Vec<(usize, &'a Transition)>,
    ) -> (FxHashSet<usize>, Vec<&'a Transition>) {
        let (mut blocks, mut transitions) = (FxHashSet::default(), Vec::new());
        while let Some((from, transition)) = pending.pop() {
            transitions.push(transition);
            if from != origin && blocks.insert(from) {
                pending.extend(&self.incoming[from]);
            }
        }
        (blocks, transitions)
    }

    /// With a name for each assignment.
    fn assigned(&self, blocks: &FxHashSet<usize>, transitions: &[&Transition]) -> Vec<Name> {
        let by_blocks = blocks.iter().flat_map(|&at| assigned_in(self.program, self.region.blocks[at]));
        by_blocks.chain(transitions.iter().flat_map(|it| &it.assignments).map(|(name, _)| name.clone())).collect()
    }
}

/// Whether one of the transitions is always taken.
fn is_exhaustive(outgoing: &[(usize, &Transition)]) -> bool {
    let conditions: Option<Vec<&Expr>> = outgoing.iter().map(|(_, it)| it.condition.as_ref()).collect();
    conditions.is_none_or(|all| matches!(all[..], [one, other] if negates(one, other) || negates(other, one)))
}

fn negates(negation: &Expr, condition: &Expr) -> bool {
    use BinaryOp::*;
    match (negation.kind(), condition.kind()) {
        (ExprKind::Unary(UnaryOp::Not, inner), _) => inner == condition,
        (ExprKind::Binary(one, a, b), ExprKind::Binary(other, c, d)) => {
            matches!((one, other), (Ge, Lt) | (Gt, Le) | (Ne, Eq)) && (a, b) == (c, d)
        }
        _ => false,
    }
}

impl<'a> Builder<'a> {
    /// The caller forgets what the region assigns.
    pub fn region(&mut self, region: &'a Region, frame: FrameId) {
        if let ([block], []) = (&region.blocks[..], &region.transitions[..]) {
            let mark = self.names.mark();
            self.block(*block, frame);
            return self.names.undo(mark);
        }
        let (program, mark) = (self.names.at.program, self.names.mark());
        let machine = region.start.and_then(|start| Machine::of(program, region, start));
        match machine.filter(|(it, _)| it.is_tractable() && it.is_reducible()) {
            Some((machine, start)) => self.machine(&machine, start, frame),
            None => self.in_any_order(region, frame),
        }
        self.names.undo(mark);
    }

    fn in_any_order(&mut self, region: &'a Region, frame: FrameId) {
        let repeats = self.frame(frame, FrameKind::Repeats);
        let frame = self.frame(repeats, FrameKind::Unknown);
        assigned_within(self.names.at.program, region).iter().for_each(|name| self.forget(name));
        region.blocks.iter().for_each(|&block| self.block(block, frame));
        region.transitions.iter().for_each(|transition| self.transition_reads(transition, frame));
    }

    fn machine(&mut self, machine: &Machine<'a>, start: usize, frame: FrameId) {
        let mut children = vec![Vec::new(); machine.ranks.len()];
        (0..children.len()).filter_map(|at| Some((machine.parent(at)?, at))).for_each(|(of, at)| children[of].push(at));
        if machine.ranks.contains(&None) {
            self.trace.incomplete.insert(self.names.at.id);
        }
        let mut pending = vec![Visit { block: start, frame, mark: self.names.mark(), counting: None }];
        while let Some(Visit { block, frame, mark, counting }) = pending.pop() {
            self.names.undo(mark);
            let (back, entries): (Vec<_>, Vec<_>) =
                machine.incoming[block].iter().partition(|(from, _)| machine.leads_back(*from, block));
            let outer = self.enter(machine, block, entries, frame, counting);
            let (mut frame, mut body, mut counted) = (outer, FxHashSet::default(), None);
            if !back.is_empty() {
                frame = self.frame(outer, FrameKind::Repeats);
                let transitions;
                (body, transitions) = machine.ways(block, back.clone());
                body.insert(block);
                let assigned = machine.assigned(&body, &transitions);
                counted = self.counted(machine, block, &body, &back, &assigned);
                assigned.iter().for_each(|name| self.forget(name));
            }
            self.block(machine.region.blocks[block], frame);
            machine.outgoing[block].iter().for_each(|(_, transition)| self.transition_reads(transition, frame));
            // A loop's body comes before what follows the loop.
            children[block].sort_by_key(|child| (!body.contains(child), machine.ranks[*child]));
            for &child in children[block].iter().rev() {
                let frame = if body.contains(&child) { frame } else { outer };
                let counting = counted.take_if(|(first, _)| *first == child).map(|(_, counting)| counting);
                pending.push(Visit { block: child, frame, mark: self.names.mark(), counting });
            }
        }
    }

    /// Goes from a block's dominator to the block.
    fn enter(
        &mut self,
        machine: &Machine<'a>,
        block: usize,
        entries: Vec<(usize, &'a Transition)>,
        mut frame: FrameId,
        counting: Option<Counting>,
    ) -> FrameId {
        let Some(parent) = machine.parent(block) else { return frame };
        let always = machine.postdominators.immediate_dominator(NodeIndex::new(parent)) == Some(NodeIndex::new(block));
        let [(_, transition)] = entries[..] else {
            let (blocks, transitions) = machine.ways(parent, entries);
            frame = if always { frame } else { self.frame(frame, FrameKind::Unknown) };
            machine.assigned(&blocks, &transitions).iter().for_each(|name| self.forget(name));
            return frame;
        };
        if let Some(counting) = counting {
            frame = self.count(counting, frame);
        } else if !always {
            frame = self.taking(machine, parent, transition, frame);
        }
        for (name, value) in &transition.assignments {
            self.assign(name, self.names.value_of_code(value));
        }
        frame
    }

    /// The frame in which a transition is the first of its block's whose condition holds.
    fn taking(&mut self, machine: &Machine<'a>, from: usize, taken: &'a Transition, mut frame: FrameId) -> FrameId {
        let (outgoing, always) = (&machine.outgoing[from], Expr::int(1));
        let position = outgoing.iter().take(MOST_ALTERNATIVES).position(|(_, it)| std::ptr::eq(*it, taken));
        if position.is_none() || machine.jumps[from] {
            frame = self.frame(frame, FrameKind::Unknown);
        }
        for (_, earlier) in &outgoing[..position.unwrap_or(0)] {
            frame = self.assuming(frame, earlier.condition.as_ref().unwrap_or(&always), false);
        }
        self.assuming(frame, taken.condition.as_ref().unwrap_or(&always), true)
    }

    /// The first block of the body, and the counter, of a loop that only the test at its head ends.
    fn counted(
        &mut self,
        machine: &Machine<'a>,
        head: usize,
        body: &FxHashSet<usize>,
        back: &[(usize, &'a Transition)],
        assigned: &[Name],
    ) -> Option<(usize, Counting<'a>)> {
        let inward = |at: usize| machine.outgoing[at].iter().filter(|(to, _)| body.contains(to)).collect::<Vec<_>>();
        let stays = |&at: &usize| !machine.exits[at] && inward(at).len() == machine.outgoing[at].len();
        let [&(first, test)] = inward(head)[..] else { return None };
        let condition = test.condition.as_ref()?;
        let has_one_exit = body.iter().filter(|&&at| at != head).all(stays)
            && (machine.outgoing[head].len() == 1 || is_exhaustive(&machine.outgoing[head]))
            && !machine.jumps[head];
        let mut tested = Vec::new();
        condition.walk(&mut |inner| tested.extend(inner.as_name()));
        let update = back[0].1.assignments.iter().find(|(name, _)| tested.contains(&name))?;
        let (name, next) = update;
        let is_regular = back.iter().all(|(_, it)| it.assignments.contains(update))
            && assigned.iter().filter(|other| *other == name).count() == back.len();
        let start = self.names.get(name).cloned().filter(|_| has_one_exit && is_regular && first != head)?;
        Some((first, Counting { name, start, condition, next: next.clone(), place: test.origin.part(Part::Condition) }))
    }

    fn transition_reads(&mut self, transition: &'a Transition, mut frame: FrameId) {
        if let Some(condition) = &transition.condition {
            self.control_reads(condition, &transition.origin.part(Part::Condition), frame);
            if !transition.assignments.is_empty() {
                frame = self.assuming(frame, condition, true);
            }
        }
        let mark = self.names.mark();
        for (name, value) in &transition.assignments {
            self.control_reads(value, &transition.origin.part(Part::Assignment(name.clone())), frame);
            self.forget(name);
        }
        self.names.undo(mark);
    }
}
