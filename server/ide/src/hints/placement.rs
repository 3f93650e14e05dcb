//! Storage and schedules that the text leaves to their defaults.

use sdfg_analysis::Reason;
use sdfg_ir::{BlockId, Change, Data, DataRole, GraphId, Name, NodeId, Origin, Part, Schedule, Scope, Storage};
use sdfg_syntax::ast::Declaration;

use super::{Finder, HintKind, Inferred};
use crate::phrases::resolved;

impl Finder<'_> {
    /// Arguments and views get none: theirs is the host's, or that of other data.
    pub(super) fn storage(&mut self, id: GraphId, declaration: &Declaration, name: &Name, data: &Data) {
        if data.storage != Storage::Default || data.role != DataRole::Owned || self.says(data.origin, Part::Storage) {
            return;
        }
        let before =
            declaration.dtype.as_ref().map(|dtype| dtype.range()).or(declaration.names.last().map(|it| it.range));
        let (Some(before), Some(storage)) = (before, self.facts.storage(id, name)) else { return };
        let (label, is_silent) = (format!("@{}", storage.value), storage.reason == Reason::Unused);
        let can_be_written = !matches!(storage.value, Storage::Unknown(_));
        let hint = Inferred::new(before.end, HintKind::Storage, label, resolved(storage), can_be_written);
        self.found.push(Inferred { is_silent, ..hint });
    }

    pub(super) fn schedule(&mut self, block: BlockId, node: NodeId, origin: Origin, scope: &Scope) {
        if scope.schedule != Schedule::Default || self.says(origin, Part::Schedule) {
            return;
        }
        let schedule = self.facts.schedule(block, node);
        let edits = self.snapshot.edits(&Change::Schedule { node: origin, schedule: schedule.value.clone() });
        let Some([edit]) = edits.as_deref() else { return };
        // Writing it would settle a dispute between the operands, which is the user's to settle.
        let can_be_written = self.facts.dissenting_operand(block, node).is_none();
        let label = format!("@{}", schedule.value);
        self.found.push(Inferred::new(edit.range.start, HintKind::Schedule, label, resolved(schedule), can_be_written));
    }

    /// Whether the text has that part, if only to say `@Default`.
    pub(super) fn says(&self, origin: Origin, part: Part) -> bool {
        self.snapshot.source().range(&origin.part(part)) != self.snapshot.source().range(&origin.into())
    }
}
