//! `NAME.launch.cpp`, which holds the tables, and what the header declares of it.

use std::fmt::Write;

use sdfg_analysis::ArgumentKind;
use sdfg_ir::poly::{Notation, Op, Poly};
use sdfg_ir::{Name, listed};

use super::{Description, Parameter, constant, size_text};
use crate::escape::quoted_in_pieces;

/// The function in a kernel's own file through which a launch calls it.
pub fn trampoline(kernel: &str) -> String {
    format!("extern \"C\" const char* sdfg_call_{kernel}(void** state, void* const* addresses, void* stream)")
}

/// Each function's comment, its head, and the statement that is its body.
fn functions(name: &str) -> [(&'static str, String, &'static str); 5] {
    let launched = "sdfg_handle* handle, const sdfg_argument* arguments, size_t count";
    [
        ("The kernels, and the arguments of each.", format!("const sdfg_library* {name}_describe(void)"), "&library"),
        (
            "Prepares a handle. Its first launch initialises the kernel.",
            format!("sdfg_status {name}_open(sdfg_handle* handle)"),
            "sdfg::launch::open(library, handle)",
        ),
        (
            "Checks the arguments, and calls the kernel that they fit. `error` may be null.",
            format!("sdfg_status {name}_launch({launched}, sdfg_error* error)"),
            "sdfg::launch::launch(library, handle, arguments, count, nullptr, error)",
        ),
        (
            "Gives the value of each of the kernel's `sizes`, or -1, and calls nothing. Any argument may be left out.",
            format!("sdfg_status {name}_measure({launched}, int64_t* sizes, sdfg_error* error)"),
            "sizes ? sdfg::launch::launch(library, handle, arguments, count, sizes, error) : SDFG_WRONG_VALUE",
        ),
        (
            "Frees what the handle holds.",
            format!("sdfg_status {name}_close(sdfg_handle* handle)"),
            "sdfg::launch::close(library, handle)",
        ),
    ]
}

pub fn declarations(name: &str) -> String {
    let declared: String =
        functions(name).iter().map(|(comment, head, _)| format!("// {comment}\n{head};\n\n")).collect();
    format!(
        "#include \"sdfg/launch.h\"\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{declared}#ifdef __cplusplus\n}}\n#endif\n"
    )
}

struct Values<'a>(&'a [Parameter]);

impl Notation<Name> for Values<'_> {
    fn variable(&self, name: &Name) -> String {
        let position = self.0.iter().position(|parameter| parameter.name == *name);
        format!("values[{}]", position.expect("every name in a size is a parameter"))
    }

    fn op(&self, op: Op, left: &Poly<Name>, right: &Poly<Name>) -> String {
        let function = match op {
            Op::Mul => "times",
            Op::Pow => "power",
            Op::TruncDiv => "trunc_div",
            Op::FloorDiv => "floor_div",
            Op::TruncRem => "trunc_rem",
            Op::FloorRem => "floor_rem",
            Op::Min => "least",
            Op::Max => "greatest",
            Op::Shl => "shift_left",
            Op::Shr => "shift_right",
            Op::BitAnd => "bit_and",
            Op::BitOr => "bit_or",
            Op::BitXor => "bit_xor",
            Op::Less => "less",
        };
        format!("{function}({}, {})", left.written(self), right.written(self))
    }
}

fn row(parameter: &Parameter, layout: usize) -> String {
    let flags = [
        (parameter.is_read, "SDFG_READ"),
        (parameter.is_written, "SDFG_WRITTEN"),
        (parameter.may_alias, "SDFG_MAY_ALIAS"),
        (parameter.is_on_gpu, "SDFG_ON_GPU"),
        (parameter.is_optional, "SDFG_OPTIONAL"),
    ];
    let flags =
        flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()).reduce(|all, flag| all + " | " + &flag);
    let kind = match parameter.kind {
        ArgumentKind::Array => "SDFG_ARRAY",
        ArgumentKind::Scalar => "SDFG_SCALAR",
        ArgumentKind::Symbol => "SDFG_SYMBOL",
    };
    let (name, written) = (quoted_in_pieces(&parameter.name), quoted_in_pieces(&parameter.written_type));
    let (dtype, rank, flags) = (constant(parameter.element), parameter.rank(), flags.unwrap_or("0".into()));
    format!("    {{{name}, {written}, layouts + {layout}, {dtype}, {rank}, {kind}, {flags}, {}}},\n", parameter.bytes)
}

/// Each array ends with a spare entry, as C++ has no empty ones.
fn tables(Description { name, parameters, sizes, details, .. }: &Description) -> String {
    let (mut rows, mut layouts, mut cases) = (String::new(), Vec::new(), String::new());
    for parameter in parameters {
        rows += &row(parameter, layouts.len());
        layouts.extend(parameter.layout.positions(sizes));
    }
    for (at, size) in sizes.iter().enumerate().filter_map(|(at, size)| Some((at, size.as_ref()?))) {
        let _ = writeln!(cases, "        case {at}: return {};", size.written(&Values(parameters)));
    }
    let layouts: String = layouts.chunks(24).map(|line| format!("    {},\n", listed(line))).collect();
    let texts: String = sizes.iter().map(|size| format!("    {},\n", quoted_in_pieces(&size_text(size)))).collect();
    format!(
        "namespace of_{name} {{\n\n\
         const char* const sizes[] = {{\n{texts}    nullptr,\n}};\n\n\
         Size evaluate(int32_t size, [[maybe_unused]] const Size* values) {{\n    switch (size) {{\n\
         {cases}        default: return {{0, Size::undefined}};\n    }}\n}}\n\n\
         const int32_t layouts[] = {{\n{layouts}    0,\n}};\n\n\
         const sdfg_parameter parameters[] = {{\n{rows}    {{nullptr, nullptr, layouts, 0, 0, 0, 0, 0}},\n}};\n\n\
         const char details[] =\n    {};\n\n\
         const Code code = {{evaluate, sdfg_call_{name}, __dace_exit_{name}}};\n\n\
         }}  // namespace of_{name}\n\n",
        quoted_in_pieces(&details.to_string())
    )
}

pub fn print(library: &str, kernels: &[&Description], most_arguments: usize) -> String {
    let mut text = String::from("#include \"sdfg/launcher.h\"\n\n");
    for Description { name, .. } in kernels {
        let _ = writeln!(text, "{};\nextern \"C\" int __dace_exit_{name}(void* state);", trampoline(name));
    }
    text += "\nnamespace {\n\nusing namespace sdfg::launch;\n\n";
    text.extend(kernels.iter().map(|kernel| tables(kernel)));
    text += "const sdfg_kernel kernels[] = {\n";
    for Description { name, instance, parameters, sizes, .. } in kernels {
        let (own, instance) = (format!("of_{name}::"), quoted_in_pieces(&instance.to_string()));
        let tables = format!("{own}parameters, {own}sizes, {own}details, &{own}code");
        let _ = writeln!(text, "    {{\"{name}\", {instance}, {tables}, {}, {}}},", parameters.len(), sizes.len());
    }
    let _ = writeln!(
        text,
        "}};\n\nconst sdfg_library library = {{SDFG_LAUNCH_VERSION, {most_arguments}, {}, \"{library}\", kernels}};\n\n}}  // namespace",
        kernels.len()
    );
    for (_, head, value) in functions(library) {
        let _ = writeln!(text, "\nextern \"C\" {head} {{\n    return {value};\n}}");
    }
    text
}
