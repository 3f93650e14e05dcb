//! Blocks that run in a team of threads, or under a timer.

use sdfg_kernel::{Block, Scoping, Statement, StatementKind};

use super::{Printer, Threading};
use crate::escape::quoted_json;

impl Printer<'_> {
    pub(super) fn scoped(&mut self, scoping: &Scoping, body: &Block) {
        let only = if let [Statement { kind, .. }] = body.statements.as_slice() { Some(kind) } else { None };
        let outer = self.threading;
        match (scoping, only) {
            (Scoping::Exclusive, _) if body.is_empty() => return,
            (Scoping::Exclusive, _) if self.is_on_device => return self.exclusive_on_device(body),
            (Scoping::Launch(launch), _) => return self.launch(launch, body),
            (Scoping::Fabric(fabric), _) => return self.fabric(fabric, body),
            (Scoping::Concurrent, _) => return self.concurrently(body),
            // The loop has the directive.
            (Scoping::Shared, Some(StatementKind::For(each))) if each.mapping.in_team => return self.block(body),
            (Scoping::Shared, _) => self.out.verbatim("#pragma omp single"),
            (Scoping::Exclusive, _) if self.is_atomic_on_host(body) => {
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
            (Scoping::Timed(_) | Scoping::Persistent | Scoping::Element(_), _) => {}
        }
        self.out.open("");
        let mark = self.namer.mark();
        if let Scoping::Timed(name) = scoping {
            self.include("trace.h");
            self.found.get_mut().uses_state = true;
            let (timer, trace) = (self.namer.fresh("timer"), self.fields.trace());
            let (mut class, mut device) = ("Timer", "");
            if self.has_gpu
                && body
                    .any(|it| matches!(it.kind, StatementKind::Scoped(Scoping::Launch(_), _) | StatementKind::Call(_)))
            {
                self.include("gpu_timer.h");
                (class, device) = ("gpu::Timer", "state.gpu, ");
            }
            self.out.line(&format!("const sdfg::{class} {timer}({device}state.{trace}, {});", quoted_json(name)));
        }
        self.block(body);
        self.namer.release(mark);
        self.out.close("");
        self.threading = outer;
    }
}
