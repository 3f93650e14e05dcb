//! What a library node reads and writes.

use sdfg_ir::poly::Poly;
use sdfg_ir::{DataKind, Diagnostic, Expr, Library, Location, Name, Node, NodeId, Part, Range};

use super::patterns::Signature;
use super::{LIBRARY_OPERAND, LIBRARY_SHAPE};
use crate::context::{InGraph, InState};
use crate::differences::{always_differ, can_differ};
use crate::side::Side;

pub(super) type Extent = Poly<Name>;

pub(super) struct Call<'a> {
    pub node: &'a Node,
    pub library: &'a Library,
    /// The last name of a class of DaCe's.
    pub class: &'static str,
    pub operands: Vec<Operand<'a>>,
}

pub(super) struct Operand<'a> {
    /// Empty if the edge names none.
    pub connector: &'a str,
    pub side: Side,
    pub data: &'a Name,
    pub location: Location,
    pub shape: Vec<Extent>,
    /// It is an array or a scalar, and `shape` could be worked out.
    has_shape: bool,
}

impl<'a> Call<'a> {
    /// `None` for a class that is not known, and where another rule reports an edge or a connector.
    pub fn of(at: &InGraph, state: &InState<'a>, id: NodeId, library: &'a Library) -> Option<Self> {
        let (node, class) = (state.node(id), sdfg_formats::library_name(&library.class)?);
        let mut operands = Vec::new();
        for side in Side::BOTH {
            let mut named = Vec::new();
            for id in side.edges(state.state, id) {
                let edge = &state.state.flow[id];
                let connector = side.connector(edge);
                named.extend(connector);
                if edge.memlet.data.is_none() || connector.is_some_and(|it| it.starts_with("__dace")) {
                    continue;
                }
                let (name, data) = state.data_on(id)?;
                // Other rules report a wrong rank, and a start before the array's.
                let starts_inside = |(range, offset): (&Range, &Expr)| {
                    range
                        .start
                        .as_int()
                        .zip(offset.as_int())
                        .is_none_or(|(start, offset)| start.saturating_add(offset) >= 0)
                };
                let subset = edge
                    .memlet
                    .subset
                    .as_ref()
                    .filter(|it| it.rank() == data.rank() && it.0.iter().zip(&data.offset).all(starts_inside));
                let extent = |range: &Range| Some(at.constants.folded(at.id, &range.count()?));
                let shape: Option<Vec<Extent>> = subset.and_then(|subset| subset.0.iter().map(extent).collect());
                operands.push(Operand {
                    connector: connector.map_or("", Name::as_str),
                    side,
                    data: name,
                    location: edge.origin.part(Part::Subset),
                    has_shape: shape.is_some() && matches!(data.kind, DataKind::Array | DataKind::Scalar),
                    shape: shape.unwrap_or_default(),
                });
            }
            named.sort_unstable();
            let mut declared =
                Vec::from_iter(side.connectors(node).keys().filter(|it| *it != "_fill_val" || named.contains(it)));
            declared.sort_unstable();
            if named != declared {
                return None;
            }
        }
        Some(Self { node, library, class, operands })
    }

    pub fn has_shapes(&self) -> bool {
        self.operands.iter().all(|operand| operand.has_shape)
    }

    pub fn input(&self, connector: &str) -> Option<&Operand<'a>> {
        self.operand(connector, Side::Input)
    }

    pub fn output(&self, connector: &str) -> Option<&Operand<'a>> {
        self.operand(connector, Side::Output)
    }

    /// An empty `connector` stands for any.
    pub fn operand(&self, connector: &str, side: Side) -> Option<&Operand<'a>> {
        self.operands.iter().find(|it| it.side == side && (connector.is_empty() || it.connector == connector))
    }

    /// The JSON of a property that the IR has no field for.
    pub fn property(&self, key: &str) -> Option<&str> {
        self.node.extras.iter().find(|(name, _)| name == key).map(|(_, json)| &**json)
    }

    pub fn missing_or_extra(&self, signature: &Signature) -> Option<Diagnostic> {
        let expected = |side: Side| signature.ports.iter().filter(move |port| port.side() == side);
        let help = |side: Side| {
            let names: Vec<String> = expected(side).map(|port| format!("`{}`", port.connector)).collect();
            match &names[..] {
                [] => format!("it takes no {}", side.name()),
                [only] if only == "``" => format!("it takes one {}", side.name()),
                [only] => format!("its {} is {only}", side.name()),
                _ => format!("its {}s are {}", side.name(), names.join(", ")),
            }
        };
        let is_expected = |operand: &Operand| {
            let mut found = expected(operand.side).filter_map(|port| self.operand(port.connector, port.side()));
            found.any(|it| std::ptr::eq(it, operand))
        };
        if let Some(extra) = self.operands.iter().find(|operand| !is_expected(operand)) {
            let what = if extra.connector.is_empty() { extra.data } else { extra.connector };
            let message = format!("a `{}` node has no use for the {} `{what}`", self.class, extra.side.name());
            return Some(Diagnostic::new(&LIBRARY_OPERAND, extra.location.clone(), message).help(help(extra.side)));
        }
        let mut needed = signature.ports.iter().filter(|port| !port.is_optional);
        let missing = needed.find(|port| self.operand(port.connector, port.side()).is_none())?;
        let name = if missing.connector.is_empty() { String::new() } else { format!(" `{}`", missing.connector) };
        let message = format!("this `{}` node lacks its {}{name}", self.class, missing.side().name());
        Some(Diagnostic::new(&LIBRARY_OPERAND, self.node.origin, message).help(help(missing.side())))
    }

    /// A finding on the node, which shows each operand's shape.
    pub fn misfit(&self, problem: String, help: &str) -> Diagnostic {
        let message = format!("the operands of this `{}` node do not fit: {problem}", self.class);
        let diagnostic = Diagnostic::new(&LIBRARY_SHAPE, self.node.origin, message).help(help);
        self.operands.iter().fold(diagnostic, |diagnostic, operand| {
            diagnostic.label(operand.location.clone(), format!("`{}` gives {}", operand.data, shown(&operand.shape)))
        })
    }
}

/// How unlike two extents must be to be a mistake.
#[derive(Clone, Copy)]
pub(super) enum Strictness {
    NeverEqual,
    NotAlwaysEqual,
}

impl Strictness {
    pub fn rejects(self, first: &Extent, second: &Extent) -> bool {
        match self {
            Strictness::NeverEqual => always_differ(first, second),
            Strictness::NotAlwaysEqual => can_differ(first, second),
        }
    }
}

pub(super) fn squeezed(shape: &[Extent]) -> Vec<Extent> {
    shape.iter().filter(|extent| !extent.is(1)).cloned().collect()
}

pub(super) fn shown(shape: &[Extent]) -> String {
    format!("`[{}]`", sdfg_ir::listed(shape))
}
