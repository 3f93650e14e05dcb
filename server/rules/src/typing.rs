//! The types of values, and what may be done with them.

mod conversions;

use crate::registry::Family;

pub(crate) static FAMILIES: &[&Family] = &[&conversions::FAMILY];
