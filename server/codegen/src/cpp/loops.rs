//! Counted loops and their OpenMP directives.

use sdfg_ir::listed;
use sdfg_kernel::{Block, Fold, For, StatementKind, Threads};

use super::{Printer, Side, Threading};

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

/// The clause for the schedule that the graph asks for.
fn schedule(each: &For) -> Option<String> {
    let (kind, chunk) = each.requests.schedule?;
    Some(format!(" schedule({kind}{})", listed(chunk.map(|chunk| format!(", {chunk}")))))
}

impl Printer<'_> {
    pub(super) fn counted_loop(&mut self, each: &For) {
        if !each.title.is_empty() {
            self.out.comment(&each.title);
        }
        if self.side != Side::Host {
            self.pragmas_before(each);
            return self.bare_loop(each);
        }
        if each.mapping.in_team {
            self.out.verbatim(&format!("#pragma omp for{}", schedule(each).unwrap_or_default()));
            return self.bare_loop(each);
        }
        match &each.mapping.threads {
            None if self.bypassed.is_some() && each.inner().is_none() => self.bypassing_row("bypass", each),
            None => self.serial_loop(each),
            Some(threads) if each.mapping.may_bypass_cache && !self.checks_bounds => {
                self.open_bypass(each, threads);
                self.optionally_threaded_loop(each, threads);
                self.out.close("");
            }
            Some(threads) => self.optionally_threaded_loop(each, threads),
        }
    }

    fn optionally_threaded_loop(&mut self, each: &For, threads: &Threads) {
        self.include("parallel.h");
        let work = self.product(&threads.work);
        let mut tests = Vec::from_iter((!each.requests.insists).then(|| format!("sdfg::worth_threads({work})")));
        let is_optional = !tests.is_empty();
        for (array, _, size) in &each.mapping.reductions {
            tests.extend(
                size.iter()
                    .map(|size| format!("sdfg::worth_copies({}, {}, {work})", self.name(*array), self.index(size))),
            );
        }
        let mut statements = 0;
        each.body.walk(&mut |_| statements += 1);
        // Even a team of one thread would put its copy of a reduced array on the stack.
        if tests.len() > usize::from(is_optional)
            || (is_optional && threads.hot && statements <= MOST_REPEATED_STATEMENTS)
        {
            self.out.open(&format!("if ({})", tests.join(" && ")));
            self.threaded_loop(each, threads, "");
            self.out.reopen("else");
            self.threading = Threading::Serial;
            self.serial_loop(each);
            self.out.close("");
        } else {
            self.threaded_loop(each, threads, &listed(tests.iter().map(|test| format!(" if(parallel: {test})"))));
        }
        self.threading = Threading::Outside;
    }

    /// Compilers reorder integers unasked, and under the directive GCC keeps a running minimum or maximum in memory.
    fn needs_simd(&self, each: &For) -> bool {
        let reductions = || each.mapping.reductions.iter();
        let has_extreme = reductions().any(|(_, fold, _)| matches!(fold, Fold::Min | Fold::Max));
        each.mapping.vectorized
            && !(has_extreme && reductions().all(|(it, ..)| self.kernel.variables[*it].ty.is_integer()))
    }

    fn serial_loop(&mut self, each: &For) {
        if self.needs_simd(each) {
            self.include("parallel.h");
            self.out.verbatim(&format!("#pragma omp simd{}", self.reductions(each)));
        } else if let Some(factor) = each.requests.unroll {
            let directive = if self.is_on_device {
                format!("SDFG_UNROLL({factor})")
            } else {
                format!("#pragma GCC unroll {factor}")
            };
            self.out.verbatim(&directive);
        }
        self.bare_loop(each);
    }

    pub(super) fn prepare_thread_buffers(&mut self, body: &Block, threads: Option<i64>) {
        let mut private = Vec::new();
        body.walk(&mut |statement| match &statement.kind {
            StatementKind::Reserve(place) if !private.contains(&place.variable) && !self.fits_stack(place) => {
                private.push(place.variable);
            }
            _ => {}
        });
        for array in private {
            let field = self.field(array, "ThreadBuffers", false);
            self.out.line(&format!("{field}.prepare({});", listed(threads)));
        }
    }

    pub(super) fn threaded_loop(&mut self, each: &For, threads: &Threads, condition: &str) {
        self.prepare_thread_buffers(&each.body, each.requests.threads);
        let mut directive = format!("#pragma omp parallel for{}", if self.needs_simd(each) { " simd" } else { "" });
        if threads.depth > 1 {
            directive += &format!(" collapse({})", threads.depth);
        }
        if let Some(threads) = each.requests.threads {
            directive += &format!(" num_threads({threads})");
        }
        if let Some(schedule) = schedule(each) {
            directive += &schedule;
        } else if threads.uneven && !each.requests.insists {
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
        let (start, step) = match each.mapping.sharers.map(|sharers| self.share_of(each, sharers)) {
            Some((start, stride)) => (start, format!("{counter} += {stride}")),
            None => (start, step),
        };
        self.out.open(&format!("for (int64_t {counter} = {start}; {test}; {step})"));
        self.pragmas_within(each);
        self.is_in_nest = each.inner().is_some() && !each.requests.staging.is_unrolled;
        self.block(&each.body);
        self.is_in_nest = false;
        self.out.close("");
        self.namer.release(mark);
    }
}
