//! Values that pass from one declaration to another: through connectors, copies and symbol mappings.

use rustc_hash::FxHashSet;
use sdfg_analysis::Types;
use sdfg_ir::{Binding, DType, DataKind, Diagnostic, EdgeId, Generation, Nested, Node, NodeId, Part, Prim, rule};

use super::Checker;
use super::operands::{INVALID_OPERAND, VECTOR_WIDTH, lanes};
use super::site::{Operand, Site};
use super::stores::{LOSSY_STORE, Trust, is_temporary, literal_loss, loss, stored_loss};
use crate::context::InState;
use crate::nesting::NESTED_TYPE;
use crate::side::Side;

rule! {
    /// A tasklet's connector declares another element type than its data has.
    ///
    /// `sdfg` converts a single value, as an assignment would. DaCe reinterprets the memory instead, and so does a
    /// pointer in both. Leave the connector's type out, and cast in the code; use a view to reinterpret.
    CONNECTOR_TYPE = "connector-type", Warning
}

/// The type of the numbers in it.
fn element(dtype: &DType) -> Option<Prim> {
    match dtype {
        DType::Pointer(inner) | DType::Vector(inner, _) => element(inner),
        other => other.prim(),
    }
}

impl Checker<'_, '_> {
    pub(super) fn connectors(&mut self, site: &Site) {
        self.found.extend(site.operands.iter().filter_map(|it| reinterpreted(it).or_else(|| other_width(it))));
    }

    pub(super) fn copy(&mut self, state: &InState, id: EdgeId) {
        let (source, destination) = state.paths.ends(state.state, id);
        let Some(((from, read), (to, written))) = state.data_at(source).zip(state.data_at(destination)) else { return };
        let edge = &state.state.flow[id];
        // A path has one first edge where writes meet, and one last where reads branch.
        let is_innermost = [state.state.source(id), state.state.destination(id)] == [source, destination]
            || state.state.source(id) == source && state.node(state.state.destination(id)).scope().is_none()
            || state.state.destination(id) == destination && state.node(state.state.source(id)).scope().is_some();
        let is_plain = |kind: &DataKind| matches!(kind, DataKind::Scalar | DataKind::Array | DataKind::Stream { .. });
        if !is_innermost
            || edge.memlet.data.is_none()
            || state.is_alias(id)
            || !is_plain(&read.kind)
            || !is_plain(&written.kind)
        {
            return;
        }
        let report = |rule, message| {
            let diagnostic = Diagnostic::new(rule, edge.origin.part(Part::Data), message);
            diagnostic.label(written.origin.part(Part::DType), "declared here")
        };
        self.found.extend(match (&read.dtype, &written.dtype) {
            (DType::Prim(source), DType::Prim(target)) => loss(*source, *target)
                .filter(|(_, needed)| *needed == Trust::Kind || !is_temporary(read))
                .map(|(lost, _)| {
                    let message = format!("copying `{source}` from `{from}` to `{to}`, which holds `{target}`, {lost}");
                    report(&LOSSY_STORE, message).help(format!("if that is meant, assign `dace.{target}(...)`"))
                }),
            (given @ DType::Struct(_), held @ DType::Prim(_)) | (given @ DType::Prim(_), held @ DType::Struct(_)) => {
                let message = format!("`{from}` holds `{given}`, which cannot be copied to the `{held}` of `{to}`");
                Some(report(&INVALID_OPERAND, message).help("copy a field in a tasklet"))
            }
            _ => None,
        });
    }

    /// The connectors that the rule on nested graphs lets pass, as no array's numbers are reinterpreted.
    pub(super) fn arguments(&mut self, state: &InState, id: NodeId, nested: &Nested) {
        let inner = &self.at.program[nested.graph];
        let is_exact = self.at.program.generation == Generation::Two && nested.binding == Binding::Whole;
        let mut reported = FxHashSet::default();
        for (edge, connector, side) in state.connected(id) {
            let Some(((name, outer), data)) = state.data_on(edge).zip(inner.data.get(connector)) else { continue };
            let (outside, inside) = (&outer.dtype, &data.dtype);
            let is_converted = side == Side::Input && data.is_scalar();
            let differs = match (outside, inside) {
                (DType::Prim(a), DType::Prim(b)) => a != b && (is_converted || has_same_bits(*a, *b)),
                (DType::Struct(a), DType::Struct(b)) => a.name != b.name,
                (
                    DType::Prim(_) | DType::Vector(..) | DType::Struct(_),
                    DType::Prim(_) | DType::Vector(..) | DType::Struct(_),
                ) => {
                    element(outside) != element(inside)
                        || outside.bytes().zip(inside.bytes()).is_some_and(|(a, b)| a != b)
                }
                _ => false,
            };
            let lost = outside.prim().zip(inside.prim()).and_then(|(source, target)| loss(source, target));
            let (rule, ending) = match lost {
                _ if !differs || !reported.insert(connector) => continue,
                _ if is_exact => (&NESTED_TYPE, String::new()),
                Some((lost, needed)) if needed == Trust::Kind || !is_temporary(outer) => {
                    (&LOSSY_STORE, format!(", which {lost}"))
                }
                _ => continue,
            };
            let message = format!("`{name}` holds `{outside}`, but the nested graph takes it as `{inside}`{ending}");
            self.found.push(
                Diagnostic::new(rule, state.state.flow[edge].origin.part(Part::Data), message)
                    .label(data.origin.part(Part::DType), "the inner declaration")
                    .label(outer.origin.part(Part::DType), "the outer one")
                    .help("give both one type, and cast in a tasklet"),
            );
        }
    }

    pub(super) fn mapped_symbols(&mut self, node: &Node, nested: &Nested, types: &Types) {
        let inner = &self.at.program[nested.graph];
        for (name, value) in &nested.symbol_mapping {
            let Some((symbol, stored)) = inner.symbols.get(name).and_then(|it| Some((it, it.dtype.prim()?))) else {
                continue;
            };
            let location = node.origin.part(Part::SymbolMapping(name.clone()));
            let site = Site::at(types.clone(), location.clone());
            let value = site.typed(value);
            let lost = match value.literal() {
                Some(number) => literal_loss(number, stored),
                None => stored_loss(&site, &value, stored, &|_| false)
                    .map(|(source, lost)| format!("is `{source}`, so that {lost}")),
            };
            self.found.extend(lost.map(|lost| {
                let message =
                    format!("the nested graph takes `{name}` as `{stored}`, but {} {lost}", site.shown(&value));
                let diagnostic = Diagnostic::new(&LOSSY_STORE, location, message).label(symbol.origin, "declared here");
                diagnostic.help("declare the inner symbol with the value's type")
            }));
        }
    }
}

fn has_same_bits(first: Prim, second: Prim) -> bool {
    first.is_integer() && second.is_integer() && first.bytes() == second.bytes()
}

fn reinterpreted(operand: &Operand) -> Option<Diagnostic> {
    let Operand { connector, name, data, .. } = operand;
    let (declared, held) = (element(operand.declared?)?, element(&data.dtype)?);

    // Even DaCe assigns to a scalar and to a stream.
    let is_assigned = data.is_stream() || data.is_scalar() && operand.side == Side::Output;
    (declared != held && !has_same_bits(declared, held) && !is_assigned).then(|| {
        let message = format!("the connector `{connector}` is `{declared}`, but `{name}` holds `{held}`");
        Diagnostic::new(&CONNECTOR_TYPE, operand.side.on_edge(operand.edge), message)
            .label(data.origin.part(Part::DType), "declared here")
            .help("leave the connector's type out, and cast in the code")
    })
}

fn other_width(operand: &Operand) -> Option<Diagnostic> {
    let Operand { connector, name, data, edge, .. } = operand;
    let (wanted, memlet) = (lanes(operand.declared?)?, &edge.memlet);
    let each = if data.dtype.prim().is_some() { 1 } else { lanes(&data.dtype)? };
    let moved = i128::from(memlet.subset.as_ref()?.element_count()?.as_constant()?).checked_mul(each)?;
    (moved != wanted && memlet.wcr.is_none() && data.kind == DataKind::Array).then(|| {
        let message =
            format!("the connector `{connector}` has {wanted} lanes, but its memlet moves {moved} of `{name}`");
        let diagnostic = Diagnostic::new(&VECTOR_WIDTH, edge.origin.part(Part::Subset), message);
        // DaCe takes the lanes from the first element on, whatever the memlet says.
        diagnostic.help("let the memlet move one element for each lane").as_warning()
    })
}
