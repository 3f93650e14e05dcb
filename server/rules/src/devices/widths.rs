//! The vector widths between which an FPGA converts.

use sdfg_ir::{DType, Data, Diagnostic, EdgeId, Name, NodeId, NodeKind, Part, rule};

use crate::context::{InGraph, InState};

rule! {
    /// An FPGA converts between two vector widths of which neither divides the other.
    ///
    /// A copy or a `Gearbox` packs whole narrow vectors into a wide one, or unpacks them. Go through a width that
    /// divides both. A `Gearbox` joins two streams of one element type and of different widths.
    INDIVISIBLE_WIDTH = "indivisible-width", Error
}

pub(super) fn lane(dtype: &DType) -> &DType {
    match dtype {
        DType::Vector(inner, _) => lane(inner),
        other => other,
    }
}

fn width(at: &InGraph, data: &Data) -> Option<i64> {
    match &data.dtype {
        DType::Vector(_, lanes) => at.constants.value(at.id, lanes).filter(|&lanes| lanes > 0),
        _ => Some(1),
    }
}

pub(super) fn indivisible(at: &InGraph, [(from, source), (to, destination)]: [(&Name, &Data); 2]) -> Option<String> {
    let (a, b) = (width(at, source)?, width(at, destination)?);
    (a % b != 0 && b % a != 0)
        .then(|| format!("`{from}` has {a} lanes and `{to}` has {b}, and neither divides the other"))
}

pub(super) fn gearbox(at: &InGraph, state: &InState, id: NodeId) -> Option<Diagnostic> {
    let node = state.node(id);
    let NodeKind::Library(library) = &node.kind else { return None };
    sdfg_formats::library_name(&library.class).filter(|&class| class == "Gearbox")?;
    let only = |edges: Vec<EdgeId>| edges.into_iter().find_map(|edge| state.data_on(edge));
    let ends = [only(state.state.in_edges(id))?, only(state.state.out_edges(id))?];
    let [(from, source), (to, destination)] = ends;
    let message = if let Some((name, _)) = ends.iter().find(|(_, data)| !data.is_stream()) {
        format!("a `Gearbox` joins two streams, but `{name}` is none")
    } else if lane(&source.dtype).prim()? != lane(&destination.dtype).prim()? || source.dtype == destination.dtype {
        format!(
            "a `Gearbox` only changes the width, but `{from}` holds `{}` and `{to}` `{}`",
            source.dtype, destination.dtype
        )
    } else {
        indivisible(at, ends)?
    };
    let diagnostic = Diagnostic::new(&INDIVISIBLE_WIDTH, node.origin, message);
    let diagnostic = ends.iter().fold(diagnostic, |it, (name, data)| {
        it.label(data.origin.part(Part::DType), format!("`{name}` is declared here"))
    });
    Some(diagnostic.help("join streams of one element type, with one width a multiple of the other"))
}
