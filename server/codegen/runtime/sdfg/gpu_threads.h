// What a kernel's threads use: their numbers, shared memory, reductions and atomic updates.
#pragma once

#include <cstring>
#include <type_traits>

#include "gpu_api.h"
#ifdef SDFG_EMULATED
#include "host_threads.h"
#define SDFG_UNROLL(factor)
#else
#define SDFG_PRAGMA(text) _Pragma(#text)
#define SDFG_UNROLL(factor) SDFG_PRAGMA(unroll factor)
#endif

namespace sdfg::gpu {

// The ways to share out a loop: each runs the iterations `index()`, `index() + count()`, and so on.
#define SDFG_SHARERS(name, own, all)                      \
    struct name {                                         \
        static __device__ int64_t index() { return own; } \
        static __device__ int64_t count() { return all; } \
    };
SDFG_SHARERS(x, int64_t(blockIdx.x) * blockDim.x + threadIdx.x, int64_t(gridDim.x) * blockDim.x)
SDFG_SHARERS(y, int64_t(blockIdx.y) * blockDim.y + threadIdx.y, int64_t(gridDim.y) * blockDim.y)
SDFG_SHARERS(z, int64_t(blockIdx.z) * blockDim.z + threadIdx.z, int64_t(gridDim.z) * blockDim.z)
SDFG_SHARERS(block, blockIdx.x, gridDim.x)
SDFG_SHARERS(thread, (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, blockDim.x * blockDim.y * blockDim.z)
SDFG_SHARERS(grid, (z::index() * y::count() + y::index()) * x::count() + x::index(), x::count() * y::count() * z::count())
#undef SDFG_SHARERS

// Shared memory cannot hold a type that has a constructor.
template <class T, int count>
struct Cells {
    alignas(16) unsigned char bytes[sizeof(T) * count];
    __device__ T* data() { return reinterpret_cast<T*>(bytes); }
};

#define SDFG_FOLD(name, result)                                       \
    struct name {                                                     \
        template <class T>                                            \
        __device__ T operator()(T a, T b) const { return T(result); } \
    };
SDFG_FOLD(Sum, a + b)
SDFG_FOLD(Product, a * b)
SDFG_FOLD(Min, a < b ? a : b)
SDFG_FOLD(Max, a > b ? a : b)
SDFG_FOLD(And, a && b)
SDFG_FOLD(Or, a || b)
SDFG_FOLD(BitAnd, a & b)
SDFG_FOLD(BitOr, a | b)
SDFG_FOLD(BitXor, a ^ b)
#undef SDFG_FOLD

inline __device__ void barrier() { __syncthreads(); }

// AMD's wider wavefronts are taken as two.
constexpr int warp = 32;

// The value of another lane. The first `lanes` of the warp must all ask.
template <class T>
__device__ T of_lane(T value, int lane, [[maybe_unused]] int lanes) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
#ifdef __HIP__
    for (unsigned& word : words) word = __shfl(word, lane, warp);
#else
    for (unsigned& word : words) word = __shfl_sync(~0u >> (warp - lanes), word, lane);
#endif
    memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
}

inline __device__ int lanes_of_warp() {
    const int64_t rest = thread::count() - thread::index() / warp * warp;
    return rest < warp ? int(rest) : warp;
}

// The first lane gets the total.
template <class Fold, class T>
__device__ T warp_total(T value) {
    const int lane = int(thread::index() % warp), lanes = lanes_of_warp();
    for (int offset = 1; offset < lanes; offset *= 2) {
        const T other = of_lane(value, lane + offset < lanes ? lane + offset : lane, lanes);
        if (lane + offset < lanes) value = Fold()(value, other);
    }
    return value;
}

// Every thread of the block must call it, and gets the same total.
template <class Fold, class T>
__device__ T block_total(T value) {
    __shared__ Cells<T, warp> totals;
    value = warp_total<Fold>(value);
    barrier();
    if (thread::index() % warp == 0) totals.data()[thread::index() / warp] = value;
    barrier();
    value = totals.data()[0];
    for (int other = 1; other * warp < thread::count(); ++other) value = Fold()(value, totals.data()[other]);
    return value;
}

[[maybe_unused]] static __device__ unsigned lock;

// On one thread of the device at a time. The work is inside the loop, as a warp's lanes may move in step.
template <class Work>
__device__ void exclusively(Work work) {
    for (volatile bool is_done = false; !is_done;) {
        if (atomicCAS(&lock, 0u, 1u) == 0u) {
            __threadfence();
            work();
            __threadfence();
            atomicExch(&lock, 0u);
            is_done = true;
        }
    }
}

// Replaces the element within its word, unless another thread has changed that word meanwhile.
template <class Word, class T, class Fold>
__device__ void exchange(T* target, T value, Fold fold) {
    const size_t offset = reinterpret_cast<uintptr_t>(target) % sizeof(Word);
    Word* const word = reinterpret_cast<Word*>(reinterpret_cast<char*>(target) - offset);
    for (Word seen = *static_cast<volatile Word*>(word), expected;;) {
        T element;
        Word changed = expected = seen;
        memcpy(static_cast<void*>(&element), reinterpret_cast<char*>(&changed) + offset, sizeof(T));
        element = fold(element, value);
        memcpy(reinterpret_cast<char*>(&changed) + offset, &element, sizeof(T));
        if (changed == expected || (seen = atomicCAS(word, expected, changed)) == expected) return;
    }
}

template <class T>
struct complex;

template <class Fold, class T>
__device__ void atomic(T* target, std::common_type_t<T> value) {
    constexpr bool adds = std::is_same_v<Fold, Sum>;
    using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
#ifdef __CUDA_ARCH__
    // A pointer may lead to the thread's own memory, which has no atomics.
    if (__isLocal(target)) return void(*target = Fold()(*target, value));
#endif
    if constexpr (adds && std::is_floating_point_v<T>) {
        atomicAdd(target, value);
    } else if constexpr (adds && std::is_integral_v<T> && sizeof(T) >= 4) {
        atomicAdd(reinterpret_cast<Word*>(target), Word(value));
    } else if constexpr (adds && (std::is_same_v<T, complex<float>> || std::is_same_v<T, complex<double>>)) {
        atomicAdd(&target->re, value.re);
        atomicAdd(&target->im, value.im);
    } else {
        static_assert(sizeof(T) <= 8 && sizeof(T) == alignof(T), "it needs the lock");
        exchange<Word>(target, value, Fold());
    }
}

// One atomic update for the whole block.
template <class Fold, class T>
__device__ void reduce_into(T* target, T value) {
    value = block_total<Fold>(value);
    if (thread::index() != 0) return;
    if constexpr (sizeof(T) == alignof(T) || std::is_same_v<Fold, Sum>) {
        atomic<Fold>(target, value);
    } else {
        exclusively([&] { *target = Fold()(*target, value); });
    }
}

}  // namespace sdfg::gpu
