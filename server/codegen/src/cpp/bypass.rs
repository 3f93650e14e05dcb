//! A second copy of a nest that fills a large array, with stores that go past the cache.

use sdfg_kernel::{For, Index, Place, StatementKind, Threads};

use super::{Printer, Threading};

fn store_of(row: &For) -> &Place {
    match row.body.statements.last().map(|statement| &statement.kind) {
        Some(StatementKind::Assign(place, _)) => place,
        _ => unreachable!("the pass marks only a nest that ends with its store"),
    }
}

impl Printer<'_> {
    /// Leaves an `else` open for the usual copy.
    pub(super) fn open_bypass(&mut self, outer: &For, threads: &Threads) {
        let mut nest: Vec<_> = outer.nest().collect();
        let row = nest.pop().unwrap_or(outer);
        let (store, rows) = (store_of(row), Vec::from_iter(nest.iter().map(|each| each.iterations())));
        let ty = self.ty(self.kernel.variables[store.variable].ty);
        self.include("bypass.h");
        self.out.open(&format!(
            "if (sdfg::worth_bypass<{ty}>({}, {}))",
            self.product(&rows),
            self.index(&row.iterations())
        ));
        self.bypassed = Some(store.variable);
        match nest.is_empty() {
            true => self.bypassing_row("bypass_on_threads", row),
            false => self.threaded_loop(outer, threads, ""),
        }
        (self.bypassed, self.threading) = (None, Threading::Outside);
        self.out.reopen("else");
    }

    /// The body becomes a function of the counter, which returns what it would store. It captures copies: a variable
    /// whose address is taken is read again after each store, in the usual copy of the nest too.
    pub(super) fn bypassing_row(&mut self, helper: &str, row: &For) {
        let mut first = store_of(row).clone();
        first.indices.iter_mut().for_each(|index| *index = index.substitute(&row.counter, &row.start));
        let end: Index = row.last.clone() + 1;
        let range = format!("{}, {}, {}", self.address(&first), self.index(&row.start), self.index(&end));
        let (mark, ty) = (self.namer.mark(), self.ty(self.kernel.variables[first.variable].ty));
        let counter = self.declare_name(row.counter);
        self.out.open(&format!("sdfg::{helper}({range}, [=](int64_t {counter}) -> {ty}"));
        self.block(&row.body);
        self.out.close(");");
        self.namer.release(mark);
    }
}
