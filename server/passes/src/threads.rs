//! Maps loops to a CPU: the outermost independent one to threads, and the innermost to vector lanes.
//!
//! Outside a team nothing is atomic. What all iterations update is a reduction, and a loop with other conflicts runs in order.

use sdfg_ir::Prim;
use sdfg_kernel::{
    Block, Fold, For, Index, Kernel, Mode, Scoping, Statement, StatementKind, Threads, Use, VarId, Variables,
};

use crate::Settings;
use crate::dependence::{Context, Sharing, Touches, inside};
use crate::effects::Effects;
use crate::work::Work;

/// Constant work below this never gets threads. The runtime has the finer test.
const LEAST_THREADED_WORK: i64 = 8192;
/// The C++ compiler does better by unrolling a shorter loop.
const SHORTEST_VECTORIZED: i64 = 5;

type Reductions = Vec<(VarId, Fold, Option<Index>)>;

#[derive(Clone, Copy)]
struct Position {
    in_threads: bool,
    in_loop: bool,
}

struct Mapper<'a> {
    variables: &'a Variables,
    settings: Settings,
}

pub fn map_loops(kernel: &mut Kernel, settings: Settings) {
    let position = Position { in_threads: false, in_loop: false };
    Mapper { variables: &kernel.variables, settings }.block(&mut kernel.body, &mut Context::default(), position);
}

/// Whether it reads at indices that it computes. A sum of such elements is twice as slow on vector lanes.
fn gathers(each: &For) -> bool {
    let (private, mut found) = (each.body.locals_within(), false);
    each.body.for_each_use(&mut |used| {
        if let Use::Memory(place, _, Mode::Read) = used {
            found |= place.indices.iter().any(|index| index.any_variable(|it| private.contains(it)));
        }
    });
    found
}

impl Mapper<'_> {
    fn block(&self, block: &mut Block, context: &mut Context, position: Position) {
        for statement in &mut block.statements {
            if matches!(statement.kind, StatementKind::Scoped(Scoping::Launch(_) | Scoping::Fabric(_), _)) {
                continue;
            }
            let in_loop =
                position.in_loop || !matches!(statement.kind, StatementKind::If(..) | StatementKind::Scoped(..));
            if let StatementKind::Scoped(Scoping::Shared, body) = &mut statement.kind
                && let [Statement { kind: StatementKind::For(each), .. }] = body.statements.as_mut_slice()
            {
                each.mapping.in_team = each.independent;
            }
            if let StatementKind::For(each) = &mut statement.kind {
                if each.mapping.threads.is_none() {
                    self.map_loop(each, context, position);
                }
                let in_threads = position.in_threads || each.mapping.threads.is_some();
                inside(each, context, |each, it| self.block(&mut each.body, it, Position { in_threads, in_loop }));
            } else {
                let is_team = matches!(statement.kind, StatementKind::Scoped(Scoping::Team(_), _));
                let position = Position { in_loop, in_threads: position.in_threads || is_team };
                statement.blocks_mut().into_iter().for_each(|inner| self.block(inner, context, position));
            }
        }
    }

    fn map_loop(&self, each: &mut For, context: &mut Context, position: Position) {
        let Some(reductions) = self.reductions(each, context) else { return };
        each.mapping.vectorized = reductions.iter().all(|(_, _, size)| size.is_none())
            && self.fits_lanes(each)
            && (reductions.is_empty() || !gathers(each));
        let work = Work::of(each, self.variables);
        let is_small = work.factors.is_empty() && work.constant < LEAST_THREADED_WORK;
        let may_pay = !is_small && !each.is_shorter_than(2);
        // A loop that insists on threads keeps them from the loops around it.
        let has_claimant =
            || each.body.any(|it| matches!(&it.kind, StatementKind::For(inner) if inner.requests.insists));
        if !position.in_threads && (each.requests.insists || may_pay && !has_claimant()) {
            // A short outer loop cannot keep many cores busy, so a deep nest shares out its first two.
            let is_deep = each.inner().is_some_and(|it| it.body.any(|it| matches!(it.kind, StatementKind::For(_))));
            let wanted = each.requests.collapse.unwrap_or(if is_deep && !work.uneven { 2 } else { 1 });
            let depth =
                if reductions.is_empty() { self.collapsible(each, wanted, &mut Vec::new(), context) } else { 1 };
            let factors = [work.constant.into()].into_iter().chain(work.factors).collect();
            each.mapping.threads = Some(Threads { work: factors, uneven: work.uneven, depth, hot: position.in_loop });
        }
        each.mapping.reductions = reductions;
    }

    /// What the iterations must combine, or `None` if they cannot run at once.
    fn reductions(&self, each: &For, context: &mut Context) -> Option<Reductions> {
        if !each.independent {
            return None;
        }
        // Threads cannot resize an array that they share.
        let private = each.body.locals_within();
        if each.body.any(|it| matches!(&it.kind, StatementKind::Reserve(place) if !private.contains(&place.variable))) {
            return None;
        }
        // Nor can they share a scalar that the analysis below sees only as part of all that may alias.
        let mut shares_scalar = false;
        each.body.for_each_variable(&mut |variable, mode| {
            let declared = &self.variables[variable];
            shares_scalar |=
                mode != Mode::Read && declared.may_alias() && !declared.is_array && !private.contains(&variable);
        });
        if shares_scalar {
            return None;
        }
        let touches = Touches::of(&each.body, self.variables);
        let mut reductions = Vec::new();
        for (variable, sharing) in touches.shared(each, context) {
            let declared = &self.variables[variable];
            match sharing {
                // With one thread, one copy is enough.
                _ if declared.is_thread_local => return None,
                Sharing::Reduction(fold) if !declared.ty.is_native() || !fold.identity_keeps(declared.ty) => {
                    return None;
                }
                Sharing::Reduction(fold) if self.settings.may_reorder(declared.ty) && !declared.may_alias() => {
                    // OpenMP has no sum of truth values.
                    if declared.ty == Prim::Bool && !matches!(fold, Fold::And | Fold::Or) {
                        return None;
                    }
                    let size = if declared.is_array { Some(self.size_in(each, variable)?) } else { None };
                    reductions.push((variable, fold, size));
                }
                // The graph vouches for plain accesses to arrays that cannot be proved apart.
                Sharing::Conflict
                    if (declared.is_array || declared.may_alias())
                        && !touches.to(variable).iter().any(|it| matches!(it.mode, Mode::Update(_))) => {}
                _ => return None,
            }
        }
        Some(reductions)
    }

    /// The array's size, if it is one that is known before the loop.
    fn size_in(&self, each: &For, array: VarId) -> Option<Index> {
        let mut sizes = Vec::new();
        each.body.for_each_use(&mut |used| match used {
            Use::Memory(place, ..) if place.variable == array => sizes.push(&place.layout.size),
            _ => {}
        });
        sizes.dedup();
        let [size] = sizes[..] else { return None };
        let varies = size.mentions(&each.counter) || Effects::of_block(&each.body, self.variables).changes(size);
        (!varies && self.variables.can_evaluate(size)).then(|| size.clone())
    }

    fn fits_lanes(&self, each: &For) -> bool {
        let mut is_plain = true;
        each.body.walk(&mut |statement| {
            for value in statement.values() {
                value.walk(&mut |it| is_plain &= it.ty.is_native() && !it.ty.is_complex());
            }
        });
        each.is_flat()
            && is_plain
            && each.requests.unroll.is_none()
            && each.requests.collapse.is_none()
            && !each.body.locals_within().iter().any(|local| self.variables[*local].is_array)
            && !each.is_shorter_than(SHORTEST_VECTORIZED)
    }

    /// How many loops of the nest, up to `wanted`, can share threads. `outer` are the counters of those that do.
    fn collapsible(&self, each: &mut For, wanted: usize, outer: &mut Vec<VarId>, context: &mut Context) -> usize {
        outer.push(each.counter);
        inside(each, context, |each, context| {
            let joins = outer.len() < wanted
                && each.inner().is_some_and(|inner| {
                    !inner.bounds().iter().any(|bound| bound.any_variable(|it| outer.contains(it)))
                        && [&inner.start, &inner.last].iter().all(|bound| bound.is_total())
                        && self.reductions(inner, context).is_some_and(|reductions| reductions.is_empty())
                });
            match each.body.statements.first_mut().map(|statement| &mut statement.kind) {
                Some(StatementKind::For(inner)) if joins => self.collapsible(inner, wanted, outer, context),
                _ => outer.len(),
            }
        })
    }
}
