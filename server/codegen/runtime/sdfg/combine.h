// A weighted sum of matrix rows: the inner step of small products, of gemv and of triangular solves.
#pragma once

#include "lanes.h"
#include "operands.h"

namespace sdfg::linalg {

template <int registers, class T>
__attribute__((always_inline)) inline void combine_registers(int64_t count, T alpha, Vector<const T> weights,
                                                             const T* rows, int64_t row_stride, T beta, T* out) {
    using L = Lanes<T>;
    WeightedSum<T> sums[registers];
    for (int64_t p = 0; p < count; ++p) {
        for (int r = 0; r < registers; ++r) sums[r].add(weights[p], L::load(rows + p * row_stride + r * L::count));
    }
#pragma GCC unroll 4
    for (int r = 0; r < registers; ++r) {
        auto value = L::scale(alpha, sums[r].total());
        if (beta != T(0)) value += L::scale(beta, L::load(out + r * L::count));
        L::store(out + r * L::count, value);
    }
}

// c = alpha * a * b + beta * c, straight from the operands. The rows of b and c must be contiguous.
template <class T>
__attribute__((noinline)) void combine_rows(int64_t m, int64_t n, int64_t k, T alpha, const Matrix<const T>& a,
                                            const Matrix<const T>& b, T beta, const Matrix<T>& c) {
    constexpr int lanes = Lanes<T>::count;
    int64_t j = 0;
    const auto columns_by = [&](auto registers) __attribute__((always_inline)) {
        for (; j + registers * lanes <= n; j += registers * lanes) {
            for (int64_t i = 0; i < m; ++i) {
                combine_registers<registers>(k, alpha, a.row(i), b.data + j, b.row_stride, beta, c.row(i).data + j);
            }
        }
    };
    columns_by(std::integral_constant<int, 4>());
    columns_by(std::integral_constant<int, 2>());
    columns_by(std::integral_constant<int, 1>());
    for (; j < n; ++j) {
        for (int64_t i = 0; i < m; ++i) {
            T sum(0);
            for (int64_t p = 0; p < k; ++p) sum += multiply(a(i, p), b.row(p).data[j]);
            update(alpha, sum, beta, c.row(i).data[j]);
        }
    }
}

}  // namespace sdfg::linalg
