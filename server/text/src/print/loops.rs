//! The first line of a loop.

use sdfg_formats::python::Dialect;
use sdfg_ir::*;

use super::Printer;
use super::attributes::{attribute, flag};
use super::expressions::written;
use super::words::{code, name, word};
use crate::ranges::direction;
use crate::spelling::language_word;
use crate::usage::single_assignment;

impl Printer<'_> {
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
