//! Prints a kernel as C++17 with OpenMP.

mod indices;
mod loops;
mod statements;
mod storage;
mod values;

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sdfg_ir::{Diagnostic, Prim, UNSUPPORTED, listed};
use sdfg_kernel::{Kernel, VarId};

use self::storage::Fields;
use crate::Options;
use crate::header::{Interface, with_handle};
use crate::namer::Namer;
use crate::runtime::{self, Header};
use crate::writer::Writer;

pub struct Source {
    pub out: Writer,
    pub headers: Vec<&'static Header>,
}

struct Printer<'k> {
    kernel: &'k Kernel,
    strict_fp: bool,
    out: Writer,
    namer: Namer,
    names: FxHashMap<VarId, String>,
    labels: FxHashMap<usize, String>,
    label_namer: Namer,
    /// The members of the handle.
    fields: Fields,
    usage: FxHashMap<VarId, Usage>,
    threading: Threading,
    /// Expressions are printed through `&self`, and find these out on the way.
    found: RefCell<Found>,
}

#[derive(Default)]
struct Found {
    headers: BTreeSet<&'static str>,
    used: BTreeSet<VarId>,
    without_value: BTreeSet<VarId>,
    uses_state: bool,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    reads: usize,
    writes: usize,
    reservations: usize,
}

/// Where the current statement stands, with respect to a loop that may get threads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Threading {
    Outside,
    Inside,
    /// In the copy of such a loop that runs when threads do not pay.
    Serial,
}

pub fn type_name(ty: Prim) -> &'static str {
    ty.cpp().expect("lowering refuses other types")
}

/// The flags for GCC and Clang, and those for GCC alone.
pub fn flags(options: &Options) -> (Vec<&'static str>, Vec<&'static str>) {
    // Never -ffast-math: NaN and infinity keep working.
    let common = ["-std=c++17", "-O3", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math"];
    if options.strict_fp {
        ([&common[..], &["-ffp-contract=off"]].concat(), Vec::new())
    } else {
        ([&common[..], &["-ffp-contract=fast"]].concat(), vec!["-fcx-fortran-rules"])
    }
}

pub fn print(kernel: &Kernel, interface: &Interface, options: &Options) -> Result<Source, Vec<Diagnostic>> {
    let mut printer = Printer {
        kernel,
        strict_fp: options.strict_fp,
        out: Writer::default(),
        namer: Namer::default(),
        names: FxHashMap::default(),
        labels: FxHashMap::default(),
        label_namer: Namer::default(),
        fields: Fields::default(),
        usage: storage::usage(kernel),
        threading: Threading::Outside,
        found: RefCell::default(),
    };
    let function = printer.function();
    let missing = std::mem::take(&mut printer.found.get_mut().without_value);
    if !missing.is_empty() {
        let error = |variable: VarId| {
            let variable = &kernel.variables[variable];
            let message =
                format!("the code needs the size `{}`, which nothing sets and no caller passes", variable.name);
            Diagnostic::new(&UNSUPPORTED, variable.origin, message)
        };
        return Err(missing.into_iter().map(error).collect());
    }
    Ok(printer.file(function, interface))
}

impl Printer<'_> {
    fn include(&self, header: &'static str) {
        self.found.borrow_mut().headers.insert(header);
    }

    fn ty(&self, ty: Prim) -> &'static str {
        if ty.is_complex() {
            self.include("complex_math.h");
        }
        type_name(ty)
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
        self.out.close("");
        let parameter = |argument: &VarId| {
            let (variable, ty) = (&kernel.variables[*argument], self.ty(kernel.variables[*argument].ty));
            let name = if self.found.borrow().used.contains(argument) { &self.names[argument] } else { "" };
            let constness = if self.is_written(*argument) || !variable.is_array { "" } else { "const " };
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

    fn file(self, function: Writer, interface: &Interface) -> Source {
        let (mut out, hooks) = (Writer::default(), &self.kernel.hooks);
        let mut headers = self.found.into_inner().headers;
        headers.extend(hooks.has_user_code.then_some("dace.h"));
        out.verbatim(&format!("#include \"{}.h\"\n", self.kernel.name));
        headers.iter().for_each(|header| out.verbatim(&format!("#include \"sdfg/{header}\"")));
        if hooks.calls_cblas.is_some() {
            out.verbatim("\n#include <cblas.h>");
        }
        if hooks.calls_lapacke {
            out.verbatim("#include <lapacke.h>");
        }
        if hooks.calls_cblas.is_some() {
            out.verbatim("#undef I  // C's imaginary unit");
        }
        hooks.global_code.iter().for_each(|code| out.foreign(code));
        out.verbatim(if headers.is_empty() {
            "namespace {\nnamespace kernel {\n"
        } else {
            "\nnamespace {\nnamespace kernel {\n"
        });
        self.fields.print(&mut out, &hooks.state_fields);
        out.verbatim("");
        out.append(function);
        out.verbatim("\n}  // namespace kernel\n}  // namespace\n");
        entry_points(&mut out, self.kernel, interface);
        Source { out, headers: runtime::with_dependencies(headers) }
    }
}

fn entry_points(out: &mut Writer, kernel: &Kernel, interface: &Interface) {
    let hook = |out: &mut Writer, pieces: &[String]| {
        for code in pieces {
            out.open("");
            out.foreign(code);
            out.close("");
        }
    };
    out.open(&interface.init());
    if interface.symbols().next().is_some() {
        out.line(&format!("{};", listed(interface.symbols().map(|symbol| format!("(void){}", symbol.name)))));
    }
    out.line("auto* const __state = new kernel::State();");
    hook(out, &kernel.hooks.init_code);
    out.line("return __state;");
    out.close("");
    out.verbatim("");
    out.open(&interface.program());
    let arguments = interface.parameters.iter().map(|parameter| parameter.name.clone());
    out.line(&format!("kernel::run({});", with_handle("*static_cast<kernel::State*>(handle)", arguments)));
    out.close("");
    out.verbatim("");
    out.open(&interface.exit());
    out.line("auto* const __state = static_cast<kernel::State*>(handle);");
    hook(out, &kernel.hooks.exit_code);
    out.line("delete __state;");
    out.line("return 0;");
    out.close("");
}
