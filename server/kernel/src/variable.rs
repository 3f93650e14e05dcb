//! Variables, and which of them may share memory.

use la_arena::{Arena, Idx};
use sdfg_ir::{Name, Origin, Prim};

use crate::{Banks, Chip, Index, Place, Space, Ty, Types, Value, ValueKind};

pub type VarId = Idx<Variable>;

#[derive(Clone, Debug)]
pub struct Variable {
    /// Not unique: the printer makes it so.
    pub name: Name,
    pub ty: Ty,
    pub is_array: bool,
    pub role: Role,
    pub origin: Origin,
    /// In bytes, where the graph asks for one.
    pub alignment: Option<u32>,
    /// The graph counts on a copy for each thread.
    pub is_thread_local: bool,
    pub space: Space,
    /// The graph chose its space, so the user's code expects an address there.
    pub is_placed: bool,
    /// How many elements it has on an FPGA's chip. Of an argument, how many it reaches over, if a device needs that.
    pub span: Option<Index>,
    pub chip: Option<Chip>,
    /// It is on the chip, and each kernel finds it filled with zeros.
    pub is_zeroed: bool,
    pub banks: Option<Banks>,
    may_alias: bool,
}

impl Variable {
    pub fn new(name: impl Into<Name>, ty: impl Into<Ty>, is_array: bool, role: Role, origin: Origin) -> Self {
        let (name, ty) = (name.into(), ty.into());
        let (alignment, is_thread_local, space, is_placed, span, may_alias) = Default::default();
        let (chip, is_zeroed, banks) = Default::default();
        Self {
            name,
            ty,
            is_array,
            role,
            origin,
            alignment,
            is_thread_local,
            space,
            is_placed,
            span,
            chip,
            is_zeroed,
            banks,
            may_alias,
        }
    }

    /// Whether it may share memory with other variables of which that is true. Passes leave such a variable as it is.
    pub fn may_alias(&self) -> bool {
        self.may_alias
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Argument,
    /// Belongs to one block's `locals`, or is one loop's counter.
    Local,
    /// One of [`Kernel::statics`](crate::Kernel::statics).
    Static,
    /// An array of literals.
    Constant(Vec<Value>),
    /// A symbol that a shape names but that no caller passes. It can be compared, never evaluated.
    Unavailable,
    /// The array to which another variable, of one element, points at the time of each access.
    Target(VarId),
    /// The field of this name in the first element of an array of structs. It is an array of one element.
    Member(VarId),
    /// A scalar of this name that the user's C++ declares in the handle.
    StateField,
}

#[derive(Clone, Debug, Default)]
pub struct Variables {
    pub types: Types,
    all: Arena<Variable>,
    first_that_may_alias: Option<VarId>,
    scalars_that_may_alias: Vec<VarId>,
}

impl Variables {
    pub fn add(&mut self, variable: Variable) -> VarId {
        self.all.alloc(variable)
    }

    /// Says that code may reach the variable under another name.
    pub fn expose(&mut self, variable: VarId) {
        if !std::mem::replace(&mut self[variable].may_alias, true) {
            self.first_that_may_alias.get_or_insert(variable);
            self.scalars_that_may_alias.extend((!self[variable].is_array).then_some(variable));
        }
    }

    /// Variables that can share memory have the same answer.
    pub fn memory_of(&self, variable: VarId) -> VarId {
        self.first_that_may_alias.filter(|_| self[variable].may_alias()).unwrap_or(variable)
    }

    /// The memory of all that may alias, and then the scalars in it, which indices name directly.
    pub fn exposed_memory(&self) -> impl Iterator<Item = VarId> {
        self.first_that_may_alias.into_iter().chain(self.scalars_that_may_alias.iter().copied())
    }

    /// The variables through which this one is reached, nearest first.
    pub fn owners(&self, variable: VarId) -> impl Iterator<Item = VarId> {
        let owner = |variable: &VarId| match self[*variable].role {
            Role::Target(owner) | Role::Member(owner) => Some(owner),
            _ => None,
        };
        std::iter::successors(owner(&variable), owner)
    }

    pub fn scalar(&mut self, name: impl Into<Name>, ty: impl Into<Ty>, origin: Origin) -> VarId {
        self.add(Variable::new(name, ty, false, Role::Local, origin))
    }

    pub fn counter(&mut self, name: impl Into<Name>, origin: Origin) -> VarId {
        self.scalar(name, Prim::Int64, origin)
    }

    pub fn is_fifo(&self, variable: VarId) -> bool {
        matches!(self[variable].chip, Some(Chip::Fifo { .. }))
    }

    pub fn iter(&self) -> impl Iterator<Item = (VarId, &Variable)> {
        self.all.iter()
    }

    /// The value of an element.
    pub fn load(&self, place: Place) -> Value {
        Value { ty: self[place.variable].ty, kind: ValueKind::Load(place) }
    }

    pub fn can_evaluate(&self, index: &Index) -> bool {
        !index.any_variable(|variable| self[*variable].role == Role::Unavailable)
    }
}

impl std::ops::Index<VarId> for Variables {
    type Output = Variable;

    fn index(&self, variable: VarId) -> &Variable {
        &self.all[variable]
    }
}

impl std::ops::IndexMut<VarId> for Variables {
    fn index_mut(&mut self, variable: VarId) -> &mut Variable {
        &mut self.all[variable]
    }
}
