// Working memory that is kept between calls, and freed when the library is unloaded.
#pragma once

#include <new>

#include "threads.h"

namespace sdfg::linalg {

constexpr int cache_line_bytes = 64;

struct alignas(cache_line_bytes) ScratchBlock {
    void* memory = nullptr;
    std::size_t bytes = 0;
    bool taken = false;

    ~ScratchBlock() { release(); }

    void release() {
        ::operator delete(memory, std::align_val_t(cache_line_bytes));
        memory = nullptr;
        bytes = 0;
    }
};

// Not thread_local, and hidden: either a thread's destructor or an exported variable would keep the library loaded.
constexpr int scratch_block_count = 512;
__attribute__((visibility("hidden"))) inline ScratchBlock scratch_blocks[scratch_block_count];

// Returns a block of at least this size, which is `spare` if all the shared ones are taken.
__attribute__((noinline)) inline ScratchBlock* take_scratch_block(std::size_t bytes, ScratchBlock* spare) {
    int first = 0;
#ifdef _OPENMP
    // Each thread starts at blocks of its own, which are still in its cache.
    first = 4 * omp_get_thread_num();
#endif
    ScratchBlock* block = spare;
    for (int tried = 0; tried < scratch_block_count && block == spare; ++tried) {
        ScratchBlock& candidate = scratch_blocks[(first + tried) % scratch_block_count];
        if (!__atomic_test_and_set(&candidate.taken, __ATOMIC_ACQUIRE)) block = &candidate;
    }
    if (block->bytes < bytes) {
        block->release();
        // The margin spares a loop of growing problems an allocation in each round.
        block->memory = ::operator new(bytes + bytes / 4, std::align_val_t(cache_line_bytes));
        block->bytes = bytes + bytes / 4;
    }
    return block;
}

// Uninitialised elements, aligned to a cache line, for as long as the object lives. A few lie on the stack.
template <class T>
class Scratch {
    alignas(cache_line_bytes) unsigned char local[2048];
    ScratchBlock spare;
    ScratchBlock* block = nullptr;

public:
    explicit Scratch(int64_t count) {
        if (count * sizeof(T) > sizeof local) block = take_scratch_block(count * sizeof(T), &spare);
    }
    ~Scratch() {
        if (block) __atomic_clear(&block->taken, __ATOMIC_RELEASE);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    T* data() { return static_cast<T*>(block ? block->memory : local); }
};

// A row stride of an odd number of cache lines, so that the rows of a scratch matrix do not evict each other.
template <class T>
constexpr int64_t padded_stride(int64_t columns) {
    constexpr int64_t line = cache_line_bytes / sizeof(T);
    return columns <= line ? columns : (divide_up(columns, line) | 1) * line;
}

}  // namespace sdfg::linalg
