//! The element types that library nodes take.

use sdfg_analysis::{Types, Typing};
use sdfg_ir::{
    DType, Data, Diagnostic, EdgeId, Library, Location, Name, NodeId, Operation, Origin, Part, Prim, Product, rule,
};

use super::Checker;
use super::stores::{LOSSY_STORE, literal_loss, loss};
use crate::context::InState;
use crate::side::{Side, edges_at};

rule! {
    /// A library node does not take the element type of an operand.
    ///
    /// `Dot`, `TensorDot`, `TensorTranspose`, DaCe's copy and fill nodes and those of LAPACK take one type for all
    /// their operands. LAPACK's must be `float32`, `float64` or complex, and its pivots `int32`. It is a warning where
    /// a product of integers asks for an implementation of BLAS, which has none.
    LIBRARY_TYPE = "library-type", Error
}

const FACTORIZATIONS: &[&str] = &["Cholesky", "Solve", "Inv", "Potrf", "Getrf", "Getrs", "Getri"];
const UNIFORM: &[&str] = &["Dot", "TensorDot", "TensorTranspose", "CopyLibraryNode", "FillLibraryNode"];
const BLAS: &[&str] = &["OpenBLAS", "MKL", "cuBLAS", "rocBLAS"];

struct Operand<'a> {
    edge: EdgeId,
    connector: &'a str,
    side: Side,
    name: &'a Name,
    data: &'a Data,
    /// Of a vector, its lanes' type.
    prim: Option<Prim>,
    location: Location,
}

fn operands<'a>(state: &InState<'a>, id: NodeId) -> Vec<Operand<'a>> {
    let operand = |(id, side): (EdgeId, Side)| {
        let ((name, data), edge) = (state.data_on(id)?, &state.state.flow[id]);
        let prim = if let DType::Vector(lane, _) = &data.dtype { lane.prim() } else { data.dtype.prim() };
        let (connector, location) = (side.connector(edge).map_or("", Name::as_str), edge.origin.part(Part::Data));
        Some(Operand { edge: id, connector, side, name, data, prim, location })
    };
    edges_at(state.state, id).filter_map(operand).collect()
}

impl Operand<'_> {
    fn report(&self, rule: &'static sdfg_ir::Rule, message: String) -> Diagnostic {
        Diagnostic::new(rule, self.location.clone(), message).label(self.data.origin.part(Part::DType), "declared here")
    }
}

impl Checker<'_, '_> {
    pub(super) fn library(&mut self, state: &InState, id: NodeId, library: &Library, types: &Types) {
        let package = library.class.strip_prefix("dace.libraries.").and_then(|path| path.split('.').next());
        if !matches!(package, Some("blas" | "linalg" | "lapack" | "standard")) {
            return;
        }
        let (operands, origin) = (operands(state, id), state.node(id).origin);
        let (output, before) = (operands.iter().find(|operand| operand.side == Side::Output), self.found.len());
        self.found.extend(refused(library, &operands));
        if let (Operation::Reduce { wcr, identity, .. }, Some(output)) = (&library.operation, output) {
            let read = operands.first().and_then(|input| state.state.flow[input.edge].memlet.subset.as_ref());
            let terms = read.and_then(|subset| subset.element_count()?.as_constant());
            self.reduce(origin, wcr, identity.as_ref(), (output.name, output.data), terms, types);
        }
        if let Some(output) = output.filter(|_| self.found.len() == before && library.operation != Operation::Other) {
            let finding = lossy(library, &operands, output)
                .or_else(|| fractional_factor(origin, library, output, types))
                .or_else(|| without_blas(origin, library, output));
            self.found.extend(finding);
        }
    }
}

fn refused(library: &Library, operands: &[Operand]) -> Option<Diagnostic> {
    let class = library.class_name();
    let factorizes = FACTORIZATIONS.contains(&class);
    if !factorizes && !UNIFORM.contains(&class) {
        return None;
    }
    // LAPACK reports in `_res` whether it succeeded.
    let mut values = operands.iter().filter(|it| !factorizes || !matches!(it.connector, "_ipiv" | "_res"));
    let first = values.next()?;
    let prim = first.prim?;
    if factorizes && (prim.integer_range().is_some() || prim.bytes() < 4) {
        let message =
            format!("`{class}` takes `float32`, `float64` or complex data, but `{}` holds `{prim}`", first.name);
        return Some(first.report(&LIBRARY_TYPE, message).help("convert the data first"));
    }
    if let Some((other, held)) = values.find_map(|it| Some((it, it.prim.filter(|held| *held != prim)?))) {
        let message = format!(
            "`{class}` takes one type, but `{}` holds `{prim}` and `{}` holds `{held}`",
            first.name, other.name
        );
        return Some(other.report(&LIBRARY_TYPE, message).help("convert one of them first"));
    }
    let pivots = operands.iter().find(|it| it.connector == "_ipiv" && it.prim.is_some_and(|it| it != Prim::Int32))?;
    let message = format!("the pivots of `{class}` are `int32`, but `{}` holds `{}`", pivots.name, pivots.data.dtype);
    Some(pivots.report(&LIBRARY_TYPE, message).help("declare them as `int32`"))
}

fn lossy(library: &Library, operands: &[Operand], output: &Operand) -> Option<Diagnostic> {
    // `any` and `all` of numbers.
    let stored = output.prim.filter(|prim| *prim != Prim::Bool)?;
    operands.iter().filter(|operand| operand.side == Side::Input).find_map(|input| {
        let (source, class) = (input.prim?, library.class_name());
        let (lost, _) = loss(source, stored)?;
        let message = format!(
            "`{class}` reads `{source}` from `{}`, and storing that in `{}`, which holds `{stored}`, {lost}",
            input.name, output.name
        );
        Some(output.report(&LOSSY_STORE, message).help("give the result a wider type, or cast the input first"))
    })
}

fn fractional_factor(origin: Origin, library: &Library, output: &Operand, types: &Types) -> Option<Diagnostic> {
    let (Product { alpha, beta, .. }, stored) = (library.product()?, output.prim?);
    [("alpha", alpha), ("beta", beta)].into_iter().find_map(|(key, factor)| {
        let typed = types.typed(factor, Typing::Evaluated);
        let lost = match factor.kind() {
            sdfg_ir::ExprKind::Complex(_, imaginary, _) if *imaginary != 0.0 && !stored.is_complex() => {
                "loses its imaginary part".into()
            }
            _ => literal_loss(typed.literal()?, stored)?,
        };
        let message = format!("`{}` holds `{stored}`, in which the factor `{factor}` {lost}", output.name);
        let diagnostic = Diagnostic::new(&LOSSY_STORE, origin.part(Part::Property(key.into())), message);
        Some(diagnostic.help("compute the product in a type that holds it"))
    })
}

fn without_blas(origin: Origin, library: &Library, output: &Operand) -> Option<Diagnostic> {
    let implementation = library.implementation.as_ref().filter(|name| BLAS.contains(&name.as_str()))?;
    let prim = output.prim.filter(|prim| prim.integer_range().is_some())?;
    (library.product().is_some() || library.operation == Operation::Dot).then(|| {
        let message = format!("{implementation} has no product of `{prim}`, which `{}` holds", output.name);
        let diagnostic = Diagnostic::new(&LIBRARY_TYPE, origin.part(Part::Property("implementation".into())), message);
        diagnostic.help("choose the implementation `pure`").as_warning()
    })
}
