// Copies a matrix into another layout.
#pragma once

#include "threads.h"

namespace sdfg {
namespace linalg {

// Reads a few columns at a time, which suits an `in` with contiguous columns and an `out` with contiguous rows.
template <class T>
__attribute__((noinline)) void copy_tile(int64_t m, int64_t n, Matrix<const T> in, Matrix<T> out) {
    constexpr int strip = 8;
    int64_t j = 0;
    for (; j + strip <= n && out.column_stride == 1; j += strip) {
        for (int64_t i = 0; i < m; ++i) {
            T values[strip];
            for (int s = 0; s < strip; ++s) values[s] = in(i, j + s);
            for (int s = 0; s < strip; ++s) out.row(i).data[j + s] = values[s];
        }
    }
    for (; j < n; ++j) {
        for (int64_t i = 0; i < m; ++i) out(i, j) = in(i, j);
    }
}

// Works in tiles, so that both sides use the whole of each cache line that they touch.
template <class T>
void copy_across(int64_t m, int64_t n, Matrix<const T> in, Matrix<T> out) {
    constexpr int64_t tile = 256;
    for (int64_t i = 0; i < m; i += tile) {
        for (int64_t j = 0; j < n; j += tile) {
            copy_tile(smaller(tile, m - i), smaller(tile, n - j), in.from(i, j), out.from(i, j));
        }
    }
}

// out = in, both m x n.
template <class T>
__attribute__((noinline)) void copy_matrix(int64_t m, int64_t n, Matrix<const T> in, Matrix<T> out) {
    if (m <= 0 || n <= 0) return;
    if (out.row_stride == 1 && out.column_stride != 1) return copy_matrix(n, m, in.transposed(), out.transposed());
    split_range(m, 8, threads_for(2.0 * m * n * sizeof(T), streaming_grain), [&](int64_t first, int64_t rows) {
        if (in.column_stride == 1 && out.column_stride == 1) {
            for (int64_t i = first; i < first + rows; ++i) {
                for (int64_t j = 0; j < n; ++j) out.row(i).data[j] = in.row(i).data[j];
            }
        } else {
            copy_across(rows, n, in.from(first, 0), out.from(first, 0));
        }
    });
}

}  // namespace linalg

// out(j, i) = in(i, j), where `in` is m x n.
template <class T>
inline void transpose(int64_t m, int64_t n, Matrix<const T> in, Matrix<T> out) {
    if (m > 8 || n > 8) return linalg::copy_matrix(n, m, in.transposed(), out);
    for (int64_t j = 0; j < n; ++j) {
        for (int64_t i = 0; i < m; ++i) out(j, i) = in(i, j);
    }
}

}  // namespace sdfg
