// Compiles kernels in Intel's OpenCL C as C++. A channel's variable only stands for a FIFO of the board.
#pragma once

#include <math.h>

#include <type_traits>

#include "host_board.h"

namespace sdfg::emulation {

template <class T>
T read_channel_intel(T& variable, SDFG_AT_CALLER) { return Board::current().fifo_of(variable).pop(file, line); }

template <class T>
void write_channel_intel(T& variable, const std::common_type_t<T>& word, SDFG_AT_CALLER) {
    Board::current().fifo_of(variable).push(word, file, line);
}

}  // namespace sdfg::emulation

using sdfg::emulation::read_channel_intel, sdfg::emulation::write_channel_intel;

// Intel's attributes mean nothing here.
#pragma GCC diagnostic ignored "-Wattributes"

#define SDFG_EMULATED_FPGA
#define SDFG_FAIL(message) sdfg::fail(message)
#define channel
#define restrict __restrict
#define __kernel
#define __global
#define __constant const
#define __auto_type auto
