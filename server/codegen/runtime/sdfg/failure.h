// Ends the program where going on would give wrong results.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "anywhere.h"

namespace sdfg {

// `sdfg run` finds the graph's statement by the line in this message.
[[noreturn]] __attribute__((cold)) SDFG_ANYWHERE inline void fail(const char* message, const char* file = __builtin_FILE(),
                                                                  int line = __builtin_LINE()) {
#ifdef SDFG_ON_DEVICE
    printf("%s:%d: kernel error: %s\n", file, line, message);
#ifdef __CUDA_ARCH__
    __trap();
    __builtin_unreachable();
#else
    __builtin_trap();
#endif
#else
    std::fflush(stdout);
    std::fprintf(stderr, "%s:%d: kernel error: %s\n", file, line, message);
    std::abort();
#endif
}

// An index, unless it lies outside a dimension. Dimensions count from 1, and 0 stands for the whole array.
SDFG_ANYWHERE inline int64_t inside(int64_t index, int64_t extent, const char* array, [[maybe_unused]] int dimension,
                                    const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    if (index >= 0 && index < extent) return index;
#ifdef SDFG_ON_DEVICE
    printf("the index %lld is outside `%s`\n", (long long)index, array);
    fail("an index is outside its array", file, line);
#else
    char where[32] = "", message[256];
    if (dimension > 0) std::snprintf(where, sizeof where, "dimension %d of ", dimension);
    std::snprintf(message, sizeof message, "the index %lld is outside %s`%.100s`, which has %lld elements",
                  (long long)index, where, array, (long long)extent);
    fail(message, file, line);
#endif
}

}  // namespace sdfg
