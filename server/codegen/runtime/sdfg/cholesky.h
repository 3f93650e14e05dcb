// The Cholesky factorisation.
#pragma once

#include "triangular.h"

namespace sdfg {
namespace linalg {

template <class T>
inline T conjugate(T value) {
    if constexpr (is_complex<T>) value.imag(-value.imag());
    return value;
}

// NaN unless the real part is positive. It then spreads to all the rest of the factor.
template <class T>
inline Real<T> pivot_root(T pivot) {
    if constexpr (is_complex<T>) {
        return pivot_root(pivot.real());
    } else {
        return T(pivot > 0 ? __builtin_sqrt(pivot) : __builtin_nan(""));
    }
}

// Writes only the lower triangle. `a` may be `l`.
template <class T>
void cholesky_small(int64_t n, Matrix<const T> a, Matrix<T> l) {
    for (int64_t j = 0; j < n; ++j) {
        Real<T> root = 0;
        for (int64_t i = j; i < n; ++i) {
            T rest = a(i, j);
            for (int64_t p = 0; p < j; ++p) rest -= multiply(l(i, p), conjugate(l(j, p)));
            if (i == j) root = pivot_root(rest);
            l(i, j) = i == j ? T(root) : rest / root;
        }
    }
}

// Blocks up to this size are not cut along the diagonal.
constexpr int64_t diagonal_block = 24;

// c -= a * b in the lower triangle of c, which is n x n. Spoils elements within `diagonal_block` above the diagonal.
template <class T>
void subtract_lower(int64_t n, int64_t k, Matrix<const T> a, Matrix<const T> b, Matrix<T> c) {
    if (n <= diagonal_block) return gemm_large(n, n, k, T(-1), a, b, T(1), c);
    const int64_t half = first_half(n);
    subtract_lower(half, k, a, b, c);
    gemm_large(n - half, half, k, T(-1), a.from(half, 0), b, T(1), c.from(half, 0));
    subtract_lower(n - half, k, a.from(half, 0), b.from(0, half), c.from(half, half));
}

// The same on all threads. Each takes a band of rows, and the bands are equal in area.
template <class T>
void subtract_lower_in_bands(int64_t n, int64_t k, Matrix<const T> a, Matrix<const T> b, Matrix<T> c) {
    const int64_t threads = threads_for(multiplications<T>(n, n / 2, k), arithmetic_grain);
    const auto edge = [&](int64_t band) {
        return smaller(n, round_up(int64_t(n * __builtin_sqrt(double(band) / threads)), diagonal_block));
    };
    run_tasks(threads, threads, [&](int64_t band) {
        const int64_t first = edge(band), rows = edge(band + 1) - first;
        if (rows == 0) return;
        if (first > 0) gemm_large(rows, first, k, T(-1), a.from(first, 0), b, T(1), c.from(first, 0));
        subtract_lower(rows, k, a.from(first, 0), b.from(0, first), c.from(first, first));
    });
}

// out = the conjugate transpose of `in`, which is m x n.
template <class T>
void copy_adjoint(int64_t m, int64_t n, Matrix<const T> in, Matrix<T> out) {
    copy_matrix(n, m, in.transposed(), out);
    if constexpr (is_complex<T>) {
        for (int64_t i = 0; i < n; ++i) {
            for (int64_t j = 0; j < m; ++j) out(i, j) = conjugate(out(i, j));
        }
    }
}

// Returns false, with l as it was, if l is not positive definite: LAPACK would leave it half done.
template <class T>
__attribute__((noinline)) bool cholesky_with_lapack(int n, Matrix<T> l) {
    const int stride = int(padded_stride<T>(n));
    Scratch<T> scratch(int64_t(n) * stride);
    const Matrix<T> factor{scratch.data(), 1, stride};
    copy_matrix<T>(n, n, l, factor);
    int status = 0;
    blas::potrf_for<T>("L", &n, factor.data, &stride, &status, 1);
    // OpenBLAS takes a NaN for a good pivot, and then does not always spread it.
    for (int i = 0; i < n; ++i) {
        if (status != 0 || factor(i, i) != factor(i, i)) return false;
    }
    copy_matrix<T>(n, n, factor, l);
    return true;
}

// Factors a few columns at a time, and subtracts their product from the rest.
template <class T>
void cholesky_in_place(int64_t n, Matrix<T> l) {
    while (n > diagonal_block) {
        if constexpr (blas::supports<T>) {
            if (blas::should_factor(n) && blas::factors_whole(n) && cholesky_with_lapack(int(n), l)) return;
        }
        const int64_t width = smaller(first_half(n), 240), rest = n - width;
        cholesky_in_place(width, l);
        const Matrix<T> below = l.from(width, 0);
        Scratch<T> scratch(width * padded_stride<T>(rest));
        const Matrix<T> adjoint{scratch.data(), padded_stride<T>(rest), 1};
        copy_adjoint<T>(rest, width, below, adjoint);
        solve_triangular<T>(Triangle::lower, width, rest, l, adjoint);
        copy_adjoint<T>(width, rest, adjoint, below);
        l = l.from(width, width);
        n = rest;
        subtract_lower_in_bands<T>(n, width, below, adjoint, l);
    }
    cholesky_small<T>(n, l, l);
}

template <class T>
__attribute__((noinline)) void cholesky_large(int64_t n, Matrix<const T> a, Matrix<T> l) {
    const BlasThreads guard;
    const bool in_scratch = l.column_stride != 1;
    Scratch<T> scratch(in_scratch ? n * padded_stride<T>(n) : 0);
    const Matrix<T> factor = in_scratch ? Matrix<T>{scratch.data(), padded_stride<T>(n), 1} : l;
    split_range(n, 1, threads_for(double(n) * n * sizeof(T), streaming_grain), [&](int64_t first, int64_t rows) {
        for (int64_t i = first; i < first + rows; ++i) {
            T* const row = factor.row(i).data;
            for (int64_t j = 0; j <= i; ++j) row[j] = a(i, j);
            for (int64_t j = i + 1; j < n; ++j) row[j] = T(0);
        }
    });
    cholesky_in_place(n, factor);
    for (int64_t i = 0; i < n; ++i) {
        for (int64_t j = i + 1; j < smaller(i + diagonal_block, n); ++j) factor.row(i).data[j] = T(0);
    }
    if (in_scratch) copy_matrix<T>(n, n, factor, l);
}

}  // namespace linalg

// Finds the lower triangular l whose product with its conjugate transpose is a, and writes zeros above it. Reads only
// the lower triangle of a, which may be l. If a is not positive definite, l is NaN from the first bad pivot on.
template <class T>
inline void cholesky(int64_t n, Matrix<const T> a, Matrix<T> l) {
    if (n > linalg::diagonal_block) return linalg::cholesky_large(n, a, l);
    linalg::cholesky_small(n, a, l);
    for (int64_t i = 0; i < n; ++i) {
        for (int64_t j = i + 1; j < n; ++j) l(i, j) = T(0);
    }
}

}  // namespace sdfg
