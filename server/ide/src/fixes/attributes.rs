//! Sets the storage of a declaration and the schedule of a statement.

use sdfg_ir::{Origin, Part, Schedule, Storage, TextRange};
use sdfg_syntax::ast::{Declaration, Statement, StatementKind as Kind};

use super::text::Text;
use crate::Edit;
use crate::layout::Layout;
use crate::scan::{between, next};
use crate::statements;

impl Text<'_> {
    pub(super) fn set_storage(&self, data: Origin, storage: &Storage) -> Option<Vec<Edit>> {
        let name = self.head(data);
        let declaration = statements::declaration(self.file, name)?;
        let [first, last] = [declaration.names.first()?.range, declaration.names.last()?.range];
        let written = self.sites.range(&data.part(Part::Storage));
        let edit = match declaration.attributes.iter().find(|attribute| attribute.range == written) {
            // Its keywords, such as a stream's depth, stay.
            Some(it) if it.name != "storage" && !it.keywords.is_empty() => {
                Edit::replace(between(written.start, next(self.text, written.start, '(')?), format!("@{storage}"))
            }
            Some(_) => Edit::replace(written, format!("@{storage}")),
            None => {
                let before = declaration.dtype.as_ref().map_or(last, |dtype| dtype.range());
                Edit::insert(before.end, format!(" @{storage}"))
            }
        };
        if first == last { Some(vec![edit]) } else { self.set_apart(declaration, name, edit) }
    }

    /// Splits a declaration of several names, so that an edit of what follows them holds for one.
    fn set_apart(&self, declaration: &Declaration, name: TextRange, edit: Edit) -> Option<Vec<Edit>> {
        let names: Vec<_> = declaration.names.iter().map(|word| word.range).collect();
        let position = names.iter().position(|it| *it == name)?;
        let keyword = self.slice(between(declaration.range.start, names[0].start));
        let tail = between(names.last()?.end, declaration.range.end);
        let [before, after] = [(tail.start, edit.range.start), (edit.range.end, tail.end)];
        let [before, after] = [before, after].map(|(start, end)| self.slice(between(start, end)));
        let separator = Layout::of(self.text, declaration.range).separator();
        let split = |left: TextRange, right: TextRange, tail: &str| {
            let comma = next(self.text, left.end, ',')?;
            let gap = self.slice(between(comma + 1, right.start));
            let gap = if gap.contains('\n') { gap } else { &separator };
            Some(Edit::replace(between(left.end, right.start), format!("{tail}{gap}{keyword}")))
        };
        let mut edits = Vec::new();
        if let Some(previous) = position.checked_sub(1) {
            edits.push(split(names[previous], name, self.slice(tail))?);
        }
        edits.push(match names.get(position + 1) {
            Some(following) => split(name, *following, &format!("{before}{}{after}", edit.text))?,
            None => edit,
        });
        Some(edits)
    }

    pub(super) fn set_schedule(&self, node: Origin, schedule: &Schedule) -> Option<Vec<Edit>> {
        let (head, written) = (self.head(node), self.sites.range(&node.part(Part::Schedule)));
        if written != head {
            return Some(vec![Edit::replace(written, format!("@{schedule}"))]);
        }
        let statement = self.statement(node)?;
        let takes_one = match &statement.kind {
            Kind::Scope(_) | Kind::Nested { .. } | Kind::Library { .. } | Kind::Assign { .. } => {
                statement.keyword == head
            }
            Kind::Invoke { graph, .. } => graph.range == head,
            _ => false,
        };
        let end = self.end_of_header(statement).filter(|_| takes_one)?;
        Some(vec![Edit::insert(end, format!(" @{schedule}"))])
    }

    /// Where another attribute can stand.
    pub(super) fn end_of_header(&self, statement: &Statement) -> Option<u32> {
        if statement.bodies().is_empty() {
            return Some(statement.range.end);
        }
        let parts = (statements::expressions(statement).into_iter().map(|expr| expr.range()))
            .chain(statements::operands(statement).into_iter().map(|operand| operand.range))
            .chain(statement.attributes.iter().map(|attribute| attribute.range));
        let brace = next(self.text, parts.fold(statement.keyword.end, |end, part| end.max(part.end)), '{')?;
        Some(self.text[..brace as usize].trim_end().len() as u32)
    }
}
