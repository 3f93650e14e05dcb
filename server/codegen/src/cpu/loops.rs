//! Counted loops and their OpenMP directives.

use sdfg_ir::listed;
use sdfg_kernel::{Fold, For, StatementKind, Threads};

use super::{Printer, Threading};

/// A hot loop of up to this many statements is written twice, with threads and without.
const MOST_REPEATED_STATEMENTS: usize = 16;

pub(super) fn reduction_operator(fold: Fold) -> &'static str {
    match fold {
        Fold::Sum => "+",
        Fold::Product => "*",
        Fold::Min => "min",
        Fold::Max => "max",
        Fold::And => "&&",
        Fold::Or => "||",
        Fold::BitAnd => "&",
        Fold::BitOr => "|",
        Fold::BitXor => "^",
    }
}

impl Printer<'_> {
    pub(super) fn counted_loop(&mut self, each: &For) {
        if !each.title.is_empty() {
            self.out.comment(&each.title);
        }
        let Some(threads) = &each.mapping.threads else { return self.serial_loop(each) };
        self.include("parallel.h");
        let work = self.product(&threads.work);
        let mut tests = vec![format!("sdfg::worth_threads({work})")];
        for (array, _, size) in &each.mapping.reductions {
            tests.extend(
                size.iter()
                    .map(|size| format!("sdfg::worth_copies({}, {}, {work})", self.name(*array), self.index(size))),
            );
        }
        let mut statements = 0;
        each.body.walk(&mut |_| statements += 1);
        // Even a team of one thread would put its copy of a reduced array on the stack.
        if tests.len() > 1 || (threads.hot && statements <= MOST_REPEATED_STATEMENTS) {
            self.out.open(&format!("if ({})", tests.join(" && ")));
            self.threaded_loop(each, threads, "");
            self.out.reopen("else");
            self.threading = Threading::Serial;
            self.serial_loop(each);
            self.out.close("");
        } else {
            self.threaded_loop(each, threads, &format!(" if(parallel: {})", tests[0]));
        }
        self.threading = Threading::Outside;
    }

    fn serial_loop(&mut self, each: &For) {
        if each.mapping.vectorized {
            self.include("parallel.h");
            self.out.verbatim(&format!("#pragma omp simd{}", self.reductions(each)));
        }
        self.bare_loop(each);
    }

    fn threaded_loop(&mut self, each: &For, threads: &Threads, condition: &str) {
        let mut private = Vec::new();
        each.body.walk(&mut |statement| match &statement.kind {
            StatementKind::Reserve(place) if !private.contains(&place.variable) && !self.fits_stack(place) => {
                private.push(place.variable);
            }
            _ => {}
        });
        for array in private {
            let field = self.field(array, "ThreadBuffers");
            self.out.line(&format!("{field}.prepare();"));
        }
        let mut directive = format!("#pragma omp parallel for{}", if each.mapping.vectorized { " simd" } else { "" });
        if threads.depth > 1 {
            directive += &format!(" collapse({})", threads.depth);
        }
        if threads.uneven {
            directive += &format!(" schedule(dynamic, sdfg::chunk_size({}))", self.index(&each.iterations()));
        }
        self.out.verbatim(&format!("{directive}{}{condition}", self.reductions(each)));
        self.threading = Threading::Inside;
        self.bare_loop(each);
    }

    fn reductions(&self, each: &For) -> String {
        let clause = |(variable, fold, size): &(_, Fold, Option<_>)| {
            let section = listed(size.iter().map(|size| format!("[:{}]", self.index(size))));
            format!(" reduction({} : {}{section})", reduction_operator(*fold), self.name(*variable))
        };
        each.mapping.reductions.iter().map(clause).collect()
    }

    fn bare_loop(&mut self, each: &For) {
        let mark = self.namer.mark();
        let (start, counter) = (self.index(&each.start), self.declare_name(each.counter));
        let test = if each.counts_down() {
            format!("{counter} >= {}", self.index(&each.last))
        } else {
            format!("{counter} < {}", self.index(&(each.last.clone() + 1)))
        };
        let step = match each.step.as_constant() {
            Some(1) => format!("++{counter}"),
            Some(-1) => format!("--{counter}"),
            Some(step) if step < 0 => format!("{counter} -= {}", step.unsigned_abs()),
            _ => format!("{counter} += {}", self.index(&each.step)),
        };
        self.out.open(&format!("for (int64_t {counter} = {start}; {test}; {step})"));
        self.block(&each.body);
        self.out.close("");
        self.namer.release(mark);
    }
}
