// What kernels for Vitis HLS need. The emulation brings its own streams, and its own meaning for these macros.
#pragma once

#include <cstdint>

#ifndef SDFG_EMULATED_FPGA
#include <hls_stream.h>

#define SDFG_KERNEL extern "C"
#define SDFG_PROCESS(function) function
#define SDFG_DEPTH(stream, depth, name)
#define SDFG_BEGIN_DATAFLOW
#define SDFG_END_DATAFLOW
#define SDFG_FAIL(message)
#endif

namespace sdfg {

// A stream as a C++ tasklet knows it.
template <class T>
struct Pipe {
    hls::stream<T>& stream;

    Pipe(hls::stream<T>& stream) : stream(stream) {}
    void push(const T& word) { stream.write(word); }
    T pop() { return stream.read(); }
};

}  // namespace sdfg
