//! Runs a loop of dot products in batches, where each product needs only the last few results of those before it.
//!
//! All else of a batch is one product of a matrix and a vector, which shares its loads and can use threads.

use sdfg_ir::poly::Op;
use sdfg_ir::{BinaryOp, Origin};
use sdfg_kernel::{
    Axis, Block, Call, For, Index, Kernel, Layout, Mode, Place, Role, Routine, Statement, StatementKind, Value, VarId,
    Variable, Variables, Window,
};

use crate::dependence::{Context, Touches, for_each_block};
use crate::effects::{Effects, VarSet};
use crate::rename::fresh_copy;

/// More rows would lengthen the part that runs in order, and fewer would be too little work for threads.
const BATCH: i64 = 16;
/// Fewer rows stay in the cache, where a product that overlaps with the one before it is faster.
const FEWEST_ROWS: i64 = 512;

pub fn into_batches(kernel: &mut Kernel) {
    let (Kernel { variables, body, remarks, .. }, mut done) = (kernel, VarSet::default());
    for_each_block(body, &mut Context::default(), &mut |block, context| {
        for statement in &mut block.statements {
            let StatementKind::For(each) = &mut statement.kind else { continue };
            let Some(product) = Product::of(each, variables).filter(|_| done.insert(each.counter)) else { continue };
            let (first, origin) = (variables.counter("batch", statement.origin), statement.origin);
            if product.heads_stay(each, first, variables, context) {
                let is_long = Value::compare(BinaryOp::Ge, each.iterations(), FEWEST_ROWS.into());
                let batched = StatementKind::For(Box::new(product.batched(each, first, variables, origin))).at(origin);
                let plain = fresh_copy(&statement.clone().into(), variables);
                done.extend(plain.locals_within());
                statement.kind = StatementKind::If(is_long, batched.into(), plain);
                remarks.did(origin, format!("takes most of {BATCH} dot products at once, if it has many"));
            } else {
                remarks.could_not(origin, "takes each dot product alone, as it may write what the next one reads");
            }
        }
    });
}

/// A dot product of one vector with each row of a matrix, that never gets shorter.
struct Product {
    position: usize,
    vector: Window,
    row: Window,
    output: Place,
    /// The dimension that the rows lie along.
    dimension: usize,
}

fn is_dot(call: &Call) -> bool {
    let is_unscaled = matches!(&call.scalars[..], [alpha, beta] if alpha.is(1) && beta.is(0));
    let is_product = matches!(call.routine, Routine::Gemv | Routine::Gemm);
    call.routine == Routine::Dot || is_product && is_unscaled && call.output.is_one_element()
}

impl Product {
    fn of(each: &For, variables: &Variables) -> Option<Product> {
        let is_long = !each.is_shorter_than(FEWEST_ROWS);
        (!each.independent && !each.requests.insists && each.step.is(1) && is_long).then_some(())?;
        let (position, call) = each.body.statements.iter().enumerate().find_map(|(at, it)| match &it.kind {
            StatementKind::Call(call) if is_dot(call) => Some((at, call)),
            _ => None,
        })?;
        let counter = &each.counter;
        let moving = |it: &Window| {
            Vec::from_iter((0..it.first.indices.len()).filter(|at| it.first.indices[*at].mentions(counter)))
        };
        let [mut vector, mut row] = [0, 1].map(|at| call.inputs[at].clone().squeezed());
        if !moving(&vector).is_empty() {
            std::mem::swap(&mut vector, &mut row);
        }
        let ([], &[dimension]) = (&moving(&vector)[..], &moving(&row)[..]) else { return None };
        let ([along], [across]) = (&vector.axes[..], &row.axes[..]) else { return None };
        let slope = |index: &Index| index.linear_in(counter)?.0.as_constant();
        let has_form = slope(&row.first.indices[dimension]) == Some(1)
            && slope(&along.extent) == Some(1)
            && along.extent == across.extent
            && [along, across].iter().all(|axis| axis.stride.is(1))
            && along.along.is_some()
            && across.along.as_ref().is_some_and(|(it, _)| *it != dimension);
        has_form.then_some(())?;

        let (effects, private) = (Effects::of_block(&each.body, variables), each.body.locals_within());
        let is_steady = |operand: &Window| {
            let Place { variable, layout, indices } = &operand.first;
            !private.contains(variable)
                && !layout.expressions().any(|it| it.mentions(counter) || effects.changes(it))
                && !indices.iter().chain([&along.extent]).any(|it| effects.changes(it))
        };
        let can_be_copied = !private.iter().any(|it| variables[*it].may_alias());
        let is_plain = can_be_copied
            && !effects.is_native
            && !effects.jumps
            && !each.bounds().iter().any(|it| effects.changes(it));
        let output = call.output.first.clone();
        (is_plain && is_steady(&vector) && is_steady(&row)).then_some(())?;
        Some(Product { position, vector, row, output, dimension })
    }

    /// The product with `rows` rows, as far as the first of them goes.
    fn heads(&self, each: &For, first: VarId, rows: Index, output: Window, variables: &Variables) -> Block {
        let (mut matrix, ty) = (self.row.clone(), variables[self.output.variable].ty);
        let stride = matrix.first.layout.dimensions[self.dimension].stride.clone();
        matrix.axes.insert(0, Axis { extent: rows, stride, along: Some((self.dimension, 1.into())) });
        let (inputs, scalars) = (vec![matrix, self.vector.clone()], vec![Value::whole(1, ty), Value::zero(ty)]);
        let call = StatementKind::Call(Box::new(Call { routine: Routine::Gemv, inputs, output, scalars }));
        let mut block = Block::from(call.at(each.body.statements[self.position].origin));
        block.substitute(each.counter, &Index::variable(first));
        block
    }

    /// Whether the heads are there from the start of a batch, and no later iteration writes to them.
    fn heads_stay(&self, each: &For, first: VarId, variables: &Variables, context: &mut Context) -> bool {
        let rest = &each.last - &Index::variable(first) + 1;
        let heads = Touches::of(&self.heads(each, first, rest, self.output.clone().into(), variables), variables);
        let body = Touches::of(&each.body, variables);
        context.push(first, each.start.clone(), each.last.clone());
        context.push(each.counter, Index::variable(first), each.last.clone());
        let mut reads = heads.all().filter(|(_, touch)| touch.mode == Mode::Read);
        let stay = context.proves_less(&(-1).into(), &self.vector.axes[0].extent)
            && reads.all(|(it, read)| body.to(it).iter().all(|it| it.mode == Mode::Read || it.misses(read, context)));
        context.pop();
        context.pop();
        stay
    }

    fn batched(&self, each: &For, first: VarId, variables: &mut Variables, origin: Origin) -> For {
        let (start, ty) = (Index::variable(first), variables[self.output.variable].ty);
        let last = Index::op(Op::Min, start.clone() + (BATCH - 1), each.last.clone());
        let (rows, taken) = (&last - &start + 1, Index::variable(each.counter) - &start);
        let heads = variables.add(Variable::new("heads", ty, true, Role::Local, origin));
        let heads = Window::whole(heads, Layout::row_major(vec![BATCH.into()]));
        let filled = heads.slice(&[0.into()], vec![(1.into(), rows.clone())]);
        let mut body = self.heads(each, first, rows, filled, variables);
        body.locals.push(heads.variable());

        let tail = Place::scalar(variables.scalar("tail", ty, origin));
        let skipped = [&self.vector.axes[0].extent - &taken];
        let inputs = [&self.vector, &self.row].map(|it| it.slice(&skipped, vec![(1.into(), taken.clone())])).into();
        let call = Call { routine: Routine::Dot, inputs, output: tail.clone().into(), scalars: Vec::new() };
        let sum = Value::binary(BinaryOp::Add, variables.load(heads.at(&[taken])), variables.load(tail.clone()));

        let mut batch = For { start, last, ..each.clone() };
        batch.body.locals.push(tail.variable);
        let whole = batch.body.statements.remove(self.position);
        let parts = [StatementKind::Call(Box::new(call)), StatementKind::Assign(self.output.clone(), sum.cast(ty))];
        let parts = parts.map(|kind| Statement { kind, ..whole.clone() });
        batch.body.statements.splice(self.position..self.position, parts);
        body.statements.push(StatementKind::For(Box::new(batch)).at(origin));
        For { counter: first, step: BATCH.into(), title: "".into(), body, ..each.clone() }
    }
}
