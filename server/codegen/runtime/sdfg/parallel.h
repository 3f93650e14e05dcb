// Loops on threads and on vector lanes.
#pragma once

#include <cstdint>

#ifdef _OPENMP
#include <omp.h>
#endif

// `omp simd` says that a loop may use vectors. Clang warns where it then does not.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

// The operations that a loop needs before it pays to wake threads and to move its data between their caches.
#ifndef SDFG_PARALLEL_WORK
#define SDFG_PARALLEL_WORK 100000
#endif

namespace sdfg {

inline int available_threads() {
#ifdef _OPENMP
    return omp_in_parallel() ? 1 : omp_get_max_threads();
#else
    return 1;
#endif
}

#ifdef _OPENMP
inline int64_t thread_number() { return omp_get_thread_num(); }
inline int64_t team_size() { return omp_get_num_threads(); }
#else
inline int64_t thread_number() { return 0; }
inline int64_t team_size() { return 1; }
#endif

inline bool worth_threads(double operations) { return operations >= SDFG_PARALLEL_WORK && available_threads() > 1; }

// Each thread of an array reduction keeps a copy of the array on its stack, and adds it to the result at the end.
template <class T>
bool worth_copies(const T*, int64_t size, double operations) {
    return size > 0 && size <= 262144 / int64_t(sizeof(T)) && operations >= 16.0 * double(size) * available_threads();
}

// Pieces small enough to even out iterations of unequal cost.
inline int64_t chunk_size(int64_t iterations) {
    const int64_t size = iterations / (16 * available_threads());
    return size > 1 ? size : 1;
}

}  // namespace sdfg
