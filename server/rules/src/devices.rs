//! Where data lives and code runs.

mod allocation;
mod banks;
mod copies;
mod fifos;
mod fixes;
mod launches;
mod place;
mod schedules;
mod storage;
mod widths;

use crate::family::Family;

pub(crate) static FAMILIES: &[&Family] = &[
    &storage::FAMILY,
    &allocation::FAMILY,
    &copies::FAMILY,
    &schedules::FAMILY,
    &launches::FAMILY,
    &banks::FAMILY,
    &fifos::FAMILY,
];
