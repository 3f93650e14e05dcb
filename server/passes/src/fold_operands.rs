//! Lets a product read an array itself, where it would read a scaled, transposed or plain copy of it.

use sdfg_ir::BinaryOp;
use sdfg_kernel::{
    Axis, Call, Index, Kernel, Place, Role, Routine, Statement, StatementKind, Value, ValueKind, VarId, Variables,
    Window,
};

use crate::Settings;
use crate::effects::{Effects, use_counts};

/// How far back a product looks for the loops that fill its operand.
const WINDOW: usize = 32;

/// Loops that fill all of an array with `factor` times the elements of another.
struct Scaling<'a> {
    /// For each dimension of the filled array.
    counters: Vec<VarId>,
    filled: &'a Place,
    source: &'a Place,
    factor: Option<&'a Value>,
}

pub fn into_products(kernel: &mut Kernel, settings: Settings) {
    let Kernel { variables, body, remarks, .. } = kernel;
    let uses = use_counts(body);
    body.for_each_block(&mut |block| {
        for at in 0..block.statements.len() {
            let (earlier, [statement, ..]) = block.statements.split_at_mut(at) else { continue };
            let StatementKind::Call(call) = &mut statement.kind else { continue };
            for operand in 0..if matches!(call.routine, Routine::Gemm | Routine::Gemv) { 2 } else { 0 } {
                let copy = call.inputs[operand].variable();
                let is_private =
                    variables[copy].role == Role::Local && !variables[copy].may_alias() && uses[&copy] == 2;
                if is_private && fold(call, operand, earlier, variables, settings).is_some() {
                    let name = &variables[copy].name;
                    remarks.did(statement.origin, format!("reads the source of `{name}` directly, with no copy"));
                }
            }
        }
    });
}

fn fold(
    call: &mut Call,
    operand: usize,
    earlier: &[Statement],
    variables: &Variables,
    settings: Settings,
) -> Option<()> {
    let (window, mut between) = (&call.inputs[operand], Effects::default());
    let filler = earlier.iter().rev().take(WINDOW).find(|statement| {
        let effects = Effects::of(statement, variables);
        between.merge(&effects);
        effects.writes.contains(&window.variable())
    })?;
    let Scaling { counters, filled, source, factor } = scaling(filler)?;
    let mut is_steady = !between.jumps && filled.layout == window.first.layout && filled.layout.separates_all();
    let mut require_steady =
        |it: VarId, _| is_steady &= counters.contains(&it) || !between.writes.contains(&variables.memory_of(it));
    factor
        .into_iter()
        .chain([&variables.load(source.clone())])
        .for_each(|it| it.for_each_variable(&mut require_steady));
    let is_apart = variables.memory_of(source.variable) != variables.memory_of(call.output.variable());
    let ty = variables[window.variable()].ty;
    let is_same_kind =
        variables[source.variable].ty == ty && variables[source.variable].space == variables[window.variable()].space;
    let is_fixed = !filled.layout.expressions().chain(source.layout.expressions()).any(|it| between.changes(it));
    (is_steady && is_fixed && is_apart && is_same_kind && (factor.is_none() || settings.may_reorder(ty)))
        .then_some(())?;

    let position = |variable: &VarId| counters.iter().position(|it| it == variable);
    let at_first = |index: &Index| {
        index.map(&mut |it| position(it).map_or_else(|| Index::variable(*it), |at| window.first.indices[at].clone()))
    };
    let axis = |axis: &Axis| {
        let (dimension, step) = axis.along.as_ref()?;
        let mut moving = source.indices.iter().enumerate().filter(|(_, it)| it.mentions(&counters[*dimension]));
        let (along, index) = moving.next().filter(|_| moving.next().is_none())?;
        let step = step.clone() * index.linear_in(&counters[*dimension])?.0.as_constant().filter(|slope| *slope > 0)?;
        let stride = &source.layout.dimensions[along].stride * &step;
        Some(Axis { extent: axis.extent.clone(), stride, along: Some((along, step)) })
    };
    let axes: Vec<_> = window.axes.iter().map(axis).collect::<Option<_>>()?;
    // A copy also serves to make a matrix contiguous.
    axes.iter().any(|axis| axis.stride.is(1)).then_some(())?;
    let first = Place { indices: source.indices.iter().map(at_first).collect(), ..source.clone() };
    if let Some(factor) = factor.cloned() {
        let alpha = &mut call.scalars[0];
        *alpha = if alpha.is(1) { factor } else { Value::binary(BinaryOp::Mul, alpha.clone(), factor) }.cast(ty);
    }
    call.inputs[operand] = Window { first, axes };
    Some(())
}

fn scaling(mut statement: &Statement) -> Option<Scaling<'_>> {
    let mut loops = Vec::new();
    while let StatementKind::For(each) = &statement.kind {
        let [only] = &each.body.statements[..] else { return None };
        loops.push(each);
        statement = only;
    }
    let StatementKind::Assign(filled, value) = &statement.kind else { return None };
    let counter = |(index, dimension): (&Index, &sdfg_kernel::Dimension)| {
        let each = loops.iter().find(|each| index.as_variable() == Some(&each.counter))?;
        (each.start.is(0) && each.step.is(1) && each.iterations() == dimension.extent).then_some(each.counter)
    };
    let counters: Vec<_> = filled.indices.iter().zip(&filled.layout.dimensions).map(counter).collect::<Option<_>>()?;
    (counters.len() == loops.len() && loops.iter().all(|each| counters.contains(&each.counter))).then_some(())?;
    let varies = |value: &Value| {
        let mut varies = false;
        value.for_each_variable(&mut |it, _| varies |= counters.contains(&it));
        varies
    };
    // The factor is evaluated even if the loops are empty, so it must be a name or a number.
    let is_factor = |it: &Value| {
        !varies(it) && (it.is_literal() || matches!(&it.kind, ValueKind::Load(place) if place.as_scalar().is_some()))
    };
    let (source, factor) = match &value.kind {
        ValueKind::Binary(BinaryOp::Mul, sides) if is_factor(&sides[0]) => (&sides[1], Some(&sides[0])),
        ValueKind::Binary(BinaryOp::Mul, sides) if is_factor(&sides[1]) => (&sides[0], Some(&sides[1])),
        _ => (value, None),
    };
    let ValueKind::Load(source) = &source.kind else { return None };
    Some(Scaling { counters, filled, source, factor })
}
