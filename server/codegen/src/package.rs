//! Makes one library's folder of a graph's kernels: one, or one for each instance.

use sdfg_ir::{Diagnostic, UNSUPPORTED};

use crate::compile::Compiled;
use crate::launch::{self, Description};
use crate::notice::Notice;
use crate::{Binding, BlasUse, Generated, Options, bindings, cmake, runtime};

fn add_new<T: PartialEq>(all: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !all.contains(&item) {
            all.push(item);
        }
    }
}

impl Generated {
    fn join(mut self, other: Generated) -> Generated {
        self.files.extend(other.files);
        self.blas = std::cmp::max_by_key(other.blas, self.blas, |blas| match blas {
            BlasUse::None => 0,
            BlasUse::Optional => 1,
            BlasUse::Required { lapacke, .. } => 2 + u8::from(*lapacke),
        });
        add_new(&mut self.compiler_flags, other.compiler_flags);
        if let Some((own, other)) = self.gpu.as_mut().zip(other.gpu) {
            add_new(&mut own.libraries, other.libraries);
            add_new(&mut own.flags, other.flags);
        }
        self.circuits.extend(other.circuits);
        self.profiled.extend(other.profiled);
        self.remarks.extend(other.remarks);
        Generated { mpi: self.mpi.or(other.mpi), has_timers: self.has_timers || other.has_timers, ..self }
    }
}

/// `kernels` is not empty. The same kernels and options always give the same bytes.
pub fn package(kernels: Vec<Compiled>, options: &Options) -> Result<Generated, Vec<Diagnostic>> {
    let (origin, name) = (kernels[0].origin, kernels[0].generated.name.clone());
    let refuse = |message: String, help: &str| vec![Diagnostic::new(&UNSUPPORTED, origin, message).help(help)];
    let descriptions: Vec<&Description> = kernels.iter().map(|kernel| &kernel.description).collect();
    let count = descriptions.iter().map(|it| it.parameters.len()).max().unwrap_or(0);
    let limit = options.max_args.unwrap_or(count.max(launch::USUAL_LIMIT));
    if count > limit {
        let message = format!("`{name}` has {count} arguments, but a launch is to take at most {limit}");
        return Err(refuse(message, "raise `--max-args`, or leave it out"));
    }
    if name == "sdfg" && options.bindings.contains(&Binding::Cpp) {
        return Err(refuse(
            "the class `sdfg_kernel` would have the name of a struct in `launch.h`".into(),
            "rename the graph",
        ));
    }
    let bound = bindings::files(&name, &descriptions, &options.bindings)
        .map_err(|message| refuse(message, "choose its types with `-D`, or generate without `--bindings`"))?;

    let notice = Notice::new(options);
    let launcher = notice.plain(format!("{name}.launch.cpp"), &launch::source::print(&name, &descriptions, limit));
    let declarations = launch::source::declarations(&name);
    let mut headers = Vec::new();
    if descriptions[0].instance.0.is_empty() {
        headers.push(notice.plain(format!("{name}.h"), &format!("{}\n{declarations}", kernels[0].header)));
    } else {
        let includes: String = descriptions.iter().map(|it| format!("#include \"{}.h\"\n", it.name)).collect();
        headers.push(notice.plain(format!("{name}.h"), &format!("#pragma once\n\n{includes}{declarations}")));
        headers.extend(kernels.iter().map(|it| notice.plain(format!("{}.h", it.description.name), &it.header)));
    }
    let used = kernels.iter().flat_map(|kernel| &kernel.runtime).map(|header| header.name);
    let views = options.bindings.contains(&Binding::Cpp).then_some("view.h");
    let runtime = runtime::with_dependencies(used.chain(["launcher.h"]).chain(views));
    let hardware = kernels.iter().filter_map(|kernel| kernel.hardware.clone()).reduce(|all, more| all + &more);

    let mut generated = kernels.into_iter().map(|it| it.generated).reduce(Generated::join).expect("there is a kernel");
    generated.files.push(launcher);
    let lists = cmake::lists(&generated, hardware.as_deref());
    let files = &mut generated.files;
    files.extend(headers.into_iter().chain([notice.plain("CMakeLists.txt".into(), &lists)]));
    files.extend(bound.into_iter().map(|(path, text)| notice.plain(path, &text)));
    files.extend(runtime.iter().map(|it| notice.plain(format!("sdfg/{}", it.name), it.text)));
    files.push(notice.plain(format!("sdfg/{}", runtime::DTYPES), &launch::dtypes_header()));
    Ok(generated)
}
