// Copies a matrix into another layout.
#pragma once

#include "threads.h"

namespace sdfg {
namespace linalg {

// Works in tiles, so that both sides use the whole of each cache line that they touch.
template <class T>
void copy_across(int64_t m, int64_t n, Matrix<const T> in, Matrix<T> out) {
    constexpr int64_t tile = 64, strip = 8;
    for (int64_t i = 0; i < m; i += tile) {
        const int64_t end = smaller(i + tile, m);
        int64_t j = 0;
        for (; j + strip <= n; j += strip) {
            for (int64_t row = i; row < end; ++row) {
                for (int64_t s = 0; s < strip; ++s) out(row, j + s) = in(row, j + s);
            }
        }
        for (; j < n; ++j) {
            for (int64_t row = i; row < end; ++row) out(row, j) = in(row, j);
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
