//! What no kernel of an FPGA can do.

use sdfg_ir::{BinaryOp, Diagnostic, Function, UNSUPPORTED};
use sdfg_kernel::{
    Compound, Helper, Invoked, Kernel, Role, Scoping, Statement, StatementKind, Ty, Value, ValueKind, Variables,
};

use super::FpgaSettings;

const HELP: &str = "move it to a state of the host, or generate for the `cpu` target";

pub fn find(kernel: &Kernel, settings: FpgaSettings) -> Result<(), Vec<Diagnostic>> {
    let mut errors = Vec::new();
    kernel.body.walk(&mut |statement| {
        let StatementKind::Scoped(Scoping::Element(element), body) = &statement.kind else { return };
        if element.circuit.is_some() && settings.is_opencl {
            let message = "Intel's OpenCL flow cannot run a SystemVerilog tasklet";
            let error = Diagnostic::new(&UNSUPPORTED, statement.origin, message);
            return errors.push(error.help("generate for the `xilinx` or the `cpu` target"));
        }
        body.walk(&mut |inner| {
            let error = |message| Diagnostic::new(&UNSUPPORTED, inner.origin, message).help(HELP);
            errors
                .extend(obstacle(inner, &kernel.variables, settings).map(error).filter(|it| errors.last() != Some(it)));
        });
    });
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Why a kernel cannot hold the statement itself.
pub fn obstacle(statement: &Statement, variables: &Variables, settings: FpgaSettings) -> Option<String> {
    let action = match &statement.kind {
        StatementKind::Call(_) => Some("factorize a matrix through a library"),
        StatementKind::Native(native) if native.code.text.contains("__state") => Some("reach the host's `__state`"),
        StatementKind::Native(native)
            if settings.is_opencl && native.parameters.iter().any(|it| variables.is_fifo(it.place.variable)) =>
        {
            return Some("on the `intel` target, only Python can decide when a tasklet pushes or pops".into());
        }
        StatementKind::Native(native)
            if settings.is_opencl && ["::", "_cast<"].iter().any(|it| native.code.text.contains(it)) =>
        {
            return Some(
                "on the `intel` target a tasklet is OpenCL C, which has no namespaces and no templates".into(),
            );
        }
        StatementKind::Invoke(invocation) => match invocation.callee {
            Invoked::Runtime(Helper { module: "fifo" | "circuit" | "failure", .. }, _) | Invoked::Global(_) => None,
            Invoked::Runtime(Helper { module: "stream", .. }, _) => Some("use a stream of the host"),
            Invoked::Runtime(..) | Invoked::Callback => Some("call a function of the host"),
        },
        _ => None,
    };
    let mut found = action.map(|action| format!("an FPGA's kernel cannot {action}"));
    statement.for_each_own_variable(&mut |variable, _| {
        if matches!(variables[variable].role, Role::Member(_) | Role::StateField) {
            found.get_or_insert("an FPGA's kernel cannot reach into a structure of the host".into());
        }
        found = found.take().or_else(|| lacking_type(variables[variable].ty, variables, settings));
    });
    for value in statement.values() {
        value.walk(&mut |part| found = found.take().or_else(|| lacking_value(part, variables, settings)));
    }
    found
}

fn lacking_type(ty: Ty, variables: &Variables, settings: FpgaSettings) -> Option<String> {
    let is_there = match variables.types.compound(ty) {
        Some(Compound::Fifo(inner) | Compound::Pointer(Some(inner))) => {
            return lacking_type(*inner, variables, settings);
        }
        Some(Compound::Struct(..)) => !settings.is_opencl,
        Some(_) => false,
        None => !settings.is_opencl || ty.innermost().is_none_or(|it| !it.is_narrow_float()),
    };
    (!is_there).then(|| format!("this target's kernels have no type `{}`", variables.types.describe(ty)))
}

fn lacking_value(value: &Value, variables: &Variables, settings: FpgaSettings) -> Option<String> {
    use Function::{Abs, Conj, Exp, Imag, Real};
    let is_complex = value.operands().iter().any(|it| it.ty.is_complex());
    let name = match &value.kind {
        ValueKind::StateField(name) => name.as_str(),
        ValueKind::Runtime(helper, _) if helper.module != "special" => helper.name,
        _ if !settings.is_opencl => return None,
        ValueKind::Runtime(helper, _) if !["fdim", "fma", "ldexp", "remainder"].contains(&helper.name) => helper.name,
        ValueKind::Call(function, _) if is_complex && !matches!(function, Abs | Conj | Exp | Imag | Real) => {
            function.name()
        }
        ValueKind::Binary(BinaryOp::Pow, sides) if is_complex && !sides[1].ty.is_integer() => "pow",
        _ => return lacking_type(value.ty, variables, settings),
    };
    Some(format!("this target's kernels have no `{name}`{}", if is_complex { " of complex numbers" } else { "" }))
}
