//! The storage and the schedules that are legal at the cursor.

use sdfg_ir::{Device, Schedule, Storage, TextRange};
use sdfg_syntax::ast::{Statement, StatementKind as Kind};

use super::Completer;
use crate::element::Element;
use crate::glossary::{Owner, SCHEDULES, STORAGES, Term};
use crate::scan::{contains, is_in_word, slice};
use crate::statements;

/// In a text of no more bytes, the rules check each storage before it is offered.
const LONGEST_TRIED: usize = 16 << 10;

fn written_schedule(statement: &Statement) -> Option<Schedule> {
    let mut named = statement.attributes.iter().map(|attribute| Schedule::from_name(&attribute.name));
    named.find(|schedule| schedule.device().is_some())
}

impl Completer<'_> {
    /// Those that can be allocated where the declaration stands, and accessed by each map that uses the data.
    pub(super) fn storages(&self, owner: Owner, declared: &[&str]) -> Vec<Term> {
        let (here, users) = (self.device(), self.users(declared));
        let has_fpga = self.snapshot.source().text().contains("@FPGA_");
        // An allocation moves into the kernel that holds all uses.
        let allocators = match here {
            Some(Device::Host) if owner == Owner::Argument => vec![Device::Host],
            Some(Device::Host) if users.is_empty() && has_fpga => vec![Device::Host, Device::Fpga],
            Some(Device::Host) => [&[Device::Host], &users[..]].concat(),
            Some(device) => vec![device],
            None => vec![Device::Host, Device::Gpu, Device::Fpga],
        };
        let is_legal = |term: &&Term| {
            let storage = Storage::from_name(term.word());
            let is_private = matches!(storage, Storage::Register | Storage::CpuThreadLocal);
            allocators.iter().any(|device| device.can_allocate(&storage))
                && users.iter().all(|device| device.can_access(&storage))
                && !(is_private && owner == Owner::Argument && here.is_some())
        };
        let tried: Vec<_> =
            STORAGES.iter().filter(is_legal).map(|term| (*term, self.errors_with(term.word()))).collect();
        let fewest = tried.iter().map(|(_, errors)| *errors).min();
        tried.into_iter().filter(|(_, errors)| Some(*errors) == fewest).map(|(term, _)| term).collect()
    }

    /// The errors with this in place of the attribute that is being typed. `None` if the text is too long to try that.
    fn errors_with(&self, attribute: &str) -> Option<usize> {
        let text = Some(self.snapshot.source().text()).filter(|text| text.len() <= LONGEST_TRIED)?;
        let after = text.strip_prefix(self.before)?.trim_start_matches(is_in_word);
        let before = self.before.trim_end_matches(is_in_word);
        Some(self.snapshot.edited([before, attribute, after].concat().into()).errors().len())
    }

    pub(super) fn schedules(&self) -> Vec<Term> {
        let here = self.device();
        let is_legal = |term: &&Term| {
            let schedule = Schedule::from_name(term.word());
            match here.zip(schedule.device()) {
                Some((Device::Host, wanted)) => wanted == Device::Host || schedule.launches_kernel(),
                Some((device, wanted)) => device == wanted && schedule != Schedule::GpuPersistent,
                None => true,
            }
        };
        SCHEDULES.iter().filter(is_legal).copied().collect()
    }

    /// What runs the statement at the cursor. `None` in a graph that is called, as that depends on the call.
    fn device(&self) -> Option<Device> {
        let is_in_body = |statement: &&Statement| {
            let starts = statement.bodies().into_iter().flatten().map(|inner| inner.range.start);
            matches!(statement.kind, Kind::Scope(_)) && starts.min().is_some_and(|start| start <= self.offset)
        };
        let maps = statements::around(self.file, self.here()).into_iter().filter(is_in_body);
        let mut devices =
            maps.filter_map(|map| written_schedule(map).and_then(|it| it.device()).or_else(|| self.resolved(map)));
        let entry = statements::graphs(self.file).last();
        let is_callee = self.graph().zip(entry).is_some_and(|(own, entry)| own.range != entry.range);
        devices.find(|&device| device != Device::Host).or((!is_callee).then_some(Device::Host))
    }

    /// The device of a map that names no schedule.
    fn resolved(&self, map: &Statement) -> Option<Device> {
        let ((_, facts), elements) = self.snapshot.graph().zip(self.snapshot.elements())?;
        self.snapshot.source().origins_at(map.keyword.start).into_iter().find_map(|origin| {
            match elements.at(origin)? {
                (_, Element::Node(block, entry)) => facts.runner(*block, Some(*entry))?.device,
                _ => None,
            }
        })
    }

    /// The devices that compute with this data by a written schedule. Any other map follows its data.
    fn users(&self, declared: &[&str]) -> Vec<Device> {
        let has_body = |statement: &&Statement| !statement.bodies().is_empty();
        let block =
            statements::around(self.file, self.here()).into_iter().rfind(has_body).map(|statement| statement.range);
        let Some(block) = block.or(self.graph().map(|graph| graph.range)) else { return Vec::new() };
        let is_meant = |range: &TextRange| {
            contains(block, *range)
                && declared.contains(&slice(self.snapshot.source().text(), *range).trim_matches('`'))
        };
        let device = |range| {
            let around = statements::around(self.file, range);
            let computes = matches!(
                around.last()?.kind,
                Kind::Assign { .. } | Kind::Call(_) | Kind::Tasklet { .. } | Kind::Declaration(_)
            );
            let devices = around.into_iter().filter(|_| computes).filter_map(|it| written_schedule(it)?.device());
            devices.max_by_key(|&device| device != Device::Host)
        };
        let mut users: Vec<Device> =
            self.names.mentions.iter().map(|it| it.range).filter(is_meant).filter_map(device).collect();
        users.dedup();
        users
    }
}
