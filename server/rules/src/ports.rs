//! The data of a nested graph against the outer data that it stands for.

use sdfg_ir::poly::Poly;
use sdfg_ir::{Binding, Data, DataKind, Diagnostic, Expr, Generation, Name, Nested, NodeKind, Part, listed, rule};

use crate::context::InGraph;
use crate::differences::can_differ;
use crate::family::Family;
use crate::side::Side;
use crate::wording::dimensions;

pub(crate) static FAMILY: Family = Family { title: "Data of nested graphs", rules: &[&NESTED_SHAPE], check };

rule! {
    /// A nested graph declares its data with another shape, or as another kind, than the outer data has.
    ///
    /// As in DaCe 2.0, a nested graph indexes the whole outer array, so both need the same shape and strides once the
    /// inner symbols are replaced by their values. To pass a part of an array, or another shape, pass a view of it; in
    /// text, `call` and `@window` do that. A scalar may stand for one element of an array, except in JSON for DaCe 2.0.0b2.
    NESTED_SHAPE = "nested-shape", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for state in &at.states {
        for (id, node) in state.nodes() {
            let NodeKind::Nested(nested) = &node.kind else { continue };
            let graph = &at.program[nested.graph];
            if nested.binding != Binding::Whole || graph.lost_declarations {
                continue;
            }
            for (edge, connector, side) in state.connected(id) {
                if (side == Side::Input || !node.inputs.contains_key(connector))
                    && let Some(((name, outer), inner)) = state.data_on(edge).zip(graph.data.get(connector))
                    && let Some((part, [inside, outside])) = mismatch(at, nested, inner, outer)
                {
                    let message = format!("`{name}` {outside}, but the nested graph's `{connector}` {inside}");
                    let diagnostic = Diagnostic::new(&NESTED_SHAPE, inner.origin.part(part.clone()), message)
                        .label(state.state.flow[edge].origin.part(Part::Data), "it is passed here")
                        .label(outer.origin.part(part), "the outer declaration");
                    found.push(diagnostic.help("declare it as the outer data is, or pass a view with this shape"));
                    // One wrong symbol changes the shapes of many.
                    break;
                }
            }
        }
    }
}

fn kind(data: &Data) -> Option<&'static str> {
    match data.kind {
        DataKind::Array | DataKind::Scalar => Some("is an array"),
        DataKind::Stream { .. } => Some("is a stream"),
        DataKind::Structure { .. } => Some("is a structure"),
        DataKind::Containers { .. } | DataKind::Unknown(_) => None,
    }
}

/// The part that differs, and what the inner and the outer data have there.
fn mismatch(at: &InGraph, nested: &Nested, inner: &Data, outer: &Data) -> Option<(Part, [String; 2])> {
    let both = [inner, outer];
    let kinds = [kind(inner)?, kind(outer)?];
    if both.iter().flat_map(|data| &data.shape).any(Expr::has_error) {
        return None;
    }
    // A scalar stands for the element that its memlet names.
    if inner.is_scalar() {
        let is_larger =
            outer.kind == DataKind::Array && !matches!(&outer.shape[..], [only] if only.as_int() == Some(1));
        let shapes = || ["is a scalar".into(), format!("has the shape `[{}]`", listed(&outer.shape))];
        return (is_larger && at.graph.is_in_release_form).then(|| (Part::Shape, shapes()));
    }
    if kinds[0] != kinds[1] {
        return Some((Part::Head, kinds.map(String::from)));
    }
    if inner.rank() != outer.rank() {
        return Some((Part::Shape, both.map(|data| format!("has {}", dimensions(data.rank())))));
    }
    if at.program.generation == Generation::One {
        return None;
    }
    let in_outer_names = |expr: &Expr| {
        Poly::from_expr(expr, &mut |leaf| {
            let name: Name = leaf.dotted_name()?;
            match nested.symbol_mapping.get(&name) {
                Some(value) => Poly::of_names(value),
                None => at.constants.value(nested.graph, leaf).map(Poly::from),
            }
        })
    };
    let differs = |(inside, outside): (&Expr, &Expr)| {
        let sizes = in_outer_names(inside).zip(Poly::of_names(outside));
        let sizes = sizes
            .filter(|(a, b)| !a.any_variable(|it| at.is_undefined(it)) && !b.any_variable(|it| at.is_undefined(it)));
        sizes.is_some_and(|(a, b)| can_differ(&at.constants.folded(at.id, &a), &at.constants.folded(at.id, &b)))
    };
    let show = |what: &str, inside: &[Expr], outside: &[Expr]| {
        let inside =
            inside.iter().map(|expr| in_outer_names(expr).map_or_else(|| expr.to_string(), |it| it.to_string()));
        [inside.collect::<Vec<_>>().join(", "), listed(outside)].map(|list| format!("has the {what} `[{list}]`"))
    };
    if inner.shape.iter().zip(&outer.shape).any(differs) {
        return Some((Part::Shape, show("shape", &inner.shape, &outer.shape)));
    }
    let has_strides = both.iter().all(|data| data.kind == DataKind::Array);
    (has_strides && inner.strides.iter().zip(&outer.strides).any(differs))
        .then(|| (Part::Property("strides".into()), show("strides", &inner.strides, &outer.strides)))
}
