//! Operations, bytes and memory.

mod brute_force;
mod formulas;

use std::sync::Arc;

use sdfg_ide::costs::Costs;
use sdfg_ide::{Settings, Snapshot};

fn snapshot(text: &str, values: &[(&str, i64)]) -> Snapshot {
    let symbols = values.iter().map(|(name, value)| ((*name).into(), *value)).collect();
    let snapshot = Snapshot::configured(text.into(), Arc::new(Settings { symbols, ..Settings::default() }), None);
    assert!(snapshot.unread().is_empty(), "{text}\n{:#?}", snapshot.unread());
    snapshot
}

fn costs(text: &str, values: &[(&str, i64)]) -> Costs {
    snapshot(text, values).costs().unwrap()
}
