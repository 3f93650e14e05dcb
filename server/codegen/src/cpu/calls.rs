//! Calls of the runtime, of callbacks and of the user's C++.

use sdfg_ir::{Prim, listed};
use sdfg_kernel::{Call, Helper, Invocation, Invoked, Native, NativeParameter, Routine, Value, ValueKind, Window};

use super::Printer;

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
        };
        self.include(header);
        let operand = |window: &Window| {
            let strides = listed(window.axes.iter().map(|axis| self.index(&axis.stride)));
            format!("{{{}, {strides}}}", self.address(&window.first))
        };
        let scalar = |at: usize| call.scalars.get(at).map(|value| self.value(value));
        let sizes = call.sizes();
        let arguments = sizes.iter().map(|size| self.index(size)).chain(scalar(0));
        let arguments = arguments.chain(call.inputs.iter().map(operand)).chain(scalar(1));
        let function = format!("sdfg::{name}<{}>", self.ty(self.kernel.variables[call.output.variable()].ty));
        let output = (call.routine != Routine::Dot).then(|| operand(&call.output));
        format!("{function}({})", listed(arguments.chain(output)))
    }

    pub(super) fn runtime_function(&self, helper: Helper) -> String {
        self.include(&format!("{}.h", helper.module));
        format!("sdfg::{}", helper.name)
    }

    pub(super) fn invocation(&self, Invocation { callee, arguments, .. }: &Invocation) -> String {
        let plain = |arguments: &[Value]| listed(arguments.iter().map(|argument| self.value(argument)));
        match callee {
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
            format!("{}({})", self.ty(value.ty), self.value(value))
        }
    }

    /// A lambda gives the code its own names, and none of ours.
    pub(super) fn native(&mut self, native: &Native) {
        let code = &native.code.text;
        let is_named = |parameter: &&NativeParameter| parameter.written || code.contains(parameter.name.as_str());
        let declaration = |NativeParameter { name, place, by_pointer, written }: &NativeParameter| {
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
        let needs_state = code.contains("__state");
        self.found.get_mut().uses_state |= needs_state;
        self.out.comment(&native.title);
        self.out.open(&format!("[{}]({declarations})", if needs_state { "__state = &state" } else { "" }));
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
