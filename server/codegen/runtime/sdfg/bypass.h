// Stores that go past the cache, so that memory which is about to be overwritten is not read first.
#pragma once

#include <cstdint>

#include "parallel.h"

// An output of more bytes does not stay in the cache. What the system reports may be the sum over a socket's dies.
#ifndef SDFG_CACHE_BYTES
#define SDFG_CACHE_BYTES 48e6
#endif

namespace sdfg {

// Each row ends with a wait for its stores, which only a long one is worth.
template <class T>
bool worth_bypass([[maybe_unused]] int64_t rows, [[maybe_unused]] int64_t row) {
#if defined(__SSE2__) && defined(__GNUC__)
    const double row_bytes = double(row) * sizeof(T);
    return rows > 0 && row_bytes * 8192 > SDFG_CACHE_BYTES && double(rows) * row_bytes > SDFG_CACHE_BYTES;
#else
    return false;
#endif
}

// to[i - first] = value(i), for each i from `first` up to `end`.
template <class T, class F>
void bypass(T* to, int64_t first, int64_t end, F value) {
    int64_t at = first;
    // The builtins spare each build the half second that <immintrin.h> takes.
#if defined(__SSE2__) && defined(__GNUC__)
#ifdef __AVX__
    typedef long long Vector __attribute__((vector_size(32), may_alias));
#else
    typedef long long Vector __attribute__((vector_size(16), may_alias));
#endif
    constexpr int64_t line = 64, bytes = 4 * line, count = bytes / int64_t(sizeof(T));
    for (; at < end && reinterpret_cast<uintptr_t>(to) % line != 0; ++at) *to++ = value(at);
    for (; end - at >= count; at += count, to += count) {
        alignas(line) T block[count];
        #pragma omp simd
        for (int64_t i = 0; i < count; ++i) block[i] = value(at + i);
        for (int64_t i = 0; i < bytes / int64_t(sizeof(Vector)); ++i) {
            const Vector vector = reinterpret_cast<const Vector*>(block)[i];
#if defined(__clang__)
            __builtin_nontemporal_store(vector, reinterpret_cast<Vector*>(to) + i);
#elif defined(__AVX__)
            __builtin_ia32_movntdq256(reinterpret_cast<Vector*>(to) + i, vector);
#else
            __builtin_ia32_movntdq(reinterpret_cast<Vector*>(to) + i, vector);
#endif
        }
    }
    __builtin_ia32_sfence();
#endif
    for (; at < end; ++at) *to++ = value(at);
}

template <class T, class F>
void bypass_on_threads(T* to, int64_t first, int64_t end, F value) {
    #pragma omp parallel
    {
        const int64_t share = (end - first + team_size() - 1) / team_size(), mine = first + share * thread_number();
        if (mine < end) bypass(to + (mine - first), mine, end - mine < share ? end : mine + share, value);
    }
}

}  // namespace sdfg
