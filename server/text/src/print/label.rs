//! The labels of blocks and nodes.

use sdfg_ir::Name;

use super::attributes::attribute;
use super::words::{name, string};
use crate::spelling::is_numbered;

/// What names a block or a node.
#[derive(Default)]
pub struct Label {
    /// As it is written before the colon.
    pub word: Option<String>,
    /// `@label`, where the word cannot say it.
    pub attribute: String,
}

impl Label {
    /// `number` is asked for one if the label cannot serve to refer to it.
    pub fn of(label: &Name, is_unique: bool, is_named: bool, number: impl FnOnce() -> usize) -> Label {
        if !label.is_empty() && !is_numbered(label) && (is_unique || !is_named) {
            return Label { word: Some(name(label)), attribute: String::new() };
        }
        Label { word: is_named.then(|| format!("_{}", number())), attribute: label_attribute(label) }
    }

    pub fn prefix(&self) -> String {
        self.word.as_ref().map(|word| format!("{word}: ")).unwrap_or_default()
    }
}

pub fn label_attribute(label: &Name) -> String {
    if label.is_empty() { String::new() } else { attribute("label", [string(label)]) }
}
