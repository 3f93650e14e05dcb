//! A module for each instance, named by its types as Torch names them.

use std::collections::BTreeSet;

use sdfg_ir::{Prim, listed};

use super::{Arrays, Case, Passing, Text, camel_case, capitalized, names, parameter_names, passings, remark};
use crate::launch::Description;

const TAKEN: &str = "case class data default deriving do else foreign forall if import in infix infixl infixr instance \
    let module newtype of then type where kernel withKernel setStream";
const SHARED: &str = "Kernel, Error (..), withKernel, setStream";

pub fn files(library: &str, kernels: &[&Description]) -> Vec<Text> {
    let root = &names([library], "Main Prelude Foreign Numeric", Case::Counts, capitalized)[0];
    let function = &names([library], TAKEN, Case::Counts, camel_case)[0];
    let internal = include_str!("../../bindings/Internal.hs")
        .replace("@MODULE@", root)
        .replace("@LIBRARY@", library)
        .replace("@INT64@", &Prim::Int64.xla_id().to_string());
    let mut modules = vec![(format!("{root}.Internal"), internal)];
    if !kernels[0].instance.0.is_empty() {
        let comment = "-- | What is the same for every element type. Each of those has a module below this one.";
        modules
            .push((root.clone(), format!("\n{comment}\nmodule {root} ({SHARED}) where\n\nimport {root}.Internal\n")));
    }
    for kernel in kernels {
        let types = kernel.instance.0.iter().map(|(_, prim)| format!(".{}", prim.spellings().torch));
        let module = format!("{root}{}", types.collect::<String>());
        modules.push((module.clone(), instance(kernel, root, &module, function)));
    }
    modules.into_iter().map(|(module, text)| (format!("haskell/{}.hs", module.replace('.', "/")), text)).collect()
}

fn instance(kernel: &Description, root: &str, module: &str, function: &str) -> String {
    let names = names(parameter_names(kernel), &format!("{TAKEN} {function}"), Case::Counts, camel_case);
    let (mut types, mut variables, mut arguments) = (String::new(), String::new(), Vec::new());
    let mut used = BTreeSet::new();
    for ((parameter, name), passing) in kernel.parameters.iter().zip(names).zip(passings(kernel, Arrays::Flat)) {
        let (element, dtype) = (parameter.prim().map_or("", |it| it.spellings().haskell), parameter.element.number());
        let (ty, argument) = match passing {
            Passing::Solved => {
                arguments.push("I.solved".to_owned());
                continue;
            }
            Passing::Size => ("Int".into(), "size".into()),
            Passing::Value => (element.to_owned(), format!("scalar {dtype}")),
            Passing::Array if element.contains(' ') => {
                (format!("StorableArray Int ({element})"), format!("array {dtype}"))
            }
            Passing::Array => (format!("StorableArray Int {element}"), format!("array {dtype}")),
            Passing::Address => ("Ptr ()".into(), format!("address {dtype}")),
        };
        used.extend(ty.split([' ', '(', ')']).map(str::to_owned));
        let remark = Some(remark(parameter)).filter(|it| !it.is_empty()).map(|it| format!(": {it}"));
        types += &format!("  -> {ty} -- ^ {name}{}\n", remark.unwrap_or_default());
        variables += &format!(" {name}");
        arguments.push(format!("I.{argument} {name}"));
    }
    let home = |name: &str| match name {
        "StorableArray" => Some("Data.Array.Storable"),
        "Complex" => Some("Data.Complex"),
        "Ptr" => Some("Foreign.Ptr"),
        _ if name.starts_with("Word") => Some("Data.Word"),
        _ => name.starts_with('C').then_some("Foreign.C.Types"),
    };
    let homes: BTreeSet<_> = used.iter().filter_map(|name| home(name)).collect();
    let import = |from| format!("import {from} ({})\n", listed(used.iter().filter(|name| home(name) == Some(from))));
    let imports: String = homes.into_iter().map(import).collect();
    let int = if used.contains("Int") { ", Int" } else { "" };
    format!(
        "\nmodule {module} ({function}, {SHARED}) where\n\nimport Prelude (Either, IO{int})\n\n{imports}\
         import {root}.Internal ({SHARED})\nimport qualified {root}.Internal as I\n\n\
         -- | An array holds all its elements, by default row after row.\n\
         {function}\n  :: Kernel\n{types}  -> IO (Either Error ())\n\
         {function} kernel{variables} = I.launch kernel [{}]\n",
        listed(arguments)
    )
}
