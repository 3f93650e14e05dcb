//! Blocks, and the transitions between them.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_formats::Json;
use sdfg_formats::python::Dialect;
use sdfg_ir::*;

use super::Printer;
use super::attributes::{attribute, extras, flag, keyword_extras};
use super::expressions::written;
use super::words::{code, filled, name, string, word};
use crate::normalize::counted;
use crate::ranges::direction;
use crate::spelling::{PLAIN_REGION, WHOLE_BLOCK, is_numbered, language_word};
use crate::symbolic::{negated, none_of};
use crate::usage::single_assignment;

/// What names a block or a node.
#[derive(Default)]
pub struct Label {
    /// As it is written before the colon.
    pub word: Option<String>,
    /// `@label`, where the word cannot say it.
    pub attribute: String,
}

impl Label {
    /// `number` is asked for one if the label cannot serve to refer to it.
    pub fn of(label: &Name, is_unique: bool, is_named: bool, number: impl FnOnce() -> usize) -> Label {
        if !label.is_empty() && !is_numbered(label) && (is_unique || !is_named) {
            return Label { word: Some(name(label)), attribute: String::new() };
        }
        Label { word: is_named.then(|| format!("_{}", number())), attribute: label_attribute(label) }
    }

    pub fn prefix(&self) -> String {
        self.word.as_ref().map(|word| format!("{word}: ")).unwrap_or_default()
    }
}

pub fn label_attribute(label: &Name) -> String {
    if label.is_empty() { String::new() } else { attribute("label", [string(label)]) }
}

pub fn start_attribute(region: &Region) -> &'static str {
    if region.start.is_none() { " @no_start" } else { "" }
}

/// How control leaves a block.
struct Leaving<'a> {
    jumps: Vec<&'a Transition>,
    /// The one that leads to the next block when no jump is taken.
    falling: Option<&'a Transition>,
    stops: bool,
}

impl<'a> Leaving<'a> {
    fn of(transitions: &[&'a Transition], next: Option<BlockId>) -> Self {
        let falls = |it: &Transition| Some(it.destination) == next;
        match transitions {
            [first, second] if are_opposite(first, second) && falls(first) => {
                Leaving { jumps: vec![second], falling: Some(first), stops: false }
            }
            [others @ .., last] if is_default(others, last) && falls(last) => {
                Leaving { jumps: others.to_vec(), falling: Some(last), stops: false }
            }
            all => {
                let stops = next.is_some() && all.iter().all(|it| it.condition.is_some());
                Leaving { jumps: all.to_vec(), falling: None, stops }
            }
        }
    }

    fn change(&self) -> Option<&'a Transition> {
        self.falling.filter(|it| !it.assignments.is_empty() || !it.extras.is_empty())
    }
}

/// Their order then says nothing, and `settle` puts them back into this one.
fn are_opposite(first: &Transition, second: &Transition) -> bool {
    let condition = first.condition.as_ref().filter(|it| !matches!(it.kind(), ExprKind::Unary(UnaryOp::Not, _)));
    condition.is_some_and(|condition| second.condition == Some(negated(condition)))
}

fn is_default(others: &[&Transition], last: &Transition) -> bool {
    let conditions: Option<Vec<Expr>> = others.iter().map(|it| it.condition.clone()).collect();
    conditions.is_some_and(|conditions| none_of(&conditions) == last.condition)
}

/// Reverse postorder, from the start and then from what that does not reach.
fn block_order(region: &Region, leaving: &FxHashMap<BlockId, Vec<&Transition>>) -> Vec<BlockId> {
    let entered: FxHashSet<BlockId> = region.transitions.iter().map(|it| it.destination).collect();
    let sources = region.blocks.iter().filter(|block| !entered.contains(block));
    // The one that is visited last comes next.
    let successors = |block: BlockId| {
        let mut all: Vec<&Transition> = leaving.get(&block).cloned().unwrap_or_default();
        match &all[..] {
            [first, second] if are_opposite(first, second) => {}
            [others @ .., last] if is_default(others, last) => all.reverse(),
            _ => {}
        }
        all
    };
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    for &root in region.start.iter().chain(sources).chain(&region.blocks) {
        let (mut pending, earlier) = (Vec::from_iter(seen.insert(root).then(|| (root, successors(root)))), order.len());
        while let Some((block, unvisited)) = pending.last_mut() {
            match unvisited.pop().map(|it| it.destination) {
                Some(next) => pending.extend(seen.insert(next).then(|| (next, successors(next)))),
                None => {
                    order.push(*block);
                    pending.pop();
                }
            }
        }
        order[earlier..].reverse();
    }
    order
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

    pub(super) fn loop_header(&mut self, repeated: &Loop) -> String {
        let [init, update] = [&repeated.init, &repeated.update].map(|it| it.as_ref().filter(|code| !code.is_blank()));
        let assigned = init.and_then(single_assignment).and_then(|(target, _)| target.as_name());
        let header = match (counting(repeated), init, update) {
            (Some((variable, range)), ..) => {
                let range = self.spelled(&range, &NameMap::default());
                format!("for {} in {}", self.mention(variable), written(&range, Dialect::Code))
            }
            (_, None, None) => format!("while {}", self.condition(&repeated.condition)),
            _ => {
                let [init, update] = [init, update].map(|it| it.map(|code| self.clause(code)).unwrap_or_default());
                format!("for {init}; {}; {update}", self.condition(&repeated.condition))
            }
        };
        let variable = (repeated.variable.as_ref() != assigned)
            .then(|| attribute("variable", [repeated.variable.as_deref().map_or("None".into(), name)]));
        let order = if repeated.update_before_condition { "" } else { " @update_before_condition(False)" };
        let foreign = |(key, code): (&str, Option<&Code>)| {
            Some(format!(
                "{key} = {}",
                word(&language_word(&code.filter(|it| it.language != Language::Python)?.language))
            ))
        };
        let languages: Vec<String> = [("init", init), ("update", update)].into_iter().filter_map(foreign).collect();
        let language = (!languages.is_empty()).then(|| attribute("language", languages));
        header
            + &variable.into_iter().chain(language).collect::<String>()
            + &flag("inverted", repeated.inverted)
            + order
    }

    fn clause(&mut self, clause: &Code) -> String {
        use BinaryOp::{Add, Div, Mul, Sub};

        let parts = match clause.statements.as_deref() {
            Some(
                [
                    Statement {
                        kind: StatementKind::Update { target, op: op @ (Add | Sub | Mul | Div), value }, ..
                    },
                ],
            ) => Some((target, op.notation().0, value)),
            _ => single_assignment(clause).map(|(target, value)| (target, "", value)),
        };
        match parts.filter(|parts| parts.0.as_name().is_some()) {
            Some((target, sign, value)) => format!("{} {sign}= {}", self.condition(target), self.condition(value)),
            None => code(clause),
        }
    }
}

/// The variable and the range of `for variable in range`.
fn counting(repeated: &Loop) -> Option<(&Name, Expr)> {
    let (variable, start) = single_assignment(repeated.init.as_ref()?)?;
    let (updated, next) = single_assignment(repeated.update.as_ref()?)?;
    let (ExprKind::Binary(test, tested, stop), ExprKind::Binary(BinaryOp::Add, stepped, step)) =
        (repeated.condition.kind(), next.kind())
    else {
        return None;
    };
    let is_counting = [updated, tested, stepped].iter().all(|it| it.as_name() == variable.as_name())
        && *test == if direction(step) < 0 { BinaryOp::Gt } else { BinaryOp::Lt };
    let step = Some(step.clone()).filter(|step| *step != Expr::int(1));
    let range = ExprKind::Slice { start: Some(start.clone()), stop: Some(stop.clone()), step };
    is_counting.then_some((variable.as_name()?, range.into()))
}
