//! Blocks that run in a team of threads, or under a timer.

use sdfg_kernel::{Block, Fold, Scoping, Statement, StatementKind};

use super::values::quoted;
use super::{Printer, Threading};

impl Printer<'_> {
    pub(super) fn scoped(&mut self, scoping: &Scoping, body: &Block) {
        let only = if let [Statement { kind, .. }] = body.statements.as_slice() { Some(kind) } else { None };
        let outer = self.threading;
        match (scoping, only) {
            (Scoping::Exclusive, _) if body.is_empty() => return,
            // The loop has the directive.
            (Scoping::Shared, Some(StatementKind::For(each))) if each.mapping.in_team => return self.block(body),
            (Scoping::Shared, _) => self.out.verbatim("#pragma omp single"),
            (Scoping::Exclusive, Some(StatementKind::Update(place, Fold::Sum | Fold::Product, value)))
                if value.ty.is_native()
                    && !value.ty.is_complex()
                    && value.ty.bytes() >= Some(4)
                    && !self.reads(value, place) =>
            {
                self.out.verbatim("#pragma omp atomic");
                return self.block(body);
            }
            (Scoping::Exclusive, _) => self.out.verbatim("#pragma omp critical"),
            (Scoping::Team(threads), _) => {
                self.prepare_thread_buffers(body, *threads);
                let clause = threads.map_or(String::new(), |threads| format!(" num_threads({threads})"));
                self.out.verbatim(&format!("#pragma omp parallel{clause}"));
                self.threading = Threading::Inside;
            }
            (Scoping::Timed(_), _) => {}
        }
        self.out.open("");
        let mark = self.namer.mark();
        if let Scoping::Timed(name) = scoping {
            self.include("trace.h");
            self.found.get_mut().uses_state = true;
            let json = sdfg_formats::Json::from(name.as_str()).to_string();
            let (timer, trace) = (self.namer.fresh("timer"), self.fields.trace());
            self.out.line(&format!("const sdfg::Timer {timer}(state.{trace}, {});", quoted(&json)));
        }
        self.block(body);
        self.namer.release(mark);
        self.out.close("");
        self.threading = outer;
    }

    /// An atomic update must not read its target a second time.
    fn reads(&self, value: &sdfg_kernel::Value, place: &sdfg_kernel::Place) -> bool {
        let mut reads = false;
        value.for_each_use(&mut |used| used.for_each_variable(&mut |variable, _| reads |= variable == place.variable));
        reads
    }
}
