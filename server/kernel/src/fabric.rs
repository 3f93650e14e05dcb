//! Processing elements that run side by side, and the memory of an FPGA.

pub use sdfg_analysis::fpga::{Banks, KernelPlan};
use sdfg_ir::Name;

use crate::{Block, Helper, Invocation, Invoked, Place, Scoping, Statement, StatementKind, UserCode, Value};
use crate::{ValueKind, VarId};

/// Memory that exists only while a kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    Ram,
    Registers,
    Fifo { depth: i64 },
}

/// What the host starts at once, and then waits for. Each of its statements is an [`Element`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fabric {
    pub title: Name,
    pub kernels: Vec<KernelPlan>,
    pub is_timed: bool,
    /// Each with how many FIFOs it has. No block has them among its locals.
    pub fifos: Vec<(VarId, i64)>,
    /// The other memory on the chip that elements have in common, each with its kernel.
    pub shared: Vec<(VarId, usize)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub name: Name,
    pub kernel: usize,
    pub replicas: Option<Replicas>,
    /// Its one statement is then a call with the FIFO of each of the circuit's ports.
    pub circuit: Option<Circuit>,
    /// A pass for FPGAs fills them in.
    pub ports: Vec<Port>,
}

/// The element runs once for each value of a variable, which no block has among its locals.
#[derive(Clone, Debug, PartialEq)]
pub struct Replicas {
    pub counter: VarId,
    pub start: i64,
    pub step: i64,
    pub count: i64,
}

/// An element's own interface to one buffer in global memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// What the element calls it.
    pub variable: VarId,
    /// The buffer's first element, as the host knows it.
    pub start: Place,
    /// Counts from the first of the memory's banks.
    pub bank: i64,
    pub is_written: bool,
}

/// A tasklet in SystemVerilog. It runs for as long as other elements do.
#[derive(Clone, Debug, PartialEq)]
pub struct Circuit {
    pub code: UserCode,
    pub parameters: Vec<(Name, i128)>,
    pub ports: Vec<(Name, Wire)>,
    pub cores: Vec<IpCore>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    Input,
    Output,
    /// Each launch sends one word through this and through each of those below, and that resets the circuit.
    Start,
    Scalar,
    /// How many words the output of this name may give.
    Limit,
}

/// A module from the vendor's catalogue.
#[derive(Clone, Debug, PartialEq)]
pub struct IpCore {
    pub module: Name,
    /// Its name, vendor and version.
    pub identity: [Name; 3],
    pub settings: Vec<(Name, Name)>,
}

/// What the graph says about a loop in an FPGA's kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Staging {
    pub is_unrolled: bool,
    pub is_pipelined: bool,
    /// It is a map, whose iterations the graph's author has kept far enough apart.
    pub has_no_dependence: bool,
}

impl Helper {
    pub const PUSH: Helper = Helper { module: "fifo", name: "push" };
    pub const POP: Helper = Helper { module: "fifo", name: "pop" };
    pub const CIRCUIT: Helper = Helper { module: "circuit", name: "simulate" };
}

impl Invocation {
    /// The FIFO that it pushes into or pops from.
    pub fn fifo(&self) -> Option<&Place> {
        match (&self.callee, self.arguments.first()) {
            (Invoked::Runtime(Helper::PUSH | Helper::POP, _), Some(Value { kind: ValueKind::Address(place), .. })) => {
                Some(place)
            }
            _ => None,
        }
    }
}

impl Block {
    /// The elements among its own statements.
    pub fn elements(&self) -> impl Iterator<Item = (&Element, &Block, &Statement)> {
        self.statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Scoped(Scoping::Element(element), body) => Some((&**element, body, statement)),
            _ => None,
        })
    }
}
