//! A class whose objects are called like a function, with an overload for each instance.

use sdfg_analysis::ArgumentKind;
use sdfg_ir::listed;

use super::{Arrays, Passing, Text, parameter_names, passings, remark};
use crate::launch::{Description, constant};
use crate::namer::Namer;

pub fn file(library: &str, kernels: &[&Description]) -> Text {
    let overloads: Vec<_> = kernels.iter().map(|kernel| overload(kernel)).collect();
    let text = format!(
        "#pragma once\n\n#include \"{library}.h\"\n#include \"sdfg/view.h\"\n\n\
         // It keeps its temporaries from call to call, and serves one call at a time. A wrong argument throws `sdfg::Error`.\n\
         class {library}_kernel : public sdfg::Kernel<{library}_open, {library}_launch, {library}_close> {{\npublic:\n{}}};\n",
        overloads.join("\n")
    );
    (format!("{library}.hpp"), text)
}

fn overload(kernel: &Description) -> String {
    let mut namer = Namer::default();
    let own = ["arguments", "call", "sdfg_argument"].into_iter();
    own.chain(kernel.parameters.iter().map(|it| it.c_type.as_str())).for_each(|name| namer.reserve(name));
    let names: Vec<_> = parameter_names(kernel).map(|name| namer.fresh(name)).collect();
    let (mut comments, mut declared, mut arguments) = (String::new(), Vec::new(), String::new());
    for ((parameter, name), passing) in kernel.parameters.iter().zip(names).zip(passings(kernel, Arrays::Shaped)) {
        let (ty, dtype, rank) = (&parameter.c_type, constant(parameter.element), parameter.rank());
        let unshaped =
            |data: &str, dtype: &str| format!("{{{data}{name}, nullptr, nullptr, {dtype}, 0, SDFG_UNCHECKED}}");
        let (declaration, argument) = match passing {
            Passing::Solved => (None, "{}".into()),
            Passing::Size => (Some("int64_t".into()), unshaped("&", "SDFG_INT64")),
            Passing::Array => {
                let constness = if parameter.is_written { "" } else { "const " };
                (Some(format!("sdfg::View<{constness}{ty}, {rank}>")), format!("{name}.argument({dtype})"))
            }
            _ if parameter.kind == ArgumentKind::Array => (Some(format!("{ty}*")), unshaped("", &dtype)),
            _ => (Some(ty.clone()), unshaped("&", &dtype)),
        };
        if passing == Passing::Array {
            comments += &format!("    // {name}: {}\n", remark(parameter));
        }
        declared.extend(declaration.map(|ty| format!("{ty} {name}")));
        arguments += &format!("            {argument},\n");
    }
    let body = match kernel.parameters.len() {
        0 => "call(nullptr, 0);".into(),
        count => {
            format!("const sdfg_argument arguments[] = {{\n{arguments}        }};\n        call(arguments, {count});")
        }
    };
    format!("{comments}    void operator()({}) {{\n        {body}\n    }}\n", listed(declared))
}
