//! The sources that turn a kernel into a program.

use sdfg_analysis::ArgumentKind;
use sdfg_codegen::{File, Generated};

use super::Slot;

/// The dots keep their names apart from any graph's.
pub(super) fn sources(generated: &Generated, slots: &[Slot]) -> [File; 2] {
    let passed = |wanted: fn(ArgumentKind) -> bool| -> Vec<String> {
        let slots = slots.iter().enumerate().filter(|(_, slot)| wanted(slot.kind));
        let passing = |slot: &Slot| if slot.kind == ArgumentKind::Array { "Address" } else { "Copy" };
        slots.map(|(index, slot)| format!("sdfg_runner::{}{{arguments[{index}]}}", passing(slot))).collect()
    };
    let (name, symbols) = (&generated.name, passed(|kind| kind == ArgumentKind::Symbol).join(", "));
    let arguments: String = passed(|_| true).iter().map(|argument| format!(", {argument}")).collect();
    let (include, meeting) = match generated.mpi {
        Some(_) => {
            ("#include \"sdfg/comm.h\"\n", "MPI_Barrier(MPI_COMM_WORLD); return sdfg::mpi::rank(MPI_COMM_WORLD) == 0;")
        }
        None => ("", "return true;"),
    };
    let placed = generated.gpu.iter().flat_map(|gpu| &gpu.arguments);
    let moves: String =
        placed.map(|(at, is_pinned)| format!("move({at}, {is_pinned}, is_inward, host, bytes, arguments); ")).collect();
    let device = if moves.is_empty() { "" } else { include_str!("device_arguments.h") };
    let glue = format!(
        "#include \"{name}.h\"\n{include}{device}\
         namespace sdfg_runner {{\n\
         struct Address {{ void* at; template <class T> operator T*() const {{ return static_cast<T*>(at); }} }};\n\
         struct Copy {{ void* at; template <class T> operator T() const {{ return *static_cast<T*>(at); }} }};\n\
         }}\n\
         void* sdfg_runner_init(void** arguments) {{ return __dace_init_{name}({symbols}); }}\n\
         void sdfg_runner_call(void* handle, void** arguments) {{ __program_{name}(handle{arguments}); }}\n\
         int sdfg_runner_exit(void* handle) {{ return __dace_exit_{name}(handle); }}\n\
         void sdfg_runner_move(bool is_inward, void** host, const size_t* bytes, void** arguments) {{ {moves}}}\n\
         bool sdfg_runner_meet() {{ {meeting} }}\n"
    );
    [
        File::new(format!("sdfg.glue.{}", generated.gpu.as_ref().map_or("cpp", |gpu| gpu.target.extension())), glue),
        File::new("sdfg.runner.cpp".into(), include_str!("runner.cpp").into()),
    ]
}
