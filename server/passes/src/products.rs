//! Finds matrix products that are written as loops, and calls the routine for them.

use sdfg_ir::BinaryOp;
use sdfg_kernel::{
    Axis, Block, Call, Fold, For, Index, Kernel, Place, Remarks, Routine, Statement, StatementKind, Value, ValueKind,
    VarId, Variables, Window,
};

use crate::Settings;

/// Loops do better where a size is known to be below this.
const SHORTEST: i64 = 16;

/// Three loops that add `term` to `output`, which they first clear unless it is `kept`.
struct Nest<'a> {
    loops: [&'a For; 3],
    output: &'a Place,
    term: &'a Value,
    is_kept: bool,
}

pub fn recognize(kernel: &mut Kernel, settings: Settings) {
    if !settings.strict_fp {
        recognize_in(&mut kernel.body, &kernel.variables, &mut kernel.remarks);
    }
}

/// Returns whether it found any.
fn recognize_in(block: &mut Block, variables: &Variables, remarks: &mut Remarks) -> bool {
    let mut has_found = false;
    for statement in &mut block.statements {
        if let Some(call) = Nest::of(statement).and_then(|nest| nest.call(variables)) {
            let mut origins = Vec::new();
            statement.walk(&mut |inner| origins.extend(inner.origins()));
            statement.absorb(origins);
            statement.kind = StatementKind::Call(Box::new(call));
            remarks.did(statement.origin, "is a matrix product, and calls the routine for one");
            has_found = true;
            continue;
        }
        match &mut statement.kind {
            StatementKind::Scoped(..) => {}
            StatementKind::For(each) if each.requests.insists => {}
            StatementKind::For(each) => {
                // Iterations may meet in updates, but not in a call, so the loop needs a new proof.
                let holds_call = recognize_in(&mut each.body, variables, remarks);
                each.independent &= !holds_call;
                has_found |= holds_call;
            }
            _ => statement.blocks_mut().into_iter().for_each(|it| has_found |= recognize_in(it, variables, remarks)),
        }
    }
    has_found
}

fn as_sum(body: &Block) -> Option<(&Place, &Value)> {
    let [Statement { kind: StatementKind::Update(place, Fold::Sum, term), .. }] = &body.statements[..] else {
        return None;
    };
    Some((place, term))
}

fn factors<'a>(value: &'a Value, found: &mut Vec<&'a Value>) {
    match &value.kind {
        ValueKind::Binary(BinaryOp::Mul, sides) => sides.iter().for_each(|side| factors(side, found)),
        _ => found.push(value),
    }
}

impl<'a> Nest<'a> {
    fn of(statement: &'a Statement) -> Option<Self> {
        let StatementKind::For(outer) = &statement.kind else { return None };
        let middle = outer.inner()?;
        if let Some(inner) = middle.inner() {
            let (output, term) = as_sum(&inner.body)?;
            return Some(Nest { loops: [outer, middle, inner], output, term, is_kept: true });
        }
        // A private sum, which is then stored.
        let kinds: Vec<_> = middle.body.statements.iter().map(|it| &it.kind).collect();
        let [StatementKind::Assign(sum, zero), StatementKind::For(inner), store] = kinds[..] else { return None };
        let (output, stored, is_kept) = match store {
            StatementKind::Assign(output, stored) => (output, stored, false),
            StatementKind::Update(output, Fold::Sum, stored) => (output, stored, true),
            _ => return None,
        };
        let (updated, term) = as_sum(&inner.body)?;
        let is_private = middle.body.locals == [sum.as_scalar()?] && inner.body.locals.is_empty();
        let is_sum = zero.is(0) && updated == sum && stored.kind == ValueKind::Load(sum.clone());
        let reads_sum = {
            let mut found = false;
            term.for_each_variable(&mut |it, _| found |= it == sum.variable);
            found
        };
        let has_form = is_private && is_sum && !reads_sum && !output.position().mentions(&inner.counter);
        has_form.then_some(Nest { loops: [outer, middle, inner], output, term, is_kept })
    }

    fn is_counter(&self, variable: &VarId) -> bool {
        self.loops.iter().any(|each| each.counter == *variable)
    }

    fn call(&self, variables: &Variables) -> Option<Call> {
        let is_plain = |each: &&For| {
            each.step.is(1)
                && each.requests == Default::default()
                && each.bounds().iter().all(|it| it.is_total() && !it.any_variable(|it| self.is_counter(it)))
                && !each.is_shorter_than(SHORTEST)
        };
        let (ty, mut all) = (self.term.ty, Vec::new());
        factors(self.term, &mut all);
        let has_type = (ty.is_float() || ty.is_complex()) && ty.is_native() && all.iter().all(|it| it.ty == ty);
        (has_type && self.loops.iter().all(is_plain)).then_some(())?;

        let (mut matrices, mut alpha) = (Vec::new(), None);
        for factor in all {
            match &factor.kind {
                ValueKind::Load(place) if place.as_scalar().is_none() => matrices.push(place),
                ValueKind::Load(place) if !variables[place.variable].may_alias() && alpha.is_none() => {
                    alpha = Some(factor)
                }
                _ if factor.is_literal() && alpha.is_none() => alpha = Some(factor),
                _ => return None,
            }
        }
        let moves = |place: &Place, each: &For| place.indices.iter().any(|it| it.mentions(&each.counter));
        let (kept, summed): (Vec<&For>, Vec<&For>) = self.loops.iter().partition(|each| moves(self.output, each));
        let (&[rows, columns], &[depth], &[first, second]) = (&kept[..], &summed[..], &matrices[..]) else {
            return None;
        };
        let [left, right] = if moves(first, rows) { [first, second] } else { [second, first] };
        let memory = variables.memory_of(self.output.variable);
        let is_apart = [left, right].iter().all(|it| variables.memory_of(it.variable) != memory);
        (is_apart && !variables[memory].may_alias() && self.output.layout.separates_all()).then_some(())?;
        Some(Call {
            routine: Routine::Gemm,
            inputs: vec![self.window(left, [rows, depth])?, self.window(right, [depth, columns])?],
            output: self.window(self.output, [rows, columns])?,
            scalars: vec![alpha.cloned().unwrap_or(Value::whole(1, ty)), Value::whole(self.is_kept.into(), ty)],
        })
    }

    /// What `place` reaches, if each of the two loops moves one dimension of it, and the third none.
    fn window(&self, place: &Place, loops: [&For; 2]) -> Option<Window> {
        let (mut first, is_fixed) = (place.clone(), |index: &Index| !index.any_variable(|it| self.is_counter(it)));
        let mut axis = |each: &For| {
            let along = place.indices.iter().position(|it| it.mentions(&each.counter))?;
            let (slope, rest) = place.indices[along].linear_in(&each.counter)?;
            let stride = place.layout.dimensions[along].stride.clone();
            first.indices[along] = rest + &each.start;
            (slope.is(1) && !stride.is(0)).then(|| Axis {
                extent: each.iterations(),
                stride,
                along: Some((along, slope)),
            })
        };
        let axes = vec![axis(loops[0])?, axis(loops[1])?];
        let is_total = first.indices.iter().chain(place.layout.expressions()).all(|it| is_fixed(it) && it.is_total());
        is_total.then_some(Window { first, axes })
    }
}
