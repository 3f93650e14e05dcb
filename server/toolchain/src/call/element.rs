//! The types of the elements that `run` can pass.

use std::fmt;
use std::rc::Rc;

use sdfg_ir::{DType, Graph, Name, Prim, listed};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Element {
    Number(Prim),
    /// NumPy has its lanes as a last axis.
    Vector(Prim, usize),
    /// With its size in bytes.
    Record(Rc<[Field]>, usize),
    /// So NumPy saves the floats that it has no type for.
    Bytes(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Field {
    pub name: Name,
    pub prim: Prim,
    pub offset: usize,
}

impl Element {
    pub fn of(dtype: &DType, graph: &Graph) -> Option<Element> {
        match dtype {
            DType::Prim(prim) => Some(Element::Number(*prim)),
            DType::Vector(lane, lanes) => {
                let constant = |name: &Name| i64::try_from(graph.constants.get(name)?.values.first()?.as_int()?).ok();
                let lanes = sdfg_ir::poly::Poly::of_names(lanes)?.evaluate(&constant)?;
                Some(Element::Vector(lane.prim()?, lanes.try_into().ok()?))
            }
            DType::Struct(definition) if !definition.fields.is_empty() => {
                let fields = definition.fields.iter().map(|(name, dtype)| Some((name.clone(), dtype.prim()?)));
                Some(Element::record(fields.collect::<Option<_>>()?, true))
            }
            _ => None,
        }
    }

    /// With C's padding, or without any.
    pub fn record(fields: Vec<(Name, Prim)>, is_aligned: bool) -> Element {
        let alignment = |prim: Prim| if is_aligned { prim.real().bytes() } else { 1 };
        let (widest, mut end) = (fields.iter().map(|field| alignment(field.1)).max().unwrap_or(1), 0usize);
        let placed = |(name, prim): (Name, Prim)| {
            let offset = end.next_multiple_of(alignment(prim));
            end = offset + prim.bytes();
            Field { name, prim, offset }
        };
        let fields = fields.into_iter().map(placed).collect();
        Element::Record(fields, end.next_multiple_of(widest))
    }

    pub fn bytes(&self) -> usize {
        match self {
            Element::Number(prim) => prim.bytes(),
            Element::Vector(prim, lanes) => prim.bytes() * lanes,
            Element::Record(_, bytes) | Element::Bytes(bytes) => *bytes,
        }
    }

    pub fn number(&self) -> Option<Prim> {
        if let Element::Number(prim) = self { Some(*prim) } else { None }
    }

    /// The numbers that it consists of, each with its offset.
    pub fn parts(&self) -> Vec<(Prim, usize)> {
        match self {
            Element::Number(prim) => vec![(*prim, 0)],
            Element::Vector(prim, lanes) => (0..*lanes).map(|lane| (*prim, lane * prim.bytes())).collect(),
            Element::Record(fields, _) => fields.iter().map(|field| (field.prim, field.offset)).collect(),
            Element::Bytes(_) => Vec::new(),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Element::Number(prim) => prim.fmt(f),
            Element::Vector(prim, lanes) => write!(f, "vector({prim}, {lanes})"),
            Element::Record(fields, _) => {
                write!(f, "struct({})", listed(fields.iter().map(|field| format!("{} = {}", field.name, field.prim))))
            }
            Element::Bytes(bytes) => write!(f, "V{bytes}"),
        }
    }
}
