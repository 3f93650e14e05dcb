//! The source file around the kernel: includes, types, the user's global code, and the entry points.

use sdfg_ir::listed;
use sdfg_kernel::{Ty, UserCode};

use super::{Printer, Source};
use crate::header::{Interface, with_handle};
use crate::launch::{self, Description};
use crate::types::Dialect;
use crate::writer::Writer;
use crate::{Target, fpga, runtime};

impl Printer<'_> {
    pub(super) fn file(mut self, function: Writer, (interface, description): (&Interface, &Description)) -> Source {
        let (mut out, hooks) = (Writer::default(), &self.kernel.hooks);
        let entry_points = self.entry_points(interface);
        let compounds = self.kernel.variables.types.iter().map(|(id, _)| Ty::Compound(id));
        let mut types = self.types.closure(compounds);
        types
            .iter()
            .chain(&interface.types)
            .filter_map(|ty| self.types.runtime_header(*ty))
            .for_each(|it| self.include(it));
        types.retain(|ty| !interface.types.contains(ty));
        let mut headers = std::mem::take(&mut self.found.get_mut().headers);
        headers.extend(self.design.map(|_| "fpga.h".into()));
        headers.extend(hooks.has_user_code.then(|| "dace.h".into()));
        headers.extend(hooks.calls_cuda.then(|| "dace_gpu.h".into()));
        headers.extend(hooks.calls_cublas.as_ref().map(|_| "dace_cublas.h".into()));
        headers.extend(hooks.calls_cusolver.then(|| "dace_cusolver.h".into()));
        headers.extend(hooks.calls_mpi.as_ref().map(|_| "comm.h".into()));

        // The user's code defines the opaque types, and may use any other.
        let is_users = |ty: &Ty| self.types.opaque(*ty).is_some_and(|name| !name.starts_with("MPI_"));
        let own_header = format!("#include \"{}.h\"\n", self.kernel.name);
        let header_waits = interface.types.iter().any(is_users) && !hooks.global_code.is_empty();
        let (late, early): (Vec<_>, Vec<_>) =
            types.into_iter().partition(|ty| header_waits || self.types.closure([*ty]).iter().any(is_users));
        if !header_waits {
            out.verbatim(&own_header);
        }
        headers.iter().for_each(|header| out.verbatim(&format!("#include \"sdfg/{header}\"")));
        self.circuits.iter().for_each(|module| out.verbatim(&format!("#include \"V{}.h\"", module.name)));
        if hooks.calls_cblas.is_some() {
            out.verbatim("\n#include <cblas.h>");
        }
        if hooks.calls_lapacke {
            out.verbatim("#include <lapacke.h>");
        }
        if hooks.calls_cblas.is_some() {
            out.verbatim("#undef I  // C's imaginary unit");
        }
        if !headers.is_empty() {
            out.verbatim("");
        }
        early.into_iter().for_each(|ty| self.types.define(&mut out, ty, Dialect::Cpp));
        for code in &hooks.global_code {
            out.foreign(code);
            out.verbatim("");
        }
        if header_waits {
            out.verbatim(&own_header);
        }
        late.into_iter().for_each(|ty| self.types.define(&mut out, ty, Dialect::Cpp));
        if self.design.is_some() {
            let (name, platform) =
                (&self.kernel.name, if self.target == Target::Intel { "Intel(R) FPGA SDK" } else { "Xilinx" });
            let (file, loader) = (fpga::image(name, self.target), fpga::loader(name));
            out.verbatim(&format!("SDFG_IMAGE(sdfg_image, \"{platform}\", \"{file}\", {loader});\n"));
        }
        out.verbatim("namespace {\nnamespace kernel {\n");
        self.fields.print(&mut out, &self.found.get_mut().libraries, &hooks.state_fields);
        out.verbatim("");
        out.append(self.kernels);
        out.append(function);
        out.verbatim("\n}  // namespace kernel\n}  // namespace\n");
        out.append(entry_points);
        out.append(trampoline(interface, description, self.has_gpu));
        let of_device = self.design.iter().flat_map(|design| &design.headers);
        let headers = runtime::with_dependencies(headers.iter().chain(of_device).map(String::as_str));
        Source { out, headers, circuits: self.circuits }
    }

    fn entry_points(&mut self, interface: &Interface) -> Writer {
        let (mut out, hooks) = (Writer::default(), &self.kernel.hooks);
        let hook = |out: &mut Writer, pieces: &[UserCode]| {
            for code in pieces {
                out.open("");
                out.foreign(code);
                out.close("");
            }
        };
        out.open(&interface.init());
        ignore_symbols(&mut out, interface);
        if hooks.calls_mpi.is_some() {
            out.line("sdfg::mpi::start();");
        }
        out.line("auto* const __state = new kernel::State();");
        hook(&mut out, &hooks.init_code);
        out.line("return __state;");
        out.close("");
        out.verbatim("");
        out.open(&interface.program());
        let arguments = interface.parameters.iter().map(|parameter| parameter.name.clone());
        out.line(&format!("kernel::run({});", with_handle("*static_cast<kernel::State*>(handle)", arguments)));
        out.close("");
        out.verbatim("");
        // The user's code may have a `handle` of its own.
        let handle = if hooks.exit_code.is_empty() { "handle" } else { "__handle" };
        out.open(&interface.exit().replace("* handle)", &format!("* {handle})")));
        out.line(&format!("auto* const __state = static_cast<kernel::State*>({handle});"));
        hook(&mut out, &hooks.exit_code);
        if let Some(trace) = &self.fields.trace {
            let rank = if hooks.calls_mpi.is_some() { ", int(sdfg::mpi::rank(MPI_COMM_WORLD))" } else { "" };
            out.line(&format!(
                "const bool is_written = __state->{trace}.write(\"{}.trace.json\"{rank});",
                self.kernel.name
            ));
        }
        out.line("delete __state;");
        out.line(if self.fields.trace.is_some() { "return is_written ? 0 : 1;" } else { "return 0;" });
        out.close("");
        self.external_memory(&mut out, interface);
        out
    }

    /// For each storage, one block holds its arrays side by side.
    fn external_memory(&mut self, out: &mut Writer, interface: &Interface) {
        let kernel = self.kernel;
        // The sizes name the parameters here, which may be narrower than indices.
        let widened = kernel.arguments.iter().zip(&interface.parameters);
        self.names.extend(widened.map(|(argument, parameter)| (*argument, format!("int64_t({})", parameter.name))));
        for (storage, [size_of, set]) in interface.external_memory() {
            let arrays: Vec<_> = kernel.externals.iter().filter(|external| external.storage == *storage).collect();
            let element = |this: &Self, it: &sdfg_kernel::External| this.ty(kernel.variables[it.variable].ty);
            let bytes =
                arrays.iter().map(|it| format!("sizeof({}) * size_t({})", element(self, it), self.index(&it.size)));
            let bytes = bytes.collect::<Vec<_>>().join(" + ");
            out.verbatim("");
            out.open(&size_of);
            out.line("(void)handle;");
            ignore_symbols(out, interface);
            out.line(&format!("return {bytes};"));
            out.close("");
            out.verbatim("");
            out.open(&set);
            ignore_symbols(out, interface);
            out.line("auto& state = *static_cast<kernel::State*>(handle);");
            for array in arrays {
                let field = self.field(array.variable, "Buffer", self.is_far(array.variable));
                out.line(&format!("{field}.borrow(external_memory, {});", self.index(&array.size)));
            }
            out.close("");
        }
    }
}

/// The entry points, for arguments in the order of the launch interface and without their types.
fn trampoline(interface: &Interface, Description { name, parameters, .. }: &Description, has_gpu: bool) -> Writer {
    let mut addresses = vec![0; interface.parameters.len()];
    for (at, parameter) in parameters.iter().enumerate() {
        parameter.position.into_iter().for_each(|position| addresses[position] = at);
    }
    let passed = || interface.parameters.iter().zip(&addresses);
    let value = |(parameter, at): (&crate::header::Parameter, _)| parameter.found_at(&format!("addresses[{at}]"));
    let mut out = Writer::default();
    out.verbatim("");
    out.open(&launch::source::trampoline(name));
    out.line("(void)addresses, (void)stream;");
    if has_gpu {
        out.line("if (!*state && !sdfg::gpu::Device::exists()) return \"no GPU can be used\";");
    }
    out.line(&format!(
        "if (!*state) *state = __dace_init_{name}({});",
        listed(passed().filter(|it| it.0.is_symbol()).map(value))
    ));
    if has_gpu {
        out.line("static_cast<kernel::State*>(*state)->gpu.use(stream);");
    }
    out.line(&format!("__program_{name}({});", with_handle("*state", passed().map(value))));
    out.line("return nullptr;");
    out.close("");
    out
}

fn ignore_symbols(out: &mut Writer, interface: &Interface) {
    if interface.symbols().next().is_some() {
        out.line(&format!("{};", listed(interface.symbols().map(|symbol| format!("(void){}", symbol.name)))));
    }
}
