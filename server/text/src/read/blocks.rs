//! The blocks that have a statement of their own: states, loops, conditionals and regions.

use sdfg_formats::NOT_UNDERSTOOD;
use sdfg_ir::*;
use sdfg_syntax::ast::{self, Clause, StatementKind as Kind, Word};

use super::Reader;
use super::attributes::Attributes;
use super::code::one_statement;
use super::expressions::broken;
use super::names::Meaning;
use crate::outline::Mode;
use crate::ranges::direction;
use crate::spelling::{PLAIN_REGION, WHOLE_BLOCK, language};

impl<'a> Reader<'a> {
    /// `None` for a statement of dataflow.
    pub(super) fn compound(
        &mut self,
        statement: &'a ast::Statement,
        attributes: &mut Attributes<'a>,
        origin: Origin,
    ) -> Option<BlockKind> {
        let head = statement.keyword;
        Some(match &statement.kind {
            Kind::State { is_dataflow, body } => {
                let mode = match is_dataflow {
                    false => Mode::State,
                    true if self.flag(attributes, "explicit").unwrap_or(false) => Mode::Explicit,
                    true => Mode::Dataflow,
                };
                let location = attributes.take("location").map(|it| self.location(it)).unwrap_or_default();
                BlockKind::State(State { location, ..self.state(body, mode, statement) })
            }
            Kind::ForIn { variable, range, body } => {
                let (init, condition, update) = counting(variable, range);
                self.repeated([Some(&init), Some(&update)], &condition, body, attributes, origin)
            }
            Kind::For { init, condition, update, body } => {
                self.repeated([init.as_ref(), update.as_ref()], condition, body, attributes, origin)
            }
            Kind::If(branches) => {
                BlockKind::Conditional(branches.iter().zip(0..).map(|(it, turn)| self.branch(it, turn == 0)).collect())
            }
            Kind::Region(body) => {
                let class = self.word_attribute(attributes, "kind").unwrap_or(PLAIN_REGION.into());
                BlockKind::Region(class, self.region(body, attributes, head))
            }
            Kind::Block(class) => {
                self.report(&NOT_UNDERSTOOD, class.range, format!("`{}` is not a known type of block", class.name));
                BlockKind::Unknown(class.name.clone())
            }
            Kind::Break => BlockKind::Break,
            Kind::Continue => BlockKind::Continue,
            Kind::Return => {
                if self.frame().is_implicit {
                    self.invalid(head, "a map or a state cannot return from its graph").help =
                        Some("put the rest of its body into an `else`".into());
                }
                BlockKind::Return
            }
            // As a loop, it lets its body `break`.
            Kind::Broken(line, Some(body)) if !super::dataflow::opens_dataflow(line) => {
                self.repeated([None, None], &broken(line.range), body, attributes, origin)
            }
            _ => return None,
        })
    }

    pub(super) fn with_conditional_properties(&mut self, mut block: Block, statement: &'a ast::Statement) -> Block {
        let Kind::If(branches) = &statement.kind else { return block };
        let attribute = branches.first().and_then(|first| Attributes::of(&first.attributes).take(WHOLE_BLOCK));
        block.extras = self.keyword_extras(attribute);
        block.extras.retain(|(key, _)| key != "label");
        let label = attribute.and_then(|attribute| attribute.keywords.iter().find(|(key, _)| key == "label"));
        Block { label: label.map_or(block.label, |(_, label)| self.word(label)), ..block }
    }

    fn branch(&mut self, branch: &'a ast::Branch, is_first: bool) -> Branch {
        let origin = self.sites.add(branch.range, branch.keyword);
        let written = branch.condition.as_ref().filter(|condition| *condition.kind() != ExprKind::None);
        written.iter().for_each(|condition| self.sites.mark(origin, Part::Condition, condition.range()));
        let mut attributes = Attributes::of(&branch.attributes);
        attributes.take_any(|name| is_first && name == WHOLE_BLOCK);
        let condition = written.map(|condition| self.condition(condition));
        let body = self.region(&branch.body, &mut attributes, branch.keyword);
        Branch { origin, label: self.label(None, &mut attributes), condition, body, extras: self.extras(attributes) }
    }

    fn repeated(
        &mut self,
        [init, update]: [Option<&Clause>; 2],
        condition: &Expr,
        body: &'a [ast::Statement],
        attributes: &mut Attributes<'a>,
        origin: Origin,
    ) -> BlockKind {
        let mut variable =
            if let Some(Clause::Assign { target, .. }) = init { Some(target.name.clone()) } else { None };
        if let Some(attribute) = attributes.take("variable") {
            let name = self.argument(attribute);
            variable = (*name.kind() != ExprKind::None).then(|| self.word(&name));
        }
        self.sites.mark(origin, Part::Condition, condition.range());
        if let Some(Clause::Assign { target, .. }) = init {
            self.check_loop_variable(&target.name, target.range);
        }
        let languages = attributes.take("language").map(|attribute| self.location(attribute)).unwrap_or_default();
        let [init_language, update_language] =
            ["init", "update"].map(|key| languages.get(key).map_or(Language::Python, |word| language(word)));
        let init = init.map(|clause| self.clause(clause, init_language, origin, Part::Init));
        let open = self.frame().open_loops.len();
        self.frame().open_loops.extend(variable.clone());
        let repeated = self.in_block(|reader| {
            reader.block_names().extend(variable.clone().map(|name| (name, Meaning::Symbol)));
            BlockKind::Loop(Box::new(Loop {
                variable,
                init,
                condition: reader.condition(condition),
                update: update.map(|clause| reader.clause(clause, update_language, origin, Part::Update)),
                inverted: reader.flag(attributes, "inverted").unwrap_or(false),
                update_before_condition: reader.flag(attributes, "update_before_condition").unwrap_or(true),
                body: reader.region(body, attributes, condition.range()),
            }))
        });
        self.frame().open_loops.truncate(open);
        repeated
    }

    fn clause(&mut self, clause: &Clause, language: Language, origin: Origin, part: Part) -> Code {
        let (range, word, operator, value) = match clause {
            Clause::Assign { range, target, operator, value } => (*range, target, operator, value),
            Clause::Code(code) => {
                self.sites.mark(origin, part, code.range);
                let own = self.sites.add(code.range, code.range);
                self.sites.mark_code(own, code);
                return self.code(code, language, own);
            }
        };
        self.sites.mark(origin, part, range);
        let target = Expr::new(ExprKind::Name(word.name.clone(), SymbolTraits::default()), word.range);
        let value = self.condition(value);
        self.check_new_value(word, &value);
        self.note_type(&word.name, &value);
        let kind = match *operator {
            None => StatementKind::Assign { targets: vec![target], value },
            Some(op) => StatementKind::Update { target, op, value },
        };
        one_statement(kind, range)
    }
}

/// The three parts of `for variable in range`.
fn counting(variable: &Word, range: &Expr) -> (Clause, Expr, Clause) {
    let at = range.range();
    let [start, stop, step] = match range.kind() {
        ExprKind::Slice { start, stop, step } => [start, stop, step].map(Clone::clone),
        _ => [None, None, None],
    };
    let step = step.unwrap_or_else(|| Expr::int(1));
    let name = Expr::new(ExprKind::Name(variable.name.clone(), SymbolTraits::default()), variable.range);
    let test = if direction(&step) < 0 { BinaryOp::Gt } else { BinaryOp::Lt };
    let condition = Expr::new(ExprKind::Binary(test, name.clone(), stop.unwrap_or_else(|| broken(at))), at);
    let assign = |value| Clause::Assign { range: at, target: variable.clone(), operator: None, value };
    (assign(start.unwrap_or_else(|| broken(at))), condition, assign(Expr::binary(BinaryOp::Add, name, step)))
}
