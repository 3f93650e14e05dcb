//! Where data lives and code runs.

mod allocation;
mod storage;

use crate::registry::Family;

pub(crate) static FAMILIES: &[&Family] = &[&storage::FAMILY, &allocation::FAMILY];
