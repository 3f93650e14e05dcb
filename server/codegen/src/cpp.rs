//! Prints a kernel as C++17: with OpenMP for the host, with kernels of CUDA or HIP for what it launches, and for
//! an FPGA with a second file, for Vitis HLS or in OpenCL C.

mod atomics;
mod bypass;
mod calls;
mod elements;
mod fabrics;
mod file;
mod indices;
mod intel;
mod launches;
mod loops;
mod opencl;
mod scopes;
mod statements;
mod storage;
mod values;
mod xilinx;

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sdfg_ir::{Device, Diagnostic, UNSUPPORTED};
use sdfg_kernel::{Compound, Invoked, Kernel, StatementKind, Ty, ValueKind, VarId, Variable};

use self::atomics::Locked;
use self::storage::Fields;
use crate::fpga::Design;
use crate::fpga::circuit::Module;
use crate::header::{Interface, with_handle};
use crate::launch::Description;
use crate::namer::Namer;
use crate::runtime::Header;
use crate::types::{Dialect, TypeNames};
use crate::usage::Usage;
use crate::writer::Writer;
use crate::{Options, Target};

/// The host's code lists each bank of an array.
const MOST_BANKS: i64 = 1024;

pub struct Source {
    pub out: Writer,
    pub headers: Vec<&'static Header>,
    /// Those that run on the host's threads.
    pub circuits: Vec<Module>,
}

/// Which file is being printed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Host,
    Hls,
    OpenCl,
}

struct Printer<'k> {
    kernel: &'k Kernel,
    types: &'k TypeNames<'k>,
    strict_fp: bool,
    checks_bounds: bool,
    target: Target,
    /// The handle has a device.
    has_gpu: bool,
    /// The code that is being printed is a kernel's.
    is_on_device: bool,
    side: Side,
    /// An FPGA's kernels, while the host's code is printed.
    design: Option<&'k Design>,
    circuits: Vec<Module>,
    /// The current loop is the whole body of another.
    is_in_nest: bool,
    /// In OpenCL C, where each pointer points.
    address_spaces: FxHashMap<VarId, &'static str>,
    kernels: Writer,
    kernel_namer: Namer,
    out: Writer,
    namer: Namer,
    names: FxHashMap<VarId, String>,
    labels: FxHashMap<usize, String>,
    label_namer: Namer,
    /// The members of the handle.
    fields: Fields,
    usage: FxHashMap<VarId, Usage>,
    locked: Locked,
    threading: Threading,
    /// The array whose stores go past the cache in the current copy of a nest.
    bypassed: Option<VarId>,
    /// Expressions are printed through `&self`, and find these out on the way.
    found: RefCell<Found>,
}

#[derive(Default)]
struct Found {
    headers: BTreeSet<String>,
    used: BTreeSet<VarId>,
    without_value: BTreeSet<VarId>,
    /// Variables of deduced types that have no first value to deduce them from.
    without_type: BTreeSet<VarId>,
    uses_state: bool,
    /// The handles of libraries, as members of the state.
    libraries: BTreeSet<&'static str>,
    /// Those that an FPGA's kernels name.
    types: BTreeSet<Ty>,
    /// The types and functions that OpenCL C needs, by their names.
    definitions: Vec<(String, String)>,
}

/// Where the current statement stands, with respect to a loop that may get threads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Threading {
    Outside,
    Inside,
    /// In the copy of such a loop that runs when threads do not pay.
    Serial,
}

/// The flags for GCC and Clang, and those for GCC alone.
pub fn flags(kernel: &Kernel, options: &Options) -> (Vec<&'static str>, Vec<&'static str>) {
    // Never -ffast-math: NaN and infinity keep working.
    let mut common = vec!["-std=c++17", "-O3", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math"];
    common.extend(kernel.hooks.reinterprets.then_some("-fno-strict-aliasing"));
    if options.strict_fp {
        ([&common[..], &["-ffp-contract=off"]].concat(), Vec::new())
    } else {
        ([&common[..], &["-ffp-contract=fast"]].concat(), vec!["-fcx-fortran-rules"])
    }
}

pub fn print(
    kernel: &Kernel,
    types: &TypeNames,
    interface: (&Interface, &Description),
    options: &Options,
    target: Target,
    design: Option<&Design>,
) -> Result<Source, Vec<Diagnostic>> {
    let mut printer = Printer { design, ..Printer::new(kernel, types, options, target, Side::Host) };
    let function = printer.function();
    let errors = printer.errors();
    if errors.is_empty() { Ok(printer.file(function, interface)) } else { Err(errors) }
}

/// Prints the kernels for an FPGA.
pub fn design(
    kernel: &Kernel,
    types: &TypeNames,
    options: &Options,
    target: Target,
) -> Result<Design, Vec<Diagnostic>> {
    let has_too_many = |it: &&Variable| it.banks.as_ref().is_some_and(|banks| banks.count() > MOST_BANKS);
    if let Some(Variable { name, origin, .. }) = kernel.variables.iter().map(|(_, it)| it).find(has_too_many) {
        let message = format!("`{name}` is spread over more than {MOST_BANKS} banks");
        return Err(vec![Diagnostic::new(&UNSUPPORTED, *origin, message)]);
    }
    let side = if target == Target::Intel { Side::OpenCl } else { Side::Hls };
    let mut printer = Printer::new(kernel, types, options, target, side);
    match side {
        Side::OpenCl => opencl::reserved_words().for_each(|word| printer.namer.reserve(&word)),
        _ => ["hls", "sdfg_region"].into_iter().for_each(|word| printer.namer.reserve(word)),
    }
    printer.into_design()
}

/// No variable may hide a type, or a name from outside that the kernel uses.
fn namer(kernel: &Kernel, types: &TypeNames) -> Namer {
    let mut namer = Namer::default();
    types.taken().for_each(|name| namer.reserve(name));
    kernel.body.walk(&mut |statement| {
        if let StatementKind::Invoke(invocation) = &statement.kind
            && let Invoked::Global(name) = &invocation.callee
        {
            namer.reserve(name);
        }
        for value in statement.values() {
            value.walk(&mut |part| {
                if let ValueKind::Named(name) = &part.kind {
                    namer.reserve(name);
                }
            });
        }
    });
    namer
}

impl<'k> Printer<'k> {
    fn new(kernel: &'k Kernel, types: &'k TypeNames, options: &Options, target: Target, side: Side) -> Self {
        Printer {
            kernel,
            types,
            strict_fp: options.strict_fp,
            checks_bounds: options.sanitize,
            has_gpu: target.device() == Device::Gpu,
            target,
            is_on_device: false,
            side,
            design: None,
            circuits: Vec::new(),
            is_in_nest: false,
            address_spaces: FxHashMap::default(),
            kernels: Writer::default(),
            kernel_namer: Namer::default(),
            out: Writer::default(),
            namer: namer(kernel, types),
            names: FxHashMap::default(),
            labels: FxHashMap::default(),
            label_namer: Namer::default(),
            fields: Fields::beside(&kernel.hooks.state_fields, types, target.device()),
            usage: Usage::of_all(kernel),
            locked: Locked::of(kernel),
            threading: Threading::Outside,
            bypassed: None,
            found: RefCell::default(),
        }
    }

    fn errors(&mut self) -> Vec<Diagnostic> {
        let Found { without_value, without_type, .. } = self.found.get_mut();
        let error = |variable: &VarId, before: &str, after: &str| {
            let variable = &self.kernel.variables[*variable];
            Diagnostic::new(&UNSUPPORTED, variable.origin, format!("{before} `{}`, {after}", variable.name))
        };
        let sizes = without_value
            .iter()
            .map(|it| error(it, "the code needs the size", "which nothing sets and no caller passes"));
        let types = without_type
            .iter()
            .map(|it| error(it, "only C++ knows the type of", "so it must be set outside any branch, or be declared"));
        sizes.chain(types).collect()
    }

    fn include(&self, header: &str) {
        let headers = &mut self.found.borrow_mut().headers;
        if !headers.contains(header) {
            headers.insert(header.into());
        }
    }

    fn ty(&self, ty: Ty) -> String {
        match (self.side, self.kernel.variables.types.compound(ty)) {
            (Side::OpenCl, _) => return self.opencl_type(ty),
            (Side::Hls, Some(Compound::Fifo(word))) => return format!("hls::stream<{}>", self.ty(*word)),
            (Side::Hls, _) => _ = self.found.borrow_mut().types.insert(ty),
            (Side::Host, Some(Compound::Fifo(_))) => self.include("fifo.h"),
            (Side::Host, _) => {}
        }
        [ty, ty.innermost().map_or(ty, Ty::from)]
            .into_iter()
            .filter_map(|it| self.types.runtime_header(it))
            .for_each(|it| self.include(it));
        let name = self.types.name(ty, Dialect::Cpp);
        if !self.is_on_device || !name.contains("std::complex") {
            return name;
        }
        self.include("gpu_complex.h");
        name.replace("std::complex", "sdfg::gpu::complex")
    }

    fn declare_name(&mut self, variable: VarId) -> String {
        let name = self.namer.fresh(&self.kernel.variables[variable].name);
        self.names.insert(variable, name.clone());
        name
    }

    fn name(&self, variable: VarId) -> &str {
        let mut found = self.found.borrow_mut();
        found.used.insert(variable);
        let name = self.names.get(&variable);
        found.without_value.extend(name.is_none().then_some(variable));
        name.map_or("", String::as_str)
    }

    fn is_written(&self, variable: VarId) -> bool {
        self.usage.get(&variable).is_some_and(|usage| usage.writes > 0)
    }

    /// The function that does the work. Its head comes last, when it is known which arguments it uses.
    fn function(&mut self) -> Writer {
        let kernel = self.kernel;
        kernel.arguments.iter().for_each(|argument| drop(self.declare_name(*argument)));
        self.out.indent();
        self.declare_globals();
        self.block(&kernel.body);
        if self.has_gpu {
            self.include("gpu.h");
            self.out.line(&format!("{}.wait();", self.device()));
        }
        self.out.close("");
        let parameter = |argument: &VarId| {
            let (variable, ty) = (&kernel.variables[*argument], self.ty(kernel.variables[*argument].ty));
            let name = if self.found.borrow().used.contains(argument) { &self.names[argument] } else { "" };
            let constness = if self.is_written(*argument) || !variable.is_array || variable.ty.lane().is_none() {
                ""
            } else {
                "const "
            };
            let pointer = match (variable.is_array, variable.may_alias()) {
                (false, _) => "",
                (true, true) => "*",
                (true, false) => "* __restrict",
            };
            format!("{constness}{ty}{pointer} {name}").trim_end().to_owned()
        };
        let state = if self.found.borrow().uses_state { "State& state" } else { "State&" };
        let mut function = Writer::default();
        function.line(&format!("void run({}) {{", with_handle(state, kernel.arguments.iter().map(parameter))));
        function.trace(0, [kernel.origin]);
        function.append(std::mem::take(&mut self.out));
        function
    }
}
