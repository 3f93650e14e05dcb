//! The kernel IR that every target prints, and the lowering of graphs to it.
//!
//! A kernel is structured code over typed variables. Nested graphs, views, connectors and memlet paths are gone: each
//! access names the variable that really holds the element, with polynomial indices, so passes can compare them.

mod lower;
mod place;
mod statement;
mod value;
mod visit;

use la_arena::{Arena, Idx};
use sdfg_ir::poly::Poly;
use sdfg_ir::{Location, Name, Origin, Prim};

pub use lower::lower;
pub use place::*;
pub use statement::*;
pub use value::*;
pub use visit::*;

pub type VarId = Idx<Variable>;

/// A 64-bit integer expression over scalar variables, evaluated where it stands.
pub type Index = Poly<VarId>;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: Name,
    pub origin: Origin,
    pub variables: Variables,
    /// In the order of the graph's signature.
    pub arguments: Vec<VarId>,
    /// Variables that keep their values from call to call.
    pub statics: Vec<VarId>,
    pub body: Block,
    pub hooks: Hooks,
}

/// What the user's C++ needs outside the kernel's body.
#[derive(Clone, Debug, Default)]
pub struct Hooks {
    /// There is C++ of the user's, which may name parts of DaCe's runtime.
    pub has_user_code: bool,
    pub global_code: Vec<String>,
    pub init_code: Vec<String>,
    pub exit_code: Vec<String>,
    pub state_fields: Vec<String>,
    /// The first tasklet that calls CBLAS itself.
    pub calls_cblas: Option<Location>,
    pub calls_lapacke: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Not unique: the printer makes it so.
    pub name: Name,
    pub ty: Prim,
    pub is_array: bool,
    pub role: Role,
    pub origin: Origin,
}

impl Variable {
    /// Whether it may share memory with other variables of which that is true.
    pub fn may_alias(&self) -> bool {
        self.role == Role::Argument { may_alias: true }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Argument {
        may_alias: bool,
    },
    /// Belongs to one [`Block`]'s `locals`, or is one loop's counter.
    Local,
    /// One of [`Kernel::statics`].
    Static,
    /// An array of literals.
    Constant(Vec<Value>),
    /// A symbol that a shape names but that no caller passes. It can be compared, never evaluated.
    Unavailable,
}

#[derive(Clone, Debug, Default)]
pub struct Variables {
    all: Arena<Variable>,
    first_that_may_alias: Option<VarId>,
}

impl Variables {
    pub fn add(&mut self, variable: Variable) -> VarId {
        let id = self.all.alloc(variable);
        if self[id].may_alias() {
            self.first_that_may_alias.get_or_insert(id);
        }
        id
    }

    /// Variables that can share memory have the same answer.
    pub fn memory_of(&self, variable: VarId) -> VarId {
        self.first_that_may_alias.filter(|_| self[variable].may_alias()).unwrap_or(variable)
    }

    pub fn scalar(&mut self, name: impl Into<Name>, ty: Prim, origin: Origin) -> VarId {
        self.add(Variable { name: name.into(), ty, is_array: false, role: Role::Local, origin })
    }

    pub fn counter(&mut self, name: impl Into<Name>, origin: Origin) -> VarId {
        self.scalar(name, Prim::Int64, origin)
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
