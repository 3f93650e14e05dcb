//! Finds a pairing under which two models are equal: colour refinement, then a choice wherever they are symmetric.

use crate::compare::Comparison;
use crate::model::{Id, Model, Pairing};

/// How often the search may go through the models' size before it gives up. Only a wrong choice costs more than the
/// logarithm, and only where every element looks like every other, as in cycles of empty states.
const MOST_PASSES: usize = 200;
const LEAST_BUDGET: usize = 1 << 22;

pub fn pairing(left: &Model, right: &Model) -> Option<Pairing> {
    let mut partition = Partition::new(left, right)?;
    let size = left.elements.len() + partition.sides[0].arcs.iter().map(Vec::len).sum::<usize>();
    let budget = LEAST_BUDGET + MOST_PASSES * size;
    let mut choices: Vec<Choice> = Vec::new();
    let mut is_balanced = partition.refine();
    while partition.work < budget {
        if is_balanced {
            let from = choices.last().map_or(0, |choice| choice.position);
            if let Some(position) = partition.next_ambiguous(from) {
                choices.push(Choice { position, cells: partition.cells.len(), tried: Vec::new() });
            } else {
                let pairing = partition.pairing(left, right);
                if (Comparison { left, right, pairing: &pairing }).is_exact() {
                    return Some(pairing);
                }
                // Comparing costs much more for each element than refining does.
                partition.work += MOST_PASSES / 8 * size;
            }
        }
        is_balanced = loop {
            match partition.choose(choices.last_mut()?) {
                Some(is_balanced) => break is_balanced,
                None => _ = choices.pop(),
            }
        };
    }
    None
}

/// A cell in which one left element is tried against each right one.
struct Choice {
    position: usize,
    /// How many cells there were before.
    cells: usize,
    /// The left element, then the right ones.
    tried: Vec<Id>,
}

struct Side {
    arcs: Vec<Vec<(u64, Id)>>,
    /// The elements, those of a cell together.
    order: Vec<Id>,
    position: Vec<usize>,
    cell: Vec<usize>,
    /// A sum over the arcs from the cell that is splitting others.
    signature: Vec<Option<u64>>,
}

/// Elements that nothing has told apart yet. It has the same positions on both sides.
#[derive(Clone, Copy)]
struct Cell {
    start: usize,
    end: usize,
    /// The cell whose end it was cut from.
    parent: usize,
    is_pending: bool,
}

struct Partition {
    sides: [Side; 2],
    cells: Vec<Cell>,
    pending: Vec<usize>,
    work: usize,
}

impl Partition {
    fn new(left: &Model, right: &Model) -> Option<Self> {
        let count = left.order.len();
        let coloured = [left, right].map(|model| {
            let colours = model.colours();
            let mut coloured: Vec<_> = model.order.iter().map(|&id| (0, colours[id], id)).collect();
            coloured.sort_unstable();
            coloured
        });
        if !are_balanced(&coloured) {
            return None;
        }
        let sides = [left, right].map(|model| {
            let mut position = vec![0; model.elements.len()];
            model.order.iter().enumerate().for_each(|(at, id)| position[*id] = at);
            let (cell, signature) = (vec![0; position.len()], vec![None; position.len()]);
            Side { arcs: model.arcs(|_| true), order: model.order.clone(), position, cell, signature }
        });
        let cells = vec![Cell { start: 0, end: count, parent: 0, is_pending: true }];
        let mut partition = Self { sides, cells, pending: vec![0], work: 0 };
        partition.split(&coloured[0], &coloured[1]);
        Some(partition)
    }

    /// Splits cells until all elements of one have alike arcs to each other. False if the sides disagree.
    fn refine(&mut self) -> bool {
        while let Some(splitter) = self.pending.pop() {
            self.cells[splitter].is_pending = false;
            let Cell { start, end, .. } = self.cells[splitter];
            let touched = self.sides.each_mut().map(|side| {
                let mut touched = Vec::new();
                for &(role, target) in side.order[start..end].iter().flat_map(|id| &side.arcs[*id]) {
                    let sum = side.signature[target].get_or_insert_with(|| {
                        touched.push(target);
                        0
                    });
                    *sum = sum.wrapping_add(role);
                }
                let signed = |id: Id| (side.cell[id], side.signature[id].take().unwrap_or_default(), id);
                let mut touched: Vec<_> = touched.into_iter().map(signed).collect();
                touched.sort_unstable();
                touched
            });
            self.work += 1 + touched[0].len();
            if !are_balanced(&touched) {
                self.pending.drain(..).for_each(|cell| self.cells[cell].is_pending = false);
                return false;
            }
            let [left, right] = touched.each_ref().map(|side| side.chunk_by(|a, b| a.0 == b.0));
            left.zip(right).for_each(|(left, right)| self.split(left, right));
        }
        true
    }

    /// Makes a cell of each signature among some elements of one cell.
    fn split(&mut self, left: &[Signed], right: &[Signed]) {
        let (parent, first_new) = (left[0].0, self.cells.len());
        let [left, right] = [left, right].map(|side| side.chunk_by(|a, b| a.1 == b.1));
        for groups in left.zip(right) {
            let Cell { start, end, .. } = self.cells[parent];
            if groups.0.len() == end - start {
                break;
            }
            for (side, group) in self.sides.iter_mut().zip([groups.0, groups.1]) {
                for (to, &(.., id)) in (end - group.len()..).zip(group) {
                    let (from, displaced) = (side.position[id], side.order[to]);
                    side.order.swap(from, to);
                    (side.position[displaced], side.position[id], side.cell[id]) = (from, to, self.cells.len());
                }
            }
            self.cells[parent].end = end - groups.0.len();
            self.cells.push(Cell { start: end - groups.0.len(), end, parent, is_pending: false });
        }
        // What the largest part would tell follows from the whole and the other parts, which keeps this near-linear.
        let parts = (first_new..self.cells.len()).chain([parent]);
        let largest = parts.clone().max_by_key(|cell| self.cells[*cell].end - self.cells[*cell].start);
        let skipped = if self.cells[parent].is_pending { Some(parent) } else { largest };
        for cell in parts.filter(|cell| Some(*cell) != skipped) {
            self.cells[cell].is_pending = true;
            self.pending.push(cell);
        }
    }

    fn cell_at(&self, position: usize) -> usize {
        self.sides[0].cell[self.sides[0].order[position]]
    }

    fn next_ambiguous(&mut self, from: usize) -> Option<usize> {
        let count = self.sides[0].order.len();
        let found = (from..count).find(|position| self.cells[self.cell_at(*position)].end > position + 1);
        self.work += found.unwrap_or(count) - from;
        found
    }

    /// Takes back what followed the last try, and makes the next. `None` if none is left.
    fn choose(&mut self, choice: &mut Choice) -> Option<bool> {
        for Cell { start, end, parent, .. } in self.cells.split_off(choice.cells).into_iter().rev() {
            self.sides.iter_mut().for_each(|side| side.order[start..end].iter().for_each(|id| side.cell[*id] = parent));
            self.cells[parent].end = end;
            self.work += end - start;
        }
        let cell = self.cell_at(choice.position);
        let Cell { start, end, .. } = self.cells[cell];
        if choice.tried.is_empty() {
            choice.tried.push(self.sides[0].order[end - 1]);
        }
        let tried: rustc_hash::FxHashSet<_> = choice.tried[1..].iter().collect();
        let right = *self.sides[1].order[start..end].iter().rev().find(|id| !tried.contains(id))?;
        self.work += choice.tried.len();
        choice.tried.push(right);
        self.split(&[(cell, 0, choice.tried[0])], &[(cell, 0, right)]);
        Some(self.refine())
    }

    fn pairing(&self, left: &Model, right: &Model) -> Pairing {
        let mut pairing = Pairing::new(left, right);
        self.sides[0].order.iter().zip(&self.sides[1].order).for_each(|(left, right)| pairing.join(*left, *right));
        pairing
    }
}

/// A cell, a signature and an element.
type Signed = (usize, u64, Id);

fn are_balanced([left, right]: &[Vec<Signed>; 2]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| (left.0, left.1) == (right.0, right.1))
}
