//! The entry points of a generated library, and the C header that declares them.

use rustc_hash::FxHashMap;
use sdfg_analysis::{ArgumentKind, Signature};
use sdfg_ir::{Name, listed};
use sdfg_kernel::{Kernel, Ty};

use crate::namer::{Namer, is_identifier};
use crate::types::{Dialect, TypeNames};
use crate::writer::Writer;

pub struct Interface<'a> {
    kernel: &'a Kernel,
    type_names: &'a TypeNames<'a>,
    name: &'a str,
    /// In DaCe's order.
    pub parameters: Vec<Parameter>,
    /// Those that the header defines.
    pub types: Vec<Ty>,
    /// Positions in `parameters`.
    pub declared_order: Vec<usize>,
}

pub struct Parameter {
    pub name: String,
    /// The name in the graph.
    original: Name,
    ty: String,
    /// That of a vector's lanes.
    lane: Option<String>,
    kind: ArgumentKind,
}

impl Parameter {
    pub fn element_type(&self, of_lanes: bool) -> String {
        self.lane.clone().filter(|_| of_lanes).unwrap_or_else(|| self.ty.clone())
    }

    /// Its value, from an address without a type.
    pub fn found_at(&self, address: &str) -> String {
        format!("{}static_cast<{}*>({address})", if self.kind == ArgumentKind::Array { "" } else { "*" }, self.ty)
    }

    pub fn is_symbol(&self) -> bool {
        self.kind == ArgumentKind::Symbol
    }

    fn declaration(&self) -> String {
        format!("{}{} {}", self.ty, if self.kind == ArgumentKind::Array { "*" } else { "" }, self.name)
    }
}

pub fn first_positions(names: &[Name]) -> FxHashMap<&Name, usize> {
    names.iter().enumerate().rev().map(|(at, name)| (name, at)).collect()
}

impl<'a> Interface<'a> {
    pub fn new(kernel: &'a Kernel, type_names: &'a TypeNames, signature: &Signature, declared: &[Name]) -> Self {
        let mut names = Namer::default();
        type_names.taken().for_each(|name| names.reserve(name));
        // The kernel widens its sizes.
        let passed = signature.arguments.iter().zip(&kernel.arguments);
        let types: Vec<_> = passed
            .map(|(it, variable)| {
                it.dtype
                    .prim()
                    .filter(|_| it.kind == ArgumentKind::Symbol)
                    .map_or(kernel.variables[*variable].ty, Ty::from)
            })
            .collect();
        let parameter = |(argument, ty): (&sdfg_analysis::Argument, &Ty)| Parameter {
            // Callers know the results by DaCe's names for them.
            name: if argument.name.starts_with("__return") && is_identifier(&argument.name) {
                argument.name.to_string()
            } else if argument.kind == ArgumentKind::Symbol && !kernel.hooks.init_code.is_empty() {
                names.verbatim(&argument.name)
            } else {
                names.fresh(&argument.name)
            },
            original: argument.name.clone(),
            ty: type_names.name(*ty, Dialect::Header),
            lane: ty.innermost().map(|lane| type_names.name(lane.into(), Dialect::Header)),
            kind: argument.kind,
        };
        let parameters: Vec<_> = signature.arguments.iter().zip(&types).map(parameter).collect();
        let mut declared_order: Vec<_> = (0..parameters.len()).collect();
        let positions = first_positions(declared);
        declared_order.sort_by_key(|at| positions.get(&parameters[*at].original).copied().unwrap_or(usize::MAX));
        Self { kernel, type_names, name: &kernel.name, parameters, types: type_names.closure(types), declared_order }
    }

    /// For each storage that has external arrays, the functions that give the size of their memory and that set it.
    pub fn external_memory(&self) -> impl Iterator<Item = (&Name, [String; 2])> {
        let storages: std::collections::BTreeSet<_> = self.kernel.externals.iter().map(|it| &it.storage).collect();
        storages.into_iter().map(|storage| {
            let with_symbols = |first| with_handle(first, self.symbols().map(Parameter::declaration));
            let size = format!("size_t __dace_get_external_memory_size_{storage}({})", with_symbols("void* handle"));
            let set = format!(
                "void __dace_set_external_memory_{storage}({})",
                with_symbols("void* handle, char* external_memory")
            );
            (storage, [size, set])
        })
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.is_symbol())
    }

    pub fn init(&self) -> String {
        let symbols = listed(self.symbols().map(Parameter::declaration));
        format!("void* __dace_init_{}({})", self.name, if symbols.is_empty() { "void" } else { &symbols })
    }

    pub fn program(&self) -> String {
        format!(
            "void __program_{}({})",
            self.name,
            with_handle("void* handle", self.parameters.iter().map(Parameter::declaration))
        )
    }

    pub fn exit(&self) -> String {
        format!("int __dace_exit_{}(void* handle)", self.name)
    }

    pub fn header(&self) -> String {
        let (mut out, name) = (Writer::default(), self.name);
        out.lines("#pragma once\n\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n");
        if self.types.iter().any(|ty| self.type_names.opaque(*ty).is_some_and(|name| name.starts_with("MPI_"))) {
            out.lines("#define OMPI_SKIP_MPICXX 1\n#include <mpi.h>\n");
        }
        self.types.iter().for_each(|ty| self.type_names.define(&mut out, *ty, Dialect::Header));
        out.lines("#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
        out.verbatim("// A handle keeps temporary memory from call to call, and serves one call at a time.");
        out.line(&format!("{};", self.init()));
        out.verbatim("");
        out.verbatim("// In DaCe's order: arrays by name, then scalars and symbols by name. Arrays must not overlap.");
        out.line(&format!("{};", self.program()));
        out.verbatim("");
        out.verbatim("// Frees the handle. Returns 0, unless a trace cannot be written.");
        out.line(&format!("{};", self.exit()));
        out.verbatim("");
        for (_, functions) in self.external_memory() {
            out.verbatim("// The bytes that the external arrays need, and the memory for them. Until it is set, the handle has its own.");
            functions.iter().for_each(|function| out.line(&format!("{function};")));
            out.verbatim("");
        }
        out.verbatim(
            "// The same call, in the order that the graph declares its arguments; then its results and symbols.",
        );
        let declared = self.declared_order.iter().map(|at| self.parameters[*at].declaration());
        out.open(&format!("static inline void {name}_run({})", with_handle("void* handle", declared)));
        let sorted = self.parameters.iter().map(|parameter| parameter.name.clone());
        out.line(&format!("__program_{name}({});", with_handle("handle", sorted)));
        out.close("");
        out.lines("\n#ifdef __cplusplus\n}\n#endif");
        out.finish()
    }
}

pub fn with_handle(handle: &str, others: impl Iterator<Item = String>) -> String {
    listed([handle.to_owned()].into_iter().chain(others))
}
