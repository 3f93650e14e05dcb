//! Sequences of blocks, and the transitions between them.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::*;
use sdfg_syntax::ast::{self, Assignment, Declared, StatementKind as Kind, Word};

use super::Reader;
use super::attributes::Attributes;
use super::names::Meaning;
use crate::spelling::is_numbered;
use crate::suggest::suggest;
use crate::symbolic::none_of;
use crate::symbols::undeclared_type;

/// What a transition has beside its ends and its condition.
#[derive(Default)]
struct Change {
    origin: Option<Origin>,
    assignments: Vec<(Name, Expr)>,
    extras: Extras,
}

/// A region up to the current statement.
#[derive(Default)]
struct Sequence<'a> {
    region: Region,
    /// The block that `goto` leaves. `None` at the start and after `stop`.
    last: Option<BlockId>,
    /// Of its `goto` lines.
    conditions: Vec<Option<Expr>>,
    /// A `set` that waits for the next block.
    pending: Option<Change>,
    /// `None` for a label that several blocks have.
    labels: FxHashMap<&'a str, Option<BlockId>>,
    /// The transitions that lack their destination.
    jumps: Vec<(usize, &'a Word)>,
    has_broken_line: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn region(
        &mut self,
        body: &'a [ast::Statement],
        attributes: &mut Attributes<'a>,
        head: TextRange,
    ) -> Region {
        self.in_block(|reader| reader.open_region(body, attributes, head))
    }

    /// Its declarations join the current block of names.
    pub(super) fn open_region(
        &mut self,
        body: &'a [ast::Statement],
        attributes: &mut Attributes<'a>,
        head: TextRange,
    ) -> Region {
        self.hoist(body);
        let mut sequence = Sequence::default();
        body.iter().for_each(|statement| self.control(statement, &mut sequence));
        let has_start = !self.flag(attributes, "no_start").unwrap_or(false);
        if sequence.pending.is_some() || has_start && sequence.region.blocks.is_empty() {
            self.empty_state(&mut sequence, None, head);
        }
        let Sequence { mut region, labels, jumps, has_broken_line, .. } = sequence;
        for (position, target) in jumps.into_iter().rev() {
            let (message, is_unknown) = match labels.get(&*target.name) {
                Some(&Some(block)) => {
                    region.transitions[position].destination = block;
                    continue;
                }
                Some(None) => ("several blocks here are labelled", false),
                None => ("no block beside this one is labelled", true),
            };
            region.transitions.remove(position);
            if !has_broken_line {
                let error = self.invalid(target.range, format!("{message} `{}`", target.name));
                suggest(error, &target.name, labels.keys().copied().filter(|_| is_unknown));
            }
        }
        Region { start: region.blocks.first().copied().filter(|_| has_start), ..region }
    }

    fn control(&mut self, statement: &'a ast::Statement, sequence: &mut Sequence<'a>) {
        let mut attributes = Attributes::of(&statement.attributes);
        let label = statement.label.as_ref();
        match (&statement.kind, self.symbol_assignment(statement)) {
            (Kind::Declaration(declaration), _) if declaration.keyword != Some(Declared::Let) => {}
            (Kind::Code(code), _) => self.hook(statement, code),
            (Kind::Set(assignments), _) => self.set(statement, assignments, sequence),
            (_, Some(assignment)) => self.set(statement, &[assignment], sequence),
            (Kind::Goto { target, condition, assignments }, _) => {
                let source = self.source_block(sequence, label, statement.keyword);
                let Change { origin, assignments, extras } = self.change(statement, assignments);
                let origin = origin.unwrap_or_default();
                condition.iter().for_each(|it| self.sites.mark(origin, Part::Condition, it.range()));
                let condition = condition.as_ref().map(|condition| self.condition(condition));
                sequence.conditions.push(condition.clone());
                sequence.jumps.push((sequence.region.transitions.len(), target));
                let transition = Transition { origin, source, destination: source, condition, assignments, extras };
                sequence.region.transitions.push(transition);
            }
            (Kind::Stop, _) => {
                self.source_block(sequence, label, statement.keyword);
                self.refuse_attributes(attributes);
                sequence.last = None;
            }
            _ => {
                sequence.has_broken_line |= matches!(statement.kind, Kind::Broken(..));
                let origin = self.sites.add(statement.range, label.map_or(statement.keyword, |label| label.range));
                let block = match self.compound(statement, &mut attributes, origin) {
                    Some(kind) => {
                        let label = self.label(label, &mut attributes);
                        let block = Block { origin, label, kind, extras: self.extras(attributes) };
                        self.with_conditional_properties(block, statement)
                    }
                    None => {
                        let kind = BlockKind::State(self.lone_state(statement));
                        Block { origin, label: self.label(label, &mut Attributes::default()), kind, extras: Vec::new() }
                    }
                };
                self.append(sequence, block, label);
            }
        }
    }

    pub(super) fn label(&mut self, word: Option<&Word>, attributes: &mut Attributes<'a>) -> Name {
        let written = word.map(|word| word.name.clone()).filter(|name| !is_numbered(name));
        self.word_attribute(attributes, "label").or(written).unwrap_or_default()
    }

    /// `k = value` or `k += value`, where `k` is a symbol.
    pub(super) fn symbol_assignment(&self, statement: &ast::Statement) -> Option<(Word, Expr)> {
        let Kind::Assign { target, operator, value } = &statement.kind else { return None };
        let name = target.as_name().filter(|name| matches!(self.find(name), Some((_, Meaning::Symbol))))?;
        let value = match operator {
            Assignment::Plain => value.clone(),
            Assignment::Combine(op) => Expr::new(ExprKind::Binary(*op, target.clone(), value.clone()), statement.range),
            Assignment::Min => crate::symbolic::call("min", [target.clone(), value.clone()]),
            Assignment::Max => crate::symbolic::call("max", [target.clone(), value.clone()]),
            Assignment::Steps => return None,
        };
        Some((Word { name: name.clone(), range: target.range() }, value))
    }

    fn set(&mut self, statement: &'a ast::Statement, assignments: &[(Word, Expr)], sequence: &mut Sequence<'a>) {
        if sequence.conditions.contains(&None) {
            sequence.last = None;
        }
        self.source_block(sequence, statement.label.as_ref(), statement.keyword);
        sequence.pending = Some(self.change(statement, assignments));
    }

    fn change(&mut self, statement: &'a ast::Statement, written: &[(Word, Expr)]) -> Change {
        let origin = self.sites.add(statement.range, statement.keyword);
        let mut assignments: Vec<(Name, Expr)> = Vec::new();
        let mut names = FxHashSet::default();
        for (word, value) in written {
            self.sites.mark(
                origin,
                Part::Assignment(word.name.clone()),
                TextRange { end: value.range().end, ..word.range },
            );
            if !names.insert(&word.name) {
                self.invalid(word.range, format!("`{}` is set twice in one transition", word.name));
            }
            assignments.push((word.name.clone(), self.condition(value)));
        }
        for ((word, _), (_, value)) in written.iter().zip(&assignments) {
            let depth = self.frames.len() - 1;
            if self.frames[depth].is_implicit && self.find(&word.name).is_some_and(|(home, _)| home < depth) {
                self.invalid(word.range, format!("`{}` cannot be set from within a map or a state", word.name)).help =
                    Some("set a symbol of another name".into());
            }
            self.check_new_value(word, value);
            self.note_type(&word.name, value);
            self.frame().blocks[0].entry(word.name.clone()).or_insert(Meaning::Symbol);
        }
        Change { origin: Some(origin), assignments, extras: self.extras(Attributes::of(&statement.attributes)) }
    }

    pub(super) fn note_type(&mut self, name: &Name, value: &Expr) {
        let dtype = undeclared_type(value, &|name| self.type_of(name));
        let frame = self.frame();
        let is_whole = dtype.prim().is_some_and(Prim::is_integer);
        frame.value_types.entry(name.clone()).or_insert(if is_whole { Prim::Int64.into() } else { dtype });
    }

    /// The block that the next transition leaves, which is an empty state where no other can be.
    fn source_block(&mut self, sequence: &mut Sequence<'a>, label: Option<&'a Word>, at: TextRange) -> BlockId {
        match sequence.last {
            Some(last) if sequence.pending.is_none() && label.is_none() => last,
            _ => self.empty_state(sequence, label, at),
        }
    }

    fn empty_state(&mut self, sequence: &mut Sequence<'a>, word: Option<&'a Word>, at: TextRange) -> BlockId {
        let origin =
            self.sites.add(word.map_or_else(TextRange::default, |word| word.range), word.map_or(at, |it| it.range));
        let label = self.label(word, &mut Attributes::default());
        self.append(
            sequence,
            Block { origin, label, kind: BlockKind::State(State::default()), extras: Vec::new() },
            word,
        )
    }

    fn append(&mut self, sequence: &mut Sequence<'a>, block: Block, label: Option<&'a Word>) -> BlockId {
        let head = self.sites.range(&block.origin.into());
        let destination = self.blocks.alloc(block);
        let conditions: Option<Vec<Expr>> = sequence.conditions.drain(..).collect();
        let Change { origin, assignments, extras } = sequence.pending.take().unwrap_or_default();
        if let (Some(source), Some(conditions)) = (sequence.last.replace(destination), conditions) {
            let origin = origin.unwrap_or_else(|| self.sites.add(TextRange::default(), head));
            let condition = none_of(&conditions);
            sequence.region.transitions.push(Transition {
                origin,
                source,
                destination,
                condition,
                assignments,
                extras,
            });
        }
        sequence.region.blocks.push(destination);
        if let Some(label) = label {
            sequence.labels.entry(&label.name).and_modify(|known| *known = None).or_insert(Some(destination));
        }
        destination
    }
}
