//! Lets a statement work on a copy of some data in another storage.

use sdfg_ir::{Data, DataKind, DataRole, Expr, Lifetime, Name, Origin, Storage, TextRange};
use sdfg_syntax::ast::{self, Statement, StatementKind as Kind};
use sdfg_syntax::quoted_name;
use sdfg_text::excerpt::Excerpts;

use super::text::Text;
use crate::Edit;
use crate::layout::Layout;
use crate::scan::next;
use crate::statements;

impl Text<'_> {
    pub(super) fn stage(&self, user: Origin, data: &Name, storage: &Storage, is_written: bool) -> Option<Vec<Edit>> {
        let around = statements::around(self.file, self.head(user));
        let (statement, outer) = around.split_last()?;
        let is_scope = |it: &&Statement| matches!(it.kind, Kind::Scope(_));
        let is_explicit = |it: &&Statement| it.attributes.iter().any(|attribute| attribute.name == "explicit");
        // Iterations that each copied all of it back would undo the writes of the others.
        (!(is_written && outer.iter().any(is_scope) || outer.iter().any(is_explicit))).then_some(())?;
        let mut found = Vec::new();
        mentions(statement, data, &mut found).filter(|()| !found.is_empty())?;

        let graph = self.elements.at(user)?.0;
        let name = self.unused_name(data, storage);
        let descriptor = staged(self.program[graph].data.get(data)?, storage)?;
        let declaration = Excerpts { program: self.program, graph }.data(&name, &descriptor);
        let (original, copy) = (quoted_name(data), quoted_name(&name));
        let layout = Layout::of(self.text, statement.range);
        let separator = layout.separator();
        let is_block = !outer.last().is_some_and(|it| matches!(it.kind, Kind::State { .. } | Kind::Scope(_)));
        let mut edits = vec![Edit::insert(layout.start(), format!("{declaration}{separator}"))];
        // A `goto` must not skip the copy.
        let start = match statement.label.as_ref().filter(|_| is_block) {
            Some(label) => {
                let rest = &self.text[next(self.text, label.range.end, ':')? as usize + 1..];
                (self.text.len() - rest.trim_start().len()) as u32
            }
            None => layout.start(),
        };
        edits.push(Edit::insert(start, format!("copy {original} -> {copy}{separator}")));
        edits.extend(found.into_iter().map(|range| Edit::replace(range, &*copy)));
        edits.extend(is_written.then(|| Edit::insert(layout.end(), format!("{separator}copy {copy} -> {original}"))));
        Some(edits)
    }

    /// Such as `A_gpu`.
    fn unused_name(&self, data: &str, storage: &Storage) -> Name {
        let suffix = match storage {
            Storage::GpuShared => "shared".into(),
            Storage::FpgaLocal => "local".into(),
            _ => storage.name().split('_').next().unwrap_or_default().to_lowercase(),
        };
        let stem = format!("{data}_{suffix}");
        let taken = self.text.match_indices(&stem).filter_map(|(start, _)| {
            let rest = &self.text[start + stem.len()..];
            let digits = &rest[..rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len())];
            if digits.is_empty() { Some(1) } else { digits.parse::<u32>().ok() }
        });
        taken.max().map_or(stem.as_str().into(), |last| format!("{stem}{}", u64::from(last) + 1).into())
    }
}

/// The same layout, so that whatever relies on the strides still holds.
fn staged(data: &Data, storage: &Storage) -> Option<Data> {
    matches!(data.kind, DataKind::Array | DataKind::Scalar).then(|| Data {
        role: DataRole::Owned,
        transient: true,
        may_alias: false,
        storage: storage.clone(),
        lifetime: Lifetime::Scope,
        location: Default::default(),
        extras: Vec::new(),
        ..data.clone()
    })
}

/// `None` if renaming them would not do: the statement picks a node of the data, or declares its name anew.
fn mentions(statement: &Statement, data: &Name, found: &mut Vec<TextRange>) -> Option<()> {
    let operands = statements::operands(statement);
    if matches!(&statement.kind, Kind::Declaration(it) if it.names.iter().any(|word| word.name == *data)) {
        return None;
    }
    // A tasklet's operand that is only a name is a connector.
    let is_tasklet = matches!(statement.kind, Kind::Tasklet { .. });
    let values = operands.iter().filter_map(|operand| {
        operand.value.as_ref().filter(|value| !(is_tasklet && operand.connector.is_none() && value.as_name().is_some()))
    });
    let separated = statement.attributes.iter().filter(|it| it.name.starts_with("separate_") || it.name == "data");
    let arguments = separated.flat_map(|attribute| attribute.arguments.iter().flatten());
    let mut is_picked = false;
    for expr in statements::expressions(statement).into_iter().chain(values).chain(arguments) {
        expr.walk(&mut |part: &Expr| {
            is_picked |= ast::picked(part).is_some_and(|(base, _)| base.as_name() == Some(data));
            found.extend((part.as_name() == Some(data)).then(|| part.range()));
        });
    }
    (!is_picked).then_some(())?;
    let is_connector = operands.iter().any(|it| it.connector.as_ref().is_some_and(|word| word.name == *data));
    if is_connector && matches!(statement.kind, Kind::Nested { .. }) {
        return Some(());
    }
    statement.bodies().into_iter().flatten().try_for_each(|inner| mentions(inner, data, found))
}
