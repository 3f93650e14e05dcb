//! Blocks, and the transitions between them.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_formats::Json;
use sdfg_ir::*;

use super::Printer;
use super::attributes::{attribute, extras, keyword_extras};
use super::block_order::{Leaving, block_order};
use super::label::{Label, label_attribute};
use super::words::{filled, string};
use crate::normalize::counted;
use crate::spelling::{PLAIN_REGION, WHOLE_BLOCK};

pub fn start_attribute(region: &Region) -> &'static str {
    if region.start.is_none() { " @no_start" } else { "" }
}

impl<'a> Printer<'a> {
    /// Tells whether it wrote a statement of control flow.
    pub(super) fn region(&mut self, region: &'a Region) -> bool {
        let mut outgoing: FxHashMap<BlockId, Vec<&Transition>> = FxHashMap::default();
        region.transitions.iter().for_each(|it| outgoing.entry(it.source).or_default().push(it));
        let order = block_order(region, &outgoing);
        let leaving: Vec<Leaving> = (order.iter().enumerate())
            .map(|(turn, id)| Leaving::of(outgoing.get(id).map_or(&[], Vec::as_slice), order.get(turn + 1).copied()))
            .collect();
        let labels = self.block_labels(&order, &leaving);
        self.in_block(|printer| {
            // Where no block can be left, the reader makes an empty state for the next transition.
            let (mut has_control, mut makes_state, mut is_pending) = (false, true, false);
            for (turn, (id, leaving)) in order.iter().zip(&leaving).enumerate() {
                let (block, label) = (&printer.program[*id], &labels[id]);
                let is_left = !leaving.jumps.is_empty() || leaving.change().is_some() || leaving.stops;
                let is_implied = match is_left {
                    true => makes_state || label.word.is_some(),
                    false => label.word.is_none() && turn + 1 == order.len() && (is_pending || turn == 0),
                };
                let is_empty = block.state().is_some_and(|it| it.flow.node_count() == 0 && it.location.is_empty())
                    && (block.extras.is_empty() && label.attribute.is_empty() && region.start.is_some());
                let prefix = if is_empty && is_implied { label.prefix() } else { String::new() };
                has_control |= !(is_empty && is_implied) && printer.block(block, label) || is_left;
                let first = printer.lines.len();
                printer.transitions(leaving, &labels);
                printer.lines[first..].iter_mut().take(1).for_each(|line| line.insert_str(0, &prefix));
                is_pending = leaving.change().is_some();
                makes_state = is_pending || leaving.stops;
            }
            has_control
        })
    }

    fn block_labels(&mut self, order: &[BlockId], leaving: &[Leaving]) -> FxHashMap<BlockId, Label> {
        let targets: FxHashSet<BlockId> = leaving.iter().flat_map(|it| &it.jumps).map(|it| it.destination).collect();
        let (program, numbered) = (self.program, &mut self.frame().numbered);
        let counts = counted(order.iter().map(|&id| program[id].label.clone()));
        let labelled = |&id: &BlockId| {
            let label = &program[id].label;
            (id, Label::of(label, counts[label] == 1, targets.contains(&id), || (*numbered += 1, *numbered).1))
        };
        order.iter().map(labelled).collect()
    }

    fn transitions(&mut self, leaving: &Leaving, labels: &FxHashMap<BlockId, Label>) {
        for jump in &leaving.jumps {
            let mut line = format!("goto {}", labels[&jump.destination].word.as_deref().unwrap_or_default());
            line.extend(jump.condition.as_ref().map(|condition| format!(" if {}", self.condition(condition))));
            if !jump.assignments.is_empty() {
                line += &format!(" set {}", self.assignments(jump));
            }
            self.line(line + &extras(&jump.extras));
        }
        if let Some(change) = leaving.change() {
            let assignments = self.assignments(change);
            self.line(format!("set {assignments}{}", extras(&change.extras)));
        }
        if leaving.stops {
            self.line("stop");
        }
    }

    pub(super) fn assignments(&mut self, transition: &Transition) -> String {
        filled(
            transition.assignments.iter().map(|(name, it)| format!("{} = {}", self.mention(name), self.condition(it))),
        )
    }

    /// Tells whether it is a statement of control flow.
    fn block(&mut self, block: &'a Block, label: &Label) -> bool {
        let (prefix, attributes) = (label.prefix(), label.attribute.clone() + &extras(&block.extras));
        let simple = match &block.kind {
            BlockKind::State(state) => return self.state(state, label, attributes),
            BlockKind::Loop(repeated) => {
                let header = self.loop_header(repeated);
                self.braced(format!("{prefix}{header}{attributes}"), &repeated.body);
                return true;
            }
            BlockKind::Region(class, region) => {
                let kind = if class == PLAIN_REGION { String::new() } else { attribute("kind", [string(class)]) };
                self.braced(format!("{prefix}region{kind}{attributes}"), region);
                return true;
            }
            BlockKind::Conditional(branches) => {
                let own = (!label.attribute.is_empty())
                    .then(|| ("label".into(), Json::from(&block.label).to_string().into()));
                let properties = block.extras.iter().cloned().chain(own).collect();
                self.branches(branches, prefix, keyword_extras(WHOLE_BLOCK, &properties));
                return true;
            }
            BlockKind::Break => "break".into(),
            BlockKind::Continue => "continue".into(),
            BlockKind::Return => "return".into(),
            BlockKind::Unknown(class) => format!("block {}", string(class)),
        };
        self.line(format!("{prefix}{simple}{attributes}"));
        true
    }

    fn braced(&mut self, header: String, region: &'a Region) {
        self.line(format!("{header}{} {{", start_attribute(region)));
        self.region(region);
        self.line("}");
    }

    fn branches(&mut self, branches: &'a [Branch], prefix: String, attributes: String) {
        for (turn, branch) in branches.iter().enumerate() {
            let condition = branch.condition.as_ref().map_or("None".into(), |condition| self.condition(condition));
            let header = match turn {
                0 => format!("{prefix}if {condition}{attributes}"),
                _ if branch.condition.is_none() && turn + 1 == branches.len() => "} else".into(),
                _ => format!("}} elif {condition}"),
            };
            self.lines.pop_if(|_| turn > 0);
            self.braced(header + &label_attribute(&branch.label) + &extras(&branch.extras), &branch.body);
        }
    }
}
