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

// BLAS gets the products that are at least this large in every direction. Built for AVX2, our own kernel is as fast
// on all but the largest. Elsewhere BLAS has the advantage that it picks its instructions at run time.
#if defined(__AVX2__) && defined(__FMA__) && !defined(__AVX512F__)
constexpr int64_t smallest_blas_size = 512;
#else
constexpr int64_t smallest_blas_size = 32;
#endif

#ifdef SDFG_USE_BLAS
// Returns false, having done nothing, if the product does not suit BLAS.
template <class T>
bool gemm_with_blas(int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta,
                    Matrix<T> c) {
    if constexpr (blas::supports<T>) {
        // With an alpha of 0, BLAS would drop the NaNs of a and b.
        if (smaller(smaller(m, n), k) < smallest_blas_size || alpha == T(0)) return false;
        if (!blas::accepts(m, k, a) || !blas::accepts(k, n, b) || !blas::is_row_major(n, c)) return false;
        const BlasThreads guard;
        const double work = multiplications<T>(m, n, k);
        const int64_t threads = blas::has_rival_threads() ? threads_for(work, arithmetic_grain) : 1;
        split_result<T>(m, n, threads, [&](int64_t i, int64_t j, int64_t rows, int64_t columns) {
            blas::gemm(int(rows), int(columns), int(k), alpha, a.from(i, 0), b.from(0, j), beta, c.from(i, j));
        });
        return true;
    } else {
        return false;
    }
}
#endif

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
#ifdef SDFG_USE_BLAS
    if (gemm_with_blas(m, n, k, alpha, a, b, beta, c)) return;
#endif
    // So few rows would not use a packed b often enough to pay for it.
    const bool direct = m <= 4 && k <= 16 && b.column_stride == 1;
    const int64_t threads = threads_for(multiplications<T>(m, n, k), arithmetic_grain);
    split_result<T>(m, n, threads, [&](int64_t i, int64_t j, int64_t rows, int64_t columns) {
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
