//! What views and references are bound to, anywhere in one graph.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::Name;

#[derive(Default)]
pub struct Aliases(FxHashMap<Name, FxHashSet<Name>>);

/// The structure, for one of its members.
pub fn root_name(data: &str) -> &str {
    data.split('.').next().unwrap_or_default()
}

impl Aliases {
    pub fn bind(&mut self, alias: &str, data: &str) {
        self.0.entry(alias.into()).or_default().insert(root_name(data).into());
    }

    /// Whether two different names may stand for the same elements.
    pub fn may_share(&self, left: &str, right: &str) -> bool {
        left != right && !self.0.is_empty() && !self.reached(left).is_disjoint(&self.reached(right))
    }

    fn reached<'a>(&'a self, name: &'a str) -> FxHashSet<&'a str> {
        let (mut reached, mut pending) = (FxHashSet::default(), vec![name]);
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                pending.extend(self.0.get(name).into_iter().flatten().map(Name::as_str));
            }
        }
        if let Some((root, _)) = name.split_once('.') {
            reached.insert(root);
        }
        reached
    }
}
