//! Indices, bounds and sizes, which must be whole numbers.

use std::fmt::Display;

use sdfg_analysis::{Typed, Types, Typing};
use sdfg_ir::{
    BinaryOp, Callee, Diagnostic, EdgeId, Expr, ExprKind, Function, Location, Node, NodeKind, Part, Prim, Scope, rule,
};

use super::Checker;
use super::misfits::not_indexable;
use super::operands::{array_as_number, is_array};
use super::site::Site;
use crate::context::InState;

rule! {
    /// An index, a map's bound or a size is computed from a floating-point number.
    ///
    /// `sdfg` truncates the value, so a rounding error can pick the wrong element, and DaCe's C++ mostly does not
    /// compile. Divide with `//`, or give the value an integer type.
    FRACTIONAL_INDEX = "fractional-index", Warning
}

/// What keeps a value from being whole. DaCe makes integers of roundings, and of literals such as `2.0`.
pub(super) fn fraction(typed: &Typed) -> Option<&Typed> {
    typed.prim().filter(|prim| prim.integer_range().is_none())?;
    match typed.operation {
        _ if let Some(value) = typed.literal() => (value.fract() != 0.0).then_some(typed),
        Some(Callee::Function(function)) if function.rounds() => None,
        Some(Callee::Binary(BinaryOp::FloorDiv)) => None,
        Some(Callee::Select) => typed.operands().iter().skip(1).find_map(fraction),
        Some(
            Callee::Binary(_) | Callee::Unary(_) | Callee::Function(Function::Min | Function::Max | Function::Abs),
        ) => typed.operands().iter().find_map(fraction),
        _ => Some(typed),
    }
}

fn report(site: &Site, culprit: &Typed, what: &dyn Display) -> Diagnostic {
    let prim = culprit.prim().unwrap_or(Prim::Float64);
    let message = format!("{what} must be an integer, but {} is `{prim}`", site.shown(culprit));
    Diagnostic::new(&FRACTIONAL_INDEX, site.location(culprit), message).help(match culprit.literal() {
        Some(_) => "compute in integers, as in `N // 2`",
        None => "give it an integer type, or round it with `floor`",
    })
}

/// A subscript or a `range` in code.
pub(super) fn subscript(site: &Site, typed: &Typed) -> Option<Diagnostic> {
    let fractional = |indices: &[Typed], what: &str| {
        indices.iter().find_map(|index| {
            let diagnostic = report(site, fraction(index)?, &what);
            Some(if site.is_tasklet() {
                site.with_cast(diagnostic.help("cast it"), index, Prim::Int64)
            } else {
                diagnostic
            })
        })
    };
    match typed.expr.kind() {
        ExprKind::Subscript(_, indices) => (typed.parts[1..].iter().find(|index| is_array(index)))
            .map(|array| array_as_number(site, array, "an index is one number"))
            .or_else(|| not_indexable(site, typed, indices))
            .or_else(|| fractional(&typed.parts[1..], "an index")),
        ExprKind::Call { callee, .. } if callee.as_name()? == "range" => {
            fractional(typed.operands(), "a bound of `range`")
        }
        _ => None,
    }
}

impl Checker<'_, '_> {
    pub(super) fn shapes(&mut self, types: &Types) {
        // The arguments of a nested graph repeat the outer shapes.
        let is_nested = self.at.caller().is_some();
        for (name, data) in self.at.graph.data.iter().filter(|(_, data)| data.transient || !is_nested) {
            let fault = whole(types, &data.shape, data.origin.part(Part::Shape), &format_args!("a size of `{name}`"));
            self.found.extend(fault.and_then(|(key, diagnostic)| self.fractions.insert(key).then_some(diagnostic)));
        }
    }

    pub(super) fn ranges(&mut self, node: &Node, scope: &Scope, types: &Types) {
        self.add_once(whole(types, scope.ranges.expressions(), node.origin.part(Part::Range), &"a map's bound"));
    }

    /// Only where a memlet reaches code or is copied: further out it is a summary of those.
    pub(super) fn subsets(&mut self, state: &InState, id: EdgeId, types: &Types) {
        let edge = &state.state.flow[id];
        let ends = [state.state.source(id), state.state.destination(id)].map(|end| &state.node(end).kind);
        if !matches!(ends, [NodeKind::Entry(_), NodeKind::Entry(_)] | [NodeKind::Access(_), NodeKind::Entry(_)])
            && !matches!(ends[0], NodeKind::Exit { .. })
        {
            let subsets = [(Part::Subset, &edge.memlet.subset), (Part::OtherSubset, &edge.memlet.other_subset)];
            let fault = subsets.into_iter().find_map(|(part, subset)| {
                whole(types, subset.as_ref()?.formulas(), edge.origin.part(part), &"an index")
            });
            self.add_once(fault);
        }
    }

    /// A name has one wrong declaration. A literal is a new mistake each time, unless it comes from a shape.
    fn add_once(&mut self, fault: Option<(String, Diagnostic)>) {
        let Some((key, diagnostic)) = fault.filter(|(key, _)| !self.fractions.contains(key)) else { return };
        if key.parse::<f64>().is_err() {
            self.fractions.insert(key);
        }
        self.found.push(diagnostic);
    }
}

/// The first of some symbolic expressions that is not whole, with the text of what makes it so.
fn whole<'e>(
    types: &Types,
    expressions: impl IntoIterator<Item = &'e Expr>,
    location: Location,
    what: &dyn Display,
) -> Option<(String, Diagnostic)> {
    expressions.into_iter().filter(|expr| expr.as_int().is_none()).find_map(|expr| {
        let typed = types.typed(expr, Typing::Evaluated);
        let culprit = fraction(&typed)?;
        Some((culprit.expr.to_string(), report(&Site::at(types.clone(), location.clone()), culprit, what)))
    })
}
