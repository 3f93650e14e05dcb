//! The runtime headers, which are part of the binary.

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Header {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! headers {
    ($($name:literal)+) => { &[$(Header { name: $name, text: include_str!(concat!("../runtime/sdfg/", $name)) }),+] };
}

const HEADERS: &[Header] = headers!(
    "anywhere.h" "blas.h" "buffer.h" "bypass.h" "cholesky.h" "circuit.h" "combine.h" "comm.h" "complex_math.h" "dace.h"
    "dace_cublas.h" "dace_cusolver.h" "dace_gpu.h" "dace_wcr.h" "dot.h" "failure.h" "fft.h" "fifo.h" "floating.h"
    "fpga.h" "fpga_api.h" "fpga_timer.h" "gemm.h" "gemm_packed.h" "gemv.h" "gpu.h" "gpu_api.h" "gpu_blas.h"
    "gpu_complex.h" "gpu_grid.h" "gpu_solver.h" "gpu_team.h" "gpu_threads.h" "gpu_timer.h" "hls.h" "host_board.h"
    "host_channels.h" "host_cublas.h" "host_cuda.h" "host_cusolver.h" "host_hls.h" "host_opencl.h" "host_threads.h"
    "lanes.h" "lapack.h" "launch.h" "launch_checks.h" "launch_size.h" "launcher.h"
    "narrow.h" "numeric.h" "opencl.h" "operands.h" "parallel.h" "print.h" "quotient.h" "scratch.h" "solve.h"
    "special.h" "stream.h" "tasks.h" "threads.h" "tiles.h" "trace.h" "transpose.h" "triangular.h" "vec.h"
    "vector_math.h" "view.h"
);

/// It is made from the table of types.
pub const DTYPES: &str = "dtypes.h";

/// The named headers and all that they include, sorted.
pub fn with_dependencies<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'static Header> {
    let mut pending: Vec<&str> = names.into_iter().collect();
    let mut found = Vec::new();
    while let Some(name) = pending.pop() {
        let header = HEADERS.iter().find(|header| header.name == name).expect("only runtime headers are asked for");
        if !found.contains(&header) {
            found.push(header);
            let included = header.text.lines().filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"'));
            pending.extend(included.filter(|name| *name != DTYPES));
        }
    }
    found.sort();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_header_in_the_folder_is_embedded_with_what_it_includes() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/runtime/sdfg")).unwrap();
        let mut files: Vec<_> = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        files.sort();
        let embedded = with_dependencies(HEADERS.iter().map(|header| header.name));
        assert_eq!(embedded.iter().map(|header| header.name).collect::<Vec<_>>(), files);
    }
}
