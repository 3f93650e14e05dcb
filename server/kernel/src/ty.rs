//! The types of variables and values.

use std::ops::RangeInclusive;

use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;
use sdfg_ir::{Kind, Name, Prim};

pub type TypeId = Idx<Compound>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ty {
    Number(Prim),
    Vector(Prim, u16),
    /// A vector of vectors: the lanes of each, and then how many it has.
    Vectors(Prim, u16, u16),
    Compound(TypeId),
    /// Only the C++ compiler knows it, as for the result of a function of the user's.
    Deduced,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    Struct(Name, Vec<(Name, Ty)>),
    /// `None` points to anything.
    Pointer(Option<Ty>),
    Function {
        parameters: Vec<Ty>,
        result: Option<Ty>,
    },
    /// By its name in C++.
    Opaque(Name),
    /// A queue without a bound.
    Stream(Ty),
    /// A queue between processing elements, which wait for it.
    Fifo(Ty),
}

impl From<Prim> for Ty {
    fn from(prim: Prim) -> Self {
        Ty::Number(prim)
    }
}

impl PartialEq<Prim> for Ty {
    fn eq(&self, prim: &Prim) -> bool {
        *self == Ty::Number(*prim)
    }
}

impl Ty {
    pub fn number(self) -> Option<Prim> {
        match self {
            Ty::Number(prim) => Some(prim),
            _ => None,
        }
    }

    /// A number, or the numbers of a vector.
    pub fn lane(self) -> Option<Prim> {
        match self {
            Ty::Number(prim) | Ty::Vector(prim, _) => Some(prim),
            _ => None,
        }
    }

    pub fn lanes(self) -> Option<u16> {
        match self {
            Ty::Vector(_, lanes) => Some(lanes),
            _ => None,
        }
    }

    /// The numbers that it is made of, at any depth.
    pub fn innermost(self) -> Option<Prim> {
        if let Ty::Vectors(prim, ..) = self { Some(prim) } else { self.lane() }
    }

    /// How many of those it has.
    pub fn width(self) -> i64 {
        match self {
            Ty::Vectors(_, lanes, count) => i64::from(lanes) * i64::from(count),
            _ => self.lanes().unwrap_or(1).into(),
        }
    }

    /// The type of one element of a vector.
    pub fn part(self) -> Option<Ty> {
        match self {
            Ty::Vector(prim, _) => Some(prim.into()),
            Ty::Vectors(prim, lanes, _) => Some(Ty::Vector(prim, lanes)),
            _ => None,
        }
    }

    /// Whether it is a number that processors compute with.
    pub fn is_native(self) -> bool {
        self.number().is_some_and(|prim| !prim.is_narrow_float())
    }

    pub fn is_integer(self) -> bool {
        self.number().is_some_and(Prim::is_integer)
    }

    pub fn is_signed(self) -> bool {
        self.number().is_some_and(|prim| prim.kind() == Kind::Signed)
    }

    pub fn is_float(self) -> bool {
        self.number().is_some_and(Prim::is_float)
    }

    pub fn is_complex(self) -> bool {
        self.number().is_some_and(Prim::is_complex)
    }

    pub fn integer_range(self) -> Option<RangeInclusive<i128>> {
        self.number()?.integer_range()
    }

    /// `None` where the size is the compiler's choice.
    pub fn bytes(self) -> Option<usize> {
        Some(self.innermost()?.bytes() * self.width() as usize)
    }
}

/// Equal types have one id, which is greater than those of their parts.
#[derive(Clone, Debug, Default)]
pub struct Types {
    all: Arena<Compound>,
    ids: FxHashMap<Compound, TypeId>,
}

impl Types {
    pub(crate) fn intern(&mut self, compound: Compound) -> Ty {
        Ty::Compound(*self.ids.entry(compound).or_insert_with_key(|compound| self.all.alloc(compound.clone())))
    }

    pub fn pointer_to(&mut self, target: Ty) -> Ty {
        self.intern(Compound::Pointer(Some(target)))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (TypeId, &Compound)> {
        self.all.iter()
    }

    pub fn compound(&self, ty: Ty) -> Option<&Compound> {
        match ty {
            Ty::Compound(id) => Some(&self.all[id]),
            _ => None,
        }
    }

    pub fn is_pointer(&self, ty: Ty) -> bool {
        matches!(self.compound(ty), Some(Compound::Pointer(_)))
    }

    /// What a pointer points to.
    pub fn target(&self, ty: Ty) -> Option<Ty> {
        match self.compound(ty)? {
            Compound::Pointer(target) => *target,
            _ => None,
        }
    }

    /// The elements of a stream.
    pub fn streamed(&self, ty: Ty) -> Option<Ty> {
        match self.compound(ty)? {
            Compound::Stream(element) | Compound::Fifo(element) => Some(*element),
            _ => None,
        }
    }

    pub fn field(&self, ty: Ty, name: &str) -> Option<Ty> {
        match self.compound(ty)? {
            Compound::Struct(_, fields) => fields.iter().find(|field| field.0 == name).map(|field| field.1),
            _ => None,
        }
    }

    /// As the text syntax writes it, for a message.
    pub fn describe(&self, ty: Ty) -> String {
        match ty {
            Ty::Number(prim) => prim.to_string(),
            Ty::Vector(lane, lanes) => format!("vector({lane}, {lanes})"),
            Ty::Vectors(lane, lanes, count) => format!("vector(vector({lane}, {lanes}), {count})"),
            Ty::Deduced => "auto".into(),
            Ty::Compound(id) => match &self.all[id] {
                Compound::Struct(name, _) => format!("struct {name}"),
                Compound::Pointer(target) => {
                    format!("pointer({})", target.map_or("void".into(), |it| self.describe(it)))
                }
                Compound::Function { .. } => "callback".into(),
                Compound::Opaque(name) => format!("opaque({name})"),
                Compound::Stream(element) | Compound::Fifo(element) => format!("stream of {}", self.describe(*element)),
            },
        }
    }
}
