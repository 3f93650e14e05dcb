// Memory for temporary arrays. It belongs to the handle, so only the first call pays for it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef _OPENMP
#include <omp.h>
#endif

#ifdef __linux__
#include <sys/mman.h>
#endif

#ifdef SDFG_SANITIZE
extern "C" void __asan_poison_memory_region(void const volatile*, size_t);
#endif

namespace sdfg {

template <class T>
struct Stream;

// Aligned to a cache line or more, as is the object itself: threads keep theirs side by side.
template <class T, int64_t alignment = 64>
class alignas(64) Buffer {
public:
    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() {
        release(data, capacity);
        std::free(allocation);
    }

    // Makes room for `count` elements. Those it held stay, and new ones are zero.
    T* reserve(int64_t count) {
        if (count > capacity || !data) grow(count);
        return data;
    }

    // Uses the caller's memory for as long as that is large enough, and moves `memory` past it.
    void borrow(char*& memory, int64_t count) {
        data = reinterpret_cast<T*>(memory);
        capacity = count;
        memory += size_t(count) * sizeof(T);
    }

private:
    static void release(const void*, int64_t) {}

    template <class Element>
    static void release(Stream<Element>* streams, int64_t count) {
        for (int64_t at = 0; at < count; ++at) streams[at].release();
    }

    static constexpr int64_t most = (INT64_MAX - alignment) / int64_t(sizeof(T)) / 2;

    void grow(int64_t count) {
        // Doubling keeps an array that grows in a loop from being copied in every iteration.
        const int64_t wanted = count > 2 * capacity ? count : 2 * capacity;
        void* const fresh = count <= most ? std::calloc(size_t(wanted) * sizeof(T) + alignment, 1) : nullptr;
        if (!fresh) {
            std::fprintf(stderr, "out of memory for a temporary array of %lld elements\n", (long long)count);
            std::abort();
        }
#ifdef MADV_HUGEPAGE
        // Far fewer misses of the address cache. The advice is for whole pages, and may be ignored.
        const size_t huge_page = size_t(2) << 20, lead = -reinterpret_cast<uintptr_t>(fresh) % huge_page;
        if (size_t(wanted) * sizeof(T) >= lead + huge_page) {
            const size_t pages = (size_t(wanted) * sizeof(T) - lead) / huge_page;
            madvise(static_cast<char*>(fresh) + lead, pages * huge_page, MADV_HUGEPAGE);
        }
#endif
        void* const aligned = static_cast<char*>(fresh) + -reinterpret_cast<uintptr_t>(fresh) % alignment;
        if (data) std::memcpy(aligned, data, size_t(capacity) * sizeof(T));
        std::free(allocation);
        allocation = fresh;
        data = static_cast<T*>(aligned);
        capacity = wanted;
#ifdef SDFG_SANITIZE
        // The slack around the elements.
        char *const start = static_cast<char*>(fresh), *const end = reinterpret_cast<char*>(data + wanted);
        const size_t before = size_t(static_cast<char*>(aligned) - start);
        __asan_poison_memory_region(start, before);
        __asan_poison_memory_region(end, alignment - before);
#endif
    }

    void* allocation = nullptr;
    T* data = nullptr;
    int64_t capacity = 0;
};

// A buffer for each thread of a parallel loop.
template <class T, int64_t alignment = 64>
class ThreadBuffers {
public:
    ThreadBuffers() = default;
    ThreadBuffers(const ThreadBuffers&) = delete;
    ThreadBuffers& operator=(const ThreadBuffers&) = delete;
    ~ThreadBuffers() { delete[] buffers; }

    // Runs before the loop, with the number of threads that it asks for.
    void prepare(int threads = 0) {
#ifdef _OPENMP
        if (threads == 0) threads = omp_get_max_threads();
#endif
        if (threads > count) {
            delete[] buffers;
            count = threads;
            buffers = new Buffer<T, alignment>[count];
        }
    }

    // For the loop's version without threads.
    Buffer<T, alignment>& first() { return buffers[0]; }

    Buffer<T, alignment>& mine() {
#ifdef _OPENMP
        return buffers[omp_get_thread_num()];
#else
        return first();
#endif
    }

private:
    int count = 1;
    Buffer<T, alignment>* buffers = new Buffer<T, alignment>[1];
};

}  // namespace sdfg
