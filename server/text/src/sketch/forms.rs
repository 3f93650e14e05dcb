//! Recognizes the items that an assignment reads as: tasklets, products and copies.

use sdfg_ir::*;

use super::Survey;
use crate::axes::{Axis, has_steps, sizes};
use crate::equality::same_memlet;
use crate::layout::{is_whole, whole};
use crate::outline::{Copy, Member, Operand, Place};
use crate::ranges::{is_element, is_index, size};
use crate::spelling::is_short_cast;
use crate::steps::{Mention, Step, can_multiply, plain_product, product_sizes, same_when_squeezed};
use crate::symbolic::{is, map_operands, mentions, same_values};
use crate::usage::single_assignment;

#[derive(Clone)]
pub struct Assignment {
    pub target: Mention,
    pub step: Step,
    /// What the written memlet has beside its data and its subset.
    pub write: Memlet,
    pub schedule: Schedule,
}

/// With `squeezed`, a range of one index is that index.
fn axes(subset: &Subset, squeezed: bool) -> Vec<Axis> {
    let axis = |range: &Range| match squeezed && is_index(range) {
        true => Axis::Index(range.start.clone()),
        false => Axis::Range(range.clone()),
    };
    subset.0.iter().map(axis).collect()
}

fn properties(memlet: &Memlet) -> Memlet {
    Memlet { data: None, subset: None, ..memlet.clone() }
}

pub fn is_plain(memlet: &Memlet) -> bool {
    same_memlet(&properties(memlet), &Memlet::default())
}

/// Whether each connector has one operand, and nothing else is to say of the node.
pub fn is_bare(member: &Member) -> bool {
    let Member { node, inputs, outputs, .. } = member;
    let are_operands = |connectors: &Connectors, operands: &[Operand]| {
        connectors.len() == operands.len()
            && (connectors.iter())
                .all(|(name, dtype)| dtype.is_none() && operands.iter().any(|it| it.connector.as_ref() == Some(name)))
    };
    node.extras.is_empty() && are_operands(&node.inputs, inputs) && are_operands(&node.outputs, outputs)
}

impl Survey<'_> {
    fn overlap(&self, left: &Place, right: &Place) -> bool {
        left.data == right.data || self.setting.usage.aliases.may_share(&left.data, &right.data)
    }

    /// The subset, if an assignment can select it.
    fn selected<'s>(&self, place: &Place, subset: Option<&'s Subset>) -> Option<(&Data, &'s Subset)> {
        let graph = self.setting.graph;
        let (data, subset) = (graph.find_data(&place.data)?, subset?);
        let is_direct =
            !subset.expressions().any(|it| it.has_error() || mentions(it, |name| graph.data.contains_key(name)));
        let is_plain =
            |range: &Range| is(&range.tile, 1) && (is_index(range) || range.last.as_int().is_none_or(|it| it >= -1));
        (data.rank() == subset.rank() && is_direct && subset.0.iter().all(is_plain)).then_some((data, subset))
    }

    fn mention(&self, place: &Place, subset: Option<&Subset>, squeezed: bool) -> Option<Mention> {
        let (_, subset) = self.selected(place, subset)?;
        Some(Mention {
            place: place.clone(),
            axes: axes(subset, squeezed),
            is_indirect: false,
            range: TextRange::default(),
        })
    }

    pub(super) fn tasklet_form(&self, member: &Member) -> Option<Assignment> {
        let (NodeKind::Tasklet(tasklet), [output]) = (&member.node.kind, &member.outputs[..]) else { return None };
        let Tasklet {
            code,
            global_code,
            init_code,
            exit_code,
            state_fields,
            environments,
            ignored_symbols,
            side_effects,
        } = &**tasklet;
        let is_only_code = [global_code, init_code, exit_code].iter().all(|code| code.is_blank())
            && [state_fields, environments, ignored_symbols].iter().all(|names| names.is_empty())
            && side_effects.is_none();
        (is_only_code && is_bare(member) && member.inputs.iter().all(|it| is_plain(&it.memlet))).then_some(())?;
        let (target, value) = single_assignment(code)?;
        let mut reading = Reading { survey: self, member, operands: NameMap::default(), is_sayable: true };
        let target = reading.mention(target, output)?;
        let value = reading.value(value);
        let Reading { operands, is_sayable, .. } = reading;
        let is_complete = operands.len() == member.inputs.len() && !operands.contains_key(output.connector.as_ref()?);
        let (write, schedule) = (properties(&output.memlet), Schedule::Default);
        (is_sayable && is_complete).then(|| Assignment { target, step: Step::Code(value, operands), write, schedule })
    }

    pub(super) fn product_form(&self, member: &Member) -> Option<Assignment> {
        let (NodeKind::Library(library), [left, right], [output]) =
            (&member.node.kind, &member.inputs[..], &member.outputs[..])
        else {
            return None;
        };
        let operands = [(left, "_a"), (right, "_b"), (output, "_c")];
        let is_product = **library == Library { schedule: library.schedule.clone(), ..plain_product() }
            && is_bare(member)
            && operands.iter().all(|(it, name)| it.connector.as_deref() == Some(name) && is_plain(&it.memlet))
            && [left, right].iter().all(|factor| !self.overlap(&factor.place, &output.place));
        let with = |squeezed| {
            let [left, right, target] =
                operands.map(|(it, _)| self.mention(&it.place, it.memlet.subset.as_ref(), squeezed));
            let (factors, target) = ([left?, right?], target?);
            let [rows, columns] = factors.each_ref().map(|factor| sizes(&factor.axes));
            (can_multiply(&rows, &columns) && !factors.iter().chain([&target]).any(|it| has_steps(&it.axes)))
                .then_some(())?;
            let (step, schedule) = (Step::Product(Box::new(factors)), library.schedule.clone());
            same_when_squeezed(&product_sizes(&rows, &columns), &sizes(&target.axes)).then(|| Assignment {
                target,
                step,
                write: Memlet::default(),
                schedule,
            })
        };
        is_product.then(|| with(true).or_else(|| with(false))).flatten()
    }

    pub(super) fn copy_form(&self, Copy { source, destination, binding, memlet, .. }: &Copy) -> Option<Assignment> {
        let (from, subset) = self.selected(source, memlet.subset.as_ref())?;
        let to = self.setting.graph.find_data(&destination.data)?;
        let is_ordinary = binding.is_none()
            && memlet.data.as_ref() == Some(&source.data)
            && !self.overlap(source, destination)
            && !from.is_stream()
            && !to.is_stream()
            && is_plain(&Memlet { other_subset: None, ..memlet.clone() });
        // Only then does `normalize` drop the other subset that an assignment has.
        let fills = is_element(subset) && to.is_scalar()
            || same_values(&subset.0.iter().map(size).collect::<Vec<_>>(), &to.shape);
        let other = memlet.other_subset.clone().or_else(|| fills.then(|| whole(to)));
        let with = |squeezed: [bool; 2]| {
            let target = self.mention(destination, other.as_ref(), squeezed[1])?;
            let source = self.mention(source, Some(subset), squeezed[0])?;
            let (write, schedule) = Default::default();
            same_values(&sizes(&source.axes), &sizes(&target.axes)).then(|| Assignment {
                target,
                step: Step::Copy(source),
                write,
                schedule,
            })
        };
        is_ordinary.then(|| with([true, true]).or_else(|| with([false, false]))).flatten()
    }
}

/// Takes a tasklet's code apart in the order that the reader puts it together.
struct Reading<'a> {
    survey: &'a Survey<'a>,
    member: &'a Member,
    operands: NameMap<Mention>,
    is_sayable: bool,
}

impl Reading<'_> {
    fn is_connector(&self, name: &Name) -> bool {
        self.member.node.inputs.contains_key(name) || self.member.node.outputs.contains_key(name)
    }

    fn names_data(&self, expr: &Expr) -> bool {
        let is_data = |name: &Name| self.is_connector(name) || self.survey.setting.graph.data.contains_key(name);
        expr.any(|part| part.as_name().is_some_and(is_data))
    }

    fn value(&mut self, expr: &Expr) -> Expr {
        let base = if let ExprKind::Subscript(base, _) = expr.kind() { base } else { expr };
        let name = base.as_name();
        if let Some(operand) = self.member.inputs.iter().find(|it| name.is_some() && it.connector.as_ref() == name) {
            let mention = self.mention(expr, operand);
            let is_first = |(name, mention): (&Name, _)| self.operands.insert(name.clone(), mention).is_none();
            self.is_sayable &= name.zip(mention).is_some_and(is_first);
            return base.clone();
        }
        self.is_sayable &= match expr.kind() {
            ExprKind::Binary(BinaryOp::MatMul, ..) | ExprKind::Lambda(..) | ExprKind::Error(_) => false,
            ExprKind::Name(..) => !self.names_data(expr),
            ExprKind::Call { callee, .. } => {
                !self.names_data(callee) && !callee.as_name().is_some_and(|it| is_short_cast(it))
            }
            _ => true,
        };
        map_operands(expr, |child| self.value(child))
    }

    /// `written` is the connector, with or without a subscript.
    fn mention(&mut self, written: &Expr, operand: &Operand) -> Option<Mention> {
        let (data, subset) = self.survey.selected(&operand.place, operand.memlet.subset.as_ref())?;
        matches!(data.kind, DataKind::Scalar | DataKind::Array | DataKind::Stream { .. }).then_some(())?;
        let ExprKind::Subscript(base, indices) = written.kind() else {
            (written.as_name() == operand.connector.as_ref() && is_element(subset)).then_some(())?;
            return self.survey.mention(&operand.place, Some(subset), true);
        };
        let is_index = |it: &Expr| !matches!(it.kind(), ExprKind::Slice { .. } | ExprKind::None | ExprKind::Tuple(_));
        let is_indirect = base.as_name() == operand.connector.as_ref()
            && data.kind == DataKind::Array
            && is_whole(subset, data)
            && !is_element(subset)
            && data.offset.iter().all(|offset| is(offset, 0))
            && indices.len() == data.rank()
            && indices.iter().all(|index| is_index(index) && index.as_int().is_none_or(|index| index >= 0))
            && indices.iter().any(|index| self.names_data(index));
        is_indirect.then(|| {
            let axes = indices.iter().map(|index| Axis::Index(self.value(index))).collect();
            Mention { place: operand.place.clone(), axes, is_indirect, range: TextRange::default() }
        })
    }
}
