//! What DaCe 2.0 says of a symbol at each mention belongs to its declaration.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sdfg_ir::{Expr, ExprKind, Name, NameMap, Symbol};

use crate::json::Value;

/// DaCe writes all that SymPy concludes from an assumption, and SymPy concludes it again.
const IMPLIED: [(&str, &[&str]); 3] = [
    ("positive", &["nonnegative", "nonzero"]),
    ("negative", &["nonpositive", "nonzero"]),
    ("integer", &["algebraic", "complex", "finite", "hermitian", "rational", "real"]),
];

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

    /// What the writer noted counts where no mention has assumptions.
    pub fn declare(mut self, symbols: &mut NameMap<Symbol>, noted: Option<Value>) {
        let key = |value: Value| Name::new(value.key().unwrap_or_default());
        for symbol in noted.into_iter().flat_map(Value::children) {
            let assumptions = || symbol.children().map(|holds| (key(holds), holds.raw() == "true")).collect();
            self.0.entry(key(symbol)).or_insert_with(assumptions);
        }
        for (name, mut assumptions) in self.0 {
            for (cause, effects) in IMPLIED {
                if assumptions.get(cause) == Some(&true) {
                    assumptions.retain(|assumption, holds| !*holds || !effects.contains(&&**assumption));
                }
            }
            if let Some(symbol) = symbols.get_mut(&name) {
                symbol.assumptions = assumptions.into_iter().collect();
            }
        }
    }
}
