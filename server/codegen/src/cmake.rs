//! `CMakeLists.txt`, which builds a generated folder on a machine without `sdfg`.

use crate::{BlasUse, CircuitUse, File, Generated, Gpu, Target};

/// CMake keeps target names such as `test` and `all` for itself.
pub fn library(name: &str) -> String {
    format!("sdfg_{name}")
}

fn sources(generated: &Generated, is_wanted: fn(&File) -> bool) -> String {
    let files = generated.files.iter().filter(|file| file.is_compiled() && is_wanted(file));
    files.map(|file| file.path.as_str()).collect::<Vec<_>>().join(" ")
}

fn is_emulation(file: &File) -> bool {
    file.path.ends_with(".emulation.cpp")
}

fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("  {line}\n") }).collect()
}

/// The headers of C, and those of POSIX that the standard libraries include.
const SYSTEM_HEADERS: &str = "alloca assert complex ctype endian errno fcntl features fenv float inttypes iso646 limits \
    locale malloc math memory omp pthread sched setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio \
    stdlib string strings tgmath threads time uchar unistd wchar wctype";

/// Lets the programs that link the library include its header.
fn header_path(name: &str) -> String {
    let target = library(name);
    if !SYSTEM_HEADERS.split(' ').any(|header| header.eq_ignore_ascii_case(name)) {
        return format!("target_include_directories({target} INTERFACE \"${{CMAKE_CURRENT_SOURCE_DIR}}\")\n");
    }
    format!(
        r#"# The name in quotes is this folder's header, and in angle brackets it stays the system's.
set(nvcc "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>")
target_compile_options({target} INTERFACE
  "$<${{nvcc}}:-Xcompiler=\">-iquote${{CMAKE_CURRENT_SOURCE_DIR}}$<${{nvcc}}:\">")
"#
    )
}

/// `hardware` builds for an FPGA, in place of its emulation.
pub fn lists(generated: &Generated, hardware: Option<&str>) -> String {
    let Generated { name, compiler_flags, gcc_flags, .. } = generated;
    let target = library(name);
    let (flags, gcc_flags) = (compiler_flags.join(" "), gcc_flags.join(" "));
    let gcc_options = if gcc_flags.is_empty() {
        String::new()
    } else {
        format!(
            "if(CMAKE_CXX_COMPILER_ID STREQUAL \"GNU\")\n  target_compile_options({target} PRIVATE {gcc_flags})\nendif()\n"
        )
    };
    let libraries = match generated.blas {
        BlasUse::None => String::new(),
        BlasUse::Optional => format!(
            r#"
option(SDFG_BLAS "Call the system's BLAS and LAPACK where there are any" ON)
if(SDFG_BLAS)
  find_package(LAPACK)
endif()
if(SDFG_BLAS AND LAPACK_FOUND)
  target_compile_definitions({target} PRIVATE SDFG_USE_BLAS)
  target_link_libraries({target} PRIVATE LAPACK::LAPACK)
endif()
"#
        ),
        BlasUse::Required { lapacke, .. } => format!(
            r#"
# The graph's own C++ calls these.
find_package(LAPACK REQUIRED)
target_compile_definitions({target} PRIVATE SDFG_USE_BLAS)
target_link_libraries({target} PRIVATE {}LAPACK::LAPACK)
"#,
            if lapacke { "lapacke " } else { "" }
        ),
    };
    let mpi = match generated.mpi {
        Some(_) => format!(
            "\nset(MPI_CXX_SKIP_MPICXX ON)\nfind_package(MPI REQUIRED COMPONENTS CXX)\n\
             target_link_libraries({target} PUBLIC MPI::MPI_CXX)\n"
        ),
        None => String::new(),
    };
    let fabric = fabric_build(generated, &target, hardware);
    let source = sources(generated, |file| !is_emulation(file));
    let device = generated.gpu.as_ref().map(|gpu| device_build(generated, &target, gpu, &format!("{libraries}{mpi}")));
    let (device, header_path) = (device.unwrap_or_default(), header_path(name));
    format!(
        r#"cmake_minimum_required(VERSION 3.18)
project({target} LANGUAGES CXX)
{device}
add_library({target} SHARED {source})
set_target_properties({target} PROPERTIES OUTPUT_NAME {name})
target_compile_features({target} PRIVATE cxx_std_17)
{header_path}if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options({target} PRIVATE {flags})
endif()
{gcc_options}
option(SDFG_NATIVE "Use every instruction that this machine has" ON)
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native SDFG_HAS_MARCH_NATIVE)
if(SDFG_NATIVE AND SDFG_HAS_MARCH_NATIVE)
  target_compile_options({target} PRIVATE -march=native)
endif()

find_package(OpenMP)
if(OpenMP_CXX_FOUND)
  target_link_libraries({target} PRIVATE OpenMP::OpenMP_CXX)
endif()
{libraries}{mpi}{fabric}"#
    )
}

/// What processing elements need: threads, Verilator, and on an FPGA either its tools or the emulation.
fn fabric_build(generated: &Generated, target: &str, hardware: Option<&str>) -> String {
    let mut text = String::new();
    if let Some(hardware) = hardware {
        let rules = indented(hardware);
        text += &format!(
            "\noption(SDFG_HARDWARE \"Build for an FPGA, and not its emulation\" OFF)\nif(SDFG_HARDWARE)\n{rules}  return()\nendif()\n\
             target_sources({target} PRIVATE {})\n",
            sources(generated, is_emulation)
        );
    }
    if generated.compiler_flags.contains(&"-pthread") {
        text +=
            &format!("\nfind_package(Threads REQUIRED)\ntarget_link_libraries({target} PRIVATE Threads::Threads)\n");
    }
    if !generated.circuits.is_empty() {
        text += "find_package(verilator REQUIRED HINTS $ENV{VERILATOR_ROOT})\n";
    }
    for CircuitUse { module, .. } in &generated.circuits {
        let flags = CircuitUse::FLAGS.join(" ");
        text += &format!("verilate({target} SOURCES {module}.sv TOP_MODULE {module} VERILATOR_ARGS {flags})\n");
    }
    text
}

/// Builds for the device and stops there, unless the emulation is asked for, which is built as code for a CPU is.
fn device_build(generated: &Generated, target: &str, gpu: &Gpu, host_libraries: &str) -> String {
    let (name, source, flags) = (&generated.name, sources(generated, |_| true), gpu.flags.join(";"));
    let emulation_flags = Gpu::EMULATION_FLAGS.join(";");
    let language = if gpu.target == Target::Cuda { "CUDA" } else { "HIP" };
    let mut links = String::new();
    if !gpu.libraries.is_empty() {
        let libraries: Vec<_> = gpu.libraries.iter().map(|library| format!("CUDA::{library}")).collect();
        links = format!(
            "find_package(CUDAToolkit REQUIRED)\ntarget_link_libraries({target} PRIVATE {})\n",
            libraries.join(" ")
        );
    }
    let (links, header_path) = (indented(&(links + host_libraries)), indented(&header_path(name)));
    format!(
        r#"
option(SDFG_EMULATE "Compile the kernels for the host, with no GPU and none of its tools" OFF)
if(NOT SDFG_EMULATE)
  # CMAKE_{language}_ARCHITECTURES names the devices.
  enable_language({language})
  add_library({target} SHARED {source})
  set_target_properties({target} PROPERTIES OUTPUT_NAME {name} CXX_STANDARD 17 {language}_STANDARD 17)
{header_path}  target_compile_options({target} PRIVATE "$<$<COMPILE_LANGUAGE:{language}>:{flags}>")
{links}  return()
endif()
set_source_files_properties({source} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "{emulation_flags}")
"#
    )
}
