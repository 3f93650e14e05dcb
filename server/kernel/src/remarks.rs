//! What the passes did to a graph's elements, and what they could not.

use sdfg_ir::Origin;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    pub origin: Origin,
    pub is_done: bool,
    /// It goes on from the element, as in "is fused with an earlier loop".
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Remarks(Vec<Remark>);

impl Remarks {
    pub fn did(&mut self, origin: Origin, text: impl Into<String>) {
        self.0.push(Remark { origin, is_done: true, text: text.into() });
    }

    pub fn could_not(&mut self, origin: Origin, text: impl Into<String>) {
        self.0.push(Remark { origin, is_done: false, text: text.into() });
    }

    /// For what a later pass could do after all.
    pub fn withdraw(&mut self, is_outdated: impl Fn(&Remark) -> bool) {
        self.0.retain(|remark| !is_outdated(remark));
    }

    /// Passes run more than once, and a map is a loop for each dimension, so each is given once.
    pub fn finish(mut self) -> Vec<Remark> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.0.retain(|remark| seen.insert(remark.clone()));
        self.0
    }
}
