//! Why a `Default` became what it is, in a form that hovers and messages can show and locate.

use std::fmt;

use sdfg_ir::{Device, Location, Name, Origin, Part, Schedule, Storage};

#[derive(Clone, Debug, PartialEq)]
pub struct Resolved<T> {
    pub value: T,
    pub reason: Reason,
}

/// It displays as a clause that follows the value: "`Register`, the default inside a `CPU_Multicore` scope".
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The file says so.
    Declared,
    /// No scope and no operand decides.
    TopLevel,
    /// A scope around it decides.
    Inside { scope: Origin, schedule: Schedule },
    /// A schedule follows the storage of an array that it moves.
    Operand { name: Name, declaration: Origin, storage: Storage },
    /// A nested graph's argument has the storage of the outer data.
    Argument { name: Name, declaration: Origin },
    /// A view has the storage of what it looks at.
    Viewed { name: Name, declaration: Origin },
    /// No state uses the data.
    Unused,
}

impl Reason {
    /// The element that decided, unless that is the element itself.
    pub fn location(&self) -> Option<Location> {
        match self {
            Reason::Declared | Reason::TopLevel | Reason::Unused => None,
            Reason::Inside { scope, .. } => Some(scope.part(Part::Schedule)),
            Reason::Operand { declaration, .. }
            | Reason::Argument { declaration, .. }
            | Reason::Viewed { declaration, .. } => Some(declaration.part(Part::Storage)),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Declared => write!(f, "as declared"),
            Reason::TopLevel => write!(f, "the default on the host"),
            Reason::Inside { schedule, .. } => write!(f, "the default inside a `{schedule}` scope"),
            Reason::Operand { name, storage, .. } => write!(f, "because `{name}` is in `{storage}`"),
            Reason::Argument { name, .. } => write!(f, "as `{name}` in the outer graph"),
            Reason::Viewed { name, .. } => write!(f, "as `{name}`, which it views"),
            Reason::Unused => write!(f, "the default for data that no state uses"),
        }
    }
}

/// What runs the code of a scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Runner {
    /// `None` where the graph leaves it open: under a schedule that is unknown, in dispute or `GPU_Default`, and in a
    /// kernel within another device's.
    pub device: Option<Device>,
    /// The scope that moved execution to the device. `None` at the top level, and in a state that is an FPGA kernel.
    pub scope: Option<(Origin, Resolved<Schedule>)>,
}
