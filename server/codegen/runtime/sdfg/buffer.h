// Memory for temporary arrays. It belongs to the handle, so only the first call pays for it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace sdfg {

// Aligned to a cache line, as is the object itself: threads keep theirs side by side.
template <class T>
class alignas(64) Buffer {
public:
    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { std::free(allocation); }

    // Makes room for `count` elements. Those it held stay, and new ones are zero.
    T* reserve(int64_t count) {
        if (count > capacity || !data) grow(count);
        return data;
    }

private:
    static constexpr int64_t alignment = 64;
    static constexpr int64_t most = (INT64_MAX - alignment) / int64_t(sizeof(T)) / 2;

    void grow(int64_t count) {
        // Doubling keeps an array that grows in a loop from being copied in every iteration.
        const int64_t wanted = count > 2 * capacity ? count : 2 * capacity;
        void* const fresh = count <= most ? std::calloc(size_t(wanted) * sizeof(T) + alignment, 1) : nullptr;
        if (!fresh) {
            std::fprintf(stderr, "out of memory for a temporary array of %lld elements\n", (long long)count);
            std::abort();
        }
        void* const aligned = static_cast<char*>(fresh) + -reinterpret_cast<uintptr_t>(fresh) % alignment;
        if (data) std::memcpy(aligned, data, size_t(capacity) * sizeof(T));
        std::free(allocation);
        allocation = fresh;
        data = static_cast<T*>(aligned);
        capacity = wanted;
    }

    void* allocation = nullptr;
    T* data = nullptr;
    int64_t capacity = 0;
};

// A buffer for each thread of a parallel loop.
template <class T>
class ThreadBuffers {
public:
    ThreadBuffers() = default;
    ThreadBuffers(const ThreadBuffers&) = delete;
    ThreadBuffers& operator=(const ThreadBuffers&) = delete;
    ~ThreadBuffers() { delete[] buffers; }

    // Runs before the loop.
    void prepare() {
#ifdef _OPENMP
        if (omp_get_max_threads() > count) {
            delete[] buffers;
            count = omp_get_max_threads();
            buffers = new Buffer<T>[count];
        }
#endif
    }

    // For the loop's version without threads.
    Buffer<T>& first() { return buffers[0]; }

    Buffer<T>& mine() {
#ifdef _OPENMP
        return buffers[omp_get_thread_num()];
#else
        return first();
#endif
    }

private:
    int count = 1;
    Buffer<T>* buffers = new Buffer<T>[1];
};

}  // namespace sdfg
