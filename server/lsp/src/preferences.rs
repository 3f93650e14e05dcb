//! What the client's own settings say. Those of a project are in its `sdfg.toml`.

use std::sync::{Arc, LazyLock, Mutex};

use sdfg_codegen::Target;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::work::locked;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(default, rename_all = "camelCase")]
pub struct Preferences {
    /// Takes the place of the one in `sdfg.toml`.
    #[serde(deserialize_with = "target")]
    pub target: Option<Target>,
    pub inlay_hints: Hints,
    pub lenses: Lenses,
    /// The commands that the client runs itself, and so that lenses may name.
    pub client_commands: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(default)]
pub struct Hints {
    pub storage: bool,
    pub schedule: bool,
    pub types: bool,
    pub fpga: bool,
}

impl Default for Hints {
    fn default() -> Self {
        Self { storage: true, schedule: true, types: true, fpga: true }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(default)]
pub struct Lenses {
    pub commands: bool,
    pub costs: bool,
}

impl Default for Lenses {
    fn default() -> Self {
        Self { commands: true, costs: true }
    }
}

/// A process serves one client.
static CURRENT: LazyLock<Mutex<Arc<Preferences>>> = LazyLock::new(Mutex::default);

pub fn current() -> Arc<Preferences> {
    locked(&CURRENT).clone()
}

/// Tells whether they have changed. Malformed ones change nothing.
pub fn replace(given: serde_json::Value) -> serde_json::Result<bool> {
    let read = serde_json::from_value::<Option<Preferences>>(given)?.unwrap_or_default();
    let mut current = locked(&CURRENT);
    let has_changed = **current != read;
    *current = read.into();
    Ok(has_changed)
}

pub fn target_named(name: &str) -> Result<Target, String> {
    Target::from_name(name)
        .ok_or_else(|| format!("unknown target `{name}`; the targets are {}", Target::ALL.map(Target::name).join(", ")))
}

fn target<'a, D: Deserializer<'a>>(from: D) -> Result<Option<Target>, D::Error> {
    Option::<String>::deserialize(from)?.map(|name| target_named(&name).map_err(D::Error::custom)).transpose()
}
