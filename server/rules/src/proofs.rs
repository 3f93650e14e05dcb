//! What follows from the values of indices and symbols.

mod ranges;

use crate::registry::Family;

pub(crate) static FAMILIES: &[&Family] = &[&ranges::FAMILY];
