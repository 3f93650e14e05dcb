//! The banks that an array's `location` names.

use std::fmt;
use std::ops::Range;

use sdfg_formats::python::{self, Dialect};
use sdfg_ir::{Data, GraphId};

use crate::Constants;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Banks {
    /// Otherwise it is DDR.
    pub is_hbm: bool,
    pub range: Range<i64>,
}

impl fmt::Display for Banks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.count() {
            1 => write!(f, "{} bank {}", self.kind(), self.range.start),
            _ => write!(f, "{} banks {}:{}", self.kind(), self.range.start, self.range.end),
        }
    }
}

impl Banks {
    /// The error is what is wrong, as a clause about the data.
    pub fn of(constants: &Constants, graph: GraphId, data: &Data) -> Result<Option<Banks>, String> {
        let Some(written) = data.location.get("memorytype") else { return Ok(None) };
        let bank = data.location.get("bank").ok_or("has a `memorytype`, but no `bank`")?;
        let kind = written.to_uppercase();
        if kind != "DDR" && kind != "HBM" {
            return Err(format!("has the `memorytype` `{written}`, which is neither `DDR` nor `HBM`"));
        }
        let value = |text: &str| {
            let parsed = python::expression(text.trim(), Dialect::Symbolic, constants.program().generation);
            constants.value(graph, &parsed.value).ok_or_else(|| format!("has the bank `{bank}`, which is not constant"))
        };
        let range = match bank.split(':').map(value).collect::<Result<Vec<_>, _>>()?[..] {
            [only] => only..only.saturating_add(1),
            [start, end] | [start, end, 1] => start..end,
            _ => return Err(format!("has the banks `{bank}`, but a range of banks has no step")),
        };
        if range.is_empty() || range.start < 0 {
            return Err(format!("has the banks `{bank}`, but needs at least one, counted from 0"));
        }
        Ok(Some(Banks { is_hbm: kind == "HBM", range }))
    }

    pub fn kind(&self) -> &'static str {
        if self.is_hbm { "HBM" } else { "DDR" }
    }

    pub fn count(&self) -> i64 {
        self.range.end - self.range.start
    }
}
