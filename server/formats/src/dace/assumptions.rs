//! What DaCe 2.0 says of a symbol at each mention belongs to its declaration.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sdfg_ir::{Expr, ExprKind, Name, NameMap, Symbol};

/// The assumptions on each name in one graph. Where mentions disagree, the first counts.
#[derive(Default)]
pub struct Assumptions(FxHashMap<Name, BTreeMap<Name, bool>>);

impl Assumptions {
    pub fn gather(&mut self, expr: &Expr) {
        expr.walk(&mut |expr| {
            let ExprKind::Name(name, traits) = expr.kind() else { return };
            for (assumption, holds) in &traits.assumptions {
                self.0.entry(name.clone()).or_default().entry(assumption.clone()).or_insert(*holds);
            }
        });
    }

    pub fn declare(self, symbols: &mut NameMap<Symbol>) {
        for (name, assumptions) in self.0 {
            if let Some(symbol) = symbols.get_mut(&name) {
                symbol.assumptions = assumptions.into_iter().collect();
            }
        }
    }
}
