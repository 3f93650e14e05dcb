//! A cgo package with one generic function.

use sdfg_ir::{Prim, listed};

use super::{Arrays, Case, Passing, Text, camel_case, capitalized, names, parameter_names, passings, remark};
use crate::launch::Description;

const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var";
/// Go's own names that the function uses, and the package's.
const TAKEN: &str = "bool int int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128 \
    error unsafe kernel argument slice scalar";

fn constant(prim: Prim) -> String {
    format!("DType{}", capitalized(prim.spellings().go))
}

pub fn file(library: &str, kernels: &[&Description]) -> Text {
    let taken = format!("{KEYWORDS} main init documentation");
    let package = &names([library], &taken, Case::Counts, |name| name.replace('_', "").to_lowercase())[0];
    let each = |line: &dyn Fn(Prim) -> String| Prim::ALL.iter().map(|prim| line(*prim)).collect::<String>();
    let width = Prim::ALL.iter().map(|prim| constant(*prim).len()).max().unwrap_or(0);
    let bits = |prim: Prim| match prim.spellings().go {
        name if prim.is_narrow_float() => {
            format!("\n// {name} holds the bits of a {prim}.\ntype {name} uint{}\n", 8 * prim.bytes())
        }
        _ => String::new(),
    };
    let count = kernels[0].parameters.len();
    let numbered = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let (constraints, function) = function(library, kernels);
    let text = include_str!("../../bindings/package.go.in")
        .replace("@PACKAGE@", package)
        .replace("@LIBRARY@", library)
        .replace("@COUNT@", &count.to_string())
        .replace("@ADDRESSES@", &numbered(&|at| format!(", void* data{at}")))
        .replace("@DESCRIBED@", &numbered(&|at| format!("\t\tdescribe(data{at}, dtypes[{at}], &lengths[{at}]),\n")))
        .replace("@PASSED@", &numbered(&|at| format!(", arguments[{at}].data")))
        .replace("@CONSTANTS@", &each(&|prim| format!("\t{:width$} DType = {}\n", constant(prim), prim.xla_id())))
        .replace("@BITS@", &each(&bits))
        .replace("@CASES@", &each(&|it| format!("\tcase *{}:\n\t\treturn {}\n", it.spellings().go, constant(it))))
        .replace("@CONSTRAINTS@", &constraints)
        .replace("@FUNCTION@", &function);
    // Go reads a meaning into how a file's name ends, as in `_test` or `_linux`.
    (format!("go/{package}/kernel.go"), text)
}

/// Parameters whose types vary together share a type parameter. The launch checks how those combine.
fn function(library: &str, kernels: &[&Description]) -> (String, String) {
    let names = names(parameter_names(kernels[0]), &format!("{KEYWORDS} {TAKEN}"), Case::Counts, camel_case);
    let numbered = |stem: &str, at: usize| if at == 0 { stem.to_owned() } else { format!("{stem}{}", at + 1) };
    let (mut columns, mut declared) = (Vec::<Vec<Prim>>::new(), vec!["kernel *Kernel".to_owned()]);
    let (mut comments, mut arguments) = (String::new(), String::new());
    let parameters = kernels[0].parameters.iter().zip(names).zip(passings(kernels[0], Arrays::Flat));
    for (at, ((parameter, name), passing)) in parameters.enumerate() {
        let column: Vec<_> = kernels.iter().filter_map(|kernel| kernel.parameters[at].prim()).collect();
        let mut element = || match column.iter().all(|prim| *prim == column[0]) {
            true => column[0].spellings().go.to_owned(),
            false => {
                let known = columns.iter().position(|it| *it == column).unwrap_or(columns.len());
                columns.extend((known == columns.len()).then(|| column.clone()));
                numbered("T", known)
            }
        };
        let (ty, argument) = match passing {
            Passing::Solved => (None, "{}".into()),
            Passing::Size => (Some("int".into()), format!("scalar(int64({name}))")),
            Passing::Value => (Some(element()), format!("scalar({name})")),
            Passing::Array => (Some(format!("[]{}", element())), format!("slice({name})")),
            Passing::Address => {
                (Some("unsafe.Pointer".into()), format!("{{{name}, {}, -1}}", parameter.element.number()))
            }
        };
        if matches!(passing, Passing::Array | Passing::Address) {
            comments += &format!("//   - {name}: {}\n", remark(parameter).trim_end());
        }
        declared.extend(ty.map(|ty| format!("{name} {ty}")));
        arguments += &format!("\t\t{argument},\n");
    }
    let constraint = |(at, column): (usize, &Vec<Prim>)| {
        let types: std::collections::BTreeSet<_> = column.iter().collect();
        let (name, types) = (numbered("Element", at), Vec::from_iter(types.into_iter().map(|it| it.spellings().go)));
        format!(
            "\n// {name} has the types that the kernel was made for.\ntype {name} interface {{\n\t{}\n}}\n",
            types.join(" | ")
        )
    };
    let generics = listed((0..columns.len()).map(|at| format!("{} {}", numbered("T", at), numbered("Element", at))));
    let generics = if generics.is_empty() { generics } else { format!("[{generics}]") };
    let (comments, arguments) = match (comments.is_empty(), arguments.is_empty()) {
        (true, true) => (comments, arguments),
        (true, false) => (comments, format!("\n{arguments}\t")),
        _ => (format!("//\n{comments}"), format!("\n{arguments}\t")),
    };
    let function = format!(
        "// Run calls {library}. A slice holds all of an array's elements, by default row after row.\n{comments}\
         func Run{generics}({}) error {{\n\treturn kernel.launch([...]argument{{{arguments}}})\n}}\n",
        listed(declared)
    );
    (columns.iter().enumerate().map(constraint).collect(), function)
}
