// The shape of a launch. Every loop of a kernel strides over its range, so any shape gives the same result.
#pragma once

#include <algorithm>

#include "gpu_api.h"

namespace sdfg::gpu {

constexpr int64_t usual_block = 256;

struct Extents {
    int64_t x = 1, y = 1, z = 1;
};

struct Grid {
    dim3 blocks, block;
    bool is_empty = false;
    // All blocks must run at once.
    bool is_cooperative = false;
    const char* file;
    int line;

    Grid(Extents range, Extents threads, const char* file, int line) : file(file), line(line) {
        const auto covering = [](int64_t extent, int64_t each, int64_t most) {
            return unsigned(std::clamp<int64_t>((extent - 1) / each + 1, 1, most));
        };
        is_empty = range.x <= 0 || range.y <= 0 || range.z <= 0;
        block = dim3(unsigned(threads.x), unsigned(threads.y), unsigned(threads.z));
        // HIP counts a row's threads in 32 bits.
        blocks = dim3(covering(range.x, threads.x, INT32_MAX / threads.x), covering(range.y, threads.y, 65535),
                      covering(range.z, threads.z, 65535));
    }

    int64_t block_count() const { return is_empty ? 0 : int64_t(blocks.x) * blocks.y * blocks.z; }
    int64_t thread_count() const { return block_count() * block.x * block.y * block.z; }

    Grid at_most(int64_t count) const {
        Grid fewer = *this;
        for (unsigned* along : {&fewer.blocks.x, &fewer.blocks.y, &fewer.blocks.z}) {
            *along = unsigned(std::min<int64_t>(*along, count));
            count /= *along;
        }
        return fewer;
    }
};

// The least power of two that holds the extent, up to `most`.
inline int64_t fitted(int64_t extent, int64_t most) {
    int64_t size = 1;
    while (size < extent && size < most) size *= 2;
    return size;
}

// A thread for each point, in blocks of a given shape or of one that suits the range.
inline Grid threads(Extents range, Extents block, SDFG_CALLER) { return {range, block, file, line}; }

inline Grid threads(Extents range, SDFG_CALLER) {
    const int64_t x = fitted(range.x, usual_block), y = fitted(range.y, usual_block / x);
    return {range, {x, y, fitted(range.z, std::min<int64_t>(64, usual_block / (x * y)))}, file, line};
}

inline Grid blocks(int64_t count, int64_t size, SDFG_CALLER) {
    return {{std::min<int64_t>(count, INT32_MAX) * size}, {size}, file, line};
}

// Threads for about this many iterations, which can wait for each other.
inline Grid team(int64_t iterations, SDFG_CALLER) {
    Grid grid({std::max<int64_t>(iterations, 1)}, {fitted(iterations, usual_block)}, file, line);
    grid.is_cooperative = grid.blocks.x > 1;
    return grid;
}

}  // namespace sdfg::gpu
