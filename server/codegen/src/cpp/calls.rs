//! Calls of the runtime, of callbacks and of the user's C++.

use sdfg_ir::{Prim, listed};
use sdfg_kernel::{
    Call, Helper, Invocation, Invoked, Native, NativeParameter, Routine, Space, Statement, StatementKind, Value,
    ValueKind, Window,
};

use super::{Printer, Side};

/// DaCe's name for the stream that a tasklet's calls go to.
const STREAM: &str = "__dace_current_stream";
const SOLVER: &str = "sdfg::gpu::Solver solver;";

impl Printer<'_> {
    /// A dot product is the value of the expression; any other routine takes its output last.
    pub(super) fn call(&self, call: &Call) -> String {
        let (name, header) = match call.routine {
            Routine::Gemm => ("gemm", "gemm.h"),
            Routine::Gemv => ("gemv", "gemv.h"),
            Routine::Dot => ("dot", "dot.h"),
            Routine::Transpose => ("transpose", "transpose.h"),
            Routine::Cholesky => ("cholesky", "cholesky.h"),
            Routine::Solve => ("solve", "solve.h"),
            Routine::Transfer => return self.transfer(&call.inputs[0], &call.output),
        };
        let (owner, header, device) = match call.routine {
            _ if !self.is_far(call.output.variable()) => ("sdfg::", header, None),
            Routine::Cholesky | Routine::Solve => ("state.solver.", "gpu_solver.h", Some(SOLVER)),
            _ => ("state.blas.", "gpu_blas.h", Some("sdfg::gpu::Blas blas;")),
        };
        self.found.borrow_mut().libraries.extend(device);
        self.include(header);
        let operand = |window: &Window| {
            let strides = listed(window.axes.iter().map(|axis| self.index(&axis.stride)));
            format!("{{{}, {strides}}}", self.address(&window.first))
        };
        let scalar = |at: usize| call.scalars.get(at).map(|value| self.value(value));
        let sizes = call.sizes();
        let arguments = device
            .map(|_| self.device().to_owned())
            .into_iter()
            .chain(sizes.iter().map(|size| self.index(size)))
            .chain(scalar(0));
        let arguments = arguments.chain(call.inputs.iter().map(operand)).chain(scalar(1));
        let function = format!("{owner}{name}<{}>", self.ty(self.kernel.variables[call.output.variable()].ty));
        let output = (call.routine != Routine::Dot).then(|| operand(&call.output));
        format!("{function}({})", listed(arguments.chain(output)))
    }

    fn transfer(&self, from: &Window, to: &Window) -> String {
        let axes = from.axes.iter().zip(&to.axes).map(|(from, to)| {
            format!("{{{}}}", listed([&from.extent, &from.stride, &to.stride].map(|it| self.index(it))))
        });
        let side =
            |it: &Window| if self.kernel.variables[it.variable()].space == Space::Device { "Device" } else { "Host" };
        let direction = self.has_gpu.then(|| format!(", {}Memcpy{}To{}", self.target.name(), side(from), side(to)));
        let [from, to] = [from, to].map(|window| self.address(&window.first));
        format!("{}.copy({from}, {to}, {{{}}}{})", self.device(), listed(axes), listed(direction))
    }

    /// Whether code that knows nothing of the stream gets an address on the device, and so must find the work done.
    pub(super) fn hands_over_device_memory(&self, statement: &Statement) -> bool {
        let mut gets_address = false;
        match &statement.kind {
            StatementKind::Native(native) if !native.code.text.contains(STREAM) => {
                gets_address = native.parameters.iter().any(|it| it.by_pointer && self.is_far(it.place.variable));
            }
            StatementKind::Invoke(invocation) if self.is_for_solver(invocation) => {}
            StatementKind::Invoke(_) => statement.values().iter().for_each(|argument| {
                argument.walk(&mut |it| {
                    gets_address |= matches!(&it.kind, ValueKind::Address(it) if self.is_far(it.variable))
                });
            }),
            _ => {}
        }
        gets_address
    }

    fn is_for_solver(&self, invocation: &Invocation) -> bool {
        invocation.solver_operands().is_some_and(|operands| operands.iter().all(|it| self.is_far(*it)))
    }

    pub(super) fn runtime_function(&self, helper: Helper) -> String {
        self.include(&format!("{}.h", helper.module));
        format!("sdfg::{}", helper.name)
    }

    pub(super) fn invocation(&self, invocation @ Invocation { callee, arguments, .. }: &Invocation) -> String {
        let plain = |arguments: &[Value]| listed(arguments.iter().map(|argument| self.value(argument)));
        match callee {
            _ if let Some(call) = self.fifo_call(invocation) => call,
            Invoked::Runtime(..) if self.side != Side::Host => format!("SDFG_FAIL({})", plain(arguments)),
            Invoked::Runtime(helper, Some(ty)) if self.is_for_solver(invocation) => {
                self.include("gpu_solver.h");
                self.found.borrow_mut().libraries.insert(SOLVER);
                format!("state.solver.{}<{}>({}, {})", helper.name, self.ty(*ty), self.device(), plain(arguments))
            }
            Invoked::Runtime(helper, elements) => {
                let elements = elements.map_or(String::new(), |ty| format!("<{}>", self.ty(ty)));
                format!("{}{elements}({})", self.runtime_function(*helper), plain(arguments))
            }
            Invoked::Global(name) => format!("{name}({})", listed(arguments.iter().map(|it| self.exactly_typed(it)))),
            Invoked::Callback => format!("{}({})", self.value(&arguments[0]), plain(&arguments[1..])),
        }
    }

    /// Overloads and `printf` go by an integer's type, which for literals and indices is otherwise left to C++.
    fn exactly_typed(&self, value: &Value) -> String {
        let is_exact = match value.kind {
            ValueKind::Load(_) | ValueKind::Cast(_) => true,
            ValueKind::Int(_) => value.ty == Prim::Int32,
            ValueKind::Index(_) => value.ty == Prim::Int64,
            _ => false,
        };
        if is_exact || !value.ty.is_integer() {
            self.value(value)
        } else {
            self.converted(value.ty, self.value(value)).0
        }
    }

    /// A lambda gives the code its own names, and none of ours.
    pub(super) fn native(&mut self, native: &Native) {
        if self.side == Side::OpenCl {
            return self.opencl_native(native);
        }
        let (code, variables) = (&native.code.text, &self.kernel.variables);
        let is_named = |parameter: &&NativeParameter| parameter.written || code.contains(parameter.name.as_str());
        let declaration = |NativeParameter { name, place, by_pointer, written, .. }: &NativeParameter| {
            if let Some(word) =
                variables.types.streamed(variables[place.variable].ty).filter(|_| self.side == Side::Hls && !by_pointer)
            {
                return format!("sdfg::Pipe<{}> {name}", self.ty(word));
            }
            let passing = match (by_pointer, written) {
                (true, _) => "*",
                (_, true) => "&",
                _ => "",
            };
            format!("[[maybe_unused]] {}{passing} {name}", self.ty(self.kernel.variables[place.variable].ty))
        };
        let argument =
            |it: &NativeParameter| if it.by_pointer { self.address(&it.place) } else { self.place(&it.place) };
        let parameters = || native.parameters.iter().filter(is_named);
        let (declarations, arguments) = (listed(parameters().map(declaration)), listed(parameters().map(argument)));
        let needs_state = code.contains("__state") || self.has_gpu && code.contains(STREAM);
        self.found.get_mut().uses_state |= needs_state;
        self.out.comment(&native.title);
        self.out.open(&format!("[{}]({declarations})", if needs_state { "__state = &state" } else { "" }));
        if code.contains(STREAM) {
            let stream = if self.has_gpu { "__state->gpu.stream()" } else { "nullptr" };
            self.out.line(&format!("const cudaStream_t {STREAM} = {stream};"));
        }
        for (name, value) in &native.constants {
            self.out.line(&format!("[[maybe_unused]] constexpr {} {name} = {};", self.ty(value.ty), self.value(value)));
        }
        if native.redeclares {
            self.out.open("");
        }
        self.out.foreign(&native.code);
        if native.redeclares {
            self.out.close("");
        }
        self.out.close(&format!("({arguments});"));
    }
}
