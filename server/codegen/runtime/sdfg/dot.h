// The dot product.
#pragma once

#include "blas.h"
#include "lanes.h"
#include "threads.h"

namespace sdfg {
namespace linalg {

template <class T>
inline T dot_short(int64_t n, Vector<const T> x, Vector<const T> y) {
    T sum(0);
    for (int64_t i = 0; i < n; ++i) sum += multiply(x[i], y[i]);
    return sum;
}

// Keeps four sums, so that an addition need not wait for the one before.
template <class T>
__attribute__((noinline)) T dot_serial(int64_t n, Vector<const T> x, Vector<const T> y) {
    // Loads bound it, and each of 64 bytes spans two cache lines unless it is aligned.
    constexpr int bytes = register_bytes < 32 ? register_bytes : 32;
    using L = Lanes<T, bytes>;
    int64_t i = 0;
    T total;
    if (x.stride == 1 && y.stride == 1) {
        ProductSum<T, bytes> sums[4];
        for (; i + 4 * L::count <= n; i += 4 * L::count) {
            for (int s = 0; s < 4; ++s) {
                sums[s].add(L::load(x.data + i + s * L::count), L::load(y.data + i + s * L::count));
            }
        }
        for (; i + L::count <= n; i += L::count) sums[0].add(L::load(x.data + i), L::load(y.data + i));
        for (int s = 1; s < 4; ++s) sums[0].add(sums[s]);
        total = sums[0].total();
    } else {
        T sums[4] = {};
        for (; i + 4 <= n; i += 4) {
            for (int s = 0; s < 4; ++s) sums[s] += multiply(x[i + s], y[i + s]);
        }
        total = T((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
    for (; i < n; ++i) total += multiply(x[i], y[i]);
    return total;
}

// Below this length, the cost of calling BLAS is more than a tenth of the whole.
constexpr int64_t shortest_blas_dot = 2048;

template <class T>
inline T dot_piece(int64_t n, Vector<const T> x, Vector<const T> y) {
    if constexpr (blas::supports<T>) {
        if (n >= shortest_blas_dot && blas::accepts(n, x) && blas::accepts(n, y)) {
            const BlasThreads guard;
            return blas::dot(int(n), x, y);
        }
    }
    return dot_serial(n, x, y);
}

// The pieces depend on n alone, so the result is the same on any number of threads.
template <class T>
__attribute__((noinline)) T dot_long(int64_t n, Vector<const T> x, Vector<const T> y) {
    constexpr int64_t most_pieces = 64;
    const int64_t length = round_up(divide_up(n, most_pieces), shortest_blas_dot), pieces = divide_up(n, length);
    T sums[most_pieces];
    const BlasThreads guard(blas::supports<T>);
    split_range(pieces, 1, threads_for(2.0 * n * sizeof(T), streaming_grain), [&](int64_t first, int64_t count) {
        for (int64_t piece = first; piece < first + count; ++piece) {
            const int64_t start = piece * length;
            sums[piece] = dot_piece(smaller(length, n - start), x.from(start), y.from(start));
        }
    });
    T total(0);
    for (int64_t piece = 0; piece < pieces; ++piece) total += sums[piece];
    return total;
}

}  // namespace linalg

// The sum of x[i] * y[i], without conjugation.
template <class T>
inline T dot(int64_t n, Vector<const T> x, Vector<const T> y) {
    if (n < 8) return linalg::dot_short(n, x, y);
    if (n < linalg::shortest_blas_dot) return linalg::dot_serial(n, x, y);
    if (n < linalg::streaming_grain / int64_t(sizeof(T))) return linalg::dot_piece(n, x, y);
    return linalg::dot_long(n, x, y);
}

}  // namespace sdfg
