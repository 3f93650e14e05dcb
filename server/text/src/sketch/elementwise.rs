//! Recognizes the maps that an assignment to ranges reads as.

use sdfg_ir::poly::Poly;
use sdfg_ir::*;

use super::{Assignment, Key, ShortForms, Survey, node_id};
use crate::axes::{Axis, broadcast, sizes, subset};
use crate::generated::is_generated_name;
use crate::outline::{Body, Item, Member};
use crate::ranges::{size, stop};
use crate::steps::{Mention, Step};
use crate::symbolic::{add, is, mentions, multiply, same_subset, same_value, same_values, shifted, substitute, tidy};

impl Survey<'_> {
    pub(super) fn elementwise_form(&self, member: &Member, body: &Body, short: &ShortForms) -> Option<Assignment> {
        let (scope, [only @ Item::Node(tasklet)]) = (member.node.scope()?, &body.items[..]) else { return None };
        let Assignment { target, step: Step::Code(value, operands), write, .. } =
            short.statements.get(&Key::of(only))?
        else {
            return None;
        };
        let Scope { parameters, ranges, .. } = scope;
        let is_parameter = |name: &Name| parameters.contains(name);
        let names_data = |bound: &Expr| mentions(bound, |name| self.setting.graph.data.contains_key(name));
        let gates = [member.node.origin, body.exit.origin].map(node_id);
        let is_plain = matches!(scope.kind, ScopeKind::Map)
            && !scope.unroll
            && (member.node.inputs.is_empty() && member.node.extras.is_empty() && body.exit.extras.is_empty())
            && (tasklet.node.label.is_empty() && !self.is_linked(node_id(tasklet.node.origin)))
            && gates.iter().all(|it| !self.paths.replaced.contains_key(it) && !self.paths.separate.contains_key(it))
            && (!parameters.is_empty() && parameters.len() == ranges.rank())
            && parameters.iter().all(|name| is_generated_name(name))
            && ranges.0.iter().all(|range| is(&range.start, 0) && is(&range.step, 1) && is(&range.tile, 1))
            && !ranges.expressions().any(|it| it.has_error() || names_data(it) || mentions(it, is_parameter))
            && !mentions(value, is_parameter);
        is_plain.then_some(())?;
        let shape: Vec<Expr> = ranges.0.iter().map(stop).collect();
        let ranged = |mention: &Mention| {
            let data = self.setting.graph.find_data(&mention.place.data)?;
            let axes = stretched(over_ranges(mention, parameters, &shape)?, data, &shape);
            Some(Mention { axes, ..mention.clone() })
        };
        let sliced: NameMap<Mention> =
            operands.iter().map(|(name, operand)| Some((name.clone(), ranged(operand)?))).collect::<Option<_>>()?;
        let written = ranged(target)?;
        let is_reduction = sizes(&written.axes).is_empty() && write.wcr.is_some();
        let covered = match is_reduction {
            true => broadcast(sliced.values().map(|operand| sizes(&operand.axes))),
            false => sizes(&written.axes),
        };
        let overlaps = |operand: &Mention| {
            let is_elsewhere = is_reduction || !same_subset(&subset(&operand.axes), &subset(&target.axes));
            operand.place.data == target.place.data && is_elsewhere
                || self.setting.usage.aliases.may_share(&operand.place.data, &target.place.data)
        };
        (same_values(&covered, &shape) && !operands.values().any(overlaps)).then(|| Assignment {
            target: written,
            step: Step::Code(value.clone(), sliced),
            write: write.clone(),
            schedule: scope.schedule.clone(),
        })
    }
}

/// The ranges that broadcast to the element which each iteration takes.
fn over_ranges(mention: &Mention, parameters: &[Name], shape: &[Expr]) -> Option<Vec<Axis>> {
    let (mut axes, mut next) = (Vec::new(), None);
    for axis in &mention.axes {
        let Axis::Index(index) = axis else { return None };
        let used: Vec<usize> = (0..shape.len()).filter(|&it| mentions(index, |name| *name == parameters[it])).collect();
        let dimension = match used[..] {
            [] => {
                axes.push(axis.clone());
                continue;
            }
            [dimension] => dimension,
            _ => return None,
        };
        let skipped = dimension.checked_sub(next.replace(dimension + 1).unwrap_or(dimension))?;
        axes.extend(std::iter::repeat_n(Axis::New, skipped));
        let (parameter, extent) = (&parameters[dimension], &shape[dimension]);
        let step = Expr::int(Poly::of_names(index)?.linear_in(parameter)?.0.as_constant().filter(|step| *step > 0)?);
        let start = tidy(&substitute(index, &mut |name| (name == parameter).then(|| Expr::int(0))));
        let last = shifted(&add(&start, &multiply(&step, extent)), -1);
        let range = Range { start, last, step, tile: Expr::int(1) };
        same_value(&size(&range), extent).then_some(())?;
        axes.push(Axis::Range(range));
    }
    axes.extend(std::iter::repeat_n(Axis::New, next.map_or(0, |next| shape.len() - next)));
    (!mention.is_indirect).then_some(axes)
}

/// A dimension of one element broadcasts by itself, so `[0, None]` of it is `[:]`.
fn stretched(axes: Vec<Axis>, data: &Data, shape: &[Expr]) -> Vec<Axis> {
    let (mut extents, mut dimensions) = (shape.iter().rev(), data.shape.iter().rev());
    let (mut kept, mut is_stretched) = (Vec::new(), false);
    for axis in axes.into_iter().rev() {
        let is_single = !matches!(axis, Axis::New) && dimensions.next().is_some_and(|size| is(size, 1));
        match &axis {
            Axis::Index(index) if is_single && is_stretched => {
                kept.pop();
                kept.push(Axis::Range(Range::index(index.clone())));
            }
            _ => kept.push(axis.clone()),
        }
        let extent = if matches!(axis, Axis::Index(_)) { None } else { extents.next() };
        is_stretched = matches!(axis, Axis::New) && extent.is_some_and(|extent| !is(extent, 1));
    }
    kept.into_iter().rev().collect()
}
