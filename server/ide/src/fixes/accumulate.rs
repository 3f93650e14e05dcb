//! Turns `old op value` into a write of `value` with conflict resolution.

use sdfg_ir::{Expr, NodeKind, Origin, StatementKind, TextRange};
use sdfg_syntax::ast::{Assignment, Code, Operand, Ports, Statement, StatementKind as Kind};
use sdfg_text::excerpt::{wcr_attribute, wcr_operator};

use super::text::Text;
use crate::Edit;
use crate::element::Element;
use crate::scan::{between, contains, mentions, next};
use crate::statements;

impl Text<'_> {
    pub(super) fn accumulate(&self, tasklet: Origin, edge: Origin, value: TextRange, wcr: &Expr) -> Option<Vec<Edit>> {
        let around = statements::around(self.file, self.head(tasklet));
        let (statement, outer) = around.split_last()?;
        // Memlets that are spelled out around it would go on saying what it did before.
        let spells_out =
            |it: &&Statement| matches!(&it.kind, Kind::Scope(it) if !it.reads.is_empty() || !it.writes.is_empty());
        (!outer.iter().any(spells_out)).then_some(())?;
        match &statement.kind {
            Kind::Assign { operator: Assignment::Plain | Assignment::Steps, .. }
                if statement.keyword == self.head(tasklet) =>
            {
                self.in_assignment(statement, self.in_code(tasklet, value)?, wcr)
            }
            Kind::Tasklet { ports, code, .. } => {
                let output = ports.outputs.iter().find(|operand| operand.range == self.sites.whole(edge))?;
                let mut edits = self.in_tasklet(tasklet, ports, code, value)?;
                edits.push(Edit::insert(output.range.end, wcr_attribute(wcr)));
                Some(edits)
            }
            _ => None,
        }
    }

    fn in_assignment(&self, statement: &Statement, kept: TextRange, wcr: &Expr) -> Option<Vec<Edit>> {
        let end = statement.attributes.first().map_or(statement.range.end, |attribute| attribute.range.start);
        let end = self.text[..end as usize].trim_end().len() as u32;
        let [before, after] = self.all_but(kept, between(statement.keyword.start, end))?;
        let (operator, attribute) =
            wcr_operator(wcr).map_or_else(|| ("=", wcr_attribute(wcr)), |it| (it, String::new()));
        let [open, close] = self.brackets(kept);
        // `s[0]min=` would read well, but `smin=` would not.
        let space = if self.text[..before.start as usize].ends_with(' ') { "" } else { " " };
        Some(vec![
            Edit::replace(before, format!("{space}{operator} {open}")),
            Edit::replace(after, close.to_owned() + &attribute),
        ])
    }

    fn in_tasklet(&self, origin: Origin, ports: &Ports, code: &Code, value: TextRange) -> Option<Vec<Edit>> {
        let (_, Element::Node(block, node)) = self.elements.at(origin)? else { return None };
        let NodeKind::Tasklet(tasklet) = &self.program[*block].state()?.flow[*node].kind else { return None };
        let mut assigned = None;
        for statement in tasklet.code.statements.as_deref()? {
            statement.walk(&mut |statement| match &statement.kind {
                StatementKind::Assign { value: whole, .. } if contains(whole.range(), value) => assigned = Some(whole),
                _ => {}
            });
        }
        let kept = self.in_code(origin, value)?;
        let whole = self.in_code(origin, assigned?.range())?;
        let dropped = self.all_but(kept, whole)?;
        let mut edits: Vec<_> =
            dropped.into_iter().zip(self.brackets(kept)).map(|it| Edit::replace(it.0, it.1)).collect();
        let is_dropped = |operand: &Operand| {
            let found = operand.connector.as_ref().map(|word| mentions(self.text, code.range, &word.name));
            let is_gone = |mention: &TextRange| dropped.iter().any(|range| contains(*range, *mention));
            found.is_some_and(|found| !found.is_empty() && found.iter().all(is_gone))
        };
        if let Some(position) = ports.inputs.iter().position(is_dropped) {
            edits.push(self.remove_operand(&ports.inputs, position)?);
        }
        Some(edits)
    }

    /// A value on several lines needs them.
    fn brackets(&self, value: TextRange) -> [&'static str; 2] {
        if ["\n", "\\n"].iter().any(|end| self.slice(value).contains(end)) { ["(", ")"] } else { ["", ""] }
    }

    /// What lies before and after a part. `None` if that holds a comment.
    fn all_but(&self, kept: TextRange, whole: TextRange) -> Option<[TextRange; 2]> {
        let rest = [between(whole.start, kept.start), between(kept.end, whole.end)];
        (contains(whole, kept) && rest.iter().all(|range| !self.slice(*range).contains('#'))).then_some(rest)
    }

    /// With its comma.
    fn remove_operand(&self, operands: &[Operand], position: usize) -> Option<Edit> {
        let own = operands[position].range;
        let after = &self.text[own.end as usize..];
        let range = match position.checked_sub(1).map(|previous| operands[previous].range) {
            _ if after.trim_start().starts_with(',') => {
                let rest = &self.text[next(self.text, own.end, ',')? as usize + 1..];
                between(own.start, (self.text.len() - rest.trim_start().len()) as u32)
            }
            Some(previous) if !self.slice(between(previous.end, own.start)).contains('#') => {
                between(previous.end, own.end)
            }
            _ => own,
        };
        Some(Edit::replace(range, ""))
    }
}
