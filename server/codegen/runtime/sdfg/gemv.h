// The product of a matrix and a vector.
#pragma once

#include "combine.h"
#include "dot.h"
#include "scratch.h"

namespace sdfg {
namespace linalg {

// For 1 to `width` columns. With their number known to the compiler, x stays in registers.
template <int width, class T>
void gemv_narrow(int64_t m, int64_t n, T alpha, Matrix<const T> a, Vector<const T> x, T beta, Vector<T> y) {
    if constexpr (width > 1) {
        if (n < width) return gemv_narrow<width - 1>(m, n, alpha, a, x, beta, y);
    }
    T weights[width];
    for (int j = 0; j < width; ++j) weights[j] = x[j];
    for (int64_t i = 0; i < m; ++i) update(alpha, dot_short<T>(width, a.row(i), {weights, 1}), beta, y[i]);
}

// For contiguous rows and x. Takes four rows at a time, which share each load of x.
template <class T>
void gemv_by_rows(int64_t m, int64_t n, T alpha, Matrix<const T> a, const T* x, T beta, Vector<T> y) {
    using L = Lanes<T>;
    constexpr int rows = 4;
    int64_t i = 0;
    for (; i + rows <= m; i += rows) {
        ProductSum<T> sums[rows];
        int64_t j = 0;
        for (; j + L::count <= n; j += L::count) {
            for (int r = 0; r < rows; ++r) sums[r].add(L::load(a.row(i + r).data + j), L::load(x + j));
        }
        T totals[rows];
        for (int r = 0; r < rows; ++r) totals[r] = sums[r].total();
        for (int rest = 0; rest < n % L::count; ++rest, ++j) {
            for (int r = 0; r < rows; ++r) totals[r] += multiply(a.row(i + r).data[j], x[j]);
        }
        for (int r = 0; r < rows; ++r) update(alpha, totals[r], beta, y[i + r]);
    }
    for (; i < m; ++i) update(alpha, dot_serial<T>(n, a.row(i), {x, 1}), beta, y[i]);
}

// For contiguous columns. Adds a few at a time to sums that stay in the cache.
template <class T>
void gemv_by_columns(int64_t m, int64_t n, T alpha, Matrix<const T> a, Vector<const T> x, T beta, Vector<T> y) {
    constexpr int64_t most_rows = 64 * 1024 / sizeof(T);
    // More columns would be more streams than the processor prefetches, unless they are short.
    const int64_t sweep = m * sizeof(T) <= 256 ? 64 : 8;
    Scratch<T> scratch(smaller(m, most_rows));
    T* const sums = scratch.data();
    for (int64_t i = 0; i < m; i += most_rows) {
        const int64_t rows = smaller(most_rows, m - i);
        for (int64_t j = 0; j < n; j += sweep) {
            combine_rows<T>(1, rows, smaller(sweep, n - j), T(1), {&x[j], 0, x.stride}, a.from(i, j).transposed(),
                            T(j > 0), {sums, 0, 1});
        }
        for (int64_t r = 0; r < rows; ++r) update(alpha, sums[r], beta, y[i + r]);
    }
}

template <class T>
bool gemv_suits_blas(int64_t m, int64_t n, T alpha, Matrix<const T> a, Vector<const T> x, Vector<T> y) {
    // BLAS goes through a buffer, which a thin or small matrix does not repay.
    const bool large = smaller(m, n) >= 32 && double(m) * n >= 32 * 1024;
    // With an alpha of 0, BLAS would drop the NaNs of a and x.
    return blas::supports<T> && large && alpha != T(0) && blas::accepts(m, n, a) && blas::accepts(n, x) &&
           blas::accepts(m, y);
}

// OpenBLAS cuts long rows or columns into pieces, and so reads memory out of order unless it gets only a few a call.
template <class T>
void gemv_with_blas(int m, int n, T alpha, Matrix<const T> a, Vector<const T> x, T beta, Vector<T> y) {
    const bool by_rows = blas::is_row_major(n, a), in_strips = (by_rows ? n : m) >= 1024 && blas::has_rival_threads();
    const int64_t height = in_strips && by_rows ? 16 : m, width = in_strips && !by_rows ? 16 : n;
    for (int64_t i = 0; i < m; i += height) {
        for (int64_t j = 0; j < n; j += width) {
            blas::gemv(int(smaller(height, m - i)), int(smaller(width, n - j)), alpha, a.from(i, j), x.from(j),
                       j == 0 ? beta : T(1), y.from(i));
        }
    }
}

template <class T>
__attribute__((noinline)) void gemv_large(int64_t m, int64_t n, T alpha, Matrix<const T> a, Vector<const T> x, T beta,
                                          Vector<T> y) {
    const bool by_rows = a.column_stride == 1 && m > 1, by_columns = a.row_stride == 1 && m >= Lanes<T>::count;
    if (m < 4 && !by_columns) {
        // Too few rows to share out, but each dot product can be.
        for (int64_t i = 0; i < m; ++i) update(alpha, dot(n, a.row(i), x), beta, y[i]);
        return;
    }
    const bool gathers_x = by_rows && x.stride != 1;
    Scratch<T> gathered(gathers_x ? n : 0);
    if (gathers_x) {
        for (int64_t j = 0; j < n; ++j) gathered.data()[j] = x[j];
        x = {gathered.data(), 1};
    }
    const bool with_blas = gemv_suits_blas(m, n, alpha, a, x, y);
    const BlasThreads guard(with_blas);
    const bool shared = !with_blas || blas::has_rival_threads();
    const int64_t threads = shared ? threads_for(double(m) * n * sizeof(T), streaming_grain) : 1;
    split_range(m, by_rows ? 4 : 4 * Lanes<T>::count, threads, [&](int64_t first, int64_t rows) {
        if constexpr (blas::supports<T>) {
            if (with_blas) return gemv_with_blas(int(rows), int(n), alpha, a.from(first, 0), x, beta, y.from(first));
        }
        if (n <= 4 && !by_columns) {
            gemv_narrow<4>(rows, n, alpha, a.from(first, 0), x, beta, y.from(first));
        } else if (by_rows) {
            gemv_by_rows(rows, n, alpha, a.from(first, 0), x.data, beta, y.from(first));
        } else if (by_columns) {
            gemv_by_columns(rows, n, alpha, a.from(first, 0), x, beta, y.from(first));
        } else {
            for (int64_t i = first; i < first + rows; ++i) update(alpha, dot_serial(n, a.row(i), x), beta, y[i]);
        }
    });
}

}  // namespace linalg

// y = alpha * a * x + beta * y, where a is m x n. If beta is 0, y is not read.
template <class T>
inline void gemv(int64_t m, int64_t n, T alpha, Matrix<const T> a, Vector<const T> x, T beta, Vector<T> y) {
    if (m <= 0) return;
    if (n <= 0 || (m <= 8 && n <= 8)) {
        for (int64_t i = 0; i < m; ++i) {
            linalg::update(n > 0 ? alpha : T(0), linalg::dot_short(n, a.row(i), x), beta, y[i]);
        }
    } else {
        linalg::gemv_large(m, n, alpha, a, x, beta, y);
    }
}

}  // namespace sdfg
