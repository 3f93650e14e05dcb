// The product of two matrices.
#pragma once

#include "blas.h"
#include "combine.h"
#include "gemm_packed.h"
#include "gemv.h"

namespace sdfg {
namespace linalg {

template <class T>
constexpr double multiplications(int64_t m, int64_t n, int64_t k) {
    return double(m) * double(n) * double(k) * (reals_in<T> * reals_in<T>);
}

// Cuts an m x n result into a block a thread, and calls task(row, column, rows, columns) on each. The blocks are as
// square as may be, since a thread reads all the rows of a and columns of b that its block spans.
template <class T, class Task>
void split_result(int64_t m, int64_t n, int64_t threads, const Task& task) {
    int64_t height = m, width = n;
    for (int64_t down = threads; down > 0 && threads > 1; --down) {
        if (threads % down != 0) continue;
        const int64_t rows = smaller(m, round_up(divide_up(m, down), tile_rows));
        const int64_t columns = smaller(n, round_up(divide_up(n, threads / down), panel_columns<T>));
        if (rows + columns < height + width) {
            height = rows;
            width = columns;
        }
    }
    const int64_t across = divide_up(n, width);
    run_tasks(divide_up(m, height) * across, threads, [&](int64_t index) {
        const int64_t i = index / across * height, j = index % across * width;
        task(i, j, smaller(height, m - i), smaller(width, n - j));
    });
}

template <class T>
bool gemm_suits_blas(int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a, Matrix<const T> b, Matrix<T> c) {
    // BLAS packs both operands, which a thin or small product does not repay.
    const bool large = smaller(smaller(m, n), k) >= 64 && multiplications<T>(m, n, k) >= 128 * 128 * 128;
    // With an alpha of 0, BLAS would drop the NaNs of a and b.
    return blas::supports<T> && large && alpha != T(0) && blas::accepts(m, k, a) && blas::accepts(k, n, b) &&
           blas::is_row_major(n, c) && !blas::is_outrun();
}

template <class T>
__attribute__((noinline)) void gemm_large(int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a,
                                          Matrix<const T> b, T beta, Matrix<T> c) {
    if (n == 1) return gemv_large(m, k, alpha, a, b.column(0), beta, c.column(0));
    if (m == 1) return gemv_large(n, k, alpha, b.transposed(), a.row(0), beta, c.row(0));
    if (c.column_stride != 1) {
        if (c.row_stride == 1) return gemm_large(n, m, k, alpha, b.transposed(), a.transposed(), beta, c.transposed());
        Scratch<T> scratch(m * n);
        const Matrix<T> dense{scratch.data(), n, 1};
        if (beta != T(0)) copy_matrix<T>(m, n, c, dense);
        gemm_large(m, n, k, alpha, a, b, beta, dense);
        return copy_matrix<T>(m, n, dense, c);
    }
    const bool with_blas = gemm_suits_blas(m, n, k, alpha, a, b, c);
    const BlasThreads guard(with_blas);
    // So few rows would not use a packed b often enough to pay for it.
    const bool direct = m <= 4 && k <= 16 && b.column_stride == 1;
    const bool shared = !with_blas || blas::has_rival_threads();
    const int64_t threads = shared ? threads_for(multiplications<T>(m, n, k), arithmetic_grain) : 1;
    split_result<T>(m, n, threads, [&](int64_t i, int64_t j, int64_t rows, int64_t columns) {
        if constexpr (blas::supports<T>) {
            if (with_blas) {
                return blas::gemm(int(rows), int(columns), int(k), alpha, a.from(i, 0), b.from(0, j), beta,
                                  c.from(i, j));
            }
        }
        if (direct) {
            combine_rows(rows, columns, k, alpha, a.from(i, 0), b.from(0, j), beta, c.from(i, j));
        } else {
            gemm_packed(rows, columns, k, alpha, a.from(i, 0), b.from(0, j), beta, c.from(i, j));
        }
    });
}

}  // namespace linalg

// c = alpha * a * b + beta * c, where a is m x k and b is k x n. If beta is 0, c is not read.
template <class T>
inline void gemm(int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c) {
    if (m <= 0 || n <= 0) return;
    const double work = linalg::multiplications<T>(m, n, k);
    const bool vectorises = b.column_stride == 1 && c.column_stride == 1 && n >= linalg::Lanes<T>::count;
    if (k > 0 && vectorises && work <= 1024) {
        linalg::combine_rows(m, n, k, alpha, a, b, beta, c);
    } else if (work <= 256) {
        for (int64_t i = 0; i < m; ++i) {
            for (int64_t j = 0; j < n; ++j) {
                linalg::update(k > 0 ? alpha : T(0), linalg::dot_short(k, a.row(i), b.column(j)), beta, c(i, j));
            }
        }
    } else {
        linalg::gemm_large(m, n, k, alpha, a, b, beta, c);
    }
}

}  // namespace sdfg
