//! The totals in a trace that a kernel has written.

use std::path::Path;

use sdfg_formats::Json;

use crate::error::{Error, fail};

pub struct TimerTotal {
    pub name: String,
    pub count: u64,
    pub seconds: f64,
}

pub fn read_timers(trace: &Path) -> Result<Vec<TimerTotal>, Error> {
    let text = std::fs::read_to_string(trace).map_err(Error::cannot("read the trace", trace))?;
    let totals =
        text.rsplit_once("\n\"totals\"").and_then(|(_, rest)| Json::parse(format!("{{\"totals\"{rest}").into()).ok());
    let total = |json: &Json| {
        let number = |key| json.get(key)?.to_string().parse::<f64>().ok();
        let name = json.get("name")?.as_str()?.into();
        Some(TimerTotal { name, count: number("count")? as u64, seconds: number("dur")? / 1e6 })
    };
    match totals.and_then(|json| json.get("totals")?.items().iter().map(total).collect()) {
        Some(totals) => Ok(totals),
        None => fail!("the kernel did not write all of the trace {}", trace.display()),
    }
}
