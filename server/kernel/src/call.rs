//! Statements that run code from outside the kernel: the runtime's, the caller's, and the user's C++.

use sdfg_ir::{Location, Name};

use crate::{Index, Place, Ty, Value, Window};

/// A routine of linear algebra. No input overlaps the output.
#[derive(Clone, Debug)]
pub struct Call {
    pub routine: Routine,
    pub inputs: Vec<Window>,
    pub output: Window,
    /// `alpha` and `beta` of a product, in the output's type. With a `beta` of 0 the output is not read.
    pub scalars: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Routine {
    Gemm,
    Gemv,
    Dot,
    Transpose,
    Cholesky,
    Solve,
    /// A copy between the host and a device.
    Transfer,
}

impl Call {
    /// The extents that say how large the problem is, as the runtime takes them.
    pub fn sizes(&self) -> Vec<Index> {
        let input = self.inputs[0].extents();
        match self.routine {
            Routine::Gemm => [self.output.extents(), vec![input[1].clone()]].concat(),
            Routine::Gemv | Routine::Dot | Routine::Transpose | Routine::Transfer => input,
            Routine::Cholesky => input[..1].to_vec(),
            Routine::Solve => self.output.extents(),
        }
    }
}

/// A call that may do anything to what it gets the address of, to all that may alias, and to the world outside.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub callee: Invoked,
    pub arguments: Vec<Value>,
    /// A scalar.
    pub result: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum Invoked {
    /// With the type of the elements that it works on, where its arguments do not tell that.
    Runtime(Helper, Option<Ty>),
    /// A function of C's library or of the user's global code.
    Global(Name),
    /// The first argument is the function.
    Callback,
}

/// A function of the runtime, with the part of the runtime that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Helper {
    pub module: &'static str,
    pub name: &'static str,
}

/// A tasklet in C++.
#[derive(Clone, Debug)]
pub struct Native {
    pub title: Name,
    pub code: UserCode,
    pub parameters: Vec<NativeParameter>,
    /// Literals that the code knows by name.
    pub constants: Vec<(Name, Value)>,
    /// The code may declare a variable under the name of a parameter or a constant.
    pub redeclares: bool,
    /// It was written for a GPU's threads.
    pub is_for_device: bool,
}

#[derive(Clone, Debug)]
pub struct NativeParameter {
    pub name: Name,
    pub place: Place,
    /// The code gets the element's address, and may reach any other element from there.
    pub by_pointer: bool,
    /// A stream is written by either end.
    pub written: bool,
    pub is_output: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UserCode {
    pub text: String,
    pub location: Location,
}
