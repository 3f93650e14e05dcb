//! The entry points of a generated library, and the C header that declares them.

use sdfg_analysis::{ArgumentKind, Signature};
use sdfg_ir::{Name, Prim, listed};

use crate::namer::{Namer, is_identifier};
use crate::writer::Writer;

pub struct Interface<'a> {
    name: &'a str,
    /// In DaCe's order.
    pub parameters: Vec<Parameter>,
    /// Positions in `parameters`.
    declared_order: Vec<usize>,
}

pub struct Parameter {
    pub name: String,
    /// The name in the graph.
    pub original: Name,
    pub ty: Prim,
    pub kind: ArgumentKind,
}

impl Parameter {
    fn declaration(&self) -> String {
        let ty = if self.ty.is_complex() { format!("sdfg_{}", self.ty) } else { crate::cpu::type_name(self.ty).into() };
        format!("{ty}{} {}", if self.kind == ArgumentKind::Array { "*" } else { "" }, self.name)
    }
}

impl<'a> Interface<'a> {
    /// The signature's types are those that lowering accepted.
    pub fn new(name: &'a str, signature: &Signature, declared: &[Name]) -> Self {
        let mut names = Namer::default();
        let parameter = |argument: &sdfg_analysis::Argument| Parameter {
            // Callers know the results by DaCe's names for them.
            name: if argument.name.starts_with("__return") && is_identifier(&argument.name) {
                argument.name.to_string()
            } else {
                names.fresh(&argument.name)
            },
            original: argument.name.clone(),
            ty: argument.dtype.prim().expect("lowering refuses other types"),
            kind: argument.kind,
        };
        let parameters: Vec<_> = signature.arguments.iter().map(parameter).collect();
        let mut declared_order: Vec<_> = (0..parameters.len()).collect();
        declared_order.sort_by_cached_key(|at| {
            declared.iter().position(|it| *it == parameters[*at].original).unwrap_or(usize::MAX)
        });
        Self { name, parameters, declared_order }
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.kind == ArgumentKind::Symbol)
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
        let mut lines = |text: &str| text.split('\n').for_each(|line| out.verbatim(line));
        lines("#pragma once\n\n#include <stdbool.h>\n#include <stdint.h>\n");
        if self.parameters.iter().any(|parameter| parameter.ty.is_complex()) {
            lines(COMPLEX_TYPES);
        }
        lines("#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
        lines("// A handle keeps temporary memory from call to call, and serves one call at a time.");
        out.line(&format!("{};", self.init()));
        out.verbatim("");
        out.verbatim("// In DaCe's order: arrays by name, then scalars and symbols by name. Arrays must not overlap.");
        out.line(&format!("{};", self.program()));
        out.verbatim("");
        out.verbatim("// Frees the handle, and returns 0.");
        out.line(&format!("{};", self.exit()));
        out.verbatim("");
        out.verbatim(
            "// The same call, in the order that the graph declares its arguments; then its results and symbols.",
        );
        let declared = self.declared_order.iter().map(|at| self.parameters[*at].declaration());
        out.open(&format!("static inline void {name}_run({})", with_handle("void* handle", declared)));
        let sorted = self.parameters.iter().map(|parameter| parameter.name.clone());
        out.line(&format!("__program_{name}({});", with_handle("handle", sorted)));
        out.close("");
        "\n#ifdef __cplusplus\n}\n#endif".split('\n').for_each(|line| out.verbatim(line));
        out.finish()
    }
}

pub fn with_handle(handle: &str, others: impl Iterator<Item = String>) -> String {
    listed([handle.to_owned()].into_iter().chain(others))
}

const COMPLEX_TYPES: &str = "\
#ifdef __cplusplus
#include <complex>
typedef std::complex<float> sdfg_complex64;
typedef std::complex<double> sdfg_complex128;
#else
typedef float _Complex sdfg_complex64;
typedef double _Complex sdfg_complex128;
#endif
";
